"""Picking pairs, against plain loops and on made-up pools."""

import itertools
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import percentileofscore

import connote
from connote import ConnoteError, ConnoteWarning
from connote.compute.resources import Resources
from connote.prediction.picking.options import Picking
from connote.prediction.picking.picking import pick_pairs

pytestmark = pytest.mark.filterwarnings("error::connote.ConnoteWarning")


def pick(stimuli, way, pairs, models=(), **options):
    picking = Picking(stimuli=stimuli, pick=way, pairs=pairs, models=models, **options)
    return pick_pairs(picking, Resources(progress=False))


def world(size, seed=0):
    """Two spaces of made-up words. In the first, common words are short, and alike."""
    random = np.random.default_rng(seed)
    common = random.normal(size=size)
    lengths = np.clip(np.round(7 - common + random.normal(size=size)), 4, 12).astype(int)
    words = ["".join(random.choice(list("bcdfghklmnprt"), n - 1)) + "o" for n in lengths]
    first = np.column_stack([random.normal(size=(size, 6)), 1.5 * np.exp(common / 2)])
    second = first + random.normal(size=first.shape)
    counts = np.round(10 ** (4 + common / 2)).astype(int)
    return words, connote.Space(words, first, counts=counts, name="a"), connote.Space(words, second)


def cosines(space):
    vectors = space.vectors.astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return pd.DataFrame(vectors @ vectors.T, space.words, space.words)


def percentiles(space):
    matrix, pairs = cosines(space), list(itertools.combinations(space.words, 2))
    values = [matrix.at[pair] for pair in pairs]
    return dict(zip(map(frozenset, pairs), percentileofscore(values, values, "mean"), strict=True))


def unordered(table):
    return list(map(frozenset, zip(table["item1"], table["item2"], strict=True)))


def uses(table):
    return max(Counter([*table["item1"], *table["item2"]]).values())


def test_with_no_limit_the_largest_gaps_each_way_are_picked():
    words, a, b = world(25)
    first, second = percentiles(a), percentiles(b)
    gaps = {pair: first[pair] - second[pair] for pair in first}
    table = pick(words, "disagreement", 9, {"a": a, "b": b}, uses=99).pairs
    ordered = sorted(gaps.values())
    assert table["higher_in"].tolist() == [*"ababababa"]
    assert [gaps[pair] for pair in unordered(table)[::2]] == pytest.approx(ordered[::-1][:5])
    assert [gaps[pair] for pair in unordered(table)[1::2]] == pytest.approx(ordered[:4])
    assert table["model2_percentile"].tolist() == pytest.approx(
        [*map(second.get, unordered(table))]
    )
    assert table["gap"].tolist() == pytest.approx([abs(gaps[pair]) for pair in unordered(table)])


def test_a_model_s_scale_does_not_matter():
    words, a, b = world(40)
    plain = pick(words, "disagreement", 10, [a, b]).pairs
    stretched = pick(words, "disagreement", 10, [a, 100 * np.exp(3 * cosines(b))]).pairs
    assert unordered(plain) == unordered(stretched)


@pytest.mark.parametrize("way", ["disagreement", "near-far"])
def test_the_seed_decides_and_the_order_of_the_list_does_not(way):
    words, a, b = world(80)
    models = [a, b] if way == "disagreement" else a
    table = pick(words, way, 10, models).pairs
    assert uses(table) == 1
    pd.testing.assert_frame_equal(table, pick(words[::-1], way, 10, models).pairs)
    assert table["item1"].tolist() != pick(words, way, 10, models, seed=1).pairs["item1"].tolist()


def test_a_small_pool_is_shared_out_evenly():
    words, a, b = world(40)
    table = pick(words, "disagreement", 50, [a, b]).pairs
    assert len(set(unordered(table))) == 50
    assert uses(table) <= 5 < uses(pick(words, "disagreement", 50, [a, b], uses=99).pairs)


