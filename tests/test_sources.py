"""The sources of predictions. Downloads are from a local server only."""

import hashlib
import io
import json
import shutil
import socket
import tarfile
import zipfile
from dataclasses import replace

import msgpack
import numpy as np
import pytest

import connote
from connote import ConnoteError
from connote.prediction.sources import encoder, english_vectors, registry, wordnet_files
from connote.prediction.sources.encoder import Encoder
from connote.prediction.sources.english_vectors import EnglishVectors
from connote.prediction.sources.registry import SOURCES, source_folder, source_record
from connote.prediction.sources.spacy_keys import key_of

MODEL = "en_core_web_lg/en_core_web_lg-3.8.0"
VECTORS = np.arange(12, dtype=np.float32).reshape(4, 3)
ROWS = {"the": 2, "Apple": 3, "The": 2, "root": 0, "apple": 3, "NASA": 1}  # from the commonest
REFERENCE = "sentence-transformers/all-MiniLM-L6-v2"
SPACYS = {"otter": [0.26883, -0.68712], "number": [-0.02483, 0.32008], "café": [1.3012, -0.37694]}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:bz2") as archive:
        for name, member in files.items():
            (about := tarfile.TarInfo(name)).size = len(member)
            archive.addfile(about, io.BytesIO(member))
    return content.getvalue()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, on a machine where no other program has installed a source."""
    monkeypatch.setenv("CONNOTE_CACHE", str(tmp_path / "cache"))
    for name, source in SOURCES.items():
        monkeypatch.setitem(SOURCES, name, replace(source, installed=lambda: None))
    return tmp_path / "cache"


@pytest.fixture
def package(monkeypatch):
    """The files of a tiny package in spaCy's layout, whose hashes stand in for the real ones."""
    np.save(vectors := io.BytesIO(), VECTORS)
    keys = {449 if word == "root" else key_of(word): row for word, row in ROWS.items()}
    files = {
        "vocab/key2row": msgpack.packb(keys),
        "vocab/strings.json": json.dumps(sorted({*ROWS, "unlisted"} - {"root"})).encode(),
        "vocab/vectors": vectors.getvalue(),
    }
    monkeypatch.setattr(english_vectors, "HASHES", {n: sha256(c) for n, c in files.items()})
    meta = json.dumps({"lang": "en", "name": "core_web_lg", "version": "3.8.0"}).encode()
    inner = {f"{MODEL}/{name}": content for name, content in files.items()}
    outer = {"en_core_web_lg/__init__.py": b"import spacy", "en_core_web_lg/meta.json": meta}
    return {**inner, **outer, f"{MODEL}/meta.json": meta}


@pytest.fixture
def wordnet(monkeypatch):
    """Files in WordNet's layout, with two entries each."""
    monkeypatch.setattr(wordnet_files, "_ENTRIES", dict.fromkeys(wordnet_files._ENTRIES, 2))
    content = b"  1 WordNet 3.0 Copyright 2006 by Princeton University.  \n"
    for word in (b"otter", b"seal"):
        content += b"%08d 05 n 01 %s 0 000 | a swimmer  \n" % (len(content), word)
    return dict.fromkeys(wordnet_files._ENTRIES, content)


def assert_converted(folder):
    vectors = EnglishVectors(folder)
    assert vectors.words == ["the", "Apple", "root", "NASA"]
    for word, row in ROWS.items():
        np.testing.assert_array_equal(vectors.vectors[vectors.find(word)], VECTORS[row])
    assert [vectors.find(word) for word in ("THE", "unlisted", "", "\ud800")] == [None] * 4
    space = connote.load(folder)
    assert space.words == ["the", "apple", "root", "NASA"]
    np.testing.assert_array_equal(space["Apple"], VECTORS[3])


def test_keys_are_those_that_spacy_documents():
    assert key_of("coffee") == 3197928453018144401
    assert key_of("love") == 3702023516439754181


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize(
    "given",
    [
        "",
        "lib/python3.12/site-packages",
        "lib/python3.12/site-packages/en_core_web_lg",
        "lib/python3.12/site-packages/en_core_web_lg/__init__.py",
        f"lib/python3.12/site-packages/{MODEL}",
        f"lib/python3.12/site-packages/{MODEL}/vocab",
        "model.whl",
        "model.tar.bz2",
    ],
)
def test_vectors_come_from_any_level_of_the_package(tmp_path, package, given):
    written(tmp_path / "env/lib/python3.12/site-packages", package)
    written(tmp_path / "env", {"model.whl": zipped(package), "model.tar.bz2": tarred(package)})
    folder = connote.fetch("english-vectors", from_folder=tmp_path / "env" / given)
    assert source_folder("english-vectors") == folder
    assert_converted(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("_lg", "_md", "holds en_core_web_md 3.8.0, but .* en_core_web_lg 3.8.0"),
        ("3.8.0", "3.7.1", "holds en_core_web_lg 3.7.1, but"),
        ("NASA", "NATO", "strings.json does not have its published hash"),
        ("key2row", "rows", "has no vocab/key2row. Give the folder or the wheel"),
        ('"lang"', "lang", "meta.json is damaged"),
    ],
)
def test_another_or_a_damaged_package_is_refused(tmp_path, cache, package, old, new, message):
    other = {n.replace(old, new): c.replace(old.encode(), new.encode()) for n, c in package.items()}
    with pytest.raises(ConnoteError, match=message):
        connote.fetch("english-vectors", from_folder=written(tmp_path / "packages", other))
    assert not list(cache.iterdir())


