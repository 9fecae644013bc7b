"""Choosing a setting by one family of spaces, and reading the others' scores at that setting."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from connote.errors import ConnoteError
from connote.evaluation.results import Row, Score


def select(
    scores: Sequence[Score], metric: str, among: Sequence[str], settings: Mapping[str, Hashable]
) -> list[Row]:
    """The scores of every space that has the setting of the best of `among`, by its mean score."""
    method = next((score.method for score in scores if score.space in among), None)
    scores = [s for s in scores if (s.metric, s.method) == (metric, method)]
    values = {space: [score.value for score in scores if score.space == space] for space in among}
    means = {
        s: np.mean(v) for s, v in values.items() if s in settings and v and np.isfinite(v).all()
    }
    if not means:
        raise ConnoteError("`select` needs a sweep over numbers, with correlations to choose by.")
    best = max(means, key=lambda space: means[space])
    return [
        {"test": s.test, "feature": s.feature, "space": s.space, "method": s.method}
        | {"metric": s.metric, "value": s.value, "chosen_by": s.space == best}
        for s in scores
        if settings.get(s.space) == settings[best]
    ]
