"""The items that a question's text, or a column's name, is about."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

Pairs = dict[str, tuple[str, ...]]
"""The two items of each question, by its name."""

_WORD = r"[^\W\d_][\w'’]*?(?:[ -][^\W\d_][\w'’]*?){0,2}?"
_ARTICLE = r"(?:(?:an?|the) )?"
_IN_A_SENTENCE = re.compile(
    rf"(?:^|.*(?:\bare|\bis|\bbetween|\bof|[:?.]| [-–])) ?{_ARTICLE}({_WORD})"
    rf"(?: (?:and|to|vs\.?|versus|[-–—&/|]) | ?[,/|–] ?|  +){_ARTICLE}({_WORD})"
    r"(?: to each other)?\W*(?: - \d+)?",
    re.I,
)
_AS_A_NAME = re.compile(r"([^\W\d_]+(?: [^\W\d_]+)*)(?:_+|[-./|:])([^\W\d_]+(?: [^\W\d_]+)*)")
_TOKEN = re.compile(r"[^\s?.,:;!/|()_]+|\s+|.")
_BLANK = r"([^\W\d_][^?:]{0,60}?)"
_FEWEST_ALIKE, _MODELS, _MOST_COMPARED = 3, 12, 100


def _plain(markup: str) -> str:
    """The end of a question, less its HTML and its quotation marks."""
    text = re.sub(r"</?(b|i|u|em|strong|span)\b[^<>]*>", "", markup)
    text = html.unescape(re.sub(r"\s*(<[^<>]*>\s*)+", "  ", text)).replace("\xa0", " ")
    text = re.sub(r'["“”„«»*]', "", text).replace("\n", " ").strip()
    return unicodedata.normalize("NFC", text)[-300:]


def pair_in(text: str) -> tuple[str, ...]:
    """The two things that one English question or one name is about, or nothing."""
    match = _AS_A_NAME.fullmatch(text := _plain(text)) or _IN_A_SENTENCE.fullmatch(text)
    return match.groups() if match else ()


def _wordings(text: str, others: list[str]) -> Iterator[tuple[str, ...]]:
    """What a text shares with each other that differs from it in two places."""
    tokens = _TOKEN.findall(text)
    for other in others:
        steps = SequenceMatcher(None, tokens, _TOKEN.findall(other), False).get_opcodes()
        parts = [""]
        for step, start, stop, *_ in steps:
            if step == "equal":
                parts[-1] += "".join(tokens[start:stop])
            elif parts[1:] and parts[-1] == " ":  # two words of one item
                parts[-1] = ""
            else:
                parts.append("")
        if len(parts) == 3:
            yield tuple(parts)


def _fitting(wording: tuple[str, ...], texts: Mapping[str, str]) -> Pairs:
    """The two items of each text that is this wording with its blanks filled."""
    pattern = re.compile(_BLANK.join(map(re.escape, wording)))
    return {
        name: tuple(re.sub(rf"(?i)^{_ARTICLE}", "", item) for item in match.groups())
        for name, text in texts.items()
        if (match := pattern.fullmatch(text))
    }


def _merit(pairs: Pairs, wording: tuple[str, ...]) -> tuple[int, ...]:
    """How well a wording explains some questions, to sort by; empty unless both its blanks vary.

    It is best if an item turns up in both blanks, as the words of a question do not.
    """
    places = [Counter(pair[i] for pair in pairs.values()) for i in (0, 1)]
    if len(pairs) < _FEWEST_ALIKE or any(max(p.values()) > 0.7 * len(pairs) for p in places):
        return ()
    return bool(places[0] & places[1]), len(pairs), len("".join(wording))


def by_wording(questions: Mapping[str, str]) -> dict[str, Pairs]:
    """Questions that differ only in two places, in any language: each wording's pairs, by name."""
    left, asked = {name: _plain(text) for name, text in questions.items()}, {}
    while left:
        texts = list(left.values())
        some, others = (texts[:: len(texts) // most + 1] for most in (_MODELS, _MOST_COMPARED))
        wordings = sorted({wording for text in some for wording in _wordings(text, others)})
        fits = [(_fitting(wording, left), wording) for wording in wordings]
        pairs, wording = max(fits, key=lambda fit: _merit(*fit), default=({}, ()))
        if not _merit(pairs, wording):
            break
        asked["…".join(wording)] = pairs
        left = {name: text for name, text in left.items() if name not in pairs}
    return asked
