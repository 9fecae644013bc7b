"""A matrix as a heatmap, in blocks by category."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from connote.compute.arrays import Floats, Ints
from connote.report.matrices import room
from connote.report.matrices.shown import Shown
from connote.stats.layouts import clustered

MOST_NAMED = 120
"""Of more items than this, the categories are named, or else a sample."""

_SMALLEST_TYPE, _LARGEST_TYPE = 4.5, 9.0
_FOR_THE_SCALE = 80
"""Points of width."""
_MOST_RULED = 60


def heatmap_size(shown: Shown) -> tuple[float, float]:
    """The inches that give each item's name legible type."""
    count, named = len(shown.labels), len(shown.labels) <= MOST_NAMED
    texts = shown.labels if named or not any(shown.categories) else set(shown.categories)
    margin = 8 * room.widths(map(room.label, texts)).max()
    side = (max(200, count * min(16, max(7.5, 480 / count))) if named else 430) + margin
    return (side + _FOR_THE_SCALE) / 72, (side + 50) / 72


def draw_heatmap(ax: Axes, shown: Shown, *, cluster: bool = True) -> None:
    """Draw the categories in their order, and in each the like items together, or as they come."""
    groups, distances = shown.groups(), shown.distances()
    if cluster:
        groups = {name: at[clustered(distances[np.ix_(at, at)])] for name, at in groups.items()}
    order = np.concatenate(list(groups.values()))
    _paint(ax, shown.values[np.ix_(order, order)], shown)
    sizes = np.array([len(at) for at in groups.values()])
    ends = np.cumsum(sizes) - 0.5
    if len(ends) <= _MOST_RULED:
        for rule in (ax.hlines, ax.vlines):
            rule(ends[:-1], -0.5, len(order) - 0.5, color="white", lw=1 if len(ends) < 12 else 0.4)
    names = [room.label(name) or room.NO_CATEGORY for name in groups]
    largest = np.argsort(-sizes, kind="stable")[: MOST_NAMED if any(groups) else 0]
    blocks = {float(ends[i] - sizes[i] / 2): names[i] for i in largest}
    _name(ax, [room.label(shown.labels[i]) for i in order], blocks, sizes[largest])
    room.fit_in(ax)


def _paint(ax: Axes, values: Floats, shown: Shown) -> None:
    """Colour the cells, brighter for more alike, over the range of the pairs; and add the scale."""
    pairs = values[np.triu_indices(len(values), 1)]
    spanned = pairs if np.nanmin(pairs) < np.nanmax(pairs) else values
    low, high = np.nanmin(spanned), np.nanmax(spanned)
    colours = mpl.colormaps["viridis_r" if shown.is_distance else "viridis"]
    image = ax.imshow(
        values,
        colours.with_extremes(bad="#dddddd"),
        vmin=low,
        vmax=high,
        aspect="equal",
        origin="upper",
        interpolation="antialiased",
    )
    beyond = "max" if np.nanmax(values) > high else "min" if np.nanmin(values) < low else "neither"
    scale = ax.figure.colorbar(image, ax.inset_axes((1.03, 0.2, 0.025, 0.6)), extend=beyond)
    scale.set_label(shown.quantity, size=8, **room.PLAIN)
    scale.ax.tick_params(labelsize=8)
    ax.spines[:].set_visible(False)
    ax.grid(False)


def _name(ax: Axes, items: list[str], blocks: dict[float, str], sizes: Ints) -> None:
    """Name each item, and the categories above them; or, with no room for that, what fits."""
    count, (width, height) = len(items), room.size_in_points(ax)
    sample = range(0, count, -(-count // MOST_NAMED))
    names = {float(i): items[i] for i in sample}
    longest, above = room.widths(names.values()).max(), room.widths(blocks.values())
    side = min(width - _FOR_THE_SCALE, height - 45)
    level = bool((8 * (above + 0.5) <= sizes / count * (side - 8 * longest)).all())
    if not level:
        side = min(side, height - 30 - 8 * above.max())
    size = min(_LARGEST_TYPE, 0.95 * side / (count * room.LINE + longest))
    if count > MOST_NAMED or size < _SMALLEST_TYPE:
        names, size = blocks or names, 7
        ax.set_xlabel(f"{count:,} items" + ("" if blocks else ", of which some are named"), size=8)
    elif blocks:
        top = ax.secondary_xaxis("top")
        top.spines[:].set_visible(False)
        room.name_ticks(top.xaxis, blocks, 8, level=level)
    for axis in (ax.xaxis, ax.yaxis):
        room.name_ticks(axis, names, size)
