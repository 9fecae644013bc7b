"""The pairs most worth asking: each is the one whose ratings would say most about all the rest."""

from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats, Ints, slices
from connote.prediction.rated.posterior import Fit, Observed

MOST_PAIRS = 6_000
"""To choose at once. As many of those already rated are taken into account."""
_TARGETS, _FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH = 1_000, 5_000, 2
_MOST_ROUNDS, _RATED_AT_ONCE = 120, 250


class Asked(NamedTuple):
    """Pairs in the order of their worth, and the correlation with people to expect of the whole
    matrix: before any of them is rated, and then after each."""

    pairs: Ints
    before: float
    after: Floats


class _Doubt:
    """The covariance that is left between some candidate pairs and a sample of all, the targets.

    The first candidates are the targets. Each pair that is rated adds a column to `_explained`.
    """

    def __init__(self, fit: Fit, candidates: Ints, targets: int, room: int) -> None:
        self._prior, self._candidates, self._count = fit.prior, candidates, 0
        self.variance = fit.prior.variance()[tuple(candidates.T)]
        self._with_targets = fit.prior.covariance(candidates, candidates[:targets])
        self._explained = np.zeros((room, len(candidates)), np.float32)

    def within_matrix(self) -> float:
        """The variance that is left among the pairs, apart from their common level."""
        among = self._with_targets[: self._with_targets.shape[1]]
        return float(among.diagonal().mean() - among.mean())

    def worth(self, noise: float, all_pairs: int) -> Floats:
        """By how much rating each candidate would lower the summed variance of all pairs."""
        apart = self._with_targets - self._with_targets.mean(axis=1, keepdims=True)
        own = self.variance - self._with_targets.mean(axis=1)
        np.fill_diagonal(apart, 0)
        others = np.einsum("ct,ct->c", apart, apart) * all_pairs / apart.shape[1]
        return (own**2 + others) / (self.variance + noise)

    def rate(self, rows: Ints, noise: Floats) -> Floats:
        """Count some candidates as rated. Gives `within_matrix` after each."""
        earlier, targets = self._explained[: self._count], self._with_targets.shape[1]
        left = self._prior.covariance(self._candidates, self._candidates[rows]).T
        left -= earlier[:, rows].T @ earlier
        added = np.linalg.solve(np.linalg.cholesky(left[:, rows] + np.diag(noise)), left)
        after = self.within_matrix() - np.cumsum(added[:, :targets].var(axis=1))
        self._explained[self._count : self._count + len(rows)] = added
        self._count += len(rows)
        self.variance -= (added**2).sum(axis=0)
        self._with_targets -= added.T @ added[:, :targets]
        return after


def choose_pairs(
    fit: Fit, rated: Observed, expected: Floats, count: int, raters: int, seed: int
) -> Asked:
    """Choose pairs that are not yet rated, each to be rated by some number of people.

    `expected` is the matrix as it is now predicted. Many pairs are chosen a few at a time, and from
    a sample of them all in which the most doubtful are sure of a place.
    """
    size, random = len(fit.prior), np.random.default_rng(seed)
    every = np.column_stack(np.triu_indices(size, 1))
    place_of = np.zeros((size, size), int)
    place_of[tuple(every.T)] = np.arange(len(every))
    counted = rated.sample(MOST_PAIRS, seed)
    is_rated = np.isin(np.arange(len(every)), place_of[tuple(rated.pairs.T)])
    shuffled = random.permutation(len(every))
    free, enough = (
        shuffled[~is_rated[shuffled]],
        max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH * count),
    )
    doubtful = free[np.argsort(-fit.prior.variance()[tuple(every[free].T)], kind="stable")]
    parts = (
        shuffled[:_TARGETS],
        place_of[tuple(counted.pairs.T)],
        doubtful[: enough // 2],
        free[:enough],
    )
    row_of = {at: row for row, at in enumerate(dict.fromkeys(np.hstack(parts).tolist()))}
    candidates = every[list(row_of)]
    doubt = _Doubt(fit, candidates, len(parts[0]), len(counted.means) + count)
    for part in slices(len(counted.means), _RATED_AT_ONCE):
        doubt.rate(np.array([row_of[at] for at in parts[1][part]]), fit.noise(counted)[part])
    left = [doubt.within_matrix()]
    is_open, chosen, noise = ~is_rated[list(row_of)], list[int](), fit.scatter**2 / raters
    while len(chosen) < count:
        wanted = min(-(-count // _MOST_ROUNDS), count - len(chosen))
        order = np.argsort(-doubt.worth(noise, len(every)), kind="stable")
        rows = _apart(order[is_open[order]], candidates, wanted)
        left += doubt.rate(np.array(rows), np.full(len(rows), noise)).tolist()
        is_open[rows] = False
        chosen += rows
    total = expected[tuple(every.T)].var() + left[0]
    before, *after = np.sqrt(np.clip(1 - np.array(left) / max(total, 1e-12), 0, 1))
    return Asked(candidates[chosen], float(before), np.array(after))


def _apart(order: Ints, pairs: Ints, wanted: int) -> list[int]:
    """The first few pairs that share no item, since two that do would say much the same."""
    rows, used = [], set[int]()
    for row in order.tolist():
        if used.isdisjoint(items := pairs[row].tolist()):
            rows.append(row)
            used.update(items)
            if len(rows) == wanted:
                break
    return rows
