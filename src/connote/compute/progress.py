"""Progress on stderr: a live bar in a terminal, and a line now and then in a log."""

import logging
import sys
import threading
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("connote")

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 20.0


class StoppedError(Exception):
    """Ends a worker whose job has been given up."""


def amount(number: float) -> str:
    """A large number in few characters: 2.7M."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:.0f}"


def duration(seconds: float) -> str:
    """A time as people say it."""
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Meter:
    """Counts work done by any number of threads, and shows its rate and the time left."""

    def __init__(
        self, label: str, total: int | None = None, *, unit: str = "words", show: bool = True
    ) -> None:
        self._label, self._total, self._unit, self._show = label, total, unit, show
        self._lock = threading.Lock()
        self._stopped = False
        self._bar: Progress | None = None
        self._done = 0
        self._start = time.monotonic()
        self._next = self._start + _QUIET_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._show = False  # or a worker that is still running would start a bar again
            if self._bar is not None:
                self._bar.stop()

    def stop(self) -> None:
        """Make each worker's next `advance` raise."""
        self._stopped = True

    def advance(self, work: int) -> None:
        """Record finished work."""
        if self._stopped:
            raise StoppedError
        with self._lock:
            self._done += work
            if self._show and time.monotonic() >= self._next:
                self._draw()

    def summary(self) -> str:
        """The time taken and the rate."""
        return f"{duration(self._elapsed())}, {self._rate()}"

    def _elapsed(self) -> float:
        """Seconds since the start, never zero."""
        return max(time.monotonic() - self._start, 1e-6)

    def _rate(self) -> str:
        """The speed so far, in words."""
        if 0 < (rate := self._done / self._elapsed()) < 1:
            return f"{duration(1 / rate)} each"
        return f"{amount(rate)} {self._unit}/s"

    def _draw(self) -> None:
        """Print a line or update the bar. The caller holds the lock."""
        state = f"{amount(self._done)} {self._unit}, {self._rate()}"
        if self._total and self._done:
            left = self._elapsed() * max(self._total - self._done, 0) / self._done
            state = f"{self._done / self._total:.0%}, {self._rate()}, {duration(left)} left"
        if not sys.stderr.isatty():
            print(f"{self._label}: {state}", file=sys.stderr, flush=True)
            self._next = time.monotonic() + _SECONDS_BETWEEN_LINES
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            label = TextColumn("{task.description}", markup=False)
            columns = label, BarColumn(), TextColumn("{task.fields[state]}")
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(self._label, total=self._total, state="")
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self._done, state=state)
        self._next = time.monotonic() + 0.1
