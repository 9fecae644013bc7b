"""What `propose` returns serves as `features`, however it is passed on."""

import numpy as np
import pandas as pd
import pytest
from worlds import space_of, unit

import connote
from connote import ConnoteError, ConnoteWarning, Feature
from connote.judgments.features import read_features

RATED = ["-ish", "o'clock", "1,000", "a|b", "w4", "w5", "w6", "café", "[x]", "w9"]
WORDS = [*RATED, "new1", "new2"]
VECTORS = unit(np.random.default_rng(0).normal(size=(12, 9)))
SPACE = space_of([VECTORS], WORDS)
RATINGS = pd.DataFrame({"word": RATED, "size": range(10), "speed": [5, 3, 4, 0, 1, 2, 9, 6, 7, 8]})
EXPECTED = [
    Feature("size", (), (), RATED[:3], ["w9", "[x]", "café"]),
    Feature("speed", (), (), RATED[3:6], ["w6", "w9", "[x]"]),
]


@pytest.fixture(scope="module")
def proposed():
    return connote.propose(SPACE, RATINGS)


def test_the_table_serves_as_features(proposed):
    arrays = proposed.assign(low_objects=proposed["low_objects"].map(np.array))
    tuples = proposed.assign(low_objects=proposed["low_objects"].map(tuple))
    for given in (proposed, arrays, tuples, proposed.set_index("feature")):
        assert read_features(given) == EXPECTED
    assert read_features(proposed.to_dict("records")) == EXPECTED
    assert not connote.check_features(SPACE, proposed)["missing"].any()
    ratings = connote.project(SPACE, ["new1", "new2"], features=proposed)
    axis = unit(VECTORS[7:10].mean(axis=0) - VECTORS[:3].mean(axis=0))
    assert ratings["rating"][::2].tolist() == pytest.approx(VECTORS[10:] @ axis, abs=1e-6)


@pytest.mark.parametrize("name", ["own.csv", "own.toml", "own.json"])
def test_the_output_serves_as_features(tmp_path, name):
    connote.propose(SPACE, RATINGS, tmp_path / name)
    assert read_features(tmp_path / name) == EXPECTED


def test_a_word_that_looks_like_a_formula_comes_back(tmp_path):
    connote.propose(SPACE, RATINGS.drop([2, 3])[["word", "size"]], tmp_path / "own.csv")
    assert "'-ish;" in (tmp_path / "own.csv").read_text("utf-8")
    assert read_features(tmp_path / "own.csv")[0].low_objects == ("-ish", "o'clock", "w4")


def test_the_table_may_be_saved_by_pandas(proposed, tmp_path):
    proposed.to_csv(tmp_path / "numbered.csv")
    proposed.to_csv(tmp_path / "plain.tsv", sep="\t", index=False)
    proposed.to_json(tmp_path / "rows.json", orient="records")
    for path in tmp_path.iterdir():
        assert read_features(path) == EXPECTED, path.name
    assert read_features(pd.read_csv(tmp_path / "plain.tsv", sep="\t")) == EXPECTED


@pytest.mark.parametrize(("text", "message"), [("[{", "not valid JSON"), ("{}", "list of rows")])
def test_other_json_is_refused(tmp_path, text, message):
    (tmp_path / "own.json").write_text(text)
    with pytest.raises(ConnoteError, match=f"own.json.*{message}"):
        read_features(tmp_path / "own.json")


def test_a_feature_that_two_tests_rate_is_named_after_each(tmp_path):
    for name in "ab":
        RATINGS[["word", "size"]].to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.warns(ConnoteWarning, match="Several tests rate size"):
        table = connote.propose(SPACE, [tmp_path / "a.csv", tmp_path / "b.csv"])
    assert [feature.name for feature in read_features(table)] == ["size (a)", "size (b)"]


def test_rated_words_may_be_among_the_items(proposed):
    with pytest.warns(ConnoteWarning, match="each is rated on the axis of the other endpoints"):
        table = connote.project(SPACE, WORDS, features=proposed)
    assert len(table) == 2 * len(WORDS)
    for item, rating in enumerate(table.query("feature == 'size'")["rating"]):
        low, high = ([i for i in end if i != item] for end in ([0, 1, 2], [7, 8, 9]))
        axis = unit(VECTORS[high].mean(axis=0) - VECTORS[low].mean(axis=0))
        assert rating == pytest.approx(VECTORS[item] @ axis, abs=1e-6)


def test_an_item_that_is_alone_at_its_end_is_not_rated():
    size = Feature("size", (), (), ["w4"], ["w5", "w6"])
    with pytest.warns(ConnoteWarning, match="no other word marks that end.*w4"):
        table = connote.project(SPACE, ["w4", "new1"], features=size)
    assert table["item"].tolist() == ["new1"]
