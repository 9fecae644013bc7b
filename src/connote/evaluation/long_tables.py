"""Predictions, ratings and each rater's score, one on each row, for mixed models."""

from collections.abc import Sequence

import numpy as np

from connote.evaluation.assessment import Assessment
from connote.evaluation.results import Results
from connote.stats.correlations import CORRELATIONS
from connote.stats.resampling import correlations


def add_long_tables(results: Results, assessed: Assessment, ids: Sequence[str]) -> None:
    """Add `predictions`, `rater_scores` and `ratings`. A rating of one item has no `item2`."""
    sample, key = assessed.sample, assessed.key
    units = [
        key | {"item1": ids[unit[0]], "item2": ids[unit[1]] if unit[1:] else None}
        for unit in sample.units.tolist()
    ]
    people = sample.whole.targets[0].tolist()
    answered = sample.answered[:, sample.raters].T.astype(float)
    answers = np.nan_to_num(sample.ratings[:, sample.raters].T)
    for candidate, predictions in zip(assessed.candidates, assessed.predictions, strict=True):
        if len(predictions) > 1:
            continue
        name = candidate.key
        results.add_rows(
            "predictions",
            (
                {**name, **unit, "run": run, "prediction": value, "rating": mean}
                for run, values in enumerate(predictions[0].tolist())
                for unit, value, mean in zip(units, values, people, strict=True)
            ),
        )
        for metric in CORRELATIONS if len(sample.raters) > 1 else ():
            scores = correlations(predictions, answers, answered, metric).tolist()
            results.add_rows(
                "rater_scores",
                (
                    {
                        **name,
                        **key,
                        "metric": metric,
                        "rater": rater + 1,
                        "run": run,
                        "score": score,
                    }
                    for rater, runs in zip(sample.raters.tolist(), scores, strict=True)
                    for run, score in enumerate(runs)
                ),
            )
    if len(sample.raters) > 1:
        results.add_rows(
            "ratings",
            (
                units[unit] | {"rater": rater + 1, "rating": float(sample.ratings[unit, rater])}
                for unit, rater in np.argwhere(sample.answered).tolist()
            ),
        )
