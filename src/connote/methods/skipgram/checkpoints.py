"""A long run's state at the end of each epoch, so that it can go on after it is stopped."""

import json
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from connote.compute.arrays import Floats32
from connote.compute.progress import log
from connote.io.writing import whole_file

SHORTEST_GAP = 2.0
"""Seconds of work, for each 40 MB of weights. Less is not worth a write."""


class Checkpoint:
    """One run's file, whose name must be a hash of all that decides the run."""

    def __init__(self, path: Path | None, size: int) -> None:
        self._path, self._size, self._last = path, size, time.monotonic()

    def due(self, runs: int = 1) -> bool:
        """Whether there is work worth saving, if that many runs would wait for one another."""
        gap = SHORTEST_GAP * max(1, runs * self._size / 40e6)
        return self._path is not None and time.monotonic() - self._last >= gap

    def save(self, epoch: int, matrices: Sequence[Floats32], random: np.random.Generator) -> None:
        """Replace the file with the weights and the random state at the end of an epoch."""
        assert self._path is not None
        state = json.dumps([epoch, random.bit_generator.state])
        with whole_file(self._path) as file:
            np.savez(file, *matrices, state=state)
        self._last = time.monotonic()

    def restore(self, matrices: Sequence[Floats32], random: np.random.Generator) -> int:
        """Load any saved state, and return how many epochs are done. A damaged file is ignored."""
        if self._path is None or not self._path.is_file():
            return 0
        try:
            with np.load(self._path) as saved:
                epoch, state = json.loads(saved["state"].item())
                stored = [saved[f"arr_{i}"] for i in range(len(matrices))]
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
            return 0
        for matrix, values in zip(matrices, stored, strict=True):
            matrix[:] = values
        random.bit_generator.state = state
        log.info("A run resumes after epoch %d", epoch)
        return int(epoch)
