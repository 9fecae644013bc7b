"""Matrices in files and DataFrames: square, triangular, or a row for each pair."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.compute.memory import check_memory
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.reading import marked_encoding, open_bytes
from connote.io.tables import Table, check_commas, is_number, number, unquoted
from connote.io.tables.delimited import Row
from connote.io.tables.roles import PAIR_ITEM, Role
from connote.space.matrices.matrix import folded
from connote.space.matrices.squares import named_as

_RUN = Role("run")
_LINES_TO_LOOK_AT = 12
_BYTES_TO_LOOK_AT = 1 << 20


class Cells(NamedTuple):
    """A matrix as it was written, perhaps with no `ids`. `named` is what a header calls it."""

    ids: list[str]
    squares: Floats
    named: str | None


def may_hold_matrix(path: Path, size: int) -> bool:
    """Whether a file is worth reading whole, as a file of vectors may be gigabytes.

    It is if one of its top lines heads columns of pairs, or has the labels that start the lines
    below it, or has labels over nothing but numbers, or is just `size` numbers.
    """
    with open_bytes(path) as file:
        head = file.read(_BYTES_TO_LOOK_AT)
    text = head.decode(marked_encoding(head) or "latin-1", "replace")
    if "\0" in text:
        return False
    lines = islice(filter(str.strip, re.split(r"[\r\n]", text)), _LINES_TO_LOOK_AT)
    rows = [[cell.strip("\"' ") for cell in re.split(r"[\t;,|]", line)] for line in lines]
    rows = [row if row[1:] else [cell.strip('"') for cell in row[0].split()] for row in rows]
    for at, row in enumerate(rows):
        across = {_key(cell) for cell in row} - {""}
        below = [other for other in rows[at + 1 :] if len(other) > 1]
        sides = (
            [other[0], *(c for c in other[1:3] + other[-1:] if number(c) is None)]
            for other in below
        )
        repeats = sum(not across.isdisjoint(map(_key, side)) for side in sides) > len(below) / 2
        only_labels = below and all(is_number(other[0]) for other in below[-2:])
        is_bare = len(row) == size and all(number(cell) is not None for cell in row)
        if len(PAIR_ITEM.columns(row)) == 2 or repeats or is_bare:
            return True
        if only_labels and len(row) > 2 and not any(map(is_number, row)):
            return True
    return False


def _key(label: str) -> str:
    """A label less what R and pandas do to a column's name: dots, and an X before a digit."""
    return re.sub(r"\W|^x(?=\d)", "", folded(label))


def cells_of(table: Table) -> Cells | None:
    """What a table holds, if it is a matrix or a list of pairs."""
    cells = (cell for row in table.rows for cell in row.cells)
    if len(table.rows) == len(table.rows[0].cells) and all(number(c) is not None for c in cells):
        bare = table.under(-1)
        if table.header[0] or not _repeats_labels(table):  # else its labels are numbers
            return Cells([], _numbers(bare, range(len(bare.body)))[None], None)
    worded = [i for i, cell in enumerate(table.rows[-1].cells) if number(cell) is None]
    for column in dict.fromkeys([0, *worded[:3]]):
        if square := _labels_first(table, column).find_header(_repeats_labels, within=6):
            return _from_square(square)
    if headed := table.find_header(_labels_only_on_top):
        values = _numbers(headed, range(len(headed.header)))
        return Cells(list(map(unquoted, headed.header)), values[None], None)
    if listed := table.find_header(lambda top: len(top.columns(PAIR_ITEM)) == 2 and top.body):
        return _from_pairs(listed)
    return None


def _labels_first(table: Table, column: int) -> Table:
    """A table with one of its columns moved to the front."""
    rows = (Row(line, [c[column], *c[:column], *c[column + 1 :]]) for line, c in table.rows)
    return replace(table, rows=list(rows)) if column else table


def _across(table: Table) -> list[str]:
    """The columns' labels. R's write.table has no corner cell."""
    header = table.header
    return header[:-1] if header[0] and not header[-1] else header[1:]


def _repeats_labels(table: Table) -> bool:
    """Whether the header and the first column have mostly the same labels."""
    across, down = ({*map(_key, side)} - {""} for side in (_across(table), table.cells(0)))
    are_values = any(is_number(cell) and not cell.isdecimal() for cell in _across(table))
    return not are_values and len(across & down) > max(len(across), len(table.body), 2) / 2


def _labels_only_on_top(table: Table) -> bool:
    """Whether a row of labels stands over a square of numbers."""
    header, body = table.header, table.body
    labelled = all(header) and not any(map(is_number, header)) and len(header) == len(body) > 2
    return labelled and all(number(cell) is not None for cell in table.cells(0))


