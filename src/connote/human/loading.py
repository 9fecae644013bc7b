"""From what a user passes as `--on` to judgments."""

from pathlib import Path

from connote.ground.errors import ConnoteError, suggest
from connote.ground.reading import PathLike, existing, files_under, matches, plain_name
from connote.ground.tables import read_rows
from connote.human.datasets import DATASETS, files_of, named
from connote.human.judgments import Answers, Coding, Similarities, gather
from connote.human.matrices import header_row, read_matrix, with_row_labels
from connote.human.pair_lists import read_pairs

_TABLES = (".csv", ".tsv", ".txt", ".tab")


def load_judgments(on: PathLike, coding: Coding) -> list[Similarities]:
    """The tests that a name, a file, or a folder or glob of raters' files stands for."""
    if isinstance(on, str) and not Path(on).is_file() and (names := named(on)):
        return [_read(name, files_of(name), coding, DATASETS[name].credit) for name in names]
    found = matches(on)
    if not found:
        if any(mark in str(on) for mark in "/\\."):
            existing(on)
        choices = ["leuven", *DATASETS]
        raise ConnoteError(f"{on} is neither a file nor a named data set. {suggest(on, choices)}")
    name = plain_name(found[0]).stem if len(found) == 1 else found[0].resolve().parent.name
    files = [file for path in found for file in (_tables(path) if path.is_dir() else [path])]
    return [_read(name, files, coding)]


def _tables(folder: Path) -> list[Path]:
    files = [
        path
        for path in files_under(folder)
        if plain_name(path).suffix.lower() in _TABLES
        and not path.name.lower().startswith(("readme", "licen"))
    ]
    if not files or any(path.parent != files[0].parent for path in files):
        raise ConnoteError(
            f"{folder} should hold one table for each rater ({', '.join(_TABLES)}), side by side. "
            "Name the folder that does."
        )
    return files


def _read(name: str, files: list[Path], coding: Coding, credit: str = "") -> Similarities:
    return gather(name, [_answers(file, coding) for file in files], credit)


def _answers(path: Path, coding: Coding) -> Answers:
    rows = with_row_labels(read_rows(path, spaces=True))
    return (read_pairs if header_row(rows) is None else read_matrix)(rows, path, coding)
