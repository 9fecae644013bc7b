"""A `Prediction`: its tables, its Methods and its reasons."""

import json

import made_up
import numpy as np
import pytest
from made_up import dimension_of, vector_on
from scipy.optimize import nnls
from scipy.spatial.distance import squareform

from connote import ConnoteError, ConnoteWarning
from connote.judgments.datasets import DATASETS
from connote.methods.references import cited_in
from connote.prediction.reasons import dictionary
from connote.prediction.sources.english_vectors import EnglishVectors
from connote.prediction.sources.registry import SOURCES


@pytest.mark.parametrize("size", [2, 7])
def test_the_rows_and_the_distances_are_the_matrix(size):
    prediction = made_up.prediction(size, ["a", "b"] + ["a"] * (size - 2))
    rows, distances = prediction.to_frame(), prediction.distances
    assert list(rows) == ["item1", "item2", "similarity", "low", "high", "rated"]
    assert len(rows) == size * (size - 1) // 2
    for row in json.loads(rows.to_json(orient="records", double_precision=15)):
        assert row["rated"] is False
        for name in ("similarity", "low", "high"):
            assert row[name] == pytest.approx(getattr(prediction, name)[row["item1"]][row["item2"]])
    assert squareform(distances).tolist() == (1 - rows["similarity"]).tolist()
    rdms = prediction.to_rdms()
    assert np.array_equal(rdms.get_matrices()[0], distances)
    assert list(rdms.subset_pattern("category", "b").pattern_descriptors["item"]) == [
        "item number 1"
    ]


def test_a_notebook_shows_text_as_text():
    prediction = made_up.prediction(["<i>", "b"], "<b>", columns={"doubt": ["rare", ""]})
    assert repr(prediction) == "<Prediction: 2 items, 1 pair>"
    assert "&lt;i&gt;" in prediction._repr_html_()
    assert "<i>" not in prediction._repr_html_()


def test_methods_says_what_ran_and_cites_it():
    columns = {
        "taken_as": ["a.n.01", "b.n.01", "c.n.02", ""],
        "chosen_by": ["category", "category", "your sense", "your definition"],
        "doubt": ["", "", "", "rare"],
    }
    record = made_up.record(joined={"/home/jane/own.space": 0.25}, kinds=[["a", "b"]])
    made = made_up.prediction(list("abcd"), list("xxyy"), columns=columns, record=record)
    paragraph, _, *references = made.methods.split("\n")
    for said in (
        "4 stimuli, in 2 categories",
        "other people's ratings of other things (De Deyne et al. 2008)",
        "2 took the one that best fitted the category and 1 had one named",
        "our own definition of 1 stimulus",
        "less sure for 1 stimulus (d)",
        "model “own.space” (weight 0.25)",
        "found 1 kind of thing",
    ):
        assert said in paragraph
    assert [line.split()[0] for line in references] == ["De", "Fellbaum", "Honnibal", "Reimers"]
    assert "not available" not in paragraph


def test_methods_leaves_out_what_did_not_run():
    text = made_up.prediction(3, record=made_up.record(["wordnet", "encoder"])).methods
    assert "sources wordnet and encoder were not available" in text
    for absent in ("WordNet", "Fellbaum", "Reimers", "sense", "own", "less sure", "kind"):
        assert absent not in text


def test_every_source_and_data_set_has_a_reference():
    credits = [source.citation for source in SOURCES.values()]
    credits += [dataset.credit for dataset in DATASETS.values()]
    assert [credit for credit in credits if not cited_in(credit)] == []


def test_the_codes_are_the_optimum_of_nnse():
    shipped, random = dictionary(), np.random.default_rng(0)
    mixes = random.exponential(size=(4, 500)) ** 4
    rows = shipped.centred(mixes @ shipped.atoms + random.normal(size=(4, 300)) * 20)
    # A faint extra row turns the penalty into least squares.
    system = np.vstack([shipped.atoms.T, np.full(500, 1e-3)])
    exact = [nnls(system, np.append(row, -shipped.alpha / 1e-3))[0] for row in rows]
    np.testing.assert_allclose(shipped.code(rows), exact, atol=2e-3)


def zoo(categories):
    """All animals share one dimension; the first two another, and the next two a third."""
    of_animals = [("elephant", "ocean")] * 2 + [("elephant", "cattle")] * 2 + [("elephant",)]
    vectors = [vector_on(*words) for words in [*of_animals, *[("wrench",)] * 8]]
    items = ["Whale", "ocean", "cow", "pig", "lion", *(f"tool {i}" for i in range(8))]
    return made_up.prediction(items, categories, vectors=np.array(vectors))


def test_a_reason_is_what_sets_a_pair_apart_from_its_category_or_else_from_the_set():
    within = zoo(["animal"] * 5 + ["tool"] * 8)
    reasons = within.why("whale", "ocean")
    assert reasons["dimension"].tolist() == [dimension_of("ocean")]
    assert "sea" in reasons["words"][0]
    assert "ocean" not in reasons["words"][0]
    assert reasons.equals(within.why("ocean", "Whale"))
    assert within.why("whale", "cow").empty
    assert list(within.why("tool 1", "tool 2")) == ["dimension", "words", "weight", "others"]
    assert zoo("").why("whale", "cow")["dimension"].tolist() == [dimension_of("elephant")]


def test_two_items_alone_have_all_that_they_share_as_reasons():
    vectors = np.array([vector_on("ocean", "elephant"), vector_on("ocean", "wrench")])
    reasons = made_up.prediction(["a", "b"], vectors=vectors).why("a", "b")
    assert reasons[["dimension", "others"]].to_numpy().tolist() == [[dimension_of("ocean"), 0]]


def test_why_says_what_it_cannot_answer():
    items, vectors = ["bat (a)", "bat (b)", "otter"], np.array([vector_on("ocean")] * 3)
    vectors[2] = 0
    made = made_up.prediction(items, columns={"word": ["bat", "bat", "otter"]}, vectors=vectors)
    for pair, message in {
        ("bat", "otter"): r"may be bat \(a\), bat \(b\)",
        ("oter", "bat (a)"): "Did you mean 'otter'",
        ("otter", "Otter"): "one item",
    }.items():
        with pytest.raises(ConnoteError, match=message):
            made.why(*pair)
    with pytest.warns(ConnoteWarning, match="word vector for otter"):
        assert made.why("otter", "bat (a)").empty
    with pytest.raises(ConnoteError, match="English word vectors"):
        made_up.prediction(items, vectors=None).why("otter", "bat (a)")


def test_real_words_get_readable_reasons_and_no_rude_ones(sources):
    english = EnglishVectors(sources["english-vectors"])
    words = "whale dolphin eagle owl cow sheep cock tit ass pussy beaver bitch".split()  # noqa: SIM905
    made = made_up.prediction(words, vectors=english.vectors[[english.find(w) for w in words]])
    assert "ocean" in made.why("whale", "dolphin")["words"].sum()
    assert "bird" in made.why("eagle", "owl")["words"][0]
    assert "cattle" in made.why("cow", "sheep")["words"][0]
    shown = {
        w for a, b in made.to_frame().iloc[:, :2].values for s in made.why(a, b).words for w in s
    }
    rude = np.mean([english.vectors[english.find(word)] for word in ("porn", "slut", "fuck")], 0)
    vectors = english.vectors[[english.find(word) for word in shown]]
    assert (vectors @ rude / np.linalg.norm(vectors, axis=1) / np.linalg.norm(rude)).max() < 0.6
