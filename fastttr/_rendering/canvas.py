"""All that a picture takes from the board alone. It is kept, so that drawing again is quick."""

from functools import lru_cache
from html import escape

import numpy as np

from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.pieces import Route
from fastttr._rendering import shapes
from fastttr._rendering.labels import Labels
from fastttr._rendering.layout import lay_out
from fastttr._rendering.scene import printable
from fastttr._rendering.sites import BOARDS_KEPT, sites_of
from fastttr._rendering.track import Track


class Canvas:
    def __init__(self, board: Board) -> None:
        layout, sites = lay_out(board), sites_of(board)
        self.cities: list[complex] = layout.cities.tolist()
        self.tracks = [
            Track(points, route.length)
            for points, route in zip(layout.tracks, board.routes, strict=True)
        ]
        self.route_titles = [escape(printable(_about(route))) for route in board.routes]
        self.route_ids = [
            f'data-route="{i}" data-city-a="{board.city_id(route.city_a)}" '
            f'data-city-b="{board.city_id(route.city_b)}"'
            for i, route in enumerate(board.routes)
        ]
        self.city_ids = [
            f'data-city="{i}" data-name="{escape(printable(city))}"'
            for i, city in enumerate(board.cities)
        ]
        self.names = [printable(site.name) for site in sites]
        notes = [
            track.middle
            for track, route in zip(self.tracks, board.routes, strict=True)
            if route.any_cards or not track.is_countable
        ]
        widths = tuple(map(shapes.label_width, self.names, sites))
        self.labels = Labels(layout, widths, np.array(notes, complex))
        drawn = np.concatenate([layout.cities, layout.tracks.ravel()])
        self.corners = np.array(
            [
                complex(drawn.real.min(), drawn.imag.min()),
                complex(drawn.real.max(), drawn.imag.max()),
            ]
        )


@lru_cache(maxsize=BOARDS_KEPT)
def canvas_of(board: Board) -> Canvas:
    return Canvas(board)


def _about(route: Route) -> str:
    about = f"{route.city_a}–{route.city_b}, {route.length} {route.color}"
    return f"{about}, {counted(route.mountains, 'mountain')}" if route.mountains else about
