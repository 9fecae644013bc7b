"""Commands that get data: from people, and from the web."""

from connote.cli.command import Call, command


@command("task")
def collect(call: Call) -> None:
    """Write a page that runs a task in a browser."""
    print(call())


@command("name")
def fetch(call: Call) -> None:
    """Download a source of predictions, a data set, GloVe or a wiki, and print where it is."""
    print(call())


COMMANDS = (collect, fetch)
