"""MTurk's batch results."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from connote.errors import ConnoteError
from connote.io.tables import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.exports.answers import Answer, rating_in, records_of, without
from connote.judgments.readers.exports.trials import from_trials, items_of
from connote.judgments.readers.questions import pair_in

Record = dict[str, str]

_SIDE = r"(?:[12ab]|left|right|first|second)"
_ORDERS = (
    re.compile(rf"(?P<name>.*?)(?P<side>{_SIDE})[_.-]?(?P<trial>\d+)"),
    re.compile(rf"(?P<name>\D*)(?P<trial>\d+)[_.-]?(?P<side>{_SIDE})"),
)


def _task_answers(text: str, line: int, path: Path) -> Record:
    """Crowd forms give JSON, in which a group of radio buttons is an object of booleans."""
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
            f"{path}, line {line}: Answer.taskAnswers is damaged. Export it again."
        ) from error


def _inputs_and_answers(record: Record, line: int, path: Path) -> tuple[Record, Record]:
    """Without their prefixes. Radio buttons with a column each become one answer."""
    inputs: Record = {}
    answers: Record = {}
    for name, value in record.items():
        side, _, field = name.partition(".")
        group, _, choice = field.rpartition(".")
        if side.casefold() == "input":
            inputs[field] = value
        elif field == "taskAnswers":
            answers |= _task_answers(value, line, path)
        elif side.casefold() == "answer" and group and value.lower() in ("true", "false"):
            answers[group] = choice if value.lower() == "true" else answers.get(group, "")
        elif side.casefold() == "answer":
            answers[field] = value
    return inputs, answers


def _numbered_pairs(inputs: Record, path: Path) -> dict[str, Record]:
    """Each numbered question's two items. The number may follow their side, or come before it."""
    readings = []
    for order in _ORDERS:
        trials: dict[str, Record] = defaultdict(dict)
        for field, value in inputs.items():
            if found := order.fullmatch(field):
                trials[found["trial"]][found["name"] + found["side"]] = value
        readings.append(trials if all(len(pair) >= 2 for pair in trials.values()) else {})
    fuller, other = sorted(readings, key=lambda trials: -sum(map(len, trials.values())))
    if other and sum(map(len, other.values())) == sum(map(len, fuller.values())):
        raise ConnoteError(
            f"{path}: in names like word1_2, either number may be the pair's. Head the columns "
            "Input.left1, Input.right1, Input.left2 and so on."
        )
    return dict(fuller)


def read_mturk(rows: list[Row], at: int, path: Path, coding: ReadingOptions) -> Iterable[Answer]:
    """A HIT has one question; or several, told apart by a number; or answers named for pairs."""
    trials, named = [], []
    for line, record in without(
        records_of(rows, at), "assignmentstatus", "rejected", "rejected", path
    ):
        worker = next(value for name, value in record.items() if name.casefold() == "workerid")
        inputs, answers = _inputs_and_answers(record, line, path)
        if len(columns.item_columns(list(inputs))) == 2 or {"word", "item"} & set(inputs):
            given = {f"Answer.{field}": value for field, value in answers.items()}
            trials.append((line, inputs | given | {"WorkerId": worker}))
        elif numbered := _numbered_pairs(inputs, path):
            for field, value in answers.items():
                if (found := re.fullmatch(r"(.*?)[_.-]?(\d+)", field)) and found[2] in numbered:
                    given = {f"Answer.{found[1]}": value, "WorkerId": worker}
                    trials.append((line, numbered[found[2]] | given))
        else:
            pairs = ((pair_in(field), rating_in(value)) for field, value in answers.items())
            named += [Answer(line, worker, pair, rating) for pair, rating in pairs if pair]
            if not named:
                items_of(inputs, path)
    if coding.column is not None and not coding.column.startswith("Answer."):
        coding = replace(coding, column=f"Answer.{coding.column}")
    return named or from_trials(trials, r"Answer\..*", path, coding, "WorkerId")
