"""The columns that a reader did not use: which of them could matter, and a note for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from statistics import median

from connote.errors import listing
from connote.io.tables import Table, is_number, roles
from connote.judgments.readers.design.items import further_items, side_of
from connote.judgments.readers.design.raters import Design, is_trait, repeats

_MOST_KINDS, _FEWEST_ROWS = 6, 3
_LONGEST_LABEL = 60
_OPEN = ("", "phase", "where")
"""A column that only chose rows may still vary among those that are left."""


def _is_of_an_item(name: str, table: Table) -> bool:
    """Whether a column is one of several that describe a side each, as pos1 and pos2 do."""
    stems = [side[0] for side in map(side_of, table.header) if side]
    return (side := side_of(name)) is not None and stems.count(side[0]) > 1


class Leftovers:
    """Judges columns by a table's design, and by who gave each answer."""

    def __init__(self, design: Design, rater: int | None) -> None:
        self.table, self.design, self.rater = design.table, design, rater
        self.who = [""] * len(design.units) if rater is None else design.table.cells(rater)
        self.answers = list(zip(self.who, design.units, strict=True))
        self.repeats = repeats(self.answers)

    def _splits_repeats(self, cells: Sequence[str]) -> bool:
        """Whether a column tells apart the rows that are pooled as one person's repeats."""
        kinds = len(set(cells))
        if self.repeats < _FEWEST_ROWS or (kinds > _MOST_KINDS and kinds * 3 > len(cells)):
            return False
        groups = defaultdict(list)
        for answer, cell in zip(self.answers, cells, strict=True):
            groups[answer].append(cell)
        repeated = [group for group in groups.values() if group[1:]]
        if kinds > max(_MOST_KINDS, 2 * max(map(len, repeated))) and is_number(cells[0]):
            return False
        return sum(len(set(group)) > 1 for group in repeated) > 0.9 * len(repeated)

    def _sets_rows_apart(self, at: int, cells: Sequence[str]) -> bool:
        """Whether a column sorts the rows into a few groups, which need not all count."""
        name, sizes = self.table.header[at], Counter(map(str.casefold, cells))
        if len(cells) < _FEWEST_ROWS * len(sizes) or is_trait(self.table, at):
            return False
        if roles.OF_DESIGN.fits(name) and len(sizes) <= 2 * _MOST_KINDS:
            return True
        if roles.TIMING.fits(name):
            return len(sizes) == 2 and min(sizes.values()) < len(cells) / 4
        if roles.OF_BLOCKS.fits(name):
            return min(sizes.values()) < 0.6 * median(sizes.values())
        for own in (self.design.units, *zip(*self.design.ordered, strict=True)):
            if len(set(zip(cells, own, strict=True))) == len(sizes):
                return False  # another name for each pair, or for one of its items
        if (
            _is_of_an_item(name, self.table)
            or roles.ITEM_FACT.fits(name)
            or roles.SPREAD.fits(name)
            or len(sizes) > _MOST_KINDS
        ):
            return False
        if self._is_between_raters(cells) and len(sizes) == len(set(self.who)):
            return False  # another name for each rater
        if not all(is_number(value) or not value for value in sizes):
            return True
        is_list = self.rater is None and not self.table.account.among_others
        if is_list and self.repeats <= len(cells) / 50 and min(sizes.values()) > len(cells) / 4:
            return False  # a fact about pairs, too many of which have it for practice or fillers
        return len(sizes) == 2

    def _is_timing(self, name: str, cells: Sequence[str]) -> bool:
        """Whether a column is headed as times or counts, and has no few values that belie that."""
        if not roles.TIMING.fits(name) or roles.OF_DESIGN.fits(name):
            return False
        values = set(cells)
        are_dates = all(re.search(r"\d[-/:.]\d", value) for value in values if value)
        return len(values) > _MOST_KINDS or are_dates or self._is_between_raters(cells)

    def _is_between_raters(self, cells: Sequence[str]) -> bool:
        """Whether each rater has one value of a column."""
        return len(set(zip(self.who, cells, strict=True))) == len(set(self.who))

    def _is_other_rater(self, at: int, cells: Sequence[str]) -> bool:
        """Whether a column is headed as the rater too, and sorts the rows otherwise."""
        name = self.table.header[at]
        alike = self._is_between_raters(cells) and len(set(cells)) == len(set(self.who))
        return roles.RATER.fits(name) and roles.PLAINLY_RATER.fits(name) and not alike

    def _choosing(self, at: int, cells: Sequence[str]) -> tuple[str, str]:
        """A column's name with its values, and the option that keeps one. People's ids stay out."""
        name, values = self.table.header[at], Counter(cells)
        is_id = roles.IDENTIFIER.fits(name) and not all(map(re.compile(r"\d").fullmatch, values))
        of_people = roles.RATER.fits(name) or is_id
        within = self.rater is not None and not self._is_between_raters(cells)
        is_safe = roles.OF_DESIGN.fits(name) or roles.OF_BLOCKS.fits(name) or within
        if of_people or not is_safe or max(map(len, values)) > _LONGEST_LABEL:
            return name, f"`where='{name}=VALUE'`"
        shown = listing((value or "empty" for value in values), _MOST_KINDS)
        ((usual, rows),) = values.most_common(1)
        alike = list(filter(roles.OF_SIMILARITY.fits, values))
        kept = alike[0] if len(alike) == 1 else usual if rows > 0.55 * len(cells) else "VALUE"
        return f"{name} ({shown})", f"`where='{name}={kept}'`"

    def doubt(self, at: int) -> tuple[str, str]:
        """What a column seems to be, and a note if that could matter."""
        cells, name, account = self.table.cells(at), self.table.header[at], self.table.account
        if len(set(cells)) < 2:
            return "the same throughout", ""
        if self._is_timing(name, cells):
            return "times or counts", ""
        as_rater = account.advice(rater=name)
        may_be_rater = "rater" not in account.given and not is_trait(self.table, at)
        if self._splits_repeats(cells):
            may_be_rater &= "rater" not in self.table.stated and (
                self.rater is None or roles.IDENTIFIER.fits(name) or roles.RATER.fits(name)
            )
            shown, where = self._choosing(at, cells)
            note = f"pooled repeated answers over {shown}. If those are different questions, keep "
            note += f"one, as with {where}"
            return (
                "tells repeats apart",
                note + f"; if people, pass {as_rater}" * may_be_rater + ".",
            )
        if may_be_rater and self._is_other_rater(at, cells):
            note = f"did not use the column {name!r}. If it says who answered, pass {as_rater}."
            return "may be the rater", note
        if account.roles.get(name) != "where" and self._sets_rows_apart(at, cells):
            shown, where = self._choosing(at, cells)
            return "sets some rows apart", (
                f"read every row, whatever its {shown}. If only some count, choose them, as with "
                f"{where}; if all do, pass {account.advice(ignore=name)}."
            )
        return "", ""

    def repeats_matter(self, items: Sequence[int], used: Collection[int]) -> bool:
        """Whether a person met a few questions again, or answered several in two ways.

        A design in which each pair comes in both orders has no such repeats.
        """
        if not self.repeats or (self.rater is None and not self.table.account.among_others):
            return False
        times = Counter(self.answers).values()
        if self.repeats >= _FEWEST_ROWS and sum(count > 1 for count in times) < len(times) / 2:
            return True
        asked = list(zip(self.who, self.design.ordered, strict=True))
        said = [tuple(row.cells[at] for at in used) for row in self.table.body]
        changed = repeats(asked) - repeats(asked, said)
        return bool(items[1:]) and changed >= (_FEWEST_ROWS if items[2:] else 2)


