"""From what a user passes as `on` to judgments of whichever kind it holds."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, suggest, warn
from connote.io import reading
from connote.io.reading import PathLike, plain_name
from connote.io.tables import Table, read_table, roles
from connote.judgments import brain, categories, choices, intrusion_answers, ratings, similarities
from connote.judgments.datasets import DATASETS, FAMILIES, files_of, named
from connote.judgments.kinds import JudgmentKind, Judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.published import PUBLISHED, read_published
from connote.judgments.readers import matrices, rdm_files, rows
from connote.judgments.readers.collected import as_collected, read_collected
from connote.judgments.readers.exports import reshaped
from connote.judgments.readers.exports.surveys import question_rows
from connote.judgments.readers.pair_lists import names_pairs

Source: TypeAlias = PathLike | pd.DataFrame
Kinds = Iterable[JudgmentKind]

KINDS = (similarities.KIND, ratings.KIND, categories.KIND, choices.KIND, brain.KIND)
"""The built-in kinds that a table may hold. Votes on intruders come only from a task's page."""

_RATED = (similarities.KIND.name, ratings.KIND.name)
_TABLES = (".csv", ".tsv", ".txt", ".tab", ".mat")
_OTHER_TABLES = (".xlsx", ".xls", ".ods", ".json", *rdm_files.SUFFIXES)
_NO_ROWS = (".mat", *rdm_files.SUFFIXES)


def unknown_name(on: PathLike) -> ConnoteError:
    """The message for a name that is neither a file's nor a data set's."""
    if str(on).casefold() == "toefl":
        return ConnoteError("TOEFL is licensed by request, so name your own file of its questions.")
    names = suggest(on, [*FAMILIES, *DATASETS])
    return ConnoteError(f"{on} is neither a file nor a named data set. {names}")


def means_dataset(on: str, folder: Path) -> bool:
    """Whether a name is a data set's, and not that of the user's own file in a folder."""
    data, file = reading.data_folder(), folder / on
    if not named(on) or not file.exists() or (data and folder.resolve() == data.resolve()):
        return bool(named(on))
    warn(f"{on} is the name of a data set and of your own {file.resolve()}, which is used.")
    return False


class _Test(NamedTuple):
    """Where one test's judgments are: in a DataFrame, a file, or a file for each person."""

    name: str
    sources: Sequence[Path | pd.DataFrame]
    credit: str = ""


def load_judgments(
    on: Source, options: ReadingOptions, *, single_items: bool = False, kinds: Kinds = KINDS
) -> list[Judgments]:
    """The tests that a name, a DataFrame, a file, or a folder or glob of people's files stands for.

    With `single_items`, ratings of single items are expected. Any of `kinds` that is not built in
    is tried first, and gets each table as it was read, less the rows that fail `options.where`.
    """
    return load_each([on], options, single_items=single_items, kinds=kinds)[0]


def load_each(
    on: list[Source], options: ReadingOptions, *, single_items: bool = False, kinds: Kinds = KINDS
) -> list[list[Judgments]]:
    """As `load_judgments` for several at once, so that a value in `where` need be in only one."""
    added = [kind for kind in kinds if kind not in (*KINDS, intrusion_answers.KIND)]
    if options.kind is not None:
        check_choice("`kind`", options.kind, [kind.name for kind in (*KINDS, *added)])
    located = [_locate(source) for source in on]
    tables = sum(_suffix(s) not in _NO_ROWS for test in chain(*located) for s in test.sources)
    keep = rows.RowFilter(options.where, tables)
    read = partial(_read, options=options, single_items=single_items, added=added, keep=keep)
    return [[judgments for test in tests for judgments in read(test)] for tests in located]


def _suffix(source: Source) -> str:
    """The ending of a file's name, in lower case."""
    return source.suffix.lower() if isinstance(source, Path) else ""


