"""How alike two words' ratings are expected to be, whatever the feature, as predictors.

The kernel is exp(-curve * distance² / 2), with the distance taken over several views, each scaled
by how much the rated words vary in it. A regression on its eigenvectors is its Gaussian process.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from connote.compute.arrays import Floats, Indices
from connote.prediction.meaning.views import View
from connote.prediction.norms.words import Words

OF_WORDS = {"projected": 1.0, "words": 1.0, "meanings": 0.7}
"""The shares of the views that are made from the word vectors alone."""
OF_SENSES = {"dimensions": 1.2, "definitions": 0.4, "names": 0.3, "synonyms": 0.3, "ancestors": 0.2}

_HALF_CURVED = 100
"""With few rated words the kernel is nearly linear. With this many, its curve is a half."""
_LEAST_VARIANCE, _LEAST_SPREAD = 0.05, 0.03
_MOST_LANDMARKS, _MOST_PREDICTORS = 1_500, 600


class Basis(NamedTuple):
    """Predictors for all words, whose variances among the rated ones sum to about 1.

    `rest` is how much more of each word's variance they miss than of a rated word's.
    """

    predictors: Floats
    rest: Floats


def _views(words: Words, rated: Indices) -> dict[str, View]:
    """The views that the sources allow."""
    norms = words.described.norms
    assert norms is not None
    views = words.described.views | {"dimensions": norms / (norms[rated].std(0) + _LEAST_SPREAD)}
    return views | ({"projected": words.vectors} if words.sources.vectors else {})


def _squared_distances(view: View, landmarks: Indices) -> Floats:
    """Words by landmarks, scaled so that the mean among the landmarks is 2."""
    products = view @ view[landmarks].T
    products = products.toarray() if isinstance(products, sparse.csr_array) else products
    lengths = (view * view).sum(axis=1)
    distances = np.maximum(lengths[:, None] + lengths[landmarks] - 2 * products, 0)
    return distances / max(distances[landmarks].mean() / 2, _LEAST_VARIANCE)


def basis_of(words: Words, rated: Indices, senses: float) -> Basis:
    """The predictors for some rated rows. `senses` multiplies the shares of `OF_SENSES`.

    They are exact for up to `_MOST_PREDICTORS` rated words, and beyond that the leading ones.
    """
    landmarks = rated[np.linspace(0, len(rated) - 1, min(len(rated), _MOST_LANDMARKS)).astype(int)]
    views = _views(words, landmarks)
    shares = OF_WORDS | {name: senses * share for name, share in OF_SENSES.items()}
    shares = {name: share for name, share in shares.items() if name in views}
    distances = sum(share * _squared_distances(views[v], landmarks) for v, share in shares.items())
    curve = len(rated) / (len(rated) + _HALF_CURVED)
    kernel: Floats = np.exp(-curve / 2 * distances / sum(shares.values()))
    values, directions = np.linalg.eigh(kernel[landmarks])
    kept = np.flatnonzero(values > 1e-9)[-_MOST_PREDICTORS:]
    predictors = kernel @ (directions[:, kept] / np.sqrt(values[kept]))
    missed = 1 - (predictors**2).sum(axis=1)
    variance = max(1 - kernel[landmarks].mean(), _LEAST_VARIANCE * curve)
    rest = np.maximum(missed - missed[rated].mean(), 0)
    return Basis(predictors / np.sqrt(variance), rest / variance)
