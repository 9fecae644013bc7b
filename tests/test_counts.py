"""Parsed corpora, co-occurrence counts and PPMI, against plain loops."""

import lzma
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote import ConnoteError
from connote.compute.progress import Meter
from connote.corpus.formats import conllu
from connote.methods.svd import counts


def lines(*rows):
    cells = (row.split() for row in rows)
    return "".join(f"{i}\t{w}\t_\t_\t_\t_\t{h}\t{r}\t_\t_\n" for i, w, h, r in cells) + "\n"


PARSED = (
    "# newdoc id = otters\n# text = Otters don't eat.\n"
    + lines("1 Otters 4 nsubj", "2-3 don't _ _", "2 do 4 aux", "3 n't 4 neg", "4 eat 0 root")[:-1]
    + lines("4.1 fish _ _", "5 . 4 punct")
    + lines("1 eat 0 root", "2-2 , _ _", "2 , 1 punct", "3 eels 1 obj")
    + "# newdoc id = eels\n"
    + lines("1 Eels 2 nsubj", "2 eat 0 root")
)


def edges(corpus):
    words = [word for document in corpus for word in document]
    heads, relations = corpus.parse_part("heads"), corpus.parse_part("relations")
    return [
        (word, corpus.relation_names[relations[i]], words[i + heads[i]])
        for i, word in enumerate(words)
        if heads[i]
    ]


@pytest.fixture
def parsed(tmp_path):
    (tmp_path / "a.conllu").write_text(PARSED)
    return connote.build_corpus(tmp_path / "a.conllu")


@pytest.mark.parametrize("untidy", [False, True])
def test_conllu_keeps_every_edge_between_words(tmp_path, monkeypatch, untidy):
    text = "\ufeff" + PARSED.rstrip().replace("\n", "\r\n") if untidy else PARSED
    monkeypatch.setattr(conllu, "_BATCH_WORDS", 1 if untidy else 100)
    (tmp_path / "a.conllu").write_bytes(text.encode())
    corpus = connote.build_corpus(tmp_path / "a.conllu")
    assert list(corpus) == [["otters", "do", "n't", "eat", "eat", "eels"], ["eels", "eat"]]
    assert corpus.documents["title"].tolist() == ["otters", "eels"]
    assert corpus.parse_part("sentences").tolist() == [0, 4, 6, 8]
    assert edges(corpus) == [
        ("otters", "nsubj", "eat"),
        ("do", "aux", "eat"),
        ("n't", "neg", "eat"),
        ("eels", "obj", "eat"),
        ("eels", "nsubj", "eat"),
    ]


def test_contexts_and_mixtures_keep_the_parse(parsed):
    eels = connote.context(parsed, where="title=eels")
    assert edges(eels) == [("eels", "nsubj", "eat")]
    with pytest.warns(connote.ConnoteWarning, match="repeats 1 document"):
        mixed = connote.mix([eels, parsed])
    assert edges(mixed) == edges(eels) + edges(parsed)
    assert mixed.parse_part("sentences").tolist() == [0, 2, 6, 8, 10]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2\tdo\t_\t", "2\tdo\t", "line 5: 9 fields"),
        ("4\taux", "9\taux", "line 5: the head '9'"),
        ("4\taux", "x\taux", "line 5: the head 'x'"),
        ("\n\n1\teat", "\n1\teat", "line 10: .*blank line"),
    ],
)
def test_malformed_conllu(tmp_path, old, new, message):
    (tmp_path / "a.conllu").write_text(PARSED.replace(old, new))
    with pytest.raises(ConnoteError, match=f"a.conllu, {message}"):
        connote.build_corpus(tmp_path / "a.conllu")


def test_parsed_and_plain_text_do_not_mix(parsed, tmp_path):
    (tmp_path / "b.txt").write_text("plain words")
    with pytest.raises(ConnoteError, match="some not"):
        connote.build_corpus([tmp_path / "a.conllu", tmp_path / "b.txt"])


