"""Users' small tables read as rows of text, and result tables written for spreadsheets."""

import csv
import io
import math
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connote.errors import ConnoteError, suggest
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, marked_encoding, open_bytes, plain_name
from connote.io.roles import Role
from connote.io.workbooks import read_sheet

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"}
_COMMENT = re.compile(r"#(\s|#|$)|sep=.$")
_MOST_BYTES = 1 << 30
_SEPARATORS = "\t;,|"


@dataclass(frozen=True)
class Row:
    """One row's cells, stripped of stray spaces, and the line on which it ends."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Rows of text, all as wide, from a file or a DataFrame. `str` gives its name for messages."""

    rows: list[Row]
    path: Path | None = None
    """None for a DataFrame."""
    header_row: int = 0
    """Which of the rows is the header. Any above it are titles."""
    export: str = ""
    """What the table was reshaped from, as in 'an MTurk batch'."""

    def __str__(self) -> str:
        return str(self.path or "The DataFrame")

    @property
    def stem(self) -> str:
        """What results call the table."""
        return plain_name(self.path).stem if self.path else "table"

    @property
    def folder(self) -> Path:
        """Where its file is."""
        return self.path.parent if self.path else Path()

    @property
    def header(self) -> list[str]:
        """The columns' names."""
        return self.rows[self.header_row].cells

    @cached_property
    def body(self) -> list[Row]:
        """The rows below the header."""
        return self.rows[self.header_row + 1 :]

    def find_header(self, fits: Callable[["Table"], object], within: int = 4) -> "Table | None":
        """The table under the first of its top rows that `fits` as the header, if any does."""
        candidates = (replace(self, header_row=at) for at in range(min(within, len(self.rows))))
        return next(filter(fits, candidates), None)

    def headed_by(self, *roles: Role) -> "Table | None":
        """The table under a header that has a column for each of these roles, if it has one."""
        return self.find_header(lambda table: all(map(table.columns, roles)))

    def columns(self, role: Role) -> list[int]:
        """The columns that have a role, the likeliest first."""
        return role.columns(self.header)

    def column(self, role: Role) -> int:
        """The likeliest column for a role, which some column must have."""
        if columns := self.columns(role):
            return columns[0]
        raise ConnoteError(f"{self} has no column {role.name!r}. {suggest(role.name, self.header)}")

    def cells(self, column: int) -> list[str]:
        """One column of the body."""
        return [row.cells[column] for row in self.body]

    def error(self, row: Row, message: str) -> ConnoteError:
        """An error that names the table and a row's line."""
        return ConnoteError(f"{self}, line {row.line}: {message}")


def read_text(path: Path) -> str:
    """A small file's text: as its mark says, else UTF-8 if it is that, else Windows Latin."""
    with open_bytes(path) as file:
        content = b"".join(islice(iter(lambda: file.read(1 << 20), b""), (_MOST_BYTES >> 20) + 1))
    if len(content) > _MOST_BYTES:
        raise ConnoteError(
            f"{path} holds over 1 GB, too much for a table. Check that it is the file you meant."
        )
    marked = marked_encoding(content[:400])
    if not marked and (b"\0" in content or content.startswith(b"PK\x03\x04")):
        raise ConnoteError(f"{path} is not a text file. Save it as CSV.")
    for encoding in [marked] if marked else ["utf-8", "cp1252", "latin-1"]:
        try:
            return content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeError:
            continue
    raise ConnoteError(f"{path} is marked as {marked} but is not. Save it again as UTF-8.")


def guess_separator(text: str) -> str | None:
    """The separator that gives the most rows the same width, or None if none splits them."""
    best, chosen = 0.0, None
    sample = [line for line in text[: 1 << 18].split("\n")[:200] if line.strip()]
    for separator in _SEPARATORS:
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        try:
            widths = Counter(len(row) for row in rows)
        except csv.Error:
            continue
        split = sum(n for width, n in widths.items() if width > 1) / max(widths.total(), 1)
        alike = max((n for width, n in widths.items() if width > 1), default=0) / len(sample or "_")
        if split >= 0.5 and split + alike > best:
            best, chosen = split + alike, separator
    return chosen


