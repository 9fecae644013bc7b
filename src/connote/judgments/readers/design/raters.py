"""Which column says who answered. A rater, unlike a sex, meets each pair once."""

import re
from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from itertools import groupby

from connote.io.tables import Table, is_number, roles

Unit = tuple[str, ...]
"""What one answer is about: a pair, a triplet, or an item and a feature."""

_SEXES = re.compile(r"[mfwdx]|(fe)?male|(wo)?man|non.?binary|other|weiblich|männlich|divers|na|")
_OF_A_SITTING = roles.Role("sitting", r"(session|run|assignment)[\W_]*(id|code|key)")
_FEWEST_ANSWERS = 3


def repeats(units: Sequence[Hashable], within: Sequence[Hashable] | None = None) -> int:
    """How many rows repeat an earlier one's unit; or its unit and its value of something else."""
    return len(units) - len(set(units if within is None else zip(within, units, strict=True)))


def is_trait(table: Table, column: int) -> bool:
    """Whether a column describes people, by its header or as one of sexes."""
    values = set(map(str.casefold, table.cells(column)))
    return roles.TRAIT.fits(table.header[column]) or all(map(_SEXES.fullmatch, values))


class Design:
    """The unit that each of a table's rows is about."""

    def __init__(self, table: Table, units: Sequence[Unit]) -> None:
        self.table, self.ordered = table, units

    @classmethod
    def of(cls, table: Table, columns: Sequence[int]) -> "Design":
        """With each unit in some columns."""
        cells = (map(str.lower, table.cells(at)) for at in columns)
        return cls(table, list(zip(*cells, strict=True)))

    @cached_property
    def units(self) -> list[Unit]:
        """The units, without regard to the order within each."""
        return [tuple(sorted(unit)) for unit in self.ordered]

    def explains_repeats(self, cells: Sequence[Hashable]) -> bool:
        """Whether units recur, and hardly ever under one of these values."""
        return any(
            (recurring := repeats(units)) > len(units) / 10
            and repeats(units, cells) <= recurring / 10
            for units in (self.units, self.ordered)
        )

    def _could_be_rater(self, at: int) -> bool:
        """Whether a column's values behave as people do, whatever its header."""
        cells, name = self.table.cells(at), self.table.header[at]
        people = len(set(cells))
        if people < 2 or len(cells) < _FEWEST_ANSWERS * people or not all(cells):
            return False
        others = (roles.TIMING, roles.OF_DESIGN, roles.OF_BLOCKS, roles.RATING, roles.ITEM_FACT)
        is_other = any(role.fits(name) for role in others) and not _OF_A_SITTING.fits(name)
        if is_other or is_trait(self.table, at):
            return False
        in_turn = sum(1 for _ in groupby(cells)) == people
        crossed = len(set(zip(cells, self.units, strict=True))) >= 0.7 * people * len({*self.units})
        if roles.IDENTIFIER.fits(name) and repeats(self.units, cells) < repeats(self.units):
            return in_turn or crossed or self.explains_repeats(cells)
        return (in_turn or crossed or not is_number(cells[0])) and self.explains_repeats(cells)

    def _merit(self, at: int) -> tuple[int, ...]:
        """How likely a column that could be the rater is to be it."""
        cells, name = self.table.cells(at), self.table.header[at]
        hinted = roles.RATER.fits(name) + roles.IDENTIFIER.fits(name)
        return -repeats(self.units, cells), hinted, -len(set(cells)), not is_number(cells[0])

    def rater(self, taken: Collection[int] = ()) -> tuple[int | None, bool]:
        """The rater's column, among those not `taken`, and whether only the design shows it."""
        table = self.table
        if "rater" in table.stated:
            return next(iter(table.stated_as("rater")), None), False
        headed = [
            at for at in table.columns(roles.RATER) if at not in taken and any(table.cells(at))
        ]
        plain = table.having(roles.PLAINLY_RATER, headed)
        named = max(plain, key=lambda at: len(set(table.cells(at))), default=None)
        if named is not None:
            cells = table.cells(named)
            if len(set(cells)) == 1 or not 0 < repeats(self.units) == repeats(self.units, cells):
                return named, False
        rest = [at for at in table.free if at not in taken] if repeats(self.units) else []
        if able := list(filter(self._could_be_rater, rest)):
            return max(able, key=self._merit), True
        if named is not None:
            return named, False
        people = [at for at in headed if self._holds_people(at)]
        return max(people, key=lambda at: len(set(table.cells(at))), default=None), bool(people)

    def _holds_people(self, at: int) -> bool:
        """Whether a column that is headed like subject_xyz is no trait, group or answer."""
        name, cells = self.table.header[at], self.table.cells(at)
        others = (roles.TIMING, roles.OF_DESIGN, roles.OF_BLOCKS)
        if any(role.fits(name) for role in others) or is_trait(self.table, at):
            return False
        in_turn = sum(1 for _ in groupby(cells)) == len(set(cells)) < len(cells)
        return in_turn and not repeats(self.ordered, cells)

    def noted_rater(self, taken: Collection[int] = ()) -> int | None:
        """The rater's column. If its header does not show that plainly, a note names it."""
        at, guessed = self.rater(taken)
        if at is not None and guessed and len(set(self.table.cells(at))) > 1:
            account = self.table.account
            account.notes.append(
                f"took the column {self.table.header[at]!r} as the rater, by the answers that each "
                f"of its values has. If that is wrong, pass {account.advice(rater='COLUMN')}; or, "
                f"for no raters, {account.advice(rater='')}."
            )
        return at
