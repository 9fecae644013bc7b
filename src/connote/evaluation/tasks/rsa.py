"""Representational similarity analysis: each participant's matrix scored, and the group tested."""

from dataclasses import replace
from itertools import chain

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints
from connote.errors import ConnoteError, counted, warn
from connote.evaluation.correlating import FEWEST_ITEMS, Correlator, Predictor, contrasts
from connote.evaluation.covariates import covariate_values
from connote.evaluation.results import Reliability
from connote.space.models import similarities_among
from connote.stats.correlations import CORRELATIONS, pearson, ranks
from connote.stats.over_items import mantel_p, over_items_and_people, without_each_item
from connote.stats.resampling import Sample
from connote.stats.uncertainty import mean_interval, mean_of

_BOTH = "items+participants"
_SHUFFLES_AT_ONCE = 100


def _residuals(rows: Floats, covariates: Floats, metric: str) -> Floats:
    """Rows, ranked if the metric says so, less what the covariates account for; then z-scored."""
    if metric == "spearman":
        rows, covariates = ranks(rows), ranks(covariates)
    design = np.vstack([np.ones(rows.shape[1]), covariates]).T
    left = rows - (design @ np.linalg.lstsq(design, rows.T, rcond=None)[0]).T
    spread = left.std(axis=1, keepdims=True)
    real = spread > 1e-9 * np.abs(rows).max(axis=1, keepdims=True)
    return np.where(real, left / np.where(real, spread, 1), 0)


def _ceilings(people: Floats, metric: str) -> Reliability:
    """Each participant against the others, and against the whole group (Nili et al. 2014)."""
    answered, values = np.isfinite(people), np.nan_to_num(people)
    if (answered.sum(axis=0) < 2).mean() > 0.1:  # people rated different pairs
        return Reliability()
    bounds = []
    for own, has in zip(values, answered, strict=True):
        total, count = values[:, has].sum(axis=0), answered[:, has].sum(axis=0)
        pooled = np.array([(total - own[has]) / np.maximum(count - 1, 1), total / count])
        bounds.append(CORRELATIONS[metric](pooled, own[has]))
    return Reliability(*np.mean(bounds, axis=0).tolist())


class _Group:
    """The participants by one metric: `people` has each one's residuals, with NaN for no answer."""

    def __init__(self, sample: Sample, covariates: Floats, metric: str) -> None:
        self._sample, self._covariates, self._metric = sample, covariates, metric
        self.people = np.full(sample.ratings.T.shape, np.nan)
        for own, ratings, has in zip(self.people, sample.ratings.T, sample.answered.T, strict=True):
            own[has] = self._residuals(ratings[None], has)[0]

    def _residuals(self, rows: Floats, has: Bools) -> Floats:
        """What the covariates leave of some rows, on the pairs that someone answered."""
        return _residuals(rows[:, has], self._covariates[:, has], self._metric)

    def scores(self, runs: Floats) -> tuple[Floats, Floats]:
        """Participants by runs; and the mean of all those, when each item is left out."""
        sample, by_person, without = self._sample, [], []
        pairs, models = sample.places[sample.units], dict[bytes, Floats]()
        for own, has in zip(self.people, sample.answered.T, strict=True):
            if has.tobytes() not in models:  # people mostly answer the same pairs
                models = {has.tobytes(): self._residuals(runs, has)}
            model = models[has.tobytes()]
            by_person.append(pearson(model, own[has]))
            without.append(without_each_item(model, own[has], pairs[has], len(sample.distinct)))
        return np.array(by_person), np.mean(without, axis=(0, 1))

    def p_over_items(self, square: Floats, count: int, seed: int) -> float:
        """Mantel's test of a model's matrix, less the covariates, against the group's residuals."""
        sample, first_order = self._sample, self._sample.distinct[self._sample.places]
        square = square.copy()
        np.fill_diagonal(square, np.nan)
        filled = np.isfinite(square)
        rated: tuple[Ints, ...] = tuple(first_order[sample.units].T)
        if not filled.any():
            return np.nan
        cells = square[filled][None]
        square[filled] = _residuals(cells, cells[:0], self._metric)[0]
        square[~filled] = 0
        if len(self._covariates):
            left = _residuals(square[rated][None], self._covariates, self._metric)[0]
            square[rated] = square[rated[::-1]] = left
        shares = np.nan_to_num(self.people) / sample.answered.sum(axis=0)[:, None]
        draws = sample.permutations(count, seed, _SHUFFLES_AT_ONCE)
        orders = chain([first_order], *(d.order for d in draws if d.order is not None))
        return mantel_p(square, sample.units, shares.sum(axis=0), orders)


