"""Gorilla's task data, which has a row for each event on each screen."""

import re
from collections import Counter

from connote.io.tables import Table, roles
from connote.io.tables.roles import Role
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design.phases import without
from connote.judgments.readers.exports.trials import from_trials


def _named(name: str, header: str) -> Role:
    """A column of Gorilla's, whose spaces R may have made dots."""
    return Role(name, header.replace(" ", "[ ._]?"))


_EVENT, _WHO = _named("event", "event index"), _named("rater", "participant private id")
_EVENT_TYPE, _STATUS = (
    _named("type", "(zone|response) type"),
    _named("status", "participant status"),
)
_RESPONSE = Role("rating", "response")
_OWN = _named(
    "own",
    r"event index|(utc|local|experiment|tree node|repeat|schedule|reaction|participant) .*"
    r"|checkpoint.*|branch\W.*|(task|spreadsheet) version|attempt|(in)?correct|dishonest|tag"
    r"|[xy] coordinate|timed out|randomise (blocks|trials)"
    r"|screen (number|id|counter)|object (id|number)"
    r"|response (onset|duration|type)|zone type|(absolute|onset|clock) .*|room (id|order)",
)
_SCREEN = _named("screen", "(screen|object) (number|id)")
_ANSWERED = re.compile(r"(?i)response(_.*)?")


def is_gorilla(table: Table) -> bool:
    """Whether a table has the columns that Gorilla starts every export with."""
    return bool(_EVENT.columns(table.header) and _WHO.columns(table.header))


def _answers_alone(table: Table) -> Table:
    """Less the events that are no final answer, such as fixations and a slider's moves."""
    for at in _EVENT_TYPE.columns(table.header)[:1]:
        kinds = {kind for kind in table.cells(at) if _ANSWERED.fullmatch(kind)}
        if any(kind.casefold().endswith("endvalue") for kind in kinds):
            kinds = {k for k in kinds if "slider" not in k or k.casefold().endswith("endvalue")}
        kept = [row for row in table.body if row.cells[at] in kinds]
        table.account.leave_out(len(table.body) - len(kept), "of other events", routine=True)
        table = table.with_body(kept)
    return table


def _asks_twice(table: Table, at: int) -> bool:
    """Whether two screens have about as many answers, as when each trial has two questions."""
    sizes = [size for _, size in Counter(table.cells(at)).most_common(2)]
    return len(sizes) == 2 and sizes[1] >= 0.8 * sizes[0] > 1


def read_gorilla(table: Table, options: ReadingOptions) -> Table:
    """The answers, with the columns of the task's own spreadsheet beside them."""
    table = _answers_alone(table)
    for at in table.columns(_STATUS):
        if table.account.roles.get(table.header[at]) != "where":
            table = without(table, at, re.compile("reject").match, "rejected")
    if "rater" not in table.stated:
        table = table.stating(rater=table.columns(_WHO)[:1])
    if options.column is None and not table.stated_as("rating", "choice", "odd"):
        table = table.stating(rating=table.columns(_RESPONSE)[:1])
    asked = None if options.column is None else table.place_of(options.column)
    own = {*table.columns(_OWN)} - {*table.columns(_STATUS), asked}
    own -= {at for at in table.columns(_SCREEN) if _asks_twice(table, at)}
    table.mark(own, "not used: Gorilla's own")
    table = table.with_columns([at for at in range(len(table.header)) if at not in own])
    return from_trials(table, roles.RATING, options)
