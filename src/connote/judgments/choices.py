"""Multiple-choice questions, such as TOEFL's synonyms."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from connote.errors import ConnoteError, listing
from connote.io.tables import Row, Table
from connote.judgments.kinds import JudgmentKind, only_table
from connote.judgments.options import ReadingOptions

_TARGET = re.compile(r"target|question|word|stem|prompt|cue")
_ANSWER = re.compile(r"answer|correct|key|synonym|correct[ _]answer")
_OPTION = re.compile(r"(choice|option|alternative|distractor|foil|candidate)[ _.-]*\w?\d?|[a-h]")


@dataclass(frozen=True)
class Choices:
    """Questions, as places in `ids`: the target, the right answer, and then the wrong ones."""

    name: str
    ids: list[str]
    questions: list[list[int]]
    credit: str = ""

    @property
    def labels(self) -> list[str]:
        """The items' words."""
        return self.ids

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "questions": len(self.questions)}


def _header(rows: list[Row]) -> tuple[int, int, int, list[int]] | None:
    """The header's row, and its columns of targets, answers and options."""
    for at, row in enumerate(rows[:4]):
        targets, answers, options = (
            [i for i, cell in enumerate(row.cells) if pattern.fullmatch(cell.casefold())]
            for pattern in (_TARGET, _ANSWER, _OPTION)
        )
        if targets and answers and options:
            return at, targets[-1], answers[0], options
    return None


def holds_choices(rows: list[Row]) -> bool:
    """Whether a table's header says that it holds questions."""
    return _header(rows) is not None


def read_choices(name: str, rows: list[Row], path: Path, credit: str) -> Choices:
    """Read a target, its options and the answer: a word, a letter, or a number counted from 1.

    With no header, a row is the target, the right answer, and then the wrong ones.
    """
    header = _header(rows)
    at, target, answer, options = header or (-1, 0, 1, list(range(2, len(rows[0].cells))))
    all_wrong = not header or re.match("distractor|foil", rows[at].cells[options[0]].casefold())
    places: dict[str, int] = {}
    questions = []
    for row in rows[at + 1 :]:
        given, words = (row.cells + [""])[answer], [row.cells[i] for i in options]
        if not all_wrong:
            given = words.pop(_chosen(given, words, row, path))
        words = [row.cells[target], given, *filter(None, words)]
        if len(words) < 3 or not all(words):
            raise ConnoteError(
                f"{path}, line {row.line}: a question needs a target, an answer and at least one "
                "other option. Mend or remove the row."
            )
        questions.append([places.setdefault(word, len(places)) for word in words])
    if not questions:
        raise ConnoteError(f"{path} has a header and no questions. Check the file.")
    return Choices(name, list(places), questions, credit)


def _chosen(answer: str, options: list[str], row: Row, path: Path) -> int:
    count = len(options)
    spellings = options, string.ascii_lowercase[:count], map(str, range(1, count + 1))
    for names in ([name.casefold() for name in spelling] for spelling in spellings):
        if answer and answer.casefold() in names:
            return names.index(answer.casefold())
    raise ConnoteError(
        f"{path}, line {row.line}: the answer {answer!r} is none of the options "
        f"({listing(options)}). Give its word, its letter, or its number counted from 1."
    )


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> Choices:
    table = only_table(tables)
    return read_choices(name, table.rows, Path(str(table)), credit)


KIND = JudgmentKind("choice", Choices, lambda table: holds_choices(table.rows), _read)
