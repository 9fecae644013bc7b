"""MTurk's batch results."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from connote.errors import ConnoteError, listing
from connote.io.tables import Table, is_number, number, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design.phases import without
from connote.judgments.readers.exports.answers import (
    Record,
    decoded,
    rating_in,
    records_of,
    with_records,
)
from connote.judgments.readers.exports.trials import from_trials
from connote.judgments.readers.questions import pair_in

_SIDE = r"(?:[123abc]|left|middle|right|first|second|third)"
_ORDERS = (
    re.compile(rf"(?P<name>.*?)(?P<side>{_SIDE})[_.-]?(?P<trial>\d+)"),
    re.compile(rf"(?P<name>\D*)(?P<trial>\d+)[_.-]?(?P<side>{_SIDE})"),
)


def _task_answers(text: str, line: int, table: Table) -> Record:
    """The answers in a crowd form's JSON, where a group of radio buttons is an object of flags."""
    try:
        (fields,) = json.loads(text)
        return {
            name: next((k for k, on in value.items() if on), "")
            if isinstance(value, dict)
            else str(value)
            for name, value in fields.items()
        }
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ConnoteError(
            f"{table}, line {line}: Answer.taskAnswers is damaged. Export it again."
        ) from error


def _inputs_and_answers(record: Record, line: int, table: Table) -> tuple[Record, Record]:
    """What a HIT showed and what was answered, by names less their "Input." and "Answer.".

    Radio buttons with a column each become one answer.
    """
    inputs: Record = {}
    answers: Record = {}
    for name, value in record.items():
        side, _, field = name.partition(".")
        group, _, choice = field.rpartition(".")
        if side.casefold() == "input":
            inputs[field] = value
        elif field == "taskAnswers":
            answers |= _task_answers(value, line, table)
        elif side.casefold() == "answer" and group and value.lower() in ("true", "false"):
            answers[group] = choice if value.lower() == "true" else answers.get(group, "")
        elif side.casefold() == "answer":
            answers[field] = value
    return inputs, answers


def _numbered_pairs(inputs: Record, table: Table) -> dict[str, Record]:
    """Each numbered question's two items. The number may follow their side, or come before it."""
    readings = []
    for order in _ORDERS:
        trials: dict[str, Record] = defaultdict(dict)
        for field, value in inputs.items():
            if match := order.fullmatch(field):
                trials[match["trial"]][match["name"] + match["side"]] = value
        readings.append(trials if all(len(pair) >= 2 for pair in trials.values()) else {})
    fuller, other = sorted(readings, key=lambda trials: -sum(map(len, trials.values())))
    if other and sum(map(len, other.values())) == sum(map(len, fuller.values())):
        raise ConnoteError(
            f"{table}: in names like word1_2, either number may be the pair's. Head the columns "
            "Input.left1, Input.right1, Input.left2 and so on."
        )
    return dict(fuller)


def _listed(cell: str) -> list[str]:
    """The entries of a cell that holds a whole session's, as JSON or with marks between them."""
    if isinstance(entries := decoded(cell), list):
        return ["" if entry is None else str(entry) for entry in entries]
    mark = next((mark for mark in "|;," if mark in cell), "|")
    return [entry.strip() for entry in cell.split(mark)]


def _from_lists(fields: Record, line: int, table: Table) -> list[Record]:
    """A record for each trial, if the fields are lists with an entry for each, or one of trials."""
    for value in map(decoded, fields.values()):
        if isinstance(value, list) and value and all(isinstance(trial, dict) for trial in value):
            return [{f"Answer.{key}": str(own) for key, own in trial.items()} for trial in value]
    lists = {name: own for name, cell in fields.items() if len(own := _listed(cell)) > 2}
    rated = [len(own) for own in lists.values() if 2 * sum(map(is_number, own)) > len(own)]
    lists = {
        name: own for name, own in lists.items() if not re.search("(?i)comment|feedback", name)
    }
    if not rated or len(lists) < 2:
        return []
    if len({len(own) for own in lists.values()}) > 1:
        sizes = listing(f"{name} has {len(own)}" for name, own in lists.items())
        raise ConnoteError(
            f"{table}, line {line}: the lists differ in length ({sizes}), so answers cannot be "
            f"matched to items. Mend the row; or, for a list that is no part of the trials, pass "
            f"{table.account.advice(ignore='COLUMN')}."
        )
    return [fields | {name: own[i] for name, own in lists.items()} for i in range(rated[0])]


def _trials(inputs: Record, answers: Record, line: int, table: Table) -> Iterator[Record]:
    """A HIT has one question; or several, numbered or in lists; or answers named for pairs."""
    fields = {f"Input.{name}": value for name, value in inputs.items()}
    fields |= {f"Answer.{name}": value for name, value in answers.items()}
    is_one = len(roles.PAIR_ITEM.columns(list(inputs))) == 2 or bool({"word", "item"} & {*inputs})
    is_one = is_one or any(role not in ("rating", "rater") for role in table.stated)
    named = [
        name for name, value in answers.items() if pair_in(name) and is_number(rating_in(value))
    ]
    echoed = {n: v for n, v in answers.items() if number(rating_in(v)) is None}  # hidden fields
    if listed := _from_lists(fields, line, table):
        yield from listed
    elif not is_one and (numbered := _numbered_pairs(inputs or echoed, table)):
        for field, value in answers.items():
            if not inputs and field in echoed:
                continue
            if (match := re.fullmatch(r"(.*?)[_.-]?(\d+)", field)) and match[2] in numbered:
                yield numbered[match[2]] | {f"Answer.{match[1]}": value}
    elif (
        not is_one and named and not any(map(str.strip, inputs.values() if len(named) < 3 else ()))
    ):
        yield from ({"pair": name, "Answer.rating": answers[name]} for name in named)
    else:
        yield fields


def read_mturk(table: Table, options: ReadingOptions) -> Table:
    """Each worker's trials. MTurk's other columns go no further."""
    for at in table.columns(roles.ASSIGNMENT_STATUS):
        table = without(table, at, lambda status: status == "rejected", "rejected")
    (who, *_), trials = (
        table.names_of(table.stated_as("rater") or [table.names.index("workerid")]),
        [],
    )
    for line, record in records_of(table):
        inputs, answers = _inputs_and_answers(record, line, table)
        trials += [
            (line, own | {who: record[who]}) for own in _trials(inputs, answers, line, table)
        ]
    read = with_records(table, trials)
    for at, name in enumerate(table.header):
        if name not in read.header and name not in table.account.roles:
            side = name.partition(".")[0].casefold()
            table.mark(
                [at], {"input": "items", "answer": "answers"}.get(side, "not used: MTurk's own")
            )
    if "rater" not in read.stated:
        read = read.stating(rater=[read.header.index(who)])
    if (
        options.column is not None
        and read.place_of(asked := f"Answer.{options.column}") is not None
    ):
        options = replace(options, column=asked)
    return from_trials(read, roles.MTURK_ANSWER, options)
