"""The word vectors of spaCy's en_core_web_lg, kept as a space and read without spaCy.

The package has 684,830 spellings for 342,918 vectors, since `dog`, `Dog` and `DOG` share one. The
space holds each vector once, under its spelling in lower case if there is one. Beside it are the
hashes of all the spellings, in order, so that a word is found without reading the vocabulary.
"""

import importlib.util
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgpack
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from connote.compute.arrays import Floats32
from connote.errors import ConnoteError
from connote.io.downloads import Downloader
from connote.io.folders import Folder, StagedFolder
from connote.io.nesting import parse_json
from connote.io.reading import PathLike
from connote.io.spelling import Spelling
from connote.prediction.sources.source import Source, check_hashes, files_in
from connote.prediction.sources.spacy_keys import SYMBOLS, key_of
from connote.space.store import SpaceWriter

_PACKAGE, _VERSION = "en_core_web_lg", "3.8.0"
_HOME = f"https://github.com/explosion/spacy-models/releases/download/{_PACKAGE}-{_VERSION}"
WHEEL = f"{_PACKAGE}-{_VERSION}-py3-none-any.whl"
WHEEL_SHA256 = "293e9547a655b25499198ab15a525b05b9407a75f10255e405e8c3854329ab63"
HASHES = {
    "vocab/key2row": "c8163b927a234a675074bb38ce62c17a57182998dc83fb9275d35500559a582a",
    "vocab/strings.json": "efd814b36290d2513b683c924571d9e3b25bf6c60bb89c13cb8c3436d2cb6cfa",
    "vocab/vectors": "dd82f972c4fca3d440c505cdd94c88efdded56457cc86851d584b751f7dea673",
}
_MODEL = f"{_PACKAGE}/{_PACKAGE}-*"
_LEVELS = (
    *(f"{above}{_MODEL}" for above in ("", "*/", "[Ll]ib/*/", "lib/*/site-packages/")),
    f"{_PACKAGE}-*",
    "*_*_*-*",  # another of spaCy's models, so that the refusal can name it
    "*_*_*/*_*_*-*",
    "..",
    f"../{_MODEL}",
)


class EnglishVectors:
    """The vectors in a fetched folder. Rows go from common words to rare ones."""

    def __init__(self, folder: PathLike) -> None:
        self._data = Folder.open(folder, "space").data
        self.vectors: Floats32 = np.asarray(np.load(self._data / "run-0" / "vectors.npy", "r"))
        self._keys = np.load(self._data / "keys.npy")
        self._rows = np.load(self._data / "rows.npy")

    def find(self, word: str) -> int | None:
        """The row of a word as it is spelt, or None."""
        key = np.uint64(key_of(word))
        at = int(self._keys.searchsorted(key))
        return int(self._rows[at]) if at < len(self._keys) and self._keys[at] == key else None

    @cached_property
    def words(self) -> list[str]:
        """Each row's commonest spelling: `dog`, but `Paris`."""
        with pq.ParquetFile(self._data / "commonest.parquet") as file:
            return file.read()["word"].to_pylist()


def _installed() -> Path | None:
    """The package's folder, if this Python has it. It is not imported, which would take spaCy."""
    found = importlib.util.find_spec(_PACKAGE)
    return Path(found.origin).parent if found and found.origin else None


def _download(folder: Path, mirror: str | None, downloader: Downloader) -> Path:
    """The package's wheel."""
    url = f"{(mirror or _HOME).rstrip('/')}/{WHEEL}"
    downloader.check_reachable(url)
    return downloader.file(url, folder / WHEEL, ("sha256", WHEEL_SHA256))


def _check_model(meta: Path, place: Path) -> None:
    """Refuse another of spaCy's models, or another version of this one."""
    try:
        about = parse_json(meta.read_bytes())
        found = f"{about['lang']}_{about['name']} {about['version']}"
    except (ValueError, LookupError, TypeError) as error:
        raise ConnoteError(f"{place}: meta.json is damaged. Install {_PACKAGE} again.") from error
    if found != f"{_PACKAGE} {_VERSION}":
        raise ConnoteError(
            f"{place} holds {found}, but predictions are calibrated on the vectors of {_PACKAGE} "
            f"{_VERSION}. Install that, and give its folder."
        )


def _store(place: Path, staged: StagedFolder, origin: Mapping[str, object]) -> None:
    """Convert the package. Its rows are shuffled, but it lists its keys from the commonest."""
    wanted = f"the folder or the wheel of spaCy's {_PACKAGE} {_VERSION}"
    files = files_in(place, ["meta.json", *HASHES], _LEVELS, staged.scratch, wanted)
    _check_model(files["meta.json"], place)
    check_hashes(files, HASHES, place)
    texts = json.loads(files["vocab/strings.json"].read_bytes())
    spelling_of = {key_of(text): text for text in texts} | SYMBOLS
    old_row_of = msgpack.unpackb(files["vocab/key2row"].read_bytes(), strict_map_key=False)
    sharing: dict[int, list[str]] = {}
    for key, old_row in old_row_of.items():
        sharing.setdefault(old_row, []).append(spelling_of[key])
    groups = list(sharing.values())

    keys = np.array([key_of(word) for group in groups for word in group], np.uint64)
    rows = np.repeat(np.arange(len(groups), dtype=np.int32), [len(group) for group in groups])
    order = keys.argsort()
    np.save(staged.data / "keys.npy", keys[order])
    np.save(staged.data / "rows.npy", rows[order])
    commonest = pa.table({"word": [group[0] for group in groups]})
    pq.write_table(commonest, staged.data / "commonest.parquet", use_dictionary=False)

    writer = SpaceWriter(staged)
    writer.add_run(0, None, np.load(files["vocab/vectors"], "r")[list(sharing)])
    words = [next((word for word in group if word == word.lower()), group[0]) for group in groups]
    inputs = [{"name": f"{_PACKAGE} {_VERSION}", "sha256": HASHES["vocab/vectors"]}]
    manifest = {"method": "imported", "inputs": inputs, **origin}
    writer.finish(words, None, Spelling(), manifest)


ENGLISH_VECTORS = Source(
    name="english-vectors",
    title=f"the word vectors of spaCy's {_PACKAGE}",
    citation="Honnibal et al. 2020",
    licence="CC0, in a package under the MIT licence",
    version=_VERSION,
    megabytes=401,
    kind="space",
    installed=_installed,
    download=_download,
    store=_store,
)
