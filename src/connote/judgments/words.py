"""Stimuli of which only the words matter."""

import os
import re
from pathlib import Path
from typing import Annotated

from connote.errors import ConnoteError, warn
from connote.io.labels import read_label
from connote.judgments.datasets import named
from connote.judgments.stimuli import Items, files_of, is_file, names_table, read_items
from connote.parameters import Input


def _files_of(text: str) -> list[Path]:
    """What is read for a text. Here a bare word is a word, though a folder has its name."""
    is_word = text.isalpha() and not is_file(text) and not named(text)
    return [] if is_word else files_of(text)


WordsInput = Annotated[Items, Input("words", files_of=_files_of)]

_ALSO_WORDS = ("men", "things")


def _is_words(text: str) -> bool:
    """Whether a text that names no file is words. Here one needs no comma, unless it is a path."""
    if text.strip().casefold() in _ALSO_WORDS:
        warn(f"Took {text!r} as a word. For the items of that data set, write '{text}:'.")
        return True
    if named(text.removesuffix(":")) or names_table(text):
        return False
    if "," in text:
        return True
    is_path = re.search(r"[/\\]", read_label(text).word)
    return not is_path and not (":" in text and named(text.partition(":")[0]))


def like_words(like: Items) -> list[str]:
    """The distinct labels of some stimuli. A repeat does no harm here, so a list may have one."""
    if isinstance(like, str) and not is_file(like) and _is_words(like):
        like = like.split(",")
    if isinstance(like, list | tuple) and all(isinstance(w, str | os.PathLike) for w in like):
        like = list(dict.fromkeys(map(str, like)))
    if not (words := [*dict.fromkeys(filter(None, map(str.strip, read_items(like).values())))]):
        raise ConnoteError("No word is named. Give some, as in hammer,saw,chisel.")
    return words
