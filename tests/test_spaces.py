import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist

import connote
from connote import ConnoteError, ConnoteWarning, Space
from connote.space.formats import word2vec_reader


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def load(tmp_path, content, **options):
    (tmp_path / "v.txt").write_bytes(content)
    return connote.load(tmp_path / "v.txt", **options)


@pytest.mark.parametrize(
    "content",
    [
        b"otter 1 0\nheron 0 1",
        b"2 2\notter 1.000000 0.000000 \nheron 0 1e0 \n",
        b"\xef\xbb\xbf2 2\r\notter 1 0\r\n\r\nheron  0 1\r\n\r\n",
        b"otter\t1\t0\nheron\t0\t1\n",
        "otter 1 0\nheron 0 1".encode("utf-16"),
        gzip.compress(b"otter 1 0\nheron 0 1"),
        b"2 2\notter " + floats(1, 0) + b"heron " + floats(0, 1),
        b"2 2\notter " + floats(1, 0) + b"\nheron " + floats(0, 1) + b"\n",
    ],
)
def test_every_layout_gives_the_same_space(tmp_path, content):
    space = load(tmp_path, content)
    assert space.words == ["otter", "heron"]
    assert space.vectors.tolist() == [[1, 0], [0, 1]]


def test_odd_but_valid_files(tmp_path):
    assert load(tmp_path, "sea\u00a0cow 1 0\n\u2028 0 1".encode()).words == [
        "sea\u00a0cow",
        "\u2028",
    ]
    assert load(tmp_path, b"2 1\nowl " + floats(1) + b"eel " + floats(2)).words == ["owl", "eel"]
    with pytest.warns(ConnoteWarning, match="occur again: a"):
        assert load(tmp_path, b"a 1 0\nb 0 1\na 5 5").vectors.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 2\notter 1 0\nheron 7", "line 3: 1 value"),
        (b"3 2\notter 1 0\nheron 0 1", "promises 3 words"),
        (b"1 2\notter 1 0\nheron 0 1", "promises 1 word"),
        (b"1000000000000 2\notter 1 0", "promises 1,000,000,000,000 words"),
        (b"2 2\notter 1 0\nheron nan 1", "line 3: a value is nan"),
        (b"otter 1 0\nheron 1e99 1", "line 2: a value is nan or infinite"),
        (b"otter 1 0\nheron x 1", "line 2: 'x' is not a number"),
        (b"2 2\notter " + floats(1, 0) + b"heron " + floats(0), "cut short .* entry 2"),
        (b"1 2\notter " + floats(1, np.nan), "entry 1: a value is nan"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText.*\.vec"),
        (b"", "is empty"),
        (b"word1,word2,score\n", "not a vector file"),
    ],
)
def test_bad_files(tmp_path, content, message):
    with pytest.raises(ConnoteError, match=f"v.txt.*{message}"):
        load(tmp_path, content)


def test_keys_cut_inside_a_character(tmp_path):
    content = b"2 1\ncaf\xc3 " + floats(1) + b"caf\xc4 " + floats(2)
    with pytest.raises(ConnoteError, match=r"entry 1: .*escape=True"):
        load(tmp_path, content)
    assert load(tmp_path, content, escape=True).words == ["caf\\xc3", "caf\\xc4"]


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz"])
def test_gensim_reads_ours_and_we_read_its(trained, tmp_path, name, monkeypatch):
    monkeypatch.setattr(word2vec_reader, "_PIECE", 1000)
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    ours = connote.convert(trained, tmp_path / name)
    theirs = keyed.load_word2vec_format(ours, binary=name == "v.bin")
    assert theirs.index_to_key == trained.words
    assert np.array_equal(theirs.vectors, trained.vectors)
    theirs.save_word2vec_format(str(tmp_path / f"g{name}"), binary=name == "v.bin")
    back = connote.load(tmp_path / f"g{name}")
    assert back.words == trained.words
    assert np.array_equal(back.vectors, trained.vectors)
    assert [w for w, _ in back.most_similar("otter")] == [
        w for w, _ in theirs.most_similar("otter")
    ]


