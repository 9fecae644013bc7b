"""Dissimilarity matrices in rsatoolbox's HDF5 layout, in and out."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, listing, needs_extra, warn
from connote.io.tables import Table
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.pair_lists import Answers

SUFFIXES = (".h5", ".hdf5")
_LABELS = ("item", "word", "conds", "conditions", "stimulus", "stimuli", "label", "name")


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


def _texts(values: Iterable[object]) -> list[str]:
    """A descriptor's values as text."""
    return [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]


def read_rdms(path: Path, options: ReadingOptions) -> Answers:
    """Read a matrix for each participant. A pattern descriptor of text names the items."""
    try:
        with _h5py().File(path, "r") as file:
            distances = np.atleast_2d(np.asarray(file["dissimilarities"], float))
            group = file["pattern_descriptors"]
            arrays = {key: np.asarray(v) for key, v in [*group.items(), *group.attrs.items()]}
    except (OSError, KeyError, TypeError) as error:
        raise ConnoteError(f"{path} is not as rsatoolbox's RDMs.save writes ({error}).") from error
    texts = {key: _texts(v) for key, v in arrays.items() if v.ndim == 1 and v.dtype.kind in "OSU"}
    distinct = [key for key, labels in texts.items() if len(set(labels)) == len(labels)]
    if options.column is not None:
        distinct = [key for key in distinct if key == options.column]
    key = next((key for key in (*_LABELS, *distinct) if key in distinct), None)
    if key is None or len(texts[key]) * (len(texts[key]) - 1) != 2 * distances.shape[1]:
        raise ConnoteError(
            f"{path} needs a pattern descriptor with each item's word, once. It has: "
            f"{listing(arrays)}. Add one, or name it with `column`."
        )
    if distinct[1:]:
        warn(f"{path}: took the descriptor {key!r} as the items. If not, pass `column`.")
    sides = np.triu_indices(len(texts[key]), 1)
    first, second = ([texts[key][i] for i in side] * len(distances) for side in sides)
    raters = [f"matrix {i}" for i, matrix in enumerate(distances, 1) for _ in matrix]
    values = options.apply(distances.ravel(), Table([], path))
    return Answers(first, second, values if options.distance else -values, raters, source=path.name)
