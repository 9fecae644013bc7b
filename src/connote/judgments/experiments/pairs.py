"""A list of the pairs to ask, as `connote.design` writes it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import pandas as pd

from connote.errors import ConnoteError, counted, listing, nearest, warn
from connote.io.reading import PathLike
from connote.io.tables import Table, read_table, roles, unquoted
from connote.io.tables.roles import Role
from connote.judgments.stimuli import Item, is_file

Pairs: TypeAlias = PathLike | pd.DataFrame | Iterable[Sequence[str]]

_BY_ID = Role("item", "item[12]")


class Listed(NamedTuple):
    """A list's table, and its two columns of items."""

    table: Table
    sides: list[int]

    def items(self) -> list[Item]:
        """The stimuli, for a list that comes with none. Each id is its own word."""
        names = (unquoted(row.cells[at]) for row in self.table.body for at in self.sides)
        spelt: dict[str, str] = {}
        for name in filter(None, names):
            spelt.setdefault(name.lower(), name)
        return [Item(name, name) for name in spelt.values()]


def _headed(table: Table) -> Listed | None:
    """The list, if a header names its two columns."""
    for role in (_BY_ID, roles.PAIR_ITEM):
        for top in map(table.under, range(min(4, len(table.rows)))):
            if len(sides := top.columns(role)) == 2:
                return Listed(top, sides)
    return None


def as_pairs(items: object) -> Listed | None:
    """What was given as the stimuli, if it is a list of pairs."""
    if not isinstance(items, str | os.PathLike | pd.DataFrame):
        return None
    if isinstance(items, str | os.PathLike) and not is_file(items):
        return None
    table = read_table(items)
    return None if table.headed_by(roles.STIMULUS_WORD) else _headed(table)


def read_listed(pairs: Pairs) -> Listed:
    """From a file, a DataFrame or pairs of ids. Two columns need no header."""
    if not isinstance(pairs, str | os.PathLike | pd.DataFrame):
        rows = list(pairs) if isinstance(pairs, Iterable) else [pairs]
        if any(
            isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 2 for row in rows
        ):
            raise ConnoteError("Give `pairs` a file, a DataFrame, or two ids for each pair.")
        pairs = pd.DataFrame(rows, columns=["item1", "item2"])
    table = read_table(pairs)
    if listed := _headed(table):
        return listed
    if len(table.header) != 2:
        raise ConnoteError(
            f"{table}: head the two columns of a list of pairs 'item1' and 'item2', as "
            "`connote.design` does."
        )
    return Listed(table.under(-1 if table.path else 0), [0, 1])


def pairs_among(listed: Listed, items: Sequence[Item]) -> list[tuple[Item, Item]]:
    """Each pair once. It names an item by its id, or by a word that only one item has."""
    table, called = listed.table, defaultdict[str, list[Item]](list)
    for item in items:
        called[item.word.lower()].append(item)
    known = {word: own[0] for word, own in called.items() if word and not own[1:]}
    known |= {item.id.lower(): item for item in items} | {item.id: item for item in items}
    pairs: dict[frozenset[Item], tuple[Item, Item]] = {}
    for row in table.body:
        names = [unquoted(row.cells[at]) for at in listed.sides]
        if not all(names):
            raise ConnoteError(f"{table.at(row)}: an item is missing. Mend or remove the row.")
        for name in (name for name in names if name.lower() not in known):
            if ids := [item.id for item in called.get(name.lower(), ())]:
                remedy = f"Say which of {listing(ids)} it is."
            else:
                remedy = nearest(name, [item.id for item in items])
                remedy = remedy or "Give `items` the stimuli from which the pairs were chosen."
            raise ConnoteError(f"{table.at(row)}: {name!r} is no id among the stimuli. {remedy}")
        first, second = (known.get(name) or known[name.lower()] for name in names)
        if first == second:
            raise ConnoteError(
                f"{table.at(row)}: {first.id} is paired with itself. Remove the row."
            )
        pairs.setdefault(frozenset((first, second)), (first, second))
    if not pairs:
        raise ConnoteError(f"{table} lists no pair. Check that it is the file you meant.")
    if repeats := len(table.body) - len(pairs):
        warn(f"{table}: left out {counted(repeats, 'repeat')} of a pair, so that all count alike.")
    return list(pairs.values())
