"""The jobs that make each kind of space."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from connote.api.spaces import convert
from connote.api.training import Training, check_trainable
from connote.corpus.store import Corpus
from connote.ground.folders import Draft, Folder
from connote.ground.progress import Meter
from connote.ground.reading import sha256
from connote.learn import skipgram
from connote.learn.settings import SkipGram
from connote.space.store import SpaceWriter, open_space
from connote.study.cache import Cache, Job
from connote.study.grammar import Entry, ImportedSpace, SkipGramSpace
from connote.study.spec import Study


def _run_jobs(entry: SkipGramSpace, corpora: Mapping[str, Corpus]) -> list[Job]:
    """One job for each seed, so that more seeds, or a study that was stopped, redo none."""
    corpus, settings = corpora[entry.corpus], entry.settings()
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


def train_all(study: Study, corpora: Mapping[str, Corpus], cache: Cache) -> None:
    """Train the runs of every skip-gram space in one pool, which keeps all threads busy."""
    jobs: list[Job] = []
    for name, entry in study.spaces.items():
        if isinstance(entry, SkipGramSpace):
            with study.at("spaces", name):
                runs = _run_jobs(entry, corpora)
            if all(map(cache.has, jobs)) and not all(map(cache.has, runs)):
                Training(corpora[entry.corpus], entry.settings())  # compiles, off the clock
            jobs += runs
    cache.complete("Training", jobs)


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


def make_space(
    study: Study, name: str, entry: Entry, corpora: Mapping[str, Corpus], cache: Cache
) -> Folder:
    """An entry's space, once `train_all` is done."""
    if isinstance(entry, SkipGramSpace):
        runs = [cache.place(job) for job in _run_jobs(entry, corpora)]
        identity = {"runs": [[run.name, Folder.open(run, "space").content()] for run in runs]}
        return cache.get("", Job("space", identity, partial(_join, runs)))
    assert isinstance(entry, ImportedSpace)
    file, options = study.find(entry.file)[0], entry.parameters()
    if file.is_dir():
        return Folder.open(file, "space")
    identity = {"import": 1, "options": options, "input": sha256(file)}  # type: ignore[dict-item]
    job = Job("space", identity, lambda path, _: convert(file, path, force=True, **options))
    return cache.get(f"Space {name}", job)
