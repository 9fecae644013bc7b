"""How objects show in a notebook."""

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def card(title: str, facts: Mapping[str, object]) -> str:
    """A heading and a table of facts, all as text."""
    rows = "".join(
        f'<tr><th>{escape(name)}</th><td style="text-align: left">{escape(str(value))}</td></tr>'
        for name, value in facts.items()
    )
    return f"<p><b>{escape(title)}</b></p><table>{rows}</table>"


def scores_html(scores: "pd.DataFrame") -> str:
    """A table of scores, less the columns that say nothing."""
    shown = ["test", "feature", "metric", "space", "method", "value", "low", "high", "interval"]
    table = scores[[*shown, "n"]].dropna(axis=1, how="all")
    return str(table.to_html(index=False, na_rep="", float_format="{:.3f}".format, max_rows=40))
