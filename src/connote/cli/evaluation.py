"""Commands that set spaces against stimuli and judgments."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli import judging as shared
from connote.cli.options import (
    Compose,
    Force,
    Json,
    SpaceIn,
    SpacesIn,
    TableOut,
    Threads,
    keywords,
    option,
)
from connote.cli.printing import print_json, print_rows, print_scores, print_table


def evaluate(
    spaces: SpacesIn,
    on: shared.On,
    items: shared.Items = None,
    compose: Compose = False,
    column: shared.Column = None,
    item_columns: shared.ItemColumns = None,
    where: shared.Where = None,
    scale: shared.Scale = None,
    missing: shared.Missing = None,
    distance: shared.Distance = False,
    kind: shared.Kind = None,
    clean: shared.Clean = "constant",
    features: shared.Features = None,
    method: shared.Methods = None,
    overlap: shared.Overlap = "items",
    rsa: shared.Rsa = False,
    covariates: shared.Covariates = None,
    interval: shared.Interval = "seeds",
    draws: shared.Draws = 1000,
    voxels: Annotated[int, option("Stable voxels to keep in each fold of brain decoding.")] = 500,
    permutations: shared.Permutations = 0,
    seed: shared.Seed = 0,
    threads: Threads = None,
    output: TableOut = None,
    tables: shared.Tables = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score spaces against people's judgments or brain images, on the items they share."""
    print_scores(connote.evaluate(**keywords(locals())), as_json)


def compare(
    spaces: SpacesIn,
    on: shared.On,
    interaction: Annotated[
        bool, option("Test whether the first space leads more in the first test.", "--interaction")
    ] = False,
    items: shared.Items = None,
    compose: Compose = False,
    column: shared.Column = None,
    item_columns: shared.ItemColumns = None,
    where: shared.Where = None,
    scale: shared.Scale = None,
    missing: shared.Missing = None,
    distance: shared.Distance = False,
    kind: shared.Kind = None,
    clean: shared.Clean = "constant",
    features: shared.Features = None,
    method: shared.Methods = None,
    overlap: shared.Overlap = "items",
    rsa: shared.Rsa = False,
    covariates: shared.Covariates = None,
    draws: shared.Draws = 1000,
    seed: shared.Seed = 0,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Test the differences between spaces, over seeds, pairs, items and raters."""
    table = connote.compare(**keywords(locals()))
    if as_json:
        print_json(table)
        return
    hidden = ["se", "first_test", "second_test"]
    if "method" in table and table["method"].equals(table["versus_method"]):
        hidden += ["method", "versus_method"]
    print_table(table.drop(columns=hidden, errors="ignore").dropna(axis=1, how="all"))


def raters(
    on: shared.On,
    clean: shared.Clean = "constant",
    column: shared.Column = None,
    item_columns: shared.ItemColumns = None,
    where: shared.Where = None,
    scale: shared.Scale = None,
    missing: shared.Missing = None,
    kind: shared.Kind = None,
    as_json: Json = False,
) -> None:
    """List each rater's agreement with the others, and who is dropped and why."""
    table = connote.raters(**keywords(locals()))
    print_rows(table if as_json else table.dropna(axis=1, how="all"), as_json)


def similarity(
    space: SpaceIn,
    items: Annotated[Path, option("Words, one on each line, or a table of ids and words.")],
    long: Annotated[bool, option("A row for each pair in each run.", "--long")] = False,
    compose: Compose = False,
    output: Annotated[
        Path | None, option("A CSV file; or .h5, for rsatoolbox.", "--output", "-o")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the cosines between stimuli as CSV, in their order."""
    from connote.io.tables import csv_text

    table = connote.similarity(space, items, long=long, compose=compose, output=output, force=force)
    table = table if long else table.reset_index(allow_duplicates=True)
    if as_json:
        print_json(table)
    else:
        print(output or csv_text(table).removesuffix("\n"))
