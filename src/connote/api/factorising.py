"""Spaces from counts: truncated SVD, and LDA as a baseline."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.threads import thread_count
from connote.compute.workers import Matrix, Workers, workers
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.errors import ConnoteError, check_whole, counted, listing, warn
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.judgments.stimuli import Items, read_items
from connote.methods.settings import Counting, Reduction
from connote.methods.svd.reduction import (
    REVISION,
    choose_words,
    combine,
    count_words,
    factorise,
    plan,
)
from connote.methods.svd.truncated_svd import Singular
from connote.space.model import Space
from connote.space.store import SpaceWriter


def given_words(vocabulary: Items | None) -> list[str] | None:
    """The words of a list or a file."""
    if isinstance(vocabulary, list | tuple | set):
        return list(vocabulary)
    return None if vocabulary is None else list(read_items(vocabulary).values())


def svd(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    counts: str | Iterable[str] = (),
    dims: int = Reduction.dims,
    combine: str = Reduction.combine,
    inner_dims: int = Reduction.inner_dims,
    top: int = Counting.top,
    vocabulary: Items | None = None,
    min_count: int = Counting.min_count,
    window: int = Counting.window,
    cutoff: int | None = None,
    document_cutoff: int = Counting.document_cutoff,
    threads: int | None = None,
    device: str = "cpu",
    force: bool = False,
    progress: bool = True,
) -> Space:
    """Count, weight by PPMI and keep the left singular vectors, as Murphy et al. do.

    Args:
        corpus: The text to learn from.
        output: The folder to write. Without one, the space lasts until Python exits.
        counts: Any of `documents`, `window` and `dependencies`. By default documents, with
            dependencies if the corpus is parsed and else with windows.
        dims: Dimensions of the space.
        combine: `svd` takes the SVD of each kind's vectors side by side. `concatenate` stops at
            side by side. `balanced` also weights by the singular values and gives each kind unit
            length, which is what `nnse` recodes of an `svd` space.
        inner_dims: The vectors of each kind that are combined.
        top: Keep this many of the commonest words.
        vocabulary: Instead, these words, or those in a file.
        min_count: Rarer words are neither kept nor used as features.
        window: The farthest neighbour on each side.
        cutoff: The least window or dependency count kept; by default it grows with the corpus.
        document_cutoff: The least count kept of a word in a document.
        threads: By default, every core that this process may use. Results do not depend on it.
        device: `cpu`, or `cuda` for an NVIDIA GPU.
        force: Replace a space that is at `output`.
        progress: Show progress on stderr.
    """
    kinds = [kind.strip() for kind in counts.split(",")] if isinstance(counts, str) else counts
    reduction = Reduction(tuple(kinds), dims, combine, inner_dims)
    counting = Counting(top, min_count, window, cutoff, document_cutoff)
    source, staged = as_corpus(corpus), StagedFolder(output, "space", force=force)
    words = choose_words(source, counting, given_words(vocabulary))
    widths = plan(source, len(words), reduction)
    with staged, workers(thread_count(threads), device) as pool:
        factors = {}
        for kind, width in widths.items():
            found = count_words(source, words, kind, counting, staged.scratch, progress)
            factors[kind] = factorise(source, kind, found, width, pool, progress)
        return store_svd(staged, source, words, factors, counting, reduction, pool)


def store_svd(
    staged: StagedFolder,
    corpus: Corpus,
    words: NDArray[np.int64],
    factors: Mapping[str, Singular],
    counting: Counting,
    reduction: Reduction,
    pool: Workers,
) -> Space:
    """Combine each kind's singular vectors, and store the words that have any."""
    vectors, arrays = combine(list(factors.values()), reduction, pool)
    if vectors.shape[1] < reduction.dims:
        raise ConnoteError(
            f"{corpus.path}: these counts have only {counted(vectors.shape[1], 'dimension')} to "
            f"give, not {reduction.dims:,}. Lower --dims, or use more text."
        )
    parameters = asdict(replace(reduction, counts=tuple(factors))) | asdict(counting)
    parameters["cutoff"] = counting.cutoff_for("window", corpus.size)
    kept = np.asarray(vectors.any(axis=1))
    arrays = {name: array[kept] if array.ndim == 2 else array for name, array in arrays.items()}
    writer = SpaceWriter(staged)
    writer.add_run(0, None, vectors[kept], arrays)
    origin: dict[str, Any] = {"method": "svd", "parameters": parameters}
    origin |= {"repeatable": False, "device": "cuda"} if pool.gpu else {}
    return _finish(writer, corpus, words, kept, origin)


def _finish(
    writer: SpaceWriter,
    corpus: Corpus,
    words: NDArray[np.int64],
    kept: Matrix,
    origin: dict[str, Any],
) -> Space:
    spelt = np.array(corpus.commonest(int(words[-1]) + 1), object)[words]
    if not kept.all():
        warn(
            f"{corpus.name}: left out {counted(int((~kept).sum()), 'word')} with no count that "
            f"passes the cut-offs and bears on these dimensions: {listing(spelt[~kept], 5)}."
        )
    inputs = [corpus.as_input()]
    origin = {"repeatable": True, "device": "cpu", **origin, "revision": REVISION, "inputs": inputs}
    return writer.finish(list(spelt[kept]), corpus.counts[words[kept]], corpus.spelling, origin)


def lda(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    dims: int = 300,
    passes: int = 1,
    seed: int = 0,
    top: int = Counting.top,
    vocabulary: Items | None = None,
    min_count: int = Counting.min_count,
    force: bool = False,
    progress: bool = True,
) -> Space:
    """A baseline: each word as its shares in the topics of scikit-learn's online LDA.

    Args:
        corpus: The text to learn from.
        output: The folder to write. Without one, the space lasts until Python exits.
        dims: Topics.
        passes: Over the documents.
        seed: Of the start and of the documents' order.
        top: As for `svd`.
        vocabulary: As for `svd`.
        min_count: As for `svd`.
        force: Replace a space that is at `output`.
        progress: Show progress on stderr.
    """
    from connote.methods.lda import topic_shares

    counting = Counting(top, min_count, document_cutoff=1)
    parameters = {"dims": check_whole("dims", dims), "passes": check_whole("passes", passes)}
    seed = check_whole("seed", seed, 0, 2**32 - 1)
    source, staged = as_corpus(corpus), StagedFolder(output, "space", force=force)
    words = choose_words(source, counting, given_words(vocabulary))
    check_memory(24.0 * len(words) * dims, f"LDA of {counted(len(words), 'word')}", "Lower --dims.")
    with staged:
        found = count_words(source, words, "documents", counting, staged.scratch, progress)
        with Meter("LDA", passes * len(source), unit="documents", show=progress) as meter:
            shares = topic_shares(found.matrix, dims, passes, seed, meter)
        writer = SpaceWriter(staged)
        writer.add_run(0, seed, shares)
        parameters |= {"top": counting.top, "min_count": counting.min_count}
        origin = {"method": "lda", "parameters": parameters, "seed": seed}
        return _finish(writer, source, words, np.ones(len(words), bool), origin)
