"""The table of figures, in Markdown."""

import os
import platform
from importlib.metadata import version
from typing import NamedTuple


class Figure(NamedTuple):
    title: str
    value: float | None = None
    unit: str = ""
    each: str = ""
    peer: str | None = None
    target: str = ""
    met: bool | None = None


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{number(seconds / scale)} {unit}"
    return f"{number(seconds / 1e-9)} ns"


def table(figures):
    """Our figures with their targets, then the peers' figures beside ours."""
    ours = {figure.title: figure for figure in figures if not figure.peer}
    verdicts = {True: "met", False: "MISSED", None: ""}
    rows = [(f.title, _result(f), f.each, f.target, verdicts[f.met]) for f in ours.values()]
    peers = [
        (f.title, f.peer, _result(f), f.each, _lead(ours.get(f.title), f))
        for f in figures
        if f.peer
    ]
    parts = (
        (("benchmark", "result", "time each", "target", "verdict"), rows),
        (("benchmark", "peer", "result", "time each", "our speed"), peers),
    )
    return "\n\n".join(markdown(header, body) for header, body in parts if body)


def hardware():
    from cpuinfo import get_cpu_info

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scipy"))
    cpu = get_cpu_info().get("brand_raw", platform.machine())
    return f"{cpu}, {os.cpu_count()} cores; Python {platform.python_version()}, {libraries}"


def _result(figure):
    return "" if figure.value is None else f"{number(figure.value)} {figure.unit}"


def _lead(ours, peer):
    return f"{number(ours.value / peer.value)}×" if ours else ""


def markdown(header, rows):
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
