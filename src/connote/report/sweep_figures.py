"""Figures of scores against swept settings."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from connote.report.drawing import colours, legend_below, panels


def sweep_lines(scores: pd.DataFrame, sweeps: pd.DataFrame, palette: Mapping[str, str]) -> Figure:
    """Scores against a swept setting: Figures 2 to 5 of Murphy et al., and 2b of Iordan et al.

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
    figure, axes = panels(groups.ngroups, 3.4, share="y" if by_test else "")
    for panel, (title, rows) in zip(axes, groups, strict=True):
        lines = rows["test"].str.rpartition(":")[2] if by_test else rows["series"]
        handles, labels = [], []
        for label, line in rows.groupby(lines, sort=False):
            handles.append(_line(panel, line, palette[label]))
            labels.append(
                f"{label} ({line['metric'].iloc[0]})" if rows["metric"].nunique() > 1 else label
            )
        steps = sorted(rows["at"].dropna().astype(float).unique())
        if steps and steps[0] > 0 and steps[-1] > 4 * steps[0]:
            panel.set_xscale("log")
            panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xticks(steps, [f"{step:g}" for step in steps])
        setting = ", ".join(rows["setting"].dropna().unique())
        measure = rows["label"].iloc[0] if rows["metric"].nunique() == 1 else "Score"
        panel.set(xlabel=setting, ylabel=measure if by_test else None)
        panel.set_title(title if by_test else measure)
        panel.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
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
