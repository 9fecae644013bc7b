"""What is known of a source, and how its files are found in a folder or an archive."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from connote.errors import ConnoteError, listing
from connote.io.downloads import Downloader
from connote.io.folders import StagedFolder
from connote.io.reading import file_hash

_ZIPS = (".zip", ".whl")
_LARGEST_MEMBER = 1 << 30


@dataclass(frozen=True)
class Source:
    """Something that others published, at one version."""

    name: str
    title: str
    citation: str
    licence: str
    version: str
    megabytes: int
    """The size of the download."""
    kind: str
    """The kind of folder that it is kept as."""
    installed: Callable[[], Path | None]
    """Gives the place where another program may have put it on this machine."""
    download: Callable[[Path, str | None, Downloader], Path]
    """Downloads it into a folder, perhaps from a mirror, and gives a place for `store`."""
    store: Callable[[Path, StagedFolder, Mapping[str, object]], None]
    """Checks a user's folder or an archive, and commits it with the given manifest fields."""


def files_in(
    place: Path, names: Collection[str], levels: Sequence[str], scratch: Path, wanted: str
) -> dict[str, Path]:
    """The named files of an archive, or of the first folder among `levels` that has them all.

    `levels` are globs below the place. `wanted` says what the place should be, for a refusal.
    """
    if place.is_file() and _is_archive(place):
        _unpack(place, names, scratch)
        folders = [scratch]
    else:
        top = place.parent if place.is_file() else place
        folders = [top, *(folder for level in levels for folder in sorted(top.glob(level))[::-1])]
    lacks = {folder: [n for n in names if not (folder / n).is_file()] for folder in folders}
    best = min(lacks, key=lambda folder: len(lacks[folder]))
    if lacks[best]:
        raise ConnoteError(f"{place} has no {listing(lacks[best], 4)}. Give {wanted}.")
    return {name: best / name for name in names}


def check_hashes(files: Mapping[str, Path], hashes: Mapping[str, str], place: object) -> None:
    """Refuse files that are not the published ones."""
    for name, published in hashes.items():
        if file_hash(files[name]) != published:
            raise ConnoteError(
                f"{place}: {name} does not have its published hash, so it is damaged or of "
                "another model. Get it again."
            )


def _is_archive(path: Path) -> bool:
    """Whether a file is a zip, as a wheel is, or a tar."""
    return path.suffix.lower() in (*_ZIPS, ".tar", ".gz", ".tgz", ".bz2", ".xz")


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Each file in an archive: its name, its size and its content."""
    if archive.suffix.lower() in _ZIPS:
        with zipfile.ZipFile(archive) as zipped:
            yield from ((f.filename, f.file_size, zipped.open(f)) for f in zipped.infolist())
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, member.size, content


def _unpack(archive: Path, names: Collection[str], folder: Path) -> None:
    """Take out the members whose paths end in these names, and keep them under the names alone."""
    try:
        for path, size, content in _members(archive):
            name = next((name for name in names if PurePosixPath(path).match(name)), None)
            if name and size <= _LARGEST_MEMBER:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 20)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise ConnoteError(f"{archive} is a damaged archive ({cause}). Get it again.") from error
