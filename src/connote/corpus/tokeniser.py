"""Text to word ids.

The compiled loops number each distinct byte string. Only those strings, not the running text, are
then normalised in Python, so the full Unicode rules cost almost nothing.
"""

import itertools
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from connote.compute.arrays import Bools, Ints, UInts32, with_room
from connote.corpus import tokeniser_kernel as kernel
from connote.corpus.batches import Batch
from connote.errors import ConnoteError
from connote.io.spelling import APOSTROPHES, HYPHENS, INVISIBLE, Spelling


@cache
def _roles(split: str) -> NDArray[np.uint8]:
    """The role of every code point."""
    if split == "given":
        roles = np.full(sys.maxunicode + 1, kernel.LETTER, np.uint8)
        roles[[ord(c) for c in " \t\n\r\f\v"]] = kernel.GAP
        return roles
    characters = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    roles = np.where(np.strings.isalnum(characters), kernel.LETTER, kernel.BREAK).astype(np.uint8)
    roles[np.strings.isspace(characters)] = kernel.GAP
    others = np.flatnonzero(roles[:0x20000] == kernel.BREAK).tolist() + [*range(0xE0100, 0xE01F0)]
    roles[[code for code in others if unicodedata.category(chr(code))[0] == "M"]] = kernel.MARK
    for role, members in (
        (kernel.MARK, INVISIBLE),
        (kernel.LINK, APOSTROPHES + "_\u200c\u200d"),
        (kernel.GAP, HYPHENS),
    ):
        roles[[ord(c) for c in members]] = role
    return roles


@dataclass(frozen=True)
class Scanned:
    """The tokens in a batch of text, not yet numbered.

    `ends` holds how many tokens lie before the end of each document.
    """

    text: NDArray[np.uint8]
    spans: kernel.Spans
    keys: kernel.Keys
    breaks: Bools
    ends: Ints


class Tokeniser:
    """Numbers the words of one batch after another. `words` spells the numbers given so far."""

    def __init__(self, spelling: Spelling, phrases: Iterable[str] = ()) -> None:
        self.spelling = spelling
        self._ids: dict[str, int] = defaultdict(itertools.count().__next__)
        self._table = np.zeros((1, 3), np.uint64)
        self._arena, self._bounds = np.zeros(1, np.uint8), np.zeros(1, np.int64)
        self._word_of = np.zeros(0, np.uint32)
        self._known = 0
        self._broken = True
        self._held: tuple[UInts32, Bools] = np.zeros(0, np.uint32), np.zeros(0, bool)
        self._learn(phrases)

    @property
    def words(self) -> list[str]:
        """Every word met, in the order of its id."""
        return list(self._ids)

    def scan(self, batch: Batch) -> Scanned | Batch:
        """Find the tokens. Any thread may do this, with the batches in any order."""
        if isinstance(batch.text, list):
            return batch
        return self._scan(batch.text, batch.ends, with_breaks=self._longest > 1)

    def encode(self, scanned: Scanned | Batch) -> tuple[UInts32, Ints]:
        """The next batch's words, and how many precede the end of each of its documents."""
        if isinstance(scanned, Scanned):
            ids, breaks = self._intern(scanned), scanned.breaks
        else:
            assert isinstance(scanned.text, list)
            ids = self._number(map(self.spelling.normalise, scanned.text))
            breaks = np.zeros(len(ids) + 1, bool)
        if self._longest == 1:
            return ids, scanned.ends
        breaks[scanned.ends] = True
        breaks[0] |= self._broken
        self._broken = breaks[-1]
        return self._join(ids, breaks[:-1], scanned.ends)

    def _number(self, words: Iterable[str]) -> UInts32:
        """Each word's id, with the next free one for a new word."""
        return np.fromiter(map(self._ids.__getitem__, words), np.uint32)

    def _scan(self, content: bytes, ends: Ints, *, with_breaks: bool) -> Scanned:
        """The tokens of UTF-8 text. Phrases need the breaks, which mark punctuation."""
        text, roles = np.frombuffer(content + bytes(16), np.uint8), _roles(self.spelling.split)
        spans, totals = kernel.scan(text[:-16], ends, roles)
        breaks = kernel.find_breaks(text[:-16], spans, roles) if with_breaks else np.zeros(0, bool)
        return Scanned(text, spans, kernel.fingerprints(text, spans), breaks, totals)

    def _intern(self, scanned: Scanned) -> UInts32:
        """Each token's word id. Only spellings that are new are normalised."""
        text, spans = scanned.text, scanned.spans
        before, most = self._known, self._known + len(spans)
        if most > 0.7 * len(self._table):
            old, self._table = self._table, np.zeros((2 << most.bit_length(), 3), np.uint64)
            kernel.rehash(old, self._table)
        self._bounds = with_room(self._bounds, most + 1)
        self._arena = with_room(self._arena, self._bounds[before] + len(text) + len(spans))
        store = self._table, self._arena, self._bounds
        numbers, self._known = kernel.intern(text, spans, scanned.keys, *store, before)
        new = self._arena[self._bounds[before] : self._bounds[self._known]].tobytes().decode()
        self._word_of = with_room(self._word_of, self._known)
        spelt = self.spelling.normalise(new).split("\n")[:-1]
        self._word_of[before : self._known] = self._number(spelt)
        return kernel.renumber(numbers, self._word_of)

    def _learn(self, phrases: Iterable[str]) -> None:
        """Build the trie of phrases. Their words take the lowest ids, so others are soon passed."""
        sequences = []
        for phrase in phrases:
            content = phrase.encode()
            scanned = self._scan(content, np.array([len(content)]), with_breaks=True)
            ids = self._intern(scanned)
            if scanned.breaks[1:-1].any():
                raise ConnoteError(
                    f"The phrase {phrase!r} has punctuation inside, which phrases never span. "
                    "Write it with spaces or hyphens alone."
                )
            if len(ids) > 1:
                sequences.append(ids.tolist())
        words = self.words
        joined = ["_".join(words[i] for i in sequence) for sequence in sequences]
        trie: dict[int, list[int]] = {}
        for sequence, phrase_id in zip(sequences, self._number(joined).tolist(), strict=True):
            node = [0, -1]
            for word in sequence:
                node = trie.setdefault(node[0] << 32 | word, [len(trie) + 1, -1])
            node[1] = phrase_id
        self._longest = max(map(len, sequences), default=1)
        self._edges = np.array(sorted(trie), np.int64)
        self._nodes = np.array([trie[edge] for edge in sorted(trie)], np.int64)
        self.spelling = replace(self.spelling, phrases=tuple(sorted(set(joined))))

    def _join(self, ids: UInts32, breaks: Bools, ends: Ints) -> tuple[UInts32, Ints]:
        """Join phrases, holding back the words that one might span into the next batch."""
        ends = ends + len(self._held[0])
        ids, breaks = np.append(self._held[0], ids), np.append(self._held[1], breaks)
        limit = max(len(ids) - self._longest + 1, ends[-1] if len(ends) else 0)
        remains, stop = kernel.join_phrases(ids, breaks, limit, self._edges, self._nodes)
        self._held = ids[stop:], breaks[stop:]
        return ids[remains], np.append(0, np.cumsum(remains))[ends]
