"""Which of the places on offer an answer names, and whether one of three is a target."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from connote.errors import ConnoteError, counted, listing
from connote.io.tables import Table, number, roles
from connote.io.tables.delimited import Row
from connote.io.tables.stated import PLACES
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design import items as finding

_SIDES = {2: ("left", "right"), 3: ("left", "middle", "right")}
_SPELT = {"left": "left|l", "middle": "middle|mid|cent(er|re)", "right": "right|r"}
_ENOUGH_TO_TELL = 30
"""In so many trials, it is no accident if one of three places is never chosen."""


@lru_cache(256)
def side_in(header: str) -> str:
    """The side of the screen that a header names, as right_word does; or nothing."""
    words = re.findall(r"[^\W\d_]+", roles.spellings(header)[-1])
    found = (side for side, spelt in _SPELT.items() for w in words if re.fullmatch(spelt, w))
    return next(found, "")


def side_said(answer: str) -> str:
    """The side of the screen that an answer is; or nothing."""
    match = re.fullmatch("(?:arrow)?(left|right|middle|center|centre)", answer.lower())
    return side_in(match[1]) if match else ""


def in_order(table: Table, offered: list[int]) -> list[int]:
    """Columns in the order that their headers give them, as left before right, if they do."""
    sides = {at: side[1] for at in offered if (side := finding.side_of(table.header[at]))}
    is_ranked = len(set(sides.values())) == len(offered) and not table.stated_as(*PLACES)
    return sorted(offered, key=sides.__getitem__) if is_ranked else offered


def place_named(answer: str, table: Table, row: Row, offered: list[int]) -> int | None:
    """Which place an answer names, other than by number: by its word, header, side or letter."""
    words = [row.cells[at].lower() for at in offered]
    if (answer := answer.lower().strip("[]'\"")) in words:
        return words.index(answer)
    stems = [PurePosixPath(word).stem for word in (answer, *words)]
    for spelt in (stems[1:], [table.names[at] for at in offered], "abcd"[: len(offered)]):
        if stems[0] in list(spelt):
            return list(spelt).index(stems[0])
    headed = [side_in(name) for name in table.names_of(offered)]
    sides = headed if any(headed) else list(_SIDES.get(len(offered), ()))
    return sides.index(side) if (side := side_said(answer)) and sides.count(side) == 1 else None


def _first_number(table: Table, chosen: int, offered: list[int], options: ReadingOptions) -> int:
    """Whether places are counted from 0 or from 1: as stated, or as the answers show."""
    name, used = table.header[chosen], {number(cell) for cell in table.cells(chosen)}
    numbers, places = {value for value in used if value is not None}, len(offered)
    names, or_target = table.names_of(offered), ""
    if places == 3 and len(numbers) == 2 and "item3" not in table.account.given:
        or_target = (
            " If people chose which of two is more like a target, pass "
            f"{_as_target(table, _likely_target(names), names)} instead."
        )
    bases = [base for base in (0, 1) if numbers <= {*range(base, base + places)}]
    spans = [f"`scale=({base}, {base + places - 1})`" for base in (0, 1)]
    if options.scale is not None:
        if tuple(options.scale) not in [(base, base + places - 1) for base in bases]:
            raise ConnoteError(
                f"{table}: with {places} items to choose from, {name} is counted from 0 to "
                f"{places - 1} or from 1 to {places}, and it holds {_listed(numbers)}. That does "
                f"not fit the `scale` that was given.{or_target}"
            )
        return int(options.scale[0])
    if not bases:
        shown = table.names_of(finding.likely_items(table))[:2]
        as_pairs = table.account.advice(**dict(zip(PLACES, shown, strict=False)))
        remedy = "" if table.account.given.keys() & {*PLACES} or options.kind else as_pairs
        raise ConnoteError(
            f"{table}: each row has three items, but {name} holds {_listed(numbers)}, which do not "
            f"count {places} places. If some mark no answer, name them with `missing`"
            + (f"; if they are ratings of two of the items, pass {remedy}." if remedy else ".")
        )
    if bases[1:]:
        raise ConnoteError(
            f"{table}: {name} holds only {_listed(numbers)}, so places may be counted from 0 or "
            f"from 1. Pass {spans[0]} or {spans[1]}.{or_target}"
        )
    return bases[0]


def _listed(numbers: set[float]) -> str:
    """Some numbers in order, for a message."""
    return listing((f"{value:g}" for value in sorted(numbers)), 8)


def places_chosen(
    table: Table, offered: list[int], chosen: int, options: ReadingOptions
) -> list[int]:
    """Which of the columns on offer was chosen in each row."""
    if chosen in offered:
        return [offered.index(chosen)] * len(table.body)
    answers = list(zip(table.cells(chosen), table.body, strict=True))
    numbers = [number(answer) for answer, _ in answers]
    are_ids = all(answer in [row.cells[at] for at in offered] for answer, row in answers)
    if None not in numbers and not (are_ids and options.scale is None):
        base = _first_number(table, chosen, offered, options)
        return [int(value or 0) - base for value in numbers]
    places = []
    for answer, row in answers:
        if (place := place_named(answer, table, row, offered)) is None:
            raise ConnoteError(
                f"{table.at(row)}: the choice {answer!r} is none of "
                f"{listing(row.cells[at] for at in offered)}. Give the word that was chosen in "
                "every row, or its place as a number in every row."
            )
        places.append(place)
    return places


def _likely_target(names: Sequence[str]) -> str:
    """Which of three columns would be the target: the one that is on no side, else the first."""
    for is_offered in (lambda name: side_in(name) in ("left", "right"), finding.side_of):
        if len(rest := [name for name in names if not is_offered(name)]) == 1:
            return rest[0]
    return names[0]


def _as_target(table: Table, target: str, names: Iterable[str]) -> str:
    """The option that makes one of three columns the target."""
    others = [name for name in names if name != target]
    return table.account.advice(target=target, **dict(zip(PLACES, others, strict=False)))


def check_for_target(
    test: object, table: Table, picks: Counter[str], by_number: bool, options: ReadingOptions
) -> None:
    """Refuse, or among few trials note, a column that is never chosen as the odd one out.

    `picks` counts how often each of the three was, in all of a test's files.
    """
    names, never = list(picks), [name for name, times in picks.items() if not times]
    if len(names) != 3 or len(never) != 1:
        return
    unscaled = "" if options.scale is None else " and no `scale`"
    target = _likely_target(names) if by_number else never[0]
    doubt = "only two of three places are ever chosen, so one item" if by_number else ""
    doubt = (
        f"{doubt or f'{target} is never chosen, so it'} may be a target. If so, pass "
        f"{_as_target(table, target, names)}{unscaled}; if people chose the odd "
        f"one of all three, pass {table.account.advice(**dict(zip(PLACES, names, strict=True)))}."
    )
    if picks.total() >= _ENOUGH_TO_TELL:
        raise ConnoteError(f"{test}: {doubt}")
    trials = counted(picks.total(), "trial")
    table.account.notes.append(f"read {trials} as choices of the odd one out, but {doubt}")
