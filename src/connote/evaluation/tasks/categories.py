"""How well clusters of word vectors recover people's categories."""

import numpy as np
from numpy.typing import NDArray

from connote.compute.arrays import Bools, Floats, Ints
from connote.evaluation.options import Setup
from connote.evaluation.results import Results
from connote.evaluation.shared_items import SharedItems
from connote.evaluation.task import NamedSpaces, Task
from connote.judgments.categories import KIND, Categories
from connote.stats.bisection import repeated_bisection

CLUSTERINGS = 20
"""One clustering's purity varies by a tenth, so a score is the mean of this many."""


def purity(clusters: Ints, classes: Ints) -> float:
    """The share of items that are in their cluster's largest class."""
    largest = (np.bincount(classes[clusters == c]).max() for c in np.unique(clusters))
    return float(sum(largest) / len(classes))


def mean_purity(vectors: Floats, categories: NDArray[np.str_], seed: int) -> float:
    """Cluster unit vectors into as many groups as there are categories. NaN if that is trivial."""
    names, classes = np.unique(categories, return_inverse=True)
    if not 2 <= len(names) < len(vectors):
        return np.nan
    cosines, random = vectors @ vectors.T, np.random.default_rng(seed)
    clusterings = (repeated_bisection(cosines, len(names), random) for _ in range(CLUSTERINGS))
    return float(np.mean([purity(clusters, classes) for clusters in clusterings]))


class CategoriesTask(Task[Categories]):
    """Each run's purity, on the items that all spaces know."""

    name = "categories"
    takes = KIND
    metrics = {"purity": "Cluster purity"}
    sentence = "Categories were scored by the purity of clusters found by repeated bisection."

    def score(self, spaces: NamedSpaces, test: Categories, setup: Setup) -> Results:
        shared = SharedItems(spaces, test, setup)
        known, categories, seed = shared.known, np.array(test.categories), setup.scoring.seed
        shared.start(known, "item")
        keys = list(zip(map(str.casefold, test.ids), test.categories, strict=True))
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__))  # whatever the file's is

        def purities(runs: Floats, chosen: Bools) -> Floats:
            """Each run's purity on the chosen items."""
            rows = order[chosen[order]]
            return np.array([mean_purity(run[rows], categories[rows], seed) for run in runs])

        for name, matched in shared.matched.items():
            runs = matched.run_vectors()
            by_run = purities(runs, known)
            own = by_run if (matched.known == known).all() else purities(runs, matched.known)
            coverage = shared.coverage(name, known.sum(), len(known), matched.known.sum())
            shared.add_share(name, "purity", by_run, own, coverage)
        return shared.finish("the known words do not fill two categories")
