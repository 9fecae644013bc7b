"""Survey tools' exports, written here to the layouts that their documentation and source give."""

import csv
import json
import re
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import connote
from connote import ConnoteError, ConnoteWarning
from connote.judgments.features import read_features
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.questions import by_wording, pair_in
from connote.judgments.stimuli import read_items

WORDS = ["otter", "sea lion", "null", "heron"]
PAIRS = list(combinations(WORDS, 2))
PEOPLE = {"A1B2C3D4E5F6G7": [1, 2, 3, 4, 5, 7], "A9Z8Y7X6W5V4U3": [2, 2, 5, 4, 7, 7]}
MEANS = dict(zip(map(frozenset, PAIRS), np.mean(list(PEOPLE.values()), axis=0), strict=True))
ANSWERS = [
    (who, *pair, r)
    for who, ratings in PEOPLE.items()
    for pair, r in zip(PAIRS, ratings, strict=True)
]
MTURK = ["HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds"]


def mturk_one(answer="Answer.sim", cell=str):
    header = [*MTURK, "Input.word1", "Input.word2", answer, "Answer.comments", "Approve", "Reject"]
    rows = [
        ["H", i, who, "Approved", 9, a, b, cell(r), "fun"]
        for i, (who, a, b, r) in enumerate(ANSWERS)
    ]
    return [[header, *rows, ["H", 99, "ASPAM", "Rejected", 1, *PAIRS[0], cell(7), ""]]]


def mturk_many():
    inputs = [f"Input.word{side}_{i}" for i in range(6) for side in (1, 2)]
    header = [*MTURK, *inputs, *(f"Answer.q{i}" for i in reversed(range(6)))]
    return [
        [
            header,
            *(
                ["H", 1, who, "Submitted", 9, *sum(PAIRS, ()), *r[::-1]]
                for who, r in PEOPLE.items()
            ),
        ]
    ]


def qualtrics(text="How similar are these? - {} and {}", cell=str, ids=True):
    names = ["StartDate", "Status", "IPAddress", "Duration (in seconds)", "ResponseId", "Age"]
    questions = [f"Q1_{i}" for i in range(1, 7)]
    texts = [
        "Start Date",
        "Response Type",
        "IP Address",
        "Duration",
        "Response ID",
        "How old are you?",
    ]
    rows = [[*names, *questions], [*texts, *(text.format(*pair) for pair in PAIRS)]]
    rows += [[json.dumps({"ImportId": name}) for name in names + questions]] * ids
    rows += [
        ["2026-01-01", 0, "192.0.2.7", 80, f"R_{who}x", 30, *map(cell, r)]
        for who, r in PEOPLE.items()
    ]
    return [[*rows, ["2026-01-01", "Survey Preview", "", 5, "R_0", 1, *[cell(1)] * 6]]]


def jspsych(kind="html-button-response", cell=lambda r: r - 1, columns=True):
    header = ["rt", "stimulus", "response", "trial_type", "trial_index", "time_elapsed", "task"]
    files = []
    for ratings in PEOPLE.values():
        rows = [
            header + ["word1", "word2"] * columns,
            [500, "Welcome", "null", "instructions", 0, 9, ""],
        ]
        rows.append(
            [9, "<p>cat</p><p>dog</p>", cell(1), kind, 1, 9, "practice", *["cat", "dog"] * columns]
        )
        for (a, b), r in zip(PAIRS, ratings, strict=True):
            rows.append(["null", "+", "null", "html-keyboard-response", 2, 9, "fixation"])
            rows.append(
                [9, f"<p>{a}</p> <p>{b}</p>", cell(r), kind, 3, 9, "test", *[a, b] * columns]
            )
        files.append(rows)
    return files


