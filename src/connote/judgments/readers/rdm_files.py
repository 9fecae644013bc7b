"""Dissimilarity matrices in rsatoolbox's HDF5 layout, in and out."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, listing, needs_extra, warn
from connote.io.tables import Table
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.pair_lists import Answers
from connote.space.matrices.rdms import LABELS, Rdms
from connote.space.matrices.rdms import SUFFIXES as SUFFIXES


def _h5py() -> ModuleType:
    """The library, which is an extra."""
    with needs_extra("rsa", "rsatoolbox's files"):
        import h5py
    return h5py


def rdm_file(
    ids: Sequence[str],
    distances: Floats,
    name: str,
    *,
    descriptors: Mapping[str, Sequence[str]] | None = None,
    measure: str = "cosine",
) -> bytes:
    """A file with one matrix for each run, from runs by pairs in the upper triangle's order.

    `descriptors` have a text for each item, such as its category. `measure` names the distances.
    """
    content = io.BytesIO()
    # In HDF5's oldest format, an attribute holds 64 KB, which is some 4,000 texts.
    with _h5py().File(content, "w", libver=("v108", "v108")) as file:
        file["dissimilarities"] = distances
        file.attrs["dissimilarity_measure"] = measure
        file.create_group("descriptors").attrs["space"] = name
        file.create_group("rdm_descriptors")["run"] = np.arange(len(distances))
        # rsatoolbox decodes a dataset of text as ASCII, but takes an attribute as it is.
        patterns = file.create_group("pattern_descriptors")
        for key, texts in {"item": ids, **(descriptors or {})}.items():
            patterns.attrs[key] = [str(text) for text in texts]
    return content.getvalue()


def read_rdms(path: Path, options: ReadingOptions) -> Answers:
    """Read a matrix for each participant. A pattern descriptor of text names the items."""
    stored = Rdms.read(path)
    distances, texts = stored.distances, stored.patterns
    distinct = [key for key, labels in texts.items() if len(set(labels)) == len(labels)]
    if options.column is not None:
        distinct = [key for key in distinct if key == options.column]
    key = next((key for key in (*LABELS, *distinct) if key in distinct), None)
    if key is None or len(texts[key]) * (len(texts[key]) - 1) != 2 * distances.shape[1]:
        raise ConnoteError(
            f"{path} needs a pattern descriptor with each item's word, once. It has: "
            f"{listing(texts) or 'none of text'}. Add one, or name it with `column`."
        )
    if distinct[1:]:
        warn(f"{path}: took the descriptor {key!r} as the items. If not, pass `column`.")
    sides = np.triu_indices(len(texts[key]), 1)
    first, second = ([texts[key][i] for i in side] * len(distances) for side in sides)
    raters = [f"matrix {i}" for i, matrix in enumerate(distances, 1) for _ in matrix]
    values = options.apply(distances.ravel(), Table([], path))
    values = values if options.distance else -values
    return Answers(first, second, values, raters, source=path.name, of_distances=True)