def account_for_the_rest(
    design: Design, rater: int | None, items: Sequence[int], used: Collection[int]
) -> None:
    """Enter every other column in the table's account, with a note for each that could matter."""
    table: Table = design.table
    account, leftovers = table.account, Leftovers(design, rater)
    table.mark(() if rater is None else [rater], "rater")
    further = further_items(table, items) if items[1:] else []
    seen: set[tuple[int, ...]] = set()
    is_explained = False
    for at, name in enumerate(table.header):
        if at in used or at in items or at == rater or account.roles.get(name, "") not in _OPEN:
            continue
        if at in further:
            seems, note = "one more item", (
                f"did not use the column {name!r}, which holds one more of the items in each row. "
                f"If it has no bearing on the answers, pass {account.advice(ignore=name)}."
            )  # fmt: skip
        else:
            seems, note = leftovers.doubt(at)
        if not account.roles.get(name):
            table.mark([at], f"not used: {seems}" if seems else "not used")
        if note:
            places: dict[str, int] = {}
            grouping = tuple(places.setdefault(cell, len(places)) for cell in table.cells(at))
            account.notes += [] if grouping in seen else [note]
            seen.add(grouping)
            is_explained |= seems in ("tells repeats apart", "may be the rater")
    if not is_explained and leftovers.repeats_matter(items, used):
        account.notes.append(
            "raters answered about the same items more than once, and every answer counts. If some "
            "were practice or answers to another question, choose the others with `where`."
        )
