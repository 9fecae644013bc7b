"""Word intrusion (Chang et al. 2009): building the sets, and scoring people or a space on them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from connote.errors import warn
from connote.evaluation.results import Results, score_row
from connote.interpret.dimensions import Dimensions
from connote.judgments.intrusion_answers import IntrusionSet
from connote.space.matching import MatchedItems
from connote.space.model import Space
from connote.stats.correlations import share_interval

TOP = 5


def _tenth(weights: NDArray[np.float32]) -> int:
    return -(-int(np.count_nonzero(weights)) // 10)


def build_sets(
    name: str, dimensions: Dimensions, random: np.random.Generator
) -> dict[int, IntrusionSet]:
    """A set, in random order, for each dimension that has five top words and a possible intruder.

    An intruder is zero in this dimension (if it is dense, in its bottom half), and in the top tenth
    of another dimension's words that are not zero.
    """
    run = dimensions.run
    prominent = np.zeros(len(run), bool)
    for dimension in range(run.dims):
        tenth = _tenth(dimensions.column(dimension))
        prominent[dimensions.top_rows(dimension, tenth)] = True
    sets = {}
    for dimension in range(run.dims):
        weights, top = dimensions.column(dimension), dimensions.top_rows(dimension, TOP)
        low = weights == 0 if run.is_sparse else weights <= np.median(weights)
        low[dimensions.top_rows(dimension, max(TOP, _tenth(weights)))] = False
        if len(top) == TOP and len(candidates := np.flatnonzero(low & prominent)):
            intruder = random.choice(candidates)
            words = [run.words[row] for row in random.permutation([*top, intruder])]
            sets[dimension] = IntrusionSet(name, words, run.words[intruder])
    return sets


def detect(sets: Sequence[IntrusionSet], judge: Space) -> NDArray[np.float64]:
    """For each set, whether the intruder is the word least like the others in another space.

    NaN where that space lacks one of the words.
    """
    if not sets:
        return np.zeros(0)
    stimuli = MatchedItems(judge, [word for found in sets for word in found.words])
    vectors = stimuli.vectors(judge).reshape(len(sets), TOP + 1, -1)
    fit = np.einsum("swd,swd->sw", vectors, vectors.sum(axis=1, keepdims=True) - vectors)
    intruders = np.array([[word == s.intruder for word in s.words] for s in sets])
    caught = fit[intruders] < np.where(intruders, np.inf, fit).min(axis=1) - 1e-12
    return np.where(stimuli.known.reshape(len(sets), -1).all(axis=1), caught, np.nan)


def score_votes(
    test: str, sets: Mapping[str, IntrusionSet], answers: Mapping[str, list[str]]
) -> Results:
    """Each space's share of sets in which more than half of the answers found the intruder."""
    results = Results()
    for space, total in sorted(Counter(found.space for found in sets.values()).items()):
        votes = [
            (answers[key], s.intruder)
            for key, s in sets.items()
            if s.space == space and key in answers
        ]
        if len(votes) < total:
            warn(f"{test}, {space}: nobody answered {total - len(votes):,} of {total:,} sets.")
        if votes:
            hits = sum(2 * chosen.count(intruder) > len(chosen) for chosen, intruder in votes)
            low, high = share_interval(hits, len(votes))
            spread = {"low": low, "high": high, "interval": "sets", "left_out": total - len(votes)}
            row = score_row(space, test, "intrusion", hits / len(votes), len(votes), **spread)
            results.score_rows.append(row)
    return results
