"""What differs between wikis: their names for namespaces, and their rule for capitals."""

import html
import re
import unicodedata
from dataclasses import dataclass

ARTICLES, FILES, CATEGORIES = 0, 6, 14

_UNSEEN = re.compile("[\u200e\u200f\u202a-\u202e]")


def unescaped(text: str) -> str:
    """Text with its entities resolved, less any number too long to be a character."""
    return html.unescape(re.sub(r"&#\d{9,};?", " ", text)) if "&" in text else text


@dataclass(frozen=True)
class Site:
    """`namespaces` holds each one's number and local name. English names work on every wiki."""

    name: str = ""
    namespaces: tuple[tuple[int, str], ...] = ()
    capitalised: bool = True

    def names(self, namespace: int) -> list[str]:
        """What a link to a file or a category may start with."""
        english = ["File", "Image"] if namespace == FILES else ["Category"]
        return english + [name for number, name in self.namespaces if number == namespace]

    def prefix(self, namespace: int) -> str:
        """A pattern for those names and their colon."""
        names = "|".join(re.escape(name).replace(r"\ ", "[ _]") for name in self.names(namespace))
        return rf"[ _]*(?i:{names})[ _]*:"

    def title(self, text: str) -> str:
        """A title as the wiki stores it, with spaces for underscores."""
        if not text.isascii() or "&" in text:
            text = unicodedata.normalize("NFC", _UNSEEN.sub("", unescaped(text)))
        text = " ".join(text.partition("#")[0].replace("_", " ").split())
        first = text[:1].upper()
        # MediaWiki leaves ß alone, and Georgian too.
        keep = not self.capitalised or len(first) != 1 or "\u10d0" <= text[:1] <= "\u10ff"
        return text if keep else first + text[1:]

    def category(self, text: str) -> str:
        """A category's name, from one that may have its namespace before it."""
        return self.title(re.sub(rf"^\s*:?{self.prefix(CATEGORIES)}", "", text))
