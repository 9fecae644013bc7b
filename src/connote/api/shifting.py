"""Comparing words between two contexts."""

import pandas as pd

from connote.compute.resources import Resources
from connote.corpus.store import CorpusLike
from connote.interpret.word_shift import Shift, measure_shifts
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.opening import SpaceLike


@takes(Shift, Resources)
def shift(
    first: CorpusLike,
    second: CorpusLike,
    words: Items,
    *,
    by: str | None = None,
    space: SpaceLike | None = None,
    dims: int = Shift.dims,
    top: int = Shift.top,
    permutations: int | None = None,
    seed: int = Shift.seed,
    progress: bool = True,
) -> pd.DataFrame:
    """Test whether words mean something else in one context than in another, and show what.

    Each word's vector is trained again on its mentions in each context, within one space of both.
    The null trains it again after shuffling which context each document that has the word is from.

    Returns
    -------
    pandas.DataFrame
        A row for each word. `shift` is one less the cosine of its two vectors, and `null` its mean
        over the shuffles. Between unlike contexts most words shift, so `typical` is the shift of
        words that are as common. The dimensions are those that it has more of on that side.

    Examples
    --------
    >>> import connote
    >>> marsh = connote.build_corpus(["crane wades marsh", "heron wades marsh"] * 100)
    >>> site = connote.build_corpus(["crane lifts steel", "hoist lifts steel"] * 100)
    >>> both = connote.train(connote.mix([marsh, site]), seeds=1, dims=10, subsample=0)
    >>> connote.shift(marsh, site, "crane", space=both, dims=0)[["word", "p"]]
        word      p
    0  crane  0.005
    """
    asked = Shift(
        first=first,
        second=second,
        words=words,
        by=by,
        space=space,
        dims=dims,
        top=top,
        permutations=permutations,
        seed=seed,
    )
    return measure_shifts(asked, Resources(progress=progress))
