"""Inference over the items of a matrix, at the cost of one pass over its pairs for each draw."""

from collections.abc import Iterable

import numpy as np

from connote.compute.arrays import Floats, Ints, normalised
from connote.stats.uncertainty import Estimate, mean_of, permutation_p


def mantel_p(square: Floats, pairs: Ints, targets: Floats, orders: Iterable[Ints]) -> float:
    """The share of orders of a matrix's items under which its cells fit the pairs' targets as well.

    The cells should be standardised. The first of the `orders` is the true one.
    """
    first, second = np.ascontiguousarray(pairs.T)
    centred = normalised(targets - targets.mean())

    def correlation(order: Ints) -> float:
        """Pearson's r under one order; 0 if the cells that it deals are all alike."""
        cells = square.ravel().take((order * len(square)).take(first) + order.take(second))
        spread = cells @ cells - cells.sum() ** 2 / len(cells)
        return float(cells @ centred / np.sqrt(spread)) if spread > 1e-9 else 0.0

    scores = np.array([correlation(order) for order in orders])
    return permutation_p(scores[0], scores[1:])


def without_each_item(predictions: Floats, targets: Floats, pairs: Ints, count: int) -> Floats:
    """Runs by items: Pearson's r when each of `count` items is left out with all its pairs.

    It is NaN where what is left does not vary.
    """
    apart = pairs[:, 0] != pairs[:, 1]

    def left(values: Floats) -> Floats:
        """The sum of some values, less each item's part in it."""
        own = np.bincount(pairs[:, 0], values, count) + np.bincount(
            pairs[:, 1], values * apart, count
        )
        return values.sum() - own

    n, y, yy = np.maximum(left(np.ones(len(pairs))), 1), left(targets), left(targets**2)
    x, xx, xy = (
        np.array([*map(left, v)]) for v in (predictions, predictions**2, predictions * targets)
    )
    spread = (xx - x * x / n) * (yy - y * y / n)
    return (xy - x * y / n) / np.sqrt(np.where(spread > 1e-9, spread, np.nan))


def over_items_and_people(by_person: Floats, without_items: Floats) -> Estimate | None:
    """The mean of people's scores, whose variance is the jackknife's over items plus their own.

    `without_items` is that mean when each item is left out. None if any of those is undefined.
    """
    people, count = mean_of(by_person), len(without_items)
    variance = (count - 1) * without_items.var()
    if not np.isfinite(variance + people.value):
        return None
    return people.less(Estimate(0.0, float(np.sqrt(variance)), count - 1.0))
