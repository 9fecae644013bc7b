"""From what a user passes as `--on` to judgments of whichever kind it holds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, suggest, warn
from connote.io.reading import (
    PathLike,
    data_folder,
    existing,
    files_under,
    is_notice,
    matches,
    plain_name,
)
from connote.io.tables import Row, Table, as_file, read_rows
from connote.judgments import brain, categories, choices, intrusion_answers, ratings, similarities
from connote.judgments.brain import (
    BrainImages,
)
from connote.judgments.categories import Categories
from connote.judgments.choices import Choices
from connote.judgments.datasets import DATASETS, files_of, named
from connote.judgments.kinds import JudgmentKind
from connote.judgments.kinds import Judgments as Judgments
from connote.judgments.options import ReadingOptions, Where
from connote.judgments.ratings import FeatureRatings, holds_ratings
from connote.judgments.readers import columns
from connote.judgments.readers.collected import read_collected, was_collected
from connote.judgments.readers.exports import reshaped
from connote.judgments.readers.exports.surveys import first_answer
from connote.judgments.readers.exports.trials import json_rows
from connote.judgments.readers.matrices import completed, with_row_labels
from connote.judgments.readers.rdm_files import SUFFIXES as RDM_SUFFIXES
from connote.judgments.readers.rdm_files import read_rdms
from connote.judgments.readers.rows import (
    header_at,
    meeting,
    with_item_columns,
    with_pairs_split,
    with_raters_filled,
    without_practice,
)
from connote.judgments.similarities import Similarities, gather

OfItems = Similarities | FeatureRatings | Categories | Choices | BrainImages
"""Judgments whose items are looked up in a space."""

KINDS = (
    similarities.KIND,
    ratings.KIND,
    categories.KIND,
    choices.KIND,
    brain.KIND,
    intrusion_answers.KIND,
)

_TABLES = (".csv", ".tsv", ".txt", ".tab", ".mat")
_OTHER_TABLES = (".xlsx", ".xls", ".ods", ".json", *RDM_SUFFIXES)


def unknown_name(on: PathLike) -> ConnoteError:
    """The message for a name that is neither a file's nor a data set's."""
    if str(on).casefold() == "toefl":
        return ConnoteError("TOEFL is licensed by request, so name your own file of its questions.")
    choices = suggest(on, ["leuven", "grand2022", *DATASETS])
    return ConnoteError(f"{on} is neither a file nor a named data set. {choices}")


def means_dataset(on: str, folder: Path) -> bool:
    """Whether a name is a data set's, and not that of the user's own file in a folder."""
    data = data_folder()
    if not named(on) or not (folder / on).exists() or (data and folder.resolve() == data.resolve()):
        return bool(named(on))
    warn(
        f"{on} is the name of a data set and of your own {(folder / on).resolve()}, which is used."
    )
    return False


def load_judgments(
    on: PathLike | pd.DataFrame,
    options: ReadingOptions,
    *,
    single_items: bool = False,
    kinds: Iterable[JudgmentKind] = KINDS,
) -> list[Judgments]:
    """The tests that a name, a file, or a folder or glob of people's files stands for."""
    coding, added = options, [kind for kind in kinds if kind not in KINDS]
    if coding.kind is not None:
        check_choice("`kind`", coding.kind, [kind.name for kind in (*KINDS[:-1], *added)])
    if isinstance(on, pd.DataFrame):
        with as_file(on) as path:
            return _read("table", [path], coding, single_items, added)
    if isinstance(on, str) and means_dataset(on, Path()):
        return [
            test
            for n in named(on)
            for test in _read(n, files_of(n), coding, single_items, added, DATASETS[n].credit)
        ]
    found = matches(on)
    if not found:
        if any(mark in str(on) for mark in "/\\."):
            existing(on)
        raise unknown_name(on)
    name = plain_name(found[0]).stem if len(found) == 1 else found[0].resolve().parent.name
    files = [file for path in found for file in (_tables(path) if path.is_dir() else [path])]
    return _read(name, files, coding, single_items, added)


