"""Several spaces set against one test, on the items that they share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from connote.analysis.results import Results
from connote.analysis.stimuli import Stimuli, relabel
from connote.ground.errors import check_whole, counted, listing, warn
from connote.human.loading import Judgments
from connote.space.model import Space


@dataclass(frozen=True)
class Scoring:
    """How to score: which words stand for items, and the settings of tests that have any."""

    items: Mapping[str, str] = field(default_factory=dict)
    compose: bool = False
    voxels: int = 500
    permutations: int = 0
    seed: int = 0
    threads: int = 1
    progress: bool = False

    def __post_init__(self) -> None:
        check_whole("voxels", self.voxels, 2)
        check_whole("permutations", self.permutations, 0)
        check_whole("seed", self.seed, 0)


class Comparison:
    """Where a test's items are in each space. `known` marks those that every space has."""

    def __init__(self, spaces: Mapping[str, Space], test: Judgments, scoring: Scoring) -> None:
        self.test, self.ids = test.name, test.ids
        labels = relabel(test.ids, test.labels, scoring.items)
        self.found = {n: Stimuli(s, labels, compose=scoring.compose) for n, s in spaces.items()}
        self.known = np.all([stimuli.known for stimuli in self.found.values()], axis=0)
        absent = np.flatnonzero(~self.known)
        self.missing = list(dict.fromkeys(labels[i] or test.ids[i] for i in absent))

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

    def finish(self, results: Results, cause: str) -> Results:
        """Say why any score is undefined."""
        if undefined := [row["space"] for row in results.score_rows if np.isnan(row["value"])]:
            warn(f"{self.test}: no score for {listing(dict.fromkeys(undefined))}, because {cause}.")
        return results
