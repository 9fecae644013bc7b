"""The pairs on which two models disagree most, half of them each way."""

import numpy as np
import pandas as pd

from connote.compute.resources import Resources
from connote.errors import ConnoteError, counted, warn
from connote.prediction.picking.options import Picked, Picking
from connote.prediction.picking.pool import Pool, matched_models, read_pool, similarities
from connote.prediction.picking.sharing import filled

_CLEAR = 25
"""The gap in percentiles below which two models hardly disagree."""


def pick_disagreement(options: Picking, resources: Resources) -> Picked:
    """The pairs whose percentiles differ most. The two directions alternate down the rows."""
    items = read_pool(options)
    values = similarities(options, items, matched_models(options, items, 2), 2, resources)
    pool = Pool.of(items, values, np.ones(len(items), bool), options.seed)
    gaps = (pool.percentiles[0] - pool.percentiles[1]).round(9)
    rankings = [np.argsort(-way, kind="stable")[: (way > 0).sum()] for way in (gaps, -gaps)]
    sizes = [(options.pairs + 1) // 2, options.pairs // 2]
    _check_enough(pool, [len(ranking) for ranking in rankings], sizes)

    tries = [np.concatenate(sets) for _, sets in filled(pool, rankings, sizes, options.uses)]
    chosen = next((each for each in tries if np.abs(gaps[each]).min() >= _CLEAR), tries[0])
    chosen = chosen[np.argsort(np.concatenate([np.arange(size) for size in sizes]), kind="stable")]
    apart = np.abs(gaps[chosen])
    if weak := int((apart < _CLEAR).sum()):
        warn(
            f"The models hardly disagree on {weak:,} of the {counted(len(chosen), 'pair')}: by "
            f"under {_CLEAR} percentiles. Give fewer `pairs`, more stimuli or higher `uses`."
        )
    columns = {
        "higher_in": np.where(gaps[chosen] > 0, *pool.names),
        "gap": apart,
        **{f"model{n + 1}_percentile": own[chosen] for n, own in enumerate(pool.percentiles)},
        **{f"model{n + 1}_similarity": own[chosen] for n, own in enumerate(pool.similarities)},
    }
    first, second = pool.names
    agreement = np.corrcoef(pool.percentiles[0], pool.percentiles[1])[0, 1]
    summary = [
        f"Model 1 is {first}, and model 2 is {second}. Over {counted(len(gaps), 'pair')}, their "
        f"Spearman correlation is {agreement:.2f}.",
        f"Picked {sizes[0]:,} higher in {first} and {sizes[1]:,} higher in {second}, by "
        f"{apart.min():.0f} to {apart.max():.0f} percentiles. {pool.spread(pool.pairs[chosen])}",
    ]
    return Picked(pd.DataFrame({**pool.named(pool.pairs[chosen]), **columns}), summary)


def _check_enough(pool: Pool, counts: list[int], sizes: list[int]) -> None:
    """Refuse to pick more pairs in either direction than there are."""
    first, second = pool.names
    if not any(counts):
        raise ConnoteError(
            f"{first} and {second} put the pairs in the same order. Give two models that differ."
        )
    if counts[0] < sizes[0] or counts[1] < sizes[1]:
        raise ConnoteError(
            f"Of {counted(len(pool.pairs), 'pair')}, {counts[0]:,} stand higher in {first} and "
            f"{counts[1]:,} in {second}. Give at most `pairs={2 * min(counts)}`, or more stimuli."
        )
