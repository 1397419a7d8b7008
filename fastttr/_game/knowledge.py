"""What one seat knows, and the rows in which it is told."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE, MAX_SEATS, OTHER
from fastttr._board.names import City, color_name, suggestion
from fastttr._board.pieces import Ticket
from fastttr._board.rows import check_rows, check_ticket, fields_of
from fastttr._queries.inputs import closes_twins
from fastttr._rules.cards import CARD_NAMES, hand_of, pack_of
from fastttr._rules.passengers import (
    check_supply,
    passenger_colors,
    require_passengers,
    unnamed_passengers,
)
from fastttr._runtime.chance import shuffle

# What one seat knows: the advisor keeps one of these, and an observation is read into one.

Player = int | str | None
"""A seat, OTHER, a player's name, or None for the seat whose knowledge it is."""


class Card(NamedTuple):
    """A ticket in someone's hand or on offer."""

    ticket: Ticket
    id: int | None
    """None if it is not from the board's deck."""


@dataclass(frozen=True)
class Knowledge:
    """It is immutable, so a move that fails changes nothing. "I" am the player in `seat`."""

    board: Board
    players: int | None
    seat: int
    names: tuple[str, ...] = ()
    claims: tuple[tuple[int, int], ...] = ()
    """(route, owner) pairs."""
    held: tuple[tuple[Card, int], ...] = ()
    """(card, seat) pairs, in the order kept."""
    stations: tuple[tuple[int, int], ...] = ()
    """(city, owner) pairs."""
    cards: tuple[int, ...] | None = None
    """How many train cards I hold of each kind, if that is known."""
    pile: tuple[int, ...] = ()
    """The tickets that may be in the pile, top last. The long ones are a pile of their own."""
    returned: frozenset[int] = frozenset()
    """Those of `pile` that I have seen and put under it."""
    offer: tuple[Card, ...] = ()
    must_keep: int = 0
    is_opening: bool = True
    passengers: tuple[tuple[int, int], ...] = ()
    """(colour, seat) pairs, for those passengers that are known to be taken."""
    paid_for_routes: tuple[tuple[int, tuple[int, ...]], ...] = ()
    """(route, cards) pairs, for my claims that were paid out of `cards`."""
    paid_for_stations: tuple[tuple[int, tuple[int, ...]], ...] = ()
    """(city, cards) pairs, likewise."""
    face_up: tuple[str, ...] | None = None
    """The face-up row, if I was told it."""
    card_counts: tuple[tuple[int, int], ...] = ()
    """(seat, count) pairs, for the opponents whose number of cards I was told."""
    ticket_counts: tuple[tuple[int, int], ...] = ()
    """The same for tickets."""

    @cached_property
    def owners(self) -> Ints:
        return _owner_array(len(self.board.routes), self.claims)

    @cached_property
    def station_owners(self) -> Ints:
        return _owner_array(len(self.board.cities), self.stations)

    @property
    def unseen(self) -> list[int]:
        """The tickets that may be in the pile or in an opponent's hand, in order of id."""
        return sorted(set(self.pile) - self.returned)

    @property
    def under_pile(self) -> list[int]:
        """The tickets that I returned, in the order in which they will come up."""
        return [i for i in reversed(self.pile) if i in self.returned]

    @property
    def removed(self) -> list[int]:
        """The tickets that are out of the game: all that have no other place."""
        placed = {*self.pile, *(card.id for card in self.offer), *(c.id for c, _ in self.held)}
        return [i for i in range(len(self.board.tickets)) if i not in placed]

    @property
    def close_twins(self) -> bool:
        return closes_twins(self.board, self.players)

    @property
    def seats(self) -> int:
        """The number of players or, if that is unknown, of the seats seen so far."""
        pieces = (*self.claims, *self.held, *self.stations, *self.passengers)
        seen = (owner for _, owner in pieces if owner != OTHER)
        return self.players or max((self.seat, *seen)) + 1

    def hand(self, seat: int) -> list[Card]:
        return [card for card, holder in self.held if holder == seat]

    def passengers_of(self, seat: int) -> list[int]:
        return [color for color, holder in self.passengers if holder == seat]

    @property
    def unknown_passengers(self) -> int:
        """How many the routes have taken, beyond those that are known."""
        return unnamed_passengers(self.board, self.claims, len(self.passengers))

    def laid(self, owner: int) -> int:
        """The trains that a player has used."""
        return sum(self.board.routes[route].trains for route, who in self.claims if who == owner)

    def trains(self, seat: int) -> int:
        return self.board.rules.trains - self.laid(seat)

    def stations_left(self, seat: int) -> int:
        return self.board.rules.stations - sum(owner == seat for _, owner in self.stations)

    def owner_of(self, player: Any) -> int:
        """The seat, or OTHER, that a `Player` stands for."""
        if player is None:
            return self.seat
        if isinstance(player, str):
            seats = {name.casefold(): seat for seat, name in enumerate(self.names)}
            words = {"me": self.seat, "someone": OTHER} | seats
            if player.strip().casefold() not in words:
                raise FastTTRError(f"unknown player {quoted(player)}{suggestion(player, words)}")
            player = words[player.strip().casefold()]
        if isinstance(player, int | np.integer) and player == OTHER:
            return 1 - self.seat if self.players == 2 else OTHER
        return whole_number(player, "a player's seat", 0, (self.players or MAX_SEATS) - 1)

    def seat_of(self, player: Any) -> int:
        owner = self.owner_of(player)
        if owner == OTHER:
            raise FastTTRError("this needs a seat or a name: which opponent is it?")
        return owner

    def name_of(self, owner: int) -> str:
        if owner == OTHER:
            return "someone"
        return self.names[owner] if self.names else "me" if owner == self.seat else f"seat {owner}"

    def subject(self, owner: int, verb: str, third_person: str = "") -> str:
        """As in "you own" and "Ann owns"."""
        if owner == self.seat:
            return f"you {verb}"
        name = "an opponent" if owner == OTHER else self.name_of(owner)
        return f"{name} {third_person or verb + 's'}"

    def last_round_warning(self) -> str | None:
        rules = self.board.rules
        fewest, seat = min((self.trains(seat), seat) for seat in range(self.seats))
        who = f"{self.subject(seat, 'have', 'has')} {counted(fewest, 'train')} left"
        if self.players and self.players > 1:
            # However the unnamed claims are shared, some opponent has laid the average or more.
            theirs = sum(self.laid(owner) for owner in range(OTHER + 1) if owner != self.seat)
            at_most = max(0, rules.trains + -theirs // (self.players - 1))
            if at_most < fewest:
                fewest, who = at_most, f"an opponent has at most {counted(at_most, 'train')} left"
        if fewest <= rules.last_round_trains:
            return f"This is the last round: {who}."
        free = self.board._compiled.graph.routes["length"][self.owners == FREE]
        if fewest - free.max(initial=0) <= rules.last_round_trains:
            return f"The last round is near: {who}."
        return None


def shuffled_pile(board: Board, seed: int) -> tuple[int, ...]:
    pile = np.arange(len(board.tickets), dtype=np.int64)
    shuffle(pile, np.array([whole_number(seed, "seed", 0, 2**64 - 1)], np.uint64))
    return tuple(pile.tolist())


def out_of_pile(known: Knowledge, ids: Iterable[int]) -> Knowledge:
    gone = set(ids)
    pile = tuple(i for i in known.pile if i not in gone)
    return replace(known, pile=pile, returned=known.returned - gone)


def with_cards(known: Knowledge, cards: object) -> Knowledge:
    """Take a hand such as {"red": 3} as mine, if the game has such cards. None forgets my hand."""
    if cards is None:
        return replace(known, cards=None)
    hand = hand_of(cards).tolist()
    for name, held, present in zip(CARD_NAMES, hand, pack_of(known.board.rules), strict=True):
        if held and name not in (*known.board.rules.card_colors, "locomotive"):
            raise FastTTRError(f"this game has no {name} cards")
        if held > present:
            many = counted(held, f"{name} card")
            raise FastTTRError(f"you cannot hold {many}: the game has only {present}")
    return replace(known, cards=tuple(hand))


def _owner_array(size: int, pairs: tuple[tuple[int, int], ...]) -> Ints:
    owners = np.full(size, FREE, np.int8)
    for item, owner in pairs:
        owners[item] = owner
    return frozen(owners)


# The rows of a position, in the forms that an advisor and an observation both take.

T = TypeVar("T")

TICKET_KEYS = ("city_a", "city_b", "points", "id", "choices", "player")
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
