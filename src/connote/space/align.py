"""Bringing runs into one frame. Each run has its own arbitrary rotation."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Rows = NDArray[np.float32]
_ROWS_AT_ONCE = 1 << 13


def _parts(rows: Rows) -> list[slice]:
    return [slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(rows), _ROWS_AT_ONCE)]


def rotation(source: Rows, target: Rows) -> NDArray[np.float64]:
    """The orthogonal R that minimises ‖source R − target‖."""
    cross = sum(source[part].astype(np.float64).T @ target[part] for part in _parts(source))
    left, _, right = np.linalg.svd(cross)
    return left @ right


def procrustes_mean(runs: Iterable[Rows]) -> Rows:
    """The mean of the runs, each first rotated onto the first."""
    remaining = iter(runs)
    first = next(remaining)
    total, count = np.array(first), 1
    with threadpool_limits(1):  # the last bits of a product depend on how BLAS divides it
        for run in remaining:
            turn = rotation(run, first)
            for part in _parts(run):
                total[part] += run[part] @ turn
            count += 1
    total /= count
    return total
