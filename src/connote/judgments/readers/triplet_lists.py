"""Files with three items on each row, and the one that somebody chose."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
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
from connote.judgments.readers.triplet_places import (
    check_for_target,
    in_order,
    place_named,
    places_chosen,
    side_in,
    side_said,
)

_ANSWERS = ("choice", "odd", "rating", "answer")


class Trials(NamedTuple):
    """One file's trials. In each, the two items that were put together come first."""

    triplets: list[tuple[str, str, str]]
    raters: list[str]
    has_target: bool
    layout: str
    picks: Counter[str] | None = None
    """How often each column was chosen, if other files must show whether one is a target."""
    by_number: bool = False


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
    found = sum(place_named(row.cells[at], table, row, offered) is not None for row in rows)
    return 2 * found > len(rows)


def _layout(table: Table) -> _Layout:
    """Where the parts of a triplet would be, whether or not the table has them all."""
    shown = finding.likely_items(table)
    targets = [at for at in table.columns(roles.ANCHOR) if at not in finding.named_items(table)]
    target = targets[0] if targets and "odd" not in table.stated else None
    offered = [at for at in shown if at != target]
    # Beside a person's response, a column of odd ones says which was meant to be chosen.
    own = [at for at in table.columns(roles.CHOICE) if not roles.ANSWER.fits(table.header[at])]
    own = [at for at in own if len(offered) > 2 and _is_choice(table, at, offered)]
    said = [*own, *table.columns(roles.ODD_ONE), *table.columns(roles.CHOICE)]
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


def _note_doubts(table: Table, layout: _Layout, places: list[int], options: ReadingOptions) -> None:
    """Name a column that tells of other choices, or that may say where each item stood."""
    (offered, target, chosen), account = layout, table.account
    if chosen is None or chosen in offered or not places:
        return
    name, rest = (
        table.header[chosen],
        [i for i in table.free if i not in (*offered, target, chosen)],
    )
    said = [] if table.stated_as(*_ANSWERS) else [roles.ODD_ONE, roles.CHOICE]
    for at in (at for at in rest if any(role.fits(table.header[at]) for role in said)):
        with suppress(ConnoteError):
            theirs = places_chosen(table, offered, at, replace(options, scale=None))
            table.mark([at], "not used: choices too")
            if theirs != places:
                other = table.header[at]
                account.notes.append(
                    f"took the column {name!r} as people's choices, and not {other!r}, which "
                    f"differs. If that is wrong, pass {account.advice(choice=other)}; if it is "
                    f"right, {account.advice(choice=name)}."
                )
    if side_said(table.cells(chosen)[0]) and not any(map(side_in, table.names_of(offered))):
        for at in rest:
            if (cells := {*table.cells(at)}) and len(cells) > 1 and all(map(side_said, cells)):
                account.notes.append(
                    f"took {table.header[offered[0]]} to be always on the left, whatever its "
                    f"{table.header[at]}. If the items changed sides, give the word that was "
                    f"chosen; if not, pass {account.advice(ignore=table.header[at])}."
                )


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
    return offered if chosen in offered else in_order(table, offered), target, chosen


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
    places = places_chosen(table, offered, chosen, options) if table.body else []
    names = table.names_of(shown)
    _note_doubts(table, _Layout(offered, target, chosen), places, options)
    picks = Counter({table.header[at]: places.count(i) for i, at in enumerate(offered)})
    is_open = target is None and chosen not in offered and "item3" not in account.given
    by_number = all(number(cell) is not None for cell in table.cells(chosen))
    if is_open and not (account.among_others or table.part):
        check_for_target(table, table, picks, by_number, options)
        is_open = False
    design = Design.of(table, shown)
    rater = design.noted_rater([*shown, chosen, *table.columns(roles.ODD_ONE)])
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
    return Trials(
        triplets, raters, target is not None, layout + by, picks if is_open else None, by_number
    )
