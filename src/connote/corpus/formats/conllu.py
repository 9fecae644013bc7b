"""Dependency-parsed text in CoNLL-U, or in CoNLL-U Plus."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import numpy as np

from connote.corpus.batches import Batch, metadata_table
from connote.corpus.formats.documents import Source
from connote.corpus.syntax import Sentences, Token
from connote.errors import ConnoteError, counted, warn
from connote.io.reading import open_text, plain_name

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b\s*(?:id\s*=?)?(.*)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_BLANK_WORD = re.compile(r"(\d+)\t[^\S\t]*[\t\n]")
_BROKEN = re.compile(r"\d+\t\s*")
_TOKEN_OR_COMMENT = re.compile(r"#|\s*\d+([-.]\d+)?\t|(\S*\t){4}|\d+\s.*\s_\s")
_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_USED = ("ID", "FORM", "LEMMA", "HEAD", "DEPREL")
_BATCH_WORDS = 1 << 17


class _Columns:
    """Where a file has the columns that are used. CoNLL-U Plus declares its own."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.used = itemgetter(*(names.index(name) if name in names else -1 for name in _USED))


def _declared(names: list[str], source: Source, line: int) -> _Columns:
    """The columns that a line declares, which must have the words."""
    if (needed := "LEMMA" if source.lemmas else "FORM") not in names:
        remedy = "Leave out `lemmas`" if source.lemmas else "Export the words too"
        raise ConnoteError(f"{source.path}, line {line:,}: there is no column {needed}. {remedy}.")
    return _Columns(names)


def _whole_lines(file: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. One that was broken by a line end in its word is made whole."""
    lines = enumerate(file, 1)
    for line, text in lines:
        if text[-2:].isspace() and _BROKEN.fullmatch(text):
            text += next((later for _, later in lines if not later.isspace()), "")
        yield line, text


def _cells(text: str, width: int) -> list[str]:
    """A line's fields. spaCy has tokens of white space, whose tabs divide nothing."""
    cells = [*map(str.strip, text.rstrip().split("\t"))]
    if "" in cells and (blank := _BLANK_WORD.match(text)):
        rest = text[blank.end() :].strip().split("\t")
        if width - 3 <= len(rest) <= width - 2:
            return [blank[1], *[""] * (width - 1 - len(rest)), *map(str.strip, rest)]
    return cells


def _sentence(lines: list[tuple[int, str]], source: Source, columns: _Columns) -> list[Token]:
    """A sentence's words. Ranges (`2-3`) and empty nodes (`4.1`) are no part of the tree."""
    rows: list[tuple[int, tuple[str, ...]]] = []
    width, numbered = len(columns.names), "ID" in columns.names
    absent = ["_"] * width
    for line, text in lines:
        cells = _cells(text, width)
        used = columns.used(cells + absent)
        if not used[0].isdecimal() and _NOT_A_WORD.fullmatch(used[0]):
            continue
        if len(cells) != width:
            layout = "CoNLL-U has" if columns.names is _STANDARD else "global.columns names"
            fault = f"{counted(len(cells), 'field')}, where {layout} {width} divided by tabs"
        elif numbered and used[0] != str(len(rows) + 1):
            fault = f"the id is {used[0]!r}, not {len(rows) + 1}; is a blank line missing?"
        else:
            rows.append((line, used))
            continue
        raise ConnoteError(f"{source.path}, line {line:,}: {fault}. Mend the line.")
    tokens: list[Token] = []
    for line, (ident, form, lemma, head, relation) in rows:
        if head == ident and relation.lower() == "root":  # as spaCy has it
            head = "0"
        if head != "_" and not (head.isdecimal() and int(head) <= len(rows) and head != ident):
            raise ConnoteError(
                f"{source.path}, line {line:,}: the head {head!r} is not another of the sentence's "
                f"{counted(len(rows), 'word')}, nor 0. Mend the line."
            )
        word = lemma if source.lemmas and form and lemma not in ("_", "") else form
        tokens.append((word, None if head in ("_", "0") else int(head) - 1, relation))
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
    columns, blanks, in_text = _Columns(_STANDARD), 0, False

    def flush() -> Batch:
        """The sentences so far, and the documents that have ended among them."""
        starts, titles = [line for line, _ in closed], [{"title": t or None} for _, t in closed]
        metadata = metadata_table(source.name, starts, titles)
        return Batch(sentences.words, np.array(ends, np.int64), metadata, sentences.syntax())

    with open_text(source.path, source.encoding) as file:
        for line, text in _whole_lines(itertools.chain(file, ["\n", "# newdoc\n"])):
            if in_text and not _TOKEN_OR_COMMENT.match(text):
                continue  # the sentence's own text has a line end in it
            in_text = text.startswith("# text") and not lines and columns.names[0] == "ID"
            if text.isspace():
                sentences.add(tokens := _sentence(lines, source, columns))
                blanks += sum(not word for word, _, _ in tokens)
                begun, lines = begun or bool(lines), []
                if len(sentences.words) > _BATCH_WORDS:
                    yield flush()
                    sentences, ends, closed = Sentences(), [], []
            elif not text.startswith("#"):
                lines.append((line, text))
            elif declaration := _DECLARATION.match(text):
                columns = _declared(declaration[1].upper().split(), source, line)
            elif opening := _NEW_DOCUMENT.match(text):
                if begun:
                    ends.append(len(sentences.words))
                    closed.append(current)
                current, begun = (line, opening[1].strip()), False
    _sentence(lines, source, columns)  # refuses a last line that is broken, and so took the end
    if blanks:
        warn(f"{source.path}: skipped {counted(blanks, 'token')} of white space alone.")
    yield flush()