def _participants(sample: Sample, fewest: int, test: str) -> list[int]:
    """The raters who have enough ratings, that vary."""
    usable = [
        r
        for r in sample.raters
        if (has := sample.answered[:, r]).sum() >= fewest and np.ptp(sample.ratings[has, r]) > 0
    ]
    if len(usable) < 2:
        raise ConnoteError(
            f"{test}: RSA needs two or more participants, each with {fewest} or more pairs "
            f"that can be scored and that vary; there are {len(usable)}. Give a matrix for each."
        )
    if lost := len(sample.raters) - len(usable):
        warn(f"{test}: RSA left out {counted(lost, 'participant')} with too few ratings.")
    return usable


def score_participants(correlator: Correlator) -> None:
    """Add `rsa_pearson` and `rsa_spearman`, the means of the participants' partial correlations.

    Each is tested over participants, with these items, and over items, by permuting them.
    """
    whole, shared = correlator.sample, correlator.shared
    scoring, controls = shared.setup.scoring, covariate_values(shared, whole.units)
    covariates = np.reshape(list(controls.values()), (len(controls), len(whole.units)))
    kept = np.isfinite(covariates).all(axis=0)
    sample = Sample(whole.units[kept], whole.ratings[kept], whole.words)
    usable = _participants(sample, len(controls) + 4, shared.test)
    sample = replace(sample, ratings=sample.ratings[:, usable])
    count, lost = int(kept.sum()), int((~kept).sum())
    controlled = f", controlling for {' and '.join(controls)}" if controls else ""
    predictions = {
        Predictor(
            each.space,
            each.method + controlled,
            each.predict,
            each.coverage._replace(n=count, left_out=each.coverage.left_out + lost, own_n=count),
        ): runs[:, kept]
        for each, (runs,) in correlator.predictions.items()
    }
    squares = {name: similarities_among(found) for name, found in shared.found.items()}
    shuffles, enough = scoring.permutations or scoring.draws, len(sample.distinct) >= FEWEST_ITEMS
    for metric in CORRELATIONS:
        group, name = _Group(sample, covariates[:, kept], metric), f"rsa_{metric}"
        ceilings = _ceilings(group.people, "pearson" if controls else metric)
        means, without = {}, {}
        for each, runs in predictions.items():
            by_person, without[each] = group.scores(runs)
            means[each] = by_person.mean(axis=1)
            score = correlator.add_score(each, name, by_person.mean(axis=0))
            score.set_beside(ceilings, score.value)
            score.set_interval("participants", mean_interval(means[each]))
            correlator.add_rater_scores(each, name, usable, by_person)
            if np.isnan(score.value):
                continue
            p_items = group.p_over_items(squares[each.space], shuffles, scoring.seed)
            score.set_p("items", p_items)
            if not scoring.permutations:
                score.set_p("participants", mean_of(means[each]).above_zero())
            both = over_items_and_people(means[each], without[each]) if enough else None
            if both and "items" in scoring.interval:
                low, high = np.clip(both.interval, -1, 1).tolist()
                score.set_interval(_BOTH, (low, high))
        for a, b in contrasts(list(predictions)):
            if not np.isnan(leads := means[a] - means[b]).any():
                correlator.add_difference(name, a, b, "participants", "paired t", mean_of(leads))
                if enough and (lead := over_items_and_people(leads, without[a] - without[b])):
                    correlator.add_difference(name, a, b, _BOTH, "jackknife", lead)
