"""Finding users' files and opening them, whatever their compression and encoding."""

import bz2
import codecs
import glob
import gzip
import hashlib
import io
import lzma
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from connote.errors import ConnoteError, listing, nearest

PathLike = str | os.PathLike[str]

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_MOST_BYTES = 1 << 30
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def data_folder() -> Path | None:
    """The folder that `CONNOTE_DATA` names."""
    name = os.environ.get("CONNOTE_DATA")
    return Path(name).expanduser() if name else None


def cache_folder() -> Path:
    """Where downloads are kept."""
    import pooch

    return Path(os.environ.get("CONNOTE_CACHE") or pooch.os_cache("connote")).expanduser()


def existing(path: PathLike) -> Path:
    """The path, or an error that offers the nearest names beside it."""
    found = Path(path).expanduser()
    if found.exists():
        return found
    beside = sorted(p.name for p in found.parent.iterdir()) if found.parent.is_dir() else []
    visible = (name for name in beside if not name.startswith("."))
    advice = nearest(found.name, visible) or "Check the path."
    raise ConnoteError(f"{path}: no such file or folder. {advice}")


def matches(pattern: PathLike, base: Path | None = None) -> list[Path]:
    """The path itself if it exists, else what it matches as a glob, in a fixed order."""
    base, given = base or Path(), Path(pattern).expanduser()
    if (base / given).exists():
        return [base / given]
    found = glob.glob(str(given), root_dir=base, recursive=True)  # noqa: PTH207
    return [base / name for name in sorted(found)]


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, in a fixed order, less hidden ones and editors' leavings."""
    found: list[Path] = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.startswith((".", "~$", "__MACOSX")) and not path.name.endswith("~"):
            found += files_under(path) if path.is_dir() else [path]
    return found


def is_notice(path: Path) -> bool:
    """Whether a file in a folder of data is about the data."""
    return path.stem.casefold() in ("readme", "license", "licence")


def plain_name(path: Path) -> Path:
    """The name less a compression suffix: `a.csv` for `a.csv.gz`."""
    return Path(path.stem if path.suffix.lower() in _COMPRESSED_SUFFIXES else path.name)


def sha256(path: Path) -> str:
    """The hash of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def open_bytes(
    path: Path, advance: Callable[[int], None] | None = None
) -> Iterator["io.BufferedReader[Any]"]:
    """A file's content, decompressed if its first bytes say so. `advance` is told of bytes read."""
    if path.is_dir():
        raise ConnoteError(f"{path} is a folder, where a file is needed. Name a file inside it.")
    with io.BufferedReader(_Counted(path, advance) if advance else io.FileIO(path), 1 << 20) as raw:
        head = raw.peek(10)[:10]
        opener = next((f for magic, f in _COMPRESSIONS.items() if re.match(magic, head)), None)
        if head.startswith(_ZSTANDARD):
            import pyarrow as pa

            opener = lambda file: pa.CompressedInputStream(file, "zstd")  # noqa: E731
        if head.startswith(b"PK\x03\x04") and path.is_file():
            opener = lambda file: _only_member(file, path)  # noqa: E731
        if opener is None:
            yield raw
            return
        with opener(raw) as unpacked:
            yield io.BufferedReader(_Unpacked(unpacked, path), 1 << 20)


def archive_names(path: Path) -> list[str]:
    """What a zip archive holds; nothing, for any other file or a damaged one."""
    with (
        suppress(zipfile.BadZipFile, ValueError, OSError, NotImplementedError, struct.error),
        zipfile.ZipFile(path) as archive,
    ):
        return archive.namelist()
    return []


def _only_member(file: Any, path: Path) -> Any:
    """The one file in a zip archive, less notices and what macOS adds."""
    try:
        archive = zipfile.ZipFile(file)
        names = [
            name for name in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX)|/$", name)
        ]
        if len(names := [name for name in names if not is_notice(Path(name))]) == 1:
            return archive.open(names[0])
    except (zipfile.BadZipFile, RuntimeError, ValueError, OSError, struct.error) as error:
        raise ConnoteError(
            f"{path}: the archive is cut short, damaged or locked ({error}). Copy it again."
        ) from error
    raise ConnoteError(
        f"{path} holds {len(names)} files ({listing(names, 5)}). Unzip it, and name what you need."
    )


class _Counted(io.FileIO):
    def __init__(self, path: Path, advance: Callable[[int], None]) -> None:
        super().__init__(path)
        self._advance = advance

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._advance(count)
        return count


class _Unpacked(io.RawIOBase):
    """A decompressing stream whose faults name the file."""

    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._path, self._done = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto(buffer)
        except (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
            raise ConnoteError(
                f"{self._path}: the compressed file is cut short or damaged, past byte "
                f"{self._done:,} of its content ({error}). Download or copy it again."
            ) from error
        self._done += count
        return count


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of unmarked UTF-16, reveal."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:400:2], head[1:400:2]
    if odd and not even.count(0) and odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    if odd and not odd.count(0) and even.count(0) > len(even) / 2:
        return "utf-16-be"
    return None


def check_encoding(encoding: str) -> str:
    """Refuse a name that is no text encoding."""
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise ConnoteError(
            f"Unknown encoding {encoding!r}. Common ones are utf-8, cp1252, latin-1 and utf-16."
        ) from None


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """A file as text with plain line ends: as its mark says, else in `encoding`, else UTF-8."""
    with open_bytes(path) as file:
        chosen = marked_encoding(file.peek(400)) or check_encoding(encoding or "utf-8")
        try:
            yield io.TextIOWrapper(file, encoding=chosen)
        except UnicodeError as error:
            raise ConnoteError(
                f"{path}, line {_first_undecodable_line(path, chosen):,}: this is not "
                f"{chosen.removesuffix('-sig')} text. Name its encoding, as in --encoding cp1252."
            ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """A small file's text: as its mark says, else in `encoding`, else UTF-8 or Windows Latin."""
    with open_bytes(path) as file:
        content = b"".join(islice(iter(lambda: file.read(1 << 20), b""), (_MOST_BYTES >> 20) + 1))
    if len(content) > _MOST_BYTES:
        raise ConnoteError(
            f"{path} holds over 1 GB, too much for a table. Check that it is the file you meant."
        )
    if encoding:
        with open_text(path, encoding) as text:
            return text.read()
    marked = marked_encoding(content[:400])
    if not marked and (b"\0" in content or content.startswith(b"PK\x03\x04")):
        raise ConnoteError(f"{path} is not a text file. Save it as CSV.")
    for candidate in [marked] if marked else ["utf-8", "cp1252", "latin-1"]:
        with suppress(UnicodeError):
            return content.decode(candidate).replace("\r\n", "\n").replace("\r", "\n")
    raise ConnoteError(f"{path} is marked as {marked} but is not. Save it again as UTF-8.")


def _first_undecodable_line(path: Path, encoding: str) -> int:
    number = 1
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding=encoding, errors="replace")
        while piece := text.read(1 << 20):
            before, fault, _ = piece.partition("\ufffd")
            number += before.count("\n")
            if fault:
                break
    return number