def _numbers(table: Table, columns: Sequence[int]) -> Floats:
    """Some columns of the body, with NaN for a cell that is empty."""
    values = np.empty((len(table.body), len(columns)))
    for line, row in zip(values, table.body, strict=True):
        cells = [row.cells[i] for i in columns]
        with suppress(ValueError):  # plain numbers are read five times as fast
            line[:] = np.array(cells, float)
            continue
        numbers = [math.inf if cell.lower() == "inf" else number(cell) for cell in cells]
        if None in numbers:
            raise ConnoteError(
                f"{table.at(row)}: {cells[numbers.index(None)]!r} is not a number. Give each cell "
                "of a matrix a number, or leave it empty."
            )
        line[:] = numbers
    check_commas(table, columns)
    return values


def _from_square(table: Table) -> Cells:
    """Rows and columns joined by their labels. A triangle may lack its empty row and column."""
    across, down = _across(table), table.cells(0)
    rated = [
        i for i, row in enumerate(table.body) if down[i] and (row.filled > 1 or down[i] in across)
    ]
    table, down = table.with_body(table.body[i] for i in rated), [down[i] for i in rated]
    ids, taken = list(down), set[int]()
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(down):
        for key in dict.fromkeys((label, _key(label))):
            rows.setdefault(key, []).append(row)
    columns = {}
    for column, label in enumerate(across, 1):
        keys = label, _key(label), _key(re.sub(r"\.\d+$", "", label))  # pandas's second 'truck.1'
        free = (row for key in keys for row in rows.get(key, ()) if row not in taken)
        if (place := next(free, None)) is not None:
            taken.add(place)
            columns[column] = place
    extra = [
        column
        for column in range(1, len(across) + 1)
        if column not in columns and across[column - 1]
    ]
    lone = [ids[row] for row in range(len(ids)) if row not in taken]
    text = [c for c in extra if any(number(cell) is None for cell in table.cells(c))]
    if text:
        warn(f"{table}: left out the columns {listing(repr(across[c - 1]) for c in text)}.")
    for column in (c for c in extra if c not in text):
        columns[column] = len(ids)
        ids.append(across[column - 1])
    square = np.full((len(ids), len(ids)), np.nan)
    square[: len(down), list(columns.values())] = _numbers(table, list(columns))
    both_ways = (np.isfinite(square) & np.isfinite(square.T)).sum() > len(ids)
    if (strays := [*lone, *ids[len(down) :]]) and both_ways:
        warn(f"{table}: these have a row or a column, but not both: {listing(map(repr, strays))}.")
    titles = " ".join(row.cells[0] for row in table.rows[: table.header_row + 1])
    return Cells(list(map(unquoted, ids)), square[None], named_as(titles))


def _numbered(pairs: Sequence[Sequence[str]]) -> tuple[list[str], Ints]:
    """The items, and each pair's places. Spellings are one item unless they are paired."""
    keys = {label: folded(label) for label in dict.fromkeys(chain.from_iterable(pairs))}
    paired = {keys[a] for a, b in pairs if a != b and keys[a] == keys[b]}
    firsts: dict[str, str] = {}
    ids = {s: s if key in paired else firsts.setdefault(key, s) for s, key in keys.items()}
    places = {label: place for place, label in enumerate(dict.fromkeys(ids.values()))}
    return list(places), np.array([[places[ids[label]] for label in pair] for pair in pairs])


def _from_pairs(table: Table) -> Cells:
    """A row for each pair, as `predict` and `similarity` write, perhaps in several runs."""
    items, runs = table.columns(PAIR_ITEM), table.columns(_RUN)[:1]
    others = [i for i in range(len(table.header)) if i not in (*items, *runs) and table.header[i]]
    chosen = [i for i in others if named_as(table.header[i])] or others
    if len(chosen) != 1:
        raise ConnoteError(
            f"{table}: a model's list of pairs needs one column of values, and it has "
            f"{listing(table.names_of(chosen)) or 'none'}. Head one 'similarity' or 'distance'."
        )
    whole = [row for row in table.body if all(row.cells[i] for i in items)]
    if not whole:
        raise ConnoteError(f"{table}: no row has two items. Check that it is the file you meant.")
    if lost := len(table.body) - len(whole):
        warn(f"{table}: passed over {counted(lost, 'row')} without two items.")
    table = table.with_body(whole)
    ids, pairs = _numbered([[unquoted(row.cells[i]) for i in items] for row in whole])
    run = np.unique(table.cells(runs[0]) if runs else [""] * len(pairs), return_inverse=True)[1]
    shape = run.max() + 1, len(ids), len(ids)
    what = f"{table}: a matrix of its {counted(len(ids), 'item')}"
    check_memory(32 * math.prod(shape), what, "Keep only the pairs that are tested.")
    values = _numbers(table, chosen)[:, 0]
    given = np.isfinite(values)
    cells = run[given], *np.sort(pairs[given], axis=1).T
    totals, counts = np.zeros((2, *shape))
    np.add.at(totals, cells, values[given])
    np.add.at(counts, cells, 1)
    means = totals / np.where(counts, counts, np.nan)
    if not np.allclose(means[cells], values[given]):
        warn(f"{table}: some pairs have several values, so each has their mean.")
    means = np.fmax(means, np.swapaxes(means, 1, 2))
    return Cells(ids, means, named_as(table.header[chosen[0]]))
