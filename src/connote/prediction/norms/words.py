"""The words of one call, stimuli and rated alike, described as `predict` describes them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from connote.compute.arrays import Floats, normalised
from connote.compute.progress import log
from connote.prediction.evidence import doubts_of, is_unknown
from connote.prediction.meaning.senses import Meaning
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.meaning.views import Described
from connote.prediction.predictor import Predictor
from connote.prediction.sources.opened import Sources
from connote.prediction.weights import load_weights

_MOST_IN_SILENCE = 300
_MOST_IN_CONTEXT = 2_000
"""Choosing senses takes memory by the square of the list, so a longer one goes in parts."""
_WHITENING = 0.3
"""From 0 for the word vectors as they are, to 1 for all directions alike."""


class Words:
    """Each word's meaning, its views, the doubts about it, and whether any source knows it."""

    def __init__(self, stimuli: Sequence[Stimulus], sources: Sources) -> None:
        self.sources = sources
        if len(stimuli) > _MOST_IN_SILENCE:
            log.info("Describing %s words", f"{len(stimuli):,}")
        self.meanings, self.described = _understood(stimuli, sources)
        self.doubts = doubts_of(self.meanings, sources)
        self.known = np.array([not is_unknown(each) for each in self.doubts])

    @cached_property
    def vectors(self) -> Floats:
        """What is projected: a word in its sense and, unless that was given, as it is spelt."""
        assert self.sources.vectors
        given = (meaning.stimulus for meaning in self.meanings)
        bare = ["" if s.tag or s.definition or s.sense else s.word for s in given]
        spelt = np.array([self.sources.vectors.of_text(word) for word in bare])
        return self.evened(self.described.views["words"] + spelt)

    def evened(self, vectors: Floats) -> Floats:
        """Unit vectors in which the directions that all words vary most along count for less."""
        assert self.sources.vectors
        whitening = self.sources.vectors.whitening
        stretch = np.linalg.norm(whitening, axis=0)
        return normalised(vectors @ (whitening * stretch ** (_WHITENING - 1)))


def _understood(stimuli: Sequence[Stimulus], sources: Sources) -> tuple[list[Meaning], Described]:
    """The words' meanings in each other's company, and their views."""
    predictor = Predictor(sources, load_weights(sources.names))
    if len(stimuli) <= _MOST_IN_CONTEXT:
        meanings, described, *_ = predictor.understood(stimuli)
        return meanings, described
    by_category = np.argsort([stimulus.category for stimulus in stimuli], kind="stable")
    found: dict[int, Meaning] = {}
    for rows in np.array_split(by_category, -(-len(stimuli) // _MOST_IN_CONTEXT)):
        meanings, *_ = predictor.understood([stimuli[row] for row in rows])
        found.update(zip(rows, meanings, strict=True))
    meanings = [found[row] for row in range(len(stimuli))]
    return meanings, predictor.described(meanings)
