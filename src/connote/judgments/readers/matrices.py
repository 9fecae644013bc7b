"""Files that hold a square or triangular matrix of ratings, the Leuven layout included."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Row, check_commas, is_number, number
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.columns import numbers
from connote.judgments.readers.pair_lists import Answers

_DUTCH = re.compile(
    r"ij|aa|uu|oe|ui|ei|eeu|sch|kk|z[aeiouw]|[aeiou]k[aeiou]|^k[^n]|^v[lr]|[aeiou][bdgklmnprt]en$"
)
_ENGLISH = re.compile(r"th|sh|wh|ck|ea|oa|ow|y|^c[aloru]|ing$|[^aeiou]le$| ")


def _folded(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]


def header_row(rows: list[Row]) -> int | None:
    """Which row repeats the first column's labels, if this is a matrix."""
    for at, row in enumerate(rows[:6]):
        below = _folded([other.cells[0] for other in rows[at + 1 :]])
        across = set(_folded(row.cells)) - {""}
        repeated = len(across & set(below))
        rated = is_number(row.cells[-1]) and row.cells[0] and not is_number(row.cells[:2][-1])
        labelled = not is_number(row.cells[0]) and not rated
        filled = any(is_number(cell) for other in rows[at + 1 :] for cell in other.cells[1:])
        if (
            labelled
            and filled
            and repeated >= 2
            and repeated > max(len(below), len(across) - 2) / 2
        ):
            return at
    return None


def with_row_labels(rows: list[Row]) -> list[Row]:
    """A square of numbers under a row of labels gets those labels down its side too."""
    labels = rows[0].cells
    square = len(rows) == len(labels) + 1 > 3 and all(labels) and not any(map(is_number, labels))
    if not square or any(number(cell) is None for row in rows[1:] for cell in row.cells):
        return rows
    return [
        Row(row.line, [label, *row.cells]) for label, row in zip(["", *labels], rows, strict=True)
    ]


def completed(rows: list[Row]) -> list[Row]:
    """A triangle that leaves out its empty row, its empty column or both gets them back."""
    at = next((i for i, row in enumerate(rows[:4]) if sum(map(bool, row.cells)) > 1), 0)
    head, body = rows[at].cells[1:], rows[at + 1 :]
    across, down = _folded(head), _folded([row.cells[0] for row in body])
    if len(body) < 2 or set(across) == set(down):
        return rows
    if not all(across + down) or any(map(is_number, across)):
        return rows
    if any(number(cell) is None for row in body for cell in row.cells[1:]):
        return rows
    if across[1:] in (down, down[:-1]):
        order = [head[0], *(row.cells[0] for row in body)]
    elif down[1:] in (across, across[:-1]):
        order = [body[0].cells[0], *head]
    elif across[:-1] == down or down[:-1] == across:
        order = max(head, [row.cells[0] for row in body], key=len)
    else:
        return rows
    given = {
        key: (row.line, dict(zip(across, row.cells[1:], strict=True)))
        for key, row in zip(down, body, strict=True)
    }
    place = {key: i for i, key in enumerate(_folded(order))}
    sides = {np.sign(place[a] - place[b]) for a in given for b, cell in given[a][1].items() if cell}
    if {-1, 1} <= sides:  # a square that has lost a row or a column
        return rows
    found = (given.get(label.lower(), (0, {})) for label in order)
    return [Row(rows[at].line, ["", *order])] + [
        Row(line, [label, *(cells.get(key, "") for key in _folded(order))])
        for label, (line, cells) in zip(order, found, strict=True)
    ]


