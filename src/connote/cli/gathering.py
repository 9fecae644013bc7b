"""Commands that get data: from people, and from the web."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import Force, argument, keywords, option


def collect(
    task: Annotated[str, argument("similarity, features or intrusion.", "TASK")],
    items: Annotated[
        Path, option("Words, or a table of id, word, category and image; or intrusion sets.")
    ],
    output: Annotated[Path, option("The HTML file to write.", "--output", "-o")],
    features: Annotated[str | None, option("The features to rate.", metavar="NAME|FILE")] = None,
    features_each: Annotated[int, option("Features that each person rates.")] = 1,
    trials: Annotated[int | None, option("The most for each person.  [default: all]")] = None,
    scale: Annotated[str, option("The lowest and highest rating.", metavar="LOW,HIGH")] = "1,5",
    images_each: Annotated[int, option("Images of an item to show at once.")] = 1,
    hide_words: Annotated[bool, option("Show images without their words.", "--hide-words")] = False,
    title: Annotated[str | None, option("The page's heading.")] = None,
    consent: Annotated[Path | None, option("A text file that people must agree to.")] = None,
    instructions: Annotated[Path | None, option("A text file that they read next.")] = None,
    post: Annotated[str | None, option("Send the answers here.", metavar="URL")] = None,
    completion: Annotated[str | None, option("Link to this at the end.", metavar="URL")] = None,
    force: Force = False,
) -> None:
    """Write a page that runs a task in a browser, and whose answers `evaluate` reads."""
    options = keywords(locals(), "task", "items", "output")
    options["scale"] = tuple(int(end) if end.is_integer() else end for end in options["scale"])
    print(connote.collect(task, items, output, **options))


def fetch(
    name: Annotated[
        str, argument("A wiki such as simplewiki, glove, glove-6b, or a data set.", "NAME")
    ],
    output: Annotated[
        Path | None, option("The folder to download to.  [default: the cache]", "--output", "-o")
    ] = None,
    mirror: Annotated[
        str | None, option("Another address with the same files.", metavar="URL")
    ] = None,
    contact: Annotated[str | None, option("Your e-mail address, which Wikimedia asks for.")] = None,
    force: Annotated[bool, option("Replace a wiki's dump by the newest.", "--force")] = False,
) -> None:
    """Download something once, resuming if it was stopped, and print where it is."""
    print(connote.fetch(name, output, mirror=mirror, contact=contact, force=force))
