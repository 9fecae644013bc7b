"""Files that say where people put items on a screen."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, counted, listing
from connote.io.tables import Table, check_commas, number, roles
from connote.io.tables.roles import Role
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.design import items as finding
from connote.judgments.readers.design.leftovers import account_for_the_rest
from connote.judgments.readers.design.raters import Design, repeats
from connote.judgments.readers.placements import layouts
from connote.judgments.readers.placements.layouts import AXES, FREE_SORT, ROW
from connote.judgments.readers.rows import without_remarks

_NUMBERED = r"[\W_]*(n|no|nr|num|number|id|index|idx|name)?"
_TRIAL = Role("trial", rf"(trial|arrangement|screen|round|block|set|subset|page){_NUMBERED}")
_CATEGORY = Role("category", rf"(category|cat|class|domain){_NUMBERED}")
_ITEM = Role(
    "item",
    r"(item|word|wort|stim(ulus)?|object|concept|noun|verb|image|img|picture|photo)s?"
    r"([\W_]*(name|label|file))?",
    r"label|src|file(name)?",
    r"(item|word|stim(ulus)?|object|concept|image)[\W_]*id",
    "name",
)
_FEWEST_ITEMS = 3
"""Two items have one distance, which says nothing when the scale is free."""


class Screen(NamedTuple):
    """One arrangement: whose it is, its items, and a row of coordinates for each."""

    rater: str
    items: list[str]
    places: Floats


def _headed(table: Table) -> Table | None:
    """The table under a header that names coordinates."""
    if table.stated:
        return table if table.columns(FREE_SORT) or layouts.coordinates(table) else None
    return table.find_header(lambda top: top.columns(FREE_SORT) or layouts.coordinates(top))


def holds_placements(table: Table) -> bool:
    """Whether a table has items' coordinates, and no other answer to which those are incidental."""
    if table.stated_as(*AXES):
        return True
    if not (top := _headed(table)) or top.stated_as("rating", "feature", "choice", "odd", "item1"):
        return False
    if top.columns(FREE_SORT):
        return True
    answers = [*top.columns(roles.RATING), *top.columns(roles.CHOICE), *top.columns(roles.ODD_ONE)]
    if any(at not in top.columns(_ITEM) for at in answers):
        return False
    found = layouts.coordinates(top)
    if len(found) >= _FEWEST_ITEMS:
        return True
    is_narrow = len(top.header) <= finding.MOST_COLUMNS
    return "" in found and is_narrow and bool(top.columns(_ITEM)) and not finding.names_pairs(top)


def _as_long(table: Table) -> tuple[Table, str]:
    """A row for each item placed, with its item and its coordinates stated; and the layout."""
    if not (top := _headed(table)):
        raise ConnoteError(
            f"{table}: no columns are plainly the items' coordinates. Name them, as in "
            f"{table.account.advice(item='COLUMN', x='COLUMN', y='COLUMN')}."
        )
    if top.columns(FREE_SORT) and not top.stated_as(*AXES):
        return layouts.from_free_sort(top), "arrangements, from jsPsych's free sorting"
    if len(found := layouts.coordinates(top)) >= _FEWEST_ITEMS:
        found.pop("", None)
        return layouts.from_wide(top, found), "arrangements, with coordinates for each item"
    axes = found.get("") or next(iter(found.values()))
    rest = [at for at in top.free if at not in axes and at not in top.columns(roles.RATER)]
    texts = finding.text_columns(top, rest)
    if not (named := top.columns(_ITEM) or texts * (len(texts) == 1)):
        advice = top.account.advice(item="COLUMN")
        raise ConnoteError(f"{top}: no column is plainly the items. Name it with {advice}.")
    layout = f"arrangements of {top.header[named[0]]}, placed at {listing(top.names_of(axes))}"
    settled = {role: [at] for role, at in zip(("item", *AXES), [named[0], *axes], strict=False)}
    for role, own in settled.items():
        top.mark(own, role)
    return without_remarks(top.stating(**settled), named[:1]), layout


def _places(table: Table, options: ReadingOptions) -> Floats:
    """Each row's coordinates, with NaN for any that are missing."""
    axes, places = table.stated_as(*AXES), []
    for row in table.body:
        places.append([number(re.sub(r"(?<=\d) ?px$", "", row.cells[at])) for at in axes])
        if None in places[-1]:
            raise ConnoteError(
                f"{table.at(row)}: the coordinate {row.cells[axes[places[-1].index(None)]]!r} is "
                "not a number. Mend it, or leave the cell empty."
            )
    check_commas(table, axes)
    values = np.array(places, float).reshape(-1, len(axes))
    return np.where(np.isin(values, options.missing), np.nan, values)


