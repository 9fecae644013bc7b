"""One sweep of skip-gram with negative sampling over blocks of a corpus.

A step takes `CENTRES` consecutive kept words, which share one window size and one set of
negatives. Let C be the input vectors of every word in their windows, O the output vectors of the
centres (label 1) and the negatives (label 0), and W the number of (centre, neighbour) pairs that
bring each row of C against each row of O:

    G = rate * W * (labels - sigmoid(C Oᵀ))      C += G O      O += Gᵀ C

So every pair meets its own centre and every negative, as in word2vec, and a product that several
pairs need is computed once. Outputs are taken `GROUP` at a time, and the rows of C move in order.

Every random choice is a hash of a key and a place in the corpus, so a block gives the same draws
whichever thread or call it falls to, and a window can reach past the edge of its block.
"""

from typing import Any

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from connote.compute.simd import (
    LANES,
    LINE,
    add,
    add_to,
    clip,
    divide,
    fma,
    load,
    load8,
    load_repeated,
    multiply,
    opaque,
    prefetch,
    repeat,
    store,
    subtract,
    sums,
)

BLOCK = 512
"""Tokens in the unit of shuffling and of work."""

CENTRES = 3
GROUP = 8
MERGE_EVERY = 32
"""Blocks between a thread's merges of its private rows."""

Integers = NDArray[np.int64]
Rows = NDArray[np.float32]
_inlined = njit(forceinline=True, error_model="numpy", _nrt=False)


@_inlined
def _random(key: Any, index: Any) -> Any:
    """Number `index` of the SplitMix64 sequence that starts at `key`."""
    x = key + uint64(index) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@_inlined
def _low(bits: Any) -> Any:
    return bits & uint64(0xFFFFFFFF)


@_inlined
def _below(bits: Any, limit: int) -> Any:
    """A number from 0 to limit - 1, from the high half of 64 random bits."""
    return ((bits >> uint64(32)) * uint64(limit)) >> uint64(32)


@_inlined
def _survives(word: Any, bits: Any, keep: NDArray[np.uint32]) -> Any:
    """Whether a token is frequent enough to be in the vocabulary, and escapes subsampling."""
    last = uint64(len(keep) - 1)
    return (word <= last) & (_low(bits) <= keep[min(uint64(word), last)])


@_inlined
def _gather(
    tokens: NDArray[np.uint32],
    offsets: Integers,
    start: int,
    keep: NDArray[np.uint32],
    window: int,
    key: Any,
    words: Integers,
    lows: Integers,
    highs: Integers,
) -> Any:
    """Collect a block's kept words, and return where the centres end.

    Centres start at `words[window]`. Around them lie up to `window` kept words of documents that
    the block cuts. Centre i's document is `words[lows[i]:highs[i]]`.
    """
    stop = min(start + BLOCK, len(tokens))
    document, above = 0, len(offsets) - 1
    while above - document > 1:
        middle = (document + above) // 2
        document, above = (middle, above) if offsets[middle] <= start else (document, middle)
    end = window
    while offsets[document] < stop:
        opens, closes = offsets[document], offsets[document + 1]
        document += 1
        first = end
        for place in range(max(start, opens), min(stop, closes)):
            word = tokens[uint64(place)]
            words[uint64(end)] = word
            end += _survives(word, _random(key, place), keep)
        if end == first:
            continue
        left, place = first, start - 1
        while place >= opens and first - left < window:
            if _survives(tokens[place], _random(key, place), keep):
                left -= 1
                words[left] = tokens[place]
            place -= 1
        right, place = end, stop
        while place < closes and right - end < window:
            if _survives(tokens[place], _random(key, place), keep):
                words[right] = tokens[place]
                right += 1
            place += 1
        for i in range(first, end):
            lows[uint64(i)], highs[uint64(i)] = left, right
    return end


@_inlined
def _negative(alias: NDArray[np.uint32], bits: Any) -> Any:
    """A draw from an alias table, by indexing: a branch here would be mispredicted."""
    slot = _below(bits, len(alias))
    return alias[slot, uint64(1) + (_low(bits) > alias[slot, 0])]


@_inlined
def _address(array: NDArray[Any]) -> Any:
    return np.int64(array.ctypes.data)


@_inlined
def _tile(addresses: Integers, at: int) -> Any:
    a = addresses[uint64(at) :]
    return a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]


