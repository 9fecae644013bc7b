"""What a study's jobs share gives each of many threads the same answers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import connote
from connote.compute import progress

WIKI = Path(__file__).parent / "fixtures" / "format-1" / "wiki.corpus"
CROWD = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import connote

def tables(corpus):
    return [(corpus.commonest(5), corpus.metadata()) for _ in range(400)]

def the_rest(corpus):
    return (
        corpus.counts.tolist(), corpus.tokens(0), corpus.documents["title"].tolist(),
        corpus.text_hash(), corpus._repr_html_(), corpus.category_graph().names,
    )

start = threading.Barrier(16)
with ThreadPoolExecutor(16) as pool:
    for read in [tables] * 5 + [the_rest] * 10:
        expected, shared = read(connote.Corpus.open(sys.argv[1])), connote.Corpus.open(sys.argv[1])
        answers = [pool.submit(lambda: (start.wait(), read(shared))[1]) for _ in range(16)]
        assert all(answer.result() == expected for answer in answers)
"""


def test_threads_share_a_corpus():
    """In a process of its own, since the fault would be a crash."""
    done = subprocess.run([sys.executable, "-c", CROWD, WIKI], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_open_corpus_keeps_its_tables_when_its_folder_is_replaced(tmp_path):
    old = connote.build_corpus([{"text": "old old words", "year": 1999}], tmp_path / "x.corpus")
    connote.build_corpus(["new"], old.path, force=True)
    assert (old.commonest(1), old.counts.tolist()) == (["old"], [2, 1])
    assert old.metadata()["year"].to_pylist() == [1999]


def test_a_meter_counts_every_thread_and_is_silent_once_closed(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with progress.Meter("Reading") as meter, ThreadPoolExecutor(8) as pool:
        list(pool.map(meter.advance, [1] * 900))
    meter.advance(1)
    counts = [int(line.split()[1]) for line in capsys.readouterr().err.splitlines()]
    assert counts == list(range(1, 901))
