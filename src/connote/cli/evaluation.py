"""Commands that set spaces against stimuli and judgments."""

from pathlib import Path

import click

from connote.cli.command import JSON, Call, command
from connote.cli.printing import print_json, print_rows, print_scores, print_table

_MOST_DIMENSIONS = 12
_PLACES = {
    "regression": -2,
    "chance": -1,
    "one item left out": 1,
    "chance, one item left out": 2,
    "intercept alone": 3,
}
"""In a terminal, each validation stands beside its chance, and the other controls between them."""
_PREDICT = click.Option(
    ["--predict"],
    type=Path,
    metavar="PATH",
    help="Print the ratings expected for all pairs of these items instead.",
)


@command("spaces...", extras=[JSON])
def evaluate(call: Call) -> None:
    """Score spaces against people's judgments or brain images."""
    print_scores(call(), call.as_json)


@command(
    "spaces...", without=["interval", "voxels", "permutations", "threads", "tables"], extras=[JSON]
)
def compare(call: Call) -> None:
    """Test the differences between spaces, over seeds, pairs, items and raters."""
    table = call()
    if call.as_json:
        print_json(table)
        return
    hidden = ["se", "first_test", "second_test"]
    if "method" in table and table["method"].equals(table["versus_method"]):
        hidden += ["method", "versus_method"]
    print_table(table.drop(columns=hidden, errors="ignore").dropna(axis=1, how="all"))


@command("spaces...", extras=[_PREDICT, JSON])
def regress(call: Call) -> None:
    """Predict similarity from features or dimensions, validated on items left out."""
    fitted = call()
    if (items := call.extras["predict"]) is not None:
        print_rows(fitted.predict(items, compose=call.options["compose"]), call.as_json)
        return
    scores = fitted.scores
    if not call.as_json:
        places = scores["method"].map(_PLACES).fillna(0)
        scores = scores.assign(group=scores["space"].factorize()[0], place=places)
        scores = scores.sort_values(["group", "place"], kind="stable")
    print_scores(scores, call.as_json)
    if not call.as_json and len(weights := fitted.weights):
        if "features" not in call.options:
            weights = weights.groupby("space").head(_MOST_DIMENSIONS)
        shown = weights.drop(columns=["test", "dimension"], errors="ignore")
        print()
        print_table(shown.dropna(axis=1, how="all"))


@command(extras=[JSON])
def raters(call: Call) -> None:
    """List each rater's agreement with the others, and who is dropped and why."""
    table = call()
    print_rows(table if call.as_json else table.dropna(axis=1, how="all"), call.as_json)


@command("space", extras=[JSON])
def similarity(call: Call) -> None:
    """Write the cosines between stimuli, in their order."""
    from connote.io.tables.writing import csv_text

    table = call() if call.options["long"] else call().reset_index(allow_duplicates=True)
    if call.as_json:
        print_json(table)
    else:
        print(call.options.get("output") or csv_text(table).removesuffix("\n"))


COMMANDS = (evaluate, compare, regress, raters, similarity)
