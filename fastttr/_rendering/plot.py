"""A win chance, turn by turn, as an SVG document."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from fastttr._rendering.layout import xy
from fastttr._rendering.palette import CLOSED, OWNER_COLORS, PAPER, title_lines
from fastttr._rendering.picture import checked_suffix, save_drawing, to_png
from fastttr._rendering.scene import printable
from fastttr._rendering.shapes import opening, text

_WIDTH, _HEIGHT = 760.0, 320.0
"""Of the area within the axes, whose top left corner is at 0."""
_LEFT, _RIGHT, _BELOW = 64.0, 30.0, 120.0
_TITLE_SIZE, _TITLE_LINE = 18.0, 24.0
_LONGEST_NOTE = 600
_MOST_TICKS = 12
_LINE, _BETTER = OWNER_COLORS[:2]
_SETBACK, _LOSS = OWNER_COLORS[3:5]
_LABEL_SIZE, _LABEL_LINE, _LONGEST_LABEL = 12.0, 16.0, 60
_MOST_LABELS = 8
"""Of lost tickets. Any others have just their mark and its title."""


class Point(NamedTuple):
    turn: int
    chance: float
    low: float
    high: float
    gain: float | None
    """What a better move would have added."""
    note: str


class Mark(NamedTuple):
    turn: float
    """An opponent's move lies between two of the seat's turns."""
    label: str
    note: str


@dataclass(frozen=True, repr=False)
class Plot:
    """What `Review.plot` returns. A notebook shows it as it is.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["planner"] * 2, 1).replay(0)
    >>> ttr.review(game, 0, deals=1).plot().svg[:4]
    '<svg'
    """

    _title: str
    _points: tuple[Point, ...]
    _setbacks: tuple[Mark, ...]
    _losses: tuple[Mark, ...]

    @property
    def svg(self) -> str:
        """The plot as an SVG document that needs no other file. Each point's title is its move."""
        title = printable(self._title, _LONGEST_NOTE)
        lines = title_lines(title, _WIDTH, _TITLE_SIZE)
        top = -_TITLE_LINE * (len(lines) + 1.5) - _LABEL_LINE * len(self._losses[:_MOST_LABELS])
        size = complex(_LEFT + _WIDTH + _RIGHT, _HEIGHT + _BELOW - top)
        parts = [
            opening(title, complex(-_LEFT, top), size),
            f'<rect x="{-_LEFT}" y="{top}" width="100%" height="100%" fill="{PAPER}"/>',
        ]
        for i, line in enumerate(lines, start=1):
            at = complex(0, top + i * _TITLE_LINE)
            parts.append(text(line, at, size=_TITLE_SIZE, more=' font-weight="bold"'))
        parts += [*self._axes(), *self._events(), *self._chances(), *_legend()]
        return "\n".join([*parts, "</svg>\n"])

    @property
    def png(self) -> bytes:
        """The plot as a PNG file's bytes. It needs the extra `png`."""
        return to_png(self.svg)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG to a .svg file, or PNG to a .png file.

        Raises
        ------
        FastTTRError
            If the name has another ending, the file cannot be written, or a PNG is asked for
            without the extra `png`.
        """
        save_drawing(self, path, plot_suffix(path))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Plot of win chances: see .svg and .save(path)>"

    @property
    def _last_turn(self) -> int:
        marked = (math.ceil(mark.turn) for mark in (*self._setbacks, *self._losses))
        return max([1, *marked, *(point.turn for point in self._points)])

    def _at(self, turn: float, chance: float) -> complex:
        return complex(_WIDTH * turn / self._last_turn, _HEIGHT * (1 - min(1.0, chance)))

    def _axes(self) -> Iterator[str]:
        for chance in (0, 0.25, 0.5, 0.75, 1):
            left = self._at(0, chance)
            yield _stroke([left, left + _WIDTH], CLOSED, 0.5)
            yield text(f"{chance:.0%}", left - 12, "end")
        apart = 1 if self._last_turn <= _MOST_TICKS else 5
        apart *= math.ceil(self._last_turn / apart / _MOST_TICKS)
        for turn in range(0, self._last_turn + 1, apart):
            foot = self._at(turn, 0)
            yield _stroke([foot, foot + 5j], CLOSED, 1)
            yield text(str(turn), foot + 18j, "middle")
        yield text("Turn", complex(_WIDTH / 2, _HEIGHT + 40), "middle")

    def _events(self) -> Iterator[str]:
        for mark in self._setbacks:
            yield _titled('class="setback"', mark.note, _diamond(self._at(mark.turn, 0)))
        # Each label has a line above the plot, on which no other ticket's mark can cross it.
        labelled = self._losses[:_MOST_LABELS]
        on_left = [mark for mark in labelled if 2 * mark.turn >= self._last_turn]
        on_right = [mark for mark in labelled if 2 * mark.turn < self._last_turn]
        rows = [*reversed(on_right), *on_left]
        for row, mark in enumerate([*rows, *self._losses[_MOST_LABELS:]]):
            foot, label = self._at(mark.turn, 0), ""
            head = complex(foot.real, -_LABEL_LINE * (row + 1) if row < len(rows) else 0)
            if row < len(rows):
                side, anchor = (10, "start") if row < len(on_right) else (-10, "end")
                words = printable(mark.label, _LONGEST_LABEL)
                label = text(words, head + side, anchor, _LABEL_SIZE, f' fill="{_LOSS}"')
            line = _stroke([foot, head], _LOSS, 0.75)
            yield _titled('class="lost"', mark.note, line + _cross(head) + label)

    def _chances(self) -> Iterator[str]:
        points = self._points
        highs = [self._at(point.turn, point.high) for point in points]
        lows = [self._at(point.turn, point.low) for point in reversed(points)]
        yield _band(highs + lows)
        yield _stroke([self._at(point.turn, point.chance) for point in points], _LINE, 2)
        for point in points:
            at, marks = self._at(point.turn, point.chance), ""
            if point.gain is not None:
                marks = _arrow(at, self._at(point.turn, point.chance + point.gain))
            marks += f'<circle cx="{at.real:.1f}" cy="{at.imag:.1f}" r="3.5" fill="{_LINE}"/>'
            yield _titled(f'class="turn" data-turn="{point.turn}"', point.note, marks)


def plot_suffix(path: str | os.PathLike[str]) -> str:
    return checked_suffix(path, "plot", (".svg", ".png"))


def _legend() -> Iterator[str]:
    at = complex(0, _HEIGHT + 70)
    yield _band([at - 7j, at + 30 - 7j, at + 30 + 7j, at + 7j])
    yield _stroke([at, at + 30], _LINE, 2)
    yield text("Estimated win chance, with its 95% interval", at + 38)
    at += 0.6 * _WIDTH
    yield _arrow(at + 9j, at - 4j)
    yield text("What a better move would have added", at + 14)
    at = complex(15, _HEIGHT + 96)
    yield _diamond(at)
    yield text("An opponent's move that mattered", at + 23)
    at = complex(0.6 * _WIDTH, at.imag)
    yield _cross(at)
    yield text("A ticket was lost", at + 14)


def _titled(attributes: str, note: str, shapes: str) -> str:
    title = escape(printable(" ".join(note.split()), _LONGEST_NOTE))
    return f"<g {attributes}><title>{title}</title>{shapes}</g>"


def _diamond(at: complex) -> str:
    corners = " ".join(xy(at + corner) for corner in (-6j, 6, 6j, -6))
    return f'<polygon points="{corners}" fill="{_SETBACK}"/>'


def _cross(at: complex) -> str:
    return "".join(_stroke([at - arm, at + arm], _LOSS, 2) for arm in (4 + 4j, 4 - 4j))


def _stroke(points: Iterable[complex], color: str, width: float) -> str:
    listed = " ".join(map(xy, points))
    return f'<polyline points="{listed}" fill="none" stroke="{color}" stroke-width="{width}"/>'


def _band(corners: Iterable[complex]) -> str:
    return f'<polygon points="{" ".join(map(xy, corners))}" fill="{_LINE}" opacity="0.18"/>'


def _arrow(foot: complex, head: complex) -> str:
    corners = " ".join(xy(head + corner) for corner in (-5j, 5 + 3j, -5 + 3j))
    triangle = f'<polygon class="better" points="{corners}" fill="{_BETTER}"/>'
    return _stroke([foot, head], _BETTER, 2) + triangle
