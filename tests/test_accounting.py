"""Every column and row of a file of judgments is accounted for, and the user can always say."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from panels import CLEAN, FILES, MEANS, PANEL, SPACE, save, scored

import connote
from connote import ConnoteError, ConnoteWarning

CRYPTIC = CLEAN.set_axis(["ID", "x", "y", "resp (1-7)"], axis=1).assign(sure=[1, 2, 3] * 15)


@pytest.mark.parametrize(
    "columns",
    [
        "rater=ID,rating=resp (1-7)",
        " Rater = id , rating = Resp (1-7), item1=x, item2=y",
        ["participant=1", "items=2,3", "rating=4"],
        {"rater": "ID", "items": ["x", "y"], "rating": 4, "ignore": "sure"},
    ],
)
def test_columns_gives_any_role(columns):
    assert scored(CRYPTIC, columns=columns) == (*PANEL, "")


def test_a_stated_role_overrules_a_header():
    misled = CLEAN.set_axis(["rating", "word2", "participant", "word1"], axis=1)
    columns = "rater=rating,item1=word2,item2=participant,rating=word1"
    assert scored(misled, columns=columns) == (*PANEL, "")
    assert scored(CLEAN, columns="rater=")[:3] == MEANS


def test_columns_serves_the_other_kinds():
    groups = pd.DataFrame({"n": range(4), "x": ["otter", "heron", "seal", "owl"], "y": [*"aabb"]})
    assert scored(groups, columns="item=x,category=y") == (1, 4, None, "")
    asked = pd.DataFrame([["otter", "whale", "heron", "owl", "heron"]], columns=[*"vwxyz"])
    assert scored(asked, columns="target=v,option=w,x,y,answer=z") == (1, 1, None, "")
    sizes = (
        pd.read_csv(FILES / "meansize.csv", sep=";").set_axis([*"abcdef"], axis=1).assign(g="size")
    )
    columns = "item=b,feature=g,rating=e"
    assert scored(sizes, columns=columns, features=FILES / "size.toml") == (0.882, 6, None, "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "ID=rater"}, "Unknown role 'ID'"),
        ({"columns": "ID"}, "Write ROLE=COLUMN"),
        ({"columns": "rater=IDs"}, "no column 'IDs', to be the rater. Did you mean 'ID'"),
        ({"columns": "ignore=suer"}, "no column 'suer'"),
        ({"columns": "rater=ID,rating=ID"}, "both rater and rating"),
        ({"columns": "rater=ID,rater=x"}, "give rater one column"),
        ({"columns": "rater=ID,category=x"}, "in which no column is the"),
        ({"columns": "rating=sure", "column": "sure"}, "not in both"),
    ],
)
def test_mistakes_in_columns(options, message):
    with pytest.raises(ConnoteError, match=message):
        scored(CRYPTIC, **options)


def test_the_option_in_a_refusal_reads_the_file_when_it_is_pasted(tmp_path, command):
    wide = CLEAN.pivot(index=["word1", "word2"], columns="participant", values="rating")
    wide.set_axis(["Ann (B)", "Bo", "Cy"], axis=1).to_csv(tmp_path / "a.csv")
    line = ["evaluate", FILES / "vectors.txt", "--on", "a.csv", "--json"]
    advice = re.search("pass (--columns .*)\\.", command(*line, ok=False).stderr)[1]
    row = json.loads(command(*line, *shlex.split(advice)).stdout)[0]
    assert (round(row["value"], 3), row["n"], round(row["reliability"], 3)) == PANEL


@pytest.mark.parametrize(
    ("content", "options", "absent"),
    [
        ("otter\nseal\n", {}, "`"),
        ("otter,m\nseal,m\n", {"kind": "similarity"}, "`"),
        ("a,b,c\notter,seal,x\n", {"columns": "item1=a,item2=b"}, "item1"),
    ],
)
def test_a_refusal_advises_nothing_that_was_given_or_cannot_help(
    tmp_path, content, options, absent
):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ConnoteError) as refusal:
        scored(tmp_path / "a.csv", **options)
    assert absent not in str(refusal.value)


THIRD = [next(w for w in ("bat", "owl", "seal") if w not in pair) for pair in CLEAN.to_numpy()]


@pytest.mark.parametrize(
    ("name", "cells", "note"),
    [
        ("context", THIRD, "'context', which holds one more of the items"),
        ("stage", (["A"] * 3 + ["B"] * 12) * 3, r"stage \(A, B\).*`where='stage=B'`"),
        ("block", ([0] * 2 + [1] * 7 + [2] * 6) * 3, r"block \(0, 1, 2\)"),
        ("ok", ([False] + [True] * 14) * 3, "`where='ok=True'`"),
        ("cond", ["alike"] * 30 + ["related"] * 15, r"cond \(alike, related\)"),
        ("worker", ["A7secret"] * 30 + ["A8secret"] * 15, "`columns='rater=worker'`"),
    ],
)
def test_a_column_that_could_matter_is_named_until_it_is_ignored(name, cells, note):
    table = CLEAN.assign(**{name: cells})
    result = scored(table)
    assert result[:3] == PANEL
    assert re.search(note, result.notes)
    assert "secret" not in result.notes
    assert scored(table, columns={"ignore": name}) == (*PANEL, "")


def test_a_few_repeats_that_no_column_explains_get_a_note():
    assert "more than once" in scored(pd.concat([CLEAN[::15], CLEAN])).notes
    assert scored(pd.concat([CLEAN, CLEAN])) == (*PANEL, "")


def test_columns_that_cannot_matter_get_no_note():
    random = np.random.default_rng(0)
    table = CLEAN.assign(
        latency=random.integers(300, 2000, 45),
        when=pd.date_range("2026-01-01", periods=45, freq="min"),
        lab="north",
        trial=[*range(15)] * 3,
        block=np.tile(np.repeat([1, 2, 3], 5), 3),
        sex=np.repeat([*"FMF"], 15),
        age=np.repeat([20, 20, 31], 15),
        image1=CLEAN["word1"] + ".jpg",
        confidence=random.integers(1, 6, 45),
        comment=[f"remark {i}" for i in range(45)],
    )
    assert scored(table) == (*PANEL, "")


HEADERS = [
    "foo", "", "id", "x2", "rt", "time", "score", "response", "distance", "subject", "subject_sex",
    "word", "item", "word3", "left", "target", "category", "feature", "phase", "block", "practice",
    "trial", "pair", "choice", "mean", "3", "Status", "trial_type", "answer", "stimulus",
]  # fmt: skip


def irrelevant(random, size):
    return [
        random.normal(size=size).round(3), random.integers(0, 2, size), random.integers(1, 8, size),
        random.integers(1, 4, size), random.choice([*"xyz"], size), np.arange(size), ["x"] * size,
        np.arange(size) * 2 // size, [f"t{i}" for i in random.permutation(size)], [""] * size,
    ][random.integers(10)]  # fmt: skip


def tables():
    practice = pd.read_csv(FILES / "practice.csv")
    flagged = practice.assign(trial_type=practice["trial_type"] == "practice")
    yield from (CLEAN, practice, flagged.rename(columns={"trial_type": "is_practice"}))
    for name in ("subjcode", "mean-and-raters", "odd-one-out", "triplet-images"):
        yield pd.read_csv(FILES / f"{name}.csv")


@pytest.mark.parametrize("seed", range(7))
def test_another_column_or_header_never_changes_a_score_in_silence(seed):
    random, table = np.random.default_rng(seed), list(tables())[seed]
    before, unchanged = scored(table), 0
    for _ in range(40):
        changed, at = table.copy(), int(random.integers(table.shape[1]))
        name = str(random.choice([name for name in HEADERS if name not in table]))
        if random.random() < 0.5:
            changed.insert(at, name, irrelevant(random, len(table)))
        else:
            changed = changed.rename(columns={table.columns[at]: name})
        try:
            after = scored(changed)
        except ConnoteError:
            continue
        unchanged += after[:3] == before[:3]
        new_notes = set(after.notes.splitlines()) - set(before.notes.splitlines())
        assert after[:3] == before[:3] or new_notes, changed.head()
    assert unchanged >= 15  # so that most changes are not simply refused


def test_info_shows_how_a_file_would_be_read():
    with pytest.warns(ConnoteWarning, match="practice"):
        facts = connote.info(FILES / "practice.csv", where="participant!=p0")
    assert facts == {
        "kind": "similarity", "name": "practice", "items": 6, "pairs": 15, "raters": 2, "files": 1,
        "layout": "pairs in the columns word1, word2, rated in rating by participant",
        "columns": {
            "participant": "rater", "trial_type": "phase", "word1": "item1", "word2": "item2",
            "rating": "rating",
        },
        "rows_left_out": {"that fail participant!=p0": 17, "marked as practice in trial_type": 4},
    }  # fmt: skip
    with pytest.warns(ConnoteWarning, match="no answers"):
        assert connote.info(FILES / "pavlovia")["files_with_no_answers"] == ["p4.csv"]


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_info_tells_judgments_from_vectors(tmp_path):
    kinds = {"vectors.txt": "space", "odd-one-out.csv": "triplets", "meansize.csv": "features"}
    kinds |= dict.fromkeys(
        ["ragged.txt", "stacked.csv", "meadows.mat", "end-labels.csv"], "similarity"
    )
    assert {name: connote.info(FILES / name)["kind"] for name in kinds} == kinds
    assert connote.info(connote.convert(SPACE, tmp_path / "v.csv"))["kind"] == "space"
    assert connote.info(FILES / "brain-title.csv", kind="brain")["kind"] == "brain"
    with pytest.raises(ConnoteError, match="which column of numbers"):
        connote.info(save(tmp_path / "a.csv", [["w1", "w2", "x", "y"], ["a", "b", 1, 2]]))
