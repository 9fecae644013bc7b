import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

import connote
from connote import ConnoteError, ConnoteWarning, Space
from connote.stats.correlations import pearson, spearman

WORDS = ["otter", "eel", "heron", "owl", "sea", "lion"]
VECTORS = np.random.default_rng(0).normal(size=(6, 5)).astype("f4")
SPACE = Space(WORDS, VECTORS, name="all")


def write_pairs(path, words):
    pairs = list(itertools.combinations(words, 2))
    values = np.random.default_rng(1).integers(1, 8, len(pairs))
    table = pd.DataFrame(pairs, columns=["word1", "word2"]).assign(score=values)
    table.to_csv(path, index=False)
    return table


def by_hand(space, table, correlate=stats.pearsonr):
    cosines = [space.similarity(a, b) for a, b in zip(table["word1"], table["word2"], strict=True)]
    return correlate(cosines, table["score"])[0]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-3, 3)), min_size=3, max_size=30))
def test_correlations_agree_with_scipy(points):
    x, y = np.array(points, float).T
    if np.ptp(x) and np.ptp(y):
        assert pearson(x, y) == pytest.approx(stats.pearsonr(x, y)[0], abs=1e-12)
        assert spearman(x, y) == pytest.approx(stats.spearmanr(x, y)[0], abs=1e-12)
    else:
        assert np.isnan([pearson(x, y), spearman(x, y)]).all()


def test_each_run_is_scored_and_the_interval_is_students(trained, ratings_file):
    table = pd.read_csv(ratings_file).rename(columns={"similarity": "score"})
    result = connote.evaluate(trained.path, ratings_file).set_index("metric")
    for metric, correlate in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        scores = [by_hand(run, table, correlate) for run in trained.runs]
        bounds = np.minimum(stats.ttest_1samp(scores, 0).confidence_interval(), 1)
        row = result.loc[metric]
        assert [row.value, row.low, row.high] == pytest.approx([np.mean(scores), *bounds])
        assert (row.interval, row.n, row.missing, row.runs) == ("seeds", 15, [], 3)


def test_what_is_left_out_is_said(tmp_path):
    (tmp_path / "p.csv").write_text("Otter,eel,3\nzzyx,eel,1\nzzyx,otter,2\n")
    with pytest.warns(ConnoteWarning) as caught:
        row = connote.evaluate(SPACE, tmp_path / "p.csv").iloc[0]
    assert (row.n, row.left_out, row.missing, row.interval) == (1, 2, ["zzyx"], "none")
    assert np.isnan(row.value)
    assert "left out 2 of 3 pairs, for 1 word not in all: zzyx" in str(caught[0].message)
    assert "needs 3 pairs" in str(caught[1].message)


def test_spaces_are_compared_on_the_items_they_share(tmp_path):
    table = write_pairs(tmp_path / "p.csv", WORDS)
    less = Space(WORDS[1:], VECTORS[1:] ** 3, name="less")
    with pytest.warns(ConnoteWarning, match="scored on the items they share"):
        result = connote.evaluate([SPACE, less], tmp_path / "p.csv").query("metric == 'pearson'")
    shared = table[table["word1"] != "otter"]
    assert result["value"].tolist() == pytest.approx(
        [by_hand(SPACE, shared), by_hand(less, shared)]
    )
    assert result["own_value"].tolist() == pytest.approx(
        [by_hand(SPACE, table), by_hand(less, shared)]
    )
    assert (result["n"].tolist(), result["own_n"].tolist()) == ([10, 10], [15, 10])


def test_spaces_of_one_name_stay_apart(tmp_path):
    write_pairs(tmp_path / "p.csv", WORDS)
    result = connote.evaluate([SPACE, Space(WORDS, VECTORS**3, name="all")], tmp_path / "p.csv")
    assert result["space"].nunique() == 2


def test_items_map_ids_to_words(tmp_path):
    table = write_pairs(tmp_path / "p.csv", ["s1", "s2", "s3", "s4", "s5"])
    items = {"s1": "otter", "s2": "eel", "s3": "heron", "s4": "owl", "s5": "Owl", "s9": "sea"}
    with pytest.warns(ConnoteWarning) as caught:
        row = connote.evaluate(SPACE, tmp_path / "p.csv", items=items).iloc[0]
    assert "not in p: s9" in str(caught[0].message)
    assert "s4 and s5 (owl)" in str(caught[1].message)
    assert (row.n, row.left_out) == (9, 1)
    assert row.value == pytest.approx(by_hand(SPACE, table[:-1].replace(items)))


