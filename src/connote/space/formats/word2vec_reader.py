"""Reading vectors in word2vec's text and binary formats, and in GloVe's, which has no header.

Only the byte 0x20 divides a row and only 0x0A ends it, so other spaces stay inside words. In a
text file where 0x0D alone follows a number near the start, that ends rows too.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from connote.compute.arrays import Floats32
from connote.compute.threads import run_all, thread_count
from connote.errors import ConnoteError, counted
from connote.io.reading import marked_encoding, open_bytes
from connote.space.formats.comments import leading_comments

Piece = tuple[list[bytes], Floats32]
"""Some consecutive words of a file, and their vectors."""

_COMMENTS = re.compile(rb"(?:#(?:singVals|target|labels)\b[^\n]*\n)*")
"""What Murphy et al.'s released files start with."""

_HEADER = re.compile(rb"\s*(\d{1,20})[ \t]+(\d{1,20})[ \t\r]*\n")
_OLD_LINE_END = re.compile(rb"\d[ \t]*+\r++[^\n]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMERIC = re.compile(rb"[-+.,0-9eE \t\r]+")
_NUMBER = re.compile(rb"(?i)[-+]?(\d+\.?\d*|\.\d+|nan|inf)(e[-+]?\d+)?")
_PIECE = 1 << 23
_MOST_DIMS = 100_000
_LONGEST_WORD = 1 << 16


@dataclass(frozen=True)
class _Layout:
    """What the start of a file says. Without a header, `count` is None."""

    count: int | None
    dims: int
    binary: bool
    header: bytes


def read_word2vec(path: Path, encoding: str | None) -> tuple[list[bytes], Floats32, str | None]:
    """The words, their vectors, and the words' encoding, which a byte-order mark overrules."""
    with open_bytes(path) as opened:
        file: BinaryIO = opened
        start = opened.peek(400)  # after a plain header, zero bytes are binary numbers
        if not re.match(rb" *\d+\s+\d", start) and (marked := marked_encoding(start)):
            if marked == "utf-8-sig":
                opened.read(3)
            else:
                file = io.BytesIO(opened.read().decode(marked, "replace").encode())
            encoding = None
        head = file.read(_PIECE)
        if _OLD_LINE_END.search(head, 0, 1 << 16) and not _CONTROL.search(head[:4096]):
            file = io.BytesIO(re.sub(rb"\r\n?", b"\n", head + file.read()))
            head = file.read(_PIECE)
        layout = _recognise(head, path)
        read = _binary_pieces if layout.binary else _text_pieces
        pieces = list(read(head[len(layout.header) :], file, layout, path))
    keys = [key for piece in pieces for key in piece[0]]
    if layout.count not in (None, len(keys)):
        raise ConnoteError(
            f"{path}: the header promises {counted(layout.count or 0, 'word')}, but the file holds "
            f"{len(keys):,}. It may be cut short: copy it again, or correct the header."
        )
    if not keys:
        raise ConnoteError(f"{path} holds no vectors. Check that it is the file you meant.")
    vectors, at = np.empty((len(keys), layout.dims), np.float32), len(keys)
    while pieces:  # each piece is freed as it is moved, which halves the peak of memory
        rows = pieces.pop()[1]
        at -= len(rows)
        vectors[at : at + len(rows)] = rows
    return keys, vectors, encoding


def _recognise(head: bytes, path: Path) -> _Layout:
    """Tell text from binary, and find the dimensions, from the start of a file."""
    header = next(_COMMENTS.finditer(head))[0]
    header = header or leading_comments(head[: 1 << 18].decode("latin-1")).encode("latin-1")
    if match := _HEADER.match(head + b"\n", len(header)):
        header += match[0]
    body = head[len(header) :].lstrip(b"\r\n")
    word, numbers = (re.split(rb"[ \t]", body.partition(b"\n")[0].strip(), maxsplit=1) + [b""])[:2]
    if match is None:
        if not word:
            raise ConnoteError(f"{path} is empty. Check that it is the file you meant.")
        if not numbers or _CONTROL.search(word + numbers):
            raise ConnoteError(
                f"{path} is not a vector file that connote reads. It should hold a word and its "
                "numbers on each line, or be word2vec's or fastText's binary, .npz or Parquet. If "
                "it came from a glob after `on`, put the glob in quotes."
            )
        return _Layout(None, len(numbers.split()), False, header)
    count, dims = int(match[1]), int(match[2])
    if not 1 <= dims <= _MOST_DIMS:
        raise ConnoteError(
            f"{path}, line 1: the header gives {dims:,} dimensions; it should give the number of "
            f"words and then from 1 to {_MOST_DIMS:,} dimensions."
        )
    numeric = _NUMERIC.fullmatch(numbers) is not None
    plain = not _CONTROL.search(body[:4096]) and (numeric or numbers.isascii())
    text = plain or (numeric and len(numbers) > 8)
    return _Layout(count, dims, not text, header)


def _text_pieces(start: bytes, file: BinaryIO, layout: _Layout, path: Path) -> Iterator[Piece]:
    """Parse a text file on several threads. `start` is what has been read past its header."""
    threads, pieces = min(thread_count(None), 8), _lines(start, file, layout)
    while some := list(islice(pieces, 2 * threads)):
        tasks = [partial(_parse_quickly, lines, layout.dims) for lines, _ in some]
        results = run_all(tasks, min(threads, len(some)))
        for (lines, line), parsed in zip(some, results, strict=True):
            yield parsed or _parse_lines(lines, line, layout, path)


def _lines(start: bytes, file: BinaryIO, layout: _Layout) -> Iterator[tuple[list[bytes], int]]:
    """Lists of whole lines, each with the number of its first line."""
    line, text = 1 + layout.header.count(b"\n"), start + file.readline(_PIECE)
    while text:
        lines = text.removesuffix(b"\n").split(b"\n")
        yield lines, line
        line += len(lines)
        text = file.read(_PIECE) + file.readline(_PIECE)


def _parse_quickly(lines: list[bytes], dims: int) -> Piece | None:
    """Parse well-formed lines, or return None if any is not."""
    gap = " " if b" " in lines[0].strip() and b"\t" not in lines[0] else "\t"
    split = [line.rstrip(b" \t\r").partition(gap.encode()) for line in lines]
    numbers = b"\n".join([parts[2] for parts in split])
    names = [str(i) for i in range(dims)]
    try:
        table = csv.read_csv(
            pa.BufferReader(numbers),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(numbers) + 1),
            csv.ParseOptions(delimiter=gap, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()), null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    rows = np.array([column.to_numpy() for column in table.columns]).T
    keys = [parts[0].strip(b" ") for parts in split]
    well_formed = len(rows) == len(keys) and all(keys) and np.isfinite(rows).all()
    return (keys, rows) if well_formed else None


def _parse_lines(lines: list[bytes], first: int, layout: _Layout, path: Path) -> Piece:
    """Parse lines one by one: allow blank ones, tabs and runs of spaces, and name a faulty one."""
    keys, rows, dims = [], [], layout.dims
    for number, line in enumerate(lines, first):
        if not (fields := re.findall(rb"[^ \t\r]+", line)):
            continue
        place = f"{path}, line {number:,}"
        name = fields[:-dims]
        if name[1:] and not any(map(_NUMBER.fullmatch, name[1:])):  # GloVe has a few such words
            fields[:-dims] = [b" ".join(name)]
        if len(fields) != dims + 1:
            raise ConnoteError(
                f"{place}: {counted(len(fields) - 1, 'value')} after the word, where there should "
                f"be {dims}. Mend or remove the line; a space inside a word must become a _."
            )
        try:
            with np.errstate(over="ignore"):
                row = np.array([*map(float, fields[1:])], np.float32)
        except ValueError as error:
            cause = str(error).replace("could not convert string to float: b", "")
            raise ConnoteError(f"{place}: {cause} is not a number. Mend the line.") from error
        if not np.isfinite(row).all():
            raise ConnoteError(f"{place}: a value is nan or infinite. Mend or remove the line.")
        keys.append(fields[0])
        rows.append(row)
    return keys, np.array(rows, np.float32).reshape(-1, dims)


def _binary_pieces(start: bytes, file: BinaryIO, layout: _Layout, path: Path) -> Iterator[Piece]:
    """Parse a binary file. `start` is what has been read past its header."""
    content, size, done = start, 4 * layout.dims, 0
    while True:
        keys, values, at = [], [], 0
        while 0 <= (gap := content.find(b" ", at, at + _LONGEST_WORD)) < len(content) - size:
            keys.append(content[at:gap].lstrip(b"\n"))
            at = gap + 1 + size
            values.append(content[gap + 1 : at])
        rows = np.frombuffer(b"".join(values), "<f4").reshape(-1, layout.dims)
        if len(faults := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
            raise ConnoteError(
                f"{path}, entry {done + faults[0] + 1:,}: a value is nan or infinite. The file is "
                "damaged, or its header gives the wrong number of dimensions."
            )
        yield keys, rows
        done += len(keys)
        content = content[at:]
        more = file.read(_PIECE) if len(content) <= _LONGEST_WORD + size else b""
        if not more:
            break
        content += more
    if content.strip():
        raise ConnoteError(
            f"{path}: the file is cut short or damaged in entry {done + 1:,} of {layout.count:,}. "
            "Copy it again."
        )
