"""Learning a blend's weights from sets of stimuli, and the margins of its intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from connote.compute.arrays import Floats
from connote.prediction.blend.cues import cues_of
from connote.prediction.meaning.views import Described
from connote.prediction.weights import Named

_PENALTY = 0.01
_OF_LEVEL = 0.3
"""How much a set's wrong mean counts, beside the errors within it. Studies use scales unalike."""
_OF_FEW = 0.1
_STEPS = 5
_TAILS = (0.02, 0.98)
"""A little beyond 95%, since a new category may be unlike the few that these come from."""
_BANDS = (0, 0.15, 0.35, 0.55, 0.75, 0.9, 0.97, 1)


class Example(NamedTuple):
    """The pairs of one set: their cues, and their true similarities. `topic` names its fold."""

    topic: str
    names: list[str]
    cues: Floats
    truth: Floats
    is_few: bool
    """Whether it is a few items from a set, as users also bring."""

    def predicted(self, weights: Named) -> Floats:
        """What a blend gives for the pairs."""
        return expit(self.cues @ [weights[name] for name in self.names])


def example(topic: str, described: Described, truth: Floats, *, is_few: bool = False) -> Example:
    """A set's pairs that have a true similarity."""
    pairs = np.triu(np.isfinite(truth), 1)
    cues = {n: np.broadcast_to(values, truth.shape)[pairs] for n, values in cues_of(described)}
    return Example(topic, list(cues), np.column_stack(list(cues.values())), truth[pairs], is_few)


def fit_blend(examples: Sequence[Example], trusted: str = "") -> dict[str, float]:
    """Ridge regression through a logistic link, by Gauss-Newton steps. Each set counts alike.

    The cue that is `trusted` is hardly shrunk, so the others only correct it.
    """
    names, sizes = examples[0].names, np.array([len(each.truth) for each in examples])
    cues, truth = np.vstack([e.cues for e in examples]), np.hstack([e.truth for e in examples])
    shares = np.array([_OF_FEW if each.is_few else 1.0 for each in examples])
    shares /= shares.sum()
    roots, starts = np.repeat(np.sqrt(shares / sizes), sizes), np.cumsum(sizes) - sizes
    is_free = [n in ("constant", "fewness", trusted) or n.startswith("mean") for n in names]
    penalties = _PENALTY * np.where(is_free, 0.01, 1) * cues.var(axis=0) + 1e-9
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        predicted = expit(cues @ weights)
        table = np.column_stack([cues * (predicted * (1 - predicted))[:, None], truth - predicted])
        means = np.repeat(np.add.reduceat(table, starts) / sizes[:, None], sizes, axis=0)
        table = (table - (1 - np.sqrt(_OF_LEVEL)) * means) * roots[:, None]
        products = table.T @ table
        slope = products[:-1, -1] - penalties * weights
        weights += np.linalg.solve(products[:-1, :-1] + np.diag(penalties), slope)
    return dict(zip(names, weights.tolist(), strict=True))


def left_out(examples: Sequence[Example], trusted: str = "") -> list[tuple[Example, Floats]]:
    """Each whole set, with what a blend predicts for it that never saw its topic."""
    pairs = []
    for topic in dict.fromkeys(each.topic for each in examples):
        weights = fit_blend([each for each in examples if each.topic != topic], trusted)
        own = (each for each in examples if each.topic == topic and not each.is_few)
        pairs += [(each, each.predicted(weights)) for each in own]
    return pairs


def margins(predictions: Sequence[tuple[Example, Floats]]) -> list[list[float]]:
    """For bands of predictions: their mean, and how far below and above 95% of the truths lay."""
    predicted = np.hstack([values for _, values in predictions])
    errors = np.hstack([each.truth - values for each, values in predictions])
    shares = np.hstack([np.full(len(values), 1 / len(values)) for _, values in predictions])
    bands = np.digitize(predicted, np.quantile(predicted, _BANDS[1:-1]))
    rows = []
    for band in (bands == at for at in np.unique(bands)):
        ends = np.quantile(errors[band], _TAILS, weights=shares[band], method="inverted_cdf")
        rows.append([predicted[band].mean(), -ends[0], ends[1]])
    return np.transpose(rows).tolist()
