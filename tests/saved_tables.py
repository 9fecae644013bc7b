"""The made-up ratings of `panels`, laid out as labs and their tools save them."""

import json

from panels import ANSWERS, MEANS, PAIRS, PANEL, PEOPLE, RATED, WORDS, mean


def square(cell=mean, words=WORDS):
    return [["", *words], *([a, *(cell(a, b) for b in words)] for a in words)]


def own(who, words=WORDS):
    return square(lambda a, b: RATED.get((who, a, b), ""), words)


def lower(diagonal):
    return [[mean(a, b) for b in WORDS[: i + diagonal]] for i, a in enumerate(WORDS)]


def upper(diagonal):
    return [[mean(a, b) for b in WORDS[i + 1 - diagonal :]] for i, a in enumerate(WORDS)]


def labelled(rows):
    return [[word, *row] for word, row in zip(WORDS, rows, strict=True)]


def long(header, row, before=()):
    return [header.split(","), *before, *(row(*answer) for answer in ANSWERS)]


def of(who):
    return [answer[1:] for answer in ANSWERS if answer[0] == who]


def qualtrics(names, texts, answers, more=()):
    header = ["StartDate", "Status", "Finished", "ResponseId", "DistributionChannel", *names]
    rows = [header, ["Start", "Type", "Done", "ID", "Channel", *texts]]
    rows.append([json.dumps({"ImportId": name}) for name in header])
    people = [["2026-01-05", "IP Address", "True", f"R_{w}", "email", *answers(w)] for w in PEOPLE]
    return [*rows, *people, *more]


def gorilla(new):
    own = (
        "Event Index,UTC Timestamp,Participant Public ID,Participant Private ID,Participant Status"
    )
    own += ",Participant Browser,Task Name,checkpoint-ab12,Trial Number,Reaction Time,Response"
    sheet = ["display", "ANSWER", "LeftWord", "RightWord"]
    tail = (
        ["Response Type", *(f"Spreadsheet: {n}" for n in sheet)] if new else ["Zone Type", *sheet]
    )
    move, final = ("action", "response") if new else ("response_slider", "response_slider_endValue")
    rows = [own.split(",") + tail]
    for n, who in enumerate([*PEOPLE, "p9"]):
        start = [1, 1.5e12, "BLINDED", 500 + n, "rejected" if n == 3 else "complete", f"Chrome {n}"]
        start += ["Pairs", "done"]
        rows.append([*start, "BEGIN TASK", "", "", "", "", "", "", ""])
        rows.append([*start, 1, 70, "", "continue", "instructions", "", "", ""])
        rows.append([*start, 1, 70, 7, final, "Practice", 1, "owl", "bat"])
        for i, (a, b, r) in enumerate(of(who) or [(*pair, 1) for pair in PAIRS]):
            events = (("fixation", ""), (move, 4), (final, r))
            rows += [[*start, i, 70 + i, said, kind, "trial", 1, a, b] for kind, said in events]
    return [*rows, ["END OF FILE"]]


def jspsych(screen, kind="html-button-response"):
    rows = [["trial_type", "trial_index", "rt", "stimulus", "response", "PROLIFIC_PID"]]
    for who in PEOPLE:
        screens = ["<h1>Welcome</h1><p>Good luck</p>", "Click to begin", "Thanks and goodbye"]
        rows += [[kind, 0, 9, text, 0, who] for text in screens]
        for i, (a, b, r) in enumerate(of(who)):
            rows.append(["html-keyboard-response", i, "null", "<p>+</p>", "null", who])
            rows.append([kind, i, 900 + i, screen.format(a=a, b=b, i=i), r - 1, who])
    return rows


def mturk(names, cells):
    header = ["HITId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds", *names]
    return [header, *(["H", who, "Approved", 60, *cells(of(who))] for who in PEOPLE)]


