"""MTurk's batch results."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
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
_NUMBERED = re.compile(r"(.*?)[_.-]?(\d+)")

Choose = Callable[[Table], Table]
"""Gives the rows and columns of a table that count."""


def is_mturk(table: Table) -> bool:
    """Whether a table has workers and their answers."""
    return "workerid" in table.names and bool(roles.MTURK_ANSWER.columns(table.header))


def is_of_trials(table: Table, name: str) -> bool:
    """Whether a field differs among a HIT's trials, and so shows only once each has a row."""
    if (at := table.place_of(name)) is None:
        return True
    is_given = table.names[at].startswith(("input.", "answer."))
    cells = list(filter(None, table.cells(at))) if is_given else []
    return bool(cells) and all(len(_listed(cell)) > 2 for cell in cells)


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


def _numbered_trials(inputs: Record, table: Table) -> dict[int, Record]:
    """Each numbered question's items, its other fields, such as type3, and those of its HIT."""
    facts: dict[str, dict[int, str]] = defaultdict(dict)
    rest = {}
    for field, value in inputs.items():
        match = _NUMBERED.fullmatch(field)
        if match and not re.search(rf"\d|{_SIDE}$", match[1]):
            facts[match[1]][int(match[2])] = value
        else:
            rest[field] = value
    trials = _numbered_pairs(rest, table)
    if not trials:
        trials, facts = _numbered_pairs(inputs, table), {}
    shared = {f"Input.{name}": cell for name, cell in inputs.items() if not re.search(r"\d", name)}
    return {
        n: items | shared | {f"Input.{name}": own.get(n, "") for name, own in facts.items()}
        for n, items in trials.items()
    }


def _numbered_answers(answers: Record, trials: dict[int, Record], table: Table) -> Iterator[Record]:
    """Each answer with the question of its number. A note tells of numbers that do not match."""
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for field in answers:
        if match := _NUMBERED.fullmatch(field):
            series[match[1]][int(match[2])] = field
    for name, fields in series.items():
        shift = next((by for by in (1, -1) if {n + by for n in fields} == trials.keys()), 0)
        if shift:
            table.account.notes.append(
                f"the answers are numbered from {min(fields)} and the items from {min(trials)}, so "
                f"took Answer.{fields[min(fields)]} as the answer about the first items, and so on."
            )
        elif strays := [f"Answer.{field}" for n, field in fields.items() if n not in trials]:
            note = f"passed over {listing(strays)}, since no items have their numbers."
            table.account.notes.append(note)
        for n, field in fields.items():
            if n + shift in trials:
                yield trials[n + shift] | {f"Answer.{name}": answers[field]}


def _numbered_pairs(inputs: Record, table: Table) -> dict[int, Record]:
    """Each numbered question's two items. The number may follow their side, or come before it."""
    readings = []
    for order in _ORDERS:
        trials: dict[int, Record] = defaultdict(dict)
        for field, value in inputs.items():
            if match := order.fullmatch(field):
                trials[int(match["trial"])][match["name"] + match["side"]] = value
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
            shared = {name: cell for name, cell in fields.items() if name.startswith("Input.")}
            shared = {name: cell for name, cell in shared.items() if decoded(cell) is None}
            each = ({f"Answer.{key}": str(cell) for key, cell in trial.items()} for trial in value)
            return [trial | shared for trial in each]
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
    elif not is_one and inputs and (numbered := _numbered_trials(inputs, table)):
        yield from _numbered_answers(answers, numbered, table)
    elif not is_one and not inputs and (numbered := _numbered_pairs(echoed, table)):
        said = {field: value for field, value in answers.items() if field not in echoed}
        yield from _numbered_answers(said, numbered, table)
    elif (
        not is_one and named and not any(map(str.strip, inputs.values() if len(named) < 3 else ()))
    ):
        shared = {f"Input.{name}": value for name, value in inputs.items()}
        yield from ({"pair": name, "Answer.rating": answers[name]} | shared for name in named)
    else:
        yield fields


def read_mturk(table: Table, options: ReadingOptions, choose: Choose | None = None) -> Table:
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
    read = choose(read) if choose else read
    if (
        options.column is not None
        and read.place_of(asked := f"Answer.{options.column}") is not None
    ):
        options = replace(options, column=asked)
    return from_trials(read, roles.MTURK_ANSWER, options)
