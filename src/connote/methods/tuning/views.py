"""Vectors tuned to some stimuli, from three views of them.

The adapted view is skip-gram's. The window view is a word's PPMI with its neighbours, and the
document view the root of its rate in each document. In both, each mention of a stimulus counts by
how well its passage and its document fit the topic, so that other senses fade. The adapted and the
window views lose the direction that the stimuli share.

The counted views have as many columns as there are words and documents. They are stored in the
basis of the stimuli's own rows, which keeps every cosine with a stimulus exact. What that leaves
of another word's length is filled by its general vector, so other pairs keep nearly their cosines.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Interval
from scipy import sparse

from connote.compute.arrays import Floats, Floats32, Ints, Matrix
from connote.methods.tuning.phrases import Phrase
from connote.methods.tuning.relevance import Topic, mentions, words_around
from connote.parameters import Parameters
from connote.space.model import unit_rows
from connote.space.tuned import MOST_AXES

REVISION = 2
"""Raised by any change that tunes a space otherwise, so that studies tune again."""

_REACH = 10
_MOST_MENTIONS = 20_000
_LEAST_COUNT = 5
_SHORT_DOCUMENT = 50
_OFFSETS = np.r_[-_REACH:0, 1 : _REACH + 1]
_NEARNESS = 1 - (np.abs(_OFFSETS) - 1) / _REACH


class Blend(Parameters):
    """The views' weights beside the window view's 1, and how sharply mentions are weighted."""

    adapted: Annotated[float, Interval(ge=1e-3)] = 0.1
    documents: Annotated[float, Interval(ge=0)] = 0.3
    temperature: Annotated[float, Interval(ge=0.01)] = 0.15


class ViewRows(NamedTuple):
    """Some words' rows in the two counted views, each of unit length."""

    windows: sparse.csr_array
    documents: sparse.csr_array


