"""Bootstrap draws and permutations of a rated sample, and the correlations under them.

A draw is a weight for each pair or item, so a thousand draws cost a few matrix products.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Draws:
    """Variants of a sample, one on each row. A part that they all share has one row.

    `copies` counts each item, `weights` each unit, and `targets` are the units' mean ratings.
    Under a permutation, item i has the vector of item `order[:, i]`.
    """

    copies: Floats
    weights: Floats
    targets: Floats
    order: Ints | None = None

    def __len__(self) -> int:
        return max(
            len(self.weights), len(self.targets), 1 if self.order is None else len(self.order)
        )


@dataclass(frozen=True)
class Sample:
    """What was rated: `units` holds one item or a pair on each row, and `ratings` their raters'.

    Items with the same number in `words` are one word, so they are drawn and left out together.
    """

    units: Ints
    ratings: Floats
    words: Ints

    @cached_property
    def answered(self) -> Bools:
        """Units by raters."""
        return np.isfinite(self.ratings)

    @cached_property
    def raters(self) -> Ints:
        """The columns that hold any rating."""
        return np.flatnonzero(self.answered.any(axis=0))

    @cached_property
    def distinct(self) -> Ints:
        """One item for each word that is rated."""
        items = np.unique(self.units)
        return items[np.unique(self.words[items], return_index=True)[1]]

    @cached_property
    def places(self) -> Ints:
        """Each item's place in `distinct`. An item that is not rated has any place."""
        places = np.searchsorted(self.words[self.distinct], self.words)
        return np.minimum(places, max(len(self.distinct) - 1, 0))

    @cached_property
    def whole(self) -> Draws:
        """The sample as it is."""
        weights, targets = self.means(np.ones((1, len(self.raters))))
        return Draws(np.ones((1, len(self.distinct))), weights, targets)

    def means(self, copies: Floats) -> tuple[Floats, Floats]:
        """For some copies of each rater: which units have a rating, and their means."""
        counts = copies @ self.answered[:, self.raters].T
        totals = copies @ np.nan_to_num(self.ratings[:, self.raters]).T
        return (counts > 0).astype(float), totals / np.maximum(counts, 1)

    def bootstrap(self, over: str, count: int, seed: int, step: int) -> Iterator[Draws]:
        """Resample `pairs`, `items`, `raters` or `items+raters`, `step` draws at a time."""
        streams = np.random.default_rng(seed).spawn(3)
        sizes = len(self.units), len(self.distinct), len(self.raters)

        def drawn(kind: int, rows: int) -> Floats:
            size = sizes[kind]
            return streams[kind].multinomial(size, np.full(size, 1 / size), rows).astype(float)

        first, last = self.places[self.units[:, 0]], self.places[self.units[:, -1]]
        for done in range(0, count, step):
            rows = min(step, count - done)
            copies, weights, targets = self.whole.copies, self.whole.weights, self.whole.targets
            if "raters" in over:
                weights, targets = self.means(drawn(2, rows))
            if over == "pairs":
                weights = drawn(0, rows)
            elif "items" in over:
                copies = drawn(1, rows)
                weights = weights * copies[:, first] * np.where(first == last, 1, copies[:, last])
            yield Draws(copies, weights, targets)

    def permutations(self, count: int, seed: int, step: int) -> Iterator[Draws]:
        """Deal the vectors out among the items, as in Mantel's test."""
        random, whole = np.random.default_rng(seed), self.whole
        for done in range(0, count, step):
            dealt = [random.permutation(self.distinct) for _ in range(min(step, count - done))]
            yield Draws(whole.copies, whole.weights, whole.targets, np.array(dealt)[:, self.places])


def weighted_ranks(values: Floats, weights: Floats) -> Floats:
    """Mid-ranks along the last axis, as if each value occurred as often as its weight says."""
    order = np.argsort(values, axis=-1, kind="stable")
    ordered = np.take_along_axis(values, order, -1)
    opens = np.ones(values.shape, bool)
    opens[..., 1:] = np.diff(ordered) > 1e-14 * np.abs(ordered).max(axis=-1, keepdims=True)
    shape = np.broadcast_shapes(values.shape, weights.shape)
    order = np.broadcast_to(order, shape)
    mass = np.take_along_axis(np.broadcast_to(weights, shape), order, -1)
    above = np.cumsum(mass, axis=-1)
    below = above - mass
    if not opens.all():
        below = np.maximum.accumulate(np.where(opens, below, 0), axis=-1)
        closing = np.where(np.roll(opens, -1, axis=-1), above, np.inf)
        above = np.minimum.accumulate(closing[..., ::-1], axis=-1)[..., ::-1]
    ranked = np.empty(shape)
    np.put_along_axis(ranked, order, (below + above) / 2, -1)
    return ranked


def correlations(predictions: Floats, targets: Floats, weights: Floats, metric: str) -> Floats:
    """Draws by runs, from predictions of draws by runs by units. One row may stand for all draws.

    NaN where fewer than three units have weight, or where either side is constant.
    """
    if predictions.shape[-1] < 3:
        rows = max(len(predictions), len(targets), len(weights))
        return np.full((rows, predictions.shape[1]), np.nan)
    if metric == "spearman":
        predictions = weighted_ranks(predictions, weights[:, None])
        targets = weighted_ranks(targets, weights)

    def total(values: Floats, by: Floats) -> Floats:
        return by @ values[0].T if len(values) == 1 else (values @ by[:, :, None])[..., 0]

    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    x = predictions - predictions.mean(axis=-1, keepdims=True)
    y = targets - (shares * targets).sum(axis=1, keepdims=True)
    squares = total(x * x, shares)
    spread_x = squares - total(x, shares) ** 2
    spread_y = (shares * y * y).sum(axis=1, keepdims=True)
    defined = (
        (spread_x > 1e-12 * squares + 1e-24 * np.abs(predictions).max(axis=-1) ** 2)
        & (spread_y > 1e-24 * np.abs(targets).max(axis=1, keepdims=True) ** 2)
        & (np.count_nonzero(weights, axis=1) >= 3)[:, None]
    )
    scale = np.sqrt(np.where(defined, spread_x * spread_y, 1))
    return np.where(defined, np.clip(total(x, shares * y) / scale, -1, 1), np.nan)
