"""A table of trials made ready to read: which rows count, whose they are, and their items."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import compress

import pandas as pd

from connote.errors import ConnoteError, counted, listing, nearest, suggest, warn
from connote.io.tables import Table, check_commas, is_number, roles
from connote.io.tables.delimited import Row
from connote.io.tables.where import ORDERS, Condition, Matcher, Where, as_typed, parse_conditions
from connote.judgments.readers.columns import column_called
from connote.judgments.readers.questions import pair_in

_EQUALITY = re.compile(r"\s*(.+?)\s*(!?=)\s*(.*?)\s*")
_TRUE, _FALSE = {"true", "yes", "1", "1.0"}, {"false", "no", "0", "0.0", "", "na", "null"}
_MOST_KINDS = 6


class RowFilter:
    """Keeps the rows that meet `where` in each of so many tables, without regard to case.

    The value after a != need not be in every table, since each may be one person's. But if the
    last has been read and none had it, a note says so; and a word that is much like another in
    that column is refused, as a slip of the pen.
    """

    def __init__(self, where: Where, tables: int) -> None:
        self._conditions, self._unread = parse_conditions(where), tables
        self._seen: dict[str, dict[str, str]] = defaultdict(dict)

    def conditions(self, table: Table) -> list[Condition]:
        """The conditions, with their columns named as in `table.names`."""
        meant = (_as_meant(condition, table) for condition in self._conditions)
        return [replace(c, field=table.names[column_called(table, c.field)]) for c in meant]

    def apply(self, table: Table) -> Table:
        """A table less the rows that fail."""
        self._unread -= 1
        if not (conditions := self.conditions(table)):
            return table
        columns = {c.field: table.names.index(c.field) for c in conditions}
        check_commas(table, [columns[c.field] for c in conditions if c.relation in ORDERS])
        fields = pd.DataFrame({name: table.cells(i) for name, i in columns.items()}, dtype=object)
        bearing = [c for c in conditions if c.relation != "!=" or self._excludes(c, table)]
        if not (met := Matcher(fields, table, "row", ignore_case=True).meeting(bearing)).any():
            raise ConnoteError(f"{table}: no row meets {listing(conditions)}. Check `where`.")
        return table.with_body(compress(table.body, met))

    def _excludes(self, condition: Condition, table: Table) -> bool:
        """Whether a != leaves out some row of this table."""
        name, value = condition.field, condition.value
        here = {as_typed(cell).casefold(): cell for cell in table.cells(table.names.index(name))}
        self._seen[name] |= here
        if not self._unread and value.casefold() not in self._seen[name]:
            choices = suggest(value, self._seen[name].values())
            if nearest(value, self._seen[name]) and not re.search(r"\d", value):
                raise ConnoteError(f"{table}: no row has {name}={value}. {choices}")
            warn(f"{table}: no row has {name}={value}, so {condition} leaves none out. {choices}")
        return value.casefold() in here


def _as_meant(condition: Condition, table: Table) -> Condition:
    """The condition read as plain COLUMN=VALUE, if only that makes sense of the table.

    A column's name may hold < > or ~, and a cell may start with = or spell a number as 1.0.
    """
    plain = _EQUALITY.fullmatch(condition.written)
    if plain and (name := plain[1].casefold()) in table.names:
        cells = map(str.casefold, table.cells(table.names.index(name)))
        if plain[1] != condition.field or plain[3].casefold() in cells:
            return Condition(name, plain[2], as_typed(plain[3]))
    return condition


def without(table: Table, column: int, is_marked: Callable[[str], object], why: str) -> Table:
    """The table less the rows that a column's cell, in lower case, marks. A note counts them."""
    kept = [row for row in table.body if not is_marked(row.cells[column].casefold())]
    if lost := len(table.body) - len(kept):
        warn(f"{table.name}: left out {counted(lost, 'row')} marked as {why}.")
    return table.with_body(kept)


