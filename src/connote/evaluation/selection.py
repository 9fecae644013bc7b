"""Choosing a setting by one family of spaces, and reading the others' scores at that setting."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from connote.errors import ConnoteError
from connote.evaluation.results import Row


def select(
    scores: Sequence[Row], metric: str, among: Sequence[str], settings: Mapping[str, Hashable]
) -> list[Row]:
    """The scores of every space that has the setting of the best of `among`, by its mean score."""
    rows = [
        row for row in scores if (row["metric"], row["method"]) == (metric, scores[0]["method"])
    ]
    values = {space: [row["value"] for row in rows if row["space"] == space] for space in among}
    means = {
        s: np.mean(v) for s, v in values.items() if s in settings and v and np.isfinite(v).all()
    }
    if not means:
        raise ConnoteError("`select` needs a sweep over numbers, with correlations to choose by.")
    best = max(means, key=lambda space: means[space])
    return [
        {
            column: row[column]
            for column in ("test", "feature", "space", "method", "metric", "value")
        }
        | {"chosen_by": row["space"] == best}
        for row in rows
        if settings.get(row["space"]) == settings[best]
    ]
