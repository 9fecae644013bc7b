"""A whole prediction: read the stimuli, open the sources, predict, and say what was doubtful."""

from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Bools, Floats
from connote.compute.blas import one_blas_thread
from connote.compute.memory import check_memory
from connote.compute.resources import Resources
from connote.errors import ConnoteError, keeping_notes, listing, warn
from connote.judgments.stimuli import Item, as_stimuli
from connote.prediction.blend.estimate import Estimate
from connote.prediction.company import doubts_of_company, warn_of_groups
from connote.prediction.evidence import Doubt, doubts_of, is_unknown, stimuli_table, warn_of_doubts
from connote.prediction.joining import Joined
from connote.prediction.meaning.stimulus import check_texts, read_words
from connote.prediction.options import Predicting
from connote.prediction.predictor import Outcome, Predictor
from connote.prediction.result import Prediction, RatingsRecord
from connote.prediction.sources.opened import Sources, open_sources
from connote.prediction.sources.registry import SOURCES, source_record
from connote.prediction.weights import Weights, load_weights
from connote.version import __version__

REVISION = 1
"""Raised by any change to the weights or the code that alters a prediction."""

MOST_STIMULI = 5_000
_BYTES_FOR_PAIR = 200

RATINGS_SEEN = ("De Deyne et al. 2008", "Richie and Bhatia 2021", "Majewska et al. 2021")
_THINGS = "Hebart et al. 2023"


class Guess(NamedTuple):
    """The blend's own prediction, before any of the user's ratings, and all that went into it."""

    sources: Sources
    weights: Weights
    outcome: Outcome
    doubts: list[list[Doubt]]
    joined: Joined

    @property
    def unknown(self) -> Bools:
        """The stimuli that no source knows."""
        return np.array([is_unknown(each) for each in self.doubts])

    def prediction(
        self,
        estimate: Estimate,
        is_open: Bools,
        notes: list[str],
        ratings: RatingsRecord | None = None,
        rated: Bools | None = None,
    ) -> Prediction:
        """An estimate from 0 to 1, on the scale of any ratings. `is_open` pairs may be anything."""
        similarity, below, above = estimate
        least, most = ratings["scale"] if ratings else (0, 1)

        def finished(matrix: Floats) -> Floats:
            upper = np.triu(least + (most - least) * np.clip(matrix, 0, 1), 1)
            return upper + upper.T + most * np.eye(len(upper))

        stimuli = stimuli_table(self.outcome.meanings, self.doubts, self.sources.wordnet)
        middle = np.clip(similarity, 0, 1)
        return Prediction(
            stimuli=stimuli.assign(found_kind=_kind_names(self.outcome)),
            similarity=finished(middle),
            low=finished(np.where(is_open, 0, middle - below)),
            high=finished(np.where(is_open, 1, middle + above)),
            rated=rated,
            vectors=self.outcome.described.views.get("words"),
            record=_record(self) | ({"ratings": ratings} if ratings else {}),
            notes=notes,
        )


def first_guess(options: Predicting, resources: Resources) -> Guess:
    """Run the blend, and say whatever was doubtful."""
    items = _checked(as_stimuli(options.stimuli))
    sources = open_sources(options.sources, resources)
    _warn_of_missing(sources)
    stimuli, weights = read_words(items, sources), load_weights(sources.names)
    joined = Joined(options, [Item(each.id, each.word) for each in stimuli], sources, resources)
    with one_blas_thread():  # so that the bits do not depend on the machine's cores
        outcome = Predictor(sources, weights)(stimuli, joined)
    warn_of_groups(outcome)
    doubts = doubts_of(outcome.meanings, sources)
    for row, doubt in doubts_of_company(outcome, weights):
        doubts[row].append(doubt)
    warn_of_doubts(outcome.meanings, doubts, sources)
    return Guess(sources, weights, outcome, doubts, joined)


def predict_similarities(options: Predicting, resources: Resources) -> Prediction:
    """Predict how alike people find each pair of the stimuli, with none of their ratings."""
    with keeping_notes() as notes:
        guess = first_guess(options, resources)
    return guess.prediction(guess.outcome.estimate, guess.unknown | guess.unknown[:, None], notes)


def _checked(items: list[Item]) -> list[Item]:
    """Refuse too few stimuli, too many, and texts that are too long to be one."""
    if len(items) < 2:
        raise ConnoteError(f"{items[0].id} is the only stimulus. Give two or more.")
    if len(items) > MOST_STIMULI:
        raise ConnoteError(
            f"There are {len(items):,} stimuli, and at most {MOST_STIMULI:,} can be predicted at "
            "once. Predict each category by itself."
        )
    check_texts(items)
    check_memory(_BYTES_FOR_PAIR * len(items) ** 2, "Predicting", "Give fewer stimuli.")
    return items


def _warn_of_missing(sources: Sources) -> None:
    """Say which sources could not be had, and what that costs."""
    if sources.missing:
        here, every = (load_weights(names).accuracy for names in (sources.names, tuple(SOURCES)))
        warn(
            f"Predicted without {listing(sources.missing)}, which lowers the usual correlation "
            f"with people from {every:.2f} to {here:.2f}. " + " ".join(sources.missing.values())
        )


def _kind_names(outcome: Outcome) -> list[str]:
    """For each stimulus, the name of the kind that it was found to be of, or nothing."""
    names = {row: f"kind {n}" for n, rows in enumerate(outcome.kinds, 1) for row in rows.tolist()}
    return [names.get(row, "") for row in range(len(outcome.meanings))]


def _record(guess: Guess) -> dict[str, object]:
    """What made a prediction."""
    sources, _, outcome, _, joined = guess
    about = {
        name: {"title": SOURCES[name].title, "citation": SOURCES[name].citation}
        for name in sources.names
    }
    return {
        "connote": __version__,
        "blend": REVISION,
        "sources": {name: {**facts, **source_record(name)} for name, facts in about.items()},
        "missing": sources.missing,
        "joined": joined.shares,
        "tuned": joined.tuned,
        "idle_categories": outcome.idle_categories,
        "kinds": [[outcome.meanings[row].stimulus.id for row in rows] for rows in outcome.kinds],
        "learned_from": [*RATINGS_SEEN, _THINGS],
    }
