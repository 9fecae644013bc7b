"""Latent Dirichlet allocation from scikit-learn, as a baseline."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from threadpoolctl import threadpool_limits

from connote.compute.progress import Meter

_MOST_DOCUMENTS = 1000


def topic_shares(
    counts: sparse.csr_array, topics: int, passes: int, seed: int, meter: Meter
) -> NDArray[np.float32]:
    """For each word of a word-by-document matrix, p(topic | word)."""
    documents, random = sparse.csr_array(counts.T), np.random.default_rng(seed)
    total = documents.shape[0]
    batch = min(_MOST_DOCUMENTS, -(-total // 20))
    model = LatentDirichletAllocation(
        topics,
        total_samples=total,
        batch_size=batch,
        learning_offset=1.0,
        learning_decay=0.6,
        max_doc_update_iter=50,
        random_state=seed,
    )
    with threadpool_limits(1):
        for _ in range(passes):
            order = random.permutation(total)
            for first in range(0, total, batch):
                model.partial_fit(documents[order[first : first + batch]])
                meter.advance(min(batch, total - first))
    weights = model.components_.T
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
