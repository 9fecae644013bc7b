"""The articles of a MediaWiki XML export."""

from collections.abc import Iterator
from xml.parsers import expat

from connote.corpus.batches import Batch, Record, batch_records
from connote.corpus.readers import Source
from connote.ground.errors import ConnoteError
from connote.ground.reading import open_bytes
from connote.wiki.wikitext import prose

_FIELDS = {("page", "title"), ("page", "ns"), ("revision", "text")}


class _Pages:
    """Collects articles as a parser meets them. Of several revisions, the last is kept."""

    def __init__(self, source: Source) -> None:
        self.articles: list[Record] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.StartDoctypeDeclHandler = self._refuse
        self._source = source
        self._open = [""]
        self._fields: dict[str, list[str]] = {}
        self._into: list[str] | None = None
        self._line = 0

    def _refuse(self, *_: object) -> None:
        raise ConnoteError(
            f"{self._source.path} is XML, but not a MediaWiki export. Convert it to JSON Lines."
        )

    def _start(self, name: str, _: dict[str, str]) -> None:
        if len(self._open) == 1 and name != "mediawiki":
            self._refuse()
        if name == "page":
            self._fields, self._line = {}, self.parser.CurrentLineNumber
        elif name == "redirect" or (self._open[-1], name) in _FIELDS:
            self._into = self._fields[name] = []
        self._open.append(name)

    def _characters(self, text: str) -> None:
        if self._into is not None:
            self._into.append(text)

    def _end(self, name: str) -> None:
        self._into = None
        self._open.pop()
        if name == "page" and "redirect" not in self._fields:
            fields = {key: "".join(parts) for key, parts in self._fields.items()}
            if fields.get("ns", "0").strip() == "0":
                article = {"title": fields.get("title"), "text": prose(fields.get("text", ""))}
                self.articles.append((self._line, article))


def read_dump(source: Source) -> Iterator[Batch]:
    """One document for each article; redirects and other namespaces stay out."""

    def articles() -> Iterator[Record]:
        pages = _Pages(source)
        with open_bytes(source.path) as file:
            try:
                while piece := file.read(1 << 20):
                    pages.parser.Parse(piece)
                    yield from pages.articles
                    pages.articles.clear()
                pages.parser.Parse(b"", True)
            except expat.ExpatError as error:
                raise ConnoteError(
                    f"{source.path}, line {error.lineno:,}: the XML is cut short or damaged "
                    f"({expat.ErrorString(error.code)}). Download it again."
                ) from error
        yield from pages.articles

    return batch_records(articles(), source.name, "text", f"{source.path}, line")