def psychopy(name="slider.response", cell=float):
    header = [
        "left_word",
        "right_word",
        "trials.thisRepN",
        "trials.thisN",
        "go.keys",
        name,
        "slider.rt",
        "participant",
    ]
    return [
        [header, ["", "", "", "", "space", "", "", who]]
        + [
            [*pair, 0, i, "", cell(r), 1.5, who]
            for i, (pair, r) in enumerate(zip(PAIRS, ratings, strict=True))
        ]
        for who, ratings in PEOPLE.items()
    ]


def triangles(lower):
    for ratings in PEOPLE.values():
        cells = dict(zip(PAIRS, ratings, strict=True))
        down, across = (WORDS[1:], WORDS[:-1]) if lower else (WORDS[:-1], WORDS[1:])
        yield [["", *across]] + [
            [a, *(cells.get((b, a) if lower else (a, b), "") for b in across)] for a in down
        ]


EXPORTS = {
    "mturk": mturk_one(),
    "mturk, crowd form": mturk_one(
        "Answer.taskAnswers", lambda r: json.dumps([{"sim": {str(k): k == r for k in range(1, 8)}}])
    ),
    "mturk, several pairs": mturk_many(),
    "qualtrics": qualtrics(),
    "qualtrics, old": qualtrics("How similar is a {} to the {}?", ids=False),
    "qualtrics, slider": qualtrics('How alike are the words "{}" and "{}", from 1 to 7? - Slider'),
    "qualtrics, matrix": qualtrics("How similar is {} to each of these? - {}"),
    "qualtrics, German": qualtrics("Wie ähnlich sind {} und {}?"),
    "qualtrics, labels": qualtrics("{} - {}", lambda r: f"{r} - somewhat"),
    "jspsych": jspsych(),
    "jspsych, likert": jspsych("survey-likert", lambda r: json.dumps({"Q0": r - 1})),
    "jspsych, words in the stimulus": jspsych("html-slider-response", str, columns=False),
    "jspsych, two questions": jspsych(
        "survey-likert", lambda r: json.dumps({"familiar": 0, "similarity": r - 1})
    ),
    "jspsych, key codes": [
        [[name.replace("response", "key_press") for name in rows[0]], *rows[1:]]
        for rows in jspsych("html-keyboard-response", lambda r: r + (48, 96)[r % 2])
    ],
    "mturk, pair and then side": [
        [[re.sub(r"word(\d)_(\d)", r"word\2_\1", name) for name in rows[0]], *rows[1:]]
        for rows in mturk_many()
    ],
    "mturk, radio buttons": [
        [[*MTURK, "Input.word1", "Input.word2", *(f"Answer.sim.{k}" for k in range(1, 8))]]
        + [
            ["H", 1, who, "Approved", 9, a, b, *(str(k == r).lower() for k in range(1, 8))]
            for who, a, b, r in ANSWERS
        ]
    ],
    "a column of pairs, and practice": [
        [["subject", "pair", "rating", "is_practice"], [ANSWERS[0][0], "otter-heron", 7, "TRUE"]]
        + [[who, f"{a}-{b}", r, "FALSE"] for who, a, b, r in ANSWERS]
    ],
    "merged cells": [
        [["participant", "word1", "word2", "rating"]]
        + [[who * (i % 6 == 0), *rest] for i, (who, *rest) in enumerate(ANSWERS)]
    ],
    "psychopy": psychopy(),
    "psychopy, keys": psychopy("key_resp.keys", lambda r: f"num_{r}"),
    "a row for each person": [
        [["id", *map("_".join, PAIRS)], *([i, *r] for i, r in enumerate(PEOPLE.values()))]
    ],
    "lower triangles": list(triangles(True)),
    "upper triangles": list(triangles(False)),
}


def write(folder, files, form):
    for number, rows in enumerate(files):
        if form == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(folder / f"{number}.xlsx")
            continue
        separator, encoding = {
            "csv": (",", "utf-8-sig"),
            "tsv": ("\t", "utf-16"),
            "txt": (";", "cp1252"),
        }[form]
        with (folder / f"{number}.{form}").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(
                [["Study 1"], []] * (form == "txt") + rows
            )


