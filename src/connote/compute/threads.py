"""How many threads to use, and running work on them so that Ctrl-C still works."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from connote.errors import check_whole

A = TypeVar("A")
T = TypeVar("T")


def thread_count(threads: int | None) -> int:
    """The number asked for, or else the cores this process may use."""
    if threads is not None:
        return check_whole("threads", threads)
    from joblib import cpu_count  # slow to import, and `--help` has no need of it

    return cpu_count()


def run_all(
    tasks: Iterable[Callable[[], T]], threads: int, stop: Callable[[], None] = lambda: None
) -> list[T]:
    """Each task's result, in order. On a fault or Ctrl-C, `stop` asks running tasks to end."""
    if threads == 1:
        return [task() for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(task) for task in tasks]
        try:
            waiting = set(futures)
            while waiting:
                done, waiting = wait(waiting, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop()
            raise
    return [future.result() for future in futures]


@contextmanager
def in_background(function: Callable[[A], T], arguments: Iterable[A]) -> Iterator[Iterator[T]]:
    """A function's results, worked out on another thread for as long as the block lasts."""
    pool = ThreadPoolExecutor(1)
    try:
        yield pool.map(function, arguments)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