@_inlined
def _score(rows: Integers, low: int, high: int, outs: Any, width: int, scores: int) -> None:
    """scores = C Oᵀ."""
    zero = repeat(0.0)
    while low < high:
        row = rows[uint64(low)]
        tile = (zero, zero, zero, zero, zero, zero, zero, zero)
        k = 0
        while k < width:
            tile = fma(load(row, k), load(outs, k), tile)
            k = opaque(k + LANES)
        store(scores, 0, sums(tile))
        low, scores = opaque(low + 1), scores + 4 * GROUP


@_inlined
def _errors(scores: int, count: int, labels: Any, changes: int, rate: float) -> None:
    """Turn scores into G in place, and clear `changes`, whose running sum is W.

    `labels` holds each label less one half. sigmoid(x) - 1/2 is a minimax ratio of polynomials
    on ±10, good to 5e-5 everywhere.
    """
    weights = nothing = multiply(labels, 0.0)
    k = 0
    while k < count * GROUP:
        weights = add(weights, load8(changes, k))
        store(changes, k, nothing)
        x = clip(load8(scores, k), -10.0, 10.0)
        square = multiply(x, x)
        top = fma(fma(square, 1.0233304e-5, 6.3576695e-3), square, 0.24995253)
        bottom = fma(fma(square, 7.899409e-4, 0.10862589), square, 1.0)
        error = subtract(labels, divide(multiply(x, top), bottom))
        store(scores, k, multiply(multiply(weights, rate), error))
        k = opaque(k + GROUP)
    store(changes, k, nothing)


@_inlined
def _exchange(g: Any, c: Any, o: Any, change: Any, moved: Any) -> Any:
    """One entry of G's share in an output's change and in an input's new value."""
    return fma(g, c, change), fma(g, o, moved)


@_inlined
def _descend(
    rows: Integers, low: int, high: int, outs: Any, width: int, errors: int, coming: Any
) -> None:
    """C += G O and O += Gᵀ C, a slice of columns at a time, while the `coming` rows are fetched."""
    k = 0
    while k < width:
        if k % LINE == 0:
            prefetch(coming, k)
        o = load(outs, k)
        d0 = d1 = d2 = d3 = d4 = d5 = d6 = d7 = repeat(0.0)
        j, at = low, errors
        while j < high:
            row = rows[uint64(j)]
            c = load(row, k)
            d0, moved = _exchange(load_repeated(at, 0), c, o[0], d0, c)
            d1, moved = _exchange(load_repeated(at, 1), c, o[1], d1, moved)
            d2, moved = _exchange(load_repeated(at, 2), c, o[2], d2, moved)
            d3, moved = _exchange(load_repeated(at, 3), c, o[3], d3, moved)
            d4, moved = _exchange(load_repeated(at, 4), c, o[4], d4, moved)
            d5, moved = _exchange(load_repeated(at, 5), c, o[5], d5, moved)
            d6, moved = _exchange(load_repeated(at, 6), c, o[6], d6, moved)
            d7, moved = _exchange(load_repeated(at, 7), c, o[7], d7, moved)
            store(row, k, moved)
            j, at = opaque(j + 1), at + GROUP * 4
        add_to(outs, k, (d0, d1, d2, d3, d4, d5, d6, d7))
        k += LANES


@_inlined
def _count_pairs(changes: int, low: int, centre: int, high: int, meets: Any) -> None:
    """Add `meets` to W's rows from `low` to `high`, less the centre's, as changes down the rows."""
    leaves = multiply(meets, -1.0)
    add_to(changes, low * GROUP, meets)
    add_to(changes, centre * GROUP, leaves)
    add_to(changes, (centre + 1) * GROUP, meets)
    add_to(changes, high * GROUP, leaves)


@njit(nogil=True, cache=True, error_model="numpy")
def _merge(inputs: Rows, outputs: Rows, private: Rows, relaxed: Any, threads: int) -> None:
    """Add a thread's changes to the commonest words' rows to the model, and take its rows anew.

    `private` is its inputs, its outputs, and both as they were last taken. Between merges a row
    covers 1 − exp(−relaxed) of the way to its optimum. Every thread covers that same way, so each
    change is scaled until their sum is what one thread would have done in their place.
    """
    hot = len(relaxed)
    for side, shared in enumerate((inputs, outputs)):
        for word in range(hot):
            share = np.float32(
                np.expm1(-threads * relaxed[word]) / np.expm1(-relaxed[word]) / threads
            )
            row, own, taken = (
                shared[word],
                private[side * hot + word],
                private[(side + 2) * hot + word],
            )
            for i in range(len(row)):
                row[i] = own[i] = taken[i] = row[i] + share * (own[i] - taken[i])


