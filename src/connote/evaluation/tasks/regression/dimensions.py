"""Which of a space's own dimensions account for people's ratings of similarity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.evaluation.results import Row
from connote.evaluation.tasks.regression.fitter import Fitter
from connote.evaluation.tasks.similarity import cosine_predictions
from connote.interpret.dimensions import Dimensions
from connote.interpret.stability import stability
from connote.space.matching import MatchedItems
from connote.space.model import Space
from connote.stats.resampling import Draws

_TOP_WORDS = 5


@dataclass(frozen=True)
class DimensionModel:
    """Similarity as cosine, which is the sum of two items' products, with more weight on some.

    `columns` is runs by the dimensions that get more; `weights` has those, the cosine's and the
    intercept.
    """

    space: Space
    columns: Ints
    weights: Floats
    endpoints: frozenset[tuple[int, ...]] = frozenset()

    def predict(self, items: MatchedItems, pairs: Ints) -> Floats:
        """The rating expected for each pair, as the mean over runs."""
        shared = items.run_vectors()[:, pairs].prod(axis=2)
        more = np.take_along_axis(shared, self.columns[:, None], 2) * self.weights[:, None, :-2]
        plain = self.weights[:, -1:] + self.weights[:, -2:-1] * shared.sum(axis=-1)
        return (plain + more.sum(axis=-1)).mean(axis=0)


def fit_dimensions(
    matched: MatchedItems, fitter: Fitter
) -> tuple[DimensionModel, dict[str, Callable[[Draws], Floats]], Iterator[Row]]:
    """The model, each method's held-out predictions, and the dimensions that explain any."""
    fitter, sample, space = replace(fitter, products=True), fitter.sample, matched.space
    vectors = matched.run_vectors()
    holders = np.count_nonzero(vectors[:, sample.distinct], axis=1)
    columns = np.argsort(-holders, axis=1, kind="stable")[:, : (holders > 1).sum(axis=1).max()]
    places = np.pad(np.take_along_axis(vectors, columns[:, None], 2), ((0, 0), (0, 0), (0, 1)))
    model = DimensionModel(space, columns, fitter.fit(places))
    ways: dict[str, Callable[[Draws], Floats]] = {
        "regression": partial(fitter.predict, places),
        "cosine": cosine_predictions(vectors, sample.units),
        "both items left out": partial(fitter.predict, places, both_out=True),
        "intercept alone": partial(fitter.predict, places[:, :, :0]),
    }

    def rows() -> Iterator[Row]:
        """The first run's dimensions, by how much of the ratings' variance each explains."""
        read, steady, people = Dimensions(space.runs[0]), stability(space), sample.whole.targets[0]
        slopes = model.weights[0, :-2] + model.weights[0, -2]
        shared = places[0][sample.units].prod(axis=1)[:, :-1]
        weights = slopes * shared.std(axis=0) / people.std()
        explained = slopes * (shared.T @ (people - people.mean())) / len(people) / people.var()
        for at in np.argsort(-explained, kind="stable")[: np.count_nonzero(explained > 0)]:
            d = int(columns[0, at])
            loadings = places[0, sample.distinct, at] * read.signs[d]
            holders = np.argsort(-loadings, kind="stable")[: min(_TOP_WORDS, (loadings > 0).sum())]
            label = f"{d}: {', '.join(read.top_words(d, _TOP_WORDS))}"
            row = {"feature": label, "weight": weights[at], "low": np.nan, "high": np.nan}
            row |= {"slope": slopes[at], "dimension": d, "explained": explained[at]}
            items = [matched.labels[i] for i in sample.distinct[holders]]
            yield row | {"stability": steady[d], "items": items}

    return model, ways, rows()
