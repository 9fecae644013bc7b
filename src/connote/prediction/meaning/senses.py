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
from connote.prediction.sources.wordnet import Sense
from connote.prediction.weights import Named, Weights

_ROUNDS = 4
_FIT_OVER_HABIT = 40
"""A tag or a definition is given because the usual sense may be wrong, so it counts far more."""
_UNUSUAL_POS = 4.0
_LEAST_FIT = 0.3
"""The fit below which a user's definition is of a sense that WordNet lacks."""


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


def weighed(signs: Mapping[str, Floats], weights: Named) -> Floats:
    """The weighted sum of some signs."""
    return np.sum([weights.get(name, 0) * values for name, values in signs.items()], axis=0)


def settle(signs: Signs, scores: Floats, weights: Named) -> Floats:
    """Each sense's chance, once those of the stimuli have been revised in turn by each other's."""
    chances = signs.chances(scores)
    for _ in range(_ROUNDS):
        chances = signs.chances(scores + weighed(signs.of_others(chances), weights))
    return chances


def choose_senses(stimuli: Sequence[Stimulus], sources: Sources, weights: Weights) -> list[Meaning]:
    """The meanings of stimuli that are each other's context."""
    if not sources.wordnet:
        return [_without_sense(stimulus, "noun") for stimulus in stimuli]
    stimuli, candidates = zip(*(_narrowed(stimulus, sources) for stimulus in stimuli), strict=True)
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
    chances = settle(signs, scores + _FIT_OVER_HABIT * fits * is_told[signs.owners], weights.senses)
    for owner, at in enumerate(places):
        own = signs.owners == owner
        if not stimuli[at].definition or stimuli[at].sense or fits[own].max() >= _LEAST_FIT:
            meanings[at] = _meaning(stimuli[at], kept[owner], chances[own])
    return meanings


def _narrowed(stimulus: Stimulus, sources: Sources) -> tuple[Stimulus, list[Candidate]]:
    """A stimulus's candidates, which are only one if its sense or its definition names that.

    A definition that is WordNet's own is none of the user's: it came with a table of an earlier
    prediction, whose sense may have been corrected since.
    """
    assert (wordnet := sources.wordnet)
    candidates, named = candidates_of(stimulus, wordnet), named_sense(stimulus, wordnet)
    senses = [found.sense for found in candidates] + ([named] if named else [])
    if quoted := next((s for s in senses if s.definition == stimulus.definition), None):
        named = named or quoted
        stimulus = stimulus._replace(definition="", sense=wordnet.name(named))
    if named is None:
        return stimulus, candidates
    listed = [found for found in candidates if found.sense == named]
    return stimulus, listed or [Candidate(named, named.words[0].lower(), 0, 0, False)]


def _without_sense(stimulus: Stimulus, pos: str) -> Meaning:
    """A stimulus that WordNet cannot place, for which a tag must serve as a definition."""
    definition = stimulus.definition or stimulus.tag
    chosen_by = "your definition" if stimulus.definition else "its tag" if stimulus.tag else ""
    pos = stimulus.pos or part_of_speech(stimulus.sense.split(".")[-2:][0]) or pos
    return Meaning(stimulus, pos, chosen_by=chosen_by, definition=definition)


def _meaning(stimulus: Stimulus, candidates: Sequence[Candidate], chances: Floats) -> Meaning:
    """A stimulus's senses in order, and what decided among them."""
    order = np.argsort(-chances, kind="stable")
    best = candidates[order[0]]
    reasons = {
        "your definition": stimulus.definition,
        "your sense": stimulus.sense,
        "only sense": len(candidates) == 1,
        "its tag": stimulus.tag,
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
