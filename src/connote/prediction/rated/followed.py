"""The readable dimensions and the named features that some ratings follow."""

from collections.abc import Callable, Sequence

import numpy as np

from connote.compute.arrays import Floats, Floats32, Ints, normalised
from connote.errors import listing, warn
from connote.judgments.features import Feature
from connote.prediction.rated.posterior import Observed
from connote.prediction.reasons import WORDS_SHOWN, Reasons, dictionary
from connote.prediction.result import FOLLOWED_COLUMNS
from connote.prediction.sources.word_vectors import WordVectors

_SHUFFLES, _MOST_PAIRS, _FEWEST_PAIRS = 499, 1_500, 15
_FEWEST_ON_DIMENSION, _MOST_DIMENSIONS, _MOST_NAMED = 3, 60, 6
_LEVEL = 0.05

Closeness = Callable[[Floats32, Floats32], Floats32]


def followed(
    rows: Floats, vectors: WordVectors, features: Sequence[Feature], observed: Observed, seed: int
) -> list[dict[str, object]]:
    """Those that the ratings follow beyond chance, strongest first. `rows` are the word vectors.

    A pair is close on a dimension if both items have it, and on a feature if they differ little.
    """
    known = np.linalg.norm(rows, axis=1) > 0
    observed = observed.part(np.flatnonzero(known[observed.pairs].all(axis=1)))
    if len(observed.means) < _FEWEST_PAIRS:
        return []
    rated, pairs = np.unique(observed.pairs, return_inverse=True)
    observed = observed._replace(pairs=pairs.reshape(-1, 2)).sample(_MOST_PAIRS, seed)
    weights = Reasons(rows[rated], [], []).weights
    holders = (weights > 0).sum(axis=0)
    common = np.argsort(-holders, kind="stable")[:_MOST_DIMENSIONS]
    common = common[holders[common] >= _FEWEST_ON_DIMENSION].tolist()
    words = [", ".join(dictionary().words[at][:WORDS_SHOWN]) for at in common]
    axes = _axes(features, vectors)
    places = rows[rated] @ np.reshape(list(axes.values()), (-1, rows.shape[1])).T
    tables = (
        _beyond_chance("dimension", words, weights[:, common], np.minimum, observed, seed),
        _beyond_chance("feature", list(axes), places, lambda a, b: -abs(a - b), observed, seed),
    )
    return [dict(zip(FOLLOWED_COLUMNS, row, strict=True)) for table in tables for row in table]


def _axes(features: Sequence[Feature], vectors: WordVectors) -> dict[str, Floats]:
    """Each feature's direction: between its objects if it has any, or else its adjectives."""
    axes, lacking = {}, []
    for feature in features:
        ends = feature.ends("contextual" if feature.low_objects else "adjective")
        low, high = (np.array([vectors.of_word(word, "", None) for word in end]) for end in ends)
        if low.any() and high.any():
            axes[feature.name] = normalised(high.mean(axis=0) - low.mean(axis=0))
        else:
            lacking.append(feature.name)
    if lacking:
        warn(
            f"These features have no known word at one end, and were not tried: {listing(lacking)}."
        )
    return axes


def _beyond_chance(
    kind: str,
    names: Sequence[str],
    values: Floats | Ints,
    closeness: Closeness,
    observed: Observed,
    seed: int,
) -> list[tuple[str, str, float, float]]:
    """The columns of items' values whose closeness correlates with the ratings beyond chance.

    `p` is the share of shuffles of the items in which any column did as well.
    """
    if not names:
        return []
    columns, random = np.asarray(values, np.float32), np.random.default_rng(seed)
    ratings = normalised(observed.means - observed.means.mean())
    first, second = observed.pairs.T

    def correlations(own: Floats32) -> Floats:
        close = closeness(own[first], own[second])
        return normalised((close - close.mean(axis=0)).T) @ ratings

    real = correlations(columns)
    best = np.array([correlations(random.permutation(columns)).max() for _ in range(_SHUFFLES)])
    chances = (1 + (best >= real[:, None] - 1e-9).sum(axis=1)) / (1 + _SHUFFLES)
    order = np.argsort(-real, kind="stable")[:_MOST_NAMED].tolist()
    return [
        (kind, names[i], float(real[i]), float(chances[i])) for i in order if chances[i] <= _LEVEL
    ]
