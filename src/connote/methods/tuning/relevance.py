"""How near each document is to some words, by the mean of its words' vectors."""

from functools import partial

import numpy as np
from numba import njit

from connote.compute.arrays import Bools, Floats, Floats32, Ints, UInts32, slices
from connote.compute.progress import Meter
from connote.compute.threads import run_all
from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.methods.skipgram.settings import Settings
from connote.methods.skipgram.trainer import Trainer
from connote.space.model import Space, unit_rows

_DOCUMENTS_AT_ONCE = 4096
_DOCUMENTS_FOR_MEAN = 20_000
_FEW_WORDS, _NEAR_WORDS = 10, 30
_QUICK_WORDS = 10_000_000
_QUICK_UPDATES = 40_000_000


@njit(cache=True, nogil=True)
def _documents_with(ids: UInts32, offsets: Ints, words: int) -> Ints:
    """Each word's document frequency."""
    counts, last = np.zeros(words, np.int64), np.full(words, -1, np.int64)
    for document in range(len(offsets) - 1):
        for place in range(offsets[document], offsets[document + 1]):
            counts[ids[place]] += last[ids[place]] != document
            last[ids[place]] = document
    return counts


@njit(cache=True, nogil=True)
def _sums(
    ids: UInts32, offsets: Ints, documents: Ints, rows: Ints, weights: Floats, vectors: Floats32
) -> Floats32:
    """Each document's sum of its distinct words' vectors, times log(1 + count) and a weight."""
    sums = np.zeros((len(documents), vectors.shape[1]), np.float32)
    times = np.zeros(len(rows), np.int32)
    for at, document in enumerate(documents):
        words, total = ids[offsets[document] : offsets[document + 1]], sums[at]
        for word in words:
            times[word] += 1
        for word in words:
            if times[word] and rows[word] >= 0:
                weight = np.float32(np.log1p(times[word]) * weights[word])
                vector = vectors[rows[word]]
                for i in range(len(total)):
                    total[i] += weight * vector[i]
            times[word] = 0
    return sums


def rows_in(space: Space, corpus: Corpus) -> Ints:
    """The space's row for each of the corpus's words, or -1."""
    known = dict(zip(space.words, range(len(space)), strict=True))
    return np.fromiter((known.get(word, -1) for word in corpus.words), np.int64, len(corpus.words))


def check_coverage(space: Space, corpus: Corpus, rows: Ints) -> None:
    """Refuse a space that lacks most of a corpus's text. `rows` are from `rows_in`."""
    if corpus.counts[rows >= 0].sum() < corpus.size / 2:
        raise ConnoteError(
            f"{space.name} lacks most of the running words of {corpus.name}. Check that both are "
            "of one language, and were tokenised by the same rules."
        )


def counts_in(space: Space, corpus: Corpus, rows: Ints) -> Ints:
    """The corpus's count of each of the space's words. `rows` are from `rows_in`."""
    counts = np.zeros(len(space), np.int64)
    counts[rows[rows >= 0]] = corpus.counts[rows >= 0]
    return counts


def words_around(
    corpus: Corpus, places: Ints, documents: Ints, steps: Ints
) -> tuple[UInts32, Bools]:
    """Places by steps: the word that far from each place, and whether it is in that document."""
    around, offsets = places[:, None] + steps, corpus.offsets
    inside = (around >= offsets[documents, None]) & (around < offsets[documents + 1, None])
    return corpus.ids[np.clip(around, 0, corpus.size - 1)], inside


def mentions(corpus: Corpus, words: Ints) -> tuple[Ints, Ints]:
    """Every place where one of some words occurs, and its document."""
    wanted = np.zeros(len(corpus.counts), bool)
    wanted[words] = True
    parts = slices(corpus.size, 1 << 22)
    places = np.concatenate([p.start + np.flatnonzero(wanted[corpus.ids[p]]) for p in parts])
    return places, np.searchsorted(corpus.offsets, places, "right") - 1


def centred_rows(space: Space) -> tuple[Floats32, Floats32]:
    """A space's vectors at unit length; and those less their mean, at unit length again."""
    vectors = unit_rows(space.take(slice(None))).astype(np.float32)
    return vectors, unit_rows(vectors - vectors.mean(axis=0, dtype=float)).astype(np.float32)