def test_spacy_parses_as_the_corpus_is_built():
    pytest.importorskip("en_core_web_sm", reason="needs the parse extra and its English model")
    documents = ["Otters eat fish. They swim.", "", "Herons catch small frogs."]
    corpus = connote.build_corpus(documents, parse="en_core_web_sm", threads=1)
    assert [len(words) for words in corpus] == [5, 0, 4]
    assert {("otters", "nsubj", "eat"), ("small", "amod", "frogs")} <= set(edges(corpus))


def test_a_missing_parser_is_reported_with_its_remedy():
    with pytest.raises(ConnoteError, match=r"pip install|spacy download"):
        connote.build_corpus(["a b"], parse="no_such_model")


def test_a_fraction_keeps_whole_documents(topics_file, topics):
    part = connote.build_corpus(topics_file, fraction=0.25)
    assert 70 < len(part) < 130
    assert list(part) == [topics.tokens(line - 1) for line in part.documents["source_line"]]


def count(corpus, kind, folder, words=None, window=2, min_count=1, cutoff=1):
    words = np.arange(len(corpus.words)) if words is None else words
    return counts.Tally(corpus, words, kind, window, min_count, folder).total(
        cutoff, Meter("", show=False)
    )


def columns(matrix):
    """A matrix's columns that are not zero, in an order of their own."""
    return sorted(column for column in np.round(matrix.T, 4).tolist() if any(column))


def table(cells, words):
    features = sorted({feature for _, feature in cells})
    return np.array([[cells[word, feature] for feature in features] for word in words], float)


@given(
    documents=st.lists(st.lists(st.sampled_from("aaabbcde"), max_size=12), max_size=6),
    window=st.integers(1, 4),
    cutoff=st.integers(1, 2),
    piece=st.integers(1, 40),
)
def test_counts_and_ppmi_agree_with_plain_loops(tmp_path_factory, documents, window, cutoff, piece):
    documents = [*documents, list("abab")]
    corpus, folder = connote.build_corpus(documents), tmp_path_factory.mktemp("counts")
    rows = np.arange(len(corpus.words))[::2]
    common = {w for w, n in zip(corpus.words, corpus.counts, strict=True) if n >= 2}
    expected = {
        "documents": Counter((word, i) for i, words in enumerate(documents) for word in words),
        "window": Counter(
            (words[i], (j > i, words[j]))
            for words in documents
            for i in range(len(words))
            for j in range(len(words))
            if 0 < abs(i - j) <= window and words[j] in common
        ),
    }
    for kind, cells in expected.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(counts, "_PIECE", piece)
            patch.setattr(counts, "_BAND", piece)
            found = count(corpus, kind, folder, rows, window, 2, cutoff)
        full = table(cells, [corpus.words[i] for i in rows])
        assert columns(found.matrix.toarray().astype(float)) == columns(full * (full >= cutoff))
        with np.errstate(all="ignore"):
            pmi = np.log(full * full.sum() / np.outer(full.sum(axis=1), full.sum(axis=0)))
        wanted, ours = np.where((full >= cutoff) & (pmi > 0), pmi, 0), counts.ppmi(found).toarray()
        np.testing.assert_allclose(ours @ ours.T, wanted @ wanted.T, atol=1e-4)


def test_dependency_counts_run_both_ways(parsed, tmp_path):
    cells = Counter((word, ("of", relation, head)) for word, relation, head in edges(parsed))
    cells += Counter((head, ("has", relation, word)) for word, relation, head in edges(parsed))
    found = count(parsed, "dependencies", tmp_path).matrix.toarray().astype(float)
    assert columns(found) == columns(table(cells, parsed.words))


def test_real_treebank(data):
    path = data / "ud-ewt" / "weblog.conllu.xz"
    expected = []
    for sentence in lzma.decompress(path.read_bytes()).decode().split("\n\n"):
        rows = {
            r[0]: r for r in (line.split("\t") for line in sentence.split("\n")) if r[0].isdigit()
        }
        words = {key: r[1].lower() for key, r in rows.items() if any(map(str.isalnum, r[1]))}
        expected += [
            (words[k], r[7], words[r[6]]) for k, r in rows.items() if {k, r[6]} <= set(words)
        ]
    assert len(expected) > 30_000
    assert edges(connote.build_corpus(path)) == expected
