"""Which raters to keep, and how well they agree with one another."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from connote.compute.arrays import Bools, Floats
from connote.compute.progress import log
from connote.errors import ConnoteError, counted, warn
from connote.evaluation.options import Cleaning, Reading
from connote.evaluation.results import Reliability, Results, Row
from connote.judgments.kinds import Judgments
from connote.judgments.ratings import FeatureRatings, Scale
from connote.judgments.similarities import Similarities
from connote.judgments.triplets import Triplets
from connote.stats.choices import agreement_with_others, best_shares
from connote.stats.correlations import correlations
from connote.stats.resampling import Sample

_LEAST_AGREEMENT = 0.5
_ANSWERS_TO_JUDGE = 5
_SPLITS = 100
_FEWEST_REPEATED = 10
_IN_BOTH_HALVES = 0.9
"""Where fewer units than this have raters in both halves, the halves do not speak for all."""


class Screening(Reading, Cleaning):
    """Whose raters to list, and by which rule to judge them."""


def agreements(ratings: Floats, metric: str = "pearson") -> Floats:
    """Each rater's correlation with the mean of the others; NaN where there is none."""
    answered, values = np.isfinite(ratings.T), np.nan_to_num(ratings.T)
    others = answered.sum(axis=0) - answered
    rest = (values.sum(axis=0) - values) / np.maximum(others, 1)
    return correlations(values[:, None], rest, 1.0 * (answered & (others > 0)), metric)[:, 0]


def _mean(values: Floats) -> float:
    """The mean of the values that are defined; NaN if none is."""
    return float(np.nanmean(values)) if np.isfinite(values).any() else np.nan


def reliability(sample: Sample, metric: str, seed: int) -> Reliability:
    """How well raters agree. The ceiling is the root of the Spearman–Brown split-half figure."""
    if (count := len(sample.raters)) < 2:
        return Reliability()
    halves = np.tile(np.arange(count) % 2.0, (_SPLITS, 1))
    halves = np.random.default_rng(seed).permuted(halves, axis=1)
    (first_has, first), (second_has, second) = sample.means(halves), sample.means(1 - halves)
    both_have = first_has * second_has
    r = _mean(correlations(first[:, None], second, both_have, metric))
    whole = both_have.mean() >= _IN_BOTH_HALVES
    ceiling = float(np.sqrt(2 * r / (1 + r))) if r > 0 and whole else np.nan
    return Reliability(_mean(agreements(sample.ratings[:, sample.raters], metric)), ceiling)


def _reasons(ratings: Floats, rule: str) -> dict[int, str]:
    """The raters to drop, and why."""
    if rule == "none" or ratings.shape[1] == 1:
        return {}
    enough = np.isfinite(ratings).sum(axis=0) >= max(3, min(_ANSWERS_TO_JUDGE, len(ratings)))
    constant = enough & (np.nanmax(ratings, axis=0) == np.nanmin(ratings, axis=0))
    reasons = dict.fromkeys(np.flatnonzero(constant).tolist(), "gave one answer throughout")
    while rule == "paper" and ratings.shape[1] - len(reasons) > 2:
        kept = [i for i in range(ratings.shape[1]) if i not in reasons]
        agreement = np.nan_to_num(agreements(ratings[:, kept]), nan=1)
        if agreement.min() >= _LEAST_AGREEMENT:
            break
        reasons[kept[agreement.argmin()]] = f"r = {agreement.min():.2f} with those who were left"
    return reasons


