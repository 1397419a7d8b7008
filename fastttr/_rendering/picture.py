"""Drawing a board, with a position on it, and saving any drawing as SVG, PNG or DOT."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from numpy.typing import ArrayLike

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, write_bytes_atomically
from fastttr._board.board import Board
from fastttr._queries.position import Owners
from fastttr._rendering.dot import to_dot
from fastttr._rendering.palette import FONTS
from fastttr._rendering.scene import Scene
from fastttr._rendering.svg import to_svg

_FORMATS = {".svg": "svg", ".png": "png", ".dot": "dot", ".gv": "dot"}
"""The property of a drawing that each kind of file holds."""
_PROBE = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{}</svg>'


class Picture:
    """What `render` returns. A notebook shows it as it is.

    Examples
    --------
    >>> picture = ttr.render(ttr.load_board("usa"))
    >>> picture.dot.split()[0]
    'graph'
    >>> picture.save("usa.dot")
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @cached_property
    def svg(self) -> str:
        """The picture as an SVG document that needs no other file."""
        return to_svg(self._scene)

    @cached_property
    def dot(self) -> str:
        """The picture as a graph for Graphviz."""
        return to_dot(self._scene)

    @cached_property
    def png(self) -> bytes:
        """The picture as a PNG file's bytes. It needs the extra `png`."""
        return to_png(self.svg)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG to a .svg file, PNG to a .png file, or DOT to a .dot or .gv file.

        Raises
        ------
        FastTTRError
            If the name has another ending, the file cannot be written, or a PNG is asked for
            without the extra `png`.
        """
        save_drawing(self, path, picture_suffix(path))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and vars(self._scene) == vars(other._scene)

    def __hash__(self) -> int:
        return hash(self._scene.board)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {self._scene.board.name!r}: see .svg, .dot and .save(path)>"


def render(
    board: Board,
    owners: Owners | None = None,
    *,
    plan: Iterable[int] = (),
    stations: ArrayLike | Mapping[Any, int] | None = None,
    tickets: Iterable[Any] | None = None,
    names: Sequence[str] | None = None,
    heat: ArrayLike | None = None,
    title: str | None = None,
    player: int | None = None,
    players: int | None = None,
    done: Iterable[Any] = (),
    failed: Iterable[Any] = (),
    only_mine: bool = False,
    plan_stations: Iterable[Any] = (),
) -> Picture:
    """Draw a board. The same arguments give the same picture.

    Parameters
    ----------
    board : Board
    owners : Position, or array-like [routes], optional
        FREE, a seat or OTHER for each route. One `Position`, a `View` or an `Advisor` brings the
        player, the players, the stations and the tickets too. The last two also bring what they
        know under the map's rules.
    plan : route ids
        The routes to highlight.
    stations : array-like, [cities], or dict, optional
        FREE, a seat or OTHER for each city, or a dict of owners by city.
    tickets : ids, `Ticket`s or a view's tickets, optional
        The tickets whose cities to mark; by default those that the position holds. A country is
        marked at each of its border points.
    names : sequence of str, optional
        One for each seat, for the legend.
    heat : array-like, [routes], optional
        A number for each route, shown in place of its colour. NaN stands for no value.
    title : str, optional
        A heading. A long one takes several lines.
    player : int, optional
        The seat whose view this is. Its `tickets` are shown as done or cut off, and the twins of
        its routes as closed.
    players : int, optional
        With too few players, the twin of any claimed route is shown as closed. So it must be given
        if a route that is not `player`'s has a free twin.
    done, failed : tickets
        Tickets to show so, whatever the routes say: for stations, and for the end of a game.
    only_mine : bool
        Whether to leave out every route but the plan and those of `player`, by default seat 0.
    plan_stations : cities
        Where the plan builds stations.

    Returns
    -------
    Picture

    Raises
    ------
    FastTTRError
        If an argument has the wrong length, or names something that the board does not have, or if
        `players` is needed.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> picture = ttr.render(usa, plan=[usa.route_id("Denver", "Omaha")], title="My plan")
    >>> "My plan" in picture.svg
    True
    """
    scene = Scene(
        board,
        owners=owners,
        plan=plan,
        plan_stations=plan_stations,
        stations=stations,
        tickets=tickets,
        names=names,
        heat=heat,
        title=title,
        player=player,
        players=players,
        done=done,
        failed=failed,
        only_mine=only_mine,
    )
    return Picture(scene)


def picture_suffix(path: str | os.PathLike[str]) -> str:
    return checked_suffix(path, "picture", tuple(_FORMATS))


def checked_suffix(path: str | os.PathLike[str], noun: str, allowed: tuple[str, ...]) -> str:
    """The ending of a drawing's file, if that format can be written here."""
    target = file_path(path)
    suffix = target.suffix.lower()
    if suffix not in allowed:
        endings = f"{', '.join(allowed[:-1])} or {allowed[-1]}"
        raise FastTTRError(f"cannot write {target}: a {noun}'s file ends in {endings}")
    if suffix == ".png":
        _require_png()
    return suffix


def save_drawing(drawing: object, path: str | os.PathLike[str], suffix: str) -> None:
    content = getattr(drawing, _FORMATS[suffix])
    write_bytes_atomically(path, [content.encode() if isinstance(content, str) else content])


def to_png(svg: str) -> bytes:
    """The library resvg paints it."""
    _require_png()
    return _painted(svg)


def _require_png() -> None:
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
