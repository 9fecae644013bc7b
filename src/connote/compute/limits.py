"""The limits that a container or a batch scheduler sets through control groups."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _folders(controller: str) -> Iterator[Path]:
    """This process's group and all above it, in either version's layout."""
    lines = ["0::/"]
    with suppress(OSError):
        lines += _MEMBERSHIP.read_text().splitlines()
    for line in lines:
        _, names, place = line.split(":", 2)
        if not names or controller in names.split(","):
            group = Path(place.lstrip("/"))
            yield from (_GROUPS / names / part for part in (group, *group.parents))


def _numbers(folder: Path, *files: str) -> list[int]:
    """Nothing where there is no such file, or it says that there is no limit."""
    with suppress(OSError, ValueError):
        found = [int(word) for name in files for word in (folder / name).read_text().split()]
        return found if min(found) > 0 else []
    return []


def cpu_quotas() -> Iterator[float]:
    """Each limit on cores."""
    for folder in _folders("cpu"):
        found = _numbers(folder, "cpu.max") or _numbers(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if len(found) == 2:
            yield found[0] / found[1]


def memory_quotas() -> Iterator[int]:
    """Each limit on bytes."""
    for folder in _folders("memory"):
        yield from _numbers(folder, "memory.max") or _numbers(folder, "memory.limit_in_bytes")
