"""What the readers of exports share: rows by their columns' names, and the number in an answer."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from connote.io.tables import Table
from connote.io.tables.delimited import Row

_RATING = re.compile(
    r'\{"[^"]*": ?"?([^",]*)"?\}'
    r"|\[?'?(?:num_)?(-?[\d.]+)'?\]?"
    r"|([-+]?\d+)(?: ?[-–=:(] ?\D*|\s+[^\W\d]\D*)"  # and then its label
    r"|\D*\(([-+]?\d+)\)|\D*[^\W\d][=:]?\s+(?:[-–=] )?([-+]?\d+)"  # after its label
)
Record = dict[str, str]
Records = list[tuple[int, Record]]
"""Each row's line, and its cells by their columns' names."""


def rating_in(cell: object) -> str:
    """The number in `7 - very similar`, `Alike 7`, `alike (7)`, `num_7`, `['7']` or `{"Q0": 7}`."""
    match = _RATING.fullmatch(text := re.sub(r"(?i)<br ?/?>", " ", str(cell)).strip())
    return next(filter(None, match.groups()), "") if match else text


def decoded(cell: str) -> object:
    """What a cell of JSON holds; None for any other."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell.replace("\xa0", " ")) if cell.startswith(("[", "{")) else None
    return None


def records_of(table: Table) -> Records:
    """The rows below the header. A header that is repeated is no row."""
    return [(row.line, table.record(row)) for row in table.body if row.cells != table.header]


def with_records(table: Table, records: Iterable[tuple[int, Record]]) -> Table:
    """The same file's table, with a row for each record and a column for each name."""
    records = list(records)
    names = list(dict.fromkeys(name for _, record in records for name in record)) or table.header
    body = [Row(line, [record.get(name, "") for name in names]) for line, record in records]
    return table.with_header(names).with_body(body)
