"""Figures of scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from connote.report.drawing import legend_below, panels


def score_bars(
    scores: pd.DataFrame, runs: pd.DataFrame, wider: pd.DataFrame, palette: Mapping[str, str]
) -> Figure:
    """A panel for each test and metric, and a bar for each space: Figure 1c of Iordan et al.

    Whiskers are the intervals, dots the runs, and grey lines the `wider` intervals. Panels of one
    metric share their scale.
    """
    groups = scores.groupby(["test", "metric"], sort=False)
    figure, axes = panels(groups.ngroups, 1.0 + 0.32 * groups.size().max())
    runs = runs.merge(scores[["space", "test", "metric"]])
    for panel, ((test, metric), rows) in zip(axes, groups, strict=True):
        alike = runs[runs["metric"] == metric]
        for place, row in enumerate(rows.itertuples()):
            dots = alike.loc[(alike["test"] == test) & (alike["space"] == row.space), "score"]
            _bar(panel, place, row, dots, palette[row.space])
            span = wider[(wider["test"] == test) & (wider["space"] == row.space)]
            panel.hlines([place + 0.42] * len(span), span["low"], span["high"], "#777777", lw=1.3)
        panel.axvline(0, color="black", lw=0.8)
        panel.set_yticks(range(len(rows)), rows["space"])
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        ends = scores.loc[scores["metric"] == metric, ["value", "low", "high"]].to_numpy().ravel()
        shown = np.array([0, 0.1, *ends, *alike["score"], *wider["low"], *wider["high"]], float)
        low, high = np.nanmin(shown), np.nanmax(shown)
        panel.set_xlim(low - 0.04 * (high - low) * (low < 0), high + 0.14 * (high - low))
        panel.set_ylim(len(rows) - 0.4, -0.6)
        size = f" (n = {rows['n'].iloc[0]:,})" if rows["n"].nunique() == 1 else ""
        panel.set(xlabel=rows["label"].iloc[0], title=f"{test}{size}")
    return figure


def _bar(panel: Axes, place: int, row: pd.Series, dots: pd.Series, colour: str) -> None:
    """One space's bar, with its runs, its interval and its value."""
    if np.isnan(row.value):
        panel.text(0, place, " no score", va="center", color="#666666")
        return
    panel.barh(place, row.value, 0.64, color=colour)
    if len(dots) > 1:
        heights = place + np.linspace(-0.24, 0.24, len(dots))
        panel.plot(dots, heights, "o", ms=2.6, mfc="white", mec="#333333", mew=0.5)
    panel.plot([row.low, row.high], [place] * 2, "|-", color="black", lw=1.1, ms=7)
    end = np.nanmax([0, row.value, row.high, *dots])
    panel.annotate(
        f"{row.value:.2f}", (end, place), (5, 0), textcoords="offset points", va="center"
    )


def bootstrap_histograms(draws: pd.DataFrame, palette: Mapping[str, str]) -> Figure:
    """How each space's score spreads when pairs are resampled."""
    groups = draws.groupby(["test", "label"], sort=False)
    figure, axes = panels(groups.ngroups, 2.1, share="x")
    shapes = {}
    for panel, ((test, label), rows) in zip(axes, groups, strict=True):
        for space, bins in rows.groupby("space", sort=False):
            shapes[space] = panel.bar(
                bins["at"], bins["draws"], 0.02, color=palette[space], alpha=0.55
            )
        panel.set(xlabel=label, ylabel="Draws", title=test)
    return legend_below(figure, shapes)
