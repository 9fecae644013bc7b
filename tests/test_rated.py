"""The Gaussian process over pairs, against dense algebra and on generated ratings."""

import itertools

import numpy as np
import pytest

from connote import ConnoteError, ConnoteWarning
from connote.judgments.options import ReadingOptions
from connote.judgments.similarities import Similarities
from connote.judgments.triplets import Triplets
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.rated import asking, posterior
from connote.prediction.rated.gathering import answers_about
from connote.prediction.rated.posterior import Fit, Observed
from connote.prediction.rated.prior import prior_of
from connote.prediction.rated.refitting import fit_to
from connote.prediction.rated.validation import accuracy
from connote.prediction.sources.registry import SOURCES
from connote.prediction.weights import load_weights


def make_prior(size, groups=None, seed=0):
    points = np.random.default_rng(seed).normal(size=(size, 4))
    similarity = 0.2 + 0.6 * np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    groups = np.full(size, -1) if groups is None else np.array(groups)
    return prior_of(similarity, groups, load_weights(tuple(SOURCES)).departures)


def every_pair(prior):
    return np.array(list(itertools.combinations(range(len(prior)), 2)))


def dense(prior):
    """The covariance of all pairs, cell by cell from its definition."""
    k, pairs = prior.likeness, every_pair(prior).tolist()
    return np.array(
        [
            [
                prior.reach[a, b] * prior.reach[c, d] * (k[a, c] * k[b, d] + k[a, d] * k[b, c])
                + sum(trend[a, b] * trend[c, d] for trend in prior.trends)
                + prior.own[a, b] * ((a, b) == (c, d))
                for c, d in pairs
            ]
            for a, b in pairs
        ]
    )


def answers(prior, rows, ratings, options=None, **fields):
    ids = [f"w{at}" for at in range(len(prior))]
    ratings = np.reshape(ratings, (len(rows), -1))
    raters = [str(at) for at in range(ratings.shape[1])] if ratings.shape[1] > 1 else [""]
    test = Similarities("made", ids, ids, every_pair(prior)[rows], ratings, raters, **fields)
    stimuli = [Stimulus(word, word) for word in ids]
    if options is not None:
        return answers_about(stimuli, [test], options)
    wide = answers_about(stimuli, [test], ReadingOptions(scale=(-5, 5)))  # noise may leave 0 to 1
    return wide._replace(values=wide.values * 10 - 5, scale=(0, 1))


def drawn(prior, random):
    """True means that depart from the blend as the prior says, but for its trends."""
    pairs = every_pair(prior)
    covariance = prior.covariance(pairs, pairs) - prior.scaled(0, 0).covariance(pairs, pairs)
    return prior.mean[tuple(pairs.T)] + np.linalg.cholesky(covariance) @ random.normal(
        size=len(pairs)
    )


@pytest.mark.parametrize(
    ("size", "count", "groups"),
    [(9, 20, None), (14, 4, None), (10, 25, [0] * 4 + [1] * 4 + [-1] * 2)],
)
def test_the_posterior_is_that_of_dense_algebra(size, count, groups):
    prior, random = make_prior(size, groups), np.random.default_rng(0)
    pairs, covariance = every_pair(prior), dense(prior)
    rows = random.choice(len(pairs), count, replace=False)
    observed = Observed(pairs[rows], random.random(count), random.integers(1, 9, count) * 1.0)
    gain = covariance[:, rows] @ np.linalg.inv(
        covariance[np.ix_(rows, rows)] + np.diag(0.2**2 / observed.counts)
    )
    places, fit = tuple(pairs.T), Fit(prior, 0.2)
    mean = prior.mean[places] + gain @ (observed.means - prior.mean[places][rows])
    assert fit.mean(observed)[places] == pytest.approx(mean, abs=1e-5)
    variance = (covariance - gain @ covariance[rows]).diagonal()
    assert fit.variance(observed, 0, 2)[places] == pytest.approx(variance, rel=1e-3)  # in float32


