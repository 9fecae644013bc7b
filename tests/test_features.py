import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from worlds import space_of, unit

import connote
from connote import ConnoteError, ConnoteWarning, Feature
from connote.judgments.features import built_in_items, read_features

ITEMS = [f"item{i}" for i in range(16)]
SIZE = Feature("size", ["small", "tiny"], ["big", "huge"], "ant, bee, fly", "ox, elk, yak")
WORDS = [*ITEMS, *SIZE.low_objects, *SIZE.high_objects, "small", "tiny", "big", "huge"]


@pytest.fixture
def world():
    """The first dimension is size."""
    random = np.random.default_rng(0)
    sizes = np.array([*random.normal(size=16), -2, -2, -2, 2, 2, 2, -2, -2, 2, 2])
    runs = 0.4 * random.normal(size=(3, len(WORDS), 8)) + np.eye(8)[1]
    runs[:, :, 0] += sizes
    ratings = sizes[:16, None] + 0.5 * random.normal(size=(16, 5))
    wide = pd.DataFrame(ratings, pd.Index(ITEMS, name="word"), [f"subj{i}" for i in range(5)])
    return space_of(runs, WORDS), wide


def by_hand(run, items, low, high):
    axis = np.mean([unit(run[b]) - unit(run[a]) for a, b in product(low, high)], axis=0)
    return np.array([unit(run[item]) @ axis / np.linalg.norm(axis) for item in items])


def long_table(wide):
    long = wide.reset_index().melt("word", var_name="participant", value_name="rating")
    return long.assign(feature="size")


@pytest.mark.parametrize("method", ["contextual", "adjective"])
def test_projection_by_hand(world, method):
    space, wide = world
    each = [by_hand(run, ITEMS, *SIZE.ends(method)) for run in space.runs]
    table = connote.project(space, ITEMS, features=SIZE, method=method)
    assert list(table) == ["item", "feature", "rating"]
    assert table["rating"].tolist() == pytest.approx(np.mean(each, axis=0))
    row = connote.evaluate(space, long_table(wide), features=SIZE, method=method).iloc[0]
    assert (row["feature"], row["method"], row["n"]) == ("size", method, 16)
    assert row["value"] == pytest.approx(
        np.mean([stats.pearsonr(r, wide.mean(axis=1))[0] for r in each])
    )


def test_the_papers_features_and_their_errata():
    sets = {name: {f.name: f for f in read_features(name)} for name in ("nature", "transportation")}
    printed = {f.name: f for f in read_features("nature:printed")}
    for name, features in sets.items():
        assert (len(features), len(built_in_items(name))) == (12, 10)
        for feature, method in product(features.values(), ("contextual", "adjective")):
            assert feature.definition
            assert [len(end) for end in feature.ends(method)] == [3, 3]
            assert not {*sum(feature.ends(method), ())} & {*built_in_items(name)}
        assert "dangerous" in features["dangerousness"].high_adjectives
    assert "dangerous" in printed["dangerousness"].low_adjectives
    assert "shark" in sets["nature"]["domesticity"].low_objects
    assert "shark" in printed["domesticity"].high_objects
    assert printed["furriness"].high_adjectives == printed["speed"].high_adjectives
    assert "furry" in sets["nature"]["furriness"].high_adjectives


def test_an_item_is_never_its_own_endpoint(world):
    space, wide = world
    with pytest.warns(ConnoteWarning, match="among the items: ox"):
        table = connote.project(space, ["item0", "ox"], features=SIZE)
    each = [by_hand(run, ["item0", "ox"], SIZE.low_objects, ["elk", "yak"]) for run in space.runs]
    assert table["rating"].tolist() == pytest.approx(np.mean(each, axis=0))
    with pytest.warns(ConnoteWarning, match="which are endpoints: OX"):
        row = connote.evaluate(space, long_table(wide.rename({"item3": "OX"})), features=SIZE).iloc[
            0
        ]
    assert (row["n"], row["left_out"], row["missing"]) == (15, 1, ["OX"])


