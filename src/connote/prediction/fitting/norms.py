"""Learning to place a stimulus on the dimensions of THINGS, from its description."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from connote.compute.arrays import Floats
from connote.prediction.fitting.people import Things
from connote.prediction.meaning.views import Described

_PENALTY = 3.0
_FEWEST_DESCENDANTS = 3


def _stem(word: str) -> str:
    """What a word shares with its plural and its other spellings."""
    return "".join(filter(str.isalpha, word.lower())).removesuffix("s")


class NormsRidge:
    """A ridge regression, from which any objects can be left out at little cost."""

    def __init__(self, things: Things, described: Described) -> None:
        times = Counter(name for each in described.ancestors for name in each)
        self.ancestors = sorted(name for name in times if times[name] >= _FEWEST_DESCENDANTS)
        self._predictors = described.predictors(self.ancestors)
        self._stems = np.array([_stem(item.word) for item in things.items])
        products = self._predictors @ self._predictors.T
        self._inverse = np.linalg.inv(products + _PENALTY * np.eye(len(products)))
        self._duals = self._inverse @ things.norms

    def coefficients(self, without: Iterable[str] = ()) -> Floats:
        """The fit to all objects but those that have some words."""
        out = np.flatnonzero(np.isin(self._stems, [_stem(word) for word in without]))
        undone = np.linalg.solve(self._inverse[np.ix_(out, out)], self._duals[out])
        return self._predictors.T @ (self._duals - self._inverse[:, out] @ undone)
