"""Result tables as CSV that is safe in a spreadsheet."""

from typing import TYPE_CHECKING

from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables import is_number

if TYPE_CHECKING:
    import pandas as pd


def as_text(value: object) -> object:
    """Keep a spreadsheet from running text as a formula, by the apostrophe it knows."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) and not is_number(value):
        return "'" + value
    return value


def csv_text(table: "pd.DataFrame") -> str:
    """A result table as CSV. Lists are joined by semicolons."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(as_text)
    header = [as_text(name) for name in table.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def write_csv(table: "pd.DataFrame", output: PathLike | None, outputs: OutputGuard) -> None:
    """Write a result table, if an output is named."""
    if output is not None:
        outputs.write(output, csv_text(table).encode())
