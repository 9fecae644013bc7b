"""Figures for a paper or a notebook. Each is drawn on Matplotlib axes, so none has a command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from connote.compute.resources import Resources
from connote.errors import ConnoteError, check_choice, counted, listing, warn
from connote.evaluation.options import Evaluating, Sources
from connote.evaluation.runner import evaluate_spaces
from connote.judgments.options import ReadingOptions
from connote.prediction.result import Prediction
from connote.report.matrices.fit import draw_fit
from connote.report.matrices.heatmap import draw_heatmap, heatmap_size
from connote.report.matrices.item_map import draw_map, map_size
from connote.report.matrices.shown import Shown
from connote.space.matrices.matrix import SimilarityMatrix
from connote.space.matrices.squares import SIGNS
from connote.space.models import ModelLike, open_model

Categories = Mapping[str, object] | Iterable[object]

_OF_EVALUATE = (*ReadingOptions.options, "items", "compose", "clean", "model_values")


def plot_matrix(
    matrix: ModelLike,
    *,
    categories: Categories | None = None,
    cluster: bool = True,
    model_values: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a matrix as a heatmap, in blocks by category. Brighter is more alike.

    Parameters
    ----------
    matrix : a Prediction or its folder, a labelled DataFrame or its file, or RDMs
        The similarities or the distances.
    categories : a mapping or a Series from items to categories, or a list in their order, optional
        By default, those of a prediction or of RDMs.
    cluster : bool, default True
        Put a category's like items side by side. Otherwise they keep their order, so that two
        heatmaps can be compared.
    model_values : 'similarities' or 'distances', optional
        What the numbers are. By default the diagonal or the name shows that.
    ax : Axes, optional
        Where to draw; by default, on a new figure of a size that suits the items.

    Returns
    -------
    Axes
        The axes. `ax.figure.savefig` writes a file.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["cat", "car", "dog"], [[1, 0], [0, 1], [4, 3]])
    >>> cosines = connote.similarity(space, ["cat", "car", "dog"])
    >>> ax = connote.plot_matrix(cosines, categories=["pet", "vehicle", "pet"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['cat', 'dog', 'car']
    """
    shown = _shown(matrix, categories, model_values)
    draw_heatmap(ax := _axes(ax, heatmap_size(shown)), shown, cluster=cluster)
    return ax


def plot_map(
    matrix: ModelLike,
    *,
    categories: Categories | None = None,
    model_values: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a matrix as a map, on which like items lie near one another.

    The map is by metric multidimensional scaling. Under it is how well its distances agree with
    the matrix.

    Parameters
    ----------
    matrix : a Prediction or its folder, a labelled DataFrame or its file, or RDMs
        The similarities or the distances.
    categories : a mapping or a Series from items to categories, or a list in their order, optional
        What to colour the items by; by default, those of a prediction or of RDMs.
    model_values : 'similarities' or 'distances', optional
        What the numbers are. By default the diagonal or the name shows that.
    ax : Axes, optional
        Where to draw; by default, on a new figure of a size that suits the items.

    Returns
    -------
    Axes
        The axes. `ax.figure.savefig` writes a file.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["cat", "car", "dog"], [[1, 0], [0, 1], [4, 3]])
    >>> ax = connote.plot_map(connote.similarity(space, ["cat", "car", "dog"]))
    >>> [text.get_text() for text in ax.texts]
    ['cat', 'car', 'dog']
    """
    shown = _shown(matrix, categories, model_values)
    draw_map(ax := _axes(ax, map_size(shown)), shown)
    return ax


def plot_fit(model: ModelLike, on: Sources, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw a model against people: a dot for each pair, and the Pearson's r that `evaluate` gives.

    Parameters
    ----------
    model : a Prediction, a labelled matrix, RDMs or a space; or the path of one
        The model. Distances, a model's or people's, are drawn with their sign turned.
    on : a named data set, a file, a folder or a DataFrame; or several
        People's ratings of similarity. Each test has its own colour and its own r.
    ax : Axes, optional
        Where to draw; by default, on a new figure.
    **options
        Those of `evaluate` that say how to read the judgments, such as `column`, `scale` and
        `distance`; and its `items`, `compose`, `clean` and `model_values`.

    Returns
    -------
    Axes
        The axes. `ax.figure.savefig` writes a file.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> space = connote.Space(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> pairs = {"word1": ["cat", "dog", "cat"], "word2": ["dog", "car", "car"]}
    >>> ax = connote.plot_fit(space, pd.DataFrame(pairs | {"rating": [7, 3, 1]}))
    >>> ax.get_title("left")
    'r = 0.89, 3 pairs'
    """
    for name in options:
        check_choice("option", name, _OF_EVALUATE)
    evaluating = Evaluating(spaces=model, on=on, draws=0, **options)
    results = evaluate_spaces(evaluating, Resources(progress=False), tables=True)
    scores = results.table()
    if len(models := scores["space"].unique()) > 1:
        raise ConnoteError(f"`model` holds {listing(models)}. Draw each on its own axes.")
    of_pairs = (scores["metric"] == "pearson") & scores["feature"].isna()
    if others := sorted({*scores["test"]} - {*scores["test"][of_pairs]}):
        raise ConnoteError(
            f"{listing(others)} holds no ratings of how alike pairs are, so there is nothing to "
            "draw. Score it with `connote.evaluate`."
        )
    if (scores := scores[of_pairs].dropna(subset="value")).empty:
        raise ConnoteError("There is no correlation to draw. It needs three pairs that differ.")
    quantity = "Cosine" if scores["method"].iloc[0] == "cosine" else "The model's similarity"
    quantity = "Predicted similarity" if isinstance(model, Prediction) else quantity
    ax = _axes(ax, (4.5 + 3 * (len(scores) > 1), 4.5))
    draw_fit(ax, results.table("predictions"), scores, quantity)
    return ax


