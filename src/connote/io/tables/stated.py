"""The roles that a user gives to columns, as in `columns="rater=ID,rating=resp"`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from connote.errors import ConnoteError, suggest

Columns = str | Iterable[str] | Mapping[str, object]
Stated = Mapping[str, tuple[str, ...]]
"""The names of each role's columns. With no names, the table has no such column."""

PLACES = ("item1", "item2", "item3")
ROLES = (
    "rater", "rating", *PLACES, "pair", "item", "feature", "category", "target", "choice", "odd",
    "option", "answer", "set", "count", "trial", "x", "y", "z", "phase", "practice", "ignore",
)  # fmt: skip
_OF_SEVERAL = ("rating", "option", "practice", "ignore", "trial")
_SYNONYMS = {"participant": "rater", "subject": "rater", "response": "rating", "word": "item"}
_SYNONYMS |= {"items": "item", "ratings": "rating", "similarity": "rating", "options": "option"}
_SYNONYMS |= {f"word{i}": place for i, place in enumerate(PLACES, 1)}
_NEXT_ROLE = re.compile(r",(?=\s*\w+\s*=)")


def _entries(columns: Columns) -> Iterator[tuple[str, list[str]]]:
    """Each role as it was written, and its columns."""
    if isinstance(columns, Mapping):
        for role, names in columns.items():
            several = names if isinstance(names, list | tuple) else [names]
            yield str(role), [str(name) for name in several if name is not None]
        return
    texts = columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    for entry in (entry for text in texts for entry in _NEXT_ROLE.split(str(text))):
        role, sign, name = entry.partition("=")
        if not sign:
            raise ConnoteError(
                f"Cannot read {entry!r} in `columns`. Write ROLE=COLUMN, as in "
                "`columns='rater=ID,rating=resp'`."
            )
        is_list = role.strip().casefold() in (*_OF_SEVERAL, "ratings", "options", "item", "items")
        yield role, name.split(",") if is_list else [name.strip(" ,")]


def parse_columns(columns: Columns) -> Stated:
    """Each role's columns, from text or a mapping. Several items become item1, item2 and item3."""
    stated: dict[str, tuple[str, ...]] = {}
    for written, names in _entries(columns):
        role = _SYNONYMS.get(key := written.strip().casefold(), key)
        if role not in ROLES:
            raise ConnoteError(
                f"Unknown role {written.strip()!r} in `columns`, where each role comes before its "
                f"column, as in rater=ID. {suggest(key, ROLES)}"
            )
        stated[role] = (*stated.get(role, ()), *filter(None, map(str.strip, names)))
    if 1 < len(items := stated.get("item", ())) <= len(PLACES) and not stated.keys() & {*PLACES}:
        del stated["item"]
        stated |= {place: (name,) for place, name in zip(PLACES, items, strict=False)}
    owners: dict[str, str] = {}
    for role, given in stated.items():
        if (given[1:] and role not in _OF_SEVERAL) or (
            not given and role not in ("rater", "trial")
        ):
            raise ConnoteError(f"In `columns`, give {role} one column, as in {role}=NAME.")
        for name in given:
            if (other := owners.setdefault(name.casefold(), role)) != role:
                raise ConnoteError(
                    f"In `columns`, {name!r} is both {other} and {role}. Give it one."
                )
    return stated
