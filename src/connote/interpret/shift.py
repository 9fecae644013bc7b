"""How words' meanings differ between two contexts."""

from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Interval
from scipy import sparse

from connote.compute.arrays import Bools, Ints, Matrix
from connote.compute.blas import one_blas_thread
from connote.compute.resources import Resources
from connote.compute.workers import workers
from connote.corpus.store import Corpus, CorpusInput, as_corpus
from connote.errors import ConnoteError, check_choice, counted, warn
from connote.interpret.dimensions import Dimensions, highest
from connote.judgments.words import WordsInput, like_words
from connote.methods.corpora.mixture import Mixture
from connote.methods.nnse.method import Nnse
from connote.methods.nnse.sparse_coding import encode
from connote.methods.skipgram.adaptation import adaptable
from connote.methods.skipgram.method import SkipGram
from connote.methods.skipgram.retraining import neighbour_weights, retrain
from connote.methods.skipgram.training import settings_of
from connote.methods.tuning.likeness import known_rows
from connote.methods.tuning.relevance import counts_in, mentions, rows_in
from connote.parameters import NonNegative, Parameters, Positive
from connote.space.model import Space, unit_rows
from connote.space.opening import SpaceInput, as_space
from connote.stats.uncertainty import holm, permutation_p

_FEWEST_TEXTS = 3
_FEW_TEXTS = 15
_FEW_WORDS = 100_000
_SPARSE_WORDS = 20_000
_LIKE_WORDS = 15
_SIDES = ("first", "second")


class Shift(Parameters):
    """Some words, and the two contexts to compare them in."""

    first: CorpusInput
    """One context."""
    second: CorpusInput
    """The other."""
    words: WordsInput
    """The words to compare."""
    by: str | None = None
    """The documents' field that names the participant, to shuffle people and not documents."""
    space: SpaceInput | None = None
    """A skip-gram space that covers both contexts; by default, one is trained on them."""
    dims: NonNegative = 200
    """Sparse dimensions in which to describe the shift; 0 for none."""
    top: Positive = 8
    """How many neighbours to give."""
    permutations: Annotated[int, Interval(ge=19)] | None = None
    """Shuffles; by default 199, or more if Holm's correction needs them."""
    seed: NonNegative = 0
    """Seed of the training and the shuffles."""


def measure_shifts(options: Shift, resources: Resources) -> pd.DataFrame:
    """A row for each word: its shift, the test of it, and its neighbours on each side."""
    corpora = [as_corpus(options.first), as_corpus(options.second)]
    words = like_words(options.words)
    permutations = options.permutations or max(199, 50 * len(words) - 1)
    people = _people(corpora, options.by)
    _warn_of_overlap(*corpora)
    run = _space_of_both(options, corpora, resources)
    contexts, sparse_space = _Contexts(corpora, people, run), None
    if options.dims:
        nnse = Nnse(space=run, dims=options.dims, top=_SPARSE_WORDS, seed=options.seed)
        sparse_space = nnse.make(using=resources)
    results = []
    for row in known_rows(run, words).tolist():
        neighbours, who = contexts.texts(row)
        result: dict[str, object] = {"word": run.words[row]}
        for side, counts, authors in zip(_SIDES, contexts.counts, who, strict=True):
            result |= {f"{side}_mentions": counts[row], f"{side}_texts": len(authors)}
        results.append(result)
        if _enough(run.words[row], [len(authors) for authors in who], corpora, options.by):
            in_first = np.arange(neighbours.shape[0]) < len(who[0])
            sides = relabellings(in_first, np.concatenate(who), permutations, options.seed)
            vectors = contexts.vectors(row, neighbours, sides)
            shifts = 1 - (unit_rows(vectors[0]) * unit_rows(vectors[1])).sum(axis=1)
            shift, null = shifts[0], shifts[1:]
            result |= {"shift": shift, "typical": contexts.typical(row), "null": null.mean()}
            result |= {"null_high": np.quantile(null, 0.95), "p": permutation_p(shift, null)}
            for side, vector, counts in zip(_SIDES, vectors[:, 0], contexts.counts, strict=True):
                result[f"{side}_neighbours"] = _neighbours(run, row, vector, counts, options.top)
            if sparse_space:
                result |= _gains(sparse_space, vectors[:, 0])
    table = pd.DataFrame(results)
    if "p" not in table:
        raise ConnoteError("None of these words is common enough in both contexts. Choose others.")
    table["p_holm"] = holm(table["p"].to_numpy())
    if table["p"].count() >= 0.05 * (permutations + 1):
        warn(f"With {permutations} shuffles, no p_holm can fall below 0.05. Raise `permutations`.")
    leading = ["word", "shift", "typical", "null", "null_high", "p", "p_holm"]
    return table[leading + [name for name in table if name not in leading]]


def relabellings(in_first: Bools, who: Ints, count: int, seed: int) -> Bools:
    """The true sides of some texts, and then shuffles of them.

    Someone with a text on each side has them swapped or not. The others' sides are dealt anew.
    """
    random, sides = np.random.default_rng(seed), np.tile(in_first, (count + 1, 1))
    _, people, texts = np.unique(who, return_inverse=True, return_counts=True)
    both = texts[people] > 1
    sides[1:, ~both] = random.permuted(sides[1:, ~both], axis=1)
    sides[1:] ^= (random.random((count, len(texts))) < 0.5)[:, people] & both
    return sides


