"""Writing a space for other tools: word2vec's readers, R, NumPy and TensorBoard's projector."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from connote.compute.arrays import Floats32, slices
from connote.errors import ConnoteError, listing
from connote.io.outputs import OutputGuard
from connote.io.reading import plain_name
from connote.io.tables import repeated
from connote.io.tables.writing import as_text
from connote.space.model import Space

_BY_SUFFIX = {".space": "space", "": "space", ".txt": "text", ".vec": "text", ".bin": "binary"}
_BY_SUFFIX |= {".csv": "csv", ".parquet": "parquet", ".npz": "npz", ".tsv": "projector"}
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SPACES = re.compile(r"[ \t\r\n\f\v]")
_ROWS_AT_ONCE = 4096

FORMATS = tuple(dict.fromkeys(_BY_SUFFIX.values()))


def format_of(path: Path, stated: str | None) -> str:
    """The format that was stated, or else the one that the name ends with."""
    format = stated or _BY_SUFFIX.get(plain_name(path).suffix.lower() or path.suffix)
    if format is None:
        raise ConnoteError(
            f"{path}: the name does not say what to write. End it with .space, .txt, .vec, .bin, "
            ".csv, .parquet, .npz or .tsv, or pass `format`."
        )
    if format in ("parquet", "npz", "projector") and plain_name(path).name != path.name:
        raise ConnoteError(f"{path}: {format} is not compressed further. Leave out {path.suffix}.")
    return format


def export(space: Space, path: Path, format: str, outputs: OutputGuard, underscores: bool) -> None:
    """Write a space as another tool's file. A table has the columns word, d1, d2 and on."""
    if format == "projector":
        return _write_projector(space, path, outputs)
    words = space.words
    if format in ("text", "binary"):
        words = _unspaced(words, path, underscores)
    names = [f"d{i}" for i in range(1, space.dims + 1)]
    with outputs.open(path) as raw, _compressing(raw, path) as file:
        if format == "npz":
            np.savez(file, words=np.array(words), vectors=space.take(slice(None)))
        elif format == "parquet":
            columns = np.ascontiguousarray(space.take(slice(None)).T)
            table = pa.table([words, *columns], ["word", *names])
            pq.write_table(table, file, use_dictionary=False)
        elif format == "csv":
            file.write(",".join(["word", *names]).encode() + b"\n")
            for word, numbers in zip(words, _text_rows(space, b","), strict=True):
                csv.writer(cell := io.StringIO(), quoting=csv.QUOTE_ALL).writerow([as_text(word)])
                file.write(b"%s,%s\n" % (cell.getvalue()[:-2].encode(), numbers))
        else:
            binary = (row.astype("<f4").tobytes() for part in _parts(space) for row in part)
            rows = binary if format == "binary" else _text_rows(space, b" ")
            file.write(f"{len(space)} {space.dims}\n".encode())
            for word, numbers in zip(words, rows, strict=True):
                file.write(b"%s %s\n" % (word.encode(), numbers))


def _write_projector(space: Space, path: Path, outputs: OutputGuard) -> None:
    """The numbers in one file, and the words beside it in `NAME.metadata.tsv`."""
    labels = path.with_suffix(".metadata.tsv")
    if broken := [repr(w) for w in space.words if not w.strip() or {*w} & {*"\t\r\n"}]:
        raise ConnoteError(f"{path}: the projector cannot hold {listing(broken, 5)}. Use Parquet.")
    with outputs.open(path) as file, outputs.open(labels) as words:
        file.writelines(row + b"\n" for row in _text_rows(space, b"\t"))
        words.write("".join(f"{word}\n" for word in space.words).encode())


def _compressing(file: BinaryIO, path: Path) -> AbstractContextManager[BinaryIO]:
    """A context that writes to a file, compressed as its name says."""
    if (suffix := path.suffix.lower()) in (".zst", ".zip"):
        raise ConnoteError(f"{path}: connote compresses with .gz, .bz2 or .xz. Use one of those.")
    opener = cast(Callable[[BinaryIO, str], BinaryIO] | None, _OPENERS.get(suffix))
    return opener(file, "wb") if opener else nullcontext(file)


def _unspaced(words: list[str], path: Path, underscores: bool) -> list[str]:
    """The words as word2vec's formats will spell them, which have no way to quote a space."""
    if not (spaced := [repr(word) for word in words if not word or _SPACES.search(word)]):
        return words
    if not underscores:
        raise ConnoteError(
            f"{path}: word2vec's formats cannot hold a word with a space: {listing(spaced, 5)}. "
            "Pass `underscores=True` to write such spaces as _, or convert to a .space folder."
        )
    words = [_SPACES.sub("_", word) or "_" for word in words]
    if twice := repeated(words):
        raise ConnoteError(
            f"{path}: with underscores, different words would be spelt alike: {listing(twice, 5)}. "
            "Convert to a .space folder instead."
        )
    return words


def _parts(space: Space) -> Iterator[Floats32]:
    """The vectors, dense, a few rows at a time."""
    for part in slices(len(space), _ROWS_AT_ONCE):
        yield np.ascontiguousarray(space.take(part), np.float32)


def _text_rows(space: Space, gap: bytes) -> Iterator[bytes]:
    """Each word's numbers, in the fewest digits that read back as the same float32."""
    for part in _parts(space):
        for row in orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].split(b"],["):
            yield row.replace(b",", gap)
