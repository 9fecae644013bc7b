"""Whether a run's dimensions come back under other seeds."""

import numpy as np
from scipy import optimize, sparse

from connote.compute.arrays import Floats
from connote.space.model import Space


def _columns(run: Space) -> tuple[Floats | sparse.csr_array, Floats, Floats]:
    """A run's vectors, dense or sparse, and each dimension's mean and standard deviation."""
    vectors = run.vectors.astype(np.float64)
    means, squares = np.asarray(vectors.mean(axis=0)), np.asarray((vectors * vectors).mean(axis=0))
    return vectors, means, np.sqrt(np.maximum(squares - means**2, 1e-300))


def stability(space: Space, run: int = 0) -> Floats:
    """Each dimension's mean correlation, over words, with its match in every other run.

    Dimensions are matched one to one. A dense one's sign is arbitrary, so it does not count.
    NaN for a single run.
    """
    if len(space.runs) == 1:
        return np.full(space.dims, np.nan)
    first, first_means, first_spreads = _columns(space.runs[run])
    total = np.zeros(space.dims)
    for other, means, spreads in (_columns(r) for i, r in enumerate(space.runs) if i != run):
        products = first.T @ other / len(space)
        products = products if isinstance(products, np.ndarray) else products.toarray()
        r = np.clip(
            (products - np.outer(first_means, means)) / np.outer(first_spreads, spreads), -1, 1
        )
        r = r if space.is_sparse else np.abs(r)
        total += r[optimize.linear_sum_assignment(r, maximize=True)]
    return total / (len(space.runs) - 1)
