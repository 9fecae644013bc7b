"""What a prediction knew of each stimulus, as a table and as notes."""

import difflib
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from connote.errors import counted, listing, warn
from connote.prediction.meaning.senses import Meaning
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.wordnet import Sense, WordNet

_RARE = 100_000
_SURE = 0.75
_OTHER_SENSES, _MOST_SPELLINGS = 4, 12

_GLOSS = 45
_ANIMALS, _FOOD, _PEOPLE, _PLANTS = 5, 13, 18, 20
"""Four of WordNet's fields."""
_ABUSE = re.compile("offensive|slur|derogatory|disparag|pejorative|obscene|vulgar")

_UNKNOWN = "unknown"
_NOTES = {
    _UNKNOWN: "Nothing is known of these but their spelling, so their predictions mean little and "
    "their intervals span the whole scale: {}. Check the spelling, or give each a definition.",
    "little": "Less is known of these than of most words: {}. A definition would help.",
    "unsure": "The sense is unsure for: {}. To choose, give a tag as in 'bat (animal)', a sense or "
    "a definition.",
    "misfit": "These may have the wrong sense, or be in the wrong category or kind, which lifts "
    "their similarity to its members: {}. Give each a definition, or a category of its own.",
    "twin": "These have one word and one sense, so they are predicted alike: {}. If they differ, "
    "give each a tag as in 'bat (animal)', a category or a definition.",
    "overruled": "These were given a sense and a definition that disagree, and the definition was "
    "followed: {}. To have the sense, leave the definition empty.",
}


class Doubt(NamedTuple):
    """Why a stimulus may be predicted badly. Its `kind` has an entry in `_NOTES`."""

    kind: str
    text: str


def _of_knowledge(meaning: Meaning, sources: Sources) -> Doubt | None:
    """What the sources lack of a stimulus that the user did not define."""
    word, vectors = meaning.stimulus.word, sources.vectors
    if meaning.definition or not (vectors or sources.wordnet):
        return None
    parts = vectors.parts(word) if vectors else []
    ranks = {part: rank for part in parts if vectors and (rank := vectors.rank(part)) is not None}
    is_serial_number = word != meaning.stimulus.id and word.split()[-1].isdigit()
    if not meaning.senses and (is_serial_number or not ranks):
        return Doubt(_UNKNOWN, "unknown")
    lacks = []
    if sources.wordnet and (meaning.head or not meaning.senses):
        lacks.append(f"WordNet has only {meaning.head!r}" if meaning.head else "not in WordNet")
    if absent := [part for part in parts if part not in ranks]:
        lacks.append(f"no word vector for {listing(map(repr, absent))}")
    elif not meaning.senses and max(ranks.values()) > _RARE:
        lacks.append("a rare word, or misspelt")
    return Doubt("little", "; ".join(lacks)) if lacks else None


def described_sense(sense: Sense) -> str:
    """A sense in a few words."""
    return repr(textwrap.shorten(sense.definition, _GLOSS, placeholder="..."))


def _rival(meaning: Meaning, taken: Sense) -> Sense | None:
    """The likeliest sense of quite another field, if all such have a fair chance between them.

    A plant and its food are near enough, and so is the flesh of an animal that is taken as alive.
    """
    near = {_FOOD: _PLANTS, _PLANTS: _FOOD, _ANIMALS: _FOOD}.get(taken.field)
    each = zip(meaning.senses, meaning.chances, strict=True)
    rivals = {sense: chance for sense, chance in each if sense.field not in (taken.field, near)}
    return next(iter(rivals)) if sum(rivals.values()) > 1 - _SURE else None


def _of_sense(meaning: Meaning, wordnet: WordNet) -> Doubt | None:
    """Whether a named sense was overruled, or a noun may well be a thing of quite another field."""
    stimulus = meaning.stimulus
    if stimulus.sense and wordnet.named(stimulus.sense) not in meaning.senses[:1]:
        return Doubt("overruled", f"its definition does not fit {stimulus.sense}")
    if meaning.pos != "noun" or meaning.definition or not meaning.senses:
        return None
    taken, earlier = meaning.senses[0], meaning.earlier
    rival = _rival(meaning, taken)
    if earlier and taken in earlier.senses[:1]:  # its kind was chosen by this sense, and agrees
        rival = rival or _rival(earlier, taken)
    if rival is None:
        return None
    return Doubt("unsure", f"{described_sense(taken)}, not {described_sense(rival)}")


