"""One word's skip-gram vector trained again on chosen mentions, while all others stay fixed."""

import numpy as np
from scipy import sparse, special

from connote.compute.arrays import Bools, Floats32, Ints
from connote.corpus.store import Corpus
from connote.methods.skipgram.settings import Settings
from connote.methods.skipgram.trainer import keep_chances
from connote.methods.tuning.relevance import words_around
from connote.space.model import Space

_NOISE_WORDS = 2000
_STEPS = 25
_PULL = 0.05


def neighbour_weights(
    corpus: Corpus,
    rows: Ints,
    places: Ints,
    documents: Ints,
    owners: Ints,
    run: Space,
    settings: Settings,
) -> sparse.csr_array:
    """How often training would pair some mentions with each of the space's words, up to a factor.

    The mentions are at `places`, in `documents`, and `rows` are from `rows_in`. The result has a
    row for each of the `owners`: the documents or authors to which the mentions belong.
    """
    assert run.counts is not None
    steps = np.r_[-settings.window : 0, 1 : settings.window + 1]
    ids, inside = words_around(corpus, places, documents, steps)
    words, kept = rows[ids], keep_chances(run.counts, settings.subsample)
    inside &= words >= 0
    weights = (settings.window + 1 - np.abs(steps)) * kept[words]
    cells = np.broadcast_to(owners[:, None], words.shape)[inside], words[inside]
    return sparse.csr_array((weights[inside], cells), (owners.max(initial=-1) + 1, len(run)))


def retrain(run: Space, row: int, met: sparse.csr_array, groups: Bools, negatives: int) -> Floats32:
    """A vector of the word at `row` for each group of owners, each of whom counts equally.

    `met` is from `neighbour_weights`, and each row of `groups` marks some of its owners.

    With the outputs fixed, skip-gram's objective is a logistic regression. All groups take the same
    Newton-like steps at once, with a light pull towards the word's own vector.
    """
    assert run.counts is not None
    met = sparse.csr_array(sparse.diags_array(1 / np.maximum(met.sum(axis=1), 1e-300)) @ met)
    seen = np.unique(met.indices)
    shares = ((groups / groups.sum(axis=1, keepdims=True)) @ met[:, seen]).astype(np.float32)
    cumulative = np.cumsum(run.counts**0.75)
    quantiles = (np.arange(_NOISE_WORDS) + 0.5) / _NOISE_WORDS
    drawn = np.searchsorted(cumulative, quantiles * cumulative[-1])
    near, noise = (np.asarray(run.arrays["outputs"][words]) for words in (seen, drawn))
    start, rate = np.asarray(run.vectors[row]), negatives / _NOISE_WORDS
    curvature = np.zeros((run.dims, run.dims))
    for outputs, weights in ((near, met[:, seen].mean(axis=0)), (noise, rate)):
        chance = special.expit(outputs @ start)
        curvature += outputs.T @ (outputs * (weights * chance * (1 - chance))[:, None])
    pull = _PULL * float(np.trace(curvature)) / run.dims + 1e-9
    inverse = np.linalg.inv(curvature + pull * np.eye(run.dims)).astype(np.float32)
    vectors, longest = np.tile(start, (len(groups), 1)), np.linalg.norm(start) / 4
    for _ in range(_STEPS):
        slope = (shares * special.expit(-vectors @ near.T)) @ near - pull * (vectors - start)
        step = (slope - rate * special.expit(vectors @ noise.T) @ noise) @ inverse / 2
        vectors += step / np.maximum(np.linalg.norm(step, axis=1, keepdims=True) / longest, 1)
    return vectors
