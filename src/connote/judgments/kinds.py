"""What every kind of judgments has, and how a kind says that it is read.

A kind is a frozen dataclass and a `JudgmentKind` that reads it::

    WORD, AGE = Role("word"), Role("age", "age", "aoa")

    def read(name, tables, options, credit):
        table = only_table(tables).headed_by(WORD, AGE)
        return Ages(name, table.cells(table.column(WORD)), table.cells(table.column(AGE)), credit)

    KIND = JudgmentKind("ages", Ages, lambda table: bool(table.headed_by(WORD, AGE)), read)
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import Field, dataclass
from typing import ClassVar, Protocol

from connote.errors import ConnoteError
from connote.io.tables import Table
from connote.judgments.options import ReadingOptions


class Judgments(Protocol):
    """What people said about some items. Each kind is a frozen dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Field[object]]]

    @property
    def name(self) -> str:
        """What results call the test."""

    @property
    def credit(self) -> str:
        """Whom to cite for a named data set; empty for the user's own."""

    @property
    def ids(self) -> Sequence[str]:
        """The items, as the file names them."""

    @property
    def labels(self) -> Sequence[str]:
        """The word for each item, which is looked up in a space."""

    def sizes(self) -> dict[str, int]:
        """What there is to score, such as the numbers of items and of pairs."""


class OfWords:
    """A base for judgments whose items have no other ids than their words."""

    ids: list[str]

    @property
    def labels(self) -> list[str]:
        """The items' words."""
        return self.ids


@dataclass(frozen=True)
class JudgmentKind:
    """A kind of judgments, and its reader."""

    name: str
    """As the option `kind` spells it."""
    record: type[Judgments]
    """The class of what `read` returns."""
    recognises: Callable[[Table], bool]
    """Whether a table shows, by its header or its shape, that it is of this kind."""
    read: Callable[[str, Iterable[Table], ReadingOptions, str], Judgments]
    """From the test's name, its tables, the options and the credit. A folder has a table for each
    person, and each is read from its file only when the loop reaches it."""


def only_table(tables: Iterable[Table]) -> Table:
    """The table of a kind that has one for the whole test, and not one for each person."""
    table, *others = tables
    if others:
        folder = table.path and table.path.parent
        raise ConnoteError(f"{folder} holds several tests. Give each its own `on`.")
    return table