def doubts_of(meanings: Sequence[Meaning], sources: Sources) -> list[list[Doubt]]:
    """Each stimulus's doubts."""
    ids = defaultdict(list)
    for meaning in meanings:
        ids[meaning.identity].append(meaning.stimulus.id)
    every = []
    for meaning in meanings:
        twins = [other for other in ids[meaning.identity] if other != meaning.stimulus.id]
        doubts = (
            _of_knowledge(meaning, sources),
            _of_sense(meaning, sources.wordnet) if sources.wordnet else None,
            Doubt("twin", f"the same as {listing(twins, 3)}") if twins else None,
        )
        every.append([doubt for doubt in doubts if doubt])
    return every


def is_unknown(doubts: Sequence[Doubt]) -> bool:
    """Whether no source knows a stimulus."""
    return any(doubt.kind == _UNKNOWN for doubt in doubts)


def warn_of_doubts(
    meanings: Sequence[Meaning], doubts: Sequence[Sequence[Doubt]], sources: Sources
) -> None:
    """Give one note for each kind of doubt."""
    named = defaultdict[str, list[str]](list)
    for meaning, each in zip(meanings, doubts, strict=True):
        for kind, text in each:
            is_guessed = kind == _UNKNOWN and len(named[kind]) < _MOST_SPELLINGS
            text = _spelling(meaning.stimulus.word, sources.wordnet) if is_guessed else text
            named[kind].append(meaning.stimulus.id + (f" ({text})" if text else ""))
    for kind, note in _NOTES.items():
        if named[kind]:
            warn(note.format(listing(named[kind])))
    if sources.wordnet:
        _warn_of_list(meanings, sources.wordnet)


def _warn_of_list(meanings: Sequence[Meaning], wordnet: WordNet) -> None:
    """Say if a list is mostly not English words, or could as well be all nouns."""
    guessed = [m for m in meanings if m.chosen_by in ("category", "the other stimuli")]
    guessed = [meaning for meaning in guessed if not meaning.stimulus.pos]
    are_nouns = [wordnet.base_forms(meaning.stimulus.word, "noun") for meaning in meanings]
    if all(are_nouns) and (others := [m.stimulus.id for m in guessed if m.pos != "noun"]):
        warn(
            f"These could be nouns, but were taken as verbs or adjectives: {listing(others)}. To "
            "choose, give a column 'pos', or labels such as 'fly (noun)'."
        )
    lacking = sum(not meaning.senses and not meaning.definition for meaning in meanings)
    if lacking > len(meanings) / 2:
        warn(
            f"WordNet lacks {lacking:,} of {counted(len(meanings), 'stimulus', 'stimuli')}. The "
            "sources are English, and the accuracy and the intervals hold for common words."
        )


def _spelling(word: str, wordnet: WordNet | None) -> str:
    """A question that offers the nearest noun, if any is near."""
    key = word.lower().replace(" ", "_")
    entries = wordnet.entries("noun") if wordnet else []
    like = [entry for entry in entries if entry[0] == key[:1] and abs(len(entry) - len(key)) < 3]
    return "".join(f"{e.replace('_', ' ')}?" for e in difflib.get_close_matches(key, like, 1, 0.8))


def _worth_offering(meaning: Meaning) -> list[Sense]:
    """The other senses, with one of each field first, and less insults.

    Those are mostly where a thing's word is used of a person.
    """
    fit = [
        sense
        for sense, chance in zip(meaning.senses[1:], meaning.chances[1:], strict=True)
        if not _ABUSE.search(sense.definition)
        and (sense.field != _PEOPLE or meaning.senses[0].field == _PEOPLE or chance > 0.1)
    ]
    firsts = {sense.field: sense for sense in reversed([*meaning.senses[:1], *fit])}
    return sorted(fit, key=lambda sense: firsts[sense.field] != sense)


def stimuli_table(
    meanings: Sequence[Meaning], doubts: Sequence[Sequence[Doubt]], wordnet: WordNet | None
) -> pd.DataFrame:
    """A row for each stimulus, which `predict` can read again: what was said, and what taken."""
    rows = []
    for meaning, own in zip(meanings, doubts, strict=True):
        shown = [*meaning.senses[:1], *_worth_offering(meaning)[:_OTHER_SENSES]]
        senses = [(wordnet.name(sense), sense.definition) for sense in shown if wordnet]
        (name, definition), *others = senses or [("", "")]
        stimulus = meaning.stimulus
        row = {
            "item": stimulus.id,
            "word": stimulus.word + (f" ({stimulus.tag})" if stimulus.tag else ""),
            "category": stimulus.category,
            "pos": stimulus.pos,
            "sense": stimulus.sense,
            "definition": stimulus.definition,
            "taken_as": name,
            "taken_to_mean": meaning.definition or definition,
            "chosen_by": meaning.chosen_by,
            "other_senses": " | ".join(f"{name}: {text}" for name, text in others),
            "doubt": "; ".join(doubt.text for doubt in own),
        }
        rows.append(row)
    return pd.DataFrame(rows)
