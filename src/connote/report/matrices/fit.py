"""A model's values against people's, a dot for each pair."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from connote.errors import counted
from connote.report.matrices import room

_MOST_AS_SHAPES = 5000
"""More dots than this are stored as an image, or a PDF would take long to open."""


def draw_fit(ax: Axes, predictions: pd.DataFrame, scores: pd.DataFrame, quantity: str) -> None:
    """Draw each test's rows of the table `predictions`, with its Pearson row of `scores`."""
    entries: list[tuple[Artist, str]] = []
    for number, score in enumerate(scores.itertuples()):
        rows = predictions[predictions["test"] == score.test]
        runs = rows["run"].nunique()
        model, people = rows[["prediction", "rating"]].to_numpy().reshape(runs, -1, 2).mean(0).T
        mark, area = room.mark(number), np.clip(6000 / (len(predictions) / runs), 3, 22)
        many = len(model) > _MOST_AS_SHAPES
        ax.scatter(model, people, area, lw=0, alpha=0.25 if many else 0.6, rasterized=many, **mark)
        ends = np.array([model.min(), model.max()])
        line = np.polynomial.Polynomial.fit(model, people, 1)(ends)
        ax.plot(ends, line, color=mark["color"] if len(scores) > 1 else "black", lw=1)
        mean = f" (the mean of {runs} runs)" if runs > 1 else ""
        result = f"r = {score.value:.2f}{mean}, {counted(score.n, 'pair')}".replace("-", "−")
        if len(scores) > 1:
            entries.append((ax.scatter([], [], 20, **mark), f"{room.label(score.test)}: {result}"))
        else:
            ax.set_title(result, loc="left", size=9)
    if entries:
        room.key(ax, entries)
    ax.set_xlabel(quantity, **room.PLAIN)
    ax.set_ylabel("People's mean similarity")
    ax.spines[["top", "right"]].set_visible(False)
    room.fit_in(ax)
