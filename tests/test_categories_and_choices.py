import itertools

import numpy as np
import pytest
from sklearn.metrics.cluster import contingency_matrix

import connote
from connote import ConnoteError, ConnoteWarning, Space
from connote.evaluation.tasks.categories import purity
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.space.model import unit_rows
from connote.stats.bisection import bisect, repeated_bisection

WORDS = ["otter", "seal", "beaver", "owl", "heron", "eagle", "bat"]
SPACE = Space(WORDS, np.eye(2)[[0, 0, 0, 1, 1, 1, 1]] + np.arange(7)[:, None] / 50)


def evaluate(tmp_path, content, space=SPACE, **options):
    (tmp_path / "t.csv").write_text(content)
    (row,) = connote.evaluate(space, tmp_path / "t.csv", **options).itertuples()
    return row


def test_purity_agrees_with_a_contingency_table():
    clusters, classes = np.random.default_rng(0).integers(5, size=(2, 200))
    assert (
        purity(clusters, classes) == contingency_matrix(classes, clusters).max(axis=0).sum() / 200
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_split_is_the_best_of_all_splits(seed):
    random = np.random.default_rng(seed)
    vectors = unit_rows(random.normal(0.3, 1, (9, 4)))

    def criterion(side):
        return sum(np.linalg.norm(vectors[np.array(side) == k].sum(axis=0)) for k in (0, 1))

    gain, side = bisect(vectors @ vectors.T, random)
    assert criterion(side) == pytest.approx(
        max(map(criterion, itertools.product((0, 1), repeat=9)))
    )
    assert gain == pytest.approx(criterion(side) - criterion([0] * 9))


def test_planted_clusters_of_unequal_size_are_found():
    random = np.random.default_rng(0)
    classes = np.repeat(np.arange(6), [20, 5, 12, 8, 30, 6])
    vectors = unit_rows(np.eye(30)[classes] + random.normal(0, 0.05, (len(classes), 30)))
    assert purity(repeated_bisection(vectors @ vectors.T, 6, random), classes) == 1


@pytest.mark.parametrize(
    "content",
    [
        "mammal otter seal beaver bat\nbird owl heron eagle\n",
        "Category;Word\nbird;Owl\nBird;heron\nbird;eagle\n"
        + "".join(f"mammal;{word}\n" for word in ("otter", "seal", "beaver", "bat")),
    ],
)
def test_purity_of_a_file(tmp_path, content):
    row = evaluate(tmp_path, content)
    assert (row.metric, row.value, row.n) == ("purity", pytest.approx(6 / 7), 7)


def test_missing_members_and_headerless_files(tmp_path):
    content = "otter,m\nseal,m\nzzyx,m\nowl,b\neagle,b\n"
    with pytest.raises(ConnoteError, match="`kind='categories'`"):
        evaluate(tmp_path, content)
    with pytest.warns(ConnoteWarning, match="left out 1 of 5 items"):
        row = evaluate(tmp_path, content, kind="categories")
    assert (row.value, row.n, row.missing) == (1, 4, ["zzyx"])


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (
            "target,a,b,c,answer\notter,owl,seal,bat,b\nowl,heron,seal,otter,A\nbat,seal,eagle,otter,a",
            None,
        ),
        (
            "word,option1,option2,correct\notter,owl,seal,2\nowl,heron,seal,heron\nbat,seal,eagle,1",
            None,
        ),
        ("question,answer,distractor1\notter,seal,owl\nowl,heron,seal\nbat,seal,eagle", None),
        ("otter | seal | owl\nowl | heron | seal\nbat | seal | eagle", "choice"),
    ],
)
def test_multiple_choice(tmp_path, content, kind):
    row = evaluate(tmp_path, content, kind=kind)
    assert (row.metric, row.value, row.n) == ("accuracy", pytest.approx(2 / 3), 3)


def test_ties_are_wrong_and_unknown_words_are_left_out(tmp_path):
    space = Space("abcd", np.eye(4))
    with pytest.warns(ConnoteWarning, match="left out 1 of 2 questions"):
        row = evaluate(tmp_path, "a,b,c\na,b,zzyx", space, kind="choice")
    assert (row.value, row.n) == (0, 1)
    with pytest.raises(ConnoteError, match="line 2: the answer '0' is none of the options"):
        evaluate(tmp_path, "target,a,b,answer\notter,owl,seal,0")
    with pytest.raises(ConnoteError, match="licensed by request"):
        connote.evaluate(space, "toefl")


def test_real_categories(data):
    assert load_judgments("battig", ReadingOptions())[0].sizes() == {"items": 82, "categories": 10}
    with pytest.warns(ConnoteWarning, match="21 rows with no word"):
        assert load_judgments("aamp", ReadingOptions())[0].sizes() == {
            "items": 402,
            "categories": 21,
        }
