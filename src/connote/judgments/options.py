"""What a user can state about a file of judgments."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.tables import Table, is_number, number
from connote.io.tables.stated import PLACES, Columns, Stated, parse_columns
from connote.io.tables.where import Where
from connote.parameters import Input, Numbers, Parameters, Several

_COMMON_CODES = (-999, -99, -9, -1, 99, 999, 9999)


def _without_blanks(codes: Sequence[object]) -> tuple[object, ...]:
    """Codes less those, such as "NA" or None, that always mean no answer."""
    return tuple(code for code in codes if is_number(str(code)) or number(str(code)) is None)


class TableOptions(Parameters):
    """Where in a file the judgments are."""

    columns: Annotated[Columns, Input("conditions")] = ()
    """Which column has which role, where the file does not show it, as in rater=ID,rating=resp.
    The roles are rater, rating, item1, item2, item3, pair, item, feature, category, target, choice,
    odd, option, answer, set, count, trial, x, y, z, phase, practice and ignore."""
    sheet: str | None = None
    """The sheet of a workbook to read; or a pattern such as P*, for a sheet for each person."""

    def check(self) -> None:
        super().check()
        _ = self.stated

    @property
    def stated(self) -> Stated:
        """The columns to which roles are given."""
        return parse_columns(self.columns)


class ReadingOptions(TableOptions):
    """A file's kind, its columns and rows, and what its numbers mean."""

    column: str | None = None
    """The column or the question that holds the ratings, where a file has several."""
    item_columns: Annotated[Sequence[str], Several(commas=True)] = ()
    """The two columns of items, or the one, where their names do not show it."""
    where: Annotated[Where, Input("conditions")] = ()
    """Read only the rows that meet these, as in task=similarity, group!=pilot or rt>200."""
    scale: Numbers | None = None
    """The lowest and the highest rating. Others are left out."""
    missing: Annotated[Numbers, BeforeValidator(_without_blanks)] = ()
    """Numbers that mark a missing answer."""
    distance: bool = False
    """Higher ratings mean less alike."""
    kind: str | None = None
    """The kind of test, such as similarity, features, triplets, arrangements, categories, choice or
    brain, where the file does not show it."""

    @property
    def stated(self) -> Stated:
        """The columns to which roles are given, by `columns` or by `item_columns`."""
        stated = parse_columns(self.columns)
        if len(self.item_columns) > 2:
            raise ConnoteError("Give `item_columns` two columns, or for features one.")
        if self.item_columns and stated.keys() & {"item", *PLACES}:
            raise ConnoteError("Name the items in `columns` or in `item_columns`, not in both.")
        if self.column is not None and "rating" in stated:
            raise ConnoteError("Name the ratings in `columns` or in `column`, not in both.")
        return {
            **stated,
            **(parse_columns({"item": self.item_columns}) if self.item_columns else {}),
        }

    def check(self) -> None:
        super().check()
        if self.scale is not None and not (len(self.scale) == 2 and self.scale[0] < self.scale[1]):
            raise ConnoteError(
                f"Give `scale` its low end and its high end, "
                f"not {listing(f'{end:g}' for end in self.scale)}."
            )

    def apply(self, values: Floats, table: Table) -> Floats:
        """Ratings as similarities, with NaN for those that are missing or off the scale."""
        values = np.where(np.isin(values, self.missing), np.nan, values)
        if self.scale is None:
            _warn_of_codes(values, table)
        elif (off := (values < self.scale[0]) | (values > self.scale[1])).any():
            low, high = self.scale
            warn(
                f"{table.name}: left out {counted(int(off.sum()), 'rating')} outside {low:g} to "
                f"{high:g} ({listing((f'{v:g}' for v in np.unique(values[off])), 4)})."
            )
            values = np.where(off, np.nan, values)
        return -values if self.distance else values


def _warn_of_codes(values: Floats, table: Table) -> None:
    """Warn of a usual code for a missing answer that lies well apart from all other ratings."""
    rest = values[np.isfinite(values) & ~np.isin(values, _COMMON_CODES)]
    if len(rest) < 3:
        return
    low, high = rest.min(), rest.max()
    for code in _COMMON_CODES:
        apart = code < 0 < low or not low - (high - low) <= code <= high + (high - low)
        if apart and (values == code).any():
            warn(
                f"{table}: {code} was taken as a rating, though the others run from {low:g} to "
                f"{high:g}. If it marks a missing answer, pass `missing={code}`."
            )
