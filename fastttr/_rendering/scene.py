"""What a picture shows, checked: also which routes are closed, and how the tickets stand.

The rules load Numba, so they are imported only for a picture that asks about them.
"""

import math
import string
from collections.abc import Collection, Container, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import plain
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.pieces import Ticket, places_of
from fastttr._map_rules._rule import Badge
from fastttr._queries.position import brought_position, position_of
from fastttr._queries.rows import is_ticket, ticket_ids
from fastttr._queries.stations import StationPaths, sites_for
from fastttr._rendering.palette import (
    CUT_OFF,
    DONE,
    FAILED,
    OPEN,
    marks_of,
    sites_of,
    with_badges,
)

_LONGEST_TEXT = 200
_LONGEST_TITLE = 2000
_MOST_URGENT_FIRST = (OPEN, CUT_OFF, FAILED, DONE)
_ONLOOKER = FREE - 1
"""In place of a seat: it owns no route."""


class MarkedTicket(NamedTuple):
    id: int
    ticket: Ticket
    state: str


class Scene:
    """The arguments of `render`, as plain values."""

    def __init__(
        self,
        board: Board,
        *,
        owners: Any,
        plan: Any,
        plan_stations: Any,
        stations: Any,
        tickets: Any,
        names: Any,
        heat: Any,
        title: Any,
        player: Any,
        players: Any,
        done: Any,
        failed: Any,
        only_mine: Any,
    ) -> None:
        self.board = require_board(board)
        routes = len(board.routes)
        if isinstance(stations, Mapping):
            by_id = {board.city_id(city): owner for city, owner in stations.items()}
            stations = [by_id.get(city, FREE) for city in range(len(board.cities))]
        view = None
        if (brought := brought_position(board, owners)) is not None:
            from fastttr._queries.view import HasView, View

            position = position_of(board, brought, player, players, station_owners=stations)
            if position._count is not None:
                raise FastTTRError("a picture shows one position, not a batch")
            view = owners.view() if isinstance(owners, HasView) else owners
            view = view if isinstance(view, View) else None
            owners, stations = position.owners, position.station_owners
            player, players = position.player, position.players
            tickets = position._hands().given if tickets is None else tickets
        self.owners = _owners(owners, "owners", routes, "route")
        self.stations = _owners(stations, "stations", len(board.cities), "city")
        self.plan = set(_numbers(plan, "plan", 0, routes - 1))
        self.plan_stations = set(map(board.city_id, _items(plan_stations, "plan_stations")))
        self.only_mine = yes_or_no(only_mine, "only_mine")
        if player is not None:
            player = whole_number(player, "player", 0, MAX_SEATS - 1)
        elif self.only_mine:
            player = 0
        drawn = self.plan if self.only_mine else range(routes)
        self.closed = _closed_routes(board, self.owners, drawn, player, players)
        marked = self._ids(tickets, "tickets")
        states = _ticket_states(board, marked, self.owners, self.stations, player, players)
        states |= self._stated(done, failed)
        self.tickets = {
            _letter(place): MarkedTicket(i, board.tickets[i], state)
            for place, (i, state) in enumerate(states.items())
        }
        self.letters: dict[int, list[str]] = {}
        for letter, (_, ticket, _) in self.tickets.items():
            places = {place for pair in places_of(ticket) for place in pair}
            for city in sorted({i for place in places for i in board._places.city_ids(place)}):
                self.letters.setdefault(city, []).append(letter)
        self.marks = marks_of(board, self.owners, view)
        self.sites = with_badges(board, sites_of(board), self.marks)
        self.names = _names(names, {*self.owners, *self.stations} - {FREE})
        self.routes = list(range(routes))
        """The ids of those to draw."""
        if self.only_mine:
            self._hide_all_but(player)
        self.heat = None if heat is None else _heat(heat, routes)
        known = [value for value in self.heat or () if value is not None]
        self.heat_range = min(known, default=0.0), max(known, default=0.0)
        if not isinstance(title, str | None):
            raise FastTTRError(f"title must be text, not {quoted(title)}")
        self.title = printable(title or "", _LONGEST_TITLE)

    def _ids(self, tickets: Any, name: str) -> list[int]:
        tickets = [] if tickets is None else _items(tickets, name)
        if any(map(is_ticket, tickets)):
            tickets = ticket_ids(self.board, tickets, name)
        ids = _numbers(tickets, name, NO_TICKET, len(self.board.tickets) - 1)
        return [i for i in ids if i != NO_TICKET]

    def _stated(self, done: Any, failed: Any) -> dict[int, str]:
        states = dict.fromkeys(self._ids(done, "done"), DONE)
        for i in self._ids(failed, "failed"):
            if states.setdefault(i, FAILED) == DONE:
                raise FastTTRError(f"ticket {i} is in both done and failed")
        return states

    def _hide_all_but(self, player: int) -> None:
        self.routes = [
            i
            for i, owner in enumerate(self.owners)
            if owner == player or (owner == FREE and i in self.plan)
        ]
        self.stations = [owner if owner == player else FREE for owner in self.stations]
        self.names = {seat: name for seat, name in self.names.items() if seat == player}

    def state_at(self, city: int) -> str:
        """The state that a city shows of the tickets that end there; empty if none does."""
        states = (self.tickets[letter].state for letter in self.letters.get(city, ()))
        return min(states, key=_MOST_URGENT_FIRST.index, default="")

    def route_badges(self, route: int) -> tuple[Badge, ...]:
        return tuple(each.routes[route] for each in self.marks if route in each.routes)

    def label(self, city: int) -> str:
        """A city's name, and the letters of the tickets that end there."""
        name = printable(self.sites[city].name)
        return f"{name} [{','.join(self.letters[city])}]" if city in self.letters else name


