"""The blend: from cues to each pair's similarity and its interval, on one scale."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from connote.compute.arrays import Floats
from connote.prediction.blend.cues import cues_of, mean_of_pairs
from connote.prediction.blend.kinds import mixedness
from connote.prediction.meaning.views import Described
from connote.prediction.weights import Weights


class Estimate(NamedTuple):
    """Items by items: the similarity, and how far below and above it the interval reaches."""

    similarity: Floats
    below: Floats
    above: Floats


def blended(described: Described, weights: Weights) -> Floats:
    """The similarities of stimuli that are each other's context."""
    mixed, total = mixedness(described, weights.same_kind), np.zeros((len(described),) * 2)
    for name, values in cues_of(described):
        total += ((1 - mixed) * weights.one_kind[name] + mixed * weights.mixed[name]) * values
    return expit(total)


def with_margins(similarity: Floats, described: Described, weights: Weights) -> Estimate:
    """Some similarities, with the margins that held for like stimuli that were left out."""
    mixed, nouns = mixedness(described, weights.same_kind), np.outer(*[described.is_noun] * 2)
    shares = {"nouns": (1 - mixed) * nouns, "verbs": (1 - mixed) * (1 - nouns)}
    below, above = np.zeros((2, *similarity.shape))
    for name, (levels, lower, upper) in weights.margins.items():
        below += shares.get(name, mixed) * np.interp(similarity, levels, lower)
        above += shares.get(name, mixed) * np.interp(similarity, levels, upper)
    return Estimate(similarity, below, above)


def on_scale_of(among_all: Floats, alone: Floats) -> Floats:
    """A category's similarities in its own context, moved onto the scale of a longer list.

    They are squeezed toward 1 until they have the mean that they have in that list's context.
    """
    own = mean_of_pairs(alone)
    floor = max((mean_of_pairs(among_all) - own) / (1 - own), 0)
    return floor + (1 - floor) * alone
