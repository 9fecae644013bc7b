"""The senses that each stimulus may have, and its part of speech."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from connote.errors import ConnoteError, listing
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.sources.wordnet import PARTS_OF_SPEECH, Sense, WordNet, spellings_of

_POS = list(PARTS_OF_SPEECH)
_USUAL_LISTS = (0.75, 0.12, 0.08, 0.01, 0.04)
"""How often a list is of each part of speech, and how often of several."""
_STRAYS = 0.01
_INFLECTED = 0.05
"""Lists seldom hold inflected verbs or adjectives: `fencing` and `saw` are nouns."""
_LONGEST_WITH_HEAD = 4
_LINKING_WORDS = ("of", "for", "with", "in", "on")


class Candidate(NamedTuple):
    """A sense that a word may have, as that of one of WordNet's entries."""

    sense: Sense
    entry: str
    rank: int
    times_tagged: int
    inflected: bool
    """Whether the word is another form of the entry."""
    of_head: bool = False
    """Whether the entry is only the head of a phrase that WordNet lacks."""


def _of_word(word: str, pos: str, wordnet: WordNet) -> list[Candidate]:
    """The senses of a word, and of whatever it is a form of."""
    found: dict[Sense, Candidate] = {}
    for entry in wordnet.base_forms(word, pos):
        inflected = entry not in spellings_of(word)
        for rank, sense in enumerate(wordnet.senses(entry, pos)):
            times = wordnet.count(entry, pos, rank)
            found.setdefault(sense, Candidate(sense, entry, rank, times, inflected))
    return list(found.values())


def _heads(stimulus: Stimulus, pos: str) -> list[str]:
    """What a phrase may be a kind of, longest first: a noun's last words, or a verb's first.

    A name is no kind of its last word, and nor is a sentence.
    """
    words = stimulus.word.lower().split()
    if stimulus.capitalised or len(words) > _LONGEST_WITH_HEAD:
        return []
    if pos == "verb":
        return [" ".join(words[:end]) for end in range(len(words) - 1, 0, -1)]
    end = next((at for at, word in enumerate(words) if at and word in _LINKING_WORDS), len(words))
    return [" ".join(words[start:end]) for start in range(end)] if pos == "noun" else []


def candidates_of(stimulus: Stimulus, wordnet: WordNet) -> list[Candidate]:
    """A stimulus's senses in each part of speech that it may have; or else those of its head.

    A tag may make a compound with the word, as in `bat (baseball)`, which then is what is meant.
    """
    kinds = [stimulus.pos] if stimulus.pos else _POS
    compound = f"{stimulus.tag} {stimulus.word}"
    if stimulus.tag and "noun" in kinds and (of_compound := _of_word(compound, "noun", wordnet)):
        return of_compound
    if own := [each for pos in kinds for each in _of_word(stimulus.word, pos, wordnet)]:
        return own
    of_heads = []
    for pos in kinds:
        each = (_of_word(head, pos, wordnet) for head in _heads(stimulus, pos))
        of_heads += [found._replace(of_head=True) for found in next(filter(None, each), [])]
    return of_heads


def named_sense(stimulus: Stimulus, wordnet: WordNet) -> Sense | None:
    """The sense that the user named, if any."""
    sense = wordnet.named(stimulus.sense)
    if stimulus.sense and sense is None:
        names = [wordnet.name(each.sense) for each in candidates_of(stimulus, wordnet)]
        choices = f"Choose from {listing(names)}, or" if names else "Remove it, and"
        raise ConnoteError(
            f"{stimulus.id}: WordNet 3.0 has no sense {stimulus.sense!r}. {choices} give a "
            "definition."
        )
    return sense


def parts_of_speech(each: Sequence[Sequence[Candidate]]) -> list[str]:
    """Each word's likeliest part of speech, given its own senses and those of the others.

    The list is taken to be of one part, or else a mixture, whichever explains its words best. So
    `hammer` is a verb among verbs, and a word with no senses goes with the rest.
    """
    uses = np.zeros((len(each), len(_POS)))
    for row, candidates in zip(uses, each, strict=True):
        for found in candidates:
            is_unlikely = found.sense.pos != "noun" and (found.inflected or found.of_head)
            use = _INFLECTED if is_unlikely else found.times_tagged + 1 / (1 + found.rank) ** 2
            row[_POS.index(found.sense.pos)] += use
    uses[~uses.any(axis=1)] = 1
    fits, mixture = np.sqrt(uses), np.ones(len(_POS))
    for _ in range(20):
        chances = fits * mixture
        mixture = (chances / chances.sum(axis=1, keepdims=True)).mean(axis=0)
    lists = np.vstack([np.eye(len(_POS)), mixture]) + _STRAYS
    likeliest = lists[(np.log(fits @ lists.T).sum(axis=0) + np.log(_USUAL_LISTS)).argmax()]
    return [_POS[best] for best in (fits * likeliest).argmax(axis=1)]
