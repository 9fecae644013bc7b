import shutil

import numpy as np
import pytest

import connote
from connote import ConnoteError, ConnoteWarning
from connote.corpus import store


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ({"topic": "nature"}, "topic == 'nature'"),
        ({"year": [1990, 1993]}, "year in (1990, 1993)"),
        (
            ["topic != nature", "year>=2000", "year<2004"],
            "topic != 'nature' and 2000 <= year < 2004",
        ),
        (["year=1991.0", "year=1992", "topic=nature"], "year == 1992"),
        ("title~page 1?", "10 <= source_id <= 19"),
    ],
)
def test_where_agrees_with_pandas(topics, where, query, monkeypatch):
    monkeypatch.setattr(store, "_PIECE", 37)
    chosen = connote.context(topics, where=where)
    expected = topics.documents.query(query)
    assert chosen.documents.equals(expected.reset_index(drop=True))
    assert list(chosen) == [topics.tokens(i) for i in expected.index]
    assert chosen.counts.tolist() == np.bincount(chosen.ids).tolist()
    assert (np.diff(chosen.counts) <= 0).all()


def test_a_field_may_hold_lists():
    corpus = connote.build_corpus([{"text": "a", "tags": ["x", "y"]}, {"text": "b", "tags": []}])
    assert list(connote.context(corpus, where="tags=y")) == [["a"]]
    assert list(connote.context(corpus, where="tags!=y")) == [["b"]]


def test_a_context_outlives_its_source_and_keeps_source_ids(topics_file, tmp_path):
    whole = connote.build_corpus(topics_file, tmp_path / "whole.corpus")
    part = connote.context(connote.context(whole, where="topic=transport"), where="year=1991")
    expected = whole.tokens(31)
    shutil.rmtree(whole.path)
    reopened = connote.Corpus.open(part.path)
    assert reopened.documents["source_id"][1] == 31
    assert reopened.tokens(1) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "topic=natrue"}, "Did you mean 'nature'"),
        ({"where": ["topic=nature", "topic=trains"]}, "no document has topic=trains"),
        ({"where": "topik=nature"}, "Did you mean 'topic'"),
        ({"where": "nature"}, "FIELD=VALUE"),
        ({"where": "topic>3"}, "compares numbers"),
        ({"where": "year>2000 and topic=nature"}, "its own `where`"),
        ({"where": "year>=2,000"}, "plain number"),
        ({"where": "year>=2000-01"}, "compares ISO dates"),
        ({"where": ["topic=nature", "year=1991"]}, "no document meets"),
        ({"size": "1B"}, "Ask for no more"),
        ({"size": 3}, "every document is longer"),
        ({"size": "lots"}, "neither a number"),
        ({}, "Say which documents"),
    ],
)
def test_bad_choices(topics, options, message):
    with pytest.raises(ConnoteError, match=message):
        connote.context(topics, **options)


def test_other_spellings_of_a_value_are_reported():
    corpus = connote.build_corpus([{"text": "a", "topic": t} for t in ("nature", "Nature")])
    with pytest.warns(ConnoteWarning, match="also written Nature"):
        assert len(connote.context(corpus, where="topic=nature")) == 1


def test_size_matched_samples(topics):
    nature = connote.context(topics, where="topic=nature")
    first, again, other = (connote.context(topics, size=nature.path, seed=s) for s in (1, 1, 2))
    assert 0 <= nature.size - first.size < 20
    assert first.manifest == again.manifest
    assert first.documents["source_id"].tolist() != other.documents["source_id"].tolist()
    assert first.documents["source_id"].is_unique
    assert 0.4 < (first.documents["topic"] == "nature").mean() < 0.6
    assert connote.context(topics, size="5k").manifest["parameters"]["size"] == 5000


def words_by_topic(corpus):
    return corpus.documents.assign(n=np.diff(corpus.offsets)).groupby("topic")["n"].sum().tolist()


def test_both_readings_of_a_mixture(topics):
    large = connote.context(topics, where="topic=nature")
    small = connote.context(topics, where=["topic=transport", "year<2005"])
    halves = connote.mix([large, small], take=[0.5, 0.5])
    assert words_by_topic(halves) == pytest.approx([large.size / 2, small.size / 2], abs=20)
    equal = connote.mix([large, small], shares=[1, 1])
    assert words_by_topic(equal) == pytest.approx([small.size] * 2, abs=20)
    sized = connote.mix([large, small], shares=[0.25, 0.75], size=6000)
    assert words_by_topic(sized) == pytest.approx([1500, 4500], abs=20)
    assert words_by_topic(connote.mix([large, small])) == [large.size, small.size]
    assert list(sized) == [topics.tokens(i) for i in sized.documents["source_id"]]


def test_bad_mixtures(topics):
    with pytest.raises(ConnoteError, match="one number for each"):
        connote.mix([topics, topics], shares=[1])
    with pytest.raises(ConnoteError, match="from 0 to 1"):
        connote.mix([topics, topics], take=[2, 1])
    with pytest.raises(ConnoteError, match="different rules"):
        connote.mix([topics, connote.build_corpus(["A b"], lowercase=False)])


def test_dates_and_long_ids():
    big = 10**18
    fields = [
        {"day": "2004-12-31T23:00", "id": big + 1},
        {"day": "2005-01-31T09:30", "id": big + 2},
        {},
    ]
    corpus = connote.build_corpus(
        {"text": text, **f} for text, f in zip("abc", fields, strict=True)
    )
    assert list(connote.context(corpus, where=["day>=2005-01", "day<=2005-01-31"])) == [["b"]]
    assert list(connote.context(corpus, where={"id": big + 1})) == [["a"]]
