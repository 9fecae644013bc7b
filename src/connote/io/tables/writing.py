"""Result tables as CSV that is safe in a spreadsheet."""

from pathlib import Path
from typing import TYPE_CHECKING

from connote.errors import ConnoteError
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables import is_number

if TYPE_CHECKING:
    import pandas as pd

_TABBED = (".tsv", ".tab")
_OTHER_FORMATS = (
    ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .svg .eps .ps .pdf .html .htm .md .tex .doc .docx "
    ".xls .xlsx .xlsm .ods .json .jsonl .xml .toml .yaml .yml .parquet .feather .arrow .npy .npz "
    ".mat .h5 .hdf5 .pkl .pickle .rds .rda .rdata .sav .dta .db .sqlite .gz .bz2 .xz .zst .zip"
)


def as_text(value: object) -> object:
    """Keep a spreadsheet from running text as a formula, by the apostrophe it knows."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) and not is_number(value):
        return "'" + value
    return value


def csv_text(table: "pd.DataFrame", separator: str = ",") -> str:
    """A result table as CSV. Lists are joined by semicolons."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(as_text)
    header = [as_text(name) for name in table.columns]
    return safe.to_csv(sep=separator, index=False, header=header, lineterminator="\n")


def check_table_name(output: PathLike | None) -> None:
    """Refuse a name for a table whose ending promises another format."""
    if output is not None and (ending := Path(output).suffix).lower() in _OTHER_FORMATS.split():
        raise ConnoteError(
            f"{output}: this table is written as text, and not as {ending}. End the name with "
            ".csv or .tsv."
        )


def write_csv(table: "pd.DataFrame", output: PathLike | None, outputs: OutputGuard) -> None:
    """Write a result table, if an output is named. A .tsv file has tabs for commas."""
    check_table_name(output)
    if output is not None:
        separator = "\t" if Path(output).suffix.lower() in _TABBED else ","
        outputs.write(output, csv_text(table, separator).encode())
