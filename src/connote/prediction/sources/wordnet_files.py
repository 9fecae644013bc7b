"""Getting WordNet 3.0's database files.

Princeton's, Debian's and NLTK's copies differ by small repairs, which move some entries. So a
user's copy is checked by its version and its wholeness, and the hash of what was kept is recorded.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from connote.errors import ConnoteError
from connote.io.downloads import Downloader
from connote.io.folders import StagedFolder
from connote.prediction.sources.source import Source, files_in

_VERSION, _HOME = "3.0", "https://wordnetcode.princeton.edu/3.0"
ARCHIVE = "WordNet-3.0.tar.bz2"
ARCHIVE_SHA256 = "6c492d0c7b4a40e7674d088191d3aa11f373bb1da60762e098b8ee2dda96ef22"
DEBIAN = Path("/usr/share/wordnet")
_ENTRIES = {
    "data.noun": 82115, "data.verb": 13767, "data.adj": 18156, "data.adv": 3621,
    "index.noun": 117798, "index.verb": 11529, "index.adj": 21479, "index.adv": 4481,
    "noun.exc": 2054, "verb.exc": 2401, "adj.exc": 1490, "adv.exc": 7, "cntlist.rev": 37387,
}  # fmt: skip
_LEVELS = ("dict", "[Ww]ord[Nn]et*", "[Ww]ord[Nn]et*/dict", "corpora/wordnet")
_ENTRY = re.compile(rb"^\S.*\n", re.MULTILINE)  # the licence's lines start with spaces


def _download(folder: Path, mirror: str | None, downloader: Downloader) -> Path:
    """Princeton's archive."""
    url = f"{(mirror or _HOME).rstrip('/')}/{ARCHIVE}"
    downloader.check_reachable(url)
    return downloader.file(url, folder / ARCHIVE, ("sha256", ARCHIVE_SHA256))


def _check(name: str, content: bytes, place: Path) -> None:
    """Refuse a file of another version, one cut short, or one whose entries have moved."""
    stated = re.search(rb"WordNet (\d[\d.]*) Copyright", content[:4000])
    if stated and stated[1].decode() != _VERSION:
        raise ConnoteError(
            f"{place} holds WordNet {stated[1].decode()}, whose senses are numbered otherwise. "
            f"Give WordNet {_VERSION}."
        )
    starts = [entry.start() for entry in _ENTRY.finditer(content)]
    if len(starts) < _ENTRIES[name]:
        fault = f"has {len(starts):,} entries, where WordNet {_VERSION} has {_ENTRIES[name]:,}"
    elif name.startswith("data.") and not all(content.startswith(b"%08d" % s, s) for s in starts):
        fault = "has been edited, and its entries are not at the places that they state"
    else:
        return
    raise ConnoteError(f"{place}: {name} {fault}. Get WordNet {_VERSION} again.")


def _store(place: Path, staged: StagedFolder, origin: Mapping[str, object]) -> None:
    """Copy the files, with plain line ends, since entries are found by their places in bytes."""
    wanted = f"the folder that holds data.noun and the rest of WordNet {_VERSION}, or its archive"
    for name, file in files_in(place, _ENTRIES, _LEVELS, staged.scratch, wanted).items():
        content = file.read_bytes().replace(b"\r\n", b"\n")
        _check(name, content, place)
        (staged.data / name).write_bytes(content)
    staged.commit(origin)


WORDNET = Source(
    name="wordnet",
    title="WordNet",
    citation="Fellbaum 1998",
    licence="the WordNet 3.0 licence",
    version=_VERSION,
    megabytes=9,
    kind="source",
    installed=lambda: DEBIAN if (DEBIAN / "data.noun").is_file() else None,
    download=_download,
    store=_store,
)
