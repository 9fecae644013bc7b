"""From batches of documents to a stored corpus."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from connote.corpus.batches import Batch
from connote.corpus.store import Corpus
from connote.corpus.tokeniser import Tokeniser
from connote.corpus.writer import CorpusWriter
from connote.ground.errors import ConnoteError, counted, listing, warn
from connote.ground.folders import Draft
from connote.ground.progress import Meter
from connote.ground.spelling import Spelling

REVISION = 1
"""Raised by any change that gives the same files different tokens, so that studies build again."""


def build(
    batches: Iterable[Batch],
    draft: Draft,
    *,
    tokenised: bool,
    lowercase: bool | None,
    phrases: Iterable[str],
    described: str,
    origin: Callable[[], dict[str, Any]],
    meter: Meter,
) -> Corpus:
    """Tokenise and store. Documents that come as lists of words are taken as tokenised."""
    writer, tokeniser = CorpusWriter(draft), None
    for batch in batches:
        if tokeniser is None and batch.text:
            given = tokenised or isinstance(batch.text, list)
            fold = not given if lowercase is None else lowercase
            tokeniser = Tokeniser(Spelling("given" if given else "words", fold), phrases)
        ids, ends = tokeniser.encode(batch) if tokeniser else (np.zeros(0, np.uint32), batch.ends)
        numbers = np.arange(writer.documents, writer.documents + len(ends))
        writer.add_documents(
            writer.size + ends, batch.metadata.append_column("source_id", [numbers])
        )
        writer.add_words(ids)
        meter.advance(len(ids))
    if tokeniser is None or not writer.size:
        raise ConnoteError(
            f"{described}: there are no words here ({counted(writer.documents, 'document')}). "
            "Check the input, and that --text-field names the field with the text."
        )
    corpus = writer.finish(tokeniser.words, tokeniser.spelling, origin())
    if corpus.spelling.phrases and (unseen := set(corpus.spelling.phrases) - set(corpus.words)):
        warn(f"{described}: these phrases never occur: {listing(sorted(unseen))}.")
    return corpus
