"""Commands that look into corpora and spaces, and convert them."""

import json

import click

from connote.cli.command import JSON, Call, command
from connote.cli.printing import print_facts, print_rows


@command(without=["target"], extras=[click.Argument(["path"]), JSON])
def info(call: Call) -> None:
    """Say what a corpus or a space is, or how a file of judgments would be read."""
    facts = call(target=call.extras["path"])
    if call.as_json:
        print(json.dumps([facts], indent=1))
    else:
        print_facts(facts)


@command("space", "word", extras=[JSON])
def neighbors(call: Call) -> None:
    """List the words nearest to one."""
    print_rows(call(), call.as_json)


@command("source", "output")
def convert(call: Call) -> None:
    """Import vectors, or export them for word2vec, R, NumPy or TensorBoard."""
    print(call())


COMMANDS = (info, neighbors, convert)
