"""Which format an output's name asks for, and writing a space in it."""

from pathlib import Path

from connote.errors import ConnoteError
from connote.io.outputs import OutputGuard
from connote.io.reading import plain_name
from connote.space.formats.table_writers import write_csv, write_npz, write_parquet, write_projector
from connote.space.formats.word2vec_writer import write_word2vec
from connote.space.model import Space

_BY_SUFFIX = {".space": "space", "": "space", ".txt": "text", ".vec": "text", ".bin": "binary"}
_BY_SUFFIX |= {".csv": "csv", ".parquet": "parquet", ".npz": "npz", ".tsv": "projector"}
_TABLES = {
    "csv": write_csv,
    "parquet": write_parquet,
    "npz": write_npz,
    "projector": write_projector,
}

FORMATS = tuple(dict.fromkeys(_BY_SUFFIX.values()))


def format_of(path: Path, stated: str | None) -> str:
    """The format that was stated, or else the one that the name ends with."""
    format = stated or _BY_SUFFIX.get(plain_name(path).suffix.lower() or path.suffix)
    if format is None:
        raise ConnoteError(
            f"{path}: the name does not say what to write. End it with .space, .txt, .vec, .bin, "
            ".csv, .parquet, .npz or .tsv, or pass `format`."
        )
    if format in ("parquet", "npz", "projector") and plain_name(path).name != path.name:
        raise ConnoteError(f"{path}: {format} is not compressed further. Leave out {path.suffix}.")
    return format


def export(space: Space, path: Path, format: str, outputs: OutputGuard, underscores: bool) -> None:
    """Write a space as another tool's file."""
    if format in _TABLES:
        _TABLES[format](space, path, outputs)
    else:
        write_word2vec(space, path, outputs, binary=format == "binary", underscores=underscores)
