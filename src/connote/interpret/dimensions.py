"""Reading one run's dimensions: their top words, a word's make-up, and what two words share."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from connote.compute.arrays import Floats32, Ints
from connote.errors import ConnoteError, warn
from connote.interpret.stability import stability
from connote.parameters import NonNegative, Parameters, Positive
from connote.space.model import Space, unit_rows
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


class Dimensions:
    """A run's columns. A dense one's sign is arbitrary, so it is turned long tail up."""

    def __init__(self, run: Space) -> None:
        self.run = run
        self.signs = np.ones(run.dims, np.float32)
        if not run.is_sparse:
            rows = (
                run.vectors[at : at + _ROWS_AT_ONCE] for at in range(0, len(run), _ROWS_AT_ONCE)
            )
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

    def top_rows(self, dimension: int, count: int, end: float = 1) -> Ints:
        """The rows with the highest positive weights, or with `end` below zero, the lowest."""
        weights = self.column(dimension) * (-1 if end < 0 else 1)
        rows = np.flatnonzero(weights > 0)
        if len(rows) > count:
            rows = rows[weights[rows] >= np.partition(weights[rows], -count)[-count]]
        return rows[np.argsort(-weights[rows], kind="stable")[:count]]

    def top_words(self, dimension: int, count: int, end: float = 1) -> list[str]:
        """The words of `top_rows`."""
        return [self.run.words[row] for row in self.top_rows(dimension, count, end)]

    def table(self, words: int) -> pd.DataFrame:
        """Each dimension's number of words that are not zero, and its top words."""
        rows = [
            (d, np.count_nonzero(self.column(d)), self.top_words(d, words))
            for d in range(self.run.dims)
        ]
        return pd.DataFrame(rows, columns=["dimension", "active", "words"])

    def explain(self, word: str, top: int, words: int) -> pd.DataFrame:
        """A word's heaviest dimensions, with the words at the same end of each."""
        weights = self._vector(word)
        order = np.argsort(-np.abs(weights), kind="stable")[: min(top, np.count_nonzero(weights))]
        rows = [(d, float(weights[d]), self._words_like(d, words, weights[d])) for d in order]
        return pd.DataFrame(rows, columns=["dimension", "weight", "words"])

    def compare(self, first: str, second: str, top: int, words: int) -> pd.DataFrame:
        """The dimensions that add most to two words' cosine, which is the sum over them all."""
        a, b = self._vector(first), self._vector(second)
        parts = unit_rows(a) * unit_rows(b)
        if not (parts > 0).any():
            warn(f"{first!r} and {second!r} share no dimension.")
        order = np.argsort(-parts, kind="stable")[: min(top, int((parts > 0).sum()))]
        rows = [
            (d, parts[d], float(a[d]), float(b[d]), self._words_like(d, words, a[d])) for d in order
        ]
        names = ["dimension", "contribution", "weight", "other_weight", "words"]
        return pd.DataFrame(rows, columns=names)

    def _words_like(self, dimension: int, count: int, weight: float) -> list[str]:
        """The top words at the end of a dimension that a word of this weight is at."""
        return self.top_words(dimension, count, weight * self.signs[dimension])

    def _vector(self, word: str) -> Floats32:
        """A word's vector, which must not be all zeros."""
        if not (vector := self.run[word]).any():
            raise ConnoteError(
                f"{self.run.name}: {word!r} is zero in every dimension. Run `connote.nnse` with a "
                "lower `alpha`."
            )
        return vector


def list_dimensions(space: Space, options: Listing) -> pd.DataFrame:
    """Each dimension's top words and, for a sparse space of several runs, its stability."""
    table = Dimensions(one_run(space, options.run)).table(options.words)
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
