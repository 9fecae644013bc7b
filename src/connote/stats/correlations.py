"""Correlations and intervals."""

from collections.abc import Callable

import numpy as np
from scipy import special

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


CORRELATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "pearson": pearson,
    "spearman": spearman,
}


def mean_interval(scores: Floats, least: float = -1, most: float = 1) -> tuple[float, float]:
    """Student's 95% interval for the mean of bounded scores; NaN for a single score."""
    if len(scores) < 2:
        return np.nan, np.nan
    half = special.stdtrit(len(scores) - 1, 0.975) * scores.std(ddof=1) / np.sqrt(len(scores))
    low, high = np.clip([scores.mean() - half, scores.mean() + half], least, most)
    return float(low), float(high)


def share_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a proportion."""
    z = special.ndtri(0.975)
    half = z * np.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    low, high = np.clip((hits + z**2 / 2 + np.array([-half, half])) / (trials + z**2), 0, 1)
    return float(low), float(high)
