"""From a corpus to singular vectors for each kind of count, and from those to one space."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np

from connote.compute.arrays import Ints, Matrix, normalised
from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.workers import Workers
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, counted
from connote.methods.svd.counts import Counts, Tally, ppmi
from connote.methods.svd.truncated_svd import Singular, direct_svd, memory_needed, truncated_svd
from connote.parameters import OneOf, Parameters, Positive, Several

REVISION = 1
"""Raised by any change that gives a corpus other counts or factors, so that studies count again."""


KINDS = ("documents", "window", "dependencies")

PAPERS_VECTORS, _PAPERS_DIMS = 1000, 300
"""Murphy et al. combined so many vectors of each kind into so many dimensions."""


class Commonest(Parameters):
    """Which words are counted."""

    top: Positive = 40_000
    """Keep this many of the commonest words."""
    min_count: Positive = 5
    """Rarer words are neither kept nor used as features."""


class Counting(Commonest):
    """What the words are counted with."""

    window: Positive = 2
    """The farthest neighbour on each side."""
    cutoff: Positive | None = None
    """The least window or dependency count kept; by default it grows with the corpus."""
    document_cutoff: Positive = 2
    """The least count kept of a word in a document."""

    def cutoff_for(self, kind: str, words: int) -> int:
        """The least count kept. Murphy et al.'s 20, for 16 billion words, scales by the root."""
        if kind == "documents":
            return self.document_cutoff
        return self.cutoff or max(1, math.ceil(20 * math.sqrt(words / 16e9) - 0.25))


class Reduction(Parameters):
    """How the kinds of count become one space."""

    counts: Annotated[Sequence[str], Several(commas=True), OneOf(KINDS)] = ()
    """What to count each word with. By default documents, and also dependencies if the corpus is
    parsed or else windows."""
    dims: Positive = 300
    """Dimensions of the space."""
    combine: Annotated[str, OneOf(("svd", "concatenate", "balanced"))] = "svd"
    """How to join the kinds' vectors. With concatenate they stand side by side, and svd takes the
    SVD of that. Balanced weights them by their singular values and gives each kind unit length,
    which is what NNSE recodes of such a space."""
    inner_dims: Positive | None = None
    """The vectors of each kind that are combined; by default ten for every three dimensions, up to
    1,000. If you give it, NNSE's input has as many."""

    def joined(self, kinds: int, words: int) -> int:
        """How many of each kind's vectors go into the last SVD.

        That SVD keeps the directions that the kinds share, however little they explain, so the
        vectors must be few beside the dimensions. Past half the words, the kinds would share some
        directions whatever the text said.
        """
        in_proportion = math.ceil(self.dims * PAPERS_VECTORS / _PAPERS_DIMS)
        usual = min(in_proportion, PAPERS_VECTORS, max(words // 2, self.dims))
        return max(self.inner_dims or usual, math.ceil(self.dims / kinds))


def plan(corpus: Corpus, words: int, reduction: Reduction) -> dict[str, int]:
    """How many singular vectors each kind of count must give, once it is clear that it can."""
    parsed = bool(corpus.relation_names)
    wanted = reduction.counts or ("documents", "dependencies" if parsed else "window")
    kinds = [kind for kind in KINDS if kind in wanted]
    if "dependencies" in kinds and not parsed:
        raise ConnoteError(
            f"{corpus.path} is not parsed, so it has no dependencies. Build it from CoNLL-U or "
            "with `connote.build_corpus(parse=...)`, or use `counts='documents,window'`."
        )
    share, extra = divmod(reduction.dims, len(kinds))
    if reduction.combine != "svd":
        widths = [share + (i < extra) for i in range(len(kinds))]
    else:
        widths = [max(reduction.inner_dims or PAPERS_VECTORS, share + bool(extra))] * len(kinds)
    if reduction.dims > words or not min(widths):
        raise ConnoteError(
            f"{corpus.path}: {counted(words, 'word')} and {counted(len(kinds), 'kind')} of count "
            f"cannot have {counted(reduction.dims, 'dimension')}. Change `dims`."
        )
    needed = memory_needed(words, min(max(widths), words)) + 16.0 * words * min(
        sum(widths), 3 * words
    )
    check_memory(needed, f"The SVD of {counted(words, 'word')}", "Lower `top` or `dims`.")
    return dict(zip(kinds, widths, strict=True))


def count_words(
    corpus: Corpus,
    words: Ints,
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
            f"chance, in {counted(len(corpus), 'document')}. Leave that kind out of `counts`, "
            "lower its cut-off, or use more documents."
        )
    with Meter(f"SVD of {kind}", unit="vectors", show=show) as meter:
        return truncated_svd(matrix, width, pool, meter)


def balanced(factors: Sequence[Singular]) -> Matrix:
    """Each kind's vectors times their singular values, at unit length for each word, side by side.

    The values quieten the late vectors, which are mostly noise unless the corpus is vast.
    """
    return np.hstack([normalised(f.vectors * f.values.astype(np.float32)) for f in factors])


def combine(
    factors: Sequence[Singular], reduction: Reduction, pool: Workers
) -> tuple[Matrix, dict[str, Matrix]]:
    """A space's vectors, and the named arrays that go with them."""
    blocks = [factor.vectors for factor in factors]
    if reduction.combine != "svd":
        return balanced(factors) if reduction.combine == "balanced" else np.hstack(blocks), {}
    whole, width = factors[0], reduction.joined(len(blocks), len(blocks[0]))
    if blocks[1:]:
        whole = direct_svd(np.hstack([b[:, :width] for b in blocks]), reduction.dims, pool)
    return whole.vectors[:, : reduction.dims], {
        "singular_values": whole.values[: reduction.dims],
        "nnse_input": balanced(factors),
    }
