"""The jobs that make each kind of space."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from connote.api import pretrained
from connote.api.coding import nnse
from connote.api.factorising import given_words, lda
from connote.api.spaces import convert
from connote.api.training import Training, check_trainable, train
from connote.api.tuning import tune
from connote.compute.progress import Meter
from connote.corpus.store import Corpus
from connote.io.folders import Folder, StagedFolder
from connote.io.reading import files_under, sha256
from connote.methods.nnse import solver as nnse_solver
from connote.methods.settings import SkipGram
from connote.methods.skipgram import trainer as skipgram
from connote.methods.svd import reduction
from connote.methods.tuning import views as tuning
from connote.space.model import Space
from connote.space.store import SpaceWriter, open_space
from connote.study.cache import Cache, Job
from connote.study.grammar import (
    AdaptedSpace,
    ImportedSpace,
    LdaSpace,
    NnseSpace,
    PretrainedSpace,
    SkipGramSpace,
    SvdSpace,
    TunedSpace,
)
from connote.study.spec import Study
from connote.study.svd_jobs import SvdPlan

_IMPORT_REVISION = 1
_OPEN: WeakValueDictionary[tuple[Path, str], Corpus] = WeakValueDictionary()
_OPENING = threading.Lock()


@dataclass
class SpaceMaker:
    """Makes a study's spaces in order. `spaces` holds those that later ones may be made from."""

    study: Study
    corpora: Mapping[str, Corpus]
    cache: Cache
    items: list[str]
    spaces: dict[str, Space] = field(default_factory=dict)

    def start(self) -> None:
        """Check each space against its corpus, then train all skip-gram runs in one pool."""
        jobs: list[Job] = []
        for name, entry in self.study.spaces.items():
            with self.study.at("spaces", name):
                if isinstance(entry, SvdSpace):
                    self._plan(entry)
                jobs += (runs := self.runs(entry))
                if not self.cache.cluster and not all(map(self.cache.has, runs)):
                    assert isinstance(entry, SkipGramSpace)
                    # This compiles the kernel, off the clock.
                    Training(self.corpora[entry.corpus], entry.settings())
        self.cache.complete("Training", jobs)
        svds = [entry for entry in self.study.spaces.values() if isinstance(entry, SvdSpace)]
        self.cache.spread(
            "Counting", (job for e in svds for job in self._plan(e).factor_jobs().values())
        )

    def job(self, entry: Any) -> Job | Folder:
        """The job that makes an entry's space, or the folder of one that is made already."""
        makers: dict[type, Callable[[Any], Job | Folder]] = {
            SkipGramSpace: self._skipgram,
            SvdSpace: self._svd,
            NnseSpace: self._nnse,
            AdaptedSpace: self._adapted,
            TunedSpace: self._tuned,
            PretrainedSpace: self._pretrained,
            LdaSpace: self._lda,
            ImportedSpace: self._imported,
        }
        return makers[type(entry)](entry)

    def runs(self, entry: Any) -> list[Job]:
        """On the CPU, a job for each seed, so that more seeds or a stopped study redo none."""
        if not isinstance(entry, SkipGramSpace) or entry.device != "cpu":
            return []
        corpus, settings = self.corpora[entry.corpus], entry.settings()
        check_trainable(corpus, settings)
        shared = {"skipgram": skipgram.REVISION, "device": "cpu", "input": corpus.text_hash()}
        return [
            Job(
                "space",
                {**shared, **asdict(settings), "seed": seed},
                partial(_train, corpus.path, corpus.text_hash(), settings, seed),
                corpus.size * settings.epochs,
            )
            for seed in range(entry.seed, entry.seed + entry.seeds)
        ]

    def _skipgram(self, entry: SkipGramSpace) -> Job:
        if entry.device != "cpu":
            return self._derived(entry, train, skipgram.REVISION, corpus=self.corpora[entry.corpus])
        runs = [self.cache.place(job) for job in self.runs(entry)]
        identity = {"runs": [[run.name, Folder.open(run, "space").content()] for run in runs]}
        return Job("space", identity, partial(_join, runs))

    def _vocabulary(self, entry: SvdSpace | LdaSpace) -> list[str] | None:
        given = entry.vocabulary
        return given_words(self.study.find_one(given) if isinstance(given, str) else given)

    def _plan(self, entry: SvdSpace) -> SvdPlan:
        corpus, cache = self.corpora[entry.corpus], self.cache
        words = reduction.choose_words(corpus, entry.counting(), self._vocabulary(entry))
        return SvdPlan(
            corpus,
            words,
            entry,
            reduction.plan(corpus, len(words), entry.reduction()),
            cache.threads,
            cache.progress,
        )

    def _svd(self, entry: SvdSpace) -> Job:
        return self._plan(entry).job(Cache(self.cache.path, threads=1, progress=False))

    def _derived(self, entry: Any, function: Any, revision: int, **inputs: Any) -> Job:
        """A space that a function makes from others. `inputs` stand in for the entry's names."""
        options = entry.parameters() | inputs
        identity = {"method": entry.method, "revision": revision}
        identity |= {name: _content(value) for name, value in options.items()}
        options = {k: v.path if isinstance(v, Space) else v for k, v in options.items()}
        work = partial(
            function, threads=self.cache.threads, progress=self.cache.progress, **options
        )
        return Job("space", identity, lambda path, _: work(output=path, force=True))

    def _nnse(self, entry: NnseSpace) -> Job:
        inputs = {
            "space": self.spaces[entry.source],
            "within": entry.within and self.corpora[entry.within],
        }
        return self._derived(entry, nnse, nnse_solver.REVISION, **inputs)

    def _adapted(self, entry: AdaptedSpace) -> Job:
        inputs = {"corpus": self.corpora[entry.corpus], "from_space": self.spaces[entry.source]}
        return self._derived(entry, train, skipgram.REVISION, **inputs)

    def _tuned(self, entry: TunedSpace) -> Job:
        inputs = {"space": self.spaces[entry.source], "corpus": self.corpora[entry.corpus]}
        return self._derived(
            entry, tune, tuning.REVISION, like=self.study.words(entry.like), **inputs
        )

    def _pretrained(self, entry: PretrainedSpace) -> Job:
        words = self.items if entry.items is None else self.study.words(entry.items)
        options: dict[str, Any] = {"model": entry.model, "items": words, "template": entry.template}
        options["revision"] = entry.revision
        identity = {"pretrained": pretrained.REVISION, **options}
        if self.study.has(entry.model):  # a folder, whose content is the model
            options["model"] = str(folder := self.study.find_one(entry.model).absolute())
            identity["model"] = [sha256(file) for file in files_under(folder)]
        work = partial(pretrained.encode, force=True, **options)
        return Job("space", identity, lambda path, _: work(output=path))

    def _lda(self, entry: LdaSpace) -> Job:
        corpus = self.corpora[entry.corpus]
        options = {**entry.parameters(), "vocabulary": self._vocabulary(entry)}
        identity = {"lda": reduction.REVISION, "options": options, "input": corpus.text_hash()}
        work = partial(lda, corpus, progress=self.cache.progress, **options)
        return Job("space", identity, lambda path, _: work(output=path, force=True))

    def _imported(self, entry: ImportedSpace) -> Job | Folder:
        file = self.study.find_one(entry.file).absolute()
        if file.is_dir():
            return Folder.open(file, "space")
        options: dict[str, Any] = {"encoding": entry.encoding, "escape": entry.escape}
        identity = {"import": _IMPORT_REVISION, "options": options, "input": sha256(file)}
        return Job("space", identity, lambda path, _: convert(file, path, force=True, **options))


def _content(value: Any) -> Any:
    """An option as a cache key holds it."""
    if isinstance(value, Space):
        return value.stored_content()
    return value.text_hash() if isinstance(value, Corpus) else value


def _train(
    text: Path, content: str, settings: SkipGram, seed: int, path: Path, meter: Meter
) -> None:
    """Runs in one process share a mapping of the text, since Dask counts each one as memory."""
    with _OPENING:
        if (corpus := _OPEN.get((text, content))) is None:
            corpus = _OPEN[text, content] = Corpus.open(text)
    with StagedFolder(path, "space", force=True) as staged:
        Training(corpus, settings).run(staged, [seed], 1, False, meter)


def _join(runs: list[Path], path: Path, _: Meter) -> None:
    with StagedFolder(path, "space", force=True) as staged:
        writer = SpaceWriter(staged)
        for index, run in enumerate(runs):
            writer.adopt_run(index, open_space(run))
        first = open_space(runs[0])
        writer.finish(first.words, first.counts, first.spelling, first.manifest)
