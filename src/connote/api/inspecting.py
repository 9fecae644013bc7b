"""Looking into corpora and spaces, and passing spaces to and from other tools."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from connote.api.outputs import TableOutput
from connote.corpus.store import Corpus
from connote.interpret.description import describe
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.methods.imported import Imported
from connote.parameters import Input, NonNegative, OneOf, Parameters, Positive, takes
from connote.space.formats.exporting import FORMATS, export, format_of
from connote.space.model import Space
from connote.space.opening import SpaceInput, SpaceLike, as_space, one_run


class _Described(Parameters):
    """What to describe."""

    target: Annotated[Corpus | SpaceLike, Input("file")]
    """A corpus, a space or a vector file."""


@takes(_Described)
def info(target: Corpus | Space | PathLike) -> dict[str, object]:
    """Say what a corpus or a space is, and how it was made.

    Returns
    -------
    dict
        Its sizes, settings and inputs; and for a corpus, its fields and their values.

    Examples
    --------
    >>> import connote
    >>> facts = connote.info(connote.build_corpus(["Otters swim.", "Buses stop here."]))
    >>> facts["documents"], facts["words"]
    (2, 5)
    """
    return describe(target)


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
