"""Files with a pair of items on each row. A column that is chosen by guess is named in a note."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Row, check_commas, number
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.rows import warn_of_mixing


@dataclass(frozen=True)
class Answers:
    """The ratings in one file, one entry for each. `labels` names ids that are no words."""

    first: list[str]
    second: list[str]
    values: NDArray[np.float64]
    raters: list[str] | None = None
    labels: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    source: str = ""
    layout: str = "a matrix"


def holds_pairs(rows: list[Row]) -> bool:
    """Whether a header names two columns of items."""
    return any(len(columns.item_columns(row.cells)) == 2 for row in rows[:4])


def read_pairs(rows: list[Row], path: Path, coding: ReadingOptions) -> Answers:
    """Read two columns of items and the ratings: one column, one for each rater, or long."""
    header, body = _split(rows)
    names = header or [str(i + 1) for i in range(len(body[0].cells))]
    cells = list(zip(*(row.cells for row in body), strict=True))
    others = [i for i, name in enumerate(names) if not columns.names_rater(name)]
    scores = [i for i in others if columns.names_rating(names[i])]
    numeric = [i for i in others if columns.mostly_numbers(cells[i])]
    if len(items := columns.item_columns(names)) != 2:
        text = [i for i in others if i not in numeric + scores and any(cells[i])]
        items = sorted(sorted(text, key=lambda i: -len(set(cells[i])))[:2])
        if len(text) > 2:
            warn(
                f"{path}: took the columns {listing(names[i] for i in items)} as the items. If "
                "that is wrong, name the right ones with --item-columns."
            )
    numeric = [i for i in numeric if i not in items]
    if len(items) < 2 or not (numeric or scores):
        raise ConnoteError(
            f"{path}, line {body[0].line}: expected two words and a rating on each row, or a "
            f"square matrix with labels, but found: {listing(body[0].cells, 6)}. If the file holds "
            "no similarities, pass --kind categories, choice, features or brain."
        )
    rated = _rating_columns(names, numeric, scores, bool(header), path, coding)
    if not coding.distance and columns.names_distance(names[rated[0]]):
        warn(f"{path}: took the column {names[rated[0]]!r} as distances, and reversed it.")
        coding = replace(coding, distance=True)
    for row in body:
        columns.check_row(row, items, path)
    values = np.array([columns.numbers(row, rated, path) for row in body])
    check_commas([Row(row.line, [row.cells[i] for i in rated]) for row in body], path)
    values = coding.apply(values, path)
    rater = columns.rater_column(names, cells)
    if rater is None and (blank := int(np.isnan(values).all(axis=1).sum())):
        warn(f"{path}: left out {counted(blank, 'row')} with no rating.")
    if rater is not None:
        rest = [
            i for i in others if i not in items + rated and not columns.is_bookkeeping(names[i])
        ]
        keys = [(row.cells[rater], frozenset(row.cells[i] for i in items)) for row in body]
        warn_of_mixing(
            [names[i] for i in rest], [[r.cells[i] for i in rest] for r in body], keys, path
        )
    first, second = ([word for word in cells[i] for _ in rated] for i in items)
    raters = None
    if rater is not None or len(rated) > 1:
        raters = [names[i] if rater is None else row.cells[rater] for row in body for i in rated]
    layout = f"pairs in the columns {listing(names[i] for i in items)}, rated in "
    layout += listing((names[i] for i in rated), 3) + (
        "" if rater is None else f" by {names[rater]}"
    )
    return Answers(first, second, values.ravel(), raters, layout=layout)


def _split(rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows below it."""
    while len(rows) > 1 and sum(map(bool, rows[0].cells)) < 2:  # a title
        rows = rows[1:]
    top, body = rows[0].cells, rows[1:]
    if not body:
        return None, rows
    if not top[-1] and top[0] and all(row.cells[-1] and row.cells[0].isdecimal() for row in body):
        top = ["", *top[:-1]]  # R writes row numbers, and no header for them
    numeric = [i for i in range(len(top)) if columns.mostly_numbers([row.cells[i] for row in body])]
    headed = any(number(top[i]) is None for i in numeric) or len(columns.item_columns(top)) == 2
    return (top, body) if headed else (None, rows)


def _rating_columns(
    names: list[str],
    numeric: list[int],
    scores: list[int],
    headed: bool,
    path: Path,
    coding: ReadingOptions,
) -> list[int]:
    choices = [names[i] for i in numeric]
    if coding.column is not None:
        return [columns.column_called(coding.column, names, numeric, path)]
    # A column that is headed as the ratings is the ratings, even if it holds no numbers.
    if len(named := [i for i in scores if i in numeric] or scores) == 1:
        return named
    left = [i for i in numeric if names[i] and not columns.is_bookkeeping(names[i])]
    if not scores and len(left) == 1:
        if sum(map(bool, choices)) > 1:
            warn(
                f"{path}: took the column {names[left[0]]!r} as the ratings. If not, pass --column."
            )
        return left
    if headed and left and all(columns.ONE_RATER.fullmatch(names[i].casefold()) for i in left):
        return left
    raise ConnoteError(
        f"{path}: it is not clear which column of numbers ({listing(choices)}) holds the ratings. "
        "Name it with --column; or, if each is one rater, head them rater1, rater2 and so on."
    )
