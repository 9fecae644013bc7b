"""A prediction as a matrix. Its class is defined in a layer above this one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from connote.io.folders import damaged, read_manifest
from connote.io.tables import read_table, unquoted
from connote.space.matrices.matrix import SimilarityMatrix


def is_prediction(source: object) -> bool:
    """Whether something is a `Prediction`."""
    return (
        hasattr(source, "stimuli") and hasattr(source, "similarity") and hasattr(source, "record")
    )


def is_folder(path: Path) -> bool:
    """Whether `predict` wrote a folder."""
    return (read_manifest(path) or {}).get("kind") == "prediction"


def is_written_there(file: Path) -> bool:
    """Whether a file is one of those that `predict` wrote into its folder."""
    manifest = read_manifest(file.parent) or {}
    return manifest.get("kind") == "prediction" and file.name in manifest.get("outputs", ())


def as_matrix(prediction: Any) -> SimilarityMatrix:
    """A `Prediction`'s similarities, with what it knows of its items."""
    ids, words, categories = (
        list(map(str, prediction.stimuli[column])) for column in ("item", "word", "category")
    )
    values = prediction.similarity.to_numpy(float)[None]
    return _with_record(
        SimilarityMatrix("prediction", ids, values, words, categories), prediction.record
    )


def _with_record(matrix: SimilarityMatrix, record: Mapping[str, Any]) -> SimilarityMatrix:
    """A matrix, with what a prediction's record says it was fitted to."""
    works = list(map(str, record.get("learned_from", ())))
    return replace(matrix, learned_from=works, is_fitted="ratings" in record)


def with_facts(matrix: SimilarityMatrix, folder: Path) -> SimilarityMatrix:
    """A matrix from a prediction's folder, with what any other files there say of it."""
    if (path := folder / "stimuli.csv").is_file():
        stimuli = read_table(path)
        rows = {unquoted(row.cells[0]): stimuli.record(row) for row in stimuli.body}
        words, categories = (
            [unquoted(rows.get(item, {}).get(column, "")) for item in matrix.ids]
            for column in ("word", "category")
        )
        matrix = replace(matrix, words=words, categories=categories)
    if (path := folder / "record.json").is_file():
        try:
            matrix = _with_record(matrix, json.loads(path.read_bytes()))
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            raise damaged(folder, f"{path.name} cannot be read") from error
    return matrix