@pytest.mark.usefixtures("cache")
def test_an_installed_package_is_taken_without_importing_it(tmp_path, package, monkeypatch):
    monkeypatch.syspath_prepend(written(tmp_path / "packages", package))
    monkeypatch.setitem(SOURCES, "english-vectors", english_vectors.ENGLISH_VECTORS)
    assert_converted(source_folder("english-vectors"))


def test_the_wheel_is_downloaded_once_resumed_and_checked(site, cache, package, monkeypatch):
    wheel, address = zipped(package), f"/{english_vectors.WHEEL}"
    monkeypatch.setattr(english_vectors, "WHEEL_SHA256", sha256(wheel))
    monkeypatch.setattr(english_vectors, "_HOME", site.url)
    monkeypatch.delenv("CONNOTE_OFFLINE")
    site.files[address] = wheel + b"!"
    with pytest.raises(ConnoteError, match="does not have its published hash"):
        source_folder("english-vectors")
    site.files[address], site.faults[address], site.requests = wheel, ["cut"], []
    folder = source_folder("english-vectors")
    assert connote.fetch("English_Vectors") == source_folder("english-vectors") == folder
    assert ["Range" in headers for _, headers in site.requests] == [False, True]
    assert_converted(folder)
    assert not list(cache.rglob("*.whl"))
    hashed = sha256(package[f"{MODEL}/vocab/vectors"])
    assert source_record("english-vectors") == {"version": "3.8.0", "sha256": hashed}
    next(folder.rglob("keys.npy")).write_bytes(b"")
    assert_converted(source_folder("english-vectors"))


@pytest.mark.usefixtures("cache")
def test_wordnet_is_the_same_from_the_web_a_folder_and_windows(
    site, tmp_path, wordnet, monkeypatch
):
    tree = {f"WordNet-3.0/dict/{name}": content for name, content in wordnet.items()}
    site.files[f"/{wordnet_files.ARCHIVE}"] = archive = tarred(tree)
    monkeypatch.setattr(wordnet_files, "ARCHIVE_SHA256", sha256(archive))
    folder = connote.fetch("wordnet", mirror=site.url)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == wordnet
    record = source_record("wordnet")
    windows = {name: content.replace(b"\n", b"\r\n") for name, content in wordnet.items()}
    nltk = zipped({f"wordnet/{name}": content for name, content in wordnet.items()})
    written(tmp_path, {**tree, "wordnet.zip": nltk})
    for given in (written(tmp_path / "pc", windows), "", "WordNet-3.0", "wordnet.zip"):
        connote.fetch("wordnet", from_folder=tmp_path / given)
        assert source_record("wordnet") == record
    repaired = wordnet | {"data.verb": wordnet["data.verb"].replace(b"seal", b"swim")}
    connote.fetch("wordnet", from_folder=written(tmp_path / "debian", repaired))
    assert source_record("wordnet") != record


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content.replace(b"3.0", b"3.1"), "holds WordNet 3.1"),
        (lambda content: content[:-5], "data.noun has 1 entries, where WordNet 3.0 has 2"),
        (lambda content: content.replace(b"otter", b"sea_otter"), "data.noun has been edited"),
    ],
)
def test_a_wrong_wordnet_is_refused_and_the_right_one_stays(tmp_path, wordnet, spoil, message):
    folder = connote.fetch("wordnet", from_folder=written(tmp_path / "good", wordnet))
    bad = written(tmp_path / "bad", wordnet | {"data.noun": spoil(wordnet["data.noun"])})
    with pytest.raises(ConnoteError, match=message):
        connote.fetch("wordnet", from_folder=bad)
    assert source_folder("wordnet") == folder


@pytest.mark.usefixtures("cache")
def test_an_archive_that_is_cut_short_is_refused(tmp_path, wordnet):
    written(tmp_path, {"a.tar.bz2": tarred(wordnet)[:-30], "a.zip": zipped(wordnet)[:-30]})
    for name in ("a.tar.bz2", "a.zip"):
        with pytest.raises(ConnoteError, match="damaged archive"):
            connote.fetch("wordnet", from_folder=tmp_path / name)


