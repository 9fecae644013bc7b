"""Two sets of pairs, each the best of its own ranking, which share the items out evenly."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from connote.compute.arrays import Ints, slices
from connote.errors import ConnoteError, counted
from connote.prediction.picking.pool import Pool

_PAIRS_AT_ONCE = 2_048
_MORE_USES = 2
"""How far the default may go beyond the fewest uses that fill the sets, to make them good."""


def _with_room(pairs: Ints, ranking: Ints, room: Ints) -> Iterator[int]:
    """The ranked pairs whose items have room at the time, which the caller uses up."""
    for part in slices(len(ranking), _PAIRS_AT_ONCE):
        places = ranking[part]
        for place in places[room[pairs[places]].all(axis=1)]:
            if room[pairs[place]].all():
                yield int(place)


def best_in_turn(
    pool: Pool, rankings: Sequence[Ints], sizes: Sequence[int], uses: int
) -> list[Ints]:
    """The sets take turns at their best pair whose items have a use left. They may come short."""
    room = np.full(len(pool.ids), uses)
    offers = [_with_room(pool.pairs, ranking, room) for ranking in rankings]
    sets: list[list[int]] = [[] for _ in sizes]
    for turn in range(max(sizes)):
        for chosen, size, offer in zip(sets, sizes, offers, strict=True):
            if turn < size and (place := next(offer, None)) is not None:
                chosen.append(place)
                room[pool.pairs[place]] -= 1
    return [np.array(chosen, np.int64) for chosen in sets]


def filled(
    pool: Pool, rankings: Sequence[Ints], sizes: Sequence[int], uses: int | None
) -> Iterator[tuple[int, list[Ints]]]:
    """Full sets under a limit of `uses`; by default, under each of the lowest few that fill them.

    Each ranking must hold as many pairs as its set.
    """
    least = math.ceil(2 * sum(sizes) / len(pool.rows))

    def under(limit: int) -> list[Ints] | None:
        sets = best_in_turn(pool, rankings, sizes, limit)
        return sets if sum(map(len, sets)) == sum(sizes) else None

    if uses is not None and (sets := under(uses)):
        yield uses, sets
        return
    fewest = _first(lambda limit: under(limit) is not None, max(least, (uses or 0) + 1))
    if uses is not None:
        raise ConnoteError(
            f"{len(pool.rows):,} stimuli do not fill {counted(sum(sizes), 'such pair')} with "
            f"`uses={uses}`. Give `uses={fewest}`, fewer `pairs` or more stimuli."
        )
    for limit in range(fewest, fewest + _MORE_USES + 1):
        if sets := under(limit):
            yield limit, sets


def _first(works: Callable[[int], bool], start: int) -> int:
    """The first number that works, in steps that grow once the numbers are large."""
    while not works(start):
        start += 1 + start // 20
    return start
