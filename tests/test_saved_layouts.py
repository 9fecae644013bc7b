"""Files as labs save them give the clean file's score. All the ratings are made up."""

import json
import re

import numpy as np
import pytest
from panels import (
    FILES,
    MEANS,
    PAIRS,
    PANEL,
    PEOPLE,
    RATED,
    SPACE,
    WORDS,
    mean,
    save,
    save_book,
    scored,
)  # fmt: skip
from saved_tables import SEX, TABLES, lower, of, own, qualtrics, square, upper
from scipy import io

import connote
from connote import ConnoteError

SIZE = {"features": FILES / "size.toml"}
SIZES = dict(zip(WORDS, [3.67, 4.25, 4.44, 4.31, 4.05, 4.61], strict=True))


def test_the_clean_file_scores_as_numpy_says():
    r = np.corrcoef([SPACE.similarity(*p) for p in PAIRS], [mean(*p) for p in PAIRS])[0, 1]
    assert scored(FILES / "clean.csv") == (round(r, 3), *PANEL[1:], "")


def check(result, expected, note):
    assert result[:3] == expected, result.notes
    assert re.search(note, result.notes) if note else not result.notes, result.notes


@pytest.mark.parametrize(
    ("name", "options", "expected", "note"),
    [
        ("odd-one-out.csv", {}, (1, 56, None), "^[^\n]*no noise ceiling.*$"),
        ("triplet-images.csv", {}, (1, 20, None), "^[^\n]*no noise ceiling.*$"),
        ("practice.csv", {}, PANEL, "6 rows marked as practice in trial_type"),
        ("subjcode.csv", {}, PANEL, ""),
        ("qualtrics-legacy.csv", {}, PANEL, "2 rows marked as a preview or spam"),
        ("mean-and-raters.csv", {}, PANEL, ""),
        ("empty-word.json", {}, (0.753, 14, None), "1 row with an answer, but without its items"),
        ("jspsych-img.csv", {}, PANEL, "file names"),
        ("r-rownumbers.csv", {}, MEANS, ""),
        ("ragged.txt", {}, MEANS, ""),
        ("numbered.csv", {}, MEANS, ""),
        ("matrix-remarks.csv", {}, MEANS, "passed over Remarks"),
        ("unlabelled.csv", {"items": FILES / "unlabelled-items.txt"}, MEANS, ""),
        ("stacked.csv", {}, PANEL, ""),
        ("readme-sheet.xlsx", {}, MEANS, "read the sheet 'Data', and not 'Read me'"),
        ("readme-sheet.xlsx", {"sheet": "data"}, MEANS, ""),
        ("blank-last-row.csv", {}, MEANS, ""),
        ("end-labels.csv", {}, PANEL, ""),
        ("meadows.mat", {}, MEANS, "file names"),
        ("jspsych-prompt.json", {}, PANEL, ""),
        ("jspsych-page.csv", {}, PANEL, ""),
        ("mturk-lists.csv", {}, PANEL, ""),
        ("pavlovia", {}, PANEL, "^pavlovia: passed over 1 file with no answers[^\n]*$"),
        ("two-header-rows.csv", SIZE, (0.882, 6, None), "SIZE SD"),
        ("meansize.csv", {**SIZE, "column": "meanSize"}, (0.882, 6, None), "meanSize as size"),
        ("meansize.csv", SIZE, (0.882, 6, None), "N_Ratings, stdSize"),
        ("brain-title.csv", {"kind": "brain"}, (0.467, 15, None), ""),
    ],
)
def test_the_saved_files(name, options, expected, note):
    check(scored(FILES / name, **options), expected, note)


@pytest.mark.parametrize("name", TABLES)
def test_other_files_of_those_kinds(tmp_path, name):
    rows, expected, note = TABLES[name]
    check(scored(save(tmp_path / "a.csv", rows)), expected, note)


@pytest.mark.parametrize(
    "rows",
    [
        lower(0), lower(1), upper(0), upper(1),
        [["", *range(6)], *([i, *row[1:]] for i, row in enumerate(square()[1:]))],
        [[f"V{i}" for i in range(1, 7)], *(row[1:] for row in square()[1:])],
    ],
)  # fmt: skip
def test_a_matrix_with_no_labels_takes_the_items_in_order(tmp_path, rows):
    path = save(tmp_path / "a.csv", rows)
    check(scored(path, items=WORDS), MEANS, "")
    with pytest.raises(ConnoteError, match="`items` lists 3"):
        scored(path, items=WORDS[:3])


def test_sheets(tmp_path):
    people = [["participant", "age", "sex"], *([who, 20, SEX[who]] for who in PEOPLE)]
    sheets = {"Who": people, "Average": square(), "Anna": own("p1"), "B": own("p2"), "C": own("p3")}
    path = save_book(tmp_path / "a.xlsx", sheets)
    check(scored(path), PANEL, "3 sheets, each as one person's, and not 'Who', 'Average'")
    check(scored(path, sheet="Average"), MEANS, "")
    with pytest.raises(ConnoteError, match=r"no sheet 'Ana'.*Did you mean 'Anna'"):
        scored(path, sheet="Ana")
    lists = {f"S{i}": [["a", "b", "rating"], *of(who)] for i, who in enumerate(PEOPLE)}
    check(scored(save_book(path, lists)), PANEL, "3 sheets")
    save_book(path, {f"Study {name}": rows for name, rows in lists.items()})
    assert scored(path).reliability is None
    check(scored(path, sheet="study*"), PANEL, "")
    check(scored(FILES / "clean.csv", sheet="Data"), PANEL, "`sheet` was not used")


