"""Commands that make, query and convert spaces."""

import json
from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import (
    CorpusIn,
    Device,
    Encoding,
    Force,
    Json,
    Output,
    Run,
    SpaceIn,
    Threads,
    argument,
    keywords,
    option,
)
from connote.cli.printing import announce_space, print_facts, print_rows
from connote.methods.settings import SkipGram


def train(
    corpus: CorpusIn,
    output: Output,
    seeds: Annotated[
        int | None,
        option("Train this many runs, which repeat bit for bit. Without it, threads share one."),
    ] = None,
    seed: Annotated[int, option("Run i uses this seed plus i.")] = 0,
    from_space: Annotated[
        Path | None, option("Adapt this space, and keep its vocabulary and settings.", "--from")
    ] = None,
    dims: Annotated[int | None, option("Dimensions.  [default: 100]")] = None,
    window: Annotated[int | None, option("The farthest neighbour.  [default: 9]")] = None,
    negatives: Annotated[int | None, option("Noise words for each pair.  [default: 5]")] = None,
    epochs: Annotated[int, option("Passes over the corpus.")] = SkipGram.epochs,
    min_count: Annotated[int | None, option("Drop words rarer than this.  [default: 5]")] = None,
    subsample: Annotated[
        float | None, option("Thins frequent words; 0 keeps all.  [default: 0.001]")
    ] = None,
    learning_rate: Annotated[float, option("The first rate.")] = SkipGram.learning_rate,
    threads: Threads = None,
    device: Device = "cpu",
    force: Force = False,
) -> None:
    """Train skip-gram, by default with the settings of Iordan et al."""
    announce_space(connote.train(**keywords(locals())))


def neighbors(
    space: SpaceIn,
    word: Annotated[str, argument("The word or phrase.", "WORD")],
    top: Annotated[int, option("How many to list.", "--top", "-n")] = 10,
    run: Run = None,
    as_json: Json = False,
) -> None:
    """List the words nearest to one."""
    print_rows(connote.neighbors(space, word, top=top, run=run), as_json)


def info(
    path: Annotated[Path, argument("A corpus, a space or a vector file.", "PATH")],
    as_json: Json = False,
) -> None:
    """Say what a corpus or a space is, and how it was made."""
    facts = connote.info(path)
    if as_json:
        print(json.dumps([facts], indent=1))
    else:
        print_facts(facts)


def convert(
    source: Annotated[Path, argument("A space folder, or other tools' vectors.", "IN")],
    output: Annotated[
        Path, argument("X.space, .txt, .vec, .bin, .csv, .parquet, .npz or .tsv.", "OUT")
    ],
    format: Annotated[
        str | None, option("space, text, binary, csv, parquet, npz or projector.")
    ] = None,
    run: Run = None,
    underscores: Annotated[bool, option("Write spaces in words as _.", "--underscores")] = False,
    encoding: Encoding = None,
    escape: Annotated[bool, option("Keep bytes that do not decode as \\xNN.", "--escape")] = False,
    force: Force = False,
) -> None:
    """Import vectors, or export them for word2vec, R, NumPy or TensorBoard's projector."""
    written = connote.convert(
        source,
        output,
        format=format,
        run=run,
        underscores=underscores,
        encoding=encoding,
        escape=escape,
        force=force,
    )
    print(written)
