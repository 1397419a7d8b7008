"""The scale of a heat map: a bar of its shades, with ticks at round numbers."""

import itertools
import math
from fractions import Fraction
from functools import lru_cache

from fastttr._rendering import shapes
from fastttr._rendering.lettering import text_width
from fastttr._rendering.palette import INK, heat_color

_WIDTH = 300.0
_STEPS = 50
_MOST_TICKS = 8
_TICK_TEXT = 11.0
_TICK_GAP = 12.0


@lru_cache(maxsize=8)
def heat_scale(low: float, high: float) -> tuple[str, float, str]:
    """A legend's entry: the lowest value and the bar, their width, and the highest value."""
    start, step = text_width(_figure(low)) + 12, _WIDTH / _STEPS
    parts = [shapes.text(_figure(low), start - 8, "end")]
    for i in range(_STEPS):
        share = i / (_STEPS - 1)
        color = heat_color(low * (1 - share) + high * share, low, high)
        overlap = 1 if i < _STEPS - 1 else 0  # No seam may show between two steps.
        parts.append(shapes.stroke(f"M{start + i * step:.1f} -1h{step + overlap}", color, 14))
    for share, words in _ticks(low, high):
        x = start + share * _WIDTH
        parts.append(shapes.stroke(f"M{x:.1f} 3v8", INK, 1.2, ' class="tick"'))
        parts.append(shapes.text(words, complex(x, 17), "middle", _TICK_TEXT))
    return "".join(parts), start + _WIDTH, _figure(high)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """How far along the bar each tick is, and its number. The step is 1, 2 or 5 times 10**n."""
    first = Fraction(low)  # Fractions neither overflow nor round.
    spread = Fraction(high) - first
    if not spread:
        return [(0.5, _figure(low))]
    exponent = math.floor(math.log10(spread.numerator) - math.log10(spread.denominator)) - 1
    steps = (n * Fraction(10) ** e for e in itertools.count(exponent) for n in (1, 2, 5))
    while True:
        step = next(steps)
        multiples = range(math.ceil(first / step), math.floor((first + spread) / step) + 1)
        ticks = [
            (float((n * step - first) / spread), f"{float(n * step):,.15g}") for n in multiples
        ]
        widest = max((text_width(words, _TICK_TEXT) for _, words in ticks), default=0)
        if len(ticks) <= _MOST_TICKS and widest + _TICK_GAP <= _WIDTH * (step / spread):
            return ticks
