"""A study's jobs on a dask.distributed cluster whose workers share this file system."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from connote.compute.progress import Meter, log
from connote.errors import ConnoteError, needs_extra
from connote.version import __version__

if TYPE_CHECKING:
    from distributed import Client, Future

_ONE_AT_A_TIME = threading.Lock()
_POLL_SECONDS = 0.1


def _checked(task: bytes, home: Path, version: str, alone: bool) -> None:
    """Run on a worker. A job that uses all of the worker's threads is run `alone`."""
    if version != __version__:
        raise ConnoteError(
            f"A worker has connote {__version__}, not {version}. Use one environment."
        )
    if not home.is_dir():
        raise ConnoteError(f"A worker cannot see {home}. Put the output on a shared file system.")
    with _ONE_AT_A_TIME if alone else nullcontext():
        pickle.loads(task)()


class Cluster:
    """Dask decides where jobs run, and runs a job again if its worker dies."""

    def __init__(self, client: "Client", home: Path) -> None:
        self._client, self._home = client, home
        self.threads = min(self._workers())

    def _workers(self) -> list[int]:
        """Each worker's threads. With no worker, say so and wait for one."""
        try:
            while not (threads := self._client.nthreads()):
                log.info("The cluster has no worker; waiting for one")
                self._client.wait_for_workers(1)
        except OSError as error:
            raise ConnoteError(
                "The Dask scheduler no longer answers. Start it again and rerun the study. What is "
                "finished is kept."
            ) from error
        return list(threads.values())

    def _submit(self, task: Callable[[], object], alone: bool, place: int) -> "Future":
        """Hand a task to Dask. Those with an earlier place go first."""
        import cloudpickle

        sent = cloudpickle.dumps(task), self._home, __version__, alone
        return self._client.submit(_checked, *sent, pure=False, priority=-place)

    def run(
        self, label: str, tasks: Sequence[tuple[Callable[[], object], bool]], show: bool
    ) -> None:
        """Run tasks side by side, the first ones first. Each says whether it must run alone.

        Those that must are handed over one for each worker. Dask would count the others as running
        while they waited their turn, and so leave a worker that joined later idle.
        """
        import distributed
        from distributed.comm import CommClosedError

        waiting = deque(i for i, (_, alone) in enumerate(tasks) if alone)
        running = {i: self._submit(*tasks[i], i) for i in range(len(tasks)) if not tasks[i][1]}
        try:
            with Meter(label, len(tasks), unit="jobs", show=show) as meter:
                while running or waiting:
                    room = len(self._workers())
                    while waiting and sum(tasks[i][1] for i in running) < room:
                        i = waiting.popleft()
                        running[i] = self._submit(*tasks[i], i)
                    time.sleep(_POLL_SECONDS)
                    for i in [i for i, future in running.items() if future.done()]:
                        running.pop(i).result()
                        meter.advance(1)
        except (distributed.KilledWorker, distributed.CancelledError, CommClosedError) as error:
            raise ConnoteError(
                f"{label}: the cluster gave a job up ({type(error).__name__}). Check that the "
                "scheduler is up and that workers have the memory that `connote.plan` lists. "
                "What is finished is kept."
            ) from error


@contextmanager
def connect(address: str | None, home: Path) -> Iterator[Cluster | None]:
    """The cluster at a scheduler's address, or None."""
    if address is None:
        yield None
        return
    with needs_extra("cluster", "`scheduler`"):
        import distributed
    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnoteError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error
    with client:
        yield Cluster(client, home)
