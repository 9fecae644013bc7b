"""NNSE's loops: coding rows, gathering their statistics, and moving atoms.

A row's code minimises ½‖x − aD‖² + alpha‖a‖₁ over a ≥ 0, which needs only x Dᵀ and the Gram matrix
D Dᵀ. The rows of the dictionary D are its atoms. Codes are compressed rows: `bounds`, `atoms` and
`weights`.
"""

import numpy as np
from numba import njit, uint64

from connote.compute.arrays import Floats, Indices, Ints32, Matrix

SparseRows = tuple[Indices, Indices, Matrix]
"""The `indptr`, `indices` and `data` of a compressed sparse row matrix."""

_FAST = {"contract", "reassoc", "nsz", "arcp"}
_kernel = njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")
_SWEEPS_BEFORE_NEWTON = 12


@_kernel
def _add_rows(target: Matrix, matrix: Matrix, rows: Indices, weights: Matrix) -> None:
    """target += Σ weights[i] · matrix[rows[i]], four rows to each pass over the target."""
    kind, count = target.dtype.type, len(rows)
    for i in range(0, count - 3, 4):
        a, b, c, d = matrix[rows[i]], matrix[rows[i + 1]], matrix[rows[i + 2]], matrix[rows[i + 3]]
        p, q = kind(weights[i]), kind(weights[i + 1])
        r, s = kind(weights[i + 2]), kind(weights[i + 3])
        for j in range(len(target)):
            target[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for i in range(count - count % 4, count):
        a, p = matrix[rows[i]], kind(weights[i])
        for j in range(len(target)):
            target[j] += p * a[j]


@_kernel
def _newton(local: Matrix, code: Floats, slope: Floats) -> None:
    """Solve exactly for the atoms in use, going no farther than keeps them non-negative.

    Coordinate descent crawls where atoms are nearly parallel; this step does not.
    """
    used = np.flatnonzero(code > 0)
    size = len(used)
    factor, step = np.zeros((size, size)), np.zeros(size)
    for i in range(size):
        for j in range(i + 1):
            rest = np.float64(local[used[i], used[j]])
            for m in range(j):
                rest -= factor[i, m] * factor[j, m]
            floor = 1e-10 * local[used[i], used[i]]
            factor[i, j] = np.sqrt(max(rest, floor)) if i == j else rest / factor[j, j]
        step[i] = (slope[used[i]] - (factor[i, :i] * step[:i]).sum()) / factor[i, i]
    for i in range(size - 1, -1, -1):
        step[i] = (step[i] - (factor[i + 1 :, i] * step[i + 1 :]).sum()) / factor[i, i]
    change = np.zeros(len(code))
    for i in range(size):
        change += step[i] * local[used[i], : len(code)]
    gain, curve = (step * slope[used]).sum(), (step * change[used]).sum()
    if not (gain > 0 and np.isfinite(gain) and np.isfinite(curve)):
        return
    length = gain / curve if curve > 0 else np.inf
    for i in range(size):
        if step[i] < 0:
            length = min(length, -code[used[i]] / step[i])
    if np.isfinite(length):
        code[used] = np.maximum(code[used] + length * step, 0)
        slope -= length * change


@_kernel
def _descend(local: Matrix, code: Floats, slope: Floats, tolerance: float, sweeps: int) -> None:
    """Coordinate descent for the non-negative lasso on a few atoms, whose Gram matrix is `local`.

    `slope` is minus the objective's gradient at `code`. Both are updated in place.
    """
    for sweep in range(1, sweeps + 1):
        largest = 0.0
        for i in range(len(code)):
            change = max(slope[i] / local[i, i], -code[i])
            if change != 0:
                code[i] += change
                largest = max(largest, abs(change) * local[i, i])
                row = local[i]
                for j in range(len(code)):
                    slope[j] -= change * row[j]
        if largest <= tolerance:
            return
        if sweep % _SWEEPS_BEFORE_NEWTON == 0:
            _newton(local, code, slope)


@_kernel
def code_rows(
    products: Matrix,
    squares: Floats,
    gram: Matrix,
    alpha: float,
    start: SparseRows,
    tolerance: float,
    rounds: int,
) -> tuple[Ints32, Ints32, Matrix, Floats, int]:
    """Solve each row's non-negative lasso by an active-set method.

    A row is known by its `products` with the atoms and its squared length, in `squares`.

    Each round settles a small set of atoms, at first those of the `start` code, and then admits
    those that the optimality conditions call for. Returns the codes, each row's objective, and how
    many rows were still over `tolerance` times their length from optimal after all `rounds`.
    """
    rows, size = products.shape
    old_bounds, old_atoms, old_weights = start
    bounds, losses, unsettled = np.zeros(rows + 1, np.int32), np.empty(rows), 0
    atoms, weights = np.empty(64 * rows + size, np.int32), np.empty(64 * rows + size, gram.dtype)
    chosen, code, slope = np.empty(size + 1, np.int32), np.empty(size), np.empty(size)
    pull, local = np.empty(size, gram.dtype), np.empty((64, 64), gram.dtype)
    negated = np.empty(size)
    for row in range(rows):
        allowed = tolerance * np.sqrt(squares[row])
        count = old_bounds[row + 1] - old_bounds[row]
        for i in range(count):
            chosen[i], code[i] = old_atoms[old_bounds[row] + i], old_weights[old_bounds[row] + i]
        for turn in range(rounds + 1):
            kept = 0
            for i in range(count):
                chosen[kept], code[kept], negated[kept] = chosen[i], code[i], -code[i]
                kept += code[i] > 0 and gram[chosen[i], chosen[i]] > 0
            count = kept
            for j in range(size):
                pull[j] = products[row, j] - alpha
            _add_rows(pull, gram, chosen[:count], negated)
            worst, losses[row] = 0.0, squares[row] / 2
            for i in range(count):
                atom = uint64(chosen[i])
                slope[i], pull[atom] = pull[atom], -np.inf
                worst = max(worst, abs(slope[i]))
                losses[row] -= code[i] * (products[row, atom] - alpha + slope[i]) / 2
            wanting, strongest = count, 0.0
            for j in range(size):
                if pull[j] > allowed:
                    chosen[wanting], strongest = j, max(strongest, pull[j])
                    wanting += 1
            if wanting == count and worst <= allowed:
                break
            if turn == rounds:
                unsettled += 1
                break
            # Of many candidates most would only leave again, so the strongest go first.
            bar = 0.4 * strongest if wanting - count > 32 + count // 2 else 0.0
            for i in range(count, wanting):
                if pull[chosen[i]] >= bar:
                    chosen[count], code[count], slope[count] = chosen[i], 0, pull[chosen[i]]
                    count += 1
            if count > len(local):
                local = np.empty((min(2 * count, size), min(2 * count, size)), gram.dtype)
            for i in range(count):
                source = gram[chosen[i]]
                for j in range(count):
                    local[i, j] = source[uint64(chosen[j])]
            _descend(local, code[:count], slope[:count], allowed / 3, 4 * rounds)
        at = bounds[row]
        if at + count > len(atoms):
            atoms, weights = np.concatenate((atoms, atoms)), np.concatenate((weights, weights))
        for i in range(count):
            atoms[at + i], weights[at + i] = chosen[i], code[i]
        bounds[row + 1] = at + count
    return bounds, atoms[: bounds[rows]].copy(), weights[: bounds[rows]].copy(), losses, unsettled


@_kernel
def accumulate(
    users: SparseRows, codes: SparseRows, rows: Matrix, usage: Matrix, targets: Matrix
) -> None:
    """Add a batch to some atoms' rows of AᵀA (`usage`) and AᵀX (`targets`).

    `codes` is A, and `users` is Aᵀ from the first of these atoms on.
    """
    starts, members, amounts = users
    bounds, atoms, weights = codes
    for atom in range(len(targets)):
        first, last = starts[atom], starts[atom + 1]
        target, shared = targets[atom], usage[atom]
        _add_rows(target, rows, members[first:last], amounts[first:last])
        for i in range(first, last):
            for m in range(bounds[members[i]], bounds[members[i] + 1]):
                shared[uint64(atoms[uint64(m)])] += amounts[i] * weights[uint64(m)]


@_kernel
def move_atoms(atoms: Matrix, pulls: Matrix, usage: Matrix) -> None:
    """One sweep of block coordinate descent over a few atoms, each kept within the unit ball.

    `pulls` is their rows of AᵀX − AᵀA D, and is overwritten; `usage` is their block of AᵀA.
    """
    kind, order = atoms.dtype.type, np.arange(len(atoms))
    for i in range(len(atoms)):
        atom, pull = atoms[i], pulls[i]
        if not usage[i, i] > 1e-20:
            pull[:] = 0
            continue
        _add_rows(pull, pulls, order[:i], usage[i])  # earlier rows now hold minus their moves
        rate, square = 1 / usage[i, i], kind(0)
        for j in range(len(atom)):
            pull[j] = atom[j] + kind(rate) * pull[j]
            square += pull[j] * pull[j]
        shrink = kind(1 / max(1.0, np.sqrt(square)))
        for j in range(len(atom)):
            moved = shrink * pull[j]
            atom[j], pull[j] = moved, atom[j] - moved
