"""Exports with a row for each screen, of which only some are answers about items."""

from collections.abc import Callable, Sequence

from connote.errors import ConnoteError, listing
from connote.io.tables import EmptyTableError, Table, is_number, roles
from connote.io.tables.delimited import Row
from connote.io.tables.roles import Role
from connote.io.tables.stated import PLACES
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.design import items as finding
from connote.judgments.readers.exports.answers import rating_in
from connote.judgments.readers.exports.screens import items_on
from connote.judgments.readers.exports.wordings import with_one_question
from connote.judgments.readers.headers import check_stated
from connote.judgments.readers.rows import with_cells

_SCREEN = Role("pair", "pair", "stimulus|stimuli", "choices", "prompt|question|text")
_SINGLE = Role("item", "word", "item", "concept|noun|object|image|picture")

Decode = Callable[[Table, Row, int], str]
"""Gives the answer in one column of a row, as a plain number if it is one."""


def _plainly(_: Table, row: Row, at: int) -> str:
    """An answer, less the labels and the brackets around its number."""
    return rating_in(row.cells[at])


def _with_screens_read(table: Table, kinds: Sequence[str]) -> tuple[Table, list[int]]:
    """The table with more columns, for the items in whichever column shows the most of them."""
    readings = {at: items_on(table.cells(at), kinds) for at in table.columns(_SCREEN)}
    sizes = {at: max(map(len, own)) for at, own in readings.items() if any(own)}
    at = max(sizes, key=lambda at: (len({*readings[at]}) > 2, sizes[at]), default=None)
    if at is None or sizes[at] > len(PLACES):
        return table, []
    places = PLACES[: sizes[at]] if sizes[at] > 1 else ("item",)
    added = {
        role: [(*items, "", "", "")[i] for items in readings[at]] for i, role in enumerate(places)
    }
    table.mark([at], "items")
    if sizes[at] == 2 and table.names[at] == "choices":  # for a word above two buttons
        for other in (i for i in sizes if sizes[i] == 1 and len({*readings[i]}) > 3):
            added["target"] = ["".join(items) for items in readings[other]]
            table.mark([other], "target")
    shown = list(range(len(table.header), len(table.header) + len(added)))
    names = [*table.header, *(f"{role} of {table.header[at]}" for role in added)]
    more = zip(table.body, *added.values(), strict=True)
    table = table.with_header(names).with_body(Row(r.line, [*r.cells, *own]) for r, *own in more)
    return table.stating(**{role: [i] for role, i in zip(added, shown, strict=True)}), shown


def _with_items(table: Table, kinds: Sequence[str]) -> tuple[Table, list[int]]:
    """The table, and the columns of its trials' items."""
    if stated := table.stated_as("item"):
        return table, stated
    if "pair" not in table.stated:
        if len(shown := finding.likely_items(table)) > 1 or (shown and table.stated_as("target")):
            return table, shown
        single = finding.text_columns(table, table.columns(_SINGLE))[:1]
        if single and table.names[single[0]] in ("word", "item"):
            return table.stating(item=single), single
    read, shown = _with_screens_read(table, kinds) if table.body else (table, [])
    single = table.columns(_SINGLE)[:1]
    return (read, shown) if shown or not single else (table.stating(item=single), single)


def _answer_column(table: Table, shown: list[int], answers: Role, decode: Decode) -> int:
    """The one column that holds the answers to the trials that have items."""
    if stated := table.stated_as("rating", "choice", "odd"):
        if table.stated_as("rating")[1:]:
            raise ConnoteError(f"{table} has one answer in each row. Give rating one column.")
        return stated[0]
    named = [*table.columns(answers), *table.columns(roles.RATING)]
    named = [at for at in dict.fromkeys(named) if at not in shown]
    named = [at for at in named if not roles.TIMING.fits(table.header[at])]
    able = [at for at in named if any(is_number(decode(table, row, at)) for row in table.body)]
    if shown[2:] or table.columns(roles.ANCHOR):
        said = dict.fromkeys([*named, *table.columns(roles.CHOICE), *table.columns(roles.ODD_ONE)])
        able = able or [at for at in said if not all(map(columns.is_blank, table.cells(at)))]
    able = [at for at in able if table.names[at] != "key_press"] or able
    if len(able) == 1:
        return able[0]
    offered = able or columns.numeric_columns(table, table.free)
    offered = [at for at in offered if not roles.TIMING.fits(table.header[at])]
    likely = table.header[offered[0]] if offered else "COLUMN"
    raise (ConnoteError if able else EmptyTableError)(
        f"{table}: name the column of ratings with `column`, as in `column='{likely}'`. It has: "
        f"{listing(table.names_of(able) or table.header, 30)}."
    )


