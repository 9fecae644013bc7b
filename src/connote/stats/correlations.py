"""Correlations and ranks: plain, and with a weight for each value."""

import numpy as np

from connote.compute.arrays import Bools, Floats


def pearson(predictions: Floats, targets: Floats) -> Floats:
    """Pearson's r along the last axis; NaN where either side is constant or under three long."""
    if targets.shape[-1] < 3:
        return np.full(np.broadcast_shapes(predictions.shape, targets.shape)[:-1], np.nan)
    x, y = (v - v.mean(axis=-1, keepdims=True) for v in (predictions, targets))
    varied = _varies(predictions) & _varies(targets)
    scale = np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))
    return np.where(
        varied, np.clip((x * y).sum(axis=-1) / np.where(varied, scale, 1), -1, 1), np.nan
    )


def _varies(values: Floats) -> Bools:
    """Whether each row's values differ by more than rounding."""
    return np.ptp(values, axis=-1) > 1e-12 * np.abs(values).max(axis=-1)


def ranks(values: Floats) -> Floats:
    """Ranks along the last axis. Ties share their mean rank, even if rounding has parted them."""

    def rank(row: Floats) -> Floats:
        """One row's ranks. This is up to twice as quick as `weighted_ranks` with equal weights."""
        order = np.argsort(row, kind="stable")
        opens = np.append(True, np.diff(row[order]) > 1e-14 * np.abs(row).max())
        bounds = np.append(np.flatnonzero(opens), len(row))
        ranked = np.empty(len(row))
        ranked[order] = ((bounds[:-1] + bounds[1:] + 1) / 2)[np.cumsum(opens) - 1]
        return ranked

    return np.apply_along_axis(rank, -1, values) if values.size else values


def spearman(predictions: Floats, targets: Floats) -> Floats:
    """Spearman's rho along the last axis."""
    return pearson(ranks(predictions), ranks(targets))


CORRELATIONS = {"pearson": pearson, "spearman": spearman}


def weighted_ranks(values: Floats, weights: Floats) -> Floats:
    """Mid-ranks along the last axis, as if each value occurred as often as its weight says."""
    order = np.argsort(values, axis=-1, kind="stable")
    ordered = np.take_along_axis(values, order, -1)
    opens = np.ones(values.shape, bool)
    opens[..., 1:] = np.diff(ordered) > 1e-14 * np.abs(ordered).max(axis=-1, keepdims=True)
    shape = np.broadcast_shapes(values.shape, weights.shape)
    order = np.broadcast_to(order, shape)
    mass = np.take_along_axis(np.broadcast_to(weights, shape), order, -1)
    above = np.cumsum(mass, axis=-1)
    below = above - mass
    if not opens.all():
        below = np.maximum.accumulate(np.where(opens, below, 0), axis=-1)
        closing = np.where(np.roll(opens, -1, axis=-1), above, np.inf)
        above = np.minimum.accumulate(closing[..., ::-1], axis=-1)[..., ::-1]
    ranked = np.empty(shape)
    np.put_along_axis(ranked, order, (below + above) / 2, -1)
    return ranked


def correlations(predictions: Floats, targets: Floats, weights: Floats, metric: str) -> Floats:
    """Draws by runs, from predictions of draws by runs by units. One row may stand for all draws.

    NaN where fewer than three units have weight, or where either side is constant.
    """
    if predictions.shape[-1] < 3:
        rows = max(len(predictions), len(targets), len(weights))
        return np.full((rows, predictions.shape[1]), np.nan)
    if metric == "spearman":
        predictions = weighted_ranks(predictions, weights[:, None])
        targets = weighted_ranks(targets, weights)

    def total(values: Floats, by: Floats) -> Floats:
        """Draws by runs: the sums of some values, weighted `by` each draw's row."""
        return by @ values[0].T if len(values) == 1 else (values @ by[:, :, None])[..., 0]

    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    x = predictions - predictions.mean(axis=-1, keepdims=True)
    y = targets - (shares * targets).sum(axis=1, keepdims=True)
    squares = total(x * x, shares)
    spread_x = squares - total(x, shares) ** 2
    spread_y = (shares * y * y).sum(axis=1, keepdims=True)
    defined = (
        (spread_x > 1e-12 * squares + 1e-24 * np.abs(predictions).max(axis=-1) ** 2)
        & (spread_y > 1e-24 * np.abs(targets).max(axis=1, keepdims=True) ** 2)
        & (np.count_nonzero(weights, axis=1) >= 3)[:, None]
    )
    scale = np.sqrt(np.where(defined, spread_x * spread_y, 1))
    return np.where(defined, np.clip(total(x, shares * y) / scale, -1, 1), np.nan)
