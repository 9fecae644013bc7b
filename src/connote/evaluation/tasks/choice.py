"""Multiple choice: whether the right answer is nearer the target than every wrong one."""

import numpy as np

from connote.compute.arrays import Bools, Floats
from connote.evaluation.options import Setup
from connote.evaluation.results import Results
from connote.evaluation.shared_items import SharedItems
from connote.evaluation.task import NamedSpaces, Task
from connote.judgments.choices import KIND, Choices


def _accuracy(right: Bools) -> Floats:
    """Each run's share of right answers; NaN if there are no questions."""
    return right.mean(axis=1) if right.size else np.full(len(right), np.nan)


class ChoiceTask(Task[Choices]):
    """The share of right answers, on the questions whose words are all known. A tie is wrong."""

    name = "choice"
    takes = KIND
    metrics = {"accuracy": "Accuracy"}

    def score(self, spaces: NamedSpaces, test: Choices, setup: Setup) -> Results:
        shared, questions = SharedItems(spaces, test, setup), test.questions
        usable = np.array([shared.known[question].all() for question in questions])
        shared.start(usable, "question")
        for name, matched in shared.matched.items():
            own = np.array([matched.known[question].all() for question in questions])
            right = np.zeros((len(matched.space.runs), len(questions)), bool)
            for i, vectors in enumerate(map(matched.vectors, matched.space.runs)):
                cosines = (vectors[question[1:]] @ vectors[question[0]] for question in questions)
                right[i] = [options[0] > options[1:].max() + 1e-12 for options in cosines]
            coverage = shared.coverage(name, usable.sum(), len(questions), own.sum())
            scores = _accuracy(right[:, usable]), _accuracy(right[:, own])
            shared.add_share(name, "accuracy", *scores, coverage)
        return shared.finish("every question has a missing word")
