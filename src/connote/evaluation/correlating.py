"""Predictions correlated with ratings: their scores, intervals and differences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import warn
from connote.evaluation.long_tables import add_long_tables
from connote.evaluation.raters import reliability
from connote.evaluation.results import Coverage, Difference, Row, Score
from connote.evaluation.shared_items import SharedItems
from connote.stats.correlations import CORRELATIONS, mean_interval
from connote.stats.resampling import Draws, Sample, correlations
from connote.stats.uncertainty import (
    SCHEMES,
    Estimate,
    fisher,
    from_draws,
    permutation_p,
    seed_difference,
)

METRICS = {
    "pearson": "Pearson r with people's ratings",
    "spearman": "Spearman ρ with people's ratings",
}
"""The metrics of a task that correlates, and their axis labels."""

FEWEST_ITEMS = 5
"""Below this, a bootstrap over items says nothing."""

_MOST_SPACES_IN_ALL_PAIRS = 8
_VALUES_AT_ONCE = 1 << 19


@dataclass
class Predictor:
    """One space's way of predicting the ratings.

    `predict` gives draws by runs by units, where one row may stand for all draws. If it gives
    several for the sample as it is, they are repeats whose scores are averaged. `own` is each
    metric's scores on all that this space knows.
    """

    space: str
    method: str
    predict: Callable[[Draws], Floats]
    coverage: Coverage
    own: dict[str, Floats] = field(default_factory=dict)
    resampled: bool = True


def contrasts(
    predictors: Sequence[Predictor], crossed: Sequence[Sequence[str]] = ()
) -> list[tuple[int, int]]:
    """Which to compare: spaces under the first method, and each space's first method with the rest.

    Of many spaces, only the first is compared with the others, and the `crossed` pairs.
    """
    spaces = [predictor.space for predictor in predictors]
    leads = [i for i, each in enumerate(predictors) if each.method == predictors[0].method]
    pairs = list(combinations(leads, 2))
    if len(leads) > _MOST_SPACES_IN_ALL_PAIRS:
        wanted = [set(names) for names in crossed]
        pairs = [(a, b) for a, b in pairs if not a or {spaces[a], spaces[b]} in wanted]
    return pairs + [
        (a, b) for a in leads for b, s in enumerate(spaces) if s == spaces[a] and a != b
    ]


class Correlator:
    """Scores predictors on one sample. All meet the same draws, so their differences are paired."""

    def __init__(
        self,
        shared: SharedItems,
        sample: Sample,
        predictors: Sequence[Predictor],
        feature: str | None = None,
    ) -> None:
        self.shared, self.sample, self.predictors, self.feature = (
            shared,
            sample,
            predictors,
            feature,
        )
        self.key: Row = {"test": shared.test, "feature": feature}
        self.predictions = [predictor.predict(sample.whole) for predictor in predictors]
        self._place = f"{shared.test}, {feature}" if feature else shared.test
        self._scoring = scoring = shared.setup.scoring
        self._metrics = (shared.setup.metric,) if shared.setup.metric else tuple(CORRELATIONS)
        widest = max(predictions[0].size for predictions in self.predictions)
        step = max(1, _VALUES_AT_ONCE // max(widest, 1))
        self._sizes = self._resampled_sizes()
        self._draws = {
            over: self._scores(sample.bootstrap(over, scoring.draws, scoring.seed, step))
            for over in self._sizes
        }
        count = scoring.permutations if len(sample.units) >= 3 else 0
        self._shuffled = self._scores(sample.permutations(count, scoring.seed, step))

    def _resampled_sizes(self) -> dict[str, int]:
        """The schemes that are wanted and possible, and how many things each draws."""
        sample, wanted = self.sample, self._scoring.interval
        items, raters = len(sample.distinct), len(sample.raters)
        enough = len(sample.units) >= 3 and self._scoring.draws > 0
        possible = {
            "pairs": len(sample.units) if sample.units.shape[1] == 2 else 0,
            "items": items if items >= FEWEST_ITEMS else 0,
            "raters": raters if raters >= 3 else 0,
            "items+raters": items if items >= FEWEST_ITEMS and raters >= 3 else 0,
        }
        sizes = {over: size for over, size in possible.items() if size and enough}
        if wanted in SCHEMES and wanted not in sizes:
            warn(
                f"{self._place}: no interval over {wanted}. That needs draws, pairs for 'pairs', "
                f"{FEWEST_ITEMS} items for 'items' and 3 raters for 'raters'; there are {items} "
                f"items and {raters} raters."
            )
        needed = [wanted, "pairs"] if "items" in wanted else [wanted]
        return {o: size for o, size in sizes.items() if self.shared.setup.tables or o in needed}

    def _scores(self, batches: Iterator[Draws]) -> dict[tuple[int, str], Floats]:
        """For each predictor and metric, each draw's mean over runs."""
        parts: dict[tuple[int, str], list[Floats]] = {}
        for draws in batches:
            for i, predictor in enumerate(self.predictors):
                if predictor.resampled:
                    predictions = predictor.predict(draws)
                    for metric in self._metrics:
                        scores = correlations(predictions, draws.targets, draws.weights, metric)
                        parts.setdefault((i, metric), []).append(scores.mean(axis=1))
        return {key: np.concatenate(batches) for key, batches in parts.items()}

    def _drawn(self, i: int, metric: str) -> dict[str, Floats]:
        """One predictor's score in each draw, for each scheme that resampled it."""
        return {o: scores[i, metric] for o, scores in self._draws.items() if (i, metric) in scores}

    def add_score(self, predictor: Predictor, metric: str, by_run: Floats) -> Score:
        """Record a predictor's score."""
        return self.shared.results.add_score(
            predictor.space,
            self.shared.matched[predictor.space].space,
            self.shared.test,
            metric,
            by_run,
            predictor.coverage,
            own=predictor.own.get(metric),
            feature=self.feature,
            method=predictor.method,
        )

    def add_difference(
        self, metric: str, first: Predictor, second: Predictor, over: str, by: str, lead: Estimate
    ) -> None:
        """Record the first predictor's `lead`, what that was tested `over`, and `by` which test."""
        sides = first.space, first.method, second.space, second.method
        self.shared.results.differences.append(
            Difference(
                self.shared.test, self.feature, metric, *sides, lead.value, over, by, *lead.test()
            )
        )

    def record(self) -> None:
        """Add the scores and their intervals, and any other tables that are wanted."""
        results, wanted = self.shared.results, self._scoring.interval
        people = self.sample.whole.targets[0]
        runs = {
            metric: [correlate(values, people).mean(axis=0) for values in self.predictions]
            for metric, correlate in CORRELATIONS.items()
        }
        agreement = {m: reliability(self.sample, m, self._scoring.seed) for m in CORRELATIONS}
        keys = [{"space": each.space, "method": each.method} for each in self.predictors]
        for i, predictor in enumerate(self.predictors):
            for metric, scores in runs.items():
                score = self.add_score(predictor, metric, scores[i])
                score.set_beside(agreement[metric], score.value)
                intervals = self._intervals(i, metric, scores[i])
                if wanted != "seeds" and predictor.resampled:
                    ends = intervals.get(wanted, (np.nan, np.nan))
                    score.set_interval("none" if np.isnan(ends[0]) else wanted, ends)
                if (i, metric) in self._shuffled:
                    score.p = permutation_p(score.value, self._shuffled[i, metric])
                key = {**keys[i], **self.key, "metric": metric, "value": score.value}
                results.rows["intervals"] += (
                    key | {"over": over, "low": low, "high": high}
                    for over, (low, high) in intervals.items()
                )
        if self.shared.setup.tables:
            results.rows.setdefault("comparisons", [])
            for metric in self._metrics:
                self._compare(metric, runs[metric])
                results.rows["bootstrap"] += self._histograms(metric)
            predictions = zip(keys, self.predictions, strict=True)
            add_long_tables(results, self.key, self.sample, self.shared.ids, predictions)

    def _intervals(self, i: int, metric: str, runs: Floats) -> dict[str, tuple[float, float]]:
        """One predictor's 95% intervals, by what each ranges over."""
        if np.isnan(runs).any():
            return {}
        intervals = {"seeds": mean_interval(runs)} if len(runs) > 1 else {}
        draws = {over: fisher(scores) for over, scores in self._drawn(i, metric).items()}
        value = float(runs.mean())
        for over in draws:
            if z := from_draws(float(fisher(runs.mean())), draws, over, self._sizes[over]):
                low, high = np.tanh(z.interval).tolist()
                intervals[over] = min(low, value), max(high, value)
            elif over == self._scoring.interval:
                place = f"{self._place}, {self.predictors[i].space}, {metric}"
                warn(f"{place}: no interval over {over}, as most draws have too few items to fit.")
        return intervals

    def _compare(self, metric: str, runs: list[Floats]) -> None:
        """Test each difference between predictors, over seeds and by each bootstrap."""
        for a, b in contrasts(self.predictors, self.shared.setup.crossed):
            if np.isnan(difference := float(runs[a].mean() - runs[b].mean())):
                continue
            sides = self.predictors[a], self.predictors[b]
            if over_seeds := seed_difference(runs[a], runs[b]):
                self.add_difference(metric, *sides, "seeds", *over_seeds)
            first, second = self._drawn(a, metric), self._drawn(b, metric)
            draws = {over: first[over] - second[over] for over in first if over in second}
            for over in draws:
                if lead := from_draws(difference, draws, over, self._sizes[over]):
                    self.add_difference(metric, *sides, over, "bootstrap", lead)

    def _histograms(self, metric: str) -> Iterator[Row]:
        """The distribution over pairs, as in Supplementary Figures 3 and 4 of Iordan et al."""
        methods = {predictor.method for predictor in self.predictors}
        if methods != {"cosine"} or len(self.predictors) > _MOST_SPACES_IN_ALL_PAIRS:
            return
        for i, predictor in enumerate(self.predictors):
            draws = self._drawn(i, metric).get("pairs", np.zeros(0))
            steps, counts = np.unique(np.round(draws[np.isfinite(draws)] * 50), return_counts=True)
            key = {"space": predictor.space, "test": self.shared.test, "metric": metric}
            for step, count in zip(steps.tolist(), counts.tolist(), strict=True):
                yield key | {"at": step / 50, "draws": count}
