"""From a label to its word."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote import ConnoteWarning, Space
from connote.io.labels import describe_changes, read_label, read_labels
from connote.space.matching import MatchedItems

ANIMALS = ["otter", "sea lion", "whale", "polar bear", "heron", "bat"]
DECOYS = ["sea", "lion", "polar", "bear", "animal", "jpg", "n", "images", "to"]


def space_with(words):
    return Space(words, np.random.default_rng(0).normal(size=(len(words), 4)))


SPACE = space_with([word.replace(" ", "_") for word in ANIMALS] + DECOYS)


def ratings(labels):
    table = pd.DataFrame(itertools.combinations(labels, 2), columns=["word1", "word2"])
    return table.assign(rating=np.random.default_rng(1).random(len(table)))


@pytest.mark.parametrize(
    ("text", "word", "more"),
    [
        ("img/sea_lion_01b.jpg", "sea lion", {}),
        ("https://example.org/a/polar%20bear.PNG?size=2", "polar bear", {}),
        ("C:\\stimuli\\001_otter.wav", "otter", {}),
        ("cafe\u0301_01.jpg", "café", {}),
        ("otter/003.jpg", "otter", {}),
        ("otter (2).jpg", "otter", {}),
        ("bat1_01b.jpg", "bat", {"number": 1}),
        ("R2D2.png", "R2D2", {}),
        ("3d_printer.jpg", "3d printer", {}),
        ("t-shirt.png", "t-shirt", {}),
        *(
            (text, "run", {"pos": "verb"})
            for text in ("run-v", "run_VERB", "v.run", "run/VB", "to run", "run (v.)", "(v) run")
        ),
        ("happy-j", "happy", {"pos": "adjective"}),
        ("fast_ADV", "fast", {"pos": "adverb"}),
        *(
            (text, "bat", {"tag": "animal"})
            for text in ("bat (animal)", "bat_[animal]", "bat..animal.", "(animal) bat")
        ),
        *((text, "bat", {"number": 2}) for text in ("bat2", "bat_2", "bat#2", "bat (2)")),
        ("bank1-n", "bank", {"number": 1, "pos": "noun"}),
        ("sea_lion.n.01", "sea lion", {"sense": "sea_lion.n.01", "pos": "noun"}),
        ("sea.lion", "sea lion", {}),
        ("X3d.printer", "3d printer", {}),
        ("seaLion", "sea lion", {}),
    ],
)
def test_marks_are_read(text, word, more):
    label = read_label(text)
    said = {"word": word, "tag": "", "pos": "", "number": None, "sense": ""} | more
    assert {name: getattr(label, name) for name in said} == said
    assert label.changes


NAMES = [
    "vitamin c",
    "vitamin-a",
    "t-shirt",
    "x-ray",
    "v-neck",
    "R2D2",
    "U.S.",
    "Ph.D.",
    "3d printer",
    "plan b",
    "McDonald",
    "iPhone",
    "St. Louis",
    "AC/DC",
    "mp3",
    "B12",
    "covid-19",
    "Apollo 11",
    "3.5",
    "Malcolm X",
    "rock 'n' roll",
    "to do list",
    "amazon.com",
]


def test_real_words_and_names_are_left_alone():
    assert [read_label(name).word for name in NAMES] == NAMES
    assert [label.word for label in read_labels(NAMES)] == NAMES
    assert describe_changes(read_labels(NAMES)) == ""


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ("happy-a|dog-n|fast-r", "happy|dog|fast"),
        ("n-dog|v-run|n-cat", "dog|run|cat"),
        ("to give up|to run|to walk", "give up|run|walk"),
        ("ox1|ox2|cow1", "ox|ox|cow"),
        ("stim_owl_bw.png|stim_eel_bw.png", "owl|eel"),
        ("polar_bear.png|brown_bear.png|black_bear.png", "polar bear|brown bear|black bear"),
        ("img/owl|img/eel|img/bat", "owl|eel|bat"),
        ("item1|item2|item3", "item1|item2|item3"),
        ("Otter|Sea Lion|TV", "otter|sea lion|TV"),
        ("OTTER|SEAL", "otter|seal"),
        ("Turkey|otter", "Turkey|otter"),
    ],
)
def test_the_list_is_evidence(labels, words):
    assert [label.word for label in read_labels(labels.split("|"))] == words.split("|")


@given(st.lists(st.text("abnvNV012_-./\\()[]# %é", max_size=14), max_size=5))
def test_any_label_keeps_a_word_and_every_change_is_on_record(texts):
    for text, label in zip(texts, read_labels(texts), strict=True):
        assert label.text == text
        assert bool(label.word) == bool(text.strip())
        assert label.changes or label.word.split() == text.split()


SPELLINGS = {
    "file names": lambda word: f"images/{word.replace(' ', '_')}_01.jpg",
    "tags": lambda word: f"{word} (animal)",
    "parts of speech": lambda word: f"{word}-n",
    "dots": lambda word: word.replace(" ", "."),
    "joined words": lambda word: word.title().replace(" ", ""),
}


@pytest.mark.parametrize("compose", [False, True])
@pytest.mark.parametrize("kind", SPELLINGS)
def test_marked_labels_score_as_plain_ones_with_one_note(kind, compose):
    plain = connote.evaluate(SPACE, ratings(ANIMALS))
    with pytest.warns(ConnoteWarning, match=kind) as notes:
        marked = connote.evaluate(SPACE, ratings(map(SPELLINGS[kind], ANIMALS)), compose=compose)
    assert len(notes) == 1
    pd.testing.assert_frame_equal(marked[["value", "n"]], plain[["value", "n"]])


@pytest.mark.parametrize("case", [str.upper, str.title])
def test_a_list_in_capitals_takes_the_plain_words_of_a_cased_space(case):
    words = ["otter", "seal", "whale", "owl", "heron"]
    space = space_with([f(word) for f in (str.upper, str.title, str) for word in words][1:])
    with pytest.warns(ConnoteWarning, match="capitals"):
        scores = connote.evaluate(space, ratings(map(case, words)))
    assert scores["value"].tolist() == connote.evaluate(space, ratings(words))["value"].tolist()
    assert MatchedItems(space, ["Seal", "otter"]).words == ["Seal", "otter"]


def test_a_list_of_names_keeps_its_capitals():
    names, filler = ["Turkey", "China", "France"], [f"w{i}" for i in range(6000)]
    space = space_with([*names, "turkey", *filler, "china", "france"])
    assert MatchedItems(space, names).words == names
    assert MatchedItems(space, [name.upper() for name in names]).words == names
    assert MatchedItems(space_with([*names, "turkey"]), names).words == names


def test_what_a_space_has_as_it_stands_wins_unless_by_accident():
    space = space_with(["run-v", "run", "youtube", "you", "tube", "dog1", "dog", "cat", "owl"])
    assert MatchedItems(space, ["run-v", "img/YouTube.png", "dog1"]).words == [
        "run-v",
        "youtube",
        "dog1",
    ]
    assert MatchedItems(space, ["dog1", "cat1", "owl1"]).words == ["dog", "cat", "owl"]
    assert MatchedItems(space_with(["t-shirt"]), ["t.shirt"]).words == ["t-shirt"]


def test_the_pair_of_two_senses_of_one_word_is_left_out():
    table = ratings(["bat (animal)", "bat (club)", "otter", "whale", "heron"])
    with warnings.catch_warnings(action="ignore", category=ConnoteWarning):
        score = connote.evaluate(SPACE, table).iloc[0]
    cosines = [SPACE.similarity(a[:5].strip(" ("), b[:5].strip(" (")) for a, b, _ in table.values]
    assert score["n"] == 9
    assert score["value"] == pytest.approx(np.corrcoef(cosines[1:], table["rating"][1:])[0, 1])


def test_commands_that_take_one_word_read_its_label():
    with pytest.warns(ConnoteWarning, match="'img/otter.jpg' as 'otter'"):
        nearest = connote.neighbors(SPACE, "img/otter.jpg")
    pd.testing.assert_frame_equal(nearest, connote.neighbors(SPACE, "otter"))
    with pytest.warns(ConnoteWarning, match="'otter-n' as 'otter'"):
        weights = connote.explain(SPACE, "otter-n")
    pd.testing.assert_frame_equal(weights, connote.explain(SPACE, "otter"))