@given(
    st.lists(
        st.text(st.characters(codec="utf-8"), min_size=1), min_size=3, max_size=3, unique=True
    ),
    arrays("f4", (3, 4), elements=st.floats(allow_nan=False, allow_infinity=False, width=32)),
    st.sampled_from(["v.txt", "v.bin", "v.space"]),
)
def test_an_export_reads_back_exactly_or_is_refused(tmp_path_factory, words, vectors, name):
    path = tmp_path_factory.mktemp("export") / name
    if name != "v.space" and set("".join(words)) & set(" \t\n\r\f\v"):
        with pytest.raises(ConnoteError, match="`underscores=True`"):
            connote.convert(Space(words, vectors), path)
        assert not path.exists()
        return
    back = connote.load(connote.convert(Space(words, vectors), path))
    assert back.words == words
    assert np.array_equal(back.vectors, vectors)


def test_underscores(tmp_path):
    path = connote.convert(
        Space(["sea lion", "eel"], np.eye(2)), tmp_path / "v.txt", underscores=True
    )
    assert connote.load(path)["sea lion"].tolist() == [1, 0]
    with pytest.raises(ConnoteError, match="spelt alike"):
        connote.convert(Space(["a b", "a_b"], np.eye(2)), tmp_path / "w.txt", underscores=True)


def test_runs_survive_a_copy_and_export_alone(trained, tmp_path):
    copied = connote.load(connote.convert(trained.path, tmp_path / "copy.space"))
    assert copied.manifest == trained.manifest
    alone = connote.load(connote.convert(trained.path, tmp_path / "one.space", run=2))
    assert (alone.seed, alone.manifest["seed"], len(alone.runs)) == (2, 2, 1)
    assert np.array_equal(alone.arrays["outputs"], trained.runs[2].arrays["outputs"])


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_cosines_agree_with_scipy(tmp_path, kind):
    vectors = np.random.default_rng(0).normal(size=(30, 9)).clip(0)
    words = [f"w{i}" for i in range(30)]
    space = connote.load(connote.convert(Space(words, kind(vectors)), tmp_path / "x.space"))
    assert sparse.issparse(space.vectors) == (kind is not np.asarray)
    cosines = 1 - cdist(vectors, vectors, "cosine")
    assert space.similarity("w3", "w4") == pytest.approx(cosines[3, 4], abs=1e-6)
    nearest = connote.neighbors(space, "w3", top=5)
    assert nearest["word"].tolist() == [words[i] for i in np.argsort(-cosines[3])[1:6]]


def test_stimuli_find_their_words():
    words = ["otter", "US", "us", "polar_bear", "New_York", "café", "c", "t_shirt"]
    space = Space(words, np.eye(8))
    asked = ["Otter ", "US", "Us", "Polar bear", "New York", "CAFE\u0301", "C++", "T-shirt"]
    assert [space.find(item) for item in asked] == [0, 1, 2, 3, 4, 5, None, 7]
    with pytest.raises(KeyError, match=r"no word 'oter'\. Did you mean 'otter'"):
        space["oter"]


def test_a_corpus_that_keeps_case_keeps_it_for_stimuli():
    corpus = connote.build_corpus(["Essen essen laufen"] * 5, lowercase=False)
    space = connote.train(corpus, seeds=1)
    assert space.find("Essen") != space.find("essen")
    assert "Laufen" not in space


@pytest.mark.parametrize(
    ("words", "vectors", "message"),
    [("ab", np.eye(3), "shape"), ("aa", np.eye(2), "twice"), ("a", [[np.inf]], "infinity")],
)
def test_bad_spaces(words, vectors, message):
    with pytest.raises(ConnoteError, match=message):
        Space(words, vectors)


def test_load_names_the_option_that_is_wrong(tmp_path):
    (tmp_path / "a.txt").write_text("cat 1 0\n")
    with pytest.raises(ConnoteError, match="`encoding` must be text, not True"):
        connote.load(tmp_path / "a.txt", encoding=True)
