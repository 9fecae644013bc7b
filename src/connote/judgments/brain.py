"""Brain images of people who thought about words."""

from collections import defaultdict
from collections.abc import Iterable, Sized
from dataclasses import dataclass, replace

import numpy as np

from connote.compute.arrays import Floats32
from connote.errors import ConnoteError, listing, warn
from connote.io.tables import Table, is_number, number
from connote.judgments.kinds import JudgmentKind, OfWords
from connote.judgments.options import ReadingOptions

Responses = Floats32
"""Words by presentations by voxels."""

FEWEST_VOXELS = 30
"""Narrower tables are taken for ratings, unless their kind is stated."""


@dataclass(frozen=True)
class BrainImages(OfWords):
    """Each participant's responses to the words in `ids`. Voxels need not match between them."""

    name: str
    ids: list[str]
    responses: list[Responses]
    participants: list[str]
    credit: str = ""

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"items": len(self.ids), "participants": len(self.responses)}


def _holds_images(table: Table) -> bool:
    """Whether rows are each one word and then many numbers, and no square matrix."""
    word, *values = table.rows[-1].cells
    square = len(values) in (len(table.rows), len(table.rows) - 1)
    numeric = all(number(cell) is not None for cell in values) and not is_number(word)
    return len(values) >= FEWEST_VOXELS and numeric and not square


def _by_word(trials: Iterable[tuple[str, Sized]], table: Table) -> dict[str, Responses]:
    """Each word's trials, in the order in which they were presented."""
    grouped = defaultdict(list)
    for word, image in trials:
        grouped[word.strip()].append(image)
    counts = {word: len(images) for word, images in grouped.items()}
    usual = max(counts.values(), key=list(counts.values()).count, default=0)
    if odd := [f"{word} ({count})" for word, count in counts.items() if count != usual]:
        raise ConnoteError(
            f"{table}: most words have {usual} presentations, but not {listing(odd)}. Give each "
            "word the same number, or average them."
        )
    if len({len(image) for images in grouped.values() for image in images}) != 1:
        raise ConnoteError(f"{table}: there are no images, or they differ in size. Check the file.")
    return {word: np.array(images, np.float32) for word, images in grouped.items()}


def _read_mat(table: Table) -> dict[str, Responses]:
    """One participant of Mitchell et al.: `data` has each trial's image, and `info` its word."""
    from scipy import io

    try:
        content = io.loadmat(table.path, variable_names=["data", "info"])
        words = [str(np.ravel(word)[0]) for word in content["info"]["word"].ravel()]
        images = [np.ravel(image).astype(np.float32) for image in content["data"].ravel()]
        trials = list(zip(words, images, strict=True))
    except NotImplementedError as error:
        raise ConnoteError(f"{table} is in MATLAB's format 7.3. Save it again with -v7.") from error
    except (LookupError, ValueError, TypeError, OSError, io.matlab.MatReadError) as error:
        raise ConnoteError(
            f"{table} is not laid out as Mitchell's files are ({error}). It needs 'data', a cell "
            "for each trial, and 'info', a struct for each trial with its 'word'."
        ) from error
    return _by_word(trials, table)


def _read_table(table: Table) -> dict[str, Responses]:
    """One participant: a word and its voxels on each row. A word's rows are its presentations."""
    corner, *voxels = table.rows[0].cells
    counting = ([str(i + base) for i in range(len(voxels))] for base in (0, 1))
    numbered = corner.casefold() in ("", "word", "item") and voxels in counting
    headed = numbered or any(number(cell) is None for cell in voxels[:1])
    trials = []
    for row in table.under(0 if headed else -1).body:
        values = [number(cell) for cell in row.cells[1:]]
        if None in values or not row.cells[0] or not values:
            raise ConnoteError(
                f"{table.at(row)}: expected a word and then a number for each voxel. Mend the row."
            )
        trials.append((row.cells[0], values))
    return _by_word(trials, table)


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> BrainImages:
    """Join participants, on the words that all of them saw. A .mat file's table has no rows."""
    files = [(replace(t, rows=[]), _read_table(t) if t.rows else _read_mat(t)) for t in tables]
    seen = [set(images) for _, images in files]
    words = sorted(set.intersection(*seen))
    if partial := sorted(set.union(*seen) - set(words)):
        warn(f"{name}: left out words that not every participant saw: {listing(partial)}.")
    if not words:
        raise ConnoteError(f"{name}: the participants share no word. Check the files' spellings.")
    responses = []
    for table, images in files:
        stacked = np.array([images[word] for word in words])
        finite = np.isfinite(stacked).all(axis=(0, 1))
        if not finite.all():
            warn(f"{table.name}: left out {(~finite).sum():,} voxels with missing values.")
        responses.append(stacked[:, :, finite])
        if finite.sum() < 2 or not np.ptp(responses[-1].mean(axis=1), axis=0).any():
            raise ConnoteError(f"{table}: no voxels vary from word to word. Check the file.")
    return BrainImages(name, words, responses, [table.stem for table, _ in files], credit)


KIND = JudgmentKind("brain", BrainImages, _holds_images, _read)
