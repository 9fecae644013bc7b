"""Stimuli: their ids, and the words that stand for them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from connote.errors import ConnoteError, listing, warn
from connote.io.reading import PathLike, existing
from connote.io.tables import as_file, read_rows

Items = PathLike | Iterable[str] | Mapping[str, str]

_ID_NAMES = ("id", "item", "items", "stimulus", "stimuli")
_WORD_NAMES = ("word", "words", "label", "name", "phrase", "phrases")
_MORE = {"category": "category", "condition": "category", "image": "image", "images": "image"}


@dataclass(frozen=True)
class Item:
    """A stimulus. `category` and `image` bear only on collecting judgments."""

    id: str
    word: str
    category: str = ""
    image: str = ""


def read_stimuli(items: Items) -> list[Item]:
    """The stimuli in order, from a file, DataFrame, list or mapping."""
    place = "The items"
    if isinstance(items, Mapping):
        return [Item(str(key), str(word)) for key, word in items.items()]
    if isinstance(items, Iterable) and not isinstance(items, str) and not hasattr(items, "columns"):
        entries = [Item(str(item), str(item)) for item in items]
    else:
        with as_file(items) as path:
            place, entries = str(path), _entries(existing(path))
    if twice := [key for key, times in Counter(item.id for item in entries).items() if times > 1]:
        raise ConnoteError(f"{place}: {listing(twice)} is listed twice. Give each item its own id.")
    if not entries:
        raise ConnoteError(
            f"{place}: there are none. List one word or one id and word on each row."
        )
    return entries


def read_items(items: Items) -> dict[str, str]:
    """Each stimulus's id and word."""
    return {item.id: item.word for item in read_stimuli(items)}


def _entries(path: Path) -> list[Item]:
    """Rows of `id, word` under a header that names either; with none, one or two bare columns."""
    rows, header = read_rows(path), []
    for at, row in enumerate(rows[:3]):
        names = [cell.casefold() for cell in row.cells]
        found = [
            next((names.index(name) for name in known if name in names), None)
            for known in (_ID_NAMES, _WORD_NAMES)
        ]
        if columns := [column for column in found if column is not None]:
            if (
                found[1] is None
                and "id" in names
                and len(names) > 1
                and not set(names) & {*_ID_NAMES[1:]}
            ):
                raise ConnoteError(f"{path}: head the column that holds the words `word`.")
            if found[1] is None:  # `id, item`
                columns += [i for i, name in enumerate(names) if name in _ID_NAMES[1:]][:1]
            # In a bare list, these are more likely stimuli than headers.
            if len(names) > 1 or names[0] not in ("label", "name"):
                rows, header = rows[at + 1 :], names
                break
        # A title, unlike a stimulus, has an empty line below it.
        titled = rows[at + 1 : at + 2] and rows[at + 1].line > row.line + 1
        if sum(map(bool, names)) > 1 or (len(names) == 1 and not titled):
            columns = []
            break
    if not columns:
        if len(rows[0].cells) > 2:
            raise ConnoteError(f"{path}: head the columns, with `id` and `word` among the names.")
        columns = [0, -1]
        if len(rows[0].cells) == 2 and not rows[0].cells[0]:  # R's and pandas's row numbers
            rows, columns = rows[1:], [1]
        elif len(rows[0].cells) == 2 and not all(row.cells[0].isdecimal() for row in rows):
            warn(
                f"{path}: took the first column as ids and the second as their words. If the "
                "words are in the first, head it `word`."
            )
    for row in rows:
        if not row.cells[columns[0]]:
            raise ConnoteError(f"{path}, line {row.line}: the id is empty. Give the item one.")
    more = {_MORE[name]: i for i, name in enumerate(header) if name in _MORE}
    return [
        Item(cells[columns[0]], cells[columns[-1]], **{name: cells[i] for name, i in more.items()})
        for cells in (row.cells for row in rows)
    ]
