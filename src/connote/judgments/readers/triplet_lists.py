"""Files with three items on each row, and the one that somebody chose."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from connote.errors import ConnoteError, listing
from connote.io.tables import Table, number, roles
from connote.io.tables.delimited import Row
from connote.io.tables.stated import PLACES
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.design import items as finding
from connote.judgments.readers.design.leftovers import account_for_the_rest
from connote.judgments.readers.design.raters import Design
from connote.judgments.readers.headers import under_header
from connote.judgments.readers.rows import without_remarks

_ANSWERS = ("choice", "odd", "rating", "answer")
_SIDES = {2: ("left", "right"), 3: ("left", "middle|cent(er|re)", "right")}
_ENOUGH_TO_TELL = 30
"""In so many trials, it is no accident if one of three places is never chosen."""


class Trials(NamedTuple):
    """One file's trials. In each, the two items that were put together come first."""

    triplets: list[tuple[str, str, str]]
    raters: list[str]
    has_target: bool
    layout: str


class _Layout(NamedTuple):
    """The columns of the items on offer, of the target if there is one, and of the choice.

    The column of the choice may be one of those on offer, as when the odd one always comes last.
    """

    offered: list[int]
    target: int | None
    chosen: int | None


def _is_choice(table: Table, at: int, offered: list[int]) -> bool:
    """Whether a column's cells could each say which of some columns was chosen."""
    values = {cell for cell in finding.sample(table, at) if not columns.is_blank(cell)}
    numbers = set(map(number, values))
    if values and None not in numbers:
        return any(numbers <= {*range(base, base + len(offered))} for base in (0, 1))
    rows = [row for row in table.body[:500] if not columns.is_blank(row.cells[at])]
    found = sum(_named(row.cells[at], table, row, offered) is not None for row in rows)
    return 2 * found > len(rows)


def _layout(table: Table) -> _Layout:
    """Where the parts of a triplet would be, whether or not the table has them all."""
    shown = finding.likely_items(table)
    targets = [at for at in table.columns(roles.ANCHOR) if at not in finding.named_items(table)]
    target = targets[0] if targets and "odd" not in table.stated else None
    offered = [at for at in shown if at != target]
    said = [*table.columns(roles.ODD_ONE), *table.columns(roles.CHOICE)]
    said = table.stated_as(*_ANSWERS) or [*said, *table.columns(roles.RATING)]
    if target is not None and not offered[1:]:
        offered = [at for at in table.columns(roles.OPTION) if at not in said]
        offered = offered or table.stated_as(*PLACES) or table.columns(roles.NOT_CHOSEN)[:1]
    wanted = 3 if target is None else 2
    if said and len(offered) == wanted - 1 and not finding.echoes(table, said[0], offered):
        is_headed = roles.ODD_ONE.fits(table.header[said[0]]) or target is not None
        stated = table.stated_as("odd", "choice")
        if said[0] in stated or (is_headed and finding.text_columns(table, said[:1])):
            return _Layout([*offered, said[0]], target, said[0])
    if len(offered) == 2 and target is None and not table.stated_as("item2"):
        offered = [*offered, *(i for i in finding.further_items(table, offered) if i not in said)]
        if offered[3:] and finding.echoes(table, offered[-1], offered[:-1]):
            offered.pop()
    said = [at for at in said if at not in offered and at != target]
    if table.stated_as(*_ANSWERS) or len(offered) != wanted:
        return _Layout(offered, target, next(iter(said), None))
    able = [at for at in said if _is_choice(table, at, offered)]
    if not said:
        needless = (roles.TIMING, roles.RATER, roles.ITEM_FACT, roles.OF_BLOCKS, roles.IDENTIFIER)
        rest = [at for at in table.free if not any(r.fits(table.header[at]) for r in needless)]
        rest = [at for at in rest if at not in offered and at != target]
        able = [at for at in rest if _is_choice(table, at, offered)]
        able = [] if able[1:] else able
    return _Layout(offered, target, next(iter(able or said), None))


