"""What a study's jobs share gives the same answers from many threads as from one."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import connote
from connote.compute.blas import one_blas_thread
from connote.compute.progress import Meter
from connote.compute.workers import workers
from connote.io.folders import StagedFolder
from connote.methods.skipgram.adaptation import Adapter
from connote.methods.skipgram.settings import Settings
from connote.space.store import SpaceWriter

THREADS = 6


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
