"""Vectors in tables and arrays: CSV, Parquet, .npz, and other libraries' objects."""

import csv
import io
import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.lib import format as npy

from connote.ground.errors import ConnoteError, counted, listing, warn
from connote.ground.reading import archive_names, open_text
from connote.ground.tables import check_commas, is_number, number, read_rows, unquoted

Vectors = tuple[list[str], Any]

_WORD_COLUMNS = (
    "word",
    "words",
    "token",
    "term",
    "item",
    "vocab",
    "vocabulary",
    "label",
    "labels",
    "",
)
_NO_DIMENSION = re.compile(
    r"(?i)(word.?|token.?)?(id|index|rank|count|freq(uency)?)|__index_level_\d__"
)
_LARGE = 1 << 22


def read_table(path: Path) -> Vectors:
    """A column of words and then the numbers, with a header or without."""
    if path.stat().st_size > _LARGE and (found := _read_plain_csv(path)):
        return found
    rows = read_rows(path)
    while rows[1:] and sum(map(bool, rows[0].cells)) < 2:  # a title
        rows = rows[1:]
    numbered = all(row.cells[0].isdecimal() and not is_number(row.cells[1]) for row in rows[1:3])
    first = int(numbered and len(rows[0].cells) > 2)  # R's and pandas's row numbers
    header = rows[0].cells[first + 1 :] if _is_header(rows[0].cells[first:]) else None
    rows = rows[header is not None :]
    vectors = np.empty((len(rows), len(rows[0].cells) - first - 1 if rows else 0), np.float32)
    for vector, row in zip(vectors, rows, strict=True):
        values = [number(cell) for cell in row.cells[first + 1 :]]
        if bad := [i for i, value in enumerate(values) if value is None or not abs(value) < 3e38]:
            raise ConnoteError(
                f"{path}, line {row.line:,}: {row.cells[first + 1 + bad[0]]!r} is not a number. "
                f"Each row needs a word and {counted(len(vector), 'number')}."
            )
        vector[:] = values
    check_commas(rows, path)
    if header and rows:
        vectors = vectors[:, _dimensions(header, path)]
    return [unquoted(row.cells[first]) for row in rows], vectors


def _dimensions(names: list[str], place: object) -> list[int]:
    """Which columns of numbers belong to the vector: an id or a count would swamp a cosine."""
    if others := [name for name in names if _NO_DIMENSION.fullmatch(name)]:
        warn(f"{place}: left out the columns {listing(others)}, which are not dimensions.")
    return [i for i, name in enumerate(names) if name not in others]


def _is_header(cells: list[str]) -> bool:
    cells = [cells[0], *(cell for cell in cells[1:] if not _NO_DIMENSION.fullmatch(cell))]
    counting = any(cells[1:] == [str(i + k) for i in range(len(cells) - 1)] for k in (0, 1))
    named = cells[0].casefold() in _WORD_COLUMNS and counting
    return named or not cells[-1] or not any(map(is_number, cells[1:]))


def _read_plain_csv(path: Path) -> Vectors | None:
    """A large, tidy file, quickly; or None, to have it read row by row."""
    from pyarrow import csv as arrow_csv

    try:
        with open_text(path) as file:
            line = file.readline(_LARGE)
            cells = next(csv.reader([line]))
            rest = file.read() if _is_header(cells) else line + file.read()
        names = [str(i) for i in range(len(cells))]
        types = {"0": pa.string()} | dict.fromkeys(names[1:], pa.float32())
        table = arrow_csv.read_csv(
            io.BytesIO(rest.encode()),
            arrow_csv.ReadOptions(column_names=names, block_size=_LARGE * 4),
            convert_options=arrow_csv.ConvertOptions(column_types=types, null_values=[]),
        )
    except (ConnoteError, pa.ArrowInvalid, csv.Error):
        return None
    if len(names) < 2 or any(map(_NO_DIMENSION.fullmatch, cells[1:])):
        return None
    vectors = np.array([column.to_numpy() for column in table.columns[1:]]).T
    return [unquoted(word.strip()) for word in table["0"].to_pylist()], np.ascontiguousarray(
        vectors
    )


