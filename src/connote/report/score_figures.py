"""Figures of scores: as bars, and as lines against swept settings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from connote.report.drawing import Palette, colours, legend_below, name_bars, panels


def score_bars(
    scores: pd.DataFrame, runs: pd.DataFrame, wider: pd.DataFrame, palette: Palette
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
        name_bars(panel, list(rows["space"]))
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


def bootstrap_histograms(draws: pd.DataFrame, palette: Palette) -> Figure:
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


def sweep_lines(scores: pd.DataFrame, sweeps: pd.DataFrame, palette: Palette) -> Figure:
    """Scores against a swept setting: Figures 2 to 5 of Murphy et al., and 2b of Iordan et al.

    With several tests, each series of spaces has a panel and each test a line. With one, each
    metric has a panel and each series a line. A space outside the sweep is a level, dashed line.
    """
    table = scores.merge(sweeps, how="left", on="space")
    table["series"] = table["series"].astype(object).fillna(table["space"])
    table["line"] = table["series"]
    by_test = table["test"].nunique() > 1
    if by_test:
        table["line"] = table["test"].str.rpartition(":")[2]
        table = table[table["setting"].notna()]
        palette = colours(table["line"])
    groups = table.groupby("series" if by_test else "metric", sort=False)
    figure, axes = panels(groups.ngroups, 3.4, share="y" if by_test else "")
    for panel, (title, rows) in zip(axes, groups, strict=True):
        handles, mixed = {}, rows["metric"].nunique() > 1
        for name, line in rows.groupby("line", sort=False):
            label = f"{name} ({line['metric'].iloc[0]})" if mixed else name
            handles[label] = _line(panel, line, palette[name])
        steps = sorted(rows["at"].dropna().astype(float).unique())
        if steps and steps[0] > 0 and steps[-1] > 4 * steps[0]:
            panel.set_xscale("log")
            panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xticks(steps, [f"{step:g}" for step in steps])
        setting = ", ".join(rows["setting"].dropna().unique())
        measure = "Score" if mixed else rows["label"].iloc[0]
        panel.set(xlabel=setting, ylabel=measure if by_test else None)
        panel.set_title(title if by_test else measure)
        panel.legend(
            handles.values(), handles, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2
        )
    return figure


def grid_lines(scores: pd.DataFrame, sweeps: pd.DataFrame) -> Figure:
    """Families of spaces over two settings: Supplementary Figures 1 and 2 of Iordan et al."""
    table = scores.merge(sweeps, on="space")
    groups, palette = table.groupby(["test", "second", "second_at"]), colours(table["family"])
    figure, axes = panels(groups.ngroups, 2.4, min(table["second_at"].nunique(), 4), share="y")
    lines = {}
    for panel, ((test, second, at), rows) in zip(axes, groups, strict=True):
        for family, line in rows.groupby("family", sort=False):
            lines[family] = _line(panel, line, palette[family])
        panel.set_xticks(sorted(rows["at"].astype(float).unique()))
        panel.set(
            xlabel=rows["setting"].iloc[0], title=f"{test.rpartition(':')[2]}, {second} {at:g}"
        )
    figure.supylabel(table["label"].iloc[0], size="medium")
    return legend_below(figure, lines, 4)


def _line(panel: Axes, line: pd.DataFrame, colour: str) -> Line2D:
    """One series with its band; or a level, dashed line for a space outside the sweep."""
    if line["setting"].isna().all():
        return panel.axhline(line["value"].iloc[0], color=colour, ls="--", lw=1)
    at, value, low, high = line.sort_values("at")[["at", "value", "low", "high"]].to_numpy(float).T
    if (line["runs"] != 2).all():  # Student's interval from two runs would fill the panel
        panel.fill_between(at, low, high, color=colour, alpha=0.15, lw=0)
    return panel.plot(at, value, "o-", color=colour, ms=4)[0]
