"""Files with a pair of items on each row."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from connote.ground.errors import ConnoteError, counted, listing, suggest, warn
from connote.ground.tables import Row, is_number, number
from connote.human.judgments import Answers, Coding

_ITEM = re.compile(r"(word|item|stim(ulus)?|concept|object|term|w)[ _.-]*[12ab]|first|second")
_RATER = re.compile(r"(rater|participant|subject|subj|worker|annotator|judge|pp)([ _.-]*id)?|pid")
_ONE_RATER = re.compile(r"(rater|participant|subject|subj|judge|pp|[rsp])?[ _.-]*\d+")
_DISTANCES = {"distance", "dissimilarity"}
_SCORES = _DISTANCES | {
    *("similarity", "sim", "relatedness", "score", "rating", "judgment", "judgement", "response"),
    *("human", "mean", "average", "avg", "value", "gold", "simlex999"),
}


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def read_pairs(rows: list[Row], path: Path, coding: Coding) -> Answers:
    """Read two columns of items and the ratings: one column, one for each rater, or long."""
    while len(rows) > 1 and sum(map(bool, rows[0].cells)) < 2:  # a title
        rows = rows[1:]
    width = len(rows[0].cells)
    body = rows[1:] or rows
    numeric = [i for i in range(width) if _mostly_numbers([row.cells[i] for row in body])]
    headed = len(rows) > 1 and (
        any(number(rows[0].cells[i]) is None for i in numeric)
        or sum(bool(_ITEM.fullmatch(cell.casefold())) for cell in rows[0].cells) == 2
    )
    names = rows[0].cells if headed else [str(i + 1) for i in range(width)]
    body = body if headed else rows
    rater = next((i for i in range(width) if _RATER.fullmatch(names[i].casefold())), None)
    items = [i for i in range(width) if _ITEM.fullmatch(names[i].casefold())]
    if len(items) != 2:
        text = [i for i in range(width) if i not in numeric and i != rater]
        items = [i for i in text if any(row.cells[i] for row in body)][:2]
    numeric = [i for i in numeric if i not in items and i != rater]
    if len(items) < 2 or not numeric:
        raise ConnoteError(
            f"{path}, line {body[0].line}: expected two words and a rating on each row, or a "
            f"square matrix with labels, but found: {listing(body[0].cells, 6)}. If the file holds "
            "no similarities, pass --kind categories, choice or brain."
        )
    columns = _rating_columns(names, numeric, max(items), headed, path, coding)
    if not coding.distance and _name_parts(names[columns[0]]) & _DISTANCES:
        warn(f"{path}: took the column {names[columns[0]]!r} as distances, and reversed it.")
        coding = replace(coding, distance=True)
    for row in body:
        _check_row(row, items, columns, path)
    values = coding.apply(np.array([[number(r.cells[i]) for i in columns] for r in body]), path)
    if rater is None and (blank := int(np.isnan(values).all(axis=1).sum())):
        warn(f"{path}: left out {counted(blank, 'row')} with no rating.")
    first, second = ([row.cells[i] for row in body for _ in columns] for i in items)
    raters = None
    if rater is not None or len(columns) > 1:
        raters = [
            row.cells[rater] if rater is not None else str(i) for row in body for i in columns
        ]
    return Answers(first, second, values.ravel(), raters)


def _mostly_numbers(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(number(cell) is None for cell in cells)


def _rating_columns(
    names: list[str], numeric: list[int], last_item: int, headed: bool, path: Path, coding: Coding
) -> list[int]:
    choices = [names[i] for i in numeric]
    if coding.column is not None:
        if named := [i for i in numeric if names[i].casefold() == coding.column.strip().casefold()]:
            return named[:1]
        raise ConnoteError(
            f"{path} has no column of numbers called {coding.column!r}. "
            + suggest(coding.column, choices)
        )
    scores = [i for i in numeric if names[i] and _name_parts(names[i]) <= _SCORES]
    after = [i for i in numeric if i > last_item]
    for candidates in (scores, after, numeric):
        if len(candidates) == 1:
            return candidates
    if headed and after and all(_ONE_RATER.fullmatch(names[i].casefold()) for i in after):
        return after
    raise ConnoteError(
        f"{path} has several columns of numbers ({listing(choices)}). Name the ratings with "
        "--column; or, if each is one rater, head them rater1, rater2 and so on."
    )


def _check_row(row: Row, items: list[int], columns: list[int], path: Path) -> None:
    if not all(row.cells[i] for i in items):
        raise ConnoteError(f"{path}, line {row.line}: a word is missing. Mend or remove the row.")
    for i in columns:
        if number(row.cells[i]) is None:
            raise ConnoteError(
                f"{path}, line {row.line}: the rating {row.cells[i]!r} is not a number. Mend it, "
                "or leave the cell empty."
            )
