"""A labelled matrix of similarities, and where a test's items are in one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.errors import listing, warn
from connote.io.labels import Label, read_labels


@dataclass(frozen=True, eq=False)
class SimilarityMatrix:
    """`values` is runs by items by items, and symmetric. Higher is more alike, and NaN is no value.

    Two items may have one id. A prediction also knows its items' `words` and `categories`.
    """

    name: str
    ids: Sequence[str]
    values: Floats
    words: Sequence[str] = ()
    categories: Sequence[str] = ()
    of_distances: bool = False
    """Whether the values were given as distances, whose sign has been turned."""
    learned_from: Sequence[str] = ()
    """The works whose ratings a prediction's weights were fitted to."""
    is_fitted: bool = False
    """Whether it is a prediction that was also fitted to the user's own judgments."""


def folded(label: str) -> str:
    """A label as it is compared: without regard to case, or to what stands between its words."""
    return re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFC", label).casefold()).strip()


def _places(labels: Iterable[str]) -> dict[str, list[int]]:
    """Where each label occurs. An empty one is nowhere."""
    places = defaultdict(list)
    for place, label in enumerate(labels):
        if label:
            places[label].append(place)
    return places


def _candidates(wanted: Sequence[str], offered: Sequence[str]) -> list[list[int]]:
    """For each wanted name, the places that have it as it is spelt, or else once it is folded."""
    exact, loose = _places(offered), _places(map(folded, offered))
    return [exact.get(name) or loose.get(folded(name), []) for name in wanted]


def _agree(first: Label, second: Label) -> bool:
    """Whether two labels of one word may be one item, unlike `bat (animal)` and `bat (toy)`."""
    marks = (
        (getattr(x, mark) for x in (first, second)) for mark in ("tag", "pos", "number", "sense")
    )
    return all(not a or not b or folded(str(a)) == folded(str(b)) for a, b in marks)


def _by_word(wanted: Sequence[str], offered: Sequence[str], taken: set[int]) -> list[list[int]]:
    """For each label, the free places with its word, once both have lost any marks."""
    ours, theirs = read_labels(wanted), read_labels(offered)
    alike = _candidates([x.word for x in ours], [x.word for x in theirs])
    return [
        [place for place in places if place not in taken and _agree(label, theirs[place])]
        for label, places in zip(ours, alike, strict=True)
    ]


class MatchedRows:
    """Where some stimuli are in a matrix. It answers as `MatchedItems` does for a space.

    An item is found by its id, or else by its label among the matrix's ids or words. Where labels
    find more items than ids do, labels go first: a Dutch id may be another item's English word.
    Last comes the word within a label, such as the `otter` of `otter.jpg`.
    """

    composed: Sequence[str] = ()

    def __init__(self, matrix: SimilarityMatrix, ids: Sequence[str], labels: Sequence[str]) -> None:
        self.matrix, self.labels = matrix, list(labels)
        by_id, by_label = _candidates(ids, matrix.ids), _candidates(labels, matrix.ids)
        ways = sorted((by_id, by_label), key=lambda way: -sum(map(bool, way)))
        ways.append(_candidates(labels, matrix.words))
        found = [tuple(next(filter(None, each), ())) for each in zip(*ways, strict=True)]
        lost = [i for i, rows in enumerate(found) if not rows]
        if lost:
            taken = {row for rows in found for row in rows}
            spare = _by_word(labels, matrix.words or matrix.ids, taken)
            found = [rows or tuple(others) for rows, others in zip(found, spare, strict=True)]
        self._changed = [i for i in lost if found[i]]
        self._in_turn: list[str] = []
        self._first_of: list[str] = []
        self.rows: list[tuple[int, ...]] = [rows[:1] for rows in found]
        for rows in dict.fromkeys(rows for rows in found if rows[1:]):
            self._choose(rows, [i for i, others in enumerate(found) if others == rows])
        filled = np.isfinite(matrix.values).all(axis=0)
        empty = filled.sum(axis=1) <= np.diag(filled)
        self.rows = [() if rows and empty[rows[0]] else rows for rows in self.rows]
        self.known = np.array([bool(rows) for rows in self.rows])

    def _choose(self, rows: tuple[int, ...], items: Sequence[int]) -> None:
        """Deal the rows that share a label to as many items that do. Otherwise the first serves."""
        in_turn = len(rows) == len(items)
        (self._in_turn if in_turn else self._first_of).append(self.labels[items[0]])
        for item, row in zip(items, rows, strict=True) if in_turn else ():
            self.rows[item] = (row,)

    @property
    def words(self) -> list[str]:
        """Each stimulus's id in the matrix, or nothing."""
        return [self.matrix.ids[rows[0]] if rows else "" for rows in self.rows]

    def similarities(self, pairs: Ints) -> Floats:
        """Runs by pairs, for pairs of any shape that ends in 2. NaN where the matrix has none."""
        rows = np.array([rows[0] if rows else 0 for rows in self.rows])[pairs]
        values = self.matrix.values[:, rows[..., 0], rows[..., 1]]
        return np.where(self.known[pairs].all(axis=-1), values, np.nan)

    def report(self, context: str) -> None:
        """Warn of the labels that were found only by their words, or that several rows have."""
        words = self.words
        if changed := [f"{self.labels[i]!r} as {words[i]!r}" for i in self._changed if words[i]]:
            warn(f"{context}: took {listing(changed, 4)}.")
        choices = {
            "the items took them in order": self._in_turn,
            "the first is used": self._first_of,
        }
        for choice, labels in choices.items():
            if labels:
                warn(
                    f"{context}: several rows are {listing(labels)}, and {choice}. To be sure, "
                    "label the matrix with the test's ids."
                )
