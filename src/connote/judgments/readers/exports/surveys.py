"""Exports with a row for each person and a column for each question, as Qualtrics writes."""

import re
from dataclasses import replace

import numpy as np

from connote.errors import ConnoteError, listing, warn
from connote.io.tables import Table, is_number, number, roles
from connote.io.tables.delimited import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design.phases import marks, without
from connote.judgments.readers.design.raters import is_trait
from connote.judgments.readers.design.summaries import summary_rows
from connote.judgments.readers.exports.answers import rating_in
from connote.judgments.readers.headers import check_stated
from connote.judgments.readers.questions import Pairs, by_wording, pair_in

_QUALTRICS_OWN = re.compile(
    r"startdate|enddate|status|ipaddress|progress|duration.*|finished|recorded.*|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|v\d+|.*_(click|submit).*"
    r"|name|emailaddress|.*(first|last) click|.*page submit|.*click count|.*_do(_.*)?"
)
_OF_SIMILARITY = re.compile(r"(?i)simil|alike|related|hnlich|sembl|gelijk")
_OF_DISTANCE = re.compile(r"(?i)how (dissimilar|different|unrelated|distant|far)")
_OF_TRIPLETS = re.compile(
    r"(?i)odd.one|which\b.*\b(more|most|least|less) (similar|like|alike|diff)"
)
_NO_RESPONDENT = re.compile(
    "1|2|8|9|12|17|.*(preview|test|spam|vorschau|aperçu|previa|voorbeeld).*"
)
_PIPED = re.compile(r"\[Field-\d+\]|\$\{lm://")

_Questions = dict[str, tuple[tuple[str, ...], str]]
"""The items that each question is about, and its feature if there is one item, by its place.

Places are text, and stand for questions because several may have one name.
"""


def _rating(cell: str) -> str:
    """The number in an answer, whose label may have lost the line break that stood before it."""
    return rating_in(re.sub(r"(?<=[^\W\d]{3})(?=\d+$)|(?<=^\d)(?=[^\W\d]{3})", " ", cell))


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
    named = {at: pair_in(text) or pair_in(table.header[int(at)]) for at, text in texts.items()}
    named = {at: pair for at, pair in named.items() if pair}
    return named if len({pair[0] for pair in named.values()}) > 1 else {}


def _single_items(texts: dict[str, str], table: Table) -> _Questions:
    """Each question's item: in a loop, before the question; in a matrix, after it."""
    questions: _Questions = {}
    for at, text in texts.items():
        name = table.header[int(at)]
        if (loop := re.fullmatch(r"\d+_(.+)", name)) and " - " in text:
            item, _, rest = text.partition(" - ")
            row = (
                rest.rpartition(" - ")[2] if re.search(r"_\d+$", loop[1]) and " - " in rest else ""
            )
            questions[at] = (item,), row or loop[1]
        elif match := re.fullmatch(r"(?s).* - (.+)", text):
            questions[at] = (match[1],), re.sub(r"_\d+$", "", name)
    return questions


def _questions(texts: dict[str, str], table: Table, options: ReadingOptions) -> _Questions:
    """What the questions are about: pairs, or else single items."""
    if (
        len(triplets := [text for text in texts.values() if _OF_TRIPLETS.search(text)])
        > len(texts) / 2
    ):
        raise ConnoteError(
            f"{table} asks for choices ({triplets[0][:80]!r}), and a survey's export does not say "
            "which item each number stands for. Give each answer a row, with the columns "
            "participant, item1, item2, item3 and choice."
        )
    loops = {name: text.rpartition(" - ")[0] for name, text in texts.items() if _PIPED.search(text)}
    looped = {name: pair for name, value in loops.items() if (pair := pair_in(value))}
    if len(looped) < len(loops) / 2 and any("Field-2" in text for text in texts.values()):
        raise ConnoteError(
            f"{table}: its questions show two fields of a loop, of which the export names only the "
            "first. Put both items in the first field, as in otter_seal, and export it again."
        )
    is_looped = len(looped) > len(texts) / 2
    if options.kind == "features" or (len(loops) > len(texts) / 2 and not is_looped):
        pairs: Pairs = {}
    else:
        worded = {
            n: f"{texts[n].rpartition(' - ')[2]} - {' | '.join(p)}" for n, p in looped.items()
        }
        pairs = _pairs_asked(worded if is_looped else texts, table, options)
    if len(pairs) < 3 and options.kind != "similarity":
        return _single_items(texts, table)
    return {name: (pair, "") for name, pair in pairs.items()}


