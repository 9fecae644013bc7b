"""Which of a space's own dimensions account for people's ratings of similarity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from connote.evaluation.assessment import Candidate
from connote.evaluation.results import Row
from connote.evaluation.tasks.regression.fitter import Fitter
from connote.evaluation.tasks.similarity import cosine_predictions
from connote.interpret.dimensions import Dimensions
from connote.interpret.stability import stability
from connote.space.matching import MatchedItems
from connote.space.model import Space
from connote.stats.correlations import Floats
from connote.stats.resampling import Ints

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
    name: str, stimuli: MatchedItems, fitter: Fitter, facts: Row
) -> tuple[DimensionModel, list[Candidate], Iterator[Row]]:
    """The model, what validates it, and the first run's dimensions that explain any."""
    fitter, sample, space = replace(fitter, products=True), fitter.sample, stimuli.space
    vectors = stimuli.run_vectors()
    holders = np.count_nonzero(vectors[:, sample.distinct], axis=1)
    columns = np.argsort(-holders, axis=1, kind="stable")[:, : (holders > 1).sum(axis=1).max()]
    places = np.pad(np.take_along_axis(vectors, columns[:, None], 2), ((0, 0), (0, 0), (0, 1)))
    model = DimensionModel(space, columns, fitter.fit(places))
    plain = cosine_predictions(vectors, sample.units)
    candidates = [
        Candidate(name, space, "regression", partial(fitter.predict, places), facts),
        Candidate(name, space, "cosine", plain, facts),
        *(
            Candidate(
                name,
                space,
                method,
                partial(fitter.predict, own, both_out=both),
                facts,
                resampled=False,
            )
            for method, own, both in (
                ("both items left out", places, True),
                ("intercept alone", places[:, :, :0], False),
            )
        ),
    ]

    def rows() -> Iterator[Row]:
        read, steady, people = Dimensions(space.runs[0]), stability(space), sample.whole.targets[0]
        slopes = model.weights[0, :-2] + model.weights[0, -2]
        shared = places[0][sample.units].prod(axis=1)[:, :-1]
        weights = slopes * shared.std(axis=0) / people.std()
        explained = slopes * (shared.T @ (people - people.mean())) / len(people) / people.var()
        for at in np.argsort(-explained, kind="stable")[: np.count_nonzero(explained > 0)]:
            d = int(columns[0, at])
            own = places[0, sample.distinct, at] * read.signs[d]
            holding = sample.distinct[
                np.argsort(-own, kind="stable")[: min(_TOP_WORDS, (own > 0).sum())]
            ]
            row = {
                "feature": f"{d}: {', '.join(read.top_words(d, _TOP_WORDS))}",
                "weight": weights[at],
            }
            row |= {"low": np.nan, "high": np.nan, "slope": slopes[at], "dimension": d}
            row |= {"explained": explained[at]}
            yield row | {"stability": steady[d], "items": [stimuli.labels[i] for i in holding]}

    return model, candidates, rows()
