"""What a reader made of a table's columns and rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from connote.errors import counted, warn
from connote.io.tables.stated import Stated


@dataclass
class Account:
    """One file's account, which every table that is made from the file adds to.

    Its notes name no file, so that those of a folder can be given once for all its files.
    """

    file: str = ""
    given: Stated = field(default_factory=dict)
    """The roles that the user stated."""
    among_others: bool = False
    """Whether the file is one of several, and so may be one person's."""
    layout: str = ""
    header: list[str] = field(default_factory=list)
    """The columns as they were saved."""
    roles: dict[str, str] = field(default_factory=dict)
    """Each column's role, or why it has none, by its header."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many rows were left out, by a reason that completes 'left out 3 rows'."""
    routine: set[str] = field(default_factory=set)
    """The reasons that need no note, as for a screen of instructions."""
    undoing: dict[str, str] = field(default_factory=dict)
    """How to keep the rows that were left out for a reason."""
    notes: list[str] = field(default_factory=list)
    """What was decided or is doubtful."""

    def leave_out(self, rows: int, why: str, *, routine: bool = False) -> None:
        """Count rows that are not read."""
        if rows:
            self.left_out[why] += rows
            self.routine |= {why} if routine else set()

    def advice(self, **roles: str) -> str:
        """The option that gives some roles, together with those that the user gave already."""
        stated = {role: ",".join(names) for role, names in self.given.items()}
        if "ignore" in roles and "ignore" in stated:
            roles["ignore"] = f"{stated['ignore']},{roles['ignore']}"
        kept = {role: name for role, name in stated.items() if name not in roles.values()}
        entries = ",".join(f"{role}={name}" for role, name in (kept | roles).items())
        return f"`columns='{entries}'`"


def joined(accounts: Iterable[Account]) -> Account:
    """One account of several files. A column has the first role that any gives it."""
    whole = Account()
    for account in accounts:
        whole.layout = whole.layout or account.layout
        whole.header = list(dict.fromkeys([*whole.header, *account.header]))
        whole.roles |= {c: role for c, role in account.roles.items() if not whole.roles.get(c)}
        whole.left_out += account.left_out
        whole.routine |= account.routine
        whole.undoing = account.undoing | whole.undoing
        whole.notes += [note for note in dict.fromkeys(account.notes) if note not in whole.notes]
    return whole


def give_notes(account: Account, place: str) -> None:
    """Warn of the rows that were left out, and of what was decided."""
    for why, rows in account.left_out.items():
        if why not in account.routine:
            warn(f"{place}: left out {counted(rows, 'row')} {why}{account.undoing.get(why, '')}.")
    for note in account.notes:
        warn(f"{place}: {note}")
