"""Experiment 3 of Iordan et al.: projection and regression, beside its controls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from connote.compute.workers import workers
from connote.errors import ConnoteError
from connote.evaluation.assessment import FEWEST_ITEMS, Assessment, Candidate
from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.long_tables import add_long_tables
from connote.evaluation.results import Results, Row
from connote.evaluation.tasks.regression.dimensions import DimensionModel, fit_dimensions
from connote.evaluation.tasks.regression.fitter import Fitter
from connote.evaluation.tasks.similarity import cosine_predictions, pair_sample
from connote.interpret.projection import Axes, separate, usual_method
from connote.judgments.similarities import Similarities
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows
from connote.stats.correlations import Floats, mean_interval
from connote.stats.resampling import Draws, Ints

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


def _candidates(
    name: str, stimuli: MatchedItems, axes: Axes, fitter: Fitter, facts: Row, seed: int
) -> Iterator[Candidate]:
    """The model and its controls. Only the model and plain cosine are resampled."""
    places, pairs = axes.ratings(stimuli)[:, :, axes.usable], fitter.sample.units
    vectors = stimuli.run_vectors()

    def at_random(draws: Draws) -> Floats:
        random, used = np.random.default_rng(seed), np.flatnonzero(axes.signs.any(axis=0))
        deals = np.tile(np.arange(len(axes.slots)), (_DEALS, 1))
        deals[:, used] = random.permuted(deals[:, used], axis=1)
        dealt = (axes.ratings(stimuli, deal)[:, :, axes.usable] for deal in deals)
        return np.concatenate([fitter.predict(found, draws) for found in dealt])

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
    for at, (method, predict) in enumerate(ways.items()):
        yield Candidate(name, stimuli.space, method, predict, facts, resampled=at < 2)


def _weight_rows(fitted: FeatureModel, stimuli: MatchedItems, fitter: Fitter) -> Iterator[Row]:
    """`weight` is in standard deviations of both sides, and `slope` in their own units."""
    axes, sample = fitted.axes, fitter.sample
    gaps = np.ptp(axes.ratings(stimuli)[:, :, axes.usable][:, sample.units], axis=2)
    standard = fitted.weights[:, :-1] * gaps.std(axis=1) / sample.whole.targets.std()
    names = [feature.name for feature, ok in zip(axes.features, axes.usable, strict=True) if ok]
    for at, name in enumerate(names):
        low, high = mean_interval(standard[:, at], -np.inf, np.inf)
        row = {"feature": name, "weight": standard[:, at].mean(), "low": low, "high": high}
        yield row | {"slope": fitted.weights[:, at].mean()}


def score_regression(
    comparison: Comparison, test: Similarities, scoring: Scoring
) -> tuple[Results, dict[str, Fitted]]:
    """Validate each space's model, and fit it to all pairs. With no features, of its dimensions."""
    found, features = comparison.found, scoring.features
    method = scoring.methods[0] if scoring.methods else usual_method(features)
    if scoring.methods[1:] or method == "proposed":
        raise ConnoteError("Regression projects by one method: contextual or adjective.")
    known = comparison.known[test.pairs].all(axis=1)
    results = comparison.start(int((~known).sum()), len(known), "pair")
    axes, stays = separate(
        found,
        features,
        [method] * bool(features),
        scoring.overlap,
        test.name,
        compose=scoring.compose,
    )
    comparison.leave_out(~stays, results)
    sample, _ = pair_sample(comparison, test, scoring, results, selves=False)
    if len(sample.distinct) < FEWEST_ITEMS or not np.ptp(sample.whole.targets):
        raise ConnoteError(
            f"{test.name}: regression needs {FEWEST_ITEMS} items whose ratings vary, and "
            f"{len(sample.distinct)} can be used. Rate more, or map them to words with --items."
        )
    facts = {"n": len(sample.units), "left_out": len(test.pairs) - len(sample.units)}
    candidates: list[Candidate] = []
    models: dict[str, Fitted] = {}
    with workers(scoring.threads) as pool:
        fitter = Fitter(sample, scoring.solver, scoring.penalty, pool)
        for name, stimuli in found.items():
            key = {"space": name, "test": test.name}
            own = facts | {"missing": comparison.missing, "composed": stimuli.composed}
            if not features:
                models[name], ways, rows = fit_dimensions(name, stimuli, fitter, own)
            else:
                made = axes[method, name]
                results.add_rows("endpoints", (key | row for row in made.rows()))
                if not made.usable.any():
                    continue
                model = FeatureModel(made, fitter.fit(made.ratings(stimuli)[:, :, made.usable]))
                ways = list(_candidates(name, stimuli, made, fitter, own, scoring.seed))
                models[name], rows = model, _weight_rows(model, stimuli, fitter)
            candidates += ways
            results.add_rows("weights", (key | row for row in rows))
        assessed = Assessment(test.name, None, sample, candidates, scoring)
    assessed.record(results)
    if scoring.tables:
        add_long_tables(results, assessed, test.ids)
    return comparison.finish(
        results, "its predictions are constant, or a fold leaves no pair to train on"
    ), models
