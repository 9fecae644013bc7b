"""Stimuli, in every form that they may be given in."""

import numpy as np
import pandas as pd
import pytest

import connote
from connote import ConnoteError, ConnoteWarning
from connote.judgments import datasets
from connote.judgments.stimuli import Item, as_stimuli, read_items
from connote.judgments.words import like_words

SPACE = connote.Space(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
TWO = [Item("otter", "otter", "animals"), Item("saw", "saw", "tools")]


@pytest.fixture
def listed(tmp_path):
    def read(content):
        (tmp_path / "s.csv").write_text(content)
        return as_stimuli(tmp_path / "s.csv")

    return read


@pytest.mark.parametrize(
    "given",
    [
        {"animals": ["otter"], "tools": ["saw"]},
        {"word": ["otter", "saw"], "category": ["animals", "tools"]},
        [{"word": "otter", "category": "animals"}, {"word": "saw", "category": "tools"}],
        pd.DataFrame({"Category": ["animals", "tools"], "Word": ["otter", "saw"]}),
        TWO,
    ],
)
def test_categories_in_python(given):
    assert as_stimuli(given) == TWO


def test_words_with_commas_between(listed):
    expected = [Item(word, word) for word in ("otter", "sea lion", "owl")]
    assert as_stimuli("otter, sea lion,owl,") == listed("otter,sea lion,owl\n") == expected


def test_every_column_is_read_and_a_predictions_own_are_passed_over(listed):
    items = listed(
        "id,word,category,pos,definition,sense,image,chosen_by,other_senses,doubt\n"
        "1,bat,Animals,N,it flies,bat.n.01,b.png,category,bat.n.05,low\n"
        "2,run,animals,VB,NA,,NA,the set,run.v.02,high\n"
    )
    assert items == [
        Item("1", "bat", "Animals", "b.png", "noun", "it flies", "bat.n.01"),
        Item("2", "run", "Animals", pos="verb"),
    ]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("word,category\nbat,animals\nbat,tools\n", ["bat (animals)", "bat (tools)"]),
        ("word,pos\nrun,n\nrun,v\n", ["run (n)", "run (v)"]),
        ("word,definition\nbat,it flies\nbat,a club\n", ["bat (1)", "bat (2)"]),
    ],
)
def test_one_word_may_be_two_items(listed, content, ids):
    with pytest.warns(ConnoteWarning, match="share a name") as notes:
        items = listed(content)
    assert [item.id for item in items] == ids
    assert {item.word for item in items} == {ids[0][:3]}
    assert ", ".join(ids) in str(notes[0].message)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,category\nbat,animals\nbat,animals\n", "bat is listed twice"),
        ("id,word\n1,bat\n1,owl\n", "1 is listed twice"),
        ("word,category\nbat,animals\n,animals\n", "line 3: the word is empty"),
        ("animal,category\nbat,mammals\n", "head the column that holds the words"),
    ],
)
def test_bad_tables(listed, content, message):
    with pytest.raises(ConnoteError, match=f"s.csv.*{message}"):
        listed(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,word\n1,bat\n2,\n", "left out these items, which have no word: '2'"),
        ("word,Type\nbat,animal\nsaw,tool\n", "'Type' is not used.*head it 'category'"),
        ("word,set\nbat,a\nowl,a\nsaw,b\naxe,b\n", "'set' is not used.*head it 'category'"),
        ("word,gloss\nbat,it flies\nsaw,it cuts\n", "head it 'definition'"),
        ("word,category,condition\nbat,a,x\nsaw,b,y\n", "'category', and not 'condition'"),
        ("word,pos\nbat,left\nsaw,noun\n", "values of 'pos': left"),
    ],
)
def test_nothing_that_may_matter_is_passed_over_in_silence(listed, content, message):
    with pytest.warns(ConnoteWarning, match=message):
        assert listed(content)[0].word == "bat"


def test_a_missing_value_is_no_word():
    with pytest.warns(ConnoteWarning, match="no word"):
        assert as_stimuli(pd.Series(["bat", np.nan])) == [Item("bat", "bat")]


@pytest.mark.parametrize("name", ["stimuli.cvs", "stimuli", "lists/stimuli", "a,b.csv", "leuven:x"])
def test_a_mistyped_name_is_no_word(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ConnoteError, match="no such file"):
        as_stimuli(name)


def test_where_one_word_will_do_a_path_is_still_no_word(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert like_words("otter") == like_words("otter,otter") == ["otter"]
    for name in ("lists/stimuli", "stimuli.txt", "leuven:mamals"):
        with pytest.raises(ConnoteError, match="no such file"):
            like_words(name)


def test_images_alone(listed, tmp_path):
    assert listed("image\nimg/owl.png\n") == [Item("img/owl.png", "img/owl.png", "", "img/owl.png")]
    assert listed("image\nowl\n")[0].word == "image"
    for name in ("pets/cat.png", "pets/dog/01.jpg", "car/car_01b.jpg", "sizes.xlsx"):
        (path := tmp_path / "img" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    with pytest.warns(ConnoteWarning) as notes:
        items, cosines = as_stimuli(tmp_path / "img"), connote.similarity(SPACE, tmp_path / "img")
    assert "sizes.xlsx" in str(notes[0].message)
    assert [item.category for item in items] == ["", "pets", "pets"]
    assert cosines.loc["pets/cat.png", "pets/dog/01.jpg"] == pytest.approx(0.8)


@pytest.mark.filterwarnings("ignore:.*differs from the published file")
def test_an_id_in_two_members_of_a_family(tmp_path, monkeypatch):
    monkeypatch.setenv("CONNOTE_DATA", str(tmp_path))
    for member, name, word in (("pets", "rg65", "cat"), ("tools", "simlex999", "saw")):
        monkeypatch.setitem(datasets.DATASETS, f"toy:{member}", datasets.DATASETS[name])
        (path := tmp_path / datasets.DATASETS[name].prefix).parent.mkdir()
        path.write_text(f"bat {word} 1\nbat {word}s 2\n")
    with pytest.warns(ConnoteWarning, match=r"bat \(pets\), bat \(tools\)"):
        items = as_stimuli("toy")
    assert items[::3] == [Item("bat (pets)", "bat", "pets"), Item("bat (tools)", "bat", "tools")]


def test_a_data_set_keeps_its_ids(data):
    mammals = read_items("leuven:mammals")
    assert (len(mammals), mammals["hond"]) == (30, "dog")
    with pytest.warns(ConnoteWarning, match="lacks these words"):
        cosines = connote.similarity(SPACE, "leuven:mammals")
    assert cosines.loc["hond", "kat"] == pytest.approx(0.8)


def test_similarity_takes_words_on_the_command_line(command, tmp_path):
    connote.convert(SPACE, tmp_path / "v.txt")
    done = command("similarity", "v.txt", "--items", "car,cat")
    assert done.stdout.split() == ["item,car,cat", "car,1.0,0.0", "cat,0.0,1.0"]


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_similarity_draws_a_heatmap_for_a_pictures_name(tmp_path, name, start):
    with pytest.warns(ConnoteWarning, match="lacks these words"):
        connote.similarity(SPACE, "dog,$x^,cat,car", output=tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert content.startswith(start)
    assert name == "a.PNG" or content.index(b">dog<") < content.index(b">cat<")
    with pytest.raises(ConnoteError, match="needs two items"):
        connote.similarity(SPACE, ["dog"], output=tmp_path / "b.png")