def read_matrix(rows: list[Row], path: Path, coding: ReadingOptions) -> Answers:
    """Read a matrix that has one label, or an id and a label, for each row and column."""
    leuven = any(cell.lower().startswith("exemplar") for r in rows[:2] for cell in r.cells[:2])
    edge, start = (2, 2) if leuven else (1, (header_row(rows) or 0) + 1)
    body = rows[start:]
    sides = [[row.cells[i] for row in body] for i in range(edge)]
    heads = [row.cells[edge:] for row in rows[start - edge : start]]
    if not leuven and not heads[0][-1] and rows[start - 1].cells[0].lower() in _folded(sides[0]):
        heads = [rows[start - 1].cells[:-1]]  # R writes no corner cell
    if len(heads[0]) != len(body):
        strays = sorted({*_folded(heads[0])} ^ {*_folded(sides[0])})
        raise ConnoteError(
            f"{path}: the matrix has {counted(len(body), 'row')} and "
            f"{counted(len(heads[0]), 'column')}. Give each item one of each"
            + (f": {listing(map(repr, strays), 4)} has not." if strays else ".")
        )
    if leuven:
        sides.sort(key=_dutchness, reverse=True)
        heads.sort(key=lambda head: len(set(head) & set(sides[0])), reverse=True)
        coding = replace(coding, scale=coding.scale or (1, 20), missing=(*coding.missing, -1))
    ids, labels = sides[0], sides[-1]
    if twice := [item for item, times in Counter(_folded(ids)).items() if times > 1]:
        raise ConnoteError(
            f"{path}: more than one row is called {listing(twice)}. Give each item its own id, and "
            "map ids to words with --items."
        )
    order = _column_order(ids, heads[0], path)
    matrix = np.array([numbers(row, range(edge, len(row.cells)), path) for row in body])[:, order]
    check_commas([Row(row.line, row.cells[edge:]) for row in body], path)
    remarks = [
        f"the row {side[i]!r} (used) is the column {head[order[i]]!r}"
        for side, head in zip(sides, heads, strict=True)
        for i in range(len(ids))
        if side[i].lower().replace(" ", "") != head[order[i]].lower().replace(" ", "")
    ]
    first, second = np.triu_indices(len(ids), 1)
    return Answers(
        [ids[i] for i in first],
        [ids[i] for i in second],
        _one_for_each_pair(matrix, path, coding),
        labels=dict(zip(ids, labels, strict=True)),
        remarks=tuple(remarks),
    )


def _dutchness(labels: list[str]) -> int:
    """Leuven's corner cells do not tell which labels are the Dutch ones, but spelling does."""
    return sum(len(_DUTCH.findall(w)) - len(_ENGLISH.findall(w)) for w in _folded(labels))


def _column_order(ids: list[str], head: list[str], path: Path) -> list[int]:
    """Each row's column: the one with its label, else the one in its place if that is free."""
    columns = {label: i for i, label in enumerate(_folded(head))}
    order = [columns.get(item, i) for i, item in enumerate(_folded(ids))]
    if len(set(order)) < len(order):
        strays = [item for item in ids if item.lower() not in columns]
        raise ConnoteError(f"{path}: no column is called {listing(strays)}. Make the labels agree.")
    return order


def _one_for_each_pair(
    matrix: NDArray[np.float64], path: Path, coding: ReadingOptions
) -> NDArray[np.float64]:
    """The triangle that is filled, or the mean of both."""
    above = np.triu_indices(len(matrix), 1)
    triangles = sorted((matrix[above], matrix.T[above]), key=lambda t: -_filled(t))
    if _filled(triangles[1]) <= _filled(triangles[0]) / 10:
        if strays := _filled(triangles[1]):
            warn(
                f"{path.name}: ignored {counted(strays, 'value')} in the empty triangle; some rows "
                "may be shifted."
            )
        return coding.apply(triangles[0], path)
    if not coding.distance and (np.abs(np.diag(matrix)) < 1e-6).all():
        warn(f"{path}: the diagonal is zero. If these are distances, pass --distance.")
    both = coding.apply(np.array(triangles), path)
    if (np.abs(both[0] - both[1]) > 1e-9).any():
        warn(f"{path}: the matrix is not symmetric, so each pair has the mean of its two cells.")
    given = np.isfinite(both).sum(axis=0)
    return np.where(given > 0, np.nansum(both, axis=0) / np.maximum(given, 1), np.nan)


def _filled(cells: NDArray[np.float64]) -> int:
    return int(np.count_nonzero(np.nan_to_num(cells)))
