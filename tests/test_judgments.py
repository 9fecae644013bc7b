"""Ratings files in their several layouts. All ratings here are generated, unless from `data`."""

import hashlib
import http.server
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

from connote import ConnoteError, ConnoteWarning
from connote.judgments import datasets
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import read_items

EXPECTED = {("café", "otter"): 1.5, ("café", "null"): 2, ("null", "otter"): 6}
CLEAN = "word1,word2,score\ncafé,otter,1.5\ncafé,null,2\nnull,otter,6\n"
FILES = {
    "clean": CLEAN.encode(),
    "no header": CLEAN.partition("\n")[2].encode(),
    "spaces": "café otter 1.5\ncafé   null 2\nnull otter 6".encode(),
    "comments": ("# Word 1\tWord 2\n" + CLEAN.partition("\n")[2].replace(",", "\t")).encode(),
    "continental": CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "titled": ("My ratings,,\n\n" + CLEAN.replace(",", " , ") + ",,\n").encode("utf-8-sig"),
    "indexed": (
        ",w1,w2,pos,Mean rating,sd\n0,café,otter,N,1.5,9\n1,café,null,N,2,9\n2,null,otter,N,6,9"
    ).encode(),
    "wide": "a,b,s1,s2\ncafé,otter,1,2\ncafé,null,2,NA\nnull,otter,5,7".encode(),
    "long": (
        "subject,item1,item2,rating\n1,café,otter,1\n2,Otter,café,2\n1,café,null,2\n"
        "1,null,otter,4\n1,null,otter,6\n2,null,otter,7"
    ).encode(),
    "R table": "w1 w2 x\n1 café otter 1.5\n2 café null 2\n3 null otter 6".encode(),
    "with categories": (
        "id,category,left,right,slider,rt\n1,x,café,otter,1.5,9\n2,x,café,null,2,8\n"
        "3,y,null,otter,6,7"
    ).encode(),
    "square": ",café,otter,null\ncafé,7,1.5,2\notter,1.5,7,6\nnull,2,6,7".encode(),
    "lower": ",café,otter,null\ncafé,,,\notter,1.5,,\nnull,2,6,".encode(),
    "upper": ",café,otter,null\ncafé,0,1.5,2\notter,0,0,6\nnull,0,0,0".encode(),
    "reordered": "item,null,café,otter\ncafé,2,7,1.5\notter,6,1.5,7\nnull,7,2,6".encode(),
    "no row labels": "café,otter,null\n7,1.5,2\n1.5,7,6\n2,6,7".encode(),
    "from R": '"café" "otter" "null"\n"café" 7 1.5 2\n"otter" 1.5 7 6\n"null" 2 6 7'.encode(),
}


def means(judgments):
    pairs = (tuple(sorted(judgments.ids[i] for i in pair)) for pair in judgments.pairs)
    return dict(zip(pairs, judgments.mean, strict=True))


