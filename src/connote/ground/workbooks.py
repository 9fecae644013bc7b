"""Excel and OpenDocument workbooks as cells of text."""

import io
import zipfile
from pathlib import Path

from connote.ground.errors import ConnoteError, listing, warn

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MOST_BYTES = 1 << 30


def _is_workbook(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if file.read(4) == _OLD_EXCEL:
            return True
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return False
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ConnoteError(f"{path} unpacks to over 1 GB. Save the sheet that you need as CSV.")
    return True


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value).upper() if isinstance(value, bool) else str(value).strip()


def read_sheet(path: Path) -> list[list[str]] | None:
    """The first sheet that holds anything, or None if the file is no workbook."""
    if not _is_workbook(path):
        return None
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        filled = [sheet for sheet in sheets if sheet.height]
        rows = filled[0].to_python(skip_empty_area=False) if filled else []
    except CalamineError as error:
        raise ConnoteError(
            f"{path} cannot be read as a workbook ({error}). Save it as CSV."
        ) from error
    if filled[1:]:
        warn(
            f"{path}: read the sheet {filled[0].name!r}, and not "
            f"{listing(repr(sheet.name) for sheet in filled[1:])}. Save each as a file of its own."
        )
    return [[_text(value) for value in row] for row in rows]
