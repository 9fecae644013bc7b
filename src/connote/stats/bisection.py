"""Clustering by repeated bisection, after CLUTO's defaults (Karypis 2003).

The criterion, I2, is the sum over clusters of the length of the sum of their unit vectors. Each
split is the best of ten trials, and the cluster that gains most from its split is the next to go.
"""

import numpy as np
from numba import njit

from connote.compute.arrays import Floats, Ints

_TRIALS, _PASSES = 10, 10


@njit(nogil=True, cache=True)
def _refine(cosines: Floats, side: Ints, orders: Ints) -> float:
    """Move one item at a time to the other side while that raises I2, and return I2."""
    pulls, squares, sizes = np.zeros((2, len(side))), np.zeros(2), np.zeros(2, np.int64)
    for item in range(len(side)):
        pulls[side[item]] += cosines[item]
        sizes[side[item]] += 1
    for item in range(len(side)):
        squares[side[item]] += pulls[side[item], item]
    total = np.sqrt(max(squares[0], 0)) + np.sqrt(max(squares[1], 0))
    for order in orders:
        before = total
        for item in order:
            old, new = side[item], 1 - side[item]
            left = squares[old] - 2 * pulls[old, item] + cosines[item, item]
            joined = squares[new] + 2 * pulls[new, item] + cosines[item, item]
            after = np.sqrt(max(left, 0)) + np.sqrt(max(joined, 0))
            if sizes[old] > 1 and after > total + 1e-10:
                side[item], squares[old], squares[new], total = new, left, joined, after
                sizes[old], sizes[new] = sizes[old] - 1, sizes[new] + 1
                for other in range(len(side)):
                    pulls[old, other] -= cosines[item, other]
                    pulls[new, other] += cosines[item, other]
        if total == before:
            break
    return total


def bisect(cosines: Floats, random: np.random.Generator) -> tuple[float, Ints]:
    """The gain in I2 from the best split found, and each item's side."""
    size = len(cosines)
    best, sides = -np.inf, np.zeros(size, np.int64)
    if size < 2:
        return best, sides
    orders = random.permuted(np.tile(np.arange(size), (_TRIALS, _PASSES + 1, 1)), axis=2)
    for trial in orders:
        first, second = trial[0, :2]
        side = (cosines[second] > cosines[first]).astype(np.int64)
        side[first], side[second] = 0, 1
        if (total := _refine(cosines, side, trial[1:])) > best:
            best, sides = total, side
    return best - np.sqrt(max(cosines.sum(), 0)), sides


def repeated_bisection(cosines: Floats, count: int, random: np.random.Generator) -> Ints:
    """Each item's cluster, of `count`."""
    clusters = np.zeros(len(cosines), np.int64)
    splits = [bisect(cosines, random)]
    for new in range(1, count):
        chosen = int(np.argmax([gain for gain, _ in splits]))
        members, sides = np.flatnonzero(clusters == chosen), splits[chosen][1]
        clusters[members[sides == 1]] = new
        halves = members[sides == 0], members[sides == 1]
        splits[chosen], second = (bisect(cosines[np.ix_(half, half)], random) for half in halves)
        splits.append(second)
    return clusters
