"""The signs that a sense is the one meant: in itself, in a hint, and in the other items."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from scipy import sparse

from connote.compute.arrays import Floats, normalised
from connote.prediction.meaning.candidates import Candidate
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.word_vectors import WordVectors
from connote.prediction.sources.wordnet import Place, Sense, WordNet

Thing = TypeVar("Thing")

_NEAREST = 3
_FIELDS = 45


def defined(word: str, definition: str) -> str:
    """What the encoder reads for a word in one sense."""
    return f"{word}: {definition}" if definition else word


def sense_vector(sense: Sense, word: str, sources: Sources, vectors: WordVectors) -> Floats:
    """A sense in the space of the word vectors: its definition, synonyms and parents."""
    assert sources.wordnet
    synonyms = [other for other in sense.words if other.lower() != word.lower()]
    parents = [name for place in sense.parents for name in sources.wordnet.sense(place).words[:2]]
    others = vectors.of_text(" ".join(synonyms)) + vectors.of_text(" ".join(parents))
    return normalised(vectors.of_text(sense.definition) + others / 2)


def unit_bags(bags: Iterable[Mapping[Thing, float]]) -> sparse.csr_array:
    """A unit row for each bag of weighted things, with a column for each thing."""
    columns: dict[Thing, int] = {}
    values, indices, bounds = [], [], [0]
    for bag in bags:
        values += list(normalised(np.array(list(bag.values()), float)))
        indices += [columns.setdefault(thing, len(columns)) for thing in bag]
        bounds.append(len(indices))
    shape = len(bounds) - 1, len(columns) + 1
    return sparse.csr_array((np.array(values), np.array(indices, int), bounds), shape)


def _words_in(text: str) -> set[str]:
    """A text's longer words, with singular and plural as one."""
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}", text.lower())}


