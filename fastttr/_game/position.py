"""The rows of a position, in the forms that an advisor and an observation both take."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.colors import color_name
from fastttr._board.constants import MAX_SEATS
from fastttr._board.names import City
from fastttr._board.pieces import Ticket
from fastttr._board.rows import check_rows, check_ticket, fields_of
from fastttr._game.knowledge import Knowledge, out_of_pile
from fastttr._rules.boarding import check_supply, passenger_colors, require_passengers

T = TypeVar("T")

TICKET_KEYS = ("city_a", "city_b", "points", "id", "choices")
RETURNED_KEYS = ("city_a", "city_b", "points", "id", "depth", "choices")
_ROUTE_KEYS = ("city_a", "city_b", "color", "player", "id")


def listed(key: str, rows: Any, read: Callable[[Any], T], limit: int) -> list[T]:
    if rows is None:
        return []
    if not isinstance(rows, list | tuple) or len(rows) > limit:
        raise FastTTRError(f"{key} must be a list of up to {limit} items, not {quoted(rows)}")
    return check_rows(key, rows, read, limit)


def route_fields(row: Any) -> dict[str, Any]:
    if isinstance(row, list | tuple) and len(row) == 3 and not isinstance(row[2], str):
        row = (*row[:2], None, row[2])  # The colour is left out.
    return fields_of(row, _ROUTE_KEYS)


def route_by_id(board: Board, fields: dict[str, Any]) -> int:
    """The id in a route's row, which must agree with any cities and colour that it gives."""
    route = whole_number(fields["id"], "a route's id", 0, len(board.routes) - 1)
    a, b, color = fields["city_a"], fields["city_b"], fields["color"]
    wrong_cities = a is not None and route not in board.route_ids(a, b)
    if wrong_cities or (color is not None and color_name(color) != board.routes[route].color):
        raise FastTTRError(f"route {route} is {board.routes[route]}, not {quoted((a, b, color))}")
    return route


def station_rows(given: Any) -> Any:
    """Stations may also be given as {city: player}."""
    return list(given.items()) if isinstance(given, Mapping) else given


def station_fields(row: Any) -> dict[str, Any]:
    return fields_of([row] if isinstance(row, str) else row, ("city", "player"))


def ticket_fields(row: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    fields = fields_of({"id": row} if isinstance(row, int | np.integer) else row, keys)
    if isinstance(fields.get("choices"), list | tuple) and not fields["choices"]:
        fields["choices"] = None  # A view lists none for a plain ticket.
    return fields


def deck_copies(board: Board, fields: dict[str, Any]) -> list[int]:
    """The ids of the deck's tickets that a ticket's row can mean. There is at least one."""
    ends, ids = (fields["city_a"], fields["city_b"]), list(range(len(board.tickets)))
    if fields["choices"] is not None:
        face = face_of(check_ticket({"choices": fields["choices"]}, board._place))
        ids = [i for i in ids if face_of(board.tickets[i]) == face]
    if ends[0] is not None or (fields["id"] is None and fields["choices"] is None):
        board.ticket_id(*ends)  # It refuses a ticket that is not in the deck.
        between = set(board._tickets_between(*ends))
        ids = [i for i in ids if i in between]
    if fields["id"] is not None:
        given = whole_number(fields["id"], "a ticket's id", 0, len(board.tickets) - 1)
        ids = [i for i in ids if i == given]
    if fields["points"] is not None:
        points = whole_number(fields["points"], "a ticket's points", 0, 2**31)
        ids = [i for i in ids if points in _points_named(board, board.tickets[i], ends)]
    if not ids:
        row = {key: value for key, value in fields.items() if value is not None}
        raise FastTTRError(f"the deck has no such ticket as {quoted(row)}")
    if ends[0] is None:
        return ids
    return [i for i in ids if is_named_from(board.tickets[i], board._place(ends[0]))] or ids


def is_named_from(ticket: Ticket, start: City) -> bool:
    """Two cards between countries can share a choice, and differ in where they start."""
    return not ticket._choices or ticket.city_a == start


def face_of(ticket: Ticket) -> frozenset[Any]:
    """What is printed on a ticket. It is equal for copies, whatever the order of their places."""
    return frozenset((frozenset((a, b)), points) for a, b, points in ticket.choices)


def _points_named(board: Board, ticket: Ticket, ends: tuple[Any, Any]) -> set[int]:
    """A row may give the points of a ticket's lowest choice, or of the choice that it names."""
    named = set() if ends[0] is None else set(map(board._place, ends))
    return {ticket.points, *(points for a, b, points in ticket.choices if {a, b} == named)}


def take_unseen(known: Knowledge, key: str, rows: Any) -> tuple[Knowledge, list[int]]:
    """Take the tickets that are listed under a key out of the pile, and give their ids."""
    board, unseen = known.board, set(known.unseen)
    keys = RETURNED_KEYS if key == "returned" else TICKET_KEYS

    def take(row: Any) -> int:
        copies = deck_copies(board, ticket_fields(row, keys))
        ticket = next((i for i in copies if i in unseen), None)
        if ticket is None:
            raise FastTTRError(f"the ticket {board.tickets[copies[0]]} is listed twice")
        unseen.remove(ticket)
        return ticket

    ids = listed(key, rows, take, len(board.tickets))
    return out_of_pile(known, ids), ids


def with_declined(known: Knowledge, returned: Any, removed: Any) -> Knowledge:
    """Note the tickets that I did not keep: those under the pile, and those out of the game."""
    known, _ = take_unseen(known, "removed", removed)
    known, under = take_unseen(known, "returned", returned)
    if not known.board.rules.mixed_tickets and any(known.board.tickets[i].long for i in under):
        raise FastTTRError("a long ticket never goes under the pile; list it in removed")
    pile = (*reversed(under), *known.pile)
    return replace(known, pile=pile, returned=known.returned.union(under))


def with_passengers(known: Knowledge, by_seat: Any) -> Knowledge:
    """Note the passengers taken, from a list with each seat's colours or None."""
    if by_seat is None:
        return known
    require_passengers(known.board)

    def read(given: Any) -> list[int]:
        return [] if given is None else passenger_colors(given)

    rows = listed("passengers", by_seat, read, known.players or MAX_SEATS)
    taken = tuple((color, seat) for seat, colors in enumerate(rows) for color in sorted(colors))
    try:
        check_supply(known.board, (color for color, _ in taken))
    except FastTTRError as error:
        raise FastTTRError(f"passengers: {error}") from None
    return replace(known, passengers=taken)
