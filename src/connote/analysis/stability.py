"""Whether a run's dimensions come back under other seeds."""

import numpy as np
from scipy import optimize, sparse

from connote.analysis.statistics import Floats
from connote.space.model import Space


def stability(space: Space, run: int = 0) -> Floats:
    """Each dimension's mean correlation, over words, with its match in every other run.

    Dimensions are matched one to one. A dense one's sign is arbitrary, so it does not count.
    NaN for a single run.
    """
    if len(space.runs) == 1:
        return np.full(space.dims, np.nan)
    columns = [r.vectors.astype(np.float64) for r in (space.runs[run],)]
    found = np.zeros(space.dims)
    for other in (r for i, r in enumerate(space.runs) if i != run):
        columns[1:] = [other.vectors.astype(np.float64)]
        means = [np.asarray(part.mean(axis=0)) for part in columns]
        squares = [np.asarray((part * part).mean(axis=0)) for part in columns]
        spreads = [
            np.sqrt(np.maximum(s - m**2, 1e-300)) for s, m in zip(squares, means, strict=True)
        ]
        products = columns[0].T @ columns[1] / len(space)
        products = products.toarray() if sparse.issparse(products) else products
        r = np.clip((products - np.outer(*means)) / np.outer(*spreads), -1, 1)
        r = r if space.is_sparse else np.abs(r)
        found += r[optimize.linear_sum_assignment(r, maximize=True)]
    return found / (len(space.runs) - 1)
