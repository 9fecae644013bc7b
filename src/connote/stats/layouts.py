"""Items set out by their distances: in a row, or on a plane. A distance may be missing."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, squareform

from connote.compute.arrays import Floats, Ints

_MOST_IN_BEST_ORDER = 300
"""Turning each branch the best way takes time that grows with the cube of the items."""
_MOST_STEPS = 300
_LEAST_GAIN = 1e-4


def _filled(distances: Floats) -> Floats:
    """Distances with the mean of the rest in each gap, and zeros on the diagonal."""
    pairs = squareform(distances, checks=False)
    known = pairs[~np.isnan(pairs)]
    return squareform(np.nan_to_num(pairs, nan=known.mean() if len(known) else 0))


def clustered(distances: Floats) -> Ints:
    """An order that puts like items side by side: the leaves of an average-linkage tree."""
    if len(distances) < 3:
        return np.arange(len(distances))
    best = len(distances) <= _MOST_IN_BEST_ORDER
    tree = linkage(squareform(_filled(distances)), "average", optimal_ordering=best)
    return leaves_list(tree).astype(np.int64)


def _classical(distances: Floats) -> Floats:
    """Torgerson's scaling, in two dimensions."""
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, axes = eigh(products, subset_by_index=(len(products) - 2, len(products) - 1))
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # which LAPACK leaves open
    return (axes * np.sqrt(values.clip(0)))[:, ::-1]


def on_a_plane(distances: Floats) -> Floats:
    """Points whose distances are near these, by least squares: SMACOF, from classical scaling.

    Classical scaling alone piles a category's items on one spot. scikit-learn's SMACOF takes no
    gaps.
    """
    wanted, gaps = _filled(distances), np.isnan(distances)
    points, stress = _classical(wanted), np.inf
    # Items that start on one spot would never part.
    points += np.random.default_rng(0).normal(0, 1e-6 * wanted.max(), points.shape)
    for _ in range(_MOST_STEPS):
        actual = cdist(points, points)
        wanted[gaps] = actual[gaps]
        before, stress = stress, float(((actual - wanted) ** 2).sum())
        if stress >= before * (1 - _LEAST_GAIN):
            break
        ratios = np.divide(wanted, actual, out=actual, where=actual > 0)
        points = (ratios.sum(axis=1, keepdims=True) * points - ratios @ points) / len(points)
    return points
