"""Finished steps, kept under a hash of everything that decides their result."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from connote.ground.errors import ConnoteError, counted, warn
from connote.ground.folders import Folder, digest
from connote.ground.progress import Meter, log
from connote.ground.threads import run_all
from connote.ground.writing import whole_file
from connote.study.notes import noting


@dataclass(frozen=True)
class Job:
    """One step. `work` writes a folder of the given kind at the path that it is passed.

    `identity` holds the algorithm's revision, the parameters and the inputs' content, and never a
    path or a time. `words` is how far `work` will advance the meter.
    """

    kind: str
    identity: dict[str, Any]
    work: Callable[[Path, Meter], object]
    words: int = 0


class Cache:
    """A folder of finished steps."""

    def __init__(self, path: Path, *, threads: int, progress: bool) -> None:
        self.threads, self.progress = threads, progress
        self._path = path

    def place(self, job: Job) -> Path:
        """Where a job's result is, or will be."""
        return self._path / f"{digest(job.identity)[:20]}.{job.kind}"

    def has(self, job: Job) -> bool:
        """Whether the result is there and whole."""
        try:
            Folder.open(self.place(job), job.kind)
        except ConnoteError:
            return False
        return True

    def get(self, label: str, job: Job) -> Folder:
        """One job's result, made now if need be. Its warnings are kept, and issued every time."""
        place = self.place(job)
        record = place.with_suffix(".json")
        if not (cached := self.has(job) and record.is_file()):
            notes: list[str] = []
            with noting(notes):
                job.work(place, Meter(label, show=False))
            with whole_file(record, force=True) as file:
                file.write(json.dumps(notes).encode())
        if label:
            log.info("%s: %s", label, "cached" if cached else "made")
        for note in json.loads(record.read_bytes()):
            warn(note)
        return Folder.open(place, job.kind)

    def complete(self, label: str, jobs: Sequence[Job]) -> None:
        """Do the jobs that are not done, side by side, the longest first."""
        distinct = {self.place(job): job for job in jobs}
        missing = [(path, job) for path, job in distinct.items() if not self.has(job)]
        missing.sort(key=lambda entry: -entry[1].words)
        words = sum(job.words for _, job in missing)
        with Meter(label, words, show=self.progress) as meter:
            tasks = [partial(job.work, path, meter) for path, job in missing]
            run_all(tasks, min(self.threads, len(tasks) or 1), meter.stop)
        if missing:
            done, kept = counted(len(missing), "run"), len(distinct) - len(missing)
            log.info("%s: %s in %s; %d cached", label, done, meter.summary(), kept)
        elif distinct:
            log.info("%s: cached", label)
