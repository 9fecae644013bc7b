"""The rules that turn text into words, shared by corpora and by the stimuli looked up in spaces."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypedDict

APOSTROPHES = "'\u2019\u02bc"
HYPHENS = "-\u2010\u2011"
INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"
"""Soft hyphens, direction marks and their like, which are no part of a word's spelling."""

_GAP = re.compile(rf"[\s{re.escape(HYPHENS)}]+")


class SpellingRecord(TypedDict):
    """A `Spelling` as a manifest records it."""

    split: str
    lowercase: bool
    phrases: list[str]
    normal_form: str


@dataclass(frozen=True)
class Spelling:
    """How a corpus was tokenised.

    `split` is "words" for connote's tokeniser, and "given" when the tokens came ready made.
    `phrases` are the sequences kept as one word, joined by underscores.
    """

    split: str = "given"
    lowercase: bool = False
    phrases: tuple[str, ...] = ()

    def normalise(self, text: str) -> str:
        """A token as the vocabulary spells it. Any number may be passed, one to a line."""
        if self.lowercase:
            text = text.lower()
        if text.isascii():
            return text
        if self.split == "words":
            for mark in APOSTROPHES[1:]:
                text = text.replace(mark, "'")
            for mark in INVISIBLE:
                text = text.replace(mark, "")
        return unicodedata.normalize("NFC", text)

    def parts(self, phrase: str) -> list[str]:
        """The normalised words of a phrase, which spaces and hyphens divide."""
        return _GAP.split(self.normalise(phrase).strip())

    def candidates(self, item: str) -> list[str]:
        """The words that may stand for an item, best first: exact, normalised, joined.

        Where the tokens came ready made, their case rule is unknown, so lower case is tried last.
        """
        forms = [item, self.normalise(item).strip()]
        if all(parts := self.parts(item)):
            forms += ["_".join(parts), "_".join(forms[1].split())]
        if self.split == "given" and not self.lowercase:
            forms += Spelling("words", lowercase=True).candidates(item)
        return list(dict.fromkeys(forms))

    def find(self, item: str, index: Mapping[str, int]) -> int | None:
        """The place in a vocabulary of the best word for an item."""
        if item in index:
            return index[item]
        return next((index[word] for word in self.candidates(item) if word in index), None)

    def to_manifest(self) -> SpellingRecord:
        """The rules as a manifest records them."""
        return SpellingRecord(
            split=self.split,
            lowercase=self.lowercase,
            phrases=list(self.phrases),
            normal_form="NFC",
        )

    @classmethod
    def from_manifest(cls, recorded: SpellingRecord) -> Self:
        """The rules that a manifest records."""
        return cls(recorded["split"], recorded["lowercase"], tuple(recorded["phrases"]))
