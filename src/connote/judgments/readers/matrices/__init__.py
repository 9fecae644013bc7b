"""Files that hold a square or triangular matrix of ratings, the Leuven layout included."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Table, is_number, number, repeated
from connote.io.tables.delimited import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.columns import ratings_in
from connote.judgments.readers.design.items import names_pairs
from connote.judgments.readers.matrices.labelled import labelled_matrices
from connote.judgments.readers.matrices.unlabelled import unlabelled_matrices
from connote.judgments.readers.pair_lists import Answers

_DUTCH = re.compile(
    r"ij|aa|uu|oe|ui|ei|eeu|sch|kk|z[aeiouw]|[aeiou]k[aeiou]|^k[^n]|^v[lr]|[aeiou][bdgklmnprt]en$"
)
_ENGLISH = re.compile(r"th|sh|wh|ck|ea|oa|ow|y|^c[aloru]|ing$|[^aeiou]le$| ")


def _folded(cells: list[str]) -> list[str]:
    """Labels in lower case, as they are compared."""
    return [cell.lower() for cell in cells]


def _has_text(rows: list[Row], start: int) -> bool:
    """Whether any cell, from one column on, is neither a number nor blank."""
    return any(number(cell) is None for row in rows for cell in row.cells[start:])


def _is_leuven(table: Table) -> bool:
    """Whether a matrix has the corner of the Leuven norms, with two labels for each item."""
    return any(c.lower().startswith("exemplar") for row in table.rows[:2] for c in row.cells[:2])


def matrices_in(table: Table, order: Sequence[str] = ()) -> list[Table]:
    """Each matrix that a table holds, laid out plainly. `order` labels one that has no labels."""
    if table.stated.keys() - {"rater", "item"} or _is_leuven(table):
        return []
    if found := labelled_matrices(table):
        return list(map(completed, found))
    return [] if table.find_header(names_pairs) else unlabelled_matrices(table, order)


def as_matrix(table: Table) -> Table | None:
    """The table under the row that repeats the first column's labels, if it is a matrix."""
    return table.find_header(_repeats_labels, within=6)


def _repeats_labels(table: Table) -> bool:
    """Whether the header holds most of the labels that stand beside the numbers below it."""
    top, below = table.header, _folded(table.cells(0))
    across = set(_folded(top)) - {""}
    shared = len(across & set(below))
    is_rated_pair = is_number(top[-1]) and top[0] and not is_number(top[:2][-1])
    labelled = not is_number(top[0]) and not is_rated_pair
    repeats = labelled and shared > max(len(below), len(across) - 2, 2) / 2
    return repeats and any(is_number(cell) for row in table.body for cell in row.cells[1:])


def with_row_labels(table: Table) -> Table:
    """A square of numbers under a row of labels gets those labels down its side too."""
    rows, labels = table.rows, table.rows[0].cells
    square = len(rows) == len(labels) + 1 > 3 and all(labels) and not any(map(is_number, labels))
    if not square or _has_text(rows[1:], 0):
        return table
    labelled = zip(["", *labels], rows, strict=True)
    return replace(table, rows=[Row(row.line, [label, *row.cells]) for label, row in labelled])


def completed(table: Table) -> Table:
    """A triangle that leaves out its empty row, its empty column or both gets them back."""
    table = table.below_titles(2)
    head, side, body = table.header[1:], table.cells(0), table.body
    across, down = _folded(head), _folded(side)
    labelled = all(across + down) and not any(map(is_number, across))
    if len(body) < 2 or set(across) == set(down) or not labelled:
        return table
    if across[1:] in (down, down[:-1]):
        order = [head[0], *side]
    elif down[1:] in (across, across[:-1]):
        order = [side[0], *head]
    elif across[:-1] == down or down[:-1] == across:
        order = max(head, side, key=len)
    else:
        return table
    if _has_text(body, 1):
        return table
    lines = {key: row.line for key, row in zip(down, body, strict=True)}
    cells = {
        (key, other): cell
        for key, row in zip(down, body, strict=True)
        for other, cell in zip(across, row.cells[1:], strict=True)
    }
    keys = _folded(order)
    place = {key: i for i, key in enumerate(keys)}
    if {-1, 1} <= {np.sign(place[a] - place[b]) for (a, b), cell in cells.items() if cell}:
        return table  # a square that has lost a row or a column
    return table.with_header(["", *order]).with_body(
        Row(lines.get(key, 0), [label, *(cells.get((key, other), "") for other in keys)])
        for label, key in zip(order, keys, strict=True)
    )


