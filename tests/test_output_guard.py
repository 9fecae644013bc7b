"""No corpus, space or study replaces its own input, and a study's outputs change together."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

import connote
from connote import ConnoteError

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")

CALLS = {
    "context": (lambda x, **out: connote.context(x, where="topic=nature", **out), "a.corpus"),
    "context by size": (lambda x, **out: connote.context("b.corpus", size=x, **out), "a.corpus"),
    "mix": (lambda x, **out: connote.mix(["b.corpus", x], **out), "a.corpus"),
    "train": (lambda x, **out: connote.train("a.corpus", from_space=x, **out), "a.space"),
    "tune": (lambda x, **out: connote.tune(x, "a.corpus", ["otter"], **out), "a.space"),
    "nnse": (lambda x, **out: connote.nnse(x, dims=4, **out), "a.space"),
    "convert": (lambda x, **out: connote.convert(x, run=0, **out), "a.space"),
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, topics, trained, ratings_file):
    monkeypatch.chdir(tmp_path)
    for name, source in (("a.corpus", topics), ("b.corpus", topics), ("a.space", trained)):
        shutil.copytree(source.path, name)


def contents(folder="."):
    files = (p for p in Path(folder).rglob("*") if p.is_file() and p.name != ".lock")
    return {p: p.read_bytes() for p in files if "cache" not in p.parts}


@pytest.mark.parametrize("form", ["path", "object", "link", "roundabout"])
@pytest.mark.parametrize("name", CALLS)
def test_a_stored_input_is_never_replaced(name, form):
    call, path = CALLS[name]
    Path("link").symlink_to(path)
    opened = (connote.load if path.endswith("space") else connote.Corpus.open)(path)
    source = {"path": path, "object": opened, "link": "link", "roundabout": f"b.corpus/../{path}"}
    before = contents()
    with pytest.raises(ConnoteError, match="among the inputs"):
        call(source[form], output=path, force=True)
    assert contents() == before


def test_one_run_of_a_stored_space_still_protects_it():
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.convert(connote.load("a.space").runs[1], "a.space", force=True)


def test_no_file_of_a_stored_input_is_replaced():
    before = contents()
    for part in ("a.space/manifest.json", next(Path("a.space").glob("data-*/mean.npy"))):
        with pytest.raises(ConnoteError, match="among the inputs"):
            connote.convert("a.space", part, format="text", force=True)
    assert contents() == before


def test_the_projectors_second_file_is_guarded_too():
    connote.convert("a.space", "v.metadata.tsv", format="text")
    before = contents()
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.convert("v.metadata.tsv", "v.tsv", force=True)
    assert contents() == before


def test_a_named_data_sets_own_file_is_an_input(monkeypatch):
    monkeypatch.setenv("CONNOTE_DATA", "data")
    Path("data/rg65").mkdir(parents=True)
    shutil.copy("ratings.csv", "data/rg65/EN-RG-65.txt")
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.evaluate("a.space", "rg65", output="data/rg65/EN-RG-65.txt", force=True)


def test_a_vector_file_is_an_input_once_it_is_loaded():
    connote.convert("a.space", "v.csv")
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.evaluate(connote.load("v.csv"), "ratings.csv", output="v.csv", force=True)


@pytest.mark.parametrize("on", ["people", {"people/a/one.csv": "a note"}])
def test_a_file_is_an_input_however_it_is_reached(on):
    Path("people/a").mkdir(parents=True)
    shutil.copy("ratings.csv", "people/a/one.csv")
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.evaluate("a.space", on, output="people/a/one.csv", force=True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_replaced():
    os.mkfifo("pipe")
    with pytest.raises(ConnoteError, match="pipe or a device"):
        connote.evaluate("a.space", "ratings.csv", output="pipe", force=True)
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize("options", [{"like": "otter", "space": "a.space"}, {"size": "2k"}])
def test_a_word_or_a_size_may_name_the_output_too(options):
    name = next(iter(options.values()))
    first = connote.context("a.corpus", name, **options).size
    assert connote.context("a.corpus", name, force=True, **options).size == first


def test_an_output_may_lie_in_a_folder_of_inputs():
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("some words")
    for _ in range(2):
        assert connote.build_corpus("texts", "texts/all.corpus", force=True).size == 2


STUDY = """
version = 1
explore = 0
[corpora]
all = { files = "a.corpus" }
[spaces]
s = { corpus = "all", dims = 5, epochs = 1 }
[tests]
t = { on = "ratings.csv", draws = 0 }
"""


@pytest.mark.parametrize(
    "change",
    [
        "tests.t.items=out/results/items.csv",
        "tests.t.covariates=out/results/predictions.csv",
        "corpora.all.files=out/corpora/all.corpus",
        "corpora.all.files=out/results/*.csv",
    ],
)
def test_a_study_refuses_an_input_among_its_outputs(change):
    Path("s.toml").write_text(STUDY)
    connote.run("s.toml", "out")
    Path("out/results/items.csv").write_text("id,word\notter,seal\n")
    Path("out/results/predictions.csv").write_text("word,size\notter,1\nseal,2\n")
    before = contents()
    for act in (connote.run, connote.plan):
        with pytest.raises(ConnoteError, match="among the inputs"):
            act("s.toml", "out", overrides=[change])
    assert contents() == before


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_full_disk_at_any_moment_leaves_a_studys_outputs_as_they_were(call, monkeypatch):
    """The rerun replaces a space, drops one and adds one, and changes the tables and the report."""
    Path("s.toml").write_text(STUDY.replace("[tests]", 'new = { file = "a.space" }\n[tests]'))
    Path("old.toml").write_text(STUDY.replace("[tests]", 'old = { file = "a.space" }\n[tests]'))
    monkeypatch.setattr(
        "connote.study.runner.render", lambda title, *_: {"report.html": title.encode()}
    )
    connote.run("s.toml", "out", overrides=["spaces.s.dims=6"])  # which fills the cache
    after = contents("out")
    connote.run("old.toml", "out")
    before, real = contents("out"), getattr(os, call)
    for failing in itertools.count():
        calls = itertools.count()

        def faulty(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        monkeypatch.setattr(os, call, faulty)
        try:
            connote.run("s.toml", "out", overrides=["spaces.s.dims=6"])
        except ConnoteError as error:
            assert "Make room" in str(error)
            assert contents("out") == before
        else:
            break
    assert failing > 10
    assert contents("out") == after != before
    assert sorted(path.name for path in Path("out/spaces").iterdir()) == ["new.space", "s.space"]
