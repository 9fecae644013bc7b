"""Projections set against people's ratings of features."""

from functools import partial

import numpy as np

from connote.errors import ConnoteError, listing, suggest, warn
from connote.evaluation.assessment import Assessment, Candidate
from connote.evaluation.comparison import Comparison, Scoring
from connote.evaluation.long_tables import add_long_tables
from connote.evaluation.raters import clean
from connote.evaluation.results import Results
from connote.evaluation.tasks.proposal import FEWEST_RATED, held_out_ratings
from connote.interpret.projection import separate, usual_method
from connote.judgments.features import Feature, context_free_features, feature_called, read_features
from connote.judgments.ratings import FeatureRatings
from connote.stats.correlations import CORRELATIONS, Floats
from connote.stats.resampling import Draws, Ints, Sample


def rated_features(test: FeatureRatings, scoring: Scoring) -> dict[str, Feature]:
    """The definition of each rated feature that has one."""
    if scoring.methods == ("proposed",):
        return {name: Feature(name) for name in test.scales}
    defined = list(scoring.features)
    if not defined and test.credit:
        defined = read_features("grand2022")
    elif not defined:
        defined = context_free_features()
        warn(f"{test.name}: with no --features, the built-in adjectives mark the features' ends.")
    found = {name: f for name in test.scales if (f := feature_called(name, defined))}
    unknown = [name for name in test.scales if name not in found]
    if not found:
        raise ConnoteError(
            f"{test.name}: no feature is defined for the ratings of {listing(unknown)}. Pass "
            f"--features or --method proposed. {suggest(unknown[0], (f.name for f in defined))}"
        )
    if unknown:
        warn(f"{test.name}: left out the ratings of {listing(unknown)}, which have no endpoints.")
    if taken := [f"{name} as {f.name}" for name, f in found.items() if name != f.name]:
        warn(f"{test.name}: took {listing(taken)}.")
    return found


def _fixed(ratings: Floats, items: Ints, draws: Draws) -> Floats:
    if draws.order is None:
        return ratings[None, :, items]
    return np.swapaxes(ratings[:, draws.order[:, items]], 0, 1)


def score_features(comparison: Comparison, test: FeatureRatings, scoring: Scoring) -> Results:
    """Correlate each run's projections with the mean ratings, feature by feature."""
    defined, found = rated_features(test, scoring), comparison.found
    features = list(defined.values())
    methods = scoring.methods or (usual_method(features),)
    results = comparison.start(int((~comparison.known).sum()), len(test.ids), "item")
    fixed = [method for method in methods if method != "proposed"]
    axes, stays = separate(
        found, features, fixed, scoring.overlap, test.name, compose=scoring.compose
    )
    comparison.leave_out(~stays, results)
    places = {key: made.ratings(found[key[1]]) for key, made in axes.items()}
    for (_, name), made in axes.items():
        results.add_rows("endpoints", ({"space": name, "test": test.name} | r for r in made.rows()))
    for at, feature in enumerate(defined):
        given = test.scales[feature].ratings
        ratings = clean(given, scoring.clean, scoring.seed, test.name, feature, results)
        rated = np.isfinite(ratings).any(axis=1)
        items = np.flatnonzero(rated & comparison.known)
        sample = Sample(items[:, None], ratings[items], comparison.words())
        facts = {"n": len(items), "missing": comparison.missing}
        facts |= {"left_out": int(rated.sum()) - len(items)}
        candidates = []
        for method in methods:
            for name, stimuli in found.items():
                own, scores = items, {}
                if method == "proposed":
                    vectors = stimuli.run_vectors()
                    predict = partial(held_out_ratings, vectors, sample)
                    if len(sample.distinct) < FEWEST_RATED:
                        predict = partial(_fixed, 0 * vectors[:, :, 0], items)
                else:
                    along = places[method, name][:, :, at]
                    predict = partial(_fixed, along, items)
                    own = np.flatnonzero(rated & stays & stimuli.known)
                    people = np.nanmean(ratings[own], axis=1)
                    scores = {m: r(along[:, own], people) for m, r in CORRELATIONS.items()}
                more = {"own_n": len(own), "composed": stimuli.composed}
                candidates.append(
                    Candidate(name, stimuli.space, method, predict, facts | more, scores)
                )
        assessed = Assessment(test.name, feature, sample, candidates, scoring)
        assessed.record(results)
        if scoring.tables:
            add_long_tables(results, assessed, test.ids)
    return comparison.finish(
        results,
        "a score needs usable endpoints, and 3 items whose ratings vary "
        f"({FEWEST_RATED} for proposed endpoints); {comparison.known.sum()} items can be used",
    )
