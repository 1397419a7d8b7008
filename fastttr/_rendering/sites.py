"""What a picture says of each city: its name, country, district, attraction and passengers."""

from functools import lru_cache
from typing import NamedTuple

from fastttr._board.board import Board
from fastttr._board.names import City
from fastttr._board.pieces import District
from fastttr._rendering.palette import area_color

BOARDS_KEPT = 10
"""For how many boards the work of drawing is remembered."""


class Site(NamedTuple):
    name: City
    """A border point goes by the name of its country."""
    is_border: bool = False
    district: District | None = None
    color: str | None = None
    """That of its country, or else of its district."""
    attraction: int = 0
    passengers: int = 0


@lru_cache(maxsize=BOARDS_KEPT)
def sites_of(board: Board) -> tuple[Site, ...]:
    """One for each city."""
    sites = {city: Site(city) for city in board.cities}
    for i, district in enumerate(board.districts):
        for city in district.cities:
            sites[city] = Site(city, district=district, color=area_color(i))
    for i, (country, points) in enumerate(board.countries.items()):
        for city in points:
            sites[city] = sites[city]._replace(name=country, is_border=True, color=area_color(i))
    return tuple(
        site._replace(
            attraction=board.attractions.get(city, 0),
            passengers=board.passengers.get(site.name, 0),
        )
        for city, site in sites.items()
    )
