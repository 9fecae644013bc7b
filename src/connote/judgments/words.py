"""Words, however a user gives them."""

import os
from pathlib import Path
from typing import Annotated

from connote.errors import ConnoteError, warn
from connote.io.reading import PathLike
from connote.judgments.datasets import local_files, named
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items, read_items
from connote.parameters import Input


def _is_file(text: PathLike) -> bool:
    """Whether a text, which may be too long for a path, names a file."""
    return os.path.isfile(Path(text).expanduser())  # noqa: PTH113


def _files_of(text: str) -> list[Path]:
    """What is read for a text, which is nothing if it is only words."""
    return [Path(text)] if _is_file(text) else local_files(text.removesuffix(":"))


WordsInput = Annotated[Items, Input("words", files_of=_files_of)]

_ALSO_A_WORD = "men"
_LISTS = (".csv", ".tsv", ".txt", ".xlsx", ".xls")


def like_words(like: Items) -> list[str]:
    """Words from a list, a file, a text with commas between them, or a named data set's items."""
    if isinstance(like, str | os.PathLike) and not _is_file(like):
        if (text := str(like)).strip().casefold() == _ALSO_A_WORD:
            warn(f"Took {text!r} as a word. For the items of that data set, write '{text}:'.")
            like = [text]
        elif named(name := text.removesuffix(":")):
            like = [word for test in load_judgments(name, ReadingOptions()) for word in test.labels]
        elif isinstance(like, str) and not text.lower().endswith(_LISTS):
            like = text.split(",")
    if isinstance(like, list | tuple | set):
        like = {str(word): str(word) for word in (sorted(like) if isinstance(like, set) else like)}
    if not (words := [*dict.fromkeys(filter(None, map(str.strip, read_items(like).values())))]):
        raise ConnoteError("No word is named. Give some, as in hammer,saw,chisel.")
    return words
