"""A whole prediction: read the stimuli, open the sources, predict, and say what was doubtful."""

import numpy as np

from connote.compute.blas import one_blas_thread
from connote.compute.memory import check_memory
from connote.compute.resources import Resources
from connote.errors import ConnoteError, keeping_notes, listing, warn
from connote.judgments.stimuli import Item, as_stimuli
from connote.prediction.company import doubts_of_company, warn_of_groups
from connote.prediction.evidence import doubts_of, is_unknown, stimuli_table, warn_of_doubts
from connote.prediction.joining import Joined
from connote.prediction.meaning.stimulus import read_words
from connote.prediction.options import Predicting
from connote.prediction.predictor import Outcome, Predictor
from connote.prediction.result import Prediction
from connote.prediction.sources.opened import Sources, open_sources
from connote.prediction.sources.registry import SOURCES, source_record
from connote.prediction.weights import load_weights
from connote.version import __version__

REVISION = 1
"""Raised by any change to the weights or the code that alters a prediction."""

MOST_STIMULI = 5_000
_LONGEST_TEXT = 2_000
_BYTES_FOR_PAIR = 200

_RATINGS = ("De Deyne et al. 2008", "Richie and Bhatia 2021", "Majewska et al. 2021")
_THINGS = "Hebart et al. 2023"


def predict_similarities(options: Predicting, resources: Resources) -> Prediction:
    """Predict how alike people find each pair of the stimuli."""
    with keeping_notes() as notes:
        items = _checked(as_stimuli(options.stimuli))
        sources = open_sources(options.sources, resources)
        _warn_of_missing(sources)
        stimuli = read_words(items, sources)
        if not sources.wordnet and (named := [each.id for each in stimuli if each.sense]):
            warn(f"Without wordnet, the senses of these were not used: {listing(named)}.")
        words = [Item(stimulus.id, stimulus.word) for stimulus in stimuli]
        joined = Joined(options, words, sources, resources)
        weights = load_weights(sources.names)
        with one_blas_thread():  # so that the bits do not depend on the machine's cores
            outcome = Predictor(sources, weights)(stimuli, joined)
        warn_of_groups(outcome)
        doubts = doubts_of(outcome.meanings, sources)
        for row, doubt in doubts_of_company(outcome, weights):
            doubts[row].append(doubt)
        warn_of_doubts(outcome.meanings, doubts, sources)
    similarity, below, above = outcome.estimate
    unknown = np.array([is_unknown(each) for each in doubts])
    is_open = unknown | unknown[:, None]
    low = np.where(is_open, 0, np.maximum(similarity - below, 0))
    high = np.where(is_open, 1, np.minimum(similarity + above, 1))
    similarity, low, high = (np.triu(m, 1) + np.triu(m, 1).T for m in (similarity, low, high))
    for matrix in (similarity, low, high):
        np.fill_diagonal(matrix, 1)
    return Prediction(
        stimuli=stimuli_table(outcome.meanings, doubts, sources.wordnet).assign(
            found_kind=_kind_names(outcome)
        ),
        similarity=similarity,
        low=low,
        high=high,
        vectors=outcome.described.views.get("words"),
        record=_record(sources, joined, outcome),
        notes=notes,
    )


def _checked(items: list[Item]) -> list[Item]:
    """Refuse too few stimuli, too many, and texts that are too long to be one."""
    if len(items) < 2:
        raise ConnoteError(f"{items[0].id} is the only stimulus. Give two or more.")
    if len(items) > MOST_STIMULI:
        raise ConnoteError(
            f"There are {len(items):,} stimuli, and at most {MOST_STIMULI:,} can be predicted at "
            "once. Predict each category by itself."
        )
    for item in items:
        if max(map(len, (item.word, item.definition, item.category))) > _LONGEST_TEXT:
            raise ConnoteError(
                f"The stimulus {item.id[:40]!r} has a text of over {_LONGEST_TEXT:,} characters. "
                "Give a word or a phrase, and a short definition."
            )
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


def _record(sources: Sources, joined: Joined, outcome: Outcome) -> dict[str, object]:
    """What made a prediction."""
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
        "learned_from": [*_RATINGS, _THINGS],
    }