def _has_items(row: Row, shown: list[int]) -> bool:
    """Whether a row has all its items. One of several may be the word null, but not all."""
    items = [row.cells[at] for at in shown]
    return all(items) and not (items[1:] and {*items} <= {"null", "NA", "None"})


def _kinds(table: Table) -> list[str]:
    """The plugin that showed each row's screen, where a table says."""
    at = table.place_of("trial_type")
    return [""] * len(table.body) if at is None else table.cells(at)


def _answers_alone(table: Table, shown: list[int], at: int) -> Table:
    """The rows of the plugins that ask about items. A note counts any answers that lack theirs."""
    rows = [(row, kind, row.cells[at]) for row, kind in zip(table.body, _kinds(table), strict=True)]
    trials = [
        (k, said) for r, k, said in rows if _has_items(r, shown) and not columns.is_blank(said)
    ]
    if not trials:
        raise EmptyTableError(f"{table}: no trial has its items and an answer. Check the file.")
    numeric = {kind for kind, said in trials if is_number(said)}
    asking, kept = numeric or {kind for kind, _ in trials}, []
    for row, kind, said in rows:
        if _has_items(row, shown):
            counts = is_number(said) or not (numeric and "keyboard" in kind)  # else it only went on
        else:
            counts = (
                is_number(said) or said.startswith("{") or not (numeric or columns.is_blank(said))
            )
        kept += [row] if counts and kind in asking else []
    table.account.leave_out(len(rows) - len(kept), "with no answer about items", routine=True)
    return table.with_body(kept).keeping(
        lambda row: _has_items(row, shown), "with an answer, but without its items"
    )


def from_trials(
    table: Table, answers: Role, options: ReadingOptions, decode: Decode = _plainly
) -> Table:
    """The rows that are answers about items, with their column of answers stated and plain.

    `answers` knows the columns in which this tool may put them. A run that was abandoned lacks
    whatever columns it did not reach.
    """
    table = table.keeping(lambda row: row.cells != table.header, "of headers", routine=True)
    try:
        check_stated(table)
        if options.column is not None:
            table = table.stating(rating=[columns.column_called(table, options.column)])
    except ConnoteError as error:
        raise EmptyTableError(str(error)) from error
    is_chosen = any(
        table.account.roles.get(n) == "where" for n in table.names_of(_SCREEN.columns(table.header))
    )
    table, shown = _with_items(table, _kinds(table))
    if not shown:
        advice = table.account.advice(item1="COLUMN", item2="COLUMN")
        raise EmptyTableError(
            f"{table}: no column is plainly the items. Name the two with {advice}; or, for "
            f"features, the one with `item_columns`. It has: {listing(table.header, 30)}."
        )
    trials = table.with_body(row for row in table.body if _has_items(row, shown))
    at = _answer_column(trials, shown, answers, decode)
    table = table.with_body(with_cells(row, at, [decode(table, row, at)]) for row in table.body)
    table = _answers_alone(table, shown, at)
    table = table if is_chosen else with_one_question(table, shown, at)
    table = table if table.stated_as("choice", "odd") else table.stating(rating=[at])
    return _with_feature(table) if "item" in table.stated else table


def _with_feature(table: Table) -> Table:
    """Ratings of single items with a column of features: if they have none, their folder's name."""
    if table.columns(roles.FEATURE):
        return table
    feature = table.path.resolve().parent.name if table.path else table.stem
    body = [Row(row.line, [*row.cells, feature]) for row in table.body]
    return table.with_header([*table.header, "feature"]).with_body(body)
