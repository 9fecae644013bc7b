"""Cues to each pair's similarity, from the views of the stimuli in their context.

The context is the set. Each view gives its plain cosines, and also those that are left when what
the whole set shares is taken away. That loses how typical an item is, which two more cues restore.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from connote.compute.arrays import Floats, Matrix, normalised
from connote.prediction.meaning.views import Described, View

_MOST_THIRDS = 100
_LEAST_SPREAD = 0.03
_OF_COHESION = ("norms: cosine",)

ODDS_TOGETHER = "norms: log odds of being kept together"

Cue = tuple[str, Floats | float]
"""A name, and a value for each pair or one for them all."""


def mean_of_pairs(matrix: Matrix) -> float:
    """The mean of a square matrix, without its diagonal."""
    return float(matrix.sum() - matrix.trace()) / max(matrix.size - len(matrix), 1)


def cosines_of(view: View) -> Floats:
    """A view's cosines. An item that it lacks is as like each other item as the rest are."""
    cosines = view @ view.T
    cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
    known = cosines.diagonal() > 0
    if not known.all():
        usual = mean_of_pairs(cosines[np.ix_(known, known)])
        typical = np.where(known, (cosines.sum(axis=1) - 1) / max(known.sum() - 1, 1), usual)
        lacking = ~np.outer(known, known)
        cosines[lacking] = (typical[:, None] + typical - usual)[lacking]
        np.fill_diagonal(cosines, 1)
    return cosines


def _as_cosines(products: Floats) -> Floats:
    """Inner products as cosines. An item of no length has cosines of 0."""
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    return products / np.outer(lengths, lengths)


def centred(cosines: Floats) -> Floats:
    """The cosines after centring on the set.

    Centring alone sets a few items against each other: two become opposites. So their mean product
    is put back to 0, which makes sets of all sizes alike.
    """
    means = cosines.mean(axis=0)
    products = cosines - means - means[:, None] + means.mean()
    return _as_cosines(products - mean_of_pairs(products))


def _of_view(view: View) -> Iterator[Cue]:
    """A view's cues."""
    cosines = cosines_of(view)
    typical = (cosines.sum(axis=1) - 1) / (len(cosines) - 1)
    in_context = centred(cosines)
    yield "cosine", cosines
    yield "centred", in_context
    yield "closeness", np.maximum(in_context, 0) ** 2
    yield "same neighbours", _as_cosines(in_context @ in_context)
    yield "typicality", typical[:, None] + typical
    yield "gap in typicality", np.abs(typical[:, None] - typical)


def kept_together(norms: Floats) -> Floats:
    """For each pair, the chance that a third item of the set is the odd one out.

    This is Hebart et al.'s model of that choice. In a large set, some of the items serve as thirds.
    """
    count = len(norms)
    odds = np.exp(np.minimum(norms @ norms.T, 50)).astype(np.float32)
    spaced = np.linspace(0, count - 1, min(count, _MOST_THIRDS)).round().astype(int)
    thirds = np.lexsort(norms.T)[spaced]  # the same ones, whatever the order of the list
    totals = np.zeros((count, count))
    for third in thirds:
        chances = odds / (odds + (odds[third] + odds[third, :, None]))
        chances[third] = chances[:, third] = 0
        totals += chances
    np.fill_diagonal(totals, 0)
    is_third = np.isin(np.arange(count), thirds)
    return totals / np.maximum(len(thirds) - is_third - is_third[:, None], 1)


def _of_pairs(described: Described) -> Iterator[Cue]:
    """Every cue that tells pairs apart."""
    norms = described.norms
    assert norms is not None
    telling = normalised((norms - norms.mean(axis=0)) / (norms.std(axis=0) + _LEAST_SPREAD))
    for name, view in described.views.items():
        yield from ((f"{name}: {cue}", values) for cue, values in _of_view(view))
    yield "norms: what varies", telling @ telling.T
    yield "norms: product", norms @ norms.T
    yield "norms: kept together", (together := kept_together(norms))
    yield ODDS_TOGETHER, logit(0.02 + 0.96 * together)
    if (rarity := described.rarity) is not None:
        yield "rarity", rarity[:, None] + rarity
        yield "gap in rarity", np.abs(rarity[:, None] - rarity)


def cues_of(described: Described) -> Iterator[Cue]:
    """The cues of two or more stimuli, one at a time, since each may be large.

    Those of pairs have a mean of 0. The rest give the level of the whole set, which rests on its
    own cosines the more, the fewer its items.
    """
    fewness = 1 / (len(described) - 1)
    yield "constant", 1.0
    yield "fewness", fewness
    yield "mean of nouns", (nouns := float(described.is_noun.mean()))
    for name, values in _of_pairs(described):
        mean = mean_of_pairs(np.asarray(values))
        yield name, values - mean
        if name.endswith(("cosine", "product")):
            yield f"mean of {name}, by fewness", mean * fewness
        if name in _OF_COHESION:
            yield f"mean of {name}, for nouns", mean * nouns
