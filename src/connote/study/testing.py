"""A study's tests: read before any work starts, and scored after it."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from connote.api.judging import check_items, load_covariates
from connote.compute.progress import Meter
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, check_choice, warn
from connote.evaluation.comparison import Scoring
from connote.evaluation.interaction import interaction
from connote.evaluation.results import Results
from connote.evaluation.scoring import REVISION, kind_of, regression, score
from connote.evaluation.selection import select
from connote.evaluation.tasks import rsa
from connote.evaluation.tasks.interpretability import examples, score_interpretability
from connote.evaluation.tasks.intrusion import score_votes
from connote.io.folders import StagedFolder
from connote.io.writing import file_names
from connote.judgments import features
from connote.judgments.intrusion_answers import read_answers, read_sets
from connote.judgments.kinds import Judgments
from connote.judgments.loading import load_judgments, means_dataset, unknown_name
from connote.judgments.stimuli import read_items
from connote.space.matching import relabel
from connote.space.model import Space
from connote.space.opening import distinct_names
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

_METRICS = {
    "categories": "purity",
    "choice": "accuracy",
    "brain": "accuracy",
    "intrusion": "intrusion",
}


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays in a form for JSON; an array as its hash."""
    if isinstance(value, np.ndarray):
        return [value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    return vars(value) if dataclasses.is_dataclass(value) else value.item()


@dataclass
class PreparedTest:
    """An entry of [tests] with its files read. It has a part for each set of judgments."""

    name: str
    entry: TestEntry
    parts: list[Judgments] = field(default_factory=list)
    scoring: Scoring = field(default_factory=Scoring)
    crossed: list["PreparedTest"] = field(default_factory=list)
    settings: Mapping[str, Hashable] = field(default_factory=dict)
    votes: Results = field(default_factory=Results)
    notes: list[str] = field(default_factory=list)

    def labels(self) -> dict[str, list[str]]:
        """The distinct words that stand for each part's items."""
        parts = (part for part in self.parts if kind_of(part) != "intrusion")
        found = {p.name: relabel(p.ids, p.labels, self.scoring.items) for p in parts}
        return {name: [*filter(None, dict.fromkeys(words))] for name, words in found.items()}

    def describe(self) -> list[dict[str, Any]]:
        """A row for each part."""
        entry = self.entry
        shared = {"entry": self.name, "caption": entry.caption, "section": entry.section}
        if not isinstance(entry, JudgmentTest):
            kind = "interaction" if isinstance(entry, InteractionTest) else "interpretability"
            return [{"test": self.name, **shared, "kind": kind, "metric": "", "credit": ""}]
        rows = []
        row: dict[str, Any]
        for part in self.parts:
            kind = "regression" if entry.regress else kind_of(part)
            row = {
                "test": part.name,
                **shared,
                "kind": kind,
                "metric": _METRICS.get(kind, entry.metric),
            }
            row |= {"credit": part.credit, **part.sizes()}
            if kind not in _METRICS:
                row |= {"draws": entry.draws, "solver": entry.solver if entry.regress else None}
            rows.append(row | {"permutations": entry.permutations})
        return rows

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
        names = [part.name for test in self.crossed for part in test.parts]
        results, metric = Results(), self.crossed[0].scoring.metric or "pearson"
        with noting(self.notes):
            try:
                results.add_rows(
                    "interactions", interaction(self.name, earlier, names, entry.spaces, metric)
                )
            except ConnoteError:
                warn(
                    f"{self.name} is left out. It needs both spaces to be present and to have "
                    "scores, with several seeds or a bootstrap."
                )
        return results

    def _judgments(self, entry: JudgmentTest, spaces: Mapping[str, Space], cache: Cache) -> Results:
        running = replace(self.scoring, threads=cache.threads, progress=cache.progress)

        def work(part: Judgments) -> Results:
            return (
                regression(spaces, part, running)[0]
                if entry.regress
                else score(spaces, part, running)
            )

        inputs = [[name, space.stored_content()] for name, space in spaces.items()]
        results = Results().extend(
            self._cached([inputs, part, self.scoring, entry.regress], partial(work, part), cache)
            for part in self.parts
        )
        if entry.select:
            chosen = select(results.score_rows, entry.metric, entry.select, self.settings)
            results.add_rows("selection", chosen)
        return results

    def _readability(
        self,
        entry: InterpretabilityTest,
        chosen: Mapping[str, Space],
        corpora: Mapping[str, Corpus],
        spaces: Mapping[str, Space],
        cache: Cache,
    ) -> Results:
        inputs = [[name, space.stored_content()] for name, space in chosen.items()]
        if entry.judge is not None and entry.judge not in spaces:
            raise ConnoteError(
                f"The judge, {entry.judge}, is not present. Provide it, or name another."
            )
        judge = None if entry.judge is None else spaces[entry.judge]
        corpus = None if entry.corpus is None else corpora[entry.corpus]
        helpers = [judge and judge.stored_content(), corpus and corpus.text_hash()]
        measure = partial(score_interpretability, self.name, chosen, judge, corpus, entry.seed)
        measured = self._cached([inputs, self.name, helpers, entry.seed], measure, cache)
        with noting(self.notes):
            shown = examples(self.name, chosen, entry.explain, entry.seed)
        return Results().extend([self.votes, measured, shown])

    def _cached(self, inputs: list[Any], work: Callable[[], Results], cache: Cache) -> Results:
        def store(path: Path, _: Meter) -> None:
            rows = json.dumps(work().rows, default=_plain)
            with StagedFolder(path, "scores", force=True) as staged:
                (staged.data / "scores.json").write_text(rows)
                staged.commit({})

        identity = {"scores": REVISION, "inputs": json.dumps(inputs, default=_plain)}
        with noting(self.notes):
            stored = cache.get("", Job("scores", identity, store)).data / "scores.json"
        results = Results()
        results.rows.update(json.loads(stored.read_text()))
        return results


def _locate(study: Study, on: str) -> str:
    if means_dataset(on, study.path.parent):
        return on
    try:
        return str(study.base_of(on).resolve() / Path(on).expanduser())
    except ConnoteError as error:
        if any(mark in on for mark in "/\\."):
            raise
        raise unknown_name(on) from error


def _features(study: Study, name: str | None) -> tuple[features.Feature, ...]:
    if name is None:
        return ()
    return tuple(
        features.read_features(name if name in features.BUILT_IN else study.find_one(name))
    )


def prepare_test(
    study: Study, name: str, entry: Entry, earlier: Mapping[str, PreparedTest]
) -> PreparedTest:
    """Read a test's files, so that a fault in them shows before hours of training."""
    assert isinstance(entry, TestEntry)
    test = PreparedTest(name, entry)
    with noting(test.notes):
        if isinstance(entry, JudgmentTest):
            parts = [
                p
                for on in entry.on
                for p in load_judgments(
                    _locate(study, on),
                    entry.coding(),
                    single_items=bool(entry.features or entry.method) and not entry.regress,
                )
            ]
            members = [part.name.rpartition(":")[2] for part in parts]
            for part, member in zip(parts, distinct_names(members, members), strict=True):
                test.parts.append(replace(part, name=f"{name}:{member}" if parts[1:] else name))
            items = study.find_one(entry.items) if isinstance(entry.items, str) else entry.items
            test.scoring = entry.scoring(
                items=read_items(items) if items else {},
                features=_features(study, entry.features),
                covariates=load_covariates(
                    c if c in rsa.BUILT_IN else _locate(study, c) for c in entry.covariates
                ),
            )
            check_items(test.scoring.items, test.parts)
            test.settings = {
                space: (at.setting, at.at, at.second, at.second_at)
                for space, at in study.points.items()
            }
            if entry.regress and any(kind_of(part) != "similarity" for part in parts):
                raise ConnoteError("Regression predicts similarity. Give it ratings of pairs.")
        elif isinstance(entry, InteractionTest):
            test.crossed = [earlier[other] for other in entry.tests]
            kinds = [kind_of(part) for other in test.crossed for part in other.parts]
            scored = all(set(entry.spaces) <= set(other.entry.spaces) for other in test.crossed)
            if kinds != ["similarity"] * 2 or not scored:
                raise ConnoteError("Name two tests of similarity that each score both spaces.")
            if len({other.scoring.metric for other in test.crossed}) > 1:
                raise ConnoteError("Its two tests have different metrics. Give them the same.")
            for other in test.crossed:
                other.scoring = replace(
                    other.scoring, crossed=(*other.scoring.crossed, tuple(entry.spaces))
                )
        elif isinstance(entry, InterpretabilityTest) and entry.sets and entry.answers:
            sets = read_sets(study.find_one(entry.sets))
            # `intruders` knows a study's space by the name of its folder.
            spaces = {f: n for n, f in file_names(study.spaces).items() if n in entry.spaces}
            spaces |= {name: name for name in entry.spaces}
            for found in sets.values():
                check_choice("space in the sets", found.space, spaces)
            sets = {key: replace(found, space=spaces[found.space]) for key, found in sets.items()}
            test.votes = score_votes(name, sets, read_answers(study.find_one(entry.answers), sets))
    return test