def read(tmp_path, content, **coding):
    (tmp_path / "r.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_judgments(tmp_path / "r.csv", ReadingOptions(**coding))[0]


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_ratings(tmp_path, name):
    assert means(read(tmp_path, FILES[name])) == EXPECTED


def test_a_folder_has_a_file_for_each_rater(tmp_path):
    (tmp_path / "1.csv").write_bytes(FILES["upper"])
    (tmp_path / "2.csv").write_text("otter,café,2.5\n", "utf-8")
    (tmp_path / "README.txt").write_text("About these files")
    (judgments,) = load_judgments(tmp_path, ReadingOptions())
    assert judgments.ratings.shape == (3, 2)
    assert means(judgments) == {**EXPECTED, ("café", "otter"): 2}


def test_stated_coding(tmp_path):
    content = "a,b,1\na,c,2\nb,c,4\nb,d,99\n"
    with pytest.warns(ConnoteWarning, match="`missing=99`"):
        read(tmp_path, content)
    with pytest.warns(ConnoteWarning, match="1 row with no rating"):
        assert read(tmp_path, content, missing=(99,), distance=True).mean.tolist() == [-1, -2, -4]
    with pytest.warns(ConnoteWarning) as caught:
        assert read(tmp_path, content, scale=(1, 7)).mean.tolist() == [1, 2, 4]
    assert "1 rating outside 1 to 7" in str(caught[0].message)
    assert read(tmp_path, "a,b,x,y\nc,d,1,2", column="Y").mean.tolist() == [2]


def test_doubtful_matrices_are_reported(tmp_path):
    with pytest.warns(ConnoteWarning, match="not symmetric"):
        assert read(tmp_path, ",a,b\na,7,1\nb,3,7").mean.tolist() == [2]
    with pytest.warns(ConnoteWarning, match="`distance=True`"):
        read(tmp_path, ",a,b\na,0,1\nb,1,0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("7,1,2\n1,7,3\n2,3,7\n", "expected two words and a rating"),
        ("otter\neel\n", "expected two words and a rating"),
        ("a,b,1\na,c,2\nb,c,high\n", "line 3: the rating 'high'"),
        ("a,b,1\na,,2\n", "line 2: a word is missing"),
        ("w1,w2,rating,rt\na,b,[5],812\n", r"line 2: the rating '\[5\]'"),
        ("w1,w2,rt\na,b,812\n", "`column`"),
        ('a,b,950\na,c,"1,200"\n', "line 2: .*thousands"),
        ("w1,w2,x,y\na,b,1,2\n", "`column`"),
        ('a,b,1\n"a,c,2\nb,c,3\nb,d,3\n', "quotation mark"),
        (",a,b,c\na,0,1,2\nb,0,0,3\n", "2 rows and 3 columns"),
        (",a,b,b,c\na,0,1,2,3\nb,0,0,3,3\nb,0,0,0,3\nc,0,0,0,0", "more than one row is called b"),
    ],
)
def test_bad_files(tmp_path, content, message):
    with pytest.raises(ConnoteError, match=f"r.csv.*{message}"):
        read(tmp_path, content)


def test_unknown_name():
    with pytest.raises(ConnoteError, match="Did you mean 'leuven:mammals'"):
        load_judgments("leuven:mamals", ReadingOptions())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("otter\npolar bear\nNA\n", {"otter": "otter", "polar bear": "polar bear", "NA": "NA"}),
        ("word\notter\n", {"otter": "otter"}),
        ("1,otter\n2,eel", {"1": "otter", "2": "eel"}),
        ("Word;category;ID\notter;animal;s1", {"s1": "otter"}),
        ("stimulus,condition\notter,wet", {"otter": "otter"}),
        ("word,category\notter,animal", {"otter": "otter"}),
    ],
)
def test_items(tmp_path, content, expected):
    (tmp_path / "i.csv").write_text(content)
    assert read_items(tmp_path / "i.csv") == expected


def test_an_item_listed_twice_is_refused():
    with pytest.raises(ConnoteError, match="otter is listed twice"):
        read_items(["otter", "eel", "otter"])


