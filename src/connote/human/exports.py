"""What MTurk, Qualtrics, jsPsych and PsychoPy export, reshaped as a plain long table.

Only who answered, the items and the rating are taken, so addresses and the like go no further.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connote.ground.errors import ConnoteError, counted, listing, suggest, warn
from connote.ground.tables import Row, is_number, number, read_text
from connote.human import columns, mturk
from connote.human.judgments import Coding
from connote.human.questions import by_wording, pair_in
from connote.human.rows import header_at, warn_of_mixing

_QUALTRICS_OWN = re.compile(
    r"startdate|enddate|status|ipaddress|progress|duration.*|finished|recorded.*|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|v\d+|.*_(click|submit).*"
    r"|.*(first|last) click|.*page submit|.*click count|.*_do(_.*)?|q_.*"
)
_OF_SIMILARITY = re.compile(r"(?i)simil|alike|related|hnlich|sembl|gelijk")
_OF_DISTANCE = re.compile(r"(?i)how (dissimilar|different|unrelated|distant|far)")
_COUNTED_FROM_0 = re.compile("button|likert")
_NO_RESPONDENT = "1|2|8|9|12|17|.*(preview|test|spam).*"
_RESPONSES = ("response", "responses", "button_pressed", "key_press")
_KEY_CODES = {str(zero + digit): str(digit) for zero in (48, 96) for digit in range(10)}

Records = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class _Answer:
    line: int
    rater: str
    items: tuple[str, ...]
    rating: str
    feature: str = ""


def _rating(cell: Any) -> str:
    """The number in `7 - very similar`, `very similar (7)`, `num_7`, `['7']` or `{"Q0": 7}`."""
    text = str(cell).strip()
    found = re.fullmatch(
        r'\{"[^"]*": ?"?([^",]*)"?\}|\[?\'?(?:num_)?(-?[\d.]+)\'?\]?'
        r"|(\d+) ?[-=:(] ?\D*|\D*\((\d+)\)",
        text,
    )
    return next(filter(None, found.groups()), "") if found else text


def _records(rows: list[Row], at: int) -> Records:
    header = rows[at].cells
    return [
        (r.line, dict(zip(header, r.cells, strict=True)))
        for r in rows[at + 1 :]
        if r.cells != header
    ]


def _kept(records: Records, column: str, pattern: str, why: str, path: Path) -> Records:
    kept = [
        (line, record)
        for line, record in records
        if not any(re.fullmatch(pattern, v, re.I) for k, v in record.items() if k.lower() == column)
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
    return pair_in(folded.get("pair") or folded.get("stimulus", ""))


def _trials(
    records: Records, candidates: str, path: Path, coding: Coding, who: str | None
) -> Iterator[_Answer]:
    """From a row for each trial. Rows with no items, such as instructions, are passed over."""
    trials = [
        (line, r, items) for line, r in records if (items := _items_of(r, path)) and all(items)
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
        chosen = [n for n in named if any(is_number(_rating(r.get(n))) for _, r, _ in trials)]
        chosen = [n for n in chosen if n != "key_press"] or chosen
    if len(chosen) != 1:
        raise ConnoteError(
            f"{path}: name the column of ratings with --column. It has: {listing(chosen or names)}."
        )
    rated = []
    for line, record, items in trials:
        rating, kind = _rating(record.get(chosen[0], "")), record.get("trial_type", "")
        if chosen == ["key_press"]:
            rating = _KEY_CODES.get(rating, "none of the digits")
        elif coding.scale and _COUNTED_FROM_0.search(kind) and is_number(rating):
            own = chosen[0] in _RESPONSES or f'"{chosen[0]}"' in _response(record)
            rating = str(float(rating) + own * coding.scale[0])
        if "keyboard" not in kind or number(rating) is not None:  # a key that only went on
            yield _Answer(line, record.get(who or "", ""), items, rating, record.get("feature", ""))
            rated += [(record, items)] * is_number(rating)
    others = [n for n in names if n not in chosen and not columns.is_bookkeeping(n)]
    others = [n for i, n in enumerate(others) if i not in columns.item_columns(others)]
    keys = [(r.get(who or ""), r.get("feature"), frozenset(items)) for r, items in rated]
    warn_of_mixing(others, [[r.get(n, "") for n in others] for r, _ in rated], keys, path)


def _who(rows: list[Row], at: int) -> str | None:
    names, cells = rows[at].cells, list(zip(*(row.cells for row in rows[at:]), strict=True))
    found = columns.rater_column(names, cells)
    return names[found] if found is not None else "run_id" if "run_id" in names else None


def _response(record: Mapping[str, str]) -> str:
    return record.get("response") or record.get("responses", "")


def _jspsych(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    """A survey trial's several answers become columns, under their own names."""
    records = _records(rows, at)
    for _, record in records:
        with suppress(ValueError, RecursionError):
            if isinstance(answers := json.loads(_response(record)), dict) and len(answers) > 1:
                record |= {name: str(value) for name, value in answers.items()}
    return _trials(records, "|".join(_RESPONSES), path, coding, _who(rows, at))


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