def _rater(table: Table, item: int, trials: list[int], alone: bool) -> int | None:
    """Who arranged. In a lone file with a row for each screen and no trials, each is a person."""
    taken = [*table.stated_as("item", *AXES), *trials, *table.columns(_CATEGORY)]
    row = table.place_of(ROW)
    taken += [] if row is None else [row]
    for units in ([item], [item, *trials]):
        if (rater := Design.of(table, units).noted_rater(taken)) is not None:
            return rater
    if row is None or trials or not alone or "rater" in table.stated:
        return None
    if len(set(table.cells(row))) > 1:
        table.account.notes.append(
            "took each row as one person's. If they are one person's screens, pass "
            f"{table.account.advice(rater='')}."
        )
    return row


def _screen_columns(table: Table, who: list[str], trials: list[int]) -> list[int]:
    """The columns that tell a person's screens apart. One that counts the rows is none of them."""
    if (row := table.place_of(ROW)) is not None:
        return [row]
    if "trial" in table.stated:
        return trials
    trials = [at for at in trials if 2 * repeats(table.cells(at), who) >= len(who)]
    screens = list(zip(who, *map(table.cells, trials), strict=True))
    for at in table.columns(_CATEGORY)[:1]:
        name, advice = table.header[at], table.account.advice
        if len(set(zip(screens, table.cells(at), strict=True))) == len(set(screens)):
            table.mark([at], "category")
        elif len(set(screens)) > len(set(who)):
            both = advice(trial=",".join(table.names_of([*trials, at])))
            table.mark([at], "category")
            table.account.notes.append(
                f"took a trial's items to share a screen, whatever their {name}. If each {name} "
                f"had its own, pass {both}; if not, {advice(ignore=name)}."
            )
        else:
            table.account.notes.append(
                f"took each {name} to have had a screen of its own, so no distance crosses them. "
                f"If so, pass {advice(trial=name)}; if they shared one, {advice(ignore=name)}."
            )
            return [*trials, at]
    return trials


def read_screens(table: Table, options: ReadingOptions, *, alone: bool) -> list[Screen]:
    """A file's arrangements. `alone` says that it is the only file, and not one person's."""
    table, layout = _as_long(table)
    account, places = table.account, _places(table, options)
    placed = np.all(np.isfinite(places), axis=1)
    account.leave_out(int((~placed).sum()), "with an item that was not placed")
    table = table.with_body(row for row, has in zip(table.body, placed, strict=True) if has)
    account.layout, places = layout, places[placed]
    if not table.body:
        return []
    columns.check_words(table, [item := table.stated_as("item")[0]])
    rater = _rater(table, item, trials := table.columns(_TRIAL), alone)
    who = [""] * len(places) if rater is None else columns.people_in(table, rater)
    apart, items = _screen_columns(table, who, trials), table.cells(item)
    screens: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for at, key in enumerate(zip(who, *map(table.cells, apart), strict=True)):
        if screens[key].setdefault(items[at].lower(), at) != at:
            raise ConnoteError(
                f"{table.at(table.body[at])}: {items[at]} is placed twice on one screen. Say which "
                "columns tell people and their screens apart, as in "
                f"{account.advice(rater='COLUMN', trial='COLUMN')}; or keep only the final "
                "places, with `where`."
            )
    table.mark(apart, "trial")
    used = [*table.stated_as("item", *AXES), *apart, *trials]
    account_for_the_rest(Design.of(table, [item, *apart]), rater, [item], used)
    account.layout += "" if rater is None else f" by {table.header[rater]}"
    rows = {key: list(own.values()) for key, own in screens.items()}
    every = [Screen(key[0], [items[at] for at in own], places[own]) for key, own in rows.items()]
    kept = [s for s in every if len(s.items) >= _FEWEST_ITEMS and np.ptp(s.places, axis=0).any()]
    if idle := len(every) - len(kept):
        account.notes.append(
            f"left out {counted(idle, 'screen')} with under {_FEWEST_ITEMS} items, or with all at "
            "one place."
        )
    if alone and rater is None and kept[1:] and "rater" not in table.stated:
        account.notes.append(
            f"took all {len(kept):,} screens as one person's. If a column says whose each is, pass "
            f"{account.advice(rater='COLUMN')}."
        )
    return kept
