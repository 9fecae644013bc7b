"""A study's tests: read before any work starts, and scored after it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from connote.compute.progress import Meter
from connote.compute.resources import Resources
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, check_choice, warn
from connote.evaluation.interaction import interaction
from connote.evaluation.options import BUILT_IN_COVARIATES, Setup
from connote.evaluation.results import Results, Row
from connote.evaluation.runner import LoadedTest, describe_test, read_tests
from connote.evaluation.selection import select
from connote.evaluation.tasks.interpretability import InterpretabilityTask, Judges, examples
from connote.evaluation.tasks.intrusion import score_votes
from connote.evaluation.tasks.regression.scores import RegressionTask
from connote.io.folders import StagedFolder
from connote.io.writing import file_names
from connote.judgments.features import BUILT_IN
from connote.judgments.intrusion_answers import read_answers, read_sets
from connote.judgments.kinds import Judgments
from connote.judgments.loading import means_dataset, unknown_name
from connote.space.matching import relabel
from connote.space.model import Space
from connote.study.cache import Cache, Job
from connote.study.entry import Entry
from connote.study.grammar_of_tests import (
    InteractionTest,
    InterpretabilityTest,
    JudgmentTest,
    TestEntry,
)
from connote.study.notes import noting
from connote.study.spec import Study

Data = TypeVar("Data")


@dataclass
class PreparedTest:
    """An entry of [tests] with its files read. It has a part for each set of judgments."""

    name: str
    entry: TestEntry
    parts: list[LoadedTest[Judgments]] = field(default_factory=list)
    crossed: list["PreparedTest"] = field(default_factory=list)
    settings: Mapping[str, Hashable] = field(default_factory=dict)
    votes: Results = field(default_factory=Results)
    notes: list[str] = field(default_factory=list)

    @property
    def setup(self) -> Setup:
        """How its parts are scored."""
        return self.parts[0].setup if self.parts else Setup()

    def labels(self) -> dict[str, list[str]]:
        """The distinct words that stand for each part's items."""
        tests = (part.data for part in self.parts if part.data.ids)
        words = {test.name: relabel(test.ids, test.labels, self.setup.items) for test in tests}
        return {name: [*filter(None, dict.fromkeys(some))] for name, some in words.items()}

    def describe(self) -> list[Row]:
        """A row for each part."""
        entry = self.entry
        shared = {"entry": self.name, "caption": entry.caption, "section": entry.section}
        if not isinstance(entry, JudgmentTest):
            kind = "interaction" if self.crossed else InterpretabilityTask.name
            return [{"test": self.name, **shared, "kind": kind, "metric": "", "credit": ""}]
        return [{"test": part.data.name, **shared, **describe_test(part)} for part in self.parts]

    def score(
        self,
        corpora: Mapping[str, Corpus],
        spaces: Mapping[str, Space],
        cache: Cache,
        earlier: Results,
    ) -> Results:
        """Score the test's spaces, or take their scores from the cache."""
        entry = self.entry
        chosen = {name: spaces[name] for name in entry.spaces if name in spaces}
        if not chosen and not self.crossed:
            raise ConnoteError("None of its spaces is present. Provide one, or remove the test.")
        if isinstance(entry, JudgmentTest):
            return self._judgments(entry, chosen, cache)
        if isinstance(entry, InterpretabilityTest):
            return self._readability(entry, chosen, corpora, spaces, cache)
        names = [part.data.name for test in self.crossed for part in test.parts]
        results, metric = Results(), self.crossed[0].setup.metric or "pearson"
        with noting(self.notes):
            try:
                rows = interaction(self.name, earlier, names, entry.spaces, metric)
                results.rows["interactions"] += rows
            except ConnoteError:
                warn(
                    f"{self.name} is left out. It needs both spaces to be present and to have "
                    "scores, with several seeds or a bootstrap."
                )
        return results

    def _judgments(self, entry: JudgmentTest, spaces: Mapping[str, Space], cache: Cache) -> Results:
        results = Results().extend(self._cached(part, spaces, cache) for part in self.parts)
        if entry.select:
            chosen = select(results.scores, entry.metric, entry.select, self.settings)
            results.rows["selection"] += chosen
        return results

    def _readability(
        self,
        entry: InterpretabilityTest,
        chosen: Mapping[str, Space],
        corpora: Mapping[str, Corpus],
        spaces: Mapping[str, Space],
        cache: Cache,
    ) -> Results:
        if entry.judge is not None and entry.judge not in spaces:
            raise ConnoteError(
                f"The judge, {entry.judge}, is not present. Provide it, or name another."
            )
        judge = None if entry.judge is None else spaces[entry.judge]
        corpus = None if entry.corpus is None else corpora[entry.corpus]
        judges = Judges(self.name, judge, corpus, entry.seed)
        measured = self._cached(LoadedTest(InterpretabilityTask(), judges, Setup()), chosen, cache)
        with noting(self.notes):
            shown = examples(self.name, chosen, entry.explain, entry.seed)
        return Results().extend([self.votes, measured, shown])

    def _cached(self, test: LoadedTest[Data], spaces: Mapping[str, Space], cache: Cache) -> Results:
        """A test's scores, which are worked out only if the cache lacks them."""

        def store(path: Path, _: Meter) -> None:
            results = test.score(spaces, Resources(threads=cache.threads, progress=cache.progress))
            with StagedFolder(path, "scores", force=True) as staged:
                (staged.data / "scores.json").write_text(results.to_json())
                staged.commit({})

        with noting(self.notes):
            stored = cache.get("", Job("scores", {"scores": test.identity(spaces)}, store))
        return Results.from_json((stored.data / "scores.json").read_text())


