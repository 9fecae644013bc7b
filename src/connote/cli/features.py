"""Commands that project words onto features."""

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
    argument,
    keywords,
    option,
)
from connote.cli.printing import print_rows, print_scores, print_table
from connote.errors import ConnoteError

Features = Annotated[str, option("nature, transportation or a file.", metavar="NAME|FILE")]
Method = Annotated[
    str | None, option("contextual or adjective.  [default: contextual, if there are objects]")
]


def project(
    space: SpaceIn,
    features: Features,
    words: Annotated[
        list[str] | None, argument("The words to rate.  [default: the paper's ten]", "[ITEM]...")
    ] = None,
    items: Annotated[Path | None, option("A file of words, or of ids and words, instead.")] = None,
    method: Method = None,
    overlap: shared.Overlap = "endpoints",
    compose: Compose = False,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Rate words on features such as size, by projection."""
    if words and items:
        raise ConnoteError("Name the items, or give --items, but not both.")
    table = connote.project(
        space,
        words or items,
        features=features,
        method=method,
        overlap=overlap,
        compose=compose,
        output=output,
        force=force,
    )
    print_rows(table, as_json)


def check_features(
    space: SpaceIn, features: Features, compose: Compose = False, as_json: Json = False
) -> None:
    """Tell whether each feature's endpoints agree with one another."""
    print_rows(connote.check_features(space, features, compose=compose), as_json)


def propose(
    space: SpaceIn,
    on: shared.On,
    items: shared.Items = None,
    output: TableOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Propose features' endpoints from a few rated items."""
    print_rows(connote.propose(space, on, output, items=items, force=force), as_json)


def regress(
    spaces: SpacesIn,
    on: Annotated[str, option("Ratings of similarity.", metavar="FILE|NAME")],
    features: Annotated[
        str | None,
        option("nature, transportation or a file.  [default: the space's own dimensions]"),
    ] = None,
    method: Method = None,
    overlap: shared.Overlap = "items",
    solver: Annotated[str, option("nonnegative, or the paper's least-squares.")] = "nonnegative",
    penalty: Annotated[float | None, option("The ridge's.  [default: features / items]")] = None,
    predict: Annotated[
        Path | None, option("Print the ratings expected for all pairs of these items instead.")
    ] = None,
    items: shared.Items = None,
    compose: Compose = False,
    column: shared.Column = None,
    item_columns: shared.ItemColumns = None,
    where: shared.Where = None,
    scale: shared.Scale = None,
    missing: shared.Missing = None,
    distance: shared.Distance = False,
    clean: shared.Clean = "constant",
    interval: shared.Interval = "seeds",
    draws: shared.Draws = 1000,
    permutations: shared.Permutations = 0,
    seed: shared.Seed = 0,
    threads: Threads = None,
    tables: shared.Tables = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Predict similarity from features or dimensions, validated on items left out."""
    options = keywords(locals(), "spaces", "on", "predict")
    fitted = connote.regress(spaces, on, **options)
    if predict is not None:
        print_rows(fitted.predict(predict, compose=compose), as_json)
        return
    print_scores(fitted.scores, as_json)
    if not as_json and len(fitted.weights):
        print()
        weights = fitted.weights.groupby("space").head(
            12 if features is None else len(fitted.weights)
        )
        print_table(
            weights.drop(columns=["test", "dimension"], errors="ignore").dropna(axis=1, how="all")
        )
