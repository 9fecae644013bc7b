"""The optional parts of a corpus that hold a dependency parse."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from connote.compute.arrays import Bools, Ints32

HEADS, RELATIONS, SENTENCES = "heads.npy", "relations.npy", "sentences.npy"


@dataclass(frozen=True)
class Syntax:
    """The parse of some running words.

    A word's head lies `heads` words after it, or nowhere if that is 0. `relations` are places in
    `names`, and `opens` marks the first word of each sentence.
    """

    heads: Ints32
    relations: NDArray[np.uint16]
    opens: Bools
    names: Sequence[str]

    def take(self, chosen: Bools) -> "Syntax":
        """The parse of some whole sentences."""
        return Syntax(self.heads[chosen], self.relations[chosen], self.opens[chosen], self.names)


Token = tuple[str, int | None, str]
"""A word, the place of its head in the sentence, and its relation to that head."""


class Sentences:
    """Gathers parsed sentences. Punctuation is dropped, with the edges that touch it."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._heads: list[int] = []
        self._relations: list[int] = []
        self._starts: list[int] = []
        self._names: dict[str, int] = {}

    def add(self, sentence: Iterable[Token]) -> None:
        """Append a sentence."""
        tokens = list(sentence)
        kept = [i for i, (word, _, _) in enumerate(tokens) if any(map(str.isalnum, word))]
        places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
        if kept:
            self._starts.append(len(self.words))
        for place, (word, head, relation) in enumerate(tokens[i] for i in kept):
            self.words.append(word)
            self._heads.append(places.get(head, place) - place)
            self._relations.append(self._names.setdefault(relation, len(self._names)))

    def syntax(self) -> Syntax:
        """The parse of `words`."""
        opens = np.zeros(len(self.words), bool)
        opens[self._starts] = True
        heads, relations = np.array(self._heads, np.int32), np.array(self._relations, np.uint16)
        return Syntax(heads, relations, opens, list(self._names))