def without_shared(vectors: Matrix, stimuli: Sequence[int]) -> Floats:
    """Unit rows, less the direction of the stimuli's mean."""
    rows = unit_rows(vectors)
    shared = unit_rows(rows[stimuli].mean(axis=0))
    return unit_rows(rows - np.outer(rows @ shared, shared))


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    """Sparse rows at unit length. A row of zeros stays so."""
    lengths = np.sqrt(rows.multiply(rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows)


class CountedViews:
    """Counts the window view and the document view of words, in a topic's corpus.

    `phrases` has the mentions of the rows that are several words there.
    """

    def __init__(self, topic: Topic, phrases: Mapping[int, Phrase] | None = None) -> None:
        self._topic, self._corpus, self._phrases = topic, topic.corpus, phrases or {}
        counts = self._corpus.counts
        self._features = max(int((counts >= _LEAST_COUNT).sum()), 1)
        smoothed = counts[: self._features] ** 0.75
        self._expected = smoothed / smoothed.sum()
        self._lengths = np.diff(self._corpus.offsets) + _SHORT_DOCUMENT

    def _neighbours(
        self, places: Ints, documents: Ints, weights: Floats, size: int = 1
    ) -> sparse.csr_array:
        """Places by the words around the `size` words that start there, weighted by distance."""
        steps = _OFFSETS + (size - 1) * (_OFFSETS > 0)
        words, inside = words_around(self._corpus, places, documents, steps)
        inside &= words < self._features
        parts = np.broadcast_to(weights, inside.shape)[inside], words[inside].astype(np.int64)
        bounds = np.append(0, np.cumsum(inside.sum(axis=1)))
        return sparse.csr_array((*parts, bounds), shape=(len(places), self._features))

    def _finished(self, windows: sparse.sparray, rates: sparse.sparray) -> ViewRows:
        """The views, from weighted counts: PPMI for the windows, and root rates for documents."""
        windows, rates = sparse.csr_array(windows), sparse.csr_array(rates)
        totals = np.repeat(windows.sum(axis=1), np.diff(windows.indptr))
        ratios = windows.data / totals / self._expected[windows.indices]
        windows.data = np.log(np.maximum(ratios, 1))
        windows.eliminate_zeros()
        rates.data = np.sqrt(rates.data / self._lengths[rates.indices])
        return ViewRows(_unit(windows), _unit(rates))

    def of_stimuli(
        self, forms: Sequence[Sequence[int]], relevance: Floats, temperature: float
    ) -> ViewRows:
        """A row for each stimulus, from its mentions in the whole corpus.

        `forms` holds each one's rows in the space, and `relevance` is each document's to the topic.
        """
        topic, corpus = self._topic, self._corpus
        owner_of = np.full(len(topic.vectors) + 1, -1)
        for at, spellings in enumerate(forms):
            owner_of[list(spellings)] = at
        owners = owner_of[topic.rows]
        places, _ = mentions(corpus, np.flatnonzero(owners >= 0))
        owners = owners[corpus.ids[places]]
        if self._phrases:  # a sea lion is no mention of a lion
            within = np.concatenate([phrase.places() for phrase in self._phrases.values()])
            owners[np.isin(places, within)] = -1
        rows, shares = topic.rows[: self._features], corpus.counts[: self._features] / corpus.size
        rarity = 1e-4 / (1e-4 + shares) * (rows >= 0)  # common words say little of a passage
        mean = np.average(topic.vectors[rows], axis=0, weights=shares * rarity + 1e-300)
        meanings = (topic.vectors[rows] - mean) * rarity[:, None]
        windows, rates = [], []
        for at, (row, *_) in enumerate(forms):
            kept, size = self._phrases.get(row) or (places[owners == at], 1)
            kept = kept[:: len(kept) // _MOST_MENTIONS + 1]
            where = kept, np.searchsorted(corpus.offsets, kept, "right") - 1
            passages = unit_rows(self._neighbours(*where, np.ones(1), size) @ meanings)
            weights = np.exp((passages @ topic.direction + relevance[where[1]]) / 2 / temperature)
            around = self._neighbours(*where, _NEARNESS, size)
            windows.append(sparse.csr_array(weights[None]) @ around)
            rates.append(sparse.csr_array((weights, (0 * kept, where[1])), shape=(1, len(corpus))))
        return self._finished(sparse.vstack(windows), sparse.vstack(rates))

    def of_others(self, context: Ints) -> ViewRows:
        """A row for each of the space's words, from its mentions in the context's documents."""
        corpus, count = self._corpus, len(self._topic.vectors)
        windows, rates = (sparse.csr_array((count, size)) for size in (self._features, len(corpus)))
        for piece in corpus.places(np.sort(context)):
            for places in np.array_split(piece, 4):
                rows = self._topic.rows[corpus.ids[places]]
                places, rows = places[rows >= 0], rows[rows >= 0]
                documents = np.searchsorted(corpus.offsets, places, "right") - 1
                ones = np.ones(len(rows))
                owners = sparse.csr_array((ones, (rows, np.arange(len(rows)))), (count, len(rows)))
                windows += owners @ self._neighbours(places, documents, _NEARNESS)
                rates += sparse.csr_array((ones, (rows, documents)), rates.shape)
        return self._finished(windows, rates)


def counted_cosines(rows: ViewRows, stimuli: ViewRows, documents: float) -> Floats:
    """Rows by stimuli: the weighted mean of the two views' cosines, where both have a row."""
    gram = (stimuli.windows @ stimuli.windows.T).toarray()
    dots = (rows.windows @ stimuli.windows.T).toarray()
    length = max(float(np.sqrt(gram.mean())), 1e-12)
    shared = [products.mean(axis=1) / length for products in (dots, gram)]
    left = [np.sqrt(np.maximum(1 - part**2, 1e-12)) for part in shared]
    windows = (dots - np.outer(*shared)) / np.outer(*left)
    rates = (rows.documents @ stimuli.documents.T).toarray()
    return (windows + documents * rates) / (1 + documents)


def blended(
    general: Matrix,
    adapted: Matrix,
    stimuli: Sequence[int],
    counted: ViewRows,
    others: ViewRows,
    blend: Blend,
) -> Floats32:
    """Unit vectors for every word, whose cosines with a stimulus are the blend of the views'.

    `counted` is from `CountedViews.of_stimuli`, and `others` from `CountedViews.of_others`.
    """
    dense = without_shared(adapted, stimuli)
    gram = counted_cosines(counted, counted, blend.documents)
    np.fill_diagonal(gram, 1)  # a stimulus that is never mentioned is like no other
    cosines = counted_cosines(others, counted, blend.documents)
    cosines[stimuli] = gram
    values, axes = (part[..., ::-1][..., :MOST_AXES] for part in np.linalg.eigh(gram))
    real = values > 1e-9
    places = cosines @ (axes[:, real] / np.sqrt(values[real]))
    left = np.sqrt(np.maximum(1 - (places**2).sum(axis=1, keepdims=True), 0))
    share = blend.adapted / (1 + blend.adapted + blend.documents)
    parts = np.sqrt(share) * dense, np.sqrt(1 - share) * places, np.sqrt(1 - share) * left * general
    return np.hstack(parts, dtype=np.float32, casting="same_kind")
