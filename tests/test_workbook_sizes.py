"""A few stray cells must not make a workbook fill the memory, whatever its format."""

import struct
import zipfile

import pytest
from panels import save_book

from connote import ConnoteError
from connote.io.tables import read_table

CELL = '<table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell>'


def archive(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def ods(path, rows, columns, times=""):
    """With a cell at A1, one after so many empty rows and columns, and empty ones to the edge."""
    gap = '<table:table-cell table:number-columns-repeated="{}"/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    body = row.format(1, CELL.format("", "a") + gap.format(16383)) + row.format(rows, gap.format(9))
    body += row.format(1, gap.format(columns) + CELL.format(times, "b"))
    body += row.format(900_000, gap.format(16384))
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text"))
    content = f"<office:document-content {spaces}><office:body><office:spreadsheet>"
    content += f'<table:table table:name="s">{body}</table:table>'
    content += "</office:spreadsheet></office:body></office:document-content>"
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    return archive(path, members | {"META-INF/manifest.xml": "<manifest/>"})


def test_opendocument(tmp_path):
    table = read_table(ods(tmp_path / "a.ods", 2, 1))
    assert [tuple(row) for row in table.rows] == [(1, ["a", ""]), (4, ["", "b"])]
    with pytest.raises(ConnoteError, match="as far as ALM90002"):
        read_table(ods(tmp_path / "a.ods", 90_000, 1000))
    with pytest.raises(ConnoteError, match="as far as"):
        read_table(ods(tmp_path / "a.ods", 2, 1, ' table:number-columns-repeated="9000000"'))


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("sheet1.xml", '<row r="9000"><c t="n" r="ALM9000"><v>1</v></c></row>'),
        ("sheet1.xml", "<x:row><x:c r='ALM9000'><x:v>1</x:v></x:c></x:row>"),
        ("sheet1.xml", '<row r="9000">' + "<c><v>1</v></c>" * 1001 + "</row>"),
        ("sheet1.bin", struct.pack("<BBIBBIId", 0, 4, 8999, 5, 16, 1000, 0, 1.0)),
    ],
    ids=["any order", "a prefix", "no addresses", "binary"],
)
def test_excel(tmp_path, member, content):
    members = {"[Content_Types].xml": "", f"xl/worksheets/{member}": content}
    with pytest.raises(ConnoteError, match="as far as ALM9000"):
        read_table(archive(tmp_path / "a.xlsx", members))


def test_old_excel(tmp_path):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65536, 0, 256, 0)
    (tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600) + dimensions)
    with pytest.raises(ConnoteError, match="as far as IV65536"):
        read_table(tmp_path / "a.xls")


def test_sheets_count_together_and_text_has_a_limit_too(tmp_path):
    far = [["a"], *[[]] * 2998, [*[None] * 999, "b"]]
    assert len(read_table(save_book(tmp_path / "a.xlsx", {"a": far})).rows) == 2
    with pytest.raises(ConnoteError, match="6,000,000 to read"):
        read_table(save_book(tmp_path / "a.xlsx", {"a": far, "b": far}))
    (tmp_path / "a.csv").write_text("a,b\n" * 9000 + "," * 9000 + "c\n")
    with pytest.raises(ConnoteError, match="line 9001: with its 9,001 cells"):
        read_table(tmp_path / "a.csv")
