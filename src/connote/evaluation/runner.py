"""Reading a test's files, and scoring spaces on it by whichever task takes them."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache, partial
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from connote.compute.blas import one_blas_thread
from connote.compute.progress import log
from connote.compute.resources import Resources
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, listing, warn
from connote.evaluation.arrays import Order, is_in_memory, order_of, read_in_memory
from connote.evaluation.covariates import read_covariates
from connote.evaluation.options import (
    Evaluating,
    Scoring,
    Setup,
    Solving,
    Sources,
)
from connote.evaluation.registry import default_tasks, task_for
from connote.evaluation.results import Results, Row
from connote.evaluation.shared_items import only_spaces
from connote.evaluation.task import NamedSpaces, Task
from connote.io.folders import digest
from connote.judgments.features import read_features
from connote.judgments.kinds import Judgments
from connote.judgments.loading import load_each
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import read_items
from connote.parameters import Parameters
from connote.space.model import Space
from connote.space.models import is_one_model, named_models
from connote.space.opening import distinct_names

REVISION = 4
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
    if isinstance(value, Space) and value.folder is None:  # a covariate, read from a vector file
        return [digest(value.words), [run.take(slice(None)) for run in value.runs]]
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


def _each(sources: object) -> list[Any]:
    """One source or several, as a list."""
    is_one = is_one_model(sources) or isinstance(sources, Mapping | pd.Series)
    return list(sources) if isinstance(sources, Iterable) and not is_one else [sources]


def read_judgments(
    on: Sources,
    options: ReadingOptions,
    *,
    single_items: bool = False,
    entry: str | None = None,
    order: Order = dict,
    listed: Sequence[str] = (),
) -> list[Judgments]:
    """The judgments in some sources, under distinct names: their own, or after a study's `entry`.

    `single_items` says that ratings of single items are expected, where a file leaves it open.
    `order` gives the items of an array, and `listed` those of a file's matrix that names none.
    """
    by_class, options = default_tasks(), _part(ReadingOptions, options)
    kinds = [task.takes for task in by_class.values() if task.takes]
    given = [on] if is_in_memory(on) else _each(on)
    files = [source for source in given if not is_in_memory(source)]
    each = iter(load_each(files, options, single_items=single_items, kinds=kinds, order=listed))
    loaded = [
        (test, source if isinstance(source, str | os.PathLike) else test.name)
        for source in given
        for test in (
            [read_in_memory(source, options, order)] if is_in_memory(source) else next(each)
        )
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
    order: Order = dict,
) -> list[LoadedTest[Judgments]]:
    """Read every file that a test names but its spaces. A data set may hold several tests.

    Each is for the task that takes its kind of judgments, unless another task is named. `entry` is
    a study's name for them. `tables` and `metric` are as in `Setup`. `order` gives the items of an
    array, if there are no `items`.
    """
    single_items = task_name is None and (options.features is not None or bool(options.method))
    items = {} if options.items is None else read_items(options.items)
    order = items.copy if items else order
    judgments = read_judgments(
        options.on, options, single_items=single_items, entry=entry, order=order, listed=[*items]
    )
    setup = Setup(
        _part(Scoring, options),
        _part(Solving, options),
        items,
        () if options.features is None else tuple(read_features(options.features)),
        read_covariates(_each(options.covariates), options.items),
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
    opened = cache(partial(named_models, options.spaces, options.model_values))
    tests = read_tests(options, tables=tables, order=cache(lambda: order_of(opened(()))))
    spaces = opened(tuple(tests[0].setup.items))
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