def _locate(study: Study, on: str) -> str:
    """A data set's name as it is, or the path of the judgments that a study names."""
    if means_dataset(on, study.path.parent):
        return on
    try:
        return str(study.base_of(on).resolve() / Path(on).expanduser())
    except ConnoteError as error:
        if any(mark in on for mark in "/\\."):
            raise
        raise unknown_name(on) from error


def _read(study: Study, name: str, entry: JudgmentTest) -> list[LoadedTest[Judgments]]:
    """An entry's tests, with each file looked for where the study looks."""
    items, defined = entry.items or None, entry.features
    options = replace(
        entry.test_options(),
        on=[_locate(study, on) for on in entry.on],
        items=study.find_one(items) if isinstance(items, str) else items,
        features=study.find_one(defined) if defined and defined not in BUILT_IN else defined,
        covariates=[c if c in BUILT_IN_COVARIATES else _locate(study, c) for c in entry.covariates],
    )
    task = RegressionTask.name if entry.regress else None
    return read_tests(options, task, tables=True, entry=name, metric=entry.metric)


def prepare_test(
    study: Study, name: str, entry: Entry, earlier: Mapping[str, PreparedTest]
) -> PreparedTest:
    """Read a test's files, so that a fault in them shows before hours of training."""
    assert isinstance(entry, TestEntry)
    test = PreparedTest(name, entry)
    with noting(test.notes):
        if isinstance(entry, JudgmentTest):
            test.parts = _read(study, name, entry)
            test.settings = {
                space: (at.setting, at.at, at.second, at.second_at)
                for space, at in study.points.items()
            }
        elif isinstance(entry, InteractionTest):
            test.crossed = [earlier[other] for other in entry.tests]
            parts = [part for other in test.crossed for part in other.parts]
            scored = all(set(entry.spaces) <= set(other.entry.spaces) for other in test.crossed)
            if len(parts) != 2 or not scored or not all(part.task.interacts for part in parts):
                raise ConnoteError("Name two tests of similarity that each score both spaces.")
            if len({other.setup.metric for other in test.crossed}) > 1:
                raise ConnoteError("Its two tests have different metrics. Give them the same.")
            for other in test.crossed:
                setup = replace(other.setup, crossed=(*other.setup.crossed, tuple(entry.spaces)))
                other.parts = [replace(part, setup=setup) for part in other.parts]
        elif isinstance(entry, InterpretabilityTest) and entry.sets and entry.answers:
            sets = read_sets(study.find_one(entry.sets))
            # `intruders` knows a study's space by the name of its folder.
            spaces = {f: n for n, f in file_names(study.spaces).items() if n in entry.spaces}
            spaces |= {name: name for name in entry.spaces}
            for shown in sets.values():
                check_choice("space in the sets", shown.space, spaces)
            sets = {key: replace(shown, space=spaces[shown.space]) for key, shown in sets.items()}
            test.votes = score_votes(name, sets, read_answers(study.find_one(entry.answers), sets))
    return test