def _locate(on: Source) -> list[_Test]:
    """The one test that something names, or the several of a family of data sets."""
    if not isinstance(on, str | os.PathLike):
        return [_Test(Table([]).stem, [on])]
    if isinstance(on, str) and means_dataset(on, Path()):
        return [
            _Test(name, [] if name in PUBLISHED else files_of(name), DATASETS[name].credit)
            for name in named(on)
        ]
    if not (paths := reading.matches(on)):
        if any(mark in str(on) for mark in "/\\."):
            reading.existing(on)
        raise unknown_name(on)
    name = plain_name(paths[0]).stem if len(paths) == 1 else paths[0].resolve().parent.name
    files = [file for path in paths for file in (_tables(path) if path.is_dir() else [path])]
    return [_Test(name, files)]


def _tables(folder: Path) -> list[Path]:
    """The files in a folder that hold people's answers."""
    every = [path for path in reading.files_under(folder) if not reading.is_notice(path)]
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


def _read(
    test: _Test, options: ReadingOptions, single_items: bool, added: Kinds, keep: rows.RowFilter
) -> list[Judgments]:
    """A test's judgments; several, if they were collected in several conditions."""
    name, sources, credit = test
    if not sources:
        return [read_published(name, options)]
    if _suffix(sources[0]) in rdm_files.SUFFIXES:
        return [similarities.gather(name, [rdm_files.read_rdms(f, options) for f in sources])]
    tables = (_open(source, options) for source in sources)
    if (first := next(tables)).rows and (kind := _kind_among(added, first, options)):
        return [kind.read(name, map(keep.apply, chain([first], tables)), options, credit)]
    prepare = partial(_prepared, options=options, keep=keep)
    first = prepare(first)
    prepared = chain([first], map(prepare, tables))
    if first.export:  # whose column of ratings has been chosen
        options = replace(options, column=None)
    if as_collected(first):
        return read_collected(name, list(prepared), options)
    kind = _built_in_kind(first, options, single_items) if first.rows else brain.KIND
    if kind.name not in _RATED and replace(options, kind=None, where=()) != ReadingOptions():
        unused = "column, scale, missing and distance describe ratings"
        warn(f"{name}: {unused}, so they were not used.")
    return [kind.read(name, prepared, options, credit)]


def _open(source: Source, options: ReadingOptions) -> Table:
    """A table as it was saved. Brain images in MATLAB's format are one with no rows."""
    if _suffix(source) == ".mat" and options.kind in (None, brain.KIND.name):
        return Table([], Path(source))
    return read_table(source, spaces=True, trials=True).below_titles(3)


def _kind_among(kinds: Kinds, table: Table, options: ReadingOptions) -> JudgmentKind | None:
    """The kind that the user stated; or, if none was, the first that recognises the table."""
    stated = options.kind
    return next((k for k in kinds if (k.name == stated if stated else k.recognises(table))), None)


def _built_in_kind(table: Table, options: ReadingOptions, single_items: bool) -> JudgmentKind:
    """Which built-in kind reads a table. If none knows it, it may be pairs with no header."""
    order = [similarities.KIND, choices.KIND, categories.KIND, ratings.KIND, brain.KIND]
    if single_items:
        order.insert(1, ratings.EXPECTED_KIND)
    return _kind_among(order, table, options) or similarities.KIND


def _prepared(table: Table, options: ReadingOptions, keep: rows.RowFilter) -> Table:
    """A table less the rows that do not count, and in a plain layout if it holds ratings."""
    if not table.rows:
        return table
    if options.item_columns:
        table = rows.with_item_columns(table, options.item_columns).below_titles(3)
    questions = table.body[: question_rows(table)]
    answers = table.with_body(table.body[len(questions) :])
    of_trials = names_pairs(table) or table.columns(roles.TRIAL_ITEMS)
    answers = keep.apply(rows.with_raters_filled(answers) if of_trials else answers)
    if as_collected(table) or options.kind not in (None, *_RATED):
        return table.with_body(questions + answers.body)
    if of_trials:
        answers = rows.without_practice(answers, keep.conditions(table))
    export = reshaped(table.with_body(questions + answers.body), options)
    return export or matrices.completed(matrices.with_row_labels(rows.with_pairs_split(answers)))