def _tables(folder: Path) -> list[Path]:
    every = [path for path in files_under(folder) if not is_notice(path)]
    files = [path for path in every if plain_name(path).suffix.lower() in _TABLES]
    files = files or [path for path in every if path.suffix.lower() in _OTHER_TABLES]
    if not files or any(path.parent != files[0].parent for path in files):
        raise ConnoteError(
            f"{folder} should hold one file for each person ({', '.join(_TABLES)}), side by side. "
            "Name the folder that does."
        )
    if passed := [path.name for path in every if path not in files]:
        warn(f"{folder}: passed over {listing(passed)}. Save any that hold answers as CSV.")
    return files


def _conditions(where: Where) -> list[str]:
    if isinstance(where, Mapping):
        return [f"{name}={value}" for name, value in where.items()]
    return [where] if isinstance(where, str) else list(where)


def _rows(coding: ReadingOptions, path: Path) -> tuple[str, list[Row]]:
    """What kind of export a file is, if any, and its rows as a plain table."""
    is_json = plain_name(path).suffix.lower() == ".json"
    where = _conditions(coding.where)
    rows = json_rows(path) if is_json else read_rows(path, spaces=True)
    if coding.item_columns:
        rows = with_item_columns(rows, path, tuple(coding.item_columns))
    at, first = header_at(rows), first_answer(rows)
    header, body = rows[at].cells, rows[first:]
    names = {name.casefold() for name in header}
    of_trials = len(columns.item_columns(header)) == 2 or names & columns.OF_TRIALS
    if of_trials:
        body = with_raters_filled(header, body, path)
    body = meeting(header, body, where, path)
    if was_collected(rows) or coding.kind not in (None, "similarity", "features"):
        return "", rows[:first] + body
    if of_trials:
        body = without_practice(header, body, where, path)
    if export := reshaped(rows[:first] + body, path, coding):
        return export
    return "", completed(with_row_labels(rows[:at] + with_pairs_split(rows[at], body)))


def _is_mat(path: Path) -> bool:
    return path.suffix.lower() == ".mat"


def _kind(table: Table, single_items: bool) -> JudgmentKind:
    if (
        single_items
        and not similarities.KIND.recognises(table)
        and holds_ratings(table.rows, expected=True)
    ):
        return ratings.KIND
    order = similarities.KIND, choices.KIND, categories.KIND, ratings.KIND, brain.KIND
    return next((kind for kind in order if kind.recognises(table)), similarities.KIND)


def _raw(path: Path) -> Table:
    is_json = plain_name(path).suffix.lower() == ".json"
    rows = json_rows(path) if is_json else read_rows(path, spaces=True)
    return Table(rows, path, header_at(rows))


def _read(
    name: str,
    files: list[Path],
    coding: ReadingOptions,
    single_items: bool,
    added: list[JudgmentKind],
    credit: str = "",
) -> list[Judgments]:
    if files[0].suffix.lower() in RDM_SUFFIXES:
        return [gather(name, [replace(read_rdms(f, coding), source=f.name) for f in files])]
    for kind in added:
        if kind.name == coding.kind or (
            not coding.kind and not _is_mat(files[0]) and kind.recognises(_raw(files[0]))
        ):
            where = _conditions(coding.where)
            kept = (
                replace(
                    t,
                    rows=t.rows[: t.header_row + 1]
                    + meeting(t.header, t.body, where, Path(str(t))),
                )
                for t in map(_raw, files)
            )
            return [kind.read(name, kept, coding, credit)]
    read_once = lru_cache(1)(partial(_rows, coding))  # the first is looked at, and then read

    def table(path: Path) -> Table:
        if _is_mat(path) and coding.kind in (None, "brain"):
            return Table([], path)
        return Table(read_once(path)[1], path, export=read_once(path)[0])

    first = table(files[0])
    if first.export:  # whose column of ratings has been chosen
        coding = replace(coding, column=None)
    if was_collected(first.rows):
        return [*read_collected(name, [(file, table(file).rows) for file in files], coding)]
    kind = {k.name: k for k in KINDS}.get(coding.kind or "") or (
        _kind(first, single_items) if first.rows else brain.KIND
    )
    if kind not in KINDS[:2] and replace(coding, kind=None, where=()) != ReadingOptions():
        warn(
            f"{name}: column, scale, missing and distance describe ratings, so they were not used."
        )
    return [kind.read(name, map(table, files), coding, credit)]
