"""Views of the stimuli: in each, a stimulus is a unit vector, or zeros if the view lacks it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse

from connote.compute.arrays import Bools, Floats, Indices, normalised
from connote.prediction.meaning.candidates import candidates_of
from connote.prediction.meaning.senses import Meaning
from connote.prediction.meaning.signs import defined, sense_vector, unit_bags
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.sources.opened import Encodings, Sources
from connote.prediction.sources.word_vectors import WordVectors
from connote.prediction.sources.wordnet import Sense, WordNet
from connote.prediction.weights import Weights

View: TypeAlias = Floats | sparse.csr_array

SENSE_BESIDE_WORD = 0.6
_FLATTER = 0.5
"""The power of the senses' chances by which they count. People's judgments mix senses too."""
_LEAST_SHARE = 0.02
_USUAL_RIVALRY = 0.3
_RAREST = 400_000


@dataclass(frozen=True)
class Described:
    """Some stimuli in each view that the sources allow."""

    views: dict[str, View]
    description: Floats
    """Their vectors side by side, from which their norms are inferred, with their `ancestors`."""
    ancestors: Sequence[dict[str, float]]
    rarity: Floats | None
    """The logarithm of each one's rank by frequency."""
    is_noun: Floats
    norms: Floats | None = None
    """Their places on the dimensions of THINGS."""

    def __len__(self) -> int:
        return len(self.is_noun)

    def part(self, rows: Indices) -> "Described":
        """Some of the stimuli."""
        return Described(
            {name: view[rows] for name, view in self.views.items()},
            self.description[rows],
            [self.ancestors[row] for row in rows],
            None if self.rarity is None else self.rarity[rows],
            self.is_noun[rows],
            None if self.norms is None else self.norms[rows],
        )

    def predictors(self, ancestors: Sequence[str]) -> Floats:
        """What the norms are linear in: a constant, the description and the ancestors."""
        column_of = {name: at for at, name in enumerate(ancestors)}
        kinds = np.zeros((len(self), len(ancestors)))
        for row, own in zip(kinds, self.ancestors, strict=True):
            for name in own.keys() & column_of.keys():
                row[column_of[name]] = own[name] / 4
        return np.hstack([np.ones((len(self), 1)), self.description, kinds])

    def with_norms(self, ancestors: Sequence[str], coefficients: Floats) -> Self:
        """These, with the norms that some coefficients infer."""
        norms = np.maximum(self.predictors(ancestors) @ coefficients, 0)
        return replace(self, norms=norms, views=self.views | {"norms": normalised(norms)})


def describe(meanings: Sequence[Meaning], sources: Sources, weights: Weights) -> Described:
    """The stimuli in every view but that of the norms."""
    mixtures = [_mixture(meaning) for meaning in meanings]
    misleads = _word_misleads(meanings)
    views: dict[str, View] = {}
    parts, rarity = [np.zeros((len(meanings), 0))], None
    ancestors: list[dict[str, float]] = [{} for _ in meanings]
    related: list[dict[str, float]] = [{} for _ in meanings]
    if wordnet := sources.wordnet:
        ancestors = [_ancestors(mixture, wordnet) for mixture in mixtures]
        related = [_related_words(mixture, wordnet) for mixture in mixtures]
        views |= {"ancestors": unit_bags(ancestors), "relatives": unit_bags(related)}
    if vectors := sources.vectors:
        words = np.array([vectors.of_word(m.stimulus.word, m.pos, wordnet) for m in meanings])
        each = zip(meanings, mixtures, strict=True)
        senses = np.array([_sense_mean(m, mixture, sources, vectors) for m, mixture in each])
        each_word = zip(meanings, words, senses, strict=True)
        leaning = [[_ambiguity(*own, sources, vectors)] for own in each_word]
        words = normalised(words + leaning * senses)
        is_replaced = (misleads | ~words.any(axis=1)) & senses.any(axis=1)
        words[is_replaced] = normalised(senses + words / 4)[is_replaced]
        both = words + SENSE_BESIDE_WORD * senses
        views["words"] = words
        views["meanings"] = normalised(both @ weights.meaning_map)
        views["whitened"] = normalised(both @ vectors.whitening)
        if wordnet:
            views["synonyms"] = normalised(words / 100 + [_mean(bag, vectors) for bag in related])
        parts += [words, senses / 2] if wordnet else [normalised(both)]
        rarity = np.array([_rarity(meaning.stimulus.word, vectors) for meaning in meanings])
    if encoder := sources.encoder:
        names, definitions = _encoded(meanings, mixtures, encoder, weights.encoding_centre)
        if wordnet:
            views["names"] = names = np.where(misleads[:, None], definitions, names)
            parts.append(names / 2)
        views["definitions"] = definitions
        parts.append(definitions * 0.7)
    is_noun = np.array([meaning.pos == "noun" for meaning in meanings], float)
    return Described(views, np.hstack(parts), ancestors, rarity, is_noun)


