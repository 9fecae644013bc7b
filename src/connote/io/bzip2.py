"""bzip2 on several threads, whether a file has one stream or many.

Blocks are independent, and each opens with a 48-bit mark at some bit offset. A block that is cut
out and given a header and an ending is a stream that Python's `bz2` reads without the GIL. A
large file's blocks go to a faster kernel first.
"""

import bz2
import re
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from connote.errors import ConnoteError

_BLOCK, _END = 0x314159265359, 0x177245385090
_READ = 1 << 21
_LONGEST_BLOCK = 1 << 21
_MARK_BITS, _CRC_BITS = 48, 32
_WORTH_COMPILING = 1 << 23
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def is_bzip2(path: Path) -> bool:
    """Whether a file, which is no pipe, starts as bzip2 does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return re.match(rb"BZh[1-9]1AY&SY", file.read(10)) is not None


def _bits(data: bytes, start: int, stop: int) -> int:
    value = int.from_bytes(data[start // 8 : -(-stop // 8)])
    return (value >> (-stop % 8)) & ((1 << (stop - start)) - 1)


@cache
def _inside_marks() -> NDArray[np.bool_]:
    """Which pairs of bytes lie wholly inside a mark, at some bit offset."""
    table = np.zeros(1 << 16, bool)
    table[[mark >> shift & 0xFFFF for mark in (_BLOCK, _END) for shift in range(33)]] = True
    return table


def _marks(data: bytes) -> list[int]:
    """The bit offsets of all marks. Wherever one starts, it covers two aligned pairs of bytes."""
    inside = _inside_marks().take(np.frombuffer(data, ">u2", len(data) // 2))
    return [
        start
        for pair in np.flatnonzero(inside[:-1] & inside[1:]).tolist()
        for start in range(max(16 * pair - 15, 0), min(16 * pair, 8 * len(data) - _MARK_BITS) + 1)
        if _bits(data, start, start + _MARK_BITS) in (_BLOCK, _END)
    ]


@dataclass(frozen=True)
class _Piece:
    """The bits from one mark to the next, and the byte of the file at which they start."""

    bits: int
    length: int
    place: int

    def field(self, start: int, width: int) -> int:
        return (self.bits >> max(self.length - start - width, 0)) & ((1 << width) - 1)

    def joined(self, other: "_Piece") -> "_Piece":
        return _Piece(
            self.bits << other.length | other.bits, self.length + other.length, self.place
        )

    def by_kernel(self) -> bytes | None:
        """A block's content, if its checksum agrees. bzip2's is zlib's with the bits mirrored."""
        from connote.io.bzip2_kernel import unpack

        length = max(self.length - _MARK_BITS - _CRC_BITS, 0)
        body = (self.bits & ((1 << length) - 1)) << (-length % 8)
        content = unpack(body.to_bytes(-(-length // 8)))
        found = zlib.crc32(content.translate(_MIRRORED)).to_bytes(4, "little").translate(_MIRRORED)
        return content if int.from_bytes(found) == self.field(_MARK_BITS, _CRC_BITS) else None

    def unpacked(self, compiled: bool = False) -> bytes | None:
        """A block's content, nothing for an ending, and None if it is neither."""
        if self.field(0, _MARK_BITS) == _END:
            return b"" if self.length >= _MARK_BITS + _CRC_BITS else None
        if compiled and (content := self.by_kernel()):
            return content
        length = self.length + _MARK_BITS + _CRC_BITS
        ending = _END << _CRC_BITS | self.field(_MARK_BITS, _CRC_BITS)
        whole = (self.bits << (_MARK_BITS + _CRC_BITS) | ending) << (-length % 8)
        try:
            return bz2.decompress(b"BZh9" + whole.to_bytes(-(-length // 8)))
        except (OSError, ValueError):
            return None


def _pieces(path: Path) -> Iterator[_Piece]:
    data, place, start = b"", 0, 32
    with path.open("rb") as file:
        while (more := file.read(_READ)) and len(data) <= _LONGEST_BLOCK:
            data += more
            for stop in (mark for mark in _marks(data) if mark > start):
                yield _Piece(_bits(data, start, stop), stop - start, place + start // 8)
                start = stop
            data, place, start = data[start // 8 :], place + start // 8, start % 8
    yield _Piece(_bits(data, start, 8 * len(data)), 8 * len(data) - start, place)


def decompress(path: Path, threads: int) -> Iterator[tuple[bytes, int]]:
    """The content in order, each part with how far into the file it lies. Checksums are checked."""
    pool, pieces = ThreadPoolExecutor(threads), _pieces(path)
    waiting: deque[tuple[_Piece, Future[bytes | None]]] = deque()
    checksum, ended, large = 0, False, path.stat().st_size >= _WORTH_COMPILING

    def damaged(place: int) -> ConnoteError:
        return ConnoteError(
            f"{path}: the compressed file is cut short or damaged, past byte {place:,} of "
            f"{path.stat().st_size:,}. Download or copy it again."
        )

    try:
        while True:
            while len(waiting) < 2 * threads + 2 and (piece := next(pieces, None)):
                waiting.append((piece, pool.submit(piece.unpacked, large)))
            if not waiting:
                break
            piece, future = waiting.popleft()
            if (content := future.result()) is None and waiting:  # a mark can occur by chance
                piece = piece.joined(waiting.popleft()[0])
                content = piece.unpacked()
            stated, ended = piece.field(_MARK_BITS, _CRC_BITS), content == b""
            if content is None or (ended and stated != checksum):
                raise damaged(piece.place)
            checksum = 0 if ended else (checksum << 1 & 0xFFFFFFFF | checksum >> 31) ^ stated
            yield content, piece.place + piece.length // 8
    finally:
        pool.shutdown(cancel_futures=True)
    if not ended:
        raise damaged(path.stat().st_size)
