"""Reading an observation: a View, or a dict of some of its fields."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE
from fastttr._board.rows import fields_of
from fastttr._game.knowledge import Card, Knowledge, shuffled_pile, with_cards
from fastttr._game.layout import CITY_SLOTS, ROUTE_SLOTS
from fastttr._game.observed import KEYS, open_route
from fastttr._game.observed_table import view_words
from fastttr._game.position import (
    listed,
    station_fields,
    station_rows,
    take_unseen,
    with_declined,
    with_passengers,
)
from fastttr._game.setup import board_words, checked_players
from fastttr._game.view import LONG_PER_SEAT, PER_SEAT, View


def observed_words(board: Board, observation: object, seed: int) -> tuple[int, Ints]:
    """The number of players, and the words of a VIEW. `seed` picks what was left out."""
    if isinstance(observation, View):
        observation = observation.to_dict()
    if not isinstance(observation, Mapping):
        raise FastTTRError(f"an observation must be a View or a dict, not {quoted(observation)}")
    known = observed_knowledge(board, observation)
    unknown = [key for key in ("tickets", "offer") if observation.get(key) is None]
    return known.seats, view_words(known, observation, seed, unknown)


def observed_knowledge(board: Board, observation: Mapping[str, Any]) -> Knowledge:
    """As at a real table, every ticket that the seat has not seen may still be in the pile."""
    values = fields_of(observation, KEYS)
    players = checked_players(board, _players(require_board(board), values))
    board_words(board, players)  # It refuses a board that is too large for a game.
    seat = whole_number(0 if values["seat"] is None else values["seat"], "seat", 0, players - 1)
    known = Knowledge(board, players, seat, pile=shuffled_pile(board, 0))
    known = _with_routes(known, values["routes"])
    known = _with_stations(known, station_rows(values["stations"]))
    known = with_passengers(known, values["passengers"])
    try:
        known = with_cards(known, values["cards"])
    except FastTTRError as error:
        raise FastTTRError(f"cards: {error}") from None
    return _with_tickets(known, values)


def _players(board: Board, values: dict[str, Any]) -> Any:
    if values["players"] is not None:
        return values["players"]
    lists = (values[key] for key in (*PER_SEAT, *LONG_PER_SEAT, "seen_cards", "passengers"))
    for items in lists:
        if isinstance(items, list | tuple):
            return len(items)
    fewest, most = max(2, board.rules.min_players), board.rules.max_players
    if fewest < most:
        raise FastTTRError(f"the observation needs 'players', a number from {fewest} to {most}")
    return fewest


def _with_routes(known: Knowledge, rows: Any) -> Knowledge:
    def claim(row: Any) -> None:
        nonlocal known
        known = replace(known, claims=(*known.claims, open_route(known, row, known.seat)))

    listed("routes", rows, claim, ROUTE_SLOTS)
    return known


def _with_stations(known: Knowledge, rows: Any) -> Knowledge:
    board = known.board

    def build(row: Any) -> None:
        nonlocal known
        fields = station_fields(row)
        city, seat = board.city_id(fields["city"]), known.seat_of(fields["player"])
        if known.station_owners[city] != FREE:
            raise FastTTRError(f"{board.cities[city]} has two stations")
        if not known.stations_left(seat):
            allowed = counted(board.rules.stations, "station")
            raise FastTTRError(f"seat {seat} has more than the {allowed} that this board allows")
        known = replace(known, stations=(*known.stations, (city, seat)))

    listed("stations", rows, build, CITY_SLOTS)
    return known


def _with_tickets(known: Knowledge, values: dict[str, Any]) -> Knowledge:
    tickets, rules = known.board.tickets, known.board.rules
    known, held = take_unseen(known, "tickets", values["tickets"])
    known, offer = take_unseen(known, "offer", values["offer"])
    known = replace(
        with_declined(known, values["returned"], values["removed"]),
        held=tuple((Card(tickets[i], i), known.seat) for i in held),
        offer=tuple(Card(tickets[i], i) for i in offer),
    )
    returns = rules.first_returns, rules.later_returns
    put_back = [i for i in known.removed if rules.mixed_tickets or not tickets[i].long]
    if put_back and "out" not in returns:
        if "under" in returns:
            raise FastTTRError("on this board tickets go under the pile; list them in returned")
        raise FastTTRError("on this board tickets are shuffled back in, so none is removed")
    if not rules.mixed_tickets:
        _check_long(known, held)
    return known


def _check_long(known: Knowledge, held: list[int]) -> None:
    """Without a second pile, the opening deal is the only source of long tickets."""
    tickets, rules = known.board.tickets, known.board.rules
    if sum(tickets[i].long for i in held + known.removed) > rules.first_long_tickets:
        dealt = counted(rules.first_long_tickets, "long ticket")
        raise FastTTRError(f"a player is dealt only {dealt}")
    if sum(tickets[i].long for i in held) > rules.most_long_kept:
        raise FastTTRError(f"a player may keep only {counted(rules.most_long_kept, 'long ticket')}")
