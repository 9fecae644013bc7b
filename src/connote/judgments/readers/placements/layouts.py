"""The layouts of a table of arrangements, each turned into a row for each item that was placed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from connote.errors import ConnoteError
from connote.io.tables import Table, roles
from connote.io.tables.delimited import Row
from connote.judgments.readers.columns import is_blank
from connote.judgments.readers.exports.answers import decoded
from connote.judgments.readers.rows import SUMMARY

AXES = ("x", "y", "z")
PLACED, ROW = "item placed", "row of the file"
"""Columns that are added where one row holds a whole screen."""

FREE_SORT = roles.Role("locations", r"(final|end)[\W_]*(locations|positions)")
_BEFORE_THE_END = roles.Role("before", r"init(ial)?[\W_]*(locations|positions)|moves")
_NAMES = ("src", "text", "word", "item", "stimulus", "label", "name", "id")

_START, _END = "start|init|initial|orig|original", "final|end|last|dropped"
_PLACE = rf"(?:{_START}|{_END}|pos|position|coord|coordinate|loc|location|cent(?:er|re)|px|screen)"
_GAP = r"[\s_.:()\[\]-]"
_AXIS = rf"(?i:(?:{_PLACE}{_GAP}*)*(?P<axis>[xyz])(?: ?{_PLACE}|{_GAP}+{_PLACE}(?! ))*)"
_BREAK = rf"(?:{_GAP}+|(?<=\d)|(?=\d)|(?<=[a-z])(?=[A-Z]))"
_FORMS = [
    re.compile(rf"(?P<stem>)(?P<place>{_AXIS})[)\]]?"),
    re.compile(rf"(?P<stem>.+?){_BREAK}(?P<place>{_AXIS})[)\]]?"),
    re.compile(rf"(?P<place>{_AXIS}){_BREAK}(?P<stem>.+)"),
]


@lru_cache(4096)
def _coordinate(name: str) -> tuple[str, str, int] | None:
    """Whose coordinate a header names, on which axis, and how surely it is the final one."""
    match = next(filter(None, (form.fullmatch(name) for form in _FORMS if len(name) < 200)), None)
    if not match or re.search(_START, match["place"], re.I):
        return None
    return match["stem"], match["axis"].lower(), bool(re.search(_END, match["place"], re.I))


def coordinates(table: Table) -> dict[str, list[int]]:
    """The columns of x, y and perhaps z, under what else their headers say, as otter in otter_x."""
    if table.stated_as(*AXES):
        plain = {own[1]: at for at in table.free if (own := _coordinate(table.header[at]))}
        plain |= {axis: at for axis in AXES for at in table.stated_as(axis)}
        if not {"x", "y"} <= plain.keys():
            raise ConnoteError(f"{table}: give `columns` both x and y, as in x=left,y=top.")
        return {"": [plain["x"], plain["y"], *table.stated_as("z")]}
    found: dict[str, dict[str, int]] = defaultdict(dict)
    named = [(own, at) for at in table.free if (own := _coordinate(table.header[at]))]
    for (stem, axis, _), at in sorted(named, key=lambda entry: entry[0][2]):
        found[stem][axis] = at
    return {
        stem: [own[axis] for axis in AXES if axis in own]
        for stem, own in found.items()
        if {"x", "y"} <= own.keys()
    }


def _spread(table: Table, used: Sequence[int], screens: Sequence[list[list[str]]]) -> Table:
    """From each row's items and their places, a row for each item, with the unused columns too."""
    rest = [at for at in range(len(table.header)) if at not in used]
    body = [
        Row(row.line, [*(row.cells[at] for at in rest), str(number), *placed])
        for number, (row, screen) in enumerate(zip(table.body, screens, strict=True))
        for placed in screen
    ]
    axes = AXES[: max((len(placed) - 1 for screen in screens for placed in screen), default=2)]
    added = [ROW, PLACED, *(f"its {axis}" for axis in axes)]
    table = table.with_header([*table.names_of(rest), *added]).with_body(body)
    return table.stating(**{role: [at] for at, role in enumerate(("item", *axes), len(rest) + 1)})


def _name_column(table: Table, stem: str) -> int | None:
    """The column that says which item some coordinates are of, as item1 does for x1 and y1."""
    for at in table.free:
        name = table.names[at]
        numbered = stem.isdecimal() and roles.OF_ITEMS.fits(name.removesuffix(stem))
        if name == stem.casefold() or (numbered and re.fullmatch(rf"\D+{stem}", name)):
            return at
    return None


def from_wide(table: Table, found: dict[str, list[int]]) -> Table:
    """A row for each screen, and columns for each item. One that was not shown has empty cells."""
    places = [at for own in found.values() for at in own]
    for at in (at for at in table.free if at not in places):
        if (own := _coordinate(table.header[at])) and own[0] not in found:
            table.account.notes.append(
                f"left out {table.header[at]!r}: each x needs a y and an item."
            )
    names = {stem: _name_column(table, stem) for stem in found}
    axes = min(map(len, found.values()))

    def placed(row: Row) -> Iterator[list[str]]:
        for stem, own in found.items():
            if not all(is_blank(row.cells[at]) for at in own):
                name = stem if (at := names[stem]) is None else row.cells[at]
                yield [name, *(row.cells[at] for at in own[:axes])]

    used = [at for at in names.values() if at is not None]
    others = [at for at in range(len(table.header)) if at not in used]
    table = table.keeping(
        lambda row: not any(SUMMARY.fullmatch(row.cells[at]) for at in others), "with a summary"
    )
    table.mark(used, "item")
    table.mark(places, "one item's place")
    return _spread(table, [*used, *places], [list(placed(row)) for row in table.body])


def _listed(table: Table, row: Row, at: int) -> list[list[str]]:
    """The items and their places in a cell of JSON."""
    entries = decoded(row.cells[at])
    if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
        names = [next((e[key] for key in _NAMES if key in e), None) for e in entries]
        if None not in names and all({"x", "y"} <= entry.keys() for entry in entries):
            return [[str(n), str(e["x"]), str(e["y"])] for n, e in zip(names, entries, strict=True)]
    raise ConnoteError(
        f"{table.at(row)}: {table.header[at]} is not a list with each item's src, x and y. Check "
        "that the cell was saved whole."
    )


def from_free_sort(table: Table) -> Table:
    """jsPsych's trials of free sorting. Items start at random, so one with no move says nothing."""
    at = table.columns(FREE_SORT)[0]
    table = table.keeping(
        lambda row: not is_blank(row.cells[at]) and row.cells != table.header,
        "with no arrangement",
        routine=True,
    )
    if (moves := table.place_of("moves")) is not None:
        table = table.keeping(lambda row: row.cells[moves] != "[]", "in which nothing was moved")
    if "rater" not in table.stated and not table.columns(roles.RATER) and "run_id" in table.names:
        table = table.stating(rater=[table.names.index("run_id")])
    table.mark([at], "items and their places")
    used = [at, *table.columns(_BEFORE_THE_END)]
    return _spread(table, used, [_listed(table, row, at) for row in table.body])
