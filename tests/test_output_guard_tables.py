"""Commands that write tables never replace an input, and write all their outputs or none."""

import errno
import itertools
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from worlds import pair_table, rate

import connote
from connote import ConnoteError

WORDS = [f"w{i}" for i in range(10)]
SPACES = {"a": "a.txt", "b": "b.txt"}
ON = ["pairs.csv", "more.csv"]
NAMED = {"items": "items.csv", "features": "features.csv"}
SCORED = {**NAMED, "covariates": ["length", "sizes.csv"], "draws": 100}
EVERY = ["a.txt", "b.txt", *ON, "sizes.csv", "items.csv", "features.csv"]
COMMANDS = {
    "evaluate": (
        lambda **out: connote.evaluate(SPACES, [*ON, "rated.csv"], **SCORED, **out),
        EVERY,
    ),
    "compare": (
        lambda **out: connote.compare(iter(SPACES.values()), [*ON, "rated.csv"], **SCORED, **out),
        EVERY,
    ),
    "similarity": (
        lambda **out: connote.similarity("a.txt", "items.csv", **out),
        ["a.txt", "items.csv"],
    ),
    "project": (lambda **out: connote.project("a.txt", **NAMED, **out), ["a.txt", *NAMED.values()]),
    "propose": (
        lambda **out: connote.propose(
            "a.txt", ["rated.csv", "sizes.csv"], items="items.csv", **out
        ),
        ["a.txt", "rated.csv", "sizes.csv", "items.csv"],
    ),
    "intruders": (lambda **out: connote.intruders(SPACES, **out), ["a.txt", "b.txt"]),
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    latent, words = (
        random.normal(size=(10, 4)),
        [*WORDS, "low", "high", *map("x{}".format, range(60))],
    )
    for file in SPACES.values():
        vectors = np.vstack([latent, np.zeros((62, 4))]) + 0.5 * random.normal(size=(72, 4))
        pd.DataFrame(vectors, words).to_csv(file, sep=" ", header=False)
    for file in ON:
        pair_table(rate(random, latent, 4), 10).to_csv(file, index=False)
    for file in ("rated.csv", "sizes.csv"):
        pd.DataFrame({"word": WORDS, "size": latent[:, 0]}).to_csv(file, index=False)
    pd.DataFrame({"id": WORDS, "word": WORDS}).to_csv("items.csv", index=False)
    Path("features.csv").write_text("feature,low_adjectives,high_adjectives\nsize,low,high\n")


def contents():
    return {p: p.read_bytes() for p in Path().rglob("*") if p.is_file() and p.name != ".lock"}


def refused(message, command, *arguments, **options):
    before = contents()
    with pytest.raises(ConnoteError, match=message):
        command(*arguments, **options, force=True)
    assert contents() == before


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.filterwarnings("ignore:Several tests rate size")
def test_no_output_replaces_an_input(name, tmp_path):
    command, files = COMMANDS[name]
    Path("here").symlink_to(tmp_path)
    for file in files:
        Path(f"link-{file}").symlink_to(file)
        for spelling in (file, tmp_path / file, f"here/{file}", f"link-{file}"):
            refused("among the inputs", command, output=spelling)
    Path("out.csv").write_text("old")
    assert len(command(output="out.csv", force=True)) == len(pd.read_csv("out.csv"))


def test_an_input_is_known_through_a_link_a_glob_a_folder_or_an_open_space():
    Path("people").mkdir()
    Path("pairs.csv").rename("people/one.csv")
    Path("link.csv").symlink_to("people/one.csv")
    for on in ("link.csv", "people/*.csv", "people"):
        refused("among the inputs", connote.evaluate, "a.txt", on, output="people/one.csv")
    connote.convert("a.txt", "a.space")
    space = connote.load("a.space")
    refused("among the inputs", connote.intruders, space, "a.space/manifest.json")


@pytest.mark.parametrize("command", [connote.evaluate, connote.compare, connote.regress])
def test_a_folder_of_tables_keeps_an_input_that_is_in_it(command):
    connote.evaluate("a.txt", "pairs.csv", tables="tb")
    Path("tb/items.csv").write_bytes(Path("items.csv").read_bytes())
    Path("link").symlink_to("tb")
    for items, tables in (
        ("tb/items.csv", "tb"),
        ("link/items.csv", "tb"),
        ("tb/items.csv", "link"),
    ):
        refused("among the inputs", command, SPACES, "pairs.csv", items=items, tables=tables)
    refused("among the inputs", command, SPACES, "tb/ratings.csv", tables="tb")


@pytest.mark.parametrize("command", [connote.evaluate, connote.compare])
@pytest.mark.parametrize("output", ["tb/runs.csv", "tb/manifest.json", "tb"])
def test_one_name_is_not_given_to_two_outputs(command, output):
    cause = "not as .json" if output.endswith(".json") else "two outputs|is a folder"
    for _ in ("into a new folder", "over old tables"):
        refused(cause, command, SPACES, "pairs.csv", output=output, tables="tb")
        connote.evaluate("a.txt", "more.csv", tables="tb", force=True)


def test_one_name_will_do_for_two_outputs_that_are_the_same():
    scores = connote.evaluate("a.txt", "pairs.csv", output="tb/evaluation.csv", tables="tb")
    assert pd.read_csv("tb/evaluation.csv")["value"].tolist() == pytest.approx(scores["value"])
    clash = {"output": "tb/evaluation.csv", "tables": "tb"}
    refused("two outputs", connote.compare, SPACES, "pairs.csv", **clash)


def test_the_main_table_may_stand_among_the_others():
    connote.evaluate("a.txt", "pairs.csv", output="tb/mine.csv", tables="tb")
    assert Path("tb/mine.csv").read_bytes() == Path("tb/evaluation.csv").read_bytes()


def test_a_comparison_that_fails_writes_no_tables():
    refused("nothing to compare", connote.compare, "a.txt", "pairs.csv", tables="tb")


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize(
    ("command", "options"),
    [
        (connote.evaluate, {}),
        (connote.evaluate, {"output": "out.csv"}),
        (connote.compare, {"output": "out.csv"}),
        (connote.regress, {}),
    ],
)
def test_a_full_disk_leaves_every_old_file_as_it_was(command, options, step, monkeypatch):
    # These old tables include some, such as `endpoints`, that the new run would remove.
    connote.evaluate("a.txt", "rated.csv", features="features.csv", output="out.csv", tables="tb")
    before, real = contents(), getattr(os, step)
    for failing in itertools.count():
        calls = itertools.count()

        def full(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        monkeypatch.setattr(os, step, full)
        try:
            command(SPACES, "pairs.csv", draws=100, tables="tb", force=True, **options)
        except ConnoteError as error:
            assert "No space left" in str(error)
            assert contents() == before
        else:
            break
    assert failing > 8
    assert set(pd.read_csv("tb/runs.csv")["space"]) == {"a", "b"}
    assert not Path("tb/endpoints.csv").exists()


def test_a_folder_that_cannot_be_made_is_a_plain_error():
    refused("could not be written", connote.evaluate, "a.txt", "pairs.csv", tables="b.txt/tb")
