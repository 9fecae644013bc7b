"""Rows of bare numbers with their words in a file beside them, as TensorBoard's projector has."""

from pathlib import Path

import numpy as np

from connote.compute.progress import log
from connote.errors import ConnoteError, counted, listing
from connote.io.reading import plain_name, read_text
from connote.io.tables import is_number, number
from connote.io.tables.roles import VECTOR_WORD
from connote.space.formats.array_readers import Imported

_LISTS = ("metadata", "meta", "labels", "words", "vocab", "vocabulary")
_ENDINGS = (".tsv", ".txt")


def with_words_beside(imported: Imported, path: Path) -> Imported:
    """What a file with no header holds, if what was read as its words is its first dimension."""
    words, vectors = imported
    if not all(map(is_number, words)):
        return imported
    own = path.with_name(f"{plain_name(path).stem}.metadata.tsv")
    lists = _lists_beside(path)
    if all(map(str.isdecimal, words)) and len(set(words)) == len(words) and own not in lists:
        return imported  # ids, as the nodes of a graph have
    if len(lists) != 1:
        cause = f"they may be in any of {listing(p.name for p in lists)}" if lists else "no words"
        raise ConnoteError(
            f"{path} holds only numbers, and {cause}. Start each row with its word, or list the "
            f"words in {own.name} beside it, one on each line."
        )
    labels = _words_in(lists[0], len(words))
    if len(labels) != len(words):
        raise ConnoteError(
            f"{path} has {counted(len(words), 'row')} of numbers, but {lists[0]} has "
            f"{counted(len(labels), 'word')}. List a word for each row in {own.name}."
        )
    log.info("%s: took the words from %s", path.name, lists[0].name)
    return labels, np.column_stack([np.array([*map(number, words)], np.float32), vectors])


def _lists_beside(path: Path) -> list[Path]:
    """The files that may hold the words: those named after the vectors, or else a usual list."""
    stem = plain_name(path).stem
    starts = [f"{stem}.", f"{stem}_", f"{stem}-", stem.removesuffix("tensor"), ""]
    for start in starts:
        files = (path.with_name(start + name + end) for name in _LISTS for end in _ENDINGS)
        if found := [file for file in files if file.is_file() and file != path]:
            return found[:1] if "metadata" in found[0].name else found
    return []


def _words_in(path: Path, wanted: int) -> list[str]:
    """A list's words. The projector's has a header if it has several columns; others may too."""
    lines = read_text(path).rstrip("\n").split("\n")
    first, *_ = rows = [line.split("\t") for line in lines]
    named = VECTOR_WORD.columns([cell.strip() for cell in first])
    has_one_more = len(rows) == wanted + 1
    is_header = (named or has_one_more) if len(first) > 1 else (named and has_one_more)
    rows = [row + [""] * len(first) for row in rows[bool(is_header) :]]
    text = [i for i in range(len(first)) if not all(is_number(row[i]) for row in rows)]
    at = [*named, *text, 0][0]
    return [row[at].strip(" ") for row in rows]
