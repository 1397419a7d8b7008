"""A table as a plain dict, and back. Reading one replays it, so every rule is checked."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fastttr._advisor import claims, deck
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import stored_fields
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_ROUTES, MAX_SEATS
from fastttr._board.rows import RowError, check_rows, fields_of
from fastttr._game.knowledge import Card, Knowledge
from fastttr._rules.cards import hand_of, named_cards
from fastttr._rules.standings import seat_names

POSITION_FORMAT = 1
_KEYS = (
    *("format", "players", "names", "seat", "seed", "routes", "tickets", "stations", "cards"),
    *("offer", "keep_at_least", "is_opening", "pile", "returned"),
)
_ROUTE_KEYS = ("city_a", "city_b", "color", "player", "id")
_TICKET_KEYS = ("city_a", "city_b", "points", "player")
_STATION_KEYS = ("city", "player")


def new_table(board: Board, players: Any, names: Any, seat: Any, seed: Any) -> Knowledge:
    rules = require_board(board).rules
    if players is None and isinstance(names, list | tuple):
        players = len(names)
    if players is not None:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    checked = () if names is None else seat_names(names, players or 0)
    seat = whole_number(seat, "seat", 0, (players or MAX_SEATS) - 1)
    return Knowledge(board, players, seat, checked, pile=deck.shuffled_pile(board, seed))


def table_to_dict(table: Knowledge) -> dict[str, Any]:
    board = table.board

    def ticket(card: Card) -> dict[str, Any]:
        return {key: getattr(card.ticket, key) for key in _TICKET_KEYS[:3]}

    def route(i: int) -> dict[str, Any]:
        return {"id": i} | {key: getattr(board.routes[i], key) for key in _ROUTE_KEYS[:3]}

    return {
        "format": POSITION_FORMAT,
        "players": table.players,
        "names": list(table.names) or None,
        "seat": table.seat,
        "routes": [route(i) | {"player": owner} for i, owner in table.claims],
        "tickets": [ticket(card) | {"player": seat} for card, seat in table.held],
        "stations": [{"city": board.cities[c], "player": owner} for c, owner in table.stations],
        "cards": None if table.cards is None else named_cards(table.cards),
        "offer": [ticket(card) for card in table.offer],
        "keep_at_least": table.must_keep,
        "is_opening": table.is_opening,
        "pile": list(table.pile),
        "returned": sorted(table.returned),
    }


def stored_table(board: Board, position: Any) -> Knowledge:
    """A saved position, which unlike a hand-written one must be whole."""
    stored_fields(position, "position", POSITION_FORMAT, (key for key in _KEYS if key != "seed"))
    return table_from_dict(board, position)


def table_from_dict(board: Board, position: Any) -> Knowledge:
    if not isinstance(position, Mapping):
        raise FastTTRError(f"a position must be a dict, not {quoted(position)}")
    if "format" in position:
        stored_fields(position, "position", POSITION_FORMAT, ())
    values = _record(position, _KEYS)
    seat, seed = (0 if values[key] is None else values[key] for key in ("seat", "seed"))
    table = new_table(board, values["players"], values["names"], seat, seed)
    table = _with_routes(table, _rows(values, "routes", _ROUTE_KEYS))
    table = _replay(table, "tickets", _rows(values, "tickets", _TICKET_KEYS), _with_ticket)
    table = _replay(table, "stations", _rows(values, "stations", _STATION_KEYS), _with_station)
    opening = values["is_opening"]
    if opening is None:
        opening = table.is_opening and not table.laid(table.seat)
    table = replace(table, is_opening=yes_or_no(opening, "is_opening"))
    if values["cards"] is not None:
        table = replace(table, cards=tuple(hand_of(values["cards"]).tolist()))
    if offer := [_ticket(row) for row in _rows(values, "offer", _TICKET_KEYS[:3])]:
        table = deck.with_offer(table, offer, values["keep_at_least"])
    return _with_pile(table, values)


def _record(row: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    return fields_of([row] if isinstance(row, str) and "city" in keys else row, keys)


def _rows(values: dict[str, Any], name: str, keys: tuple[str, ...]) -> list[dict[str, Any]]:
    rows = () if values[name] is None else values[name]
    return check_rows(name, rows, lambda row: _record(row, keys), MAX_ROUTES)


def _replay(
    table: Knowledge,
    name: str,
    rows: list[dict[str, Any]],
    move: Callable[[Knowledge, dict[str, Any]], Knowledge],
    order: list[int] | None = None,
) -> Knowledge:
    for i in range(len(rows)) if order is None else order:
        try:
            table = move(table, rows[i])
        except FastTTRError as error:
            raise RowError(name, i, str(error)) from None
    return table


def _with_routes(table: Knowledge, rows: list[dict[str, Any]]) -> Knowledge:
    # Claims that say which of a double they are go first, so that the rows' order never matters.
    order = sorted(
        range(len(rows)), key=lambda i: (rows[i]["id"] is None, rows[i]["color"] is None)
    )
    return _replay(table, "routes", rows, _with_route, order)


def _with_route(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    owner, named = table.owner_of(row["player"]), (row["city_a"], row["city_b"], row["color"])
    if row["id"] is None:
        return claims.with_route(table, claims.route_to_claim(table, *named, owner), owner)
    route = whole_number(row["id"], "a route's id", 0, len(table.board.routes) - 1)
    if row["city_a"] is not None and route not in claims.routes_between(table, *named):
        raise FastTTRError(f"route {route} is {table.board.routes[route]}, not {quoted(named)}")
    return claims.with_route(table, route, owner)


def _ticket(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["city_a"], row["city_b"], row["points"]


def _with_ticket(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    return deck.with_ticket(table, _ticket(row), table.seat_of(row["player"]))


def _with_station(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    return claims.with_station(table, row["city"], table.owner_of(row["player"]))


def _with_pile(table: Knowledge, values: dict[str, Any]) -> Knowledge:
    def ids(name: str) -> list[int]:
        last = len(table.board.tickets) - 1
        return check_rows(
            name, values[name], lambda i: whole_number(i, "a ticket id", 0, last), last + 2
        )

    if values["pile"] is not None:
        # Equal copies of a ticket may have swapped ids on the way, so the pile is matched by value.
        free: dict[Any, list[int]] = {}
        for i in sorted(table.pile, reverse=True):
            free.setdefault(_face(table, i), []).append(i)
        try:
            table = replace(table, pile=tuple(free[_face(table, i)].pop() for i in ids("pile")))
        except (KeyError, IndexError):
            raise FastTTRError("pile holds a ticket twice, or one that is in a hand") from None
    if values["returned"] is not None:
        table = replace(table, returned=frozenset(ids("returned")))
    return table


def _face(table: Knowledge, ticket_id: int) -> tuple[frozenset[Any], int]:
    ticket = table.board.tickets[ticket_id]
    return frozenset((ticket.city_a, ticket.city_b)), ticket.points
