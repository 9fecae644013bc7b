"""Exports with a row for each person and a column for each question, as Qualtrics writes."""

import re
from collections.abc import Iterable

from connote.errors import ConnoteError, listing, warn
from connote.io.tables import Table, is_number, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.exports.answers import Answer, rating_in, records_of
from connote.judgments.readers.questions import Pairs, by_wording, pair_in
from connote.judgments.readers.rows import without

_QUALTRICS_OWN = re.compile(
    r"startdate|enddate|status|ipaddress|progress|duration.*|finished|recorded.*|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|v\d+|.*_(click|submit).*"
    r"|.*(first|last) click|.*page submit|.*click count|.*_do(_.*)?|q_.*"
)
_OF_SIMILARITY = re.compile(r"(?i)simil|alike|related|hnlich|sembl|gelijk")
_OF_DISTANCE = re.compile(r"(?i)how (dissimilar|different|unrelated|distant|far)")
_NO_RESPONDENT = re.compile("1|2|8|9|12|17|.*(preview|test|spam).*")


def _pairs_asked(texts: dict[str, str], table: Table, options: ReadingOptions) -> Pairs:
    """The pair that each question is about; nothing, if they are about single items."""
    wordings = by_wording(texts)
    for wording, pairs in wordings.items():
        firsts, seconds = ({pair[i] for pair in pairs.values()} for i in (0, 1))
        crossed = not firsts & seconds and len(firsts) * len(seconds) == len(pairs)
        if crossed and wording.endswith(" - …") and not _OF_SIMILARITY.search(wording):
            return {}
    worded = {name: pair for pairs in wordings.values() for name, pair in pairs.items()}
    asked = [{frozenset(pair) for pair in pairs.values()} for pairs in wordings.values()]
    if sum(map(len, asked)) > len(set().union(*asked)):
        raise ConnoteError(
            f"{table} asks about the same pairs in several ways: {listing(map(repr, wordings), 4)}."
            " Pass `column` with some words of the question that you want."
        )
    if not options.distance and any(_OF_DISTANCE.search(wording) for wording in wordings):
        remedy = "If higher is less alike, pass `distance=True`."
        warn(f"{table.name} asks how unlike things are. {remedy}")
    if worded:
        return worded
    named = {name: pair for name, text in texts.items() if (pair := pair_in(text) or pair_in(name))}
    return named if len({pair[0] for pair in named.values()}) > 1 else {}


def read_survey(table: Table, options: ReadingOptions) -> Iterable[Answer]:
    """Answers about pairs, or else about single items under each feature's question."""
    qualtrics = is_qualtrics(table)
    people = table.with_body(table.body[question_rows(table) :])
    for at in table.columns(roles.RESPONSE_STATUS):
        people = without(people, at, _NO_RESPONDENT.fullmatch, "a preview or spam")
    records = records_of(people)
    wordings = table.body[0].cells if qualtrics else table.header
    asked = {
        name: text
        for name, text in zip(table.header, wordings, strict=True)
        if name and not roles.RATER.fits(name)
        if not (qualtrics and _QUALTRICS_OWN.fullmatch(name.casefold()))
        if (options.column or "").casefold() in f"{name} {text}".casefold()
    }
    texts = {n: t for n, t in asked.items() if any(is_number(rating_in(r[n])) for _, r in records)}
    pairs = {} if options.kind == "features" else _pairs_asked(texts, table, options)
    questions = {name: (pair, "") for name, pair in pairs.items()}
    if len(questions) < 3 and options.kind != "similarity":
        single = ((name, re.fullmatch(r"(?s).* - (.+)", text)) for name, text in texts.items())
        questions = {n: ((match[1],), re.sub(r"_\d+$", "", n)) for n, match in single if match}
    if not questions:
        raise ConnoteError(
            f"{table}: no question both names its items and has numbers as answers. Name each like "
            "otter_seal, and export numeric values, not choice text."
        )
    if passed := [name for name in asked if name not in questions]:
        warn(f"{table.name}: passed over {listing(passed)}, which are no ratings of items.")
    for line, record in records:
        for name, (items, feature) in questions.items():
            yield Answer(line, f"line {line}", items, rating_in(record[name]), feature)


def _has_import_ids(table: Table) -> bool:
    """Whether Qualtrics's row of ImportIds follows that of the questions' texts."""
    return any("ImportId" in cell for row in table.body[1:2] for cell in row.cells)


def question_rows(table: Table) -> int:
    """How many rows below the header describe the questions, as one or two do for Qualtrics."""
    return is_qualtrics(table) + _has_import_ids(table)


def is_qualtrics(table: Table) -> bool:
    """Whether Qualtrics wrote a table. Old exports, and those to Excel, have no ImportIds."""
    texts = table.body[0].cells if table.body else []
    known = {"responseid", "startdate"} <= {*table.names, *map(str.casefold, texts)}
    return (known and bool(texts) and not any(map(is_number, texts))) or _has_import_ids(table)
