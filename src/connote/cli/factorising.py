"""Commands that make spaces by factorising."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import CorpusIn, Device, Force, Output, SpaceIn, Threads, option
from connote.cli.printing import announce_space
from connote.methods.settings import Counting, Reduction, SparseCoding

Top = Annotated[int, option("Keep this many of the commonest words.")]
Vocabulary = Annotated[Path | None, option("Instead, keep the words in this file.")]
MinCount = Annotated[int, option("Drop words rarer than this.")]


def svd(
    corpus: CorpusIn,
    output: Output,
    counts: Annotated[
        str | None,
        option(
            "Any of documents,window,dependencies.  "
            "[default: documents, with dependencies if parsed, else window]"
        ),
    ] = None,
    dims: Annotated[int, option("Dimensions.")] = Reduction.dims,
    combine: Annotated[str, option("svd, concatenate or balanced.")] = Reduction.combine,
    inner_dims: Annotated[int, option("Vectors of each kind to combine.")] = Reduction.inner_dims,
    top: Top = Counting.top,
    vocabulary: Vocabulary = None,
    min_count: MinCount = Counting.min_count,
    window: Annotated[int, option("The farthest neighbour on each side.")] = Counting.window,
    cutoff: Annotated[
        int | None, option("The least window or dependency count.  [default: by corpus size]")
    ] = None,
    document_cutoff: Annotated[
        int, option("The least count in a document.")
    ] = Counting.document_cutoff,
    threads: Threads = None,
    device: Device = "cpu",
    force: Force = False,
) -> None:
    """Count, weight by PPMI, and keep the leading singular vectors."""
    space = connote.svd(
        corpus,
        output,
        counts=counts or (),
        dims=dims,
        combine=combine,
        inner_dims=inner_dims,
        top=top,
        vocabulary=vocabulary,
        min_count=min_count,
        window=window,
        cutoff=cutoff,
        document_cutoff=document_cutoff,
        threads=threads,
        device=device,
        force=force,
    )
    announce_space(space)


def nnse(
    space: SpaceIn,
    output: Output,
    dims: Annotated[int, option("Dimensions.")] = SparseCoding.dims,
    alpha: Annotated[
        float | None, option("The penalty on weights.  [default: 0.05; less for wide input]")
    ] = None,
    active: Annotated[float | None, option("Instead, the mean active dimensions per word.")] = None,
    top: Annotated[int | None, option("Keep only this many of the space's first words.")] = None,
    within: Annotated[
        Path | None, option("Keep only the words that are common in this corpus.")
    ] = None,
    center: Annotated[
        bool, option("Subtract the mean word first.", "--center/--no-center")
    ] = SparseCoding.center,
    passes: Annotated[int, option("The most passes over the words.")] = SparseCoding.passes,
    tolerance: Annotated[
        float, option("Stop when a pass gains less than this share.")
    ] = SparseCoding.tolerance,
    seeds: Annotated[int | None, option("Runs.  [default: as many as the space has]")] = None,
    seed: Annotated[int, option("Run i uses this seed plus i.")] = 0,
    threads: Threads = None,
    device: Device = "cpu",
    force: Force = False,
) -> None:
    """Recode any space in sparse, non-negative dimensions that can be read."""
    coded = connote.nnse(
        space,
        output,
        dims=dims,
        alpha=alpha,
        active=active,
        top=top,
        within=within,
        center=center,
        passes=passes,
        tolerance=tolerance,
        seeds=seeds,
        seed=seed,
        threads=threads,
        device=device,
        force=force,
    )
    announce_space(coded)


def lda(
    corpus: CorpusIn,
    output: Output,
    dims: Annotated[int, option("Topics.")] = 300,
    passes: Annotated[int, option("Passes over the documents.")] = 1,
    seed: Annotated[int, option("Of the start and the documents' order.")] = 0,
    top: Top = Counting.top,
    vocabulary: Vocabulary = None,
    min_count: MinCount = Counting.min_count,
    force: Force = False,
) -> None:
    """Fit a topic model, as a baseline."""
    space = connote.lda(
        corpus,
        output,
        dims=dims,
        passes=passes,
        seed=seed,
        top=top,
        vocabulary=vocabulary,
        min_count=min_count,
        force=force,
    )
    announce_space(space)