@pytest.mark.filterwarnings("ignore:.*(marked as|passed over|the one above)")
@pytest.mark.parametrize("form", ["csv", "tsv", "txt", "xlsx"])
@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_ratings(name, form, tmp_path):
    write(tmp_path, EXPORTS[name], form)
    (test,) = load_judgments(tmp_path, ReadingOptions(scale=(1, 7)))
    found = {
        frozenset(test.ids[i] for i in pair): mean
        for pair, mean in zip(test.pairs, test.mean, strict=True)
    }
    assert (found, test.ratings.shape) == (MEANS, (6, 2))


def test_an_export_says_how_it_was_read_and_names_nobody(tmp_path, command):
    connote.convert(
        connote.Space(WORDS, np.random.default_rng(0).random((4, 3))), tmp_path / "a.space"
    )
    write(tmp_path, qualtrics(), "csv")
    (tmp_path / "people").mkdir()
    for who, rows in zip(PEOPLE, jspsych(), strict=True):
        write(tmp_path / "people", [rows], "csv")
        (tmp_path / "people" / "0.csv").rename(tmp_path / "people" / f"{who}.csv")
    (tmp_path / "s.toml").write_text(
        "version = 1\n[spaces]\na = { file = 'a.space' }\n"
        "[tests]\nt = { on = ['0.csv', 'people'] }\n"
    )
    said = command("run", "s.toml", "-o", "out").stderr
    assert "as a Qualtrics export" in said
    assert "1 row marked as a preview" in said
    for path in [tmp_path / "out" / "report.html", *(tmp_path / "out" / "results").iterdir()]:
        assert not any(secret in path.read_text("utf-8") for secret in (*PEOPLE, "192.0.2.7"))


def test_what_is_ambiguous_names_its_option(tmp_path):
    files = psychopy()
    files[0][0][:2] = "prime", "probe"
    write(tmp_path, files[:1], "csv")
    with pytest.raises(ConnoteError, match="`item_columns`"):
        load_judgments(tmp_path, ReadingOptions())
    assert load_judgments(tmp_path, ReadingOptions(item_columns=("Prime", "probe")))[0].ids == WORDS
    write(tmp_path, qualtrics(cell=lambda _: "Very similar"), "csv")
    with pytest.warns(ConnoteWarning), pytest.raises(ConnoteError, match="export numeric values"):
        load_judgments(tmp_path, ReadingOptions())


@pytest.mark.filterwarnings("ignore:.*(marked as|passed over)")
def test_two_questions_about_one_pair_are_not_averaged_in_silence(tmp_path):
    rows = [[*answer, "alike"] for answer in ANSWERS] + [[*a[:3], 1, "sure"] for a in ANSWERS]
    write(tmp_path, [[["participant", "word1", "word2", "rating", "task"], *rows]], "csv")
    with pytest.warns(ConnoteWarning, match="`where='task=alike'`"):
        load_judgments(tmp_path, ReadingOptions())
    space = connote.Space(WORDS, np.random.default_rng(0).random((4, 3)))
    expected = np.corrcoef([space.similarity(*p) for p in PAIRS], list(MEANS.values()))[0, 1]
    for where in ("task=alike", "Task != Sure", {"task": "alike"}):
        assert connote.evaluate(space, tmp_path, where=where)["value"][0] == pytest.approx(expected)
    with pytest.raises(ConnoteError, match=r"no row has task=alik\. Did you mean 'alike'"):
        connote.evaluate(space, tmp_path, where="task=alik")
    first, second = (qualtrics(f"How {w} are {{}} and {{}}?")[0] for w in ("alike", "different"))
    second[0] = [f"other{name}" for name in second[0]]
    write(tmp_path, [[a + b[6:] for a, b in zip(first, second, strict=True)]], "csv")
    with pytest.raises(ConnoteError, match=r"several ways.*`column`"):
        load_judgments(tmp_path, ReadingOptions())
    assert connote.evaluate(space, tmp_path, column="alike")["value"][0] == pytest.approx(expected)
    with pytest.warns(ConnoteWarning, match="`distance=True`"):
        load_judgments(tmp_path, ReadingOptions(column="different"))


