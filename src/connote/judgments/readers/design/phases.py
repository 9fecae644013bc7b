"""Rows that are no part of the experiment proper: practice, catch trials, and the excluded."""

import re
from collections.abc import Callable, Collection

from connote.errors import listing
from connote.io.tables import Table, is_number, roles
from connote.judgments.readers.design.items import MOST_COLUMNS, echoes, likely_items, text_columns
from connote.judgments.readers.design.raters import Design

_TRUE, _FALSE = {"true", "yes", "y", "t", "1", "1.0"}, {"false", "no", "n", "f", "0", "0.0"}
_FLAGS = _TRUE | _FALSE | {"", "na", "null"}
_PRACTICE = "practi[cs]e|training|warm.?up|familiari[sz]ation|(ü|ue)bung|oefen"
_AS_A_WORD = "prac(?!tica|titio)[a-z]*|tutorial|example|demo"
_MARKS = {
    "practice": re.compile(rf"{_PRACTICE}|(?<![a-z])({_AS_A_WORD})(?![a-z])"),
    "a check of attention": re.compile(r"(?<![a-z])(catch(.?trials?)?|att(entio)?n.?checks?)\b"),
}
_NEGATED = re.compile(r"(?<![a-z])(no|non|not|post|after|with|without)[\W_]*(prac|train|catch)")
_PLAIN = re.compile(r"(?<![a-z])prac(ti[cs]e)?(?![a-z])")
_NEGATIVE = re.compile(r"-\d+")
_MOST_PHASES, _LONGEST = 24, 40


def without(table: Table, column: int, is_marked: Callable[[str], object], why: str) -> Table:
    """The table less the rows that a column's cell, in lower case, marks. A note counts them."""
    marked = {cell for cell in set(table.cells(column)) if is_marked(cell.casefold())}
    if not marked:
        return table
    table.mark([column], "phase")
    return table.keeping(lambda row: row.cells[column] not in marked, f"marked as {why}")


def marks(text: str) -> str:
    """What a name says that a trial is, if that is practice or a check; else nothing."""
    text = text.casefold()
    found = (what for what, mark in _MARKS.items() if mark.search(text))
    return "" if _NEGATED.search(text) else next(found, "")


def _people(table: Table, at: int) -> list[str]:
    """Who answered in each row, if a column other than this one says."""
    items = likely_items(table)
    rows = [(str(i),) for i in range(len(table.body))]
    design = Design.of(table, items) if items else Design(table, rows)
    rater, _ = design.rater([at, *items, *table.columns(roles.RATING)])
    return [] if rater is None else table.cells(rater)


def _is_phase(table: Table, at: int, marked: set[str], is_headed: bool) -> bool:
    """Whether some values mark a part of people's sessions, and no group, task or split."""
    name, account = table.header[at], table.account
    if at in table.stated_as("phase", "practice"):
        return True
    hits = [cell in marked for cell in table.cells(at)]
    is_plain = any(_PLAIN.search(text.casefold()) for text in (name, *marked))
    if all(hits):
        if is_headed and is_plain and account.among_others:
            return True  # a run that went no further
        whole = any(m.fullmatch(value.casefold()) for m in _MARKS.values() for value in marked)
        if is_headed and (is_plain or whole):
            account.notes.append(
                f"kept a file in which every row's {name} is {listing(sorted(marked), 3)}. If it "
                f"does not count, remove it; if it does, pass {account.advice(ignore=name)}."
            )
        return False
    if roles.PHASE.fits(name) and all(_PLAIN.fullmatch(value.casefold()) for value in marked):
        return True  # even of someone who went no further
    if people := _people(table, at):
        return len(set(zip(people, hits, strict=True))) > len(set(people))
    return is_plain or account.among_others or 2 * sum(hits) <= len(hits)


def _without_phase(
    table: Table, at: int, is_marked: Callable[[str], object], what: str, is_headed: bool = True
) -> Table:
    """As `without`, if the marked rows are a phase. The note says how to keep them."""
    marked = {cell for cell in set(table.cells(at)) if is_marked(cell.casefold())}
    if not marked or not _is_phase(table, at, marked, is_headed):
        return table
    name, account = table.header[at], table.account
    if at not in table.stated_as():
        account.undoing[f"marked as {what} in {name}"] = (
            f" ({listing(sorted(marked), 3)}). If they count, pass {account.advice(ignore=name)}"
        )
    return without(table, at, is_marked, f"{what} in {name}")


def _is_brief_training(table: Table, at: int) -> bool:
    """Whether a few rows of a phase say 'train', which is otherwise a vehicle or a model's data."""
    cells = table.cells(at) if roles.OF_DESIGN.fits(table.header[at]) else []
    return 0 < sum(cell.casefold() == "train" for cell in cells) <= len(cells) / 3


def _without_phases(table: Table, at: int, values: set[str], is_headed: bool) -> Table:
    """Less the rows in which a column has a word for practice or for a check."""
    for what in _MARKS:
        marked = {value for value in values if marks(value) == what}
        if what == "practice" and _is_brief_training(table, at):
            marked.add("train")
        table = _without_phase(table, at, marked.__contains__, what, is_headed)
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
    facts = table.columns(roles.ITEM_FACT)
    facts = facts if facts and likely_items(table) else []
    for at, name in enumerate(table.names):
        if name in spared:
            continue
        values = {cell.casefold() for cell in set(table.cells(at))}
        what = next((word for word in ("exclude", "catch") if word in name), "practice")
        few = len(values) <= min(_MOST_PHASES, len(table.body) / 2)
        if at in loops:
            table = _without_phase(table, at, is_number, what)
        elif at in flags and values <= _FLAGS and what == "exclude":
            table = without(table, at, _TRUE.__contains__, f"excluded in {table.header[at]}")
        elif at in flags and values <= _FLAGS:
            table = _without_phase(table, at, _TRUE.__contains__, what)
        elif roles.TRIAL_NUMBER.fits(name) and any(map(_NEGATIVE.fullmatch, values)):
            table = _without_phase(table, at, _NEGATIVE.fullmatch, "practice", is_headed=False)
        elif at in facts and at not in phases:  # where 'training' is as likely a category
            plain = {value for value in values if _PLAIN.search(value)} if few else set()
            table = _without_phases(table, at, plain, is_headed=False)
        elif at in phases or at in flags:
            table = _without_phases(table, at, values, is_headed=True)
        elif at in open_to_doubt and few and all(len(value) <= _LONGEST for value in values):
            table = _without_phases(table, at, values, is_headed=False)
    return table
