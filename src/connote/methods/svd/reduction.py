"""From a corpus to singular vectors for each kind of count, and from those to one space."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.workers import Matrix, Workers
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, counted, listing, warn
from connote.methods.settings import Counting, Reduction
from connote.methods.svd.counts import Counts, Tally, ppmi
from connote.methods.svd.truncated_svd import Singular, direct_svd, memory_needed, truncated_svd

REVISION = 1
"""Raised by any change that gives a corpus other counts or vectors, so that studies count again."""


def choose_words(
    corpus: Corpus, counting: Counting, given: Sequence[str] | None
) -> NDArray[np.int64]:
    """The ids of the commonest words, or of those given, in order of falling count."""
    frequent = int((corpus.counts >= counting.min_count).sum())
    if given is None:
        chosen = np.arange(min(frequent, counting.top))
    else:
        index = {word: i for i, word in enumerate(corpus.commonest(frequent))}
        found = {word: corpus.spelling.find(word, index) for word in given}
        chosen = np.unique(np.array([i for i in found.values() if i is not None], np.int64))
        if absent := [word for word, i in found.items() if i is None]:
            warn(
                f"{corpus.name}: left out {counted(len(absent), 'word')} of the vocabulary that "
                f"occur fewer than {counting.min_count} times: {listing(absent)}."
            )
    if len(chosen) < 2:
        raise ConnoteError(
            f"{corpus.path}: fewer than two of the words occur {counting.min_count} times or more. "
            "Use more text, or lower --min-count."
        )
    return chosen


def plan(corpus: Corpus, words: int, reduction: Reduction) -> dict[str, int]:
    """How many singular vectors each kind of count must give, once it is clear that it can."""
    parsed = bool(corpus.relation_names)
    kinds = reduction.counts or ("documents", "dependencies" if parsed else "window")
    if "dependencies" in kinds and not parsed:
        raise ConnoteError(
            f"{corpus.path} is not parsed, so it has no dependencies. Build it from CoNLL-U or "
            "with --parse, or use --counts documents,window."
        )
    share, extra = divmod(reduction.dims, len(kinds))
    if reduction.combine != "svd":
        widths = [share + (i < extra) for i in range(len(kinds))]
    else:
        widths = [max(reduction.inner_dims, share + bool(extra))] * len(kinds)
    if reduction.dims > words or not min(widths):
        raise ConnoteError(
            f"{corpus.path}: {counted(words, 'word')} and {counted(len(kinds), 'kind')} of count "
            f"cannot have {counted(reduction.dims, 'dimension')}. Change --dims."
        )
    needed = memory_needed(words, min(max(widths), words)) + 16.0 * words * min(
        sum(widths), 3 * words
    )
    check_memory(needed, f"The SVD of {counted(words, 'word')}", "Lower --top or --dims.")
    return dict(zip(kinds, widths, strict=True))


def count_words(
    corpus: Corpus,
    words: NDArray[np.int64],
    kind: str,
    counting: Counting,
    scratch: Path,
    show: bool,
) -> Counts:
    """One kind of count under the settings."""
    cutoff = counting.cutoff_for(kind, corpus.size)
    with Meter(f"Counting {kind}", corpus.size, show=show) as meter:
        return Tally(corpus, words, kind, counting.window, counting.min_count, scratch).total(
            cutoff, meter
        )


def factorise(
    corpus: Corpus, kind: str, counts: Counts, width: int, pool: Workers, show: bool
) -> Singular:
    """The leading singular vectors of one kind's PPMI."""
    matrix = ppmi(counts)
    if not matrix.nnz:
        raise ConnoteError(
            f"{corpus.path}: no word goes with any feature of the {kind} counts more than by "
            f"chance, in {counted(len(corpus), 'document')}. Leave that kind out of --counts, "
            "lower its cut-off, or use more documents."
        )
    with Meter(f"SVD of {kind}", unit="vectors", show=show) as meter:
        return truncated_svd(matrix, width, pool, meter)


def balanced(factors: Sequence[Singular]) -> Matrix:
    """Each kind's vectors times their singular values, at unit length for each word, side by side.

    The values quieten the late vectors, which are mostly noise unless the corpus is vast.
    """
    blocks = [factor.vectors * factor.values.astype(np.float32) for factor in factors]
    for block in blocks:
        lengths = np.linalg.norm(block, axis=1, keepdims=True)
        block /= np.where(lengths > 0, lengths, 1)
    return np.hstack(blocks)


def combine(
    factors: Sequence[Singular], reduction: Reduction, pool: Workers
) -> tuple[Matrix, dict[str, Matrix]]:
    """A space's vectors, and the named arrays that go with them."""
    blocks = [factor.vectors for factor in factors]
    if reduction.combine != "svd":
        return balanced(factors) if reduction.combine == "balanced" else np.hstack(blocks), {}
    whole = factors[0] if len(factors) == 1 else direct_svd(np.hstack(blocks), reduction.dims, pool)
    return whole.vectors[:, : reduction.dims], {
        "singular_values": whole.values[: reduction.dims],
        "nnse_input": balanced(factors),
    }
