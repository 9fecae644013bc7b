"""From scores, seeds and bootstrap draws to intervals and tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from connote.compute.arrays import Floats

SCHEMES = ("pairs", "items", "raters", "items+raters")


class TTest(NamedTuple):
    """A 95% interval, and the two-sided test against zero."""

    low: float
    high: float
    se: float
    t: float
    df: float
    p: float


@dataclass(frozen=True)
class Estimate:
    """A value, its standard error, and the degrees of freedom of that error."""

    value: float
    error: float
    df: float

    @property
    def interval(self) -> tuple[float, float]:
        """Student's, at 95%."""
        half = float(special.stdtrit(self.df, 0.975)) * self.error
        return self.value - half, self.value + half

    def test(self) -> TTest:
        """The interval, and the two-sided test against zero."""
        t_if_exact = np.copysign(np.inf, self.value) if abs(self.value) > 1e-12 else 0.0
        t = self.value / self.error if self.error > 1e-12 else t_if_exact
        p = float(2 * special.stdtr(self.df, -abs(t)))
        t = float(t) if np.isfinite(t) else np.nan
        return TTest(*self.interval, self.error, t, self.df, p)

    def above_zero(self) -> float:
        """The one-sided p-value."""
        half = self.test().p / 2
        return half if self.value > 0 else 1 - half

    def less(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate, with Welch's degrees of freedom."""
        parts = [e for e in (self, other) if e.error > 0] or [self]
        variance = sum(e.error**2 for e in parts)
        df = variance**2 / sum(e.error**4 / e.df for e in parts) if variance else self.df
        return Estimate(self.value - other.value, float(np.sqrt(variance)), df)


def mean_of(values: Floats) -> Estimate:
    """The mean of independent values. One value is taken as exact."""
    error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
    return Estimate(float(values.mean()), float(error), max(len(values) - 1.0, 1.0))


def mean_interval(scores: Floats, least: float = -1, most: float = 1) -> tuple[float, float]:
    """Student's 95% interval for the mean of bounded scores; NaN for a single score."""
    if len(scores) < 2:
        return np.nan, np.nan
    half = special.stdtrit(len(scores) - 1, 0.975) * scores.std(ddof=1) / np.sqrt(len(scores))
    low, high = np.clip([scores.mean() - half, scores.mean() + half], least, most)
    return float(low), float(high)


def share_interval(hits: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval for a proportion."""
    z = special.ndtri(0.975)
    half = z * np.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    low, high = np.clip((hits + z**2 / 2 + np.array([-half, half])) / (trials + z**2), 0, 1)
    return float(low), float(high)


def seed_difference(first: Floats, second: Floats) -> tuple[str, Estimate] | None:
    """The t-test that two sets of runs allow, and its name; None for two single runs."""
    if len(first) == len(second):
        return ("paired t", mean_of(first - second)) if len(first) > 1 else None
    name = "one-sample t" if 1 in (len(first), len(second)) else "Welch t"
    return name, mean_of(first).less(mean_of(second))


def from_draws(value: float, draws: Mapping[str, Floats], over: str, size: int) -> Estimate | None:
    """The bootstrap's standard error, for `size` things resampled; None if most draws fail.

    Resampling items counts each pair's own noise three times over, where the jackknife counts it
    twice. Taking away the variance over pairs leaves the jackknife's share: taking away more makes
    intervals too short where some items matter more than others.
    """

    def variance(scheme: str) -> float:
        """The variance of one scheme's draws; NaN if half of them or more failed."""
        usable = draws[scheme][np.isfinite(draws[scheme])]
        return float(usable.var(ddof=1)) if len(usable) > len(draws[scheme]) / 2 else np.nan

    spread = variance(over)
    if "items" in over and "pairs" in draws:
        spread = float(np.maximum(spread - variance("pairs"), variance("pairs")))
    elif over != "pairs":
        spread *= size / (size - 1)
    return Estimate(value, float(np.sqrt(spread)), size - 1.0) if np.isfinite(spread) else None


def fisher(r: Floats) -> Floats:
    """Fisher's z, kept finite."""
    return np.arctanh(np.clip(r, -0.999, 0.999))


def permutation_p(observed: float, shuffled: Floats) -> float:
    """The share of shuffles, the real order included, that score at least as high; NaN if none."""
    if np.isnan(observed) or not len(shuffled):
        return np.nan
    return float((1 + (shuffled >= observed - 1e-12).sum()) / (1 + np.isfinite(shuffled).sum()))


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values. NaN stays, and does not count."""
    adjusted, order = np.full(len(p), np.nan), np.argsort(p)[: np.isfinite(p).sum()]
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
