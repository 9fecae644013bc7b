"""What MTurk, Qualtrics, jsPsych and PsychoPy export, reshaped as a plain long table.

Only who answered, the items and the rating are taken, so addresses and the like go no further.
"""

import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connote.ground.errors import ConnoteError, counted, listing, suggest, warn
from connote.ground.tables import Row, is_number, number
from connote.human import columns
from connote.human.judgments import Coding

_WORD = r"[^\W\d_][\w'’]*?(?:[ -][^\W\d_][\w'’]*?){0,2}?"
_ARTICLE = r"(?:(?:an?|the) )?"
_IN_A_SENTENCE = re.compile(
    rf"(?:^|.*(?:\bare|\bis|\bbetween|\bof|[:?.]| [-–])) ?{_ARTICLE}({_WORD})"
    rf"(?: (?:and|to|vs\.?|versus|[-–—&/|]) | ?[,/|–] ?|  +){_ARTICLE}({_WORD})"
    r"(?: to each other)?\W*(?: - \d+)?",
    re.I,
)
_AS_A_NAME = re.compile(r"([^\W\d_]+(?: [^\W\d_]+)*)(?:_+|[-./|:])([^\W\d_]+(?: [^\W\d_]+)*)")
_QUALTRICS_OWN = re.compile(
    r"startdate|enddate|status|ipaddress|progress|duration.*|finished|recorded.*|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|v\d+|.*_(click|submit).*"
    r"|.*(first|last) click|.*page submit|.*click count|.*_do(_.*)?|q_.*"
)
_PHASES = ("task", "phase", "block", "trial_part", "test_part", "part")


@dataclass(frozen=True)
class _Answer:
    line: int
    rater: str
    items: tuple[str, ...]
    rating: str
    feature: str = ""


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"\s*(<[^<>]*>\s*)+", "  ", markup)).replace("\xa0", " ").strip()


def _pair_in(text: str) -> tuple[str, ...]:
    """The two things that a question or a column's name is about, or nothing."""
    text = _plain(re.sub(r"</?(b|i|u|em|strong|span)\b[^<>]*>", "", text))
    text = unicodedata.normalize("NFC", re.sub(r"[\"“”*]", "", text))[-300:]
    found = _AS_A_NAME.fullmatch(text) or _IN_A_SENTENCE.fullmatch(text.replace("\n", " "))
    return found.groups() if found else ()


def _rating(cell: Any) -> str:
    """The number in `7 - very similar`, `very similar (7)`, `num_7`, `['7']` or `{"Q0": 7}`."""
    text = str(cell).strip()
    found = re.fullmatch(
        r'\{"[^"]*": ?"?([^",]*)"?\}|\[?\'?(?:num_)?(-?[\d.]+)\'?\]?'
        r"|(\d+) ?[-=:(] ?\D*|\D*\((\d+)\)",
        text,
    )
    return next(filter(None, found.groups()), "") if found else text


def _records(rows: list[Row], at: int) -> list[tuple[int, dict[str, str]]]:
    header = rows[at].cells
    return [
        (r.line, dict(zip(header, r.cells, strict=True)))
        for r in rows[at + 1 :]
        if r.cells != header
    ]


def _kept(
    records: list[tuple[int, dict[str, str]]],
    names: Iterable[str],
    pattern: str,
    why: str,
    path: Path,
) -> Any:
    wanted = set(names)
    kept = [
        (line, record)
        for line, record in records
        if not any(
            re.fullmatch(pattern, v, re.I) for k, v in record.items() if k.casefold() in wanted
        )
    ]
    if lost := len(records) - len(kept):
        warn(f"{path.name}: left out {counted(lost, 'row')} marked as {why}.")
    return kept


def _items_of(record: Mapping[str, str], path: Path) -> tuple[str, ...]:
    names = list(record)
    if len(paired := columns.item_columns(names)) == 2:
        return tuple(record[names[i]] for i in paired)
    folded = {name.casefold(): value for name, value in record.items()}
    if found := next((folded[name] for name in ("word", "item") if name in folded), None):
        return (found,)
    if not {"word", "item", "stimulus", "pair"} & set(folded):
        raise ConnoteError(
            f"{path}: no column is plainly the items. Name the two (or, for features, the one) "
            f"with --item-columns. It has: {listing(names, 30)}."
        )
    return _pair_in(folded.get("pair") or folded.get("stimulus", ""))


