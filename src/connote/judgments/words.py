"""Words, however a user gives them."""

import os
from collections.abc import Mapping
from pathlib import Path

from connote.errors import ConnoteError
from connote.judgments.datasets import named
from connote.judgments.intrusion_answers import IntrusionVotes
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items, read_items

_LISTS = (".csv", ".tsv", ".txt", ".xlsx", ".xls")


def like_words(like: Items) -> list[str]:
    """Words from a list, a file, a text with commas between them, or a named data set's items."""
    if isinstance(like, str | os.PathLike) and not os.path.isfile(Path(like).expanduser()):  # noqa: PTH113
        text = str(like)
        if ":" in text and named(text):
            tests = load_judgments(text, ReadingOptions())
            like = {w: w for t in tests if not isinstance(t, IntrusionVotes) for w in t.labels}
        elif isinstance(like, str) and not text.lower().endswith(_LISTS):
            like = text.split(",")
    if isinstance(like, list | tuple | set):
        like = {str(word): str(word) for word in (sorted(like) if isinstance(like, set) else like)}
    found = (like if isinstance(like, Mapping) else read_items(like)).values()
    if not (words := list(dict.fromkeys(filter(None, (str(word).strip() for word in found))))):
        raise ConnoteError("--like names no word. Give some, as in hammer,saw,chisel.")
    return words
