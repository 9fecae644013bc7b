"""From a table as it was saved to tables in a plain layout, with only the rows that count."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from connote.errors import ConnoteError
from connote.io.tables import EmptyTableError, Table, roles
from connote.io.tables.account import Account
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import exports, headers, matrices, placements, rows
from connote.judgments.readers.collected import as_collected
from connote.judgments.readers.design.items import names_pairs
from connote.judgments.readers.design.phases import without_practice
from connote.judgments.readers.exports.jspsych import with_data_spread
from connote.judgments.readers.exports.mturk import is_mturk, is_of_trials
from connote.judgments.readers.exports.surveys import question_rows, with_names_of_old

OF_ANSWERS = ("similarity", "features", "triplets")
"""The kinds whose tables may be an experiment's own export."""

ARRANGED = "arrangements"
"""As its `export`, this marks a table of items' places, which its reader takes as it was saved."""


@dataclass(frozen=True)
class Preparer:
    """Prepares each of a test's tables. `order` has the items of a matrix that has no labels."""

    options: ReadingOptions
    keep: rows.RowFilter
    order: Sequence[str] = ()
    single_items: bool = False
    """Whether ratings of single items are expected, among which x and y may be features."""

    def __call__(self, table: Table) -> list[Table]:
        """The table; or several, if it holds a matrix for each person."""
        if not table.rows:
            return [table]
        table = with_data_spread(with_names_of_old(headers.with_header_joined(table)))
        table = headers.with_stated(table, self.options.stated)
        table.account.header = table.header
        if is_mturk(table) and self.options.kind in (None, *OF_ANSWERS) and not as_collected(table):
            return [self._of_batch(table)]
        if not exports.recognise(table):
            headers.check_stated(table)
        questions = table.body[: question_rows(table)]
        answers = table.with_body(table.body[len(questions) :])
        if answers.header in (row.cells for row in answers.body) and names_pairs(answers):
            answers = answers.keeping(lambda row: row.cells != table.header, "of headers", True)
        answers = self._chosen(rows.with_raters_filled(answers))
        conditions = {condition.field for condition in self.keep.conditions(table)}
        table.mark((table.names.index(name) for name in conditions), "where")
        table = headers.without_ignored(table.with_body(questions + answers.body))
        if self._is_arranged(table):
            return [replace(without_practice(table, conditions), export=ARRANGED)]
        if as_collected(table) or self.options.kind not in (None, *OF_ANSWERS):
            return [table]
        is_export = exports.recognise(table)
        may_be_matrix = not is_export and self.options.kind in (None, "similarity")
        if may_be_matrix and (found := matrices.matrices_in(table, self.order)):
            return found
        answers = without_practice(table.with_body(table.body[len(questions) :]), conditions)
        table = table.with_body(table.body[: len(questions)] + answers.body)
        if is_export:
            return [exports.reshaped(table, self.options)]
        return [matrices.completed(matrices.with_row_labels(rows.with_pairs_split(table)))]

    def _is_arranged(self, table: Table) -> bool:
        """Whether to read a table as arrangements. An export's ratings of pairs come first."""
        if self.options.kind == ARRANGED or table.stated_as("x", "y"):
            if exports.recognise(table) and not placements.holds_placements(table):
                raise EmptyTableError(f"{table} holds no arrangement. Check the file.")
            return self.options.kind in (ARRANGED, None, "similarity")
        is_open = self.options.kind in (None, "similarity") and self.options.column is None
        if self.single_items or not is_open or not placements.holds_placements(table):
            return False
        if not exports.recognise(table) or not _rates_pairs(table, self.options):
            return True
        table.account.notes.append(
            "read the other answers, and not the arrangements. For those, pass "
            "`kind='arrangements'`."
        )
        return False

    def _of_batch(self, table: Table) -> Table:
        """An MTurk batch's trials. HITs are chosen by their fields, and then trials by theirs."""
        late = {field for field in self.keep.fields if is_of_trials(table, field)}
        table = self._chosen(table, late)
        conditions = {condition.field for condition in self.keep.conditions(table, late)}
        table.mark((table.names.index(name) for name in conditions), "where")
        ignored = table.stated.get("ignore", ())
        inner = tuple(name for name in ignored if table.place_of(name) is None)
        outer = {"ignore": tuple(name for name in ignored if name not in inner)}
        stated = {
            role: names
            for role, names in {**table.stated, **outer}.items()
            if role != "ignore" or names
        }
        table = headers.without_ignored(replace(table, stated=stated))
        of_trials = (n for n in table.names if re.search(r"\d", n) or is_of_trials(table, n))
        table = without_practice(table, {*conditions, *of_trials})
        choose = partial(self._trials_chosen, late=late, ignored=inner, spared=conditions)
        return exports.reshaped(table, self.options, choose)

    def _trials_chosen(
        self, trials: Table, late: set[str], ignored: tuple[str, ...], spared: set[str]
    ) -> Table:
        """The trials that meet the conditions on their own fields, and are no practice."""
        conditions = self.keep.conditions(trials, self.keep.fields - late)
        trials, fields = self.keep.meeting(trials, conditions), {c.field for c in conditions}
        trials.mark((trials.names.index(name) for name in fields), "where")
        if ignored:
            trials = replace(trials, stated={**trials.stated, "ignore": ignored})
            headers.check_stated(trials)
        return without_practice(headers.without_ignored(trials), spared | fields)

    def _chosen(self, table: Table, but: Collection[str] = ()) -> Table:
        """The rows that meet `where`. A run that was abandoned may lack its columns or values."""
        try:
            return self.keep.apply(table, but)
        except ConnoteError as error:
            if is_abandoned(table, self.options):
                raise EmptyTableError(str(error)) from error
            raise


def _rates_pairs(table: Table, options: ReadingOptions) -> bool:
    """Whether an export has several answers about pairs or triplets."""
    try:
        answers = exports.reshaped(replace(table, account=Account()), options)
    except ConnoteError:
        return False
    return len(answers.body) >= 3 and "item" not in answers.stated


def is_abandoned(table: Table, options: ReadingOptions) -> bool:
    """Whether a table is an export with no answer in it, other than those of practice."""
    table = replace(table, account=Account(among_others=True))
    try:
        if exports.recognise(table) and not table.columns(roles.RESPONSE_STATUS):
            exports.reshaped(without_practice(table, ()), options)
    except ConnoteError as error:
        return isinstance(error, EmptyTableError)
    return False
