"""Matrices with labels across and down, among other things: remarks, means, and more matrices."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import product

from connote.errors import counted, listing
from connote.io.tables import Table, is_number, number, roles
from connote.io.tables.delimited import Row
from connote.judgments.readers.rows import SUMMARY

_FEWEST_ITEMS, _MOST_TITLES, _MOST_ROWS = 3, 6, 500


@lru_cache(1 << 14)
def key(label: str) -> str:
    """A label's letters and digits in lower case, which R's sea.lion shares with sea lion."""
    return re.sub(r"[\W_]+", "", label.casefold()) or label


def _is_matrix(table: Table, side: int) -> bool:
    """Whether most labels in one column are in the header too, over numbers."""
    across = {key(name) for name in table.header[side + 1 :] if number(name) is None}
    rows = table.body
    down = {key(row.cells[side]) for row in rows if any(map(is_number, row.cells[side + 1 :]))}
    down |= across & {key(row.cells[side]) for row in rows}
    both = across & down
    shared = [at for at in range(side + 1, len(table.header)) if key(table.header[at]) in both]
    if len(shared) < _FEWEST_ITEMS or 2 * len(both) <= max(len(down), len(across) - 4):
        return False
    cells = [row.cells[at] for row, at in product(rows[:50], shared[:50])]
    return sum(map(is_number, cells)) > sum(number(cell) is None for cell in cells)


def _located(table: Table) -> tuple[Table, int] | None:
    """The table under its row of labels, and the column that has those labels too."""
    width = len(table.rows[0].cells)
    first = replace(table, rows=table.rows[: _MOST_ROWS + 2 * width])
    sides = table.stated_as("item") or range(min(5, width - _FEWEST_ITEMS))
    for side, at in product(sides, range(min(_MOST_TITLES, len(table.rows)))):
        header = (top := first.under(at)).header
        if not header[-1] and side == 0 and key(header[0]) in map(key, top.cells(0)):
            header = ["", *header[:-1]]  # R writes no corner cell
        if _is_matrix(top.with_header(header), side):
            return table.under(at).with_header(header), side
    return None


def _blocks(table: Table, side: int, rater: int | None) -> list[Table]:
    """A table for each matrix: that of each rater, below each header, or until a label recurs."""
    labels = {key(name) for name in table.header[side + 1 :] if number(name) is None}
    sections = [(table.header, list[Row]())]
    for row in table.body:
        words = {key(cell) for cell in set(row.cells[side + 1 :]) if cell and not is_number(cell)}
        if 2 * len(labels & words) > len(labels):
            sections.append((row.cells, []))
        else:
            sections[-1][1].append(row)
    blocks: list[Table] = []
    for header, body in sections:
        groups: dict[str, list[Row]] = defaultdict(list)
        who, seen, titles = "", set[str](), 0
        times = Counter(key(row.cells[side]) for row in body)
        recurs = 2 * sum(times[label] > 1 for label in labels) > len(labels)
        for row in body:
            label = key(row.cells[side])
            if label not in labels and not any(map(is_number, row.cells[side + 1 :])):
                titles += row.filled == 1 and not _is_lone_label(row, body, side)
                if row.filled == 1 and not _is_lone_label(row, body, side):
                    continue
            if rater is not None:
                who = row.cells[rater] or who
            elif recurs and label in seen:
                who, seen = f"{len(groups) + 1}", set()
            seen.add(label)
            groups[who].append(row)
        table.account.leave_out(titles, "with a title or a remark", routine=True)
        for who, rows in groups.items():
            part = who if rater is not None else f"matrix {len(blocks) + 1}"
            blocks.append(replace(table.with_header(header).with_body(rows), part=part))
    return blocks if blocks[1:] else [replace(block, part=table.part) for block in blocks]


def _is_lone_label(row: Row, body: list[Row], side: int) -> bool:
    """Whether a row is an item's with no cells and no column, as a triangle's first may be."""
    return row is body[0] and bool(row.cells[side]) and len(row.cells[side].split()) < 4


def _rater_column(table: Table, side: int) -> int | None:
    """The column that tells several matrices apart, if one does."""
    if "rater" in table.stated:
        return next(iter(table.stated_as("rater")), None)
    labels = [key(cell) for cell in table.cells(side)]
    across = set(labels)
    for at in (*table.columns(roles.RATER), *range(len(table.header))):
        cells, who = table.cells(at), ""
        if at == side or key(table.header[at]) in across - {""}:
            continue
        filled = [who := cell or who for cell in cells]
        few = 1 < len(set(filled)) <= len(cells) / _FEWEST_ITEMS
        if few and len(set(zip(filled, labels, strict=True))) == len(labels) > len(across):
            return at
    return None


def _bare(block: Table, side: int, rater: int | None) -> Table:
    """One matrix with nothing but its labels and its cells."""
    down, across = (
        {key(cell) for cell in block.cells(side)},
        set(map(key, block.header[side + 1 :])),
    )

    def is_cell(at: int) -> bool:
        name, cells = block.header[at], block.cells(at)
        if name and key(name) in down:
            return not SUMMARY.fullmatch(name)
        is_fact = SUMMARY.fullmatch(name) or roles.BOOKKEEPING.fits(name)
        has_text = sum(number(cell) is None for cell in cells) > 1
        return any(map(is_number, cells)) and not is_fact and not has_text

    kept = [at for at in range(side + 1, len(block.header)) if at != rater and is_cell(at)]
    others = [at for at in range(len(block.header)) if at not in (side, rater, *kept)]
    block.mark(others, "not used")
    block.mark([side], "item")
    block.mark(kept, "an item's ratings")
    if passed := [block.header[at] for at in others if at > side and any(block.cells(at))]:
        block.account.notes.append(f"passed over {listing(passed)}, beside the matrix.")
    block = block.with_columns([side, *kept])
    block = block.keeping(
        lambda row: row.filled and not SUMMARY.fullmatch(row.cells[0]), "below the matrix"
    )
    block = block.keeping(
        lambda row: key(row.cells[0]) in across or row.filled > 1 or row is block.body[0],
        "with a title or a remark",
        routine=True,
    )
    spelt = {key(label): label for label in block.cells(0)}
    if len(spelt) == len(block.body):
        block = block.with_header(
            [block.header[0], *(spelt.get(key(n), n) for n in block.header[1:])]
        )
    return block.with_body(_without_marked_diagonal(row, block.header) for row in block.body)


def _without_marked_diagonal(row: Row, header: list[str]) -> Row:
    """A row with nothing where a mark, such as x, stands for an item with itself."""
    if (
        row.cells[0] not in header[1:]
        or number(row.cells[at := header.index(row.cells[0], 1)]) is not None
    ):
        return row
    return Row(row.line, [*row.cells[:at], "", *row.cells[at + 1 :]])


def labelled_matrices(table: Table) -> list[Table]:
    """Each labelled matrix in a table, alone and with its labels in the first row and column."""
    if not (located := _located(table)):
        return []
    table, side = located
    table.account.header = table.header
    rater = _rater_column(table, side)
    blocks = [_bare(block, side, rater) for block in _blocks(table, side, rater)]
    table.mark([] if rater is None else [rater], "rater")
    name = "" if rater is None else table.header[rater]
    if blocks[1:] and not (roles.PLAINLY_RATER.fits(name) or table.stated_as("rater")):
        told = f", by the column {name!r}. If not, choose one with `where='{name}=VALUE'`"
        table.account.notes.append(
            f"took each of its {counted(len(blocks), 'matrix', 'matrices')} as one person's"
            f"{told if name else ''}."
        )
    return [replace(block, stated={}) for block in blocks]
