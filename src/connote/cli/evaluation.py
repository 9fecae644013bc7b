"""Commands that set spaces against stimuli and judgments."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import (
    Compose,
    Force,
    Json,
    SpaceIn,
    SpacesIn,
    TableOut,
    Threads,
    numbers,
    option,
)
from connote.cli.printing import print_json, print_scores
from connote.ground.errors import ConnoteError


def evaluate(
    spaces: SpacesIn,
    on: Annotated[
        list[str],
        option(
            "A file, a folder of people's files, or a data set such as leuven:mammals. Repeatable.",
            metavar="FILE|NAME",
        ),
    ],
    items: Annotated[Path | None, option("A table of item ids and their words.")] = None,
    compose: Compose = False,
    column: Annotated[str | None, option("The column of ratings, if there are several.")] = None,
    scale: Annotated[str | None, option("Leave out ratings beyond it.", metavar="LOW,HIGH")] = None,
    missing: Annotated[str | None, option("Codes for no answer.", metavar="CODE,...")] = None,
    distance: Annotated[bool, option("Higher ratings mean less alike.", "--distance")] = False,
    kind: Annotated[
        str | None, option("similarity, categories, choice or brain, if the file does not show it.")
    ] = None,
    voxels: Annotated[int, option("Stable voxels to keep in each fold of brain decoding.")] = 500,
    permutations: Annotated[int, option("Shuffles, for a p-value of brain decoding.")] = 0,
    seed: Annotated[int, option("Of the clusterings and the shuffles.")] = 0,
    threads: Threads = None,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score spaces against people's judgments or brain images, on the items they share."""
    ends = numbers(scale, "--scale")
    if ends is not None and len(ends) != 2:
        raise ConnoteError(f"--scale {scale}: give the lowest and the highest rating, as in 1,7.")
    table = connote.evaluate(
        spaces,
        on,
        items=items,
        compose=compose,
        column=column,
        scale=(ends[0], ends[1]) if ends else None,
        missing=numbers(missing, "--missing") or (),
        distance=distance,
        kind=kind,
        voxels=voxels,
        permutations=permutations,
        seed=seed,
        threads=threads,
        output=output,
        force=force,
    )
    print_scores(table, as_json)


def similarity(
    space: SpaceIn,
    items: Annotated[Path, option("Words, one on each line, or a table of ids and words.")],
    long: Annotated[bool, option("A row for each pair in each run.", "--long")] = False,
    compose: Compose = False,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the cosines between stimuli as CSV, in their order."""
    from connote.ground.tables import csv_text

    table = connote.similarity(space, items, long=long, compose=compose, output=output, force=force)
    table = table if long else table.reset_index(allow_duplicates=True)
    if as_json:
        print_json(table)
    else:
        print(output or csv_text(table).removesuffix("\n"))
