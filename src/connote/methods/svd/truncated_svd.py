"""The leading left singular vectors of a large sparse matrix A, by block Lanczos on A Aᵀ.

PPMI spectra are flat, so a fixed number of power iterations leaves the last values wrong. This
grows a Krylov basis, fully reorthogonalised, until every wanted pair meets a tolerance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numba import njit, uint64
from scipy import linalg, sparse

from connote.compute.arrays import Floats, Floats32, Indices, Matrix
from connote.compute.progress import Meter
from connote.compute.simd import fma, load8, multiply, store
from connote.compute.workers import Workers
from connote.methods.svd import gpu

T = TypeVar("T")

BLOCK = 32
"""Columns by which the Krylov basis grows at each step."""

TOLERANCE = 2e-3
"""The largest ‖A Aᵀ u − s² u‖ / s². The error in s is at most half that, and usually far less."""

_COLUMNS = (0, 8, 16, 24)
_ROWS_AT_ONCE = 2048
_NEGLIGIBLE = 1e-6
"""An s² below this share of the first cannot be told from zero in single precision."""


@dataclass(frozen=True)
class Singular:
    """Left singular vectors, as columns, and their values. There may be fewer than were asked."""

    vectors: Floats32
    values: Floats


def memory_needed(rows: int, dims: int) -> float:
    """Bytes, for a basis of the usual size, the vectors, and the small eigenproblem."""
    basis = min(rows, 3 * dims + 20 * BLOCK)
    return 4.0 * rows * (basis + 2 * dims) + 24.0 * basis**2


@njit(nogil=True, cache=True)
def _multiply(
    bounds: Indices, columns: Indices, values: Floats32, block: Floats32, result: Floats32
) -> None:
    """Compressed rows times a matrix of `BLOCK` columns."""
    source, target = np.int64(block.ctypes.data), np.int64(result.ctypes.data)
    zero = multiply(load8(source, 0), 0.0)
    for row in range(len(result)):
        total = (zero, zero, zero, zero)
        for i in range(bounds[row], bounds[row + 1]):
            line = load8(source + 4 * BLOCK * np.int64(columns[uint64(i)]), _COLUMNS)
            total = fma(line, values[uint64(i)], total)
        store(target + 4 * BLOCK * row, _COLUMNS, total)


def _apply(matrix: sparse.csr_array, block: Floats32, pool: Workers) -> Floats32:
    """A sparse matrix times a block, a few rows on each thread."""
    result = np.empty((matrix.shape[0], BLOCK), np.float32)
    arrays = matrix.indices, matrix.data, np.ascontiguousarray(block)
    step = -(-len(result) // 32)
    pool.map(lambda p: _multiply(matrix.indptr[p.start :], *arrays, result[p]), len(result), step)
    return result


def _gram_operator(matrix: sparse.csr_array, pool: Workers) -> Callable[[Floats32], Floats32]:
    """The function that gives A Aᵀ times a block."""
    transposed = sparse.csr_array(matrix.T)
    return lambda block: _apply(matrix, _apply(transposed, block, pool), pool)


class _Basis:
    """Orthonormal columns, kept in bands of rows that threads take in turn."""

    def __init__(self, rows: int, pool: Workers) -> None:
        self.size, self._rows, self._pool = 0, rows, pool
        self._bands = pool.map(lambda p: np.empty((0, p.stop - p.start), "f4"), rows, _ROWS_AT_ONCE)

    def reserve(self, columns: int) -> None:
        """Make room for so many columns in all."""
        for i, band in enumerate(self._bands):
            if len(band) < columns:
                self._bands[i] = np.empty((columns, band.shape[1]), np.float32)
                self._bands[i][: self.size] = band[: self.size]

    def _each(self, work: Callable[[slice, Floats32], T], first: int = 0) -> list[T]:
        """Call `work` with each band's rows, and its share of the columns from `first`."""

        def one(part: slice) -> T:
            return work(part, self._bands[part.start // _ROWS_AT_ONCE][first : self.size])

        return self._pool.map(one, self._rows, _ROWS_AT_ONCE)

    def append(self, block: Floats32) -> None:
        """Add a block's columns."""
        self.size += BLOCK
        self._each(lambda part, band: np.copyto(band, block[part].T), self.size - BLOCK)

    def remove_from(self, block: Floats32, first: int = 0) -> Floats32:
        """Subtract a block's projection on the columns from `first`, and return the weights."""
        weights = np.sum(self._each(lambda part, band: band @ block[part], first), axis=0)
        self._each(lambda p, band: np.subtract(block[p], (weights.T @ band).T, out=block[p]), first)
        return weights

    def combine(self, weights: Floats32) -> Floats32:
        """The columns' weighted sums."""
        result = np.empty((self._rows, weights.shape[1]), np.float32)
        self._each(lambda part, band: np.matmul(band.T, weights, out=result[part]))
        return result


def _orthonormal(
    block: Floats32, basis: _Basis | gpu.Basis, scale: float, random: np.random.Generator
) -> Floats32:
    """Orthonormal columns that span a block. Random directions replace any that have run out."""
    for _ in range(4):
        wide = block.astype(np.float64)
        squares, turn = np.linalg.eigh(wide.T @ wide)
        spent = squares <= (1e-5 * scale) ** 2
        block = (wide @ (turn / np.sqrt(np.where(spent, 1, squares)))).astype(np.float32)
        if not spent.any() and squares[0] > 1e-3 * squares[-1]:
            break
        block[:, spent] = random.standard_normal((len(block), spent.sum())) / np.sqrt(len(block))
        basis.remove_from(block)
        scale = 1.0
    return block


def _lanczos(matrix: sparse.csr_array, dims: int, pool: Workers, meter: Meter) -> Singular | None:
    """The leading singular vectors by block Lanczos, to within `TOLERANCE`.

    None if the basis would span most of the space, where a direct method is better.
    """
    rows, random = matrix.shape[0], np.random.default_rng(0)
    basis = gpu.Basis(rows, pool.gpu) if pool.gpu else _Basis(rows, pool)
    apply = gpu.gram_operator(matrix, pool.gpu) if pool.gpu else _gram_operator(matrix, pool)
    block = random.standard_normal((rows, BLOCK), np.float32)
    columns: list[Floats32] = []
    scale, goal = 0.0, int(2.2 * dims) + 8 * BLOCK
    while goal + 2 * BLOCK < rows:
        basis.reserve(goal + BLOCK)
        while basis.size < goal:
            block = _orthonormal(block, basis, scale, random)
            basis.append(block)
            block = apply(block)
            scale = float(np.linalg.norm(block, axis=0).max())
            recent = basis.remove_from(block, max(basis.size - 2 * BLOCK, 0))
            columns.append(basis.remove_from(block))
            columns[-1][-len(recent) :] += recent
            meter.advance(BLOCK)
        projected = np.zeros((basis.size, basis.size), np.float32, order="F")
        for column in columns:
            projected[: len(column), len(column) - BLOCK : len(column)] = column
        squares, weights = linalg.eigh(projected, lower=False, driver="evd", overwrite_a=True)
        squares, weights = squares[::-1][:dims], np.ascontiguousarray(weights[:, ::-1][:, :dims])
        last = weights[-BLOCK:].astype(np.float64)
        residuals = np.einsum("ik,ik->k", last, block.T.astype(np.float64) @ block @ last)
        met = residuals <= (TOLERANCE * np.maximum(squares, 10 * _NEGLIGIBLE * squares[0])) ** 2
        if met.all():
            return _tidy(basis.combine(weights), squares)
        # The pairs converge in order, at a nearly steady rate.
        goal = int(basis.size * min(1.03 * (dims / max(int(np.argmin(met)), 1)) ** 0.8, 2)) + BLOCK
    return None


def _tidy(vectors: Matrix, squares: Matrix) -> Singular:
    """Drop the directions past the rank, and turn each so that its long tail is positive."""
    rank = int((squares > _NEGLIGIBLE * squares[0]).sum())
    vectors = np.ascontiguousarray(vectors[:, :rank], np.float32)
    skew = np.einsum("ij,ij,ij->j", vectors, vectors, vectors)
    vectors *= np.where(skew < 0, -1, 1).astype(np.float32)
    return Singular(vectors, np.sqrt(squares[:rank].astype(np.float64)))


def direct_svd(matrix: Matrix | sparse.csr_array, dims: int, pool: Workers) -> Singular:
    """The SVD of a dense or a small sparse matrix, from the Gram matrix of its shorter side."""
    tall = matrix.shape[0] > matrix.shape[1]
    short = matrix.T if tall else matrix
    if not isinstance(short, np.ndarray):
        gram = (short.astype(np.float64) @ short.T.astype(np.float64)).toarray()
    else:
        gram = pool.gram(short).astype(np.float64)
    squares, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True)
    squares, vectors = squares[::-1][:dims], vectors[:, ::-1][:, :dims]
    if tall:
        turn = (vectors / np.sqrt(np.maximum(squares, _NEGLIGIBLE * squares[0]))).astype("f4")
        vectors = matrix @ turn if sparse.issparse(matrix) else pool.product(matrix, turn)
    return _tidy(vectors, squares)


def truncated_svd(matrix: sparse.csr_array, dims: int, pool: Workers, meter: Meter) -> Singular:
    """Up to `dims` leading vectors of a float32 matrix. An empty row stays exactly zero."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    rows = matrix if len(filled) == matrix.shape[0] else matrix[filled]
    singular = None
    if min(rows.shape) > 4 * dims + 16 * BLOCK:
        singular = _lanczos(rows, dims, pool, meter)
    singular = singular or direct_svd(rows, dims, pool)
    if rows is matrix:
        return singular
    vectors = np.zeros((matrix.shape[0], len(singular.values)), np.float32)
    vectors[filled] = singular.vectors
    return Singular(vectors, singular.values)
