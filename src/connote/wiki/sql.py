"""MediaWiki's tables as mysqldump writes them, with their columns by name."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from connote.compute.arrays import Ints
from connote.errors import ConnoteError, listing
from connote.io.reading import open_bytes, plain_name
from connote.wiki import sql_kernel as kernel

_HEAD = 1 << 16
_PIECE = 1 << 23
_ROWS = 1 << 18
_CREATE = re.compile(r"CREATE TABLE (?:IF NOT EXISTS )?`?(\w+)`?\s*\((.*?)\)[^()]*?;", re.S)
_INSERTED_COLUMNS = re.compile(r"^(?:INSERT|REPLACE) [^(\n]*?`?\s*\(([\w`, ]+)\)\s*VALUES", re.M)
_NO_COLUMN = {"PRIMARY", "KEY", "UNIQUE", "INDEX", "FULLTEXT", "CONSTRAINT"}


def is_table(path: Path) -> bool:
    """Whether a file is named as a table's dump."""
    return plain_name(path).suffix.lower() == ".sql"


class SqlTable:
    """One table's dump: its `name`, its `columns`, and the `wiki` that it says it is from."""

    def __init__(self, path: Path, advance: Callable[[int], None] = lambda _: None) -> None:
        self.path, self._advance = path, advance
        with open_bytes(path) as file:
            head = file.read(_HEAD).decode(errors="replace")
        if not (created := _CREATE.search(head)):
            raise ConnoteError(
                f"{path} has no CREATE TABLE, so its columns are unknown. Use the whole dump."
            )
        definitions = re.sub(r"'[^']*'|\([^()]*\)", "", created[2]).split(",")
        words = [word.split()[0] for word in definitions if word.strip()]
        self.name = created[1]
        self.columns = [word.strip("`") for word in words if word.upper() not in _NO_COLUMN]
        if listed := _INSERTED_COLUMNS.search(head):
            self.columns = re.findall(r"\w+", listed[1])
        self.wiki = "".join(re.findall(r"^-- Host:.*Database: (\w+)", head, re.M)[:1])
        by_mysqldump = re.search(r"^-- (MySQL|MariaDB) dump.*Distrib", head, re.M)
        self._has_trailer = bool(by_mysqldump) and "DISABLE KEYS" in head

    def read(
        self, numbers: Sequence[str], text: str | None = None
    ) -> Iterator[tuple[Ints, pa.Array]]:
        """Some rows at a time: an array with a row for each of `numbers`, and `text` as bytes."""
        if lacking := [name for name in (*numbers, text) if name and name not in self.columns]:
            raise ConnoteError(
                f"{self.path} has no column {listing(lacking)}, only {listing(self.columns)}. "
                "Its layout is one that connote does not know."
            )
        slots = np.array([numbers.index(c) if c in numbers else -1 for c in self.columns])
        wanted = self.columns.index(text) if text else -1
        data, state, done, tail = b"", kernel.OUTSIDE, 0, b""
        with open_bytes(self.path, self._advance) as file:
            while len(data) < _PIECE and (piece := file.read(_PIECE)):
                data, tail, rows = data + piece, (tail + piece[-4096:])[-4096:], _ROWS
                while rows == _ROWS:
                    values = np.empty((_ROWS, len(numbers)), np.int64)
                    strings, offsets = np.empty(len(data), np.uint8), np.zeros(_ROWS + 1, np.int32)
                    codes = np.frombuffer(data, np.uint8)
                    rows, used, state = kernel.parse(
                        codes, state, slots, wanted, values, strings, offsets
                    )
                    data, done = data[used:], done + used
                    if state == kernel.MALFORMED:
                        raise self._damaged(done, f"a row lacks the table's {len(slots)} columns")
                    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(strings)]
                    yield values[:rows].T, pa.Array.from_buffers(pa.binary(), rows, buffers)
        unfinished = self._has_trailer and not re.search(rb"ENABLE KEYS|Dump completed", tail)
        in_statement = state != kernel.OUTSIDE or data.startswith(b"INSERT")
        if in_statement or len(data) >= _PIECE or unfinished:
            raise self._damaged(done, "it ends too soon")

    def _damaged(self, place: int, cause: str) -> ConnoteError:
        """The message for a dump that cannot be read past some byte."""
        return ConnoteError(
            f"{self.path} is cut short or damaged at byte {place:,} of its content: {cause}. "
            "Download it again."
        )
