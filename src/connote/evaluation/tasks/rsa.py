"""Representational similarity analysis: each participant's matrix scored, and the group tested."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from connote.errors import ConnoteError, counted, listing, warn
from connote.evaluation.assessment import Assessment, comparison_row, contrasts
from connote.evaluation.comparison import Comparison
from connote.evaluation.raters import Reliability
from connote.evaluation.results import Results, Row
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.stats.correlations import CORRELATIONS, Floats, mean_interval, pearson, ranks
from connote.stats.resampling import Ints
from connote.stats.uncertainty import mean_of

Covariate = Similarities | FeatureRatings | None
"""A value for each pair or for each item; or None, for one that is built in."""

BUILT_IN = ("frequency", "length")


def _built_in(name: str, comparison: Comparison) -> Floats:
    """Each item's log count, in the first space that has counts, or its number of letters."""
    for stimuli in comparison.found.values():
        if name == "length":
            return np.array([len(label) for label in stimuli.labels], float)
        if (counts := stimuli.space.counts) is not None:
            return np.array([np.log(counts[list(r)]).mean() if r else 0 for r in stimuli.rows])
    raise ConnoteError(
        "None of these spaces has word counts. Give the frequencies as a covariate file, with the "
        "columns `word` and `log_frequency`."
    )


def _covariates(
    given: Mapping[str, Covariate], comparison: Comparison, test: Similarities, pairs: Ints
) -> Floats:
    """Covariates by pairs. A value for each item becomes the size of the difference."""
    columns = []
    for name, covariate in given.items():
        if covariate is None:
            columns.append(np.ptp(_built_in(name, comparison)[pairs], axis=1))
            continue
        known = {item.lower(): i for i, item in enumerate(covariate.ids)}
        places = [
            known.get(item.lower(), known.get(label.lower(), -1))
            for item, label in zip(test.ids, test.labels, strict=True)
        ]
        found = np.array(places)[pairs]
        if isinstance(covariate, Similarities):
            values = dict(
                zip(map(frozenset, covariate.pairs.tolist()), covariate.mean, strict=True)
            )
            columns.append(np.array([values.get(frozenset(p), np.nan) for p in found.tolist()]))
        else:
            for scale in covariate.scales.values():
                means = np.ma.masked_invalid(scale.ratings).mean(axis=1).filled(np.nan)
                columns.append(np.ptp(np.append(means, np.nan)[found], axis=1))
        if len(lacking := pairs[np.isnan(columns).any(axis=0)]):
            raise ConnoteError(
                f"The covariate {name} has no value for {counted(len(lacking), 'pair')} of "
                f"{test.name}: {listing((f'{test.ids[a]}–{test.ids[b]}' for a, b in lacking), 4)}. "
                "Add them."
            )
    return np.reshape(columns, (len(columns), len(pairs)))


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


def score_participants(
    results: Results,
    assessed: Assessment,
    comparison: Comparison,
    test: Similarities,
    given: Mapping[str, Covariate],
) -> None:
    """Add `rsa_pearson` and `rsa_spearman`: mean partial correlations, tested over participants."""
    sample = assessed.sample
    covariates = _covariates(given, comparison, test, sample.units)
    fewest = len(covariates) + 4
    usable = [
        r
        for r in sample.raters
        if (has := sample.answered[:, r]).sum() >= fewest and np.ptp(sample.ratings[has, r]) > 0
    ]
    if len(usable) < 2:
        raise ConnoteError(
            f"{test.name}: RSA needs two or more participants, each with {fewest} or more pairs "
            f"that can be scored and that vary; there are {len(usable)}. Give a matrix for each."
        )
    if lost := len(sample.raters) - len(usable):
        warn(f"{test.name}: RSA left out {counted(lost, 'participant')} with too few ratings.")
    named = [
        n
        for name, c in given.items()
        for n in (c.scales if isinstance(c, FeatureRatings) else [name])
    ]
    method = f"cosine, controlling for {' and '.join(named)}" if given else "cosine"
    candidates = [replace(candidate, method=method) for candidate in assessed.candidates]
    for metric in CORRELATIONS:
        people = np.full((len(usable), len(sample.units)), np.nan)
        scores: Sequence[Floats] = [
            np.empty((len(usable), p.shape[1])) for p in assessed.predictions
        ]
        for i, rater in enumerate(usable):
            has = sample.answered[:, rater]
            people[i, has] = _residuals(
                sample.ratings[None, has, rater], covariates[:, has], metric
            )
            for found, predictions in zip(scores, assessed.predictions, strict=True):
                model = _residuals(predictions[0][:, has], covariates[:, has], metric)
                found[i] = pearson(model, people[i, has])
        ceilings, name = _ceilings(people, "pearson" if given else metric), f"rsa_{metric}"
        for candidate, found in zip(candidates, scores, strict=True):
            means = found.mean(axis=1)
            low, high = mean_interval(means)
            facts: Row = {"low": low, "high": high, "interval": "participants", "method": method}
            facts |= {"p": np.nan if np.isnan(low) else mean_of(means).above_zero()}
            facts |= candidate.facts | {"own_n": len(sample.units)} | ceilings.beside(means.mean())
            results.add_score(
                candidate.name, test.name, name, candidate.space, shared=found.mean(axis=0), **facts
            )
            key = candidate.key | assessed.key | {"metric": name}
            results.add_rows(
                "rater_scores",
                (
                    key | {"rater": int(usable[i]) + 1, "run": run, "score": float(score)}
                    for (i, run), score in np.ndenumerate(found)
                ),
            )
        for a, b in contrasts(candidates):
            lead = mean_of(scores[a].mean(axis=1) - scores[b].mean(axis=1))
            if not np.isnan(lead.value):
                sides = candidates[a], candidates[b]
                row = comparison_row(assessed.key, name, *sides, "participants", "paired t", lead)
                results.add_rows("comparisons", [row])
