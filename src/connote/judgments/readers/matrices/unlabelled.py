"""Matrices whose columns have no labels: they have numbers or nothing, and so may the rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product, takewhile

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, listing
from connote.io.tables import Table, is_number, number
from connote.io.tables.delimited import Row

_COUNTED = re.compile(r"(?i)\(?(?:v|x|var|col)?(\d+)[.)]?")
_NUMBERED = re.compile(r"\(?(\d+)[.):]? +(\D.*)")
_FEWEST_ITEMS, _MOST_TITLES = 3, 3

Cells = list[list[str]]


def _counting(cells: Sequence[str]) -> list[int]:
    """The columns that a header counts off, as 1, 2, 3 or V1, V2, V3, if it does."""
    counts = {at: int(m[1]) for at, cell in enumerate(cells) if (m := _COUNTED.fullmatch(cell))}
    first = min(counts.values(), default=9)
    in_order = list(counts.values()) == list(range(first, first + len(counts)))
    return list(counts) if in_order and first <= 2 and counts.keys() and len(counts) >= 2 else []


def _readings(table: Table) -> Iterator[tuple[list[Row], list[str], Cells]]:
    """Each way in which a table might be rows, with a label (perhaps empty) and numbers on each."""
    rows = table.rows
    for top, foot in product(range(min(_MOST_TITLES + 1, len(rows) - 2)), range(3)):
        notes = (cell for row in rows[len(rows) - foot :] for cell in row.cells)
        if any(row.filled > 1 for row in rows[:top]) or any(map(is_number, notes)):
            continue
        body = rows[top : len(rows) - foot]
        if counted := _counting(body[0].cells if body else []):
            labels = [_label(row.cells[: counted[0]]) for row in body[1:]]
            yield body[1:], labels, [[row.cells[at] for at in counted] for row in body[1:]]
        elif body and sum(number(cell) is None for cell in body[-1].cells) <= 3:
            words = [list(takewhile(lambda cell: number(cell) is None, r.cells)) for r in body]
            values = [row.cells[len(own) :] for row, own in zip(body, words, strict=True)]
            yield body, list(map(" ".join, words)), values


def _label(cells: Sequence[str]) -> str:
    """The label among the cells before a row's numbers, less the number that counts it."""
    label = next(
        (cell for cell in cells if number(cell) is None and not _COUNTED.fullmatch(cell)), ""
    )
    return numbered[2] if (numbered := _NUMBERED.fullmatch(label)) else label


def _from_ragged(rows: Cells, size: int) -> Cells | None:
    """Rows that each grow or shrink by one number, in their places in a square."""
    lacking: Cells = [[]] * (size - len(rows))  # a triangle with no diagonal has an empty row
    for diagonal in (1, 0):
        lengths = [i + diagonal for i in range(size)]
        if list(map(len, lacking + rows)) == lengths:
            return [row + [""] * (size - len(row)) for row in lacking + rows]
        if list(map(len, rows + lacking)) == lengths[::-1]:
            return [[""] * (size - len(row)) + row for row in rows + lacking]
    return None


def _is_shifted(numbers: Floats) -> bool:
    """Whether the diagonal lies beside its place, as when a title was taken for an item."""
    beside = (np.diag(numbers, k) for k in (1, -1))
    is_level = any(len(own) > 2 and np.ptp(own) == 0 and own[0] for own in beside)
    return is_level and bool(np.isnan(np.diag(numbers)).all())


def _square(values: Cells, size: int, any_square: bool) -> Cells | None:
    """Rows of numbers in their places in a square, if they are a triangle or are symmetric."""
    if any(number(cell) is None for row in values for cell in row):
        return None
    filled = [[i for i, cell in enumerate(row) if is_number(cell)] for row in values]
    width = max((own[-1] + 1 for own in filled if own), default=0)
    spans = (
        row[own[0] : own[-1] + 1] if own else [] for row, own in zip(values, filled, strict=True)
    )
    if not (square := _from_ragged(list(spans), size)):
        if len(values) != size or width not in (size, size - 1):
            return None
        square = [(row + [""] * size)[:size] for row in values]
    numbers = np.array([list(map(number, row)) for row in square], float)
    if _is_shifted(numbers):
        return None
    same = np.isclose(numbers, numbers.T, equal_nan=True).all()
    one_sided = not all(
        np.nan_to_num(half).any() for half in (np.triu(numbers, 1), np.tril(numbers, -1))
    )
    level = size > 4 and len({row[i] for i, row in enumerate(square)}) == 1
    return square if same or one_sided or (width == size and (level or any_square)) else None


def _matrix(table: Table, order: Sequence[str]) -> Table | None:
    """Such a matrix with labels across and down: its rows' own, or else those in `order`."""
    width = len(table.rows[0].cells)
    if not len(table.rows) - _MOST_TITLES - 5 <= width <= len(table.rows) + 6:
        return None
    for rows, labels, values in _readings(table):
        if len(rows) < _FEWEST_ITEMS or (any(labels) and not all(labels)):
            continue
        if labels[0]:
            square = _square(values, len(rows), any_square=False) if len({*labels}) > 2 else None
        elif _counts_itself(table, order):
            return None
        else:
            square, labels = _in_order(table, values, order), list(order)
        if square:
            lines = [rows[0].line] * (len(square) - len(rows)) + [row.line for row in rows]
            body = map(
                Row, lines, ([label, *own] for label, own in zip(labels, square, strict=True))
            )
            table.account.header = []
            return replace(table, rows=[Row(rows[0].line, ["", *labels]), *body], header_row=0)
    return None


def unlabelled_matrices(table: Table, order: Sequence[str]) -> list[Table]:
    """One such matrix; or several full ones with no header, one below another."""
    if square := _matrix(table, order):
        return [square]
    cells = table.rows[0].cells
    size = len(list(takewhile(lambda cell: number(cell) is not None, reversed(cells))))
    if size <= _FEWEST_ITEMS or len(table.rows) % size or len(table.rows) == size:
        return []
    squares: list[Table] = []
    for start in range(0, len(table.rows), size):
        rows = [Row(r.line, r.cells[-size - 1 :]) for r in table.rows[start : start + size]]
        block = replace(table, rows=rows, part=f"matrix {len(squares) + 1}")
        if not _square([row.cells[-size:] for row in rows], size, any_square=False):
            return []
        if not (square := _matrix(block, order)):
            return []
        squares.append(square)
    table.account.notes.append(f"took each of its {len(squares)} matrices as one person's.")
    return squares


def _counts_itself(table: Table, order: Sequence[str]) -> bool:
    """Whether the numbers across and down are the items' ids, and not a stand-in for labels."""
    across, down = table.rows[0].cells[1:], [row.cells[0] for row in table.rows[1:]]
    return across == down and not table.rows[0].cells[0] and (not order or across[0] in order)


def _in_order(table: Table, values: Cells, order: Sequence[str]) -> Cells | None:
    """A matrix with no labels, which must have a row for each of the items in `order`."""
    if len(order) - len(values) in (0, 1) and (square := _square(values, len(order), True)):
        return square
    sizes = [size for size in (len(values), len(values) + 1) if _square(values, size, False)]
    if sizes and order:
        raise ConnoteError(
            f"{table} is a matrix of {sizes[0]} rows with no labels, but `items` lists "
            f"{len(order)} ({listing(order, 4)}). List one for each row, in order."
        )
    if sizes:
        raise ConnoteError(
            f"{table}: expected two words and a rating on each row, or a matrix with labels, but "
            "this matrix has none. List them in order with `items`, or put them in the file."
        )
    return None
