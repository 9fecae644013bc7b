"""How people's ratings of some stimuli may depart from the blend, as a Gaussian process over pairs.

A departure has three parts:

- the raters' use of the scale, which moves and stretches the whole matrix;
- what one pair shares with like pairs. Two pairs covary by the product of their items' likenesses,
  taken both ways round, so a rating of (wolf, dog) bears on (fox, dog), and less on (fox, cat);
- what is each pair's own.

The last two are larger for pairs that the blend finds more alike. No matrix of all pairs by all
pairs is formed. Values are on a scale from 0 to 1.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from connote.compute.arrays import Floats, Ints
from connote.prediction.blend.cues import mean_of_pairs
from connote.prediction.weights import Named

_LEVEL, _STRETCH = 0.2, 0.5
"""The standard deviations of a move and of a stretch."""
_USUAL_SPREAD = 0.09
"""That of the blend's values within one category."""


@dataclass(frozen=True)
class Prior:
    """The matrices are items by items, and symmetric. `pairs` has a row of two items each."""

    mean: Floats
    groups: Ints
    """The number of each item's category or kind, or -1 for none."""
    trends: list[Floats]
    """Patterns that the ratings may have more or less of, each by a standard normal amount."""
    likeness: Floats
    reach: Floats
    """What each pair's shared part is multiplied by."""
    own: Floats
    """The variance of each pair's own part."""

    def __len__(self) -> int:
        return len(self.mean)

    def scaled(self, shared: float, own: float) -> Self:
        """The same, with the standard deviations of those two parts multiplied."""
        return replace(self, reach=shared * self.reach, own=own**2 * self.own)

    def variance(self) -> Floats:
        """That of each pair."""
        selves = self.likeness.diagonal()
        shared = self.reach**2 * (np.outer(selves, selves) + self.likeness**2)
        return shared + self.own + sum(trend**2 for trend in self.trends)

    def covariance(self, first: Ints, second: Ints) -> Floats:
        """Some pairs by some others. In each pair, the lower item comes first."""
        (a, b), (c, d) = first.T, second.T
        with_c, with_d = self.likeness[:, c] * self.reach[c, d], self.likeness[:, d]
        values = with_c[a] * with_d[b]
        values += with_d[a] * with_c[b]
        values *= self.reach[a, b, None]
        values += np.array([t[a, b] for t in self.trends]).T @ [t[c, d] for t in self.trends]
        keys = a * len(self) + b, c * len(self) + d
        _, rows, columns = np.intersect1d(*keys, assume_unique=True, return_indices=True)
        values[rows, columns] += self.own[a[rows], b[rows]]
        return values

    def spread(self, pairs: Ints, amounts: Floats) -> Floats:
        """For every pair, the sum of its covariances with some pairs, each times an amount."""
        a, b = pairs.T
        values = self.reach * (self.likeness @ self._halfway(pairs, amounts))
        values += sum(trend * (trend[a, b] @ amounts) for trend in self.trends)
        values[a, b] += self.own[a, b] * amounts
        return np.triu(values) + np.triu(values, 1).T

    def spread_among(self, pairs: Ints, amounts: Floats) -> Floats:
        """`spread`, for those pairs alone. Where they are few beside the items, that is quicker."""
        a, b = pairs.T
        if len(self) ** 2 < 30 * len(pairs):
            shared = (self.likeness @ self._halfway(pairs, amounts))[a, b]
        else:
            halfway = np.ascontiguousarray(self._halfway(pairs, amounts).T)
            shared = np.einsum("pi,pi->p", self.likeness[a], halfway[b])
        trends = np.array([trend[a, b] for trend in self.trends])
        return self.reach[a, b] * shared + (trends @ amounts) @ trends + self.own[a, b] * amounts

    def _halfway(self, pairs: Ints, amounts: Floats) -> Floats:
        """The amounts as a symmetric matrix, times the likeness."""
        a, b = pairs.T
        upper = sparse.csr_array((amounts * self.reach[a, b], (a, b)), self.mean.shape)
        return (upper + upper.T) @ self.likeness


def _as_kernel(products: Floats) -> Floats:
    """The nearest matrix that could hold inner products, as cosines."""
    values, directions = np.linalg.eigh(products)
    products = (directions * np.maximum(values, 0)) @ directions.T
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    return products / np.outer(lengths, lengths)


def _standardised(similarity: Floats) -> Floats:
    """Similarities less their mean, over their standard deviation."""
    apart = similarity - mean_of_pairs(similarity)
    return apart / max(np.sqrt(mean_of_pairs(apart**2)), 0.01)


def _likeness(similarity: Floats, constants: Named) -> Floats:
    """How alike items are in the ways that the blend errs: by its own values, and by their rows."""
    mean = mean_of_pairs(similarity)
    near = (similarity - mean) / (1 - mean)
    np.fill_diagonal(near, 1)
    rows = near - near.mean(axis=0)
    return (
        constants["near"] * _as_kernel(near)
        + constants["same neighbours"] * _as_kernel(rows @ rows.T)
        + constants["same item"] * np.eye(len(near))
        + constants["any item"]
    )


def prior_of(similarity: Floats, groups: Ints, constants: Named) -> Prior:
    """The prior around a blend. `groups` numbers each item's category or kind, or is -1 for none.

    The blend squeezes a group's pairs together, but raters need not, so each is also taken alone.
    """
    likeness, level = _likeness(similarity, constants), _standardised(similarity)
    trends = [np.full_like(level, _LEVEL), _STRETCH * (similarity - mean_of_pairs(similarity))]
    if (groups >= 0).any():
        together = (groups[:, None] == groups) & (groups >= 0)
        alone = np.diag(likeness.diagonal())
        for group in np.unique(groups[groups >= 0]):
            block = np.ix_(groups == group, groups == group)
            alone[block] = _likeness(similarity[block], constants)
            level[block] = _standardised(similarity[block])
        likeness = (likeness + alone) / 2
        trends += [_LEVEL * together, _USUAL_SPREAD * level * together]
    height = np.tanh(level / 2)
    reach = np.exp(constants["rise"] * height - constants["bend"] * height**2)
    own = constants["own"] * np.exp(constants["rise of own"] * height)
    return Prior(similarity, groups, trends, likeness, reach, own**2)
