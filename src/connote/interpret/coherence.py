"""How much a few words tend to occur together: NPMI coherence (Lau, Newman and Baldwin 2014)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from connote.compute.arrays import Floats, Ints
from connote.corpus.store import Corpus

PASSAGE = 50
"""Words co-occur when they are in one passage: a document is cut into passages of this length."""

_PIECE = 1 << 22


def _passages_of_words(corpus: Corpus, ids: Ints) -> sparse.csr_array:
    """Words by passages: which passages each word is in."""
    row_of = np.full(len(corpus.counts), -1, np.int32)
    row_of[ids] = np.arange(len(ids))
    before = np.append(0, np.cumsum(-(-np.diff(corpus.offsets) // PASSAGE)))
    rows, passages = [], []
    for start in range(0, corpus.size, _PIECE):
        token_rows = row_of[corpus.ids[start : start + _PIECE]]
        places = start + np.flatnonzero(token_rows >= 0)
        documents = np.searchsorted(corpus.offsets, places, "right") - 1
        rows.append(token_rows[token_rows >= 0])
        within = (places - corpus.offsets[documents]) // PASSAGE
        passages.append((before[documents] + within).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(passages)
    shape = len(ids), int(before[-1])
    return sparse.csr_array((np.ones(len(cells[0]), bool), cells), shape)


def coherence(groups: Sequence[Sequence[str]], corpus: Corpus) -> Floats:
    """Each group's mean NPMI over its pairs of words; NaN if the corpus has fewer than two of them.

    NPMI is log p(a, b) / p(a) p(b) over −log p(a, b). A pair that never co-occurs counts as 0.
    """
    index = {word: i for i, word in enumerate(corpus.words)}
    rows: dict[int, int] = {}
    members = []
    for group in groups:
        ids = (corpus.spelling.find(word, index) for word in group)
        members.append(sorted({rows.setdefault(i, len(rows)) for i in ids if i is not None}))
    occurs = _passages_of_words(corpus, np.array(list(rows), np.int64))
    scores = np.full(len(groups), np.nan)
    for i, group_rows in enumerate(members):
        if len(group_rows) > 1:
            joint = _co_occurrences(occurs, group_rows) / occurs.shape[1]
            a, b = np.triu_indices(len(joint), 1)
            both, chance = joint[a, b], joint[a, a] * joint[b, b]
            with np.errstate(divide="ignore", invalid="ignore"):
                npmi = np.log(both / chance) / -np.log(both)
            scores[i] = np.where((both > 0) & (both < 1), npmi, both).mean()
    return scores


def _co_occurrences(occurs: sparse.csr_array, rows: list[int]) -> Floats:
    """For each two of some words, the number of passages that hold both."""
    part = occurs[rows]
    passages, columns = np.unique(part.indices, return_inverse=True)
    shape = len(rows), len(passages)  # without the passages that hold none of them
    present = sparse.csr_array((part.data, columns, part.indptr), shape, float).toarray()
    return present @ present.T
