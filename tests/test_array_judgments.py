"""Arrays and rsatoolbox's objects as judgments. The reference is the same ratings as a table."""

import numpy as np
import pytest
from rsatoolbox.rdm import RDMs
from scipy.spatial.distance import squareform
from worlds import pair_table, rate, space_of

import connote
from connote import ConnoteError, ConnoteWarning

RANDOM = np.random.default_rng(0)
LATENT = RANDOM.normal(size=(7, 5))
DISTANCES = 9 - rate(RANDOM, LATENT, 4).T
SQUARES = np.array([squareform(own) for own in DISTANCES])
WORDS = [f"w{i}" for i in range(7)]
SPACE = space_of([LATENT])


def numbers(table):
    return table[["value", "n", "reliability"]].to_numpy()


def like_table(distances):
    return pytest.approx(numbers(connote.evaluate(SPACE, pair_table(-distances.T, 7))), nan_ok=True)


@pytest.mark.parametrize(
    "array",
    [DISTANCES[0], SQUARES[0], np.triu(SQUARES[0]), np.tril(SQUARES[0]), SQUARES[0].tolist()],
)
def test_one_matrix(array):
    scores = connote.evaluate(SPACE, array, items=WORDS, distance=True)
    assert numbers(scores) == like_table(DISTANCES[:1])


@pytest.mark.parametrize(
    "stack", [DISTANCES, DISTANCES.T, SQUARES, np.moveaxis(SQUARES, 0, -1), list(SQUARES)]
)
def test_a_matrix_for_each_participant(stack):
    scores = connote.evaluate(SPACE, stack, items=WORDS, distance=True)
    assert numbers(scores) == like_table(DISTANCES)


@pytest.mark.parametrize("axis", [0, -1])
def test_as_many_participants_as_items(axis):
    people = [0, 1, 2, 3, 0, 1, 2]
    scores = connote.evaluate(
        SPACE, np.moveaxis(SQUARES[people], 0, axis), items=WORDS, distance=True
    )
    assert numbers(scores) == like_table(DISTANCES[people])


def test_items_give_the_order_and_the_words():
    order = [3, 0, 6, 1, 5, 2, 4]
    items = {f"id{i}": WORDS[i] for i in order}
    scores = connote.evaluate(SPACE, 20 - SQUARES[:, order][:, :, order], items=items)
    assert numbers(scores) == like_table(DISTANCES)


def test_gaps_and_codes_are_missing_answers():
    gaps, coded = DISTANCES.copy(), DISTANCES.copy()
    gaps[0, :5], coded[0, :5] = np.nan, -99
    for array in (gaps, coded, np.ma.masked_equal(coded, -99)):
        scores = connote.evaluate(SPACE, array, items=WORDS, distance=True, missing=[-99])
        assert numbers(scores) == like_table(gaps)


def test_the_models_own_order_serves_only_where_there_is_one_and_is_said():
    with pytest.warns(ConnoteWarning, match="in the order of space: w0, w1, w2 and 4 more"):
        assert numbers(connote.evaluate(SPACE, SQUARES, distance=True)) == like_table(DISTANCES)
    turned = connote.similarity(SPACE, WORDS[::-1])
    with pytest.raises(ConnoteError, match="List them in order, with `items`"):
        connote.evaluate([SPACE, turned], SQUARES, distance=True)
    with pytest.raises(ConnoteError, match=r"shape \(4, 7, 7\). For 6 items it must be \(6, 6\)"):
        connote.evaluate(SPACE, SQUARES, items=WORDS[:6])


@pytest.mark.parametrize(
    ("array", "distance", "note"),
    [
        (SQUARES, False, "the diagonal is zero"),
        (DISTANCES, False, "no diagonal shows"),
        (20 - SQUARES, True, "its diagonal is the largest"),
    ],
)
def test_a_doubtful_sign_is_noted(array, distance, note):
    with pytest.warns(ConnoteWarning) as caught:
        connote.evaluate(SPACE, array, items=WORDS, distance=distance)
    assert note in str(caught[0].message)


def test_rdms_are_distances_and_name_their_items_and_participants():
    people = {"subject": list("abcd")}
    named = RDMs(DISTANCES, rdm_descriptors=people, pattern_descriptors={"conds": WORDS})
    for distance in (False, True):
        assert numbers(connote.evaluate(SPACE, named, distance=distance)) == like_table(DISTANCES)
    assert numbers(connote.evaluate(SPACE, RDMs(DISTANCES), items=WORDS)) == like_table(DISTANCES)
    assert list(connote.raters(named)["id"]) == list("abcd")
    both = connote.evaluate(SPACE, [named, pair_table(-DISTANCES.T, 7)])
    assert list(both["test"].unique()) == ["rdms", "table"]
