"""Triplets: whether the two items that a person put together are a model's most alike too."""

from dataclasses import replace

import numpy as np

from connote.compute.arrays import Floats
from connote.evaluation.options import Setup
from connote.evaluation.results import Results
from connote.evaluation.shared_items import SharedItems
from connote.evaluation.task import NamedSpaces, Task
from connote.judgments.triplets import KIND, Triplets

_TIE = 1e-9


def agreement(similarities: Floats) -> Floats:
    """How often a model would choose each trial's first pair, if it guessed among its best.

    The last axis has the pairs that could be chosen.
    """
    best = similarities >= similarities.max(axis=-1, keepdims=True) - _TIE
    return best[..., 0] / np.maximum(best.sum(axis=-1), 1)


def _mean(credit: Floats) -> Floats:
    """Each run's mean over trials; NaN if there are none."""
    return credit.mean(axis=1) if credit.size else np.full(len(credit), np.nan)


class TripletsTask(Task[Triplets]):
    """The share of people's choices that a model makes too, and beside it that of guessing."""

    name = "triplets"
    takes = KIND
    metrics = {"accuracy": "Accuracy"}
    sentence = (
        "A choice among three items counted as predicted if the two that the person put together "
        "were the most similar of the pairs on offer, and a tie counted as a guess."
    )
    takes_matrices = True

    def score(self, spaces: NamedSpaces, test: Triplets, setup: Setup) -> Results:
        shared = SharedItems(spaces, test, setup)
        shared.start(np.all(shared.known[test.trials], axis=1), "trial")
        count = len(test.ids)
        codes, places = np.unique(np.sort(test.pairs) @ [count, 1], return_inverse=True)
        pairs, places = (
            np.stack(np.divmod(codes, count), axis=1),
            places.reshape(len(test.trials), -1),
        )
        usable = shared.scorable(pairs)[places].all(axis=1)
        for name in spaces:
            own = shared.has(name, pairs)[places].all(axis=1)
            credit = np.array([agreement(run[places]) for run in shared.similarities(name, pairs)])
            coverage = shared.coverage(name, usable.sum(), len(places), own.sum())
            scores = _mean(credit[:, usable]), _mean(credit[:, own])
            score = shared.add_share(name, "accuracy", *scores, coverage)
            chance = replace(score, metric="chance", value=test.chance, own_value=test.chance)
            chance.set_interval("none", (np.nan, np.nan))
            shared.results.scores.append(chance)
        return shared.finish("every trial has a missing word")
