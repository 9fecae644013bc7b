"""Looking into corpora, spaces and judgments, and passing spaces to and from other tools."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import pandas as pd

from connote.api.outputs import TableOutput
from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.evaluation.options import ItemsInput
from connote.evaluation.registry import default_tasks
from connote.interpret.description import describe
from connote.io.folders import read_manifest
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing, matches
from connote.io.tables.stated import Columns
from connote.io.tables.where import Where
from connote.judgments.datasets import named
from connote.judgments.describing import content_of, describe_judgments
from connote.judgments.loading import Source
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items, read_items
from connote.methods.imported import Imported
from connote.parameters import Input, NonNegative, OneOf, Parameters, Positive, takes
from connote.space.formats.exporting import FORMATS, export, format_of
from connote.space.model import Space
from connote.space.opening import SpaceInput, SpaceLike, as_space, one_run


class _Described(ReadingOptions):
    """What to describe; and, if it is judgments, how to read them."""

    target: Annotated[Corpus | SpaceLike | pd.DataFrame, Input("file")]
    """A corpus, a space, a vector file, or judgments."""
    items: ItemsInput = None
    """The items of a matrix that has no labels, in order."""


def _describe_judgments(target: Source, asked: _Described) -> dict[str, object]:
    """How `evaluate` would read some judgments."""
    options = ReadingOptions.from_values(asked.values(ReadingOptions.options))
    order = [] if asked.items is None else list(read_items(asked.items))
    kinds = [task.takes for task in default_tasks().values() if task.takes]
    return describe_judgments(target, options, order, kinds)


@takes(_Described)
def info(
    target: Corpus | Space | Source,
    *,
    columns: Columns = (),
    sheet: str | None = None,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    scale: tuple[float, float] | None = None,
    missing: Sequence[float] = (),
    distance: bool = False,
    kind: str | None = None,
    items: Items | None = None,
) -> dict[str, object]:
    """Say what a corpus or a space is and how it was made, or how judgments would be read.

    Any of the options shows that a file holds judgments, where it could as well be vectors.

    Returns
    -------
    dict
        Its sizes, settings and inputs; and for a corpus, its fields and their values. For
        judgments: their `kind`, sizes and `layout`, the role of each of the `columns`, and the
        `rows_left_out` for each reason.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> facts = connote.info(connote.build_corpus(["Otters swim.", "Buses stop here."]))
    >>> facts["documents"], facts["words"]
    (2, 5)
    >>> trials = pd.DataFrame({"a": ["cat", "dog"], "b": ["dog", "car"], "resp": [7, 3]})
    >>> connote.info(trials)["columns"]
    {'a': 'item1', 'b': 'item2', 'resp': 'rating'}
    """
    asked = _Described(
        target=target,
        columns=columns,
        sheet=sheet,
        column=column,
        item_columns=item_columns,
        where=where,
        scale=scale,
        missing=missing,
        distance=distance,
        kind=kind,
        items=items,
    )
    if isinstance(target, pd.DataFrame):
        return _describe_judgments(target, asked)
    if not isinstance(target, str | os.PathLike):
        return describe(target)
    path = Path(target).expanduser()
    if path.exists() and read_manifest(path):
        return describe(target)
    plain = _Described(target=target).values()
    is_stated = items is not None or any(
        getattr(asked, o) != plain[o] for o in ReadingOptions.options
    )
    if is_stated or (not path.exists() and (named(str(target)) or matches(target))):
        return _describe_judgments(target, asked)
    if (content := content_of(existing(target))) == "vectors":
        return describe(target)
    try:
        return _describe_judgments(target, asked)
    except ConnoteError:
        if content == "either":
            with suppress(ConnoteError):
                return describe(target)
        raise


class _Neighbors(Parameters):
    """Whose neighbours to list."""

    space: SpaceInput
    """The space to search."""
    word: str
    """The word or phrase."""
    top: Positive = 10
    """How many neighbours to give."""
    run: NonNegative | None = None
    """Use this run alone, counting from 0, rather than the runs' mean."""


@takes(_Neighbors)
def neighbors(
    space: SpaceLike, word: str, *, top: int = _Neighbors.top, run: int | None = None
) -> pd.DataFrame:
    """List the words nearest to one.

    Returns
    -------
    pandas.DataFrame
        Each `word` and its cosine `similarity`, the nearest first.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["otter", "seal", "bus"], [[1, 0], [4, 3], [0, 1]])
    >>> connote.neighbors(space, "otter")
       word  similarity
    0  seal         0.8
    1   bus         0.0
    """
    asked = _Neighbors(space=space, word=word, top=top, run=run)
    nearest = one_run(as_space(asked.space), asked.run).most_similar(asked.word, asked.top)
    return pd.DataFrame(nearest, columns=["word", "similarity"])


class _Conversion(TableOutput):
    """What to write of a space, and as what."""

    output: PathLike | None = None
    """NAME.space for a folder; .txt or .vec for word2vec's text, and .bin for its binary format;
    .csv, .parquet or .npz; or .tsv for TensorBoard's projector. A further .gz, .bz2 or .xz
    compresses word2vec's formats or CSV."""
    format: Annotated[str, OneOf(FORMATS)] | None = None
    """What to write, for an output whose name does not say."""
    run: NonNegative | None = None
    """Write this run alone, counting from 0. Otherwise a folder gets all, and a file their mean."""
    underscores: bool = False
    """Write spaces inside words as underscores, since word2vec's formats hold none."""


@takes(Imported, _Conversion)
def convert(
    source: SpaceLike,
    output: PathLike,
    *,
    format: str | None = None,
    run: int | None = None,
    underscores: bool = False,
    encoding: str | None = None,
    escape: bool = False,
    force: bool = False,
) -> Path:
    """Import vectors as a space folder, or export them for word2vec, R, NumPy or TensorBoard.

    Returns
    -------
    pathlib.Path
        The output.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["otter", "bus"], [[1, 0.5], [0, 1]])
    >>> print(connote.convert(space, "vectors.txt").read_text())
    2 2
    otter 1.0 0.5
    bus 0.0 1.0
    """
    imported = Imported(source=source, encoding=encoding, escape=escape)
    asked = _Conversion(format=format, run=run, underscores=underscores)
    path = Path(output).expanduser()
    with OutputGuard(imported.all_inputs(), force=force) as outputs:
        if (format := format_of(path, asked.format)) == "space":
            with outputs.folder(path, "space") as staged:
                imported.store(one_run(imported.open(), asked.run), staged)
        else:
            outputs.claim(path)
            export(one_run(imported.open(), asked.run), path, format, outputs, asked.underscores)
    return path