def _space_of_both(options: Shift, corpora: list[Corpus], resources: Resources) -> Space:
    """The first run of the space that was given, or of one that is trained on both contexts."""
    if options.space is not None:
        run = as_space(options.space).runs[0]
        if not adaptable(run) or run.counts is None:
            raise ConnoteError(f"{run.name} has no skip-gram output weights. Use `connote.train`.")
        return run
    for corpus in corpora:
        if corpus.size < _FEW_WORDS:
            warn(
                f"{corpus.name} has {counted(corpus.size, 'word')}, too few to learn meanings "
                "from, so a real shift may not show. Pass a general `space`."
            )
    both = Mixture(corpora=corpora).make()
    run = SkipGram(corpus=both, seeds=1, seed=options.seed).make(using=resources)
    run.name = f"The space of {corpora[0].name} and {corpora[1].name}"
    return run


class _Contexts:
    """Two contexts in one space. `counts` is each one's count of the space's words."""

    def __init__(self, corpora: list[Corpus], people: list[Ints], run: Space) -> None:
        self._run, self._settings = run, settings_of(run)
        self._sides = [(c, rows_in(run, c), who) for c, who in zip(corpora, people, strict=True)]
        self.counts = np.array([counts_in(run, corpus, rows) for corpus, rows, _ in self._sides])

    def texts(self, row: int) -> tuple[sparse.csr_array, list[Ints]]:
        """The word's neighbours in each text that has it, and on each side, whose those are."""
        neighbours, who = [], []
        for corpus, rows, owners in self._sides:
            places, documents = mentions(corpus, np.flatnonzero(rows == row))
            distinct, numbers = np.unique(owners[documents], return_inverse=True)
            where = places, documents, numbers
            neighbours.append(neighbour_weights(corpus, rows, *where, self._run, self._settings))
            who.append(distinct)
        return sparse.vstack(neighbours), who

    def vectors(self, row: int, neighbours: sparse.csr_array, sides: Bools) -> Matrix:
        """Two sides by labellings by dimensions."""
        with one_blas_thread():
            vectors = retrain(
                self._run, row, neighbours, np.vstack([sides, ~sides]), self._settings.negatives
            )
        return vectors.reshape(2, len(sides), -1)

    def typical(self, row: int) -> float:
        """The median shift of the words whose counts on both sides are most like this one's."""
        logs, shifts = np.log(self.counts + 0.1), []
        order = np.argsort(np.abs(logs - logs[:, [row]]).sum(axis=0), kind="stable")
        for other in order[(order != row) & self.counts[:, order].all(axis=0)][:_LIKE_WORDS]:
            neighbours, who = self.texts(other)
            in_first = np.arange(neighbours.shape[0]) < len(who[0])
            first, second = unit_rows(self.vectors(other, neighbours, in_first[None])[:, 0])
            shifts.append(1 - first @ second)
        return float(np.median(shifts)) if shifts else np.nan


def _neighbours(run: Space, row: int, vector: Matrix, counts: Ints, top: int) -> list[str]:
    """The words nearest to a vector, among those that are common in one context."""
    local = np.flatnonzero(
        (counts >= np.clip(counts.sum() // 100_000, 1, 20)) & (np.arange(len(run)) != row)
    )
    best = np.argsort(-(unit_rows(run.vectors[local]) @ vector), kind="stable")[:top]
    return [run.words[i] for i in local[best]]


def _people(corpora: list[Corpus], by: str | None) -> list[Ints]:
    """A number for each document's author, who is by default the document itself."""
    if by is None:
        return [np.arange(len(corpora[0])), len(corpora[0]) + np.arange(len(corpora[1]))]
    for corpus in corpora:
        check_choice(f"field of {corpus.name}", by, corpus.documents.columns)
        if corpus.documents[by].isna().any():
            raise ConnoteError(f"Some documents of {corpus.name} have no {by}. Leave them out.")
    numbers = pd.factorize(pd.concat([c.documents[by].astype(str) for c in corpora]))[0]
    return np.split(numbers, [len(corpora[0])])


def _warn_of_overlap(first: Corpus, second: Corpus) -> None:
    """Different corpora may have files of one name, so some documents' words are compared too."""
    tables = (c.documents[["source_file", "source_line"]].reset_index() for c in (first, second))
    both = pd.merge(*tables, on=["source_file", "source_line"])[["index_x", "index_y"]].to_numpy()
    if len(both) and all(first.tokens(i) == second.tokens(j) for i, j in both[:20]):
        warn(
            f"{first.name} and {second.name} share {counted(len(both), 'document')}, so shifts are "
            "too small and p too large. Compare contexts that have none in common."
        )


def _enough(word: str, counts: list[int], corpora: list[Corpus], by: str | None) -> bool:
    """Whether enough texts on each side have a word to test it. Warns if they are few."""
    if (fewest := min(counts)) < _FEW_TEXTS:
        outcome = "so it is not tested" if fewest < _FEWEST_TEXTS else "too few to tell much"
        texts = counted(
            fewest, "document" if by is None else f"value of {by}", by and f"values of {by}"
        )
        corpus = corpora[counts.index(fewest)]
        warn(f"{word} occurs with {texts} in {corpus.name}, {outcome}.")
    return bool(fewest >= _FEWEST_TEXTS)


def _gains(sparse_space: Space, pair: Matrix) -> dict[str, list[str]]:
    """For each side, the dimensions in which the word is most above the other side."""
    arrays, columns = sparse_space.arrays, Dimensions(sparse_space)
    rows = unit_rows(unit_rows(pair) - arrays["mean"]).astype(np.float32)
    with workers(1) as pool:
        codes = encode(rows, arrays["dictionary"], float(arrays["alpha"][0]), pool).codes
    first, second = codes.toarray()
    return {
        f"{side}_dimensions": [
            f"{' '.join(columns.top_words(d, 4))} (+{gain[d]:.2f})" for d in highest(gain, 3)
        ]
        for side, gain in zip(_SIDES, (first - second, second - first), strict=True)
    }
