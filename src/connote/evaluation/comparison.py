"""Several spaces set against one test, on the items that they share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connote.errors import check_choice, check_real, check_whole, counted, listing, warn
from connote.evaluation.raters import RULES
from connote.evaluation.results import Results
from connote.evaluation.tasks.regression.fitter import SOLVERS
from connote.interpret.projection import OVERLAPS
from connote.judgments.features import METHODS, Feature
from connote.judgments.kinds import Judgments
from connote.space.matching import MatchedItems, relabel
from connote.space.model import Space
from connote.stats.correlations import CORRELATIONS
from connote.stats.uncertainty import SCHEMES

INTERVALS = ("seeds", *SCHEMES)


@dataclass(frozen=True)
class Scoring:
    """How to score: which words stand for items, and the settings of tests that have any.

    With `tables`, every kind of interval, the comparisons and the long tables are made too.
    `metric` limits resampling to one correlation. `crossed` pairs of spaces are always compared.
    """

    items: Mapping[str, str] = field(default_factory=dict)
    compose: bool = False
    voxels: int = 500
    permutations: int = 0
    seed: int = 0
    threads: int = 1
    progress: bool = False
    clean: str = "constant"
    interval: str = "seeds"
    draws: int = 1000
    tables: bool = False
    metric: str | None = None
    features: tuple[Feature, ...] = ()
    methods: tuple[str, ...] = ()
    overlap: str = "items"
    rsa: bool = False
    covariates: Mapping[str, Any] = field(default_factory=dict)
    crossed: tuple[tuple[str, ...], ...] = ()
    solver: str = "nonnegative"
    penalty: float | None = None

    def __post_init__(self) -> None:
        check_whole("voxels", self.voxels, 2)
        check_whole("permutations", self.permutations, 0)
        check_whole("seed", self.seed, 0)
        check_whole("draws", self.draws, 100 if self.draws else 0)
        check_choice("rule for cleaning", self.clean, RULES)
        check_choice("interval", self.interval, INTERVALS)
        check_choice("overlap", self.overlap, OVERLAPS)
        check_choice("solver", self.solver, SOLVERS)
        check_choice("metric", self.metric or "pearson", CORRELATIONS)
        check_real("penalty", self.penalty or 0, 0)
        for method in self.methods:
            check_choice("method", method, (*METHODS, "proposed"))


class Comparison:
    """Where a test's items are in each space. `known` marks those that every space has."""

    def __init__(self, spaces: Mapping[str, Space], test: Judgments, scoring: Scoring) -> None:
        self.test, self.ids = test.name, test.ids
        labels = relabel(test.ids, test.labels, scoring.items)
        self.found = {
            n: MatchedItems(s, labels, compose=scoring.compose) for n, s in spaces.items()
        }
        self.known = np.all([stimuli.known for stimuli in self.found.values()], axis=0)
        absent = np.flatnonzero(~self.known)
        self.missing = list(dict.fromkeys(labels[i] or test.ids[int(i)] for i in absent))

    def start(self, lost: int, total: int, unit: str) -> Results:
        """Say what is left out, and begin the results with each item's word."""
        alone = len(self.found) == 1
        where = f"not in {next(iter(self.found))}" if alone else "missing from at least one space"
        if self.missing:
            warn(
                f"{self.test}: left out {lost:,} of {counted(total, unit)}, for "
                f"{counted(len(self.missing), 'word')} {where}: {listing(self.missing)}."
                + ("" if alone else " All are scored on the items they share.")
            )
        results = Results()
        for name, stimuli in self.found.items():
            stimuli.report(f"{self.test}, {name}")
            results.add_items(name, self.test, self.ids, stimuli, self.known)
        return results

    def leave_out(self, items: NDArray[np.bool_], results: Results) -> None:
        """Take some more items out of the comparison."""
        labels = next(iter(self.found.values())).labels
        self.missing += [labels[i] for i in np.flatnonzero(items & self.known)]
        self.known = self.known & ~items
        for row, shared in zip(results.rows["items"], cycle(self.known.tolist())):
            row["shared"] = shared

    def words(self) -> NDArray[np.int64]:
        """A number for each item, which items share if they have one word in any space."""
        numbers = np.arange(len(self.ids))
        for stimuli in self.found.values():
            first: dict[tuple[int, ...], int] = {}
            for i, rows in enumerate(stimuli.rows):
                if rows and first.setdefault(rows, i) != i:
                    numbers[numbers == numbers[i]] = numbers[first[rows]]
        return numbers

    def finish(self, results: Results, cause: str) -> Results:
        """Say why any score is undefined."""
        undefined = [
            f"{row['space']} ({row['feature']}, {row['method']})"
            if row["feature"]
            else row["space"]
            for row in results.score_rows
            if np.isnan(row["value"])
        ]
        if undefined:
            warn(f"{self.test}: no score for {listing(dict.fromkeys(undefined))}, because {cause}.")
        return results
