"""Noticing markup in what is read as prose, where its names would become words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from connote.corpus.batches import Batch
from connote.errors import listing, warn

# Only HTML's own tags, since tokenised text has its <unk>, <s> and </s>.
_TAGS = (
    "a|b|i|u|p|br|hr|em|strong|div|span|font|img|su[bp]|h[1-6]|[uod]l|li|d[dt]|t[dhr]|table|pre|code"
    "|blockquote|html|head|title|body|script|style|ref|templatestyles|doc"
)
HTML_TAG = rf"</?(?i:{_TAGS})(?:\s+[\w:-]+\s*=[^<>\n]{{0,2000}})?\s*/?>"
_HTML, _WIKI, _JSON = "HTML", "wiki markup", "JSON"
_MARKS = [
    (_HTML, re.compile(HTML_TAG.encode())),
    (_HTML, re.compile(rb"&(?:nbsp|amp|[lg]t|quot|apos|[mn]dash|[lr][sd]quo|[a-zA-Z]"
                       rb"(?:acute|grave|uml)|hellip|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});")),
    (_WIKI, re.compile(rb"\[\[[^\W\d][^\[\]\n]{0,200}\]\]")),
    (_JSON, re.compile(rb'\{"\w+": ?["\d\[{]')),
]  # fmt: skip
_SAMPLED_BYTES, _MOST_SAMPLES = 1 << 17, 32
_BYTES_FOR_EACH_MARK = 5000
"""About a thousand words. Rarer marks are what any large collection has."""


def noting_markup(files: Iterable[tuple[str, Iterable[Batch]]]) -> Iterator[Batch]:
    """The batches of each named file in turn, and then one note of those that hold markup.

    Only the starts of some batches are searched, so that a large file is read as quickly.
    """
    marked: dict[str, list[str]] = defaultdict(list)
    examples: dict[str, Counter[bytes]] = defaultdict(Counter)
    for name, batches in files:
        samples: list[bytes] = []
        for batch in batches:
            if isinstance(batch.text, bytes):
                samples.append(batch.text[:_SAMPLED_BYTES])
                if len(samples) > _MOST_SAMPLES:
                    del samples[::2]
            yield batch
        marks, text = defaultdict[str, Counter[bytes]](Counter), b"".join(samples)
        for kind, pattern in _MARKS:
            marks[kind].update(mark[:40] for mark in pattern.findall(text))
        for kind, times in marks.items():
            if times.total() * _BYTES_FOR_EACH_MARK > len(text):
                marked[kind].append(name)
                examples[kind].update(dict(times.most_common(3)))
    for kind, names in marked.items():
        shown = b" ".join(mark for mark, _ in examples[kind].most_common(3)).decode(errors="ignore")
        warn(
            f"{listing(names, 3)}: the text holds {kind}, such as {shown}, whose letters were "
            "counted as words. Convert it to plain text first."
        )
