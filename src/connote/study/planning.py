"""What a study would do, and roughly what that would take."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from connote.compute.threads import thread_count
from connote.corpus.selection import parse_size
from connote.corpus.store import Corpus
from connote.io.folders import Folder
from connote.io.reading import PathLike, plain_name
from connote.methods.nnse import solver as nnse_solver
from connote.methods.svd import truncated_svd
from connote.space.model import Space
from connote.space.store import open_space
from connote.study import grammar
from connote.study.cache import Cache, Job
from connote.study.corpus_jobs import corpus_job, text_inputs
from connote.study.overrides import Overrides
from connote.study.runner import Prepared
from connote.study.space_jobs import SpaceMaker
from connote.wiki.dump import is_dump
from connote.wiki.sql import is_table

# For one core, from the benchmarks. `_SKIPGRAM` is at 100 dimensions and a window of 9.
_TEXT, _DUMP, _COPY, _SKIPGRAM, _COUNT = 7e6, 0.7e6, 40e6, 2.3e6, 5e6  # words a second
_FLOPS = 2e10
_BASE_MEMORY = 4e8


@dataclass(frozen=True)
class _Size:
    """Words and dimensions, and whether they were `measured`, `estimated` or are `at most` that."""

    words: float
    basis: str
    dims: int = 0
    runs: int = 1

    @property
    def vocabulary(self) -> float:
        """Of a corpus: the words that occur five times, by Heaps's law as Wikipedia obeys it."""
        return min(1.6 * self.words**0.64, self.words / 5)


def _words_in(path: Path) -> float:
    packed = plain_name(path).name != path.name
    if is_table(path):
        return 0
    return path.stat().st_size * (
        (0.25 if packed else 0.07) if is_dump(path) else 0.5 if packed else 0.16
    )


