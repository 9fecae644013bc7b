"""A folder of outputs. Its manifest lists what connote wrote, which is all it may replace."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from connote.ground.errors import ConnoteError
from connote.ground.folders import MANIFEST, Folder, manifest_bytes, read_manifest
from connote.ground.progress import log
from connote.ground.writing import whole_file


def _is_copy(path: Path, folder: Folder) -> bool:
    try:
        there = Folder.open(path, folder.manifest["kind"]).manifest
    except ConnoteError:
        return False
    return {**there, "data": ""} == {**folder.manifest, "data": ""}


class Outputs:
    """Changes the folder's outputs together, once a run has succeeded."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path, self._kind = path, kind
        manifest = read_manifest(path)
        foreign = manifest["kind"] != kind if manifest else (path / MANIFEST).exists()
        if foreign or path.is_file():
            raise ConnoteError(
                f"{path} holds something other than {kind} output. Choose another folder."
            )
        self._owned: set[str] = set(manifest.get("outputs", ())) if manifest else set()
        self._staged: list[tuple[str, Folder]] = []
        self._staging = path / "cache" / "staged"

    def claim(self, names: Iterable[str]) -> None:
        """Reserve some paths, unless someone else's files are there."""
        new = set(names) - self._owned
        for name in sorted(new):
            if (self.path / name).exists():
                raise ConnoteError(
                    f"{self.path / name} exists and connote did not write it there, so it is "
                    "never replaced. Move it, or choose another folder."
                )
        if new:
            self._record(self._owned | new)

    def stage(self, name: str, folder: Folder) -> Path:
        """Give a stored folder its name, out of sight until the whole study is published."""
        self.claim([name])
        self._staged.append((name, folder))
        folder.copy_to(self._staging / name)
        return self._staging / name

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Put the staged folders and these files in place, and remove the obsolete ones."""
        self.claim(files)
        for name, folder in self._staged:
            if not _is_copy(self.path / name, folder):
                folder.copy_to(self.path / name)
        for name, content in files.items():
            with whole_file(self.path / name, force=True) as file:
                file.write(content)
        written = {*files, *(name for name, _ in self._staged)}
        self._remove(self._owned - written)
        self._record(written)

    def discard_staging(self) -> None:
        """Remove the staged copies. The cache has all that is in them."""
        shutil.rmtree(self._staging, ignore_errors=True)

    def _remove(self, names: set[str]) -> None:
        for name in names:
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

    def _record(self, owned: set[str]) -> None:
        with whole_file(self.path / MANIFEST, force=True) as file:
            file.write(manifest_bytes(self._kind, {"outputs": sorted(owned)}))
        self._owned = set(owned)


@contextmanager
def exclusive_outputs(path: Path, kind: str) -> Iterator[Outputs]:
    """The folder, once no other run is using it."""
    Outputs(path, kind)
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another run that is using %s", path)
        lock.acquire()
    try:
        outputs = Outputs(path, kind)
        try:
            yield outputs
        finally:
            outputs.discard_staging()
    finally:
        lock.release()
