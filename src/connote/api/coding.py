"""Recoding a space in sparse, non-negative dimensions."""

from dataclasses import asdict

import numpy as np

from connote.compute.memory import check_memory
from connote.compute.progress import Meter, log
from connote.compute.threads import thread_count
from connote.compute.workers import Matrix, workers
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.errors import ConnoteError, check_whole, counted, listing, warn
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.methods.nnse.solver import REVISION, Fit, fit, memory_needed
from connote.methods.nnse.sparse_coding import Coded, encode
from connote.methods.settings import SkipGram, SparseCoding, sparse_coding
from connote.methods.tuning.relevance import rows_in
from connote.space.model import Space
from connote.space.opening import SpaceLike, as_space
from connote.space.store import SpaceWriter


def nnse(
    space: SpaceLike,
    output: PathLike | None = None,
    *,
    dims: int = SparseCoding.dims,
    alpha: float | None = None,
    active: float | None = None,
    top: int | None = None,
    within: CorpusLike | None = None,
    center: bool = SparseCoding.center,
    passes: int = SparseCoding.passes,
    tolerance: float = SparseCoding.tolerance,
    seeds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "cpu",
    force: bool = False,
    progress: bool = True,
) -> Space:
    """Non-negative sparse embedding (Murphy et al.) of any space, whose rows get unit length.

    Args:
        space: What to recode. Of one that `svd` made, the `nnse_input` stored with it.
        output: The folder to write. Without one, the space lasts until Python exits.
        dims: Dimensions of the sparse space.
        alpha: The penalty on the weights; by default 0.05, falling to 0.03 at 2,000 input columns.
        active: Instead, find the alpha that gives words this many dimensions on average.
        top: Keep only this many of the space's first words.
        within: Keep only the words that occur five times in this context, so that the dimensions
            are spent on what it is about.
        center: Subtract the mean word first.
        passes: The most passes over the words.
        tolerance: Stop when a pass lowers the objective by less than this share.
        seeds: Runs; by default as many as the space has. Run i recodes its run i, or its only one.
        seed: Run i uses `seed + i`.
        threads: By default, every core that this process may use. Results do not depend on it.
        device: `cpu`, or `cuda` for an NVIDIA GPU.
        force: Replace a space that is at `output`.
        progress: Show progress on stderr.
    """
    staged, source, seed = (
        StagedFolder(output, "space", force=force),
        as_space(space),
        check_whole("seed", seed, 0),
    )
    count = len(source.runs) if seeds is None else check_whole("seeds", seeds)
    if count > len(source.runs) > 1:
        raise ConnoteError(
            f"{source.name} has only {len(source.runs)} runs to recode. Lower --seeds."
        )
    context = None if within is None else as_corpus(within)
    kept = np.arange(len(source)) if context is None else _words_of(context, source)
    kept = kept if top is None else kept[: check_whole("top", top)]
    size = len(kept)
    width = source.arrays.get("nnse_input", source.vectors).shape[1]
    settings = sparse_coding(dims, alpha, active, passes, tolerance, center, width)
    needed = memory_needed(size, width, dims) + 4.0 * size * width
    check_memory(
        needed, f"NNSE of {counted(size, 'word')} in {dims:,} dimensions", "Lower --top or --dims."
    )
    words = [source.words[row] for row in kept]
    with staged, workers(thread_count(threads), device) as pool:
        writer = SpaceWriter(staged)
        for index in range(count):
            rows, mean = _unit_input(source.runs[index % len(source.runs)], kept, center)
            with Meter("NNSE", show=progress) as meter:
                found = fit(rows, settings, np.random.default_rng(seed + index), pool, meter)
                coded = encode(rows, found.dictionary.atoms, found.alpha, pool)
            coded.codes.sort_indices()
            _report(source, words, found, coded, meter)
            arrays = {"dictionary": found.dictionary.atoms, "mean": mean}
            arrays |= {"alpha": np.array([found.alpha]), "objective": np.array(found.history)}
            writer.add_run(index, seed + index, coded.codes, arrays)
        parameters = asdict(settings) | ({} if active is None else {"alpha": None})
        inputs = [source.as_input(), *([context.as_input()] if context else [])]
        origin = {"method": "nnse", "revision": REVISION, "parameters": parameters, "seed": seed}
        origin |= {"repeatable": device == "cpu", "device": device, "inputs": inputs}
        counts = None if source.counts is None else source.counts[kept]
        return writer.finish(words, counts, source.spelling, origin)


def _words_of(context: Corpus, space: Space) -> Matrix:
    rows = rows_in(space, context)[context.counts >= SkipGram.min_count]
    if (rows >= 0).sum() < 2:
        raise ConnoteError(
            f"{space.name} has none of the common words of {context.name}. Check both."
        )
    return np.sort(rows[rows >= 0])


def _unit_input(run: Space, kept: Matrix, center: bool) -> tuple[Matrix, Matrix]:
    """Unit rows, less their mean and made unit again; and that mean. A row of zeros stays so."""

    def normalise() -> Matrix:
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))[:, None]
        np.divide(rows, lengths, out=rows, where=lengths > 0, casting="same_kind")
        return lengths > 0

    stored = run.arrays.get("nnse_input")
    rows = np.ascontiguousarray(run.take(kept) if stored is None else stored[kept], np.float32)
    filled, mean = normalise(), np.zeros(rows.shape[1], np.float32)
    if center and filled.any():
        mean = (rows.sum(axis=0, dtype=np.float64) / filled.sum()).astype(np.float32)
        np.subtract(rows, mean, out=rows, where=filled)
    if not np.abs([rows.min(), rows.max()]).max() > 1e-6:
        raise ConnoteError(
            f"{run.name}: all words point the same way, so there is nothing to code."
        )
    normalise()
    return rows, mean


def _report(source: Space, words: list[str], found: Fit, coded: Coded, meter: Meter) -> None:
    active = np.diff(coded.codes.indptr)
    log.info(
        "NNSE: %s in %s; objective %.4f at alpha %.3g; %.1f active dimensions per word",
        *(counted(len(found.history), "pass", "passes"), meter.summary()),
        *(coded.losses.mean(), found.alpha, active.mean()),
    )
    for fault in found.faults + [coded.shortfall()] * bool(coded.unsettled):
        warn(f"{source.name}: {fault}")
    if len(empty := np.flatnonzero(active == 0)):
        warn(
            f"{source.name}: no dimension for {counted(len(empty), 'word')} "
            f"({listing((words[i] for i in empty), 5)}). A lower --alpha leaves fewer."
        )
