"""Brain images of people who thought about words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connote.errors import ConnoteError, listing, warn
from connote.io.reading import plain_name
from connote.io.tables import Row, Table, is_number, number
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions

Responses = NDArray[np.float32]
"""Words by presentations by voxels."""

FEWEST_VOXELS = 30
"""Narrower tables are taken for ratings, unless their kind is stated."""


@dataclass(frozen=True)
class BrainImages:
    """Each participant's responses to the words in `ids`. Voxels need not match between them."""

    name: str
    ids: list[str]
    responses: list[Responses]
    participants: list[str]
    credit: str = ""

    @property
    def labels(self) -> list[str]:
        """The items' words."""
        return self.ids

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "participants": len(self.responses)}


def holds_images(rows: list[Row]) -> bool:
    """Whether rows are each one word and then many numbers, and no square matrix."""
    word, *values = rows[-1].cells
    square = len(values) in (len(rows), len(rows) - 1)
    numeric = all(number(cell) is not None for cell in values) and not is_number(word)
    return len(values) >= FEWEST_VOXELS and numeric and not square


def _by_word(trials: Iterable[tuple[str, Any]], path: Path) -> dict[str, Responses]:
    """Each word's trials, in the order in which they were presented."""
    grouped = defaultdict(list)
    for word, image in trials:
        grouped[word.strip()].append(image)
    counts = {word: len(images) for word, images in grouped.items()}
    usual = max(counts.values(), key=list(counts.values()).count, default=0)
    if odd := [f"{word} ({count})" for word, count in counts.items() if count != usual]:
        raise ConnoteError(
            f"{path}: most words have {usual} presentations, but not {listing(odd)}. Give each "
            "word the same number, or average them."
        )
    if len({len(image) for images in grouped.values() for image in images}) != 1:
        raise ConnoteError(f"{path}: there are no images, or they differ in size. Check the file.")
    return {word: np.array(images, np.float32) for word, images in grouped.items()}


def read_mat(path: Path) -> dict[str, Responses]:
    """One participant of Mitchell et al.: `data` has each trial's image, and `info` its word."""
    from scipy import io

    try:
        content = io.loadmat(path, variable_names=["data", "info"])
        words = [str(np.ravel(word)[0]) for word in content["info"]["word"].ravel()]
        images = [np.ravel(image).astype(np.float32) for image in content["data"].ravel()]
        trials = list(zip(words, images, strict=True))
    except NotImplementedError as error:
        raise ConnoteError(f"{path} is in MATLAB's format 7.3. Save it again with -v7.") from error
    except (LookupError, ValueError, TypeError, OSError, io.matlab.MatReadError) as error:
        raise ConnoteError(
            f"{path} is not laid out as Mitchell's files are ({error}). It needs `data`, a cell "
            "for each trial, and `info`, a struct for each trial with its `word`."
        ) from error
    return _by_word(trials, path)


def read_image_table(rows: list[Row], path: Path) -> dict[str, Responses]:
    """One participant: a word and its voxels on each row. A word's rows are its presentations."""
    first = rows[0].cells
    numbered = first[0].casefold() in ("", "word", "item") and first[1:] in (
        [str(i + base) for i in range(len(first) - 1)] for base in (0, 1)
    )
    trials = []
    for row in rows[numbered or any(number(cell) is None for cell in first[1:2]) :]:
        values = [number(cell) for cell in row.cells[1:]]
        if None in values or not row.cells[0] or not values:
            raise ConnoteError(
                f"{path}, line {row.line}: expected a word and then a number for each voxel. "
                "Mend the row."
            )
        trials.append((row.cells[0], values))
    return _by_word(trials, path)


def gather_images(
    name: str, files: Sequence[tuple[Path, dict[str, Responses]]], credit: str
) -> BrainImages:
    """Join participants, on the words that all of them saw."""
    seen = [set(images) for _, images in files]
    words = sorted(set.intersection(*seen))
    if partial := sorted(set.union(*seen) - set(words)):
        warn(f"{name}: left out words that not every participant saw: {listing(partial)}.")
    if not words:
        raise ConnoteError(f"{name}: the participants share no word. Check the files' spellings.")
    responses = []
    for path, images in files:
        stacked = np.array([images[word] for word in words])
        finite = np.isfinite(stacked).all(axis=(0, 1))
        if not finite.all():
            warn(f"{path.name}: left out {(~finite).sum():,} voxels with missing values.")
        responses.append(stacked[:, :, finite])
        if finite.sum() < 2 or not np.ptp(responses[-1].mean(axis=1), axis=0).any():
            raise ConnoteError(f"{path}: no voxels vary from word to word. Check the file.")
    return BrainImages(name, words, responses, [plain_name(path).stem for path, _ in files], credit)


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> BrainImages:
    files = ((Path(str(table)), table.rows) for table in tables)
    images = [(f, read_image_table(rows, f) if rows else read_mat(f)) for f, rows in files]
    return gather_images(name, images, credit)


KIND = JudgmentKind("brain", BrainImages, lambda table: holds_images(table.rows), _read)
