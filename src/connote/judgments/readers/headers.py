"""Finding a table's header, and the columns to which a user gave roles."""

import re
from collections import Counter
from dataclasses import replace

from connote.errors import ConnoteError, suggest
from connote.io.tables import Table, is_number, number, roles
from connote.io.tables.stated import Stated
from connote.judgments.readers.columns import numeric_columns
from connote.judgments.readers.design.items import names_pairs

_MEAN = re.compile(r"(?i)m|mean|avg|average|mw")
_OF_TRIALS = (roles.PLAINLY_RATER, roles.CHOICE, roles.ANCHOR, roles.ODD_ONE, roles.NOT_CHOSEN)


def _heads_words(table: Table) -> bool:
    """Whether a row over nothing but words names roles, or has none of the words that recur."""
    if sum(bool(table.columns(role)) for role in _OF_TRIALS) > 1:
        return True
    words = Counter(cell.casefold() for row in table.body for cell in row.cells)
    recurs = (name in map(str.casefold, table.cells(at)) for at, name in enumerate(table.names))
    is_new = not words.keys() >= set(table.names) and not any(recurs)
    return is_new and 3 * len(words) <= words.total()


def under_header(table: Table) -> tuple[Table, bool]:
    """The table under its header, and whether it has one. If not, its columns are numbered."""
    if table.stated:
        return table, not all(map(str.isdecimal, table.header))
    last = len(table.rows) - 1
    table = table.below_titles(2, within=last + 1)
    if table.rows[table.header_row].filled < 2:  # it is all titles
        table = table.under(last)
    table = table.find_header(names_pairs) or table
    top, headed = table.header, table
    if not top[-1] and top[0] and all(r.cells[-1] and r.cells[0].isdecimal() for r in table.body):
        top = ["", *top[:-1]]  # R writes row numbers, and no header for them
        headed = table.with_header(top)
    numeric = numeric_columns(table, range(len(top)))
    is_headed = any(number(top[i]) is None for i in numeric) or names_pairs(headed)
    if table.body and (is_headed or (not numeric and _heads_words(table))):
        return headed, True
    numbers = [str(i + 1) for i in range(len(top))]
    table.account.header = numbers
    return table.under(table.header_row - 1).with_header(numbers), False


def with_header_joined(table: Table) -> Table:
    """Two rows of header as one, where a name stands over columns such as M, SD and N."""
    for at in range(1, min(5, len(table.rows) - 1)):
        upper, lower = table.rows[at - 1].cells, table.rows[at].cells
        means = [i for i, name in enumerate(lower) if _MEAN.fullmatch(name)]
        if not means or any(map(is_number, lower)) or not any(upper[1 : means[0] + 1]):
            continue
        last, third = at, table.rows[at + 1].cells
        if not any(map(is_number, third)) and not any(map(all, zip(lower, third, strict=True))):
            last, lower = at + 1, [a or b for a, b in zip(lower, third, strict=True)]  # by pandas
        if not any(is_number(row.cells[means[0]]) for row in table.rows[last + 1 : last + 2]):
            continue
        names, span = [], ""
        for i, (own, below) in enumerate(zip(upper, lower, strict=True)):
            span = own or span  # as merged cells are saved
            if span and (i in means or roles.SPREAD.fits(below) or upper.count(own or span) > 1):
                names.append(span if i in means else f"{span} {below}")
            else:
                names.append(own or below)
        return table.under(last).with_header(names)
    return table


def with_stated(table: Table, stated: Stated) -> Table:
    """The table under the header that has the stated columns, which may be given by number."""
    names = [name for own in stated.values() for name in own]
    if not stated:
        return table
    if names and all(map(str.isdecimal, names)):
        counted_from_0 = table.rows[0].cells[:2] == ["0", "1"] and "0" in names  # by pandas
        table = table.under(0) if counted_from_0 else under_header(table)[0]
    else:
        tops = [table, *map(table.under, range(min(6, len(table.rows))))]
        table = max(tops, key=lambda top: sum(top.place_of(name) is not None for name in names))
    header, meant = list(table.header), {}
    for name in names:
        if table.place_of(name) is None and name.isdecimal() and 0 < int(name) <= len(header):
            own = header[at := int(name) - 1]
            header[at] = meant[name] = own if own and header.count(own) == 1 else f"column {name}"
    stated = {role: tuple(meant.get(name, name) for name in own) for role, own in stated.items()}
    return replace(table.with_header(header), stated=stated)


def check_stated(table: Table) -> None:
    """Refuse a stated column that the table lacks."""
    for role, names in table.stated.items():
        for name in names:
            if table.place_of(name) is None:
                choices = suggest(name, filter(None, table.header))
                raise ConnoteError(f"{table} has no column {name!r}, to be the {role}. {choices}")


def without_ignored(table: Table) -> Table:
    """The table less the columns that the user says have no role."""
    if not (ignored := table.stated_as("ignore")):
        return table
    check_stated(replace(table, stated={"ignore": table.stated["ignore"]}))
    if not (kept := [i for i in range(len(table.header)) if i not in ignored]):
        raise ConnoteError(f"{table}: every column is to be ignored. Check `columns`.")
    table.mark(ignored, "ignored, as stated")
    stated = {role: names for role, names in table.stated.items() if role != "ignore"}
    return replace(table.with_columns(kept), stated=stated)
