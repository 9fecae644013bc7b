"""Rows that are no part of the experiment proper: practice, catch trials, and the excluded."""

import re
from collections.abc import Callable, Collection

from connote.io.tables import Table, is_number, roles
from connote.judgments.readers.design.items import MOST_COLUMNS, echoes, likely_items, text_columns

_TRUE, _FALSE = {"true", "yes", "y", "t", "1", "1.0"}, {"false", "no", "n", "f", "0", "0.0"}
_FLAGS = _TRUE | _FALSE | {"", "na", "null"}
_PRACTICE = "practi[cs]e|training|warm.?up|familiari[sz]ation|(ü|ue)bung|oefen"
_AS_A_WORD = "prac(?!tica)[a-z]*|tutorial|example|demo"
_MARKS = {
    "practice": re.compile(rf"{_PRACTICE}|(?<![a-z])({_AS_A_WORD})(?![a-z])"),
    "a check of attention": re.compile(r"(?<![a-z])(catch(.?trials?)?|att(entio)?n.?checks?)\b"),
}
_NEGATED = re.compile(r"(?<![a-z])(no|non|not|post|after|with|without)[\W_]*(prac|train|catch)")
_MOST_PHASES, _LONGEST = 24, 40


def without(table: Table, column: int, is_marked: Callable[[str], object], why: str) -> Table:
    """The table less the rows that a column's cell, in lower case, marks. A note counts them."""
    marked = {cell for cell in set(table.cells(column)) if is_marked(cell.casefold())}
    if not marked:
        return table
    table.mark([column], "phase")
    return table.keeping(lambda row: row.cells[column] not in marked, f"marked as {why}")


def _is_brief_training(table: Table, at: int) -> bool:
    """Whether a few rows of a phase say 'train', which is otherwise a vehicle or a model's data."""
    cells = table.cells(at) if roles.OF_DESIGN.fits(table.header[at]) else []
    return 0 < sum(cell.casefold() == "train" for cell in cells) <= len(cells) / 3


def _without_phases(table: Table, at: int, values: set[str], is_headed: bool) -> Table:
    """Less the rows in which a column has a word for practice or for a check."""
    for what, mark in _MARKS.items():
        marked = {value for value in values if mark.search(value) and not _NEGATED.search(value)}
        if what == "practice" and _is_brief_training(table, at):
            marked.add("train")
        if is_headed or marked != values:
            table = without(table, at, marked.__contains__, f"{what} in {table.header[at]}")
    return table


def _of_content(table: Table) -> set[int]:
    """The columns that hold items or people, among which 'practice' and 'catch' are only words."""
    items = likely_items(table)
    named = (roles.TRIAL_ITEMS, roles.RATED_ITEM, roles.CATEGORY) if not items else ()
    items = [*items, *(at for role in named for at in table.columns(role))]
    others = (roles.FEATURE, roles.ANCHOR, roles.CHOICE, roles.PLAINLY_RATER, roles.ITEM_FACT)
    known = {at for role in others for at in table.columns(role)}
    text = text_columns(table, (at for at in table.free if at not in known and at not in items))
    if not items and not table.stated_as("item"):
        return known | {*sorted(text, key=lambda at: -len(set(table.cells(at))))[:2]}
    return known | {*items, *(at for at in text if items[1:] and echoes(table, at, items))}


def without_practice(table: Table, spared: Collection[str]) -> Table:
    """Less the rows that any column marks as not counting, unless its name is among `spared`."""
    if len(table.header) > MOST_COLUMNS:
        return table
    flags, loops = table.columns(roles.LEFT_OUT), table.columns(roles.PRACTICE_LOOP)
    phases = table.columns(roles.PHASE)
    open_to_doubt = set(table.free) - _of_content(table)
    for at, name in enumerate(table.names):
        if name in spared:
            continue
        values = {cell.casefold() for cell in set(table.cells(at))}
        what = next((word for word in ("exclude", "catch") if word in name), "practice")
        why = f"{what.replace('exclude', 'excluded')} in {table.header[at]}"
        few = len(values) <= min(_MOST_PHASES, len(table.body) / 2)
        if at in loops:
            table = without(table, at, is_number, why)
        elif at in flags and values <= _FLAGS:
            table = without(table, at, _TRUE.__contains__, why)
        elif at in phases or at in flags:
            table = _without_phases(table, at, values, is_headed=True)
        elif at in open_to_doubt and few and all(len(value) <= _LONGEST for value in values):
            table = _without_phases(table, at, values, is_headed=False)
    return table
