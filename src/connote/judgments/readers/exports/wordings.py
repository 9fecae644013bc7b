"""Trials that ask several questions about each pair, told apart by what their screens say."""

import html
import re
from collections import defaultdict
from typing import NamedTuple

from connote.errors import listing
from connote.io.tables import Table, roles
from connote.io.tables.delimited import Row

_TEXTS = roles.Role("text", "stimulus|prompt|question|preamble")
_MOST_QUESTIONS = 6


class _Question(NamedTuple):
    """A kind of screen: its plugin, and its longest words other than the items, by column."""

    kind: str
    wordings: tuple[str, ...]

    def __str__(self) -> str:
        return repr(max(self.wordings, key=len, default="")[:80] or self.kind or "the items alone")


def _wording(screen: str, items: list[str]) -> str:
    """The longest run of a screen's text with no tag, number or item in it."""
    named = "|".join(re.escape(item) for item in sorted(items, key=len, reverse=True))
    pieces = re.split(rf"(?i)<[^<>]*>|&\w+;|\n|\d+|(?:\ban? )?\b(?:{named})\b", screen)
    return max((p.strip() for p in pieces if any(map(str.isalpha, p))), key=len, default="")


def _rivals(table: Table, shown: list[int], texts: list[int]) -> dict[_Question, list[Row]]:
    """The rows of each kind of screen, if most of its pairs are on another kind too."""
    kind, asked = table.place_of("trial_type"), defaultdict(list)
    for row in table.body:
        items = [row.cells[at] for at in shown]
        wordings = tuple(_wording(row.cells[at], items) for at in texts)
        asked[_Question("" if kind is None else row.cells[kind], wordings)].append(row)
        if len(asked) > _MOST_QUESTIONS:
            return {}
    pairs = {
        question: {frozenset(row.cells[at].casefold() for at in shown) for row in rows}
        for question, rows in asked.items()
    }
    return {
        question: asked[question]
        for question, own in pairs.items()
        if len(own) > 2 and any(q != question and 2 * len(own & pairs[q]) > len(own) for q in pairs)
    }


def _option(table: Table, texts: list[int], one: _Question, others: list[_Question]) -> str:
    """The option that reads one question alone, if there is one."""
    for i, words in enumerate(one.wordings):
        if words and not any(words in other.wordings[i] for other in others):
            pattern = re.sub(r"[][*'`]", "?", words[-60:])
            return f"`where='{table.header[texts[i]]}~*{pattern}*'`"
    is_own = one.kind and all(other.kind != one.kind for other in others)
    return f"`where='trial_type={one.kind}'`" if is_own else ""


def with_one_question(table: Table, shown: list[int], answer: int) -> Table:
    """Where pairs are asked about in several ways, the answers about similarity, with a note.

    That is the one question whose answers vary; or the one that speaks of similarity; or the one
    whose screens show the items alone. If none stands out, all are kept, and the note says so.
    """
    texts = [at for at in _TEXTS.columns(table.header) if at not in (*shown, answer)]
    rivals = _rivals(table, shown, texts) if len(shown) == 2 else {}
    if len(rivals) < 2:
        return table
    able = [q for q, rows in rivals.items() if len({row.cells[answer] for row in rows}) > 1]
    said = {question: html.unescape(" ".join(question.wordings)).strip() for question in able}
    able = [q for q in able if not roles.OTHER_MEASURE.fits(said[q])]
    alike = [q for q in able if roles.OF_SIMILARITY.fits(said[q])]
    able = alike or [q for q in able if not said[q]] or able
    others = [q for q in rivals if q not in able[:1]] if len(able) == 1 else list(rivals)
    options = (_option(table, texts, q, [r for r in rivals if r != q]) for q in others)
    option = " or ".join(filter(None, options)) or "`where`"
    if len(able) != 1:
        table.account.notes.append(
            f"pooled the answers to several questions about the same pairs: {listing(others)}. To "
            f"read one, pass {option}."
        )
        return table
    why = f"with another question about the same pairs ({listing(others)})"
    table.account.undoing[why] = f". To read those instead, pass {option}"
    left_out = {id(row) for question in others for row in rivals[question]}
    return table.keeping(lambda row: id(row) not in left_out, why)
