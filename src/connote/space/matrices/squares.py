"""From a user's numbers to symmetric matrices in which higher is more alike."""

import re

import numpy as np
from numpy.typing import ArrayLike

from connote.compute.arrays import Floats
from connote.compute.progress import log
from connote.errors import ConnoteError, counted, warn

SIGNS = {"similarities": 1, "distances": -1}
"""What a matrix may hold, and the factor that makes it similarities."""

_NAMED = {
    "distances": re.compile(r"(?<![a-z])(dist(ances?)?|dissim[a-z]*|rdms?|dsms?)(?![a-z])"),
    "similarities": re.compile(r"(?<![a-z])(sims?|similarit(y|ies)|relatedness|rsms?)(?![a-z])"),
}


def named_as(text: str) -> str | None:
    """What a header or a file's name says that its numbers are, if it says one thing."""
    said = [kind for kind, pattern in _NAMED.items() if pattern.search(text.casefold())]
    return said[0] if len(said) == 1 else None


def from_condensed(rows: Floats, size: int) -> Floats:
    """Square matrices with no diagonal, from rows of pairs in the upper triangle's order."""
    squares, (first, second) = np.full((len(rows), size, size), np.nan), np.triu_indices(size, 1)
    squares[:, first, second] = squares[:, second, first] = rows
    return squares


def _mirrored(squares: Floats) -> bool:
    """Whether every matrix is symmetric, or a triangle."""
    turned = np.swapaxes(squares, -1, -2)
    both = (np.nan_to_num(squares) != 0) & (np.nan_to_num(turned) != 0)
    return bool(np.allclose(squares[both], turned[both]))


def as_stack(array: ArrayLike, size: int, place: str) -> Floats:
    """Matrices by items by items, from an array that is square, condensed, or a stack of either.

    A stack may have its matrices along the last axis, as MATLAB's do.
    """
    try:
        values: Floats = np.ma.filled(np.ma.asarray(array, float), np.nan)
    except (TypeError, ValueError) as error:
        raise ConnoteError(f"{place} must hold numbers, in rows of one length.") from error
    shape, pairs = values.shape, size * (size - 1) // 2
    if shape == (size, size) and (pairs != size or _mirrored(values)):
        return values[None]
    if len(shape) == 3 and shape[1:] == (size, size) and (shape[0] != size or _mirrored(values)):
        return values
    if len(shape) == 3 and shape[:2] == (size, size):
        moved = np.moveaxis(values, -1, 0)
        return moved if shape[2] != size or _mirrored(moved) else values
    if len(shape) in (1, 2) and pairs in shape:
        return from_condensed(np.atleast_2d(values if shape[-1] == pairs else values.T), size)
    raise ConnoteError(
        f"{place} has the shape {shape}. For {counted(size, 'item')} it must be ({size}, {size}), "
        f"or ({pairs},) as from SciPy's pdist, or a stack of either. Check `items`."
    )


def symmetric(squares: Floats, place: str) -> Floats:
    """Matrices in which each pair has one value: from the triangle that is filled, or the mean.

    Where zeros stand for the empty triangle, zeros on the diagonal are no values either.
    """
    if np.isinf(squares).any():
        off = ~np.eye(squares.shape[-1], dtype=bool)
        if np.isinf(squares[:, off]).any():
            raise ConnoteError(f"{place} holds infinity. Leave such cells empty.")
        squares = np.where(np.isinf(squares), np.nan, squares)  # Fisher's z of a diagonal of ones
    squares, uneven = squares.copy(), False
    above = np.triu_indices(squares.shape[-1], 1)
    for square in squares:
        halves = square[above], square.T[above]
        emptier, fuller = sorted(halves, key=lambda half: np.count_nonzero(np.nan_to_num(half)))
        if np.nan_to_num(fuller).any() and not np.nan_to_num(emptier).any():
            if (emptier == 0).all() and not np.diag(square).any():
                np.fill_diagonal(square, np.nan)
            emptier = fuller
        gaps = np.abs(fuller - emptier)
        uneven |= bool((gaps > 1e-6 * np.abs(np.nan_to_num(fuller)).max(initial=0)).any())
        means = np.where(np.isnan(gaps), np.fmax(fuller, emptier), (fuller + emptier) / 2)
        square[above] = square.T[above] = means
    if uneven:
        warn(f"{place} is not symmetric, so each pair has the mean of its two cells.")
    return squares


def diagonal_shows(squares: Floats) -> str | None:
    """Similarities, if items are most like themselves; distances, if each is 0 from itself."""
    own = np.diagonal(squares, axis1=1, axis2=2)
    others = np.where(np.eye(squares.shape[-1], dtype=bool), np.nan, squares)
    most, least = np.fmax.reduce(others, axis=-1), np.fmin.reduce(others, axis=-1)
    if not (both := np.isfinite(own) & np.isfinite(most)).any():
        return None
    own, most, least = own[both], most[both], least[both]
    slack = 1e-6 * np.abs([most, least]).max()
    if (own >= most - slack).mean() >= 0.9 and (own > least + slack).any():
        return "similarities"
    return "distances" if np.abs(own).max() <= slack and least.min() >= -slack else None


def sign_of(squares: Floats, stated: str | None, named: str | None, place: str) -> int:
    """The factor that makes symmetric matrices similarities. A guess is warned of.

    A diagonal that is the largest settles it. Next comes what the user `stated`, then what the
    matrix is `named` as, and then a diagonal of zeros, which similarities are sometimes given.
    """
    shown = diagonal_shows(squares)
    kind = "similarities" if shown == "similarities" else stated or named or shown or "similarities"
    evidence = {stated} if kind == stated else {shown, named, stated} - {None}
    if evidence == {kind} and (kind == "similarities" or stated or named):
        log.info("%s: read as a matrix of %s among %d items", place, kind, squares.shape[-1])
    elif shown == "similarities":
        warn(f"{place}: took the values as similarities, since the diagonal is the largest.")
    else:
        other = next(name for name in SIGNS if name != kind)
        why = "as its name says" if named else "since its diagonal is zero"
        why = why if evidence else "though nothing shows which they are"
        warn(f"{place}: took the values as {kind}, {why}. If not, pass `model_values='{other}'`.")
    return SIGNS[kind]
