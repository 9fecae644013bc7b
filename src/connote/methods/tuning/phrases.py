"""Stimuli of several words, found in a corpus that did not keep them as one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from connote.compute.arrays import Floats, Ints, Matrix
from connote.corpus.store import Corpus
from connote.methods.tuning.inflections import SHORTEST_STEM, usual_suffixes
from connote.methods.tuning.relevance import Topic, centred_rows, mentions
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows

_EXAMPLES = 10_000
_RIDGE = 1e-2


class Phrase(NamedTuple):
    """Where each mention of a phrase starts in a corpus, and how many words it has."""

    starts: Ints
    size: int

    def places(self) -> Ints:
        """The place of every word of every mention."""
        return (self.starts[:, None] + np.arange(self.size)).ravel()


def with_phrases(
    space: Space, corpus: Corpus, labels: Sequence[str]
) -> tuple[Space, dict[int, Phrase]]:
    """The space with a row for each phrase that only the corpus has; and the mentions, by row.

    A new row is the mean of the phrase's words, which is enough to show its topic.
    """
    matched = MatchedItems(space, labels)
    wanted: dict[str, list[str]] = {}
    for label, rows in zip(matched.read, matched.rows, strict=True):
        parts = corpus.spelling.parts(label.word)
        if len(parts) > 1 and (rows or any(part in space for part in parts)):
            wanted[space.words[rows[0]] if rows else "_".join(parts).lower()] = parts
    if not wanted:
        return space, {}
    index = dict(zip(corpus.words, range(len(corpus.words)), strict=True))
    apart = {word: parts for word, parts in wanted.items() if word not in index}
    found = _find(corpus, index, apart, usual_suffixes(space.words, centred_rows(space)[1]))
    counts = {word: len(phrase.starts) for word, phrase in found.items()}
    counts |= {word: int(corpus.counts[index[word]]) for word in wanted if word in index}
    if new := [word for word in counts if word not in space]:
        means = [unit_rows(space[[p for p in wanted[w] if p in space]]).mean(axis=0) for w in new]
        wider = Space(
            [*space.words, *new],
            np.vstack([space.take(slice(None)), *means], dtype=np.float32),
            counts=None if space.counts is None else [*space.counts, *(counts[w] for w in new)],
            name=space.name,
        )
        wider.spelling, space = space.spelling, wider
    return space, {space.row(word): phrase for word, phrase in found.items()}


def _forms(word: str, index: Mapping[str, int], suffixes: Iterable[str]) -> Ints:
    """The corpus's numbers for a word with and without each ending, in the usual cases."""
    forms = {word, *(form for s in suffixes for form in (word + s, word.removesuffix(s)))}
    forms = {word} if len(word) < SHORTEST_STEM else {f for f in forms if len(f) >= SHORTEST_STEM}
    cased = {spelt for form in forms for spelt in (form, form.lower(), form.capitalize())}
    return np.array([index[form] for form in cased if form in index], np.int64)


def _find(
    corpus: Corpus,
    index: Mapping[str, int],
    wanted: Mapping[str, Sequence[str]],
    suffixes: Sequence[str],
) -> dict[str, Phrase]:
    """The phrases that occur. A mention inside that of a longer one does not count."""
    forms = {w: [_forms(part, index, suffixes) for part in parts] for w, parts in wanted.items()}
    rarest = {w: int(np.argmin([corpus.counts[ids].sum() for ids in forms[w]])) for w in forms}
    anchors = [forms[word][at] for word, at in rarest.items()]
    places, documents = mentions(corpus, np.concatenate([np.zeros(0, np.int64), *anchors]))
    words_there = corpus.ids[places]
    found: dict[str, Phrase] = {}
    for word in sorted(wanted, key=lambda word: -len(wanted[word])):
        size, here = len(wanted[word]), np.isin(words_there, forms[word][rarest[word]])
        starts, within = places[here] - rarest[word], documents[here]
        whole = (starts >= corpus.offsets[within]) & (starts + size <= corpus.offsets[within + 1])
        starts = starts[whole]
        for step, ids in enumerate(forms[word]):
            starts = starts[np.isin(corpus.ids[starts + step], ids)]
        for longer in (phrase.places() for phrase in found.values() if phrase.size > size):
            starts = starts[~(np.isin(starts, longer) & np.isin(starts + size - 1, longer))]
        if len(starts):
            found[word] = Phrase(starts, size)
    return found


def vectors_from_windows(
    windows: sparse.csr_array, examples: sparse.csr_array, vectors: Matrix, topic: Topic
) -> Floats:
    """A vector for each row of `windows`, by the linear map that serves for single words.

    `examples` has the windows of the words that have `vectors`. The map is a ridge regression from
    the weighted mean of the words in a window, fitted on the words with the most neighbours.
    """
    rows = topic.rows[: windows.shape[1]]
    meanings = topic.centred[rows] * (rows >= 0)[:, None]
    best = np.argsort(-np.diff(examples.indptr)[: len(vectors)], kind="stable")[:_EXAMPLES]
    known, targets = unit_rows(examples[best] @ meanings), unit_rows(vectors[best])
    centre, mean = known.mean(axis=0), targets.mean(axis=0)
    gram = (known - centre).T @ (known - centre)
    gram += np.eye(len(gram)) * (_RIDGE * np.trace(gram) / len(gram) + 1e-12)
    weights = np.linalg.solve(gram, (known - centre).T @ (targets - mean))
    return (unit_rows(windows @ meanings) - centre) @ weights + mean
