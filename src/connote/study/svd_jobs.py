"""The jobs of an SVD space. Each kind's SVD is a step of its own, which a sweep shares."""

import shutil
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from connote.api.factorising import store_svd
from connote.compute.progress import Meter
from connote.compute.workers import Matrix, workers
from connote.corpus.store import Corpus
from connote.io.folders import StagedFolder, digest
from connote.methods.svd import reduction
from connote.methods.svd.counts import Tally, shards
from connote.methods.svd.truncated_svd import Singular
from connote.study.cache import Cache, Job
from connote.study.grammar import SvdSpace


def _shards_folder(output: Path) -> Path:
    return output.with_name(f".{output.name}.shards")


@dataclass(frozen=True)
class SvdPlan:
    """The words to count, and the `widths` to keep of each kind."""

    corpus: Corpus
    words: Matrix
    entry: SvdSpace
    widths: dict[str, int]
    threads: int
    progress: bool

    def _identity(self) -> dict[str, Any]:
        inputs = {"input": self.corpus.text_hash(), "words": digest(self.words.tolist())}
        device = {} if self.entry.device == "cpu" else {"device": self.entry.device}
        return {"svd": reduction.REVISION, **inputs, **device, **asdict(self.entry.counting())}

    def factor_jobs(self) -> dict[str, Job]:
        """For each kind of count. Its pieces are the shards of the corpus."""
        return {
            kind: Job(
                "factors",
                self._identity() | {"kind": kind, "width": width},
                partial(self._factorise, kind),
                pieces=[partial(self._tally, kind, span) for span in shards(self.corpus)],
            )
            for kind, width in self.widths.items()
        }

    def job(self, cache: Cache) -> Job:
        """The space, from those."""
        identity = self._identity() | asdict(self.entry.reduction()) | {"counts": self.widths}
        return Job("space", identity, partial(self._combine, cache))

    def _tally(self, kind: str, span: tuple[int, int], output: Path) -> None:
        limits = self.entry.window, self.entry.min_count
        tally = Tally(self.corpus, self.words, kind, *limits, _shards_folder(output))
        tally.shard(*span, Meter("", show=False))

    def _factorise(self, kind: str, path: Path, _: Meter) -> None:
        corpus, counting, folder = self.corpus, self.entry.counting(), _shards_folder(path)
        with (
            StagedFolder(path, "factors", force=True) as staged,
            workers(self.threads, self.entry.device) as pool,
        ):
            counts = reduction.count_words(
                corpus, self.words, kind, counting, folder, self.progress
            )
            shutil.rmtree(folder, ignore_errors=True)
            found = reduction.factorise(
                corpus, kind, counts, self.widths[kind], pool, self.progress
            )
            for name, array in vars(found).items():
                np.save(staged.data / f"{name}.npy", array)
            staged.commit({})

    def _combine(self, cache: Cache, path: Path, _: Meter) -> None:
        factors, settings = {}, (self.entry.counting(), self.entry.reduction())
        for kind, job in self.factor_jobs().items():
            data = cache.get("", job).data
            factors[kind] = Singular(np.load(data / "vectors.npy"), np.load(data / "values.npy"))
        with (
            StagedFolder(path, "space", force=True) as staged,
            workers(self.threads, self.entry.device) as pool,
        ):
            store_svd(staged, self.corpus, self.words, factors, *settings, pool)
