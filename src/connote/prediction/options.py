"""The options of a prediction."""

from collections.abc import Sequence
from typing import Annotated

from annotated_types import Interval

from connote.corpus.store import CorpusInput
from connote.judgments.stimuli import StimuliInput
from connote.parameters import InStudy, OneOf, Parameters, Several
from connote.prediction.sources.registry import SOURCES
from connote.space.matrices.squares import SIGNS
from connote.space.models import ModelsInput


class Predicting(Parameters):
    """What to predict the similarities of, and from what."""

    stimuli: StimuliInput
    """Words with commas between, a named data set, a file with one on each line, a folder of
    images, or a table with word and any of id, category, pos, definition, sense and image."""
    sources: Annotated[Sequence[str], Several(commas=True), OneOf(SOURCES)] = ()
    """Use just these, and stop if one cannot be had. By default, all that can be had."""
    models: ModelsInput = ()
    """A space or a labelled matrix of your own, to join the blend."""
    model_values: Annotated[str | None, OneOf(SIGNS), InStudy(None)] = None
    """What the numbers are in a model that is a matrix. By default its diagonal or its name shows
    that, and a note says what was taken."""
    corpus: CorpusInput | None = None
    """A corpus of your own, to join the blend: it is tuned to each category of the stimuli."""
    weight: Annotated[float, Interval(ge=0, le=1)] = 0.15
    """The share of the blend that your models and corpus have together."""
