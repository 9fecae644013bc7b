"""A test's items in several models, so that all are scored on those that they share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints
from connote.errors import ConnoteError, counted, listing, warn
from connote.evaluation.options import Setup
from connote.evaluation.results import Coverage, Results, Score
from connote.interpret.projection import Axes, axes_apart_from_items
from connote.judgments.features import Feature
from connote.judgments.kinds import Judgments
from connote.space.matching import MatchedItems, relabel
from connote.space.matrices.matrix import MatchedRows
from connote.space.model import Space
from connote.space.models import Model, match, pair_similarities


def only_spaces(models: Mapping[str, Model], test: str) -> dict[str, Space]:
    """The models of a test that needs vectors, none of which may be a matrix."""
    spaces = {name: model for name, model in models.items() if isinstance(model, Space)}
    if others := [name for name in models if name not in spaces]:
        raise ConnoteError(
            f"{test} is a test of vectors, and there are none in {listing(others)}: a matrix or a "
            "prediction has only the similarity of each pair. Give a space, or judgments of "
            "similarity."
        )
    return spaces


class SharedItems:
    """Where a test's items are in each of the `models`, and the `results` so far.

    `known` marks the items that every model has. A task calls `start`, adds its scores, and
    returns what `finish` gives. One that needs only `similarities` can score matrices too; one
    that needs vectors asks `matched` for them.
    """

    def __init__(self, spaces: Mapping[str, Model], test: Judgments, setup: Setup) -> None:
        self.test, self.ids, self.setup, self.results = test.name, test.ids, setup, Results()
        self._credit = test.credit
        self.own_labels = test.labels
        self.labels = labels = relabel(test.ids, test.labels, setup.items)
        self.models, compose = spaces, setup.scoring.compose
        self.found = {name: match(m, test.ids, labels, compose) for name, m in spaces.items()}
        self.known = np.all([matched.known for matched in self.found.values()], axis=0)
        absent = np.flatnonzero(~self.known).tolist()
        self.missing = list(dict.fromkeys(labels[i] or test.ids[i] for i in absent))

    @cached_property
    def matched(self) -> dict[str, MatchedItems]:
        """The items in each space, with their vectors. A matrix among the models is refused."""
        only_spaces(self.models, self.test)
        return {name: m for name, m in self.found.items() if isinstance(m, MatchedItems)}

    def similarities(self, name: str, pairs: Ints) -> Floats:
        """Each run's cosines or cells, with NaN for those that a model lacks.

        `pairs` are places in `ids`, of any shape that ends in 2. The result has runs, and then that
        shape less its last axis.
        """
        return pair_similarities(self.found[name], pairs)

    def has(self, name: str, pairs: Ints) -> Bools:
        """Which pairs one model has a similarity for."""
        if isinstance(found := self.found[name], MatchedRows):
            return np.all(np.isfinite(found.similarities(pairs)), axis=0)
        return found.known[pairs[..., 0]] & found.known[pairs[..., 1]]

    def scorable(self, pairs: Ints) -> Bools:
        """Which pairs every model has a similarity for. Warns of a matrix's empty cells."""
        usable = known = self.known[pairs].all(axis=-1)
        for name in self.found:
            has = self.has(name, pairs)
            if len(empty := np.unique(np.sort(pairs[known & ~has]), axis=0)):
                names = (f"{self.ids[a]}–{self.ids[b]}" for a, b in empty)
                warn(
                    f"{self.test}: left out {counted(len(empty), 'pair')} for which {name} has an "
                    f"empty cell: {listing(names, 4)}."
                )
            usable = usable & has
        return usable

    def start(self, usable: Bools, unit: str) -> None:
        """Say what is left out. `usable` has a place for each `unit`, such as a pair."""
        self.results.rows.setdefault("items", [])  # the first table, which `finish` fills
        alone = len(self.found) == 1
        where = f"not in {next(iter(self.found))}" if alone else "missing from at least one space"
        if self.missing:
            warn(
                f"{self.test}: left out {(~usable).sum():,} of {counted(len(usable), unit)}, for "
                f"{counted(len(self.missing), 'word')} {where}: {listing(self.missing)}."
                + ("" if alone else " All are scored on the items they share.")
            )
        for name, matched in self.found.items():
            matched.report(f"{self.test}, {name}")
            if isinstance(matched, MatchedRows) and matched.matrix.is_fitted:
                warn(
                    f"{self.test}: {name} was fitted to judgments of these items. If any are in "
                    "this test, the score is too high; its report has a cross-validated one."
                )
            works = matched.matrix.learned_from if isinstance(matched, MatchedRows) else ()
            if seen := [work for work in works if work.rpartition(" ")[0] in self._credit]:
                warn(
                    f"{self.test}: the weights of {name} were fitted to data from {seen[0]}, so "
                    "this score may flatter it. The manual gives scores on data that were left out."
                )

    def axes(
        self, features: Sequence[Feature], methods: Sequence[str]
    ) -> tuple[dict[tuple[str, str], Axes], Bools]:
        """Axes for each method and space, and which items stay. Those that do not are left out."""
        scoring = self.setup.scoring
        axes, stays = axes_apart_from_items(
            self.matched, features, methods, scoring.overlap, self.test, compose=scoring.compose
        )
        self.missing += [self.labels[i] for i in np.flatnonzero(self.known & ~stays)]
        self.known = self.known & stays
        for (_, name), space_axes in axes.items():
            key = {"space": name, "test": self.test}
            self.results.rows["endpoints"] += (key | row for row in space_axes.rows())
        return axes, stays

    def word_numbers(self) -> Ints:
        """A number for each item, which items share if they have one word in any space."""
        numbers = np.arange(len(self.ids))
        for matched in self.found.values():
            first: dict[tuple[int, ...], int] = {}
            for i, rows in enumerate(matched.rows):
                if rows and first.setdefault(rows, i) != i:
                    numbers[numbers == numbers[i]] = numbers[first[rows]]
        return numbers

    def coverage(self, name: str, n: int, total: int, own_n: int) -> Coverage:
        """For one space: all scored `n` units of a `total`, and it alone could score `own_n`."""
        composed = self.found[name].composed
        return Coverage(int(n), int(total - n), int(own_n), self.missing, composed)

    def add_share(
        self, name: str, metric: str, by_run: Floats, own: Floats, coverage: Coverage
    ) -> Score:
        """Record a metric from 0 to 1: each run's on the shared items, and on the space's own."""
        space = self.models[name]
        return self.results.add_score(
            name, space, self.test, metric, by_run, coverage, own=own, bounds=(0, 1)
        )

    def finish(self, cause: str) -> Results:
        """List each item's word, and warn that any undefined score is so for this `cause`."""
        self.results.rows["items"] += (
            {"space": name, "test": self.test, "item": item, "label": label}
            | {"word": word, "shared": shared}
            for name, matched in self.found.items()
            for item, label, word, shared in zip(
                self.ids, self.labels, matched.words, self.known.tolist(), strict=True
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
