"""How many cores this process may keep busy."""

import contextlib
import functools
import math
import os
from pathlib import Path, PurePosixPath

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


@functools.cache
def _quotas() -> list[int]:
    """The CPU quotas of this process's control groups and of their parents, in whole cores.

    A container sees all the cores of its host, and is paused whenever it passes its quota.
    """
    quotas = []
    with contextlib.suppress(OSError, ValueError):
        for line in _OWN_GROUPS.read_text("utf-8", "replace").splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for folder in (group, *group.parents):
                if not controllers:  # Version 2.
                    quotas.append(_quota(_GROUPS / folder, "cpu.max"))
                elif "cpu" in controllers.split(","):
                    files = "cpu.cfs_quota_us", "cpu.cfs_period_us"
                    quotas.append(_quota(_GROUPS / "cpu" / folder, *files))
    return [quota for quota in quotas if quota > 0]


def _quota(folder: Path, *files: str) -> int:
    """The files hold a quota and its period. No quota is "max" or -1 there, and 0 here."""
    try:
        quota, period = " ".join((folder / name).read_text("ascii") for name in files).split()
        return math.ceil(int(quota) / int(period))
    except (OSError, ValueError, ZeroDivisionError):
        return 0
