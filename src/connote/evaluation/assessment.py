"""Predictions set against ratings: their scores, intervals and differences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from connote.errors import warn
from connote.evaluation.comparison import Scoring
from connote.evaluation.raters import reliability
from connote.evaluation.results import Results, Row
from connote.space.model import Space
from connote.stats.correlations import CORRELATIONS, Floats, mean_interval
from connote.stats.resampling import Draws, Sample, correlations
from connote.stats.uncertainty import (
    SCHEMES,
    Estimate,
    fisher,
    from_draws,
    permutation_p,
    seed_difference,
)

FEWEST_ITEMS = 5
"""Below this, a bootstrap over items says nothing."""

_MOST_SPACES_IN_ALL_PAIRS = 8
_VALUES_AT_ONCE = 1 << 19


@dataclass
class Candidate:
    """One space's way of predicting the ratings.

    `predict` gives draws by runs by units, where one row may stand for all draws. If it gives
    several for the sample as it is, they are repeats whose scores are averaged. `own` is each
    metric's scores on all that this space knows, and `facts` are further columns.
    """

    name: str
    space: Space
    method: str
    predict: Callable[[Draws], Floats]
    facts: Row
    own: dict[str, Floats] = field(default_factory=dict)
    resampled: bool = True

    @property
    def key(self) -> Row:
        """The columns that name it."""
        return {"space": self.name, "method": self.method}


def contrasts(
    candidates: Sequence[Candidate], crossed: Sequence[Sequence[str]] = ()
) -> list[tuple[int, int]]:
    """Which to compare: spaces under the first method, and each space's first method with the rest.

    Of many spaces, only the first is compared with the others, and the `crossed` pairs.
    """
    leads = [i for i, found in enumerate(candidates) if found.method == candidates[0].method]
    pairs = list(combinations(leads, 2))
    if len(leads) > _MOST_SPACES_IN_ALL_PAIRS:
        wanted = [set(names) for names in crossed]
        pairs = [
            (a, b) for a, b in pairs if not a or {candidates[a].name, candidates[b].name} in wanted
        ]
    return pairs + [
        (lead, i)
        for lead in leads
        for i, found in enumerate(candidates)
        if found.name == candidates[lead].name and i != lead
    ]


class Assessment:
    """Scores candidates on one sample. All meet the same draws, so their differences are paired."""

    def __init__(
        self,
        test: str,
        feature: str | None,
        sample: Sample,
        candidates: Sequence[Candidate],
        scoring: Scoring,
    ) -> None:
        self.key: Row = {"test": test, "feature": feature}
        self.sample, self.candidates, self.scoring = sample, candidates, scoring
        self.predictions = [candidate.predict(sample.whole) for candidate in candidates]
        self._metrics = (scoring.metric,) if scoring.metric else tuple(CORRELATIONS)
        widest = max(found[0].size for found in self.predictions)
        self._step = max(1, _VALUES_AT_ONCE // max(widest, 1))
        self._sizes = self._resampled_sizes()
        self._draws = {
            over: self._scores(sample.bootstrap(over, scoring.draws, scoring.seed, self._step))
            for over in self._sizes
        }
        count = scoring.permutations if len(sample.units) >= 3 else 0
        self._shuffled = self._scores(sample.permutations(count, scoring.seed, self._step))

    def _resampled_sizes(self) -> dict[str, int]:
        """The schemes that are wanted and possible, and how many things each draws."""
        sample, wanted = self.sample, self.scoring.interval
        items, raters = len(sample.distinct), len(sample.raters)
        enough = len(sample.units) >= 3 and self.scoring.draws > 0
        allowed = {
            "pairs": len(sample.units) * (sample.units.shape[1] == 2),
            "items": items * (items >= FEWEST_ITEMS),
            "raters": raters * (raters >= 3),
            "items+raters": items * (items >= FEWEST_ITEMS and raters >= 3),
        }
        sizes = {over: size for over, size in allowed.items() if size and enough}
        if wanted in SCHEMES and wanted not in sizes:
            place = ", ".join(filter(None, self.key.values()))
            warn(
                f"{place}: no interval over {wanted}. That needs draws, pairs for `pairs`, "
                f"{FEWEST_ITEMS} items for `items` and 3 raters for `raters`; there are {items} "
                f"items and {raters} raters."
            )
        needed = SCHEMES if self.scoring.tables else (wanted, "pairs" * ("items" in wanted))
        return {over: size for over, size in sizes.items() if over in needed}

    def _scores(self, batches: Iterator[Draws]) -> dict[tuple[int, str], Floats]:
        """For each candidate and metric, each draw's mean over runs."""
        found: dict[tuple[int, str], list[Floats]] = {}
        for draws in batches:
            for i, candidate in enumerate(self.candidates):
                if candidate.resampled:
                    predictions = candidate.predict(draws)
                    for metric in self._metrics:
                        scores = correlations(predictions, draws.targets, draws.weights, metric)
                        found.setdefault((i, metric), []).append(scores.mean(axis=1))
        return {key: np.concatenate(parts) for key, parts in found.items()}

    def _drawn(self, i: int, metric: str) -> dict[str, Floats]:
        return {
            over: found[i, metric] for over, found in self._draws.items() if (i, metric) in found
        }

    def record(self, results: Results) -> None:
        """Add the scores, and the tables of intervals and comparisons."""
        people = self.sample.whole.targets[0]
        runs = {
            metric: [correlate(found, people).mean(axis=0) for found in self.predictions]
            for metric, correlate in CORRELATIONS.items()
        }
        yardsticks = {m: reliability(self.sample, m, self.scoring.seed) for m in CORRELATIONS}
        for i, candidate in enumerate(self.candidates):
            for metric, scores in runs.items():
                value = float(scores[i].mean())
                intervals = self._intervals(i, metric, scores[i])
                facts = candidate.facts | yardsticks[metric].beside(value)
                if self.scoring.interval != "seeds" and candidate.resampled:
                    low, high = intervals.get(self.scoring.interval, (np.nan, np.nan))
                    over = "none" if np.isnan(low) else self.scoring.interval
                    facts |= {"low": low, "high": high, "interval": over}
                if (i, metric) in self._shuffled:
                    facts["p"] = permutation_p(value, self._shuffled[i, metric])
                results.add_score(
                    candidate.name,
                    self.key["test"],
                    metric,
                    candidate.space,
                    shared=scores[i],
                    own=candidate.own.get(metric),
                    feature=self.key["feature"],
                    method=candidate.method,
                    **facts,
                )
                key = candidate.key | self.key | {"metric": metric, "value": value}
                rows = (key | {"over": o, "low": a, "high": b} for o, (a, b) in intervals.items())
                results.add_rows("intervals", rows)
        for metric in self._metrics if self.scoring.tables else ():
            results.add_rows("comparisons", self._comparisons(metric, runs[metric]))
            results.add_rows("bootstrap", self._histograms(metric))

    def _intervals(self, i: int, metric: str, runs: Floats) -> dict[str, tuple[float, float]]:
        if np.isnan(runs).any():
            return {}
        intervals = {"seeds": mean_interval(runs)} if len(runs) > 1 else {}
        draws = {over: fisher(found) for over, found in self._drawn(i, metric).items()}
        value = float(runs.mean())
        for over in draws:
            if found := from_draws(float(fisher(runs.mean())), draws, over, self._sizes[over]):
                low, high = np.tanh(found.interval).tolist()
                intervals[over] = min(low, value), max(high, value)
            elif over == self.scoring.interval:
                place = ", ".join(
                    filter(None, [*self.key.values(), self.candidates[i].name, metric])
                )
                warn(f"{place}: no interval over {over}, as most draws have too few items to fit.")
        return intervals

    def _comparisons(self, metric: str, runs: list[Floats]) -> Iterator[Row]:
        for a, b in contrasts(self.candidates, self.scoring.crossed):
            difference = float(runs[a].mean() - runs[b].mean())
            if np.isnan(difference):
                continue
            tests: dict[str, tuple[str, Estimate] | None] = {
                "seeds": seed_difference(runs[a], runs[b])
            }
            first, second = self._drawn(a, metric), self._drawn(b, metric)
            draws = {over: first[over] - second[over] for over in first if over in second}
            for over in draws:
                found = from_draws(difference, draws, over, self._sizes[over])
                tests[over] = ("bootstrap", found) if found else None
            for over, test in tests.items():
                if test:
                    sides = self.candidates[a], self.candidates[b]
                    yield comparison_row(self.key, metric, *sides, over, *test)

    def _histograms(self, metric: str) -> Iterator[Row]:
        """The distribution over pairs, as in Supplementary Figures 3 and 4 of Iordan et al."""
        leads = [i for i, c in enumerate(self.candidates) if c.method == "cosine"]
        for i in leads if len(leads) == len(self.candidates) <= _MOST_SPACES_IN_ALL_PAIRS else ():
            draws = self._drawn(i, metric).get("pairs", np.zeros(0))
            steps, counts = np.unique(np.round(draws[np.isfinite(draws)] * 50), return_counts=True)
            for step, count in zip(steps.tolist(), counts.tolist(), strict=True):
                key = {"space": self.candidates[i].name, "test": self.key["test"], "metric": metric}
                yield key | {"at": step / 50, "draws": count}


def comparison_row(
    key: Row, metric: str, first: Candidate, second: Candidate, over: str, by: str, found: Estimate
) -> Row:
    """A row of the table of comparisons."""
    versus = {"versus": second.name, "versus_method": second.method}
    how = {"difference": found.value, "over": over, "by": by}
    return key | {"metric": metric} | first.key | versus | how | found.test()