def test_nothing_to_score_and_constant_ratings(tmp_path):
    write_pairs(tmp_path / "p.csv", ["aap", "noot", "mies"])
    with pytest.warns(ConnoteWarning), pytest.raises(ConnoteError, match="nothing can be scored"):
        connote.evaluate(SPACE, tmp_path / "p.csv")
    write_pairs(tmp_path / "p.csv", WORDS).assign(score=0.1).to_csv(tmp_path / "p.csv")
    with pytest.warns(ConnoteWarning, match="all the same"):
        assert connote.evaluate(SPACE, tmp_path / "p.csv")["value"].isna().all()


def test_similarity_keeps_the_stimulis_order(tmp_path):
    items = {"=1+1": "owl", "b": "zzyx", "c": "Otter"}
    with pytest.warns(ConnoteWarning, match="empty: zzyx"):
        matrix = connote.similarity(SPACE, items, output=tmp_path / "m.csv")
    assert matrix.index.tolist() == matrix.columns.tolist() == list(items)
    assert matrix.loc["=1+1", "c"] == pytest.approx(SPACE.similarity("owl", "otter"))
    assert matrix["b"].isna().all()
    lines = (tmp_path / "m.csv").read_text().splitlines()
    assert lines[0] == "item,'=1+1,b,c"
    assert lines[1].startswith("'=1+1,")


def test_long_similarity_has_every_run(trained):
    table = connote.similarity(trained, ["otter", "car", "owl"], long=True)
    expected = [trained.runs[r].similarity(a, b) for a, b, r, _ in table.itertuples(index=False)]
    assert len(table) == 9
    assert table["similarity"].tolist() == pytest.approx(expected)


def test_a_missing_phrase_can_be_the_mean_of_its_words():
    with pytest.warns(ConnoteWarning, match="mean of their words for sea lion"):
        matrix = connote.similarity(SPACE, ["sea lion", "eel"], compose=True)
    mean = sum(v / np.linalg.norm(v) for v in VECTORS[4:])
    assert matrix.iloc[0, 1] == pytest.approx(1 - cdist([mean], VECTORS[1:2], "cosine")[0, 0], 1e-5)


def test_data_frames_serve_as_files(tmp_path):
    table = write_pairs(tmp_path / "p.csv", WORDS)
    assert connote.evaluate(SPACE, table)["value"][0] == pytest.approx(by_hand(SPACE, table))
    matrix = connote.similarity(SPACE, pd.DataFrame({"word": WORDS}))
    assert connote.evaluate(SPACE, matrix)["value"].tolist() == pytest.approx([1, 1])


def test_distances_taken_for_similarities_are_noticed():
    distances = (1 - connote.similarity(SPACE, WORDS)) * np.tri(6)
    with pytest.warns(ConnoteWarning, match="`distance=True`"):
        connote.evaluate(SPACE, distances)
    assert connote.evaluate(SPACE, distances, distance=True)["value"][0] == pytest.approx(1)


def test_an_input_is_never_the_output(tmp_path):
    write_pairs(path := tmp_path / "p.csv", WORDS)
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.evaluate(SPACE, path, output=path, force=True)
    assert path.read_text().startswith("word1")


def test_dataframes_are_numbered(trained, ratings_file):
    table = pd.read_csv(ratings_file)
    assert connote.evaluate(trained, table)["test"].unique().tolist() == ["table"]
    tests = connote.evaluate(trained, [table, table])["test"]
    assert tests.unique().tolist() == ["table 1", "table 2"]


def test_options_may_be_numpy_numbers_generators_or_none(trained, ratings_file):
    plain = connote.evaluate(trained, ratings_file, permutations=20, seed=3, interval="pairs")
    loose = connote.evaluate(
        iter([trained]),
        (path for path in [ratings_file]),
        permutations=np.int64(20),
        seed=np.uint8(3),
        interval=np.str_("pairs"),
        scale=np.array([0, 9]),
        method=None,
        where=None,
    )
    pd.testing.assert_frame_equal(loose, plain)
    with pytest.raises(ConnoteError, match="`draws` must be a whole number of at least 100"):
        connote.evaluate(trained, ratings_file, draws=50)
    with pytest.raises(TypeError, match="solver"):
        connote.compare(trained, ratings_file, solver="least-squares")
