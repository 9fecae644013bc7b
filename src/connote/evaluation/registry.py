"""Every kind of test."""

from pkgutil import resolve_name
from typing import Any

from connote.errors import ConnoteError
from connote.evaluation.task import Task
from connote.judgments.kinds import Judgments

TASKS = (
    "connote.evaluation.tasks.similarity:SimilarityTask",
    "connote.evaluation.tasks.features:FeaturesTask",
    "connote.evaluation.tasks.regression.scores:RegressionTask",
    "connote.evaluation.tasks.categories:CategoriesTask",
    "connote.evaluation.tasks.choice:ChoiceTask",
    "connote.evaluation.tasks.decoding:DecodingTask",
    "connote.evaluation.tasks.intrusion:IntrusionTask",
    "connote.evaluation.tasks.interpretability:InterpretabilityTask",
)
"""Where two take the same judgments, the first scores them unless the other is asked for."""


def tasks() -> dict[str, Task[Any]]:
    """Each task, by name."""
    return {task.name: task for task in (resolve_name(place)() for place in TASKS)}


def default_tasks() -> dict[type[Judgments], Task[Judgments]]:
    """The task that scores each class of judgments."""
    chosen: dict[type[Judgments], Task[Judgments]] = {}
    for task in tasks().values():
        if task.takes:
            chosen.setdefault(task.takes.record, task)
    return chosen


def task_for(test: Judgments, name: str | None = None) -> Task[Judgments]:
    """The task that takes some judgments; or the one of this name, if it takes them too."""
    usual = default_tasks()[type(test)]
    task = usual if name is None else tasks()[name]
    if task.takes and task.takes is not usual.takes:
        raise ConnoteError(
            f"{test.name} is a {usual.name} test, and {name} predicts {task.takes.name}. Give "
            "judgments of that kind."
        )
    return task
