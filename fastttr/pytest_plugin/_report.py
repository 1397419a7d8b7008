"""The table of figures, in Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

_HEADER = ("benchmark", "result", "time each", "target", "verdict", "against the saved time")
_PEER_HEADER = ("benchmark", "peer", "result", "time each", "our speed")
_VERDICTS = {True: "met", False: "MISSED", None: ""}


class Figure(NamedTuple):
    title: str
    value: float | None = None
    unit: str = ""
    each: str = ""
    peer: str | None = None
    target: str = ""
    met: bool | None = None
    change: str = ""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{number(seconds / scale)} {unit}"
    return f"{number(seconds / 1e-9)} ns"


def table(figures: Sequence[Figure]) -> str:
    """Our figures with their targets, then the peers' figures beside ours."""
    ours = [figure for figure in figures if not figure.peer]
    rates = {figure.title: figure.value for figure in ours}
    rows = [(f.title, _result(f), f.each, f.target, _VERDICTS[f.met], f.change) for f in ours]
    peers = [
        (f.title, f.peer, _result(f), f.each, _lead(rates.get(f.title), f.value))
        for f in figures
        if f.peer
    ]
    parts = (_HEADER, rows), (_PEER_HEADER, peers)
    return "\n\n".join(_without_empty_columns(header, body) for header, body in parts if body)


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _without_empty_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    kept_header, *kept_rows = zip(*columns, strict=True)
    return markdown(kept_header, kept_rows)


def _result(figure: Figure) -> str:
    return "" if figure.value is None else f"{number(figure.value)} {figure.unit}"


def _lead(ours: float | None, theirs: float | None) -> str:
    return f"{number(ours / theirs)}×" if ours and theirs else ""
