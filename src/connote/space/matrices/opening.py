"""Telling a matrix from a space, in whichever form a user gives it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from connote.errors import ConnoteError, warn
from connote.io.reading import existing, plain_name
from connote.io.tables import read_table
from connote.io.tables.roles import PAIR_ITEM
from connote.io.tables.workbooks import is_workbook
from connote.space.formats.array_readers import is_npz
from connote.space.matrices import predictions, rdms
from connote.space.matrices.matrix import SimilarityMatrix
from connote.space.matrices.squares import as_stack, named_as, sign_of, symmetric
from connote.space.matrices.tables import Cells, cells_of, may_hold_matrix
from connote.space.model import Space
from connote.space.opening import is_square

_FRAME, _ARRAY = "The DataFrame", "The array"
_UNNAMED = "matrix"
_MOST_OTHER_COLUMNS = 10


def matrices_in(
    source: Any, holds: str | None = None, labels: Sequence[str] = ()
) -> list[SimilarityMatrix]:
    """The matrices that something holds; none, if it may be a space.

    `holds` is what the user says that the numbers are. `labels` name items that have no names.
    """
    if isinstance(source, SimilarityMatrix):
        return [source]
    if predictions.is_prediction(source):
        return [predictions.as_matrix(source)]
    if rdms.is_rdms(source):
        stored = rdms.Rdms.of(source)
        return stored.as_models((stored.names() or ["rdm"])[0], _ids(stored, labels))
    if isinstance(source, np.ndarray):
        squares = as_stack(source, len(_given(labels, None, _ARRAY)), _ARRAY)
        return [_checked(_UNNAMED, Cells([], squares, None), holds, labels, _ARRAY)]
    if isinstance(source, str | os.PathLike):
        return _at(existing(source), holds, labels)
    if hasattr(source, "columns") and (cells := _frame_cells(source)):
        return [_checked(_UNNAMED, cells, holds, labels, _FRAME)]
    return []


def square_vectors(space: Space, holds: str | None) -> SimilarityMatrix | None:
    """The matrix that some vectors really are, if they are square and symmetric."""
    if not is_square(space):
        return None
    square, place = space.take(slice(None)).astype(float), str(space.read_from or _FRAME)
    warn(
        f"{place}: the numbers are square and symmetric, so they were taken as a matrix. If they "
        "are vectors, make a space of them with `connote.convert`."
    )
    return _checked(
        space.name, Cells(space.words, square[None], named_as(space.name)), holds, (), place
    )


def _given(labels: Sequence[str], size: int | None, place: str) -> list[str]:
    """The labels that the user gave for a matrix that has none, and that may have a known size."""
    if not labels:
        raise ConnoteError(f"{place} does not name its items. List them in order, with `items`.")
    if size not in (None, len(labels)):
        raise ConnoteError(
            f"{place} has {size:,} items with no names, and `items` has {len(labels):,}. List "
            "each once, in the matrix's order."
        )
    return list(labels)


def _ids(stored: rdms.Rdms, labels: Sequence[str]) -> list[str]:
    """The items of rsatoolbox's matrices, by their own names or else by the user's."""
    return stored.labels() or _given(labels, stored.size, stored.place)


def _at(path: Path, holds: str | None, labels: Sequence[str]) -> list[SimilarityMatrix]:
    """The matrices in a prediction's folder, or in a file."""
    if predictions.is_folder(path):
        if not (found := _at(existing(path / "similarity.csv"), "similarities", labels)):
            raise ConnoteError(f"{path}: similarity.csv holds no matrix. Run `connote.predict`.")
        return [replace(found[0], name=path.resolve().name)]
    found = _in_file(path, holds, labels) if path.is_file() else []
    if found and predictions.is_written_there(path):
        return [predictions.with_facts(matrix, path.parent) for matrix in found]
    return found


def _in_file(path: Path, holds: str | None, labels: Sequence[str]) -> list[SimilarityMatrix]:
    """The matrices in rsatoolbox's file or in a table."""
    name = plain_name(path).stem
    if path.suffix.lower() in rdms.SUFFIXES:
        stored = rdms.Rdms.read(path)
        return stored.as_models(name, _ids(stored, labels))
    if is_npz(path) or not (is_workbook(path) or may_hold_matrix(path, len(labels))):
        return []
    if not (cells := cells_of(read_table(path, spaces=True))):
        return []
    cells = cells._replace(named=cells.named or named_as(name))
    return [_checked(name, cells, holds, labels, str(path))]


def _frame_cells(frame: Any) -> Cells | None:
    """A DataFrame's matrix. The usual square one is taken as it is, and never made into text."""
    numeric = all(kind.kind in "fiub" for kind in frame.dtypes)
    if numeric and len(frame) > 1 and list(frame.index) == list(frame.columns):
        named = named_as(f"{frame.index.name} {frame.columns.name}")
        square = frame.to_numpy(float, na_value=np.nan)
        return Cells(list(map(str, frame.index)), square[None], named)
    of_pairs = len(PAIR_ITEM.columns(list(map(str, frame.columns)))) == 2
    near_square = len(frame) > 1 and abs(len(frame) - frame.shape[1]) <= _MOST_OTHER_COLUMNS
    return cells_of(read_table(frame)) if of_pairs or near_square else None


def _checked(
    name: str, cells: Cells, holds: str | None, labels: Sequence[str], place: str
) -> SimilarityMatrix:
    """A matrix as it was written, made symmetric and with higher for more alike."""
    ids = cells.ids or _given(labels, cells.squares.shape[-1], place)
    squares = symmetric(cells.squares, place)
    if not np.isfinite(squares[:, ~np.eye(len(ids), dtype=bool)]).any():
        raise ConnoteError(
            f"{place} has no value for any pair. Check that it is the one you meant."
        )
    sign = sign_of(squares, holds, cells.named, place)
    return SimilarityMatrix(name, ids, sign * squares, of_distances=sign < 0)