def _respondents(table: Table) -> Table:
    """The rows of those who answered in earnest. A note counts any who did not finish."""
    people = table.with_body(table.body[question_rows(table) :])
    people = people.keeping(lambda row: row.cells != table.header, "of headers", routine=True)
    for at in table.columns(roles.RESPONSE_STATUS):
        if table.account.roles.get(table.header[at]) != "where":
            people = without(people, at, _NO_RESPONDENT.fullmatch, "a preview or spam")
    for at in people.columns(roles.Role("finished")):
        done = [cell for cell in people.cells(at) if cell.casefold() in ("1", "true")]
        if done and (unfinished := len(people.body) - len(done)):
            table.account.notes.append(
                f"kept the answers of {unfinished:,} who did not finish. To leave those out, pass "
                f"`where='{table.header[at]}={done[0]}'`."
            )
    return people


def _without_practice(questions: _Questions, table: Table) -> _Questions:
    """Less the few questions that are named as practice or as a check, and not for their items."""
    marked = {}
    for at, (items, _) in questions.items():
        name = table.header[int(at)]
        if what := marks(re.sub("|".join(map(re.escape, items)), " ", name, flags=re.I)):
            marked[at] = what
    if not marked or 2 * len(marked) > len(questions) or "rating" in table.stated:
        return questions
    table.mark(map(int, marked), "not used: practice or a check")
    table.account.notes.append(
        f"left out {listing(table.names_of(map(int, marked)))}, named as "
        f"{' or '.join(dict.fromkeys(marked.values()))}. If they count, rename them."
    )
    return {at: question for at, question in questions.items() if at not in marked}


def _without_summaries(people: Table, asked: list[int]) -> Table:
    """Less the means and spreads below the people's rows."""
    values = np.array([[number(_rating(r.cells[at])) for at in asked] for r in people.body], float)
    labels = [
        [row.cells[0], *(row.cells[at] for at in people.columns(roles.RATER))]
        for row in people.body
    ]
    lines = {people.body[i].line for i in summary_rows(labels, values)}
    return people.keeping(lambda row: row.line not in lines, "with a summary of those above")


def read_survey(table: Table, options: ReadingOptions) -> Table:
    """Answers about pairs, or else about single items under each feature's question."""
    check_stated(table)
    qualtrics, people, raters = is_qualtrics(table), _respondents(table), table.stated_as("rater")
    unnumbered = [re.sub(r"^[A-Za-z]*\d+[_.]", "", name) for name in table.header]
    wordings = table.body[0].cells if qualtrics else unnumbered
    own = roles.RATER.columns(table.header) + [
        at
        for at, name in enumerate(table.names)
        if not name
        or (qualtrics and _QUALTRICS_OWN.fullmatch(name))
        or (qualtrics and name.startswith("q_") and wordings[at].casefold() == name)
    ]
    stated = table.names_of(table.stated_as("rating"))
    asked = [at for at, name in enumerate(table.header) if name in stated]
    asked = [
        at
        for at in asked or (at for at in table.free if at not in own)
        if (options.column or "").casefold() in f"{table.header[at]} {wordings[at]}".casefold()
    ]
    rated = (at for at in asked if any(is_number(_rating(c)) for c in people.cells(at)))
    questions = _questions({str(at): wordings[at] for at in rated}, table, options)
    if not questions:
        raise ConnoteError(
            f"{table}: no question both names its items and has numbers as answers. Name each like "
            "otter_seal, and export numeric values, not choice text."
        )
    others = [at for at in asked if str(at) not in questions]
    questions = _without_practice(questions, table)
    table.mark(map(int, questions), "a question's ratings")
    table.mark(raters, "rater")
    people = people if qualtrics else _without_summaries(people, [*map(int, questions)])
    needless = (roles.IDENTIFIER, roles.TIMING)
    others = [at for at in others if not any(role.fits(table.header[at]) for role in needless)]
    if passed := table.names_of(at for at in others if qualtrics or not is_trait(people, at)):
        table.account.notes.append(f"passed over {listing(passed)}, which are no ratings of items.")
    of_pairs = len(next(iter(questions.values()))[0]) == 2
    body = []
    for row in people.body:
        who = row.cells[raters[0]] if raters else f"line {row.line}"
        for place, (items, feature) in questions.items():
            if rating := _rating(row.cells[int(place)]):
                body.append(Row(row.line, [who, *items, *([] if of_pairs else [feature]), rating]))
    header = ["participant", *(["word1", "word2"] if of_pairs else ["item", "feature"]), "rating"]
    return replace(table.with_header(header).with_body(body), stated={})


def with_names_of_old(table: Table) -> Table:
    """An old Qualtrics export, with its columns V1 to V10 named as its second row names them."""
    if "v1" not in table.names or not is_qualtrics(table):
        return table
    both = zip(table.header, table.body[0].cells, strict=True)
    return table.with_header(
        text if re.fullmatch(r"[Vv]\d+", name) else name for name, text in both
    )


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
