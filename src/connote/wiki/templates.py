"""The words of the inline templates that English Wikipedia, and those that copy it, use most."""

import re

_LAST = ("lang", "langx", "transl", "transliteration", "nowrap", "nobr", "nobreak", "script")
_FIRST = (
    *("small", "smaller", "big", "em", "strong", "abbr", "tooltip", "sc", "smallcaps", "var"),
    *("mvar", "math", "nihongo", "ill", "interlanguage link", "flag", "flagcountry", "quote"),
    *("blockquote", "cquote", "quotation", "formatnum", "val", "sic", "linktext", "taxon"),
)
_ALL = ("frac", "sfrac", "ship", "chem", "date")
_PREFIXED = ("circa", "as of", "uss", "hms", "ss", "rms", "mv")
_FIXED = {"ndash": "–", "mdash": "—", "snd": " – ", "'": "'", "'s": "'s"}
_CONVERT = ("convert", "cvt")
_RANGES = {"to", "and", "or", "by", "x", "-", "–", "×", "to(-)", "and(-)", "+/-", "±"}
_NUMBER = re.compile(r"[-−+]?[\d.,]+")

_NAMES = "|".join((*_LAST, *_FIRST, *_ALL, *_PREFIXED, *_FIXED, *_CONVERT, r"lang-[\w-]+"))
INLINE = rf"\s*(?i:{_NAMES.replace(' ', '[ _]')})\s*[|:}}]"
"""Matches after the opening braces of a template that has words."""


def words_of(inside: str) -> str:
    """What a reader sees of a template, or a space for one that is no part of a sentence."""
    name, *arguments = (part.strip() for part in inside.split("|"))
    name, colon, first = name.partition(":")
    name, plain = name.strip().lower().replace("_", " "), [first] if colon else []
    for argument in arguments:
        key, named, value = argument.partition("=")
        if not named or key.strip().isdecimal() or key.strip() in ("text", "quote"):
            plain.append(value if named else key)
    if name in _CONVERT:
        ranged = plain[1:2] and plain[1] in _RANGES
        in_two_units = plain[3:] and _NUMBER.fullmatch(plain[2])
        return " ".join(plain[: 4 if ranged or in_two_units else 2])
    if name in _LAST:
        return "".join(plain[1:2] if name == "langx" else plain[-1:])
    if name in _FIRST or name.startswith("lang-"):
        return "".join(plain[:1])
    if name in _PREFIXED:
        return " ".join([name, *plain[:1]])
    if name in _ALL:
        return ("" if name == "chem" else " ").join(plain)
    return _FIXED.get(name, " ")
