"""One bzip2 block's content, several times as fast as libbz2 gives it.

Undoing the Burrows–Wheeler transform follows one chain through megabytes, and waits on memory at
each step. Here the chain is cut at many places, and several stretches are followed side by side.
Anything irregular gives an empty result, and the caller checks the checksum.
"""

import threading
from typing import Any

import numpy as np
from numba import njit

_MOST_BYTES = 900_000
_LONGEST_CODE, _QUICK_BITS = 20, 10
_GROUP, _AHEAD = 50, 16
_LANES, _SPACING = 12, 1024
_CUT = 1 << 31
_THREAD = threading.local()


@njit("int64(uint8[::1], int64, int64)", cache=True, nogil=True)
def _peek(data: Any, at: int, width: int) -> int:
    """Up to 24 bits. Past the end, the last ones repeat."""
    i = np.uint64(min(at >> 3, len(data) - 4))
    high = np.int64(data[i]) << 24 | np.int64(data[i + np.uint64(1)]) << 16
    word = high | np.int64(data[i + np.uint64(2)]) << 8 | np.int64(data[i + np.uint64(3)])
    return int((word << (at & 7) & 0xFFFFFFFF) >> (32 - width))


@njit(cache=True, nogil=True)
def _read_code(data: Any, at: int, symbols: int, quick: Any, ends: Any, entries: Any) -> int:
    """One Huffman code. An entry is a symbol times 32 plus its length. Returns the next bit, or -1.

    `quick` has the entry for each short prefix; `ends` has where each entry's longest codes end.
    """
    lengths, length, at = np.zeros(symbols, np.int64), _peek(data, at, 5), at + 5
    for symbol in range(symbols):
        while 1 <= length <= _LONGEST_CODE and _peek(data, at, 1) and at < 8 * len(data):
            length, at = length + (-1 if _peek(data, at + 1, 1) else 1), at + 2
        if not 1 <= length <= _LONGEST_CODE:
            return -1
        lengths[symbol], at = length, at + 1
    end, count, spare = 0, 0, _LONGEST_CODE - _QUICK_BITS
    for length in range(1, _LONGEST_CODE + 1):
        for symbol in range(symbols):
            if lengths[symbol] == length:
                start, end = end, end + (1 << (_LONGEST_CODE - length))
                ends[count], entries[count] = end, symbol << 5 | length
                for prefix in range(start >> spare, min(end >> spare, len(quick))):
                    quick[prefix] = entries[count] if length <= _QUICK_BITS else -count - 1
                count += 1
    return at if end == 1 << _LONGEST_CODE else -1


@njit(cache=True, nogil=True)
def _last_column(data: Any, at: int, column: Any, counts: Any) -> int:
    """Undo the Huffman codes, the runs and the move-to-front. Returns the length, or 0."""
    front, used = np.zeros(256, np.uint8), 0
    ranges, at = _peek(data, at, 16), at + 16
    for high in range(16):
        if ranges >> (15 - high) & 1:
            for low in range(16):
                if _peek(data, at + low, 1):
                    front[used], used = 16 * high + low, used + 1
            at += 16
    codes, groups, at = _peek(data, at, 3), _peek(data, at + 3, 15), at + 18
    order, chosen = np.arange(8), np.zeros(groups, np.int64)
    for group in range(groups):
        rank = 0
        while rank < codes and _peek(data, at + rank, 1):
            rank += 1
        if rank == codes or not used:
            return 0
        chosen[group], at = order[rank], at + rank + 1
        for i in range(rank, 0, -1):
            order[i] = order[i - 1]
        order[0] = chosen[group]
    quick = np.zeros((codes, 1 << _QUICK_BITS), np.int32)
    ends, entries = np.zeros((codes, 258), np.int32), np.zeros((codes, 258), np.int32)
    for code in range(codes):
        at = _read_code(data, at, used + 2, quick[code], ends[code], entries[code])
        if at < 0:
            return 0
    size, weight, words = 0, 1, front.view(np.int64)
    for group in range(groups):
        code = chosen[group]
        for _ in range(_GROUP):
            bits = _peek(data, at, _LONGEST_CODE)
            entry = quick[np.uint64(code), np.uint64(bits >> (_LONGEST_CODE - _QUICK_BITS))]
            if entry < 0:  # the last of the long codes with this prefix
                place = -entry - 1
                while place and ends[code, place - 1] > bits:
                    place -= 1
                entry = entries[code, place]
            symbol, at = entry >> 5, at + (entry & 31)
            # A digit of a run is the front byte many times, so that no branch tells them apart.
            times, weight = (weight << symbol, 2 * weight) if symbol < 2 else (1, 1)
            if symbol == used + 1:
                return size if at <= 8 * len(data) else 0
            if size + times > _MOST_BYTES:
                return 0
            rank = max(symbol - 1, 0)
            byte = carry = words[np.uint64(rank >> 3)] >> 8 * (rank & 7) & 255
            for i in range(rank >> 3):
                words[i], carry = words[i] << 8 | carry, words[i] >> 56 & 255
            last, kept = words[np.uint64(rank >> 3)], -256 << 8 * (rank & 7)
            words[np.uint64(rank >> 3)] = last & kept | (last << 8 | carry) & ~kept
            for i in range(_AHEAD):
                column[np.uint64(size + i)] = byte
            if times > _AHEAD:
                column[size : size + times] = byte
            counts[np.uint64(byte + 1)] += times
            size += times
    return 0


