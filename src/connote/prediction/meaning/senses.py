"""Choosing each stimulus's sense, by what the user said of it or else by its company."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats
from connote.io.labels import part_of_speech
from connote.prediction.meaning.candidates import (
    Candidate,
    candidates_of,
    named_sense,
    parts_of_speech,
)
from connote.prediction.meaning.signs import Signs
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.wordnet import Sense, WordNet
from connote.prediction.weights import Named, Weights

_ROUNDS = 4
_FIT_OVER_HABIT, _HEED_IF_TOLD = 40, 0.25
"""A tag or a definition is given because the usual sense may be wrong, so it counts far more than
habit or company."""
_UNUSUAL_POS = 4.0
_DOUBT_OF_DEFINITION = 0.2
"""How much better a definition must fit another sense, to overrule one that was named with it."""
_LEAST_FIT, _LEAST_FIT_OF_TAG = 0.25, 0.3
"""The fits below which a definition or a tag is of a sense that WordNet lacks."""


class Meaning(NamedTuple):
    """What a stimulus was taken to mean. `senses` go from the likeliest, and may be none."""

    stimulus: Stimulus
    pos: str
    senses: Sequence[Sense] = ()
    chances: Sequence[float] = ()
    chosen_by: str = ""
    definition: str = ""
    """The user's own, which then stands in place of WordNet's."""
    head: str = ""
    """The part of a phrase that the senses are of, where WordNet lacks the whole."""
    is_new_sense: bool = False
    """Whether WordNet has the word, but in no sense that fits what the user said."""
    earlier: "Meaning | None" = None
    """What it meant in the whole list, where that is what put it in a kind."""

    @property
    def is_told(self) -> bool:
        """Whether the user said which sense it has."""
        return bool(self.stimulus.definition or self.stimulus.sense or self.stimulus.tag)

    @property
    def identity(self) -> tuple[str, Sense | None, str]:
        """What two stimuli share if nothing tells them apart."""
        return self.stimulus.word.lower(), next(iter(self.senses), None), self.definition


def weighed(signs: Mapping[str, Floats], weights: Named) -> Floats:
    """The weighted sum of some signs."""
    return np.sum([weights.get(name, 0) * values for name, values in signs.items()], axis=0)


def settle(signs: Signs, scores: Floats, weights: Named, heed: Floats | float = 1) -> Floats:
    """Each sense's chance, once those of the stimuli have been revised in turn by each other's.

    `heed` is how much the others count for each sense.
    """
    chances = signs.chances(scores)
    for _ in range(_ROUNDS):
        chances = signs.chances(scores + heed * weighed(signs.of_others(chances), weights))
    return chances


def choose_senses(given: Sequence[Stimulus], sources: Sources, weights: Weights) -> list[Meaning]:
    """The meanings of stimuli that are each other's context."""
    if not (wordnet := sources.wordnet):
        return [_without_sense(stimulus, "noun") for stimulus in given]
    stimuli, candidates = zip(*(_narrowed(stimulus, wordnet) for stimulus in given), strict=True)
    parts = parts_of_speech(candidates)
    meanings = [_without_sense(*each) for each in zip(stimuli, parts, strict=True)]
    if not (places := [at for at, each in enumerate(candidates) if each]):
        return meanings
    known = [stimuli[at] for at in places]
    is_told = np.array([bool(stimulus.definition or stimulus.tag) for stimulus in known])
    kept = [
        [found for found in candidates[at] if told or found.sense.pos == parts[at]]
        for at, told in zip(places, is_told, strict=True)
    ]
    hints = [stimulus.definition or stimulus.tag or stimulus.category for stimulus in known]
    signs = Signs(known, kept, hints, sources, weights.encoding_centre)
    usual_pos = np.array([parts[at] for at in places])[signs.owners]
    scores = weighed(signs.fixed | signs.of_hint, weights.senses)
    scores -= _UNUSUAL_POS * (usual_pos != [sense.pos for sense in signs.senses])
    fits = signs.fit_to_hint()
    named = [wordnet.named(stimulus.sense) for stimulus in known]
    is_named = np.array([s == named[i] for s, i in zip(signs.senses, signs.owners, strict=True)])
    told = is_told[signs.owners]
    scores += _FIT_OVER_HABIT * (fits + _DOUBT_OF_DEFINITION * is_named) * told
    chances = settle(signs, scores, weights.senses, np.where(told, _HEED_IF_TOLD, 1))
    for owner, at in enumerate(places):
        own, stimulus = signs.owners == owner, stimuli[at]
        if stimulus.definition:
            has_one = fits[own].max() >= _LEAST_FIT
        else:
            is_tagged = stimulus.tag and not stimulus.sense
            has_one = not is_tagged or signs.fit_of_gloss()[own].max() >= _LEAST_FIT_OF_TAG
        if has_one:
            meanings[at] = _meaning(stimulus, kept[owner], chances[own], len(candidates[at]) == 1)
        else:
            meanings[at] = meanings[at]._replace(is_new_sense=not kept[owner][0].of_head)
    return meanings


def _narrowed(stimulus: Stimulus, wordnet: WordNet) -> tuple[Stimulus, list[Candidate]]:
    """A stimulus's candidates. A named sense is the only one, unless the user also defined it.

    A definition that is WordNet's own only names a sense, and gives way to one that is named.
    """
    candidates, named = candidates_of(stimulus, wordnet), named_sense(stimulus, wordnet)
    if named and all(found.sense != named for found in candidates):
        candidates.append(Candidate(named, named.words[0].lower().replace(" ", "_"), 0, 0, False))
    senses = (found.sense for found in candidates)
    if quoted := next((sense for sense in senses if sense.definition == stimulus.definition), None):
        named = named or quoted
        stimulus = stimulus._replace(definition="", sense=wordnet.name(named))
    if named is None or stimulus.definition:
        return stimulus, candidates
    return stimulus, [found for found in candidates if found.sense == named]


def _without_sense(stimulus: Stimulus, pos: str) -> Meaning:
    """A stimulus that WordNet cannot place, for which a tag must serve as a definition."""
    definition = stimulus.definition or stimulus.tag
    chosen_by = "your definition" if stimulus.definition else "its tag" if stimulus.tag else ""
    pos = stimulus.pos or part_of_speech(stimulus.sense.split(".")[-2:][0]) or pos
    return Meaning(stimulus, pos, chosen_by=chosen_by, definition=definition)


def _meaning(
    stimulus: Stimulus, candidates: Sequence[Candidate], chances: Floats, is_sole: bool
) -> Meaning:
    """A stimulus's senses in order, and what decided among them."""
    order = np.argsort(-chances, kind="stable")
    best = candidates[order[0]]
    reasons = {
        "your definition": stimulus.definition,
        "your sense": stimulus.sense,
        "its tag": stimulus.tag,
        "only sense": is_sole,
        "part of speech": stimulus.pos and len(candidates) == 1,
        "category": stimulus.category,
        "the other stimuli": True,
    }
    return Meaning(
        stimulus,
        best.sense.pos,
        [candidates[at].sense for at in order],
        chances[order].tolist(),
        next(reason for reason, holds in reasons.items() if holds),
        stimulus.definition,
        best.entry.replace("_", " ") if best.of_head else "",
    )
