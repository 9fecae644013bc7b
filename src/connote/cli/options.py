"""Arguments and options that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from connote.errors import ConnoteError


def option(text: str, *flags: str, metavar: str | None = None) -> Any:
    """An option with its help."""
    return typer.Option(*flags, help=text, metavar=metavar)


def argument(text: str, metavar: str) -> Any:
    """An argument with its help."""
    return typer.Argument(help=text, metavar=metavar)


def numbers(text: str | None, flag: str) -> list[float] | None:
    """Numbers that were typed with commas between them."""
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise ConnoteError(
            f"{flag} {text}: write numbers with commas between, as in 1,7."
        ) from None


CorpusIn = Annotated[Path, argument("A corpus folder.", "CORPUS")]
SpaceIn = Annotated[Path, argument("A space folder or a vector file.", "SPACE")]
SpacesIn = Annotated[list[Path], argument("Space folders or vector files.", "SPACE...")]
Output = Annotated[Path, option("The folder to write.", "--output", "-o")]
TableOut = Annotated[Path | None, option("Write the table to this CSV file.", "--output", "-o")]
Force = Annotated[bool, option("Replace the output.", "--force")]
Json = Annotated[bool, option("Print a JSON list of rows.", "--json")]
Threads = Annotated[int | None, option("Threads to use.  [default: every core]")]
Device = Annotated[str, option("cpu, or cuda for an NVIDIA GPU.")]
Run = Annotated[int | None, option("Use this run alone, counting from 0.")]
Encoding = Annotated[str | None, option("Of input with no byte-order mark.  [default: utf-8]")]
Compose = Annotated[bool, option("Let a missing phrase be the mean of its words.", "--compose")]


def _ends(scale: str) -> tuple[float, float]:
    """A scale as it was typed."""
    found = numbers(scale, "--scale") or []
    if len(found) != 2:
        raise ConnoteError(f"--scale {scale}: give the lowest and the highest rating, as in 1,7.")
    return found[0], found[1]


def keywords(given: Mapping[str, Any], *positional: str) -> dict[str, Any]:
    """A command's options as its function's keywords. Those that were not given are left out."""
    skipped = (*positional, "as_json")
    options = {k: v for k, v in given.items() if k not in skipped and v is not None}
    if "scale" in options:
        options["scale"] = _ends(options["scale"])
    if "missing" in options:
        options["missing"] = numbers(options["missing"], "--missing")
    return options
