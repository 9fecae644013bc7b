"""The stimuli that can be picked, and what each model makes of their pairs."""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np
from scipy.stats import rankdata

from connote.compute.arrays import Bools, Floats, Ints
from connote.compute.memory import check_memory
from connote.compute.resources import Resources
from connote.errors import ConnoteError, counted, listing, warn
from connote.judgments.stimuli import Item, Items, as_stimuli
from connote.prediction.options import Predicting
from connote.prediction.picking.options import Picking
from connote.prediction.predicting import MOST_STIMULI, predict_similarities
from connote.space.matching import MatchedItems
from connote.space.models import Matched, is_one_model, match, named_models, similarities_among

_PREDICTED = "predict"
_BYTES_FOR_PAIR = 100


def read_pool(options: Picking) -> list[Item]:
    """The stimuli, if they are not too many."""
    items = as_stimuli(options.stimuli)
    if len(items) > MOST_STIMULI:
        raise ConnoteError(
            f"There are {len(items):,} stimuli, and pairs are picked from at most "
            f"{MOST_STIMULI:,}. Give fewer."
        )
    check_memory(_BYTES_FOR_PAIR * len(items) ** 2, "Picking", "Give fewer stimuli.")
    return items


def matched_models(options: Picking, items: list[Item], wanted: int) -> dict[str, Matched]:
    """Where the stimuli are in the user's models, of which there are `wanted`, or one fewer."""
    models = named_models(options.models) if is_one_model(options.models) or options.models else {}
    if len(models) not in (wanted - 1, wanted):
        advice = "two, or one" if wanted == 2 else "one, or none"
        raise ConnoteError(
            f"`pick={options.pick!r}` cannot use {counted(len(models), 'model')}. As `models`, "
            f"give {advice} and `connote.predict` stands in for the last."
        )
    ids, words = [item.id for item in items], [item.word for item in items]
    return {name: match(model, ids, words) for name, model in models.items()}


def _of_model(name: str, matched: Matched, items: list[Item]) -> Floats:
    """A model's similarities. A space has none for two stimuli that are one word to it."""
    lacking = listing(item.id for item, has in zip(items, matched.known, strict=True) if not has)
    if matched.known.sum() < 3:
        raise ConnoteError(
            f"{name} has only {matched.known.sum()} of the stimuli, and picking takes three. "
            + (f"It lacks {lacking}. Check its labels." if lacking else "Give more.")
        )
    if lacking:
        warn(f"{name} lacks these, so they were not picked: {lacking}.")
    matched.report(name)
    values = similarities_among(matched)
    if isinstance(matched, MatchedItems):
        words = np.unique(matched.words, return_inverse=True)[1]
        twins = (words == words[:, None]) & matched.known
        if shared := [items[i].id for i in np.flatnonzero(twins.sum(axis=1) > 1).tolist()]:
            warn(
                f"These share words in {name}, so no two of a word were paired: {listing(shared)}."
            )
        values[twins] = np.nan
    return values


def _predicted(options: Picking, items: list[Item], resources: Resources) -> Floats:
    """The blend's similarities, less those of the stimuli that it knows nothing of."""
    predicting = Predicting(stimuli=cast(Items, items), sources=options.sources)
    prediction = predict_similarities(predicting, resources)
    unknown = prediction.stimuli["doubt"].str.startswith("unknown").to_numpy(bool)
    if unknown.any():
        warn(
            f"These are unknown, so they were not picked: {listing(prediction.low.index[unknown])}."
        )
    return np.where(unknown | unknown[:, None], np.nan, prediction.similarity.to_numpy())


def similarities(
    options: Picking, items: list[Item], matched: dict[str, Matched], wanted: int, using: Resources
) -> dict[str, Floats]:
    """Items by items for each of `wanted` models, with NaN for the pairs that one lacks."""
    values = {name: _of_model(name, each, items) for name, each in matched.items()}
    if len(values) < wanted:
        values[_PREDICTED + "'" * (_PREDICTED in values)] = _predicted(options, items, using)
    return values


@dataclass(frozen=True)
class Pool:
    """The pairs that every model has, in a random order and with either item first.

    `similarities` and `percentiles` are models by pairs. The percentiles are among these pairs.
    """

    ids: list[str]
    names: list[str]
    pairs: Ints
    similarities: Floats
    percentiles: Floats

    @classmethod
    def of(cls, items: list[Item], values: dict[str, Floats], usable: Bools, seed: int) -> Self:
        """The pairs of the `usable` items. Their order does not depend on that of the items."""
        random, ids = np.random.default_rng(seed), [item.id for item in items]
        rows = np.array(sorted(np.flatnonzero(usable).tolist(), key=ids.__getitem__), np.int64)
        pairs = rows[np.column_stack(np.triu_indices(len(rows), 1))]
        pairs = random.permuted(pairs[random.permutation(len(pairs))], axis=1)
        each = np.array([matrix[pairs[:, 0], pairs[:, 1]] for matrix in values.values()])
        shared = np.isfinite(each).all(axis=0)
        pairs, each = pairs[shared], each[:, shared]
        if len(pairs) < 2:
            raise ConnoteError(
                f"Only {counted(len(pairs), 'pair')} of the stimuli can be picked by "
                f"{' and '.join(values)}. Give more stimuli, or models that have them."
            )
        each = each.round(12)  # so that rounding errors break no tie
        for name, own in zip(values, each, strict=True):
            if not np.ptp(own):
                raise ConnoteError(f"{name} gives every pair one similarity. Give another model.")
        percentiles = 100 * (rankdata(each, axis=1) - 0.5) / len(pairs)
        return cls(ids, list(values), pairs, each, percentiles)

    @property
    def rows(self) -> Ints:
        """The items that are in some pair, in the order of their ids."""
        present = np.flatnonzero(np.bincount(self.pairs.ravel())).tolist()
        return np.array(sorted(present, key=self.ids.__getitem__))

    def named(self, pairs: Ints) -> dict[str, list[str]]:
        """The columns `item1` and `item2`."""
        return {f"item{side + 1}": [self.ids[row] for row in pairs[:, side]] for side in (0, 1)}

    def spread(self, pairs: Ints) -> str:
        """A sentence on how often the stimuli are used."""
        uses = np.bincount(pairs.ravel())
        often = "once" if uses.max() == 1 else f"in at most {uses.max():,} pairs"
        return f"They use {np.count_nonzero(uses):,} of {len(self.rows):,} stimuli, each {often}."
