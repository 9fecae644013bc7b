"""Models of similarity fitted to people's ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from connote.api.judging import (
    Where,
    check_items,
    check_tables_free,
    coding,
    load_tests,
    write_tables,
)
from connote.compute.threads import thread_count
from connote.errors import ConnoteError, listing, warn
from connote.evaluation.comparison import Scoring
from connote.evaluation.scoring import regression
from connote.evaluation.tasks.regression.scores import Fitted
from connote.io.notebook import scores_html
from connote.io.reading import PathLike
from connote.judgments.features import Features, read_features
from connote.judgments.stimuli import Items, read_items
from connote.space.matching import MatchedItems
from connote.space.opening import Spaces, named_spaces


@dataclass(frozen=True)
class Regression:
    """Each space's model of similarity.

    `scores` has `evaluate`'s columns, with a `method` for the model and each control. `weights`
    has each feature's weight in the fit to all pairs.
    """

    scores: pd.DataFrame
    weights: pd.DataFrame
    _models: Mapping[str, Fitted] = field(repr=False)

    def _repr_html_(self) -> str:
        return scores_html(self.scores) + self.weights.to_html(index=False, max_rows=24, na_rep="")

    def predict(self, items: Items, *, compose: bool = False) -> pd.DataFrame:
        """The rating expected for every pair of some items; for distances, with its sign turned."""
        words = read_items(items)
        ids, pairs = np.array(list(words), object), np.transpose(np.triu_indices(len(words), 1))
        if not len(pairs):
            raise ConnoteError("A pair needs two items. Name more.")
        tables = []
        for name, model in self._models.items():
            stimuli = MatchedItems(model.space, list(words.values()), compose=compose)
            stimuli.report(name)
            if unknown := listing(ids[~stimuli.known]):
                warn(f"{name} lacks these words, so their pairs are empty: {unknown}.")
            if ends := listing(ids[[rows in model.endpoints for rows in stimuli.rows]]):
                warn(
                    f"{name}: these are endpoints, so they seem more extreme than they are: {ends}."
                )
            found = np.where(
                stimuli.known[pairs].all(axis=1), model.predict(stimuli, pairs), np.nan
            )
            columns = {"space": name, "item1": ids[pairs[:, 0]], "item2": ids[pairs[:, 1]]}
            tables.append(pd.DataFrame(columns | {"similarity": found}))
        return pd.concat(tables, ignore_index=True)


def regress(
    spaces: Spaces,
    on: PathLike,
    *,
    features: Features | None = None,
    method: str | None = None,
    overlap: str = Scoring.overlap,
    solver: str = Scoring.solver,
    penalty: float | None = None,
    items: Items | None = None,
    compose: bool = False,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    scale: tuple[float, float] | None = None,
    missing: Sequence[float] = (),
    distance: bool = False,
    clean: str = Scoring.clean,
    interval: str = Scoring.interval,
    draws: int = Scoring.draws,
    permutations: int = 0,
    seed: int = 0,
    threads: int | None = None,
    tables: PathLike | None = None,
    force: bool = False,
) -> Regression:
    """Predict similarity from items' differences along features, leaving out each item in turn.

    Without `features`, it is predicted from what items share in each of the space's own dimensions,
    and the weights say which of those account for the ratings.

    `solver` is `nonnegative`, a ridge regression in which a difference can only lower similarity,
    or `least-squares`, as in Iordan et al. `penalty` is the ridge's, on standardised predictors; by
    default the number of features over the number of items, and none for least squares. The other
    arguments are as for `evaluate`.
    """
    check_tables_free(tables, force=force)
    words = {} if items is None else read_items(items)
    scoring = Scoring(
        words,
        compose,
        permutations=permutations,
        seed=seed,
        threads=thread_count(threads),
        clean=clean,
        interval=interval,
        draws=draws,
        tables=tables is not None,
        features=() if features is None else tuple(read_features(features)),
        methods=(method,) if method else (),
        overlap=overlap,
        solver=solver,
        penalty=penalty,
    )
    tests = load_tests(on, coding(column, scale, missing, distance, None, item_columns, where))
    if tests[1:]:
        raise ConnoteError(
            f"A model is fitted to one test. Choose from {listing(t.name for t in tests)}."
        )
    check_items(words, tests)
    results, models = regression(named_spaces(spaces), tests[0], scoring)
    if tables is not None:
        write_tables(results, tables)
    return Regression(results.scores, pd.DataFrame(results.rows["weights"]), models)
