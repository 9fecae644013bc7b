"""Experiment 3 of Iordan et al.: projection and regression, beside its controls."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.compute.workers import workers
from connote.errors import ConnoteError
from connote.evaluation.correlating import FEWEST_ITEMS, METRICS, Correlator, Predictor
from connote.evaluation.options import Setup
from connote.evaluation.results import Results, Row
from connote.evaluation.shared_items import SharedItems
from connote.evaluation.task import Task
from connote.evaluation.tasks.regression.dimensions import DimensionModel, fit_dimensions
from connote.evaluation.tasks.regression.fitter import Fitter
from connote.evaluation.tasks.similarity import cosine_predictions, pair_sample
from connote.interpret.projection import Axes, usual_method
from connote.judgments.similarities import KIND, Similarities
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows
from connote.stats.correlations import mean_interval
from connote.stats.resampling import Draws

_DEALS = 20


@dataclass(frozen=True)
class FeatureModel:
    """One space's model, fitted to all pairs: runs by usable features, and then the intercept."""

    axes: Axes
    weights: Floats

    @property
    def space(self) -> Space:
        """The space that it reads."""
        return self.axes.endpoints.space

    @property
    def endpoints(self) -> frozenset[tuple[int, ...]]:
        """The rows of the endpoints in use."""
        return frozenset(
            self.axes.endpoints.rows[i] for i in np.flatnonzero(self.axes.signs.any(axis=0))
        )

    def predict(self, items: MatchedItems, pairs: Ints) -> Floats:
        """The rating expected for each pair, as the mean over runs."""
        places = self.axes.ratings(items)[:, :, self.axes.usable]
        gaps = np.abs(places[:, pairs[:, 0]] - places[:, pairs[:, 1]])
        lowered = (gaps * self.weights[:, None, :-1]).sum(axis=-1)
        return (self.weights[:, -1:] - lowered).mean(axis=0)


Fitted = FeatureModel | DimensionModel


def _with_controls(
    matched: MatchedItems, axes: Axes, fitter: Fitter, seed: int
) -> dict[str, Callable[[Draws], Floats]]:
    """The held-out predictions of the model and of its controls, by method."""
    places, pairs = axes.ratings(matched)[:, :, axes.usable], fitter.sample.units
    vectors = matched.run_vectors()

    def at_random(draws: Draws) -> Floats:
        random, used = np.random.default_rng(seed), np.flatnonzero(axes.signs.any(axis=0))
        deals = np.tile(np.arange(len(axes.slots)), (_DEALS, 1))
        deals[:, used] = random.permuted(deals[:, used], axis=1)
        dealt = (axes.ratings(matched, deal)[:, :, axes.usable] for deal in deals)
        return np.concatenate([fitter.predict(each, draws) for each in dealt])

    plain = replace(fitter, solver="least-squares", penalty=None)
    ways: dict[str, Callable[[Draws], Floats]] = {
        "regression": partial(fitter.predict, places),
        "cosine": cosine_predictions(vectors, pairs),
        "least squares": partial(plain.predict, places),
        "both items left out": partial(fitter.predict, places, both_out=True),
        "random endpoints": at_random,
        "raw dimensions": partial(fitter.predict, vectors[:, :, vectors.any(axis=(0, 1))]),
        "projected cosine": cosine_predictions(unit_rows(places), pairs),
        "intercept alone": partial(fitter.predict, places[:, :, :0]),
    }
    if (fitter.solver, fitter.penalty) == (plain.solver, plain.penalty):
        del ways["least squares"]
    return ways


def _weight_rows(fitted: FeatureModel, matched: MatchedItems, fitter: Fitter) -> Iterator[Row]:
    """`weight` is in standard deviations of both sides, and `slope` in their own units."""
    axes, sample = fitted.axes, fitter.sample
    gaps = np.ptp(axes.ratings(matched)[:, :, axes.usable][:, sample.units], axis=2)
    standard = fitted.weights[:, :-1] * gaps.std(axis=1) / sample.whole.targets.std()
    names = [feature.name for feature, ok in zip(axes.features, axes.usable, strict=True) if ok]
    for at, name in enumerate(names):
        low, high = mean_interval(standard[:, at], -np.inf, np.inf)
        row = {"feature": name, "weight": standard[:, at].mean(), "low": low, "high": high}
        yield row | {"slope": fitted.weights[:, at].mean()}


class RegressionTask(Task[Similarities]):
    """Each space's model of similarity, from features or else from its own dimensions."""

    name = "regression"
    takes = KIND
    metrics = METRICS
    sentence = (
        "Similarity was regressed on the absolute differences of a pair's projections (or, with no "
        "features, on the products of their dimensions), leaving out each item in turn and "
        "averaging a pair's two predictions (Iordan et al. 2022)."
    )
    figure = "bars of methods"
    uses = ("permutations", "interval", "clean", "features", "method", "solver", "penalty")
    interacts = True

    def score(self, spaces: Mapping[str, Space], test: Similarities, setup: Setup) -> Results:
        return fit_models(spaces, test, setup)[0]


def fit_models(
    spaces: Mapping[str, Space], test: Similarities, setup: Setup
) -> tuple[Results, dict[str, Fitted]]:
    """Validate each space's model on items left out, and fit it to all pairs."""
    method, *others = setup.scoring.method or [usual_method(setup.features)]
    if others or method == "proposed":
        raise ConnoteError("Regression projects by one method: contextual or adjective.")
    shared, predictors, models = SharedItems(spaces, test, setup), [], dict[str, Fitted]()
    with workers(setup.resources.cores) as pool:
        shared.start(shared.known[test.pairs].all(axis=1), "pair")
        axes, _ = shared.axes(setup.features, [method] if setup.features else [])
        sample, _ = pair_sample(shared, test, selves=False)
        if len(sample.distinct) < FEWEST_ITEMS or not np.ptp(sample.whole.targets):
            raise ConnoteError(
                f"{test.name}: regression needs {FEWEST_ITEMS} items whose ratings vary, and "
                f"{len(sample.distinct)} can be used. Rate more, or map them to words with `items`."
            )
        fitter = Fitter(sample, setup.fitting.solver, setup.fitting.penalty, pool)
        for name, matched in shared.matched.items():
            if not setup.features:
                models[name], ways, weights = fit_dimensions(matched, fitter)
            elif (own := axes[method, name]).usable.any():
                model = FeatureModel(own, fitter.fit(own.ratings(matched)[:, :, own.usable]))
                ways = _with_controls(matched, own, fitter, setup.scoring.seed)
                models[name], weights = model, _weight_rows(model, matched, fitter)
            else:
                continue
            coverage = shared.coverage(name, len(sample.units), len(test.pairs), len(sample.units))
            predictors += [
                Predictor(name, way, predict, coverage, resampled=way in ("regression", "cosine"))
                for way, predict in ways.items()
            ]
            key = {"space": name, "test": test.name}
            shared.results.rows["weights"] += ({**key, **row} for row in weights)
        Correlator(shared, sample, predictors).record()
    cause = "its predictions are constant, or a fold leaves no pair to train on"
    return shared.finish(cause), models
