"""Array work on several threads, with the same bits whatever their number.

BLAS divides a product by its thread count, which changes the rounding. Here BLAS has one thread,
and work is divided into pieces of a fixed size.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

from connote.compute.arrays import Matrix, slices
from connote.compute.blas import one_blas_thread
from connote.compute.gpu import Gpu, gpu_for

T = TypeVar("T")


class Workers:
    """Applies a function to consecutive slices of a range. Some steps use a `gpu`."""

    def __init__(self, pool: ThreadPoolExecutor | None, gpu: Gpu | None) -> None:
        self._pool, self.gpu = pool, gpu

    def map(self, work: Callable[[slice], T], length: int, step: int) -> list[T]:
        """The result for each slice of `step` places, in order."""
        parts = slices(length, step)
        return list(self._pool.map(work, parts) if self._pool and parts[1:] else map(work, parts))

    def product(self, left: Matrix, right: Matrix, step: int = 512) -> Matrix:
        """`left @ right`."""
        result = np.empty((len(left), right.shape[1]), np.result_type(left, right))
        self.map(lambda part: np.matmul(left[part], right, out=result[part]), len(left), step)
        return result

    def gram(self, rows: Matrix, step: int = 256) -> Matrix:
        """`rows @ rows.T`, of which only half is computed."""
        result = np.empty((len(rows), len(rows)), rows.dtype)

        def strip(part: slice) -> None:
            result[part, part.start :] = block = rows[part] @ rows[part.start :].T
            result[part.stop :, part] = block[:, part.stop - part.start :].T

        self.map(strip, len(rows), step)
        return result


@contextmanager
def workers(threads: int, device: str = "cpu") -> Iterator[Workers]:
    """A pool of threads, and the GPU if `device` asks for it. Meanwhile BLAS has one thread."""
    with one_blas_thread(), gpu_for(device) as gpu, ThreadPoolExecutor(threads) as pool:
        yield Workers(pool if threads > 1 else None, gpu)
