"""Finished steps, kept under a hash of everything that decides their result."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from connote.compute.progress import Meter, log
from connote.compute.threads import run_all
from connote.errors import ConnoteError, counted, warn
from connote.io.folders import Folder, digest
from connote.io.writing import whole_file
from connote.study.cluster import Cluster
from connote.study.notes import noting


@dataclass(frozen=True)
class Job:
    """One step. `work` writes a folder of the given kind at the path that it is passed.

    `identity` holds the algorithm's revision, the parameters and the inputs' content, and never a
    path or a time. `words` is how far `work` will advance the meter; a job that has them runs on
    one thread. `pieces`, given the same path, do parts of the work ahead of it on other machines.
    """

    kind: str
    identity: dict[str, Any]
    work: Callable[[Path, Meter], object]
    words: int = 0
    pieces: Sequence[Callable[[Path], object]] = ()


def _run(job: Job, place: Path) -> None:
    job.work(place, Meter("", show=False))


def _do(job: Job, place: Path) -> None:
    """Do a job, and keep its warnings beside its result."""
    notes: list[str] = []
    with noting(notes):
        _run(job, place)
    with whole_file(place.with_suffix(".json")) as file:
        file.write(json.dumps(notes).encode())


class Cache:
    """A folder of finished steps, and where new ones are done: here, or on a cluster."""

    def __init__(
        self, path: Path, *, threads: int, progress: bool, cluster: Cluster | None = None
    ) -> None:
        self.threads, self.progress, self.cluster = threads, progress, cluster
        self.path = path.absolute()

    def place(self, job: Job) -> Path:
        """Where a job's result is, or will be."""
        return self.path / f"{digest(job.identity)[:20]}.{job.kind}"

    def has(self, job: Job) -> bool:
        """Whether the result is there and whole."""
        try:
            Folder.open(self.place(job), job.kind)
        except ConnoteError:
            return False
        return True

    def _done(self, job: Job) -> bool:
        return self.has(job) and (bool(job.words) or self.place(job).with_suffix(".json").is_file())

    def get(self, label: str, job: Job | Folder) -> Folder:
        """One job's result, made now if need be. Its warnings are kept, and issued every time."""
        if isinstance(job, Folder):
            return job
        if not (cached := self._done(job)):
            _do(job, self.place(job))
        if label:
            log.info(
                "%s: %s", label, "made" if not cached else "ready" if self.cluster else "cached"
            )
        for note in json.loads(self.place(job).with_suffix(".json").read_bytes()):
            warn(note)
        return Folder.open(self.place(job), job.kind)

    def _missing(self, jobs: Iterable[Job | Folder]) -> list[tuple[Path, Job]]:
        distinct = {self.place(job): job for job in jobs if isinstance(job, Job)}
        missing = [(path, job) for path, job in distinct.items() if not self._done(job)]
        return sorted(missing, key=lambda entry: -entry[1].words)

    def spread(self, label: str, jobs: Iterable[Job | Folder]) -> None:
        """Have a cluster do the jobs that are not done. With none, `get` does them in turn."""
        if self.cluster and (missing := self._missing(jobs)):
            pieces = [(partial(piece, path), True) for path, job in missing for piece in job.pieces]
            self.cluster.run(f"{label}, in pieces", pieces, self.progress)
            tasks = [
                (partial(_run if job.words else _do, job, path), not job.words)
                for path, job in missing
            ]
            self.cluster.run(label, tasks, self.progress)
            log.info("%s: %s on the cluster", label, counted(len(tasks), "job"))

    def complete(self, label: str, jobs: Sequence[Job]) -> None:
        """Do the one-thread jobs that are not done, side by side, the longest first."""
        self.spread(label, jobs)
        missing = self._missing(jobs)
        with Meter(label, sum(job.words for _, job in missing), show=self.progress) as meter:
            tasks = [partial(job.work, path, meter) for path, job in missing]
            run_all(tasks, min(self.threads, len(tasks) or 1), meter.stop)
        if missing:
            kept = len({self.place(job) for job in jobs}) - len(missing)
            log.info(
                "%s: %s in %s; %d cached",
                label,
                counted(len(missing), "run"),
                meter.summary(),
                kept,
            )
        elif jobs and not self.cluster:
            log.info("%s: cached", label)
