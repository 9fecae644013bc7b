"""The files that a page from `connote collect` saves or posts."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from connote.errors import ConnoteError, counted, warn
from connote.io.tables import Row, unquoted
from connote.judgments.intrusion_answers import IntrusionVotes, gather_votes
from connote.judgments.options import ReadingOptions
from connote.judgments.ratings import FeatureRatings, Rating, gather_ratings
from connote.judgments.readers import columns
from connote.judgments.readers.pair_lists import Answers
from connote.judgments.similarities import Similarities, gather

FORMAT = 1
SHARED = ("connote", "task", "participant", "condition", "trial")
COLUMNS = {
    "similarity": ("item1", "item2", "word1", "word2", "image1", "image2", "rating"),
    "features": ("item", "word", "images", "feature", "rating"),
    "intrusion": ("set", "space", *(f"word{i}" for i in range(1, 7)), "intruder", "answer"),
}


def _header(rows: list[Row]) -> int | None:
    found = (at for at, row in enumerate(rows[:4]) if {*SHARED} <= {c.lower() for c in row.cells})
    return next(found, None)


def was_collected(rows: list[Row]) -> bool:
    """Whether a table has the columns of one that a task saved."""
    return _header(rows) is not None


def _records(
    path: Path, rows: list[Row], coding: ReadingOptions
) -> list[tuple[dict[str, str], float]]:
    """Each answer's cells and its rating. A server may have joined files, headers and all."""
    if (at := _header(rows)) is None:
        raise ConnoteError(f"{path} was not saved by a task, as the others were. Move it away.")
    names, header = [cell.lower() for cell in rows[at].cells], rows[at].cells
    body = [row for row in rows[at + 1 :] if row.cells[1:] != header[1:]]
    records = [dict(zip(names, map(unquoted, row.cells), strict=True)) for row in body]
    for row, record in zip(body, records, strict=True):
        if record["connote"] != str(FORMAT) or not {*COLUMNS.get(record["task"], "?")} <= {*names}:
            raise ConnoteError(
                f"{path}, line {row.line}: this row is damaged, of another task, or from a newer "
                "connote. Keep each task's answers apart and as they were saved, or upgrade."
            )
    if "rating" not in names:
        return [(record, np.nan) for record in records]
    values = np.array([columns.numbers(row, [names.index("rating")], path) for row in body], float)
    return list(zip(records, coding.apply(values.ravel(), path).tolist(), strict=True))


def read_collected(
    name: str, files: Sequence[tuple[Path, list[Row]]], coding: ReadingOptions
) -> list[Similarities | FeatureRatings | IntrusionVotes]:
    """A test for each condition. An answer that arrived twice counts once."""
    every = [found for path, rows in files for found in _records(path, rows, coding)]
    answers = {tuple(record.values()): (record, value) for record, value in every}
    if len({record["task"] for record, _ in every}) != 1:
        raise ConnoteError(f"{name} must hold the answers to one task. Give each its own --on.")
    if twice := len(every) - len(answers):
        warn(f"{name}: {counted(twice, 'answer')} arrived twice, and each counts once.")
    conditions = defaultdict(list)
    for record, value in answers.values():
        conditions[record["condition"]].append((record, value))
    return [
        _gather(f"{name}:{condition}" if len(conditions) > 1 else name, conditions[condition])
        for condition in sorted(conditions)
    ]


def _gather(
    name: str, answers: list[tuple[dict[str, str], float]]
) -> Similarities | FeatureRatings | IntrusionVotes:
    records, task = [record for record, _ in answers], answers[0][0]["task"]
    if task == "intrusion":
        return gather_votes(name, records)
    if task == "features":
        given = (
            Rating(r["feature"], r["item"], r["word"], r["participant"], v) for r, v in answers
        )
        return gather_ratings(name, given)
    first, second, raters = ([r[key] for r in records] for key in ("item1", "item2", "participant"))
    labels = {r[f"item{i}"]: r[f"word{i}"] for r in records for i in (1, 2)}
    values = np.array([value for _, value in answers])
    return gather(name, [Answers(first, second, values, raters, labels)])
