"""A set of near pairs and a set of far ones, matched on their items' frequency and length."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from connote.compute.arrays import Floats, Ints
from connote.compute.resources import Resources
from connote.errors import ConnoteError, counted, warn
from connote.prediction.picking.balancing import Balancer
from connote.prediction.picking.options import Picked, Picking
from connote.prediction.picking.pool import Pool, matched_models, read_pool, similarities
from connote.prediction.picking.properties import Property, read_properties
from connote.prediction.picking.sharing import filled

_SETS = ("near", "far")
_POOR = np.array([0.1, 0.25, 0.25])
"""The standardised differences over which balance is poor: of all items, the first, the second."""


def pick_near_far(options: Picking, resources: Resources) -> Picked:
    """The near pairs from the nearest down, and then the far ones from the farthest up."""
    items = read_pool(options)
    matched = matched_models(options, items, 1)
    properties = read_properties(options.stimuli, items, matched, resources)
    values = np.column_stack([each.values for each in properties])
    (name, matrix), *_ = similarities(options, items, matched, 1, resources).items()
    pool = Pool.of(items, {name: matrix}, np.isfinite(values.sum(axis=1)), options.seed)
    rankings = _thirds(pool, options.pairs)
    percentiles = np.full(matrix.shape, np.nan)
    percentiles[tuple(pool.pairs.T)] = percentiles[tuple(pool.pairs.T[::-1])] = pool.percentiles[0]

    known = values[pool.rows]
    scores = (values - known.mean(axis=0)) / np.where(np.ptp(known, axis=0), known.std(axis=0), 1)
    offers = [pool.pairs[ranking] for ranking in rankings]
    balancer = Balancer(scores, _costs(percentiles, offers), offers, pool.rows, options.seed)
    tries = []
    for uses, chosen in filled(pool, rankings, [options.pairs] * 2, options.uses):
        tries.append(balancer(pool.pairs[np.array(chosen)], uses))
        if _imbalance(scores, tries[-1]) <= 1:
            break
    sets = min(tries, key=lambda sets: _imbalance(scores, sets))
    if _imbalance(scores, sets) > 1:
        _warn_of_balance(properties, _differences(scores, sets))

    near, far = (
        pairs[np.argsort(sign * percentiles[tuple(pairs.T)], kind="stable")]
        for pairs, sign in zip(sets, (-1, 1), strict=True)
    )
    pairs = np.vstack([near, far])
    table = pd.DataFrame(pool.named(pairs)).assign(
        set=np.repeat(_SETS, options.pairs),
        model_similarity=matrix[tuple(pairs.T)],
        model_percentile=percentiles[tuple(pairs.T)],
        **{
            f"{each.name.replace(' ', '_')}{side + 1}": each.values[pairs[:, side]]
            for each in properties
            for side in (0, 1)
        },
    )
    spans = [
        f"{len(own):,} {kind} at percentiles {own.min():.1f} to {own.max():.1f}"
        for kind, own in zip(_SETS, percentiles[sets[..., 0], sets[..., 1]], strict=True)
    ]
    picked = f"Picked from {counted(len(pool.pairs), 'pair')} by {name}: {', and '.join(spans)}."
    balance = map(_balance, properties, [sets] * 2, _differences(scores, sets)[0])
    return Picked(table, [f"{picked} {pool.spread(pairs)}", *balance])


def _thirds(pool: Pool, size: int) -> list[Ints]:
    """The nearest third of the pairs and the farthest, each from its own end.

    Pairs that tie with the last of a third are in it; if they tie with both, in the smaller.
    """
    (values,), third = pool.similarities, max(len(pool.pairs) // 3, 1)
    down, up = np.argsort(-values, kind="stable"), np.argsort(values, kind="stable")
    high, low = values[down[third - 1]], values[up[third - 1]]
    near, far = int((values >= high).sum()), int((values <= low).sum())
    if high == low:
        near, far = (len(values) - far, far) if near > far else (near, len(values) - near)
    if size > min(near, far):
        raise ConnoteError(
            f"Of {counted(len(values), 'pair')}, {near:,} count as near and {far:,} as far. Give "
            f"at most `pairs={min(near, far)}`, or more stimuli."
        )
    return [down[:near], up[:far]]


def _costs(percentiles: Floats, offers: list[Ints]) -> Floats:
    """What a pair costs each set: its normal score, so that the very ends count for most."""
    costs = np.full((2, *percentiles.shape), np.inf)
    for own, (first, second), sign in zip(costs, (p.T for p in offers), (-1, 1), strict=True):
        own[first, second] = own[second, first] = sign * ndtri(percentiles[first, second] / 100)
    return costs


def _differences(scores: Floats, sets: Ints) -> Floats:
    """Near less far, for each property: of all the items, of the first ones, and of the second."""
    by_side = scores[sets[0]].mean(axis=0) - scores[sets[1]].mean(axis=0)
    return np.vstack([by_side.mean(axis=0), by_side])


def _imbalance(scores: Floats, sets: Ints) -> float:
    """The worst difference, as a share of what counts as poor."""
    return float(np.abs(_differences(scores, sets) / _POOR[:, None]).max())


def _balance(each: Property, sets: Ints, difference: float) -> str:
    """A sentence on one property of the two sets."""
    near, far = (f"{own.mean():.2f} (SD {own.std(ddof=1):.2f})" for own in each.values[sets])
    return (
        f"{each.name.capitalize()}, from {each.source}: near {near}, far {far}; they differ by "
        f"{abs(difference):.2f} of the pool's SD."
    )


def _warn_of_balance(properties: list[Property], differences: Floats) -> None:
    """Name each property that is poorly matched, with its worst difference."""
    shares, poor = np.abs(differences) / _POOR[:, None], []
    for at, each in enumerate(properties):
        if shares[worst := shares[:, at].argmax(), at] > 1:
            where = ("", " of item1", " of item2")[worst]
            poor.append(f"{each.name}{where} by {abs(differences[worst, at]):.2f}")
    warn(
        f"The near and far sets are poorly matched. They differ in {' and in '.join(poor)} of the "
        "pool's standard deviation. Give more stimuli, other `pairs` or higher `uses`."
    )