def holds_triplets(table: Table) -> bool:
    """Whether a table's rows each have three items, or more, of which one was chosen."""
    if table.stated_as("item3", "odd", "choice"):
        return True
    if len(table.rows[0].cells) < 3 or len(table.rows[0].cells) > finding.MOST_COLUMNS:
        return False
    table, _ = under_header(table)
    if table.headed_by(roles.TARGET, roles.ANSWER, roles.OPTION, within=table.header_row + 1):
        # With a right answer, and no sign of anyone's own, these are multiple-choice questions.
        own = [at for at in table.columns(roles.CHOICE) if at not in table.columns(roles.ANSWER)]
        own = [at for at in own if at not in table.columns(roles.OPTION)]
        if not (own or table.columns(roles.RATER)) or table.columns(roles.OPTION)[2:]:
            return False
    offered, target, chosen = _layout(table)
    if finding.named_items(table)[2:] and target is None:
        return True
    complete = len(offered) == (3 if target is None else 2)
    return complete and chosen is not None and _is_choice(table, chosen, offered)


def _named(answer: str, table: Table, row: Row, offered: list[int]) -> int | None:
    """Which place an answer names, other than by number: by its word, header, side or letter."""
    words = [row.cells[at].lower() for at in offered]
    if (answer := answer.lower().strip("[]'\"")) in words:
        return words.index(answer)
    stems = [PurePosixPath(word).stem for word in (answer, *words)]
    for spelt in (stems[1:], [table.names[at] for at in offered], "abcd"[: len(offered)]):
        if stems[0] in list(spelt):
            return list(spelt).index(stems[0])
    sides = enumerate(_SIDES.get(len(offered), ()))
    return next((i for i, side in sides if re.fullmatch(f"(arrow)?({side})", answer)), None)


def _first_number(table: Table, chosen: int, places: int, options: ReadingOptions) -> int:
    """Whether places are counted from 0 or from 1: as stated, or as the answers show."""
    name, used = table.header[chosen], {number(cell) for cell in table.cells(chosen)}
    numbers = {value for value in used if value is not None}
    bases = [base for base in (0, 1) if numbers <= {*range(base, base + places)}]
    spans = [f"`scale=({base}, {base + places - 1})`" for base in (0, 1)]
    if options.scale is not None:
        if tuple(options.scale) not in [(base, base + places - 1) for base in bases]:
            raise ConnoteError(
                f"{table}: with {places} items to choose from, {name} is counted from 0 to "
                f"{places - 1} or from 1 to {places}, and it holds {_listed(numbers)}. That does "
                "not fit the `scale` that was given."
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
            f"from 1. Pass {spans[0]} or {spans[1]}."
        )
    return bases[0]


def _listed(numbers: set[float]) -> str:
    """Some numbers in order, for a message."""
    return listing((f"{value:g}" for value in sorted(numbers)), 8)


def _places(table: Table, offered: list[int], chosen: int, options: ReadingOptions) -> list[int]:
    """Which of the columns on offer was chosen in each row."""
    if chosen in offered:
        return [offered.index(chosen)] * len(table.body)
    answers = list(zip(table.cells(chosen), table.body, strict=True))
    numbers = [number(answer) for answer, _ in answers]
    are_ids = all(answer in [row.cells[at] for at in offered] for answer, row in answers)
    if None not in numbers and not (are_ids and options.scale is None):
        base = _first_number(table, chosen, len(offered), options)
        return [int(value or 0) - base for value in numbers]
    places = []
    for answer, row in answers:
        if (place := _named(answer, table, row, offered)) is None:
            raise ConnoteError(
                f"{table.at(row)}: the choice {answer!r} is none of "
                f"{listing(row.cells[at] for at in offered)}. Give the word that was chosen in "
                "every row, or its place as a number in every row."
            )
        places.append(place)
    return places


