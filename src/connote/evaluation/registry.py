"""Every kind of test."""

from typing import Never, cast

from connote.errors import ConnoteError
from connote.evaluation.task import Task
from connote.evaluation.tasks.categories import CategoriesTask
from connote.evaluation.tasks.choice import ChoiceTask
from connote.evaluation.tasks.decoding import DecodingTask
from connote.evaluation.tasks.features import FeaturesTask
from connote.evaluation.tasks.interpretability import InterpretabilityTask
from connote.evaluation.tasks.intrusion import IntrusionTask
from connote.evaluation.tasks.regression.task import RegressionTask
from connote.evaluation.tasks.similarity import SimilarityTask
from connote.evaluation.tasks.triplets import TripletsTask
from connote.judgments.kinds import Judgments

TASKS: tuple[type[Task[Never]], ...] = (
    SimilarityTask,
    FeaturesTask,
    RegressionTask,
    TripletsTask,
    CategoriesTask,
    ChoiceTask,
    DecodingTask,
    IntrusionTask,
    InterpretabilityTask,
)
"""Where two take the same judgments, the first scores them unless the other is asked for."""


def tasks() -> dict[str, Task[Never]]:
    """Each task, by name. To score with one, ask `task_for`, which matches it to the judgments."""
    return {task.name: task() for task in TASKS}


def default_tasks() -> dict[type[Judgments], Task[Never]]:
    """The task that scores each class of judgments."""
    chosen: dict[type[Judgments], Task[Never]] = {}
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
    return cast(Task[Judgments], task)
