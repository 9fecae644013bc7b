"""Which analysis scores each kind of judgment."""

from collections.abc import Callable, Mapping
from typing import Any

from threadpoolctl import threadpool_limits

from connote.errors import ConnoteError, listing, warn
from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.results import Results
from connote.evaluation.tasks.categories import score_categories
from connote.evaluation.tasks.choice import score_choices
from connote.evaluation.tasks.decoding import score_decoding
from connote.evaluation.tasks.features import score_features
from connote.evaluation.tasks.intrusion import score_votes
from connote.evaluation.tasks.regression.scores import Fitted, score_regression
from connote.evaluation.tasks.similarity import score_similarity
from connote.judgments.brain import BrainImages
from connote.judgments.categories import Categories
from connote.judgments.choices import Choices
from connote.judgments.intrusion_answers import IntrusionVotes
from connote.judgments.kinds import Judgments
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.space.model import Space
from connote.stats.uncertainty import add_holm

REVISION = 2
"""Raised by any change to a score or its rows, so that studies score again."""

_ANALYSES: dict[type, tuple[str, Callable[[Comparison, Any, Scoring], Results]]] = {
    Similarities: ("similarity", score_similarity),
    FeatureRatings: ("features", score_features),
    Categories: ("categories", score_categories),
    Choices: ("choice", score_choices),
    BrainImages: ("brain", score_decoding),
}


def kind_of(test: Judgments) -> str:
    """The name of a test's kind, as `--kind` spells it."""
    return "intrusion" if isinstance(test, IntrusionVotes) else _ANALYSES[type(test)][0]


def score(spaces: Mapping[str, Space], test: Judgments, scoring: Scoring) -> Results:
    """Score every run of every space."""
    if isinstance(test, IntrusionVotes):
        return _score_votes(spaces, test)
    with threadpool_limits(1):  # so that the bits do not depend on the machine's cores
        results = _ANALYSES[type(test)][1](Comparison(spaces, test, scoring), test, scoring)
    return _corrected(results)


def regression(
    spaces: Mapping[str, Space], test: Judgments, scoring: Scoring
) -> tuple[Results, dict[str, Fitted]]:
    """Validate and fit a model of similarity for each space."""
    if not isinstance(test, Similarities):
        raise ConnoteError(
            f"{test.name} is a {kind_of(test)} test, and regression predicts similarity. Give "
            "ratings of pairs."
        )
    with threadpool_limits(1):
        results, models = score_regression(Comparison(spaces, test, scoring), test, scoring)
    return _corrected(results), models


def _corrected(results: Results) -> Results:
    add_holm(results.score_rows, "metric")
    add_holm(results.rows["comparisons"], "metric", "over")
    return results


def _score_votes(spaces: Mapping[str, Space], test: IntrusionVotes) -> Results:
    """People's success with the sets that came from these spaces."""
    named = {name: name for name in spaces} | {space.name: name for name, space in spaces.items()}
    origins = sorted({found.space for found in test.sets.values()})
    if not (chosen := {key: s for key, s in test.sets.items() if s.space in named}):
        raise ConnoteError(f"{test.name} has sets from {listing(origins)}. Give those spaces.")
    if others := [origin for origin in origins if origin not in named]:
        warn(f"{test.name}: passed over the sets from {listing(others)}.")
    results = score_votes(test.name, chosen, test.votes)
    for row in results.score_rows:
        row["space"] = named[row["space"]]
    return results
