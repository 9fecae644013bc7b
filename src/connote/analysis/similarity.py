"""Cosines set against people's ratings of similarity."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from connote.analysis.comparison import Comparison, Scoring
from connote.analysis.results import Results
from connote.analysis.statistics import CORRELATIONS
from connote.analysis.stimuli import Stimuli
from connote.ground.errors import counted, listing, warn
from connote.human.judgments import Similarities

_PAIRS_AT_ONCE = 4096


def pair_cosines(stimuli: Stimuli, pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """Runs by pairs."""
    cosines = np.empty((len(stimuli.space.runs), len(pairs)))
    for i, run in enumerate(stimuli.space.runs):
        vectors = stimuli.vectors(run)
        for at in range(0, len(pairs), _PAIRS_AT_ONCE):
            first, second = pairs[at : at + _PAIRS_AT_ONCE].T
            cosines[i, at : at + len(first)] = (vectors[first] * vectors[second]).sum(axis=1)
    return cosines


def score_similarity(comparison: Comparison, judgments: Similarities, _: Scoring) -> Results:
    """Correlate each run's cosines with the mean ratings, on the pairs that all can score."""
    pairs, people, found = judgments.pairs, judgments.mean, comparison.found
    own = {n: s.known[pairs].all(axis=1) & _distinct(s, judgments) for n, s in found.items()}
    shared, known = np.all(list(own.values()), axis=0), comparison.known[pairs].all(axis=1)
    results = comparison.start(int((~known).sum()), len(pairs), "pair")
    _say_what_is_alike(judgments, found, int((known & ~shared).sum()))
    for name, stimuli in found.items():
        cosines = pair_cosines(stimuli, pairs)
        for metric, correlate in CORRELATIONS.items():
            results.add_score(
                name,
                judgments.name,
                metric,
                stimuli.space,
                shared=correlate(cosines[:, shared], people[shared]),
                own=correlate(cosines[:, own[name]], people[own[name]]),
                n=int(shared.sum()),
                missing=comparison.missing,
                left_out=int((~shared).sum()),
                own_n=int(own[name].sum()),
                composed=stimuli.composed,
            )
    scores = [row["value"] for row in results.score_rows]
    if np.max(scores) < -3 / np.sqrt(shared.sum() + 3):
        warn(f"{judgments.name}: every score is well below zero. For distances, pass --distance.")
    few = f"a correlation needs 3 pairs, and only {shared.sum()} can be scored"
    constant = "the ratings or the cosines are all the same"
    return comparison.finish(results, few if shared.sum() < 3 else constant)


def _distinct(stimuli: Stimuli, judgments: Similarities) -> NDArray[np.bool_]:
    """Which pairs are not two different items with one word, and so a cosine of 1 by accident."""
    rows, ids = stimuli.rows, judgments.ids
    return np.array(
        [rows[a] != rows[b] or ids[a].casefold() == ids[b].casefold() for a, b in judgments.pairs]
    )


def _say_what_is_alike(judgments: Similarities, found: Mapping[str, Stimuli], lost: int) -> None:
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for stimuli in found.values():
        for item, word in zip(judgments.ids, stimuli.words, strict=True):
            groups[word].setdefault(item.casefold(), item)
    alike = [f"{' and '.join(g.values())} ({w})" for w, g in groups.items() if w and len(g) > 1]
    if alike:
        warn(
            f"{judgments.name}: different items have the same word: {listing(alike)}. Each keeps "
            f"its ratings, less {counted(lost, 'pair')} between them. --items can tell them apart."
        )
