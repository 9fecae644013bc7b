"""A study's output folder. Its manifest lists what connote wrote, which is all it may replace."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from connote.ground.errors import ConnoteError
from connote.ground.folders import MANIFEST, Folder, manifest_bytes, read_manifest
from connote.ground.progress import log
from connote.ground.writing import whole_file


class Outputs:
    """Writes into the folder, and at the end removes what an earlier run alone had written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        manifest = read_manifest(path)
        foreign = manifest["kind"] != "study" if manifest else (path / MANIFEST).exists()
        if foreign or path.is_file():
            raise ConnoteError(f"{path} holds something other than a study. Choose another folder.")
        self._owned: set[str] = set(manifest.get("outputs", ())) if manifest else set()
        self._written: set[str] = set()

    def claim(self, names: Iterable[str]) -> None:
        """Reserve some paths, unless someone else's files are there."""
        new = set(names) - self._owned
        for name in sorted(new):
            if (self.path / name).exists():
                raise ConnoteError(
                    f"{self.path / name} exists and was not written by a study, so it is never "
                    "replaced. Move it, or choose another folder with -o."
                )
        if new:
            self._record(self._owned | new)

    def write(self, name: str, content: bytes) -> None:
        """Write a file."""
        self.claim([name])
        self._written.add(name)
        with whole_file(self.path / name, force=True) as file:
            file.write(content)

    def place(self, name: str, folder: Folder) -> Path:
        """Give a stored folder a name here."""
        self.claim([name])
        self._written.add(name)
        try:
            there = Folder.open(self.path / name, folder.manifest["kind"]).manifest
        except ConnoteError:
            there = {}
        if {**there, "data": ""} != {**folder.manifest, "data": ""}:
            folder.copy_to(self.path / name)
        return self.path / name

    def remove_obsolete(self) -> None:
        """Remove what this run did not write."""
        for name in self._owned - self._written:
            path = self.path / name
            if not path.resolve().is_relative_to(self.path.resolve()):
                continue
            if manifest := read_manifest(path):
                (path / MANIFEST).unlink()
                (path / ".lock").unlink(missing_ok=True)
                shutil.rmtree(path / Path(manifest["data"]).name, ignore_errors=True)
                if not any(path.iterdir()):
                    path.rmdir()
            elif path.is_file():
                path.unlink()
        self._record(self._written)

    def _record(self, owned: set[str]) -> None:
        with whole_file(self.path / MANIFEST, force=True) as file:
            file.write(manifest_bytes("study", {"outputs": sorted(owned)}))
        self._owned = set(owned)


@contextmanager
def exclusive_outputs(path: Path) -> Iterator[Outputs]:
    """The folder, once no other run is using it."""
    Outputs(path)
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another run that is using %s", path)
        lock.acquire()
    try:
        yield Outputs(path)
    finally:
        lock.release()
