"""Commands that write a corpus."""

import json
from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import (
    CorpusIn,
    Encoding,
    Force,
    Json,
    Output,
    Threads,
    argument,
    keywords,
    numbers,
    option,
)
from connote.cli.printing import announce_corpus, plain, print_rows, print_table

Size = Annotated[
    str | None, option("Words to keep, as in 2.7M, or a corpus to match.", metavar="WORDS|CORPUS")
]
Seed = Annotated[int, option("Of the random draw.")]
Category = Annotated[list[str] | None, option("Keep the articles under this one. Repeatable.")]
Without = Annotated[list[str] | None, option("Do not enter this category. Repeatable.")]
Depth = Annotated[
    str | None,
    option("The roots are 0.  [default: 5, or all if that adds little]", metavar="N|all"),
]
AlsoReachable = Annotated[
    str, option("keep or drop articles under --without that are reached another way.")
]
ApartFrom = Annotated[
    list[str] | None, option("Leave out articles that are under this category too. Repeatable.")
]
ApartWithout = Annotated[list[str] | None, option("--without, for that walk. Repeatable.")]
Hidden = Annotated[bool, option("Enter hidden categories.", "--hidden")]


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
    lemmas: Annotated[bool, option("Keep lemmas, from CoNLL-U or --parse.", "--lemmas")] = False,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Tokenise text, JSON Lines, CSV, Parquet, CoNLL-U or a wiki's dump into a corpus."""
    from connote.judgments.stimuli import read_items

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
        lemmas=lemmas,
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
    category: Category = None,
    without: Without = None,
    depth: Depth = None,
    also_reachable: AlsoReachable = "keep",
    apart_from: ApartFrom = None,
    apart_without: ApartWithout = None,
    hidden: Hidden = False,
    like: Annotated[
        str | None, option("Keep the documents most relevant to these words.", metavar="WORDS|FILE")
    ] = None,
    space: Annotated[
        Path | None, option("Vectors for --like.  [default: learn rough ones]")
    ] = None,
    size: Size = None,
    seed: Seed = 0,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Choose documents by metadata, by a wiki's categories, by relevance to words, or at random."""
    announce_corpus(connote.context(**keywords(locals())))


def categories(
    corpus: CorpusIn,
    category: Annotated[list[str], option("Walk down from this category. Repeatable.")],
    without: Without = None,
    depth: Depth = None,
    also_reachable: AlsoReachable = "keep",
    apart_from: ApartFrom = None,
    apart_without: ApartWithout = None,
    hidden: Hidden = False,
    why: Annotated[
        list[str] | None, option("Give this article's path instead. Repeatable.", metavar="TITLE")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what a category walk reaches, by depth and by subtree, before anything is built."""
    walk = connote.categories(**keywords(locals(), "why"))
    if why and as_json:
        print(json.dumps([{"title": title, "why": walk.why(title)} for title in why], indent=1))
    elif why:
        print("\n".join(plain(walk.why(title)) for title in why))
    else:
        print_rows(walk.depths, as_json)
        if not as_json and len(walk.subtrees):
            print("\nThe subtrees that contribute most:")
            print_table(walk.subtrees)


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
