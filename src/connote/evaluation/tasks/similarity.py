"""Cosines set against people's ratings of similarity."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from connote.errors import counted, listing, warn
from connote.evaluation.assessment import Assessment, Candidate
from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.long_tables import add_long_tables
from connote.evaluation.raters import clean
from connote.evaluation.results import Results
from connote.evaluation.tasks.rsa import score_participants
from connote.judgments.similarities import Similarities
from connote.space.matching import MatchedItems
from connote.stats.correlations import CORRELATIONS, Floats
from connote.stats.resampling import Draws, Ints, Sample

_PAIRS_AT_ONCE = 512
_LARGEST_GRAMS = 1 << 25


def pair_cosines(stimuli: MatchedItems, pairs: Ints) -> Floats:
    """Runs by pairs."""
    return _cosines(stimuli.run_vectors(), *pairs.T)


def _cosines(vectors: Floats, first: Ints, second: Ints) -> Floats:
    parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(first) or 1, _PAIRS_AT_ONCE))
    return np.hstack([(vectors[:, first[p]] * vectors[:, second[p]]).sum(axis=-1) for p in parts])


def cosine_predictions(vectors: Floats, pairs: Ints) -> Callable[[Draws], Floats]:
    """The pairs' cosines under any draws, from unit vectors of runs by items by dimensions."""

    @cache
    def grams() -> Floats:
        return vectors @ np.swapaxes(vectors, 1, 2)

    observed = _cosines(vectors, *pairs.T)[None]

    def predict(draws: Draws) -> Floats:
        if draws.order is None:
            return observed
        first, second = np.moveaxis(draws.order[:, pairs], -1, 0)
        if len(vectors) * vectors.shape[1] ** 2 > _LARGEST_GRAMS:
            return np.array([_cosines(vectors, a, b) for a, b in zip(first, second, strict=True)])
        return np.swapaxes(grams()[:, first, second], 0, 1)

    return predict


def pair_sample(
    comparison: Comparison, test: Similarities, scoring: Scoring, results: Results, *, selves: bool
) -> tuple[Sample, Floats]:
    """The pairs that all spaces can score, with the raters who are kept; and every pair's mean.

    A pair of two different items with one word has a cosine of 1 by accident, so it is left out.
    """
    ratings = clean(test.ratings, scoring.clean, scoring.seed, test.name, None, results)
    people = np.ma.masked_invalid(ratings).mean(axis=1).filled(np.nan)
    words, known = comparison.words(), comparison.known[test.pairs].all(axis=1)
    apart = _apart(words.tolist(), test, selves)
    _say_what_is_alike(test, comparison.found, int((known & ~apart).sum()))
    shared = known & apart & np.isfinite(people)
    return Sample(test.pairs[shared], ratings[shared], words), people


def score_similarity(comparison: Comparison, test: Similarities, scoring: Scoring) -> Results:
    """Correlate each run's cosines with the mean ratings, on the pairs that all can score."""
    pairs = test.pairs
    results = comparison.start(
        int((~comparison.known[pairs].all(axis=1)).sum()), len(pairs), "pair"
    )
    sample, people = pair_sample(comparison, test, scoring, results, selves=True)
    count, candidates = len(sample.units), []
    for name, stimuli in comparison.found.items():
        own = (
            stimuli.known[pairs].all(axis=1) & _apart(stimuli.rows, test, True) & ~np.isnan(people)
        )
        vectors = stimuli.run_vectors()
        cosines = _cosines(vectors, *pairs[own].T)
        scores = {metric: r(cosines, people[own]) for metric, r in CORRELATIONS.items()}
        facts = {"n": count, "missing": comparison.missing, "left_out": len(pairs) - count}
        facts |= {"own_n": int(own.sum()), "composed": stimuli.composed}
        predict = cosine_predictions(vectors, sample.units)
        candidates.append(Candidate(name, stimuli.space, "cosine", predict, facts, scores))
    assessed = Assessment(test.name, None, sample, candidates, scoring)
    assessed.record(results)
    if scoring.tables:
        add_long_tables(results, assessed, test.ids)
    if np.max([row["value"] for row in results.score_rows]) < -3 / np.sqrt(count + 3):
        warn(f"{test.name}: every score is well below zero. For distances, pass --distance.")
    if scoring.rsa or scoring.covariates:
        score_participants(results, assessed, comparison, test, scoring.covariates)
    few = f"a correlation needs 3 pairs, and only {count} can be scored"
    constant = "the ratings or the cosines are all the same"
    return comparison.finish(results, few if count < 3 else constant)


def _apart(words: Sequence[object], test: Similarities, selves: bool) -> NDArray[np.bool_]:
    """Which pairs have two words; with `selves`, also those of an item with itself."""
    ids = [item.lower() for item in test.ids]
    return np.array([words[a] != words[b] or (selves and ids[a] == ids[b]) for a, b in test.pairs])


def _say_what_is_alike(
    judgments: Similarities, found: Mapping[str, MatchedItems], lost: int
) -> None:
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for stimuli in found.values():
        for item, word in zip(judgments.ids, stimuli.words, strict=True):
            groups[word].setdefault(item.lower(), item)
    alike = [f"{' and '.join(g.values())} ({w})" for w, g in groups.items() if w and len(g) > 1]
    if alike:
        warn(
            f"{judgments.name}: different items have the same word: {listing(alike)}. Each keeps "
            f"its ratings, less {counted(lost, 'pair')} between them. --items can tell them apart."
        )
