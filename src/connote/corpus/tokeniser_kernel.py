"""The tokeniser's loops: find tokens in UTF-8, number their spellings, and join phrases."""

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

# What a character can do. A token starts with a LETTER and goes on through letters and MARKs; a
# LINK stays inside it only before another letter. A phrase may span a GAP but not a BREAK.
LETTER, MARK, LINK, GAP, BREAK = range(5)

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]
_SHORT = 7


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
def scan(
    text: Bytes, ends: Integers, roles: Bytes, broken: bool
) -> tuple[NDArray[np.int32], NDArray[np.bool_], Integers, bool]:
    """Find the tokens of valid UTF-8, in which documents end at `ends`.

    Returns each token's start and stop, whether a break comes before it, the number of tokens up
    to each end, and whether a break follows the last token.
    """
    most = len(text) // 2 + len(ends) + 1
    spans, breaks = np.empty((most, 2), np.int32), np.empty(most, np.bool_)
    totals = np.empty(len(ends), np.int64)
    count = at = 0
    for document in range(len(ends) + 1):
        stop = ends[document] if document < len(ends) else len(text)
        while at < stop:
            start = at
            role, length = _character(text, at, roles)
            at += length
            if role != LETTER:
                broken |= role != GAP and role != MARK
                continue
            while at < stop:
                role, length = _character(text, at, roles)
                if role > MARK and not (
                    role == LINK
                    and at + length < stop
                    and _character(text, at + length, roles)[0] == LETTER
                ):
                    break
                at += length
            spans[uint64(count), 0], spans[uint64(count), 1] = start, at
            breaks[uint64(count)], broken = broken, False
            count += 1
        if document < len(ends):
            totals[document], broken = count, True
    return spans[:count], breaks[:count], totals, broken


@njit(nogil=True, cache=True)
def fingerprints(text: Bytes, spans: NDArray[np.int32]) -> NDArray[np.uint64]:
    """A key for each token, never zero: a short token's own bytes, or a hash with its top bit set.

    `text` must have eight bytes to spare after its last token.
    """
    keys = np.empty(len(spans), np.uint64)
    for t in range(len(spans)):
        start, length = uint64(spans[t, 0]), spans[t, 1] - spans[t, 0]
        key = uint64(0)
        for i in range(8):
            key |= uint64(text[start + uint64(i)]) << uint64(8 * i)
        if length <= _SHORT:
            top = uint64(1) << uint64(8 * length)
            keys[t] = key & (top - uint64(1)) | top
            continue
        for i in range(8, length):
            key = (key ^ key >> uint64(29)) * uint64(0x9E3779B97F4A7C15) + text[start + uint64(i)]
        keys[t] = key | uint64(1) << uint64(63)
    return keys


@njit(forceinline=True, _nrt=False)
def _home(key: np.uint64, table: NDArray[np.uint64]) -> np.uint64:
    mixed = (key ^ key >> uint64(31)) * uint64(0x9E3779B97F4A7C15)
    return (mixed >> uint64(28)) & uint64(len(table) - 1)


@njit(nogil=True, cache=True)
def intern(
    text: Bytes,
    spans: NDArray[np.int32],
    keys: NDArray[np.uint64],
    table: NDArray[np.uint64],
    arena: Bytes,
    bounds: Integers,
    known: int,
) -> tuple[NDArray[np.uint32], int]:
    """Number each token by its spelling, and return the numbers and how many spellings there are.

    `table` holds keys and numbers, open-addressed. Spelling i, followed by a newline, is
    `arena[bounds[i]:bounds[i + 1]]`. All three must have room for every token to be new.
    """
    numbers = np.empty(len(keys), np.uint32)
    for t in range(len(keys)):
        key, start, length = keys[t], spans[t, 0], spans[t, 1] - spans[t, 0]
        slot = _home(key, table)
        while table[slot, 0]:
            if table[slot, 0] == key:
                if length <= _SHORT:
                    break
                at = bounds[table[slot, 1]]
                same = 0
                if bounds[table[slot, 1] + uint64(1)] - at == length + 1:
                    while same < length and arena[uint64(at + same)] == text[uint64(start + same)]:
                        same += 1
                if same == length:
                    break
            slot = (slot + uint64(1)) & uint64(len(table) - 1)
        else:
            table[slot, 0], table[slot, 1] = key, known
            at = bounds[known]
            for i in range(length):
                arena[at + i] = text[start + i]
            arena[at + length] = 10
            known += 1
            bounds[known] = at + length + 1
        numbers[t] = table[slot, 1]
    return numbers, known


@njit(nogil=True, cache=True)
def rehash(old: NDArray[np.uint64], table: NDArray[np.uint64]) -> None:
    """Move every entry into a larger, empty table."""
    for i in range(len(old)):
        if old[i, 0]:
            slot = _home(old[i, 0], table)
            while table[slot, 0]:
                slot = (slot + uint64(1)) & uint64(len(table) - 1)
            table[slot, 0], table[slot, 1] = old[i, 0], old[i, 1]


@njit(nogil=True, cache=True)
def join_phrases(
    ids: NDArray[np.uint32], breaks: NDArray[np.bool_], limit: int, edges: Integers, nodes: Integers
) -> tuple[NDArray[np.bool_], int]:
    """Put the longest phrase that starts at each word before `limit` in that word's place.

    The phrases form a trie. `edges` holds `node << 32 | word`, sorted; that row of `nodes` holds
    the node reached and the id of the phrase that ends there, or -1. Returns which words remain,
    and where it stopped.
    """
    remains = np.zeros(len(ids), np.bool_)
    highest = (edges & 0xFFFFFFFF).max()
    at = 0
    while at < limit:
        node, reach, after, found = 0, at, at + 1, np.int64(ids[at])
        while reach < len(ids) and ids[reach] <= highest and (reach == at or not breaks[reach]):
            edge = node << 32 | ids[reach]
            row = np.searchsorted(edges, edge)
            if row == len(edges) or edges[row] != edge:
                break
            node, reach = nodes[row, 0], reach + 1
            if nodes[row, 1] >= 0:
                found, after = nodes[row, 1], reach
        ids[at], remains[at] = found, True
        at = after
    return remains, at
