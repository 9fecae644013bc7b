"""What a column of a table of judgments holds, by its cells, and its cells as ratings."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, suggest
from connote.io.tables import Table, check_commas, is_number, number

_SAMPLE = 2000


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or says that it has no value."""
    return (value := number(cell)) is not None and math.isnan(value)


def people_in(table: Table, column: int) -> list[str]:
    """Who answered in each row. A note tells of rows that do not say, where others do."""
    people = table.cells(column)
    if "" in people and any(people):
        table.account.notes.append(f"took the rows with no {table.header[column]} as one rater's.")
    return people


def numeric_columns(table: Table, among: Iterable[int]) -> list[int]:
    """The columns that have numbers, and no more text than numbers."""

    def is_numeric(cells: list[str]) -> bool:
        cells = cells[:: len(cells) // _SAMPLE + 1] if all(cells) else cells
        return sum(map(is_number, cells)) >= max(1, sum(number(cell) is None for cell in cells))

    return [i for i in among if is_numeric(table.cells(i))]


def column_called(table: Table, wanted: str, offered: Iterable[int] | None = None) -> int:
    """The column that a user names. If there is none, the error suggests from those `offered`."""
    if (at := table.place_of(folded := str(wanted).strip().casefold())) is not None:
        return at
    choices = table.header if offered is None else table.names_of(offered)
    raise ConnoteError(f"{table} has no column {wanted!r}. {suggest(folded, choices)}")


def check_words(table: Table, columns: Sequence[int]) -> None:
    """Refuse a row that lacks one of its words."""
    for row in table.body:
        if not all(row.cells[i] for i in columns):
            raise ConnoteError(f"{table.at(row)}: a word is missing. Mend or remove the row.")


def ratings_in(table: Table, columns: Sequence[int]) -> Floats:
    """Some columns' numbers, row by row, with NaN for blanks."""
    ratings = [[number(row.cells[i]) for i in columns] for row in table.body]
    for row, values in zip(table.body, ratings, strict=True):
        if None in values:
            raise ConnoteError(
                f"{table.at(row)}: the rating {row.cells[columns[values.index(None)]]!r} is not a "
                "number. Mend it, or leave the cell empty; from a survey, export numeric values."
            )
    check_commas(table, columns)
    return np.array(ratings, float).reshape(len(ratings), len(columns))
