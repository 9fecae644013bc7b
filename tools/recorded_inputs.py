"""The files that the recorded cases read: small cuts of the real data, and generated ratings."""

import base64
import bz2
import gzip
import json
import lzma
import re
import zipfile
from collections.abc import Iterable
from itertools import combinations, islice
from pathlib import Path

import numpy as np
import pandas as pd

_PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


def write_inputs(folder: Path, data: Path, texts: dict[str, str]) -> None:
    """Fill a new folder with `texts`, by their names, and with the files that are made."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    for name in ("one.gif", "two.gif"):
        (folder / name).write_bytes(base64.b64decode(_PIXEL))
    (folder / "latin.txt").write_bytes("café 1 0\nthé 0 1\n".encode("latin-1"))
    _write_articles(folder, data)
    _write_parses(folder, data)
    _write_category_tables(folder / "tables", data)
    _write_ratings(folder, texts["animals.txt"].split())


def _write_articles(folder: Path, data: Path) -> None:
    rows = []
    for topic in ("nature", "transportation"):
        with lzma.open(data / "wiki-sample" / f"{topic}.jsonl.xz", "rt", encoding="utf-8") as file:
            rows += [json.loads(line) for line in islice(file, 250)]
    for number, row in enumerate(rows):
        row["text"] = " ".join(row["text"].split(maxsplit=400)[:400])
        row |= {"year": 2000 + number % 20, "author": f"author{number % 24}"}
    lines = [json.dumps(row) + "\n" for row in rows]
    (folder / "articles.jsonl").write_text("".join(lines), "utf-8")

    few = "".join(lines[::25]).encode()
    (folder / "few.jsonl.gz").write_bytes(gzip.compress(few, mtime=0))
    (folder / "few.jsonl.bz2").write_bytes(bz2.compress(few))
    (folder / "few.jsonl.xz").write_bytes(lzma.compress(few))
    with zipfile.ZipFile(folder / "few.jsonl.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("few.jsonl"), few)
    table = pd.DataFrame(rows[::25])
    table.rename(columns={"text": "body"}).to_csv(folder / "few.csv", index=False)
    table.to_parquet(folder / "few.parquet")
    table.to_json(folder / "few.json", orient="records")
    (folder / "few.txt").write_text("\n".join(table["text"]), "utf-8")


def _write_parses(folder: Path, data: Path) -> None:
    with lzma.open(data / "ud-ewt" / "weblog.conllu.xz", "rt", encoding="utf-8") as file:
        sentences = file.read().split("\n\n")[:600]
    (folder / "weblog.conllu").write_text("\n\n".join(sentences) + "\n\n", "utf-8")


def _write_category_tables(folder: Path, data: Path) -> None:
    """SQL in the current layout for the Latgalian dump, with one category hidden."""
    dump = bz2.decompress((data / "dumps" / "ltgwiki-2017-pages-articles.xml.bz2").read_bytes())
    targets: dict[str, int] = {}
    links, hidden = [], []
    page = r"(?s)<title>(.*?)</title>\s*<ns>(\d+)</ns>\s*<id>(\d+)</id>(.*?)</page>"
    for title, namespace, number, text in re.findall(page, dump.decode()):
        for name in re.findall(r"\[\[(?:Kategoreja|Category):([\w ]+)", text):
            target = targets.setdefault(name.strip().replace(" ", "_"), len(targets) + 1)
            links.append(f"({number},'{'subcat' if namespace == '14' else 'page'}',{target})")
        if title == "Kategoreja:Saroksti":
            hidden.append(f"({number},'hiddencat','')")
    names = [f"({target},14,'{name}')" for name, target in targets.items()]
    folder.mkdir()
    for table, columns, rows in (
        ("categorylinks", "cl_from cl_type cl_target_id", links),
        ("linktarget", "lt_id lt_namespace lt_title", names),
        ("page_props", "pp_page pp_propname pp_value", hidden),
    ):
        fields = ",\n".join(f"  `{column}` blob" for column in columns.split())
        (folder / f"ltgwiki-2017-{table}.sql").write_text(
            f"CREATE TABLE `{table}` (\n{fields}\n);\n"
            f"INSERT INTO `{table}` VALUES {','.join(rows)};\n-- Dump completed\n",
            "utf-8",
        )


def _write_ratings(folder: Path, words: list[str]) -> None:
    random = np.random.default_rng(0)
    places = dict(zip(words, random.normal(size=(len(words), 3)), strict=True))
    pairs, people = list(combinations(words, 2)), [f"p{number}" for number in range(6)]

    def write(name: str, columns: str, rows: Iterable[Iterable[object]]) -> None:
        pd.DataFrame(rows, columns=columns.split()).to_csv(folder / name, index=False)

    def rating(value: float) -> int:
        return int(np.clip(round(value + random.normal(0, 0.8)), 1, 7))

    def alike(first: str, second: str) -> int:
        return rating(7 - 1.4 * float(np.linalg.norm(places[first] - places[second])))

    rated = [(person, *pair, alike(*pair)) for person in people for pair in pairs]
    rated += [("constant", *pair, 4) for pair in pairs]
    rated += [("careless", *pair, int(random.integers(1, 8))) for pair in pairs]
    write("long.csv", "participant item1 item2 rating", rated)
    write(
        "wide.csv",
        "word1 word2 rater1 rater2 rater3",
        [(*pair, *(alike(*pair) for _ in range(3))) for pair in pairs],
    )
    write(
        "by-person.csv",
        "participant " + " ".join("_".join(pair) for pair in pairs),
        [(person, *(alike(*pair) for pair in pairs)) for person in people],
    )
    write(
        "matrix.csv",
        "item " + " ".join(words),
        [(a, *(alike(a, b) if a < b else "" for b in words)) for a in words],
    )
    codes = {0: 99, 1: -1, 2: 12}
    write(
        "coded.csv",
        "participant task this that gap confidence",
        [
            (person, task, a, b, codes.get(number % 41, 8 - value), rating(4))
            for task in ("main", "other")
            for number, (person, a, b, value) in enumerate(rated)
        ],
    )
    write(
        "features.csv",
        "participant item feature rating",
        [
            (person, word, feature, rating(4 + 1.5 * places[word][axis]))
            for person in people
            for word in words
            for axis, feature in enumerate(("size", "speed"))
        ],
    )
    write("weights.csv", "word weight", [(word, round(places[word][2], 3)) for word in words])
    mixing = random.normal(size=(3, 30))
    (folder / "brain").mkdir()
    for person in people[:2]:
        write(
            f"brain/{person}.csv",
            "word " + " ".join(f"v{voxel}" for voxel in range(30)),
            [(w, *(places[w] @ mixing + random.normal(size=30)).round(3)) for w in words * 3],
        )
