"""Spatial arrangements of a planted geometry, which each screen turns, moves and stretches."""

import json

import numpy as np
import pandas as pd
import pytest
from panels import FILES, SPACE, WORDS
from scipy.spatial.distance import pdist, squareform

import connote
from connote import ConnoteError, ConnoteWarning
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions

POINTS = np.random.default_rng(0).normal(size=(12, 2))
NAMES = np.array([*WORDS, "car", "bus", "fox", "x-ray", "end table", "toy"])
TRUTH = pd.DataFrame(squareform(pdist(POINTS)), NAMES, NAMES)
ALL = list(range(12))


def arranged(screens, noise=0.0, seed=0):
    """A row for each item placed, from each person's screens of some of the items."""
    random, rows = np.random.default_rng(seed), []
    for who, own in screens.items():
        for trial, shown in enumerate(own, 1):
            turned = POINTS[shown] @ np.linalg.qr(random.normal(size=(2, 2)))[0]
            places = turned / pdist(turned).max() + noise * random.normal(size=turned.shape)
            places = places * (random.uniform(200, 900) if not noise else 800) + 500
            rows += ([who, trial, n, *at] for n, at in zip(NAMES[shown], places, strict=True))
    return pd.DataFrame(rows, columns=["participant", "trial", "item", "x", "y"])


def read(on, **options):
    return load_judgments(on, ReadingOptions(**options))[0]


def assert_planted(test, raters, pairs=66):
    """Every distance of every person is the true one, in one unit."""
    true = np.array([TRUTH[test.ids[a]][test.ids[b]] for a, b in test.pairs])
    ratios = (-test.ratings / true[:, None])[np.isfinite(test.ratings)]
    assert test.ratings.shape == (pairs, raters)
    assert ratios == pytest.approx(ratios[0])
    assert np.nanmean(test.ratings**2) == pytest.approx(1)
    assert test.of_distances


ONCE = arranged({who: [ALL] for who in ("ann", "bo", "cy")}).drop(columns="trial")


def wide(name):
    table = ONCE.pivot(index="participant", columns="item")
    return table.set_axis([name(*column) for column in table.columns], axis=1).reset_index()


def free_sort(who, own, version=7):
    places = [{"src": r.item, "x": r.x, "y": r.y} for r in own.itertuples()]
    start = [place | {"x": i, "y": i * i} for i, place in enumerate(places)]
    sort = {"init_locations": start, "moves": places, "final_locations": places}
    sort = sort if version == 7 else {key: json.dumps(value) for key, value in sort.items()}
    trials = [
        {"trial_type": "html-keyboard-response", "stimulus": "<p>Welcome</p>", "response": " "},
        {"trial_type": "free-sort", **sort},
        {"trial_type": "survey-text", "response": {"age": "31"}},
    ]
    return [t | {"trial_index": i, "rt": 90.5 * i, "subject": who} for i, t in enumerate(trials)]