def _trials(
    records: Any, candidates: str, path: Path, coding: Coding, who: str | None
) -> Iterator[_Answer]:
    """From a row for each trial. Rows with no items, such as instructions, are passed over."""
    trials = [
        (line, r, items) for line, r in records if (items := _items_of(r, path)) and all(items)
    ]
    trials = [
        trial for trial in trials if set(trial[2]) != {"null"} or "trial_type" not in trial[1]
    ]
    names = list(records[0][1]) if records else []
    if coding.column is not None:
        chosen = [names[columns.column_called(coding.column, names, range(len(names)), path)]]
    else:
        named = [
            name
            for name in names
            if re.fullmatch(candidates, name, re.I) or columns.names_rating(name)
        ]
        chosen = [n for n in named if any(is_number(_rating(record[n])) for _, record, _ in trials)]
    if len(chosen) != 1:
        raise ConnoteError(
            f"{path}: name the column of ratings with --column. It has: {listing(chosen or names)}."
        )
    for line, record, items in trials:
        rating, kind = _rating(record[chosen[0]]), record.get("trial_type", "")
        if (
            coding.scale
            and re.search("button|likert", kind)
            and chosen == ["response"]
            and is_number(rating)
        ):
            rating = str(float(rating) + coding.scale[0])  # jsPsych counts the choices from 0
        if "keyboard" not in kind or number(rating) is not None:  # a key that only went on
            yield _Answer(line, record.get(who or "", ""), items, rating, record.get("feature", ""))


def _who(rows: list[Row], at: int) -> str | None:
    names, cells = rows[at].cells, list(zip(*(row.cells for row in rows[at:]), strict=True))
    found = columns.rater_column(names, cells)
    return names[found] if found is not None else "run_id" if "run_id" in names else None


