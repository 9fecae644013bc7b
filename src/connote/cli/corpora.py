"""Commands that make a corpus."""

import json
from pathlib import Path

import click

from connote.cli.command import JSON, Call, command
from connote.cli.printing import announce_corpus, plain, print_rows, print_table

_PHRASE = click.Option(["--phrase"], multiple=True, help="Keep this as one word. Repeatable.")
_WHY = click.Option(
    ["--why"], multiple=True, metavar="TITLE", help="Give this article's path instead. Repeatable."
)


@command("inputs...", function="build_corpus", required=["output"], extras=[_PHRASE])
def corpus(call: Call) -> None:
    """Tokenise text, tables, CoNLL-U or a wiki's dump into a corpus."""
    from connote.judgments.stimuli import read_items

    file: Path | None = call.options.get("phrases")
    phrases = [*call.extras["phrase"], *(read_items(file).values() if file else ())]
    announce_corpus(call(phrases=phrases))


@command("corpus", required=["output"])
def context(call: Call) -> None:
    """Choose documents by metadata, category, relevance to words, or chance."""
    announce_corpus(call())


@command("corpus", extras=[_WHY, JSON])
def categories(call: Call) -> None:
    """Show what a walk down a wiki's categories reaches."""
    walk, titles = call(), call.extras["why"]
    if titles and call.as_json:
        print(json.dumps([{"title": title, "why": walk.why(title)} for title in titles], indent=1))
    elif titles:
        print("\n".join(plain(walk.why(title)) for title in titles))
    else:
        print_rows(walk.depths, call.as_json)
        if not call.as_json and len(walk.subtrees):
            print("\nThe subtrees that contribute most:")
            print_table(walk.subtrees)


@command("corpora...", required=["output"])
def mix(call: Call) -> None:
    """Mix documents drawn from several corpora."""
    announce_corpus(call())


COMMANDS = (corpus, context, categories, mix)
