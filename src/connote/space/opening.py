"""Every function takes a space, the path of one, or another library's vectors."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from connote.errors import ConnoteError, check_whole
from connote.io.reading import PathLike, existing
from connote.parameters import Input
from connote.space.formats.array_readers import from_object
from connote.space.formats.foreign import as_imported, read_vectors
from connote.space.model import Space
from connote.space.store import open_space

SpaceLike = Space | PathLike
Spaces = SpaceLike | Iterable[SpaceLike] | Mapping[str, SpaceLike]
SpaceInput = Annotated[SpaceLike, Input("space")]
SpacesInput = Annotated[Spaces, Input("space", many=True)]


def load(path: PathLike | Any, *, encoding: str | None = None, escape: bool = False) -> Space:
    """Open a space folder, or read other tools' vectors.

    Args:
        path: The folder; a file of word2vec, GloVe, fastText, NNSE, CSV, Parquet or `.npz`, which
            may be compressed; gensim's or spaCy's vectors; or a DataFrame.
        encoding: Of a file's words; by default UTF-8.
        escape: Keep bytes that do not decode as `\\xNN`, so that all words stay distinct.
    """
    if isinstance(path, str | os.PathLike):
        found = existing(path)
        return (
            open_space(found)
            if found.is_dir()
            else read_vectors(found, encoding=encoding, escape=escape)
        )
    if (given := from_object(path)) is None:
        raise ConnoteError(
            f"A {type(path).__name__} holds no vectors. Give a path, or gensim's or spaCy's."
        )
    return as_imported(*given, "space", f"The {type(path).__name__}")


def as_space(space: SpaceLike) -> Space:
    """The space itself, or the one at a path or in another library's object."""
    return space if isinstance(space, Space) else load(space)


def one_run(space: Space, run: int | None) -> Space:
    """The numbered run, or the whole space."""
    return space if run is None else space.runs[check_whole("run", run, 0, len(space.runs) - 1)]


def distinct_names(names: Sequence[str], longer: Sequence[object]) -> list[str]:
    """Names made distinct: by their longer forms where that is enough, else by numbers."""
    times = Counter(names)
    names = [
        name if times[name] == 1 else str(alt) for name, alt in zip(names, longer, strict=True)
    ]
    times = Counter(names)
    return [name if times[name] == 1 else f"{name} {i}" for i, name in enumerate(names, 1)]


def named_spaces(spaces: Spaces) -> dict[str, Space]:
    """Spaces under distinct names."""
    if isinstance(spaces, Mapping) and spaces:
        return {str(name): as_space(space) for name, space in spaces.items()}
    foreign = any(
        hasattr(spaces, name) for name in ("wv", "vocab", "vectors", "key2row", "columns")
    )
    given: list[Any] = (
        [spaces] if foreign or isinstance(spaces, str | os.PathLike) else list(spaces)
    )
    if not given:
        raise ConnoteError("Give at least one space.")
    opened = [as_space(space) for space in given]
    paths = [
        e if isinstance(e, str | os.PathLike) else s.name
        for e, s in zip(given, opened, strict=True)
    ]
    return dict(zip(distinct_names([space.name for space in opened], paths), opened, strict=True))
