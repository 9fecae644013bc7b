"""Commands that project words onto features."""

import click

from connote.cli.command import JSON, Call, command
from connote.cli.printing import print_rows
from connote.errors import ConnoteError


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


COMMANDS = (project, check_features, propose)
