"""From what a user passes as `--on` to judgments of whichever kind it holds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from connote.compute.progress import log
from connote.errors import ConnoteError, check_choice, counted, listing, suggest, warn
from connote.io.reading import (
    PathLike,
    data_folder,
    existing,
    files_under,
    is_notice,
    matches,
    plain_name,
)
from connote.io.tables import Row, read_rows
from connote.judgments.brain import (
    BrainImages,
    gather_images,
    holds_images,
    read_image_table,
    read_mat,
)
from connote.judgments.categories import Categories, holds_categories, read_categories
from connote.judgments.choices import Choices, holds_choices, read_choices
from connote.judgments.datasets import DATASETS, files_of, named
from connote.judgments.intrusion_answers import IntrusionVotes
from connote.judgments.options import ReadingOptions, Where
from connote.judgments.ratings import FeatureRatings, gather_ratings, holds_ratings, read_ratings
from connote.judgments.readers import columns
from connote.judgments.readers.collected import read_collected, was_collected
from connote.judgments.readers.exports import reshaped
from connote.judgments.readers.exports.surveys import first_answer
from connote.judgments.readers.exports.trials import json_rows
from connote.judgments.readers.matrices import completed, header_row, read_matrix, with_row_labels
from connote.judgments.readers.pair_lists import holds_pairs, read_pairs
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
from connote.judgments.similarities import KINDS, Answers, Similarities, gather

OfItems = Similarities | FeatureRatings | Categories | Choices | BrainImages
"""Judgments whose items are looked up in a space."""

Judgments = OfItems | IntrusionVotes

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
    on: PathLike, coding: ReadingOptions, *, single_items: bool = False
) -> list[Judgments]:
    """The tests that a name, a file, or a folder or glob of people's files stands for."""
    if coding.kind is not None:
        check_choice("`kind`", coding.kind, KINDS)
    if isinstance(on, str) and means_dataset(on, Path()):
        return [
            test
            for n in named(on)
            for test in _read(n, files_of(n), coding, single_items, DATASETS[n].credit)
        ]
    found = matches(on)
    if not found:
        if any(mark in str(on) for mark in "/\\."):
            existing(on)
        raise unknown_name(on)
    name = plain_name(found[0]).stem if len(found) == 1 else found[0].resolve().parent.name
    files = [file for path in found for file in (_tables(path) if path.is_dir() else [path])]
    return _read(name, files, coding, single_items)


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


def _kind(rows: list[Row], single_items: bool) -> str:
    if header_row(rows) is not None or holds_pairs(rows):
        return "similarity"
    if single_items and holds_ratings(rows, expected=True):
        return "features"
    tests: dict[str, Callable[[list[Row]], bool]] = {
        "choice": holds_choices,
        "categories": holds_categories,
        "features": holds_ratings,
        "brain": holds_images,
    }
    return next((kind for kind, holds in tests.items() if holds(rows)), "similarity")


def _read(
    name: str, files: list[Path], coding: ReadingOptions, single_items: bool, credit: str = ""
) -> list[Judgments]:
    if files[0].suffix.lower() in RDM_SUFFIXES:
        return [gather(name, [replace(read_rdms(f, coding), source=f.name) for f in files])]
    read_once = lru_cache(1)(partial(_rows, coding))  # the first is looked at, and then read

    def rows(path: Path) -> list[Row]:
        return read_once(path)[1]

    export = "" if _is_mat(files[0]) else read_once(files[0])[0]
    if export:  # whose column of ratings has been chosen
        coding = replace(coding, column=None)
    if not _is_mat(files[0]) and was_collected(rows(files[0])):
        return [*read_collected(name, [(file, rows(file)) for file in files], coding)]
    kind = coding.kind or ("brain" if _is_mat(files[0]) else _kind(rows(files[0]), single_items))
    if kind == "similarity":
        answers = [_answers(rows(file), file, coding) for file in files]
        if not credit:
            log.info(
                "%s: read %s as %s", name, counted(len(files), "file"), export or answers[0].layout
            )
        return [gather(name, answers, credit)]
    if kind == "features":
        rated = gather_ratings(
            name, read_ratings([(file, rows(file)) for file in files], coding), credit
        )
        log.info(
            "%s: read %s, with the features %s",
            name,
            export or "ratings of single items",
            listing(rated.scales),
        )
        return [rated]
    if replace(coding, kind=None, where=()) != ReadingOptions():
        warn(
            f"{name}: column, scale, missing and distance describe ratings, so they were not used."
        )
    if kind == "brain":
        read = [(f, read_mat(f) if _is_mat(f) else read_image_table(rows(f), f)) for f in files]
        return [gather_images(name, read, credit)]
    if len(files) > 1:
        raise ConnoteError(f"{files[0].parent} holds several tests. Give each its own --on.")
    reader = read_categories if kind == "categories" else read_choices
    return [reader(name, rows(files[0]), files[0], credit)]


def _answers(rows: list[Row], path: Path, coding: ReadingOptions) -> Answers:
    reader = read_pairs if header_row(rows) is None else read_matrix
    return replace(reader(rows, path, coding), source=path.name)