def test_counting_only_some_ratings_errs_toward_wide_intervals(monkeypatch):
    fit = Fit(make_prior(15), 0.1)
    observed = Observed(every_pair(fit.prior)[::2], np.zeros(53), np.ones(53))
    exact = fit.variance(observed, 0, 1)
    monkeypatch.setattr(posterior, "_MOST_FOR_VARIANCE", 20)
    rough = fit.variance(observed, 0, 1)
    assert (rough >= exact - 1e-6).all()
    assert exact.mean() < rough.mean() < fit.prior.variance().mean() / 2


def test_a_pair_counts_by_how_many_rated_it():
    prior = make_prior(10)
    rows, pulls = np.arange(0, 45, 2), []
    ratings = np.round(prior.mean[tuple(every_pair(prior)[rows].T)], 2)
    ratings[0] += 0.4
    for count in (1, 30):
        counts = np.full((len(rows), 1), 5)
        counts[0] = count
        fitted = fit_to(answers(prior, rows, ratings, counts=counts), prior, 0)
        pulls.append(fitted.fit.mean(fitted.observed)[0, 1] - prior.mean[0, 1])
    assert 0 < 2 * pulls[0] < pulls[1] < 0.4


def test_raters_levels_do_not_pass_for_the_pairs_that_they_happened_to_get():
    prior, random = make_prior(20), np.random.default_rng(0)
    truth, ratings = drawn(prior, random), np.full((190, 10), np.nan)
    for rater, rows in enumerate(np.split(random.permutation(190), 10)):
        ratings[rows, rater] = truth[rows] + 0.3 * (-1) ** rater
    given = answers(prior, np.arange(190), ratings, ReadingOptions(scale=(-1, 2)))
    before, after = (
        np.corrcoef(a.observed().means, truth)[0, 1] for a in (given, given.levelled(prior))
    )
    assert before < 0.6 < 0.9 < after


def test_a_category_that_had_its_own_raters_keeps_its_level():
    prior = make_prior(12, [0] * 6 + [1] * 6)
    first, second = prior.groups[every_pair(prior).T]
    rows, random = np.flatnonzero(first == second), np.random.default_rng(0)
    ratings = 0.2 + 0.5 * first[rows, None] + random.normal(0, 0.05, (30, 8))
    ratings[first[rows, None] != np.arange(8) % 2] = np.nan
    fitted = fit_to(answers(prior, rows, ratings), prior, 0)
    means = fitted.estimate(0, 1).similarity[tuple(every_pair(prior).T)]
    assert [means[rows][first[rows] == g].mean() for g in (0, 1)] == pytest.approx(
        [0.2, 0.7], abs=0.02
    )
    between = first != second
    assert (
        np.corrcoef(means[between], prior.mean[tuple(every_pair(prior)[between].T)])[0, 1] > 0.999
    )


def studies(count, raters):
    """Fits to 70 pairs, with the others' predictions, margins and means from 20 fresh people."""
    prior, random = make_prior(22), np.random.default_rng(0)

    def ratings(means, people):
        levels = random.normal(0, 0.12, people)
        return means[:, None] + levels + random.normal(0, 0.15, (len(means), people))

    for _ in range(count):
        truth = drawn(prior, random)
        rows, rest = np.split(random.permutation(len(truth)), [70])
        fitted = fit_to(answers(prior, rows, ratings(truth[rows], raters)), prior, 0)
        middle, margin, _ = (m[tuple(every_pair(prior)[rest].T)] for m in fitted.estimate(0, 1))
        yield fitted, middle, margin, ratings(truth[rest], 20).mean(axis=1)


@pytest.mark.parametrize("raters", [3, 20])
def test_intervals_cover_the_means_of_other_people(raters):
    covered = [abs(middle - fresh) < margin for _, middle, margin, fresh in studies(50, raters)]
    assert 0.92 < np.mean(covered) < 0.98


def test_the_reported_accuracy_is_true():
    results = []
    for fitted, middle, _, fresh in studies(8, 20):
        (row,) = accuracy(fitted.fit, fitted.answers, 0)
        results.append(
            [row["with_ratings"], np.corrcoef(middle, fresh)[0, 1], row["without_ratings"]]
        )
    reported, real, without = np.mean(results, axis=0)
    assert reported == pytest.approx(real, abs=0.04)
    assert reported > without + 0.03