def without_practice(table: Table, conditions: Sequence[Condition]) -> Table:
    """Less the rows marked as practice or as excluded, unless a condition speaks of that column."""
    stated = {condition.field for condition in conditions}
    for at, name in ((at, name) for at, name in enumerate(table.names) if name not in stated):
        why = f"{'excluded' if 'exclude' in name else 'practice'} in {table.header[at]}"
        if roles.PHASE.fits(name):
            table = without(table, at, re.compile("practice|training").search, why)
        elif roles.PRACTICE_LOOP.fits(name):
            table = without(table, at, is_number, why)
        elif roles.LEFT_OUT.fits(name) and {*map(str.casefold, table.cells(at))} <= _TRUE | _FALSE:
            table = without(table, at, _TRUE.__contains__, why)
    return table


def _with_cells(row: Row, at: int, cells: Sequence[str]) -> Row:
    """A row with some cells in place of one."""
    return Row(row.line, [*row.cells[:at], *cells, *row.cells[at + 1 :]])


def with_raters_filled(table: Table) -> Table:
    """The table with a rater on every row, where merged cells name each only on their first."""
    for at in table.columns(roles.RATER):
        cells = table.cells(at)
        named = list(filter(None, cells))
        if 1 < len(set(named)) == len(named) <= len(cells) / 2 and cells[0]:
            warn(f"{table.name}: took each empty {table.header[at]} to be the one above it.")
            who = ""
            filled = [_with_cells(row, at, [who := row.cells[at] or who]) for row in table.body]
            table = table.with_body(filled)
    return table


def with_pairs_split(table: Table) -> Table:
    """The table, with any column "pair" of cells like otter-seal as two columns."""
    if not table.columns(roles.PAIR) or table.columns(roles.PAIR_ITEM):
        return table
    at, top = table.column(roles.PAIR), table.header_row
    if not all(pairs := [("word1", "word2"), *map(pair_in, table.cells(at))]):
        return table
    split = (_with_cells(row, at, pair) for row, pair in zip(table.rows[top:], pairs, strict=True))
    return replace(table, rows=[*table.rows[:top], *split])


def warn_of_mixing(
    names: Sequence[str], rows: Sequence[Sequence[str]], keys: Sequence[Hashable], table: Table
) -> None:
    """Say so if a column tells apart the rows that will be averaged as one person's repeats."""
    groups = defaultdict(list)
    for key, cells in zip(keys, rows, strict=True):
        groups[key].append(cells)
    repeated = [group for group in groups.values() if group[1:]]
    for at, name in enumerate(names if len(repeated) > len(groups) / 2 else ()):
        values = list(dict.fromkeys(cells[at] for group in repeated for cells in group))
        apart = sum(len({cells[at] for cells in group}) > 1 for group in repeated)
        if len(values) <= _MOST_KINDS and apart > 0.9 * len(repeated):
            warn(
                f"{table.name}: averaged each pair's ratings over {name} ({listing(values)}). If "
                f"those are different questions, keep one, as with `where='{name}={values[0]}'`."
            )
            return


def with_item_columns(table: Table, wanted: Sequence[str]) -> Table:
    """The same table, with the columns that the user says are the items headed as such."""
    bare = [name.strip().casefold().removeprefix("input.") for name in wanted]
    stated = [roles.Role("item", r"(input\.)?" + re.escape(name)) for name in bare]
    if not (headed := table.headed_by(*stated)):
        choices = suggest(wanted[0], table.rows[0].cells)
        raise ConnoteError(f"{table} lacks the columns {listing(wanted)}. {choices}")
    names = [f"other {name}" if roles.PAIR_ITEM.fits(name) else name for name in headed.header]
    for role, name in zip(stated, ["word1", "word2"] if wanted[1:] else ["item"], strict=True):
        at = headed.column(role)
        names[at] = f"Input.{name}" if headed.names[at].startswith("input.") else name
    return headed.with_header(names)
