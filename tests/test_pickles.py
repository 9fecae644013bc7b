"""Objects that version 0.1.0 pickled still load, and give what they gave then."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import connote

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"

# NNSE(3, alpha=0.1, random_state=0) was fitted to all of these, or partly to two batches of ten.
ROWS = np.sin(np.arange(120.0).reshape(30, 4) ** 2)
ROWS /= np.linalg.norm(ROWS, axis=1, keepdims=True)


def unpickled(name):
    return pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("name", "passes", "codes"),
    [
        ("nnse-estimator", 12, [[0.3742368, 0.704505, 0.2027837], [0.2428449, 0.4056616, 0]]),
        ("nnse-partial", 2, [[0.5563389, 0.2680351, 0.2155281], [0.1150203, 0, 0]]),
    ],
)
def test_an_estimator_gives_the_same_codes(name, passes, codes):
    model = unpickled(name)
    assert type(model) is connote.NNSE
    assert (model.n_components, model.alpha_, model.n_iter_) == (3, 0.1, passes)
    assert model.transform(ROWS[:2]) == pytest.approx(np.array(codes), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "passes", "first_atom"),
    [
        ("nnse-estimator", 13, [0.2247692, -0.6316345, -0.7363849, 0.0908513]),
        ("nnse-partial", 3, [-0.9422987, 0.0836106, -0.3039661, -0.112637]),
    ],
)
def test_an_estimator_goes_on_learning(name, passes, first_atom):
    model = unpickled(name).partial_fit(ROWS[20:])
    assert model.n_iter_ == len(model.objective_history_) == passes
    assert model.components_[0] == pytest.approx(first_atom, abs=1e-5)


def test_a_space_finds_its_words_and_can_be_stored(tmp_path):
    space = unpickled("space")
    assert type(space) is connote.Space
    assert space["Sea lion"].tolist() == [4, 3]
    assert dict(space.most_similar("otter")) == pytest.approx({"sea_lion": 0.96, "eel": 0.8})
    connote.convert(space, tmp_path / "stored.space")
    stored = connote.load(tmp_path / "stored.space")
    assert stored.words == ["otter", "eel", "sea_lion"]
    assert stored.vectors.tolist() == [[3, 4], [0, 1], [4, 3]]


def test_a_feature_keeps_its_endpoints_and_rates_items():
    size = unpickled("feature")
    assert size == connote.Feature(
        "size",
        low_adjectives=["small", "tiny"],
        high_adjectives=["large"],
        low_objects=["eel"],
        high_objects=["sea lion"],
        definition="How much room it takes up.",
        aliases=["bigness"],
    )
    rated = connote.project(unpickled("space"), ["otter"], features=[size])
    assert rated["rating"].tolist() == pytest.approx([0.178885], abs=1e-5)


@pytest.mark.parametrize(
    ("module", "name", "home"),
    [
        ("ground.errors", "ConnoteError", "errors"),
        ("ground.errors", "UnknownWordError", "errors"),
        ("ground.folders", "Folder", "io.folders"),
        ("corpus.store", "Corpus", "corpus.store"),
    ],
)
def test_a_class_is_found_under_its_former_name(module, name, home):
    kind = pickle.loads(f"cconnote.{module}\n{name}\n.".encode())
    assert (kind.__module__, kind.__name__) == (f"connote.{home}", name)
