"""A study's jobs on a dask.distributed cluster whose workers share this file system."""

import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from connote.ground.errors import ConnoteError, needs_extra
from connote.ground.progress import Meter, log
from connote.ground.version import __version__

_ONE_AT_A_TIME = threading.Lock()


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

    def __init__(self, client: Any, home: Path) -> None:
        self._client, self._home = client, home
        if not client.nthreads():
            log.info("Waiting for a worker")
            client.wait_for_workers(1)
        self.threads: int = min(client.nthreads().values(), default=1)

    def run(
        self, label: str, tasks: Sequence[tuple[Callable[[], object], bool]], show: bool
    ) -> None:
        """Run tasks side by side, the first ones first. Each says whether it must run alone."""
        import cloudpickle
        import distributed

        futures = [
            self._client.submit(
                _checked,
                cloudpickle.dumps(task),
                self._home,
                __version__,
                alone,
                pure=False,
                priority=-i,
            )
            for i, (task, alone) in enumerate(tasks)
        ]
        try:
            with Meter(label, len(futures), unit="jobs", show=show) as meter:
                for future in distributed.as_completed(futures, loop=self._client.loop):
                    future.result()
                    future.release()
                    meter.advance(1)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise ConnoteError(
                f"{label}: the cluster gave a job up ({type(error).__name__}). Check that the "
                "scheduler is up and that workers have the memory that --dry-run lists. What is "
                "finished is kept."
            ) from error


@contextmanager
def connect(address: str | None, home: Path) -> Iterator[Cluster | None]:
    """The cluster at a scheduler's address, or None."""
    if address is None:
        yield None
        return
    with needs_extra("cluster", "--scheduler"):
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
