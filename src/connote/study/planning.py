"""What a study would do, and roughly what that would take."""

from collections.abc import Iterator
from typing import NamedTuple

from connote.compute.resources import Resources
from connote.corpus.selection import parse_size
from connote.corpus.store import Corpus
from connote.io.folders import Folder
from connote.methods.costs import Size
from connote.methods.method import AnyMethod
from connote.study.cache import Cache
from connote.study.making import Made, jobs_of
from connote.study.matrices.entry import MatrixEntry
from connote.study.prepared import Prepared

_BASE_MEMORY = 4e8


class Step(NamedTuple):
    """A row of the plan. The costs are of the jobs that are not cached."""

    step: str
    jobs: int
    cached: int
    words: int
    basis: str
    core_minutes: float
    memory_gb: float
    disk_gb: float


class Planner:
    """Follows a study through its cache as far as that goes, and by estimates from there."""

    def __init__(self, prepared: Prepared) -> None:
        self._prepared, self._made = prepared, Made()
        self._cache = Cache(prepared.folder / "cache", Resources(progress=False))
        self._sizes: dict[tuple[str, str], Size] = {}

    def steps(self) -> Iterator[Step]:
        """One for each corpus, each space and each matrix."""
        for name, corpus in self._prepared.corpora.items():
            yield self._step("corpora", name, corpus)
        for name, space in self._prepared.spaces.items():
            yield self._step("spaces", name, space)
        for name, matrix in self._prepared.matrices.items():
            with self._prepared.study.at("spaces", name):
                step = self._matrix_step(name, matrix)
            yield step

    def _matrix_step(self, name: str, entry: MatrixEntry) -> Step:
        """One matrix's row. It has a job for each list of stimuli, whose items are its words."""
        tests = self._prepared.tests.values() if entry.follows_tests else ()
        asked = (each for test in tests for each in test.entry.stimuli(test, name).values())
        lists = list(dict.fromkeys(map(tuple, asked))) if entry.follows_tests else [()]
        opened = self._made.opened(entry) if self._made.has_sources(entry) else None
        jobs = [opened.job(stimuli, self._cache) if opened else None for stimuli in lists]
        costs = [entry.cost(stimuli) for stimuli in lists]
        done = [job is not None and self._cache.has(job) for job in jobs]
        left = [cost for cost, has in zip(costs, done, strict=True) if cost.seconds and not has]
        return Step(
            f"matrix {name}",
            len(lists),
            len(lists) - len(left),
            round(sum(cost.made.words for cost in costs)),
            "measured",
            sum(cost.seconds for cost in left) / 60,
            max(((_BASE_MEMORY + cost.memory) / 1e9 for cost in left), default=0.0),
            sum(cost.disk for cost in left) / 1e9,
        )

    def _step(self, section: str, name: str, entry: AnyMethod) -> Step:
        """One entry's row. Its size is kept for the entries that are made from it."""
        with self._prepared.study.at(section, name):
            cost = entry.cost(self._size_of)
            made, cached = self._measured(section, name, entry, cost.made)
        size = self._sizes[section, name] = made or cost.made
        cached = cost.jobs if made else cached
        shown = size if section == "corpora" else cost.made
        left = 1 - cached / cost.jobs
        return Step(
            f"{entry.makes} {name}",
            cost.jobs,
            cached,
            round(cost.words_read or shown.words),
            shown.basis,
            left * cost.seconds / 60,
            (_BASE_MEMORY + cost.memory) / 1e9 if left else 0.0,
            left * cost.disk / 1e9,
        )

    def _size_of(self, value: object, section: str) -> Size:
        """Of the entry that an option names, or of the number of words that it is."""
        return self._sizes.get((section, str(value))) or Size(parse_size(value) or 0)

    def _measured(
        self, section: str, name: str, entry: AnyMethod, estimate: Size
    ) -> tuple[Size | None, int]:
        """An entry's size if it is made already, and how many of its own jobs are done."""
        if not self._made.has_sources(entry):
            return None, 0
        job, parts = jobs_of(self._made.opened(entry), self._cache)
        if not isinstance(job, Folder) and not self._cache.has(job):
            return None, sum(self._cache.has(part) for part in parts if part.words)
        path = job.path if isinstance(job, Folder) else self._cache.place(job)
        made = self._made.add(section, name, path)
        if isinstance(made, Corpus):
            return Size(made.size, "measured"), 0
        return Size(len(made), "measured", made.dims, len(made.runs), estimate.input_columns), 0
