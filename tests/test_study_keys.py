"""What a study's entries take, when they are made again, and what its dry run expects."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import connote
from connote import ConnoteError
from connote.methods import imported
from connote.methods.corpora.context import Context
from connote.methods.corpora.mixture import Mixture
from connote.methods.skipgram import trainer
from connote.methods.tuning import likeness
from connote.methods.tuning.method import Tune

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, topics, trained):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(topics.path, "all.corpus")
    shutil.copytree(trained.path, "general.space")


def study(corpora="", spaces=""):
    Path("s.toml").write_text(f"""version = 1
        explore = 0
        [corpora]
        all = {{ files = "all.corpus" }}
        {corpora}
        [spaces]
        general = {{ file = "general.space" }}
        {spaces}""")
    return "s.toml"


@pytest.fixture
def redone(monkeypatch):
    """Runs the study, and gives the names of the methods that ran."""
    names = []
    for kind in (Context, Mixture, Tune):
        run = kind.run
        monkeypatch.setattr(kind, "run", lambda m, *a, run=run: names.append(m.name) or run(m, *a))

    def run_study():
        names.clear()
        connote.run("s.toml")
        return names

    return run_study


def edit_manifest(folder, part, **changes):
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    manifest[part] |= changes
    Path(folder, "manifest.json").write_text(json.dumps(manifest))


def test_an_adapted_space_takes_the_options_of_train():
    options = {"min_count": 2, "negatives": 3, "subsample": 0.01}
    fields = ", ".join(f"{name} = {value}" for name, value in options.items())
    connote.run(study(spaces=f'a = {{ from = "general", corpus = "all", {fields} }}'))
    made = connote.load("s.study/spaces/a.space")
    expected = connote.train("all.corpus", from_space="general.space", **options)
    assert options.items() <= made.manifest["parameters"].items()
    assert made.vectors.tobytes() == expected.vectors.tobytes()


def test_a_sweep_of_every_spaces_dims_reaches_an_adapted_one_through_its_source():
    spaces = 's = { corpus = "all" }\na = { from = "s", corpus = "all" }'
    steps = connote.plan(study(spaces=spaces), overrides=["spaces.*.dims=[4,8]"])["step"]
    assert steps.tolist()[-2:] == ["space a[from=s[dims=4]]", "space a[from=s[dims=8]]"]


def test_like_and_tune_are_redone_when_what_they_use_changes(redone, monkeypatch):
    study(
        'near = { from = "all", like = "words.txt" }\nsome = { from = "all", size = 5000 }',
        't = { method = "tune", from = "general", corpus = "all", like = "words.txt" }',
    )
    Path("words.txt").write_text("otter\nseal\n")
    assert redone() == ["context", "context", "tune"]
    assert redone() == []
    for module in (trainer, likeness):
        monkeypatch.setattr(module, "REVISION", module.REVISION + 1)
        assert redone() == ["context", "tune"]
    Path("words.txt").write_text("otter\nowl\n")
    assert redone() == ["context", "tune"]
    edit_manifest("general.space", "parameters", window=2)  # which tuning goes on with
    assert redone() == ["tune"]


def test_a_context_and_a_mixture_follow_the_tokenisers_rules(redone):
    study('a = { from = "all", size = 5000 }\nm = { mix = ["a", "all"] }')
    assert redone() == ["context", "mix"]
    edit_manifest("all.corpus", "tokeniser", lowercase=False)
    assert redone() == ["context", "mix"]
    assert not connote.Corpus.open("s.study/corpora/m.corpus").spelling.lowercase


@pytest.mark.parametrize("measured", [True, False])
def test_the_dry_run_prices_nnse_of_an_imported_file(measured, monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(2000, 300))
    space = connote.Space(map("w{}".format, range(2000)), vectors)
    connote.convert(space, "v.bin")
    connote.convert(space, "v.space")
    if not measured:
        monkeypatch.setattr(imported, "_MOST_BYTES_TO_MEASURE", 0)
    spaces = """a = { file = "v.bin" }
        b = { file = "v.space" }
        of_a = { method = "nnse", from = "a" }
        of_b = { method = "nnse", from = "b" }"""
    steps = connote.plan(study(spaces=spaces)).set_index("step")
    costs = ["words", "core_minutes", "memory_gb", "disk_gb"]
    of_file, of_folder = (steps.loc[f"space of_{name}", costs].tolist() for name in "ab")
    assert of_folder[0] == 2000
    assert min(of_folder) > 0
    assert of_file == pytest.approx(of_folder, rel=1e-9 if measured else 0.02)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('{ method = "nnse", from = "general", center = "no" }', "`center` must be true or false"),
        ('{ file = "general.space", optional = 1 }', "`optional` must be true or false"),
        ("{ corpus = 3 }", "`corpus` must be text"),
        ('{ method = "tune", from = "general", corpus = "all", like = [1] }', "`like` must be"),
    ],
)
def test_a_field_of_the_wrong_type_is_refused(entry, message):
    with pytest.raises(ConnoteError, match=message):
        connote.plan(study(spaces=f"x = {entry}"))


def test_an_override_of_none_unsets_a_field():
    file = study('a = { from = "all", where = "topic=nature", size = 500 }')
    sizes = connote.run(file, overrides={"corpora.a.size": None}).tables["corpora"]["documents"]
    assert sizes.tolist() == [400, 200]


def test_a_grid_of_many_small_spaces_shares_one_corpus(command):
    """In a process of its own, since a race on the corpus's files would be a crash."""
    study(spaces='grid = { corpus = "all", dims = [2, 3, 4], window = [1, 2, 3, 4, 5], seeds = 4 }')
    assert "60 runs" in command("run", "s.toml", "--threads", 16).stderr


def test_what_is_noted_while_files_are_found_reaches_the_report():
    Path("rg65").write_text("otter,seal,1\nowl,otter,2\nowl,seal,3\n")
    Path("words.csv").write_text("a,otter\nb,seal\n")
    tests = '[tests]\nt = { on = "rg65", draws = 0 }'
    notes = connote.run(study('near = { from = "all", like = "words.csv" }', tests)).tables["notes"]
    by_test = notes.groupby("test")["note"].sum()
    assert "took the first column as ids" in by_test[""]
    assert "rg65 is the name of a data set and of your own" in by_test["t"]
