"""From batches of documents to a stored corpus."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from connote.compute.arrays import Ints, UInts32
from connote.compute.progress import Meter
from connote.corpus.batches import Batch
from connote.corpus.store import Corpus
from connote.corpus.tokeniser import Scanned, Tokeniser
from connote.corpus.writer import CorpusWriter
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.folders import StagedFolder
from connote.io.spelling import Spelling

REVISION = 2
"""Raised by any change that gives the same files different tokens, so that studies build again."""

_BATCHES_AT_ONCE = 5


def build(
    batches: Iterable[Batch],
    staged: StagedFolder,
    *,
    tokenised: bool,
    lowercase: bool | None,
    phrases: Iterable[str],
    described: str,
    origin: Callable[[], Mapping[str, object]],
    meter: Meter,
) -> Corpus:
    """Tokenise and store. Documents that come as lists of words are taken as tokenised."""
    writer, tokeniser = CorpusWriter(staged), None
    stored: deque[Future[None]] = deque()

    def store(batch: Batch, encoded: Future[tuple[UInts32, Ints]] | None) -> None:
        ids, ends = encoded.result() if encoded else (np.zeros(0, np.uint32), batch.ends)
        numbers = np.arange(writer.documents, writer.documents + len(ends))
        metadata = batch.metadata.append_column("source_id", [numbers])
        writer.add_documents(writer.size + ends, metadata)
        writer.add_words(ids, batch.syntax)
        meter.advance(len(ids))

    def encode(tokeniser: Tokeniser, scanned: Future[Scanned | Batch]) -> tuple[UInts32, Ints]:
        return tokeniser.encode(scanned.result())

    # This thread reads, while one for each later stage takes the batches in order.
    with (
        ThreadPoolExecutor(1) as scanning,
        ThreadPoolExecutor(1) as encoding,
        ThreadPoolExecutor(1) as storing,
    ):
        for batch in batches:
            if tokeniser is None and batch.text:
                ready = tokenised or isinstance(batch.text, list)
                fold = (not ready or bool(batch.syntax)) if lowercase is None else lowercase
                tokeniser = Tokeniser(Spelling("given" if ready else "words", fold), phrases)
            if batch.syntax and tokeniser and tokeniser.spelling.phrases:
                raise ConnoteError(
                    f"{described}: phrases cannot be joined in parsed text. Leave them out."
                )
            encoded = None
            if tokeniser is not None:
                scanned = scanning.submit(tokeniser.scan, batch)
                encoded = encoding.submit(encode, tokeniser, scanned)
            stored.append(storing.submit(store, batch, encoded))
            if len(stored) > _BATCHES_AT_ONCE:
                stored.popleft().result()
        for last in stored:
            last.result()
    if tokeniser is None or not writer.size:
        raise ConnoteError(
            f"{described}: there are no words here ({counted(writer.documents, 'document')}). "
            "Check the input, and that `text_field` names the field with the text."
        )
    corpus = writer.finish(tokeniser.words, tokeniser.spelling, origin())
    common = corpus.commonest(1000)
    if sum(" " in word for word in common) > len(common) / 2:
        warn(
            f"{described}: most of the words have spaces in them. A list is taken as "
            "one document's words; join a list of sentences into one string."
        )
    if corpus.spelling.phrases and (unseen := set(corpus.spelling.phrases) - set(corpus.words)):
        warn(f"{described}: these phrases never occur: {listing(sorted(unseen))}.")
    return corpus
