"""Writing vectors for R, NumPy and TensorBoard's projector."""

import csv
import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from connote.errors import ConnoteError, listing
from connote.io.outputs import OutputGuard
from connote.io.tables import as_text
from connote.io.writing import compressing
from connote.space.formats.word2vec_writer import text_rows
from connote.space.model import Space


def _names(space: Space) -> list[str]:
    """The names of the dimensions' columns."""
    return [f"d{i}" for i in range(1, space.dims + 1)]


def write_csv(space: Space, path: Path, outputs: OutputGuard) -> None:
    """`word`, and then `d1`, `d2` and on."""
    with outputs.open(path) as raw, compressing(raw, path) as file:
        file.write(",".join(["word", *_names(space)]).encode() + b"\n")
        for word, numbers in zip(space.words, text_rows(space, b","), strict=True):
            csv.writer(cell := io.StringIO(), quoting=csv.QUOTE_ALL).writerow([as_text(word)])
            file.write(b"%s,%s\n" % (cell.getvalue()[:-2].encode(), numbers))


def write_parquet(space: Space, path: Path, outputs: OutputGuard) -> None:
    """The same columns, with every word exactly as it is."""
    columns = dict(zip(_names(space), np.ascontiguousarray(space.take(slice(None)).T), strict=True))
    with outputs.open(path) as file:
        pq.write_table(pa.table({"word": space.words, **columns}), file, use_dictionary=False)


def write_npz(space: Space, path: Path, outputs: OutputGuard) -> None:
    """The arrays `words` and `vectors`."""
    with outputs.open(path) as file:
        np.savez(file, words=np.array(space.words), vectors=space.take(slice(None)))


def write_projector(space: Space, path: Path, outputs: OutputGuard) -> None:
    """The numbers in one file, and the words beside it in `NAME.metadata.tsv`."""
    labels = path.with_suffix(".metadata.tsv")
    if broken := [repr(w) for w in space.words if not w.strip() or {*w} & {*"\t\r\n"}]:
        raise ConnoteError(f"{path}: the projector cannot hold {listing(broken, 5)}. Use Parquet.")
    with outputs.open(path) as file, outputs.open(labels) as words:
        file.writelines(row + b"\n" for row in text_rows(space, b"\t"))
        words.write("".join(f"{word}\n" for word in space.words).encode())
