"""Exports with a row for each trial, as jsPsych and PsychoPy write."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from connote.errors import ConnoteError, listing
from connote.io.tables import Table, is_number, number, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.exports.answers import Answer, Records, rating_in, records_of
from connote.judgments.readers.questions import pair_in
from connote.judgments.readers.rows import warn_of_mixing

_COUNTED_FROM_0 = re.compile("button|likert")
_RESPONSES = ("response", "responses", "button_pressed", "key_press")
_KEY_CODES = {str(zero + digit): str(digit) for zero in (48, 96) for digit in range(10)}


def items_of(record: Mapping[str, str], table: Table) -> tuple[str, ...]:
    """A trial's pair or single item; nothing, if it has none."""
    names = list(record)
    if len(paired := roles.PAIR_ITEM.columns(names)) == 2:
        return tuple(record[names[i]] for i in paired)
    folded = {name.casefold(): value for name, value in record.items()}
    if item := next((folded[name] for name in ("word", "item") if name in folded), None):
        return (item,)
    if not roles.TRIAL_ITEMS.columns(names):
        raise ConnoteError(
            f"{table}: no column is plainly the items. Name the two (or, for features, the one) "
            f"with `item_columns`. It has: {listing(names, 30)}."
        )
    return pair_in(folded.get("pair") or folded.get("stimulus", ""))


def from_trials(
    records: Records, candidates: str, table: Table, options: ReadingOptions, who: str | None
) -> Iterator[Answer]:
    """The answers in a row for each trial. Rows with no items, as instructions, are passed over.

    `candidates` is a pattern for the columns that may hold ratings, and `who` names the raters'.
    """
    trials = [
        (line, record, items)
        for line, record in records
        if (items := items_of(record, table)) and all(items)
        if set(items) != {"null"} or "trial_type" not in record
    ]
    names = list(dict.fromkeys(name for _, record in records for name in record))
    if options.column is not None:
        chosen = [names[columns.column_called(table.with_header(names), options.column)]]
    else:
        named = [n for n in names if re.fullmatch(candidates, n, re.I) or roles.RATING.fits(n)]
        chosen = [n for n in named if any(is_number(rating_in(r.get(n))) for _, r, _ in trials)]
        chosen = [n for n in chosen if n != "key_press"] or chosen
    if len(chosen) != 1:
        present = listing(chosen or names)
        raise ConnoteError(f"{table}: name the column of ratings with `column`. It has: {present}.")
    rated = []
    for line, record, items in trials:
        rating, kind = rating_in(record.get(chosen[0], "")), record.get("trial_type", "")
        if chosen == ["key_press"]:
            rating = _KEY_CODES.get(rating, "none of the digits")
        elif options.scale and _COUNTED_FROM_0.search(kind) and is_number(rating):
            is_place = chosen[0] in _RESPONSES or f'"{chosen[0]}"' in _response(record)
            rating = str(float(rating) + (options.scale[0] if is_place else 0))
        if "keyboard" not in kind or number(rating) is not None:  # a key that only went on
            yield Answer(line, record.get(who or "", ""), items, rating, record.get("feature", ""))
            if is_number(rating):
                rated.append((record, items))
    others = [n for n in names if n not in chosen and not roles.BOOKKEEPING.fits(n)]
    others = [name for name in others if not roles.PAIR_ITEM.fits(name)]
    keys = [(r.get(who or ""), r.get("feature"), frozenset(items)) for r, items in rated]
    warn_of_mixing(others, [[r.get(n, "") for n in others] for r, _ in rated], keys, table)


def _who(table: Table) -> str | None:
    """The name of the column that says whose trial each is, if there is one."""
    if (rater := columns.rater_column(table)) is not None:
        return table.header[rater]
    return "run_id" if "run_id" in table.header else None


def _response(record: Mapping[str, str]) -> str:
    """A jsPsych trial's answer, under the name that any version gives it."""
    return record.get("response") or record.get("responses", "")


def read_jspsych(table: Table, options: ReadingOptions) -> Iterable[Answer]:
    """A survey trial's several answers become columns, under their own names."""
    records = records_of(table)
    for _, record in records:
        with suppress(ValueError, RecursionError):
            if isinstance(answers := json.loads(_response(record)), dict) and len(answers) > 1:
                record |= {name: str(value) for name, value in answers.items()}
    return from_trials(records, "|".join(_RESPONSES), table, options, _who(table))


def read_psychopy(table: Table, options: ReadingOptions) -> Iterable[Answer]:
    """The answer is a component's `response` or `keys`."""
    return from_trials(records_of(table), r".*\.(response|keys)", table, options, _who(table))
