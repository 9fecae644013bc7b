"""Vectors for words, phrases and texts, made from the English vectors."""

import re
from functools import cached_property

import numpy as np

from connote.compute.arrays import Floats, Floats32, normalised
from connote.prediction.sources.english_vectors import EnglishVectors
from connote.prediction.sources.wordnet import WordNet, spellings_of

_COMMON_WORDS = 30_000
_HALF_WEIGHT_RANK = 1_000
_WORD = re.compile(r"[^\W_]+")


def _with_s(word: str) -> str:
    """A regular plural, or a verb's third person."""
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search("(s|x|z|ch|sh)$", word) else "s")


def inflections(word: str, pos: str, wordnet: WordNet | None) -> list[str]:
    """A word and its other forms: a noun's singular and plural, or a verb's tenses."""
    if pos not in ("noun", "verb"):
        return [word]
    base = next(iter(wordnet.base_forms(word, pos)), word) if wordnet else word
    irregular = wordnet.irregular_forms(base, pos) if wordnet else []
    forms = [word]
    if pos == "noun":
        forms += [base, *(irregular[:1] or [_with_s(base)])]
    else:
        stem, ends_in_ing = base.removesuffix("e"), [form.endswith("ing") for form in irregular]
        forms += [base, _with_s(base), *irregular]
        forms += [] if any(ends_in_ing) else [stem + "ing"]
        forms += [stem + "ed"] if all(ends_in_ing) else []
    return list(dict.fromkeys(forms))


class WordVectors:
    """Unit vectors, less what all common words share. Whatever is unknown gets zeros."""

    def __init__(self, english: EnglishVectors) -> None:
        self._english, self.dims = english, english.vectors.shape[1]
        self._centre = normalised(english.vectors[:_COMMON_WORDS]).mean(axis=0, dtype=np.float64)
        self._ranks: dict[str, int | None] = {}
        self._texts: dict[str, Floats] = {}

    def rank(self, word: str) -> int | None:
        """How many words are commoner than this one; None if it has no vector."""
        if word not in self._ranks:
            spellings = word, word.lower(), word.title(), word.upper(), spellings_of(word)[0]
            rows = (row for row in map(self._english.find, spellings) if row is not None)
            self._ranks[word] = next(rows, None)
        return self._ranks[word]

    def as_published(self, words: list[str]) -> Floats32:
        """The unchanged vectors of words that all have one."""
        return self._english.vectors[np.array([self.rank(word) for word in words], int)]

    def _mean(self, ranks: list[int], weights: Floats) -> Floats:
        """The direction of the weighted mean of some words."""
        rows = normalised(self._english.vectors[ranks].astype(np.float64))
        return normalised(weights @ (rows - self._centre))

    def _of_forms(self, forms: list[str]) -> Floats:
        """The mean of a word's forms. One far rarer than the rest is learned worse, or a typo."""
        ranks = [rank for rank in map(self.rank, forms) if rank is not None]
        is_rare = np.array(ranks) > 8 * min(ranks, default=0) + 20_000
        return self._mean(ranks, np.where(is_rare, 0.3, 1.0))

    def of_word(self, word: str, pos: str, wordnet: WordNet | None) -> Floats:
        """A word with its other forms; or a phrase, as its words and as they are written joined."""
        if not (parts := self.parts(word)):
            return np.zeros(self.dims)
        head = 0 if pos == "verb" else len(parts) - 1
        each = [
            self._of_forms(inflections(part, pos if at == head else "", wordnet))
            * _informative(self.rank(part) or 0, 100)
            for at, part in enumerate(parts)
        ]
        mean = normalised(np.sum(each, axis=0))
        if len(parts) == 1:
            return mean
        joined = [f for gap in ("", "-") for f in inflections(gap.join(parts), pos, None)]
        return normalised(mean + self._of_forms(joined))

    def parts(self, word: str) -> list[str]:
        """A phrase's words. One with no vector is split at its hyphens and other marks."""
        return [
            piece
            for part in word.split()
            for piece in ([part] if self.rank(part) is not None else _WORD.findall(part))
        ]

    def of_text(self, text: str) -> Floats:
        """The mean of a text's words, in which common ones count for little."""
        if text not in self._texts:
            ranks = [rank for rank in map(self.rank, _WORD.findall(text)) if rank is not None]
            weights = np.array([_informative(rank, _HALF_WEIGHT_RANK) for rank in ranks])
            self._texts[text] = self._mean(ranks, weights)
        return self._texts[text]

    @cached_property
    def whitening(self) -> Floats:
        """The map under which common words vary alike in all directions, so that no few rule."""
        rows = normalised(normalised(self._english.vectors[:_COMMON_WORDS]) - self._centre)
        variances, directions = np.linalg.eigh(rows.T @ rows)
        return directions / np.sqrt(variances)


def _informative(rank: int, half: int) -> float:
    """A word's weight, which is a half at the rank `half`, and nears 1 for rare words."""
    return (rank + 1) / (rank + 1 + half)
