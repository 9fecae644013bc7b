"""Bayesian ridge regression, averaged over its penalty, with an exact nested validation.

The model is y = level + predictors @ slopes + noise. The level is free, the slopes have a variance
of 1 / penalty times the noise's, and that has the usual prior for a scale. One decomposition then
gives the evidence for every penalty, both with all the rows and without each.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from connote.compute.arrays import Floats

PENALTIES = np.geomspace(0.003, 100, 16)
_DOUBT_OF_PENALTY = 2.0
"""The standard deviation of the prior for the penalty's logarithm."""
_TINY = 1e-10


class Expected(NamedTuple):
    """The centres and the scales of some Student distributions."""

    centre: Floats
    spread: Floats


def _mixed(chances: Floats, centres: Floats, variances: Floats) -> Expected:
    """One distribution in place of a mixture, whose parts lie along the last axis."""
    centre = (chances * centres).sum(axis=-1)
    variance = (chances * (variances + (centres - centre[:, None]) ** 2)).sum(axis=-1)
    return Expected(centre, np.sqrt(variance))


def _decomposed(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """A singular value decomposition with squared values, by the smaller matrix of products."""
    if len(rows) > rows.shape[1]:
        right, squares, left = _decomposed(rows.T)
        return left, squares, right
    squares, left = np.linalg.eigh(rows @ rows.T)
    left, squares = left[:, squares > _TINY], squares[squares > _TINY]
    return left, squares, rows.T @ left / np.sqrt(squares)


class Ridge:
    """A fit to three or more values that differ.

    `noises` are in proportion to the values' variances, and `usual_penalty` is the prior's median.
    """

    def __init__(
        self, predictors: Floats, values: Floats, noises: Floats, usual_penalty: float
    ) -> None:
        self._values, self._weights = values, noises.mean() / noises
        shares, roots = self._weights / self._weights.sum(), np.sqrt(self._weights)
        self._middle, self._level = shares @ predictors, shares @ values
        left, self._squares, self._right = _decomposed((predictors - self._middle) * roots[:, None])
        self._kept = self._squares[:, None] / (self._squares[:, None] + PENALTIES)
        centred = (values - self._level) * roots
        self._fitted = (centred @ left)[:, None] * self._kept
        self._residuals = centred[:, None] - left @ self._fitted
        self._unexplained = centred @ self._residuals
        self._free = 1 - shares[:, None] - left**2 @ self._kept
        prior = (np.log(PENALTIES / usual_penalty) / _DOUBT_OF_PENALTY) ** 2
        self._cost = prior + np.log1p(self._squares[:, None] / PENALTIES).sum(axis=0)

    def predict(self, predictors: Floats, rest: Floats) -> Expected:
        """New values, of average noise. `rest` is the squared length of what else moves each."""
        freedom, centred = len(self._values) - 1, predictors - self._middle
        along = centred @ self._right
        centres = self._level + along @ (self._fitted / np.sqrt(self._squares)[:, None])
        unseen = ((centred**2).sum(axis=1) + rest)[:, None] - along**2 @ self._kept
        relative = 1 + 1 / self._weights.sum() + np.maximum(unseen, 0) / PENALTIES
        chances = softmax(-(self._cost + freedom * np.log(self._unexplained)) / 2)
        return _mixed(chances, centres, relative * self._unexplained / freedom)

    def held_out(self) -> Expected:
        """Each value as a fit to the others predicts it. They alone choose that fit's penalty."""
        freedom, weights = len(self._values) - 2, self._weights[:, None]
        unexplained = self._unexplained - self._residuals**2 / self._free
        unexplained = np.maximum(unexplained, _TINY * self._unexplained)
        costs = self._cost + np.log(self._free) + freedom * np.log(unexplained)
        centres = self._values[:, None] - self._residuals / self._free / np.sqrt(weights)
        variances = unexplained / freedom / self._free / weights
        return _mixed(softmax(-costs / 2, axis=1), centres, variances)
