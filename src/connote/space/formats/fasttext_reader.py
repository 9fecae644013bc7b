"""fastText's binary models. A word's vector is the mean of its own row and its n-grams' rows."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numba import njit
from numpy.typing import NDArray

from connote.compute.arrays import Floats32, Ints
from connote.compute.memory import check_memory
from connote.errors import ConnoteError

_PIECE = 1 << 24


@njit(cache=True, nogil=True)
def _compose(
    text: NDArray[np.uint8], ends: Ints, matrix: Floats32, shortest: int, longest: int
) -> Floats32:
    """Each word's mean of its own row and the rows of its character n-grams.

    `text` is each word between < and >. An n-gram's row is the FNV-1a hash of its signed bytes.
    """
    count, start = len(ends), 0
    vectors = matrix[:count].copy()
    for word, end in enumerate(ends):
        parts = 1
        for first in range(start, end):
            if text[first] & 0xC0 == 0x80:
                continue
            code, at, letters = 2166136261, first, 0
            while at < end and letters < longest:
                while True:
                    code ^= int(np.int8(text[at])) & 0xFFFFFFFF
                    code = code * 16777619 & 0xFFFFFFFF
                    at += 1
                    if at == end or text[at] & 0xC0 != 0x80:
                        break
                letters += 1
                if letters >= shortest and not (letters == 1 and (first == start or at == end)):
                    vectors[word] += matrix[count + code % (len(matrix) - count)]
                    parts += 1
        vectors[word] /= parts
        start = end
    return vectors


def read_fasttext(file: BinaryIO, path: Path) -> tuple[list[bytes], Floats32]:
    """The words and their vectors."""

    def take(layout: str) -> tuple[Any, ...]:
        """The next values in the file, by a `struct` format."""
        if len(content := file.read(struct.calcsize(layout))) < struct.calcsize(layout):
            raise damaged
        return struct.unpack(layout, content)

    damaged = ConnoteError(
        f"{path}: this fastText model is cut short or damaged. Copy it again, or use its .vec file."
    )
    _, version, dims, *_, model, buckets, shortest, longest, _, _ = take("<14id")
    entries, count, _, _, pruned = take("<3i2q")
    if version == 11 and model == 3:  # old classifiers have no n-grams, whatever they say
        longest = 0
    keys = []
    for _ in range(entries):
        word = bytearray()
        while (letter := take("c")[0]) != b"\0":
            word += letter
        keys.append(bytes(word))
        take("<qb")
    if pruned > 0 or take("?")[0]:
        raise ConnoteError(f"{path} is a quantised fastText model. Use its .vec file.")
    rows, columns = take("<2q")
    possible = 0 < count <= entries and dims > 0 and buckets >= 0
    if not possible or (rows, columns) != (count + buckets, dims):
        raise damaged
    check_memory(4.0 * (rows + count) * dims, f"Reading {path}", "Use its .vec file.")
    content = bytearray()  # grown as it is read, so a false size allocates nothing
    while len(content) < 4 * rows * dims:
        if not (piece := file.read(min(_PIECE, 4 * rows * dims - len(content)))):
            raise damaged
        content += piece
    matrix = np.frombuffer(content, "<f4").reshape(rows, dims)
    marked = [b"" if key == b"</s>" else b"<%s>" % key for key in keys[:count]]
    text, ends = np.frombuffer(b"".join(marked), np.uint8), np.cumsum([len(m) for m in marked])
    return keys[:count], _compose(text, ends, matrix, shortest, longest if buckets else 0)