class Topic:
    """What some words have in common, as a direction in a space, set against a corpus.

    `words` are rows of the space, and `rows` is the space's row for each of the corpus's words.
    `vectors` are the space's at unit length, and `centred` the same less their mean. `nearness` is
    each word's cosine with the `direction`.
    """

    def __init__(self, space: Space, corpus: Corpus, words: Ints) -> None:
        self.corpus, self.words, self.rows = corpus, words, rows_in(space, corpus)
        self.vectors, self.centred = centred_rows(space)
        members = self.centred[words].astype(float)
        if 1 < len(words) < _FEW_WORDS:
            members = self._in_agreement(members)
        self.direction = unit_rows(members.mean(axis=0))
        self.nearness: Floats = np.einsum("ij,j->i", self.centred, self.direction)

    def _in_agreement(self, members: Floats) -> Floats:
        """The vectors to average for a topic of few words, where one's other senses would mislead.

        Each counts by its likeness to the rest, and words near to most of them join in.
        """
        likeness = (np.einsum("ij,kj->i", members, members) - 1) / (len(members) - 1)
        weights = np.maximum(likeness, 0.01) ** 2
        cosines = np.sort(np.einsum("ij,kj->ik", self.centred, members), axis=1)
        shared = cosines[:, (len(members) - 1) // 2] + cosines.mean(axis=1)
        near = np.argsort(-shared, kind="stable")[: min(_NEAR_WORDS, len(cosines) // 100)]
        return np.vstack([members * (weights / weights.mean())[:, None], self.centred[near]])

    def relevance(self, threads: int) -> Floats:
        """Each document's cosine with the direction: of its TF-IDF mean vector, centred."""
        corpus, count = self.corpus, len(self.corpus)
        spread = _documents_with(corpus.ids, corpus.offsets, len(self.rows))
        weights = np.log((count + 1) / np.maximum(spread, 1))

        def vectors(documents: Ints) -> Floats:
            sums = _sums(corpus.ids, corpus.offsets, documents, self.rows, weights, self.vectors)
            return unit_rows(sums)

        def cosines(part: slice) -> Floats:
            documents = vectors(np.arange(part.start, part.stop))
            scores = np.einsum("ij,j->i", unit_rows(documents - mean), self.direction)
            return np.where(documents.any(axis=1), scores, -1)

        mean = vectors(np.arange(0, count, -(-count // _DOCUMENTS_FOR_MEAN))).mean(axis=0)
        tasks = (partial(cosines, part) for part in slices(count, _DOCUMENTS_AT_ONCE))
        return np.concatenate(run_all(tasks, threads))


def most_relevant(corpus: Corpus, relevance: Floats, among: Ints, words: int) -> Ints:
    """The best documents, best first, until they hold that many words."""
    order = among[np.argsort(-relevance[among], kind="stable")]
    totals = np.cumsum(corpus.offsets[order + 1] - corpus.offsets[order])
    return order[: max(1, int(np.searchsorted(totals, words, "right")))]


def quick_space(corpus: Corpus, words: Ints, seed: int, progress: bool) -> Space:
    """Rough vectors, from documents that mention some words and as many others drawn at random."""
    random, lengths = np.random.default_rng(seed), np.diff(corpus.offsets)
    places, documents = mentions(corpus, words)
    rarity = np.zeros(len(corpus))
    np.add.at(rarity, documents, 1 / corpus.counts[corpus.ids[places]])
    chosen = most_relevant(corpus, rarity / (lengths + 50), np.unique(documents), _QUICK_WORDS // 2)
    others = np.setdiff1d(np.arange(len(corpus)), chosen)
    if len(others):
        room = _QUICK_WORDS - int(lengths[chosen].sum())
        chosen = np.append(chosen, most_relevant(corpus, random.random(len(corpus)), others, room))
    tokens = np.concatenate([corpus.ids[places] for places in corpus.places(chosen)])
    counts = np.bincount(tokens, minlength=len(corpus.counts))
    counts[(counts < 3) & ~np.isin(np.arange(len(counts)), words)] = 0
    kept = np.flatnonzero(counts)
    numbers = np.full(len(counts), len(kept), np.uint32)
    numbers[kept] = np.arange(len(kept))
    epochs = int(np.clip(_QUICK_UPDATES // len(tokens), 1, 30))
    subsample = 1e-4 if len(tokens) > 1e6 else 1e-3
    settings = Settings(dims=48, epochs=epochs, min_count=1, subsample=subsample)
    offsets = np.append(0, np.cumsum(lengths[chosen]))
    trainer = Trainer(numbers[tokens], offsets, counts[kept], settings)
    trainer.compile()
    with Meter("Learning the words", epochs * len(tokens), show=progress) as meter:
        vectors = trainer.train(trainer.begin(seed), 1, meter).inputs
    space = Space([corpus.words[i] for i in kept], vectors, name=corpus.name)
    space.spelling = corpus.spelling
    return space