@pytest.mark.filterwarnings("ignore:.*marked as")
def test_jspsychs_json_is_read_as_its_csv_is(tmp_path):
    for i, (header, *rows) in enumerate(jspsych()):
        trials = [dict(zip(header, row, strict=False)) for row in rows]
        (tmp_path / f"{i}.json").write_text(json.dumps(trials))
    assert load_judgments(tmp_path, ReadingOptions(scale=(1, 7)))[0].mean.tolist() == list(
        MEANS.values()
    )


def test_two_pairs_in_a_hit_can_be_numbered_either_way(tmp_path):
    inputs = [f"Input.word{i}_{j}" for i in (1, 2) for j in (1, 2)]
    rows = [[*MTURK, *inputs, "Answer.q1", "Answer.q2"], ["H", 1, "A", "", 9, *WORDS, 1, 2]]
    write(tmp_path, [rows], "csv")
    with pytest.raises(ConnoteError, match="either number may be the pair's"):
        load_judgments(tmp_path, ReadingOptions())


def test_a_word_list_with_two_bare_columns(tmp_path):
    (tmp_path / "a.csv").write_text("otter,mammal\nowl,bird\n")
    with pytest.warns(ConnoteWarning, match="first column as ids"):
        assert read_items(tmp_path / "a.csv") == {"otter": "mammal", "owl": "bird"}
    pd.Series(["otter", "owl"]).to_csv(tmp_path / "a.csv")
    assert read_items(tmp_path / "a.csv") == {"otter": "otter", "owl": "owl"}


@pytest.mark.parametrize("seed", range(20))
def test_items_are_found_among_other_questions_in_any_order(seed):
    random = np.random.default_rng(seed)
    items = ["polar bear", "bear", "sea lion", "lion", "go-cart", *(f"w{i}" for i in range(seed))]
    every = [tuple(map(str, random.permutation(pair))) for pair in combinations(items, 2)]
    pairs = [every[i] for i in random.permutation(len(every))[: 8 + 5 * seed]]
    if seed % 2:  # as in a list where no word comes twice
        pairs = [(f"a{i}", f"b{i}") for i in range(len(pairs))]
    wording = ["How similar are {} and {}?", "{} – {}: насколько похожи?"][seed % 3 == 0]
    texts = [(f"Q{i}", wording.format(*pair)) for i, pair in enumerate(pairs)]
    texts += [("age", "How old are you?"), ("fun", "How fun was it?"), ("sleep", "Hours of sleep")]
    found = by_wording(dict(texts[i] for i in random.permutation(len(texts))))
    assert list(found.values()) == [{f"Q{i}": pair for i, pair in enumerate(pairs)}]


def test_a_qualtrics_matrix_of_features(tmp_path):
    rows = qualtrics()[0][:-1]
    rows[0][6:], rows[1][6:] = (
        [f"{feature}_{i}" for feature in ("size", "speed") for i in (1, 2, 3)],
        [f"How much? - {word}" for word in WORDS[:3]] * 2,
    )
    write(tmp_path, [rows], "csv")
    with pytest.warns(ConnoteWarning, match="passed over Age"):
        (test,) = load_judgments(tmp_path, ReadingOptions())
    assert (test.ids, test.scales["speed"].ratings[:, 1].tolist()) == (WORDS[:3], [4, 7, 7])


def test_workbooks_serve_as_corpora_and_word_lists_and_have_a_limit(tmp_path):
    write(tmp_path, [[["My texts"], ["Text", "word"], ["Otters swim.", 747], ["NA", "NA"]]], "xlsx")
    assert list(connote.build_corpus(tmp_path / "0.xlsx")) == [["otters", "swim"], ["na"]]
    assert list(read_items(tmp_path / "0.xlsx")) == ["747", "NA"]
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(ConnoteError, match="as far as XFD1000000"):
        read_items(tmp_path / "far.xlsx")