def _from_arrow(table: pa.Table, place: object) -> Vectors:
    kinds = dict(zip(table.column_names, table.schema.types, strict=True))
    text = [
        name for name, kind in kinds.items() if "string" in str(kind) and "list" not in str(kind)
    ]
    lists = [name for name, kind in kinds.items() if "list" in str(kind)]
    real = [name for name, kind in kinds.items() if pa.types.is_floating(kind)]
    whole = [name for name, kind in kinds.items() if pa.types.is_integer(kind)]
    if len(text) != 1 or not (len(lists) == 1 or real or whole):
        raise ConnoteError(
            f"{place} needs one column of words, and then one of vectors or several of numbers. "
            f"It has: {listing(f'{name} ({kind})' for name, kind in kinds.items())}."
        )
    words = ["" if word is None else word for word in table[text[0]].to_pylist()]
    if not lists:
        names = [name for name in kinds if name in real or name in whole]
        names = [names[i] for i in _dimensions(names, place)]
        return words, np.array([table[name].to_numpy() for name in names]).T
    try:
        return words, np.stack(table[lists[0]].to_numpy())
    except ValueError as error:
        raise ConnoteError(f"{place}: the vectors differ in length. Give each word one.") from error


def read_parquet(path: Path) -> Vectors:
    """A column of words, and a column for each dimension or one of lists."""
    try:
        with pq.ParquetFile(path) as file:
            return _from_arrow(file.read(), path)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ConnoteError(f"{path} cannot be read as Parquet ({error}). Copy it again.") from error


def is_npz(path: Path) -> bool:
    """Whether a file is an archive of NumPy arrays."""
    return any(name.endswith(".npy") for name in archive_names(path))


def read_npz(path: Path) -> Vectors:
    """An array of text and a matrix with a row for each, under any names."""
    arrays = []
    try:
        with zipfile.ZipFile(path) as archive:
            for member in (m for m in archive.infolist() if m.filename.endswith(".npy")):
                with archive.open(member) as file:
                    header = (
                        npy.read_array_header_1_0
                        if npy.read_magic(file) == (1, 0)
                        else npy.read_array_header_2_0
                    )
                    shape, _, kind = header(file)
                if kind.hasobject:
                    raise ConnoteError(
                        f"{path}: {member.filename} is pickled, which is never loaded. Save the "
                        "words as np.array(words, dtype=str)."
                    )
                if math.prod(shape) * kind.itemsize > min(
                    member.file_size, 1100 * member.compress_size
                ):
                    raise EOFError(f"{member.filename} is shorter than its shape {shape} says")
                with archive.open(member) as file:
                    arrays.append(npy.read_array(file))
    except ConnoteError:
        raise
    except Exception as error:  # NumPy and zipfile raise many kinds
        raise ConnoteError(f"{path} is cut short or damaged ({error}). Copy it again.") from error
    words = [a for a in arrays if a.ndim == 1 and a.dtype.kind in "US"]
    matrices = [a for a in arrays if a.ndim == 2 and a.dtype.kind in "fiu"]
    if len(words) != 1 or len(matrices) != 1:
        raise ConnoteError(
            f"{path} needs one array of words and one matrix: np.savez(file, words=w, vectors=v)."
        )
    return [
        w.decode(errors="backslashreplace") if isinstance(w, bytes) else w
        for w in words[0].tolist()
    ], matrices[0]


def from_object(source: Any) -> Vectors | None:
    """From gensim's vectors or model, spaCy's pipeline, vocabulary or vectors, or a DataFrame."""
    source = getattr(source, "wv", source) if not hasattr(source, "columns") else source
    if hasattr(source, "columns"):
        table = source.rename(columns=str)
        return _from_arrow(
            pa.Table.from_pandas(table, preserve_index=table.index.dtype.kind not in "iu"),
            "The table",
        )
    if hasattr(source, "index_to_key"):
        return [str(key) for key in source.index_to_key], source.vectors[: len(source.index_to_key)]
    vocabulary = getattr(source, "vocab", source)
    vectors = getattr(vocabulary, "vectors", vocabulary)
    if not hasattr(vectors, "key2row"):
        return None
    strings = getattr(vocabulary, "strings", None) or vectors.strings
    if not vectors.key2row or any(key not in strings for key in vectors.key2row):
        raise ConnoteError(
            "This spaCy object has no word vectors. Pass a medium or large pipeline."
        )
    return [strings[key] for key in vectors.key2row], vectors.data[list(vectors.key2row.values())]
