"""Similarity predicted from differences along features, and validated on items left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.compute.workers import Workers
from connote.evaluation.tasks.regression.kernel import cross_validate
from connote.stats.resampling import Draws, Sample

_DRAWS_IN_A_TASK = 16


def _ragged(lists: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Lists as their offsets and their values, as the kernel takes them."""
    offsets = np.cumsum([0, *map(len, lists)])
    return offsets, np.concatenate([np.zeros(0, np.int64), *lists])


@dataclass(frozen=True)
class Fitter:
    """Regresses a sample's ratings on the absolute differences of items' places, or their products.

    The non-negative solver lets a difference only lower similarity. It minimises the mean squared
    error plus `penalty` times the squared weights of standardised predictors; by default the
    penalty is the number of predictors over the number of items. Least squares has neither.
    """

    sample: Sample
    solver: str
    penalty: float | None
    pool: Workers
    products: bool = False

    @cached_property
    def _touching(self) -> list[Ints]:
        """Each word's pairs. Copies of an item, drawn or listed twice, so share their fold."""
        words = self.sample.places[self.sample.units]
        return [np.flatnonzero((words == w).any(axis=1)) for w in range(len(self.sample.distinct))]

    def _options(self, places: Floats) -> tuple[float, bool, bool]:
        """The kernel's `penalty`, `positive` and `products`."""
        positive = self.solver == "nonnegative"
        usual = places.shape[-1] / len(self.sample.distinct) if positive else 0.0
        return usual if self.penalty is None else float(self.penalty), positive, self.products

    def predict(self, places: Floats, draws: Draws, *, both_out: bool = False) -> Floats:
        """Held-out predictions as draws by runs by pairs, from places of runs by items by features.

        A pair is predicted with each of its items left out, and the two are averaged; or once,
        with both left out.
        """
        sample, count, places = self.sample, len(draws), np.ascontiguousarray(places)
        held = asked = _ragged(self._touching)
        if both_out:
            words = sample.places[sample.units]
            held = _ragged([np.union1d(self._touching[a], self._touching[b]) for a, b in words])
            asked = _ragged(list(np.arange(len(words))[:, None]))
        totals, options = np.zeros((count, len(places), len(sample.units))), self._options(places)

        def work(part: slice) -> None:
            """Fill in the predictions of some of the draws."""
            for i in range(part.start, part.stop):
                pairs = sample.units if draws.order is None else draws.order[i][sample.units]
                weights, targets = (v[i % len(v)] for v in (draws.weights, draws.targets))
                for run, items in enumerate(places):
                    cross_validate(
                        items, pairs, weights, targets, held, asked, *options, totals[i, run]
                    )

        self.pool.map(work, count, _DRAWS_IN_A_TASK)
        return totals if both_out else totals / 2

    def fit(self, places: Floats) -> Floats:
        """Runs by features, fitted to all pairs; and then the intercept."""
        whole, none = self.sample.whole, _ragged([])
        data = self.sample.units, whole.weights[0], whole.targets[0], none, none
        options = *self._options(places), np.zeros(0)
        return np.array([cross_validate(p, *data, *options) for p in np.ascontiguousarray(places)])
