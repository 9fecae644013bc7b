"""Multiple-choice questions, such as TOEFL's synonyms."""

import string
from collections.abc import Iterable
from dataclasses import dataclass

from connote.errors import ConnoteError, listing
from connote.io.tables import Table
from connote.io.tables.roles import ANSWER, OPTION, TARGET
from connote.judgments.kinds import JudgmentKind, OfWords, only_table
from connote.judgments.options import ReadingOptions


@dataclass(frozen=True)
class Choices(OfWords):
    """Questions, as places in `ids`: the target, the right answer, and then the wrong ones."""

    name: str
    ids: list[str]
    questions: list[list[int]]
    credit: str = ""

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "questions": len(self.questions)}


def _holds_choices(table: Table) -> bool:
    """Whether a table's header says that it holds questions."""
    return bool(table.headed_by(TARGET, ANSWER, OPTION))


def _read(name: str, tables: Iterable[Table], _: ReadingOptions, credit: str) -> Choices:
    """Read a target, its options and the answer: a word, a letter, or a number counted from 1.

    With no header, a row is the target, the right answer, and then the wrong ones.
    """
    table = only_table(tables)
    table = table.headed_by(TARGET, ANSWER, OPTION) or table.under(-1)
    target, key, offered = 0, 1, list(range(2, len(table.rows[0].cells)))
    if table.header:
        target, key = table.columns(TARGET)[-1], table.column(ANSWER)
        offered = table.columns(OPTION)
        for columns, role in (([target], "target"), ([key], "answer"), (offered, "option")):
            table.mark(columns, role)
    all_wrong = not table.header or table.names[offered[0]].startswith(("distractor", "foil"))
    places: dict[str, int] = {}
    questions = []
    for row in table.body:
        answer, words = (row.cells + [""])[key], [row.cells[i] for i in offered]
        if not all_wrong:
            if (right := _place_of(answer, words)) is None:
                raise ConnoteError(
                    f"{table.at(row)}: the answer {answer!r} is none of the options "
                    f"({listing(words)}). Give its word, its letter, or its number counted from 1."
                )
            answer = words.pop(right)
        words = [row.cells[target], answer, *filter(None, words)]
        if len(words) < 3 or not all(words):
            raise ConnoteError(
                f"{table.at(row)}: a question needs a target, an answer and at least one other "
                "option. Mend or remove the row."
            )
        questions.append([places.setdefault(word, len(places)) for word in words])
    if not questions:
        raise ConnoteError(f"{table} has a header and no questions. Check the file.")
    return Choices(name, list(places), questions, credit)


def _place_of(answer: str, options: list[str]) -> int | None:
    """Which option an answer names, by its word, its letter or its number."""
    count, wanted = len(options), answer.casefold()
    spellings = options, string.ascii_lowercase[:count], map(str, range(1, count + 1))
    folded = ([name.casefold() for name in spelling] for spelling in spellings)
    return next((names.index(wanted) for names in folded if wanted and wanted in names), None)


KIND = JudgmentKind("choice", Choices, _holds_choices, _read)
