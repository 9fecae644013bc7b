"""A stimulus as a prediction reads it: its word, and all that the user said of its sense."""

from collections.abc import Sequence
from typing import NamedTuple

from connote.errors import ConnoteError, listing, warn
from connote.io.labels import describe_changes, part_of_speech, read_labels
from connote.judgments.stimuli import Item
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.wordnet import PARTS_OF_SPEECH

_COMMON_RANK = 50_000
_LONGEST_TEXT = 2_000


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


def check_texts(items: Sequence[Item]) -> None:
    """Refuse texts that are too long to be a stimulus."""
    for item in items:
        if max(map(len, (item.word, item.definition, item.category))) > _LONGEST_TEXT:
            raise ConnoteError(
                f"The stimulus {item.id[:40]!r} has a text of over {_LONGEST_TEXT:,} characters. "
                "Give a word or a phrase, and a short definition."
            )


def read_words(
    items: Sequence[Item], sources: Sources, place: str = "The stimuli"
) -> list[Stimulus]:
    """Take each item's label apart, and say what was changed or cannot be used."""

    def known(spelling: str) -> bool:
        if sources.wordnet:
            entry = spelling.lower().replace(" ", "_")
            if any(sources.wordnet.senses(entry, pos) for pos in PARTS_OF_SPEECH):
                return True
        rank = sources.vectors.rank(spelling) if sources.vectors else None
        return rank is not None and rank < _COMMON_RANK

    labels = read_labels([item.word for item in items], known, keep_case=True)
    if changes := describe_changes(labels):
        warn(f"{place}: {changes}")
    stimuli = [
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
    if not sources.wordnet and (named := [each.id for each in stimuli if each.sense]):
        warn(f"Without wordnet, the senses of these were not used: {listing(named)}.")
    return stimuli