@njit(cache=True, nogil=True)
def _unsort(column: Any, counts: Any, origin: int, links: Any, found: Any) -> None:
    """The inverse transform. A stretch starts at each row that is a multiple of the spacing away
    from the origin; a link is the next row, its byte, and whether a stretch starts there."""
    size, first = len(column), origin % _SPACING
    for byte in range(256):
        counts[byte + 1] += counts[byte]
    for row, byte in enumerate(column):
        links[counts[byte]] = row << 8 | byte | (_CUT if row & (_SPACING - 1) == first else 0)
        counts[byte] += 1
    count = (size - first + _SPACING - 1) // _SPACING
    starts, stops, nexts = np.zeros(count, np.int64), np.zeros(count, np.int64), np.arange(count)
    rows, stretches = np.zeros(_LANES, np.uint32), np.full(_LANES, -1)
    taken, busy, at = 0, 0, 0
    while busy or taken < count:
        for lane in range(_LANES):
            link = links[rows[lane]]
            found[np.uint64(at + lane)], rows[lane] = link, (link & (_CUT - 1)) >> 8
            if not link & _CUT and at:
                continue
            if stretches[lane] >= 0:
                stops[stretches[lane]] = at + lane
                nexts[stretches[lane]] = rows[lane] // _SPACING
                stretches[lane], busy = -1, busy - 1
            if taken < count:
                stretches[lane], rows[lane] = taken, first + taken * _SPACING
                starts[taken], taken, busy = at + lane + _LANES, taken + 1, busy + 1
        at += _LANES
    stretch, at = origin // _SPACING, 0
    while at < size:
        start = starts[stretch]
        length = min((stops[stretch] - start) // _LANES + 1, size - at)
        for i in range(length):
            column[np.uint64(at + i)] = found[np.uint64(start + i * _LANES)]
        stretch, at = nexts[stretch], at + length


@njit(cache=True, nogil=True)
def _expand(text: Any, out: Any) -> int:
    """Four equal bytes are followed by a count of more. Returns the length, which may not fit."""
    size, last, times = 0, -1, 0
    for byte in text:
        if times == 4:
            for i in range(size, min(size + byte, len(out))):
                out[i] = last
            size, last, times = size + byte, -1, 0
        else:
            if size < len(out):
                out[np.uint64(size)] = byte
            size, last, times = size + 1, int(byte), times * (byte == last) + 1
    return size


def unpack(block: bytes) -> bytes:
    """The content of a block whose bits after the checksum start on a byte."""
    data = np.frombuffer(bytearray(block + bytes(8)), np.uint8)
    if not hasattr(_THREAD, "room"):  # fresh pages would cost as much as the work
        sizes = _MOST_BYTES + _AHEAD, _LANES * (_MOST_BYTES + 2), 2 * _MOST_BYTES
        _THREAD.room = np.empty(_MOST_BYTES, np.uint32), *(np.empty(n, np.uint8) for n in sizes)
    links, column, found, out = _THREAD.room
    counts, origin = np.zeros(257, np.uint32), _peek(data, 1, 24)
    size = 0 if _peek(data, 0, 1) else _last_column(data, 25, column, counts)
    if origin >= size:
        return b""
    _unsort(column[:size], counts, origin, links, found)
    if (length := _expand(column[:size], out)) > len(out):
        _expand(column[:size], out := np.empty(length, np.uint8))
    return out[:length].tobytes()