def _jspsych(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    records = _kept(_records(rows, at), _PHASES, ".*(practice|training).*", "practice", path)
    return _trials(records, "response|button_pressed", path, coding, _who(rows, at))


def _psychopy(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    loops = [
        name.casefold() for name in rows[at].cells if re.fullmatch(r"(?i).*prac.*\.thisN", name)
    ]
    records = _kept(_records(rows, at), loops, r"\d.*", "practice", path)
    return _trials(records, r".*\.(response|keys)", path, coding, _who(rows, at))


def _task_answers(text: str, line: int, path: Path) -> dict[str, str]:
    """MTurk's crowd forms give JSON, in which a group of radio buttons is an object of booleans."""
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


def _mturk(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    """A HIT has one question; or several, told apart by a number; or answers named for pairs."""
    trials, named = [], []
    for line, record in _kept(
        _records(rows, at), ["assignmentstatus"], "rejected", "rejected", path
    ):
        worker = next(value for name, value in record.items() if name.casefold() == "workerid")
        parts: dict[str, dict[str, str]] = defaultdict(dict)
        for name, value in record.items():
            side, _, field = name.partition(".")
            parts[side.casefold()] |= (
                _task_answers(value, line, path) if field == "taskAnswers" else {field: value}
            )
        inputs, answers = parts["input"], parts["answer"]
        numbered: dict[str, dict[str, str]] = defaultdict(dict)
        for field, value in inputs.items():
            if found := re.fullmatch(r"(.*?[12ab]|left|right|first|second)[_.-]?(\d+)", field):
                numbered[found[2]][found[1]] = value
        if len(columns.item_columns(list(inputs))) == 2 or {"word", "item"} & set(inputs):
            trials.append(
                (
                    line,
                    inputs | {f"Answer.{k}": v for k, v in answers.items()} | {"WorkerId": worker},
                )
            )
        elif numbered:
            for field, value in answers.items():
                if (found := re.search(r"\d+$", field)) and found[0] in numbered:
                    trials.append(
                        (line, numbered[found[0]] | {"Answer.": value, "WorkerId": worker})
                    )
        else:
            named += [
                _Answer(line, worker, pair, _rating(v))
                for k, v in answers.items()
                if (pair := _pair_in(k))
            ]
            if not named:
                _items_of(inputs, path)
    if coding.column is not None and not coding.column.startswith("Answer."):
        coding = replace(coding, column=f"Answer.{coding.column}")
    return named or _trials(trials, r"Answer\..*", path, coding, "WorkerId")


def _by_person(rows: list[Row], at: int, path: Path, _: Coding) -> Iterable[_Answer]:
    """A row for each person and a column for each question, as Qualtrics writes."""
    names, qualtrics = rows[at].cells, _is_qualtrics(rows, at)
    texts = dict(zip(names, rows[at + qualtrics].cells, strict=True))
    records = [
        (line, r)
        for line, r in _records(rows, at)[qualtrics:]
        if "ImportId" not in "".join(r.values())
    ]
    records = _kept(
        records, ["status"], "1|2|8|9|12|17|.*(preview|test|spam).*", "a preview or spam", path
    )
    asked = [
        n
        for n in names
        if n
        and not columns.names_rater(n)
        and not (qualtrics and _QUALTRICS_OWN.fullmatch(n.casefold()))
    ]
    questions = {n: (pair, "") for n in asked if (pair := _pair_in(texts[n]) or _pair_in(n))}
    if len(questions) < 3:  # a matrix of items under each feature's question
        single = ((n, re.fullmatch(r"(?s).* - (.+)", texts[n])) for n in asked)
        questions = {n: ((found[1],), re.sub(r"_\d+$", "", n)) for n, found in single if found}
    rated = [n for n in questions if any(is_number(_rating(record[n])) for _, record in records)]
    if not rated:
        raise ConnoteError(
            f"{path}: no question both names its items and has numbers as answers. Word each as "
            "'otter and seal' or name it otter_seal, and export numeric values, not choice text."
        )
    if passed := [name for name in asked if name not in rated]:
        warn(f"{path.name}: passed over {listing(passed)}, which are no ratings of items.")
    for line, record in records:
        for name in rated:
            yield _Answer(
                line, f"line {line}", questions[name][0], _rating(record[name]), questions[name][1]
            )


def _is_qualtrics(rows: list[Row], at: int) -> bool:
    """The row of ImportIds is absent from old exports, and from those to Excel."""
    known = {"responseid", "startdate"} <= {
        cell.casefold() for row in rows[at : at + 2] for cell in row.cells
    }
    marked = any("ImportId" in cell for row in rows[at + 2 : at + 3] for cell in row.cells)
    return marked or (known and len(rows) > at + 1 and not any(map(is_number, rows[at + 1].cells)))


def reshaped(rows: list[Row], path: Path, coding: Coding) -> tuple[str, list[Row]] | None:
    """The kind of export and its answers as a long table; or None, for any other table."""
    at = next((i for i, row in enumerate(rows[:4]) if sum(map(bool, row.cells)) > 2), 0)
    names = {cell.casefold() for cell in rows[at].cells}
    pairs = [pair for name in names if (pair := _pair_in(name))] if len(names) < 20_000 else []
    words = [word for pair in pairs for word in pair]
    recurring = (
        len(pairs) >= max(3, 0.6 * len(names))
        and len({p[1] for p in pairs}) > 1
        and len({*words}) <= len(pairs) + 1
    )
    readers = {
        "an MTurk batch": (
            "workerid" in names and any(n.startswith("answer.") for n in names),
            _mturk,
        ),
        "a Qualtrics export": (_is_qualtrics(rows, at), _by_person),
        "a jsPsych file": ({"trial_type", "trial_index"} <= names, _jspsych),
        "a PsychoPy file": (
            any(n.endswith((".thisn", "psychopyversion")) for n in names),
            _psychopy,
        ),
        "a row for each person": (
            recurring and not columns.item_columns(rows[at].cells),
            _by_person,
        ),
    }
    for kind, (found, read) in readers.items():
        if found:
            return kind, _long(list(read(rows, at, path, coding)), path)
    return None


def _long(answers: list[_Answer], path: Path) -> list[Row]:
    if not answers or len({len(answer.items) for answer in answers}) > 1:
        raise ConnoteError(
            f"{path}: no trial has its items and a rating. Check --item-columns and --column."
        )
    if len(answers[0].items) == 2:
        body = [Row(a.line, [a.rater, *a.items, a.rating]) for a in answers]
        return [Row(0, ["participant", "word1", "word2", "rating"]), *body]
    body = [
        Row(a.line, [a.rater or path.name, *a.items, a.feature or path.parent.name, a.rating])
        for a in answers
    ]
    return [Row(0, ["participant", "item", "feature", "rating"]), *body]


def with_item_columns(rows: list[Row], path: Path, wanted: tuple[str, ...]) -> list[Row]:
    """The same table, with the columns that the user says are the items headed as such."""
    folded = [name.strip().casefold() for name in wanted]
    for at, row in enumerate(rows[:4]):
        bare = [cell.casefold().removeprefix("input.") for cell in row.cells]
        if {*(name.removeprefix("input.") for name in folded)} <= {*bare}:
            cells = [
                f"other {c}" if i in columns.item_columns(row.cells) else c
                for i, c in enumerate(row.cells)
            ]
            for name, new in zip(
                folded, ["word1", "word2"] if folded[1:] else ["item"], strict=True
            ):
                i = bare.index(name.removeprefix("input."))
                cells[i] = "Input." * row.cells[i].casefold().startswith("input.") + new
            return [Row(row.line, cells), *rows[at + 1 :]]
    raise ConnoteError(
        f"{path} lacks the columns {listing(wanted)}. {suggest(wanted[0], rows[0].cells)}"
    )
