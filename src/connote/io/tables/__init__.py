"""One `Table` of text for a user's file, sheet or DataFrame."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from connote.errors import ConnoteError, suggest
from connote.io.reading import PathLike, existing, plain_name, read_text
from connote.io.tables.delimited import COMMENT, Row, split_rows
from connote.io.tables.roles import Role
from connote.io.tables.workbooks import is_workbook, read_sheet

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"}
_FRAME = "The DataFrame"


@dataclass(frozen=True)
class Table:
    """Rows of text, all as wide, from a file or a DataFrame. `str` gives its name for messages.

    A reader first finds the header, with `headed_by` or `find_header`, and then asks `column` or
    `columns` which columns have each `Role`.
    """

    rows: list[Row]
    path: Path | None = None
    """None for a DataFrame."""
    header_row: int = 0
    """Which of the rows is the header, or -1 if none is. Any above it are titles."""
    export: str = ""
    """What the table was reshaped from, as in 'an MTurk batch'."""

    def __str__(self) -> str:
        return str(self.path or _FRAME)

    @property
    def name(self) -> str:
        """A shorter name for messages: the file's, without its folder."""
        return self.path.name if self.path else _FRAME

    @property
    def stem(self) -> str:
        """What results call the table."""
        return plain_name(self.path).stem if self.path else "table"

    @property
    def header(self) -> list[str]:
        """The columns' names; none, if there is no header."""
        return self.rows[self.header_row].cells if self.header_row >= 0 else []

    @cached_property
    def names(self) -> list[str]:
        """The columns' names without regard to case."""
        return [name.casefold() for name in self.header]

    @cached_property
    def body(self) -> list[Row]:
        """The rows below the header."""
        return self.rows[self.header_row + 1 :]

    def under(self, header_row: int) -> "Table":
        """The table with another of its rows as the header, or with none for -1."""
        return replace(self, header_row=header_row)

    def find_header(self, fits: Callable[["Table"], object], within: int = 4) -> "Table | None":
        """The table under the first of its top rows that `fits` as the header, if any does."""
        return next(filter(fits, map(self.under, range(min(within, len(self.rows))))), None)

    def headed_by(self, *roles: Role, within: int = 4) -> "Table | None":
        """The table under a header that has a column for each of these roles, if it has one."""
        return self.find_header(lambda table: all(map(table.columns, roles)), within)

    def below_titles(self, fewest: int, within: int = 4) -> "Table":
        """The table under the first row with at least so many cells filled; else its very first."""
        headed = self.find_header(lambda t: t.rows[t.header_row].filled >= fewest, within)
        return headed or self.under(0)

    def columns(self, role: Role) -> list[int]:
        """The columns that have a role, the likeliest first."""
        return role.columns(self.header)

    def having(self, role: Role, among: Iterable[int]) -> list[int]:
        """Those of some columns that have a role, in the order given."""
        return [i for i in among if role.fits(self.header[i])]

    def column(self, role: Role) -> int:
        """The likeliest column for a role, which some column must have."""
        if columns := self.columns(role):
            return columns[0]
        raise ConnoteError(f"{self} has no column {role.name!r}. {suggest(role.name, self.header)}")

    def cells(self, column: int) -> list[str]:
        """One column of the body."""
        return [row.cells[column] for row in self.body]

    def names_of(self, columns: Iterable[int]) -> list[str]:
        """How some columns are headed."""
        return [self.header[i] for i in columns]

    def record(self, row: Row) -> dict[str, str]:
        """A row's cells by their columns' names."""
        return dict(zip(self.header, row.cells, strict=True))

    def with_header(self, names: Iterable[str]) -> "Table":
        """The same body, under other names and no titles."""
        header = Row(self.rows[max(self.header_row, 0)].line, list(names))
        return replace(self, rows=[header, *self.body], header_row=0)

    def with_body(self, body: Iterable[Row]) -> "Table":
        """The same titles and header, over other rows."""
        return replace(self, rows=[*self.rows[: self.header_row + 1], *body])

    def at(self, row: Row) -> str:
        """Where a row is, for a message."""
        return f"{self}, line {row.line}"


def read_table(
    source: "PathLike | pd.DataFrame", *, spaces: bool = False, trials: bool = False
) -> Table:
    """A delimited file, a workbook's sheet or a DataFrame, less empty rows and comments.

    With `spaces`, runs of spaces divide a file that has no separator. With `trials`, a .json file
    is a list of them, as jsPsych saves. A DataFrame's cells are as pandas prints them in a CSV,
    and its index is a column if it holds labels.
    """
    if not isinstance(source, str | os.PathLike):
        text = source.to_csv(index=source.index.dtype.kind not in "iu", lineterminator="\n")
        return table_of(split_rows(re.sub("\r\n?", "\n", text), _FRAME, spaces=spaces), None)
    path = existing(source)
    if trials and plain_name(path).suffix.lower() == ".json":
        return _read_trials(path)
    if not is_workbook(path):
        return table_of(split_rows(read_text(path), path, spaces=spaces), path)
    rows = (Row(line, cells) for line, cells in enumerate(read_sheet(path), 1) if any(cells))
    return table_of([row for row in rows if not COMMENT.match(row.cells[0])], path)


def table_of(rows: list[Row], path: Path | None) -> Table:
    """Rows made all as wide, less the empty columns at either edge."""
    if not rows:
        raise ConnoteError(f"{path or _FRAME} is empty. Check that it is the file you meant.")
    used = {i for row in rows for i, cell in enumerate(row.cells) if cell}
    first, last = min(used), max(used) + 1
    return Table([Row(row.line, (row.cells + [""] * last)[first:last]) for row in rows], path)


def table_of_records(records: Sequence[Mapping[str, object]], path: Path | None = None) -> Table:
    """A row for each mapping, and a column for each key. What is no text is written as JSON."""
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = ([record.get(name, "") for name in names] for record in records)
    body = ([c.strip() if isinstance(c, str) else json.dumps(c) for c in row] for row in rows)
    return Table(
        [Row(line, cells) for line, cells in enumerate([[*map(str.strip, names)], *body])], path
    )


def _read_trials(path: Path) -> Table:
    """jsPsych's JSON, as the table that its CSV would be."""
    try:
        table = table_of_records(json.loads(read_text(path)), path)
        if not any(table.header):
            raise ValueError("it is empty")
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        message = f"{path} is no JSON list of trials ({error}). Save it as CSV."
        raise ConnoteError(message) from error
    return table


def repeated(values: Iterable[str]) -> list[str]:
    """The values that occur more than once."""
    return [value for value, times in Counter(values).items() if times > 1]


def number(cell: str) -> float | None:
    """A cell's value, with a decimal point or comma; NaN if it is blank or NA; None for text."""
    if _NUMBER.fullmatch(cell):
        value = float(cell.replace(",", ".").replace("−", "-"))
        return value if math.isfinite(value) else None
    return math.nan if cell.lower() in _NO_VALUE else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number."""
    return _NUMBER.fullmatch(cell) is not None


def check_commas(table: Table, columns: Sequence[int]) -> None:
    """Refuse numbers such as 1,200, unless others show that the comma is a decimal one."""
    commas = [(row, row.cells[i]) for row in table.body for i in columns if "," in row.cells[i]]
    if commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        raise ConnoteError(
            f"{table.at(commas[0][0])}: the comma in {commas[0][1]} may mark thousands or "
            "decimals. Write the numbers with a decimal point and no commas."
        )


def unquoted(cell: str) -> str:
    """A cell less the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+@-])", "", cell)
