"""A picture as PNG, which the library resvg makes from the SVG."""

import os
import shutil
import uuid
from functools import cache
from pathlib import Path

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path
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


def write_png(path: str | os.PathLike[str], png: bytes) -> None:
    """Afterwards the file holds either all of `png` or just what it held before."""
    given = file_path(path)
    try:
        if given.exists() and not given.is_file():  # A device or a pipe must not be replaced.
            given.write_bytes(png)
            return
        target = Path(os.path.realpath(given))
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(png)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FastTTRError(f"cannot write {given}: {reason}") from None
