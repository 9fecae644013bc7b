"""Wikitext as prose, in time proportional to its length whatever is nested or left open."""

import html
import re

_HIDDEN = "ref|references|math|chem|gallery|timeline|imagemap|score|source|syntaxhighlight|table"
_HIDDEN_OPENS = re.compile(rf"<!--|<({_HIDDEN})\b[^<>]*>", re.IGNORECASE)
_BRACKETS = re.compile(r"(\{\{|\}\}|\[\[|\]\]|^[ :]*\{\||^ *\|\}(?!\}))", re.MULTILINE)
_CLOSES = {"}}": "{{", "]]": "[[", "|}": "{|"}
_DEEPEST = 40
_NO_PROSE = re.compile(r"\s*(file|image|media|category|[a-z]{2,3}(-[a-z]+)*)\s*:", re.IGNORECASE)
_EXTERNAL = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+([^\[\]\n]*+)\]|https?://[^\s<>\[\]|]+")
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)[^<>]*+>")
_INLINE_TAGS = {"b", "i", "u", "s", "em", "strong", "span", "small", "big", "sub", "nowiki"}
_MARKS = re.compile(r"'{2,}|__[A-Z]+__")
_RANGES = {"to", "and", "or", "by", "x", "-", "–", "×"}


def prose(wikitext: str) -> str:
    """The words that a reader sees in an article's running text and headings."""
    text = _resolve_brackets(_without_hidden(wikitext))
    text = _EXTERNAL.sub(lambda link: link[1] or " ", text)
    text = _TAG.sub(lambda tag: "" if tag[1].lower() in _INLINE_TAGS else " ", text)
    return html.unescape(_MARKS.sub("", text))


def _without_hidden(text: str) -> str:
    """Drop comments, footnotes and other elements that hold no prose."""
    kept, at, unclosed = [], 0, set()
    while opening := _HIDDEN_OPENS.search(text, at):
        kept.append(text[at : opening.start()] + (" " if opening[1] else ""))
        at = opening.end()
        end = rf"</{opening[1].lower()}\s*>" if opening[1] else "-->"
        if not opening[0].endswith("/>") and end not in unclosed:
            if closing := re.compile(end, re.IGNORECASE).search(text, at):
                at = closing.end()
            else:
                unclosed.add(end)
    return "".join(kept) + text[at:]


def _resolve_brackets(text: str) -> str:
    """Replace links and templates by their words, innermost first, and drop tables."""
    kinds: list[str] = []
    levels: list[list[str]] = [[]]
    for i, piece in enumerate(_BRACKETS.split(text)):
        mark = piece[-2:]
        if i % 2 == 0:
            levels[-1].append(piece)
        elif mark not in _CLOSES:
            if len(kinds) < _DEEPEST:
                kinds.append(mark)
                levels.append([])
        elif _CLOSES[mark] in kinds:
            inside = ""
            while True:  # whatever was left open inside is closed too
                inside = "".join(levels.pop()) + inside
                if kinds.pop() == _CLOSES[mark]:
                    break
            levels[-1].append(_WORDS_OF[mark](inside))
    return " ".join("".join(level) for level in levels)


def _link(inside: str) -> str:
    target, _, label = inside.partition("|")
    return " " if _NO_PROSE.match(target) else label or target


def _template(inside: str) -> str:
    name, *arguments = (part.strip() for part in inside.split("|"))
    name, plain = name.lower(), [argument for argument in arguments if "=" not in argument]
    if name in ("convert", "cvt"):
        return " ".join(plain[: 4 if plain[1:2] and plain[1] in _RANGES else 2])
    if name in ("lang", "transl", "nowrap", "nobr", "small", "em") or name.startswith("lang-"):
        return "".join(plain[-1:])
    return " "


_WORDS_OF = {"]]": _link, "}}": _template, "|}": lambda _: " "}