CELLS = [
    "word1",
    "word2",
    "rating",
    "participant",
    "item",
    "feature",
    "low",
    "high",
    "WorkerId",
    "Answer.a",
]
CELLS += [
    "Input.word1",
    "trial_type",
    "trial_index",
    "x.thisN",
    "stimulus",
    "response",
    "a_b",
    "a_c",
    "b_c",
]
CELLS += [
    "ImportId",
    "category",
    "word",
    "otter",
    "eel",
    "owl",
    "1",
    "2",
    "3,5",
    "-1",
    "",
    "",
    "NA",
    '"',
    "id",
]


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@settings(max_examples=400)
@given(
    st.integers(1, 6).flatmap(
        lambda n: st.lists(st.lists(st.sampled_from(CELLS), min_size=n, max_size=n), max_size=6)
    )
)
def test_any_table_is_read_or_refused_plainly(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(";".join, rows)))
    for read in (
        lambda: load_judgments(path, ReadingOptions()),
        lambda: read_items(path),
        lambda: read_features(path),
    ):
        try:
            assert read()
        except ConnoteError as error:
            assert "any" in str(error)


def test_a_german_study(tmp_path):
    """Maße and Masse are two words, and the text has only the plural of most."""
    random, lines = np.random.default_rng(0), []
    groups = [["Bär", "Hund", "Löwe"], ["Maße", "Masse", "Größe"]]
    for sentence in range(300):
        side = sentence % 2
        lemmas = random.choice([*groups[side], *(f"wort{side}{k}" for k in range(6))], 12)
        lines += (
            ["# newdoc"]
            + [f"{i}\t{w}n\t{w}\t_\t_\t_\t{i - 1}\tdep\t_\t_" for i, w in enumerate(lemmas, 1)]
            + [""]
        )
    (tmp_path / "texte.conllu").write_text("\n".join(lines), "utf-8")
    words = [(word, side) for side, group in enumerate(groups) for word in group]
    rows = [
        (vp, a.upper() if vp == 2 and "ß" not in a else a, b, 6.5 if s == t else vp)
        for vp in (1, 2)
        for (a, s), (b, t) in combinations(words, 2)
    ]
    table = pd.DataFrame(rows, columns=["Versuchsperson", "Wort 1", "Wort 2", "Ähnlichkeit"])
    table.to_csv(tmp_path / "urteile.csv", sep=";", decimal=",", encoding="latin-1", index=False)
    (tmp_path / "s.toml").write_text(
        'version = 1\ntitle = "Bären"\n'
        '[corpora]\ntexte = { files = "texte.conllu", lemmas = true }\n'
        '[spaces]\nraum = { corpus = "texte", dims = 10, subsample = 0, epochs = 20 }\n'
        '[tests]\n"Ähnlichkeit" = { on = "urteile.csv" }\n',
        "latin-1",
    )
    row = connote.run(tmp_path / "s.toml", tmp_path / "aus").tables["evaluation"].iloc[0]
    assert (row["test"], row["n"], row["missing"], row["value"] > 0.9) == (
        "Ähnlichkeit",
        15,
        [],
        True,
    )


def test_a_title_above_a_word_list_and_decomposed_letters_in_a_question(tmp_path):
    (tmp_path / "a.txt").write_text("Study 1\n\nword\notter\nseal\n")
    (tmp_path / "b.txt").write_text("sea lion\n\notter\nword\n")
    assert list(read_items(tmp_path / "a.txt")) == ["otter", "seal"]
    assert list(read_items(tmp_path / "b.txt")) == ["sea lion", "otter", "word"]
    assert pair_in("How similar are otter and cafe\u0301?") == ("otter", "café")
