"""Exports with a row for each trial, as jsPsych and PsychoPy write."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from connote.errors import ConnoteError, listing
from connote.io.tables import Row, is_number, number, read_text
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.exports.answers import Answer, Records, rating_in, records_of
from connote.judgments.readers.questions import pair_in
from connote.judgments.readers.rows import warn_of_mixing

_COUNTED_FROM_0 = re.compile("button|likert")
_RESPONSES = ("response", "responses", "button_pressed", "key_press")
_KEY_CODES = {str(zero + digit): str(digit) for zero in (48, 96) for digit in range(10)}


def items_of(record: Mapping[str, str], path: Path) -> tuple[str, ...]:
    """A trial's pair or single item; nothing, if it has none."""
    names = list(record)
    if len(paired := columns.item_columns(names)) == 2:
        return tuple(record[names[i]] for i in paired)
    folded = {name.casefold(): value for name, value in record.items()}
    if found := next((folded[name] for name in ("word", "item") if name in folded), None):
        return (found,)
    if not columns.OF_TRIALS & set(folded):
        raise ConnoteError(
            f"{path}: no column is plainly the items. Name the two (or, for features, the one) "
            f"with --item-columns. It has: {listing(names, 30)}."
        )
    return pair_in(folded.get("pair") or folded.get("stimulus", ""))


def from_trials(
    records: Records, candidates: str, path: Path, coding: ReadingOptions, who: str | None
) -> Iterator[Answer]:
    """From a row for each trial. Rows with no items, such as instructions, are passed over."""
    trials = [
        (line, r, items) for line, r in records if (items := items_of(r, path)) and all(items)
    ]
    trials = [
        trial for trial in trials if set(trial[2]) != {"null"} or "trial_type" not in trial[1]
    ]
    names = list(dict.fromkeys(name for _, record in records for name in record))
    if coding.column is not None:
        chosen = [names[columns.column_called(coding.column, names, range(len(names)), path)]]
    else:
        named = [
            name
            for name in names
            if re.fullmatch(candidates, name, re.I) or columns.names_rating(name)
        ]
        chosen = [n for n in named if any(is_number(rating_in(r.get(n))) for _, r, _ in trials)]
        chosen = [n for n in chosen if n != "key_press"] or chosen
    if len(chosen) != 1:
        raise ConnoteError(
            f"{path}: name the column of ratings with --column. It has: {listing(chosen or names)}."
        )
    rated = []
    for line, record, items in trials:
        rating, kind = rating_in(record.get(chosen[0], "")), record.get("trial_type", "")
        if chosen == ["key_press"]:
            rating = _KEY_CODES.get(rating, "none of the digits")
        elif coding.scale and _COUNTED_FROM_0.search(kind) and is_number(rating):
            own = chosen[0] in _RESPONSES or f'"{chosen[0]}"' in _response(record)
            rating = str(float(rating) + own * coding.scale[0])
        if "keyboard" not in kind or number(rating) is not None:  # a key that only went on
            yield Answer(line, record.get(who or "", ""), items, rating, record.get("feature", ""))
            rated += [(record, items)] * is_number(rating)
    others = [n for n in names if n not in chosen and not columns.is_bookkeeping(n)]
    paired = columns.item_columns(others)
    others = [n for i, n in enumerate(others) if i not in paired]
    keys = [(r.get(who or ""), r.get("feature"), frozenset(items)) for r, items in rated]
    warn_of_mixing(others, [[r.get(n, "") for n in others] for r, _ in rated], keys, path)


def _who(rows: list[Row], at: int) -> str | None:
    names, cells = rows[at].cells, list(zip(*(row.cells for row in rows[at:]), strict=True))
    found = columns.rater_column(names, cells)
    return names[found] if found is not None else "run_id" if "run_id" in names else None


def _response(record: Mapping[str, str]) -> str:
    return record.get("response") or record.get("responses", "")


def read_jspsych(rows: list[Row], at: int, path: Path, coding: ReadingOptions) -> Iterable[Answer]:
    """A survey trial's several answers become columns, under their own names."""
    records = records_of(rows, at)
    for _, record in records:
        with suppress(ValueError, RecursionError):
            if isinstance(answers := json.loads(_response(record)), dict) and len(answers) > 1:
                record |= {name: str(value) for name, value in answers.items()}
    return from_trials(records, "|".join(_RESPONSES), path, coding, _who(rows, at))


def json_rows(path: Path) -> list[Row]:
    """jsPsych's JSON, a list of trials, as the table that its CSV would be."""
    try:
        trials = json.loads(read_text(path))
        names = list(dict.fromkeys(name for trial in trials for name in trial))
        cells = [[trial.get(name, "") for name in names] for trial in trials]
        if not any(names):
            raise ValueError("it is empty")
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ConnoteError(
            f"{path} is no JSON list of trials ({error}). Save it as CSV."
        ) from error
    return [
        Row(line, [cell.strip() if isinstance(cell, str) else json.dumps(cell) for cell in row])
        for line, row in enumerate([names, *cells])
    ]


def read_psychopy(rows: list[Row], at: int, path: Path, coding: ReadingOptions) -> Iterable[Answer]:
    """The answer is a component's `response` or `keys`."""
    return from_trials(records_of(rows, at), r".*\.(response|keys)", path, coding, _who(rows, at))
