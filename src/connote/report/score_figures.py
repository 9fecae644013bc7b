"""Figures of scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from connote.ground.errors import counted
from connote.report.drawing import panels


def score_bars(
    scores: pd.DataFrame, runs: pd.DataFrame, colours: Mapping[str, str], label: str
) -> Figure:
    """A panel for each test and a bar for each space: Figure 1c of Iordan et al.

    Both tables hold one metric. Whiskers are the intervals, and dots the runs.
    """
    tests = scores.groupby("test", sort=False)
    figure, axes = panels(tests.ngroups, 1.0 + 0.34 * tests.size().max())
    shown = pd.concat([scores["low"], scores["high"], runs["score"], pd.Series([0, 0.1])]).dropna()
    for panel, (test, rows) in zip(axes, tests, strict=True):
        for place, row in enumerate(rows.itertuples()):
            if np.isnan(row.value):
                panel.text(0, place, " no score", va="center", color="#666666")
                continue
            panel.barh(place, row.value, 0.72, color=colours[row.space])
            dots = runs.loc[(runs["test"] == test) & (runs["space"] == row.space), "score"]
            if len(dots) > 1:
                heights = place + np.linspace(-0.24, 0.24, len(dots))
                panel.plot(dots, heights, "o", ms=2.6, mfc="white", mec="#333333", mew=0.5)
                panel.plot([row.low, row.high], [place] * 2, "|-", color="black", lw=1.1, ms=7)
            end = np.nanmax([0, row.high, dots.max()])
            panel.annotate(
                f"{row.value:.2f}", (end, place), (5, 0), textcoords="offset points", va="center"
            )
        panel.axvline(0, color="black", lw=0.8)
        panel.set_yticks(range(len(rows)), rows["space"])
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        margin = 0.16 * (shown.max() - shown.min())
        panel.set_xlim(shown.min() - (margin / 4 if shown.min() < 0 else 0), shown.max() + margin)
        panel.set_ylim(len(rows) - 0.4, -0.6)
        panel.set(xlabel=label, title=f"{test} ({counted(rows['n'].iloc[0], 'pair')})")
    return figure
