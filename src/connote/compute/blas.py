"""Holding BLAS to one thread, since the rounding of a product depends on how it is divided."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

_LOCK, _LIMITS = threading.Lock(), ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the loaded BLAS and OpenMP libraries to one thread, for as long as the block lasts.

    BLAS has one limit for the whole process. Where blocks on several threads overlap,
    `threadpool_limits` lifts it when the first of them ends, and this when the last does.
    """
    global _holders
    # threadpoolctl heeds only the thread that set a limit, until that thread leaves a `with` on
    # one. The two empty blocks let the limit be set by one thread and lifted by another.
    with _LOCK:
        libraries = ThreadpoolController()
        _LIMITS.callback(libraries.limit(limits=1).restore_original_limits)
        _holders += 1
        with libraries.limit():
            pass
    try:
        yield
    finally:
        with _LOCK:
            _holders -= 1
            if not _holders:
                _LIMITS.close()
            with libraries.limit():
                pass
