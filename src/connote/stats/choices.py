"""People's choices among a few options: how far they agree, and the error of a model's accuracy."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations, product

import numpy as np
from scipy import special

from connote.compute.arrays import Floats, Ints
from connote.stats.uncertainty import Estimate

_STEPS, _ROUNDS = 60, 20
"""Shares of the choices are multiples of one over `_STEPS`, and are fitted in so many rounds."""

_TINY = 1e-300
_FEWEST = {"triplets": 5, "items": 5, "raters": 3}


def agreement_with_others(others: Ints, chosen: Ints) -> Floats:
    """Whether each answer is the commonest among other people's; NaN if nobody else was asked.

    `others` has their votes, as answers by options. A tie counts as a guess.
    """
    best = others == others.max(axis=1, keepdims=True)
    agreement = best[np.arange(len(chosen)), chosen] / best.sum(axis=1)
    return np.where(others.any(axis=1), agreement, np.nan)


@cache
def _spreads(options: int) -> tuple[Floats, Floats]:
    """A grid of true shares, and Dirichlet distributions over it, from even to one-sided."""
    firsts = np.array(list(product(range(_STEPS + 1), repeat=options - 1)))
    steps = np.column_stack([firsts, _STEPS - firsts.sum(axis=1)])[firsts.sum(axis=1) <= _STEPS]
    means = [lean * np.eye(options)[0] + (1 - lean) / options for lean in np.linspace(0, 0.98, 25)]
    alphas = np.array([size * mean for mean in means for size in np.geomspace(0.3, 3000, 17)])
    return steps / _STEPS, special.softmax((alphas - 1) @ np.log(steps + 0.1).T, axis=1)


def best_shares(votes: Ints) -> Floats:
    """For questions by options, the share of all people who would choose each one's commonest.

    The majority's share of the same answers is too high, since the majority was picked by them.
    So the spread of the true shares is estimated, by empirical Bayes: some distributions are
    weighed by how well they explain the votes, and EM then fits what they all miss.
    """
    shares, spreads = _spreads(votes.shape[1])
    patterns, places, times = np.unique(
        np.sort(votes), axis=0, return_inverse=True, return_counts=True
    )
    weights, logs = times * (patterns.sum(axis=1) > 1), np.log(np.maximum(shares, _TINY))
    orders = [patterns @ logs[:, order].T for order in permutations(range(votes.shape[1]))]
    likelihood = special.softmax(special.logsumexp(orders, axis=0), axis=1)
    prior = special.softmax(np.log(spreads @ likelihood.T + _TINY) @ weights) @ spreads
    for _ in range(_ROUNDS):
        posterior = likelihood * (prior + _TINY)
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = np.average(posterior, axis=0, weights=weights)
    return (posterior @ shares.max(axis=1))[places.ravel()]


@dataclass(frozen=True)
class Trials:
    """For each answer: its three items, the number of its question, and who gave it."""

    items: Ints
    questions: Ints
    raters: Ints

    @cached_property
    def _groups(self) -> dict[str, Ints]:
        """Each way of grouping the answers, numbered from 0. An answer has three items."""
        ways = {"triplets": self.questions, "items": self.items, "raters": self.raters}
        return {
            over: np.unique(own, return_inverse=True)[1].reshape(own.shape)
            for over, own in ways.items()
        }

    def _jackknife(self, values: Floats, over: str) -> Estimate | None:
        """The mean, with the error from leaving out each group in turn; None for too few."""
        groups = self._groups[over]
        if (count := int(groups.max(initial=-1)) + 1) < _FEWEST[over]:
            return None
        apart = np.repeat(values - values.mean(), groups.size // len(values))
        left = len(values) - np.bincount(groups.ravel())
        # An item that is in every trial, as one target may be, is no sample of anything.
        means = np.bincount(groups.ravel(), apart)[left > 0] / left[left > 0]
        return Estimate(float(values.mean()), float(np.sqrt((count - 1) * means.var())), count - 1)

    def estimates(self, values: Floats) -> dict[str, Estimate]:
        """The mean of a value for each answer, over each thing of which there are enough.

        Leaving out items counts each triplet's own noise three times, so one of those is taken
        away, as for pairs. Over items and raters at once, the two variances add.
        """
        found = {over: self._jackknife(values, over) for over in _FEWEST}
        triplets, items, raters = found.values()
        if items and triplets:
            error = np.sqrt(max(items.error**2 - triplets.error**2, triplets.error**2))
            found["items"] = items = Estimate(items.value, float(error), items.df)
        if items and raters:
            found["items+raters"] = items.less(Estimate(0.0, raters.error, raters.df))
        return {over: estimate for over, estimate in found.items() if estimate}
