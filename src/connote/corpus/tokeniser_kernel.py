"""The tokeniser's loops: find tokens in UTF-8, number their spellings, and join phrases."""

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from connote.compute.arrays import Bools, Ints, UInts32
from connote.compute.simd import prefetch

# What a character can do. A token starts with a LETTER and goes on through letters and MARKs; a
# LINK stays inside it only before another letter. A phrase may span a GAP but not a BREAK.
LETTER, MARK, LINK, GAP, BREAK = range(5)

Bytes = NDArray[np.uint8]
Spans = NDArray[np.int32]
Keys = NDArray[np.uint64]

_SHORT = 15
_MASKS = np.array([[255] * n + [0] * (16 - n) for n in (*range(16), _SHORT)], np.uint8).view("<u8")
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16


@njit(forceinline=True, _nrt=False)
def _character(text: Bytes, at: int, roles: Bytes) -> tuple[int, int]:
    """The role of the character at `at`, and its length in bytes."""
    lead = np.int64(text[uint64(at)])
    if lead < 0x80:
        return roles[uint64(lead)], 1
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0xFF >> (length + 1))
    for i in range(1, length):
        code = code << 6 | (text[uint64(at + i)] & 0x3F)
    return roles[uint64(code)], length


@njit(nogil=True, cache=True)
def scan(text: Bytes, ends: Ints, roles: Bytes) -> tuple[Spans, Ints]:
    """Each token's start and stop in valid UTF-8, and the number of tokens up to each of `ends`.

    The edges of tokens are recorded without a branch, which no processor could predict.
    """
    edges = np.empty(len(text) + 2 * len(ends) + 2, np.int32)
    totals = np.empty(len(ends), np.int64)
    count, at = uint64(0), 0
    for document in range(len(ends) + 1):
        stop = ends[document] if document < len(ends) else len(text)
        inside = uint64(0)
        while at < stop:
            byte, length = text[uint64(at)], 1
            role = roles[byte]
            now = uint64(role == LETTER)
            if byte >= 0x80 or role == LINK:
                role, length = _character(text, at, roles)
                if role == LINK and at + length < stop:
                    role = MARK if _character(text, at + length, roles)[0] == LETTER else LINK
                now = inside if role == MARK else uint64(role == LETTER)
            edges[count] = at
            count += now ^ inside
            inside = now
            at += length
        edges[count] = at
        count += inside
        if document < len(ends):
            totals[document] = count >> uint64(1)
    return edges[:count].reshape(-1, 2), totals


@njit(nogil=True, cache=True)
def find_breaks(text: Bytes, spans: Spans, roles: Bytes) -> Bools:
    """Whether there is punctuation before each token, and lastly after them all."""
    breaks = np.zeros(len(spans) + 1, np.bool_)
    for t in range(len(spans) + 1):
        at = spans[t - 1, 1] if t else 0
        while at < (spans[t, 0] if t < len(spans) else len(text)):
            role, length = _character(text, at, roles)
            breaks[t] |= role != GAP and role != MARK
            at += length
    return breaks


@njit(forceinline=True, _nrt=False)
def _eight_bytes(text: Bytes, start: np.uint64) -> np.uint64:
    """The eight bytes from `start` as one little-endian number."""
    value = uint64(0)
    for i in range(8):
        value |= uint64(text[start + uint64(i)]) << uint64(8 * i)
    return value


@njit(nogil=True, cache=True)
def fingerprints(text: Bytes, spans: Spans) -> Keys:
    """Two numbers for each token: its bytes and their count, or if it is long, a hash of them.

    The second is never zero. `text` must have sixteen bytes to spare after its last token.
    """
    keys = np.empty((len(spans), 2), np.uint64)
    for t in range(len(spans)):
        start, length = uint64(spans[t, 0]), spans[t, 1] - spans[t, 0]
        short = uint64(min(length, _SHORT + 1))
        first = _eight_bytes(text, start) & _MASKS[short, 0]
        second = _eight_bytes(text, start + uint64(8)) & _MASKS[short, 1]
        if length > _SHORT:
            for i in range(_SHORT, length):
                first = (first ^ first >> uint64(29)) * _GOLDEN + text[start + uint64(i)]
        keys[t, 0], keys[t, 1] = first, second | short << uint64(56)
    return keys


