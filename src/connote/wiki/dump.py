"""A MediaWiki export or a CirrusSearch dump, cut into runs of whole pages for the workers."""

import codecs
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from connote.compute.processes import Processes
from connote.errors import ConnoteError
from connote.io.reading import check_encoding, marked_encoding, open_bytes, plain_name
from connote.wiki.pages import PAGE, Page, cirrus_pages, parse_xml, xml_pages
from connote.wiki.site import CATEGORIES, Site

REVISION = 1
"""Raised by any change to the pages read from a dump, so that imports start again."""

_RUN = 1 << 21
_LONGEST_PAGE = 1 << 30
_XML_NAME = re.compile(r"\.xml(-p\d+p\d+.*)?$", re.IGNORECASE)
_CIRRUS = re.compile(rb'\s*\{\s*"index"\s*:\s*\{')
_ROOT = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<mediawiki\b[^>]*>", re.S)


def is_cirrus(path: Path) -> bool:
    """Whether a JSON file's lines are CirrusSearch's pairs."""
    if plain_name(path).suffix.lower() not in (".json", ".jsonl", ".ndjson") or not path.is_file():
        return False
    with open_bytes(path) as file:
        line = file.readline(1000)
    return bool(_CIRRUS.match(line.removeprefix(codecs.BOM_UTF8))) and b'"text"' not in line


def is_dump(path: Path) -> bool:
    """Whether a file holds a wiki's pages."""
    return bool(_XML_NAME.search(plain_name(path).name)) or is_cirrus(path)


class Dump:
    """One file of pages. `site` is known once the first run has been read."""

    def __init__(self, path: Path, advance: Callable[[int], None] = lambda _: None) -> None:
        self.path, self.cirrus, self._advance = path, is_cirrus(path), advance
        self.site = Site(capitalised=False)

    def pages(self, processes: Processes) -> Iterator[list[Page]]:
        """The articles and categories, in order."""
        with closing(self._runs()) as runs:
            yield from processes.map(cirrus_pages if self.cirrus else xml_pages, runs)

    def _utf8(self) -> Generator[bytes]:
        """The file's content in pieces, as UTF-8 whatever encoding it marks or declares."""
        with open_bytes(self.path, self._advance) as file:
            # bzip2 is taken a block at a time. Where runs are cut decides how categories are
            # numbered, and so which of two equally short paths is said to admit an article.
            read = file.read1 if self.path.suffix.lower() == ".bz2" else file.read
            content = read(_RUN // 2)
            declared = re.match(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""", content)
            named = marked_encoding(content) or (declared[1].decode() if declared else "utf-8")
            encoding = check_encoding(named)
            decoder = codecs.getincrementaldecoder(encoding)()
            while content:
                try:
                    yield content if encoding == "utf-8" else decoder.decode(content).encode()
                except UnicodeError as error:
                    raise ConnoteError(
                        f"{self.path} is damaged ({error}). Copy it again."
                    ) from error
                content = read(_RUN // 2)

    def _runs(self) -> Generator[tuple[bytes, int, str, Site]]:
        """The arguments for reading each run of pages: its bytes, first line, file and site."""
        held, line, started, least = bytearray(), 1, self.cirrus, _RUN
        with closing(self._utf8()) as pieces:
            for piece in chain(pieces, [None]):  # None marks the end
                held += piece or b""
                if piece is not None and len(held) < least:
                    continue
                if not started:
                    cut, started = self._read_header(bytes(held)), True
                    line += held.count(b"\n", 0, cut)
                    del held[:cut]
                if piece is None and self.cirrus:
                    cut = len(held)
                elif self.cirrus:
                    cut = held.rfind(b'\n{"index"') + 1
                else:
                    cut = len(b"".join(held.rpartition(b"</page>")[:2]))
                if cut:
                    yield bytes(held[:cut]), line, str(self.path), self.site
                    line += held.count(b"\n", 0, cut)
                    del held[:cut]
                if piece is None:
                    break
                if len(held) > _LONGEST_PAGE:
                    raise ConnoteError(
                        f"{self.path}, line {line:,}: one page is over 1 GB. Use a dump of current "
                        "pages, not of their history."
                    )
                least = max(_RUN, 2 * len(held))
        if not self.cirrus and not re.fullmatch(rb"\s*</mediawiki>\s*(<!--.*-->\s*)?", held, re.S):
            title = re.search(rb"<title>([^<]*)<", held)
            page = f", in the page {title[1].decode(errors='replace')!r}" if title else ""
            line += held.count(b"\n")
            raise ConnoteError(
                f"{self.path}, line {line:,}: the XML is cut short or damaged{page}. Download it "
                "again."
            )

    def _read_header(self, start: bytes) -> int:
        """Learn the site's rules, and return where the pages begin."""
        if not (root := _ROOT.match(start)):
            raise ConnoteError(
                f"{self.path} is not a MediaWiki export. Convert other XML to JSON Lines."
            )
        first = PAGE.search(start, root.end()) or re.search(rb"</mediawiki>|\Z", start)
        assert first is not None
        info = parse_xml(start[root.end() : first.start()], 1, str(self.path))
        spaces = [(space.get("key", ""), space) for space in info.iter("namespace")]
        named = tuple((int(k), s.text) for k, s in spaces if s.text and re.fullmatch(r"-?\d+", k))
        cases = [space.get("case") for key, space in spaces if key == str(CATEGORIES)]
        case = next(filter(None, [*cases, info.findtext("siteinfo/case")]), "first-letter")
        self.site = Site(info.findtext("siteinfo/dbname", ""), named, case == "first-letter")
        return first.start()