def _psychopy(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    return _trials(_records(rows, at), r".*\.(response|keys)", path, coding, _who(rows, at))


def _mturk(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    """A HIT has one question; or several, told apart by a number; or answers named for pairs."""
    trials, named = [], []
    for line, record in _kept(_records(rows, at), "assignmentstatus", "rejected", "rejected", path):
        worker = next(value for name, value in record.items() if name.casefold() == "workerid")
        inputs, answers = mturk.inputs_and_answers(record, line, path)
        if len(columns.item_columns(list(inputs))) == 2 or {"word", "item"} & set(inputs):
            given = {f"Answer.{field}": value for field, value in answers.items()}
            trials.append((line, inputs | given | {"WorkerId": worker}))
        elif numbered := mturk.numbered_pairs(inputs, path):
            for field, value in answers.items():
                if (found := re.fullmatch(r"(.*?)[_.-]?(\d+)", field)) and found[2] in numbered:
                    given = {f"Answer.{found[1]}": value, "WorkerId": worker}
                    trials.append((line, numbered[found[2]] | given))
        else:
            pairs = ((pair_in(field), _rating(value)) for field, value in answers.items())
            named += [_Answer(line, worker, pair, rating) for pair, rating in pairs if pair]
            if not named:
                _items_of(inputs, path)
    if coding.column is not None and not coding.column.startswith("Answer."):
        coding = replace(coding, column=f"Answer.{coding.column}")
    return named or _trials(trials, r"Answer\..*", path, coding, "WorkerId")


def _pairs_asked(texts: dict[str, str], path: Path, coding: Coding) -> dict[str, tuple[str, ...]]:
    """The pair that each question is about; nothing, if they are about single items."""
    wordings = by_wording(texts)
    for wording, pairs in wordings.items():
        firsts, seconds = ({pair[i] for pair in pairs.values()} for i in (0, 1))
        crossed = not firsts & seconds and len(firsts) * len(seconds) == len(pairs)
        if crossed and wording.endswith(" - …") and not _OF_SIMILARITY.search(wording):
            return {}
    found = {name: pair for pairs in wordings.values() for name, pair in pairs.items()}
    asked = [{frozenset(pair) for pair in pairs.values()} for pairs in wordings.values()]
    if sum(map(len, asked)) > len(set().union(*asked)):
        raise ConnoteError(
            f"{path} asks about the same pairs in several ways: {listing(map(repr, wordings), 4)}. "
            "Pass --column with some words of the question that you want."
        )
    if not coding.distance and any(_OF_DISTANCE.search(wording) for wording in wordings):
        warn(f"{path.name} asks how unlike things are. If higher is less alike, pass --distance.")
    if found:
        return found
    found = {name: pair for name, text in texts.items() if (pair := pair_in(text) or pair_in(name))}
    return found if len({pair[0] for pair in found.values()}) > 1 else {}


def _by_person(rows: list[Row], at: int, path: Path, coding: Coding) -> Iterable[_Answer]:
    """A row for each person and a column for each question, as Qualtrics writes."""
    names, qualtrics = rows[at].cells, _is_qualtrics(rows, at)
    records = _records([rows[at], *rows[first_answer(rows) :]], 0)
    records = _kept(records, "status", _NO_RESPONDENT, "a preview or spam", path)
    asked = {
        name: text
        for name, text in zip(names, rows[at + qualtrics].cells, strict=True)
        if name and not columns.names_rater(name)
        if not (qualtrics and _QUALTRICS_OWN.fullmatch(name.casefold()))
        if (coding.column or "").casefold() in f"{name} {text}".casefold()
    }
    texts = {n: t for n, t in asked.items() if any(is_number(_rating(r[n])) for _, r in records)}
    pairs = {} if coding.kind == "features" else _pairs_asked(texts, path, coding)
    questions = {name: (pair, "") for name, pair in pairs.items()}
    if len(questions) < 3 and coding.kind != "similarity":  # items under each feature's question
        single = ((name, re.fullmatch(r"(?s).* - (.+)", text)) for name, text in texts.items())
        questions = {n: ((found[1],), re.sub(r"_\d+$", "", n)) for n, found in single if found}
    if not questions:
        raise ConnoteError(
            f"{path}: no question both names its items and has numbers as answers. Name each like "
            "otter_seal, and export numeric values, not choice text."
        )
    if passed := [name for name in asked if name not in questions]:
        warn(f"{path.name}: passed over {listing(passed)}, which are no ratings of items.")
    for line, record in records:
        for name, (items, feature) in questions.items():
            yield _Answer(line, f"line {line}", items, _rating(record[name]), feature)


def first_answer(rows: list[Row]) -> int:
    """The first row below the header, which in Qualtrics's files has two or three rows."""
    at = header_at(rows)
    if not _is_qualtrics(rows, at):
        return at + 1
    return at + 2 + any("ImportId" in cell for row in rows[at + 2 : at + 3] for cell in row.cells)


def _is_qualtrics(rows: list[Row], at: int) -> bool:
    """The row of ImportIds is absent from old exports, and from those to Excel."""
    known = {"responseid", "startdate"} <= {
        cell.casefold() for row in rows[at : at + 2] for cell in row.cells
    }
    marked = any("ImportId" in cell for row in rows[at + 2 : at + 3] for cell in row.cells)
    return marked or (known and len(rows) > at + 1 and not any(map(is_number, rows[at + 1].cells)))


def reshaped(rows: list[Row], path: Path, coding: Coding) -> tuple[str, list[Row]] | None:
    """The kind of export and its answers as a long table; or None, for any other table."""
    at = header_at(rows)
    names = {cell.casefold() for cell in rows[at].cells}
    pairs = [pair for name in names if (pair := pair_in(name))] if len(names) < 20_000 else []
    words = [word for pair in pairs for word in pair]
    recurring = (
        len(pairs) >= max(3, 0.6 * len(names))
        and {p[0] for p in pairs} & {p[1] for p in pairs}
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