class _Planner:
    def __init__(self, prepared: Prepared, threads: int) -> None:
        self._study, self._absent = prepared.study, prepared.absent
        self._cache = Cache(prepared.folder / "cache", threads=threads, progress=False)
        self._corpora: dict[str, Corpus] = {}
        self._maker = SpaceMaker(self._study, self._corpora, self._cache, prepared.items)
        self._sizes: dict[tuple[str, str], _Size] = {}

    def _stored(self, job: Job | Folder) -> Path | None:
        if isinstance(job, Folder):
            return job.path
        return self._cache.place(job) if self._cache.has(job) else None

    def _ready(self, entry: Any) -> bool:
        made: dict[str, Any] = {"corpora": self._corpora, "spaces": self._maker.spaces}
        return all(name in made[section] for section, name in entry.sources())

    def rows(self) -> Iterator[dict[str, Any]]:
        for name, entry in self._study.corpora.items():
            ready = self._ready(entry)
            path = ready and self._stored(
                corpus_job(self._study, entry, self._corpora, self._cache)
            )
            size, rate = self._corpus(entry)
            if path:
                self._corpora[name] = Corpus.open(path)
                size = _Size(self._corpora[name].size, "measured")
            self._sizes["corpora", name] = size
            cost = size.words / rate, 400 * size.vocabulary, 4.3 * size.words
            yield _row(f"corpus {name}", 1, int(bool(path)), size, *cost)
        for name, entry in self._study.spaces.items():
            if name not in self._absent:
                yield self._space_row(name, entry)

    def _corpus(self, entry: Any) -> tuple[_Size, float]:
        if isinstance(entry, grammar.TextCorpus):
            files = text_inputs(self._study, entry)[0]
            words = sum(_words_in(path) for path in files if path.is_file()) * entry.fraction
            rate = 5e3 if entry.parse else _DUMP if any(map(is_dump, files)) else _TEXT
            return _Size(words, "estimated"), rate
        sources = [self._sizes["corpora", n] for n in getattr(entry, "mix", None) or [entry.source]]
        take = getattr(entry, "take", None)
        if entry.size is not None:
            given = parse_size(entry.size)
            return (
                _Size(given, "estimated") if given else self._sizes["corpora", entry.size]
            ), _COPY
        words = sum(
            s.words * part for s, part in zip(sources, take or [1] * len(sources), strict=True)
        )
        if getattr(entry, "like", None):
            return _Size(min(words / 10, 2e6), "estimated"), 1e5
        sure = take and all(source.basis != "at most" for source in sources)
        return _Size(words, "estimated" if sure else "at most"), _COPY

    def _space_row(self, name: str, entry: Any) -> dict[str, Any]:
        jobs, done = (entry.seeds if isinstance(entry, grammar.SkipGramSpace) else 1), 0
        if self._ready(entry):
            runs = self._maker.runs(entry)
            done = sum(map(self._cache.has, runs))
            if done == len(runs) and (path := self._stored(self._maker.job(entry))):
                self._maker.spaces[name], done = open_space(path), jobs
        text = self._sizes.get(("corpora", getattr(entry, "corpus", "")), _Size(0, "estimated"))
        source = self._sizes.get(("spaces", getattr(entry, "source", "")), _Size(0, "estimated"))
        dims, count, seconds = (
            getattr(entry, "dims", source.dims),
            getattr(entry, "seeds", 1) or source.runs,
            0.0,
        )
        words = min(source.words or text.vocabulary, getattr(entry, "top", None) or 1e18)
        memory = disk = 12.0 * words * dims
        if isinstance(entry, grammar.SkipGramSpace | grammar.AdaptedSpace):
            work = dims / 100 * (0.4 + 0.6 * (entry.window or 9) / 9)
            seconds, disk = (
                count * entry.epochs * text.words * work / _SKIPGRAM,
                (8 * count + 4) * words * dims,
            )
        elif isinstance(entry, grammar.SvdSpace):
            width = max(entry.inner_dims, dims)
            seconds = 2 * text.words / _COUNT + 60 * words * width**2 / _FLOPS
            memory, disk = (
                truncated_svd.memory_needed(int(words), width) + 32 * words * width,
                16 * words * width,
            )
        elif isinstance(entry, grammar.NnseSpace):
            width = 2000 if self._study.spaces[entry.source].method == "svd" else source.dims  # type: ignore[attr-defined]
            seconds = count * 30 * words * dims * (width + 300) / _FLOPS
            memory, disk = (
                nnse_solver.memory_needed(int(words), width, dims) + 4 * words * width,
                count * 400 * words,
            )
        elif isinstance(entry, grammar.TunedSpace):
            seconds, memory = 15 + text.words / _COUNT, 64.0 * words * dims
        elif isinstance(entry, grammar.LdaSpace):
            seconds = entry.passes * text.words * dims / 2e7
        made: Space | None = self._maker.spaces.get(name)
        basis = "at most" if "at most" in (text.basis, source.basis) else "estimated"
        self._sizes["spaces", name] = (
            _Size(len(made), "measured", made.dims, len(made.runs))
            if made
            else _Size(words, basis, dims, count)
        )
        return _row(
            f"space {name}", jobs, done, _Size(text.words or words, basis), seconds, memory, disk
        )


def _row(
    step: str, jobs: int, done: int, size: _Size, seconds: float, memory: float, disk: float
) -> dict[str, Any]:
    left = 1 - done / jobs
    row = {
        "step": step,
        "jobs": jobs,
        "cached": done,
        "words": round(size.words),
        "basis": size.basis,
    }
    costs = {
        "core_minutes": left * seconds / 60,
        "memory_gb": (left > 0) * (_BASE_MEMORY + memory) / 1e9,
    }
    return row | costs | {"disk_gb": left * disk / 1e9}


def plan(
    study: PathLike,
    output: PathLike | None = None,
    *,
    overrides: Overrides = (),
    device: str | None = None,
) -> pd.DataFrame:
    """Check a study, and list its steps without doing any. The arguments are as for `run`.

    Time is on CPU cores, and memory is for one job. Both are good to a factor of about two where
    the `basis` is not `at most`, which it is until a context's size is known.
    """
    return pd.DataFrame(
        _Planner(Prepared(study, output, overrides, device), thread_count(None)).rows()
    )