@njit(nogil=True, cache=True, error_model="numpy")
def sweep(
    tokens: NDArray[np.uint32],
    offsets: Integers,
    blocks: Integers,
    rates: NDArray[np.float32],
    keep: NDArray[np.uint32],
    alias: NDArray[np.uint32],
    inputs: Rows,
    outputs: Rows,
    dims: int,
    window: int,
    negatives: int,
    keys: NDArray[np.uint64],
    private: Rows,
    relaxation: NDArray[np.float32],
    threads: int,
) -> None:
    """Train `inputs` and `outputs` (from `aligned_rows`) in place, on each block at its rate.

    The three `keys` start the sequences for subsampling, negatives and window sizes. The
    first `len(relaxation)` words are trained in `private`, as `_merge` describes.
    """
    stride = 4 * inputs.shape[1]
    width = -(-dims // LANES) * LANES
    slots = -(-(CENTRES + negatives) // GROUP) * GROUP
    steps = BLOCK // CENTRES + 2
    size = BLOCK + 2 * (window + CENTRES)
    words, rows = np.zeros(size, np.int64), np.zeros(size, np.int64)
    lows, highs = np.zeros(size, np.int64), np.zeros(size, np.int64)
    scratch = np.zeros((3, (2 * window + CENTRES + 1) * GROUP + slots), np.float32)
    scores, changes, labels = _address(scratch[0]), _address(scratch[1]), _address(scratch[2])
    scratch[2, :CENTRES], scratch[2, CENTRES:] = 0.5, -0.5
    # 1 where a centre's neighbours are trained against the output in a slot: its own, and each
    # negative that is not the centre itself. Slots that only fill a group hold a row of zeros.
    meets = np.zeros((steps, CENTRES, slots), np.float32)
    for c in range(CENTRES):
        meets[:, c, c] = 1
    blank = np.zeros(width, np.float32)
    targets = np.full(steps * slots, _address(blank), np.int64)
    first_input, first_output, first_meets = _address(inputs), _address(outputs), _address(meets)
    hot = len(relaxation)
    own_input, own_output = _address(private), _address(private) + hot * stride

    for b in range(len(blocks)):
        start, rate = blocks[b] * BLOCK, rates[b]
        end = _gather(tokens, offsets, start, keep, window, keys[0], words, lows, highs)
        for i in range(end + window):
            rows[i] = (own_input if words[i] < hot else first_input) + words[i] * stride
        for step, first in enumerate(range(window, end, CENTRES)):
            at = step * slots
            for c in range(CENTRES):
                centre = words[uint64(min(first + c, end - 1))]
                targets[uint64(at + c)] = (
                    own_output if centre < hot else first_output
                ) + centre * stride
            for n in range(negatives):
                word = _negative(alias, _random(keys[1], (start + step) * negatives + n))
                home = own_output if word < hot else first_output
                targets[uint64(at + CENTRES + n)] = home + word * stride
                for c in range(CENTRES):
                    meets[uint64(step), c, uint64(CENTRES + n)] = word != words[uint64(first + c)]

        for step, first in enumerate(range(window, end, CENTRES)):
            last = min(first + CENTRES, end) - 1
            reach = 1 + np.int64(_below(_random(keys[2], start + step), window))
            low = max(lows[uint64(first)], first - reach)
            high = min(highs[uint64(last)], last + reach + 1)
            entering = rows[uint64(first + window + CENTRES) :]
            for group in range(0, slots, GROUP):
                at = step * slots + group
                outs = _tile(targets, at)
                _score(rows, low, high, outs, width, scores)
                for i in range(first, last + 1):
                    _count_pairs(
                        changes,
                        max(lows[uint64(i)], i - reach) - low,
                        i - low,
                        min(highs[uint64(i)], i + reach + 1) - low,
                        load8(first_meets, (step * CENTRES + i - first) * slots + group),
                    )
                _errors(scores, high - low, load8(labels, group), changes, rate)
                coming = _tile(targets, at + GROUP) + (entering[0], entering[1], entering[2])
                _descend(rows, low, high, outs, width, scores, coming)
        if hot and ((b + 1) % MERGE_EVERY == 0 or b + 1 == len(blocks)):
            _merge(inputs, outputs, private, relaxation * rate, threads)
    scratch[0, 0] = blank[0] + meets[0, 0, 0]  # used by address alone, these must live until here
