"""Changing the pairs of two sets, one at a time, until the sets are alike in some properties."""

import numpy as np

from connote.compute.arrays import Floats, Ints

_CLOSE = 0.05
"""The search ends when no moment differs between the sets by more, in standard deviations."""
_PRESSURES = (1, 4, 16, 16, 64, 64, 256, 256, 1024, 1024)
"""What imbalance costs in each sweep. It starts low, to keep the pairs extreme."""
_OFFERS, _BEST = 400, 20_000


def _moments(scores: Floats, pairs: Ints) -> Floats:
    """What the sets' means must agree in: each item's scores, and less so their spread and gap."""
    first, second = scores[pairs[:, 0]], scores[pairs[:, 1]]
    return np.hstack([first, second, (first**2 + second**2) / 8, np.abs(first - second) / 4])


class Balancer:
    """A local search for two sets of pairs that cost little, and are alike in their items' scores.

    `scores` is items by properties, in standard deviations. `costs` is the two sets by items by
    items, with infinity where a pair may not be in the set. `offers` has each set's pairs, the
    cheapest first. `rows` are the items to try, in an order that settles ties.
    """

    def __init__(
        self, scores: Floats, costs: Floats, offers: list[Ints], rows: Ints, seed: int
    ) -> None:
        self._scores, self._costs, self._rows = scores, costs, rows
        self._offers, self._seed = [pairs[:_BEST] for pairs in offers], seed

    def __call__(self, start: Ints, uses: int) -> Ints:
        """Better sets than `start`, which is sets by pairs by 2, with no item over `uses` times."""
        sets, random = start.copy(), np.random.default_rng(self._seed)
        size, items = sets.shape[1], len(self._scores)
        room = uses - np.bincount(sets.ravel(), minlength=items)
        taken = np.zeros((items, items), bool)
        taken[sets[..., 0], sets[..., 1]] = taken[sets[..., 1], sets[..., 0]] = True
        near, far = (_moments(self._scores, pairs).mean(axis=0) for pairs in sets)
        gap = near - far

        def hold(pair: Ints, held: bool) -> None:
            room[pair] -= 1 if held else -1
            taken[pair, pair[::-1]] = held

        for pressure in _PRESSURES:
            for turn in random.permutation(2 * size).tolist():
                if np.abs(gap).max() <= _CLOSE:
                    return sets
                side, at = divmod(turn, size)
                hold(old := sets[side, at], False)
                pairs = self._rivals(side, old, self._rows[room[self._rows] > 0], random)
                costs = self._costs[side, pairs[:, 0], pairs[:, 1]]
                free = (costs < np.inf) & room[pairs].all(axis=1) & ~taken[tuple(pairs.T)]
                pairs, moments = pairs[free], _moments(self._scores, pairs[free])
                gaps = gap + (moments - moments[0]) * (-1 if side else 1) / size
                best = np.argmin(costs[free] / size + pressure * (gaps**2).sum(axis=1))
                sets[side, at], gap = pairs[best], gaps[best]
                hold(pairs[best], True)
        return sets

    def _rivals(self, side: int, pair: Ints, free: Ints, random: np.random.Generator) -> Ints:
        """A pair itself; those that keep one of its items; some of the best; and all reversed."""
        kept = np.column_stack([pair.repeat(len(free)), np.tile(free, 2)])
        offers = self._offers[side]
        drawn = (len(offers) ** random.random(_OFFERS)).astype(int) - 1  # mostly the cheapest
        pairs = np.vstack([pair, kept, offers[drawn]])
        return np.vstack([pairs, pairs[:, ::-1]])
