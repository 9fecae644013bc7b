"""Choices among three items. All of them are made up."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from panels import SPACE, WORDS, save, scored

import connote
from connote import ConnoteError

RANDOM = np.random.default_rng(0)
TRIALS = [
    (who, [str(word) for word in RANDOM.permutation(three)], int(RANDOM.integers(3)))
    for who in ("s1", "s2")
    for three in combinations(WORDS, 3)
]
"""Who, three words, and the place of the odd one. With a target first, the place modulo 2."""


def odd_accuracy():
    def predicted(words):
        return max(range(3), key=lambda i: SPACE.similarity(*words[:i], *words[i + 1 :]))

    return round(np.mean([predicted(words) == odd for _, words, odd in TRIALS]), 3)


def target_accuracy():
    nearer = [max((0, 1), key=lambda i: SPACE.similarity(w[0], w[1 + i])) for _, w, _ in TRIALS]
    return round(np.mean([i == k % 2 for i, (_, _, k) in zip(nearer, TRIALS, strict=True)]), 3)


def table(header, row):
    return [*([header.split(",")] if header else []), *(row(*trial) for trial in TRIALS)]


def last(words, odd):
    return [*words[:odd], *words[odd + 1 :], words[odd]]


JSPSYCH = "trial_type,trial_index,subject,stimulus,choices,response"
ODD = {
    "from 1": (table("subject,word1,word2,word3,response", lambda s, w, k: [s, *w, k + 1]), {}),
    "from 0": (table("stim_a,stim_b,stim_c,choice,rt", lambda s, w, k: [*w, k, 9]), {}),
    "a word": (
        table("id,item1,item2,item3,odd_one_out", lambda s, w, k: [s, *w, w[k].upper()]),
        {},
    ),
    "a side": (
        table(
            "right,left,middle,resp", lambda s, w, k: [w[2], *w[:2], ["left", "middle", "right"][k]]
        ),
        {},
    ),
    "a letter": (table("A,B,C,answer", lambda s, w, k: [*w, "ABC"[k]]), {}),
    "columns out of order": (table("pic3,pic1,pic2,choice", lambda s, w, k: [w[2], *w[:2], k]), {}),
    "any headers": (table("uno,dos,tres,elegido", lambda s, w, k: [*w, w[k]]), {}),
    "the odd one last": (table("word1,word2,odd", lambda s, w, k: last(w, k)), {}),
    "no header": (table("", lambda s, w, k: last(w, k)), {"columns": "item1=1,item2=2,odd=3"}),
    "no header, and a place": (table("", lambda s, w, k: [*w, k + 1]), {}),
    "Meadows": (
        table(
            "participation,stim1_id,stim1_name,stim2_id,stim2_name,stim3_id,stim3_name,label",
            lambda s, w, k: [s, *(c for word in w for c in (word[::-1], word)), w[k]],
        ),
        {},
    ),
    "jspsych's buttons": (
        table(
            JSPSYCH,
            lambda s, w, k: ["html-button-response", 1, s, "Which is odd?", json.dumps(w), k],
        ),
        {},
    ),
    "jspsych's images": (
        table(
            JSPSYCH,
            lambda s, w, k: [
                "html-keyboard-response",
                1,
                s,
                "".join(f"<img src={i}.png>" for i in w),
                "",
                k + 1,
            ],
        ),
        {},
    ),
}
TARGET = {
    "from 1": (table("subject,target,left,right,response", lambda s, w, k: [s, *w, k % 2 + 1]), {}),
    "from 0": (table("anchor,option1,option2,choice", lambda s, w, k: [*w, k % 2]), {}),
    "a word": (table("subject,cue,word1,word2,answer", lambda s, w, k: [s, *w, w[1 + k % 2]]), {}),
    "a key": (
        table("reference,left,right,key", lambda s, w, k: [*w, ["ArrowLeft", "ArrowRight"][k % 2]]),
        {},
    ),
    "winners": (table("head,winner,loser", lambda s, w, k: [w[0], w[1 + k % 2], w[2 - k % 2]]), {}),
    "stated": (
        table("word1,word2,word3,r", lambda s, w, k: [*w, k % 2]),
        {"columns": {"target": "word1", "item1": "word2", "item2": "word3", "choice": "r"}},
    ),
    "jspsych's buttons": (
        table(
            JSPSYCH,
            lambda s, w, k: [
                "html-button-response",
                1,
                s,
                f"<p>{w[0]}</p>",
                json.dumps(w[1:]),
                k % 2,
            ],
        ),
        {},
    ),
}


@pytest.mark.parametrize("name", ODD)
def test_the_odd_one_out(tmp_path, name):
    rows, options = ODD[name]
    assert scored(save(tmp_path / "a.csv", rows), **options)[:2] == (odd_accuracy(), 40)


@pytest.mark.parametrize("name", TARGET)
def test_which_is_more_like_a_target(tmp_path, name):
    rows, options = TARGET[name]
    assert scored(save(tmp_path / "a.csv", rows), **options)[:2] == (target_accuracy(), 40)


@pytest.mark.parametrize(("files", "chance"), [(ODD, 1 / 3), (TARGET, 1 / 2)])
def test_chance_is_shown_and_ties_score_it(tmp_path, files, chance):
    path = save(tmp_path / "a.csv", files["from 1"][0])
    flat = pd.DataFrame(0.5 + np.eye(6) / 2, WORDS, WORDS)
    for model in (flat, connote.Space(WORDS, np.eye(6))):
        scores = connote.evaluate(model, path)
        assert scores["metric"].tolist() == ["accuracy", "chance"]
        assert scores["value"].tolist() == pytest.approx([chance, chance])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            table("w1,w2,w3,choice", lambda s, w, k: [*w, k % 2 + 1]),
            r"`scale=\(0, 2\)` or `scale=\(1, 3\)`",
        ),
        (
            table("w1,w2,w3,choice", lambda s, w, k: [*w, w[1 + k % 2]]),
            "`columns='target=w1,item1=w2,item2=w3'`",
        ),
        (
            table("w1,w2,w3,rating", lambda s, w, k: [*w, 2 * k + 1]),
            "`columns='item1=w1,item2=w2'`",
        ),
        (
            table("w1,w2,w3,choice", lambda s, w, k: [*w, "fgh"[k]]),
            "line 2: the choice '[fgh]' is none of",
        ),
        (table("w1,w2,w3", lambda s, w, k: w), "`columns='item1=w1,item2=w2,odd=w3'`"),
        (table("w1,w2,w3,w4,choice", lambda s, w, k: [*w, "eel", k]), "offers 4 items"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, rows, message):
    with pytest.raises(ConnoteError, match=message):
        scored(save(tmp_path / "a.csv", rows))


def test_the_scale_says_how_places_are_counted():
    trial = pd.DataFrame([["otter", "heron", "whale", 2]], columns=["w1", "w2", "w3", "choice"])
    assert [scored(trial, scale=scale).value for scale in ((0, 2), (1, 3))] == [1, 0]
    with pytest.raises(ConnoteError, match="does not fit the `scale`"):
        scored(trial, scale=(1, 7))


def test_trials_that_cannot_be_scored_are_counted(tmp_path):
    rows = ODD["from 1"][0]
    more = [["s1", *WORDS[:3], "NA"], ["s1", *WORDS[:3], -1], ["s1", "owl", "owl", "bat", 3]]
    path = save(tmp_path / "a.csv", [*rows, *more, ["s1", "owl", "zzyx", "bat", 3]])
    result = scored(path, missing=[-1])
    assert result[:2] == (odd_accuracy(), 40)
    for note in ("2 rows with no choice", "1 row with an item twice", "1 of 41 trials"):
        assert note in result.notes


def test_a_study_scores_a_folder_of_triplets(tmp_path):
    for who in ("s1", "s2"):
        rows = ([*words, odd] for s, words, odd in TRIALS if s == who)
        save(tmp_path / "people" / f"{who}.csv", [["x", "y", "z", "said"], *rows])
    connote.convert(SPACE, tmp_path / "a.space")
    (tmp_path / "s.toml").write_text(
        "version = 1\n[spaces]\na = { file = 'a.space' }\n[tests]\n"
        "t = { on = 'people', columns = { items = ['x', 'y', 'z'], choice = 'said' } }\n"
    )
    scores = connote.run(tmp_path / "s.toml", tmp_path / "out").tables["evaluation"]
    assert scores["value"].round(3).tolist() == [odd_accuracy(), 0.333]
    assert "tie counted as a guess" in (tmp_path / "out" / "report.html").read_text("utf-8")