def read_rows(path: Path, *, spaces: bool = False) -> list[Row]:
    """A delimited file's or a workbook's rows, less empty ones, comments and empty edge columns.

    With no separator, a line is one cell, unless `spaces` lets runs of spaces divide it.
    """
    sheet = read_sheet(path)
    if sheet is None:
        rows = _delimited_rows(path, spaces)
    else:
        rows = [Row(line, cells) for line, cells in enumerate(sheet, 1) if any(cells)]
        rows = [row for row in rows if not _COMMENT.match(row.cells[0])]
    if not rows:
        raise ConnoteError(f"{path} is empty. Check that it is the file you meant.")
    used = [i for row in rows for i, cell in enumerate(row.cells) if cell]
    first, last = min(used), max(used) + 1
    return [Row(row.line, (row.cells + [""] * last)[first:last]) for row in rows]


def _delimited_rows(path: Path, spaces: bool) -> list[Row]:
    lines = read_text(path).split("\n")
    lines = ["" if _COMMENT.match(line) else line for line in lines]
    separator = guess_separator("\n".join(lines))
    if spaces and separator == "," and re.search(r" \d+,\d+\s*$", "\n".join(lines[:5]), re.M):
        separator = None if all(line.count(",") <= 1 for line in lines) else separator
    if separator is None and spaces:
        separator, lines = " ", [line.strip() for line in lines]
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator or "\t", skipinitialspace=True
    )
    rows: list[Row] = []
    try:
        for cells in reader:
            if any("\n" in cell for cell in cells) and reader.line_num >= len(lines):
                raise csv.Error("a quotation mark is never closed")
            if any(stripped := [cell.strip() for cell in cells]):
                rows.append(Row(reader.line_num, stripped))
    except csv.Error as error:
        start = rows[-1].line + 1 if rows else 1
        raise ConnoteError(f"{path}, line {start}: {error}. Check its quotation marks.") from error
    return rows


def number(cell: str) -> float | None:
    """A cell's value, with a decimal point or comma; NaN if it is blank or NA; None for text."""
    if _NUMBER.fullmatch(cell):
        value = float(cell.replace(",", ".").replace("−", "-"))
        return value if math.isfinite(value) else None
    return math.nan if cell.lower() in _NO_VALUE else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number."""
    return _NUMBER.fullmatch(cell) is not None


def check_commas(rows: list[Row], path: Path) -> None:
    """Refuse numbers such as 1,200, unless others show that the comma is a decimal one."""
    found = [(cell, row.line) for row in rows for cell in row.cells if "," in cell]
    if found and all(_THOUSANDS.fullmatch(cell) for cell, _ in found):
        raise ConnoteError(
            f"{path}, line {found[0][1]}: the comma in {found[0][0]} may mark thousands or "
            "decimals. Write the numbers with a decimal point and no commas."
        )


@contextmanager
def as_file(source: Any) -> Iterator[Any]:
    """A DataFrame as a CSV file, with its index if that holds labels; anything else as it is."""
    if not hasattr(source, "columns"):
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        source.to_csv(path := Path(folder, "table.csv"), index=source.index.dtype.kind not in "iu")
        yield path


def as_text(value: object) -> object:
    """Keep a spreadsheet from running text as a formula, by the apostrophe it knows."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) and not is_number(value):
        return "'" + value
    return value


def unquoted(cell: str) -> str:
    """A cell less the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+@-])", "", cell)


def csv_text(table: "pd.DataFrame") -> str:
    """A result table as CSV. Lists are joined by semicolons."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(as_text)
    text = io.StringIO()
    header = [as_text(name) for name in table.columns]
    safe.to_csv(text, index=False, header=header, lineterminator="\n")
    return text.getvalue()


def write_csv(table: "pd.DataFrame", output: PathLike | None, outputs: OutputGuard) -> None:
    """Write a result table, if an output is named."""
    if output is not None:
        outputs.write(output, csv_text(table).encode())