def _checked_layout(table: Table) -> tuple[list[int], int | None, int]:
    """The layout, or a refusal that shows how to state it."""
    (offered, target, chosen), advice = _layout(table), table.account.advice
    names = table.names_of(offered)
    if len(offered) > (3 if target is None else 2):
        raise ConnoteError(
            f"{table}: each row offers {len(offered)} items ({listing(names)}), and only choices "
            "among three, or between two for a target, can be scored. If fewer count, name them, "
            f"as in {advice(item1=names[0], item2=names[1])}."
        )
    if len(offered) < (3 if target is None else 2):
        odd, alike = "item1=1,item2=2,odd=3", "target=1,choice=2,item1=3"
        raise ConnoteError(
            f"{table}: it is not clear which columns hold the three items and the choice. Name or "
            "number them, as in `columns='item1=1,item2=2,item3=3,choice=4'`; if their order shows "
            f"the choice, as in `columns='{odd}'` or `columns='{alike}'`."
        )
    if chosen is None:
        last = advice(item1=names[0], item2=names[1], odd=names[-1]) if target is None else ""
        raise ConnoteError(
            f"{table}: no column says which of {listing(names)} was chosen. Name it with "
            f"{advice(choice='COLUMN')}"
            + (f"; or, if the last always was, pass {last}." if last else ".")
        )
    return offered, target, chosen


def read_triplets(table: Table, options: ReadingOptions) -> Trials:
    """Read choices of the odd one out, or of which of two is more like a target."""
    table, _ = under_header(table)
    if options.column is not None:
        table = table.stating(rating=[columns.column_called(table, options.column)])
    offered, target, chosen = _checked_layout(table)
    shown, account = [*([] if target is None else [target]), *offered], table.account

    def is_answered(row: Row) -> bool:
        answer = row.cells[chosen]
        is_item = answer and answer in [row.cells[at] for at in offered]
        return bool(is_item) or not (columns.is_blank(answer) or number(answer) in options.missing)

    table = without_remarks(table, shown).keeping(is_answered, "with no choice")
    columns.check_words(table, shown)
    table = table.keeping(
        lambda row: len({row.cells[at].lower() for at in shown}) == 3, "with an item twice"
    )
    places = _places(table, offered, chosen, options) if table.body else []
    names = table.names_of(shown)
    if target is None and len(places) >= _ENOUGH_TO_TELL and len({*places}) == 2:
        (never,) = (name for i, name in enumerate(names) if i not in places)
        if "item3" not in account.given:
            raise ConnoteError(
                f"{table}: {never} is never chosen, so it may be a target. If so, pass "
                f"{_as_target(table, never, names)}; if people chose the odd one of all three, "
                f"pass {account.advice(**dict(zip(PLACES, names, strict=True)))}."
            )
    design = Design.of(table, shown)
    rater = design.noted_rater([*shown, chosen])
    task = "which of two is more like a target" if target is not None else "the odd one out"
    layout = f"{task}, in the columns {listing(names)}, chosen in {table.header[chosen]}"
    named = {*finding.named_items(table), *table.stated_as(), *table.columns(roles.OPTION)}
    named |= {*table.columns(roles.CHOICE), *table.columns(roles.ODD_ONE)}
    if not {*offered, chosen} <= named | {*table.columns(roles.NOT_CHOSEN)}:
        account.notes.append(f"read {layout}. If that is wrong, give their roles with `columns`.")
    for at, role in zip(offered, PLACES, strict=False):
        table.mark([at], role)
    table.mark(shown[: target is not None], "target")
    table.mark([chosen], "choice")
    account_for_the_rest(design, rater, shown, [chosen])
    triplets = []
    for row, place in zip(table.body, places, strict=True):
        words = [row.cells[at] for at in offered]
        picked = words.pop(place)
        first, second = words if target is None else (row.cells[target], picked)
        triplets.append((first, second, picked if target is None else words[0]))
    raters = [""] * len(triplets) if rater is None else columns.people_in(table, rater)
    by = "" if rater is None else f" by {table.header[rater]}"
    return Trials(triplets, raters, target is not None, layout + by)


def _as_target(table: Table, target: str, names: list[str]) -> str:
    """The option that makes one of three columns the target."""
    first, second = (name for name in names if name != target)
    return table.account.advice(target=target, item1=first, item2=second)
