import bz2
import gzip
import json
import lzma

import pandas as pd
import pyarrow as pa
import pytest

import connote
from connote import ConnoteError, ConnoteWarning
from connote.corpus import batches

RECORDS = [
    {"title": "Otter", "topic": "NA", "text": 'The otter, "Lutra", swims.\nCafé!'},
    {"title": "007", "topic": "film", "text": "A car"},
]
TOKENS = [["the", "otter", "lutra", "swims", "café"], ["a", "car"]]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
FRAME = pd.DataFrame(RECORDS)
CSV = FRAME.to_csv(index=False)

FILES = {
    "a.jsonl": JSONL.encode(),
    "a.jsonl.gz": gzip.compress(JSONL.encode()),
    "a.jsonl.bz2": bz2.compress(JSONL[:40].encode()) + bz2.compress(JSONL[40:].encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "a.jsonl.zst": pa.compress(JSONL.encode(), "zstd", asbytes=True),
    "misnamed.jsonl": gzip.compress(JSONL.encode()),
    "windows.JSONL": ("\n" + JSONL + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.jsonl": JSONL.encode("utf-16"),
    "list.json": json.dumps(RECORDS, indent=1).encode(),
    "indented.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "a.csv": CSV.encode(),
    "excel.csv": FRAME.to_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig") + b";;;\r\n",
    "a.tsv": FRAME.rename(columns={"text": " Text"}).to_csv(sep="\t", index=False).encode(),
    "titled.csv": ("sep=,\nMy pages,,\n\n" + CSV).encode(),
    "a.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_corpus(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    corpus = connote.build_corpus(tmp_path / name, tmp_path / "x.corpus")
    assert list(connote.Corpus.open(corpus.path)) == TOKENS
    assert corpus.documents[["title", "topic"]].to_numpy().tolist() == [
        ["Otter", "NA"],
        ["007", "film"],
    ]
    assert corpus.manifest["inputs"][0]["name"] == name


@pytest.mark.parametrize("documents", [RECORDS, FRAME, [r["text"] for r in RECORDS], TOKENS])
def test_python_objects(documents):
    corpus = connote.build_corpus(documents)
    assert list(corpus) == TOKENS
    assert corpus.documents["title"].notna().all()


def test_folders_globs_and_whole_files(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    (tmp_path / "in" / "b [1].txt").write_text("one two\n\nthree")
    (tmp_path / "in" / "deep" / "a.txt").write_bytes(b"four\rfive\r")
    (tmp_path / "in" / ".DS_Store").write_bytes(b"\0")
    lines = connote.build_corpus(tmp_path / "in", tmp_path / "in" / "x.corpus")
    assert list(lines) == [["one", "two"], ["three"], ["four"], ["five"]]
    assert lines.documents["title"].tolist()[1:3] == ["b [1].txt:3", "deep/a.txt:1"]
    files = connote.build_corpus(f"{tmp_path}/in/**/*.txt", whole_files=True)
    assert list(files) == [["one", "two", "three"], ["four", "five"]]
    assert files.documents["title"].tolist() == ["b [1]", "a"]
    (tmp_path / "in" / "paper.pdf").write_bytes(b"%PDF")
    with pytest.warns(ConnoteWarning) as caught:
        again = connote.build_corpus([tmp_path / "in", tmp_path / "in" / "b [1].txt"])
    assert list(again) == list(lines)
    assert "paper.pdf" in str(caught[0].message)
    assert "more than once" in str(caught[1].message)


def test_fields_may_change_type_or_be_missing(monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_DOCUMENTS", 1)
    records = [
        {"text": "a", "id": 1, "x": 1, "tags": ["p"], "source_id": "mine"},
        {"text": None, "id": "b", "x": 2.5, "tags": [], "meta": {"k": 1}},
    ]
    corpus = connote.build_corpus(records)
    assert list(corpus) == [["a"], []]
    table = corpus.metadata().to_pydict()
    assert (table["id"], table["x"], table["tags"]) == (["1", "b"], [1, 2.5], [["p"], []])
    assert table["meta"] == [None, '{"k":1}']
    assert (table["source_id"], table["source_id_field"]) == ([0, 1], ["mine", None])


def test_another_encoding(tmp_path):
    (tmp_path / "a.txt").write_bytes("one\ncafé\n".encode("cp1252"))
    with pytest.raises(ConnoteError, match=r"a\.txt, line 2: .*`encoding='cp1252'`"):
        connote.build_corpus(tmp_path / "a.txt")
    assert connote.build_corpus(tmp_path / "a.txt", encoding="cp1252").tokens(1) == ["café"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "no words"),
        ("a.txt", b"...\n", "no words"),
        ("a.txt", b"PK\0\0\0abc", "not a text file"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b\n', "line 2: this is not JSON"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xe9"}\n', "line 2: this is not utf-8"),
        ("a.jsonl", b'{"texts": "a"}\n', "line 1: .*`text_field`. Did you mean 'texts'"),
        ("a.jsonl", b'{"text": {"a": 1}}\n', "neither text nor a list"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-12], "cut short"),
        ("a.csv", b"id,text\n1,a\n2,b, c\n", "line 3: 3 fields"),
        ("a.csv", b'id,text\n1,"a\n2,b\n', "line 2: unexpected end"),
        ("a.csv", b"text,text\na,b\n", "repeats text"),
        ("a.parquet", b"PAR1", "cannot be read as Parquet"),
    ],
)
def test_bad_files_are_named_and_leave_nothing(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ConnoteError, match=f"{name}.*{message}"):
        connote.build_corpus(tmp_path / name, tmp_path / "x.corpus")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_misspelt_path_is_never_taken_for_text(tmp_path):
    (tmp_path / "animals.txt").write_text("otter")
    with pytest.raises(ConnoteError, match=r"Did you mean 'animals\.txt'"):
        connote.build_corpus([str(tmp_path / "animal.txt")])


def test_input_that_was_probably_not_meant_is_noted(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"an opening\n2\ta closing"\n')
    with pytest.warns(ConnoteWarning, match="swallowed rows"):
        connote.build_corpus(tmp_path / "a.tsv")
    with pytest.warns(ConnoteWarning, match="list of sentences"):
        connote.build_corpus([{"text": ["One sentence.", "And another."]}])
