"""Files with a pair of items on each row. A column that is chosen by guess is named in a note."""

from dataclasses import dataclass, field, replace

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Table, number, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.rows import warn_of_mixing


@dataclass(frozen=True)
class Answers:
    """The ratings in one file, one entry for each. `labels` names ids that are no words."""

    first: list[str]
    second: list[str]
    values: Floats
    raters: list[str] | None = None
    labels: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    source: str = ""
    layout: str = "a matrix"


def names_pairs(table: Table) -> bool:
    """Whether the header names two columns of items."""
    return len(table.columns(roles.PAIR_ITEM)) == 2


def read_pairs(table: Table, options: ReadingOptions) -> Answers:
    """Read two columns of items and the ratings: one column, one for each rater, or long."""
    table, headed = _under_header(table)
    names, body = table.header, table.body
    others = [i for i, name in enumerate(names) if not roles.RATER.fits(name)]
    scores = table.having(roles.RATING, others)
    numeric = columns.numeric_columns(table, others)
    if len(items := table.columns(roles.PAIR_ITEM)) != 2:
        text = [i for i in others if i not in numeric + scores and any(table.cells(i))]
        items = sorted(sorted(text, key=lambda i: -len(set(table.cells(i))))[:2])
        if len(text) > 2:
            warn(
                f"{table}: took the columns {listing(table.names_of(items))} as the items. If "
                "that is wrong, name the right ones with `item_columns`."
            )
    numeric = [i for i in numeric if i not in items]
    if len(items) < 2 or not (numeric or scores):
        raise ConnoteError(
            f"{table.at(body[0])}: expected two words and a rating on each row, or a square matrix "
            f"with labels, but found: {listing(body[0].cells, 6)}. If the file holds no "
            "similarities, pass `kind='categories'`, choice, features or brain."
        )
    if options.column is None:
        rated = _rating_columns(table, numeric, scores, headed)
    else:
        rated = [columns.column_called(table, options.column, numeric)]
    if not options.distance and rated[0] in table.columns(roles.DISTANCE):
        warn(f"{table}: took the column {names[rated[0]]!r} as distances, and reversed it.")
        options = replace(options, distance=True)
    columns.check_words(table, items)
    values = options.apply(columns.ratings_in(table, rated), table)
    layout = f"pairs in the columns {listing(table.names_of(items))}, rated in "
    layout += listing(table.names_of(rated), 3)
    if (rater := columns.rater_column(table)) is None:
        if blank := int(np.isnan(values).all(axis=1).sum()):
            warn(f"{table}: left out {counted(blank, 'row')} with no rating.")
        raters = table.names_of(rated) * len(body) if rated[1:] else None
    else:
        rest = sorted({*others} - {*items, *rated, *table.columns(roles.BOOKKEEPING)})
        keys = [(row.cells[rater], frozenset(row.cells[i] for i in items)) for row in body]
        cells = [[row.cells[i] for i in rest] for row in body]
        warn_of_mixing(table.names_of(rest), cells, keys, table)
        raters = [who for who in table.cells(rater) for _ in rated]
        layout += f" by {names[rater]}"
    first, second = ([word for word in table.cells(i) for _ in rated] for i in items)
    return Answers(first, second, values.ravel(), raters, layout=layout)


def _under_header(table: Table) -> tuple[Table, bool]:
    """The table under its header, and whether it has one. If not, its columns are numbered."""
    last = len(table.rows) - 1
    table = table.below_titles(2, within=last + 1)
    if table.rows[table.header_row].filled < 2:  # it is all titles
        table = table.under(last)
    top, headed = table.header, table
    if not top[-1] and top[0] and all(r.cells[-1] and r.cells[0].isdecimal() for r in table.body):
        top = ["", *top[:-1]]  # R writes row numbers, and no header for them
        headed = table.with_header(top)
    numeric = columns.numeric_columns(table, range(len(top)))
    if table.body and (any(number(top[i]) is None for i in numeric) or names_pairs(headed)):
        return headed, True
    numbers = (str(i + 1) for i in range(len(top)))
    return table.under(table.header_row - 1).with_header(numbers), False


def _rating_columns(table: Table, numeric: list[int], scores: list[int], headed: bool) -> list[int]:
    """The column of ratings, or one for each rater. `scores` are those headed as ratings."""
    names = table.header
    choices = table.names_of(numeric)
    # A column that is headed as the ratings is the ratings, even if it holds no numbers.
    if len(named := [i for i in scores if i in numeric] or scores) == 1:
        return named
    left = [i for i in numeric if names[i] and not roles.BOOKKEEPING.fits(names[i])]
    if not scores and len(left) == 1:
        if sum(map(bool, choices)) > 1:
            name = names[left[0]]
            warn(f"{table}: took the column {name!r} as the ratings. If not, pass `column`.")
        return left
    if headed and left and table.having(roles.ONE_RATER, left) == left:
        return left
    raise ConnoteError(
        f"{table}: it is not clear which column of numbers ({listing(choices)}) holds the ratings. "
        "Name it with `column`; or, if each is one rater, head them rater1, rater2 and so on."
    )
