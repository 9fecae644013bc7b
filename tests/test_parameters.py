"""Each option is declared once, and Python, the command line and a study agree on it."""

import inspect
import re
from dataclasses import MISSING
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from annotated_types import Interval

import connote
from connote import ConnoteError
from connote.cli import COMMANDS
from connote.cli.wording import in_flags
from connote.parameters import Names, Numbers, OneOf, Parameters, options_of

FUNCTIONS = [
    name
    for name in connote.__all__
    if inspect.isfunction(function := getattr(connote, name))
    # One that draws on the caller's axes can be no command, and so has no flag or study field.
    and "ax" not in inspect.signature(function).parameters
]


class Toy(Parameters):
    dims: Annotated[int, Interval(ge=1, le=1000)] = 5
    rate: Annotated[float, Interval(ge=0)] | None = None
    colour: Annotated[str, OneOf(("red", "green"))] = "red"
    center: bool = True
    names: Names = ()
    codes: Numbers = ()


def test_values_take_their_plain_form():
    toy = Toy(dims=np.int32(7), rate=np.float32(0.5), center=0, names="a,b", codes=np.arange(2))
    assert list(toy.values().values()) == [7, 0.5, "red", False, ("a,b",), (0.0, 1.0)]
    assert (type(toy.dims), type(toy.rate), type(toy.center)) == (int, float, bool)
    assert Toy(dims=None, names=None, codes=9) == Toy(codes=[9])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dims": 0}, "`dims` must be a whole number from 1 to 1,000, not 0."),
        ({"dims": True}, "not True."),
        ({"dims": 2.0}, "not 2.0."),
        ({"dims": "2"}, "not '2'."),
        ({"rate": float("inf")}, "`rate` must be a number of at least 0, not inf."),
        ({"rate": float("nan")}, "not nan."),
        ({"colour": "gren"}, "Unknown `colour` 'gren'. Did you mean 'green'"),
        ({"names": [1]}, "`names` must be texts, not [1]."),
    ],
)
def test_a_refusal_names_the_option_and_what_it_takes(values, message):
    with pytest.raises(ConnoteError, match=re.escape(message)):
        Toy(**values)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_signature_has_the_declared_defaults_and_every_option_has_help(name):
    function = getattr(connote, name)
    for option in options_of(function).values():
        assert option.help, option.name
        declared = option.owner.options[option.name].default
        if MISSING not in (declared, option.default):
            assert (declared or None) == (option.default or None), option.name


def test_every_function_has_a_command():
    assert {command.function for command in COMMANDS.values()} == {*FUNCTIONS} - {"load", "plan"}


@pytest.mark.parametrize(
    ("python", "typed"),
    [
        ("Lower `min_count`, or pass `force=True`.", "Lower --min-count, or pass --force."),
        ("`center=False` or `from_space`", "--no-center or --from"),
        ("`overlap='endpoints'` or `scale=(1, 7)`", "--overlap endpoints or --scale 1,7"),
        ("`connote.check_features`", "`connote check-features`"),
        ("`connote.build_corpus(whole_files=True)`", "`connote corpus --whole-files`"),
        ("`corpus` has no word '`otter`'", "CORPUS has no word '`otter`'"),
    ],
)
def test_the_command_line_rewrites_parameters_as_flags(python, typed):
    names = ("min_count", "force", "center", "from_space", "overlap", "scale")
    assert in_flags(python, {**dict.fromkeys(names), "corpus": "CORPUS"}) == typed


def test_one_fault_is_worded_for_each_side(command, topics):
    with pytest.raises(ConnoteError, match=r"lower `min_count`\.$"):
        connote.train(topics, min_count=10**6)
    done = command("train", topics.path, "-o", "a.space", "--min-count", 10**6, ok=False)
    assert done.stderr.endswith("lower --min-count.\n")


def test_no_message_below_the_command_line_names_a_flag():
    flags = {flag for c in COMMANDS.values() for p in c.params for flag in p.opts if "--" in flag}
    source = Path(connote.__file__).parent
    for file in source.rglob("*.py"):
        if file.parent.name != "cli":
            code = re.sub(r'(?s)""".*?"""', "", file.read_text("utf-8"))
            assert not flags & set(re.findall(r"--[a-z][a-z-]+", code)), file
            assert not re.findall(r"`connote [a-z]", code), file


def test_conditions_may_come_from_an_iterator(topics):
    assert len(connote.context(topics, where=iter(["topic=nature"]))) == len(topics) / 2


@pytest.mark.filterwarnings("ignore:.*2 rows with no rating")
def test_loose_forms_that_can_mean_only_one_thing(trained, ratings_file):
    headless = pd.DataFrame({0: ["otters swim"], 1: ["a"]})
    assert connote.build_corpus(headless, text_field=0).tokens(0) == ["otters", "swim"]
    plain = connote.evaluate(trained, ratings_file, missing=7)
    assert plain["n"][0] == 13
    loose = {"missing": ["NA", None, 7], "kind": "", "item_columns": [" word1", "word2 "]}
    assert connote.evaluate(trained, ratings_file, **loose).equals(plain)
