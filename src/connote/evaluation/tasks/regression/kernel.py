"""Many small regressions of pairs' ratings on their differences, each from running sums."""

import numba
import numpy as np

from connote.compute.arrays import Floats, Ints

_TOLERANCE = 1e-8
_MOST_SWEEPS = 20_000
_LEAST_RIDGE = 1e-10  # makes a fit with too many predictors the one of least norm


@numba.njit(cache=True, nogil=True)
def _add(sums: Floats, rows: Floats, weights: Floats, chosen: Ints, sign: float) -> None:
    """Add the weighted products of some rows' entries."""
    for pair in chosen:
        if weights[pair] != 0:
            row = rows[pair]
            for i in range(len(row)):
                scaled = sign * weights[pair] * row[i]
                for j in range(len(row)):
                    sums[i, j] += scaled * row[j]


@numba.njit(cache=True, nogil=True)
def _solve(
    sums: Floats,
    penalty: float,
    positive: bool,
    products: bool,
    fit: Floats,
    gram: Floats,
    slope: Floats,
) -> None:
    """Ridge regression on standardised predictors. `fit` is the start, and ends with the intercept.

    The last two rows of `sums` are those of the target and of a column of ones. `products` are
    on one scale already, so they share one ridge, from which the last, their sum, is free.
    """
    size, total = len(sums) - 2, max(sums[-1, -1], 0.5)
    for i in range(size):
        mean = sums[i, -1] / total
        for j in range(size):
            gram[i, j] = sums[i, j] - mean * sums[-1, j]
        slope[i] = sums[i, -2] - mean * sums[-1, -2]
    usual = (np.trace(gram) - gram[-1, -1]) / max(size - 1, 1) if products and size else 0.0
    for i in range(size):
        if gram[i, i] <= 1e-11 * sums[i, i] + 1e-18:
            gram[i, :], gram[:, i], gram[i, i], slope[i], fit[i] = 0, 0, 1, 0, 0
        ridge = usual * (i < size - 1) if products else gram[i, i]
        gram[i, i] += penalty * ridge + _LEAST_RIDGE * gram[i, i]
    if positive:
        for i in range(size):
            for j in range(size):
                slope[j] -= fit[i] * gram[i, j]
        enough = _TOLERANCE**2 * max(sums[-2, -2] - sums[-1, -2] ** 2 / total, 1e-30)
        for _ in range(_MOST_SWEEPS):
            moved = 0.0
            for i in range(size):
                step = max(slope[i] / gram[i, i], -fit[i])
                if step != 0:
                    fit[i] += step
                    moved = max(moved, step * step * gram[i, i])
                    for j in range(size):
                        slope[j] -= step * gram[i, j]
            if moved <= enough:
                break
    elif size:
        fit[:size] = np.linalg.solve(gram, slope)
    fit[size] = sums[-1, -2] / total
    for i in range(size):
        fit[size] -= fit[i] * sums[-1, i] / total


@numba.njit(cache=True, nogil=True)
def cross_validate(
    places: Floats,
    pairs: Ints,
    weights: Floats,
    targets: Floats,
    held: tuple[Ints, Ints],
    asked: tuple[Ints, Ints],
    penalty: float,
    positive: bool,
    products: bool,
    predictions: Floats,
) -> Floats:
    """Add each fold's predictions to `predictions`, and return the fit to all pairs.

    `places` is items by features, and the predictors are minus their absolute differences, or
    their `products` and, in the last column's place, the sum of those.
    `held` and `asked` are each (offsets, pairs): what a fold leaves out of
    training, and what it predicts.
    """
    size = places.shape[1]
    rows = np.ones((len(pairs), size + 2))
    for pair in range(len(pairs)):
        for i in range(size):
            a, b = places[pairs[pair, 0], i], places[pairs[pair, 1], i]
            rows[pair, i] = a * b if products else -abs(a - b)
        if products and size:
            rows[pair, size - 1] = rows[pair, : size - 1].sum()
        rows[pair, size] = targets[pair]
    everything, sums = np.zeros((size + 2, size + 2)), np.empty((size + 2, size + 2))
    whole, fit = np.zeros(size + 1), np.empty(size + 1)
    gram, slope = np.empty((size, size)), np.empty(size)
    _add(everything, rows, weights, np.arange(len(pairs)), 1.0)
    _solve(everything, penalty, positive, products, whole, gram, slope)
    for fold in range(len(held[0]) - 1):
        wanted, needed = asked[1][asked[0][fold] : asked[0][fold + 1]], False
        for pair in wanted:
            needed |= weights[pair] != 0
        if not needed:
            continue
        for i in range(size + 2):
            for j in range(size + 2):
                sums[i, j] = everything[i, j]
        for i in range(size + 1):
            fit[i] = whole[i]
        _add(sums, rows, weights, held[1][held[0][fold] : held[0][fold + 1]], -1.0)
        _solve(sums, penalty, positive, products, fit, gram, slope)
        for pair in wanted:
            value = fit[size] if sums[-1, -1] > 0.5 else np.nan  # nothing was left to train on
            for i in range(size):
                value += fit[i] * rows[pair, i]
            predictions[pair] += value
    return whole