@njit(forceinline=True, _nrt=False)
def _home(keys: Keys, row: int, table: Keys) -> np.uint64:
    """The slot of the table at which the search for a key begins."""
    mixed = keys[uint64(row), 0] * _GOLDEN + keys[uint64(row), 1]
    return ((mixed ^ mixed >> uint64(32)) * _GOLDEN >> uint64(32)) & uint64(len(table) - 1)


@njit(nogil=True, cache=True)
def intern(
    text: Bytes, spans: Spans, keys: Keys, table: Keys, arena: Bytes, bounds: Ints, known: int
) -> tuple[UInts32, int]:
    """Number each token by its spelling, and return the numbers and how many spellings there are.

    A row of `table` is a key and its number, open-addressed. Spelling i, followed by a newline, is
    `arena[bounds[i]:bounds[i + 1]]`. All three must have room for every token to be new.
    """
    numbers = np.empty(len(keys), np.uint32)
    address = np.int64(table.ctypes.data)
    for t in range(len(keys)):
        coming = 6 * np.int64(_home(keys, min(t + _AHEAD, len(keys) - 1), table))
        prefetch(address, (coming, coming + 5))
        start, length = spans[t, 0], spans[t, 1] - spans[t, 0]
        slot = _home(keys, t, table)
        while table[slot, 1]:
            if table[slot, 0] == keys[t, 0] and table[slot, 1] == keys[t, 1]:
                if length <= _SHORT:
                    break
                at, same = bounds[table[slot, 2]], 0
                if bounds[table[slot, 2] + uint64(1)] - at == length + 1:
                    while same < length and arena[at + same] == text[start + same]:
                        same += 1
                if same == length:
                    break
            slot = (slot + uint64(1)) & uint64(len(table) - 1)
        else:
            table[slot, 0], table[slot, 1], table[slot, 2] = keys[t, 0], keys[t, 1], known
            at = bounds[known]
            for i in range(length):
                arena[at + i] = text[start + i]
            arena[at + length] = 10
            known += 1
            bounds[known] = at + length + 1
        numbers[t] = table[slot, 2]
    return numbers, known


@njit(nogil=True, cache=True)
def renumber(numbers: UInts32, new: UInts32) -> UInts32:
    """`new[numbers]`, in place. NumPy would first widen every index."""
    for i in range(len(numbers)):
        numbers[i] = new[numbers[i]]
    return numbers


@njit(nogil=True, cache=True)
def rehash(old: Keys, table: Keys) -> None:
    """Move every entry into a larger, empty table."""
    for i in range(len(old)):
        if old[i, 1]:
            slot = _home(old, i, table)
            while table[slot, 1]:
                slot = (slot + uint64(1)) & uint64(len(table) - 1)
            table[slot, 0], table[slot, 1], table[slot, 2] = old[i, 0], old[i, 1], old[i, 2]


@njit(nogil=True, cache=True)
def join_phrases(
    ids: UInts32, breaks: Bools, limit: int, edges: Ints, nodes: Ints
) -> tuple[Bools, int]:
    """Put the longest phrase that starts at each word before `limit` in that word's place.

    The phrases form a trie. `edges` holds `node << 32 | word`, sorted; that row of `nodes` holds
    the node reached and the id of the phrase that ends there, or -1. Returns which words remain,
    and where it stopped.
    """
    remains = np.zeros(len(ids), np.bool_)
    highest = (edges & 0xFFFFFFFF).max()
    at = 0
    while at < limit:
        node, reach, after, word = 0, at, at + 1, np.int64(ids[at])
        while reach < len(ids) and ids[reach] <= highest and (reach == at or not breaks[reach]):
            edge = node << 32 | ids[reach]
            row = np.searchsorted(edges, edge)
            if row == len(edges) or edges[row] != edge:
                break
            node, reach = nodes[row, 0], reach + 1
            if nodes[row, 1] >= 0:
                word, after = nodes[row, 1], reach
        ids[at], remains[at] = word, True
        at = after
    return remains, at
