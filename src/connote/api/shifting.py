"""How words' meanings differ between two contexts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from connote.api.coding import nnse
from connote.api.contexts import mix
from connote.api.likeness import known_rows
from connote.api.training import settings_of, train
from connote.compute.workers import Matrix, workers
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.errors import ConnoteError, check_choice, check_whole, counted, warn
from connote.interpret.dimensions import Dimensions
from connote.interpret.shift import relabellings, shift_test
from connote.judgments.stimuli import Items
from connote.judgments.words import like_words
from connote.methods.nnse.sparse_coding import encode
from connote.methods.skipgram.adaptation import adaptable
from connote.methods.skipgram.retraining import neighbour_weights, retrain
from connote.methods.tuning.relevance import Ints, counts_in, mentions, rows_in
from connote.space.model import Space, unit_rows
from connote.space.opening import SpaceLike, as_space
from connote.stats.uncertainty import add_holm

Row = dict[str, Any]

_FEWEST_TEXTS = 3
_FEW_TEXTS = 15
_FEW_WORDS = 100_000
_CODED_WORDS = 20_000
_LIKE_WORDS = 15
_SIDES = ("first", "second")


def shift(
    first: CorpusLike,
    second: CorpusLike,
    words: Items,
    *,
    by: str | None = None,
    space: SpaceLike | None = None,
    dims: int = 200,
    top: int = 8,
    permutations: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """Whether words mean something else in one context than in another, and what.

    Each word's vector is trained again on its mentions in each context, within one space of both.
    The null trains it again after shuffling which context each document that has the word is from.

    Args:
        first: One context.
        second: The other.
        words: The words, or a file of them.
        by: The documents' field that names the participant, to shuffle people and not documents.
        space: A skip-gram space that covers both contexts; by default, one is trained on them.
        dims: Of the sparse dimensions that describe the shift; 0 for none.
        top: How many neighbours to give.
        permutations: Shuffles; by default 199, or more if Holm's correction needs them.
        seed: Of the training and the shuffles.
        progress: Show progress on stderr.

    Returns:
        A row for each word. `shift` is one less the cosine of its two vectors, and `null` its mean
        over the shuffles. Between unlike contexts most words shift, so `typical` is the shift of
        words that are as common. The dimensions are those that it has more of on that side.
    """
    corpora, given = [as_corpus(first), as_corpus(second)], like_words(words)
    permutations = max(199, 50 * len(given) - 1) if permutations is None else permutations
    check_whole("permutations", permutations, 19)
    check_whole("top", top)
    check_whole("dims", dims, 0)
    people = _people(corpora, by)
    _warn_of_overlap(*corpora)
    for corpus in corpora:
        if corpus.size < _FEW_WORDS and space is None:
            warn(
                f"{corpus.name} has {counted(corpus.size, 'word')}, too few to learn meanings "
                "from, so a real shift may not show. Pass a general --space."
            )
    run = (
        train(mix(corpora), seeds=1, seed=seed, progress=progress)
        if space is None
        else as_space(space)
    ).runs[0]
    if not adaptable(run) or run.counts is None:
        raise ConnoteError(f"{run.name} has no skip-gram output weights. Use `connote train`.")
    run.name = (
        run.name if space is not None else f"The space of {corpora[0].name} and {corpora[1].name}"
    )
    contexts = _Contexts(corpora, people, run)
    coded = nnse(run, dims=dims, top=_CODED_WORDS, seed=seed, progress=progress) if dims else None
    known, rows = known_rows(run, given), []
    for row in dict.fromkeys(
        r for word in given if (r := run.find(word)) is not None and r in known
    ):
        met, who = contexts.texts(row)
        found: Row = {"word": run.words[row]}
        for side, counts, own in zip(_SIDES, contexts.counts, who, strict=True):
            found |= {f"{side}_mentions": counts[row], f"{side}_texts": len(own)}
        rows.append(found)
        if _enough(found, corpora, by):
            first_side = np.arange(met.shape[0]) < len(who[0])
            vectors = contexts.vectors(
                row, met, relabellings(first_side, np.concatenate(who), permutations, seed)
            )
            found |= shift_test(*vectors) | {"typical": contexts.typical(row)}
            for side, vector, counts in zip(_SIDES, vectors[:, 0], contexts.counts, strict=True):
                found[f"{side}_neighbours"] = _neighbours(run, row, vector, counts, top)
            found |= dict(_gains(coded, vectors[:, 0])) if coded else {}
    if not (tested := [row for row in rows if "p" in row]):
        raise ConnoteError("None of these words is common enough in both contexts. Choose others.")
    add_holm(tested)
    if len(tested) >= 0.05 * (permutations + 1):
        warn(f"With {permutations} shuffles, no p_holm can fall below 0.05. Raise --permutations.")
    leading, table = (
        ["word", "shift", "typical", "null", "null_high", "p", "p_holm"],
        pd.DataFrame(rows),
    )
    return table[leading + [name for name in table if name not in leading]]


class _Contexts:
    """Two contexts in one space. `counts` is each one's count of the space's words."""

    def __init__(self, corpora: list[Corpus], people: list[Ints], run: Space) -> None:
        self._run, self._settings = run, settings_of(run)
        self._sides = [(c, rows_in(run, c), who) for c, who in zip(corpora, people, strict=True)]
        self.counts = np.array([counts_in(run, corpus, rows) for corpus, rows, _ in self._sides])

    def texts(self, row: int) -> tuple[Any, list[Ints]]:
        """The word's neighbours in each text that has it, and on each side, whose those are."""
        met, who = [], []
        for corpus, rows, owners in self._sides:
            places, documents = mentions(corpus, np.flatnonzero(rows == row))
            distinct, numbers = np.unique(owners[documents], return_inverse=True)
            where = places, documents, numbers
            met.append(neighbour_weights(corpus, rows, *where, self._run, self._settings))
            who.append(distinct)
        return sparse.vstack(met), who

    def vectors(self, row: int, met: Any, sides: Matrix) -> Matrix:
        """Two sides by labellings by dimensions."""
        with threadpool_limits(1):
            found = retrain(
                self._run, row, met, np.vstack([sides, ~sides]), self._settings.negatives
            )
        return found.reshape(2, len(sides), -1)

    def typical(self, row: int) -> float:
        """The median shift of the words whose counts on both sides are most like this one's."""
        logs, shifts = np.log(self.counts + 0.1), []
        order = np.argsort(np.abs(logs - logs[:, [row]]).sum(axis=0), kind="stable")
        for other in order[(order != row) & self.counts[:, order].all(axis=0)][:_LIKE_WORDS]:
            met, who = self.texts(other)
            pair = unit_rows(
                self.vectors(other, met, np.arange(met.shape[0])[None] < len(who[0]))[:, 0]
            )
            shifts.append(1 - pair[0] @ pair[1])
        return float(np.median(shifts)) if shifts else np.nan


