"""Representational similarity analysis: each participant's matrix scored, and the group tested."""

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.errors import ConnoteError, counted, listing, warn
from connote.evaluation.correlating import Correlator, Predictor, contrasts
from connote.evaluation.results import Reliability
from connote.evaluation.shared_items import SharedItems
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.stats.correlations import CORRELATIONS, pearson, ranks
from connote.stats.uncertainty import mean_interval, mean_of


def _built_in(name: str, shared: SharedItems) -> Floats:
    """Each item's log count, in the first space that has counts, or its number of letters."""
    for matched in shared.matched.values():
        if name == "length":
            return np.array([len(label) for label in matched.labels], float)
        if (counts := matched.space.counts) is not None:
            return np.array([np.log(counts[list(r)]).mean() if r else 0 for r in matched.rows])
    raise ConnoteError(
        "None of these spaces has word counts. Give the frequencies as a covariate file, with the "
        "columns 'word' and 'log_frequency'."
    )


def _covariates(shared: SharedItems, test: Similarities, pairs: Ints) -> Floats:
    """Covariates by pairs. A value for each item becomes the size of the difference."""
    columns = []
    for name, covariate in shared.setup.covariates.items():
        if covariate is None:
            columns.append(np.ptp(_built_in(name, shared)[pairs], axis=1))
            continue
        known = {item.lower(): i for i, item in enumerate(covariate.ids)}
        places = [
            known.get(item.lower(), known.get(label.lower(), -1))
            for item, label in zip(test.ids, test.labels, strict=True)
        ]
        pair_places = np.array(places)[pairs]
        if isinstance(covariate, Similarities):
            rated = map(frozenset, covariate.pairs.tolist())
            values = dict(zip(rated, covariate.mean, strict=True))
            columns.append([values.get(frozenset(p), np.nan) for p in pair_places.tolist()])
        else:
            for scale in covariate.scales.values():
                means = np.ma.masked_invalid(scale.ratings).mean(axis=1).filled(np.nan)
                columns.append(np.ptp(np.append(means, np.nan)[pair_places], axis=1))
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


def score_participants(correlator: Correlator, test: Similarities) -> None:
    """Add `rsa_pearson` and `rsa_spearman`: mean partial correlations, tested over participants."""
    sample, shared = correlator.sample, correlator.shared
    covariates = _covariates(shared, test, sample.units)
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
    controlled = [
        part
        for name, covariate in shared.setup.covariates.items()
        for part in (covariate.scales if isinstance(covariate, FeatureRatings) else [name])
    ]
    method = f"cosine, controlling for {' and '.join(controlled)}" if controlled else "cosine"
    count = len(sample.units)
    cosines = {
        Predictor(each.space, method, each.predict, each.coverage._replace(own_n=count)): runs
        for each, (runs,) in correlator.predictions.items()
    }
    for metric in CORRELATIONS:
        people = np.full((len(usable), count), np.nan)
        scores = {each: np.empty((len(usable), len(runs))) for each, runs in cosines.items()}
        for i, rater in enumerate(usable):
            has = sample.answered[:, rater]
            ratings, controls = sample.ratings[None, has, rater], covariates[:, has]
            people[i, has] = _residuals(ratings, controls, metric)
            for predictor, runs in cosines.items():
                model = _residuals(runs[:, has], controls, metric)
                scores[predictor][i] = pearson(model, people[i, has])
        ceilings, name = _ceilings(people, "pearson" if controlled else metric), f"rsa_{metric}"
        for predictor, by_person in scores.items():
            means = by_person.mean(axis=1)
            score = correlator.add_score(predictor, name, by_person.mean(axis=0))
            score.set_interval("participants", mean_interval(means))
            score.set_beside(ceilings, means.mean())
            score.p = np.nan if np.isnan(score.low) else mean_of(means).above_zero()
            correlator.add_rater_scores(predictor, name, usable, by_person)
        for a, b in contrasts(list(scores)):
            lead = mean_of(scores[a].mean(axis=1) - scores[b].mean(axis=1))
            if not np.isnan(lead.value):
                correlator.add_difference(name, a, b, "participants", "paired t", lead)
