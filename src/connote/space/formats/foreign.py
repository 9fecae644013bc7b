"""Other tools' vectors, recognised by their content."""

import re
from pathlib import Path

import numpy as np
from scipy import sparse

from connote.errors import ConnoteError, listing, warn
from connote.io.reading import check_encoding, marked_encoding, open_bytes
from connote.io.tables import is_number, read_table
from connote.io.tables.workbooks import is_workbook
from connote.space.formats import array_readers
from connote.space.formats.array_readers import Imported
from connote.space.formats.comments import leading_comments
from connote.space.formats.projector import with_words_beside
from connote.space.formats.word2vec_reader import read_word2vec
from connote.space.model import Space

_FASTTEXT = b"\xba\x16\x4f\x2f"
_MURPHY = re.compile(rb"#(singVals|target|labels)\b")
_MOSTLY_ZEROS = 0.5
_CELL_OF_NUMBERS = re.compile(r'[;|,]\s*"?[-+]?[\d.][\d.eE+-]*"?\s*([;|,]|$)')
_COUNTS = re.compile(r"\s*\d+\s+\d+\s*")
_AFTER_A_SPACE = re.compile(r"[^\s;|,]\s+[-+]?[\d.]+(e.?\d+)?\s*$")


def _is_table(head: bytes) -> bool:
    """Whether the first lines have their numbers in cells, and not between spaces."""
    text = head.decode(marked_encoding(head) or "latin-1", "replace")
    if _MURPHY.match(head):
        return False
    text = text.removeprefix(leading_comments(text))
    lines = [line for line in text.splitlines()[:8] if re.search(r"\d", line)]
    if "\0" in text or not lines or _COUNTS.fullmatch(lines[0]):
        return False
    if all(re.match(r'"[^"]+" ', line) for line in lines):  # as R's write.table quotes words
        return True
    lines = lines[1:] or lines  # the first may be a header
    in_cells = sum(
        bool(_CELL_OF_NUMBERS.search(line)) and not _AFTER_A_SPACE.search(line) for line in lines
    )
    top = text.partition("\n")[0]
    headed = "\t" in top and not re.search(r"\t-?[\d.]+(e-?\d+)?\s*$", top)
    return in_cells > len(lines) / 2 or headed or text.startswith(("\t", "word\t0\t1"))


def _starts_with_numbers(head: bytes) -> bool:
    """Whether the first row has no word, and is no header."""
    text = head.decode(marked_encoding(head) or "latin-1", "replace")
    first = re.split(r"[\r\n]", text.removeprefix(leading_comments(text)).lstrip(), maxsplit=1)[0]
    return not _COUNTS.fullmatch(first) and all(
        map(is_number, re.split(r"[\s,;|]+", first.strip()))
    )


def read_vectors(path: Path, encoding: str | None, escape: bool) -> Imported:
    """A file's words and vectors. Only a regular file can be looked at first: a pipe is word2vec's.

    Workbooks, Parquet and text with a byte-order mark state their own encoding, which prevails.
    """
    encoding = encoding and check_encoding(encoding)
    head = b""
    if path.is_file():
        if array_readers.is_npz(path):
            return array_readers.read_npz(path, encoding)
        if is_workbook(path):
            return array_readers.from_table(read_table(path))
        with open_bytes(path) as file:
            head = file.read(1 << 18)
    if head.startswith(b"PAR1"):
        return array_readers.read_parquet(path)
    if re.match(rb"\x80[\x02-\x05]", head):
        raise ConnoteError(
            f"{path} is a pickle, which is never loaded. Open it with gensim and pass the object, "
            "or use save_word2vec_format."
        )
    if head.startswith(_FASTTEXT):
        from connote.space.formats.fasttext_reader import read_fasttext

        with open_bytes(path) as file:
            keys, vectors = read_fasttext(file, path)
    elif _is_table(head[: head.rfind(b"\n") + 1] if len(head) == 1 << 18 else head):
        table = array_readers.read_csv(path, encoding, escape)
        return with_words_beside(table, path) if _starts_with_numbers(head) else table
    else:
        keys, vectors, encoding = read_word2vec(path, encoding)
    if _MURPHY.match(head) and vectors.min() >= 0 and (vectors == 0).mean() > _MOSTLY_ZEROS:
        vectors = sparse.csr_array(vectors)  # as Murphy et al. released theirs
    imported = _decode(keys, encoding or "utf-8", escape, path), vectors
    return with_words_beside(imported, path) if _starts_with_numbers(head) else imported


def as_imported(imported: Imported, name: str, place: object) -> Space:
    """A space with the first vector of each word."""
    words, vectors = imported
    if not words or vectors.shape[0] != len(words) or not vectors.shape[1]:
        raise ConnoteError(
            f"{place} has {len(words):,} words, and {vectors.shape} numbers. Give each a row."
        )
    if not sparse.issparse(vectors):
        with np.errstate(over="ignore"):
            vectors = np.ascontiguousarray(vectors, np.float32)
    if len(set(words)) < len(words):
        first: dict[str, int] = {}
        again = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
        warn(f"{place}: kept the first vector of words that occur again: {listing(again)}.")
        words, vectors = list(first), vectors[list(first.values())]
    return Space(words, vectors, name=name)


def _decode(keys: list[bytes], encoding: str, escape: bool, path: Path) -> list[str]:
    """The words of a file whose bytes were split before they were decoded."""
    words = []
    for entry, key in enumerate(keys, 1):
        try:
            words.append(key.decode(encoding, "backslashreplace" if escape else "strict"))
        except UnicodeDecodeError as error:
            raise ConnoteError(
                f"{path}, entry {entry:,}: the word {key[:60]!r} is not {encoding}; word2vec cuts "
                "long words in mid-character. Run `connote.convert` with `escape=True` to keep "
                "such bytes as \\xNN, or with `encoding`."
            ) from error
    return words
