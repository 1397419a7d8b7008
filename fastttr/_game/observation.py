"""From what one player has observed to a VIEW record whose counts all add up.

The sampling kernel trusts its view completely, so nothing may get past these checks.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE
from fastttr._board.names import suggestion
from fastttr._board.rows import fields_of
from fastttr._game import entries
from fastttr._game.layout import (
    CITY_SLOTS,
    NOT_LAST_ROUND,
    OPENING,
    OVER,
    PHASE_NAMES,
    ROUTE_SLOTS,
    TICKETS,
    TUNNEL,
    TURN,
)
from fastttr._game.observed import Observed
from fastttr._game.observed_cards import fill_cards
from fastttr._game.observed_tickets import fill_tickets
from fastttr._game.setup import board_words, checked_players, checked_seed
from fastttr._game.turns import IDLE_ROUNDS
from fastttr._game.view import PER_SEAT, View

_KEYS = tuple(field.name for field in dataclasses.fields(View))
_MAX_TURN = 2**30


def observed_words(board: Board, observation: object, seed: int = 0) -> tuple[int, Ints]:
    """The number of players, and the words of a VIEW. `seed` picks what was left out."""
    if isinstance(observation, View):
        observation = observation.to_dict()
    if not isinstance(observation, Mapping):
        raise FastTTRError(f"an observation must be a View or a dict, not {quoted(observation)}")
    values = fields_of(observation, _KEYS)
    players = checked_players(board, _players(require_board(board), values))
    layout = board_words(board, players)
    seen = Observed(board, players, values, int(checked_seed(seed)))
    _fill_routes(seen)
    _fill_stations(seen)
    _fill_phase(seen)
    _fill_clocks(seen)
    entries.blank_seat(layout, seen.words, seen.seat)
    fill_cards(seen)
    fill_tickets(seen)
    return players, seen.words


def _players(board: Board, values: dict[str, Any]) -> Any:
    if values["players"] is not None:
        return values["players"]
    lists = (values[key] for key in (*PER_SEAT, "seen_cards"))
    lengths = (len(items) for items in lists if isinstance(items, list | tuple))
    return next(lengths, max(2, board.rules.min_players))


def _fill_routes(seen: Observed) -> None:
    table, board = seen.table, seen.board
    table["owners"][:] = FREE
    trains, points = [board.rules.trains] * seen.players, [0] * seen.players

    def claim(row: Any) -> None:
        route, seat = seen.open_route(row, seen.seat)
        length = board.routes[route].length
        if length > trains[seat]:
            raise FastTTRError(f"seat {seat} has too few trains left for {board.routes[route]}")
        table["owners"][route] = seat
        trains[seat] -= length
        points[seat] += board.rules.points_for(length)

    seen.rows("routes", claim, ROUTE_SLOTS)
    seen.settle("trains", trains, "the routes")
    seen.settle("route_points", points, "the routes")


def _fill_stations(seen: Observed) -> None:
    table, board = seen.table, seen.board
    table["station_owners"][:] = FREE

    def build(row: Any) -> None:
        values = fields_of([row] if isinstance(row, str) else row, ("city", "player"))
        city, seat = board.city_id(values["city"]), seen.seat_or(values["player"], seen.seat)
        if table["station_owners"][city] != FREE:
            raise FastTTRError(f"{board.cities[city]} has two stations")
        if table["stations_built"][seat] == board.rules.stations:
            allowed = counted(board.rules.stations, "station")
            raise FastTTRError(f"seat {seat} has more than the {allowed} that this board allows")
        table["station_owners"][city] = seat
        table["stations_built"][seat] += 1

    if isinstance(seen.values["stations"], Mapping):
        seen.values["stations"] = list(seen.values["stations"].items())
    seen.rows("stations", build, CITY_SLOTS)


def _fill_phase(seen: Observed) -> None:
    table = seen.table
    untouched = np.all(table["owners"] == FREE) and not table["stations_built"].any()
    phase = TURN if seen.values["tunnel"] is None else TUNNEL
    if seen.has_items("offer"):
        phase = OPENING if untouched and not seen.has_items("tickets") else TICKETS
    name = seen.get("phase", PHASE_NAMES[phase])
    if not isinstance(name, str) or name not in PHASE_NAMES:
        hint = suggestion(name, PHASE_NAMES) if isinstance(name, str) else ""
        raise FastTTRError(f"unknown phase {quoted(name)}{hint}")
    table["phase"] = PHASE_NAMES.index(name)
    table["player"] = seen.number("current_player", seen.seat, 0, seen.players - 1)
    if table["phase"] == OPENING and not untouched:
        raise FastTTRError("in the opening there are no routes or stations yet")


def _fill_clocks(seen: Observed) -> None:
    table, players, rules = seen.table, seen.players, seen.board.rules
    over = int(table["phase"] == OVER)
    table["turn"] = seen.number("turn", 0, 0, _MAX_TURN)
    table["passes"] = seen.number("passes", 0, 0, players - 1 + over)
    table["idle_turns"] = seen.number("idle_turns", 0, 0, IDLE_ROUNDS * players - 1 + over)
    if seen.values["turns_left"] is not None:
        table["turns_left"] = seen.number("turns_left", 0, 1 - over, players)
        return
    # Whoever began the last round plays last. Others who are low have had their turn since.
    waits = [
        (seat - int(table["player"])) % players + 1
        for seat in range(players)
        if table["trains"][seat] <= min(rules.last_round_trains, rules.trains - 1)
    ]
    table["turns_left"] = (0 if over else min(waits)) if waits else NOT_LAST_ROUND
