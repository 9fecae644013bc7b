"""From one feature's ratings of some words to those of all, with intervals and a validation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, stdtrit

from connote.compute.arrays import Floats, Indices
from connote.compute.workers import workers
from connote.prediction.norms.axes import Opposites, name_vector
from connote.prediction.norms.kernel import Basis, basis_of
from connote.prediction.norms.rated import Rated
from connote.prediction.norms.ridge import Expected, Ridge
from connote.prediction.norms.words import Words

FEWEST_RATED = 5
_UPPER = 0.975
_WIDENING = (0.75, 2.0)
"""How far the errors on held-out words may narrow or widen the model's own intervals."""
_OWN_SHARE = 0.05
"""The share of the variance among words that is expected to be each one's own, besides raters'."""
_OF_NAME, _OF_ENDPOINTS = 0.02, 0.03
_SLOPE_OF_ENDPOINTS = 0.3
"""The standard deviations by which ratings are expected to rise with one of the projection."""


class Shares(NamedTuple):
    """How much the views of senses count against those of words, and opposites against both."""

    senses: float
    opposites: float


USUAL_SHARES = Shares(senses=1.0, opposites=0.3)


class Estimate(NamedTuple):
    """A rating for every word, and its 95% interval.

    For each rated word that is known, `held_out` is what the others' ratings predict, and
    `contrast` is that without the shift which leaving the word out gives to their mean.
    """

    rating: Floats
    low: Floats
    high: Floats
    held_out: Floats
    contrast: Floats


def within(centres: Floats, spreads: Floats | float, ends: tuple[float, float]) -> Floats:
    """The means of normal distributions whose tails are piled up at the ends of a scale."""

    def beyond(end: float) -> Floats:
        z = (centres - end) / spreads
        return spreads * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))

    return np.clip(ends[0] + beyond(ends[0]) - beyond(ends[1]), *ends)


def _lift(expected: Expected, ends: tuple[float, float]) -> float:
    """What must be taken from some centres, so that `within` leaves their mean where it is."""
    reach = np.abs(expected.centre[:, None] - ends).max() + 10 * expected.spread.max()
    mean = np.clip(expected.centre.mean(), *np.quantile(ends, [1e-6, 1 - 1e-6]))

    def excess(lift: float) -> float:
        return float(within(expected.centre - lift, expected.spread, ends).mean() - mean)

    return float(brentq(excess, -reach, reach, xtol=1e-12 * reach))


def is_learnable(rated: Rated) -> bool:
    """Whether there are enough ratings, and they differ."""
    return len(rated.rows) >= FEWEST_RATED and np.ptp(rated.means) > 1e-9 * abs(rated.means).max()


class Model:
    """Predicts features for some words."""

    def __init__(self, words: Words, shares: Shares = USUAL_SHARES, threads: int = 1) -> None:
        self._words, self._shares, self._threads = words, shares, threads
        sources = words.sources
        self._opposites = Opposites(words) if sources.vectors and sources.wordnet else None

    def __call__(self, each: Sequence[Rated], projections: Mapping[str, Floats]) -> list[Estimate]:
        """Each feature, with the help of the words' projection onto its endpoints, if any."""
        rows = np.unique(np.concatenate([rated.rows for rated in each]))
        basis = basis_of(self._words, rows[self._words.known[rows]], self._shares.senses)

        def one(part: slice) -> Estimate:
            (rated,) = each[part]
            return self._estimate(rated, basis, projections.get(rated.name))

        with workers(self._threads) as pool:
            return pool.map(one, len(each), 1)

    def _estimate(self, rated: Rated, basis: Basis, projection: Floats | None) -> Estimate:
        """One feature.

        A rated word keeps its raters' mean. Where nothing can be learned, a word gets the mean of
        them all, and the whole scale as its interval.
        """
        known, usable = self._words.known, rated.only(self._words.known[rated.rows])
        usual = rated.means.mean(), *rated.ends
        rating, low, high = (np.full(len(known), value) for value in usual)
        held_out = contrast = np.full(len(usable.rows), np.nan)
        margins = np.full(len(rated.rows), np.inf)
        if is_learnable(usable):
            expected, left_out, shifts = self._fitted(usable, basis, projection)
            lift = _lift(left_out, rated.ends)
            # A word's own spread is smaller if the word is an outlier, which would tell on it.
            centres, spread = left_out.centre - lift, left_out.spread.mean()
            held_out, contrast = (within(centres - s, spread, rated.ends) for s in (0, shifts))
            surprise = np.sqrt(np.mean(((held_out - usable.means) / left_out.spread) ** 2))
            width = stdtrit(len(usable.rows) - 1, _UPPER) * np.clip(surprise, *_WIDENING)
            centre = within(expected.centre - lift, expected.spread, rated.ends)
            margin = width * expected.spread
            for own, values in ((rating, centre), (low, centre - margin), (high, centre + margin)):
                own[known] = values[known]
            margins[known[rated.rows]] = margin[usable.rows]
        if rated.variance:
            margins = stdtrit(rated.freedom, _UPPER) * np.sqrt(rated.variance / rated.counts)
        rating[rated.rows] = rated.means
        low[rated.rows], high[rated.rows] = rated.means - margins, rated.means + margins
        low, high = np.clip([low, high], *rated.ends)
        return Estimate(rating, low, high, held_out, contrast)

    def _fitted(
        self, rated: Rated, basis: Basis, projection: Floats | None
    ) -> tuple[Expected, Expected, Floats]:
        """All words by all ratings; each rated word by the others; and the shift in their mean."""
        rows, variance = rated.rows, rated.means.var(ddof=1)
        sampling = rated.variance / rated.counts
        shared = max(variance - sampling.mean(), _OWN_SHARE * variance)
        noises = sampling + _OWN_SHARE * shared
        predictors, offsets = [basis.predictors, *self._by_name(rated)], np.zeros(len(basis.rest))
        if projection is not None:
            predictors.append(_scaled(projection[:, None], rows, _OF_ENDPOINTS))
            offsets = _scaled(projection[:, None], rows, _SLOPE_OF_ENDPOINTS**2 * shared)[:, 0]
        stacked, values = np.hstack(predictors), rated.means - offsets[rows]
        ridge = Ridge(stacked[rows], values, noises, noises.mean() / shared)
        expected, left_out = ridge.predict(stacked, basis.rest), ridge.held_out()
        weights = (1 / noises) / (1 / noises).sum()
        return (
            expected._replace(centre=expected.centre + offsets),
            left_out._replace(centre=left_out.centre + offsets[rows]),
            (weights @ values - values) * weights / (1 - weights),
        )

    def _by_name(self, rated: Rated) -> list[Floats]:
        """The words' places along a feature's name, and along the opposites that it suggests."""
        words, predictors = self._words, []
        if words.sources.vectors:
            along = words.vectors @ name_vector(rated.name, words)[:, None]
            predictors.append(_scaled(along, rated.rows, _OF_NAME))
            if self._opposites:
                along = words.vectors @ self._opposites.near(rated.name)
                predictors.append(_scaled(along, rated.rows, self._shares.opposites))
        return predictors


def _scaled(columns: Floats, rows: Indices, variance: float) -> Floats:
    """Columns that are centred on some rows, and whose variances there sum to the one given."""
    own = columns[rows].var(axis=0).sum()
    return (columns - columns[rows].mean(axis=0)) * np.sqrt(variance / own if own > 1e-12 else 0)
