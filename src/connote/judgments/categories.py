"""Words that people put in categories."""

from collections.abc import Iterable
from dataclasses import dataclass

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Table, is_number, repeated
from connote.io.tables.roles import CATEGORY, MEMBER
from connote.judgments.kinds import JudgmentKind, OfWords, only_table
from connote.judgments.options import ReadingOptions


@dataclass(frozen=True)
class Categories(OfWords):
    """Items and the category of each."""

    name: str
    ids: list[str]
    categories: list[str]
    credit: str = ""

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "categories": len(set(self.categories))}


def _holds_categories(table: Table) -> bool:
    """Whether the header says so, or each row is a category and its own number of members."""
    if table.stated.keys() & {"rating", "feature"}:
        return False
    if table.headed_by(MEMBER, CATEGORY):
        return True
    widths = [row.filled for row in table.rows]
    wordy = not any(is_number(cell) for row in table.rows for cell in row.cells)
    by_column = len(widths) > 2 and widths == sorted(widths, reverse=True)  # or so it may be
    return wordy and min(widths) > 2 and len(set(widths)) > 1 and not by_column


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> Categories:
    """Read columns of words and categories, or rows that each give a category and its members."""
    table = only_table(tables)
    if headed := table.headed_by(MEMBER, CATEGORY):
        member, group = headed.column(MEMBER), headed.column(CATEGORY)
        headed.mark([member], "item")
        headed.mark([group], "category")
        for at in headed.columns(CATEGORY)[1:]:
            advice = table.account.advice(category=headed.header[at])
            note = (
                f"took the categories from {headed.header[group]!r}. For the others, pass {advice}."
            )
            table.account.notes.append(note)
        entries = [(row.cells[member], row.cells[group], row) for row in headed.body]
    elif len(table.rows[0].cells) == 2:
        entries = [(row.cells[0], row.cells[1], row) for row in table.rows]
    else:
        entries = [(w, row.cells[0], row) for row in table.rows for w in row.cells[1:] if w]
    if blank := sum(not word for word, _, _ in entries):
        warn(f"{name}: passed over {counted(blank, 'row')} with no word.")
    for word, category, row in entries:
        if word and not category:
            raise ConnoteError(f"{table.at(row)}: {word!r} has no category. Give it one.")
    words = [word for word, _, _ in entries if word]
    categories = [category.casefold() for word, category, _ in entries if word]
    if twice := repeated(map(str.casefold, words)):
        warn(f"{name}: these are listed more than once, and count each time: {listing(twice)}.")
    if not 2 <= len(set(categories)) < len(words):
        raise ConnoteError(
            f"{table} has {counted(len(words), 'word')} in "
            f"{counted(len(set(categories)), 'category', 'categories')}. It needs two or "
            "more categories with several words, in columns headed 'word' and 'category'"
            + (
                "."
                if headed
                else f" or named as in {table.account.advice(item='1', category='2')}."
            )
        )
    return Categories(name, words, categories, credit)


KIND = JudgmentKind("categories", Categories, _holds_categories, _read)
