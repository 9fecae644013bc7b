"""What a study's jobs share gives the same answers from many threads as from one."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import connote
from connote.compute import progress
from connote.compute.blas import one_blas_thread
from connote.compute.progress import Meter
from connote.compute.workers import workers
from connote.io.folders import StagedFolder
from connote.methods.skipgram.adaptation import Adapter
from connote.methods.skipgram.settings import Settings
from connote.space.store import SpaceWriter

THREADS = 6
WIKI = Path(__file__).parent / "fixtures" / "format-1" / "wiki.corpus"
CROWD = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import connote

def tables(corpus):
    return [(corpus.commonest(5), corpus.metadata()) for _ in range(150)]

def the_rest(corpus):
    return (
        corpus.counts.tolist(), corpus.tokens(0), corpus.documents["title"].tolist(),
        corpus.text_hash(), corpus._repr_html_(), corpus.category_graph().names,
    )

start = threading.Barrier(16)
with ThreadPoolExecutor(16) as pool:
    for read in [tables] * 3 + [the_rest] * 3:
        expected, shared = read(connote.Corpus.open(sys.argv[1])), connote.Corpus.open(sys.argv[1])
        answers = [pool.submit(lambda: (start.wait(), read(shared))[1]) for _ in range(16)]
        assert all(answer.result() == expected for answer in answers)
"""


def at_once(work):
    """The results of `work(i)`, on threads that all start together."""
    gate = threading.Barrier(THREADS)

    def task(i):
        gate.wait(60)
        return work(i)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(task, range(THREADS)))


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.fixture
def three_blas_threads():
    before = max(blas_threads())
    with ThreadPoolExecutor(1) as pool:  # threadpoolctl would heed no thread but the one that asks
        pool.submit(threadpool_limits, 3, "blas").result()
    yield
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpool_limits, before, "blas").result()


@pytest.mark.parametrize("limit", [one_blas_thread, partial(workers, 2)])
def test_blas_keeps_to_one_thread_until_the_last_job_ends(three_blas_threads, limit):
    first, second = limit(), limit()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        one.submit(first.__exit__, None, None, None).result()
        meanwhile = blas_threads()
        other.submit(second.__exit__, None, None, None).result()
        assert (meanwhile, blas_threads()) == ({1}, {3})
        with limit():
            assert blas_threads() == {1}
    assert blas_threads() == {3}


def test_threads_query_a_space_that_has_just_been_opened(trained):
    def answers(space, i):
        run = space.runs[i % 3]
        return run.most_similar(space.words[i]), space.find(space.words[-i]), space.as_input()

    shared = connote.load(trained.path)
    assert at_once(partial(answers, shared)) == [answers(trained, i) for i in range(THREADS)]


def test_threads_share_an_adapter_its_trainer_and_a_writer(trained, topics, tmp_path):
    adapter = Adapter(trained, connote.context(topics, size=5000), Settings(dims=20, epochs=1))

    def adapted(i):
        run = adapter.trainer.begin(i, partial(adapter.start, i))
        return adapter.merged(i, adapter.trainer.train(run, 1, Meter("", show=False))).inputs

    with StagedFolder(tmp_path / "a.space", "space") as staged:
        writer = SpaceWriter(staged)
        at_once(lambda i: writer.add_run(i, i, adapted(i)))
        space = writer.finish(adapter.words, None, trained.spelling, {"method": "skipgram"})
    assert [run.seed for run in space.runs] == list(range(THREADS))
    for i, run in enumerate(space.runs):
        np.testing.assert_array_equal(run.vectors, adapted(i))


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
    with Meter("Reading") as meter, ThreadPoolExecutor(8) as pool:
        list(pool.map(meter.advance, [1] * 900))
    meter.advance(1)
    counts = [int(line.split()[1]) for line in capsys.readouterr().err.splitlines()]
    assert counts == list(range(1, 901))
