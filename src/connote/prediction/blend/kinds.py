"""Whether stimuli are of one kind or of several, and which belong together."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import expit

from connote.compute.arrays import Floats, Indices
from connote.prediction.blend.cues import cosines_of, mean_of_pairs
from connote.prediction.meaning.views import Described
from connote.prediction.weights import Named

FEWEST_IN_CONTEXT = 4
"""A category or a kind with fewer members is no context of its own."""

_UNRELATED = 0.05
"""The chance of being of one kind below which two things plainly are not."""
_FEW_UNRELATED, _MANY_UNRELATED = 0.15, 0.35
"""Shares of such pairs, between which a set passes from one kind to several."""
_OBJECT, _FEW_OBJECTS, _MANY_OBJECTS = "physical_entity.n.01", 0.6, 0.85
_LEAST_LINK = 0.25
_COHESION = 0.4
"""The loosest of the rated categories have a mean chance a little above this."""


def same_kind(described: Described, weights: Named) -> Floats:
    """For each pair of things, the chance that they are of one kind."""
    each = (weights[name] * cosines_of(view) for name, view in described.views.items())
    return expit(sum(each, weights["constant"]))


def _variety(described: Described, weights: Named) -> float:
    """From 0 for stimuli of one kind, to 1 for those of several."""
    unrelated = mean_of_pairs((same_kind(described, weights) < _UNRELATED) * 1.0)
    return float(np.interp(unrelated, [_FEW_UNRELATED, _MANY_UNRELATED], [0, 1]))


def mixedness(described: Described, weights: Named) -> float:
    """How far the blend for mixed things applies. It knows only objects, so other lists get 0."""
    placed = [each.get(_OBJECT, 0) for each in described.ancestors if each]
    objects = np.interp(np.mean(placed or [1]), [_FEW_OBJECTS, _MANY_OBJECTS], [0, 1])
    return float(objects * _variety(described, weights))


def find_kinds(described: Described, weights: Named) -> list[Indices]:
    """The rows of each kind among things of several. Some rows may be in none.

    A kind is a cluster that holds together as a category does. It takes in the strays that are
    nearest to it, if it still holds together with them.
    """
    if len(described) <= FEWEST_IN_CONTEXT:
        return []
    if _variety(described, weights) * described.is_noun.mean() < 0.5:
        return []
    chances = same_kind(described, weights)
    tree = hierarchy.linkage(squareform(1 - chances, checks=False), "average")
    labels = hierarchy.fcluster(tree, 1 - _LEAST_LINK, "distance")
    if not len(large := np.flatnonzero(np.bincount(labels) >= FEWEST_IN_CONTEXT)):
        return []
    links = np.array([chances[labels == label].mean(axis=0) for label in large])
    is_stray = ~np.isin(labels, large) & (links.max(axis=0) > _UNRELATED)
    with_strays = np.where(is_stray, large[links.argmax(axis=0)], labels)

    def holds(rows: Indices) -> bool:
        return len(rows) < len(labels) and mean_of_pairs(chances[np.ix_(rows, rows)]) > _COHESION

    each = ([np.flatnonzero(own == label) for own in (with_strays, labels)] for label in large)
    kinds = [next(filter(holds, choices), None) for choices in each]
    return sorted((rows for rows in kinds if rows is not None), key=min)
