"""Writing vectors in word2vec's text and binary formats."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from connote.compute.arrays import Floats32, slices
from connote.errors import ConnoteError, listing
from connote.io.outputs import OutputGuard
from connote.io.writing import compressing
from connote.space.model import Space

_SPACES = re.compile(r"[ \t\r\n\f\v]")
_ROWS_AT_ONCE = 4096


def _keys(space: Space, path: Path, underscores: bool) -> list[str]:
    """The words as the file will spell them. The formats have no way to quote a space."""
    spaced = [repr(word) for word in space.words if not word or _SPACES.search(word)]
    if spaced and not underscores:
        raise ConnoteError(
            f"{path}: word2vec's formats cannot hold a word with a space: {listing(spaced, 5)}. "
            "Pass `underscores=True` to write such spaces as _, or convert to a .space folder."
        )
    keys = [_SPACES.sub("_", word) or "_" for word in space.words] if spaced else space.words
    if spaced and (twice := [key for key, times in Counter(keys).items() if times > 1]):
        raise ConnoteError(
            f"{path}: with underscores, different words would be spelt alike: {listing(twice, 5)}. "
            "Convert to a .space folder instead."
        )
    return keys


def write_word2vec(
    space: Space, path: Path, outputs: OutputGuard, *, binary: bool, underscores: bool
) -> None:
    """Write `space.vectors`."""
    keys = _keys(space, path, underscores)
    rows = (row.astype("<f4").tobytes() for part in _parts(space) for row in part)
    with outputs.open(path) as raw, compressing(raw, path) as file:
        file.write(f"{len(space)} {space.dims}\n".encode())
        for key, values in zip(keys, rows if binary else text_rows(space, b" "), strict=True):
            file.write(b"%s %s\n" % (key.encode(), values))


def _parts(space: Space) -> Iterator[Floats32]:
    """The vectors, dense, a few rows at a time."""
    for part in slices(len(space), _ROWS_AT_ONCE):
        yield np.ascontiguousarray(space.take(part), np.float32)


def text_rows(space: Space, gap: bytes) -> Iterator[bytes]:
    """Each word's numbers, in the fewest digits that read back as the same float32."""
    for part in _parts(space):
        for row in orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].split(b"],["):
            yield row.replace(b",", gap)