PRACTICE = [(who, "owl", "bat", 7) for who in PEOPLE]
SEX = dict(zip(PEOPLE, "FMF", strict=True))
TABLES = {
    "warm-up rows under any header": (
        long(
            "ID,Abschnitt,a,b,rating",
            lambda w, *r: [w, "exp", *r],
            [[w, "Warm-up", *r] for w, *r in PRACTICE],
        ),
        PANEL,
        "3 rows marked as practice in Abschnitt",
    ),
    "a flag for practice": (
        long("subj,w1,w2,resp,isPractice", lambda *r: [*r, 0], [[*r, 1] for r in PRACTICE]),
        PANEL,
        "3 rows marked as practice in isPractice",
    ),
    "checks of attention": (
        long(
            "subj,w1,w2,resp,kind",
            lambda *r: [*r, "exp"],
            [[*r, "attention_check"] for r in PRACTICE],
        ),
        PANEL,
        "3 rows marked as a check of attention in kind",
    ),
    "E-Prime's procedures": (
        long(
            "Subject,Procedure,w1,w2,rating",
            lambda w, *r: [w, "TrialProc", *r],
            [[w, "PracProc", *r] for w, *r in PRACTICE],
        ),
        PANEL,
        "3 rows marked as practice in Procedure",
    ),
    "sessions, screens and labelled ends": (
        long(
            "session_id,w1,w2,response",
            lambda w, a, b, r: [w, a, b, "7 (alike)" if r == 7 else r],
            [[w, "", "", ""] for w in PEOPLE],
        ),
        PANEL,
        r"(?s)'session_id' as the rater.*'7 \(alike\)' as 7",
    ),
    "matrices with no header": (
        [[w, a, *(RATED.get((w, a, b), 7) for b in WORDS)] for w in PEOPLE for a in WORDS],
        PANEL,
        "3 matrices",
    ),
    "MTurk, numbered hidden fields": (
        mturk(
            [f"Answer.{name}{i}" for i in range(15) for name in ("left", "right", "resp")],
            lambda own: sum(own, ()),
        ),
        PANEL,
        "",
    ),
    "a sex beside an id": (
        long("participant_sex,ID,word1,word2,rating", lambda w, *r: [SEX[w], PEOPLE.index(w), *r]),
        PANEL,
        "^[^\n]*took the column 'ID' as the rater[^\n]*$",
    ),
    "a sex and no id": (
        long("subject_gender,word1,word2,rating", lambda w, *r: [SEX[w], *r]),
        MEANS,
        "repeat a pair",
    ),
    "a group beside names, sorted by pair": (
        [["subject_group", "Naam", "prime", "target", "rating"]]
        + sorted(
            ([{"F": "x", "M": "y"}[SEX[w]], w * 2, *r] for w, *r in ANSWERS), key=lambda r: r[2:4]
        ),
        PANEL,
        "took the column 'Naam' as the rater",
    ),
    "time stamps and constants": (
        long(
            "sub,Left_Image,Right_Image,rating,RT_ms,date,lab,age",
            lambda w, *r: [
                w,
                *r,
                400 + 37 * len(r[0]) * r[2] + len(r[1]),
                f"2026-01-0{w[1]}",
                "x",
                20 + int(w[1]),
            ],
        ),
        PANEL,
        "",
    ),
    "named raters and their mean": (
        [["w1", "w2", "Anna", "Ben", "Cem", "M", "SD"]]
        + [[a, b, *(RATED[w, a, b] for w in PEOPLE), mean(a, b), 1.1] for a, b in PAIRS],
        PANEL,
        "",
    ),
    "files joined, with a remark and a mean": (
        [
            *(
                row
                for w in PEOPLE
                for row in (["subject", "w1", "w2", "sim"], *([w, *r] for r in of(w)))
            ),
            ["Mean", "", "", 3.7],
            ["Collected in spring"],
        ],
        PANEL,
        "2 rows with a remark or a summary",
    ),
    "pairs in one column": (
        long("subject,stimulus,rating", lambda w, a, b, r: [w, f"{a}_{b}", r]),
        PANEL,
        "as a pair",
    ),
    "a matrix with ids, categories and means": (
        [["id", "group", "word", *WORDS, "Mean"]]
        + [[i, "animal", *row, 4.1] for i, row in enumerate(square()[1:])]
        + [["", "", "Mean", *[4] * 7]],
        MEANS,
        "1 row below the matrix",
    ),
    "a marked diagonal": (square(lambda a, b: "x" if a == b else mean(a, b)), MEANS, ""),
    "a ragged triangle with its diagonal and a title": (
        [["Study 2"], *labelled(lower(1))],
        MEANS,
        "",
    ),
    "a ragged upper triangle": (labelled(upper(0)), MEANS, ""),
    "labels only down the side": (square()[1:], MEANS, ""),
    "a paper's table": (
        [["Table 1"], ["", "Variable", "M", "SD", "1.", "2.", "3.", "4.", "5."]]
        + [[i, word, 4.1, 1.2, *row] for i, (word, *row) in enumerate(labelled(lower(0)), 1)]
        + [["Note. Means of three raters."]],
        MEANS,
        "",
    ),
    "matrices below titles, each in its own order": (
        [
            row
            for i, w in enumerate(PEOPLE)
            for row in ([f"Participant {i}"], *own(w, WORDS[i:] + WORDS[:i]), [])
        ],
        PANEL,
        "each of its 3 matrices as one person's",
    ),
    "matrices under one header, and their mean": (
        [own("p1")[0], *(row for w in PEOPLE for row in own(w)[1:]), *square()[1:]],
        PANEL,
        "the mean of the others",
    ),
    "matrices with the rater last": (
        [["item", *WORDS, "pp"], *([*row, w] for w in PEOPLE for row in own(w)[1:])],
        PANEL,
        "",
    ),
    "Qualtrics, with labels at the ends and a preview": (
        qualtrics(
            [f"Q{i}" for i in range(15)],
            [f"How alike are {a} and {b}?" for a, b in PAIRS],
            lambda w: [{1: "Not at all\n1", 7: "7 Very much"}.get(r, r) for *_, r in of(w)],
            [["2026-01-05", "IP Address", "True", "R_9", "preview", *[1] * 15]],
        ),
        PANEL,
        "1 row marked as a preview",
    ),
    "Qualtrics's loop and merge": (
        qualtrics(
            [f"{i}_Q3" for i in range(15)],
            [f"{a}_{b} - How alike are [Field-2] and [Field-3]?" for a, b in PAIRS],
            lambda w: [r for *_, r in of(w)],
        ),
        PANEL,
        "",
    ),
    "Gorilla": (gorilla(new=False), PANEL, "(?s)practice in display.*rejected"),
    "Gorilla's second builder": (
        gorilla(new=True),
        PANEL,
        "(?s)practice in Spreadsheet: display.*rejected",
    ),
    "jspsych, words in boxes below a counter": (
        jspsych("<p>Trial {i} of 15</p><div><b>{a}</b></div><div>{b}</div><p>How related?</p>"),
        PANEL,
        "9 rows with an answer, but without its items",
    ),
    "jspsych, a sentence": (
        jspsych("How similar is a <b>{a}</b> to a <b>{b}</b>?"),
        PANEL,
        "9 rows",
    ),
    "jspsych, images above a scale": (
        jspsych("<img width=9 src='s/{a}.png'> <img src='s/{b}.png'><img src='scale.png'>"),
        PANEL,
        "file names",
    ),
    "MTurk, lists with bars": (
        mturk(
            ["Input.a", "Input.b", "Answer.sim", "Answer.comments"],
            lambda own: [*("|".join(map(str, c)) for c in zip(*own, strict=True)), "ok, fun, bye"],
        ),
        PANEL,
        "",
    ),
    "MTurk, trials as JSON": (
        mturk(
            ["Answer.data"],
            lambda own: [json.dumps([{"w1": a, "w2": b, "rating": r, "rt": 9} for a, b, r in own])],
        ),
        PANEL,
        "",
    ),
}
