"""The options of fitting to ratings, and of choosing pairs to ask."""

from typing import Annotated

from annotated_types import Interval

from connote.errors import listing, warn
from connote.judgments.features import Features
from connote.judgments.inputs import JudgmentsInput
from connote.judgments.options import ReadingOptions
from connote.parameters import Input, NonNegative, Parameters, Positive
from connote.prediction.options import Predicting
from connote.prediction.rated.asking import MOST_PAIRS


def warn_of_idle(options: Parameters, names: list[str], reason: str) -> None:
    """Say which of some options were given, though for some reason they have no bearing."""
    if idle := options.given(names):
        warn(f"These options were not used, since {reason}: {listing(idle)}.")


class WithRatings(Predicting, ReadingOptions):
    """The stimuli, and any judgments of them so far."""

    ratings: JudgmentsInput | None = None
    """Judgments of some of the pairs: ratings, spatial arrangements or triplets, in a file, a
    folder or a named data set."""
    seed: NonNegative = 0
    """The seed of the folds, the shuffles and any samples of the pairs."""


class Fitting(WithRatings):
    """What to predict the similarities of, and which ratings to fit that to."""

    features: Annotated[Features | None, Input("features")] = None
    """The features to look for in the ratings: nature, transportation, or a TOML or CSV file. By
    default, the built-in ones by their adjectives."""


class Asking(WithRatings):
    """How many pairs to ask, and of how many people."""

    pairs: Annotated[int, Interval(ge=1, le=MOST_PAIRS)]
    """How many pairs to choose; for near-far, how many in each set."""
    raters: Positive = 10
    """How many people will rate each pair, for the accuracy to expect."""
