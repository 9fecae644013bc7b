import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote import ConnoteError, ConnoteWarning
from connote.corpus.formats import documents as readers


def tokens(text, **options):
    return connote.build_corpus(iter([text]), **options).tokens(0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A B747 is a 4x4 counterrevolutionary", "a b747 is a 4x4 counterrevolutionary"),
        ("café cafe\u0301 CAFÉ", "café café café"),
        ("don’t don't 'quoted' dogs'", "don't don't quoted dogs"),
        ("ΟΔΟΣ οδός, Выдра; हिन्दी भाषा", "οδος οδός выдра हिन्दी भाषा"),
        ("well-known—so\u00a0it is…", "well known so it is"),
        ("hy\u00adphen snake_case __x__", "hyphen snake_case x"),
        ("می\u200cخواهم 🦦\ufe0f otter", "می\u200cخواهم otter"),
    ],
)
def test_rules(text, expected):
    assert tokens(text) == expected.split()


def plain_tokens(text):
    found, word = [], ""
    for at, character in enumerate(text + " "):
        letter = character.isalnum()
        mark = unicodedata.category(character).startswith("M")
        link = character in "'’_" and text[at + 1 : at + 2].isalnum()
        if letter or (word and (mark or link)):
            word += character
        elif word:
            found.append(unicodedata.normalize("NFC", word.lower().replace("’", "'")))
            word = ""
    return found


@given(st.lists(st.text("abAZ9 .'’_-\néßΣ\u0301क\u093f語𐐀😀\0", max_size=60), max_size=8))
def test_agrees_with_a_plain_loop(documents):
    documents = [*documents, "last"]
    corpus = connote.build_corpus(iter(documents))
    expected = [plain_tokens(text) for text in documents]
    assert list(corpus) == expected
    counts = Counter(word for words in expected for word in words)
    assert list(zip(corpus.words, corpus.counts, strict=True)) == sorted(
        counts.items(), key=lambda entry: (-entry[1], entry[0])
    )


def test_many_spellings_stay_distinct_as_the_table_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "BATCH_SIZE", 5000)
    words = [f"{'x' * (i % 25)}{i}" for i in range(30_000)] * 2
    (tmp_path / "a.txt").write_text(" ".join(words))
    corpus = connote.build_corpus(tmp_path / "a.txt")
    assert list(corpus) == [words]
    assert set(corpus.counts) == {2}


def test_tokenised_text_is_left_alone():
    assert tokens("U.S. C++ sea\u00a0cow ,", tokenised=True) == ["U.S.", "C++", "sea\u00a0cow", ","]
    assert tokens(["sea lion", "Otter"]) == ["sea lion", "Otter"]
    assert tokens(["Otter"], lowercase=True) == ["otter"]
    assert tokens("Der Hund", lowercase=False) == ["Der", "Hund"]


def test_phrases():
    phrases = ["Polar Bear", "polar bear cub", "t-shirt"]
    text = "A polar bear cub, a POLAR\nbear. Polar. Bear polar-bear T-shirt polar"
    corpus = connote.build_corpus([text, "bear"], phrases=phrases)
    expected = "a polar_bear_cub a polar_bear polar bear polar_bear t_shirt polar"
    assert list(corpus) == [expected.split(), ["bear"]]
    assert corpus.manifest["tokeniser"]["phrases"] == ["polar_bear", "polar_bear_cub", "t_shirt"]
    assert tokens(["a", "polar", "bear"], phrases=["polar bear"]) == ["a", "polar_bear"]


@pytest.mark.parametrize("size", [1, 3, 7, 11, 16])
def test_phrases_and_lines_survive_any_cut(tmp_path, monkeypatch, size):
    (tmp_path / "a.txt").write_text(
        "x polar bear cub y polar, bear polar\n\n \nbear polar  bear\n" * 3
    )
    monkeypatch.setattr(readers, "BATCH_SIZE", size)
    corpus = connote.build_corpus(tmp_path / "a.txt", phrases=["polar bear", "polar bear cub"])
    assert (
        list(corpus)
        == [["x", "polar_bear_cub", "y", "polar", "bear", "polar"], ["bear", "polar_bear"]] * 3
    )
    assert corpus.documents["source_line"].tolist() == [1, 4, 5, 8, 9, 12]


def test_phrases_that_cannot_match_are_reported():
    with pytest.warns(ConnoteWarning, match="never occur: sea_cow"):
        tokens("a sea lion", phrases=["sea cow"])
    with pytest.raises(ConnoteError, match="punctuation inside"):
        tokens("st. bernard", phrases=["st. bernard"])
