"""A stimulus as a prediction reads it: its word, and all that the user said of its sense."""

from collections.abc import Sequence
from typing import NamedTuple

from connote.errors import warn
from connote.io.labels import describe_changes, part_of_speech, read_labels
from connote.judgments.stimuli import Item
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.wordnet import PARTS_OF_SPEECH

_COMMON_RANK = 50_000


class Stimulus(NamedTuple):
    """Whatever was not said is empty."""

    id: str
    word: str
    category: str = ""
    pos: str = ""
    tag: str = ""
    definition: str = ""
    sense: str = ""
    capitalised: bool = False
    """Whether it was written as a name would be."""


def _pos_of_category(category: str) -> str:
    """The part of speech of a category such as `verbs`. A letter or two is more likely a code."""
    return part_of_speech(category) if len(category) > 2 else ""


def read_words(items: Sequence[Item], sources: Sources) -> list[Stimulus]:
    """Take each item's label apart, and say what was changed."""

    def known(spelling: str) -> bool:
        if sources.wordnet:
            entry = spelling.lower().replace(" ", "_")
            if any(sources.wordnet.senses(entry, pos) for pos in PARTS_OF_SPEECH):
                return True
        rank = sources.vectors.rank(spelling) if sources.vectors else None
        return rank is not None and rank < _COMMON_RANK

    labels = read_labels([item.word for item in items], known, keep_case=True)
    if changes := describe_changes(labels):
        warn(f"The stimuli: {changes}")
    return [
        Stimulus(
            item.id,
            label.word,
            item.category,
            item.pos or label.pos or _pos_of_category(item.category),
            label.tag,
            item.definition,
            item.sense or label.sense,
            all(part[0].isupper() for part in label.word.split()),
        )
        for item, label in zip(items, labels, strict=True)
    ]
