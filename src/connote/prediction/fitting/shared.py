"""What is learned from the sources alone, with no judgments."""

import numpy as np

from connote.compute.arrays import Floats
from connote.prediction.meaning.signs import defined, sense_vector
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.wordnet import Sense

_RANKS = range(200, 40_000)
_MOST_SENSES = {"noun": 2, "verb": 4}
_ONE_IN = 8


def plain_words(sources: Sources) -> list[tuple[str, Sense]]:
    """Common nouns and verbs that have few senses, each with its first."""
    wordnet, vectors = sources.wordnet, sources.vectors
    assert wordnet and vectors
    return [
        (word, senses[0])
        for pos, most in _MOST_SENSES.items()
        for word in wordnet.entries(pos)
        if (vectors.rank(word) or 0) in _RANKS and len(senses := wordnet.senses(word, pos)) <= most
    ]


def encoding_centre(words: list[tuple[str, Sense]], sources: Sources) -> Floats:
    """The mean encoding of some of the words with their definitions."""
    assert sources.encoder
    texts = [defined(word, sense.definition) for word, sense in words[::_ONE_IN]]
    return sources.encoder.of(texts).mean(axis=0)


def meaning_map(words: list[tuple[str, Sense]], sources: Sources) -> Floats:
    """The canonical directions of words with their definitions, each scaled by its correlation.

    That keeps what a word's vector says of its meaning, and drops what it says of its style or use.
    """
    vectors = sources.vectors
    assert vectors
    own = np.array([vectors.of_word(word, sense.pos, sources.wordnet) for word, sense in words])
    senses = np.array([sense_vector(sense, word, sources, vectors) for word, sense in words])
    own, senses = own - own.mean(axis=0), senses - senses.mean(axis=0)
    first, second = _whitening(own), _whitening(senses)
    directions, correlations, _ = np.linalg.svd((own @ first).T @ (senses @ second) / len(own))
    return first @ directions * correlations


def _whitening(centred: Floats) -> Floats:
    """The map to uncorrelated columns of about unit variance."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    return directions / np.sqrt(variances + 0.03 * variances.mean())
