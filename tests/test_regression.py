import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from worlds import cosines, pair_table, space_of, unit

import connote
from connote import ConnoteError, ConnoteWarning, Feature
from connote.compute.workers import workers
from connote.evaluation.tasks.regression.fitter import Fitter
from connote.stats.resampling import Sample

COUNT, DIMS = 12, 7
PAIRS = np.transpose(np.triu_indices(COUNT, 1))
FEATURES = [Feature(f"f{i}", (), (), [f"low{i}"], [f"high{i}"]) for i in range(4)]


def world(seed=0):
    """People attend to the first two features, and the items vary in five more dimensions."""
    random = np.random.default_rng(seed)
    items = unit(random.normal(size=(COUNT + 3, DIMS))).astype(np.float32)
    words = [f"w{i}" for i in range(COUNT + 3)] + [
        f"{e}{i}" for e in ("low", "high") for i in range(4)
    ]
    space = space_of([[*items, *-np.eye(DIMS)[:4], *np.eye(DIMS)[:4]]], words)
    gaps = np.abs(unit(items)[PAIRS[:, 0]] - unit(items)[PAIRS[:, 1]])
    return space, gaps, 5 - gaps[:, :2] @ [3, 1] + 0.2 * random.normal(size=len(PAIRS))


def fit(x, y, penalty):
    """A function that predicts: least squares, or SciPy's NNLS with the ridge as extra rows."""
    middle, spread = x.mean(axis=0), x.std(axis=0)
    z = (middle - x) / spread
    if penalty is None:
        weights = np.linalg.lstsq(z, y - y.mean(), rcond=None)[0]
    else:
        ridge = np.sqrt(penalty * len(y)) * np.eye(x.shape[1])
        weights = optimize.nnls(np.vstack([z, ridge]), np.append(y - y.mean(), 0 * middle))[0]
    return lambda new: y.mean() + (middle - new) / spread @ weights


def one_out(x, y, penalty, pairs=PAIRS):
    predicted = np.zeros(len(y))
    for item in np.unique(pairs):
        held = (pairs == item).any(axis=1)
        predicted[held] += fit(x[~held], y[~held], penalty)(x[held]) / 2
    return predicted


def test_the_model_and_its_controls_by_hand():
    space, gaps, y = world()
    x, penalty = gaps[:, :4], 4 / COUNT
    apart = [~np.isin(PAIRS, pair).any(axis=1) for pair in PAIRS]
    expected = {
        "regression": one_out(x, y, penalty),
        "cosine": cosines(space.vectors[:COUNT]),
        "least squares": one_out(x, y, None),
        "both items left out": [
            fit(x[rest], y[rest], penalty)(x[i]) for i, rest in enumerate(apart)
        ],
        "raw dimensions": one_out(gaps, y, DIMS / COUNT),
        "projected cosine": cosines(space.vectors[:COUNT, :4]),
        "intercept alone": one_out(x[:, :0], y, None),
    }
    fitted = connote.regress(space, pair_table(y[:, None], COUNT), features=FEATURES)
    r = fitted.scores.query("metric == 'pearson'").set_index("method")["value"]
    for method, predictions in expected.items():
        assert r[method] == pytest.approx(stats.pearsonr(predictions, y)[0], abs=1e-6), method
    assert r["intercept alone"] < 0 < r["random endpoints"] < r["regression"]
    assert fitted.weights["weight"].idxmax() == 0
    new = unit(space.vectors[COUNT : COUNT + 3])[:, :4]
    predicted = fit(x, y, penalty)(np.abs(new[[0, 0, 1]] - new[[1, 2, 2]]))
    assert fitted.predict(["w12", "w13", "w14"])["similarity"].tolist() == pytest.approx(predicted)
    paper = connote.regress(
        space, pair_table(y[:, None], COUNT), features=FEATURES, solver="least-squares"
    )
    assert paper.scores["value"][0] == pytest.approx(r["least squares"])
    assert paper.weights["slope"].tolist() == pytest.approx([3, 1, 0, 0], abs=0.3)


def test_copies_of_an_item_share_a_fold():
    space, gaps, y = world()
    sample = Sample(PAIRS, y[:, None], np.arange(COUNT))
    draws = next(sample.bootstrap("items", 5, 0, 5))
    with workers(2) as pool:
        places = unit(space.vectors)[None, :COUNT, :4]
        held_out = Fitter(sample, "nonnegative", 0.3, pool).predict(places, draws)
    for weights, predictions in zip(draws.weights, held_out[:, 0], strict=True):
        rows = np.repeat(np.arange(len(y)), weights.astype(int))
        expected = one_out(gaps[rows, :4], y[rows], 0.3, PAIRS[rows])
        assert predictions[rows] == pytest.approx(expected, abs=1e-6)


def test_two_items_with_one_word_share_a_fold():
    space, gaps, y = world()
    table = pair_table(y[:, None], COUNT)
    twin = table.query("word1 == 'w0'").assign(word1="twin")
    with pytest.warns(ConnoteWarning, match="same word"):
        fitted = connote.regress(
            space, pd.concat([table, twin]), features=FEATURES, items={"twin": "w0"}
        )
    rows = [*range(len(y)), *twin.index]
    expected = stats.pearsonr(one_out(gaps[rows, :4], y[rows], 4 / COUNT, PAIRS[rows]), y[rows])[0]
    assert fitted.scores["value"][0] == pytest.approx(expected, abs=1e-6)


def test_ratings_of_other_items_show_no_skill():
    rows = [
        connote.regress(
            world(seed)[0],
            pair_table(world(seed + 500)[2][:, None], COUNT),
            features=FEATURES,
            permutations=39,
        ).scores.iloc[0]
        for seed in range(100)
    ]
    assert np.mean([row["value"] for row in rows]) < 0
    assert 0.4 < np.mean([row["p"] for row in rows]) < 0.6
    assert np.mean([row["p"] <= 0.05 for row in rows]) < 0.11


def test_too_few_items_are_refused():
    with pytest.raises(ConnoteError, match="regression needs 5 items"):
        connote.regress(world()[0], pair_table(np.arange(6.0)[:, None], 4), features=FEATURES)
    with pytest.raises(ConnoteError, match="whose ratings vary"):
        connote.regress(world()[0], pair_table(np.ones((66, 1)), COUNT), features=FEATURES)


def test_a_fold_with_nothing_to_train_on_has_no_score():
    table = pair_table(world()[2][:, None], COUNT).query("word1 in ('w0', 'w1')")
    with pytest.warns(ConnoteWarning, match="no pair to train on"):
        scores = connote.regress(world()[0], table, features=FEATURES).scores
    assert set(scores["method"][scores["value"].isna()]) == {"both items left out"}
