"""People's answers about some stimuli, as a mean for each pair on a scale from 0 to 1."""

from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats, Ints, normalised
from connote.prediction.rated.posterior import Observed, Scatter
from connote.prediction.rated.prior import Prior

USUAL_SCATTER = 0.18
"""Of one person's rating about the mean, once their own level is taken away."""
_SCATTER_OF_MEANS, _SCATTER_OF_CHOICES = Scatter(0.04, 0.3), Scatter(0.45, 0.1)
PANEL = 20
"""The raters that are taken to be behind a mean, where that is not known."""
_USUAL_LEVELS = 0.12
"""The standard deviation of people's own levels."""
_SHRINKAGE = 2.5
"""As many answers of 0 are counted with a pair's or a rater's own, in finding raters' levels."""


class Answers(NamedTuple):
    """A row for each answer about a pair. A choice among three is an answer about each pair."""

    pairs: Ints
    values: Floats
    counts: Floats
    """How many people's mean each value is."""
    raters: Ints
    trials: Ints | None
    """For choices, the trial that each row is of."""
    scale: tuple[float, float]
    reversed: bool = False
    """Whether they were distances."""
    are_means: bool = False
    """Whether each is the mean of an unknown number of people, and not one person's."""
    is_scale_stated: bool = True

    def part(self, rows: Ints) -> "Answers":
        """Some of the answers."""
        return self._replace(
            pairs=self.pairs[rows],
            values=self.values[rows],
            counts=self.counts[rows],
            raters=self.raters[rows],
            trials=None if self.trials is None else self.trials[rows],
        )

    def distinct_pairs(self) -> tuple[Ints, Ints]:
        """Each pair once, and the place among them of each answer's."""
        size = self.pairs.max() + 1
        keys, places = np.unique(self.pairs @ [size, 1], return_inverse=True)
        return np.column_stack(np.divmod(keys, size)), places

    def observed(self) -> Observed:
        """Each pair's mean."""
        pairs, places = self.distinct_pairs()
        counts = np.bincount(places, self.counts).astype(float)
        return Observed(pairs, np.bincount(places, self.counts * self.values) / counts, counts)

    def scatter(self) -> Scatter:
        """How far one answer is from its pair's mean: as measured, so far as repeats allow."""
        if self.trials is not None:
            return _SCATTER_OF_CHOICES
        if self.are_means:
            return _SCATTER_OF_MEANS
        observed, (_, places) = self.observed(), self.distinct_pairs()
        repeats = len(self.values) - len(observed.means)
        squares = self.counts @ (self.values - observed.means[places]) ** 2
        size = np.sqrt((squares + 3 * USUAL_SCATTER**2) / (repeats + 3))
        return Scatter(float(size), float(np.sqrt(0.5 / (repeats + 3))))

    def _levels(self, prior: Prior) -> Floats:
        """How much higher each rater rates than the rest would, answer by answer.

        What all the raters of a category share is taken to be that category's own level.
        """
        _, places = self.distinct_pairs()
        first, second = prior.groups[self.pairs.T]
        cells = np.unique(np.where(first == second, first, -1), return_inverse=True)[1]

        def apart(values: Floats, by: Ints, shrinkage: float = 0) -> Floats:
            return (
                values - (np.bincount(by, values) / np.maximum(np.bincount(by) + shrinkage, 1))[by]
            )

        blend = normalised(apart(prior.mean[tuple(self.pairs.T)], cells))
        levels = np.zeros(self.raters.max() + 1)
        for _ in range(30):
            rest = apart(self.values - levels[self.raters], cells)
            rest = apart(rest - blend * (blend @ rest), places, _SHRINKAGE)
            totals = np.bincount(self.raters, rest + levels[self.raters])
            levels = totals / (np.bincount(self.raters) + _SHRINKAGE)
        return apart(levels[self.raters], cells)

    def levelled(self, prior: Prior) -> "Answers":
        """The ratings less each rater's own level, so that it matters less who rated which pair."""
        if self.trials is not None or not self.raters.any():
            return self
        return self._replace(values=self.values - self._levels(prior))

    def variance_of_level(self, prior: Prior) -> float:
        """That of these raters' mean level, about the level of people at large."""
        if self.trials is not None:
            return 0
        known = len(np.unique(self.raters)) - 1
        measured = known and self._levels(prior).var() * (known + 1)
        people = PANEL if self.are_means else max(known + 1, self.observed().counts.max())
        return float((measured + 2 * _USUAL_LEVELS**2) / (known + 2) / people)
