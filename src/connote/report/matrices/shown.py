"""A matrix as the figures take it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.io.privacy import distinct_without_folders
from connote.prediction.result import Prediction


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

    def distances(self) -> Floats:
        """The values as distances. A similarity is taken from the greatest, the diagonal's too."""
        if self.is_distance:
            distances = self.values - min(np.nanmin(self.values), 0)
        else:
            distances = np.nanmax(self.values) - self.values
        np.fill_diagonal(distances, 0)
        return distances

    def groups(self) -> dict[str, Ints]:
        """Each category's items, in the order in which they first come; those in none are last."""
        names, categories = dict.fromkeys(self.categories), np.array(self.categories, object)
        return {name: np.flatnonzero(categories == name) for name in sorted(names, key="".__eq__)}
