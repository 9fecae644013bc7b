"""Stimuli: their ids, and the words that stand for them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from connote.errors import ConnoteError, listing, warn
from connote.io.reading import PathLike
from connote.io.tables import Table, read_table, repeated
from connote.io.tables.roles import CONDITION, IMAGE, STIMULUS_ID, STIMULUS_WORD

Items = PathLike | Iterable[str] | Mapping[str, str]


class Item(NamedTuple):
    """A stimulus. `category` and `image` bear only on collecting judgments."""

    id: str
    word: str
    category: str = ""
    image: str = ""


def read_stimuli(items: Items) -> list[Item]:
    """The stimuli in order, from a file, DataFrame, list or mapping."""
    if isinstance(items, Mapping):
        return [Item(str(key), str(word)) for key, word in items.items()]
    if isinstance(items, Iterable) and not isinstance(items, str) and not hasattr(items, "columns"):
        place, entries = "The items", [Item(str(item), str(item)) for item in items]
    else:
        table = read_table(items)
        place, entries = str(table), _entries(table)
    if twice := repeated(item.id for item in entries):
        raise ConnoteError(f"{place}: {listing(twice)} is listed twice. Give each item its own id.")
    if not entries:
        raise ConnoteError(
            f"{place}: there are none. List one word or one id and word on each row."
        )
    return entries


def read_items(items: Items) -> dict[str, str]:
    """Each stimulus's id and word."""
    return {item.id: item.word for item in read_stimuli(items)}


def _is_header(table: Table) -> bool:
    """Whether the header names ids or words. Alone, "label" and "name" are more likely stimuli."""
    named = table.columns(STIMULUS_ID) or table.columns(STIMULUS_WORD)
    return bool(named) and table.names not in (["label"], ["name"])


def _is_title(table: Table) -> bool:
    """Whether the header is one cell. In a bare list a title also has an empty line below it."""
    row = table.rows[table.header_row]
    set_apart = bool(table.body) and table.body[0].line > row.line + 1
    return row.filled == 1 and (len(row.cells) > 1 or set_apart)


def _named_columns(table: Table) -> tuple[int, int]:
    """The columns of ids and of words, by the header. One may serve for both."""
    ids, words = table.columns(STIMULUS_ID), table.columns(STIMULUS_WORD)
    words = words or sorted(i for i in ids if table.names[i] != "id")  # as in "id, item"
    if not words and len(table.header) > 1:
        raise ConnoteError(f"{table}: head the column that holds the words 'word'.")
    return (ids or words)[0], (words or ids)[0]


def _entries(table: Table) -> list[Item]:
    """Rows of id and word under a header that names either; with none, one or two bare columns."""
    top = table.find_header(lambda table: _is_header(table) or not _is_title(table), within=3)
    first, key, word = table.rows[0].cells, 0, -1
    if top and _is_header(top):
        table, (key, word) = top, _named_columns(top)
    elif len(first) > 2:
        raise ConnoteError(f"{table}: head the columns, with 'id' and 'word' among the names.")
    elif len(first) == 2 and not first[0]:  # R's and pandas's row numbers
        table, key = table.with_header(["", ""]), 1
    else:
        table = table.under(-1)
        if len(first) == 2 and not all(map(str.isdecimal, table.cells(0))):
            warn(
                f"{table}: took the first column as ids and the second as their words. If the "
                "words are in the first, head it 'word'."
            )
    for row in table.body:
        if not row.cells[key]:
            raise ConnoteError(f"{table.at(row)}: the id is empty. Give the item one.")
    columns = {"id": key, "word": word}
    columns |= {role.name: i for role in (CONDITION, IMAGE) for i in table.columns(role)}
    return [Item(**{name: row.cells[i] for name, i in columns.items()}) for row in table.body]
