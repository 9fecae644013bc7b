"""What the functions that meet judgments share: reading them, and writing their tables."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from connote.compute.progress import log
from connote.errors import ConnoteError, listing, warn
from connote.evaluation.results import Results
from connote.evaluation.scoring import kind_of
from connote.evaluation.tasks.rsa import BUILT_IN, Covariate
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.results_folder import ResultsFolder
from connote.io.tables import csv_text
from connote.judgments.intrusion_answers import IntrusionVotes
from connote.judgments.kinds import Judgments
from connote.judgments.loading import load_each, load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.space.opening import distinct_names

Sources = PathLike | Iterable[PathLike]
Where = str | Sequence[str] | Mapping[str, object]


def as_list(given: Any) -> list[Any]:
    """One path, name or table, or several."""
    return [given] if isinstance(given, str | os.PathLike | pd.DataFrame) else list(given)


def coding(
    column: str | None,
    scale: tuple[float, float] | None,
    missing: Sequence[float],
    distance: bool = False,
    kind: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
) -> ReadingOptions:
    """What was stated about the files."""
    return ReadingOptions(
        column=column,
        scale=scale,
        missing=missing,
        distance=distance,
        kind=kind,
        item_columns=item_columns,
        where=where or (),
    )


def load_tests(
    on: Sources, stated: ReadingOptions, *, single_items: bool = False
) -> list[Judgments]:
    """The tests under distinct names. Says how each was understood."""
    sources = as_list(on)
    loaded = [
        (test, test.name if isinstance(source, pd.DataFrame) else source)
        for source, tests in zip(
            sources, load_each(sources, stated, single_items=single_items), strict=True
        )
        for test in tests
    ]
    if not loaded:
        raise ConnoteError("Give some judgments to test on.")
    names = distinct_names([test.name for test, _ in loaded], [source for _, source in loaded])
    tests = [replace(test, name=name) for (test, _), name in zip(loaded, names, strict=True)]
    for test in tests:
        sizes = ", ".join(f"{name} {size:,}" for name, size in test.sizes().items())
        credit = test.credit and f" ({test.credit})"
        log.info("%s: a %s test; %s%s", test.name, kind_of(test), sizes, credit)
    return tests


def load_covariates(sources: Sources) -> dict[str, Covariate]:
    """Covariates by name: those built in, and files with a value for each pair or item."""
    found: dict[str, Covariate] = {}
    for source in as_list(sources):
        if isinstance(source, str) and source in BUILT_IN:
            found[source] = None
            continue
        for values in load_judgments(source, ReadingOptions(), single_items=True):
            if not isinstance(values, Similarities | FeatureRatings):
                place = "The DataFrame" if isinstance(source, pd.DataFrame) else source
                raise ConnoteError(f"{place} must hold a number for each item or each pair.")
            found[values.name + "'" * sum(values.name in name for name in found)] = values
    return found


def check_items(items: Mapping[str, str], tests: Sequence[Judgments]) -> None:
    """Warn of entries in `--items` that rename nothing."""
    known = {
        name.lower()
        for test in tests
        if not isinstance(test, IntrusionVotes)
        for name in (*test.ids, *test.labels)
    }
    if idle := [item for item in items if item.lower() not in known]:
        warn(f"These items are not in {listing(t.name for t in tests)}: {listing(idle)}.")


def check_tables_free(folder: PathLike | None, *, force: bool) -> None:
    """Refuse a folder that holds anything, unless told to replace the tables in it."""
    if folder is not None and not force and any(Path(folder).expanduser().glob("[!.]*")):
        raise ConnoteError(f"{folder} is not empty. Choose another folder, or pass --force.")


def write_tables(results: Results, folder: PathLike) -> None:
    """Write every table as CSV, in place of those that were written there before."""
    with OutputGuard(force=True) as outputs:
        ResultsFolder(outputs, folder, "tables").write(
            {f"{n}.csv": csv_text(t).encode() for n, t in results.tables().items()}
        )
