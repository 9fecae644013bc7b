"""Every function takes a space, the path of one, or another library's vectors."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np

from connote.errors import ConnoteError, check_whole, warn
from connote.io.reading import PathLike, existing, plain_name
from connote.parameters import Input, Parameters, takes
from connote.space.formats.array_readers import from_object
from connote.space.formats.foreign import as_imported, read_vectors
from connote.space.model import Space
from connote.space.store import open_space

if TYPE_CHECKING:
    from typing_extensions import TypeIs

SpaceLike = Space | PathLike
Spaces = SpaceLike | Iterable[SpaceLike] | Mapping[str, SpaceLike]
SpaceInput = Annotated[SpaceLike, Input("space")]
SpacesInput = Annotated[Spaces, Input("space", many=True)]

_FEWEST_IN_A_MATRIX = 4


class LoadOptions(Parameters):
    """How the words of a vector file are decoded."""

    encoding: str | None = None
    """The encoding of a vector file's words; by default UTF-8."""
    escape: bool = False
    """Keep bytes that do not decode as \\xNN, so that all words stay distinct."""


class _Load(LoadOptions):
    """The arguments of `load`."""

    path: Annotated[object, Input("vectors")]
    """A space folder; a file of word2vec, GloVe, fastText, NNSE, CSV, Parquet or .npz, which may be
    compressed; gensim's or spaCy's vectors; or a DataFrame."""


@takes(_Load)
def load(path: PathLike | object, *, encoding: str | None = None, escape: bool = False) -> Space:
    """Open a space folder, or read other tools' vectors.

    Returns
    -------
    Space
        The words and their vectors. Those of a dense space folder are mapped, not read.

    Examples
    --------
    >>> import connote
    >>> from pathlib import Path
    >>> _ = Path("pets.txt").write_text("cat 1 0\\ndog 0.8 0.6\\n")
    >>> connote.load("pets.txt")
    <Space pets: 2 words, 2 dimensions, 1 run>
    """
    options = LoadOptions(encoding=encoding, escape=escape)
    if isinstance(path, str | os.PathLike):
        if (place := existing(path)).is_dir():
            return open_space(place)
        vectors = read_vectors(place, options.encoding, options.escape)
        space = as_imported(vectors, plain_name(place).stem, place)
        space.read_from = place.absolute()
        return space
    if (imported := from_object(path)) is None:
        raise ConnoteError(
            f"A {type(path).__name__} holds no vectors. Give a path, or gensim's or spaCy's."
        )
    return as_imported(imported, "space", f"The {type(path).__name__}")


def as_space(space: SpaceLike) -> Space:
    """The space itself, or the one at a path or in another library's object."""
    if isinstance(space, Space):
        return space
    if is_square(opened := load(space)):
        warn(
            f"{opened.name} is square and symmetric, like a matrix of similarities. Vectors are "
            "needed here, so its rows were taken as those."
        )
    return opened


def is_square(space: Space) -> bool:
    """Whether another tool's vectors are a symmetric matrix, with more than a diagonal."""
    if space.folder or not space.dims == len(space) >= _FEWEST_IN_A_MATRIX:
        return False
    square = space.take(slice(None))
    return bool(np.allclose(square, square.T, atol=1e-6) and np.triu(square, 1).any())


def one_run(space: Space, run: int | None) -> Space:
    """The numbered run, or the whole space."""
    return space if run is None else space.runs[check_whole("`run`", run, 0, len(space.runs) - 1)]


def distinct_names(names: Sequence[str], longer: Sequence[object]) -> list[str]:
    """Names made distinct: by their longer forms where that is enough, else by numbers."""
    times = Counter(names)
    pairs = zip(names, longer, strict=True)
    names = [name if times[name] == 1 else str(other) for name, other in pairs]
    times = Counter(names)
    return [name if times[name] == 1 else f"{name} {i}" for i, name in enumerate(names, 1)]


def is_one_space(spaces: object) -> "TypeIs[SpaceLike]":
    """Whether this is a path, a space or another library's vectors, all of which may iterate."""
    marks = "wv", "vocab", "vectors", "key2row", "columns"
    is_single = isinstance(spaces, str | os.PathLike) or not isinstance(spaces, Iterable)
    return is_single or any(hasattr(spaces, name) for name in marks)


def named_spaces(spaces: Spaces) -> dict[str, Space]:
    """Spaces under distinct names."""
    if isinstance(spaces, Mapping) and spaces:
        return {str(name): as_space(space) for name, space in spaces.items()}
    sources = [spaces] if is_one_space(spaces) else list(spaces)
    if not sources:
        raise ConnoteError("Give at least one space.")
    opened = [as_space(source) for source in sources]
    pairs = zip(sources, opened, strict=True)
    paths = [path if isinstance(path, str | os.PathLike) else space.name for path, space in pairs]
    return dict(zip(distinct_names([space.name for space in opened], paths), opened, strict=True))
