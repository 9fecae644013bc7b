"""jsPsych's data, as CSV or as JSON."""

import json
import re
from functools import partial

from connote.io.tables import Table, is_number, roles
from connote.io.tables.delimited import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design.items import names_pairs
from connote.judgments.readers.exports.answers import (
    Record,
    Records,
    decoded,
    rating_in,
    records_of,
    with_records,
)
from connote.judgments.readers.exports.trials import from_trials
from connote.judgments.readers.questions import pair_in

_PLUGIN = re.compile(r".*-(keyboard|button|slider)-response|survey-.*")
_COUNTED_FROM_0 = re.compile("button|likert")
_RESPONSES = ("response", "responses", "button_pressed", "key_press")
_RESPONSE = roles.Role("rating", "|".join(_RESPONSES))
_KEY_CODES = {str(zero + digit): str(digit) for zero in (48, 96) for digit in range(10)}


def is_jspsych(table: Table) -> bool:
    """Whether a table has jsPsych's own columns, or the names of its plugins."""
    if "trial_type" not in table.names:
        return False
    kinds = set(table.cells(table.names.index("trial_type")))
    return "trial_index" in table.names or any(map(_PLUGIN.fullmatch, kinds))


def with_data_spread(table: Table) -> Table:
    """A jsPsych table with a column for each field that its trials hold inside `data`."""
    if "data" not in table.header or not is_jspsych(table):
        return table
    spread = Records()
    for line, record in records_of(table):
        if isinstance(data := decoded(record["data"]), dict):
            own = {k: v if isinstance(v, str) else json.dumps(v) for k, v in data.items()}
            record |= {"data": ""} | {key: cell for key, cell in own.items() if not record.get(key)}
        spread.append((line, record))
    return with_records(table, spread)


def _response(record: Record) -> str:
    """The name of a trial's answer, which differs between versions."""
    return "response" if record.get("response") or "responses" not in record else "responses"


def _answers(record: Record) -> Record:
    """A survey's answers by their questions' names; none, for any other trial."""
    answers = decoded(record.get(_response(record), ""))
    return {key: str(value) for key, value in answers.items()} if isinstance(answers, dict) else {}


def _decode(options: ReadingOptions, table: Table, row: Row, at: int) -> str:
    """An answer: a key's digit, the item on a button, or a place moved to start at the scale's."""
    record, name = table.record(row), table.header[at]
    answer, is_button = (
        rating_in(row.cells[at]),
        _COUNTED_FROM_0.search(record.get("trial_type", "")),
    )
    if name == "key_press":
        return _KEY_CODES.get(answer, "none of the digits")
    if not (is_button and is_number(answer)) or not (
        name in _RESPONSES or name in _answers(record)
    ):
        return answer
    buttons = decoded(record.get("choices", ""))
    labels = dict(enumerate(buttons)) if isinstance(buttons, list) and len(buttons) <= 3 else {}
    label = str(labels.get(int(answer), "")) if answer.isdecimal() else ""
    if label and label in row.cells and not is_number(label):
        return label
    return str(float(answer) + options.scale[0]) if options.scale else answer


def _with_surveys_spread(table: Table) -> Records:
    """A page that asks about many pairs becomes a row for each; other pages' answers, columns."""
    records, spread = records_of(table), Records()
    keys = {
        key
        for _, record in records
        for key, value in _answers(record).items()
        if is_number(rating_in(value))
    }
    pairs = set() if names_pairs(table) or table.stated else set(filter(pair_in, keys))
    for line, record in records:
        answers = _answers(record)
        if len(pairs) >= 3 and pairs & answers.keys():
            asked = (key for key in answers if key in pairs)
            spread += ((line, record | {"pair": k, _response(record): answers[k]}) for k in asked)
        else:
            spread.append((line, record | answers if len(answers) > 1 else record))
    return spread


def read_jspsych(table: Table, options: ReadingOptions) -> Table:
    """The trials that were answered. With no other column of raters, each run is one."""
    own = (*_RESPONSES, "trial_type", "choices", "run_id")
    names = zip(table.header, table.names, strict=True)
    table = table.with_header(folded if folded in own else name for name, folded in names)
    table = with_records(table, _with_surveys_spread(table))
    if "rater" not in table.stated and not table.columns(roles.RATER) and "run_id" in table.names:
        table = table.stating(rater=[table.names.index("run_id")])
    return from_trials(table, _RESPONSE, options, partial(_decode, options))
