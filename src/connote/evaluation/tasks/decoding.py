"""Brain decoding as a score: its mean over participants and runs, and its permutation test."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.threads import run_all
from connote.errors import warn
from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.results import Results
from connote.judgments.brain import BrainImages
from connote.space.matching import MatchedItems
from connote.stats.correlations import mean_interval
from connote.stats.leave_two_out import Ridge, stable_voxels
from connote.stats.uncertainty import permutation_p

_FEWEST_WORDS = 6


class _Decoder:
    """Participants' images of some of the words, with each fold's voxels chosen."""

    def __init__(self, test: BrainImages, words: NDArray[np.bool_], scoring: Scoring) -> None:
        self._words, self._scoring = words, scoring
        self.count = int(words.sum())
        self.folds = self.count * (self.count - 1) // 2
        self._participants = len(test.responses)
        if self.count < _FEWEST_WORDS:
            return
        check_memory(
            Ridge.memory_needed(self.count),
            f"{test.name}: decoding every pair of {self.count} words",
            "Decode fewer words at a time.",
        )
        self._images = [responses[words].mean(axis=1) for responses in test.responses]
        choosing = [partial(stable_voxels, r[words], scoring.voxels) for r in test.responses]
        self._voxels = run_all(choosing, scoring.threads)

    def accuracies(
        self, stimuli: MatchedItems, permutations: int, label: str
    ) -> NDArray[np.float64]:
        """Runs by orders by participants. The first order is the true one; all share the others."""
        runs, scoring = stimuli.space.runs, self._scoring
        found = np.full((len(runs), 1 + permutations, self._participants), np.nan)
        if self.count < _FEWEST_WORDS:
            return found
        random = np.random.default_rng(scoring.seed)
        orders = [
            np.arange(self.count),
            *(random.permutation(self.count) for _ in range(permutations)),
        ]
        with Meter(label, found.size * self.folds, unit="folds", show=scoring.progress) as meter:

            def decode(ridge: Ridge, order: NDArray[np.int64], person: int) -> float:
                right = ridge.matches(self._images[person], self._voxels[person], order)
                meter.advance(self.folds)
                return float(right.mean())

            for i, run in enumerate(runs):
                ridge = Ridge(stimuli.vectors(run)[self._words])
                people = range(self._participants)
                tasks = [partial(decode, ridge, order, p) for order in orders for p in people]
                found[i].flat = run_all(tasks, scoring.threads, meter.stop)
        return found


def _p_value(accuracies: NDArray[np.float64]) -> float:
    """The share of orders, the true one included, that do at least as well as the true one."""
    return permutation_p(accuracies[0], accuracies[1:]) if len(accuracies) > 1 else np.nan


def score_decoding(comparison: Comparison, test: BrainImages, scoring: Scoring) -> Results:
    """Leave-two-out accuracy. With several participants, the interval is over them."""
    known = comparison.known
    results = comparison.start(int((~known).sum()), len(known), "item")
    if any(r.shape[1] == 1 and r.shape[2] > scoring.voxels for r in test.responses):
        warn(f"{test.name}: stability needs repeated presentations, so all voxels are used.")
    with threadpool_limits(1):
        shared = _Decoder(test, known, scoring)
        for name, stimuli in comparison.found.items():
            label = f"Decoding {test.name} with {name}"
            found = shared.accuracies(stimuli, scoring.permutations, label)
            own = (
                shared if (stimuli.known == known).all() else _Decoder(test, stimuli.known, scoring)
            )
            people = found.mean(axis=0)
            spread: dict[str, Any] = {}
            if len(test.responses) > 1 and not np.isnan(people).any():
                low, high = mean_interval(people[0], 0)
                spread = {"low": low, "high": high, "interval": "participants"}
            results.add_score(
                name,
                test.name,
                "accuracy",
                stimuli.space,
                shared=found[:, 0].mean(axis=1),
                own=(found if own is shared else own.accuracies(stimuli, 0, label))[:, 0].mean(
                    axis=1
                ),
                least=0,
                n=shared.folds,
                missing=comparison.missing,
                left_out=len(known) * (len(known) - 1) // 2 - shared.folds,
                own_n=own.folds,
                composed=stimuli.composed,
                p=_p_value(people.mean(axis=1)),
                **spread,
            )
            results.add_rows(
                "participants",
                (
                    {"space": name, "test": test.name, "participant": person}
                    | {"accuracy": people[0, i], "p": _p_value(people[:, i])}
                    for i, person in enumerate(test.participants)
                ),
            )
    return comparison.finish(results, f"decoding needs {_FEWEST_WORDS} known words")
