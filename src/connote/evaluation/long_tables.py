"""Predictions, ratings and each rater's score, one on each row, for mixed models."""

from collections.abc import Iterable, Sequence

import numpy as np

from connote.compute.arrays import Floats
from connote.evaluation.results import Results, Row
from connote.stats.correlations import CORRELATIONS
from connote.stats.resampling import Sample, correlations


def add_long_tables(
    results: Results,
    test: Row,
    sample: Sample,
    ids: Sequence[str],
    predicted: Iterable[tuple[Row, Floats]],
) -> None:
    """Add `predictions`, `rater_scores` and `ratings`. A rating of one item has no `item2`.

    `test` holds the columns that name the test, and `predicted` those that name each predictor.
    """
    units = [
        {**test, "item1": ids[unit[0]], "item2": ids[unit[1]] if unit[1:] else None}
        for unit in sample.units.tolist()
    ]
    people = sample.whole.targets[0].tolist()
    answered = sample.answered[:, sample.raters].T.astype(float)
    answers = np.nan_to_num(sample.ratings[:, sample.raters].T)
    for predictor, predictions in predicted:
        if len(predictions) > 1:  # repeats, of which only the mean score means anything
            continue
        results.rows["predictions"] += (
            {**predictor, **unit, "run": run, "prediction": value, "rating": mean}
            for run, values in enumerate(predictions[0].tolist())
            for unit, value, mean in zip(units, values, people, strict=True)
        )
        for metric in CORRELATIONS if len(sample.raters) > 1 else ():
            scores = correlations(predictions, answers, answered, metric)
            add_rater_scores(
                results, {**predictor, **test, "metric": metric}, sample.raters, scores
            )
    if len(sample.raters) > 1:
        results.rows["ratings"] += (
            units[unit] | {"rater": rater + 1, "rating": float(sample.ratings[unit, rater])}
            for unit, rater in np.argwhere(sample.answered).tolist()
        )


def add_rater_scores(results: Results, key: Row, raters: Iterable[int], scores: Floats) -> None:
    """Add scores of raters by runs. `raters` are their columns, which the table counts from 1."""
    results.rows["rater_scores"] += (
        {**key, "rater": int(rater) + 1, "run": run, "score": score}
        for rater, runs in zip(raters, scores.tolist(), strict=True)
        for run, score in enumerate(runs)
    )
