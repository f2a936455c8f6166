"""How many cores a run may use."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_QUOTA_FILES = {  # by controller; that of cgroup v2 has no name
    "": ["cpu.max"],
    "cpu": ["cpu.cfs_quota_us", "cpu.cfs_period_us"],
}


def available_cores() -> int:
    """Those that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min([cores, *_quotas()])


def core_limit() -> int | None:
    """The available cores, if they are fewer than native libraries take the machine to have."""
    cores = available_cores()
    return cores if cores < (os.cpu_count() or 1) else None


def _quotas() -> Iterator[int]:
    """In cores, of this process's control group and of each above it."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            own = Path(group.lstrip("/"))
            for controller in _QUOTA_FILES.keys() & controllers.split(","):
                for folder in (own, *own.parents):
                    yield from _quota(_GROUPS / controller / folder, _QUOTA_FILES[controller])


def _quota(folder: Path, files: list[str]) -> Iterator[int]:
    with suppress(OSError, ValueError):  # no such file, or "max"
        quota, period = map(int, " ".join((folder / name).read_text() for name in files).split())
        if quota > 0:
            yield -(-quota // period)
