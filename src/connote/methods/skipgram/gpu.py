"""Skip-gram on a GPU: many runs in each launch, over a corpus that need not fit the card."""

from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any

import numpy as np

from connote.compute.gpu import Gpu
from connote.compute.progress import Meter
from connote.errors import ConnoteError
from connote.methods.skipgram.kernel import BLOCK, CENTRES
from connote.methods.skipgram.trainer import Run, Trainer, stretches

SOURCE = resources.files(__package__) / "kernel.cu"
_WARPS = 4
_BLOCKS_PER_LAUNCH = 1 << 18
_WIDEST_WINDOW = 400
# Warps work on stale rows. A model bears about one for every 6,000 words of its corpus.
_WORDS_PER_WARP, _MOST_WARPS = 6000, 3000


class GpuTrainer:
    """Takes a trainer's runs through their epochs. Half of the free memory is for the text."""

    def __init__(self, trainer: Trainer, gpu: Gpu) -> None:
        self._trainer, self._gpu, settings = trainer, gpu, trainer.settings
        if settings.window > _WIDEST_WINDOW:
            raise ConnoteError(f"A GPU takes a window of up to {_WIDEST_WINDOW}. Use --device cpu.")
        self._width, self._room = -(-settings.dims // 4) * 4, gpu.free_bytes() // 2
        constants = {"BLOCK": BLOCK, "CENTRES": CENTRES, "WARPS": _WARPS, "QUADS": self._width // 4}
        constants |= {"WINDOW": settings.window, "NEGATIVES": settings.negatives}
        self._sweep = gpu.kernel(SOURCE.read_text("utf-8"), "sweep", constants)
        self._tables = gpu.xp.asarray(trainer.keep), gpu.xp.asarray(trainer.alias)
        self._warps = int(np.clip(len(trainer.tokens) // _WORDS_PER_WARP, 1, _MOST_WARPS))
        self._whole: tuple[Any, Any] | None = None

    @property
    def runs_at_once(self) -> int:
        """How many runs' weights fit beside the text."""
        return max(1, int(0.8 * self._room) // (8 * len(self._trainer.counts) * self._width))

    def _loads(self, epoch: int) -> Iterator[tuple[Any, Any]]:
        """Tokens and offsets on the card: all of them, or stretches from all over the corpus."""
        xp, tokens, offsets = self._gpu.xp, self._trainer.tokens, self._trainer.offsets
        share = self._room / (tokens.nbytes + offsets.nbytes)
        if share >= 1:
            self._whole = self._whole or (xp.asarray(tokens), xp.asarray(offsets))
            yield self._whole
            return
        blocks = -(-len(tokens) // BLOCK)
        for spans in stretches(
            np.random.default_rng(epoch), blocks, max(1, int(share * blocks / 2))
        ):
            spans = np.minimum(spans * BLOCK, len(tokens))
            starts = np.cumsum([0, *np.diff(spans)[:, 0]])
            there, bounds = xp.empty(starts[-1], np.uint32), [starts]
            for (first, last), at in zip(spans.tolist(), starts.tolist(), strict=False):
                there[at : at + last - first] = xp.asarray(tokens[first:last])
                bounds.append(offsets[slice(*np.searchsorted(offsets, [first, last]))] - first + at)
            yield there, xp.asarray(np.unique(np.concatenate(bounds)))

    def train(self, runs: Sequence[Run], meter: Meter) -> None:
        """Take runs that are at the same epoch to their ends."""
        xp, trainer, dims = self._gpu.xp, self._trainer, self._trainer.settings.dims
        weights = xp.zeros((len(runs), 2, len(trainer.counts), self._width), np.float32)
        hosts = [
            (i, k, m[:, :dims]) for i, run in enumerate(runs) for k, m in enumerate(run.matrices)
        ]
        for i, k, host in hosts:
            weights[i, k, :, :dims] = xp.asarray(np.ascontiguousarray(host))
        for epoch in range(runs[0].epoch, trainer.settings.epochs):
            done = 0
            for tokens, offsets in self._loads(epoch):
                done += self._train_on(tokens, offsets, weights, runs, epoch, done, meter)
            if (due := runs[0].checkpoint.due(len(runs))) or epoch + 1 == trainer.settings.epochs:
                for i, k, host in hosts:
                    host[:] = xp.asnumpy(weights[i, k, :, :dims])
                for run in runs if due else ():
                    run.reach(epoch + 1)

    def _train_on(
        self,
        tokens: Any,
        offsets: Any,
        weights: Any,
        runs: Sequence[Run],
        epoch: int,
        done: int,
        meter: Meter,
    ) -> int:
        xp, blocks = self._gpu.xp, -(-len(tokens) // BLOCK)
        orders = np.array([run.random.permutation(blocks) for run in runs])
        keys = xp.asarray(np.array([run.keys() for run in runs]))
        for first in range(0, blocks, _BLOCKS_PER_LAUNCH):
            chosen = np.ascontiguousarray(orders[:, first : first + _BLOCKS_PER_LAUNCH])
            count = chosen.shape[1]
            rates = self._trainer.rates(epoch, done + first, count)
            text = (
                tokens,
                offsets,
                np.int64(len(offsets) - 1),
                xp.asarray(chosen),
                xp.asarray(rates),
            )
            model = *self._tables, np.int32(weights.shape[2]), weights, keys, np.int32(self._warps)
            taken = xp.zeros(len(runs), np.int32)
            grid = -(-self._warps // _WARPS), len(runs)
            self._sweep(grid, (32 * _WARPS,), (*text, np.int32(count), *model, taken))
            xp.cuda.runtime.deviceSynchronize()
            meter.advance(int(np.minimum(BLOCK, len(tokens) - chosen * BLOCK).sum()))
        return blocks
