"""Writing vectors in word2vec's text and binary formats."""

import bz2
import gzip
import lzma
import re
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from connote.ground.errors import ConnoteError, listing
from connote.ground.writing import whole_file
from connote.space.model import Space

_SPACES = re.compile(r"[ \t\r\n\f\v]")
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ROWS_AT_ONCE = 4096


def _keys(space: Space, path: Path, underscores: bool) -> list[str]:
    """The words as the file will spell them. The formats have no way to quote a space."""
    spaced = [repr(word) for word in space.words if not word or _SPACES.search(word)]
    if spaced and not underscores:
        raise ConnoteError(
            f"{path}: word2vec's formats cannot hold a word with a space: {listing(spaced, 5)}. "
            "Pass --underscores to write such spaces as _, or convert to a .space folder."
        )
    keys = [_SPACES.sub("_", word) or "_" for word in space.words] if spaced else space.words
    if spaced and (twice := [key for key, times in Counter(keys).items() if times > 1]):
        raise ConnoteError(
            f"{path}: with underscores, different words would be spelt alike: {listing(twice, 5)}. "
            "Convert to a .space folder instead."
        )
    return keys


def write_word2vec(
    space: Space, path: Path, *, binary: bool, underscores: bool, force: bool
) -> None:
    """Write `space.vectors`. Text uses the fewest digits that read back as the same float32."""
    keys = _keys(space, path, underscores)
    if path.suffix.lower() == ".zst":
        raise ConnoteError(f"{path}: connote compresses with .gz, .bz2 or .xz. Use one of those.")
    compress = _COMPRESSORS.get(path.suffix.lower(), lambda file, _: nullcontext(file))
    with whole_file(path, force=force) as raw, compress(raw, "wb") as file:
        file.write(f"{len(space)} {space.dims}\n".encode())
        for first in range(0, len(space), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            rows = np.ascontiguousarray(space.take(part), "<f4")
            if binary:
                values = [row.tobytes() for row in rows]
            else:
                nested = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)
                values = nested[2:-2].replace(b",", b" ").split(b"] [")
            lines = zip(keys[part], values, strict=True)
            file.write(b"".join(b"%s %s\n" % (key.encode(), value) for key, value in lines))