def test_missing_endpoints_are_reported(world):
    space, _ = world
    partly = Feature("size", low_objects="ant, gnat", high_objects="ox")
    bare = Feature("speed", low_objects="snail", high_objects="ox")
    with pytest.warns(ConnoteWarning) as notes:
        table = connote.project(space, ITEMS, features=[partly, bare])
    assert "gnat, snail" in str(notes[0].message)
    assert "no contextual projection for speed" in str(notes[1].message)
    assert set(table["feature"]) == {"size"}
    with pytest.warns(ConnoteWarning), pytest.raises(ConnoteError, match="no feature has usable"):
        connote.project(space, ITEMS, features=bare)


def test_the_check_finds_endpoints_that_disagree(world):
    muddled = Feature("muddled", "big, huge", "small, tiny", "ant, bee, yak", "ox, elk, fly")
    turned = Feature("turned", "big, huge", "small, tiny", SIZE.low_objects, SIZE.high_objects)
    table = connote.check_features(world[0], [SIZE, muddled, turned]).set_index(
        ["feature", "method"]
    )
    assert table["endpoints"]["size"].tolist() == ["agree", "agree"]
    assert table["endpoints"]["muddled", "contextual"] == "disagree"
    assert (
        table["methods_cosine"]["size"].min() > 0.8 > -0.8 > table["methods_cosine"]["turned"].max()
    )


def test_proposed_endpoints_never_see_the_item(world, tmp_path):
    space, wide = world
    means, scores = wide.mean(axis=1), []
    for run in space.runs:
        held = []
        for item in ITEMS:
            others = means.drop(item).sort_values().index
            places = by_hand(run, [item, *others], others[:3], others[-3:])
            held.append(places[0] - places[1:].mean())
        scores.append(stats.pearsonr(held, means)[0])
    table = connote.evaluate(
        space, long_table(wide), method="proposed", interval="items", permutations=99
    )
    assert table["value"][0] == pytest.approx(np.mean(scores))
    assert 0 < table["low"][0] < table["value"][0]
    assert table["p"][0] == 0.01
    connote.propose(space, long_table(wide), tmp_path / "own.csv")
    assert read_features(tmp_path / "own.csv")[0].high_objects == tuple(means.nlargest(3).index)


def test_proposed_endpoints_find_nothing_in_noise():
    random, scores = np.random.default_rng(0), []
    for _ in range(80):
        table = pd.DataFrame({"word": ITEMS, "size": random.normal(size=16)})
        space = space_of([random.normal(size=(16, 50)) + 1], ITEMS)
        scores.append(connote.evaluate(space, table, method="proposed")["value"][0])
    assert abs(np.mean(scores)) < 0.1


def test_every_layout_of_ratings_gives_one_result(world, tmp_path):
    space, wide = world
    for folder in ("features", "people"):
        (tmp_path / folder).mkdir()
    wide.to_csv(tmp_path / "size.csv")
    wide.to_csv(tmp_path / "features" / "animals_size.csv", sep=";", decimal=",")
    (-wide).to_csv(tmp_path / "features" / "animals_smallness.csv")
    for person in wide:
        wide[person].rename("size").to_csv(tmp_path / "people" / f"{person}.csv")
    by_person = long_table(wide).drop(columns="feature").rename(columns={"rating": "size"})
    features = [SIZE, Feature("smallness", (), (), SIZE.high_objects, SIZE.low_objects)]
    expected = connote.evaluate(space, long_table(wide), features=SIZE).iloc[0]
    for source in (*(tmp_path / n for n in ("size.csv", "features", "people")), by_person):
        for row in connote.evaluate(space, source, features=features)[::2].itertuples():
            assert (row.value, row.reliability) == pytest.approx(
                (expected.value, expected.reliability)
            )


