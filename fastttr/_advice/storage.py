"""A table as a plain dict, and back. Reading one replays it, so every rule is checked."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fastttr._advice import claims, deck, sightings
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_ROUTES, MAX_SEATS
from fastttr._board.rows import RowError, check_rows, fields_of
from fastttr._game.knowledge import (
    TICKET_KEYS,
    Card,
    Knowledge,
    deck_copies,
    face_of,
    out_of_pile,
    route_by_id,
    route_fields,
    shuffled_pile,
    station_fields,
    station_rows,
    ticket_fields,
    with_cards,
    with_declined,
    with_passengers,
)
from fastttr._queries.inputs import closes_twins
from fastttr._rules.cards import hand_of, named_cards
from fastttr._rules.passengers import named_passengers
from fastttr._rules.standings import seat_names

FORMAT = 3
"""Of a position, and of the save around it. Older formats lack keys, and are read alike."""
_SAVED_KEYS = (
    *("format", "players", "names", "seat", "routes", "tickets", "stations", "cards"),
    *("offer", "keep_at_least", "is_opening", "pile", "returned"),
)
"""Those that every format has."""
_KEYS = (
    *_SAVED_KEYS,
    *("seed", "removed", "passengers", "face_up", "card_counts", "ticket_counts", "paid"),
)
_TICKET_KEYS = ("city_a", "city_b", "points", "player", "id", "choices")


def new_table(board: Board, players: Any, names: Any, seat: Any, seed: Any) -> Knowledge:
    rules = require_board(board).rules
    if players is None and isinstance(names, list | tuple):
        players = len(names)
    if players is not None:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    checked = () if names is None else seat_names(names, players or 0)
    seat = whole_number(seat, "seat", 0, (players or MAX_SEATS) - 1)
    return Knowledge(board, players, seat, checked, pile=shuffled_pile(board, seed))


def table_to_dict(table: Knowledge) -> dict[str, Any]:
    board = table.board

    def ticket(card: Card) -> dict[str, Any]:
        row = {key: value for key, value in card.ticket.to_dict().items() if key != "long"}
        # Places and points may not tell a plain ticket from one choice of another.
        return row | {"id": card.id} if board._compiled.has_choices else row

    def route(i: int) -> dict[str, Any]:
        return {"id": i} | {
            key: getattr(board.routes[i], key) for key in ("city_a", "city_b", "color")
        }

    taken = [named_passengers(table.passengers_of(seat)) for seat in range(table.seats)]
    return {
        "format": FORMAT,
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
        "passengers": taken if table.passengers else None,
        "face_up": None if table.face_up is None else list(table.face_up),
        "card_counts": sightings.by_seat(table, table.card_counts),
        "ticket_counts": sightings.by_seat(table, table.ticket_counts),
        "paid": _receipts(table),
    }


def _receipts(table: Knowledge) -> list[dict[str, Any]]:
    paid: list[dict[str, Any]] = []
    for route, cards in table.paid_for_routes:
        paid.append({"route": route, "cards": named_cards(cards)})
    for city, cards in table.paid_for_stations:
        paid.append({"station": table.board.cities[city], "cards": named_cards(cards)})
    return paid


def save_table(table: Knowledge, path: str | os.PathLike[str]) -> None:
    saved = {"format": FORMAT, "position": table_to_dict(table), "board": table.board.to_dict()}
    write_atomically(path, json.dumps(saved) + "\n")


def load_table(path: str | os.PathLike[str]) -> Knowledge:
    data = read_json(path)
    if isinstance(data, dict) and "play" in data:
        raise FastTTRError(f"{path} is a game against bots; open it with fastttr play --resume")
    try:
        saved = stored_fields(data, "saved game", FORMAT, ("board", "position"))
        board, position = Board.from_dict(saved["board"]), saved["position"]
        # Unlike a hand-written position, a saved one must be whole.
        cards = stored_fields(position, "position", FORMAT, _SAVED_KEYS)["cards"]
        # A save may hold more cards than the game has or, if it lacks the number of players, both
        # halves of a double on any board. Its game must not be lost for that.
        lenient = board
        if position["players"] is None and closes_twins(board, None):
            lenient = board.replace(rules={"double_routes_from": 1})
        table = replace(table_from_dict(lenient, position | {"cards": None}), board=board)
        return table if cards is None else replace(table, cards=tuple(hand_of(cards).tolist()))
    except FastTTRError as error:
        raise FastTTRError(f"{os.fspath(path)}: {error}") from None


def table_from_dict(board: Board, position: Any) -> Knowledge:
    if not isinstance(position, Mapping):
        raise FastTTRError(f"a position must be a dict, not {quoted(position)}")
    if "format" in position:
        stored_fields(position, "position", FORMAT, ())
    values = fields_of(position, _KEYS)
    values["stations"] = station_rows(values["stations"])
    seat, seed = (0 if values[key] is None else values[key] for key in ("seat", "seed"))
    table = new_table(board, values["players"], values["names"], seat, seed)
    table = _with_routes(table, _rows(values, "routes", route_fields))
    tickets = _rows(values, "tickets", lambda row: ticket_fields(row, _TICKET_KEYS))
    table = _replay(table, "tickets", tickets, _with_ticket)
    table = _replay(table, "stations", _rows(values, "stations", station_fields), _with_station)
    opening = values["is_opening"]
    if opening is None:
        opening = table.is_opening and not table.laid(table.seat)
    table = replace(table, is_opening=yes_or_no(opening, "is_opening"))
    table = with_passengers(with_cards(table, values["cards"]), values["passengers"])
    table = sightings.with_sightings(table, values)
    paid = _rows(values, "paid", lambda row: fields_of(row, ("route", "station", "cards")))
    table = _replay(table, "paid", paid, _with_receipt)
    if offer := _rows(values, "offer", lambda row: _ticket(board, ticket_fields(row, TICKET_KEYS))):
        table = deck.with_offer(table, offer, values["keep_at_least"])
    if values["pile"] is None:
        return with_declined(table, values["returned"], values["removed"])
    return with_declined(_with_pile(table, values), None, values["removed"])


def _rows(values: dict[str, Any], name: str, read: Callable[[Any], Any]) -> list[Any]:
    return check_rows(name, () if values[name] is None else values[name], read, MAX_ROUTES)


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
        except claims.AmbiguousRouteError as error:
            error.args = (f"{name}[{i}]: {error}",)
            raise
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
    return claims.with_route(table, route_by_id(table.board, row), owner)


def _ticket(board: Board, row: dict[str, Any]) -> Any:
    if row["id"] is not None:
        return deck_copies(board, row)[0]
    if row["choices"] is not None:
        return {key: row[key] for key in ("city_a", "city_b", "points", "choices")}
    return row["city_a"], row["city_b"], row["points"]


def _with_ticket(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    return deck.with_ticket(table, _ticket(table.board, row), table.seat_of(row["player"]))


def _with_station(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    return claims.with_station(table, row["city"], table.owner_of(row["player"]))


def _with_receipt(table: Knowledge, row: dict[str, Any]) -> Knowledge:
    board, cards = table.board, tuple(hand_of(row["cards"]).tolist())
    if row["station"] is not None:
        city = board.city_id(row["station"])
        if table.station_owners[city] != table.seat:
            raise FastTTRError(f"you have no station at {board.cities[city]}")
        return replace(table, paid_for_stations=(*table.paid_for_stations, (city, cards)))
    route = whole_number(row["route"], "a route's id", 0, len(board.routes) - 1)
    if table.owners[route] != table.seat:
        raise FastTTRError(f"you do not own {board.routes[route]}")
    return replace(table, paid_for_routes=(*table.paid_for_routes, (route, cards)))


def _with_pile(table: Knowledge, values: dict[str, Any]) -> Knowledge:
    """The pile in its stored order. The tickets that it lacks are out of the game."""
    tickets = table.board.tickets

    def ids(name: str) -> list[int]:
        rows, last = () if values[name] is None else values[name], len(tickets) - 1
        return check_rows(name, rows, lambda i: whole_number(i, "a ticket id", 0, last), last + 2)

    # Equal copies of a ticket may have swapped ids on the way, so the pile is matched by value.
    stored, was_returned = ids("pile"), set(ids("returned"))
    unmoved = set(stored) & set(table.pile)
    free: dict[Any, list[int]] = {}
    for i in sorted(set(table.pile) - unmoved, reverse=True):
        free.setdefault(face_of(tickets[i]), []).append(i)
    fault = FastTTRError("pile holds a ticket twice, or one that is in a hand")
    try:
        pile = tuple(i if i in unmoved else free[face_of(tickets[i])].pop() for i in stored)
    except (KeyError, IndexError):
        raise fault from None
    if len(set(pile)) < len(pile):
        raise fault
    returned = frozenset(new for old, new in zip(stored, pile, strict=True) if old in was_returned)
    # Some saves have a long ticket under the pile, where the rules never put one.
    long = (i for i in returned if tickets[i].long and not table.board.rules.mixed_tickets)
    return out_of_pile(replace(table, pile=pile, returned=returned), long)
