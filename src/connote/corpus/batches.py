"""Documents in batches, the form in which every reader hands them to the tokeniser."""

import itertools
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from connote.compute.arrays import Ints
from connote.corpus.syntax import Syntax
from connote.corpus.writer import as_text
from connote.errors import ConnoteError, suggest, warn
from connote.io.nesting import TOO_DEEP, is_too_deep

BATCH_SIZE = 1 << 22
"""Characters in a batch, roughly."""

_BATCH_DOCUMENTS = 1 << 15
_RECORDS_TO_JUDGE_BY = 50
_SOURCE_FIELDS = ("source_id", "source_file", "source_line")

Record = tuple[int, Mapping[str, object]]
"""A document's line or row number, and its fields."""


@dataclass(frozen=True)
class Batch:
    """UTF-8 text or ready-made tokens, the places in it where documents end, and their metadata.

    Whatever follows the last end belongs to a document that the next batch goes on with.
    """

    text: bytes | list[str]
    ends: Ints
    metadata: pa.Table
    syntax: Syntax | None = None


def metadata_table(
    name: str, lines: Sized, fields: Sequence[Mapping[str, object]] = ()
) -> pa.Table:
    """Where some documents came from, after their own fields."""
    columns = {}
    for key in dict.fromkeys(key for row in fields for key in row):
        label = f"{key}_field" if key in _SOURCE_FIELDS else str(key)
        values = [row.get(key) for row in fields]
        if is_too_deep(values):
            raise ConnoteError(f"{name}: the field {label!r} is refused, as {TOO_DEEP}. Remove it.")
        columns[label] = _column(values)
    columns["source_file"] = pa.repeat(name.encode(errors="replace").decode(), len(lines))
    columns["source_line"] = pa.array(lines, pa.int64())
    return pa.table(columns)


def _column(values: list[object]) -> pa.Array:
    """A column of one type where the values allow it; objects and mixtures become text."""
    try:
        column = pa.array(values, from_pandas=True)
        if "struct" not in str(column.type):
            return column
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array(map(as_text, values), pa.string())


def _is_named(key: object, wanted: str) -> bool:
    """Whether a field has a name, whatever its case and the spaces around it."""
    return str(key).strip().casefold() == wanted.casefold()


def _text_key(record: Mapping[str, object], wanted: str, place: str) -> str:
    """The field that holds the text."""
    for key in record:
        if _is_named(key, wanted):
            return key
    raise ConnoteError(
        f"{place}: there is no field {wanted!r}. Name the one that holds the text with "
        f"`text_field`. {suggest(wanted, record)}"
    )


def _content(value: object, place: str, key: str) -> bytes | list[str]:
    """A document's text as UTF-8, or its list of words. A missing value is an empty text."""
    if value is None or (isinstance(value, float) and value != value):
        return b""
    if isinstance(value, str | int | float):
        return str(value).encode(errors="replace")
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        tokens = list(value)
        if all(isinstance(token, str) for token in tokens):
            return [token for token in tokens if token]
    raise ConnoteError(
        f"{place}: {key!r} holds {reprlib.repr(value)[:40]}, which is neither text nor a list of "
        "words. Give each document as one string or one flat list of strings."
    )


def _is_prose(entry: str) -> bool:
    """Whether an entry of a list is a sentence or more, and not a word or a phrase."""
    words = entry.split(maxsplit=4)
    return len(words) > 3 or (len(words) > 1 and entry.rstrip().endswith((".", "!", "?")))


def _lists_passages(records: Iterable[Record], text_field: str) -> bool:
    """Whether texts are lists of sentences, paragraphs or sections, and not lists of words."""
    texts = (
        value
        for _, record in records
        for key, value in record.items()
        if _is_named(key, text_field) and isinstance(value, list | tuple | np.ndarray)
    )
    entries = [entry for text in texts for entry in text if isinstance(entry, str)]
    prose = sum(len(entry) for entry in entries if _is_prose(entry))
    return prose > sum(map(len, entries)) / 3


def batch_records(
    records: Iterable[Record], name: str, text_field: str, place: str
) -> Iterator[Batch]:
    """Gather records into batches. `place`, before a record's number, says where it is."""
    texts: list[bytes] = []
    words: list[str] = []
    lengths: list[int] = []
    lines: list[int] = []
    fields: list[dict[str, object]] = []
    size, listed = 0, False

    def flush() -> Batch:
        text = words.copy() if listed else b"".join(texts)
        batch = Batch(text, np.cumsum(lengths, dtype=np.int64), metadata_table(name, lines, fields))
        for gathered in (texts, words, lengths, lines, fields):
            gathered.clear()
        return batch

    later = iter(records)
    first = [(line, dict(record)) for line, record in itertools.islice(later, _RECORDS_TO_JUDGE_BY)]
    if passages := _lists_passages(first, text_field):
        warn(
            f"{place} {first[0][0]:,} and after: {text_field!r} holds a list of sentences or "
            "passages, which were joined into one text."
        )
    for line, record in itertools.chain(first, later):
        rest = dict(record)
        key = text_field if text_field in rest else _text_key(rest, text_field, f"{place} {line:,}")
        value = rest.pop(key)
        content: bytes | list[str]
        if type(value) is str:
            content = value.encode(errors="replace")
        else:
            content = _content(value, f"{place} {line:,}", key)
            if passages and isinstance(content, list):
                content = "\n".join(content).encode(errors="replace")
        is_list = isinstance(content, list) if content else listed
        if lines and (size > BATCH_SIZE or len(lines) >= _BATCH_DOCUMENTS or is_list != listed):
            yield flush()
            size = 0
        listed = is_list
        if isinstance(content, list):
            words.extend(content)
        else:
            texts.append(content)
        lengths.append(len(content))
        lines.append(line)
        fields.append(rest)
        size += len(content) * (6 if listed else 1)
    if lines:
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
