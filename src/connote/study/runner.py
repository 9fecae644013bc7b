"""Running a study from its file to its report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from connote.compute.gpu import DEVICES, Gpu
from connote.compute.threads import thread_count
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, check_choice, listing, warn
from connote.evaluation.results import Results
from connote.io.folders import Folder
from connote.io.notebook import card, scores_html
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing
from connote.io.results_folder import ResultsFolder
from connote.io.tables import csv_text
from connote.io.writing import file_names
from connote.judgments.features import METHODS
from connote.report.page import render
from connote.space.model import Space
from connote.space.store import open_space
from connote.study.cache import Cache, Job
from connote.study.cluster import connect
from connote.study.corpus_jobs import corpus_job, text_inputs
from connote.study.describing import describe
from connote.study.entry import Entry
from connote.study.exploring import explored
from connote.study.grammar import (
    ImportedSpace,
    PretrainedSpace,
    TextCorpus,
)
from connote.study.notes import noting
from connote.study.overrides import Overrides
from connote.study.space_jobs import SpaceMaker
from connote.study.spec import Study, read_study
from connote.study.testing import PreparedTest, prepare_test

REPORT = "report.html"
_TABLES = ("evaluation", "runs", "items", "tests", "notes", "corpora", "spaces")


@dataclass(frozen=True)
class StudyResult:
    """A finished study: its report, and the tables that are in `results` beside it."""

    report: Path
    tables: Mapping[str, pd.DataFrame] = field(repr=False)

    def _repr_html_(self) -> str:
        facts = {"report": self.report, "tables": listing(self.tables, 30)}
        scores = self.tables.get("evaluation")
        return card("Study", facts) + ("" if scores is None else scores_html(scores))


class Prepared:
    """A study whose file, inputs and judgments have been checked, before any work."""

    def __init__(
        self, study: PathLike, output: PathLike | None, overrides: Overrides, device: str | None
    ) -> None:
        self.study = spec = read_study(existing(study), overrides)
        if device is not None:
            check_choice("device", device, DEVICES)
            for name, space in spec.spaces.items():
                if hasattr(space, "device"):
                    spec.spaces[name] = space.model_copy(update={"device": device})
        self.folder = Path(output or f"{spec.path.stem}.study").expanduser()
        self.absent = _find_inputs(spec, self.folder)
        self.tests: list[PreparedTest] = []
        for name, entry in spec.tests.items():
            with spec.at("tests", name):
                self.tests.append(prepare_test(spec, name, entry, {t.name: t for t in self.tests}))
        words = [words for test in self.tests for words in test.labels().values()]
        features = (feature for test in self.tests for feature in test.setup.features)
        words += [list(end) for f in features for method in METHODS for end in f.ends(method)]
        self.items = sorted({word for some in words for word in some})


def run(
    study: PathLike,
    output: PathLike | None = None,
    *,
    overrides: Overrides = (),
    threads: int | None = None,
    device: str | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> StudyResult:
    """Check a study file, do whatever of it is not cached, and write its tables and report.

    Args:
        study: The TOML file.
        output: The folder, which is also the cache; by default `NAME.study`, here.
        overrides: Dotted keys and their values, as in `{"spaces.*.seeds": 3}`.
        threads: By default, every core that this process may use. Results do not depend on it.
        device: `cpu` or `cuda`, for every space that can be made on either.
        scheduler: The address of a Dask scheduler whose workers share the inputs and `output`.
        progress: Show the rate and the time left on stderr.
    """
    prepared, cores = Prepared(study, output, overrides, device), thread_count(threads)
    spec, folder, tests, absent = prepared.study, prepared.folder, prepared.tests, prepared.absent
    if not scheduler and any(getattr(e, "device", "") == "cuda" for e in spec.spaces.values()):
        Gpu()  # to fail now if there is none
    notes = list(absent.values())
    with (
        connect(scheduler, folder.absolute()) as cluster,
        OutputGuard(force=True) as guard,
    ):
        outputs = ResultsFolder(guard, folder.absolute(), "study")
        outputs.lock()
        outputs.mark()
        outputs.claim([REPORT, *(f"results/{name}.csv" for name in _TABLES)])
        cache = making = Cache(folder / "cache", threads=cores, progress=progress)
        if cluster:
            making = Cache(cache.path, threads=cluster.threads, progress=progress, cluster=cluster)
        with noting(notes):
            corpora = _make_corpora(spec, making, outputs)
            spaces = _make_spaces(
                SpaceMaker(spec, corpora, making, prepared.items), absent, outputs
            )
        results = Results()
        for test in tests:
            with spec.at("tests", test.name):
                results.extend([test.score(corpora, spaces, cache, results)])
        tables = results.tables() | describe(spec, corpora, spaces, tests, notes)
        files = {f"results/{name}.csv": csv_text(table).encode() for name, table in tables.items()}
        outputs.write(
            files
            | render(
                spec.title,
                spec.description,
                tables,
                spec.text,
                spec.overrides,
                explored(spec, spaces, tests, cache),
            )
        )
    for note in tables["notes"]["note"].unique() if "notes" in tables else ():
        warn(note)
    return StudyResult(folder / REPORT, tables)


def _find_inputs(study: Study, folder: Path) -> dict[str, str]:
    """Check that every file is there. Returns the optional spaces that are not, each with why."""
    absent: dict[str, str] = {}
    for section, entries in (("corpora", study.corpora), ("spaces", study.spaces)):
        for name, entry in entries.items():
            with study.at(section, name):
                paths = text_inputs(study, entry)[0] if isinstance(entry, TextCorpus) else []
                if section == "spaces" and (source := getattr(entry, "source", None)) in absent:
                    absent[name] = f"The space {name} is left out, with {source}."
                if words := getattr(entry, "like", None):
                    study.words(words)
                if isinstance(entry, PretrainedSpace) and not find_spec("sentence_transformers"):
                    absent[name] = f"The optional space {name} needs the pretrained extra."
                    if not entry.optional:
                        raise ConnoteError(
                            'Install the pretrained extra: pip install ".[pretrained]"'
                        )
                for pattern in entry.patterns():
                    if (
                        isinstance(entry, ImportedSpace)
                        and entry.optional
                        and not study.has(pattern)
                    ):
                        absent[name] = (
                            f"The optional space {name} is left out: there is no {pattern}."
                        )
                    else:
                        paths.append(study.find_one(pattern))
                for path in paths:
                    if path.is_dir() and path.resolve().parent in [
                        folder.resolve() / kind for kind in ("corpora", "spaces")
                    ]:
                        raise ConnoteError(
                            f"{path} is among this study's outputs, which it replaces. Copy it "
                            "elsewhere, or choose another folder with -o."
                        )
    return absent


def _make(
    study: Study,
    section: str,
    entries: Mapping[str, Entry],
    job: Callable[[Entry], Job | Folder],
    cache: Cache,
) -> Iterator[tuple[str, Folder]]:
    """Each entry's folder, in waves of those whose sources the caller has taken."""
    waiting, noun = dict(entries), {"corpora": "Corpus", "spaces": "Space"}[section]
    while waiting:
        jobs = {}
        for name, entry in waiting.items():
            if not any(kind == section and other in waiting for kind, other in entry.sources()):
                with study.at(section, name):
                    jobs[name] = job(entry)
        with study.at(section, listing(jobs, 4)):
            cache.spread(section.title(), jobs.values())
        for name in jobs:
            with study.at(section, name):
                yield name, cache.get(f"{noun} {name}", jobs[name])
            del waiting[name]


def _make_corpora(study: Study, cache: Cache, outputs: ResultsFolder) -> dict[str, Corpus]:
    corpora: dict[str, Corpus] = {}
    files, job = file_names(study.corpora), partial(corpus_job, study, made=corpora, cache=cache)
    for name, made in _make(study, "corpora", study.corpora, job, cache):
        corpora[name] = Corpus.open(outputs.add_folder(f"corpora/{files[name]}.corpus", made))
    return {name: corpora[name] for name in study.corpora}


def _make_spaces(
    maker: SpaceMaker, absent: Mapping[str, str], outputs: ResultsFolder
) -> dict[str, Space]:
    study, names = maker.study, file_names(maker.study.spaces)
    places = {name: f"spaces/{file}.space" for name, file in names.items() if name not in absent}
    outputs.claim(places.values())
    maker.start()
    entries = {name: study.spaces[name] for name in places}
    for name, made in _make(study, "spaces", entries, maker.job, maker.cache):
        maker.spaces[name] = open_space(outputs.add_folder(places[name], made))
    return {name: maker.spaces[name] for name in places}
