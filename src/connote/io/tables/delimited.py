"""Delimited text as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from connote.errors import ConnoteError

COMMENT = re.compile(r"#(\s|#|$)|sep=.$")


class Row(NamedTuple):
    """One row's cells, stripped of stray spaces, and the line on which it ends."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """How many of the cells hold something."""
        return sum(map(bool, self.cells))


def guess_separator(text: str, choices: str = "\t;,|", *, widest: bool = False) -> str | None:
    """The separator that gives the most rows the same width, or None if none splits them.

    Between equals, the first of the `choices` wins; or, with `widest`, the one that makes the most
    columns, which suits a header alone.
    """
    sample = [line for line in text[: 1 << 18].split("\n")[:200] if line.strip()]
    merits = {}
    for separator in choices:
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        try:
            widths = Counter(map(len, rows))
        except csv.Error:
            continue
        split = [count for width, count in widths.items() if width > 1]
        if (share := sum(split) / max(widths.total(), 1)) >= 0.5:
            merits[separator] = share + max(split) / len(sample), max(widths) if widest else 0
    return max(merits, key=merits.__getitem__, default=None)


def _ends_in_decimal_commas(lines: Sequence[str]) -> bool:
    """Whether the only commas are those of numbers, as in 'otter seal 6,5'."""
    has_number = re.search(r" \d+,\d+\s*$", "\n".join(lines[:5]), re.M)
    return bool(has_number) and all(line.count(",") <= 1 for line in lines)


def split_rows(text: str, place: object, *, spaces: bool = False) -> list[Row]:
    """The rows of a text, less empty ones and comments. Errors call it `place`.

    With no separator, a line is one cell, unless `spaces` lets runs of spaces divide it.
    """
    lines = ["" if COMMENT.match(line) else line for line in text.split("\n")]
    separator = guess_separator("\n".join(lines))
    if spaces and (separator is None or (separator == "," and _ends_in_decimal_commas(lines))):
        separator, lines = " ", [line.strip() for line in lines]
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator or "\t", skipinitialspace=True)
    rows: list[Row] = []
    try:
        for cells in reader:
            if reader.line_num >= len(lines) and any("\n" in cell for cell in cells):
                raise csv.Error("a quotation mark is never closed")
            if any(stripped := [cell.strip() for cell in cells]):
                rows.append(Row(reader.line_num, stripped))
    except csv.Error as error:
        start = rows[-1].line + 1 if rows else 1
        raise ConnoteError(f"{place}, line {start}: {error}. Check its quotation marks.") from error
    return rows
