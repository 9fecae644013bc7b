"""The arithmetic of the blend and of its fitting, which needs no sources."""

import itertools
from dataclasses import fields

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import Ridge

from connote.compute.arrays import normalised
from connote.judgments.stimuli import Item
from connote.prediction.blend import cues, kinds
from connote.prediction.blend.estimate import on_scale_of
from connote.prediction.fitting import blend, norms
from connote.prediction.fitting.people import Things
from connote.prediction.meaning.views import Described
from connote.prediction.sources.registry import SOURCES
from connote.prediction.weights import load_weights, save_weights


def described(vectors):
    vectors = normalised(vectors)
    count = len(vectors)
    return Described({"v": vectors}, vectors, [{}] * count, None, np.ones(count), abs(vectors))


def test_the_chance_of_being_kept_together_is_that_of_every_triplet():
    rows = np.random.default_rng(0).random((7, 4))
    expected = np.zeros((7, 7))
    for a, b, c in itertools.permutations(range(7), 3):
        odds = np.exp([rows[a] @ rows[b], rows[a] @ rows[c], rows[b] @ rows[c]])
        expected[a, b] += odds[0] / odds.sum() / 5
    assert cues.kept_together(rows) == pytest.approx(expected, abs=1e-6)


def test_a_large_set_takes_the_same_thirds_in_any_order():
    random = np.random.default_rng(0)
    rows, order = random.random((150, 4)), random.permutation(150)
    together = cues.kept_together(rows)
    assert cues.kept_together(rows[order]) == pytest.approx(together[np.ix_(order, order)])
    assert cues.mean_of_pairs(together) == pytest.approx(1 / 3, abs=0.01)


def test_centring_removes_what_all_share_and_sets_no_two_against_each_other():
    own = np.random.default_rng(0).normal(size=(400, 30))
    rows = normalised(own + 3)
    expected = normalised(rows - rows.mean(axis=0))
    assert cues.centred(rows @ rows.T) == pytest.approx(expected @ expected.T, abs=0.02)
    assert cues.centred(rows[:2] @ rows[:2].T)[0, 1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_an_item_that_a_view_lacks_is_neither_typical_nor_odd(kind):
    rows = normalised(np.random.default_rng(0).normal(size=(6, 5)) + 1)
    cosines = cues.cosines_of(kind(np.vstack([rows, np.zeros(5)])))
    assert cosines[:6, :6] == pytest.approx(rows @ rows.T)
    assert cosines[6, :6] == pytest.approx(((rows @ rows.T).sum(axis=1) - 1) / 5)


def test_a_category_keeps_its_pattern_and_takes_its_level_from_the_list():
    alone = np.random.default_rng(0).uniform(0.1, 0.6, (8, 8))
    moved = on_scale_of(np.full((8, 8), 0.8), alone)
    assert np.corrcoef(moved.ravel(), alone.ravel())[0, 1] == pytest.approx(1)
    assert cues.mean_of_pairs(moved) == pytest.approx(0.8)
    assert moved.max() < 1
    assert on_scale_of(np.full((8, 8), 0.1), alone) == pytest.approx(alone)


def test_kinds_are_found_only_among_things_of_several():
    random, weights = np.random.default_rng(0), {"constant": -5, "v": 10}
    centres = np.repeat(np.eye(40)[:3], [10, 6, 5], axis=0)
    rows = np.vstack([centres + random.normal(0, 0.08, centres.shape), np.eye(40)[10:12]])
    found = kinds.find_kinds(described(rows), weights)
    assert [list(kind) for kind in found] == [[*range(10)], [*range(10, 16)], [*range(16, 21)]]
    assert kinds.mixedness(described(rows), weights) == 1
    assert kinds.mixedness(described(rows[:10]), weights) == 0
    assert kinds.find_kinds(described(rows[:10]), weights) == []


def generated(random, topic, noise):
    own = described(random.normal(size=(25, 8)) + 0.5)
    cue = dict(cues.cues_of(own))["v: centred"]
    errors = np.triu(random.normal(0, noise, cue.shape), 1)
    return blend.example(topic, own, expit(cue - 0.7) + errors + errors.T)


def test_a_blend_is_recovered_and_its_margins_cover_sets_that_it_never_saw():
    random = np.random.default_rng(0)
    examples = [generated(random, str(at % 6), 0.1) for at in range(18)]
    weights, clean = blend.fit_blend(examples), generated(random, "", 0)
    assert clean.predicted(weights) == pytest.approx(clean.truth, abs=0.04)
    _, below, above = blend.margins(blend.left_out(examples))
    assert np.mean([below, above]) == pytest.approx(0.205, abs=0.015)  # 2.05 standard deviations


def test_what_is_left_out_has_no_bearing_on_its_own_prediction():
    random = np.random.default_rng(0)
    first, *rest = [generated(random, str(at), 0.1) for at in range(4)]
    changed = first._replace(truth=1 - first.truth)
    before, after = (blend.left_out([each, *rest]) for each in (first, changed))
    assert np.array_equal(before[0][1], after[0][1])
    assert not np.allclose(before[1][1], after[1][1], atol=0.01)


def test_leaving_objects_out_of_the_norms_is_fitting_without_them():
    random = np.random.default_rng(0)
    words = ["ice cream", "boot", *"abcdefghijklmnopqrtuvwxyz"]
    own, targets = described(random.normal(size=(27, 9))), random.random((27, 3))
    ridge = norms.NormsRidge(Things([Item(w, w) for w in words], targets), own)
    expected = Ridge(norms._PENALTY, fit_intercept=False).fit(own.predictors([])[2:], targets[2:])
    assert ridge.coefficients(["Ice-cream", "boots", "yak"]) == pytest.approx(expected.coef_.T)


def test_weights_ship_for_every_choice_of_sources_and_survive_storing(tmp_path):
    choices = [names for count in (1, 2, 3) for names in itertools.combinations(SOURCES, count)]
    each = {names: load_weights(names) for names in choices}
    assert max(each, key=lambda names: each[names].accuracy) == tuple(SOURCES)
    save_weights(each, tmp_path / "weights.npz")
    for names, weights in each.items():
        again = load_weights(names, tmp_path / "weights.npz")
        for field in fields(weights):
            np.testing.assert_equal(getattr(again, field.name), getattr(weights, field.name))
