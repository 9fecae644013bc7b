"""Matrices and predictions as models. The reference is SciPy, on the matrix's own cells."""

import json
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from scipy import stats
from scipy.spatial.distance import squareform
from worlds import rate, unit

import connote
from connote import ConnoteError, ConnoteWarning
from connote.space.models import match, open_model, similarities_among

WORDS = ["otter", "sea lion", "seal", "heron", "eagle", "owl", "café", "3d printer"]
ABOVE = np.triu_indices(len(WORDS), 1)
RANDOM = np.random.default_rng(0)
LATENT = RANDOM.normal(size=(len(WORDS), 5))
RATINGS = rate(RANDOM, LATENT, 5)
COSINES = unit(LATENT) @ unit(LATENT).T
TIED = np.round((COSINES + 1) * 2) / 4  # five values, and no cosines of any vectors
SPACE = connote.Space(WORDS, LATENT, name="space")


def rated(words=WORDS):
    pairs = {"word1": np.array(words)[ABOVE[0]], "word2": np.array(words)[ABOVE[1]]}
    return pd.DataFrame(pairs | {f"rater{i + 1}": own for i, own in enumerate(RATINGS.T)})


def framed(square, words=WORDS):
    return pd.DataFrame(square, words, words)


def expected(square, kept=slice(None)):
    sides = square[ABOVE][kept], RATINGS.mean(axis=1)[kept]
    return pytest.approx([stats.pearsonr(*sides)[0], stats.spearmanr(*sides)[0]], abs=1e-12)


def noted(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConnoteWarning)
        result = function(*arguments, **options)
    return result, " ".join(str(warning.message) for warning in caught)


def as_r_writes(square):
    names = [f"X{w}" if w[0].isdigit() else w for w in WORDS]
    lines = [" ".join(f'"{name.replace(" ", ".")}"' for name in names)]
    return "\n".join(
        lines + [f'"{w}" ' + " ".join(map(str, r)) for w, r in zip(WORDS, square, strict=True)]
    )


def listed(square, column="similarity"):
    return rated()[["word1", "word2"]].assign(**{column: square[ABOVE]})


