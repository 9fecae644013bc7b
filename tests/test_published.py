"""The named data sets with layouts of their own, against tidy copies that were made apart."""

import hashlib
import warnings

import numpy as np
import pandas as pd
import pytest

import connote
from connote import ConnoteError, ConnoteWarning
from connote.judgments import datasets
from connote.judgments.datasets import named
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import as_stimuli
from connote.judgments.words import like_words


def load(name, **options):
    return load_judgments(name, ReadingOptions(**options))


def means(test):
    pairs = (frozenset(test.ids[i] for i in pair) for pair in test.pairs)
    return dict(zip(pairs, test.mean, strict=True))


@pytest.mark.parametrize(
    ("family", "tests", "pairs"),
    [("richie-bhatia2021", 8, 2418), ("things", 1, 1128), ("kim2019", 5, 2175)],
)
def test_every_pair_is_that_of_the_tidy_copy(data, family, tests, pairs):
    tidy, loaded = pd.read_csv(data / family / "pairs.csv"), load(family)
    assert (len(loaded), sum(len(test.pairs) for test in loaded)) == (tests, pairs)
    for test in loaded:
        rows = tidy[tidy.category.str.endswith(test.name.partition(":")[2])]
        expected = {frozenset((row.a, row.b)): row.similarity for row in rows.itertuples()}
        assert means(test) == pytest.approx(expected, abs=1e-5)


def test_verbs_that_lay_closer_are_more_alike(data):
    tests = load("spa-verb")
    assert len(tests) == 10
    for test in tests:
        lines = (data / "spa-verb" / f"class{test.name[9:]}.txt").read_text().splitlines()[1:]
        expected = {frozenset((a, b)): -float(far) for a, b, far in map(str.split, lines)}
        assert means(test) == pytest.approx(expected)
    assert {item.pos for item in as_stimuli("spa-verb:1")} == {"verb"}


@pytest.mark.usefixtures("data")
def test_sorts_are_kept_for_each_person_and_the_animals_are_listed_once():
    (habitat,) = load("kim2019:habitat")
    assert habitat.sizes() == {"items": 30, "pairs": 435, "raters": 20}
    assert set(habitat.ratings.ravel()) == {0, 1}
    words = {item.id: item.word for item in as_stimuli("kim2019")}
    assert (len(words), words["killerwhale"]) == (30, "killer whale")


def test_an_object_keeps_its_sense(data):
    objects = {item.id: item for item in as_stimuli("things")}
    assert (objects["file1"].word, objects["file1"].sense) == ("file", "file.n.04")
    assert objects["file1"].definition.startswith("a steel hand tool")
    # The dimensions fitted to other trials say that people saw the tool, and not the folder.
    (test,) = load("things")
    keys = pd.read_csv(data / "things" / "things_concepts.tsv", sep="\t").uniqueID
    fitted = dict(
        zip(keys, np.loadtxt(data / "things/spose_embedding_66d_sorted.txt"), strict=True)
    )
    others, rated = [key for key in test.ids if key != "file1"], means(test)
    people = [rated[frozenset(("file1", key))] for key in others]
    tool, folder = (
        np.corrcoef([fitted[file] @ fitted[key] for key in others], people)[0, 1]
        for file in ("file1", "file2")
    )
    assert tool > 0.85 > folder


def test_the_odd_one_is_last_in_things_trials(data):
    """The dimensions that were fitted to such choices agree with two in three of them."""
    keys = pd.read_csv(data / "things" / "things_concepts.tsv", sep="\t").uniqueID
    fitted = np.loadtxt(data / "things/spose_embedding_66d_sorted.txt")
    unit = fitted / np.linalg.norm(fitted, axis=1, keepdims=True)
    a, b, odd = unit[np.loadtxt(data / "things/2171trials_humans.txt", int).T]
    agreed = (a * b).sum(1) > np.maximum((a * odd).sum(1), (b * odd).sum(1))
    (test,) = load("things:triplets")
    items = {key: key for key in test.ids}  # so that each sense has its own vector
    scores = connote.evaluate(connote.Space(keys, fitted), "things-triplets", items=items)
    assert scores.value[scores.metric == "accuracy"].item() == pytest.approx(agreed.mean())
    assert agreed.mean() > 0.6
    assert test.labels[test.ids.index("bat1")] == "bat"


