"""Which figures a study's tables call for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from connote.report.drawing import colours
from connote.report.score_figures import METRICS, score_bars, sweep_lines

_BARS = (
    "Bars are means, dots are single runs, and whiskers are 95% intervals over what the tables "
    "below name. An interval over seeds shows how much training varies, and says nothing of other "
    "items or other people."
)
_LINES = "Bands, where there are any, are 95% intervals over what the tables below name."


@dataclass(frozen=True)
class Drawn:
    """A figure, the entries of [tests] that it shows, and how to read it."""

    name: str
    entries: list[str]
    figure: Figure
    caption: str


def draw_figures(tables: Mapping[str, pd.DataFrame]) -> Iterator[Drawn]:
    """Bars for the tests of people that sweep nothing, and then a figure for each other entry."""
    if "evaluation" not in tables:
        return
    tests = tables["tests"].astype(object).rename(columns={"metric": "headline"})
    scores = tables["evaluation"].merge(tests[["test", "entry", "kind", "headline", "caption"]])
    readability = scores["kind"] == "interpretability"
    shown = (scores["metric"] == scores["headline"]) | (
        readability & scores["metric"].isin(METRICS)
    )
    sweeps = tables.get("sweeps", pd.DataFrame(columns=["space", "series", "setting", "at"]))
    series = dict(zip(sweeps["space"], sweeps["series"], strict=True))
    groups: dict[tuple[bool, str], list[pd.DataFrame]] = {}
    for entry, rows in scores[shown].groupby("entry", sort=False):
        swept = rows.merge(sweeps, on="space").groupby("series")["at"].nunique().max() >= 3
        alone = swept or rows["kind"].iloc[0] == "interpretability"
        groups.setdefault((swept, entry if alone else ""), []).append(rows)
    for (swept, name), parts in groups.items():
        rows = pd.concat(parts)
        palette = colours(series.get(space, space) if swept else space for space in rows["space"])
        figure = (
            sweep_lines(rows, sweeps, palette)
            if swept
            else score_bars(rows, tables["runs"], palette)
        )
        caption = " ".join([*rows["caption"].unique(), _LINES if swept else _BARS]).strip()
        yield Drawn(name or "scores", list(rows["entry"].unique()), figure, caption)
