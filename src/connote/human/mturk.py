"""An MTurk assignment's inputs and answers, as one record for each question."""

import json
import re
from collections import defaultdict
from pathlib import Path

from connote.ground.errors import ConnoteError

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


def inputs_and_answers(record: Record, line: int, path: Path) -> tuple[Record, Record]:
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


def numbered_pairs(inputs: Record, path: Path) -> dict[str, Record]:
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
