"""What the readers of exports share: rows by their columns' names, and one answer."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connote.errors import counted, warn
from connote.io.tables import Row

Records = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class Answer:
    """One person's rating of a pair, or of an item on a feature."""

    line: int
    rater: str
    items: tuple[str, ...]
    rating: str
    feature: str = ""


def rating_in(cell: Any) -> str:
    """The number in `7 - very similar`, `very similar (7)`, `num_7`, `['7']` or `{"Q0": 7}`."""
    text = str(cell).strip()
    found = re.fullmatch(
        r'\{"[^"]*": ?"?([^",]*)"?\}|\[?\'?(?:num_)?(-?[\d.]+)\'?\]?'
        r"|(\d+) ?[-=:(] ?\D*|\D*\((\d+)\)",
        text,
    )
    return next(filter(None, found.groups()), "") if found else text


def records_of(rows: list[Row], at: int) -> Records:
    """Each row below the header, with its line. A header that is repeated is no row."""
    header = rows[at].cells
    return [
        (r.line, dict(zip(header, r.cells, strict=True)))
        for r in rows[at + 1 :]
        if r.cells != header
    ]


def without(records: Records, column: str, pattern: str, why: str, path: Path) -> Records:
    """Less the records whose cell in a column matches, with a note."""
    kept = [
        (line, record)
        for line, record in records
        if not any(re.fullmatch(pattern, v, re.I) for k, v in record.items() if k.lower() == column)
    ]
    if lost := len(records) - len(kept):
        warn(f"{path.name}: left out {counted(lost, 'row')} marked as {why}.")
    return kept
