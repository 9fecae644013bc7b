"""Reading a space's dimensions: their words, what they add to a word, and how stable they are."""

from functools import cached_property

import numpy as np
import pandas as pd
import scipy  # which loads `optimize` only when it is used
from scipy import sparse

from connote.compute.arrays import Floats, Floats32, Ints, Matrix, slices
from connote.errors import ConnoteError, warn
from connote.parameters import NonNegative, Parameters, Positive
from connote.space.model import Space, rows_asked, unit_rows
from connote.space.opening import SpaceInput, one_run

_ROWS_AT_ONCE = 1 << 14


class Listing(Parameters):
    """Which space's dimensions to read, and at what length."""

    space: SpaceInput
    """The space, which reads best if it is sparse, as NNSE's are."""
    words: Positive = 5
    """How many top words to list for each dimension."""
    run: NonNegative | None = None
    """Read this run alone, counting from 0; by default, the space's own vectors."""


class Explaining(Listing):
    """Which word or words to explain by their dimensions."""

    word: str
    """The word or phrase."""
    other: str | None = None
    """A second word, to see why the two are alike; by default, the first is explained alone."""
    top: Positive = 5
    """How many dimensions to list."""
    words: Positive = 10


def highest(values: Matrix, count: int) -> Ints:
    """The places of the highest values above zero, best first. Of equals, the earlier leads."""
    places = np.flatnonzero(values > 0)
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]


class Dimensions:
    """A run's columns. A dense one's sign is arbitrary, so it is turned long tail up."""

    def __init__(self, run: Space) -> None:
        self.run = run
        self.signs = np.ones(run.dims, np.float32)
        if not run.is_sparse:
            rows = (run.vectors[part] for part in slices(len(run), _ROWS_AT_ONCE))
            skew = sum(np.einsum("ij,ij,ij->j", r, r, r, dtype=np.float64) for r in rows)
            self.signs[skew < 0] = -1

    @cached_property
    def _columns(self) -> sparse.csc_array:
        """The vectors, laid out so that one dimension is quick to read."""
        return sparse.csc_array(self.run.vectors) if self.run.is_sparse else self.run.vectors.T

    def column(self, dimension: int) -> Floats32:
        """Every word's weight."""
        if not self.run.is_sparse:
            return self._columns[dimension] * self.signs[dimension]
        part = slice(*self._columns.indptr[dimension : dimension + 2])
        weights = np.zeros(len(self.run), np.float32)
        weights[self._columns.indices[part]] = self._columns.data[part]
        return weights

    def top_words(self, dimension: int, count: int, like: float = 0) -> list[str]:
        """The words with the highest weights; or those at the same end as a weight `like` this."""
        end = -1 if like * self.signs[dimension] < 0 else 1
        return [self.run.words[row] for row in highest(self.column(dimension) * end, count)]

    def explain(self, word: str, top: int, words: int) -> pd.DataFrame:
        """A word's heaviest dimensions, with the words at the same end of each."""
        weights = self._vector(word)
        order = highest(np.abs(weights), top)
        rows = [(d, float(weights[d]), self.top_words(d, words, weights[d])) for d in order]
        return pd.DataFrame(rows, columns=["dimension", "weight", "words"])

    def compare(self, first: str, second: str, top: int, words: int) -> pd.DataFrame:
        """The dimensions that add most to two words' cosine, which is the sum over them all."""
        a, b = self._vector(first), self._vector(second)
        parts = unit_rows(a) * unit_rows(b)
        if not len(order := highest(parts, top)):
            warn(f"{first!r} and {second!r} share no dimension.")
        rows = [
            (d, parts[d], float(a[d]), float(b[d]), self.top_words(d, words, a[d])) for d in order
        ]
        names = ["dimension", "contribution", "weight", "other_weight", "words"]
        return pd.DataFrame(rows, columns=names)

    def _vector(self, word: str) -> Floats32:
        """A word's vector, which must not be all zeros."""
        if not (vector := self.run.take(rows_asked(self.run, [word]))[0]).any():
            raise ConnoteError(
                f"{self.run.name}: {word!r} is zero in every dimension. Run `connote.nnse` with a "
                "lower `alpha`."
            )
        return vector


def list_dimensions(space: Space, options: Listing) -> pd.DataFrame:
    """Each dimension's active words and top words; in a sparse space of runs, its stability."""
    columns = Dimensions(one_run(space, options.run))
    rows = [
        (d, np.count_nonzero(columns.column(d)), columns.top_words(d, options.words))
        for d in range(space.dims)
    ]
    table = pd.DataFrame(rows, columns=["dimension", "active", "words"])
    if space.is_sparse and len(space.runs) > 1:
        table["stability"] = stability(space, options.run or 0)
    return table


def sparsity(run: Space) -> dict[str, float]:
    """The figures of Table 1 in Murphy et al., and the words and dimensions that are all zeros."""
    by_word, by_dimension = (np.asarray((run.vectors != 0).sum(axis=axis)) for axis in (1, 0))
    return {
        "zeros": float(1 - by_word.mean() / run.dims),
        "words_per_dimension": float(by_dimension.mean()),
        "dimensions_per_word": float(by_word.mean()),
        "empty_words": int((by_word == 0).sum()),
        "empty_dimensions": int((by_dimension == 0).sum()),
    }


def _moments(run: Space) -> tuple[Floats | sparse.csr_array, Floats, Floats]:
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
    first, first_means, first_spreads = _moments(space.runs[run])
    total = np.zeros(space.dims)
    for other, means, spreads in (_moments(r) for i, r in enumerate(space.runs) if i != run):
        products = first.T @ other / len(space)
        products = products if isinstance(products, np.ndarray) else products.toarray()
        covariances = products - np.outer(first_means, means)
        r = np.clip(covariances / np.outer(first_spreads, spreads), -1, 1)
        r = r if space.is_sparse else np.abs(r)
        total += r[scipy.optimize.linear_sum_assignment(r, maximize=True)]
    return total / (len(space.runs) - 1)