def test_binders_features_are_the_workbooks_with_their_gaps(data):
    import openpyxl

    rows = list(openpyxl.load_workbook(data / "binder2016/WordSet1_Ratings.xlsx").active.values)
    (test,) = load("binder2016")
    assert test.sizes() == {"items": 534, "features": 65}
    assert test.ids == [row[1] for row in rows[1:]]
    for feature, scale in test.scales.items():
        cells = [row[rows[0].index(feature)] for row in rows[1:]]
        expected = [np.nan if cell == "na" else cell for cell in cells]
        np.testing.assert_allclose(scale.ratings[:, 0], expected)
    assert list(load("binder2016", column="large")[0].scales) == ["Large"]
    with pytest.raises(ConnoteError, match="Did you mean 'Large'"):
        load("binder2016", column="larger")


@pytest.mark.usefixtures("data")
def test_a_published_distance_is_not_reversed_twice():
    with pytest.warns(ConnoteWarning, match="as it was published, so without `distance`"):
        (stated,) = load("spa-verb:8", distance=True)
    assert means(stated) == means(load("spa-verb:8")[0])


@pytest.mark.usefixtures("data")
def test_a_space_that_holds_the_ratings_scores_one():
    (test,) = load("richie-bhatia2021:furniture")
    matrix = np.zeros((20, 20))
    matrix[tuple(test.pairs.T)] = test.mean
    space = connote.Space(test.labels, np.linalg.cholesky(matrix + matrix.T + 100 * np.eye(20)))
    scores = connote.evaluate(space, "richie-bhatia:furniture")
    assert scores.value[scores.metric == "pearson"].item() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Richie-Bhatia:birds", ["richie-bhatia2021:birds"]),
        ("richie_bhatia2021:fruit", ["richie-bhatia2021:fruit"]),
        ("SpAVerb:class11", ["spa-verb:11"]),
        ("spa-verb:1", ["spa-verb:1"]),
        ("kim2019:colour", ["kim2019:color"]),
        ("things48", ["things"]),
        ("THINGS", ["things"]),
        ("spa-verb:2", []),
        ("binder", []),
    ],
)
def test_other_spellings_of_a_name(typed, meant):
    assert named(typed) == meant


def test_things_is_a_word_where_words_are_asked_for():
    with pytest.warns(ConnoteWarning, match="write 'things:'"):
        assert like_words("things") == ["things"]


@pytest.mark.parametrize(
    "name", ["richie-bhatia2021:birds", "spa-verb:1", "things", "kim2019:food", "binder2016"]
)
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>\n" * 20], ids=["empty", "page"])
def test_a_wrong_file_under_the_folder_of_data_is_refused(tmp_path, monkeypatch, name, content):
    monkeypatch.setenv("CONNOTE_DATA", str(tmp_path))
    for path in datasets._paths_of(name):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(content)
    with warnings.catch_warnings(action="ignore"), pytest.raises(ConnoteError, match="layout"):
        load(name)


def test_a_family_is_fetched_once_and_by_its_hash(site, tmp_path, monkeypatch):
    monkeypatch.delenv("CONNOTE_DATA", raising=False)
    monkeypatch.setenv("CONNOTE_CACHE", str(tmp_path))
    content = b"Word1\tWord2\tScore\nhit\tslap\t0.1\nhit\tkick\t0.3\nkick\tslap\t0.4\n"
    paths = [path for path in datasets._sources() if path.startswith("spa-verb/")]
    site.files = {f"/{path}": content for path in paths}
    local = {path: (hashlib.sha256(content).hexdigest(), f"{site.url}/{path}") for path in paths}
    monkeypatch.setattr(datasets, "_sources", lambda: local)
    assert connote.fetch("spa-verb") == tmp_path / "spa-verb"
    assert means(load("spa-verb:17")[0])[frozenset(("hit", "slap"))] == -0.1
    assert len(site.requests) == 10