@pytest.mark.usefixtures("cache")
def test_the_encoder_comes_from_its_pinned_revision_or_a_folder(site, tmp_path, monkeypatch):
    files = {"tokenizer.json": b"{}", "onnx/model.onnx": b"weights"}
    monkeypatch.setattr(encoder, "HASHES", {name: sha256(c) for name, c in files.items()})
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    pinned = f"/{encoder.REPOSITORY}/resolve/{encoder.REVISION}"
    site.described = {"X-Repo-Commit": encoder.REVISION, "ETag": '"1"'}
    with pytest.raises(ConnoteError, match=r"did not give tokenizer\.json"):
        connote.fetch("encoder", mirror=site.url)
    site.files = {f"{pinned}/{name}": content + b"!" for name, content in files.items()}
    with pytest.raises(ConnoteError, match="does not have its published hash"):
        connote.fetch("encoder", mirror=site.url)
    site.files = {f"{pinned}/{name}": content for name, content in files.items()}
    folder = connote.fetch("encoder", mirror=site.url)
    assert (folder / "onnx/model.onnx").read_bytes() == b"weights"
    record = source_record("encoder")
    shutil.copytree(folder.parent, tmp_path / "copy")
    connote.fetch("encoder", from_folder=tmp_path / "copy")
    assert source_record("encoder") == record


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize("name", SOURCES)
def test_with_no_network_there_is_one_try_and_a_remedy(name, monkeypatch):
    tries = []

    def no_address(*arguments, **_):
        tries.append(arguments)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_address)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    with pytest.raises(ConnoteError, match="CONNOTE_OFFLINE is set"):
        source_folder(name)
    assert not tries
    monkeypatch.delenv("CONNOTE_OFFLINE")
    with pytest.raises(ConnoteError, match=f"could not be reached.*'{name}', from_folder="):
        source_folder(name)
    assert len(tries) == 1
    assert registry.stored(name) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "wordnet", "output": "here"}, "goes to the cache"),
        ({"name": "wordnet", "from_folder": "absent"}, "no such file or folder"),
        ({"name": "wordnet", "from_folder": ".", "mirror": "http://127.0.0.1"}, "not both"),
        ({"name": "english-vector", "from_folder": "."}, "Did you mean 'english-vectors'"),
        ({"name": "word-net"}, "Did you mean 'wordnet'"),
    ],
)
def test_options_that_cannot_apply_are_refused(arguments, message):
    with pytest.raises(ConnoteError, match=message):
        connote.fetch(**arguments)


def test_the_command_takes_a_folder_and_its_advice_can_be_typed(sources, cache, site, command):
    failed = command("fetch", "wordnet", "--mirror", site.url, ok=False)
    assert "`connote fetch wordnet --from FOLDER`" in failed.stderr
    done = command("fetch", "wordnet", "--from", sources["wordnet"])
    assert done.stdout.strip() == str(source_folder("wordnet"))
    assert done.stdout.startswith(str(cache))


def test_the_real_vectors_are_spacys(sources):
    vectors = EnglishVectors(sources["english-vectors"])
    assert vectors.vectors.shape == (342_918, 300)
    assert vectors.words[:3] == [".", ",", "the"]
    assert vectors.find("Turkey") == vectors.find("turkey") < vectors.find("platypus")
    # As spaCy 3.8 gives them. `number` is one of its own labels, and so is filed under no hash.
    for word, start in SPACYS.items():
        np.testing.assert_allclose(vectors.vectors[vectors.find(word), :2], start, rtol=1e-5)


def test_the_encoder_agrees_with_sentence_transformers(sources):
    library = pytest.importorskip("sentence_transformers")
    texts = [
        "otter",
        "Sea lion",
        "crane: a wading bird",
        "",
        "Café 東京 🦦",
        "word " * 300,
        "otter",
    ]
    try:
        reference = library.SentenceTransformer(REFERENCE, device="cpu", local_files_only=True)
    except OSError:
        pytest.skip(f"needs {REFERENCE} in the model hub's cache")
    ours = Encoder(sources["encoder"], 1).encode(texts)
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, reference.encode(texts, normalize_embeddings=True), atol=1e-5)


def test_a_texts_vector_does_not_depend_on_the_others(sources):
    random, model = np.random.default_rng(0), Encoder(sources["encoder"], 2)
    words = ["otter", "bus", "red", "to swim", "unfathomable"]
    texts = [" ".join(random.choice(words, random.integers(1, 9))) for _ in range(60)]
    alone = np.vstack([model.encode([text]) for text in texts])
    np.testing.assert_allclose(model.encode(texts), alone, atol=1e-6)
    assert model.encode([]).shape == (0, 384)
