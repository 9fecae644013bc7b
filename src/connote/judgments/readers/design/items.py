"""Which columns hold the items that a trial showed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from connote.io.tables import Table, is_number, number, roles
from connote.io.tables.stated import PLACES

_SIDES = (
    "0", "1 a left l first one top", "2 b middle mid m center centre second two",
    "3 c right r third three bottom", "4 d fourth four",
)  # fmt: skip
_RANKS = {side: rank for rank, sides in enumerate(_SIDES) for side in sides.split()}
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_SAMPLE, MOST_COLUMNS = 2000, 2000
_NOTHING = ("", "null", "na", "nan", "none")


def sample(table: Table, column: int) -> list[str]:
    """A column's cells in lower case; of a long table, those of some rows all along it."""
    return [row.cells[column].casefold() for row in table.body[:: len(table.body) // _SAMPLE + 1]]


def _values(table: Table, column: int) -> set[str]:
    """A column's distinct values, less those that stand for none."""
    return set(sample(table, column)).difference(_NOTHING)


def text_columns(table: Table, among: Iterable[int]) -> list[int]:
    """The columns with more distinct texts than numbers."""
    some = table.body[:: len(table.body) // 5 + 1]
    among = (i for i in among if not all(is_number(row.cells[i]) for row in some))
    values = {i: _values(table, i) for i in among}
    return [i for i, own in values.items() if 2 * sum(number(v) is None for v in own) > len(own)]


def side_of(header: str) -> tuple[str, int] | None:
    """What a header such as left_image or pic2 names, and the rank of its side."""
    tokens = _TOKEN.findall(roles.spellings(header)[-1])
    sides = [token for token in tokens if token in _RANKS or token.isdecimal()]
    if len(sides) != 1:
        return None
    rank = int(sides[0]) if sides[0].isdecimal() else _RANKS[sides[0]]
    return " ".join(token for token in tokens if token not in sides), rank


def _families(table: Table) -> dict[str, list[int]]:
    """Columns whose headers differ only in a side, in the order of the sides, by what they name."""
    ranked = defaultdict(list)
    for at in table.free:
        if side := side_of(table.header[at]):
            ranked[side[0]].append((side[1], at))
    few = {name: own for name, own in ranked.items() if own[1:] and max(own)[0] < len(_SIDES)}
    return {name: [at for _, at in sorted(own)] for name, own in few.items()}


def _differ(table: Table, first: int, second: int) -> bool:
    """Whether two columns mostly hold different things in one row."""
    both = zip(sample(table, first), sample(table, second), strict=True)
    same = [a == b for a, b in both if a not in _NOTHING and b not in _NOTHING]
    return bool(same) and sum(same) <= 0.5 * len(same)


def _sharing_words(table: Table, text: Sequence[int]) -> list[list[int]]:
    """Groups of columns that draw on one list of words, as the items of a design do."""
    values = {at: own for at in text if len(own := _values(table, at)) >= 3}
    groups: list[set[int]] = []
    for a, b in combinations(values, 2):
        fewer = min(len(values[a]), len(values[b]))
        if len(values[a] & values[b]) >= max(2, 0.3 * fewer) and _differ(table, a, b):
            linked = [group for group in groups if group & {a, b}]
            groups = [*(g for g in groups if g not in linked), {a, b}.union(*linked)]
    return [sorted(group) for group in groups]


def echoes(table: Table, column: int, others: Sequence[int]) -> bool:
    """Whether a column repeats one of some others in each row, as the word that was chosen does."""
    rows = zip(*(sample(table, at) for at in (column, *others)), strict=True)
    repeats = [cell in rest for cell, *rest in rows if cell not in _NOTHING]
    return bool(repeats) and sum(repeats) >= 0.9 * len(repeats)


def named_items(table: Table) -> list[int]:
    """The two or more columns that are stated or headed as a trial's items; or none."""
    stated, named = table.stated_as(*PLACES), table.columns(roles.PAIR_ITEM)
    if stated[1:] or "item" in table.stated or len(table.header) > MOST_COLUMNS:
        return stated
    if stated:
        merged = stated + named if "item1" in table.stated else named + stated
        return merged if named else stated
    families = _families(table)
    if len(named) == 2:
        return next((own for own in families.values() if {*named} < {*own}), named)
    known = [own for name, own in families.items() if roles.OF_ITEMS.fits(name)]
    known = [own for own in known if _differ(table, *own[:2]) and _holds_ids(table, own[0])]
    return max(known, key=lambda own: _merit(table, own), default=[])


def _holds_ids(table: Table, column: int) -> bool:
    """Whether a column holds words or whole numbers, and no measurements."""
    return all(value.isdecimal() or number(value) is None for value in _values(table, column))


def _merit(table: Table, columns: Sequence[int]) -> tuple[int, ...]:
    """How likely some columns are to be the items: text before numbers, many values before few."""
    values = set().union(*(_values(table, at) for at in columns))
    is_worded = not any(re.search(r"\.\w{3,4}$", value) for value in values)
    is_id = "id" in _TOKEN.findall(roles.spellings(table.header[columns[0]])[-1])
    return bool(text_columns(table, columns)), not is_id, len(values), is_worded


def likely_items(table: Table) -> list[int]:
    """The columns that are named as the items; else those whose cells show it; or none."""
    if (named := named_items(table)) or "item" in table.stated or len(table.header) > MOST_COLUMNS:
        return named
    answers = {*table.columns(roles.CHOICE), *table.columns(roles.RATING)}
    answers |= {*table.columns(roles.PLAINLY_RATER), *table.columns(roles.ODD_ONE)}
    text = text_columns(table, (at for at in table.free if at not in answers))
    groups = [own for own in _families(table).values() if {*own} <= {*text} and not own[4:]]
    groups = [own for own in groups if _differ(table, *own[:2])] + _sharing_words(table, text)
    items = max(groups, key=lambda own: _merit(table, own), default=[])
    if items[2:] and echoes(table, items[-1], items[:-1]):
        return items[:-1]
    return items


def further_items(table: Table, items: Sequence[int]) -> list[int]:
    """The other columns that hold one more of the same items, and not one of the row's own."""
    words = set().union(*(_values(table, at) for at in items))
    rest = text_columns(table, (at for at in table.free[:MOST_COLUMNS] if at not in items))
    alike = [at for at in rest if 2 * len((own := _values(table, at)) & words) >= len(own)]
    return [at for at in alike if all(_differ(table, at, item) for item in items)]


def names_pairs(table: Table) -> bool:
    """Whether the header names two or more columns of items."""
    return len(named_items(table)) >= 2
