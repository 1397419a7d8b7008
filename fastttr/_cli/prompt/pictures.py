"""The entry `picture [mine] FILE`."""

import argparse

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._cli import destinations
from fastttr._cli.prompt import terminal
from fastttr._cli.prompt.saving import Keeper
from fastttr._rendering.picture import Picture, render


def write_picture(advisor: Advisor, line: str, keeper: Keeper, args: argparse.Namespace) -> None:
    first, rest = terminal.first_word(line)
    only_mine = first.lower() == "mine"
    name = (rest if only_mine else line) or terminal.ask("File (.svg or .dot): ")
    if keeper.holds(name):
        raise FastTTRError(f"{name} holds this game; name another file")
    destinations.check(args, name)
    picture = _my_routes(advisor) if only_mine else advisor.picture()
    picture.save(name)
    terminal.tell(f"Wrote {name}.")


def _my_routes(advisor: Advisor) -> Picture:
    """A board of my routes alone, among all the cities. Other routes would only look free."""
    board, seat = advisor.board, advisor.seat
    routes = [state.route for state in advisor.my_routes()]
    if not routes:
        raise FastTTRError("you have no routes to draw")
    # A border point exists only with its route.
    reached = {city for route in routes for city in (route.city_a, route.city_b)}
    cities = [c for c in board.cities if c in reached or c not in board._places.country_of]
    borders = {name: [c for c in ends if c in reached] for name, ends in board.countries.items()}
    points = dict(zip(board.cities, board.coordinates or (), strict=False))
    mine = Board(
        routes,
        cities=cities,
        name=board.name,
        coordinates={city: points[city] for city in cities} if points else None,
        geographic=board.geographic,
        countries={name: ends for name, ends in borders.items() if ends},
    )
    # As seat 0 of that board, I am alone in the legend.
    stations = {board.cities[city]: 0 for city, who in advisor._table.stations if who == seat}
    stations = {city: 0 for city in stations if city in cities}
    owners, names = [0] * len(routes), [advisor.name_of(seat)]
    return render(mine, owners, stations=stations, names=names, title="My routes")
