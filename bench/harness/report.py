"""What the benchmarks print: the plugin's tables, and the machine that they come from."""

import os
import platform
from importlib.metadata import version

from fastttr.pytest_plugin._report import Figure, duration, markdown, table

__all__ = ["Figure", "duration", "hardware", "markdown", "table"]


def hardware():
    from cpuinfo import get_cpu_info

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scipy"))
    cpu = get_cpu_info().get("brand_raw", platform.machine())
    return f"{cpu}, {os.cpu_count()} cores; Python {platform.python_version()}, {libraries}"
