"""The manual's examples, run on generated text and ratings; and its links."""

import itertools
import json
import lzma
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from wikis import export, tagged

import connote
from connote.cli import app
from connote.judgments.features import METHODS, read_features
from connote.judgments.words import like_words

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
ANIMALS = ["otter", "seal", "bear", "whale", "cat", "jaguar", "polar bear", "owl", "rat"]
OTHERS = ["hammer", "saw", "chisel", "pear", "peach", "shuttle"]
# These need a network, a model, a cluster, a GPU or an hour. Other tests cover what they can.
NOT_RUN = re.compile(r"connote (fetch|encode)|--parse|--scheduler|cuda|studies/|dask_jobqueue")
OTHER_TOOLS_FLAGS = ("--no-templates", "--no-nanny", "--memory-limit")


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


def command_lines(block):
    return [line for line in block.splitlines() if line.startswith("connote ")]


def follow(page):
    """Do what a page says, in the current folder."""
    rows = np.random.default_rng(0).normal(size=(400, 20))
    names = {"connote": connote, "rows": rows, "new_rows": rows[:3]}
    for language, block in blocks(page):
        if language == "toml":
            Path(block.split()[1]).write_text(block)
        elif language == "python" and not NOT_RUN.search(block):
            for output in re.findall(r', "(\w+\.(?:corpus|space))"', block):
                shutil.rmtree(output, ignore_errors=True)
            exec(block, names)
        for line in itertools.filterfalse(NOT_RUN.search, command_lines(block)):
            words = shlex.split(line, comments=True)[1:]
            if "-o" in words:
                shutil.rmtree(words[words.index("-o") + 1], ignore_errors=True)
            app.main(words, standalone_mode=False)


def write_inputs(words, fillers):
    """Each document favours the words near one point, and people rate by the same points."""
    random = np.random.default_rng(0)
    words = np.array([*dict.fromkeys(words), *(f"w{i}" for i in range(fillers))])
    points = random.normal(size=(len(words), 4))
    with Path("articles.jsonl").open("w") as file:
        for i in range(len(words)):
            chances = np.exp(points @ random.normal(0, 0.4, 4))
            text = " ".join(random.choice(words, 100, p=chances / chances.sum()))
            print(json.dumps({"text": text, "topic": ["nature", "transport"][i % 2]}), file=file)
    answers = [
        (f"p{person}", words[i], words[j], 4 + points[i] @ points[j] + random.normal())
        for person in range(4)
        for i, j in itertools.combinations(range(len(ANIMALS)), 2)
    ]
    ratings = pd.DataFrame(answers, columns=["participant", "word1", "word2", "rating"])
    ratings["rating"] = ratings["rating"].round().clip(1, 7)
    ratings.to_csv("ratings.csv", index=False)
    return ratings


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs(ANIMALS, 300)
    follow(ROOT / "docs/tutorial.md")
    assert list(Path("animals/figures").glob("*.pdf"))
    by_commands = connote.evaluate(["nature.space", "control.space"], "ratings.csv")
    by_study = pd.read_csv("animals/results/evaluation.csv")
    assert by_study["value"].tolist() == pytest.approx(by_commands["value"].tolist())


def test_the_other_pages(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ends = [w for f in read_features("nature") for m in METHODS for end in f.ends(m) for w in end]
    items = [w for name in ("leuven:mammals", "leuven:vehicles") for w in like_words(name)]
    ratings = write_inputs([*ANIMALS, *OTHERS, *ends, *items], 900)
    for folder in ("articles", "dump", "answers", "matrices"):
        Path(folder).mkdir()
    Path("articles/a.jsonl.xz").write_bytes(lzma.compress(Path("articles.jsonl").read_bytes()))
    tree = {"Otter": ["Animals"], "Kategorie:Humans": ["Animals"], "Ada": ["Humans"]}
    Path("dump/pages.xml").write_text(export(tagged(tree)))
    for person, own in ratings.groupby("participant"):
        own.to_csv(f"answers/{person}.csv", index=False)
        distances = 8 - own.pivot_table("rating", "word1", "word2")
        distances.reindex(index=ANIMALS, columns=ANIMALS).to_csv(f"matrices/{person}.csv")
    Path("stimuli.txt").write_text("\n".join(ANIMALS))
    Path("stimuli.csv").write_text("id,word\n" + "".join(f"{w},{w}\n" for w in ANIMALS))
    Path("consent.txt").write_text("I agree.")
    Path("glove.txt").write_text("otter 1 0\neel 0 1\n")
    Path("answers.csv").write_text("set,answer\n1,word1\n2,word3\n")
    transport = connote.context(
        connote.build_corpus("articles.jsonl", phrases=["polar bear"]),
        "transport.corpus",
        where={"topic": "transport"},
    )
    connote.train(transport, "transport.space", seeds=2)
    first = [ROOT / f"docs/{name}.md" for name in ("corpora", "skipgram", "tuning", "nnse")]
    for page in dict.fromkeys([*first, *PAGES[::-1]]):
        if page.stem not in ("tutorial", "scale"):
            follow(page)
    assert connote.Corpus.open("animals.corpus").documents["title"].tolist() == ["Otter"]
    assert read_features("features.toml")[0].name == "size"
    assert len(connote.plan("otters.toml", "otters.study")) == 8


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_option_exists_and_every_link_arrives(page):
    commands, text = app.commands, page.read_text()
    for line in (line for _, block in blocks(page) for line in command_lines(block)):
        name, *words = shlex.split(line, comments=True)[1:]
        commands[name].make_context(name, words)
    flags = {
        flag for c in commands.values() for p in c.params for flag in p.opts + p.secondary_opts
    }
    named = set(re.findall(r"--[a-z][a-z-]+", " ".join(re.findall(r"`[^`\n]+`", text))))
    assert named <= flags | {"--help", *OTHER_TOOLS_FLAGS}
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / file if file else page).read_text()
        headings = re.findall(r"(?m)^#+ (.*)", target.lower())
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]


def test_every_command_and_page_is_listed():
    listed = (ROOT / "docs/commands.md").read_text()
    assert [name for name in app.commands if f"`{name}`" not in listed] == []
    index = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in index] == []


def test_the_study_of_english_wikipedia_walks_as_the_paper_does(data, tmp_path):
    tree = {
        "Otter": ["Animals"],
        "Horse": ["Animals", "Transport"],
        "Kategorie:Humans": ["Animals"],
        "Ada": ["Humans"],
        "Pilot": ["Humans", "Travel"],
        "Bus": ["Transport"],
    }
    (tmp_path / "enwiki").mkdir()
    (tmp_path / "enwiki/pages.xml").write_text(export(tagged(tree)))
    whole = Path(shutil.copy(ROOT / "studies/context-matters-enwiki.toml", tmp_path))
    assert connote.plan(whole, tmp_path / "out")["jobs"].sum() == 13 + 10 * (13 + 45)
    (tmp_path / "s.toml").write_text(whole.read_text().partition("[corpora.mixed]")[0])
    small = {"corpora.random.size": 5, "corpora.combined.take": [1.0, 1.0]}
    connote.run(tmp_path / "s.toml", tmp_path / "out", overrides=small)
    for name, titles in (("nature", ["Otter"]), ("transportation", ["Pilot", "Bus"])):
        corpus = connote.Corpus.open(tmp_path / f"out/corpora/{name}.corpus")
        assert corpus.documents["title"].tolist() == titles