def clean(
    ratings: Floats, rule: str, seed: int, test: str, feature: str | None, results: Results
) -> Floats:
    """The ratings with dropped raters' columns blank. Adds `raters` and `reliability` rows."""
    place, count = f"{test}, {feature}" if feature else test, ratings.shape[1]
    reasons, kept = _reasons(ratings, rule), ratings.copy()
    if len(reasons) == count and feature:  # which then has no score, and the others keep theirs
        warn(f"{place}: each rater gave one answer throughout, so there is nothing to predict.")
        reasons = {}
    elif len(reasons) == count:
        raise ConnoteError(
            f"{place}: each rater gave one answer throughout, so there is nothing to predict. "
            "Check the file, and that the right column was read (`column`)."
        )
    if count == 1:
        return kept
    kept[:, list(reasons)] = np.nan
    key: Row = {"test": test, "feature": feature}
    results.rows["raters"] += (
        {**key, "rater": i + 1, "answers": int(np.isfinite(answers).sum())}
        | {"mean": np.nanmean(answers), "sd": np.nanstd(answers), "agreement": agreement}
        | {"dropped": i in reasons, "reason": reasons.get(i, "")}
        for i, (answers, agreement) in enumerate(zip(ratings.T, agreements(ratings), strict=True))
    )
    everything = np.arange(len(ratings))
    before, after = (
        reliability(Sample(everything[:, None], panel, everything), "pearson", seed)
        for panel in (ratings, kept)
    )
    row = {**key, "rule": rule, "raters_before": count, "raters": count - len(reasons)}
    row |= {"reliability_before": before.reliability, "ceiling_before": before.ceiling}
    results.rows["reliability"].append(row | after._asdict())
    if np.isnan(after.ceiling) and np.isnan(ratings).mean() > 0.25:
        warn(f"{place}: there is no noise ceiling, since too few people rated the same things.")
    if reasons:
        caution = "That is over a quarter of them, so those left will flatter the data. "
        warn(
            f"{place}: dropped {len(reasons)} of {counted(count, 'rater')} by the rule {rule!r}; "
            f"agreement goes from {before.reliability:.2f} to {after.reliability:.2f}. "
            f"{caution if 4 * len(reasons) > count else ''}`connote.raters` lists who and why."
        )
    return kept


def agreement_on_triplets(test: Triplets, usable: Bools, results: Results) -> Reliability:
    """How well people agree on the `usable` trials. Adds `raters` rows.

    A person's repeats are no other people's, so only their first answer to a question counts here.
    Where no more than one person is named, every answer does.
    """
    if not usable.any():
        return Reliability()
    questions, chosen, who = (each[usable] for each in (*test.questions(), test.answered_by))
    count, rows = len(test.raters), np.arange(len(who))
    first = np.unique(questions * count + who, return_index=True)[1] if count > 1 else rows
    answers = np.eye(round(1 / test.chance), dtype=np.int64)[chosen[first]]
    votes = np.zeros((questions.max() + 1, answers.shape[1]), np.int64)
    np.add.at(votes, questions[first], answers)
    agreed = agreement_with_others(votes[questions[first]] - answers, chosen[first])
    people, repeated = Reliability(), int((votes.sum(axis=1) > 1).sum())
    if repeated >= _FEWEST_REPEATED:
        ceiling = float(best_shares(votes)[questions].mean())
        people = Reliability(_mean(agreed), max(ceiling, _mean(agreed)))
    else:
        tell = log.info if test.credit else warn  # a published set is no fault of the user's
        tell(
            f"{test.name}: there is no noise ceiling, which needs {_FEWEST_REPEATED} triplets that "
            f"more than one person answered, and this has {repeated or 'none'}."
        )
    if count > 1:
        key: Row = {"test": test.name, "feature": None}
        own = pd.Series(agreed).groupby(who[first]).mean().reindex(range(count))
        results.rows["raters"] += (
            {**key, "rater": i + 1, "answers": answered, "mean": np.nan, "sd": np.nan}
            | {"agreement": own[i], "dropped": False, "reason": ""}
            for i, answered in enumerate(np.bincount(who, minlength=count).tolist())
        )
    return people


def _scales(test: Judgments) -> Iterable[tuple[str | None, Scale | Similarities]]:
    """Each feature and its ratings by rater, if the judgments are of a kind that has raters."""
    if isinstance(test, Similarities):
        return [(None, test)]
    return test.scales.items() if isinstance(test, FeatureRatings) else ()


def rater_table(tests: Iterable[Judgments], rule: str) -> pd.DataFrame:
    """The table `raters`, with the id that the files give each."""
    results, ids = Results(), list[str]()
    for test in tests:
        if isinstance(test, Triplets) and test.raters[1:]:
            if rule == "paper":
                warn(f"{test.name}: `clean` was not used, since no rater of triplets is dropped.")
            agreement_on_triplets(test, np.ones(len(test.trials), bool), results)
            ids += test.raters
        for feature, scale in _scales(test):
            clean(scale.ratings, rule, 0, test.name, feature, results)
            ids += scale.raters if len(scale.raters) > 1 else []
    if not ids:
        raise ConnoteError(
            "These judgments are not ratings per rater. Give ratings, arrangements or triplets "
            "that say who gave each."
        )
    table = results.table("raters")
    table.insert(3, "id", ids)
    return table
