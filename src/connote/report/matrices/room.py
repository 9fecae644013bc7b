"""Room for users' text on any axes, so that none of it overprints, is cut off or is interpreted."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, Locator
from matplotlib.transforms import Bbox

from connote.compute.arrays import Floats
from connote.report.drawing import COLOURS

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
LINE = 1.15
"""The height of a line of text, for each point of its size."""
NO_CATEGORY = "no category"
MOST_IN_A_KEY = 21

_LONGEST = 36
_MARKERS = "os^"
_EDGE = 5
"""Points to leave around all that belongs to the axes."""


def label(text: str) -> str:
    """Text on one line. A very long one keeps both ends, by which file names differ."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[:half]}…{text[1 - half :]}"


def widths(texts: Iterable[str]) -> Floats:
    """How wide texts are, for each point of their size, with a little to spare for hinting."""
    font, measure = FontProperties(size=10), text_to_path.get_text_width_height_descent
    return np.array([measure(text, font, False)[0] for text in texts]) * 0.105


def _slot(ax: Axes) -> Bbox:
    """The part of its figure that the axes and their labels may fill, in the figure's fractions."""
    box, place = ax.get_position(original=True), ax.get_subplotspec()
    if place is None or place.get_topmost_subplotspec() is not place:
        return box
    rows, columns = place.get_gridspec().get_geometry()
    # Neighbours keep their own places and labels, so only the figure's margins are free.
    left, bottom = box.x0 if place.colspan.start else 0, box.y0 if place.rowspan.stop < rows else 0
    right, top = box.x1 if place.colspan.stop < columns else 1, box.y1 if place.rowspan.start else 1
    return Bbox.from_extents(left, bottom, right, top)


def size_in_points(ax: Axes) -> Floats:
    """The width and the height that there are for the axes with their labels."""
    return np.array(_slot(ax).transformed(ax.figure.transSubfigure).size) * 72 / ax.figure.dpi


def fit_in(ax: Axes) -> None:
    """Shrink axes until their labels are inside their slot, unless the figure lays itself out."""
    if ax.figure.figure.get_layout_engine() is not None:
        return
    to_pixels, point = ax.figure.transSubfigure, ax.figure.dpi / 72
    room = _slot(ax).transformed(to_pixels).padded(-_EDGE * point).get_points()
    room[1, 1] -= 14 * point  # for a title
    for _ in range(2):  # the second time, a scale beside the axes has its final width
        whole = ax.get_tightbbox()
        assert whole is not None
        inner = room - (whole.get_points() - ax.bbox.get_points())
        if (inner[1] > inner[0]).all():
            ax.set_position(Bbox(inner).transformed(to_pixels.inverted()))
    ax.set_in_layout(True)


class _Apart(Locator):
    """Those of some ticks whose labels have room, however large the axes are when drawn."""

    def __init__(self, places: Floats, lengths: Floats) -> None:
        self._places, self._lengths = places, lengths

    def __call__(self) -> Sequence[float]:
        axis = self.axis
        assert isinstance(axis, Axis)
        pixels = axis.axes.bbox.width if isinstance(axis, XAxis) else axis.axes.bbox.height
        at = self._places * pixels / np.ptp(axis.get_view_interval()) * 72 / axis.axes.figure.dpi
        kept: list[int] = []
        for i, length in enumerate(self._lengths):
            if (np.abs(at[kept] - at[i]) >= (self._lengths[kept] + length) / 2).all():
                kept.append(i)
        return sorted(self._places[kept].tolist())


def name_ticks(axis: Axis, names: Mapping[float, str], size: float, *, level: bool = False) -> None:
    """Name places along an axis; where names would collide, the earlier stays.

    Those along the top or the bottom stand upright, unless they are `level`.
    """
    lengths = widths(names.values()) + 0.5 if level else np.full(len(names), LINE)
    axis.set_major_locator(_Apart(np.array(list(names), float), lengths * size))
    axis.set_major_formatter(FuncFormatter(lambda place, _: names.get(place, "")))
    upright = isinstance(axis, XAxis) and not level
    axis.set_tick_params(length=0, pad=2, labelsize=size, labelrotation=90 * upright)
    for tick in axis.get_major_ticks(len(names)):
        for text in (tick.label1, tick.label2):
            text.set(**PLAIN)


def mark(number: int) -> dict[str, Any]:
    """The colour and the shape of one of a key's groups."""
    colours = [colour for colour in COLOURS if colour != "#999999"]  # grey is for the rest
    shape, colour = divmod(number, len(colours))
    return {"color": colours[colour], "marker": _MARKERS[shape % len(_MARKERS)]}


def key(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """Put a legend beside the axes, in type that is small enough for it to fit."""
    size = min(8, size_in_points(ax)[1] / (2 * len(entries) + 6))
    legend = ax.legend(
        [artist for artist, _ in entries],
        ["name"] * len(entries),  # Matplotlib would skip one that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=size,
        handletextpad=0.2,
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, **PLAIN)
