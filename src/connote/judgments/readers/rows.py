"""A table of trials made ready to read: which rows count, whose they are, and their items."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from connote.errors import ConnoteError, counted, listing, suggest, warn
from connote.io.tables import Row, is_number
from connote.judgments.readers import columns
from connote.judgments.readers.questions import pair_in

_PHASE = re.compile(r"task|phase|block|(trial_|test_)?part")
_FLAG = re.compile(r"(?:is.?)?(practice|training|excluded?)|.*(prac).*\.thisn")
_TRUE, _FALSE = {"true", "yes", "1", "1.0"}, {"false", "no", "0", "0.0", "", "na", "null"}
_MOST_KINDS = 6


def header_at(rows: list[Row]) -> int:
    """The first row that is more than a title."""
    return next((i for i, row in enumerate(rows[:4]) if sum(map(bool, row.cells)) > 2), 0)


def parse_where(condition: str) -> tuple[str, bool, str]:
    """A column, whether it must have the value or must not, and the value."""
    if not (found := re.fullmatch(r"\s*(.+?)\s*(!?)=\s*(.*?)\s*", condition)):
        raise ConnoteError(f"Write {condition!r} as COLUMN=VALUE or COLUMN!=VALUE.")
    return found[1].casefold(), not found[2], found[3].casefold()


def meeting(header: list[str], body: list[Row], where: Sequence[str], path: Path) -> list[Row]:
    """The rows that meet all the conditions. Several `=` on one column are alternatives."""
    conditions = [parse_where(condition) for condition in where]
    for name, wanted, value in conditions:
        at = columns.column_called(name, header, range(len(header)), path)
        if value not in (values := sorted({row.cells[at].casefold() for row in body})) and wanted:
            raise ConnoteError(f"{path}: no row has {name}={value}. {suggest(value, values)}")
        named = {other[2] for other in conditions if other[:2] == (name, wanted)}
        body = [row for row in body if (row.cells[at].casefold() in named) == wanted]
    if where and not body:
        raise ConnoteError(f"{path}: no row meets {listing(where)}. Check --where.")
    return body


def without_practice(
    header: list[str], body: list[Row], where: Sequence[str], path: Path
) -> list[Row]:
    """Less the rows marked as practice or as excluded, unless a condition speaks of that column."""
    stated = {parse_where(condition)[0] for condition in where}
    for at, name in enumerate(cell.casefold() for cell in header):
        if name in stated or not ((flag := _FLAG.fullmatch(name)) or _PHASE.fullmatch(name)):
            continue
        values = {row.cells[at].casefold() for row in body}
        if not flag:
            marks = {value for value in values if re.search("practice|training", value)}
        elif flag[2]:  # one of PsychoPy's loops, which numbers its own trials
            marks = set(filter(is_number, values))
        else:
            marks = _TRUE if values <= _TRUE | _FALSE else set()
        kept = [row for row in body if row.cells[at].casefold() not in marks]
        if lost := len(body) - len(kept):
            why = "excluded" if "exclude" in name else "practice"
            warn(f"{path.name}: left out {counted(lost, 'row')} marked as {why} in {header[at]}.")
        body = kept
    return body


def with_raters_filled(header: list[str], body: list[Row], path: Path) -> list[Row]:
    """Merged cells name each person once, on their first row."""
    for at in (i for i, name in enumerate(header) if columns.names_rater(name)):
        named = [row.cells[at] for row in body if row.cells[at]]
        if body and body[0].cells[at] and 1 < len(set(named)) == len(named) <= len(body) / 2:
            warn(f"{path.name}: took each empty {header[at]} to be the one above it.")
            filled, who = [], ""
            for row in body:
                who = row.cells[at] or who
                filled.append(Row(row.line, [*row.cells[:at], who, *row.cells[at + 1 :]]))
            body = filled
    return body


def with_pairs_split(header: Row, body: list[Row]) -> list[Row]:
    """The table, with any column `pair` of cells like `otter-seal` as two columns."""
    names = [cell.casefold() for cell in header.cells]
    if "pair" in names and not columns.item_columns(names):
        at = names.index("pair")
        pairs = [("word1", "word2"), *(pair_in(row.cells[at]) for row in body)]
        if all(pairs):
            return [
                Row(row.line, [*row.cells[:at], *pair, *row.cells[at + 1 :]])
                for row, pair in zip([header, *body], pairs, strict=True)
            ]
    return [header, *body]


def warn_of_mixing(
    names: Sequence[str], rows: Sequence[Sequence[str]], keys: Sequence[Hashable], path: Path
) -> None:
    """Say so if a column tells apart the rows that will be averaged as one person's repeats."""
    groups = defaultdict(list)
    for key, cells in zip(keys, rows, strict=True):
        groups[key].append(cells)
    repeated = [group for group in groups.values() if group[1:]]
    for at, name in enumerate(names if len(repeated) > len(groups) / 2 else ()):
        values = list(dict.fromkeys(cells[at] for group in repeated for cells in group))
        apart = sum(len({cells[at] for cells in group}) > 1 for group in repeated)
        if len(values) <= _MOST_KINDS and apart > 0.9 * len(repeated):
            warn(
                f"{path.name}: averaged each pair's ratings over {name} ({listing(values)}). If "
                f"those are different questions, keep one, as with --where {name}={values[0]}."
            )
            return


def with_item_columns(rows: list[Row], path: Path, wanted: tuple[str, ...]) -> list[Row]:
    """The same table, with the columns that the user says are the items headed as such."""
    folded = [name.strip().casefold() for name in wanted]
    for at, row in enumerate(rows[:4]):
        bare = [cell.casefold().removeprefix("input.") for cell in row.cells]
        if {*(name.removeprefix("input.") for name in folded)} <= {*bare}:
            rivals = columns.item_columns(row.cells)
            cells = [f"other {c}" if i in rivals else c for i, c in enumerate(row.cells)]
            for name, new in zip(
                folded, ["word1", "word2"] if folded[1:] else ["item"], strict=True
            ):
                i = bare.index(name.removeprefix("input."))
                cells[i] = "Input." * row.cells[i].casefold().startswith("input.") + new
            return [Row(row.line, cells), *rows[at + 1 :]]
    raise ConnoteError(
        f"{path} lacks the columns {listing(wanted)}. {suggest(wanted[0], rows[0].cells)}"
    )
