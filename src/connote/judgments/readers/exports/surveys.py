"""Exports with a row for each person and a column for each question, as Qualtrics writes."""

import re
from collections.abc import Iterable
from pathlib import Path

from connote.errors import ConnoteError, listing, warn
from connote.io.tables import Row, is_number
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.exports.answers import Answer, rating_in, records_of, without
from connote.judgments.readers.questions import by_wording, pair_in
from connote.judgments.readers.rows import header_at

_QUALTRICS_OWN = re.compile(
    r"startdate|enddate|status|ipaddress|progress|duration.*|finished|recorded.*|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|v\d+|.*_(click|submit).*"
    r"|.*(first|last) click|.*page submit|.*click count|.*_do(_.*)?|q_.*"
)
_OF_SIMILARITY = re.compile(r"(?i)simil|alike|related|hnlich|sembl|gelijk")
_OF_DISTANCE = re.compile(r"(?i)how (dissimilar|different|unrelated|distant|far)")
_NO_RESPONDENT = "1|2|8|9|12|17|.*(preview|test|spam).*"


def _pairs_asked(
    texts: dict[str, str], path: Path, coding: ReadingOptions
) -> dict[str, tuple[str, ...]]:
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


def read_survey(rows: list[Row], at: int, path: Path, coding: ReadingOptions) -> Iterable[Answer]:
    """Answers about pairs, or else about single items under each feature's question."""
    names, qualtrics = rows[at].cells, is_qualtrics(rows, at)
    records = records_of([rows[at], *rows[first_answer(rows) :]], 0)
    records = without(records, "status", _NO_RESPONDENT, "a preview or spam", path)
    asked = {
        name: text
        for name, text in zip(names, rows[at + qualtrics].cells, strict=True)
        if name and not columns.names_rater(name)
        if not (qualtrics and _QUALTRICS_OWN.fullmatch(name.casefold()))
        if (coding.column or "").casefold() in f"{name} {text}".casefold()
    }
    texts = {n: t for n, t in asked.items() if any(is_number(rating_in(r[n])) for _, r in records)}
    pairs = {} if coding.kind == "features" else _pairs_asked(texts, path, coding)
    questions = {name: (pair, "") for name, pair in pairs.items()}
    if len(questions) < 3 and coding.kind != "similarity":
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
            yield Answer(line, f"line {line}", items, rating_in(record[name]), feature)


def _has_import_ids(rows: list[Row], at: int) -> bool:
    return any("ImportId" in cell for row in rows[at + 2 : at + 3] for cell in row.cells)


def first_answer(rows: list[Row]) -> int:
    """The first row below the header, which in Qualtrics's files has two or three rows."""
    at = header_at(rows)
    if not is_qualtrics(rows, at):
        return at + 1
    return at + 2 + _has_import_ids(rows, at)


def is_qualtrics(rows: list[Row], at: int) -> bool:
    """The row of ImportIds is absent from old exports, and from those to Excel."""
    known = {"responseid", "startdate"} <= {
        cell.casefold() for row in rows[at : at + 2] for cell in row.cells
    }
    worded = known and len(rows) > at + 1 and not any(map(is_number, rows[at + 1].cells))
    return worded or _has_import_ids(rows, at)
