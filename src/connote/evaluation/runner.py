"""Reading a test's files, and scoring spaces on it by whichever task takes them."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from connote.compute.blas import one_blas_thread
from connote.compute.progress import log
from connote.compute.resources import Resources
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, listing, warn
from connote.evaluation.options import (
    BUILT_IN_COVARIATES,
    Covariate,
    Evaluating,
    Scoring,
    Setup,
    Solving,
    Source,
    Sources,
)
from connote.evaluation.registry import default_tasks, task_for
from connote.evaluation.results import Results, Row
from connote.evaluation.shared_items import only_spaces
from connote.evaluation.task import NamedSpaces, Task
from connote.judgments.features import read_features
from connote.judgments.kinds import Judgments
from connote.judgments.loading import load_each, load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.judgments.stimuli import read_items
from connote.parameters import Parameters
from connote.space.model import Space
from connote.space.models import named_models
from connote.space.opening import distinct_names

REVISION = 3
"""Raised by a change that bears on every task's rows. Each task has a `revision` of its own."""

Part = TypeVar("Part", bound=Parameters)
Data = TypeVar("Data")


@dataclass(frozen=True)
class LoadedTest(Generic[Data]):
    """A test whose files have been read: its task, what that scores against, and how."""

    task: Task[Data]
    data: Data
    setup: Setup

    def score(self, spaces: NamedSpaces, resources: Resources) -> Results:
        """Score every run of every space."""
        with one_blas_thread():  # so that the bits do not depend on the machine's cores
            results = self.task.score(spaces, self.data, replace(self.setup, resources=resources))
        return results.correct_p()

    def identity(self, spaces: NamedSpaces) -> str:
        """All that decides these spaces' scores, for a cache key. It holds no path."""
        task = [REVISION, self.task.name, self.task.revision]
        return json.dumps([task, spaces, self.data, self.setup], default=_content)


def _content(value: object) -> object:
    """What stands in a cache key for something that JSON cannot hold."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Space | Corpus):
        return value.stored_content() if isinstance(value, Space) else value.text_hash()
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


def describe_test(test: LoadedTest[Judgments]) -> Row:
    """What a study's table of tests says of one."""
    task, scoring = test.task, test.setup.scoring
    row: Row = {"kind": task.name, "metric": task.headline(test.setup), "credit": test.data.credit}
    solver = test.setup.solving.solver if "solver" in task.uses else None
    resampling: Row = {"draws": scoring.draws, "solver": solver} if "interval" in task.uses else {}
    return {**row, **test.data.sizes(), **resampling, "permutations": scoring.permutations}


def _each(sources: Sources) -> list[Source]:
    """One source or several, as a list."""
    return [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)


def read_judgments(
    on: Sources, options: ReadingOptions, *, single_items: bool = False, entry: str | None = None
) -> list[Judgments]:
    """The judgments in some sources, under distinct names: their own, or after a study's `entry`.

    `single_items` says that ratings of single items are expected, where a file leaves it open.
    """
    by_class, options = default_tasks(), _part(ReadingOptions, options)
    kinds = [task.takes for task in by_class.values() if task.takes]
    each = load_each(on := _each(on), options, single_items=single_items, kinds=kinds)
    loaded = [
        (test, test.name if isinstance(source, pd.DataFrame) else source)
        for source, tests in zip(on, each, strict=True)
        for test in tests
    ]
    if not loaded:
        raise ConnoteError("Give some judgments to test on.")
    tests, sources = zip(*loaded, strict=True)
    if entry is None:
        names = distinct_names([test.name for test in tests], sources)
    else:
        parts = [test.name.rpartition(":")[2] for test in tests]
        names = [f"{entry}:{p}" if parts[1:] else entry for p in distinct_names(parts, parts)]
    named = [replace(test, name=name) for test, name in zip(tests, names, strict=True)]
    for test in named if entry is None else ():
        sizes = ", ".join(f"{name} {size:,}" for name, size in test.sizes().items())
        credit = f" ({test.credit})" if test.credit else ""
        log.info("%s: a %s test; %s%s", test.name, by_class[type(test)].name, sizes, credit)
    return named


def _read_covariates(sources: Sources) -> dict[str, Covariate]:
    """Covariates by name: those built in, and files with a value for each pair or item."""
    covariates: dict[str, Covariate] = {}
    for source in _each(sources):
        if isinstance(source, str) and source in BUILT_IN_COVARIATES:
            covariates[source] = None
            continue
        for values in load_judgments(source, ReadingOptions(), single_items=True):
            if not isinstance(values, Similarities | FeatureRatings):
                place = "The DataFrame" if isinstance(source, pd.DataFrame) else source
                raise ConnoteError(f"{place} must hold a number for each item or each pair.")
            covariates[values.name + "'" * sum(values.name in n for n in covariates)] = values
    return covariates


def _part(kind: type[Part], options: Parameters) -> Part:
    """Those of some options that one class declares, with its defaults for the rest."""
    return kind.from_values({k: v for k, v in options.values().items() if k in kind.options})


def read_tests(
    options: Evaluating,
    task_name: str | None = None,
    *,
    tables: bool,
    entry: str | None = None,
    metric: str | None = None,
) -> list[LoadedTest[Judgments]]:
    """Read every file that a test names but its spaces. A data set may hold several tests.

    Each is for the task that takes its kind of judgments, unless another task is named. `entry` is
    a study's name for them. `tables` and `metric` are as in `Setup`.
    """
    single_items = task_name is None and (options.features is not None or bool(options.method))
    judgments = read_judgments(options.on, options, single_items=single_items, entry=entry)
    setup = Setup(
        _part(Scoring, options),
        _part(Solving, options),
        {} if options.items is None else read_items(options.items),
        () if options.features is None else tuple(read_features(options.features)),
        _read_covariates(options.covariates),
        tables,
        metric,
    )
    known = {name.lower() for test in judgments for name in (*test.ids, *test.labels)}
    if idle := [item for item in setup.items if item.lower() not in known]:
        warn(f"These items are not in {listing(t.name for t in judgments)}: {listing(idle)}.")
    return [LoadedTest(task_for(test, task_name), test, setup) for test in judgments]


def _warn_of_unused(tests: Sequence[LoadedTest[Judgments]]) -> None:
    """Warn of each option that was given, and that bears on none of these tests."""
    every, used = default_tasks().values(), {name for test in tests for name in test.task.uses}
    stated, usual = (setup.scoring.values() | vars(setup) for setup in (tests[0].setup, Setup()))
    for name in dict.fromkeys(name for task in every for name in task.uses if name not in used):
        if stated.get(name) != usual.get(name):
            users = listing(task.name for task in every if name in task.uses)
            warn(f"`{name}` was not used, since it bears only on tests of {users}.")


def evaluate_spaces(options: Evaluating, resources: Resources, *, tables: bool) -> Results:
    """Read the tests and the spaces, and score each space on each test."""
    tests = read_tests(options, tables=tables)
    spaces = named_models(options.spaces, options.model_values, list(tests[0].setup.items))
    for test in (test for test in tests if not test.task.takes_matrices):
        only_spaces(spaces, test.data.name)
    _warn_of_unused(tests)
    results = Results().extend(test.score(spaces, resources) for test in tests)
    if not any(score.n for score in results.scores):
        raise ConnoteError(
            f"{listing(test.data.name for test in tests)}: nothing can be scored, for want of "
            f"{listing(results.scores[0].missing)}. Check the language and the spelling, or map "
            "the items to words with `items`."
        )
    return results