class Signs:
    """Each sign's value for all the candidates of some stimuli, of which each has at least one.

    `hints` are a text for each stimulus, such as its category, which may be empty.
    """

    def __init__(
        self,
        stimuli: Sequence[Stimulus],
        candidates: Sequence[Sequence[Candidate]],
        hints: Sequence[str],
        sources: Sources,
        encoding_centre: Floats,
    ) -> None:
        wordnet = sources.wordnet
        assert wordnet
        self.owners = np.repeat(np.arange(len(stimuli)), [len(each) for each in candidates])
        every = [(s, found) for s, each in zip(stimuli, candidates, strict=True) for found in each]
        self.senses = [found.sense for _, found in every]
        ancestors = [wordnet.ancestors(sense) for sense in self.senses]
        self._fields = np.eye(_FIELDS)[[sense.field for sense in self.senses]]
        self._views = {"ancestors": unit_bags(dict.fromkeys(each, 1.0) for each in ancestors)}
        self.fixed = {
            "rank": np.log1p([found.rank for _, found in every]),
            "times tagged": np.log1p([found.times_tagged for _, found in every]),
            "inflected": np.array([found.inflected for _, found in every], float),
            "a name": np.array([_is_unasked_name(*each) for each in every], float),
            "first synonym": np.array([_is_first(found) for _, found in every], float),
        }
        is_kind, shared = self._hint_in_wordnet(hints, ancestors, wordnet)
        self._in_wordnet = np.maximum(is_kind, shared)
        self.of_hint = {"a kind of the hint": is_kind}
        self.cosines_with_hint: list[Floats] = []
        words = [stimulus.word for stimulus in stimuli]
        if vectors := sources.vectors:
            self._add(
                "vectors",
                np.array([sense_vector(c.sense, s.word, sources, vectors) for s, c in every]),
                np.array([vectors.of_word(word, "", None) for word in words]),
                np.array([vectors.of_text(hint) for hint in hints]),
            )
        if encoder := sources.encoder:
            texts = [defined(s.word, found.sense.definition) for s, found in every], words, hints
            senses, own, hinted = (normalised(encoder.of(t) - encoding_centre) for t in texts)
            self._add("encodings", senses, own, hinted * [[bool(hint)] for hint in hints])

    def _add(self, view: str, senses: Floats, words: Floats, hints: Floats) -> None:
        """Keep one source's vectors for the senses, and how near each is to its word and hint."""
        self._views[view] = senses
        self.fixed[f"{view} of the word"] = (senses * words[self.owners]).sum(axis=1)
        self.cosines_with_hint.append((senses * hints[self.owners]).sum(axis=1))
        self.of_hint[f"{view} of the hint"] = self.cosines_with_hint[-1]

    def _hint_in_wordnet(
        self, hints: Sequence[str], ancestors: Sequence[Iterable[Place]], wordnet: WordNet
    ) -> tuple[Floats, Floats]:
        """Whether each sense is a kind of its hint, and the share of the hint's words in it."""
        kinds = {
            hint: {
                sense.place
                for pos in ("noun", "verb")
                for entry in wordnet.base_forms(hint, pos)
                for sense in wordnet.senses(entry, pos)
            }
            for hint in set(hints)
        }
        is_kind, shared = np.zeros((2, len(self.senses)))
        for at, sense in enumerate(self.senses):
            if words := _words_in(hint := hints[self.owners[at]]):
                is_kind[at] = not kinds[hint].isdisjoint(ancestors[at])
                own = _words_in(" ".join([sense.definition, *sense.words]))
                shared[at] = len(words & own) / len(words)
        return is_kind, shared

    def fit_to_hint(self) -> Floats:
        """From about 0 to about 1: how well each sense fits its hint, by all signs alike."""
        return np.mean([*self.cosines_with_hint, self._in_wordnet], axis=0)

    def fit_of_gloss(self) -> Floats:
        """The like, without the encoder: it reads the word too, which fits whatever is meant."""
        return np.maximum(self._in_wordnet, self.of_hint.get("vectors of the hint", 0.5))

    def of_others(self, chances: Floats) -> dict[str, Floats]:
        """How well each sense fits the other stimuli, given the chance of each of their senses."""
        count, places = self.owners[-1] + 1, np.arange(len(self.owners))
        others = max(count - 1, 1)
        owning = sparse.csr_array((chances, (self.owners, places)))
        signs = {}
        for name, senses in self._views.items():
            cosines = senses @ (owning @ senses).T
            cosines = cosines.toarray() if sparse.issparse(cosines) else cosines
            cosines[places, self.owners] = 0
            signs[f"{name} of all"] = cosines.sum(axis=1) / others
            nearest = np.partition(cosines, -min(_NEAREST, count), axis=1)[:, -_NEAREST:]
            signs[f"{name} of the nearest"] = nearest.sum(axis=1) / min(_NEAREST, others)
        fields = owning @ self._fields
        alike = ((fields.sum(axis=0) - fields[self.owners]) * self._fields).sum(axis=1)
        signs["field"] = np.log(alike + 0.3)
        # The more alike the others are among themselves, the more it means to be like them.
        cohesion = chances @ signs["ancestors of all"] / count
        of_all = (f"{name} of all" for name in self._views)
        return signs | {f"{name}, by cohesion": cohesion * signs[name] for name in of_all}

    def chances(self, scores: Floats) -> Floats:
        """Scores as chances, which sum to 1 over each stimulus's senses."""
        highest = np.full(self.owners[-1] + 1, -np.inf)
        np.maximum.at(highest, self.owners, scores)
        odds = np.exp(scores - highest[self.owners])
        return odds / np.bincount(self.owners, odds)[self.owners]


def _is_first(found: Candidate) -> bool:
    """Whether the word is the usual one for this sense."""
    return found.sense.words[0].lower().replace(" ", "_") == found.entry


def _is_unasked_name(stimulus: Stimulus, found: Candidate) -> bool:
    """Whether the sense is a name, though the stimulus was not written as one."""
    spellings = [w for w in found.sense.words if w.lower().replace(" ", "_") == found.entry]
    return not stimulus.capitalised and not any(map(str.islower, spellings))
