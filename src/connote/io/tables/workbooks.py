"""Excel and OpenDocument workbooks as cells of text."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from connote.errors import ConnoteError, listing, warn
from connote.io.reading import archive_names

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARTS = {"[Content_Types].xml", "mimetype"}
_MOST_BYTES, _MOST_CELLS = 1 << 30, 50_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError)
_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def is_workbook(path: Path) -> bool:
    """Whether a file is one, by its content."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == _OLD_EXCEL or bool(_PARTS & set(archive_names(path)))


def _check_size(path: Path) -> None:
    """A sheet is read as a rectangle, so one stray cell far away could fill the memory."""
    if not archive_names(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ConnoteError(f"{path} unpacks to over 1 GB. Save the sheet that you need as CSV.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            cells = _FILLED.findall(archive.read(name))
            letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
            if width * (height := max((int(row) for _, row in cells), default=0)) > _MOST_CELLS:
                raise ConnoteError(
                    f"{path} has cells as far as {letters.decode()}{height}, which makes over "
                    f"{_MOST_CELLS:,}. Clear any stray ones, or save it as CSV."
                )


def _text(value: object) -> str:
    """A cell as the spreadsheet would write it in a CSV."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value).upper() if isinstance(value, bool) else str(value).strip()


def read_sheet(path: Path) -> list[list[str]]:
    """The cells of the first sheet that holds anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        filled = [sheet for sheet in sheets if sheet.height]
        rows = filled[0].to_python(skip_empty_area=False) if filled else []
    except (CalamineError, *_DAMAGE) as error:
        raise ConnoteError(
            f"{path} cannot be read as a workbook ({error}). Save it as CSV."
        ) from error
    if filled[1:]:
        warn(
            f"{path}: read the sheet {filled[0].name!r}, and not "
            f"{listing(repr(sheet.name) for sheet in filled[1:])}. Save each as a file of its own."
        )
    return [[_text(value) for value in row] for row in rows]
