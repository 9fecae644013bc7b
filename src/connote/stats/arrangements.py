"""Distances from screens that each have their own scale, brought to a common one."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import spsolve

from connote.compute.arrays import Floats, Ints

_LEAST_EVIDENCE = 0.2**2
"""Of a distance, as a share of the longest, squared. Items side by side still count a little."""


class Distances(NamedTuple):
    """Each distance, the number of its pair, and of the screen or other group that it is from."""

    values: Floats
    pairs: Ints
    groups: Ints


def aligned(distances: Distances) -> tuple[Floats, Ints]:
    """The distances with each group's stretched to fit the others', and the part that each is in.

    Two groups should have one root mean square over the pairs that they share. The logs of their
    scales are fitted to those ratios by least squares, trusting a ratio more as more and longer
    distances are behind it. Groups that are linked by shared pairs make a part. Nothing fixes
    the scales of different parts, so each has a root mean square of 1.
    """
    values, pairs, groups = distances
    shown = sparse.csr_array((np.ones(len(values)), (groups, pairs)))
    squares = sparse.csr_array((values**2, (groups, pairs))) @ shown.T
    squares.sort_indices()
    linked = sparse.coo_array(squares.multiply(squares.T))
    linked.eliminate_zeros()
    own, other = squares[linked.row, linked.col], squares[linked.col, linked.row]
    trust = own * other / (own + other)
    graph = sparse.csr_array((trust, (linked.row, linked.col)), shape=squares.shape)
    pull = np.bincount(linked.row, trust * np.log(other / own) / 2, squares.shape[0])
    parts = connected_components(graph, directed=False)[1]
    held = np.zeros(len(parts))
    held[np.unique(parts, return_index=True)[1]] = 1  # one group of each part keeps its scale
    logs = np.atleast_1d(spsolve(sparse.csc_array(laplacian(graph) + sparse.diags(held)), pull))
    values, parts = values * np.exp(logs[groups]), parts[groups]
    return values / np.sqrt(np.bincount(parts, values**2) / np.bincount(parts))[parts], parts


def combined(screens: Distances) -> Distances:
    """One person's screens as one distance for each pair, in groups that share no pair.

    A hand errs by as much on any screen, so a pair counts for more where it was drawn larger: by
    the square of its distance, as is usual for multi-arrangements.
    """
    drawn = screens.values / screens.values.max()
    pairs, places = np.unique(screens.pairs, return_inverse=True)
    values, parts = aligned(Distances(drawn, places, screens.groups))
    evidence = np.maximum(drawn**2, _LEAST_EVIDENCE)
    means = np.bincount(places, evidence * values) / np.bincount(places, evidence)
    groups = np.zeros(len(pairs), np.int64)
    groups[places] = parts
    return Distances(means, pairs, np.unique(groups, return_inverse=True)[1])
