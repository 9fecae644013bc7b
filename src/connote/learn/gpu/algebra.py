"""The heavy steps of NNSE and of the SVD on a GPU. Their solvers stay on the CPU."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from connote.ground.gpu import Gpu
from connote.ground.workers import Matrix
from connote.learn.gpu import source

_WARPS = 4
_MOST_STEPS = 20_000
_VALUES_AT_ONCE = 1 << 27


def _parts(rows: int, width: int) -> list[slice]:
    step = max(1, _VALUES_AT_ONCE // width)
    return [slice(at, at + step) for at in range(0, rows, step)]


def _dense(codes: sparse.csr_array, gpu: Gpu) -> Any:
    cells, found = codes.tocoo(), gpu.xp.zeros(codes.shape, np.float32)
    found[gpu.xp.asarray(cells.row), gpu.xp.asarray(cells.col)] = gpu.xp.asarray(cells.data)
    return found


def code(
    rows: Matrix, atoms: Matrix, alpha: float, start: sparse.csr_array, tolerance: float, gpu: Gpu
) -> tuple[sparse.csr_array, Matrix]:
    """Each row's code, and its objective."""
    xp, size = gpu.xp, len(atoms)
    kernel = gpu.kernel(source("coding"), "code_rows", {"ATOMS": size, "WARPS": _WARPS})
    there, dictionary = gpu.resident(rows), xp.asarray(atoms)
    gram, squares = dictionary @ dictionary.T, (dictionary * dictionary).sum(axis=1)
    inverses = ((squares > 0) / xp.maximum(squares, 1e-30)).astype(np.float32)
    found, losses = [], []
    for part in _parts(len(rows), size):
        batch, codes = there[part], _dense(start[part], gpu)
        lengths = (batch * batch).sum(axis=1)
        products = batch @ dictionary.T - np.float32(alpha)
        pulls = xp.ascontiguousarray(products - codes @ gram)
        allowed = (tolerance * xp.sqrt(lengths)).astype(np.float32)
        arguments = (
            pulls,
            codes,
            gram,
            inverses,
            allowed,
            np.int32(len(batch)),
            np.int32(_MOST_STEPS),
        )
        kernel((-(-len(batch) // _WARPS),), (32 * _WARPS,), arguments)
        losses.append(xp.asnumpy(lengths - (codes * (products + pulls)).sum(axis=1)) / 2)
        cells = xp.nonzero(codes > 0)
        places = tuple(xp.asnumpy(side).astype(np.int32) for side in cells)
        found.append(sparse.csr_array((xp.asnumpy(codes[cells]), places), shape=codes.shape))
    return sparse.csr_array(sparse.vstack(found, "csr")), np.concatenate(losses).astype(float)


def add_sums(
    rows: Matrix, codes: sparse.csr_array, usage: Matrix, targets: Matrix, gpu: Gpu
) -> None:
    """Add AᵀA to `usage` and AᵀX to `targets`."""
    there = gpu.resident(rows)
    for part in _parts(*codes.shape):
        dense = _dense(codes[part], gpu)
        usage += gpu.xp.asnumpy(dense.T @ dense)
        targets += gpu.xp.asnumpy(dense.T @ there[part])


def gram_operator(matrix: sparse.csr_array, gpu: Gpu) -> Callable[[Matrix], Matrix]:
    """The function that gives A Aᵀ times a block."""
    there, transposed = (gpu.sparse.csr_matrix(sparse.csr_matrix(m)) for m in (matrix, matrix.T))
    return lambda block: np.ascontiguousarray(
        gpu.xp.asnumpy(there @ (transposed @ gpu.xp.asarray(block)))
    )


class Basis:
    """Orthonormal columns on the card, with the methods of the SVD's own basis."""

    def __init__(self, rows: int, gpu: Gpu) -> None:
        self.size, self._xp = 0, gpu.xp
        self._columns = gpu.xp.empty((0, rows), np.float32)

    def reserve(self, columns: int) -> None:
        """Make room."""
        old, self._columns = (
            self._columns,
            self._xp.empty((columns, self._columns.shape[1]), np.float32),
        )
        self._columns[: self.size] = old[: self.size]

    def append(self, block: Matrix) -> None:
        """Add a block's columns."""
        self._columns[self.size : self.size + block.shape[1]] = self._xp.asarray(block).T
        self.size += block.shape[1]

    def remove_from(self, block: Matrix, first: int = 0) -> Matrix:
        """Subtract a block's projection on the columns from `first`, and return the weights."""
        columns = self._columns[first : self.size]
        weights = columns @ self._xp.asarray(block)
        block -= self._xp.asnumpy(columns.T @ weights)
        return self._xp.asnumpy(weights)

    def combine(self, weights: Matrix) -> Matrix:
        """The columns' weighted sums."""
        return self._xp.asnumpy(self._columns[: self.size].T @ self._xp.asarray(weights))
