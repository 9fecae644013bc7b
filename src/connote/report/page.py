"""The report: one HTML file that needs nothing else, and its figures as files for a journal."""

from collections.abc import Mapping
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from connote.ground.version import __version__
from connote.ground.writing import file_names
from connote.report.drawing import export, style
from connote.report.figures import draw_figures


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:g}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)


def _score(value: float, places: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:,.{places}f}".replace("-", "−")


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
    sections: list[dict[str, Any]] = []
    with style():
        drawn = list(draw_figures(tables))
        names = file_names(f"{i} {found.name}" for i, found in enumerate(drawn, 1))
        for found, name in zip(drawn, names.values(), strict=True):
            files |= {
                f"figures/{name}.{kind}": export(found.figure, kind) for kind in ("svg", "pdf")
            }
            svg = _inline(files[f"figures/{name}.svg"])
            sections.append({"entries": found.entries, "svg": svg, "caption": found.caption})
    rows = {name: table.to_dict("records") for name, table in tables.items()}
    pictured = {entry for found in drawn for entry in found.entries}
    plain = dict.fromkeys(t["entry"] for t in rows.get("tests", ()) if t["entry"] not in pictured)
    sections += [{"entries": [entry], "svg": None} for entry in plain]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("connote.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "score": _score, "known": pd.notna}
    page = environment.get_template("report.html").render(
        title=title,
        description=description,
        tables=rows,
        sections=sections,
        study_text=study_text,
        overrides=overrides,
        version=__version__,
    )
    return {**files, "report.html": page.encode()}
