"""Commands that write a corpus."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import (
    CorpusIn,
    Encoding,
    Force,
    Output,
    Threads,
    argument,
    numbers,
    option,
)
from connote.cli.printing import announce_corpus

Size = Annotated[
    str | None, option("Words to draw, as in 2.7M, or a corpus to match.", metavar="WORDS|CORPUS")
]
Seed = Annotated[int, option("Of the random draw.")]


def corpus(
    inputs: Annotated[list[str], argument("Files, folders or globs.", "INPUT...")],
    output: Output,
    text_field: Annotated[str, option("The field or column that holds the text.")] = "text",
    whole_files: Annotated[
        bool, option("Make each text file one document, not each line.", "--whole-files")
    ] = False,
    tokenised: Annotated[
        bool,
        option("The text is tokenised: split at white space alone.", "--tokenised", "--tokenized"),
    ] = False,
    lowercase: Annotated[
        bool | None,
        option("Fold case.  [default: yes, unless tokenised]", "--lowercase/--keep-case"),
    ] = None,
    phrase: Annotated[list[str] | None, option("Keep this as one word. Repeatable.")] = None,
    phrases: Annotated[Path | None, option("A file of such phrases, or an items file.")] = None,
    encoding: Encoding = None,
    fraction: Annotated[float, option("Keep this share of the documents, at random.")] = 1,
    parse: Annotated[str | None, option("Parse with this spaCy model.", metavar="MODEL")] = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Tokenise text, JSON Lines, CSV, Parquet, CoNLL-U or MediaWiki XML into a corpus."""
    from connote.human.items import read_items

    built = connote.build_corpus(
        [Path(name) for name in inputs],
        output,
        text_field=text_field,
        whole_files=whole_files,
        tokenised=tokenised,
        lowercase=lowercase,
        phrases=[*(phrase or ()), *(read_items(phrases).values() if phrases else ())],
        encoding=encoding,
        fraction=fraction,
        parse=parse,
        threads=threads,
        force=force,
    )
    announce_corpus(built)


def context(
    corpus: CorpusIn,
    output: Output,
    where: Annotated[
        list[str] | None,
        option("Keep documents that meet this, as in topic=nature or 'year>=2000'. Repeatable."),
    ] = None,
    size: Size = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Choose documents by their metadata, at random, or both."""
    announce_corpus(connote.context(corpus, output, where=where, size=size, seed=seed, force=force))


def mix(
    corpora: Annotated[list[Path], argument("Two or more corpora.", "CORPUS...")],
    output: Output,
    shares: Annotated[str | None, option("Each one's share of the words, as in 0.5,0.5.")] = None,
    take: Annotated[str | None, option("Instead, the fraction of each one to take.")] = None,
    size: Size = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Mix documents drawn from several corpora."""
    mixed = connote.mix(
        corpora,
        output,
        shares=numbers(shares, "--shares"),
        take=numbers(take, "--take"),
        size=size,
        seed=seed,
        force=force,
    )
    announce_corpus(mixed)
