"""Downloading what a study needs."""

import json
import os
import re
import shutil
import zipfile
import zlib
from pathlib import Path

from connote.api.spaces import convert
from connote.compute.progress import log
from connote.errors import ConnoteError, suggest
from connote.io.downloads import Downloader, NotFoundError
from connote.io.folders import StagedFolder, read_manifest
from connote.io.reading import PathLike, cache_folder
from connote.io.writing import whole_file
from connote.judgments.datasets import DATASETS, files_of, named
from connote.wiki import remote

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
    contact: str | None = None,
    force: bool = False,
    progress: bool = True,
) -> Path:
    """Download something once, and return where it is. A download that was stopped resumes.

    Args:
        name: A wiki, such as `simplewiki` or `enwiki`; `glove` (42 billion words of Common Crawl)
            or `glove-6b`; or a named data set.
        output: The folder to download into; by default in the cache, where studies look too.
        mirror: Another address that has the same files.
        contact: Your e-mail or web address, which Wikimedia asks for; by default `CONNOTE_CONTACT`.
        force: Replace a wiki's dump that is there by the newest.
        progress: Show the rate and the time left on stderr.
    """
    folder, wanted = Path(output or cache_folder()).expanduser(), name.strip().casefold()
    contact = contact or os.environ.get("CONNOTE_CONTACT")
    if mirror is not None and not re.match(r"https?://", mirror):
        raise ConnoteError(f"{mirror} is no web address. Start it with https://.")
    if contact and not (contact.isascii() and contact.isprintable()):
        raise ConnoteError(
            f"The contact {contact!r} must be plain ASCII, such as an e-mail address."
        )
    if wanted in _GLOVE:
        return _glove(wanted, folder, mirror or _GLOVE_HOME, Downloader(progress=progress))
    if remote.WIKI.fullmatch(wanted):
        if not contact and not mirror:
            raise ConnoteError(
                "Wikimedia asks who is downloading. Give your e-mail address with --contact."
            )
        home, downloader = (
            (mirror or remote.HOME).rstrip("/"),
            Downloader(contact, progress=progress),
        )
        return _wiki(wanted, folder if output else folder / wanted, home, downloader, force)
    if not named(name):
        choices = suggest(name, ["simplewiki", "enwiki", *_GLOVE, *DATASETS])
        raise ConnoteError(f"There is no {name} to fetch. {choices}")
    if output or mirror:
        raise ConnoteError(
            "Data sets go to the cache, from their pinned addresses. Set CONNOTE_CACHE."
        )
    files = [file for member in named(name) for file in files_of(member)]
    return next(home for home in files[0].parents if all(home in f.parents for f in files))


def _wiki(wiki: str, folder: Path, home: str, downloader: Downloader, force: bool) -> Path:
    """The folder records which dump it holds, so that a rerun never mixes two dates."""
    record, had = folder / f".{wiki}.json", []
    if record.is_file():
        had = [remote.Remote(path, (*hashed,)) for path, hashed in json.loads(record.read_bytes())]
    files = had if had and not force else remote.newest_dump(downloader, home, wiki)

    def note() -> None:
        with whole_file(record) as out:
            out.write(json.dumps([[file.path, file.checksum] for file in files]).encode())

    # A newer dump is gathered out of sight, so that the old one stays whole until it is replaced.
    into = folder / f".{wiki}.newer" if had and had != files else folder
    if into == folder:
        note()
    for number, file in enumerate(files, 1):
        log.info("%s (%d of %d)", file.name, number, len(files))
        try:
            downloader.file(f"{home}/{file.path}", into / file.name, file.checksum)
        except NotFoundError as error:
            raise ConnoteError(
                f"{error} If that dump has gone, --force takes the newest."
            ) from error
    if into != folder:
        for file in had:
            for name in (file.name, f".{file.name}.partial"):
                (folder / name).unlink(missing_ok=True)
        note()
        for file in files:
            (into / file.name).replace(folder / file.name)
        shutil.rmtree(into)
    return folder


def _glove(name: str, folder: Path, home: str, downloader: Downloader) -> Path:
    """The archive's own checksums vouch for the download, since no hash is published."""
    (archive, member), space = _GLOVE[name], folder / f"{name}.space"
    if read_manifest(space):
        return space
    with StagedFolder(space, "space") as staged:
        zipped = downloader.file(f"{home.rstrip('/')}/{archive}", folder / archive)
        log.info("Converting %s", member)
        try:
            with zipfile.ZipFile(zipped) as opened, (staged.scratch / member).open("wb") as text:
                shutil.copyfileobj(opened.open(member), text)
        except (zipfile.BadZipFile, KeyError, EOFError, zlib.error) as error:
            zipped.unlink()
            raise ConnoteError(f"{archive} arrived damaged ({error}). Fetch it again.") from error
        convert(staged.scratch / member, space)
    zipped.unlink()
    return space
