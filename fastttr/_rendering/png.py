"""A picture as PNG, which the library resvg makes from the SVG."""

from functools import cache

from fastttr._base.errors import FastTTRError
from fastttr._rendering.lettering import FONTS

_PROBE = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{}</svg>'


def to_png(svg: str) -> bytes:
    require_png()
    return _painted(svg)


def require_png() -> None:
    try:
        import resvg_py  # noqa: F401
    except ImportError:
        raise FastTTRError(
            'a PNG needs the extra png: in a clone, run pip install ".[png]"'
        ) from None
    if not _has_font():
        raise FastTTRError("a PNG needs a font: install Arial, Liberation Sans or DejaVu Sans")


@cache
def _has_font() -> bool:
    """Without one, resvg leaves out every name and reports nothing."""
    letter = f'<text y="15" font-family="{FONTS}">A</text>'
    return _painted(_PROBE.format(letter)) != _painted(_PROBE.format(""))


def _painted(svg: str) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg))
