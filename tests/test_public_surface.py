"""The names that users' programs rely on. Add to the pinned list; never change or remove a line."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import connote
from connote.cli import app
from connote.evaluation.results import SCORE_COLUMNS
from connote.methods.registry import CORPUS_METHODS, SPACE_METHODS, space_method
from connote.study.file import grammar
from connote.study.matrices.registry import MATRIX_METHODS

FIXTURES = Path(__file__).parent / "fixtures"


def signature(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{place}:"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name}({where}{parameter.name}{default})"


def study_fields():
    kinds = {
        "corpora": CORPUS_METHODS.values(),
        "spaces": [*SPACE_METHODS.values(), space_method({"from": "a"}), *MATRIX_METHODS.values()],
        "tests": [grammar.JudgmentTest, *grammar.TESTS.values()],
    }
    return {f for part in kinds for kind in kinds[part] for f in grammar.field_names(part, kind)}


def surface():
    for name in connote.__all__:
        yield name
        if inspect.isfunction(found := getattr(connote, name)):
            yield from signature(name, found)
        elif inspect.isclass(found):
            for member, value in vars(found).items():
                if (
                    not member.startswith("_")
                    and name != "Feature"
                    and not member.startswith("set_")
                ):
                    yield f"{name}.{member}"
                    yield from (
                        signature(f"{name}.{member}", value) if inspect.isfunction(value) else ()
                    )
    for name, command in app.commands.items():
        for parameter in command.params:
            yield from (
                f"connote {name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts)
            )
    yield from (f"scores column {i} {column}" for i, column in enumerate(SCORE_COLUMNS))
    yield from (f"study field {field}" for field in study_fields())


def test_the_public_surface_is_as_pinned():
    assert set(surface()) == set((FIXTURES / "public-surface.txt").read_text().splitlines())


def test_format_1_graphs_tuned_spaces_and_answers_open():
    folder = FIXTURES / "format-1"
    walk = connote.categories(folder / "wiki.corpus", "Birds")
    assert walk.why("Owl") == "Birds > Owls > Owl"
    tuned = connote.load(folder / "tuned.space")
    assert (tuned.manifest["like"], tuned.manifest["method"]) == (["otter", "owl"], "tune")
    assert np.linalg.norm(tuned.vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert connote.evaluate(tuned, folder / "answers.csv")["n"][0] == 3


def test_text_stays_text_in_a_terminal_and_a_notebook(command, tmp_path):
    space = connote.Space(["[bold]x", "<i>y</i>", "\x1b[31mz"], np.eye(3) + 1, name="<b>")
    connote.convert(space, tmp_path / "a.space")
    shown = command("neighbors", "a.space", "<i>y</i>").stdout
    assert "[bold]x" in shown
    assert "\x1b" not in shown
    assert (
        json.loads(command("neighbors", "a.space", "[bold]x", "--json").stdout)[0]["word"]
        == "<i>y</i>"
    )
    assert "&lt;i&gt;y" in space._repr_html_()
    assert "<i>" not in space._repr_html_()


def test_importing_connote_imports_none_of_its_modules():
    script = "import connote, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in loaded if name.startswith(("connote.", "numpy"))]
    assert dir(connote) == sorted(connote.__all__)
