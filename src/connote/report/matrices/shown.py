"""A matrix as the figures take it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.io.privacy import distinct_without_folders
from connote.prediction.result import Prediction
from connote.space.matrices.matrix import SimilarityMatrix


@dataclass(frozen=True)
class Shown:
    """A symmetric matrix, with NaN for a gap. An item in no category has an empty one."""

    labels: list[str]
    categories: list[str]
    values: Floats
    quantity: str
    """What the values are, for a scale."""
    is_distance: bool = False

    @classmethod
    def of_prediction(cls, prediction: Prediction) -> Self:
        """A prediction's similarities, with its categories."""
        labels, categories = (list(map(str, prediction.stimuli[c])) for c in ("item", "category"))
        values = prediction.similarity.to_numpy()
        return cls(distinct_without_folders(labels), categories, values, "Predicted similarity")

    @classmethod
    def of_matrix(cls, matrix: SimilarityMatrix) -> Self:
        """A matrix in the numbers that it was given in. Of several runs, it is their mean."""
        values = np.ma.masked_invalid(matrix.values).mean(axis=0).filled(np.nan)
        labels = distinct_without_folders(matrix.ids)
        categories = list(matrix.categories) or [""] * len(labels)
        if matrix.of_distances:
            return cls(labels, categories, 0 - values, "Distance", is_distance=True)
        return cls(labels, categories, values, "Similarity")

    def distances(self) -> Floats:
        """The values as distances. A similarity is taken from that of an item with itself.

        Where the diagonal does not give that, it is put a little beyond the most alike pair.
        """
        signed = self.values if self.is_distance else -self.values
        least = float(np.nanmin(signed))
        if self.is_distance:
            least = min(least, 0)
        elif least not in np.diag(signed):
            least -= 0.1 * (float(np.nanmax(signed)) - least) or 1
        distances: Floats = signed - least
        np.fill_diagonal(distances, 0)
        return distances

    def groups(self) -> dict[str, Ints]:
        """Each category's items, in the order in which they first come; those in none are last."""
        names, categories = dict.fromkeys(self.categories), np.array(self.categories, object)
        return {name: np.flatnonzero(categories == name) for name in sorted(names, key="".__eq__)}
