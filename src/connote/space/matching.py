"""Stimuli matched to the words of a space."""

from collections.abc import Mapping, Sequence

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import listing, warn
from connote.space.model import Space, unit_rows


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
        self.rows = [self._find(label, compose) for label in labels]
        self.known = np.array([bool(rows) for rows in self.rows])

    def _find(self, label: str, compose: bool) -> tuple[int, ...]:
        """A stimulus's row, the rows of its words if it is composed, or none."""
        if label and (row := self.space.find(label)) is not None:
            return (row,)
        parts = [self.space.find(part) for part in self.space.spelling.parts(label)]
        rows = tuple(row for row in parts if row is not None)
        return rows if compose and len(rows) == len(parts) > 1 else ()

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

    def report(self, context: str) -> None:
        """Warn of the stimuli that are composed, or that have a vector of zeros."""
        if self.composed:
            warn(f"{context}: used the mean of their words for {listing(self.composed)}.")
        empty = np.any([~self.vectors(run).any(axis=1) for run in self.space.runs], axis=0)
        if zeros := [self.labels[i] for i in np.flatnonzero(empty & self.known)]:
            warn(f"{context}: these are all zeros, and their cosines count as 0: {listing(zeros)}.")
