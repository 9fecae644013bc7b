"""The rows of INSERT statements, parsed as bytes: sort keys are binary, and may hold anything."""

import numba
import numpy as np
from numpy.typing import NDArray

from connote.compute.arrays import Ints, Ints32

Bytes = NDArray[np.uint8]

OUTSIDE, IN_STATEMENT, MALFORMED = 0, 1, 2
NULL = -1 << 62

_QUOTE, _BACKSLASH, _COMMA, _OPEN, _CLOSE, _SEMICOLON, _NEWLINE, _MINUS = b"'\\,();\n-"
_INSERT, _REPLACE, _VALUES = (
    np.frombuffer(w, np.uint8) for w in (b"INSERT ", b"REPLACE ", b"VALUES")
)
_ESCAPED = np.arange(256, dtype=np.uint8)
_ESCAPED[list(b"0bnrtZ")] = list(b"\0\b\n\r\t\x1a")


@numba.njit(cache=True, nogil=True, inline="always")
def _starts(data: Bytes, at: int, word: Bytes) -> bool:
    """Whether a word stands at some place in the data."""
    same = 0
    while same < len(word) and at + same < len(data) and data[at + same] == word[same]:
        same += 1
    return same == len(word)


@numba.njit(cache=True, nogil=True)
def _statement(data: Bytes, at: int) -> tuple[int, int]:
    """From a line's start: where its rows begin, or the next line does; or -1 for more data."""
    inserts = _starts(data, at, _INSERT) or _starts(data, at, _REPLACE)
    for i in range(at, len(data)):
        if inserts and _starts(data, i, _VALUES):
            return i + len(_VALUES), IN_STATEMENT
        if not inserts and data[i] == _NEWLINE:
            return i + 1, OUTSIDE
    return -1, OUTSIDE


@numba.njit(cache=True, nogil=True)
def parse(
    data: Bytes,
    state: int,
    slots: Ints,
    text_column: int,
    numbers: Ints,
    text: Bytes,
    offsets: Ints32,
) -> tuple[int, int, int]:
    """Read whole rows, and return how many, how many bytes that took, and the state after them.

    Column c goes to `numbers[:, slots[c]]` unless that is -1; of a string, its first byte does.
    The strings of `text_column` go to `text`, divided at `offsets`.
    """
    at = rows = 0
    while at < len(data) and rows < len(numbers):
        if state == OUTSIDE:
            after, state = _statement(data, at)
            if after < 0:
                break
            at = after
        elif data[at] == _SEMICOLON:
            at, state = at + 1, OUTSIDE
        elif data[at] == _COMMA or data[at] <= 32:
            at += 1
        elif data[at] != _OPEN:
            return rows, at, MALFORMED
        else:
            i, column, written, closed = at + 1, 0, offsets[rows], False
            while i < len(data) and not closed:
                value, sign, keep, hexadecimal = NULL, 1, column == text_column, 0
                while i < len(data) and data[i] != _COMMA and data[i] != _CLOSE:
                    byte = data[i]
                    i += 1
                    if byte == _QUOTE:
                        value = numba.int64(data[i]) if i < len(data) else NULL
                        while i + 1 < len(data):
                            byte = data[i]
                            if byte == _BACKSLASH or (byte == _QUOTE and data[i + 1] == _QUOTE):
                                i += 1
                                byte = _ESCAPED[data[i]]
                            elif byte == _QUOTE:
                                break
                            if keep:
                                text[written] = byte
                                written += 1
                            i += 1
                        i += 1
                    elif hexadecimal and keep:
                        digit = (byte & 15) + 9 * (byte > 57)
                        if hexadecimal % 2:
                            text[written] = digit << 4
                        else:
                            text[written] |= digit
                            written += 1
                        hexadecimal += 1
                    elif 48 <= byte <= 57:
                        value = 0 if value == NULL else value * 10
                        value += sign * (numba.int64(byte) - 48)
                    elif byte == _MINUS:
                        sign = -1
                    elif byte == 120 and value == 0:  # 0x
                        hexadecimal = 1
                if i >= len(data):
                    break
                if column < len(slots) and slots[column] >= 0:
                    numbers[rows, slots[column]] = value
                closed, column, i = data[i] == _CLOSE, column + 1, i + 1
            if not closed:
                break
            if column != len(slots):
                return rows, at, MALFORMED
            at, rows = i, rows + 1
            offsets[rows] = written
    return rows, at, state
