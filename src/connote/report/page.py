"""The report: one HTML file that needs nothing else, and its figures as files for a journal."""

from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from connote.ground.version import __version__
from connote.report.drawing import colours, export, style
from connote.report.score_figures import score_bars


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:g}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)


def _score(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.3f}".replace("-", "−")


def _inline(svg: bytes) -> Markup:
    """Matplotlib has escaped the text in it."""
    return Markup(svg[svg.index(b"<svg") :].decode())


def render(
    title: str,
    description: str,
    tables: Mapping[str, pd.DataFrame],
    study_text: str,
    overrides: Mapping[str, Any],
) -> dict[str, bytes]:
    """The content of each of the report's files, by its path in the study's folder."""
    files: dict[str, bytes] = {}
    figures: dict[str, Markup] = {}
    with style():
        drawn = {}
        if "evaluation" in tables:
            palette = colours(tables["spaces"]["space"])
            scores, runs = (
                t[t["metric"] == "pearson"] for t in (tables["evaluation"], tables["runs"])
            )
            drawn["similarity"] = score_bars(
                scores, runs, palette, "Pearson r with people's ratings"
            )
        for name, figure in drawn.items():
            files |= {f"figures/{name}.{kind}": export(figure, kind) for kind in ("svg", "pdf")}
            figures[name] = _inline(files[f"figures/{name}.svg"])
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"cell": _cell, "score": _score}
    source = resources.files(__package__).joinpath("report.html.j2").read_text("utf-8")
    page = environment.from_string(source).render(
        title=title,
        description=description,
        tables={name: table.to_dict("records") for name, table in tables.items()},
        figures=figures,
        study_text=study_text,
        overrides=overrides,
        version=__version__,
    )
    return {**files, "report.html": page.encode()}