@pytest.mark.parametrize(("size", "pairs", "most"), [(60, 8, 1), (200, 30, 1), (40, 30, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_near_and_far_sets_are_matched_where_the_extremes_are_not(size, pairs, most, seed):
    words, a, _ = world(size, seed)
    ranks, logs = percentiles(a), dict(zip(words, np.log10(a.counts), strict=True))
    picked = pick(words, "near-far", pairs, a, seed=seed)
    near, far = (picked.pairs[picked.pairs["set"] == kind] for kind in ("near", "far"))
    assert len(set(unordered(near))) == len(set(unordered(far))) == pairs
    assert min(map(ranks.get, unordered(near))) > 66 and max(map(ranks.get, unordered(far))) < 34
    assert np.mean([*map(ranks.get, unordered(near))]) > 85
    assert uses(picked.pairs) <= most

    def mean(pairs, value):
        return np.mean([value(word) for pair in pairs for word in pair])

    extremes = sorted(ranks, key=ranks.get)
    unmatched = mean(extremes[-pairs:], logs.get) - mean(extremes[:pairs], logs.get)
    assert unmatched > 0.5 * np.std([*logs.values()])
    for value, line in zip((logs.get, len), picked.summary[1:], strict=True):
        spread = np.std([*map(value, words)])
        gap = abs(mean(unordered(near), value) - mean(unordered(far), value)) / spread
        assert gap <= 0.1 and f"differ by {gap:.2f} " in line
        for side in ("item1", "item2"):
            assert abs(near[side].map(value).mean() - far[side].map(value).mean()) <= spread / 4


def test_sets_that_cannot_be_matched_are_warned_of():
    words, *_ = world(30)
    level = np.arange(30.0)
    alike = pd.DataFrame(level + level[:, None] + 100 * np.eye(30), words, words)
    stimuli = pd.DataFrame({"word": words, "log_frequency": level})
    with pytest.warns(ConnoteWarning, match="poorly matched. They differ in log frequency"):
        pick(stimuli, "near-far", 4, alike)


def test_frequencies_come_from_a_column_in_any_form(tmp_path):
    words, a, _ = world(60)
    frame = pd.DataFrame({"word": words, "Frequency": a.counts[::-1] / 8})
    (tmp_path / "untidy.csv").write_text(
        "My pool;\n" + frame.to_csv(sep=";", decimal=",", index=False)
    )
    table = pick(frame, "near-far", 6, a).pairs
    given = frame.set_index("word")["Frequency"]
    assert table["log_frequency1"].tolist() == pytest.approx(
        np.log10(given[table["item1"]]).tolist()
    )
    logs = pd.DataFrame({"word": words, "zipf": np.log10(frame["Frequency"])})
    for same in (tmp_path / "untidy.csv", frame.to_dict("list"), frame.to_dict("records"), logs):
        pd.testing.assert_frame_equal(table, pick(same, "near-far", 6, a).pairs)


def test_untidy_frequencies_are_named():
    words, a, _ = world(60)
    frame = pd.DataFrame({"word": words, "frequency": a.counts.astype(object)})
    frame.loc[:1, "frequency"] = [None, 0]
    with pytest.warns(ConnoteWarning, match=f"no log frequency in the column .*: {words[0]}\\."):
        table = pick(frame, "near-far", 10, a).pairs
    assert words[0] not in {*table["item1"], *table["item2"]}
    for cell, message in (("many", "line 4: 'many' cannot be"), (-2, "'log_frequency'")):
        frame.loc[2, "frequency"] = cell
        with pytest.raises(ConnoteError, match=message):
            pick(frame, "near-far", 6, a)
    with pytest.warns(ConnoteWarning, match="'SUBTLWF' is not used"):
        pick(frame.rename(columns={"frequency": "SUBTLWF"}), "near-far", 6, a)


def test_a_model_of_categories_has_its_own_near_and_far():
    words, a, _ = world(60)
    kind = np.arange(60) % 10
    same = pd.DataFrame((kind == kind[:, None]) + np.eye(60), words, words)
    table = pick(pd.DataFrame({"word": words, "frequency": a.counts}), "near-far", 8, same).pairs
    assert table["model_similarity"].tolist() == [1] * 8 + [0] * 8


def test_what_a_space_lacks_or_cannot_tell_apart_is_not_picked():
    words, a, _ = world(60)
    stimuli = {word: word for word in words} | {"absent": "zzz", "twin": words[0]}
    with pytest.warns(ConnoteWarning) as caught:
        table = pick(stimuli, "near-far", 10, a).pairs
    assert [str(w.message).partition(": ")[2] for w in caught] == ["absent.", f"{words[0]}, twin."]
    assert {words[0], "twin"} not in unordered(table)
    assert "absent" not in {*table["item1"], *table["item2"]}


def test_models_that_nearly_agree_are_warned_of():
    words, a, b = world(30)
    with pytest.warns(ConnoteWarning, match="hardly disagree on 6 of the 6"):
        pick(words, "disagreement", 6, [a, cosines(a) + cosines(b) / 50])


def test_what_cannot_be_picked_is_refused():
    words, a, b = world(12)
    refusals = [
        ("cannot use 0 models", "disagreement", 2, (), None),
        ("cannot use 2 models", "near-far", 2, [a, b], None),
        ("the same order", "disagreement", 2, [a, cosines(a)], None),
        ("Of 66 pairs, 22 count as near and 22 as far", "near-far", 23, a, None),
        ("Give at most `pairs=", "disagreement", 67, [a, b], None),
        ("do not fill 7 such pairs with `uses=1`. Give `uses=2`", "disagreement", 7, [a, b], 1),
        ("has only 0 of the stimuli", "disagreement", 2, [a, world(12, 1)[2]], None),
    ]
    for message, way, pairs, models, most in refusals:
        with pytest.raises(ConnoteError, match=message):
            pick(words, way, pairs, models, uses=most)


@pytest.mark.usefixtures("sources")
def test_by_default_the_blend_and_the_english_ranks_are_used():
    kinds = ["dog cat wolf fox horse donkey", "car bus truck van tram train", "apple pear plum fig"]
    words = [*" ".join(kinds).split(), "xqzwvk"]
    with warnings.catch_warnings(action="ignore"):
        picked = pick(words, "near-far", 3, sources="english-vectors")
    for row in picked.pairs.itertuples():
        assert (row.set == "near") == any({row.item1, row.item2} <= {*k.split()} for k in kinds)
    assert "of 16 stimuli" in picked.summary[0] and "English vectors' ranks" in picked.summary[1]
