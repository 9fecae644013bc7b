"""The cosines between stimuli."""

import io
from pathlib import Path

import pandas as pd

from connote.api.outputs import TableOutput
from connote.errors import ConnoteError
from connote.interpret.items import ItemCosines, Pairing
from connote.io.outputs import OutputGuard
from connote.io.privacy import distinct_without_folders
from connote.io.reading import PathLike
from connote.io.tables.writing import write_csv
from connote.judgments.readers import rdm_files
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.opening import SpaceLike, as_space

_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff")


class CosinesOutput(TableOutput):
    """Where the cosines go."""

    output: PathLike | None = None
    """A CSV file for the table; .png, .pdf or .svg for a heatmap; or .h5, for each run's cosine
    distances in rsatoolbox's form."""


def _heatmap(matrix: pd.DataFrame, kind: str) -> bytes:
    """The cosines as a picture file of some kind, with the items in their order."""
    from matplotlib.figure import Figure  # slow to import, and needed only here

    from connote.report.drawing import style
    from connote.report.matrices.heatmap import draw_heatmap, heatmap_size
    from connote.report.matrices.shown import Shown

    if matrix.notna().any().sum() < 2:
        raise ConnoteError("A heatmap needs two items that have words. Give more `items`.")
    names = distinct_without_folders(list(matrix.index))
    shown = Shown(names, [""] * len(names), matrix.to_numpy(), "Cosine")
    with style():
        figure = Figure(figsize=heatmap_size(shown))
        draw_heatmap(figure.add_subplot(), shown, cluster=False)
        figure.savefig(picture := io.BytesIO(), format=kind, dpi=200)
    return picture.getvalue()


@takes(Pairing, CosinesOutput)
def similarity(
    space: SpaceLike,
    items: Items,
    *,
    long: bool = False,
    compose: bool = False,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Give the cosines between stimuli, in their order.

    Returns
    -------
    DataFrame
        Items by items; or, if `long`, the columns `item1`, `item2`, `run` and `similarity`. A
        stimulus with no word keeps its place, empty.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> connote.similarity(space, ["cat", "dog"]).round(2)
          cat  dog
    item
    cat   1.0  0.8
    dog   0.8  1.0
    """
    options = Pairing(space=space, items=items, long=long, compose=compose)
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        cosines = ItemCosines(opened := as_space(space), options)
        table = cosines.long_table() if long else cosines.matrix()
        ending = Path(output or "").suffix.lower()
        if output is not None and ending in _PICTURES:
            guard.write(output, _heatmap(cosines.matrix(), ending[1:]))
        elif output is not None and ending in rdm_files.SUFFIXES:
            guard.write(output, rdm_files.rdm_file(cosines.ids, 1 - cosines.by_run(), opened.name))
        elif output is not None:
            write_csv(table if long else table.reset_index(allow_duplicates=True), output, guard)
    return table
