"""Drawing a board, with a position on it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path, write_atomically
from fastttr._board.board import Board
from fastttr._rendering.dot import to_dot
from fastttr._rendering.scene import Scene
from fastttr._rendering.svg import to_svg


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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG to a .svg file, or DOT to a .dot or .gv file.

        Raises
        ------
        FastTTRError
            If the name has another ending, or the file cannot be written.
        """
        write_atomically(path, self.svg if picture_suffix(path) == ".svg" else self.dot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and vars(self._scene) == vars(other._scene)

    def __hash__(self) -> int:
        return hash(self._scene.board)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {self._scene.board.name!r}: see .svg, .dot and .save(path)>"


def picture_suffix(path: str | os.PathLike[str]) -> str:
    target = file_path(path)
    if target.suffix.lower() not in (".svg", ".dot", ".gv"):
        raise FastTTRError(f"cannot write {target}: a picture's file ends in .svg, .dot or .gv")
    return target.suffix.lower()


def render(
    board: Board,
    owners: ArrayLike | None = None,
    *,
    plan: Iterable[int] = (),
    stations: ArrayLike | Mapping[Any, int] | None = None,
    tickets: Iterable[int] = (),
    names: Sequence[str] | None = None,
    heat: ArrayLike | None = None,
    title: str | None = None,
) -> Picture:
    """Draw a board. The same arguments give the same picture.

    Parameters
    ----------
    board : Board
    owners : array-like, [routes], optional
        One position: FREE, a seat or OTHER for each route.
    plan : route ids
        The routes to highlight.
    stations : array-like, [cities], or dict, optional
        FREE, a seat or OTHER for each city, or a dict of owners by city.
    tickets : ticket ids
        The tickets whose cities to mark. A country is marked at each of its border points.
    names : sequence of str, optional
        One for each seat, for the legend.
    heat : array-like, [routes], optional
        A number for each route, shown in place of its colour. NaN stands for no value.
    title : str, optional
        A heading.

    Returns
    -------
    Picture

    Raises
    ------
    FastTTRError
        If an argument has the wrong length, or names something that the board does not have.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> picture = ttr.render(usa, plan=[usa.route_id("Denver", "Omaha")], title="My plan")
    >>> "My plan" in picture.svg
    True
    """
    return Picture(Scene(board, owners, plan, stations, tickets, names, heat, title))
