"""The outputs of the commands that score."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd

from connote.api.outputs import TableOutput
from connote.evaluation.results import Results
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.results_folder import ResultsFolder
from connote.io.tables.writing import csv_text, write_csv
from connote.parameters import Parameters


class TablesOutput(TableOutput):
    """Where a test's main table goes, and where all of its tables go."""

    tables: PathLike | None = None
    """A folder for every table: all intervals, comparisons, raters and predictions. By default,
    these are not made."""


@contextmanager
def guarded(
    options: Parameters, output: PathLike | None, tables: PathLike | None, force: bool
) -> Iterator[Callable[[Results, pd.DataFrame], None]]:
    """Claim a test's outputs, and give the function that writes its tables and its main one."""
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        if folder := None if tables is None else ResultsFolder(guard, tables, "tables"):
            folder.check_empty()
            folder.claim(["evaluation.csv"])

        def write(results: Results, table: pd.DataFrame) -> None:
            """Write the outputs that were asked for."""
            if folder:
                folder.write(
                    {f"{n}.csv": csv_text(t).encode() for n, t in results.tables().items()}
                )
            write_csv(table, output, guard)

        yield write
