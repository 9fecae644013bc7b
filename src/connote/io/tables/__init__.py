"""One `Table` of text for a user's file, sheet or DataFrame."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from connote.errors import ConnoteError, listing, suggest, warn
from connote.io.reading import PathLike, existing, plain_name, read_text
from connote.io.tables.account import Account
from connote.io.tables.delimited import Row, split_rows
from connote.io.tables.roles import Role, spellings
from connote.io.tables.stated import Stated
from connote.io.tables.workbook_sizes import is_too_wide
from connote.io.tables.workbooks import Workbook, is_workbook

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—", "--"}
_NO_SPACE = re.compile(r"\S")
_FRAME = "The DataFrame"


class EmptyTableError(ConnoteError):
    """A file holds nothing to read, as when a run of an experiment was abandoned."""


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
    part: str = ""
    """Which of a file's several sheets or blocks it is."""
    stated: Stated = field(default_factory=dict)
    """Columns whose roles are settled, by the user or by an export's layout."""
    account: Account = field(default_factory=Account, compare=False)

    def __str__(self) -> str:
        return str(self.path or _FRAME) + (f" ({self.part})" if self.part else "")

    @property
    def name(self) -> str:
        """A shorter name for messages: the file's, without its folder."""
        return (self.path.name if self.path else _FRAME) + (f" ({self.part})" if self.part else "")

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

    def place_of(self, name: str) -> int | None:
        """The column of a name, in any case, and with or without a prefix such as "Input."."""
        if (folded := name.strip().casefold()) in self.names:
            return self.names.index(folded)
        return next((i for i, own in enumerate(self.header) if folded in spellings(own)), None)

    def stated_as(self, *roles: str) -> list[int]:
        """The columns that are stated to have some roles; by default, any role."""
        names = (name for role in roles or self.stated for name in self.stated.get(role, ()))
        return [at for at in map(self.place_of, names) if at is not None]

    def stating(self, **roles: Iterable[int]) -> "Table":
        """The table with some more columns' roles settled."""
        more = {role: tuple(self.names_of(columns)) for role, columns in roles.items()}
        return replace(self, stated={**self.stated, **more})

    def columns(self, role: Role) -> list[int]:
        """The columns stated to have a role; else those whose headers fit, the likeliest first."""
        if role.name in self.stated:
            return self.stated_as(role.name)
        taken = self.stated_as()
        return [i for i in role.columns(self.header) if i not in taken]

    @property
    def free(self) -> list[int]:
        """The columns that have no stated role."""
        taken = self.stated_as()
        return [i for i in range(len(self.header)) if i not in taken]

    def having(self, role: Role, among: Iterable[int]) -> list[int]:
        """Those of some columns whose headers fit a role, in the order given."""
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

    def with_columns(self, columns: Sequence[int]) -> "Table":
        """Some of the columns, in the order given."""
        rows = [Row(row.line, [row.cells[i] for i in columns]) for row in self.rows]
        return replace(self, rows=rows)

    def keeping(self, is_kept: Callable[[Row], object], why: str, routine: bool = False) -> "Table":
        """Some of the body's rows. The account counts the others, and says `why`."""
        kept = list(filter(is_kept, self.body))
        self.account.leave_out(len(self.body) - len(kept), why, routine=routine)
        return self.with_body(kept)

    def mark(self, columns: Iterable[int], role: str) -> None:
        """Enter in the account what some columns were taken for."""
        self.account.roles |= dict.fromkeys(self.names_of(columns), role)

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
    book = Workbook(path)
    if others := book.names[1:]:
        warn(
            f"{path}: read the sheet {book.names[0]!r}, and not {listing(map(repr, others))}. Save "
            "each as a file of its own."
        )
    return table_of(book.rows(book.names[0]) if book.names else [], path)


def table_of(rows: list[Row], path: Path | None) -> Table:
    """Rows made all as wide, less the empty columns at either edge."""
    if not rows:
        raise EmptyTableError(f"{path or _FRAME} is empty. Check that it is the file you meant.")
    used = {i for row in rows for i, cell in enumerate(row.cells) if cell}
    first, last = min(used), max(used) + 1
    if is_too_wide(len(rows) * (last - first), sum(len(row.cells) for row in rows)):
        widest = max(rows, key=lambda row: len(row.cells))
        raise ConnoteError(
            f"{path or _FRAME}, line {widest.line}: with its {len(widest.cells):,} cells, the "
            f"table has {len(rows) * (last - first):,} to read. Clear any stray ones, or split it."
        )
    return Table([Row(row.line, (row.cells + [""] * last)[first:last]) for row in rows], path)


def table_of_records(records: Sequence[Mapping[str, object]], path: Path | None = None) -> Table:
    """A row for each mapping, and a column for each key. What is no text is written as JSON."""
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = (["" if (c := record.get(name)) is None else c for name in names] for record in records)
    body = ([c.strip() if isinstance(c, str) else json.dumps(c) for c in row] for row in rows)
    return Table(
        [Row(line, cells) for line, cells in enumerate([[*map(str.strip, names)], *body])], path
    )


def _read_trials(path: Path) -> Table:
    """jsPsych's JSON, as the table that its CSV would be. JATOS puts each run on its own line."""
    try:
        text, trials, decoder, at = read_text(path).strip(), [], json.JSONDecoder(), 0
        while at < len(text):
            run, at = decoder.raw_decode(text, at)
            trials += run.get("trials", [run]) if isinstance(run, dict) else run
            at = start.start() if (start := _NO_SPACE.search(text, at)) else len(text)
        table = table_of_records(trials, path)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        message = f"{path} is no JSON list of trials ({error}). Save it as CSV."
        raise ConnoteError(message) from error
    if not any(table.header):
        raise EmptyTableError(f"{path} is no JSON list of trials (it is empty). Save it as CSV.")
    return table


def repeated(values: Iterable[str]) -> list[str]:
    """The values that occur more than once."""
    return [value for value, times in Counter(values).items() if times > 1]


@lru_cache(1 << 12)  # ratings are few, and each comes many times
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
