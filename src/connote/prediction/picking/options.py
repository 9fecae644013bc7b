"""The options of picking pairs, and what it gives."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import pandas as pd
from annotated_types import Interval

from connote.judgments.stimuli import StimuliInput
from connote.parameters import NonNegative, OneOf, Parameters, Positive, Several
from connote.prediction.sources.registry import SOURCES
from connote.space.models import ModelsInput

DISAGREEMENT, NEAR_FAR = PICKS = ("disagreement", "near-far")


class Picking(Parameters):
    """Which pairs to pick, from which stimuli, and by which models."""

    stimuli: StimuliInput
    """The pool to pick from. A table may give each one's frequency and length."""
    pairs: Annotated[int, Interval(ge=1, le=2_000)]
    """How many pairs to pick; for near-far, how many in each set."""
    pick: Annotated[str, OneOf(PICKS)]
    """The pairs on which two models disagree most, or matched sets of near and far pairs."""
    models: ModelsInput = ()
    """A space, a labelled matrix or a prediction to pick by. `connote.predict` stands in for one
    that is not given."""
    sources: Annotated[Sequence[str], Several(commas=True), OneOf(SOURCES)] = ()
    """The sources of that prediction. By default, all that can be had."""
    uses: Positive | None = None
    """The most pairs that one stimulus may be in. By default, as few as the pool allows."""
    seed: NonNegative = 0
    """The seed that settles ties, and which item of a pair comes first."""


class Picked(NamedTuple):
    """A row for each pair, and some sentences that say how well the picking went."""

    pairs: pd.DataFrame
    summary: list[str]
