"""Multiple choice: whether the right answer is nearer the target than every wrong one."""

import numpy as np
from numpy.typing import NDArray

from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.results import Results
from connote.judgments.choices import Choices


def _accuracy(right: NDArray[np.bool_]) -> NDArray[np.float64]:
    return right.mean(axis=1) if right.size else np.full(len(right), np.nan)


def score_choices(comparison: Comparison, choices: Choices, _: Scoring) -> Results:
    """The share of right answers, on the questions whose words are all known. A tie is wrong."""
    questions = choices.questions
    shared = np.array([comparison.known[question].all() for question in questions])
    results = comparison.start(int((~shared).sum()), len(questions), "question")
    for name, stimuli in comparison.found.items():
        own = np.array([stimuli.known[question].all() for question in questions])
        right = np.zeros((len(stimuli.space.runs), len(questions)), bool)
        for i, run in enumerate(stimuli.space.runs):
            vectors = stimuli.vectors(run)
            cosines = (vectors[question[1:]] @ vectors[question[0]] for question in questions)
            right[i] = [options[0] > options[1:].max() + 1e-12 for options in cosines]
        results.add_score(
            name,
            choices.name,
            "accuracy",
            stimuli.space,
            shared=_accuracy(right[:, shared]),
            own=_accuracy(right[:, own]),
            least=0,
            n=int(shared.sum()),
            missing=comparison.missing,
            left_out=int((~shared).sum()),
            own_n=int(own.sum()),
            composed=stimuli.composed,
        )
    return comparison.finish(results, "every question has a missing word")
