"""Why items are alike: the readable dimensions of their word vectors.

The dimensions are a non-negative sparse embedding (Murphy et al. 2012) of common English words,
which `tools/fit_dimensions.py` makes. Only the stimuli are coded here. They describe one of the
blend's sources, and not the blend.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints, Matrix, normalised

DICTIONARY = Path(__file__).parent / "data" / "dimensions.npz"
TOP_WORDS = DICTIONARY.with_suffix(".txt")
"""A line for each dimension. One that is never shown has a dash."""

UNIT = 1000
"""Weights are whole thousandths, so that the report's script reaches the very same reasons."""
LEAST_LEAD, LEAST_OF_BEST = 30, 0.25
"""By how much a weight must pass the others' mean to be a reason; also as a share of the best."""
FEWEST_OTHERS = 3
"""A pair is set against its category only if that has this many other items."""
MOST_REASONS, WORDS_SHOWN = 4, 5

_LEAST_COSINE = 0.22
"""A dimension further than this from a word only mends the others' errors, and says nothing."""
_STEPS = 250


@dataclass(frozen=True)
class Dictionary:
    """The dimensions: a unit row and top words for each. They code vectors less the `mean` word."""

    atoms: Matrix
    mean: Matrix
    alpha: float
    words: list[list[str]]

    def centred(self, vectors: Matrix) -> Matrix:
        """Vectors as the dictionary's own words were given to it. A row of zeros stays so."""
        rows = normalised(normalised(vectors) - self.mean) * vectors.any(axis=1, keepdims=True)
        return rows.astype(np.float32)

    def code(self, rows: Matrix) -> Matrix:
        """NNSE's codes, by accelerated projected gradient: its own solver would have to compile."""
        gram = self.atoms @ self.atoms.T
        step = np.float32(1 / np.linalg.eigvalsh(self.atoms.T @ self.atoms)[-1])
        pull = rows @ self.atoms.T - self.alpha
        codes = ahead = np.zeros_like(pull)
        for i in range(_STEPS):
            last, codes = codes, (ahead + step * (pull - ahead @ gram)).clip(0)
            ahead = codes + i / (i + 3) * (codes - last)
        return codes


@cache
def dictionary() -> Dictionary:
    """The dimensions that ship with connote."""
    words = [line.strip("-").split() for line in TOP_WORDS.read_text("utf-8").splitlines()]
    with np.load(DICTIONARY) as stored:
        atoms = stored["atoms"].astype(np.float32)
        return Dictionary(atoms, stored["mean"], float(stored["alpha"]), words)


class Reason(NamedTuple):
    """A dimension, the `weight` that some items have on it, and the mean weight of the `others`."""

    dimension: int
    words: list[str]
    weight: float
    others: float


class Reasons:
    """Some stimuli's `weights` on the dimensions. `known` marks those that have a vector."""

    def __init__(self, vectors: Floats, words: Sequence[str], categories: Sequence[str]) -> None:
        shipped = dictionary()
        rows = shipped.centred(vectors)
        telling = (rows @ shipped.atoms.T >= _LEAST_COSINE) & [bool(w) for w in shipped.words]
        self.weights: Ints = np.rint(UNIT * shipped.code(rows) * telling).astype(np.int64)
        self.known: Bools = np.linalg.norm(vectors, axis=1) > 0
        self.words = [word.lower() for word in words]
        self._categories = np.array(categories, object)

    def of_pair(self, first: int, second: int) -> list[Reason]:
        """The dimensions on which the lesser of two items' weights most passes the others' mean.

        The others are the rest of their category, if they share one; or else the rest of the set.
        """
        others, category = self.known.copy(), self._categories[first]
        others[[first, second]] = False
        fellows = others & (self._categories == category)
        if category and category == self._categories[second] and fellows.sum() >= FEWEST_OTHERS:
            others = fellows
        shared = self.weights[[first, second]].min(axis=0)
        return self._leading(shared, others, {self.words[first], self.words[second]})

    def of_category(self, name: str) -> list[Reason]:
        """The dimensions on which a category's mean weight most passes that of the other items."""
        members = self.known & (self._categories == name)
        return self._leading(self._mean(members), self.known & ~members, set())

    def agreement(self, similarity: Floats, *, within: bool) -> float | None:
        """Pearson's r between the cosines of the weights and some similarities, given ten pairs.

        It is over all pairs of known items, or those `within` a category.
        """
        pairs = np.triu(np.outer(self.known, self.known) & ~np.isnan(similarity), 1)
        if within:
            pairs &= (self._categories[:, None] == self._categories) & (self._categories != "")
        unit = normalised(self.weights.astype(float))
        sides = np.array([(unit @ unit.T)[pairs], similarity[pairs]])
        has_one = pairs.sum() >= 10 and np.ptp(sides, axis=1).all()
        return float(np.corrcoef(sides)[0, 1]) if has_one else None

    def _mean(self, items: Bools) -> Floats:
        """Some items' mean weights, which are zero if there are none."""
        return self.weights[items].sum(axis=0) / max(items.sum(), 1)

    def _leading(self, weights: Floats | Ints, others: Bools, own: set[str]) -> list[Reason]:
        """The dimensions where weights lead most. The items' `own` words would explain nothing."""
        usual, top = self._mean(others), dictionary().words
        leads = weights - usual
        best = np.argsort(-leads, kind="stable")[:MOST_REASONS].tolist()
        return [
            Reason(
                i,
                [word for word in top[i] if word not in own][:WORDS_SHOWN],
                float(weights[i] / UNIT),
                float(usual[i] / UNIT),
            )
            for i in best
            if leads[i] >= max(LEAST_LEAD, LEAST_OF_BEST * leads.max())
        ]
