"""Exports with a row for each screen, of which only some are answers about items."""

from collections.abc import Callable, Sequence
from dataclasses import replace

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
from connote.judgments.readers.headers import check_stated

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
    at = max(
        readings,
        key=lambda at: (min(len({*readings[at]}), 3), max(map(len, readings[at]))),
        default=None,
    )
    size = 0 if at is None else max(map(len, readings[at]))
    if at is None or not 0 < size <= len(PLACES):
        return table, []
    added = dict(
        zip(
            PLACES if size > 1 else ["item"],
            zip(*(i or ("",) * size for i in readings[at]), strict=True),
            strict=False,
        )
    )
    table.mark([at], "items")
    for other, own in readings.items():
        if (
            size == 2
            and max(map(len, own)) == 1
            and len({*own}) > 3
            and table.names[at] == "choices"
        ):
            added["target"] = tuple(items[0] if items else "" for items in own)
            table.mark([other], "target")
    width = len(table.header)
    names = [*table.header, *(f"{role} of {table.header[at]}" for role in added)]
    more = zip(*added.values(), strict=True)
    body = [Row(row.line, [*row.cells, *own]) for row, own in zip(table.body, more, strict=True)]
    table = table.with_header(names).with_body(body)
    shown = list(range(width, len(names)))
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


def from_trials(
    table: Table, answers: Role, options: ReadingOptions, decode: Decode = _plainly
) -> Table:
    """The rows that are answers about items, with their column of answers stated and plain.

    `answers` knows the columns in which this tool may put them.
    """
    table = table.keeping(lambda row: row.cells != table.header, "of headers", routine=True)
    try:
        check_stated(table)
        if options.column is not None:
            table = table.stating(rating=[columns.column_called(table, options.column)])
    except ConnoteError as error:
        raise EmptyTableError(str(error)) from error
    kind_at = table.place_of("trial_type")

    def kind(row: Row) -> str:
        return "" if kind_at is None else row.cells[kind_at]

    table, shown = _with_items(table, list(map(kind, table.body)))
    if not shown:
        advice = table.account.advice(item1="COLUMN", item2="COLUMN")
        raise EmptyTableError(
            f"{table}: no column is plainly the items. Name the two with {advice}; or, for "
            f"features, the one with `item_columns`. It has: {listing(table.header, 30)}."
        )

    def has_items(row: Row) -> bool:
        items = [row.cells[at] for at in shown]
        return all(items) and not all(
            item in ("null", "NA", "None") for item in items[: 2 * len(shown[1:])] or [""]
        )

    at = _answer_column(table.with_body(filter(has_items, table.body)), shown, answers, decode)
    body = [
        Row(r.line, [*r.cells[:at], decode(table, r, at), *r.cells[at + 1 :]]) for r in table.body
    ]
    trials = [row for row in body if has_items(row) and not columns.is_blank(row.cells[at])]
    numeric = {kind(row) for row in trials if is_number(row.cells[at])}
    asked = numeric or set(map(kind, trials))

    def is_answer(row: Row) -> bool:
        answer = row.cells[at]
        went_on = numeric and "keyboard" in kind(row) and not is_number(answer)
        if has_items(row):
            return kind(row) in asked and not went_on
        return kind(row) in asked and (
            is_number(answer) or not (numeric or columns.is_blank(answer))
        )

    table = table.with_body(body).keeping(is_answer, "with no answer about items", routine=True)
    table = table.keeping(has_items, "with an answer, but without its items")
    if not trials:
        raise EmptyTableError(f"{table}: no trial has its items and an answer. Check the file.")
    table = table if table.stated_as("choice", "odd") else table.stating(rating=[at])
    return _with_feature(table) if "item" in table.stated else table


def _with_feature(table: Table) -> Table:
    """Ratings of single items with a column of features: if they have none, their folder's name."""
    if table.columns(roles.FEATURE):
        return table
    feature = table.path.resolve().parent.name if table.path else table.stem
    body = [Row(row.line, [*row.cells, feature]) for row in table.body]
    return replace(table.with_header([*table.header, "feature"]).with_body(body))
