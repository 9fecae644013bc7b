"""How far a workbook's cells reach, found without reading them.

A sheet is read as a rectangle, so one stray cell far away could fill the memory.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from xml.parsers import expat

from connote.errors import ConnoteError

_MOST_BYTES, _MOST_CELLS = 1 << 30, 50_000_000
_ANY_SHAPE, _MOST_PER_VALUE = 5_000_000, 20
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})[^<>]*(?<!/)>""")
_XLSX_ROW = re.compile(rb"""<(?:\w+:)?row\s[^<>]*?\br=["'](\d{1,10})""")
_XLSX_BARE_CELL = re.compile(rb"<(?:\w+:)?c(?![^<>]*\br=)[\s>]")
# The record in which a sheet of an .xls declares its first and last rows and columns.
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\x00\x00(..[\x00\x01]\x00)..(..)\x00\x00", re.S)
_XLSB_ROW, _XLSB_VALUES = 0, range(2, 12)


class Extent(NamedTuple):
    """A sheet's last filled row and column, and how many values the file holds for it."""

    height: int
    width: int
    values: int


def is_too_wide(cells: int, values: int) -> bool:
    """Whether a rectangle of cells is too large to hold, or large and nearly empty."""
    return cells > _MOST_CELLS or cells > max(_ANY_SHAPE, _MOST_PER_VALUE * values)


def _xlsx(content: bytes) -> Extent:
    """From the cells' addresses; where they have none, from their rows'."""
    cells = _XLSX_CELL.findall(content)
    letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
    height = max((int(row) for _, row in cells), default=0)
    if not _XLSX_BARE_CELL.search(content):
        return Extent(height, width, len(cells))
    rows = [len(_XLSX_BARE_CELL.findall(row)) for row in content.split(b"row>")]
    height = max(height, len(rows), *map(int, _XLSX_ROW.findall(content)))
    return Extent(height, width + max(rows), len(cells) + sum(rows))


def _xlsb(content: bytes) -> Extent:
    """From the records, each of which starts with its type and its size, seven bits to a byte."""
    at = row = height = width = values = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in range(0, 28, 7):
            value, at = value | (content[at] & 0x7F) << shift, at + 1
            if content[at - 1] < 0x80:
                break
        return value

    while at < len(content):
        kind, size = number(), number()
        place = int.from_bytes(content[at : at + 4], "little") + 1
        if kind == _XLSB_ROW:
            row = place
        elif kind in _XLSB_VALUES:
            height, width, values = max(height, row), max(width, place), values + 1
        at += size
    return Extent(height, width, values)


def _ods(content: IO[bytes]) -> list[Extent]:
    """From the rows and cells, each of which may stand for many that are alike."""
    sheets, row, column = [Extent(0, 0, 0)], 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            sheets.append(Extent(row := 0, 0, 0))
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith(("office:", "table:formula")) for name in attributes):
                sheets[-1] = Extent(row, max(column, sheets[-1].width), sheets[-1].values + 1)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(content)
    return sheets


def _extents(path: Path) -> Iterator[Extent]:
    """Each sheet's extent, in whichever format the file is."""
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    if not is_archive:
        sheets = _XLS_DIMENSIONS.findall(content := path.read_bytes())
        for rows, columns in sheets:
            height, width = struct.unpack("<IH", rows + columns)
            yield Extent(height, width, len(content) // 6 // len(sheets))
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ConnoteError(f"{path} unpacks to over 1 GB. Save the sheet that you need as CSV.")
        for name in archive.namelist():
            if name == "content.xml":
                with archive.open(name) as member:
                    yield from _ods(member)
            elif re.fullmatch(r"(?i)xl/(worksheets/[^/]+|sheet[^/]*)\.(xml|bin)", name):
                yield (_xlsb if name.endswith("bin") else _xlsx)(archive.read(name))


def _address(extent: Extent) -> str:
    """The far corner of a sheet, as in XFD1000."""
    letters, column = "", extent.width
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{extent.height}"


def check_size(path: Path) -> None:
    """Refuse a workbook whose sheets would not fit in memory."""
    sheets = list(_extents(path))
    cells = sum(sheet.height * sheet.width for sheet in sheets)
    if is_too_wide(cells, sum(sheet.values for sheet in sheets)):
        farthest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        raise ConnoteError(
            f"{path} has cells as far as {_address(farthest)}, which makes {cells:,} to read. "
            "Clear any stray ones, or save the part that you need as CSV."
        )
