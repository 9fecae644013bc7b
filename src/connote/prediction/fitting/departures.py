"""Learning how ratings depart from the blend, from categories that it never saw."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import squareform

from connote.compute.arrays import Floats
from connote.prediction.fitting.blend import Example
from connote.prediction.rated.posterior import surprise
from connote.prediction.rated.prior import prior_of

_START = {
    "near": 0.04, "same neighbours": 0.02, "same item": 0.004, "any item": 0.008,
    "rise": 0.7, "bend": 0.5, "own": 0.04, "rise of own": 0.7,
}  # fmt: skip
_PAIRS = 160


def fit_departures(predictions: Sequence[tuple[Example, Floats]]) -> dict[str, float]:
    """The constants of the prior under which a sample of each category's pairs is likeliest."""
    random, cases = np.random.default_rng(0), []
    for example, predicted in predictions:
        similarity = squareform(predicted)
        rows = random.permutation(len(predicted))[:_PAIRS]
        pairs = np.column_stack(np.triu_indices(len(similarity), 1))[rows]
        cases.append((similarity, pairs, (example.truth - predicted)[rows]))

    def constants(steps: Floats) -> dict[str, float]:
        return dict(zip(_START, (np.exp(steps) * list(_START.values())).tolist(), strict=True))

    def loss(steps: Floats) -> float:
        priors = (prior_of(each, np.full(len(each), -1), constants(steps)) for each, *_ in cases)
        each = zip(priors, cases, strict=True)
        return sum(surprise(p.covariance(pairs, pairs), errors) for p, (_, pairs, errors) in each)

    bounds = [(-3, 3)] * len(_START)
    return constants(minimize(loss, np.zeros(len(_START)), bounds=bounds, tol=1e-4).x)
