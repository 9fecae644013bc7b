"""Documents in batches, the form in which every reader hands them to the tokeniser."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from connote.corpus.syntax import Syntax
from connote.corpus.writer import as_text
from connote.errors import ConnoteError, suggest

BATCH_SIZE = 1 << 22
"""Characters in a batch, roughly."""

_BATCH_DOCUMENTS = 1 << 15
_SOURCE_FIELDS = ("source_id", "source_file", "source_line")

Record = tuple[int, Mapping[str, Any]]
"""A document's line or row number, and its fields."""


@dataclass(frozen=True)
class Batch:
    """UTF-8 text or ready-made tokens, the places in it where documents end, and their metadata.

    Whatever follows the last end belongs to a document that the next batch goes on with.
    """

    text: bytes | list[str]
    ends: NDArray[np.int64]
    metadata: pa.Table
    syntax: Syntax | None = None


def metadata_table(name: str, lines: Any, fields: list[dict[str, Any]] | None = None) -> pa.Table:
    """Where some documents came from, after their own fields."""
    columns = {}
    for key in dict.fromkeys(key for row in fields or () for key in row):
        label = f"{key}_field" if key in _SOURCE_FIELDS else str(key)
        columns[label] = _column([row.get(key) for row in fields or ()])
    columns["source_file"] = pa.repeat(
        pa.scalar(name.encode(errors="replace").decode()), len(lines)
    )
    columns["source_line"] = pa.array(lines, pa.int64())
    return pa.table(columns)


def _column(values: list[Any]) -> pa.Array:
    """A column of one type where the values allow it; objects and mixtures become text."""
    try:
        column = pa.array(values, from_pandas=True)
        if "struct" not in str(column.type):
            return column
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array(map(as_text, values), pa.string())


def _text_key(record: Mapping[str, Any], wanted: str, place: str) -> str:
    for key in record:
        if str(key).strip().casefold() == wanted.casefold():
            return key
    raise ConnoteError(
        f"{place}: there is no field {wanted!r}. Name the one that holds the text with "
        f"--text-field. {suggest(wanted, record)}"
    )


def _content(value: Any, place: str, key: str) -> bytes | list[str]:
    if value is None or (isinstance(value, float) and value != value):
        return b""
    if isinstance(value, str | int | float):
        return str(value).encode(errors="replace")
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        tokens = list(value)
        if all(isinstance(token, str) for token in tokens):
            return [token for token in tokens if token]
    raise ConnoteError(
        f"{place}: {key!r} holds {str(value)[:40]}, which is neither text nor a list of words. "
        "Give each document as one string or one flat list of strings."
    )


def batch_records(
    records: Iterable[Record], name: str, text_field: str, place: str
) -> Iterator[Batch]:
    """Gather records into batches. `place`, before a record's number, says where it is."""
    contents: list[Any] = []
    lines: list[int] = []
    fields: list[dict[str, Any]] = []
    size, listed = 0, False

    def flush() -> Batch:
        text = [word for words in contents for word in words] if listed else b"".join(contents)
        ends = np.cumsum([len(content) for content in contents], dtype=np.int64)
        batch = Batch(text, ends, metadata_table(name, lines, fields))
        for gathered in (contents, lines, fields):
            gathered.clear()
        return batch

    for line, record in records:
        rest = dict(record)
        key = text_field if text_field in rest else _text_key(rest, text_field, f"{place} {line:,}")
        value = rest.pop(key)
        content: bytes | list[str]
        if type(value) is str:
            content = value.encode(errors="replace")
        else:
            content = _content(value, f"{place} {line:,}", key)
        is_list = isinstance(content, list) if content else listed
        if contents and (size > BATCH_SIZE or len(lines) >= _BATCH_DOCUMENTS or is_list != listed):
            yield flush()
            size = 0
        listed = is_list
        contents.append(content or b"")
        lines.append(line)
        fields.append(rest)
        size += len(content) * (6 if listed else 1)
    if contents:
        yield flush()


def thin(batches: Iterable[Batch], fraction: float) -> Iterator[Batch]:
    """Each document kept with the given chance, by the same draws every time."""
    random = np.random.default_rng(0)
    continued = random.random(1) < fraction
    for batch in batches:
        keep = np.append(continued, random.random(len(batch.ends)) < fraction)
        continued = keep[-1:]
        lengths = np.diff(batch.ends, prepend=0, append=len(batch.text))
        kept = np.repeat(keep, lengths)
        text: bytes | list[str]
        if isinstance(batch.text, bytes):
            text = np.frombuffer(batch.text, np.uint8)[kept].tobytes()
        else:
            text = list(itertools.compress(batch.text, kept))
        ends = np.cumsum(lengths * keep)[:-1][keep[:-1]]
        syntax = batch.syntax and batch.syntax.take(kept)
        yield Batch(text, ends, batch.metadata.filter(keep[:-1]), syntax)
