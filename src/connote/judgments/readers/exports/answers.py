"""What the readers of exports share: rows by their columns' names, and one answer."""

import re
from typing import NamedTuple

from connote.io.tables import Table

_RATING = re.compile(
    r'\{"[^"]*": ?"?([^",]*)"?\}|\[?\'?(?:num_)?(-?[\d.]+)\'?\]?'
    r"|(\d+) ?[-=:(] ?\D*|\D*\((\d+)\)"
)
Records = list[tuple[int, dict[str, str]]]
"""Each row's line, and its cells by their columns' names."""


class Answer(NamedTuple):
    """One person's rating of a pair, or of an item on a feature."""

    line: int
    rater: str
    items: tuple[str, ...]
    rating: str
    feature: str = ""


def rating_in(cell: object) -> str:
    """The number in `7 - very similar`, `very similar (7)`, `num_7`, `['7']` or `{"Q0": 7}`."""
    match = _RATING.fullmatch(text := str(cell).strip())
    return next(filter(None, match.groups()), "") if match else text


def records_of(table: Table) -> Records:
    """The rows below the header. A header that is repeated is no row."""
    return [(row.line, table.record(row)) for row in table.body if row.cells != table.header]
