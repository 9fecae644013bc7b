"""What WikiExtractor writes: articles between `<doc>` tags, or as lines of JSON."""

import html
import re
from collections.abc import Iterable, Iterator

from connote.corpus.batches import Batch, Record
from connote.corpus.formats.documents import Source, json_records
from connote.corpus.markup import HTML_TAG
from connote.errors import ConnoteError
from connote.io.reading import open_text

FILE_NAME = re.compile(r"wiki_\d+")
OPENING = re.compile(r'\s*<doc( \w+=".*")?\s*>\s*')
JSON_FIELDS = frozenset(("id", "revid", "url", "title", "text"))

_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?= \w+="|\s*>\s*$)')  # a title's quotes are not escaped
_TAG = re.compile(HTML_TAG)


def read_tagged(source: Source) -> Iterator[Batch]:
    """One document for each `<doc>`, with its attributes as metadata."""
    return source.batches(_as_prose(_tagged_records(source)), "line")


def read_extracted_json(source: Source) -> Iterator[Batch]:
    """One document for each line."""
    return source.batches(_as_prose(json_records(source)), "line")


def _tagged_records(source: Source) -> Iterator[Record]:
    """Each `<doc>`'s line, attributes and text."""
    start, fields, lines = 0, dict[str, str](), list[str]()
    with open_text(source.path, source.encoding) as file:
        for line, text in enumerate(file, 1):
            if OPENING.fullmatch(text):
                if start:
                    break
                start, fields, lines = line, dict(_ATTRIBUTE.findall(text)), []
            elif start and text.rstrip().endswith("</doc>"):
                lines.append(text.rstrip().removesuffix("</doc>"))
                yield start, {**fields, "text": "".join(lines)}
                start = 0
            elif start:
                lines.append(text)
            elif not text.isspace():
                raise ConnoteError(
                    f"{source.path}, line {line:,}: this text is outside any <doc>. Remove it, or "
                    "put it inside one."
                )
    if start:
        raise ConnoteError(
            f"{source.path}, line {start:,}: this <doc> has no </doc>, so the file may have been "
            "cut short. Extract it again, or add the line."
        )


def _as_prose(records: Iterable[Record]) -> Iterator[Record]:
    """Articles less what the extractor adds: escapes, the tags of links, and the title on top."""
    for line, record in records:
        text, title = record.get("text"), record.get("title")
        if isinstance(text, str):
            heading, _, rest = text.partition("\n")
            text = html.unescape(rest if heading.strip() == title else text)
            record = {**record, "text": _TAG.sub(_in_place_of, text)}
        yield line, {**record, "title": html.unescape(title)} if isinstance(title, str) else record


def _in_place_of(tag: re.Match[str]) -> str:
    """Nothing for a tag that may stand inside a word, as in `<a href="otter">otter</a>s`."""
    return "" if re.match(r"</?[abi]\b", tag[0]) else " "