def _neighbours(run: Space, row: int, vector: Matrix, counts: Ints, top: int) -> list[str]:
    """Among the words that are common in one context."""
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


def _enough(found: Row, corpora: list[Corpus], by: str | None) -> bool:
    counts = [found[f"{side}_texts"] for side in _SIDES]
    if (fewest := min(counts)) < _FEW_TEXTS:
        outcome = "so it is not tested" if fewest < _FEWEST_TEXTS else "too few to tell much"
        texts = counted(
            fewest, "document" if by is None else f"value of {by}", by and f"values of {by}"
        )
        corpus = corpora[counts.index(fewest)]
        warn(f"{found['word']} occurs with {texts} in {corpus.name}, {outcome}.")
    return bool(fewest >= _FEWEST_TEXTS)


def _gains(coded: Space, pair: Matrix) -> Iterator[tuple[str, list[str]]]:
    """For each side, the dimensions in which the word is most above the other side."""
    rows = unit_rows(unit_rows(pair) - coded.arrays["mean"]).astype(np.float32)
    with workers(1) as pool:
        codes = encode(
            rows, coded.arrays["dictionary"], float(coded.arrays["alpha"][0]), pool
        ).codes
    gains, columns = codes[[0]].toarray()[0] - codes[[1]].toarray()[0], Dimensions(coded)
    for side, gain in zip(_SIDES, (gains, -gains), strict=True):
        best = [d for d in np.argsort(-gain, kind="stable")[:3] if gain[d] > 0]
        yield (
            f"{side}_dimensions",
            [f"{' '.join(columns.top_words(d, 4))} (+{gain[d]:.2f})" for d in best],
        )