def _mixture(meaning: Meaning) -> dict[Sense, float]:
    """The senses that count, and the share of each."""
    shares = np.power(meaning.chances, _FLATTER)
    each = zip(meaning.senses, shares / (shares.sum() or 1), strict=True)
    return {s: share for s, share in each if share > _LEAST_SHARE or s == meaning.senses[0]}


def _word_misleads(meanings: Sequence[Meaning]) -> Bools:
    """Which stimuli have a word in a new sense, or share it with a stimulus of another sense."""
    times = Counter(word for word, *_ in {meaning.identity for meaning in meanings})
    return np.array([m.is_new_sense or times[m.stimulus.word.lower()] > 1 for m in meanings])


def _ancestors(mixture: dict[Sense, float], wordnet: WordNet) -> dict[str, float]:
    """All that a stimulus is a kind of, by name."""
    shares: dict[str, float] = defaultdict(float)
    for sense, share in mixture.items():
        for place in wordnet.ancestors(sense):
            shares[wordnet.name(wordnet.sense(place))] += share
    return dict(shares)


def _related_words(mixture: dict[Sense, float], wordnet: WordNet) -> dict[str, float]:
    """The words of a stimulus's senses, and of those that they point to."""
    shares: dict[str, float] = defaultdict(float)
    for sense, share in mixture.items():
        for other in (sense, *map(wordnet.sense, sense.parents + sense.relatives)):
            for word in other.words:
                shares[word] += share / np.sqrt(len(other.words))
    return shares


def _mean(words: dict[str, float], vectors: WordVectors) -> Floats:
    """The weighted sum of some words' vectors."""
    each = (share * vectors.of_text(word) for word, share in words.items())
    return sum(each, np.zeros(vectors.dims))


def _sense_mean(
    meaning: Meaning, mixture: dict[Sense, float], sources: Sources, vectors: WordVectors
) -> Floats:
    """A stimulus's definition and senses, in the space of the word vectors."""
    word = meaning.stimulus.word
    each = (share * sense_vector(s, word, sources, vectors) for s, share in mixture.items())
    return normalised(sum(each, vectors.of_text(meaning.definition)))


def _ambiguity(
    meaning: Meaning, word: Floats, sense: Floats, sources: Sources, vectors: WordVectors
) -> float:
    """How far a noun's vector must lean on its sense, since it is also of quite another thing."""
    if meaning.pos != "noun" or not (meaning.senses and sources.wordnet):
        return 0
    every = candidates_of(Stimulus("", meaning.stimulus.word, pos="noun"), sources.wordnet)
    if not (rivals := [c.sense for c in every if c.sense.field != meaning.senses[0].field]):
        return 0
    rows = np.array([sense_vector(s, meaning.stimulus.word, sources, vectors) for s in rivals])
    strongest = (normalised(rows - np.outer(rows @ sense, sense)) @ word).max()
    return float(np.clip(strongest / max(word @ sense, 0.1) - _USUAL_RIVALRY, 0, 2))


def _rarity(word: str, vectors: WordVectors) -> float:
    """The logarithm of a word's rank, or of the mean rank of a phrase's words."""
    ranks = [_RAREST if rank is None else rank for rank in map(vectors.rank, vectors.parts(word))]
    return float(np.log(np.mean(ranks or [_RAREST]) + 100))


def _encoded(
    meanings: Sequence[Meaning],
    mixtures: Sequence[dict[Sense, float]],
    encoder: Encodings,
    centre: Floats,
) -> tuple[Floats, Floats]:
    """The encoding of each stimulus's word, and that of the word with its definitions."""
    names = [meaning.stimulus.word for meaning in meanings]
    texts = [
        {defined(name, sense.definition): share for sense, share in mixture.items()}
        if mixture and not meaning.definition
        else {defined(name, meaning.definition): 1.0}
        for name, meaning, mixture in zip(names, meanings, mixtures, strict=True)
    ]
    encoder.of([text for each in texts for text in each])  # all at once, which is quicker
    means = [list(each.values()) @ normalised(encoder.of(list(each)) - centre) for each in texts]
    return normalised(encoder.of(names) - centre), normalised(np.array(means))
