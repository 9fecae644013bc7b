"""From a run of whole pages to their prose and categories. This is what worker processes run."""

import re
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import orjson

from connote.errors import ConnoteError
from connote.wiki.site import ARTICLES, CATEGORIES, Site
from connote.wiki.wikitext import wikitext_of

_TEXT = re.compile(rb"<text\b[^<>]*+>")
PAGE = re.compile(rb"<page[\s>]")


class Page(NamedTuple):
    """An article, or a category's page, which has no text and is titled without its namespace."""

    line: int
    page_id: int | None
    title: str | None
    text: bytes | None
    categories: list[str]
    hidden: bool = False
    redirect: str | None = None


def parse_xml(content: bytes, line: int, path: str) -> ElementTree.Element:
    """Elements that start on a given line. With no document type, no entity can be declared."""
    try:
        return ElementTree.fromstring(b"<pages>" + content + b"</pages>")
    except ElementTree.ParseError as error:
        raise ConnoteError(
            f"{path}, line {line + error.position[0] - 1:,}: the XML is cut short or damaged "
            f"({ErrorString(error.code)}). Download it again."
        ) from error


def _unescaped(text: bytes) -> str | None:
    """Character data that has only the usual four entities, or None for anything else."""
    plain = text.replace(b"&lt;", b"<").replace(b"&gt;", b">").replace(b"&quot;", b'"')
    if plain.count(b"&") != plain.count(b"&amp;"):
        return None
    try:
        return plain.replace(b"&amp;", b"&").decode()
    except UnicodeError:
        return None


def _elements(content: bytes, line: int, path: str) -> list[ElementTree.Element]:
    """The pages. Their texts are cut out and put back, since the parser is slow over entities."""
    skeleton, texts, at = [], [], 0
    while opening := _TEXT.search(content, at):
        end = opening.end() if opening[0].endswith(b"/>") else content.find(b"<", opening.end())
        skeleton.append(content[at : opening.end()])
        texts.append(_unescaped(content[opening.end() : end]))
        at = max(end, opening.end())
    if None not in texts and b"<!" not in (rest := b"".join([*skeleton, content[at:]])):
        with suppress(ConnoteError, ValueError):  # the whole is parsed below, to find the line
            root = parse_xml(rest, line, path)
            for element, text in zip(root.iter("text"), texts, strict=True):
                element.text = text
            return root.findall("page")
    return parse_xml(content, line, path).findall("page")


def _whole_number(text: object) -> int | None:
    """An id or a namespace as a number, or None if it is not one."""
    return int(str(text)) if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(text)) else None


def _namespace(page: ElementTree.Element, site: Site) -> int | None:
    """A page's namespace, which old exports tell only by the title."""
    if (stated := page.findtext("ns")) is not None:
        return _whole_number(stated)
    prefix, colon, _ = page.findtext("title", "").partition(":")
    known = {"Category": CATEGORIES} | {name: number for number, name in site.namespaces}
    return known.get(prefix, ARTICLES) if colon else ARTICLES


def xml_pages(content: bytes, line: int, path: str, site: Site) -> list[Page]:
    """Articles and categories. Of several revisions, the last is read."""
    reader, pages, at = wikitext_of(site), [], 0
    elements = _elements(content, line, path)
    for page, opening in zip(elements, PAGE.finditer(content), strict=False):
        line, at = line + content.count(b"\n", at, opening.start()), opening.start()
        namespace = _namespace(page, site)
        title, moved = page.findtext("title"), page.find("redirect")
        text = "".join(r.findtext("text", "") for r in page.findall("revision")[-1:])
        number = _whole_number(page.findtext("id"))
        if namespace == CATEGORIES and title:
            parents, hidden, target = reader.category_page(text)
            if moved is not None and moved.get("title"):
                target = site.category(moved.get("title", ""))
                parents = [parent for parent in parents if parent != target]
            name = site.title(title.partition(":")[2] or title)
            pages.append(Page(line, number, name, None, parents, hidden, target))
        elif namespace == ARTICLES and moved is None and text[:9].upper() != "#REDIRECT":
            words, categories = reader.article(text)
            pages.append(Page(line, number, title, words.encode(errors="replace"), categories))
    return pages


def cirrus_pages(content: bytes, line: int, path: str, site: Site) -> list[Page]:
    """The same from CirrusSearch's lines, whose text is prose already."""
    pages, number = [], None
    for at, text in enumerate(content.split(b"\n"), line):
        if not text.strip():
            continue
        try:
            record = orjson.loads(text)
            if "index" in record and len(record) == 1:
                number = record["index"].get("_id")
                continue
            number = _whole_number(record.get("page_id", number))
            categories = [*dict.fromkeys(map(site.title, record.get("category") or ()))]
            if record.get("namespace") == CATEGORIES:
                pages.append(Page(at, number, site.title(record["title"]), None, categories))
            elif record.get("namespace", ARTICLES) == ARTICLES and "title" in record:
                words = (record.get("text") or "").encode()
                pages.append(Page(at, number, str(record["title"]), words, categories))
        except (orjson.JSONDecodeError, AttributeError, KeyError, TypeError) as error:
            raise ConnoteError(
                f"{path}, line {at:,}: the CirrusSearch dump is cut short or damaged. Download it "
                "again."
            ) from error
    if content.rstrip().rpartition(b"\n")[2].startswith(b'{"index"'):
        raise ConnoteError(f"{path}, line {at:,}: the dump is cut short. Download it again.")
    return pages
