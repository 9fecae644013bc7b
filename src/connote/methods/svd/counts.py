"""Co-occurrence counts, streamed, and their positive pointwise mutual information.

Each piece of the corpus is tallied and put on disk. The pieces are then added a band of words at a
time, and the cut-off applied, so memory holds one piece and the final matrix.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numba import njit
from scipy import sparse

from connote.compute.arrays import Floats, Indices, Ints, Ints32, UInts32, slices
from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.io.writing import whole_file

_PIECE = 1 << 22
_SHARD = 1 << 27
_BAND = 1 << 23

Events = Iterator[tuple[Indices, Indices]]
"""Arrays of word ids, and of the features that they occur with."""


@dataclass(frozen=True)
class Counts:
    """Words by features, after the cut-off. The totals are from before it."""

    matrix: sparse.csr_array
    word_totals: Floats
    feature_totals: Floats


@njit(nogil=True, cache=True)
def _tally(
    rows: Ints32, columns: Ints32, times: Ints32 | None, height: int, totals: Ints
) -> tuple[Ints, Ints32, Ints]:
    """Sum repeated cells into compressed rows: their bounds, columns and sums.

    Each cell counts `times` times, or once. `totals` is scratch, with a zero for each column.
    """
    starts = np.zeros(height + 2, np.int64)
    for row in rows:
        starts[row + 2] += 1
    starts = np.cumsum(starts)
    cells, amounts = np.empty(len(rows), np.int32), np.ones(len(rows), np.int64)
    for i, row in enumerate(rows):
        cells[starts[row + 1]] = columns[i]
        if times is not None:
            amounts[starts[row + 1]] = times[i]
        starts[row + 1] += 1
    bounds, size = np.zeros(height + 1, np.int64), 0
    for row in range(height):
        for i in range(starts[row], starts[row + 1]):
            column = cells[i]
            cells[size] = column
            size += totals[column] == 0
            totals[column] += amounts[i]
        for i in range(bounds[row], size):
            amounts[i], totals[cells[i]] = totals[cells[i]], 0
        bounds[row + 1] = size
    return bounds, cells[:size], amounts[:size]


def _documents_of(corpus: Corpus, start: int, stop: int) -> Ints32:
    """The document of each place from `start` to `stop`."""
    first, last = np.searchsorted(corpus.offsets, [start, stop - 1], "right") - 1
    bounds: Ints = np.clip(corpus.offsets[first : last + 2], start, stop)
    return np.repeat(np.arange(first, last + 1, dtype=np.int32), np.diff(bounds))


def _features(
    corpus: Corpus, kind: str, window: int, lexemes: int
) -> tuple[int, Callable[[int, int], Events]]:
    """How many features a kind of count has, and the events that start in a stretch of text.

    Only the `lexemes` commonest words serve as features.
    """
    ids = corpus.ids

    def documents(start: int, stop: int) -> Events:
        yield ids[start:stop], _documents_of(corpus, start, stop)

    def both_ways(first: UInts32, second: UInts32, label: Indices | int, labels: int) -> Events:
        """Each word has the other as a feature, told apart by the label and the direction."""
        for way, (words, others) in enumerate(((first, second), (second, first))):
            known = others < lexemes
            labelled = np.add(others.astype(np.int64) * labels, label)
            yield words[known], (labelled * 2 + way)[known]

    def neighbours(start: int, stop: int) -> Events:
        end = min(stop + window, len(ids))
        words, owners = ids[start:end], _documents_of(corpus, start, end)
        for gap in range(1, min(window, end - start - 1) + 1):
            left = np.flatnonzero((owners[:-gap] == owners[gap:])[: stop - start])
            yield from both_ways(words[left], words[left + gap], 0, 1)

    def dependencies(start: int, stop: int) -> Events:
        heads, relations = corpus.parse_part("heads"), corpus.parse_part("relations")
        places = start + np.flatnonzero(heads[start:stop])
        labels = len(corpus.relation_names)
        yield from both_ways(ids[places], ids[places + heads[places]], relations[places], labels)

    return {
        "documents": (len(corpus), documents),
        "window": (2 * lexemes, neighbours),
        "dependencies": (2 * lexemes * len(corpus.relation_names), dependencies),
    }[kind]


def shards(corpus: Corpus) -> list[tuple[int, int]]:
    """The stretches of a corpus that can be tallied apart, on any machine."""
    return [(part.start, part.stop) for part in slices(corpus.size, _SHARD)]


class Tally:
    """Counts how often each of `words` (ids) occurs with each feature, with a file for each shard.

    A feature is a document; a word to the left or to the right; or a word with a relation and its
    direction. Words rarer than `min_count` are no features, but keep their places in the text.
    """

    def __init__(
        self, corpus: Corpus, words: Ints, kind: str, window: int, min_count: int, folder: Path
    ) -> None:
        self._corpus, self._words, self._kind, self._folder = corpus, words, kind, folder
        lexemes = int((corpus.counts >= min_count).sum())
        self._width, self._events = _features(corpus, kind, window, lexemes)
        features, remedy = f"{self._width:,} features", "Raise `min_count`."
        if self._width >= 2**31:
            raise ConnoteError(f"{corpus.path} has {features}, too many. {remedy}")
        check_memory(24 * self._width, f"Counting {features}", remedy)
        self._step = max(_PIECE // (window if kind == "window" else 1), 1)

    def shard(self, first: int, last: int, meter: Meter) -> tuple[Path, Path]:
        """Tally one shard, unless that is done. Returns its cells, and where their rows start."""
        cells, starts = (self._folder / f"{self._kind}-{first}.{end}" for end in ("cells", "npy"))
        if starts.is_file():
            meter.advance(last - first)
            return cells, starts
        row_of = np.full(len(self._corpus.counts), -1, np.int32)
        row_of[self._words] = np.arange(len(self._words))
        totals, pieces = np.zeros(self._width, np.int64), []
        with whole_file(cells) as spill:
            for start in range(first, last, self._step):
                stop = min(start + self._step, last)
                rows, columns = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
                for ids, features in self._events(start, stop):
                    wanted = row_of[ids] >= 0
                    rows.append(row_of[ids[wanted]])
                    columns.append(features[wanted].astype(np.int32))
                joined = np.concatenate(rows), np.concatenate(columns)
                bounds, places, times = _tally(*joined, None, len(self._words), totals)
                pieces.append(bounds + spill.tell() // 8)
                spill.write(np.stack([places, times.astype(np.int32)], axis=1).data)
                meter.advance(stop - start)
        with whole_file(starts) as file:
            np.save(file, pieces)
        return cells, starts

    def total(self, cutoff: int, meter: Meter) -> Counts:
        """The counts of `cutoff` or more over all shards, whose files are then removed."""
        files = [self.shard(*span, meter) for span in shards(self._corpus)]
        starts = [np.load(path) for _, path in files]
        with ExitStack() as stack:
            opened = [stack.enter_context(path.open("rb")) for path, _ in files]
            spills = [file for file, pieces in zip(opened, starts, strict=True) for _ in pieces]
            counts = _add_pieces(spills, np.vstack(starts), np.zeros(self._width, np.int64), cutoff)
        for cells, index in files:
            index.unlink()
            cells.unlink()
        return counts


def _add_pieces(spills: Sequence[BinaryIO], pieces: Ints, totals: Ints, cutoff: int) -> Counts:
    """Add up the tallied pieces, a band of words at a time, and apply the cut-off.

    `pieces[p, row]` is where a row of piece p starts in the file `spills[p]`, counted in cells.
    """
    height, width = pieces.shape[1] - 1, len(totals)
    before = (pieces - pieces[:, :1]).sum(axis=0)
    word_totals, feature_totals, bands = np.zeros(height), np.zeros(width), []
    low = 0
    while low < height:
        high = max(low + 1, int(np.searchsorted(before, before[low] + _BAND, "right")) - 1)
        stored = []
        for spill, (start, stop) in zip(spills, pieces[:, [low, high]], strict=True):
            spill.seek(8 * start)
            stored.append(spill.read(8 * (stop - start)))
        columns, times = np.frombuffer(b"".join(stored), np.int32).reshape(-1, 2).T.copy()
        rows = np.tile(np.arange(high - low, dtype=np.int32), len(pieces))
        rows = np.repeat(rows, np.diff(pieces[:, low : high + 1]).ravel())
        bounds, cells, sums = _tally(rows, columns, times, high - low, totals)
        band = sparse.csr_array((sums, cells, bounds.astype(np.int32)), shape=(high - low, width))
        word_totals[low:high] = band.sum(axis=1)
        feature_totals += np.bincount(cells, sums, width)
        band.data[band.data < cutoff] = 0
        band.eliminate_zeros()
        bands.append(band.astype(np.float32))
        low = high
    return Counts(sparse.csr_array(sparse.vstack(bands, "csr")), word_totals, feature_totals)


def ppmi(counts: Counts) -> sparse.csr_array:
    """max(0, log p(w, f) / p(w) p(f)), without the features for which it is always zero."""
    matrix = counts.matrix.copy()
    with np.errstate(divide="ignore"):
        words = np.log(counts.word_totals / max(counts.word_totals.sum(), 1)).astype(np.float32)
        features = np.log(counts.feature_totals).astype(np.float32)
    matrix.data = np.log(matrix.data) - features[matrix.indices]
    matrix.data = np.maximum(matrix.data - np.repeat(words, np.diff(matrix.indptr)), 0)
    matrix.eliminate_zeros()
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = (np.cumsum(used, dtype=np.int32) - 1)[matrix.indices]
    shape = matrix.shape[0], int(used.sum())
    result = sparse.csr_array((matrix.data, columns, matrix.indptr), shape=shape)
    result.sort_indices()
    return result