def printable(value: object, longest: int = _LONGEST_TEXT) -> str:
    """Without what XML forbids, and what would break a line or reverse its direction."""
    text = plain(value)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _closed_routes(
    board: Board, owners: list[int], drawn: Container[int], player: int | None, players: int | None
) -> set[int]:
    """The free routes in the picture that `player` may not claim or, with no player, nobody may."""
    contested = [
        twins
        for twins in board._routes_by_pair.values()
        if len(twins) > 1
        and any(owners[i] != FREE for i in twins)
        and any(owners[i] == FREE and i in drawn for i in twins)
    ]
    if players is None and not contested:
        return set()
    from fastttr._graph.twins import shuts_out
    from fastttr._queries.inputs import closes_twins, require_players

    seat, closing = _ONLOOKER if player is None else player, closes_twins(board, players)
    if players is None:
        position = np.full((1, len(owners)), FREE, np.int8)
        for twins in contested:
            position[0, twins] = [owners[i] for i in twins]
        require_players(board, position, np.array([seat], np.int8))
    closed: set[int] = set()
    for twins in contested:
        if any(shuts_out(owners[i], seat, closing) for i in twins):
            closed.update(i for i in twins if owners[i] == FREE)
    return closed


def _ticket_states(
    board: Board,
    tickets: Collection[int],
    owners: list[int],
    stations: list[int],
    player: int | None,
    players: int | None,
) -> dict[int, str]:
    """Done by the player's own routes, or cut off whatever their stations do. Otherwise open."""
    if player is None or not tickets:
        return dict.fromkeys(tickets, OPEN)
    from fastttr._queries.inputs import single_query
    from fastttr._queries.paths import ticket_costs

    costs = ticket_costs(board, owners, player, players)
    lost = [i for i in tickets if costs[i] == UNREACHABLE]
    sites = sites_for(board, np.array(stations), player)
    if lost and sites.can_borrow:
        weights = single_query(position_of(board, owners, player, players)).cars(0)
        paths = StationPaths(board, np.array(owners), weights, sites)
        lost = [i for i in lost if paths.for_ticket(board.tickets[i], UNREACHABLE) is None]
    return {i: DONE if costs[i] == 0 else CUT_OFF if i in lost else OPEN for i in tickets}


def _letter(place: int) -> str:
    lap, letter = divmod(place, len(string.ascii_uppercase))
    return f"{string.ascii_uppercase[letter]}{lap or ''}"


def _items(value: Any, name: str) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise FastTTRError(f"{name} must be a list, not {quoted(value)}")
    return list(value)


def _numbers(value: Any, name: str, low: int, high: int) -> list[int]:
    items = [] if value is None else _items(value, name)
    if items and isinstance(items[0], list):
        raise FastTTRError(f"a picture shows one position, but {name} is a batch")
    if all(type(item) is int and low <= item <= high for item in items):
        return items
    return [whole_number(item, f"{name}[{i}]", low, high) for i, item in enumerate(items)]


def _owners(value: Any, name: str, count: int, piece: str) -> list[int]:
    owners = [FREE] * count if value is None else _numbers(value, name, FREE, OTHER)
    if len(owners) != count:
        raise FastTTRError(f"{name} needs {count} entries, one for each {piece}, not {len(owners)}")
    return owners


def _names(value: Any, present: set[int]) -> dict[int, str]:
    """The owners that the legend lists: those who are named, and those who are on the board."""
    given = [] if value is None else _items(value, "names")
    if len(given) > MAX_SEATS:
        raise FastTTRError(f"names has {len(given)} entries, but there are {MAX_SEATS} seats")
    names = {seat: "Someone else" if seat == OTHER else f"Seat {seat}" for seat in present}
    return dict(sorted((names | dict(enumerate(map(printable, given)))).items()))


def _heat(value: Any, routes: int) -> list[float | None]:
    try:
        heat = np.array(_items(value, "heat"), np.float64)
    except (TypeError, ValueError, OverflowError):
        raise FastTTRError("heat must be a list of numbers, one for each route") from None
    if heat.shape != (routes,):
        raise FastTTRError(f"heat needs {routes} numbers, one for each route, not {heat.shape}")
    if np.isinf(heat).any():
        raise FastTTRError(f"heat[{np.isinf(heat).argmax()}] is infinite; NaN stands for no value")
    return [None if math.isnan(number) else number for number in heat.tolist()]
