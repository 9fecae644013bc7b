"""Wikitext as prose, in time proportional to its length whatever is nested or left open.

Regular expressions first take out the templates and links that hold no others, which is most of
them. A stack then resolves what is left.
"""

import re
from functools import cache

from connote.wiki import templates
from connote.wiki.site import CATEGORIES, FILES, Site, unescaped

_HIDDEN = (
    "ref|references|math|chem|ce|gallery|timeline|imagemap|score|source|syntaxhighlight|table"
    "|graph|mapframe|maplink|hiero|templatedata|inputbox|includeonly|nowiki|pre"
)
_HIDDEN_OPENS = re.compile(rf"<(?:!--|((?i:{_HIDDEN}))\b[^<>]*+>)")
_LITERAL = str.maketrans({mark: f"&#{ord(mark)};" for mark in "[]{}|<>"})
_PLAIN_TEMPLATE = re.compile(rf"\{{\{{(?!{templates.INLINE})[^{{}}]*+\}}\}}")
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:]++\|(?=[^\]]))?([^\[\]{}|:]++)\|?\]\]")
_BRACKETS = re.compile(
    r"([{}\[\]\n](?:(?<=\{)\{|(?<=\})\}|(?<=\[)\[|(?<=\])\]|(?<=\n)(?:[ :]*+\{\|| *+\|\}(?!\}))))"
)
"""{{, }}, [[, ]], and a line's {| or |}. One leading set of characters makes the search quick."""
_CLOSES = {"}}": "{{", "]]": "[[", "|}": "{|"}
_DEEPEST = 40
_LANGUAGE = re.compile(r"\s*([a-z]{2,3}(-[a-z]+)*|simple)\s*:")
_MEDIA = re.compile(r"[^:]*:.*\.(jpe?g|png|svg|gif|tiff?|og[gav]|webm|webp|pdf|mid|wav)\s*", re.I)
_EXTERNAL = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+([^\[\]\n]*+)\]")
_ADDRESS = re.compile(r"https?://[^\s<>\[\]|]+")
_INLINE_TAG = re.compile(r"</?(?i:b|i|u|s|em|strong|span|small|big|sub|abbr|font)\b[^<>]*+>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>")
_EMPHASIS = re.compile(r"''+")
_SWITCH = re.compile(r"__[^\W\da-z_]++(?:_[^\W\da-z_]++)?__")
_HIDING = re.compile(
    r"__HIDDENCAT__|\{\{\s*(hidden ?cat(egory)?|(tracking|maintenance) category)\s*[|}]", re.I
)
_MOVED = re.compile(
    r"\{\{\s*(?:cat(?:egory)?[ _]?redirect|seecat)\s*\|\s*(?:1\s*=)?([^|{}]+)", re.I
)
_CLOSING = {name: re.compile(rf"</(?i:{name})\s*>") for name in _HIDDEN.split("|")}
_CLOSING[""] = re.compile("-->")


def _without_hidden(text: str) -> str:
    """Drop comments, footnotes and their like, and make literal text safe from the later steps."""
    kept, at, unclosed = [], 0, set()
    while opening := _HIDDEN_OPENS.search(text, at):
        kept.append(text[at : opening.start()])
        at, name = opening.end(), (opening[1] or "").casefold()
        if name not in ("", "nowiki"):
            kept.append(" ")
        if text[at - 2] != "/" and name not in unclosed and name in _CLOSING:
            if closing := _CLOSING[name].search(text, at):
                if name in ("nowiki", "pre"):
                    kept.append(text[at : closing.start()].translate(_LITERAL))
                at = closing.end()
            else:
                unclosed.add(name)
    return "".join(kept) + text[at:]


class Wikitext:
    """Reads one wiki's pages."""

    def __init__(self, site: Site) -> None:
        self._site = site
        files, categories = site.prefix(FILES), site.prefix(CATEGORIES)
        self._no_prose = re.compile(f"{files}|{categories}")
        self._category = re.compile(rf"\[\[{categories}([^\[\]{{}}|\n]++)(?:\|[^\[\]]*+)?\]\]")
        self._words_of = {"]]": self._link, "}}": templates.words_of, "|}": lambda _: " "}

    def article(self, wikitext: str) -> tuple[str, list[str]]:
        """The words that a reader sees in the running text and headings; and the categories."""
        text, categories = self._categorised(wikitext)
        for _ in range(2):
            text = _PLAIN_TEMPLATE.sub(" ", text)
        text = self._resolve_brackets("".join(_PLAIN_LINK.split("\n" + text)))
        if "//" in text:
            text = _ADDRESS.sub(" ", " ".join(_EXTERNAL.split(text)))
        text = _TAG.sub(" ", _INLINE_TAG.sub("", text))
        return unescaped(_SWITCH.sub("", _EMPHASIS.sub("", text))), categories

    def category_page(self, wikitext: str) -> tuple[list[str], bool, str | None]:
        """A category's parents, whether it says that it is hidden, and where it has moved."""
        text, parents = self._categorised(wikitext)
        moved = _MOVED.search(text)
        return parents, bool(_HIDING.search(text)), moved and self._site.category(moved[1])

    def _categorised(self, wikitext: str) -> tuple[str, list[str]]:
        """A text less its hidden parts and its category links; and those categories."""
        parts = self._category.split(_without_hidden(wikitext))
        names = dict.fromkeys(filter(None, map(self._site.title, parts[1::2])))
        return " ".join(parts[::2]), list(names)

    def _resolve_brackets(self, text: str) -> str:
        """Replace links and templates by their words, innermost first, and drop tables."""
        kinds: list[str] = []
        levels: list[list[str]] = [[]]
        pieces = _BRACKETS.split(text)
        levels[0].append(pieces[0])
        for bracket, after in zip(pieces[1::2], pieces[2::2], strict=True):
            mark = bracket[-2:]
            if mark not in _CLOSES:
                if len(kinds) < _DEEPEST:
                    kinds.append(mark)
                    levels.append([])
            elif _CLOSES[mark] in kinds:
                inside = ""
                while True:  # whatever was left open inside is closed too
                    inside = "".join(levels.pop()) + inside
                    if kinds.pop() == _CLOSES[mark]:
                        break
                # No real link or inline template is this long, and rereading one could be slow.
                short = len(inside) < 5000
                levels[-1].append(self._words_of[mark](inside) if short else " ")
            levels[-1].append(after)
        return " ".join("".join(level) for level in levels)

    def _link(self, inside: str) -> str:
        """The words that a link shows. One to a file, a category or another language has none."""
        target, _, label = inside.partition("|")
        if self._no_prose.match(target) or _MEDIA.fullmatch(target):
            return " "
        return label or (" " if _LANGUAGE.match(target) else target)


wikitext_of = cache(Wikitext)
"""A wiki's reader, made once in each process."""