LAYOUTS = {
    "long": ONCE,
    "other names": ONCE.set_axis(["Subject", "Stimulus", "xPos", "yPos"], axis=1),
    "a row counter": ONCE.assign(trial=[*range(12)] * 3),
    "where they began": ONCE.set_axis(["subj", "word", "final_x", "final_y"], axis=1).assign(
        start_x=range(36), start_y=range(36)
    ),
    "pixels": ONCE.assign(x=ONCE["x"].astype(str) + "px"),
    "three dimensions": ONCE.assign(y=0.6 * ONCE["y"], z=0.8 * ONCE["y"]),
    "otter_x": wide(lambda axis, item: f"{item}_{axis}"),
    "X.otter": wide(lambda axis, item: f"{axis.upper()}.{item}"),
    "numbered": wide(lambda axis, item: f"Object{[*NAMES].index(item)}{axis.upper()}Final").assign(
        **{f"Object{i}": name for i, name in enumerate(NAMES)}
    ),
    "x1": wide(lambda axis, item: f"{axis}{[*NAMES].index(item)}").assign(
        **{f"item{i}": name for i, name in enumerate(NAMES)}
    ),
    "jsPsych 6": pd.DataFrame(
        [trial for who, own in ONCE.groupby("participant") for trial in free_sort(who, own, 6)]
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_planted_distances(tmp_path, name):
    LAYOUTS[name].to_csv(path := tmp_path / "a.csv", index=False)
    assert_planted(read(path), 3)
    assert connote.info(path)["layout"].startswith("arrangements")


def test_info_takes_bare_words_and_coordinates_for_vectors(tmp_path):
    (path := tmp_path / "map.csv").write_text("word,x,y\ncat,1,2\ndog,2,1.5\nowl,3,1\n")
    assert connote.info(path)["kind"] == "space"
    assert connote.info(path, kind="arrangements")["pairs"] == 3


def test_columns_may_be_stated():
    table = ONCE.assign(t=1).set_axis([*"abcde"], axis=1)
    assert_planted(read(table, columns="rater=a,item=b,x=c,y=d,trial=e"), 3)
    assert_planted(read(ONCE, kind="similarity"), 3)
    with pytest.raises(ConnoteError, match="item=COLUMN,x=COLUMN,y=COLUMN"):
        read(table, kind="arrangements")


@pytest.mark.parametrize("kind", [None, "arrangements"])
def test_a_folder_of_jspsych_files(tmp_path, kind):
    for who, own in ONCE.groupby("participant"):
        (tmp_path / f"{who}.json").write_text(json.dumps(free_sort(who, own)))
    (tmp_path / "0 left.json").write_text(json.dumps(free_sort("di", own)[:1]))
    (tmp_path / "idle.json").write_text(json.dumps([free_sort("ed", own)[1] | {"moves": []}]))
    with pytest.warns(ConnoteWarning, match="1 row in which nothing was moved|passed over 1 file"):
        assert_planted(read(tmp_path, kind=kind), 3)


def test_ratings_beside_coordinates_are_still_the_answers():
    clean = pd.read_csv(FILES / "clean.csv")
    assert not read(clean.assign(x=range(45), y=range(45))).of_distances
    rated = clean.assign(trial_type="html-slider-response", trial_index=0)
    both = pd.concat(
        [rated, LAYOUTS["jsPsych 6"].query("trial_index == 1").drop(columns="subject")]
    )
    with pytest.warns(ConnoteWarning, match="kind='arrangements'"):
        assert len(read(both).pairs) == 15
    (features,) = load_judgments(ONCE, ReadingOptions(), single_items=True)
    assert list(features.scales) == ["x", "y"]


def test_screens_and_people_are_scaled_by_the_pairs_that_they_share():
    chain = [ALL[i : i + 3] for i in range(10)]
    people = {"ann": [ALL, ALL[:4], ALL[5:]], "bo": chain, "cy": [ALL[:3], ALL[6:]]}
    assert_planted(read(arranged(people)), 3)


def test_multiple_arrangements_agree_with_rsatoolbox():
    rsatoolbox = pytest.importorskip("rsatoolbox")
    subsets = [np.argsort(TRUTH.iloc[i].to_numpy())[:5] for i in range(12)]
    table = arranged({"ann": [ALL, *map(np.sort, subsets)]}, noise=0.03)
    screens = [own.set_index("item").reindex(NAMES) for _, own in table.groupby("trial")]
    drawn = np.array([pdist(screen[["x", "y"]]) for screen in screens])
    rescaled = rsatoolbox.rdm.combine.rescale(rsatoolbox.rdm.RDMs(drawn / np.nanmax(drawn)))
    theirs = rescaled.mean(weights="rescalingWeights").dissimilarities[0]
    assert -read(table).mean == pytest.approx(theirs / np.sqrt(np.mean(theirs**2)), abs=0.05)


def test_a_category_is_a_screen_unless_it_is_ignored():
    table = ONCE.assign(category=[*"aaaaaabbbbbb"] * 3)
    with pytest.warns(ConnoteWarning, match="a screen of its own|2 sets that share no pair"):
        assert len(read(table).pairs) == 30
    assert_planted(read(table, columns="ignore=category"), 3)


def test_what_is_doubtful_is_said():
    twice = arranged({"ann": [ALL, ALL]})
    with pytest.raises(ConnoteError, match=r"line 14: otter is placed twice.*trial=COLUMN"):
        read(twice.drop(columns="trial"))
    with pytest.raises(ConnoteError, match="line 2: the coordinate 'left' is not a number"):
        read(ONCE.assign(x=["left", *ONCE["x"][1:]]))
    with pytest.warns(ConnoteWarning, match="1 row with an item that was not placed"):
        assert_planted(read(ONCE.assign(x=[-999, *ONCE["x"][1:]]), missing=[-999]), 3)
    with pytest.warns(ConnoteWarning, match="all at one place"):
        assert_planted(read(pd.concat([ONCE, ONCE[:12].assign(participant="di", x=0, y=0)])), 3)
    with pytest.warns(ConnoteWarning, match="1 row with a summary"):
        assert_planted(
            read(
                pd.concat(
                    [rows := LAYOUTS["otter_x"], rows[:1].assign(participant="Total", bat_x=0)]
                )
            ),
            3,
        )
    with pytest.warns(ConnoteWarning, match="left out 'bat_x'"):
        assert len(read(rows.drop(columns="bat_y")).ids) == 11
    with pytest.warns(ConnoteWarning, match="each row as one person's"):
        assert_planted(read(LAYOUTS["otter_x"].drop(columns="participant")), 3)


def test_they_are_scored_as_their_distances_would_be():
    table = arranged({f"s{i}": [ALL[:6]] for i in range(6)}, noise=0.1)
    rows = [
        (who, WORDS[a], WORDS[b], -distance / np.sqrt(np.mean(own**2)))
        for who, own in ((w, pdist(t[["x", "y"]])) for w, t in table.groupby("participant"))
        for a, b, distance in zip(*np.triu_indices(6, 1), own, strict=True)
    ]
    ratings = pd.DataFrame(rows, columns=["participant", "word1", "word2", "rating"])
    for call in (lambda on: connote.evaluate(SPACE, on), connote.raters):
        pd.testing.assert_frame_equal(call(table), call(ratings))
    assert 0.8 < connote.evaluate(SPACE, table)["ceiling"][0] < 1


def test_scaling_people_to_one_another_makes_no_agreement():
    random = np.random.default_rng(0)
    table = arranged({f"s{i}": [random.permutation(12)[:9]] for i in range(60)})
    table[["x", "y"]] = random.random((len(table), 2))
    assert abs(connote.raters(table)["agreement"].mean()) < 0.06
