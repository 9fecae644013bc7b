"""Files that could be read in two ways are read rightly, or get a note. All are made up."""

import json
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from panels import (
    ANSWERS,
    CLEAN,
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
from saved_tables import PRACTICE, long, mturk, of, own, qualtrics, square

from connote import ConnoteError

TEXTS = [f"How alike are {a} and {b}?" for a, b in PAIRS]
NAMES = [f"Q{i}" for i in range(15)]
WIDE = np.array([[r for *_, r in of(who)] for who in PEOPLE])
WARM_UP = [("lion", "bear", 7), ("sea", "lion", 1)]


def noise(a, b, salt=""):
    return sum(map(ord, a + b + salt)) % 7 + 1


def spread(a, b):
    return round(np.std([RATED[who, a, b] for who in PEOPLE]), 2) if a != b else 0


def ratings(who):
    return [r for *_, r in of(who)]


def wide(*more, name="{}_{}"):
    people = ([who, *ratings(who)] for who in PEOPLE)
    return [["participant", *(name.format(*pair) for pair in PAIRS)], *people, *more]


def marked(column, practice, rest):
    before = [[*row, practice] for row in PRACTICE]
    return long(f"subject,w1,w2,rating,{column}", lambda *r: [*r, rest], before)


def grouped(column, first, rest):
    return long(
        f"subject,w1,w2,rating,{column}", lambda w, *r: [w, *r, first if w == "p1" else rest]
    )


def screens(*trials, words=False):
    header = ["trial_type", "trial_index", "subject", "stimulus", "response", *["w1", "w2"] * words]
    return [header] + [
        [f"html-{kind}-response", 0, w, text.format(a, b), said(a, b, r), *[a, b] * words]
        for w, a, b, r in ANSWERS
        for kind, text, said in trials
    ]


def rated(text):
    return "slider", text, lambda a, b, r: r


def other(text):
    return "slider", text, lambda a, b, r: noise(a, b)


def numbered(answer, before=(), phase=False):
    n = len(before) + 15
    names = [f for i in range(1, n + 1) for f in (f"Input.left{i}", f"Input.right{i}", answer(i))]
    names += [f"Input.type{i}" for i in range(1, n + 1)] * phase
    phases = (["practice"] * len(before) + ["test"] * 15) * phase
    return mturk(names, lambda trials: [*sum([*before, *trials], ()), *phases])


def phased(trials, first="practice"):
    return [*((*t, first) for t in WARM_UP), *((*t, "test") for t in trials)]


def as_json(first):
    keys = ("w1", "w2", "rating", "phase")
    return mturk(
        ["Answer.data"],
        lambda own: [json.dumps([dict(zip(keys, t, strict=True)) for t in phased(own, first)])],
    )


def as_lists(first):
    return mturk(
        ["Answer.left", "Answer.right", "Answer.responses", "Answer.phase"],
        lambda own: ["|".join(map(str, c)) for c in zip(*phased(own, first), strict=True)],
    )


def beside(name, summary):
    each = ([RATED[who, a, b] for who in PEOPLE] for a, b in PAIRS)
    rows = ([*pair, *own, summary(own)] for pair, own in zip(PAIRS, each, strict=True))
    return [["w1", "w2", "Ann", "Bo", "Cy", name], *rows]


BARE = "<p>{}</p><p>{}</p>"
TABLES = {
    "a question about confidence": (
        screens(rated(BARE), other("<p>How confident are you?</p>" + BARE)),
        PANEL,
        "45 rows with another question",
    ),
    "two questions": (
        screens(
            other("<p>How often do they meet?</p>" + BARE),
            rated("<p>How similar are they?</p>" + BARE),
        ),
        PANEL,
        "How often do they meet",
    ),
    "confidence, with the items in columns": (
        screens(rated(BARE), other("Are you sure?"), words=True),
        PANEL,
        "Are you sure",
    ),
    "a button to go on": (
        screens(("button", BARE, lambda *_: 0), rated(BARE)),
        PANEL,
        "html-button-response",
    ),
    "items inside data": (
        long(
            "trial_type,subject,data,response",
            lambda w, a, b, r: ["html-slider-response", w, json.dumps({"w1": a, "w2": b}), r],
        ),
        PANEL,
        "",
    ),
    "questions that share a name": (qualtrics(["Q1"] * 15, TEXTS, ratings), PANEL, ""),
    "a copied block": (
        qualtrics(
            NAMES * 2, TEXTS * 2, lambda w: np.roll(ratings(w) + [""] * 15, 15 * (w == "p1"))
        ),
        PANEL,
        "",
    ),
    "questions called Q_1": (
        qualtrics(
            [*(f"Q_{i}" for i in range(15)), "Q_TotalDuration"],
            [*TEXTS, "Q_TotalDuration"],
            lambda w: [*ratings(w), 60],
        ),
        PANEL,
        "",
    ),
    "questions named as practice and as a check": (
        qualtrics(
            ["practice1", "attention_check", *NAMES],
            [*["How alike are lion and bear?"] * 2, *TEXTS],
            lambda w: [7, 1, *ratings(w)],
        ),
        PANEL,
        "left out practice1, attention_check",
    ),
    "padded numbers": (numbered("Answer.q{:02}".format), PANEL, ""),
    "answers counted from 0": (numbered(lambda i: f"Answer.q{i - 1}"), PANEL, "numbered from 0"),
    "numbered phases": (
        numbered("Answer.sim{}".format, WARM_UP, True),
        PANEL,
        "6 rows marked as practice in Input.type",
    ),
    "phases in JSON": (as_json("practice"), PANEL, "6 rows marked as practice"),
    "phases in a list": (as_lists("practice"), PANEL, "6 rows marked as practice"),
    "a condition for each HIT": (
        [
            [*row, c]
            for row, c in zip(
                numbered("Answer.q{}".format), ["Input.condition", *"aab"], strict=True
            )
        ],
        PANEL,
        "whatever its Input.condition",
    ),
    "an answer with no items": (
        [
            [*row, c]
            for row, c in zip(numbered("Answer.q{}".format), ["Answer.q16", *"123"], strict=True)
        ],
        PANEL,
        "passed over Answer.q16",
    ),
    "a mean and an SD below people": (
        wide(["Mean", *WIDE.mean(0)], ["SD", *WIDE.std(0)]),
        PANEL,
        "2 rows with a summary",
    ),
    "the same in German": (
        wide(["Mittel", *WIDE.mean(0).round(2)], ["Streuung", *WIDE.std(0, ddof=1).round(2)]),
        PANEL,
        "2 rows with a summary",
    ),
    "a person whose initials are SD": ([*wide()[:-1], ["SD", *WIDE[-1]]], PANEL, ""),
    "a word before each pair": (wide(name="sim_{}_{}"), PANEL, ""),
    "a word after each pair": (wide(name="{}_{}_rating"), PANEL, ""),
    "raters and their median": (beside("median", np.median), PANEL, ""),
    "raters and their total": (beside("total", sum), PANEL, ""),
    "practice as a category": (
        marked("category", "practice", "animals"),
        PANEL,
        "3 rows marked as practice",
    ),
    "negative trials": (marked("trial", -1, 1), PANEL, "3 rows marked as practice"),
    "an occupation": (grouped("job", "nurse practitioner", "student"), PANEL, "^(?!.*left out)"),
    "a group that was trained": (grouped("group", "training", "control"), PANEL, "^(?!.*left out)"),
    "people who had practice": (grouped("practice", "yes", "no"), PANEL, "^(?!.*left out)"),
    "a task called demo": (grouped("task", "similarity_demo", "similarity_demo"), PANEL, ""),
    "nothing but practice": (
        grouped("phase", "practice", "practice"),
        PANEL,
        "every row's phase is practice",
    ),
    "a split for training": (
        [
            ["w1", "w2", "sim", "split"],
            *([*p, mean(*p), "training" if i < 10 else "test"] for i, p in enumerate(PAIRS)),
        ],
        MEANS,
        "whatever its split",
    ),
    "facts about pairs, as in SimLex": (
        [
            ["word1", "word2", "SimLex999", "concQ", "SimAssoc333"],
            *([*p, mean(*p), noise(*p), int(i < 5)] for i, p in enumerate(PAIRS)),
        ],
        MEANS,
        "",
    ),
    "a matrix of SDs": ([["Mean"], *square(), ["SD"], *square(spread)], MEANS, "matrices of 'SD'"),
    "a matrix of another measure": (
        [["Similarity"], *square(), ["Dauer"], *square(noise)],
        MEANS,
        "matrices of 'Dauer'",
    ),
    "a person who only practised": (
        [*grouped("phase", "test", "test"), ["p9", "owl", "bat", 7, "practice"]],
        PANEL,
        "1 row marked as practice",
    ),
    "people called Max and Min": (
        [row for n, w in zip(("Max", "Min", "Ann"), PEOPLE, strict=True) for row in ([n], *own(w))],
        PANEL,
        "each of its 3 matrices",
    ),
    "both orders": (
        [
            *long("subject,w1,w2,rating", lambda w, a, b, r: [w, a, b, r + 1]),
            *([w, b, a, r - 1] for w, a, b, r in ANSWERS),
        ],
        PANEL,
        "",
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_file_is_read_rightly(tmp_path, name):
    rows, expected, note = TABLES[name]
    result = scored(save(tmp_path / "a.csv", rows))
    assert result[:3] == expected, result.notes
    assert re.search(note, result.notes) if note else not result.notes, result.notes


def advised(text):
    """The first option that a message advises."""
    return dict([re.search(r"`(\w+)='([^`]*)'`", text).groups()])


def said(on, **options):
    try:
        return scored(on, **options).notes
    except ConnoteError as refusal:
        return str(refusal)


@pytest.mark.parametrize(
    "rows",
    [
        long("subject,w1,w2,Urteil,score", lambda w, a, b, r: [w, a, b, r, noise(a, b, w)]),
        long(
            "subject,w1,w2,human_ratings,similarity", lambda w, a, b, r: [w, a, b, r, noise(a, b)]
        ),
        long(
            "subject,w1,w2,sim_judg,confidence_rating", lambda w, a, b, r: [w, a, b, r, noise(a, b)]
        ),
        screens(
            rated("<p>Wie nah sind sie sich?</p>" + BARE),
            other("<p>Wie oft sieht man sie?</p>" + BARE),
        ),
        as_json("intro"),
        as_lists("intro"),
    ],
)
def test_the_first_option_that_is_advised_reads_the_file(tmp_path, rows):
    path = save(tmp_path / "a.csv", rows)
    assert scored(path, **advised(said(path))) == (*PANEL, "")


@pytest.mark.parametrize(
    "rows", [marked("stage", "Warm-up", "main"), as_json("practice"), as_lists("practice")]
)
def test_the_note_on_practice_says_how_to_keep_it(tmp_path, rows):
    path = save(tmp_path / "a.csv", rows)
    kept = scored(path, **advised(said(path)))
    assert kept[:3] != PANEL
    assert "left out" not in kept.notes


def test_a_stated_phase_may_mark_whole_people(tmp_path):
    path = save(tmp_path / "a.csv", grouped("group", "training", "control"))
    assert scored(path, columns="phase=group")[:3] == scored(CLEAN, where="participant!=p1")[:3]


def test_other_answers_to_the_same_pairs_get_a_note(tmp_path):
    twice = pd.concat([CLEAN, CLEAN.assign(rating=CLEAN["rating"].to_numpy()[::-1])])
    assert "more than once" in scored(twice).notes
    for who, rows in twice.groupby("participant"):
        rows.drop(columns="participant").to_csv(tmp_path / f"{who}.csv", index=False)
    assert "more than once" in scored(tmp_path).notes


def test_two_screens_of_gorilla(tmp_path):
    header = ["Event Index", "Participant Private ID", "Screen Number", "Response", "w1", "w2"]
    rows = [[1, w, i, x, a, b] for w, a, b, r in ANSWERS for i, x in ((1, r), (2, noise(a, b)))]
    path = save(tmp_path / "a.csv", [header, *rows])
    assert "Screen Number (1, 2)" in said(path)
    assert scored(path, where="Screen Number=1") == (*PANEL, "")


@pytest.mark.parametrize("names", [("Similarity", "StDev"), ("Mean", "Streuung"), ("Exp", "RT")])
def test_a_sheet_of_another_measure_is_no_person(tmp_path, names):
    sheets = dict(zip(names, (square(), square(spread)), strict=True))
    assert scored(save_book(tmp_path / "a.xlsx", sheets))[:3] == MEANS
    people = {who: own(who) for who in PEOPLE} | {"SD": square(spread)}
    assert scored(save_book(tmp_path / "b.xlsx", people))[:3] == PANEL


def test_means_and_spreads_as_pandas_saves_them(tmp_path):
    sizes = pd.read_csv(FILES / "meansize.csv", sep=";")
    both = pd.concat(sizes.assign(size=sizes["meanSize"] + s * sizes["stdSize"]) for s in (1, -1))
    both.groupby("word").agg({"size": ["count", "mean", "std"]}).to_csv(tmp_path / "a.csv")
    assert scored(tmp_path / "a.csv", features=FILES / "size.toml")[:2] == (0.882, 6)


@pytest.mark.parametrize("name", ["onset", "category_id", "Durchgang"])
def test_a_counter_after_the_voxels(name):
    images = pd.read_csv(FILES / "brain-title.csv", skiprows=2)
    result = scored(images.assign(**{name: np.arange(len(images)) * 10}), kind="brain")
    assert result[:2] == (0.467, 15)
    assert f"passed over the columns {name}" in result.notes


TRIPLETS = [t[i:] + t[:i] for t in combinations(WORDS, 3) for i in range(3)]
NO_CEILING = (
    "there is no noise ceiling, which needs 10 triplets that more than one person answered, and "
    "this has none."
)


def nearer(target, *options):
    return int(np.argmax([SPACE.similarity(target, word) for word in options]))


@pytest.mark.parametrize("answers", [("left", "right"), (0, 1), ("a", "b")])
def test_sides_follow_the_headers(answers):
    rows = [[t, b, a, answers[nearer(t, a, b)]] for t, a, b in TRIPLETS]
    table = pd.DataFrame(rows, columns=["target", "right_word", "left_word", "response"])
    assert scored(table) == (1, 60, None, f"table: {NO_CEILING}")


def test_the_designed_odd_one_is_not_the_answer():
    odd = [np.argmax([SPACE.similarity(*t[:i], *t[i + 1 :]) for i in range(3)]) for t in TRIPLETS]
    table = pd.DataFrame(TRIPLETS, columns=["w1", "w2", "w3"]).assign(odd_one=[0, 1, 2] * 20)
    result = scored(table.assign(response=odd))
    assert result.value == 1
    assert "and not 'odd_one'" in result.notes
    assert scored(table.assign(odd_one=odd, response=odd)) == (1, 60, 1, "")


@pytest.mark.parametrize(("files", "by_number"), [(1, False), (3, False), (1, True), (3, True)])
def test_a_target_that_no_header_shows(tmp_path, files, by_number):
    for i in range(files):
        picks = ((t, nearer(*t) + 1) for t in TRIPLETS[i::3])
        rows = ([*t, k if by_number else t[k]] for t, k in picks)
        save(tmp_path / f"{i}.csv", [["top", "left", "right", "choice"], *rows])
    options = advised(said(tmp_path))
    assert options == {"columns": "target=top,item1=left,item2=right"}
    assert scored(tmp_path, **options) == (1, 20 * files, None, f"{tmp_path.name}: {NO_CEILING}")
