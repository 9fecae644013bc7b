"""Vectors in tables and arrays: CSV, Parquet, .npz, and other libraries' objects."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.lib import format as npy

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.reading import archive_names, open_text
from connote.io.tables import Row, check_commas, is_number, number, read_rows, unquoted

Vectors = tuple[list[str], Any]

_WORD_COLUMN = re.compile(r"(?i)words?|token|term|item|vocab(ulary)?|labels?")
_NO_DIMENSION = re.compile(
    r"(?i)(word.?|token.?)?(id|index|rank|count|freq(uency)?)|__index_level_\d__"
)
_LARGE = 1 << 22


def read_table(path: Path) -> Vectors:
    """A column of words and a column for each dimension, with a header or without."""
    if path.stat().st_size > _LARGE and (found := _read_plain_csv(path)):
        return found
    rows = read_rows(path, spaces=True)
    while rows[1:] and _is_title(rows[0].cells):
        rows = rows[1:]
    header = rows.pop(0).cells if _is_header(rows[0].cells) else []
    if not rows:
        raise ConnoteError(f"{path} has a header and no vectors. Check that it is whole.")
    word, columns = _layout(header, rows, path)
    vectors = np.empty((len(rows), len(columns)), np.float32)
    for vector, row in zip(vectors, rows, strict=True):
        values = [number(row.cells[i]) for i in columns]
        if bad := [i for i, value in enumerate(values) if value is None or not abs(value) < 3e38]:
            raise ConnoteError(
                f"{path}, line {row.line:,}: {row.cells[columns[bad[0]]]!r} is not a number. "
                f"Each row needs a word and {counted(len(vector), 'number')}."
            )
        vector[:] = values
    check_commas(rows, path)
    return [unquoted(row.cells[word]) for row in rows], vectors


def _layout(header: list[str], rows: list[Row], path: Path) -> tuple[int, list[int]]:
    """The column of words, and those of the dimensions."""
    sample = list(zip(*(row.cells for row in rows[:50]), strict=True))
    text = [i for i, cells in enumerate(sample) if sum(map(is_number, cells)) <= len(cells) / 4]
    if header and not header[-1]:  # R's write.table has no name for its first column
        header = ["", *header[:-1]]
    named = [i for i, name in enumerate(header) if _WORD_COLUMN.fullmatch(name)]
    if not (named or text) and header and header[0]:
        raise ConnoteError(f"{path} has no column of words. Add one, headed `word`.")
    word = [*sorted(named, key=lambda i: i not in text), *text, 0][0]
    numbered = word == 1 and all(map(str.isdecimal, sample[0])) and not "".join(header[:1])
    columns = [i for i in range(numbered, len(sample)) if i != word]
    if not header:
        return word, columns
    names = [header[i] for i in columns]
    return word, [columns[i] for i in _dimensions(names, path, [header[i] for i in text])]


def _dimensions(names: list[str], place: object, text: Sequence[str] = ()) -> list[int]:
    """Which columns belong to the vector: an id or a count would swamp a cosine."""
    if others := dict.fromkeys([name for name in names if name in text] + _strays(names)):
        warn(
            f"{place}: left out the columns {listing(map(repr, others))}, which are no dimensions."
        )
    return [i for i, name in enumerate(names) if name not in others]


def _strays(names: list[str]) -> list[str]:
    """Columns named as ids or counts; and where most are a series like V1, V2, all the rest."""
    stems = [re.sub(r"\d+", "#", name) for name in names]
    usual, count = max(Counter(stems).items(), key=lambda entry: entry[1], default=("", 0))
    if "#" in usual and count >= max(2, len(names) / 2):
        return [name for name, stem in zip(names, stems, strict=True) if stem != usual]
    return list(filter(_NO_DIMENSION.fullmatch, names))


def _is_title(cells: list[str]) -> bool:
    return sum(map(bool, cells)) < max(2, len(cells) - 1) and not any(map(is_number, cells))


def _is_header(cells: list[str]) -> bool:
    """Names, or pandas's 0, 1, 2 beside the name of the words' column."""
    counting = [cell for cell in cells if is_number(cell)]
    in_order = any(counting == [str(i + k) for i in range(len(counting))] for k in (0, 1))
    named = not cells[0] or any(map(_WORD_COLUMN.fullmatch, cells))
    return not any(map(is_number, cells[1:])) or (in_order and named)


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
    words = [unquoted(word.strip()) for word in table["0"].to_pylist()]
    if not names[1:] or (_is_header(cells) and _strays(cells[1:])) or all(map(is_number, words)):
        return None
    return words, np.column_stack([column.to_numpy() for column in table.columns[1:]])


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
