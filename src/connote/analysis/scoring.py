"""Which analysis scores each kind of judgment."""

from collections.abc import Callable, Mapping
from typing import Any

from connote.analysis.categorisation import score_categories
from connote.analysis.choice import score_choices
from connote.analysis.comparison import Comparison, Scoring
from connote.analysis.decoding import score_decoding
from connote.analysis.results import Results
from connote.analysis.similarity import score_similarity
from connote.human.brain import BrainImages
from connote.human.categories import Categories
from connote.human.choices import Choices
from connote.human.judgments import Similarities
from connote.human.loading import Judgments
from connote.space.model import Space

REVISION = 1
"""Raised by any change to a score or its rows, so that studies score again."""

_ANALYSES: dict[type, tuple[str, Callable[[Comparison, Any, Scoring], Results]]] = {
    Similarities: ("similarity", score_similarity),
    Categories: ("categories", score_categories),
    Choices: ("choice", score_choices),
    BrainImages: ("brain", score_decoding),
}


def kind_of(test: Judgments) -> str:
    """The name of a test's kind, as `--kind` spells it."""
    return _ANALYSES[type(test)][0]


def score(spaces: Mapping[str, Space], test: Judgments, scoring: Scoring) -> Results:
    """Score every run of every space."""
    return _ANALYSES[type(test)][1](Comparison(spaces, test, scoring), test, scoring)
