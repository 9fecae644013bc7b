"""Commands that set spaces against stimuli and judgments."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import Compose, Force, Json, SpaceIn, TableOut, argument, numbers, option
from connote.cli.printing import print_json, print_table
from connote.ground.errors import ConnoteError

_SHOWN = ["test", "metric", "space", "value", "low", "high", "interval", "n", "left_out"]


def evaluate(
    spaces: Annotated[list[Path], argument("Space folders or vector files.", "SPACE...")],
    on: Annotated[
        list[str],
        option(
            "A file, a folder of raters' files, or a data set such as leuven:mammals. Repeatable.",
            metavar="FILE|NAME",
        ),
    ],
    items: Annotated[Path | None, option("A table of item ids and their words.")] = None,
    compose: Compose = False,
    column: Annotated[str | None, option("The column of ratings, if there are several.")] = None,
    scale: Annotated[str | None, option("Leave out ratings beyond it.", metavar="LOW,HIGH")] = None,
    missing: Annotated[str | None, option("Codes for no answer.", metavar="CODE,...")] = None,
    distance: Annotated[bool, option("Higher ratings mean less alike.", "--distance")] = False,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score spaces against people's judgments, on the items they share."""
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
        output=output,
        force=force,
    )
    if as_json:
        print_json(table)
    else:
        print_table(table[_SHOWN + ["own_value", "own_n"] * (len(spaces) > 1)])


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
