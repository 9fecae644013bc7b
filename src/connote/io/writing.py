"""Single files that appear whole or not at all."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from connote.errors import ConnoteError

_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A working file of connote's own, which takes its name once it is complete and on disk.

    What a user asks for is written through an `OutputGuard` instead.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        partial.unlink(missing_ok=True)


def link_or_copy(source: Path, path: Path) -> None:
    """Give a file that never changes a second name, or copy it where there are no hard links."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, path)
    except OSError:
        shutil.copyfile(source, path)


def compressing(file: BinaryIO, path: Path) -> AbstractContextManager[BinaryIO]:
    """A context that writes to a file, compressed as its name says."""
    if (suffix := path.suffix.lower()) in (".zst", ".zip"):
        raise ConnoteError(f"{path}: connote compresses with .gz, .bz2 or .xz. Use one of those.")
    opener = cast(Callable[[BinaryIO, str], BinaryIO] | None, _OPENERS.get(suffix))
    return opener(file, "wb") if opener else nullcontext(file)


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
