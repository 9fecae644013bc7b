"""The options of the commands that write something."""

from connote.io.reading import PathLike
from connote.parameters import Parameters


class TableOutput(Parameters):
    """Where a table goes."""

    output: PathLike | None = None
    """A CSV file for the table."""
    force: bool = False
    """Replace what is at the output."""


class FolderOutput(TableOutput):
    """Where a corpus or a space goes."""

    output: PathLike | None = None
    """The folder to write. In Python, without one, the result lasts until Python exits."""
