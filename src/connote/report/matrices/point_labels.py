"""Names beside points, placed afresh each time that the axes are drawn."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection

from connote.compute.arrays import Bools, Floats
from connote.report.matrices import room

_TURNS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_GAPS = np.array([3.5, 7, 12, 19, 28, 40, 55, 75, 100])
"""Points between a dot and its name. From the third, a line joins them."""
_DOT = 2.5
_ALONG = np.linspace(0.1, 0.9, 6)
"""Where a line is checked for crossing another name, which it does only if it must."""


def _overlap(boxes: Floats, others: Floats) -> Bools:
    """Which boxes touch any of some others. Each is a row of left, bottom, right and top."""
    touch = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return np.asarray(np.all(touch, axis=2).any(axis=-1))


class PointLabels(Artist):
    """Gives each name the nearest free place inside the axes, and hides one that has none.

    It is drawn first and shows nothing itself. `told` hears how many names have a place.
    """

    zorder = 0

    def __init__(
        self,
        ax: Axes,
        points: Floats,
        names: Sequence[str],
        size: float,
        told: Callable[[int], object],
    ) -> None:
        super().__init__()
        self._ax, self._points, self._told = ax, points, told
        self._halves = np.c_[room.widths(names) + 0.2, np.full(len(names), room.LINE)] * size / 2
        style = {"size": size, "ha": "center", "va": "center", "in_layout": False, **room.PLAIN}
        self._texts = [ax.text(x, y, n, **style) for (x, y), n in zip(points, names, strict=True)]
        self._lines = LineCollection([], color="#888888", lw=0.4, zorder=0.5, in_layout=False)
        ax.add_collection(self._lines, autolim=False)
        self.set_in_layout(False)
        ax.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        self.place()

    def place(self) -> None:
        """Place the names for the axes' present size, the most crowded first."""
        ax, point = self._ax, self._ax.figure.dpi / 72
        dots, frame = (
            ax.transData.transform(self._points) / point,
            np.array(ax.bbox.extents) / point,
        )
        taken, lines = np.c_[dots - _DOT, dots + _DOT], []
        ways = np.tile(np.c_[np.cos(_TURNS), np.sin(_TURNS)], (len(_GAPS), 1))
        gaps = np.repeat(_GAPS, len(_TURNS))
        crowding = (np.linalg.norm(dots[:, None] - dots, axis=2) < 40).sum(axis=1)
        for i in np.argsort(-crowding, kind="stable"):
            half, ends = self._halves[i], dots[i] + ways * gaps[:, None]
            centres = ends + half * (1.5 * ways).clip(-1, 1)
            boxes = np.c_[centres - half, centres + half]
            inside = (boxes[:, :2] >= frame[:2]).all(1) & (boxes[:, 2:] <= frame[2:]).all(1)
            free = np.flatnonzero(inside & ~_overlap(boxes, taken))
            self._texts[i].set_visible(bool(len(free)))
            if len(free):
                trails = dots[i] + _ALONG[:, None, None] * (ends[free] - dots[i])
                crosses = _overlap(np.tile(trails, 2).reshape(-1, 4), taken[len(dots) :])
                best = free[crosses.reshape(len(_ALONG), -1).any(axis=0).argmin()]
                taken = np.vstack([taken, boxes[best]])
                centre, end = ax.transData.inverted().transform(
                    np.array([centres[best], ends[best]]) * point
                )
                self._texts[i].set_position(centre)
                lines += [[self._points[i], end]] if gaps[best] >= _GAPS[2] else []
        self._lines.set_segments(lines)
        self._told(len(taken) - len(dots))
