"""The jobs that make each kind of space."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from connote.api import pretrained
from connote.api.coding import nnse
from connote.api.factorising import given_words, lda, store_svd
from connote.api.spaces import convert
from connote.api.training import Training, check_trainable, train
from connote.api.tuning import tune
from connote.corpus.store import Corpus
from connote.ground.folders import Draft, Folder, digest
from connote.ground.progress import Meter
from connote.ground.reading import files_under, sha256
from connote.ground.workers import workers
from connote.learn import nnse_solver, reduction, skipgram, tuning
from connote.learn.settings import SkipGram
from connote.learn.truncated_svd import Singular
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

_IMPORT_REVISION = 1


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
                elif isinstance(entry, SkipGramSpace):
                    runs = self._runs(entry)
                    if not all(map(self.cache.has, runs)):  # compile, off the clock
                        Training(self.corpora[entry.corpus], entry.settings())
                    jobs += runs
        self.cache.complete("Training", jobs)

    def make(self, name: str) -> Folder:
        """One entry's space."""
        makers: dict[type, Callable[[str, Any], Folder]] = {
            SkipGramSpace: self._skipgram,
            SvdSpace: self._svd,
            NnseSpace: self._nnse,
            AdaptedSpace: self._adapted,
            TunedSpace: self._tuned,
            PretrainedSpace: self._pretrained,
            LdaSpace: self._lda,
            ImportedSpace: self._imported,
        }
        entry = self.study.spaces[name]
        return makers[type(entry)](f"Space {name}", entry)

    def _runs(self, entry: SkipGramSpace) -> list[Job]:
        """One job for each seed, so that more seeds, or a study that was stopped, redo none."""
        corpus, settings = self.corpora[entry.corpus], entry.settings()
        check_trainable(corpus, settings)
        shared = {"skipgram": skipgram.REVISION, "device": "cpu", "input": corpus.text_hash()}
        return [
            Job(
                "space",
                {**shared, **asdict(settings), "seed": seed},
                partial(_train, corpus.path, settings, seed),
                corpus.size * settings.epochs,
            )
            for seed in range(entry.seed, entry.seed + entry.seeds)
        ]

    def _skipgram(self, _: str, entry: SkipGramSpace) -> Folder:
        runs = [self.cache.place(job) for job in self._runs(entry)]
        identity = {"runs": [[run.name, Folder.open(run, "space").content()] for run in runs]}
        return self.cache.get("", Job("space", identity, partial(_join, runs)))

    def _vocabulary(self, entry: SvdSpace | LdaSpace) -> list[str] | None:
        given = entry.vocabulary
        return given_words(self.study.find_one(given) if isinstance(given, str) else given)

    def _plan(self, entry: SvdSpace) -> tuple[Any, dict[str, int]]:
        corpus = self.corpora[entry.corpus]
        words = reduction.choose_words(corpus, entry.counting(), self._vocabulary(entry))
        return words, reduction.plan(corpus, len(words), entry.reduction())

    def _svd(self, label: str, entry: SvdSpace) -> Folder:
        """Each kind's SVD is a step of its own, which a sweep over `dims` shares."""
        corpus, counting, cache = self.corpora[entry.corpus], entry.counting(), self.cache
        words, widths = self._plan(entry)
        shared = {
            "svd": reduction.REVISION,
            "input": corpus.text_hash(),
            "words": digest(words.tolist()),
        }

        def factorise(kind: str, path: Path, _: Meter) -> None:
            with Draft(path, "factors", force=True) as draft, workers(cache.threads) as pool:
                counts = reduction.count_words(
                    corpus, words, kind, counting, draft.scratch, cache.progress
                )
                found = reduction.factorise(
                    corpus, kind, counts, widths[kind], pool, cache.progress
                )
                for name, array in vars(found).items():
                    np.save(draft.data / f"{name}.npy", array)
                draft.commit({})

        def combine(path: Path, _: Meter) -> None:
            factors = {}
            for kind, width in widths.items():
                identity = {**shared, **asdict(counting), "kind": kind, "width": width}
                data = cache.get("", Job("factors", identity, partial(factorise, kind))).data
                factors[kind] = Singular(
                    np.load(data / "vectors.npy"), np.load(data / "values.npy")
                )
            with Draft(path, "space", force=True) as draft, workers(cache.threads) as pool:
                store_svd(draft, corpus, words, factors, counting, entry.reduction(), pool)

        identity = {**shared, **asdict(counting), **asdict(entry.reduction()), "counts": widths}
        return cache.get(label, Job("space", identity, combine))

    def _derived(
        self, label: str, entry: Any, function: Any, revision: int, **inputs: Any
    ) -> Folder:
        """A space that a function makes from others. `inputs` stand in for the entry's names."""
        options = entry.parameters() | inputs
        identity = {"method": function.__name__, "revision": revision}
        identity |= {name: _content(value) for name, value in options.items()}
        work = partial(
            function, threads=self.cache.threads, progress=self.cache.progress, **options
        )
        return self.cache.get(
            label, Job("space", identity, lambda path, _: work(output=path, force=True))
        )

    def _nnse(self, label: str, entry: NnseSpace) -> Folder:
        within = entry.within and self.corpora[entry.within]
        return self._derived(
            label, entry, nnse, nnse_solver.REVISION, space=self.spaces[entry.source], within=within
        )

    def _adapted(self, label: str, entry: AdaptedSpace) -> Folder:
        inputs = {"corpus": self.corpora[entry.corpus], "from_space": self.spaces[entry.source]}
        return self._derived(label, entry, train, skipgram.REVISION, **inputs)

    def _tuned(self, label: str, entry: TunedSpace) -> Folder:
        inputs = {"space": self.spaces[entry.source], "corpus": self.corpora[entry.corpus]}
        return self._derived(
            label, entry, tune, tuning.REVISION, like=self.study.words(entry.like), **inputs
        )

    def _pretrained(self, label: str, entry: PretrainedSpace) -> Folder:
        words = self.items if entry.items is None else self.study.words(entry.items)
        options = {
            "model": entry.model,
            "items": words,
            "template": entry.template,
            "revision": entry.revision,
        }
        if self.study.has(entry.model):  # a folder, whose content is the model
            options["model"] = str(folder := self.study.find_one(entry.model))
            identity = {**options, "model": [sha256(file) for file in files_under(folder)]}
        else:
            identity = options
        work = partial(pretrained.encode, force=True, **options)  # type: ignore[arg-type]
        job = Job(
            "space",
            {"pretrained": pretrained.REVISION, **identity},
            lambda path, _: work(output=path),
        )
        return self.cache.get(label, job)

    def _lda(self, label: str, entry: LdaSpace) -> Folder:
        corpus = self.corpora[entry.corpus]
        options = {**entry.parameters(), "vocabulary": self._vocabulary(entry)}
        identity = {"lda": reduction.REVISION, "options": options, "input": corpus.text_hash()}
        work = partial(lda, corpus, progress=self.cache.progress, **options)
        return self.cache.get(
            label, Job("space", identity, lambda path, _: work(output=path, force=True))
        )

    def _imported(self, label: str, entry: ImportedSpace) -> Folder:
        file = self.study.find_one(entry.file)
        if file.is_dir():
            return Folder.open(file, "space")
        options: dict[str, Any] = {"encoding": entry.encoding, "escape": entry.escape}
        identity = {"import": _IMPORT_REVISION, "options": options, "input": sha256(file)}
        job = Job("space", identity, lambda path, _: convert(file, path, force=True, **options))
        return self.cache.get(label, job)


def _content(value: Any) -> Any:
    """An option as a cache key holds it."""
    if isinstance(value, Space):
        return value.stored_content()
    return value.text_hash() if isinstance(value, Corpus) else value


def _train(corpus: Path, settings: SkipGram, seed: int, path: Path, meter: Meter) -> None:
    with Draft(path, "space", force=True) as draft:
        Training(Corpus.open(corpus), settings).run(draft, [seed], 1, False, meter)


def _join(runs: list[Path], path: Path, _: Meter) -> None:
    with Draft(path, "space", force=True) as draft:
        writer = SpaceWriter(draft)
        for index, run in enumerate(runs):
            writer.adopt_run(index, open_space(run))
        first = open_space(runs[0])
        writer.finish(first.words, first.counts, first.spelling, first.manifest)