LOWER = np.where(np.tri(len(WORDS), dtype=bool), TIED, np.nan)
LAYOUTS = {
    "square": framed(TIED).to_csv(),
    "corner": framed(TIED).rename_axis("item").to_csv(sep="\t"),
    "decimal commas": framed(TIED).to_csv(sep=";", decimal=","),
    "title": "My model\n\n" + framed(TIED).to_csv(),
    "columns reordered": framed(TIED).iloc[:, ::-1].to_csv(),
    "no row labels": framed(TIED).to_csv(index=False),
    "row numbers": framed(TIED).reset_index(names="word").to_csv(),
    "labels last": framed(TIED).assign(word=WORDS).to_csv(index=False),
    "pairs in mixed case": listed(TIED).to_csv(index=False).replace("owl", "Owl", 2),
    "lower": framed(LOWER).to_csv(),
    "upper, over zeros": framed(np.triu(TIED)).to_csv(),
    "R": as_r_writes(TIED),
    "capitals": framed(TIED, [word.upper() for word in WORDS]).to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_scores_as_its_own_cells_do(tmp_path, layout):
    (tmp_path / "m.csv").write_text(LAYOUTS[layout])
    scores = connote.evaluate(tmp_path / "m.csv", rated())
    assert list(scores["value"]) == expected(TIED)
    assert set(scores["method"]) == {"matrix"} and set(scores["n"]) == {28}


@pytest.mark.parametrize("words", [["left", "right", *WORDS[2:]], [f"item{i}" for i in range(8)]])
def test_items_may_have_the_names_that_head_a_list_of_pairs(tmp_path, words):
    framed(TIED, words).to_csv(tmp_path / "m.csv")
    assert list(connote.evaluate(tmp_path / "m.csv", rated(words))["value"]) == expected(TIED)


def test_frames_workbooks_and_unheaded_squares(tmp_path):
    framed(TIED).to_excel(tmp_path / "m.xlsx")
    for model in (framed(TIED), framed(TIED).reset_index(), tmp_path / "m.xlsx"):
        assert list(connote.evaluate(model, rated())["value"]) == expected(TIED)
    framed(TIED).to_csv(tmp_path / "m.csv", header=False)
    with pytest.warns(ConnoteWarning, match="square and symmetric"):
        assert list(connote.evaluate(tmp_path / "m.csv", rated())["value"]) == expected(TIED)


def test_square_vectors_stay_vectors(tmp_path):
    vectors = np.random.default_rng(1).normal(size=(8, 8)).astype(np.float32)
    frame = pd.DataFrame(vectors, WORDS)
    frame.to_csv(tmp_path / "v.csv")
    np.savez(tmp_path / "v.npz", words=WORDS, vectors=vectors)
    for model in (frame, tmp_path / "v.csv", tmp_path / "v.npz"):
        scores = connote.evaluate(model, rated())
        assert scores["value"][0] == pytest.approx(
            expected(unit(vectors) @ unit(vectors).T).expected[0]
        )
        assert set(scores["method"]) == {"cosine"}


STRICT = framed(np.where(np.tri(8, k=-1, dtype=bool), TIED, np.nan)).iloc[1:, :-1]


@pytest.mark.parametrize(
    ("name", "text", "sign", "note"),
    [
        ("m", framed(1 - TIED).to_csv(), 1, "as distances, since its diagonal is zero"),
        ("distances", framed(1 - TIED).to_csv(), 1, ""),
        ("m", framed(1 - TIED).rename_axis("dissimilarity").to_csv(), 1, ""),
        ("distances", framed(TIED).to_csv(), 1, "as similarities, since the diagonal"),
        ("similarity", framed(TIED - np.eye(8)).to_csv(), 1, "as similarities, as its name"),
        ("m", framed(TIED - np.eye(8)).to_csv(), -1, "model_values='similarities'"),
        ("m", STRICT.to_csv(), 1, "nothing shows"),
        ("m", (1 - STRICT).to_csv(), -1, "model_values='distances'"),
        ("rdm", (1 - STRICT).to_csv(), 1, ""),
        ("m", framed(np.triu(TIED, 1)).to_csv(), 1, "nothing shows"),
        ("m", listed(TIED).to_csv(index=False), 1, ""),
        ("m", listed(1 - TIED, "distance").to_csv(), 1, ""),
    ],
    ids=range(12),
)
def test_a_sign_that_is_guessed_is_noted_and_can_be_stated(tmp_path, name, text, sign, note):
    (path := tmp_path / f"{name}.csv").write_text(text)
    scores, notes = noted(connote.evaluate, path, rated())
    assert list(sign * scores["value"]) == expected(TIED)
    assert note in notes if note else not notes
    if sign < 0:
        stated = "similarities" if "similarities" in note else "distances"
        scores = connote.evaluate(path, rated(), model_values=stated)
        assert list(scores["value"]) == expected(TIED)


def test_a_matrix_of_cosines_gets_every_statistic_that_its_space_gets():
    space = connote.Space(WORDS, LATENT)
    matrix = connote.similarity(space, WORDS)
    options = {"interval": "items", "draws": 100, "permutations": 99, "rsa": True}
    both = connote.evaluate({"a": space, "b": matrix}, rated(), **options).set_index("space")
    numbers = both.select_dtypes("number")
    assert numbers.loc["a"].to_numpy() == pytest.approx(numbers.loc["b"].to_numpy(), nan_ok=True)
    assert both["p"].notna().all() and both["low"].notna().all()


def test_spaces_and_matrices_are_compared():
    table = connote.compare({"s": SPACE, "m": framed(TIED)}, rated(), draws=100, rsa=True)
    row = table.set_index(["metric", "over"]).loc["pearson", "items"]
    lead = expected(COSINES).expected[0] - expected(TIED).expected[0]
    assert (row["method"], row["versus_method"]) == ("cosine", "matrix")
    assert row["difference"] == pytest.approx(lead, abs=1e-6)
    assert "participants" in set(table["over"])


def test_empty_cells_and_rows_are_left_out_for_every_model():
    holed = TIED.copy()
    holed[[0, 1, 2, 5], [1, 0, 5, 2]] = holed[7] = holed[:, 7] = np.nan
    kept = np.isfinite(holed[ABOVE])
    models = {"m": framed(holed), "s": SPACE}
    scores, notes = noted(connote.evaluate, models, rated(), permutations=99)
    assert "2 pairs for which m has an empty cell: otter–sea lion, seal–owl" in notes
    assert "left out 7 of 28 pairs" in notes and "3d printer" in notes
    assert list(scores["value"][:2]) == expected(TIED, kept)
    assert list(scores["n"]) == [19] * 4 and list(scores["own_n"]) == [19, 19, 28, 28]
    assert scores["p"].between(0.01, 0.1).all()


def test_an_uneven_matrix_is_averaged_with_a_note():
    uneven = TIED + np.triu(COSINES - 1, 1) / 50
    with pytest.warns(ConnoteWarning, match="not symmetric"):
        scores = connote.evaluate(framed(uneven), rated())
    assert list(scores["value"]) == expected((uneven + uneven.T) / 2)


def test_rdms_as_an_object_a_file_or_several_models(tmp_path):
    rows = np.array([1 - TIED[ABOVE], 1 - COSINES[ABOVE]])
    words = [word.replace("é", "e") for word in WORDS]
    rdms = rsatoolbox.rdm.RDMs(
        rows, rdm_descriptors={"name": ["tied", "cosines"]}, pattern_descriptors={"conds": words}
    )
    rdms[0].save(str(tmp_path / "one.h5"))
    for model in (rdms[0], tmp_path / "one.h5"):
        assert list(connote.evaluate(model, rated(words))["value"]) == expected(TIED)
    with pytest.warns(ConnoteWarning, match="each of its 2 matrices is a model"):
        scores = connote.evaluate(rdms, rated(words)).set_index("space")["value"]
    assert list(scores["cosines"]) == expected(COSINES)
    with pytest.raises(ConnoteError, match="does not name its items"):
        connote.evaluate(rsatoolbox.rdm.RDMs(rows[:1]), rated())


def test_what_similarity_writes_scores_as_its_space_does(tmp_path, trained):
    words = ["otter", "beaver", "seal", "heron", "eagle", "owl", "car", "bus"]
    direct = connote.evaluate(trained, rated(words))
    for name, long in (("m.h5", False), ("m.csv", True)):
        connote.similarity(trained, words, long=long, output=tmp_path / name)
        scores = connote.evaluate(tmp_path / name, rated(words))
        for column in ("value", "low", "runs"):
            assert list(scores[column]) == pytest.approx(list(direct[column]))


def test_an_array_takes_its_labels_from_items(tmp_path):
    np.savetxt(tmp_path / "m.txt", TIED)
    assert list(connote.evaluate(tmp_path / "m.txt", rated(), items=WORDS)["value"]) == expected(
        TIED
    )
    assert list(connote.evaluate(TIED, rated(), items=WORDS)["value"]) == expected(TIED)
    condensed = squareform(1 - TIED)
    scores = connote.evaluate(condensed, rated(), items=WORDS, model_values="distances")
    assert list(scores["value"]) == expected(TIED)
    with pytest.raises(ConnoteError, match="List them in order, with `items`"):
        connote.evaluate(TIED, rated())


IDS = [f"s{i}" for i in range(8)]
TWICE = ["truck", "truck", *WORDS[2:]]


def predicted(words=TWICE):
    stimuli = pd.DataFrame({"item": IDS, "word": words, "category": ["a", "b"] * 4})
    return SimpleNamespace(stimuli=stimuli, similarity=framed(TIED, IDS), record={})


def test_items_are_found_by_id_and_else_by_word():
    items = dict(zip(IDS, TWICE, strict=True))
    assert list(connote.evaluate(predicted(), rated(IDS), items=items)["value"]) == expected(TIED)
    assert list(connote.evaluate(predicted(WORDS), rated())["value"]) == expected(TIED)
    with pytest.warns(ConnoteWarning, match="several rows are truck, and the items took them in"):
        scores = connote.evaluate(framed(TIED, TWICE), rated(IDS), items=items)
    assert list(scores["value"]) == expected(TIED)


def test_an_id_that_is_another_items_word_does_not_mislead():
    dutch, english = ["boot", "laars", *IDS[2:]], ["boat", "boot", *WORDS[2:]]
    items = dict(zip(dutch, english, strict=True))
    for labels in (dutch, english):
        scores = connote.evaluate(framed(TIED, labels), rated(dutch), items=items)
        assert list(scores["value"]) == expected(TIED)


def test_marked_labels_meet_at_their_word_unless_their_marks_differ():
    files = [f"img/{word.replace(' ', '_')}.jpg" for word in WORDS]
    with pytest.warns(ConnoteWarning, match="took 'otter' as 'img/otter.jpg'"):
        assert list(connote.evaluate(framed(TIED, files), rated())["value"]) == expected(TIED)
    matrix = framed(TIED, ["bat (animal)", *WORDS[1:]])
    scores, notes = noted(connote.evaluate, matrix, rated(["bat (toy)", *WORDS[1:]]))
    assert scores["n"][0] == 21 and "not in matrix: bat (toy)" in notes


def test_a_predictions_folder_and_each_of_its_files(tmp_path, command):
    (folder := tmp_path / "p").mkdir()
    files = {
        "similarity.csv": framed(TIED, IDS).rename_axis("item").reset_index(),
        "distances.csv": framed(1 - TIED, IDS).rename_axis("item").reset_index(),
        "stimuli.csv": pd.DataFrame({"id": IDS, "word": WORDS, "category": ""}),
        "pairs.csv": rated(IDS).iloc[:, :2].set_axis(["item1", "item2"], axis=1)
        .assign(similarity=TIED[ABOVE], low=0, high=1, rated=False),
    }  # fmt: skip
    for name, table in files.items():
        table.to_csv(folder / name, index=False)
    manifest = {"kind": "prediction", "format": 1, "connote": "0", "outputs": list(files)}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    for model in ("", "similarity.csv", "distances.csv", "pairs.csv"):
        assert list(connote.evaluate(folder / model, rated())["value"]) == expected(TIED)
    rated().to_csv(tmp_path / "r.csv", index=False)
    rows = json.loads(command("evaluate", "p", "--on", "r.csv", "--json").stdout)
    assert [row["value"] for row in rows] == expected(TIED) and rows[0]["space"] == "p"
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.evaluate(folder, rated(), output=folder / "similarity.csv", force=True)


def test_leuven_by_its_ids_or_by_its_english_words(data):
    from connote.judgments.loading import load_judgments
    from connote.judgments.options import ReadingOptions

    (test,), _ = noted(load_judgments, "leuven:vehicles", ReadingOptions())
    square = np.full((len(test.ids),) * 2, 20.0)
    square[*test.pairs.T] = square[*test.pairs.T[::-1]] = test.mean
    assert len(set(test.labels)) < len(test.labels)
    for labels in (test.ids, test.labels):
        scores, _ = noted(connote.evaluate, framed(square, labels), "leuven:vehicles")
        assert list(scores["value"]) == pytest.approx([1, 1]) and set(scores["left_out"]) == {0}
    fitted = SimpleNamespace(
        stimuli=pd.DataFrame({"item": test.ids, "word": test.labels, "category": ""}),
        similarity=framed(square, test.ids),
        record={"learned_from": ["De Deyne et al. 2008"]},
    )
    assert "fitted to data from De Deyne" in noted(connote.evaluate, fitted, "leuven:vehicles")[1]


def test_choices_and_categories_need_no_vectors():
    matrix, picks = framed(COSINES), np.array(WORDS)[[[0, 1, 2], [3, 4, 5], [6, 7, 0], [2, 4, 6]]]
    questions = pd.DataFrame(picks, columns=["target", "answer", "foil1"])
    groups = pd.DataFrame({"word": WORDS, "category": list("aabbbccc")})
    for test in (questions, groups):
        scores = connote.evaluate([SPACE, matrix], test)
        assert scores["value"][0] == pytest.approx(scores["value"][1])
    blocks = 7.0 * (groups["category"].to_numpy()[:, None] != groups["category"].to_numpy())
    assert connote.evaluate(framed(blocks), groups, model_values="distances")["value"][0] == 1
    with pytest.warns(ConnoteWarning, match="was told its items' categories"):
        connote.evaluate(predicted(WORDS), groups)
    matrix.iloc[0, 1] = matrix.iloc[1, 0] = np.nan
    with pytest.raises(ConnoteError, match="clustering needs every pair"):
        connote.evaluate(matrix, groups)
    with pytest.warns(ConnoteWarning, match="1 pair for which matrix has an empty cell"):
        assert connote.evaluate(matrix, questions)["n"][0] == 3


def test_a_test_of_vectors_refuses_a_matrix():
    sizes = pd.DataFrame({"word": WORDS, "size": range(8)})
    with pytest.raises(ConnoteError, match="test of vectors, and there are none in matrix"):
        connote.evaluate([SPACE, framed(TIED)], sizes, method="proposed")
    with pytest.raises(ConnoteError, match="holds no vectors"):
        connote.regress(predicted(), rated())


def test_a_command_that_takes_a_matrix_for_vectors_says_so():
    with pytest.warns(ConnoteWarning, match="its rows were taken as those"):
        connote.neighbors(framed(TIED), "otter")


def test_a_cell_of_text_is_named(tmp_path):
    (tmp_path / "m.csv").write_text(LAYOUTS["square"].replace("1.0", "same", 1))
    with pytest.raises(ConnoteError, match="line 2: 'same' is not a number"):
        connote.evaluate(tmp_path / "m.csv", rated())


def test_similarities_among_stimuli_have_gaps_where_a_model_lacks_one():
    asked = ["owl", "yak", "otter"]
    for source in (SPACE, framed(COSINES)):
        square = similarities_among(match(open_model(source), asked, asked))
        assert square[0, 2] == square[2, 0] == pytest.approx(COSINES[5, 0])
        assert np.isnan(square[1]).all() and np.isnan(square[:, 1]).all()
