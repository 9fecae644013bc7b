"""What a column of a table of judgments holds, by its header and its cells."""

import re
from collections.abc import Sequence
from pathlib import Path

from connote.errors import ConnoteError, suggest
from connote.io.tables import Row, is_number, number

ONE_RATER = re.compile(r"(rater|participant|subject|subj|sub|judge|pp|vp|[rsp])?[ _.-]*\d+")
OF_TRIALS = {"word", "item", "stimulus", "pair"}
"""The names of a column that holds all of a trial's items."""

_ITEM = re.compile(
    r"(word|wort|item|stim(ulus)?|concept|object|term|var|w)[ _.-]*([12ab]|left|right)"
    r"|(first|second|left|right)([ _.-]*(word|item|stim(ulus)?))?"
)
_RATERS = {
    *("vp", "versuchsperson", "proband", "teilnehmer"),
    *("rater", "participant", "subject", "subj", "sub", "worker", "annotator", "judge", "pp"),
    *("pid", "respondent", "workerid", "responseid", "participantid", "subjectid", "raterid"),
}
_DISTANCES = {"distance", "dist", "dissimilarity", "dissim"}
_SCORES = _DISTANCES | {
    *("ähnlichkeit", "bewertung"),
    *("similarity", "sim", "relatedness", "score", "rating", "judgment", "judgement", "response"),
    *("human", "mean", "average", "avg", "value", "gold", "simlex999", "slider", "resp", "answer"),
}
_BOOKKEEPING = {"rt", "time", "duration", "trial", "block", "index", "order", "id", "unnamed", "sd"}


def _parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def item_columns(names: Sequence[str]) -> list[int]:
    """The columns that are headed as one of a pair's items."""
    return [i for i, name in enumerate(names) if _ITEM.fullmatch(name.casefold())]


def names_rater(name: str) -> bool:
    """Whether a column says who answered, rather than holding one person's answers."""
    return bool(_parts(name) & _RATERS and not ONE_RATER.fullmatch(name.lower()))


def names_rating(name: str) -> bool:
    """Whether a column is headed as the ratings."""
    return bool(name) and _parts(name) <= _SCORES


def names_distance(name: str) -> bool:
    """Whether a column is headed as distances."""
    return bool(_parts(name) & _DISTANCES)


def is_bookkeeping(name: str) -> bool:
    """Whether a column of numbers is a time, a count or their like."""
    return bool(_parts(name) & _BOOKKEEPING)


def rater_column(names: Sequence[str], cells: Sequence[Sequence[str]]) -> int | None:
    """Of the columns that say who answered, the one that tells the most people apart."""
    who = (i for i, name in enumerate(names) if names_rater(name))
    return max(who, key=lambda i: len(set(cells[i])), default=None)


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether a column has numbers, and no more text than numbers."""
    found = sum(map(is_number, cells))
    return found > 0 and found >= sum(number(cell) is None for cell in cells)


def column_called(wanted: str, names: Sequence[str], numeric: Sequence[int], path: Path) -> int:
    """The column that `--column` names."""
    folded = str(wanted).strip().casefold()
    for i, name in enumerate(names):
        if name.casefold() == folded:
            return i
    choices = suggest(folded, (names[i] for i in numeric))
    raise ConnoteError(f"{path} has no column {wanted!r}. {choices}")


def check_row(row: Row, words: Sequence[int], path: Path) -> None:
    """Refuse a row that lacks one of its words."""
    if not all(row.cells[i] for i in words):
        raise ConnoteError(f"{path}, line {row.line}: a word is missing. Mend or remove the row.")


def numbers(row: Row, columns: Sequence[int], path: Path) -> list[float | None]:
    """Some cells as ratings, with NaN for blanks."""
    values = [number(row.cells[i]) for i in columns]
    if None in values:
        raise ConnoteError(
            f"{path}, line {row.line}: the rating {row.cells[columns[values.index(None)]]!r} is "
            "not a number. Mend it, or leave the cell empty; from a survey, export numeric values."
        )
    return values
