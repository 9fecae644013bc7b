"""Stimuli matched to the words of a space."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import listing, warn
from connote.io.labels import CAPITALS, Label, describe_changes, idle_capitals, read_labels
from connote.io.spelling import Spelling
from connote.space.model import Space, unit_rows

_ORDERED_FROM = 5000
"""A vocabulary this large, unless it is alphabetical, is taken to have its common words first."""
_FAR_RARER = 4


def relabel(ids: Sequence[str], labels: Sequence[str], items: Mapping[str, str]) -> list[str]:
    """The labels, overridden where `items` names an item by its id, or else by its label."""
    folded = {key.lower(): word for key, word in items.items()}
    return [
        items.get(key, folded.get(key.lower(), folded.get(label.lower(), label)))
        for key, label in zip(ids, labels, strict=True)
    ]


class Vocabulary:
    """The words of a space or of a corpus, in which labels are looked up."""

    def __init__(self, words: Sequence[str], index: Mapping[str, int], spelling: Spelling) -> None:
        self._index, self._spelling = index, spelling
        self._find = partial(spelling.find, index=index)
        start = list(words[:100])
        self._is_ordered = len(words) >= _ORDERED_FROM and start != sorted(start)

    def read(self, texts: Sequence[str]) -> list[Label]:
        """Each label's word. Capitals that say nothing give way to the case that suits the list."""
        labels = read_labels(texts, lambda text: self._find(text) is not None, keep_case=True)
        if self._spelling.lowercase or not (idle := idle_capitals(x.word for x in labels)):
            return labels
        votes = Counter(map(self._usual_case, idle))
        cases: list[Callable[[str], str]] = [str.lower, str.title, str]
        if votes["title"] + votes["given"] >= votes["lower"]:
            cases = [str.title, str, str.lower] if votes["title"] > votes["given"] else [str]
        for at, label in enumerate(labels):
            if label.word in idle:
                forms = (case(label.word) for case in cases)
                word = next((form for form in forms if self._exactly(form) is not None), None)
                if word and self._exactly(word) != self.place(label):
                    labels[at] = label.changed(word, CAPITALS)
        return labels

    def _exactly(self, word: str) -> int | None:
        """The place of a word or a phrase, in this very case."""
        return self._index.get(word, self._index.get("_".join(self._spelling.parts(word))))

    def _usual_case(self, word: str) -> str:
        """'lower', unless the word is a name: missing in lower case, or far rarer so."""
        forms = {"given": word, "title": word.title(), "lower": word.lower()}
        places = {case: at for case, f in forms.items() if (at := self._exactly(f)) is not None}
        if "lower" in places:
            places["lower"] = places["lower"] // _FAR_RARER if self._is_ordered else -1
        return min(places, key=places.__getitem__, default="")

    def place(self, label: Label) -> int | None:
        """Where a label's word is. Dots and underscores may have stood for hyphens."""
        forms = [label.word, label.word.replace(" ", "-")] if label.changes else [label.text]
        return next((at for form in forms if form and (at := self._find(form)) is not None), None)

    def places_of_parts(self, label: Label) -> tuple[int, ...]:
        """Where each word of a phrase is, if all are there."""
        parts = [self._find(part) for part in self._spelling.parts(label.word)]
        places = tuple(at for at in parts if at is not None)
        return places if len(places) == len(parts) > 1 else ()


class MatchedItems:
    """Where some stimuli are in a space.

    With `compose`, a phrase that the space lacks is the mean of its words' unit vectors.
    """

    def __init__(self, space: Space, labels: Sequence[str], *, compose: bool = False) -> None:
        self.space, self.labels = space, list(labels)
        vocabulary = Vocabulary(space.words, space._rows, space.spelling)
        self.read = vocabulary.read(self.labels)
        self.rows: list[tuple[int, ...]] = []
        for label in self.read:
            if (row := vocabulary.place(label)) is not None:
                self.rows.append((row,))
            else:
                self.rows.append(vocabulary.places_of_parts(label) if compose else ())
        self.known = np.array([bool(rows) for rows in self.rows])

    @property
    def words(self) -> list[str]:
        """Each stimulus's word, its words joined by ` + `, or nothing."""
        return [" + ".join(self.space.words[row] for row in rows) for rows in self.rows]

    @property
    def composed(self) -> list[str]:
        """The stimuli that are means of words."""
        return [label for label, rows in zip(self.labels, self.rows, strict=True) if len(rows) > 1]

    def vectors(self, run: Space) -> Floats:
        """A unit vector for each stimulus, from the space or one of its runs; zeros if missing."""
        owners = [i for i, rows in enumerate(self.rows) for _ in rows]
        totals = np.zeros((len(self.rows), run.dims))
        np.add.at(totals, owners, unit_rows(run.take([r for rows in self.rows for r in rows])))
        return unit_rows(totals)

    def run_vectors(self) -> Floats:
        """Runs by stimuli by dimensions."""
        return np.array([self.vectors(run) for run in self.space.runs])

    def report_changes(self, context: str) -> None:
        """Say which labels had to be changed to find their words."""
        found = (label for label, rows in zip(self.read, self.rows, strict=True) if rows)
        if changes := describe_changes(found):
            warn(f"{context}: {changes}")

    def report(self, context: str) -> None:
        """Warn of the stimuli that are changed or composed, or that have a vector of zeros."""
        self.report_changes(context)
        if self.composed:
            warn(f"{context}: used the mean of their words for {listing(self.composed)}.")
        empty = np.any([~self.vectors(run).any(axis=1) for run in self.space.runs], axis=0)
        if zeros := [self.labels[i] for i in np.flatnonzero(empty & self.known)]:
            warn(f"{context}: these are all zeros, and their cosines count as 0: {listing(zeros)}.")
