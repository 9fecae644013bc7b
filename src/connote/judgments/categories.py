"""Words that people put in categories."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Row, Table, is_number
from connote.judgments.kinds import JudgmentKind, only_table
from connote.judgments.options import ReadingOptions

_WORD_NAMES = ("word", "item", "concept", "noun", "exemplar", "stimulus", "id")
_CATEGORY_NAMES = ("category", "class", "group", "cluster")


@dataclass(frozen=True)
class Categories:
    """Items and the category of each."""

    name: str
    ids: list[str]
    categories: list[str]
    credit: str = ""

    @property
    def labels(self) -> list[str]:
        """The items' words."""
        return self.ids

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "categories": len(set(self.categories))}


def _header(rows: list[Row]) -> tuple[int, int, int] | None:
    """The header's row, and its columns of words and of categories."""
    for at, row in enumerate(rows[:4]):
        names = [cell.casefold() for cell in row.cells]
        words = [names.index(name) for name in _WORD_NAMES if name in names]
        categories = [names.index(name) for name in _CATEGORY_NAMES if name in names]
        if words and categories:
            return at, words[0], categories[0]
    return None


def _is_listing(rows: list[Row]) -> bool:
    """Whether each row is a category and then its members, which come in different numbers."""
    widths = [sum(map(bool, row.cells)) for row in rows]
    wordy = not any(is_number(cell) for row in rows for cell in row.cells)
    by_column = len(rows) > 2 and widths == sorted(widths, reverse=True)  # or so it may be
    return wordy and min(widths) > 2 and len(set(widths)) > 1 and not by_column


def holds_categories(rows: list[Row]) -> bool:
    """Whether a table says by its header or its shape that it holds categories."""
    return _header(rows) is not None or _is_listing(rows)


def read_categories(name: str, rows: list[Row], path: Path, credit: str) -> Categories:
    """Read `word` and `category` columns, or rows that each give a category and its members."""
    if (header := _header(rows)) or len(rows[0].cells) == 2:
        at, words, groups = header or (-1, 0, 1)
        entries = [(row.cells[words], row.cells[groups], row.line) for row in rows[at + 1 :]]
    else:
        entries = [(w, row.cells[0], row.line) for row in rows for w in row.cells[1:] if w]
    if blank := sum(not word for word, _, _ in entries):
        warn(f"{name}: passed over {counted(blank, 'row')} with no word.")
    for word, category, line in entries:
        if word and not category:
            raise ConnoteError(f"{path}, line {line}: {word!r} has no category. Give it one.")
    members = [(word, category.casefold()) for word, category, _ in entries if word]
    if twice := [w for w, times in Counter(w.casefold() for w, _ in members).items() if times > 1]:
        warn(f"{name}: these are listed more than once, and count each time: {listing(twice)}.")
    found = Categories(name, [w for w, _ in members], [c for _, c in members], credit)
    if not 2 <= len(set(found.categories)) < len(members):
        raise ConnoteError(
            f"{path} has {counted(len(members), 'word')} in "
            f"{counted(len(set(found.categories)), 'category', 'categories')}. It needs two or "
            "more categories with several words, in columns headed `word` and `category`."
        )
    return found


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> Categories:
    table = only_table(tables)
    return read_categories(name, table.rows, Path(str(table)), credit)


KIND = JudgmentKind("categories", Categories, lambda table: holds_categories(table.rows), _read)
