"""MTurk's batch results."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from connote.errors import ConnoteError
from connote.io.tables import Table, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.exports.answers import Answer, rating_in, records_of
from connote.judgments.readers.exports.trials import from_trials, items_of
from connote.judgments.readers.questions import pair_in
from connote.judgments.readers.rows import without

Record = dict[str, str]

_SIDE = r"(?:[12ab]|left|right|first|second)"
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


def read_mturk(table: Table, options: ReadingOptions) -> Iterable[Answer]:
    """A HIT has one question; or several, told apart by a number; or answers named for pairs."""
    trials, named = [], []
    for at in table.columns(roles.ASSIGNMENT_STATUS):
        table = without(table, at, lambda status: status == "rejected", "rejected")
    for line, record in records_of(table):
        worker = next(value for name, value in record.items() if name.casefold() == "workerid")
        inputs, answers = _inputs_and_answers(record, line, table)
        if len(roles.PAIR_ITEM.columns(list(inputs))) == 2 or {"word", "item"} & set(inputs):
            answered = {f"Answer.{field}": value for field, value in answers.items()}
            trials.append((line, inputs | answered | {"WorkerId": worker}))
        elif numbered := _numbered_pairs(inputs, table):
            for field, value in answers.items():
                if (match := re.fullmatch(r"(.*?)[_.-]?(\d+)", field)) and match[2] in numbered:
                    answered = {f"Answer.{match[1]}": value, "WorkerId": worker}
                    trials.append((line, numbered[match[2]] | answered))
        else:
            pairs = ((pair_in(field), rating_in(value)) for field, value in answers.items())
            named += [Answer(line, worker, pair, rating) for pair, rating in pairs if pair]
            if not named:
                items_of(inputs, table)
    if options.column is not None and not options.column.startswith("Answer."):
        options = replace(options, column=f"Answer.{options.column}")
    return named or from_trials(trials, r"Answer\..*", table, options, "WorkerId")
