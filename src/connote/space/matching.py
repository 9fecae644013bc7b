"""Stimuli matched to the words of a space."""

from collections.abc import Mapping, Sequence

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import listing, warn
from connote.io.labels import describe_changes
from connote.space.model import Space, unit_rows
from connote.space.tuned import general_part, is_tuned, note_untuned
from connote.space.vocabulary import Vocabulary as Vocabulary


def relabel(ids: Sequence[str], labels: Sequence[str], items: Mapping[str, str]) -> list[str]:
    """The labels, overridden where `items` names an item by its id, or else by its label."""
    folded = {key.lower(): word for key, word in items.items()}
    return [
        items.get(key, folded.get(key.lower(), folded.get(label.lower(), label)))
        for key, label in zip(ids, labels, strict=True)
    ]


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
        """A unit vector for each stimulus, from the space or one of its runs; zeros if missing.

        In a tuned space, a mean of words goes without its general part, as the stimuli do, and so
        is shorter. Its products with the stimuli stay, and other means do not seem alike by it.
        """
        owners = [i for i, rows in enumerate(self.rows) for _ in rows]
        totals = np.zeros((len(self.rows), run.dims))
        np.add.at(totals, owners, unit_rows(run.take([r for rows in self.rows for r in rows])))
        vectors = unit_rows(totals)
        if is_tuned(self.space.manifest):
            is_mean = np.array([len(rows) > 1 for rows in self.rows], bool)
            vectors[is_mean, general_part(self.space.manifest, run.dims)] = 0
        return vectors

    def run_vectors(self) -> Floats:
        """Runs by stimuli by dimensions."""
        return np.array([self.vectors(run) for run in self.space.runs])

    def report_changes(self, context: str) -> None:
        """Say which labels had to be changed to find their words."""
        found = (label for label, rows in zip(self.read, self.rows, strict=True) if rows)
        if changes := describe_changes(found):
            warn(f"{context}: {changes}")

    def report(self, context: str) -> None:
        """Warn of the stimuli that are changed, composed, not tuned to, or all zeros."""
        self.report_changes(context)
        note_untuned(self.space.manifest, self.words, context)
        if self.composed:
            warn(f"{context}: used the mean of their words for {listing(self.composed)}.")
        empty = np.any([~self.vectors(run).any(axis=1) for run in self.space.runs], axis=0)
        if zeros := [self.labels[i] for i in np.flatnonzero(empty & self.known)]:
            warn(f"{context}: these are all zeros, and their cosines count as 0: {listing(zeros)}.")