def test_a_named_set_is_downloaded_once_and_checked(tmp_path, monkeypatch):
    content = b"a\tb\t1\n"
    (tmp_path / "served.txt").write_bytes(content)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    monkeypatch.delenv("CONNOTE_DATA", raising=False)
    monkeypatch.setenv("CONNOTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/served.txt"
        sources = {"rg65/EN-RG-65.txt": ("0" * 64, url)}
        monkeypatch.setattr(datasets, "_sources", lambda: sources)
        with pytest.raises(ConnoteError, match=r"hash is wrong.*CONNOTE_DATA"):
            load_judgments("rg65", ReadingOptions())
        sources["rg65/EN-RG-65.txt"] = hashlib.sha256(content).hexdigest(), url
        assert means(load_judgments("rg65", ReadingOptions())[0]) == {("a", "b"): 1}
        server.shutdown()
    assert "Rubenstein" in load_judgments("RG-65", ReadingOptions())[0].credit


@pytest.mark.parametrize(
    ("name", "pairs"),
    [("wordsim353", 353), ("wordsim203", 203), ("simlex999", 999), ("men", 3000), ("rg65", 65)],
)
def test_real_pair_lists(data, name, pairs):
    (judgments,) = load_judgments(name, ReadingOptions())
    lines = (data / datasets.DATASETS[name].prefix).read_text().splitlines()[-pairs:]
    column = 3 if name == "simlex999" else 2
    expected = [float(line.replace(",", " ").split()[column]) for line in lines]
    assert judgments.mean.tolist() == expected


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_real_leuven_labels_and_means(data):
    tests = {
        test.name.partition(":")[2]: test for test in load_judgments("leuven", ReadingOptions())
    }
    examples = {
        "birds": ("arend", "eagle"),
        "clothing": ("hoed", "hat"),
        "fruit": ("aardbei", "strawberry"),
        "mammals": ("ijsbeer", "polar bear"),
        "sports": ("skiën", "skiing"),
        "tools": ("hamer", "hammer"),
        "vehicles": ("bromfiets", "scooter"),
    }
    for name, (dutch, english) in examples.items():
        test = tests[name]
        assert test.labels[test.ids.index(dutch)] == english
        assert len(test.pairs) == len(test.ids) * (len(test.ids) - 1) // 2
        assert 1 <= np.nanmin(test.ratings) <= np.nanmax(test.ratings) <= 20
    files = (data / "leuven" / "pairwiseSimilaritiesVehicles").iterdir()
    raw = np.array([pd.read_csv(f, skiprows=2, header=None).iloc[:, 2:] for f in files], float)
    raw[raw == -1] = np.nan
    expected = np.nanmean(raw[:, *tests["vehicles"].pairs.T], axis=0)
    np.testing.assert_allclose(tests["vehicles"].mean, expected)


def test_real_leuven_faults_are_reported(data):
    with pytest.warns(ConnoteWarning, match="the row 'scooter' .used. is the column 'motorbike'"):
        load_judgments(data / "leuven" / "pairwiseSimilaritiesVehicles", ReadingOptions())
    with pytest.warns(ConnoteWarning) as caught:
        load_judgments("leuven:fruit", ReadingOptions())
    assert any("Fruit-18.CSV: left out" in str(warning.message) for warning in caught)


def test_trials_are_averaged_whatever_the_rater_column_is_called(tmp_path):
    trials = "1,a,b,1\n2,b,a,3\n1,a,c,4\n2,a,c,6\n"
    for name in ("subject_nr", "PROLIFIC_PID"):
        assert read(tmp_path, f"{name},w1,w2,rating\n{trials}").ratings.tolist() == [[1, 3], [4, 6]]
    with pytest.warns(ConnoteWarning, match="2 rows repeat a pair"):
        assert read(tmp_path, f"who,w1,w2,rating\n{trials}").mean.tolist() == [2, 5]


def test_a_melted_matrix_equals_the_matrix(tmp_path):
    read(tmp_path, FILES["square"])
    square = pd.read_csv(tmp_path / "r.csv", keep_default_na=False)
    melted = square.melt(square.columns[0]).set_axis(["Var1", "Var2", "value"], axis=1)
    with pytest.warns(ConnoteWarning) as caught:
        assert means(read(tmp_path, melted.to_csv())) == EXPECTED
    assert "3 ratings of an item with itself" in str(caught[1].message)


def test_guesses_are_named(tmp_path):
    with pytest.warns(ConnoteWarning, match="columns x, y as the items"):
        assert means(read(tmp_path, "group,x,y,rating\ng,a,b,1\ng,c,d,2")) == {
            ("a", "b"): 1,
            ("c", "d"): 2,
        }
    with pytest.warns(ConnoteWarning, match="column 'liking' as the ratings"):
        assert read(tmp_path, "liking,w1,w2,rt\n3,a,b,900").mean.tolist() == [3]


def test_the_users_own_folder_wins_and_skipped_files_are_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "men").mkdir()
    (tmp_path / "men" / "1.csv").write_bytes(FILES["clean"])
    (tmp_path / "men" / "2.xlsx").write_bytes(b"PK")
    with pytest.warns(ConnoteWarning) as caught:
        assert means(load_judgments("men", ReadingOptions())[0]) == EXPECTED
    assert "your own" in str(caught[0].message)
    assert "passed over 2.xlsx" in str(caught[1].message)
