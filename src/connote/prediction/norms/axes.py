"""Directions among the word vectors along which a feature may run: by its name, or its ends."""

import re

import numpy as np
from scipy.special import softmax

from connote.compute.arrays import Floats, normalised
from connote.errors import listing, warn
from connote.judgments.features import Feature
from connote.prediction.norms.words import Words
from connote.prediction.weights import load_weights

_RAREST_ADJECTIVE, _COMMON_ADJECTIVE = 50_000, 2_000
_NEARNESS = 0.12
"""The fall in cosine with a feature's name that makes two opposites count 1/e as much."""
_MOST_AXES = 100


class Opposites:
    """WordNet's common pairs of opposite adjectives, such as `wet` and `dry`.

    A scale that people can rate tends to run between two of them, and its name hints at which. The
    ratings then tell how far it follows each, and in which direction.
    """

    def __init__(self, words: Words) -> None:
        vectors, wordnet = words.sources.vectors, words.sources.wordnet
        assert vectors
        assert wordnet
        ranks = {
            pair: max(vectors.rank(word) or _RAREST_ADJECTIVE for word in pair)
            for pair in wordnet.opposites()
        }
        pairs = [pair for pair, rank in ranks.items() if rank < _RAREST_ADJECTIVE]
        one, other = np.array([[*map(vectors.of_text, pair)] for pair in pairs]).swapaxes(0, 1)
        self._words, self._axes = words, words.evened(one - other)
        self._topics = words.evened(one + other)
        self._encoded = self._encodings([" or ".join(pair) for pair in pairs])
        self._rarity = np.log([ranks[pair] + _COMMON_ADJECTIVE for pair in pairs])

    def _encodings(self, texts: list[str]) -> Floats | None:
        """Unit rows, less what all encodings share, if there is an encoder."""
        sources = self._words.sources
        centre = load_weights(sources.names).encoding_centre
        return normalised(sources.encoder.of(texts) - centre) if sources.encoder else None

    def near(self, name: str) -> Floats:
        """Columns that span the pairs' axes, each as long as it is likely for a feature's name."""
        cosines = self._topics @ name_vector(name, self._words)
        if self._encoded is not None and (own := self._encodings([_spaced(name)])) is not None:
            cosines = (cosines + self._encoded @ own[0]) / 2
        chances = softmax(cosines / _NEARNESS - self._rarity)
        values, directions = np.linalg.eigh(self._axes.T * chances @ self._axes)
        return directions[:, -_MOST_AXES:] * np.sqrt(np.maximum(values[-_MOST_AXES:], 0))


def _spaced(name: str) -> str:
    """The words of a name such as `UpperLimb` or `body_size`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()


def name_vector(name: str, words: Words) -> Floats:
    """The vector of a feature's name; zeros if it holds no known word."""
    assert words.sources.vectors
    return words.evened(words.sources.vectors.of_text(_spaced(name)))


def projected(feature: Feature, words: Words) -> Floats | None:
    """Each word's cosine with the axis from a feature's low end to its high one, if it has both.

    The ends are its objects, or else its adjectives. A word that is itself an endpoint is put on
    the axis of the others, unless it is alone at its end.
    """
    vectors = words.sources.vectors
    assert vectors
    given = feature.ends("contextual" if feature.low_objects else "adjective")
    if unknown := [word for end in given for word in end if not vectors.of_text(word).any()]:
        warn(f"{feature.name} goes without endpoints that have no word vector: {listing(unknown)}.")
    low, high = ([word for word in end if word not in unknown] for end in given)
    if not (low and high):
        return None
    evened = words.evened(np.array([vectors.of_text(word) for word in low + high]))

    def axis(without: str) -> Floats:
        kept = np.array([word.casefold() != without for word in low + high])
        is_low = np.arange(len(kept)) < len(low)
        ends = [end & kept if (end & kept).any() else end for end in (is_low, ~is_low)]
        return normalised(evened[ends[1]].mean(axis=0) - evened[ends[0]].mean(axis=0))

    places, endpoints = words.vectors @ axis(""), {word.casefold() for word in low + high}
    for row, meaning in enumerate(words.meanings):
        if (word := meaning.stimulus.word.casefold()) in endpoints:
            places[row] = words.vectors[row] @ axis(word)
    return places