def test_on_shuffled_ratings_the_reported_accuracy_is_at_chance():
    prior, random, scores = make_prior(20), np.random.default_rng(0), []
    for _ in range(25):
        rows = random.choice(190, 60, replace=False)
        fitted = fit_to(
            answers(prior, rows, random.permutation(drawn(prior, random))[:60]), prior, 0
        )
        scores.append(accuracy(fitted.fit, fitted.answers, 0)[0]["with_ratings"])
    assert abs(np.mean(scores)) < 0.08


@pytest.mark.parametrize("has_target", [False, True])
def test_choices_among_three_teach_what_the_blend_lacks(has_target):
    prior, random = make_prior(12), np.random.default_rng(0)
    side = np.arange(12) % 2
    truth = prior.mean / 3 + (side[:, None] == side)
    trials = []
    for a, b, c in (random.choice(12, 3, replace=False) for _ in range(900)):
        ways = [(a, b, c), (a, c, b), (b, c, a)][: 3 - has_target]
        trials.append(max(ways, key=lambda way: truth[way[:2]]))
    ids = [f"w{at}" for at in range(12)]
    test = Triplets("made", ids, np.array(trials), has_target, np.zeros(900, int), [""])
    given = answers_about([Stimulus(w, w) for w in ids], [test], ReadingOptions())
    (row,) = accuracy(fit_to(given, prior, 0).fit, given, 0)
    assert (row["metric"], row["n"], row["chance"]) == ("accuracy", 900, 1 / (3 - has_target))
    assert row["with_ratings"] > max(0.85, row["without_ratings"] + 0.1)


def test_the_scale_is_stated_or_said_and_distances_are_reversed_on_it():
    prior = make_prior(4)
    for ratings, scale in {
        (1.4, 3, 4.2): (1, 7),
        (12, 30, 64): (0, 100),
        (2, 5, 5): (1, 5),
        (-2.1, 0, 1): (-3, 3),
    }.items():
        with pytest.warns(ConnoteWarning, match="from {} to {},".format(*scale)):
            assert answers(prior, [0, 1, 2], ratings, ReadingOptions()).scale == scale
    arranged = answers(prior, [0, 1], [-0.2, -1.6], ReadingOptions(scale=(1, 7)), of_distances=True)
    assert (arranged.scale, arranged.values.tolist()) == ((0, 2), pytest.approx([0.9, 0.2]))
    distances = answers(prior, [0, 1], [-1, -5], ReadingOptions(scale=(1, 7), distance=True))
    assert distances.values == pytest.approx([1, 1 / 3])
    with pytest.raises(ConnoteError, match="give their `scale`"):
        answers(prior, [0], [3], ReadingOptions())


def test_each_chosen_pair_is_the_one_that_lowers_the_variance_most():
    prior = make_prior(9)
    pairs, left = every_pair(prior), dense(prior)
    rated = Observed(pairs[[3, 17]], np.zeros(2), np.full(2, 4.0))
    asked = asking.choose_pairs(Fit(prior, 0.2), rated, prior.mean, 6, 4, 0)
    rows = [3, 17]
    for step in range(8):
        if step >= 2:
            worth = ((left - left.mean(axis=0)) ** 2).sum(axis=0) / (left.diagonal() + 0.01)
            worth[rows] = 0
            rows.append(worth.argmax())
        column = left[rows[step]]
        left = left - np.outer(column, column) / (column[rows[step]] + 0.01)
    assert asked.pairs.tolist() == pairs[rows[2:]].tolist()
    assert (np.diff([asked.before, *asked.after, 1]) > 0).all()


def test_a_large_design_asks_each_pair_once_and_leaves_out_no_item(monkeypatch):
    monkeypatch.setattr(asking, "_TARGETS", 200)
    monkeypatch.setattr(asking, "_FEWEST_CANDIDATES", 500)
    prior = make_prior(60)
    rated = Observed(every_pair(prior)[::10], np.zeros(177), np.ones(177))
    asked = asking.choose_pairs(Fit(prior, 0.2), rated, prior.mean, 300, 10, 0)
    assert len(np.unique(np.vstack([asked.pairs, rated.pairs]), axis=0)) == 477
    assert len(np.unique(asked.pairs)) == 60