def read_matrix(table: Table, options: ReadingOptions) -> Answers:
    """Read what `as_matrix` gives. Each row and column has one label, or an id and a label."""
    leuven = _is_leuven(table)
    table, edge = (table.under(1), 2) if leuven else (table, 1)
    top, body = table.header, table.body
    sides = [table.cells(i) for i in range(edge)]
    heads = [row.cells[edge:] for row in table.rows[:2]] if leuven else [top[1:]]
    if not leuven and not top[-1] and top[0].lower() in _folded(sides[0]):
        heads = [top[:-1]]  # R writes no corner cell
    if len(heads[0]) != len(body):
        strays = sorted({*_folded(heads[0])} ^ {*_folded(sides[0])})
        spare = [name for name in heads[0] if name and name.lower() in strays]
        advice = table.account.advice(ignore=",".join(spare))
        raise ConnoteError(
            f"{table}: the matrix has {counted(len(body), 'row')} and "
            f"{counted(len(heads[0]), 'column')}. Give each item one of each"
            + (f": {listing(map(repr, strays), 4)} has not." if strays else ".")
            + (f" If a column is no item's, pass {advice}." if spare else "")
        )
    if leuven:
        sides.sort(key=_dutchness, reverse=True)
        heads.sort(key=lambda head: len(set(head) & set(sides[0])), reverse=True)
        options = replace(options, scale=options.scale or (1, 20), missing=(*options.missing, -1))
    ids, labels = sides[0], sides[-1]
    if twice := repeated(_folded(ids)):
        raise ConnoteError(
            f"{table}: more than one row is called {listing(twice)}. Give each item its own id, "
            "and map ids to words with `items`."
        )
    order = _column_order(ids, heads[0], table)
    matrix = ratings_in(table, range(edge, len(top)))[:, order]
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
        _one_for_each_pair(matrix, table, options),
        labels=dict(zip(ids, labels, strict=True)),
        remarks=tuple(remarks),
    )


def _dutchness(labels: list[str]) -> int:
    """Leuven's corner cells do not tell which labels are the Dutch ones, but spelling does."""
    return sum(len(_DUTCH.findall(w)) - len(_ENGLISH.findall(w)) for w in _folded(labels))


def _column_order(ids: list[str], head: list[str], table: Table) -> list[int]:
    """Each row's column: the one with its label, else the one in its place if that is free."""
    columns = {label: i for i, label in enumerate(_folded(head))}
    order = [columns.get(item, i) for i, item in enumerate(_folded(ids))]
    if len(set(order)) < len(order):
        strays = listing(item for item in ids if item.lower() not in columns)
        raise ConnoteError(f"{table}: no column is called {strays}. Make the labels agree.")
    return order


def _one_for_each_pair(matrix: Floats, table: Table, options: ReadingOptions) -> Floats:
    """The triangle that is filled, or the mean of both."""
    above = np.triu_indices(len(matrix), 1)
    triangles = sorted((matrix[above], matrix.T[above]), key=lambda t: -_filled(t))
    if _filled(triangles[1]) <= _filled(triangles[0]) / 10:
        if strays := _filled(triangles[1]):
            lost = counted(strays, "value")
            warn(f"{table.name}: ignored {lost} in the empty triangle; some rows may be shifted.")
        return options.apply(triangles[0], table)
    if not options.distance and (np.abs(np.diag(matrix)) < 1e-6).all():
        warn(f"{table}: the diagonal is zero. If these are distances, pass `distance=True`.")
    both = options.apply(np.array(triangles), table)
    if (np.abs(both[0] - both[1]) > 1e-9).any():
        warn(f"{table}: the matrix is not symmetric, so each pair has the mean of its two cells.")
    rated = np.isfinite(both).sum(axis=0)
    return np.nansum(both, axis=0) / np.where(rated, rated, np.nan)


def _filled(cells: Floats) -> int:
    """How many cells hold a number other than zero."""
    return int(np.count_nonzero(np.nan_to_num(cells)))
