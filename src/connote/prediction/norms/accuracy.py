"""How well each feature is predicted, by its cross-validation."""

from typing import NamedTuple

import numpy as np

from connote.errors import listing, warn
from connote.prediction.norms.model import FEWEST_RATED, Estimate
from connote.prediction.norms.rated import Rated

_LEAST_USEFUL = 0.3
_MARGIN = 1.96 * np.sqrt(2)
"""Of Fisher's z. Each of two words helps to predict the other, which doubles its variance."""


class Accuracy(NamedTuple):
    """One feature's row. `chance` is the correlation that shuffled ratings seldom pass."""

    feature: str
    n: int
    r: float = np.nan
    chance: float = np.nan
    error: float = np.nan
    predictable: bool = False


def accuracy_of(rated: Rated, estimate: Estimate) -> Accuracy:
    """From the ratings that a feature was learned from, each as it is predicted by the others."""
    count = len(rated.rows)
    if not count or np.isnan(estimate.held_out).any():
        return Accuracy(rated.name, count)
    r = float(np.corrcoef(estimate.contrast, rated.means)[0, 1]) if np.ptp(estimate.contrast) else 0
    chance = float(np.tanh(_MARGIN / np.sqrt(count - 3)))
    error = float(np.sqrt(np.mean((estimate.held_out - rated.means) ** 2)))
    return Accuracy(rated.name, count, r, chance, error, r > max(chance, _LEAST_USEFUL))


def warn_of_accuracy(features: list[Accuracy]) -> None:
    """Name every feature whose predictions should not be used."""
    if bare := [each.feature for each in features if np.isnan(each.r)]:
        warn(
            f"These features cannot be predicted, for want of {FEWEST_RATED} known words whose "
            f"ratings differ: {listing(bare, len(bare))}. Each unrated word has the mean rating, "
            "with the whole scale as its interval. Have more words rated."
        )
    if poor := [each for each in features if not (each.predictable or np.isnan(each.r))]:
        scores = (f"{each.feature} (r = {each.r:.2f} on {each.n:,} words)" for each in poor)
        warn(
            "These features cannot be predicted reliably from these ratings, since their "
            f"cross-validated accuracy is within chance or below {_LEAST_USEFUL}: "
            f"{listing(scores, len(poor))}. Have more words rated before you use their predictions."
        )
