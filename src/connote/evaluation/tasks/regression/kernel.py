"""Many small regressions of pairs' ratings on their differences, each from running sums."""

import numba
import numpy as np

from connote.compute.arrays import Floats, Ints

_TOLERANCE = 1e-8
_MOST_SWEEPS = 20_000
_LEAST_RIDGE = 1e-10  # makes a fit with too many predictors the one of least norm

Lists = tuple[Ints, Ints]
"""Lists of pairs' places, as their offsets and their values."""


@numba.njit(cache=True, nogil=True)
def design(places: Floats, pairs: Ints, targets: Floats, products: bool) -> Floats:
    """A row for each pair: its predictors, its target and a one.

    `places` is items by features, and the predictors are minus their absolute differences, or
    their `products` and, in the last column's place, the sum of those.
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
    return rows


@numba.njit(cache=True, nogil=True)
def _entry(lists: Lists, at: int) -> Ints:
    """One of the lists."""
    return lists[1][lists[0][at] : lists[0][at + 1]]


@numba.njit(cache=True, nogil=True)
def _counts(weights: Floats, chosen: Ints) -> bool:
    """Whether any of some pairs has weight."""
    found = False
    for pair in chosen:
        found |= weights[pair] != 0
    return found


@numba.njit(cache=True, nogil=True)
def _sum(rows: Floats, weights: Floats, chosen: Ints, sums: Floats) -> None:
    """Put the weighted products of some rows' entries in `sums`."""
    scaled, count = np.empty((len(chosen), rows.shape[1])), 0
    for pair in chosen:
        if weights[pair] != 0:
            root = np.sqrt(weights[pair])
            for i in range(rows.shape[1]):
                scaled[count, i] = root * rows[pair, i]
            count += 1
    if count:
        np.dot(scaled[:count].T, scaled[:count], sums)
    else:
        sums[:] = 0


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
def fit_all(
    rows: Floats, weights: Floats, penalty: float, positive: bool, products: bool
) -> tuple[Floats, Floats]:
    """The fit to all pairs, which ends with the intercept; and the sums that it came from."""
    size = rows.shape[1] - 2
    sums, fit = np.empty((size + 2, size + 2)), np.zeros(size + 1)
    _sum(rows, weights, np.arange(len(rows)), sums)
    _solve(sums, penalty, positive, products, fit, np.empty((size, size)), np.empty(size))
    return fit, sums


@numba.njit(cache=True, nogil=True)
def one_out(
    rows: Floats, weights: Floats, touching: Lists, penalty: float, positive: bool, products: bool
) -> Floats:
    """Each pair's mean prediction, over the two folds that each leave out one of its items."""
    whole, everything = fit_all(rows, weights, penalty, positive, products)
    size, predictions = len(whole) - 1, np.zeros(len(rows))
    sums, gram, slope = np.empty_like(everything), np.empty((size, size)), np.empty(size)
    for item in range(len(touching[0]) - 1):
        held = _entry(touching, item)
        if not _counts(weights, held):
            continue
        _sum(rows, weights, held, sums)
        np.subtract(everything, sums, sums)
        fit = whole.copy()
        _solve(sums, penalty, positive, products, fit, gram, slope)
        for pair in held:
            value = fit[size] if sums[-1, -1] > 0.5 else np.nan  # nothing was left to train on
            for i in range(size):
                value += fit[i] * rows[pair, i]
            predictions[pair] += value / 2
    return predictions


@numba.njit(cache=True, nogil=True)
def _spread(fit: Floats, covariance: Floats) -> float:
    """The standard deviation of what a fit predicts."""
    variance = 0.0
    for i in range(len(covariance)):
        if fit[i] != 0:
            for j in range(len(covariance)):
                variance += fit[i] * covariance[i, j] * fit[j]
    return np.sqrt(max(variance, 0.0))


@numba.njit(cache=True, nogil=True)
def both_out(
    rows: Floats,
    weights: Floats,
    folds: Ints,
    touching: Lists,
    between: Lists,
    asked: Lists,
    penalty: float,
    positive: bool,
    products: bool,
) -> Floats:
    """Each pair's prediction from a fit that has seen neither of its items.

    Each of `folds` leaves out two groups of items. `touching` has each group's pairs; `between`
    has the pairs that touch both of a fold's groups, and `asked` those that it predicts.

    A fold's training ratings are low just when the rest are high, so its intercept, and the size
    of its weights, would count against it. It gives only the weights' proportions: what they
    predict for all pairs gets the ratings' mean and spread. If it finds no weight, all are alike.
    """
    whole, everything = fit_all(rows, weights, penalty, positive, products)
    size, total = len(whole) - 1, max(everything[-1, -1], 0.5)
    means = everything[-1] / total
    covariance = everything / total - np.outer(means, means)
    variances, alike = np.diag(covariance), np.zeros(size + 1)
    for i in range(size - 1 if products else 0, size):
        if variances[i] > 1e-11 * means[i] ** 2 + 1e-18:
            alike[i] = variances[i] ** -0.5
    people, covariance = np.sqrt(max(variances[size], 0.0)), covariance[:size, :size].copy()
    groups = np.empty((len(touching[0]) - 1, size + 2, size + 2))
    for group in range(len(groups)):
        _sum(rows, weights, _entry(touching, group), groups[group])
    sums, gram, slope = np.empty_like(everything), np.empty((size, size)), np.empty(size)
    predictions = np.full(len(rows), means[size])
    for fold in range(len(folds)):
        wanted = _entry(asked, fold)
        if not _counts(weights, wanted):
            continue
        _sum(rows, weights, _entry(between, fold), sums)
        first, second = groups[folds[fold, 0]], groups[folds[fold, 1]]
        for i in range(size + 2):
            for j in range(size + 2):
                sums[i, j] += everything[i, j] - first[i, j] - second[i, j]
        fit = whole.copy()
        _solve(sums, penalty, positive, products, fit, gram, slope)
        spread = _spread(fit, covariance)
        if spread <= 1e-7 * people:
            fit, spread = alike, _spread(alike, covariance)
        for pair in wanted:
            value = 0.0 if sums[-1, -1] > 0.5 else np.nan  # nothing was left to train on
            for i in range(size):
                value += fit[i] * (rows[pair, i] - means[i])
            predictions[pair] += value * people / max(spread, 1e-300)
    return predictions