def distances(who, words):
    return [8.0 - RATED[who, a, b] for i, a in enumerate(words) for b in words[i + 1 :]]


def test_meadows_with_several_people_and_as_json(tmp_path):
    orders = {who: WORDS[i:] + WORDS[:i] for i, who in enumerate(PEOPLE)}
    content = {f"stimuli_shy_{who}": words for who, words in orders.items()}
    content |= {f"rdmutv_shy_{who}": distances(who, words) for who, words in orders.items()}
    io.savemat(tmp_path / "a.mat", content)
    check(scored(tmp_path / "a.mat"), PANEL, "")
    (tmp_path / "trees").mkdir()
    for who, words in orders.items():
        task = {"task": {"name": "ma1", "task_type": "multiarrange"}, "rdm": distances(who, words)}
        tasks = [{"task": {"task_type": "info"}}, task | {"stimuli": [{"name": w} for w in words]}]
        (tmp_path / "trees" / f"{who}.json").write_text(json.dumps({"token": None, "tasks": tasks}))
    check(scored(tmp_path / "trees"), PANEL, "")
    io.savemat(tmp_path / "a.mat", {"stimuli": WORDS, "rdmutv": [1.0, 2.0]})
    with pytest.raises(ConnoteError, match="not as Meadows saves"):
        scored(tmp_path / "a.mat")


@pytest.mark.parametrize("options", [{}, {"where": "block=main"}, {"columns": "rating=key.keys"}])
def test_runs_that_were_abandoned_early_are_counted_and_not_named(tmp_path, options):
    header = ["prime", "probe", "block", "key.keys", "loop.thisN", "participant", "frameRate"]
    for who in PEOPLE:
        rows = ([a, b, "main", r, i, who, 60] for i, (a, b, r) in enumerate(of(who)))
        save(tmp_path / f"{who}.csv", [header, *rows])
        (tmp_path / f"{who}.log.gz").touch()
    save(tmp_path / "A1secret.csv", [["participant", "frameRate", "date"], ["A1secret", 60, "May"]])
    save(tmp_path / "A2secret.csv", [header])
    save(tmp_path / "A3secret.csv", [header, ["owl", "bat", "practice", 7, 0, "A3secret", 60]])
    (tmp_path / "A4secret.csv").touch()
    result = scored(tmp_path, **options)
    check(result, PANEL, "passed over 4 files with no answers")
    assert "secret" not in result.notes


def test_a_run_that_was_abandoned_late_is_kept_with_a_note(tmp_path):
    header = ["word1", "word2", "slider.response", "trials.thisN"]
    for who, trials in {**{who: of(who) for who in PEOPLE}, "p4": of("p1")[:2]}.items():
        save(tmp_path / f"{who}.csv", [header, *([*trial, 0] for trial in trials)])
    assert "kept 1 rater who gave under half as many" in scored(tmp_path).notes


FEATURES = {
    "means with dots": [["Word", "Size.M", "Size.SD"], *([w, s, 5 - s] for w, s in SIZES.items())],
    "a spread that ends in the name": [
        ["word", "sd_size", "mean_size"],
        *([w, 5 - s, s] for w, s in SIZES.items()),
    ],
    "two rows of header": [
        ["", "Size", ""],
        ["Word", "Mean", "SD"],
        *([w, s, 1] for w, s in SIZES.items()),
    ],
    "ids and ages": [
        ["ID", "age", "word", "size"],
        *([i, 20 + i, w, s] for i in (1, 2) for w, s in SIZES.items()),
    ],
    "Qualtrics's loop and merge": qualtrics(
        [f"{i}_size" for i in range(6)],
        [f"{w} - How large is a [Field-1]?" for w in WORDS],
        lambda _: SIZES.values(),
    ),
}


@pytest.mark.parametrize("name", FEATURES)
def test_other_files_of_features(tmp_path, name):
    result = scored(save(tmp_path / "a.csv", FEATURES[name]), **SIZE)
    assert result[:2] == (0.882, 6)
    assert "age" not in result.notes


def test_brain_images_beside_columns_that_are_no_voxels(tmp_path):
    header, *rows = (
        line.split(",") for line in (FILES / "brain-title.csv").read_text().splitlines()[2:]
    )
    body = ([who, i, *row] for who in ("s1", "s2") for i, row in enumerate(rows))
    path = save(tmp_path / "a.csv", [["subject", "trial", *header], *body])
    check(scored(path, kind="brain"), (0.467, 15, None), "passed over the columns trial")


def test_intrusion_answers_in_a_file_and_in_a_folder(tmp_path):
    sets = FILES / "intrusion-sets.csv"
    assert connote.score_intrusion(sets, FILES / "intrusion-answers.csv")["value"][0] == 1 / 3
    for who, words in {"a": "owl sea tiny", "b": "owl bear bat", "c": "seal sea huge"}.items():
        save(tmp_path / f"{who}.csv", [["nr", "pick"], *enumerate(words.split(), 1)])
    with pytest.raises(ConnoteError, match="`columns='set=COLUMN'`"):
        connote.score_intrusion(sets, tmp_path)
    assert (
        connote.score_intrusion(sets, tmp_path, columns="set=nr,answer=pick")["value"][0] == 2 / 3
    )
