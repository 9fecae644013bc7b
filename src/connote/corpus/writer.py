"""Writing a corpus as a stream, holding only its vocabulary in memory."""

import unicodedata
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit
from numpy.lib import format as npy

from connote.compute.arrays import Indices, Ints, UInts32, with_room
from connote.corpus.store import DOCUMENTS, OFFSETS, TOKENS, VOCABULARY, Corpus
from connote.corpus.syntax import HEADS, RELATIONS, SENTENCES, Syntax
from connote.corpus.tokeniser_kernel import renumber
from connote.errors import ConnoteError
from connote.io.folders import StagedFolder
from connote.io.spelling import Spelling

_PIECE = 1 << 17
_MOST_RELATIONS = 1000


@njit(nogil=True, cache=True)
def _count(ids: UInts32, counts: Ints) -> None:
    """Add each word's occurrences to `counts`."""
    for word in ids:
        counts[word] += 1


class _GrowingArray:
    """A .npy file that is appended to. NumPy pads a header so that its length can grow."""

    def __init__(self, path: Path, dtype: str) -> None:
        self._path, self._dtype, self.length = path, np.dtype(dtype), 0
        path.touch()
        self._start = self.seal()

    def append(self, values: Indices) -> None:
        """Add values at the end."""
        with self._path.open("ab") as file:
            file.write(np.ascontiguousarray(values, self._dtype).data)
        self.length += len(values)

    def renumber(self, new: UInts32) -> None:
        """Replace each value v on disk by `new[v]`."""
        buffer = np.empty(_PIECE, self._dtype)
        with self._path.open("rb+") as file:
            for first in range(0, self.length, _PIECE):
                place = file.seek(self._start + first * self._dtype.itemsize)
                piece = buffer[: file.readinto(buffer.data) // self._dtype.itemsize]
                file.seek(place)
                file.write(renumber(piece, new).data)

    def seal(self) -> int:
        """Write the present length into the header, and return where the values start."""
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": (self.length,)}
        with self._path.open("rb+") as file:
            npy.write_array_header_1_0(file, header)
            return file.tell()


class CorpusWriter:
    """Takes words under any numbering, and stores them numbered by falling count."""

    def __init__(self, staged: StagedFolder) -> None:
        self._staged = staged
        self._tokens = _GrowingArray(staged.data / TOKENS, "<u4")
        self._offsets = _GrowingArray(staged.data / OFFSETS, "<i8")
        self._offsets.append(np.zeros(1, np.int64))
        self._counts = np.zeros(0, np.int64)
        self._parse: dict[str, _GrowingArray] = {}
        self._relations: dict[str, int] = {}
        self._parts: list[Path] = []
        self._types: dict[str, pa.DataType] = {}

    @property
    def size(self) -> int:
        """The words so far."""
        return self._tokens.length

    @property
    def documents(self) -> int:
        """The documents so far."""
        return self._offsets.length - 1

    def add_words(self, ids: UInts32, syntax: Syntax | None = None) -> None:
        """Append running words. Either all have their parse, or none."""
        if not len(ids):
            return
        if self.size and (syntax is None) == bool(self._parse):
            raise ConnoteError(
                f"{self._staged.path}: some of its text would be parsed and some not. Give parsed "
                "input alone, or parse the rest with `parse`."
            )
        if syntax is not None:
            self._add_syntax(syntax)
        self._counts = with_room(self._counts, int(ids.max()) + 1)
        _count(ids, self._counts)
        self._tokens.append(ids)

    def _add_syntax(self, syntax: Syntax) -> None:
        """Append the parse of the words that are about to be added."""
        if not self._parse:
            kinds = {HEADS: "<i4", RELATIONS: "<u2", SENTENCES: "<i8"}
            self._parse = {
                n: _GrowingArray(self._staged.data / n, kind) for n, kind in kinds.items()
            }
        numbers = [self._relations.setdefault(name, len(self._relations)) for name in syntax.names]
        if len(self._relations) > _MOST_RELATIONS:
            raise ConnoteError(
                f"The text has over {_MOST_RELATIONS} kinds of relation. Check that the relation "
                "is the eighth field of each line."
            )
        self._parse[HEADS].append(syntax.heads)
        self._parse[RELATIONS].append(np.array(numbers)[syntax.relations])
        self._parse[SENTENCES].append(self.size + np.flatnonzero(syntax.opens))

    def add_documents(self, ends: Ints, metadata: pa.Table) -> None:
        """Declare where documents end, counted from the corpus's first word."""
        if not len(ends):
            return
        self._offsets.append(ends)
        self._parts.append(self._staged.scratch / f"{len(self._parts)}.arrow")
        with pa.ipc.new_stream(str(self._parts[-1]), metadata.schema) as part:
            part.write_table(metadata)
        for field in metadata.schema:
            self._types[field.name] = _common(self._types.get(field.name, field.type), field.type)

    def finish(
        self, words: Sequence[str], spelling: Spelling, origin: Mapping[str, object]
    ) -> Corpus:
        """Store the corpus. `words` spells the ids that were added."""
        used = np.flatnonzero(self._counts)
        vocabulary = pa.table(
            {"word": pa.array(words, pa.large_string()).take(used), "count": self._counts[used]}
        )
        order = pc.sort_indices(vocabulary, [("count", "descending"), ("word", "ascending")])
        rank = np.zeros(len(self._counts), np.uint32)
        rank[used[order.to_numpy()]] = np.arange(len(used))
        with ThreadPoolExecutor(1) as pool:
            renumbered = pool.submit(self._tokens.renumber, rank)
            path = self._staged.data / VOCABULARY
            pq.write_table(vocabulary.take(order), path, use_dictionary=False)
            self._write_documents()
            renumbered.result()
        if self._parse:
            self._parse[SENTENCES].append(np.array([self.size]))
            origin = {**origin, "relations": list(self._relations)}
        for array in (self._tokens, self._offsets, *self._parse.values()):
            array.seal()
        rules = {"unicode": unicodedata.unidata_version, **spelling.to_manifest()}
        sizes = {"documents": self.documents, "words": self.size, "vocabulary": len(used)}
        self._staged.commit({**sizes, "tokeniser": rules, **origin})
        return Corpus.open(self._staged.path)

    def _write_documents(self) -> None:
        """Join the batches' metadata into one file, in types that suit them all."""
        schema = pa.schema(self._types)
        rising = dict.fromkeys(("source_id", "source_line"), "DELTA_BINARY_PACKED")
        repeating = [name for name in schema.names if name not in rising]
        options = {"column_encoding": rising, "use_dictionary": repeating}
        output = self._staged.data / DOCUMENTS
        with pq.ParquetWriter(output, schema, write_statistics=False, **options) as file:
            for path in self._parts:
                with pa.OSFile(str(path)) as source:
                    part = pa.ipc.open_stream(source).read_all()
                columns = [
                    _convert(part[field.name], field.type)
                    if field.name in part.schema.names
                    else pa.nulls(len(part), field.type)
                    for field in schema
                ]
                file.write_table(pa.table(columns, schema=schema))


def as_text(value: object) -> str | None:
    """A metadata value in a column of mixed types."""
    if isinstance(value, dict | list | bool):
        return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
    return None if value is None else str(value)


def _common(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    """A type that holds a field's values from two parts. Text holds anything."""
    try:
        schemas = [pa.schema({"field": kind}) for kind in (a, b)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()


def _convert(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    """A column in the type that `_common` chose for it."""
    if kind == pa.string() and column.type != kind:
        return pa.array(map(as_text, column.to_pylist()), kind)
    return column.cast(kind, safe=False)
