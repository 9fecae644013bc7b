"""Single files that appear whole or not at all."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from connote.ground.errors import ConnoteError
from connote.ground.reading import PathLike, matches


def check_free(output: PathLike, *, force: bool, inputs: Iterable[object] = ()) -> None:
    """Refuse to write a file over a folder or an input, or over another file without `force`."""
    path = Path(output).expanduser()
    for given in inputs if path.is_file() else ():
        found = matches(given) if isinstance(given, str | os.PathLike) else []
        if any(path.samefile(p) or (p.is_dir() and path.parent.samefile(p)) for p in found):
            raise ConnoteError(
                f"{path} is among the inputs, so it is never replaced. Rename the output."
            )
    if path.is_dir():
        raise ConnoteError(f"{path} is a folder. Give the output a file name.")
    if path.exists() and not force:
        raise ConnoteError(f"{path} exists already. Choose another name, or pass --force.")


@contextmanager
def whole_file(path: Path, *, force: bool) -> Iterator[BinaryIO]:
    """A file to write, which takes its name only once it is complete and on disk."""
    check_free(path, force=force)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_free(path, force=force)
        partial.replace(path)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        partial.unlink(missing_ok=True)


def compressing(file: BinaryIO, path: Path) -> Any:
    """A context that writes to a file, compressed as its name says."""
    if (suffix := path.suffix.lower()) in (".zst", ".zip"):
        raise ConnoteError(f"{path}: connote compresses with .gz, .bz2 or .xz. Use one of those.")
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    return openers[suffix](file, "wb") if suffix in openers else nullcontext(file)


def unwritable(path: Path, error: OSError) -> ConnoteError:
    """The message for a full disk, a read-only folder and their like."""
    return ConnoteError(
        f"{path} could not be written: {error.strerror or error}. Anything that was there is "
        "unchanged. Make room, or choose another place."
    )


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each entry, a name that every file system takes and tells from the others."""
    plain = {name: re.sub(r"[^\w.-]+", "-", name).strip("-.")[:100] for name in names}
    times = Counter(text.casefold() for text in plain.values())
    return {
        name: text
        if text and times[text.casefold()] == 1
        else f"{text}-{zlib.crc32(name.encode()):08x}"
        for name, text in plain.items()
    }
