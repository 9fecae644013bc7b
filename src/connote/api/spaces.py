"""Querying and converting spaces."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from connote.errors import ConnoteError, check_choice
from connote.io.folders import StagedFolder
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing, plain_name, sha256
from connote.space.formats.table_writers import write_csv, write_npz, write_parquet, write_projector
from connote.space.formats.word2vec_writer import write_word2vec
from connote.space.model import Space
from connote.space.opening import SpaceLike, as_space, load, one_run
from connote.space.store import save_space

if TYPE_CHECKING:
    import pandas as pd


_FORMATS = {".space": "space", "": "space", ".txt": "text", ".vec": "text", ".bin": "binary"}
_FORMATS |= {".csv": "csv", ".parquet": "parquet", ".npz": "npz", ".tsv": "projector"}
_WRITERS = {
    "csv": write_csv,
    "parquet": write_parquet,
    "npz": write_npz,
    "projector": write_projector,
}


def neighbors(
    space: SpaceLike, word: str, *, top: int = 10, run: int | None = None
) -> "pd.DataFrame":
    """The `top` words nearest to one, with their cosines, in `space.vectors` or in one run."""
    import pandas as pd

    nearest = one_run(as_space(space), run).most_similar(word, top)
    return pd.DataFrame(nearest, columns=["word", "similarity"])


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
    """Store vectors as a space folder, or export them, and return the output's path.

    Args:
        source: A space, or anything that `load` reads.
        output: `.space` for a folder, `.txt` or `.vec` for word2vec text, `.bin` for its binary
            format; `.csv`, `.parquet` or `.npz`; `.tsv` for TensorBoard's projector. A further
            `.gz`, `.bz2` or `.xz` compresses word2vec or CSV.
        format: `space`, `text`, `binary`, `csv`, `parquet`, `npz` or `projector`, for an output
            with another suffix.
        run: Write this run alone, rather than all runs (folder) or `space.vectors` (file).
        underscores: Write spaces inside words as underscores, since word2vec files hold none.
        encoding: As for `load`.
        escape: As for `load`.
        force: Replace what is at `output`.
    """
    path = Path(output).expanduser()
    format = format or _FORMATS.get(plain_name(path).suffix.lower() or path.suffix)
    if format is None:
        raise ConnoteError(
            f"{path}: the name does not say what to write. End it with .space, .txt, .vec, .bin, "
            ".csv, .parquet, .npz or .tsv, or pass --format."
        )
    check_choice("format", format, dict.fromkeys(_FORMATS.values()))
    if format in ("parquet", "npz", "projector") and plain_name(path).name != path.name:
        raise ConnoteError(f"{path}: {format} is not compressed further. Leave out {path.suffix}.")
    staged = StagedFolder(path, "space", force=force) if format == "space" else None
    if staged is None:
        OutputGuard([source], force=force).claim(path)
    space = source if isinstance(source, Space) else load(source, encoding=encoding, escape=escape)
    space = one_run(space, run)
    if format in _WRITERS:
        with OutputGuard(force=force) as outputs:
            _WRITERS[format](space, path, outputs)
        return path
    if staged is None:
        with OutputGuard(force=force) as outputs:
            write_word2vec(space, path, outputs, binary=format == "binary", underscores=underscores)
        return path
    if isinstance(source, str | os.PathLike) and (file := existing(source)).is_file():
        space.manifest["inputs"] = [{"name": file.name, "sha256": sha256(file)}]
    with staged:
        save_space(space, staged)
    return path
