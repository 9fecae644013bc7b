"""The files of a prediction's folder."""

import csv
import io
import json
from collections.abc import Iterable

import numpy as np
import orjson
import pandas as pd
from matplotlib.figure import Figure

from connote.compute.arrays import Floats, slices
from connote.io.privacy import without_folders
from connote.io.tables.writing import as_text, csv_text
from connote.judgments.readers.rdm_files import rdm_file
from connote.prediction.result import Prediction, descriptors_of, measure_of
from connote.report.drawing import export, style
from connote.report.matrices.heatmap import draw_heatmap, heatmap_size
from connote.report.matrices.item_map import draw_map, map_size
from connote.report.matrices.shown import Shown
from connote.report.prediction.page import page

_FIGURES = {"matrix": (heatmap_size, draw_heatmap), "map": (map_size, draw_map)}
FILES = (
    *("report.html", "similarity.csv", "distances.csv", "pairs.csv", "stimuli.csv", "distances.h5"),
    *("methods.txt", "record.json"),
    *(f"figures/{name}.{kind}" for name in _FIGURES for kind in ("svg", "pdf")),
)
"""What `prediction_files` gives, so that a folder can be claimed before the work."""
_DPI = 200
"""Of the heatmap's cells. All else is drawn as shapes."""
_ROWS_AT_ONCE = 100_000


def prediction_files(prediction: Prediction) -> dict[str, bytes]:
    """The content of each file, by its path in a `ResultsFolder` of the kind "prediction"."""
    figures = _figures(prediction)
    return {
        "report.html": page(
            prediction, {n: figures[f"figures/{n}.svg"] for n in _FIGURES}
        ).encode(),
        "similarity.csv": _square(prediction.similarity),
        "distances.csv": _square(prediction.distances),
        "pairs.csv": _pairs(prediction),
        "stimuli.csv": csv_text(prediction.stimuli.rename(columns={"item": "id"})).encode(),
        "distances.h5": _for_rsatoolbox(prediction),
        "methods.txt": f"{prediction.methods}\n".encode(),
        "record.json": _record(prediction),
        **figures,
    }


def _figures(prediction: Prediction) -> dict[str, bytes]:
    """Each figure in each format."""
    shown, files = Shown.of_prediction(prediction), dict[str, bytes]()
    with style():
        for name, (size, draw) in _FIGURES.items():
            figure = Figure(size(shown), _DPI)
            figure.set_layout_engine("none")
            draw(figure.add_subplot(), shown)
            files |= {f"figures/{name}.{kind}": file for kind, file in export(figure).items()}
    return files


def _for_rsatoolbox(prediction: Prediction) -> bytes:
    """The distances, with the items and their categories as pattern descriptors."""
    ids, descriptors = prediction.stimuli["item"].tolist(), descriptors_of(prediction)
    pairs = prediction.distances.to_numpy()[np.triu_indices(len(ids), 1)]
    return rdm_file(
        ids, pairs[None], "prediction", descriptors=descriptors, measure=measure_of(prediction)
    )


def _record(prediction: Prediction) -> bytes:
    """The record and the notes, fit to share."""
    record = _shareable(prediction.record | {"notes": prediction.notes})
    return (json.dumps(record, indent=1, ensure_ascii=False) + "\n").encode()


def _shareable(value: object) -> object:
    """A value for JSON, with no folder in any of its texts."""
    if isinstance(value, dict):
        return {_shareable(key): _shareable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_shareable, value))
    return without_folders(value) if isinstance(value, str) else value


def _line(texts: Iterable[str]) -> bytes:
    """Texts as a line of CSV, with no line ending."""
    csv.writer(line := io.StringIO()).writerow(map(as_text, texts))
    return line.getvalue().removesuffix("\r\n").encode()


def _numbers(rows: Floats) -> list[bytes]:
    """Each row's numbers, exactly, with commas between. pandas takes ten times as long."""
    text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[2:-2].split(b"],[")


def _square(matrix: pd.DataFrame) -> bytes:
    """A matrix as CSV, with its labels along the top and the side."""
    rows = zip(matrix.index, _numbers(matrix.to_numpy()), strict=True)
    lines = [_line(["item", *matrix.columns]), *(_line([item]) + b"," + row for item, row in rows)]
    return b"\n".join([*lines, b""])


def _pairs(prediction: Prediction) -> bytes:
    """The rows of `to_frame` as CSV."""
    table = prediction.to_frame()
    cells = {item: _line([item]) for item in prediction.similarity.index}
    parts = [_line(table.columns) + b"\n"]
    for rows in (table.iloc[part] for part in slices(len(table), _ROWS_AT_ONCE)):
        first, second = (map(cells.get, rows[side].tolist()) for side in ("item1", "item2"))
        numbers = _numbers(rows[["similarity", "low", "high"]].to_numpy())
        lines = zip(first, second, numbers, rows["rated"].tolist(), strict=True)
        parts.append(b"".join(b"%s,%s,%s,%a\n" % line for line in lines))
    return b"".join(parts)
