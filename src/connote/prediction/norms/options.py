"""The options of `norms`."""

from collections.abc import Sequence
from typing import Annotated

from connote.judgments.features import Features
from connote.judgments.inputs import Source, files_read_for
from connote.judgments.stimuli import StimuliInput
from connote.parameters import Input, Numbers, OneOf, Parameters, Several
from connote.prediction.sources.registry import SOURCES


class Norming(Parameters):
    """Which words to rate on features, and from what."""

    stimuli: StimuliInput
    """Words with commas between, a named data set, a file with one on each line, a folder of
    images, or a table with word and any of id, category, pos, definition, sense and image."""
    ratings: Annotated[Source | None, Input("judgments", files_of=files_read_for)] = None
    """People's ratings of some words on features, which need not be among the stimuli. Without
    them, the stimuli are projected."""
    features: Annotated[Features | None, Input("features")] = None
    """The features' endpoints: nature, transportation, a TOML or CSV file, or built-in features as
    in size,speed. They help where ratings are few. With no ratings, the default is every built-in
    feature."""
    scale: Numbers | None = None
    """The lowest and the highest point of the raters' scale. Ratings outside it are left out, and
    predictions stay within it. By default, each feature's ratings give its ends."""
    sources: Annotated[Sequence[str], Several(commas=True), OneOf(SOURCES)] = ()
    """Use just these, and stop if one cannot be had. By default, all that can be had."""
