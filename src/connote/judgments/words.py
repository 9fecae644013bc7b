"""Words, however a user gives them."""

import os
from pathlib import Path
from typing import Annotated

from connote.errors import ConnoteError, warn
from connote.judgments.datasets import local_files, named
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items, read_items
from connote.parameters import Input

WordsInput = Annotated[Items, Input("words", files_of=local_files)]

_ALSO_A_WORD = "men"
_LISTS = (".csv", ".tsv", ".txt", ".xlsx", ".xls")


def like_words(like: Items) -> list[str]:
    """Words from a list, a file, a text with commas between them, or a named data set's items."""
    if isinstance(like, str | os.PathLike) and not os.path.isfile(Path(like).expanduser()):  # noqa: PTH113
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
        raise ConnoteError("`like` names no word. Give some, as in hammer,saw,chisel.")
    return words
