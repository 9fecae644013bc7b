"""Each stimulus's log frequency and length, on which near and far pairs are matched."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from connote.compute.arrays import Floats
from connote.compute.resources import Resources
from connote.errors import ConnoteError, listing, warn
from connote.io.labels import read_labels
from connote.io.tables import Table, check_commas, number, read_table
from connote.io.tables.roles import Role
from connote.judgments.stimuli import Item, Items, is_file
from connote.judgments.stimuli.tables import table_items
from connote.prediction.sources.opened import open_sources
from connote.space.matching import MatchedItems
from connote.space.models import Matched

_FREQUENCY = Role("frequency", r"(word[\W_]?)?freq(uency)?")
_LOG_FREQUENCY = Role("log_frequency", r"(log|lg|ln)(10|2)?[\W_]?(freq(uency)?|wf)", "zipf")
_LENGTH = Role("length", r"(word[\W_]?)?length")
_LIKE_FREQUENCY = Role("frequency", r".*(freq|zipf|subtl).*|counts?")


class Property(NamedTuple):
    """A value for each stimulus, or NaN; and where the values came from."""

    name: str
    source: str
    values: Floats


def read_properties(
    stimuli: Items, items: list[Item], matched: Mapping[str, Matched], resources: Resources
) -> list[Property]:
    """The log frequencies and the lengths, from the table of stimuli if it has them."""
    table = _table(stimuli)
    words = [label.word for label in read_labels(item.word for item in items)]
    letters = np.array([sum(map(str.isalnum, word)) for word in words], float)
    properties = [
        _column(table, _LOG_FREQUENCY, items, "log frequency")
        or _logged(_column(table, _FREQUENCY, items, "log frequency"))
        or _of_others(table, words, matched, resources),
        _column(table, _LENGTH, items, "length") or Property("length", "letters", letters),
    ]
    for name, source, values in properties:
        if lacking := [items[row].id for row in np.flatnonzero(np.isnan(values)).tolist()]:
            warn(f"These have no {name} in {source}, so they were not picked: {listing(lacking)}.")
    return properties


def _table(stimuli: Items) -> Table | None:
    """The table that the stimuli were given as, if they were."""
    if isinstance(stimuli, str | os.PathLike):
        return read_table(stimuli) if is_file(stimuli) else None
    if isinstance(stimuli, pd.DataFrame):
        return read_table(stimuli)
    if isinstance(stimuli, Mapping) and "word" in stimuli:
        return read_table(pd.DataFrame({name: pd.Series(cells) for name, cells in stimuli.items()}))
    rows = list(stimuli)
    return read_table(pd.DataFrame(rows)) if all(isinstance(row, Mapping) for row in rows) else None


def _column(table: Table | None, role: Role, items: list[Item], name: str) -> Property | None:
    """The numbers in a column of the stimuli, if they have such a column."""
    if table is None or len(table.header) < 2 or not (headed := table.headed_by(role, within=3)):
        return None
    column = headed.column(role)
    check_commas(headed, [column])
    header, listed = headed.header[column], table_items(table, for_meaning=False)
    if len(listed) != len(headed.body):  # it is a stimulus, and no header
        return None
    values = []
    for row, item in zip(headed.body, listed, strict=True):
        if (value := number(row.cells[column])) is None or (
            role is not _LOG_FREQUENCY and value < 0
        ):
            remedy = (
                "Head logarithms 'log_frequency'"
                if value and role is _FREQUENCY
                else "Write a plain number"
            )
            raise ConnoteError(
                f"{headed.at(row)}: {row.cells[column]!r} cannot be a {header}. {remedy}, or leave "
                "the cell empty."
            )
        values += [value] if item.label else []
    if len(values) != len(items) or np.isnan(values).all():
        raise ConnoteError(f"{table}: the column {header!r} lacks numbers. Fill it, or remove it.")
    return Property(name, f"the column {header!r}", np.array(values))


def _logged(counts: Property | None) -> Property | None:
    """Logarithms to base 10. If some count is 0, all first gain the least that is not."""
    if counts is None:
        return None
    least = (
        counts.values[counts.values > 0].min(initial=np.inf) if (counts.values == 0).any() else 0
    )
    return counts._replace(values=np.log10(counts.values + (least if least < np.inf else 1)))


def _of_others(
    table: Table | None, words: Sequence[str], matched: Mapping[str, Matched], resources: Resources
) -> Property:
    """Log frequencies from a model's counts, or else by Zipf's law from the English vectors."""
    if table and len(table.header) > 1 and (like := table.headed_by(_LIKE_FREQUENCY, within=3)):
        unused = like.header[like.column(_LIKE_FREQUENCY)]
        warn(
            f"{table}: the column {unused!r} is not used. To match on it, head it 'frequency', or "
            "'log_frequency' if it holds logarithms."
        )
    for name, found in matched.items():
        if isinstance(found, MatchedItems) and (counts := found.space.counts) is not None:
            own = np.array([counts[rows[0]] if rows else 1 for rows in found.rows], float)
            if logs := _logged(Property("log frequency", f"the counts of {name}", own)):
                return logs
    try:
        vectors = open_sources(["english-vectors"], resources).vectors
    except ConnoteError as error:
        raise ConnoteError(f"Give the stimuli a column 'frequency'. Or else: {error}") from error
    assert vectors
    ranks = ([vectors.rank(part) for part in vectors.parts(word)] or [None] for word in words)
    rarest = np.array([np.array(each, float).max() for each in ranks])
    return Property("log frequency", "the English vectors' ranks", -np.log10(rarest + 1))
