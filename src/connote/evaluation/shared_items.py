"""A test's items in several spaces, so that all are scored on those that they share."""

from collections.abc import Mapping, Sequence

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints
from connote.errors import counted, listing, warn
from connote.evaluation.options import Setup
from connote.evaluation.results import Coverage, Results, Score
from connote.interpret.projection import Axes, axes_apart_from_items
from connote.judgments.features import Feature
from connote.judgments.kinds import Judgments
from connote.space.matching import MatchedItems, relabel
from connote.space.model import Space


class SharedItems:
    """Where a test's items are in each space, and the `results` so far.

    `known` marks the items that every space has. A task calls `start`, adds its scores, and
    returns what `finish` gives.
    """

    def __init__(self, spaces: Mapping[str, Space], test: Judgments, setup: Setup) -> None:
        self.test, self.ids, self.setup, self.results = test.name, test.ids, setup, Results()
        self._labels = labels = relabel(test.ids, test.labels, setup.items)
        self.matched = {
            name: MatchedItems(space, labels, compose=setup.scoring.compose)
            for name, space in spaces.items()
        }
        self.known = np.all([matched.known for matched in self.matched.values()], axis=0)
        absent = np.flatnonzero(~self.known).tolist()
        self.missing = list(dict.fromkeys(labels[i] or test.ids[i] for i in absent))

    def start(self, usable: Bools, unit: str) -> None:
        """Say what is left out. `usable` has a place for each `unit`, such as a pair."""
        self.results.rows.setdefault("items", [])  # the first table, which `finish` fills
        alone = len(self.matched) == 1
        where = f"not in {next(iter(self.matched))}" if alone else "missing from at least one space"
        if self.missing:
            warn(
                f"{self.test}: left out {(~usable).sum():,} of {counted(len(usable), unit)}, for "
                f"{counted(len(self.missing), 'word')} {where}: {listing(self.missing)}."
                + ("" if alone else " All are scored on the items they share.")
            )
        for name, matched in self.matched.items():
            matched.report(f"{self.test}, {name}")

    def axes(
        self, features: Sequence[Feature], methods: Sequence[str]
    ) -> tuple[dict[tuple[str, str], Axes], Bools]:
        """Axes for each method and space, and which items stay. Those that do not are left out."""
        scoring = self.setup.scoring
        axes, stays = axes_apart_from_items(
            self.matched, features, methods, scoring.overlap, self.test, compose=scoring.compose
        )
        self.missing += [self._labels[i] for i in np.flatnonzero(self.known & ~stays)]
        self.known = self.known & stays
        for (_, name), space_axes in axes.items():
            key = {"space": name, "test": self.test}
            self.results.rows["endpoints"] += (key | row for row in space_axes.rows())
        return axes, stays

    def word_numbers(self) -> Ints:
        """A number for each item, which items share if they have one word in any space."""
        numbers = np.arange(len(self.ids))
        for matched in self.matched.values():
            first: dict[tuple[int, ...], int] = {}
            for i, rows in enumerate(matched.rows):
                if rows and first.setdefault(rows, i) != i:
                    numbers[numbers == numbers[i]] = numbers[first[rows]]
        return numbers

    def coverage(self, name: str, n: int, total: int, own_n: int) -> Coverage:
        """For one space: all scored `n` units of a `total`, and it alone could score `own_n`."""
        composed = self.matched[name].composed
        return Coverage(int(n), int(total - n), int(own_n), self.missing, composed)

    def add_share(
        self, name: str, metric: str, by_run: Floats, own: Floats, coverage: Coverage
    ) -> Score:
        """Record a metric from 0 to 1: each run's on the shared items, and on the space's own."""
        space = self.matched[name].space
        return self.results.add_score(
            name, space, self.test, metric, by_run, coverage, own=own, bounds=(0, 1)
        )

    def finish(self, cause: str) -> Results:
        """List each item's word, and warn that any undefined score is so for this `cause`."""
        self.results.rows["items"] += (
            {"space": name, "test": self.test, "item": item, "label": label}
            | {"word": word, "shared": shared}
            for name, matched in self.matched.items()
            for item, label, word, shared in zip(
                self.ids, self._labels, matched.words, self.known.tolist(), strict=True
            )
        )
        undefined = [
            f"{score.space} ({score.feature}, {score.method})" if score.feature else score.space
            for score in self.results.scores
            if np.isnan(score.value)
        ]
        if undefined:
            warn(f"{self.test}: no score for {listing(dict.fromkeys(undefined))}, because {cause}.")
        return self.results
