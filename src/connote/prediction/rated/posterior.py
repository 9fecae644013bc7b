"""What some ratings imply for every pair."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg

from connote.compute.arrays import Floats, Ints, slices
from connote.compute.threads import run_all
from connote.errors import ConnoteError
from connote.prediction.rated.prior import Prior

_PAIRS_FOR_SIZES = 600
_DOUBT_OF_SIZES = 0.5
"""The standard deviation of the logarithm of each part's size, before any rating is seen."""
_MOST_PRODUCTS, _MOST_COVARIANCES, _MOST_FOR_VARIANCE = 4e11, 3e8, 4_000
_CELLS_AT_ONCE = 1 << 21


class Observed(NamedTuple):
    """Distinct pairs, each with its lower item first, its mean rating, and how many rated it."""

    pairs: Ints
    means: Floats
    counts: Floats

    def part(self, rows: Ints) -> "Observed":
        """Some of the pairs."""
        return Observed(self.pairs[rows], self.means[rows], self.counts[rows])

    def sample(self, most: int, seed: int) -> "Observed":
        """All the pairs, or as many as may be at random."""
        return self.part(np.sort(np.random.default_rng(seed).permutation(len(self.means))[:most]))


class Scatter(NamedTuple):
    """The standard deviation of one rating about its pair's mean, and that of its logarithm."""

    size: float
    doubt: float


class Fit(NamedTuple):
    """A prior whose sizes suit some ratings, and the scatter of one of those."""

    prior: Prior
    scatter: float

    def noise(self, observed: Observed) -> Floats:
        """The variance of each mean rating."""
        return self.scatter**2 / observed.counts

    def mean(self, observed: Observed) -> Floats:
        """The expected value of every pair."""
        prior, pairs, noise = self.prior, observed.pairs, self.noise(observed)
        shape, places = (len(pairs),) * 2, tuple(pairs.T)
        diagonal = prior.own[places] + noise + prior.reach[places] ** 2 * prior.likeness[0, 0] ** 2
        amounts, unfinished = cg(
            LinearOperator(shape, lambda x: prior.spread_among(pairs, x) + noise * x, dtype=float),
            observed.means - prior.mean[places],
            rtol=1e-6,
            maxiter=20_000,
            M=LinearOperator(shape, lambda x: x / diagonal, dtype=float),
        )
        if unfinished:
            raise ConnoteError("The fit to these ratings did not settle. Please report this.")
        return prior.mean + prior.spread(pairs, amounts)

    def variance(self, observed: Observed, seed: int, threads: int) -> Floats:
        """The variance that is left in every pair.

        Its cost grows with the square of the ratings. Of very many, only a sample is counted for
        other pairs than their own, which errs toward wide intervals.
        """
        every = np.column_stack(np.triu_indices(len(self.prior), 1))
        afforded = np.sqrt(_MOST_PRODUCTS / len(every)), _MOST_COVARIANCES / len(every)
        used = observed.sample(int(min(*afforded, _MOST_FOR_VARIANCE)), seed)
        root = linalg.cholesky(_with_noise(self, used), lower=True, overwrite_a=True)
        inverse = linalg.lapack.dtrtri(root, lower=True, overwrite_c=True)[0].T

        def explained(part: slice) -> Floats:
            return ((self.prior.covariance(every[part], used.pairs) @ inverse) ** 2).sum(axis=1)

        parts = slices(len(every), max(_CELLS_AT_ONCE // len(used.means), 8 * len(self.prior)))
        variance = self.prior.variance()
        variance[tuple(every.T)] -= np.hstack(
            run_all([partial(explained, p) for p in parts], threads)
        )
        rated = tuple(observed.pairs.T)
        variance[rated] = np.minimum(variance[rated], self.noise(observed))
        return np.maximum(np.triu(variance, 1) + np.triu(variance, 1).T, 0)


def _with_noise(fit: Fit, observed: Observed) -> Floats:
    """The covariance of the mean ratings."""
    covariance = fit.prior.covariance(observed.pairs, observed.pairs)
    covariance[np.diag_indices_from(covariance)] += fit.noise(observed)
    return covariance


def surprise(covariance: Floats, departures: Floats) -> float:
    """Less the log likelihood of some normal values, but for a constant."""
    root = linalg.cholesky(covariance, lower=True, check_finite=False)
    whitened = linalg.solve_triangular(root, departures, lower=True, check_finite=False)
    return float(whitened @ whitened / 2 + np.log(root.diagonal()).sum())


def fit_sizes(prior: Prior, observed: Observed, scatter: Scatter, seed: int) -> Fit:
    """The likeliest sizes of the shared part, the pairs' own part and the raters' scatter."""
    used = observed.sample(_PAIRS_FOR_SIZES, seed)
    places = tuple(used.pairs.T)
    trends, shared = (prior.scaled(s, 0).covariance(used.pairs, used.pairs) for s in (0, 1))
    shared -= trends
    doubts = np.array([_DOUBT_OF_SIZES, _DOUBT_OF_SIZES, scatter.doubt])

    def loss(steps: Floats) -> float:
        of_shared, of_own, of_scatter = np.exp(2 * steps * doubts)
        alone = of_own * prior.own[places] + of_scatter * scatter.size**2 / used.counts
        covariance = trends + of_shared * shared + np.diag(alone)
        return surprise(covariance, used.means - prior.mean[places]) + float(steps @ steps) / 2

    best = minimize(loss, np.zeros(3), bounds=[(-3, 4)] * 3, options={"ftol": 1e-6, "eps": 1e-5})
    of_shared, of_own, of_scatter = np.exp(best.x * doubts)
    return Fit(prior.scaled(of_shared, of_own), float(of_scatter * scatter.size))
