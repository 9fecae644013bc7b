"""Dependency-parsed text in CoNLL-U."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from connote.corpus.batches import Batch, metadata_table
from connote.corpus.formats.documents import Source
from connote.corpus.syntax import Sentences, Token
from connote.errors import ConnoteError, counted
from connote.io.reading import open_text, plain_name

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b\s*(?:id\s*=?)?(.*)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_BATCH_WORDS = 1 << 17


def _sentence(lines: list[tuple[int, str]], source: Source) -> list[Token]:
    """A sentence's words. Ranges (`2-3`) and empty nodes (`4.1`) are no part of the tree."""
    rows: list[tuple[int, list[str]]] = []
    for line, text in lines:
        cells = [cell.strip() for cell in text.rstrip().split("\t")]
        if _NOT_A_WORD.fullmatch(cells[0]):
            continue
        if len(cells) != 10:
            fault = f"{counted(len(cells), 'field')}, where CoNLL-U has 10 divided by tabs"
        elif cells[0] != str(len(rows) + 1):
            fault = f"the id is {cells[0]!r}, not {len(rows) + 1}; is a blank line missing?"
        else:
            rows.append((line, cells))
            continue
        raise ConnoteError(f"{source.path}, line {line:,}: {fault}. Mend the line.")
    tokens: list[Token] = []
    for line, cells in rows:
        head = cells[6]
        if head != "_" and not (head.isdecimal() and int(head) <= len(rows) and head != cells[0]):
            raise ConnoteError(
                f"{source.path}, line {line:,}: the head {head!r} is not another of the sentence's "
                f"{counted(len(rows), 'word')}, nor 0. Mend the line."
            )
        word = cells[2] if source.lemmas and cells[2] not in ("_", "") else cells[1]
        tokens.append((word, None if head in ("_", "0") else int(head) - 1, cells[7]))
    if source.lemmas and len(rows) > 3 and all(cells[2] == "_" != cells[1] for _, cells in rows):
        raise ConnoteError(
            f"{source.path}, line {rows[0][0]:,}: this sentence has no lemmas. Leave out `lemmas`."
        )
    return tokens


def read_conllu(source: Source) -> Iterator[Batch]:
    """One document for each `# newdoc`, or for the file if it has none."""
    sentences, lines = Sentences(), list[tuple[int, str]]()
    ends: list[int] = []
    closed: list[tuple[int, str]] = []
    current, begun = (1, plain_name(source.path).stem), False

    def flush() -> Batch:
        """The sentences so far, and the documents that have ended among them."""
        starts, titles = [line for line, _ in closed], [{"title": t or None} for _, t in closed]
        metadata = metadata_table(source.name, starts, titles)
        return Batch(sentences.words, np.array(ends, np.int64), metadata, sentences.syntax())

    with open_text(source.path, source.encoding) as file:
        for line, text in enumerate(itertools.chain(file, ["\n", "# newdoc"]), 1):
            if text.isspace():
                sentences.add(_sentence(lines, source))
                begun, lines = begun or bool(lines), []
                if len(sentences.words) > _BATCH_WORDS:
                    yield flush()
                    sentences, ends, closed = Sentences(), [], []
            elif not text.startswith("#"):
                lines.append((line, text))
            elif opening := _NEW_DOCUMENT.match(text):
                if begun:
                    ends.append(len(sentences.words))
                    closed.append(current)
                current, begun = (line, opening[1].strip()), False
    yield flush()
