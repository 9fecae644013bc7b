"""Whether a word is used differently in two contexts: relabellings, and what they show."""

import numpy as np

from connote.compute.arrays import Bools, Floats, Ints
from connote.space.model import unit_rows
from connote.stats.uncertainty import permutation_p


def relabellings(in_first: Bools, who: Ints, count: int, seed: int) -> Bools:
    """The true sides of some texts, and then shuffles of them.

    Someone with a text on each side has them swapped or not. The others' sides are dealt anew.
    """
    random, sides = np.random.default_rng(seed), np.tile(in_first, (count + 1, 1))
    _, people, texts = np.unique(who, return_inverse=True, return_counts=True)
    both = texts[people] > 1
    sides[1:, ~both] = random.permuted(sides[1:, ~both], axis=1)
    sides[1:] ^= (random.random((count, len(texts))) < 0.5)[:, people] & both
    return sides


def shift_test(first: Floats, second: Floats) -> dict[str, float]:
    """One less the cosine of a word's two vectors, beside the same after each relabelling."""
    shifts = 1 - (unit_rows(first) * unit_rows(second)).sum(axis=1)
    null = {"null": float(shifts[1:].mean()), "null_high": float(np.quantile(shifts[1:], 0.95))}
    return {"shift": float(shifts[0]), **null, "p": permutation_p(shifts[0], shifts[1:])}
