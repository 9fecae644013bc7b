"""Running a study from its file to its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from connote.analysis.results import Results
from connote.corpus.store import Corpus
from connote.ground.reading import PathLike, existing
from connote.ground.tables import csv_text
from connote.ground.threads import thread_count
from connote.report.page import render
from connote.space.model import Space
from connote.space.store import open_space
from connote.study.cache import Cache
from connote.study.corpus_jobs import make_corpus, text_inputs
from connote.study.grammar import ImportedSpace, Test, TextCorpus
from connote.study.outputs import Outputs, exclusive_outputs, file_names
from connote.study.overrides import Overrides
from connote.study.space_jobs import make_space, train_all
from connote.study.spec import Study, read_study
from connote.study.testing import PreparedTest, prepare_test

REPORT = "report.html"
_TABLES = ("evaluation", "runs", "items", "tests", "notes", "corpora", "spaces")


@dataclass(frozen=True)
class StudyResult:
    """A finished study: its report, and the tables that are in `results` beside it."""

    report: Path
    tables: Mapping[str, pd.DataFrame] = field(repr=False)


def run(
    study: PathLike,
    output: PathLike | None = None,
    *,
    overrides: Overrides = (),
    threads: int | None = None,
    progress: bool = True,
) -> StudyResult:
    """Check a study file, do whatever of it is not cached, and write its tables and report.

    Args:
        study: The TOML file.
        output: The folder, which is also the cache; by default `NAME.study`, here.
        overrides: Dotted keys and their values, as in `{"spaces.*.seeds": 3}`.
        threads: By default, every core that this process may use. Results do not depend on it.
        progress: Show the rate and the time left on stderr.
    """
    spec, cores = read_study(existing(study), overrides), thread_count(threads)
    tests = _prepare(spec)
    folder = Path(output or f"{spec.path.stem}.study").expanduser()
    with exclusive_outputs(folder) as outputs:
        outputs.claim([REPORT, *(f"results/{name}.csv" for name in _TABLES)])
        cache = Cache(folder / "cache", threads=cores, progress=progress)
        corpora = _make_corpora(spec, cache, outputs)
        spaces = _make_spaces(spec, corpora, cache, outputs)
        tables = _tables(spec, corpora, spaces, tests)
        files = render(spec.title, spec.description, tables, spec.text, spec.overrides)
        for name, table in tables.items():
            outputs.write(f"results/{name}.csv", csv_text(table).encode())
        for name, content in files.items():
            outputs.write(name, content)
        outputs.remove_obsolete()
    return StudyResult(folder / REPORT, tables)


def _prepare(study: Study) -> list[PreparedTest]:
    """Find every input, and read the judgments."""
    for name, entry in study.corpora.items():
        with study.at("corpora", name):
            if isinstance(entry, TextCorpus):
                text_inputs(study, entry)
    for name, entry in study.spaces.items():
        with study.at("spaces", name):
            if isinstance(entry, ImportedSpace):
                study.find(entry.file)
    tests = []
    for name, entry in study.tests.items():
        with study.at("tests", name):
            assert isinstance(entry, Test)
            tests.append(prepare_test(study, name, entry))
    return tests


def _make_corpora(study: Study, cache: Cache, outputs: Outputs) -> dict[str, Corpus]:
    corpora: dict[str, Corpus] = {}
    for name, file in file_names(study.corpora).items():
        with study.at("corpora", name):
            made = make_corpus(study, name, study.corpora[name], corpora, cache)
            corpora[name] = Corpus.open(outputs.place(f"corpora/{file}.corpus", made))
    return corpora


def _make_spaces(
    study: Study, corpora: Mapping[str, Corpus], cache: Cache, outputs: Outputs
) -> dict[str, Space]:
    places = {name: f"spaces/{file}.space" for name, file in file_names(study.spaces).items()}
    outputs.claim(places.values())
    train_all(study, corpora, cache)
    spaces: dict[str, Space] = {}
    for name, entry in study.spaces.items():
        with study.at("spaces", name):
            made = make_space(study, name, entry, corpora, cache)
            spaces[name] = open_space(outputs.place(places[name], made))
    return spaces


def _tables(
    study: Study,
    corpora: Mapping[str, Corpus],
    spaces: Mapping[str, Space],
    tests: Sequence[PreparedTest],
) -> dict[str, pd.DataFrame]:
    """The result tables that have any rows."""
    results = Results().extend(test.score(spaces) for test in tests)
    rows = {
        "tests": [
            {"test": part.name, "on": test.entry.on, "items": len(part.ids)}
            | {"pairs": len(part.pairs), "raters": part.ratings.shape[1], "credit": part.credit}
            for test in tests
            for part in test.parts
        ],
        "notes": [{"test": test.name, "note": note} for test in tests for note in test.notes],
        "corpora": [
            {"corpus": name, "documents": len(corpus), "words": corpus.size}
            | {"vocabulary": corpus.manifest["vocabulary"]}
            for name, corpus in corpora.items()
        ],
        "spaces": [
            {"space": name, "method": space.manifest["method"]}
            | {"corpus": getattr(study.spaces[name], "corpus", None), "words": len(space)}
            | {"runs": len(space.runs), "dims": space.dims, **space.manifest.get("parameters", {})}
            for name, space in spaces.items()
        ],
    }
    tables = {"evaluation": results.scores, "runs": results.runs, "items": results.items}
    tables |= {name: pd.DataFrame(entries).convert_dtypes() for name, entries in rows.items()}
    return {name: table for name, table in tables.items() if len(table)}
