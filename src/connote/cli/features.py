"""Commands that rate words on features."""

import sys
from contextlib import redirect_stdout

import click

from connote.cli.command import JSON, Call, command
from connote.cli.printing import plain, print_rows, print_table
from connote.errors import ConnoteError, counted

_ACCURACY = click.Option(
    ["--accuracy"], is_flag=True, help="Print each feature's accuracy in place of the ratings."
)


@command("stimuli", extras=[_ACCURACY, JSON])
def norms(call: Call) -> None:
    """Rate many words on features, from people's ratings of a few."""
    if call.extras["accuracy"] and "ratings" not in call.options:
        raise ConnoteError("A projection has no measured accuracy. Give --ratings.")
    result = call()
    if call.extras["accuracy"]:
        print_rows(result.accuracy, call.as_json)
        return
    if (output := call.options.get("output")) and not call.as_json:
        items, features = result.ratings.shape
        sizes = counted(items, "stimulus", "stimuli"), counted(features, "feature")
        print(f"{plain(output)}: {', '.join(sizes)}")
    else:
        print_rows(result.to_frame(), call.as_json)
    if len(result.accuracy):
        with redirect_stdout(sys.stderr if call.as_json else sys.stdout):
            print("\nCross-validated accuracy, with each rated word left out in turn:")
            print_table(result.accuracy)


@command("space", extras=[click.Argument(["words"], nargs=-1), JSON])
def project(call: Call) -> None:
    """Rate WORDS, or a file's items, on features such as size."""
    words, file = call.extras["words"], call.options.get("items")
    if words and file:
        raise ConnoteError("Name the items, or give --items, but not both.")
    print_rows(call(items=words or file), call.as_json)


@command("space", extras=[JSON])
def check_features(call: Call) -> None:
    """Tell whether each feature's endpoints agree with one another."""
    print_rows(call(), call.as_json)


@command("space", extras=[JSON])
def propose(call: Call) -> None:
    """Propose features' endpoints from a few rated items."""
    print_rows(call(), call.as_json)


COMMANDS = (norms, project, check_features, propose)
