"""How well clusters of word vectors recover people's categories."""

import numpy as np
from numpy.typing import NDArray

from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.results import Results
from connote.judgments.categories import Categories
from connote.stats.bisection import repeated_bisection

CLUSTERINGS = 20
"""One clustering's purity varies by a tenth, so a score is the mean of this many."""


def purity(clusters: NDArray[np.int64], classes: NDArray[np.int64]) -> float:
    """The share of items that are in their cluster's largest class."""
    table = np.zeros((clusters.max() + 1, classes.max() + 1))
    np.add.at(table, (clusters, classes), 1)
    return float(table.max(axis=1).sum() / len(classes))


def mean_purity(vectors: NDArray[np.float64], categories: NDArray[np.str_], seed: int) -> float:
    """Cluster unit vectors into as many groups as there are categories. NaN if that is trivial."""
    names, classes = np.unique(categories, return_inverse=True)
    if not 2 <= len(names) < len(vectors):
        return np.nan
    cosines, random = vectors @ vectors.T, np.random.default_rng(seed)
    found = (repeated_bisection(cosines, len(names), random) for _ in range(CLUSTERINGS))
    return float(np.mean([purity(clusters, classes) for clusters in found]))


def score_categories(comparison: Comparison, test: Categories, scoring: Scoring) -> Results:
    """Each run's purity, on the items that all spaces know."""
    known, categories = comparison.known, np.array(test.categories)
    results = comparison.start(int((~known).sum()), len(known), "item")
    keys = [(item.casefold(), group) for item, group in zip(test.ids, test.categories, strict=True)]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))  # whatever the file's order
    for name, stimuli in comparison.found.items():
        runs = [stimuli.vectors(run) for run in stimuli.space.runs]

        def scores(
            chosen: NDArray[np.bool_], runs: list[NDArray[np.float64]] = runs
        ) -> list[float]:
            rows = order[chosen[order]]
            return [mean_purity(vectors[rows], categories[rows], scoring.seed) for vectors in runs]

        shared = scores(known)
        results.add_score(
            name,
            test.name,
            "purity",
            stimuli.space,
            shared=np.array(shared),
            own=np.array(shared if (stimuli.known == known).all() else scores(stimuli.known)),
            least=0,
            n=int(known.sum()),
            missing=comparison.missing,
            left_out=int((~known).sum()),
            own_n=int(stimuli.known.sum()),
            composed=stimuli.composed,
        )
    return comparison.finish(results, "the known words do not fill two categories")
