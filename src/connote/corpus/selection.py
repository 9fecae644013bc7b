"""Random samples of documents, and new corpora made of other corpora's documents."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa

from connote.compute.arrays import Ints
from connote.corpus.store import Corpus, CorpusLike
from connote.corpus.writer import CorpusWriter
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.folders import StagedFolder
from connote.parameters import Input

SizeInput = Annotated[
    int | CorpusLike, Input("size", files_of=lambda text: [] if parse_size(text) else [text])
]

REVISION = 1
"""Raised by any change that makes a seed or a condition choose other documents."""

_SIZE = re.compile(r"(\d[\d_,]*\.?\d*(?:e\d+)?)\s*([kmb]?)", re.IGNORECASE)
_TOLERANCE = 0.01


def parse_size(size: object) -> int | None:
    """A number of words, as in 2700000 or 2.7M; None for text that is no number."""
    match = _SIZE.fullmatch(str(size).strip())
    if match is None or re.search(r",(?!\d{3}(\D|$))", match[1]):
        return None
    words = float(match[1].replace(",", "").replace("_", ""))
    words *= 1000 ** " kmb".index(match[2].lower() or " ")
    return round(words) if 1 <= words < 1e18 else None


def words_wanted(size: int | CorpusLike) -> int:
    """A number of words, or the size of the corpus to match."""
    if isinstance(size, Corpus):
        return size.size
    if words := parse_size(size):
        return words
    if isinstance(size, str | os.PathLike) and Path(size).expanduser().exists():
        return Corpus.open(size).size
    raise ConnoteError(
        f"The size {str(size)!r} is neither a number of words, such as 2.7M, nor a corpus to match."
    )


def sample(corpus: Corpus, documents: Ints, words: int, random: np.random.Generator) -> Ints:
    """Whole documents drawn at random, to as near `words` words as they come.

    A shuffled list is cut, and the gap left is filled by the next documents that fit in it.
    """
    order = random.permutation(documents)
    lengths = corpus.offsets[order + 1] - corpus.offsets[order]
    totals = np.cumsum(lengths)
    if totals[-1] < words:
        raise ConnoteError(
            f"{corpus.path}: {words:,} words were asked for, but the documents to choose from "
            f"hold {totals[-1]:,}. Ask for no more than that."
        )
    cut = int(np.searchsorted(totals, words, "right"))
    chosen, gap = list(range(cut)), words - (int(totals[cut - 1]) if cut else 0)
    for place in cut + np.flatnonzero((lengths[cut:] <= gap) & (lengths[cut:] > 0)):
        if lengths[place] <= gap:
            chosen.append(int(place))
            gap -= int(lengths[place])
        if not gap:
            break
    if gap == words:
        raise ConnoteError(
            f"{corpus.path}: every document is longer than the {words:,} words asked for, and "
            "documents are never cut. Ask for more, or build the corpus from shorter documents."
        )
    if gap > _TOLERANCE * words:
        warn(
            f"{corpus.path}: the sample has {words - gap:,} words, not {words:,}, because "
            "documents are never cut."
        )
    return np.sort(order[chosen])


def report_overlap(parts: Sequence[tuple[Corpus, Ints]]) -> None:
    """Warn of documents that more than one part holds: the same source, length and first word."""
    tables = []
    for corpus, documents in parts:
        starts, stops = corpus.offsets[documents], corpus.offsets[documents + 1]
        filled = stops > starts
        table = corpus.metadata().select(["source_file", "source_id"]).take(documents[filled])
        table = table.append_column("length", [(stops - starts)[filled]])
        first_words = pa.array(corpus.words).take(corpus.ids[starts[filled]])
        tables.append(table.append_column("first", first_words))
    every = pa.concat_tables(tables)
    if twice := len(every) - len(every.group_by(every.column_names).aggregate([])):
        names = listing(corpus.name for corpus, _ in parts)
        warn(f"{names}: the mixture repeats {counted(twice, 'document')} that they share.")


def _with_column(table: pa.Table, name: str, values: object) -> pa.Table:
    """A table with a last column, which takes the place of any other of that name."""
    return table.drop_columns({name} & set(table.column_names)).append_column(name, values)


def copy_documents(
    parts: Sequence[tuple[Corpus, Ints]],
    staged: StagedFolder,
    origin: Mapping[str, object],
    columns: Mapping[str, object] | None = None,
) -> Corpus:
    """A self-contained corpus of the chosen documents of one or more others.

    `columns` are further fields for the documents of a single part.
    """
    first = parts[0][0]
    writer = CorpusWriter(staged)
    numbering: dict[str, int] = {}
    for corpus, documents in parts:
        if corpus.spelling != first.spelling:
            raise ConnoteError(
                f"{first.path} and {corpus.path} were tokenised by different rules, so a word may "
                "be spelt two ways. Build both with the same case rule and phrases."
            )
        metadata = corpus.metadata().take(documents)
        for name, values in (columns or {}).items():
            metadata = _with_column(metadata, name, [values])
        renumber = None
        if len(parts) > 1:
            numbers = [numbering.setdefault(word, len(numbering)) for word in corpus.words]
            renumber = np.array(numbers, np.uint32)
            metadata = _with_column(
                metadata, "source_corpus", pa.repeat(corpus.name, len(metadata))
            )
        lengths = corpus.offsets[documents + 1] - corpus.offsets[documents]
        writer.add_documents(writer.size + np.cumsum(lengths), metadata)
        for places in corpus.places(documents):
            ids = corpus.ids[places] if renumber is None else renumber[corpus.ids[places]]
            writer.add_words(ids, corpus.syntax(places) if corpus.relation_names else None)
    if not writer.size:
        raise ConnoteError(f"{first.path}: the chosen documents hold no words. Choose others.")
    inputs = [{"name": corpus.name, "content": corpus.folder.content()} for corpus, _ in parts]
    words = list(numbering) or first.words
    return writer.finish(words, first.spelling, {**origin, "inputs": inputs})