def _axes(ax: Axes | None, inches: tuple[float, float]) -> Axes:
    """The caller's axes, or else new ones that a notebook shows."""
    if ax is None:
        from matplotlib import pyplot  # which chooses a backend

        return pyplot.figure(figsize=inches, layout="none").add_subplot()
    if not isinstance(ax, Axes):
        raise ConnoteError(f"`ax` must be one Matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def _shown(matrix: ModelLike, categories: Categories | None, holds: str | None) -> Shown:
    """A matrix in any of its forms, with the categories that the caller gives."""
    if holds is not None:
        check_choice("`model_values`", holds, SIGNS)
    if isinstance(matrix, np.ndarray | list):
        raise ConnoteError(
            "The matrix does not name its items. Give `pandas.DataFrame(matrix, items, items)`."
        )
    if not isinstance(opened := open_model(matrix, holds), SimilarityMatrix):
        raise ConnoteError(
            f"{opened.name} holds vectors, and not a matrix with the same items on both sides. "
            "Make one with `connote.similarity`."
        )
    if categories is not None:
        opened = replace(opened, categories=_in_order(categories, list(opened.ids)))
    shown = Shown.of_matrix(opened)
    is_prediction = isinstance(matrix, Prediction)
    return replace(shown, quantity="Predicted similarity") if is_prediction else shown


def _in_order(categories: Categories, ids: list[str]) -> list[str]:
    """Each item's category as text. A Series goes by its index, unless that only counts rows."""
    counts_rows = isinstance(getattr(categories, "index", None), pd.RangeIndex)
    if isinstance(categories, Mapping | pd.Series) and not counts_rows:
        of_item: dict[str, object] = {}
        for key, value in categories.items():  # or from each category to its items, as stimuli are
            if isinstance(value, Iterable) and not isinstance(value, str):
                of_item |= dict.fromkeys(map(str, value), key)
            else:
                of_item[str(key)] = value
        if len(absent := [item for item in ids if item not in of_item]) == len(ids):
            raise ConnoteError(f"`categories` names none of the items, which are {listing(ids)}.")
        if absent:
            warn(f"`categories` has none for {listing(absent)}.")
        categories = [of_item.get(item) for item in ids]
    is_list = pd.api.types.is_list_like(categories) and getattr(categories, "ndim", 1) == 1
    if len(values := list(categories) if is_list else []) != len(ids):
        raise ConnoteError(
            f"`categories` must map items to categories, or list one for each of the "
            f"{counted(len(ids), 'item')} in their order."
        )
    return ["" if pd.isna(value) else str(value) for value in values]
