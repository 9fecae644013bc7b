"""A matrix as a map, on which like items lie near one another."""

from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from scipy.spatial.distance import pdist, squareform

from connote.compute.arrays import Floats, Ints
from connote.errors import counted, listing, warn
from connote.report.matrices import room
from connote.report.matrices.point_labels import PointLabels
from connote.report.matrices.shown import Shown
from connote.stats.layouts import on_a_plane

_MOST_NAMED, _SAMPLE = 200, 80
"""Of more items than the first number, the second are named."""


def _bulk(labels: list[str]) -> float:
    """The root of how many names there are, with a long one counting as several."""
    return float(np.sqrt(sum(max(1, len(room.label(text)) / 7) for text in labels)))


def map_size(shown: Shown) -> tuple[float, float]:
    """The inches that give the items' names room."""
    side = float(np.clip(0.8 * _bulk(shown.labels), 4, 8.5))
    names = map(room.label, {*shown.categories, room.NO_CATEGORY})
    return side + (8 * room.widths(names).max() + 35) / 72 * any(shown.categories), side + 0.5


def draw_map(ax: Axes, shown: Shown) -> None:
    """Draw the items by multidimensional scaling, and say how faithful that is."""
    distances = shown.distances()
    known = (~np.isnan(distances)).sum(axis=1) > 1
    if absent := [shown.labels[i] for i in np.flatnonzero(~known)]:
        warn(f"The map leaves out {counted(len(absent), 'item')} with no value: {listing(absent)}.")
    distances, points = distances[np.ix_(known, known)], np.full((len(known), 2), np.nan)
    points[known] = on_a_plane(distances)
    _dots(ax, points, shown.groups())
    reach = 0.6 * np.ptp(points[known], axis=0).max() or 1
    x, y = (np.nanmin(points, axis=0) + np.nanmax(points, axis=0)) / 2
    ax.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#cccccc")
    caption = partial(_caption, ax, _agreement(points[known], distances), len(distances))
    caption(0)  # the longest that it can be
    room.fit_in(ax)
    named = np.flatnonzero(known)[_spread_out(points[known])]
    names = [room.label(shown.labels[i]) for i in named]
    size = float(np.clip(room.size_in_points(ax).min() / _bulk(names) / 7, 5.5, 9))
    if len(named) < len(distances):
        ax.scatter(
            points[named, 0], points[named, 1], 14, facecolor="none", edgecolor="black", lw=0.5
        )
    ax.apply_aspect()
    PointLabels(ax, points[named], names, size, caption).place()


def _dots(ax: Axes, points: Floats, groups: dict[str, Ints]) -> None:
    """Mark each item by its category. Of very many categories, only the largest have a mark."""
    largest = sorted(filter(None, groups), key=lambda name: -len(groups[name]))
    marked = [name for name in groups if name in largest[: room.MOST_IN_A_KEY]]
    many = len(points) > _MOST_NAMED
    scatter = partial(ax.scatter, s=7 if many else 20, lw=0, alpha=0.6 if many else 1)
    entries: list[tuple[Artist, str]] = [
        (scatter(*points[groups[name]].T, **room.mark(i)), room.label(name))
        for i, name in enumerate(marked)
    ]
    if rest := [at for name, at in groups.items() if name not in marked]:
        dots = scatter(*points[np.concatenate(rest)].T, color="#999999" if marked else "#0072B2")
        entries.append((dots, "others" if len(largest) > len(marked) else room.NO_CATEGORY))
    if marked:
        room.key(ax, entries)


def _spread_out(points: Floats) -> list[int]:
    """The points to name: all; or of very many, each time the farthest from those so far."""
    if len(points) <= _MOST_NAMED:
        return list(range(len(points)))
    chosen, nearest = [0], np.full(len(points), np.inf)
    while len(chosen) < _SAMPLE:
        nearest = np.minimum(nearest, np.linalg.norm(points - points[chosen[-1]], axis=1))
        chosen.append(int(nearest.argmax()))
    return sorted(set(chosen))


def _agreement(points: Floats, distances: Floats) -> str:
    """How well the map's distances follow the matrix's, where that can be said."""
    wanted = squareform(distances, checks=False)
    drawn, wanted = pdist(points)[~np.isnan(wanted)], wanted[~np.isnan(wanted)]
    if len(wanted) < 3 or not np.ptp(wanted) or not np.ptp(drawn):
        return ""
    return f"Distances here and in the matrix: r = {np.corrcoef(drawn, wanted)[0, 1]:.2f}"


def _caption(ax: Axes, agreement: str, count: int, named: int) -> None:
    """Say under the map what it loses."""
    unnamed = f"{named:,} of {count:,} items are named" if named < count else ""
    ax.set_xlabel("\n".join(filter(None, [agreement, unnamed])), size=8)
