"""Refusing work that cannot fit in memory, before it starts."""

import os
from contextlib import suppress

from connote.compute.limits import memory_quotas
from connote.errors import ConnoteError


def memory_limit() -> float:
    """The most bytes that this process can have: the machine's, its container's or its own cap."""
    limits = [float("inf"), *memory_quotas()]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(ImportError):
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def check_memory(needed: float, what: str, remedy: str) -> None:
    """Refuse `what` if it needs more bytes than there are."""
    if needed > (limit := memory_limit()):
        raise ConnoteError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{limit / 1e9:,.1f} GB. {remedy}"
        )
