"""Stimuli in a table, or in a list with one on each line."""

import re

from connote.errors import ConnoteError, listing, warn
from connote.io.labels import IMAGE_ENDINGS
from connote.io.tables import Table, number, unquoted
from connote.io.tables.roles import CONDITION, IMAGE, STIMULUS_ID, STIMULUS_WORD, Role
from connote.judgments.stimuli.item import Item, told_apart

_CATEGORY = Role("category", "category", "categories", "condition")
_MEANING = (
    Role("pos", r"pos|part.?of.?speech"),
    Role("definition", "definitions?"),
    Role("sense", "sense", "synset"),
)
_LOOKALIKES = (
    Role("category", r".*(categor|condition|superordinate).*|(.*[\W_])?(type|class|group|domain)"),
    Role("pos", r"(.*[\W_])?u?pos([\W_].*)?|word.?class"),
    Role("definition", r".*(definition|gloss|meaning|description).*"),
    Role("sense", r".*(synset|wordnet).*"),
)
_NAMES = ("id", "word")
_NO_VALUE = ("NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "-")
_REPORTED = Role("other", "taken_as|taken_to_mean|chosen_by|other_senses|found_kind|doubt")
"""What a prediction says of its stimuli."""


def table_items(table: Table, *, for_meaning: bool) -> list[Item]:
    """A table's stimuli. `for_meaning` adds a note on any unused column that may bear on theirs."""
    if len(table.rows) == 1 and table.rows[0].filled > 2 and not _is_header(table.under(0)):
        return [Item(word, word) for word in table.rows[0].cells if word]
    table, columns = _with_columns(table)
    # To `collect`, a category is a condition, so either name will do, and the last one counts.
    columns |= {role.name: i for role in (CONDITION, IMAGE) for i in table.columns(role)}
    roles = (*_MEANING, _CATEGORY) if for_meaning else _MEANING
    columns |= {role.name: i for role in roles for i in table.columns(role)[:1]}
    if for_meaning:
        _note_unused(table, columns)
    has_ids = columns["id"] != columns.get("word") or table.names[columns["id"] :][:1] == ["id"]
    items = []
    for row in table.body:
        cells = {"word": ""} | {name: unquoted(row.cells[i]) for name, i in columns.items()}
        if for_meaning:
            cells = {k: "" if v in _NO_VALUE and k not in _NAMES else v for k, v in cells.items()}
        if not (key := cells["id"] or ("" if has_ids else cells.get("image"))):
            lacking = "id" if has_ids else "word"
            raise ConnoteError(f"{table.at(row)}: the {lacking} is empty. Give the item one.")
        items.append(Item(**cells | {"id": key}))
    is_corrected = any(item.sense or item.definition for item in items)
    if for_meaning and "taken_as" in table.names and not is_corrected:
        warn(f"{table}: 'taken_as' is never read. To correct one, fill in 'sense' or 'definition'.")
    return items if has_ids else told_apart(items, str(table))


def _is_header(table: Table) -> bool:
    """Whether the header names columns. Alone, "label", "name" and "image" may be stimuli."""
    if table.columns(STIMULUS_ID) or table.columns(STIMULUS_WORD):
        return table.names not in (["label"], ["name"])
    files = (cell for i in table.columns(IMAGE) for cell in table.cells(i))
    if any(re.search(rf"(?i)\.({IMAGE_ENDINGS})\b|/", cell) for cell in files):
        return True
    return len(table.header) > 1 and any(map(table.columns, (_CATEGORY, *_MEANING)))


def _is_title(table: Table) -> bool:
    """Whether the header is one cell. In a bare list a title also has an empty line below it."""
    row = table.rows[table.header_row]
    set_apart = bool(table.body) and table.body[0].line > row.line + 1
    return row.filled == 1 and (len(row.cells) > 1 or set_apart)


def _with_columns(table: Table) -> tuple[Table, dict[str, int]]:
    """The table under its header, if any, and its columns of ids and words, which may be one."""
    top = table.find_header(lambda table: _is_header(table) or not _is_title(table), within=3)
    if top and _is_header(top):
        return top, _named_columns(top)
    first = table.rows[0].cells
    if len(first) > 2:
        raise ConnoteError(f"{table}: head the columns, with 'id' and 'word' among the names.")
    if len(first) == 2 and not first[0]:  # R's and pandas's row numbers
        return table.under(0).with_header(["", ""]), {"id": 1, "word": 1}
    table = table.under(-1)
    if len(first) == 2 and not all(map(str.isdecimal, table.cells(0))):
        warn(
            f"{table}: took the first column as ids and the second as their words. If the "
            "words are in the first, head it 'word'."
        )
    return table, {"id": 0, "word": len(first) - 1}


def _named_columns(table: Table) -> dict[str, int]:
    """The columns of ids and of words, by the header. Images may do without words."""
    ids, words = table.columns(STIMULUS_ID), table.columns(STIMULUS_WORD)
    words = words or sorted(i for i in ids if table.names[i] != "id")  # as in "id, item"
    if words or (ids and len(table.header) == 1):
        return {"id": (ids or words)[0], "word": (words or ids)[0]}
    if images := table.columns(IMAGE):
        return {"id": (ids or images)[0]}
    raise ConnoteError(f"{table}: head the column that holds the words 'word'.")


def _note_unused(table: Table, used: dict[str, int]) -> None:
    """Name the columns whose header or content suggests a role that no other column has."""
    for i, name in enumerate(table.header):
        values = set(filter(None, table.cells(i)))
        if i in used.values() or len(values) < 2 or _REPORTED.fits(name):
            continue
        role = next((role.name for role in _LOOKALIKES[::-1] if role.fits(name)), "")
        is_text = any(number(value) is None for value in values)
        if not role and is_text and len(values) <= len(table.body) / 2 and "category" not in used:
            role = "category"
        if STIMULUS_WORD.fits(name) and "word" in used:
            role = "word"
        if role in used:
            taken = listing(map(repr, table.names_of([used[role]])))
            warn(f"{table}: took each item's {role} from the column {taken}, and not {name!r}.")
        elif role:
            warn(
                f"{table}: the column {name!r} is not used. If it gives each item's {role}, head "
                f"it {role!r}."
            )
