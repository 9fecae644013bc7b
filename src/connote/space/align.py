"""Bringing runs into one frame. Each run has its own arbitrary rotation."""

from collections.abc import Iterable

import numpy as np

from connote.compute.arrays import Floats, Floats32, slices
from connote.compute.blas import one_blas_thread

_ROWS_AT_ONCE = 1 << 13


def rotation(source: Floats32, target: Floats32) -> Floats:
    """Orthogonal Procrustes: the orthogonal R that minimises ‖source R − target‖."""
    parts = slices(len(source), _ROWS_AT_ONCE)
    cross = sum(source[part].astype(np.float64).T @ target[part] for part in parts)
    left, _, right = np.linalg.svd(cross)
    return left @ right


def procrustes_mean(runs: Iterable[Floats32]) -> Floats32:
    """The mean of the runs, each first rotated onto the first."""
    remaining = iter(runs)
    first = next(remaining)
    total, count = np.array(first), 1
    with one_blas_thread():
        for run in remaining:
            turn = rotation(run, first)
            for part in slices(len(run), _ROWS_AT_ONCE):
                total[part] += run[part] @ turn
            count += 1
    total /= count
    return total