def test_features_from_files(tmp_path):
    (tmp_path / "f.toml").write_text(
        '[size]\nlow_adjectives = ["small", "tiny"]\nhigh_adjectives = "big, huge"\n'
        'low_objects = ["ant", "bee", "fly"]\nhigh_objects = ["ox", "elk", "yak"]\n'
    )
    (tmp_path / "f.csv").write_text(
        "Feature,Low-End Adjectives,High-End Adjectives,low objects,high_objects\n"
        'size,small; tiny,"{big, huge}",ant;bee;fly,ox | elk | yak\n'
    )
    assert read_features(tmp_path / "f.toml") == read_features(tmp_path / "f.csv") == [SIZE]
    for text, message in {
        '[size]\nlow_object = ["a"]': r"\[size\]: Unknown field.*low_objects",
        '[size]\nlow_objects = ["a"]': "one end only",
        '[size]\nlow_objects = ["a"]\nhigh_objects = ["A"]': "a at both ends",
    }.items():
        (tmp_path / "f.toml").write_text(text)
        with pytest.raises(ConnoteError, match=message):
            read_features(tmp_path / "f.toml")
    with pytest.raises(ConnoteError, match="Did you mean 'nature'"):
        read_features("natur")


def test_too_few_items_or_constant_ratings_are_explained(world):
    space, wide = world
    for table in (long_table(wide[:2]), pd.DataFrame({"word": ITEMS, "size": 3})):
        with pytest.warns(ConnoteWarning, match="3 items whose ratings vary"):
            assert connote.evaluate(space, table, features=SIZE)["value"].isna().all()
    with pytest.warns(ConnoteWarning, match="8 for proposed endpoints"):
        connote.evaluate(space, long_table(wide[:6]), method="proposed")
    with pytest.raises(ConnoteError, match="no feature is defined for the ratings of colour"):
        connote.evaluate(space, long_table(wide).assign(feature="colour"), features=SIZE)


def test_the_command(world, command, tmp_path):
    connote.convert(world[0], tmp_path / "a.space")
    (tmp_path / "f.csv").write_text("feature,low,high\nsize,small,big\n")
    rows = json.loads(
        command("project", "a.space", "ox", "ant", "--features", "f.csv", "--json").stdout
    )
    assert [list(row) for row in rows] == [["item", "feature", "rating"]] * 2
    assert rows[0]["rating"] > 0 > rows[1]["rating"]


def test_grand_et_als_files(data):
    assert {f.name: f for f in read_features("grand2022")}["size"].high_adjectives == (
        "large",
        "big",
        "huge",
    )
    listed = connote.raters("grand2022:animals")
    assert listed["feature"].nunique() == 8
    size = pd.read_csv(data / "grand2022" / "animals_size.csv", index_col=0)
    first = listed.query("feature == 'size'").iloc[0]
    assert first["agreement"] == pytest.approx(size.iloc[:, 0].corr(size.iloc[:, 1:].mean(axis=1)))


@pytest.mark.filterwarnings("ignore:.*(left out the ratings|passed over|took)")
def test_other_columns_never_take_the_ratings_place(world):
    space, wide = world
    means = pd.DataFrame({"word": ITEMS, "size": wide.mean(axis=1).to_numpy()})
    expected = connote.evaluate(space, means, features=SIZE)["value"][0]
    for extra in ({"human": range(16)}, {"category": "a"}, {"id": [f"i{k}" for k in range(16)]}):
        assert connote.evaluate(space, means.assign(**extra), features=SIZE)["value"][0] == expected
    timed = connote.evaluate(space, means.rename(columns={"size": "duration"}), method="proposed")
    assert timed["feature"][0] == "duration"


def test_tied_ratings_never_put_a_word_at_both_ends(world):
    table = pd.DataFrame({"word": ITEMS[:8], "size": [1, 1, 1, 1, 1, 1, 5, 5]})
    with pytest.warns(ConnoteWarning, match="ratings tie"):
        row = connote.propose(world[0], table).iloc[0]
    assert len({*row["low_objects"], *row["high_objects"]}) == 6
