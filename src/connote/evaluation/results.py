"""The tables that every kind of test returns."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from connote.compute.arrays import Floats
from connote.space.model import Space
from connote.space.models import Model
from connote.stats.uncertainty import holm, mean_interval

Row = Mapping[str, object]
"""A row of one of the minor tables, by column."""


class Coverage(NamedTuple):
    """How much of a test a score rests on, counted in its pairs, items or questions."""

    n: int
    left_out: int
    own_n: int
    """How many this space could score, whatever the others know."""
    missing: Sequence[str] = ()
    """The words for want of which some were left out."""
    composed: Sequence[str] = ()
    """The phrases that are means of their words."""


class Reliability(NamedTuple):
    """One rater against the rest, on average; and the most that a model of their mean can score."""

    reliability: float = np.nan
    ceiling: float = np.nan


@dataclass(kw_only=True)
class Score:
    """A row of the table `evaluation`: one space's score on one test, by one metric."""

    space: str
    test: str
    feature: str | None = None
    metric: str
    value: float
    low: float = np.nan
    high: float = np.nan
    interval: str = "none"
    n: int
    missing: list[str] = field(default_factory=list)
    left_out: int
    own_value: float
    own_n: int
    runs: int = 1
    composed: list[str] = field(default_factory=list)
    p: float = np.nan
    p_holm: float = np.nan
    method: str | None = None
    reliability: float = np.nan
    ceiling: float = np.nan
    share_of_reliability: float = np.nan
    share_of_ceiling: float = np.nan
    p_over: str | None = None
    p_items: float = np.nan

    def set_interval(self, over: str, ends: tuple[float, float]) -> None:
        """Give the score its 95% interval, and say what that ranges over."""
        self.low, self.high = ends
        self.interval = over

    def set_p(self, over: str, p: float) -> None:
        """Give the score its `p`, and say what that ranges over. One over items is kept too."""
        self.p, self.p_over = p, None if np.isnan(p) else over
        if over == "items":
            self.p_items = p

    def set_beside(self, people: Reliability, value: float) -> None:
        """Give people's agreement with one another, and a value's share of that."""
        self.reliability, self.ceiling = people
        shares = (value / bound if bound > 0 else np.nan for bound in people)
        self.share_of_reliability, self.share_of_ceiling = shares


SCORE_COLUMNS = tuple(column.name for column in fields(Score))


@dataclass
class Difference:
    """A row of the table `comparisons`: one score less another, and the test of that."""

    test: str
    feature: str | None
    metric: str
    space: str
    method: str | None
    versus: str
    versus_method: str | None
    difference: float
    over: str
    by: str
    low: float
    high: float
    se: float
    t: float
    df: float
    p: float
    p_holm: float = np.nan


class Results:
    """Scores, their differences, and the `rows` of other tables by name.

    Tables come in the order of `rows`, where an empty entry may keep the place of the first two.
    """

    def __init__(self) -> None:
        self.scores: list[Score] = []
        self.differences: list[Difference] = []
        self.rows: dict[str, list[Row]] = defaultdict(list)

    def _every_row(self) -> dict[str, list[Row]]:
        """Every table's rows, with the records among them as mappings."""
        scores, differences = map(vars, self.scores), map(vars, self.differences)
        return {**self.rows, "evaluation": [*scores], "comparisons": [*differences]}

    def table(self, name: str = "evaluation") -> pd.DataFrame:
        """One table; by default the scores, with a row for each space, test and metric."""
        columns = SCORE_COLUMNS if name == "evaluation" else None
        return pd.DataFrame(self._every_row().get(name, []), columns=columns)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has rows."""
        return {name: self.table(name) for name, rows in self._every_row().items() if rows}

    def to_json(self) -> str:
        """The results as text, for a cache."""
        return json.dumps(self._every_row(), default=lambda number: number.item())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The results that `to_json` wrote."""
        results, tables = cls(), json.loads(text)
        results.scores = [Score(**row) for row in tables["evaluation"]]
        results.differences = [Difference(**row) for row in tables["comparisons"]]
        results.rows.update(tables, evaluation=[], comparisons=[])
        return results

    def extend(self, others: Iterable["Results"]) -> Self:
        """Add other results to these."""
        for other in others:
            self.scores += other.scores
            self.differences += other.differences
            for table, rows in other.rows.items():
                self.rows[table] += rows
        return self

    def correct_p(self) -> Self:
        """Give one test's rows a `p_holm`, over those of the same metric and resampling."""
        families: dict[tuple[str, str], list[Score | Difference]] = defaultdict(list)
        for score in self.scores:
            families[score.metric, ""].append(score)
        for difference in self.differences:
            families[difference.metric, difference.over].append(difference)
        for family in families.values():
            for row, p in zip(family, holm(np.array([row.p for row in family])), strict=True):
                row.p_holm = float(p)
        return self

    def add_score(
        self,
        name: str,
        space: Model,
        test: str,
        metric: str,
        by_run: Floats,
        coverage: Coverage,
        *,
        own: Floats | None = None,
        bounds: tuple[float, float] = (-1, 1),
        feature: str | None = None,
        method: str | None = None,
    ) -> Score:
        """Record the mean of the runs' scores with its interval over seeds, and each run's own.

        `own` is each run's score on all that this space knows, where that is more than is shared.
        `bounds` are the least and the most that the metric can be.
        """
        own = by_run if own is None else own
        score = Score(
            space=name,
            test=test,
            feature=feature,
            metric=metric,
            value=float(by_run.mean()),
            n=coverage.n,
            missing=list(coverage.missing),
            left_out=coverage.left_out,
            own_value=float(own.mean()),
            own_n=coverage.own_n,
            runs=len(by_run),
            composed=list(coverage.composed),
            method=method,
        )
        ends = mean_interval(by_run, *bounds)
        score.set_interval("none" if np.isnan(ends[0]) else "seeds", ends)
        self.scores.append(score)
        self.rows.setdefault("evaluation", [])
        key: Row = {"space": name, "test": test, "feature": feature, "metric": metric}
        seeds = [run.seed for run in space.runs] if isinstance(space, Space) else []
        for i in range(len(seeds or by_run)):
            scores = {"score": by_run[i], "own_score": own[i]}
            seed = seeds[i] if seeds else None
            self.rows["runs"].append({**key, "run": i, "seed": seed, **scores, "method": method})
        return score
