"""Skip-gram with negative sampling (Mikolov et al. 2013): the loop over epochs.

For each centre word w and each neighbour c, training ascends

    log sigmoid(in[c] · out[w]) + Σ log sigmoid(-in[c] · out[n])

over `negatives` words n drawn in proportion to count^0.75.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from connote.ground.errors import ConnoteError
from connote.ground.progress import Meter
from connote.ground.simd import aligned_rows
from connote.ground.threads import run_all
from connote.learn.settings import FINAL_RATE, SkipGram
from connote.learn.skipgram_kernel import BLOCK, sweep

REVISION = 1
"""Raised by any change that gives a seed different vectors, so that studies train again."""

_NOISE_EXPONENT = 0.75
_BLOCKS_PER_CALL = 256
_ALWAYS = 2**32 - 1


@dataclass(frozen=True)
class Weights:
    """A trained model. `inputs` are the word vectors."""

    inputs: NDArray[np.float32]
    outputs: NDArray[np.float32]


def keep_chances(counts: NDArray[np.int64], subsample: float) -> NDArray[np.float64]:
    """Each word's chance of escaping subsampling, by word2vec's formula; 0 for a count of 0."""
    if subsample == 0:
        return (counts > 0).astype(float)
    ratio = subsample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1) * (counts > 0)


def keep_thresholds(counts: NDArray[np.int64], subsample: float) -> NDArray[np.uint32]:
    """The same chances on a 32-bit scale."""
    return (keep_chances(counts, subsample) * _ALWAYS).astype(np.uint32)


@njit(cache=True)
def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Walker's table. A row holds a 32-bit threshold, the word up to it and the word above it."""
    size = len(weights)
    mass = weights * (size / weights.sum())
    table = np.empty((size, 3), np.uint32)
    for word in range(size):
        table[word, 0], table[word, 1], table[word, 2] = _ALWAYS, word, word
    light = [word for word in range(size) if mass[word] < 1]
    heavy = [word for word in range(size) if mass[word] >= 1]
    while light and heavy:
        word, donor = light.pop(), heavy[-1]
        table[word, 0], table[word, 2] = mass[word] * _ALWAYS, donor
        mass[donor] -= 1 - mass[word]
        if mass[donor] < 1:
            light.append(heavy.pop())
    return table


class Trainer:
    """Trains any number of runs on one corpus. Ids with no count, or one of 0, are skipped."""

    def __init__(
        self,
        tokens: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        counts: NDArray[np.int64],
        settings: SkipGram,
    ) -> None:
        self._tokens, self._offsets, self._settings = tokens, offsets, settings
        self.counts = counts
        self._keep = keep_thresholds(self.counts, settings.subsample)
        self._alias = alias_table(self.counts**_NOISE_EXPONENT)
        # Compile now, so that a meter started after this counts training alone.
        none = np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(3, np.uint64)
        self._sweep(Weights(aligned_rows(1, 1), aligned_rows(1, 1)), *none)

    def train(
        self, seed: int, threads: int, meter: Meter, start: Callable[[Weights], None] | None = None
    ) -> Weights:
        """One run, from weights that `start` may set. On one thread, the seed decides every bit."""
        words, dims = len(self.counts), self._settings.dims
        random = np.random.default_rng(seed)
        weights = Weights(aligned_rows(words, dims), aligned_rows(words, dims))
        for first in range(0, words, 8192):
            rows = weights.inputs[first : first + 8192, :dims]
            rows[:] = random.uniform(-1 / dims, 1 / dims, rows.shape)
        if start is not None:
            start(weights)
        calls, turn = self._calls(random, threads), threading.Lock()

        def work() -> None:
            while True:
                with turn:
                    call = next(calls, None)
                if call is None:
                    return
                self._sweep(weights, *call)
                meter.advance(int(np.minimum(BLOCK, len(self._tokens) - call[0] * BLOCK).sum()))

        run_all([work] * threads, threads, meter.stop)
        largest = np.max([weights.inputs.max(), -weights.inputs.min()])
        if not largest < 1e3:
            raise ConnoteError(
                f"Training diverged at a learning rate of {self._settings.learning_rate:g} with a "
                f"window of {self._settings.window}. Lower --learning-rate."
            )
        return Weights(weights.inputs[:, :dims], weights.outputs[:, :dims])

    def _calls(self, random: np.random.Generator, threads: int) -> Iterator[tuple[Any, ...]]:
        """Each epoch's blocks in a new order, in handfuls, with their rates and the keys."""
        blocks = -(-len(self._tokens) // BLOCK)
        handful = min(_BLOCKS_PER_CALL, -(-blocks // (4 * threads)))
        first_rate, epochs = self._settings.learning_rate, self._settings.epochs
        for epoch in range(epochs):
            order = random.permutation(blocks)
            keys = random.integers(2**64, size=3, dtype=np.uint64)
            for first in range(0, blocks, handful):
                chosen = order[first : first + handful]
                done = (epoch * blocks + first + np.arange(len(chosen))) / (epochs * blocks)
                rates = first_rate + done * (FINAL_RATE - first_rate)
                yield chosen, rates.astype(np.float32), keys

    def _sweep(
        self,
        weights: Weights,
        blocks: NDArray[np.int64],
        rates: NDArray[np.float32],
        keys: NDArray[np.uint64],
    ) -> None:
        shape = self._settings.dims, self._settings.window, self._settings.negatives
        text = self._tokens, self._offsets, blocks, rates
        sweep(*text, self._keep, self._alias, weights.inputs, weights.outputs, *shape, keys)
