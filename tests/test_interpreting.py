"""Reading dimensions, and word intrusion. All answers here are generated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import connote
from connote import ConnoteError, ConnoteWarning, Space
from connote.interpret import coherence

RANDOM = np.random.default_rng(0)
WORDS = [f"w{i}" for i in range(400)]
GROUPS = np.eye(20)[np.arange(400) % 20]
CODES = (
    GROUPS * (1 + RANDOM.random((400, 1)))
    + RANDOM.random((400, 20)) * (RANDOM.random((400, 20)) < 0.1) / 4
)
READABLE = Space(WORDS, sparse.csr_array(CODES), name="readable")
NOISE = Space(WORDS, RANDOM.normal(size=(400, 200)), name="noise")
JUDGE = Space(WORDS, GROUPS @ RANDOM.normal(size=(20, 50)) + RANDOM.normal(0, 0.2, (400, 50)))


def top(column, count):
    return [WORDS[i] for i in np.argsort(-column)[:count]]


def test_dimensions_and_explanations():
    table = connote.dimensions(READABLE, words=3)
    assert table["words"].tolist() == [top(column, 3) for column in CODES.T]
    assert table["active"].tolist() == (CODES > 0).sum(axis=0).tolist()
    explained = connote.explain(READABLE, "W7", top=20)
    assert explained["weight"].tolist() == pytest.approx(sorted(CODES[7][CODES[7] > 0])[::-1])
    assert explained["words"][0] == top(CODES[:, 7], 10)


def test_contributions_add_up_to_the_cosine():
    table = connote.explain(READABLE, "w7", "w27", top=20)
    assert table["dimension"][0] == 7
    assert table["contribution"].sum() == pytest.approx(READABLE.similarity("w7", "w27"))
    with pytest.warns(ConnoteWarning, match="share no dimension"):
        assert connote.explain(Space("ab", np.eye(2)), "a", "b").empty


def test_the_signs_of_dense_dimensions_do_not_matter():
    flipped = Space(WORDS, NOISE.vectors * RANDOM.choice([-1, 1], 200), name="noise")
    assert connote.intruders(flipped).equals(connote.intruders(NOISE))
    assert connote.dimensions(flipped).equals(connote.dimensions(NOISE))
    assert connote.explain(flipped, "w0")["words"].equals(connote.explain(NOISE, "w0")["words"])


def test_sparsity():
    figures = connote.interpretability(READABLE).set_index("metric")["value"]
    used = (CODES > 0).sum()
    assert figures.tolist() == pytest.approx([1 - used / 8000, used / 20, used / 400, 0, 0])
    assert connote.info(READABLE)["sparsity"]["zeros"] == figures["zeros"]


def test_sets_follow_the_rules():
    table = connote.intruders([READABLE, NOISE], sets=50)
    assert table["space"].value_counts().to_dict() == {"noise": 50, "readable": 20}
    assert table["space"][:20].nunique() == 2
    shown = table[[f"word{i}" for i in range(1, 7)]]
    assert shown.eq(table["intruder"], axis=0).any().all()  # the intruder comes in every place
    dense = NOISE.vectors * np.sign((NOISE.vectors.astype(float) ** 3).sum(axis=0))
    for row, words in zip(table.itertuples(), shown.to_numpy(), strict=True):
        matrix = CODES if row.space == "readable" else dense
        column, intruder = matrix[:, row.dimension], WORDS.index(row.intruder)
        assert set(words) == {*top(column, 5), row.intruder}
        assert column[intruder] == 0 if matrix is CODES else column[intruder] <= np.median(column)
        assert any(row.intruder in top(c, -(-np.count_nonzero(c) // 10)) for c in matrix.T)


def test_a_judge_finds_intruders_in_readable_dimensions_alone():
    table = connote.interpretability([READABLE, NOISE], judge=JUDGE)
    readable, noise = table.query("metric == 'automatic_intrusion'")["value"]
    assert readable == 1
    assert stats.binomtest(round(noise * 200), 200, 1 / 6).pvalue > 0.01


def test_a_space_cannot_judge_what_was_made_from_it(trained):
    with pytest.raises(ConnoteError, match="no independent judge"):
        connote.interpretability(connote.nnse(trained, dims=8, seeds=1), judge=trained)


def test_coherence_agrees_with_a_plain_loop(topics, monkeypatch):
    monkeypatch.setattr(coherence, "_PIECE", 999)
    passages = [set(words[at : at + 50]) for words in topics for at in range(0, len(words), 50)]

    def npmi(a, b):
        first, second, both = (np.mean([w <= p for p in passages]) for w in ({a}, {b}, {a, b}))
        return np.log(both / first / second) / -np.log(both) if both else 0

    groups = [["otter", "Seal", "beaver", "zzyx"], ["otter", "car", "filler1"], ["zzyx", "owl"]]
    known = [[word.lower() for word in group if word != "zzyx"] for group in groups[:2]]
    expected = [np.mean([npmi(*pair) for pair in itertools.combinations(g, 2)]) for g in known]
    np.testing.assert_allclose(coherence.coherence(groups, topics), [*expected, np.nan])


def test_answers_are_scored_by_majority(tmp_path):
    sets = connote.intruders(READABLE, tmp_path / "sets.csv", sets=5)
    rows = []
    for row, votes in zip(sets.itertuples(), ["111", "110", "100", "10", ""], strict=True):
        wrong = "word1" if row.word1 != row.intruder else "word2"
        rows += [
            (row.set, f"r{i}", row.intruder.upper() if v == "1" else wrong)
            for i, v in enumerate(votes)
        ]
    rows.append(rows[6])  # one rater's second try would otherwise make a tie
    pd.DataFrame(rows, columns=["Input.set", "WorkerId", "Answer.word"]).to_csv(tmp_path / "a.csv")
    with pytest.warns(ConnoteWarning) as caught:
        row = connote.score_intrusion(tmp_path / "sets.csv", tmp_path / "a.csv").iloc[0]
    assert "nobody answered 1 of 5" in str(caught[1].message)
    assert (row.space, row.metric, row.value, row.n) == ("readable", "intrusion", 0.5, 4)
    assert (row.low, row.high) == pytest.approx(
        stats.binomtest(2, 4).proportion_ci(method="wilson")
    )
    (tmp_path / "a.csv").write_text("set,answer\n1,zzyx\n")
    with pytest.raises(ConnoteError, match="line 2: 'zzyx' is not in set 1"):
        connote.score_intrusion(tmp_path / "sets.csv", tmp_path / "a.csv")
