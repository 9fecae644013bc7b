"""Figures of scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from connote.report.drawing import colours, panels

METRICS = {
    "pearson": "Pearson r with people's ratings",
    "spearman": "Spearman ρ with people's ratings",
    "purity": "Cluster purity",
    "accuracy": "Accuracy",
    "intrusion": "Intruders found by people",
    "automatic_intrusion": "Intruders found by another space (automatic)",
    "automatic_npmi": "NPMI coherence (automatic)",
}


def score_bars(scores: pd.DataFrame, runs: pd.DataFrame, palette: Mapping[str, str]) -> Figure:
    """A panel for each test and metric, and a bar for each space: Figure 1c of Iordan et al.

    Whiskers are the intervals, and dots the runs. Panels of one metric share their scale.
    """
    groups = scores.groupby(["test", "metric"], sort=False)
    figure, axes = panels(groups.ngroups, 1.0 + 0.3 * groups.size().max())
    runs = runs.merge(scores[["space", "test", "metric"]])
    for panel, ((test, metric), rows) in zip(axes, groups, strict=True):
        alike = runs[runs["metric"] == metric]
        for place, row in enumerate(rows.itertuples()):
            dots = alike.loc[(alike["test"] == test) & (alike["space"] == row.space), "score"]
            _bar(panel, place, row, dots, palette[row.space])
        panel.axvline(0, color="black", lw=0.8)
        panel.set_yticks(range(len(rows)), rows["space"])
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        ends = scores.loc[scores["metric"] == metric, ["value", "low", "high"]].to_numpy().ravel()
        shown = np.array([0, 0.1, *ends, *alike["score"]], float)
        low, high = np.nanmin(shown), np.nanmax(shown)
        panel.set_xlim(low - 0.04 * (high - low) * (low < 0), high + 0.16 * (high - low))
        panel.set_ylim(len(rows) - 0.4, -0.6)
        size = f" (n = {rows['n'].iloc[0]:,})" if rows["n"].nunique() == 1 else ""
        panel.set(xlabel=METRICS[metric], title=f"{test}{size}")
    return figure


def _bar(panel: Any, place: int, row: Any, dots: pd.Series, colour: str) -> None:
    if np.isnan(row.value):
        panel.text(0, place, " no score", va="center", color="#666666")
        return
    panel.barh(place, row.value, 0.72, color=colour)
    if len(dots) > 1:
        heights = place + np.linspace(-0.24, 0.24, len(dots))
        panel.plot(dots, heights, "o", ms=2.6, mfc="white", mec="#333333", mew=0.5)
    panel.plot([row.low, row.high], [place] * 2, "|-", color="black", lw=1.1, ms=7)
    end = np.nanmax([0, row.value, row.high, *dots])
    panel.annotate(
        f"{row.value:.2f}", (end, place), (5, 0), textcoords="offset points", va="center"
    )


def sweep_lines(scores: pd.DataFrame, sweeps: pd.DataFrame, palette: Mapping[str, str]) -> Figure:
    """Scores against a swept setting: Figures 2 to 5 of Murphy et al.

    With several tests, each series of spaces has a panel and each test a line. With one, each
    metric has a panel and each series a line. A space outside the sweep is a level, dashed line.
    """
    table = scores.merge(sweeps, how="left", on="space")
    table["series"] = table["series"].astype(object).fillna(table["space"])
    by_test = table["test"].nunique() > 1
    if by_test:
        table = table[table["setting"].notna()]
        palette = colours(table["test"].str.rpartition(":")[2])
    groups = table.groupby("series" if by_test else "metric", sort=False)
    figure, axes = panels(groups.ngroups, 3.4)
    for panel, (title, rows) in zip(axes, groups, strict=True):
        if by_test and panel is not axes[0]:
            panel.sharey(axes[0])
        lines = rows["test"].str.rpartition(":")[2] if by_test else rows["series"]
        handles, labels = [], []
        for label, line in rows.groupby(lines, sort=False):
            handles.append(_line(panel, line, palette[label]))
            labels.append(f"{label} ({line['metric'].iloc[0]})" if by_test else label)
        steps = sorted(rows["at"].dropna().astype(float).unique())
        if steps and steps[0] > 0 and steps[-1] > 4 * steps[0]:
            panel.set_xscale("log")
            panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xticks(steps, [f"{step:g}" for step in steps])
        setting = ", ".join(rows["setting"].dropna().unique())
        panel.set(xlabel=setting, ylabel="Score" if by_test else None)
        panel.set_title(title if by_test else METRICS[title])
        panel.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
    return figure


def _line(panel: Any, line: pd.DataFrame, colour: str) -> Any:
    if line["setting"].isna().all():
        return panel.axhline(line["value"].iloc[0], color=colour, ls="--", lw=1)
    at, value, low, high = line.sort_values("at")[["at", "value", "low", "high"]].to_numpy(float).T
    panel.fill_between(at, low, high, color=colour, alpha=0.15, lw=0)
    return panel.plot(at, value, "o-", color=colour, ms=4)[0]
