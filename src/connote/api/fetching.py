"""Downloading what a study needs."""

import shutil
import zipfile
import zlib
from pathlib import Path

from connote.api.spaces import convert
from connote.ground.downloads import Downloader
from connote.ground.errors import ConnoteError, suggest
from connote.ground.folders import Draft, read_manifest
from connote.ground.progress import log
from connote.ground.reading import PathLike, cache_folder
from connote.human.datasets import DATASETS, files_of, named

_GLOVE_HOME = "https://nlp.stanford.edu/data"
_GLOVE = {
    "glove": ("glove.42B.300d.zip", "glove.42B.300d.txt"),
    "glove-6b": ("glove.6B.zip", "glove.6B.300d.txt"),
}


def fetch(
    name: str,
    output: PathLike | None = None,
    *,
    mirror: str | None = None,
    progress: bool = True,
) -> Path:
    """Download something once, and return where it is. A download that was stopped resumes.

    Args:
        name: `glove` (42 billion words of Common Crawl), `glove-6b`, or a named data set.
        output: The folder to put vectors in; by default the cache, where studies look too.
        mirror: Another address that has the same files.
        progress: Show the rate and the time left on stderr.
    """
    folder, wanted = Path(output or cache_folder()).expanduser(), name.strip().casefold()
    if wanted in _GLOVE:
        return _glove(wanted, folder, mirror or _GLOVE_HOME, Downloader(progress=progress))
    if not named(name):
        raise ConnoteError(f"There is no {name} to fetch. {suggest(name, [*_GLOVE, *DATASETS])}")
    if output or mirror:
        raise ConnoteError(
            "Data sets go to the cache, from their pinned addresses. Set CONNOTE_CACHE."
        )
    files = [file for member in named(name) for file in files_of(member)]
    return next(home for home in files[0].parents if all(home in f.parents for f in files))


def _glove(name: str, folder: Path, home: str, downloader: Downloader) -> Path:
    """The archive's own checksums vouch for the download, since no hash is published."""
    (archive, member), space = _GLOVE[name], folder / f"{name}.space"
    if read_manifest(space):
        return space
    with Draft(space, "space") as draft:
        zipped = downloader.file(f"{home.rstrip('/')}/{archive}", folder / archive)
        log.info("Converting %s", member)
        try:
            with zipfile.ZipFile(zipped) as opened, (draft.scratch / member).open("wb") as text:
                shutil.copyfileobj(opened.open(member), text)
        except (zipfile.BadZipFile, KeyError, EOFError, zlib.error) as error:
            zipped.unlink()
            raise ConnoteError(f"{archive} arrived damaged ({error}). Fetch it again.") from error
        convert(draft.scratch / member, space)
    zipped.unlink()
    return space
