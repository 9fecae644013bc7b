"""Commands that read a space's dimensions and test how readable they are."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import Force, Json, Run, SpaceIn, SpacesIn, argument, option
from connote.cli.printing import print_rows, print_scores

Words = Annotated[int, option("Top words to list for each dimension.")]
Seed = Annotated[int, option("Of the choice of intruders.")]


def explain(
    space: SpaceIn,
    word: Annotated[str, argument("The word or phrase.", "WORD")],
    other: Annotated[
        str | None, argument("A second word, to see why the two are alike.", "[OTHER]")
    ] = None,
    top: Annotated[int, option("Dimensions to list.", "--top", "-n")] = 5,
    words: Words = 10,
    run: Run = None,
    as_json: Json = False,
) -> None:
    """List the dimensions that make up a word, or that two words share."""
    print_rows(connote.explain(space, word, other, top=top, words=words, run=run), as_json)


def dimensions(space: SpaceIn, words: Words = 5, run: Run = None, as_json: Json = False) -> None:
    """List each dimension's top words."""
    print_rows(connote.dimensions(space, words=words, run=run), as_json)


def interpretability(
    spaces: SpacesIn,
    judge: Annotated[Path | None, option("An independent space, to find intruders.")] = None,
    corpus: Annotated[Path | None, option("A corpus, to measure coherence in.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure sparsity, and readability by automatic means."""
    print_scores(connote.interpretability(spaces, judge=judge, corpus=corpus, seed=seed), as_json)


def intruders(
    spaces: SpacesIn,
    output: Annotated[Path, option("The CSV file to write.", "--output", "-o")],
    sets: Annotated[int, option("The most sets for each space.")] = 300,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Write word-intrusion sets for people to answer."""
    table = connote.intruders(spaces, output, sets=sets, seed=seed, force=force)
    print(f"{output}: {len(table):,} sets. Show people word1 to word6 alone.")


def score_intrusion(
    sets: Annotated[Path, argument("The file that `intruders` wrote.", "SETS")],
    answers: Annotated[Path, argument("A table with the columns set and answer.", "ANSWERS")],
    as_json: Json = False,
) -> None:
    """Score people's answers to word-intrusion sets by majority vote."""
    print_scores(connote.score_intrusion(sets, answers), as_json)
