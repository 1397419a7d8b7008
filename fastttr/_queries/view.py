"""`View`: what one seat knows, as people read it. A game shows one, and an advisor keeps one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result, plain_values
from fastttr._base.text import column_table, counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.cards import CARD_NAMES, cards_text, hand_of, row_text
from fastttr._board.constants import FREE, MAX_SEATS, OTHER, ROUTE_SLOTS, ROW
from fastttr._board.holdings import (
    TERMS,
    RuleAction,
    as_record,
    blank_holdings,
    counts_on,
    holdings_of,
    new_table,
    owners_for,
    run_hooks,
    terms_of,
)
from fastttr._board.names import City, suggestion
from fastttr._board.pieces import Choice, Ticket
from fastttr._graph.twins import NO_TWIN, blocking_twin, has_few_players
from fastttr._map_rules import ARRAY_COUNTS, QUESTIONS, SEEN_COUNTS, with_fields
from fastttr._map_rules._rule import UNKNOWN, Count, MapRule, Record
from fastttr._queries.position import NOT_KNOWN, Position, bars_routes

FORMAT = 4
"""Of a view's JSON form. Formats 1 to 3 were an advisor's alone."""
MaybeNone: TypeAlias = Any
"""Stands for None in a field that a game's view always fills, so that its readers need no check."""
Player = int | str | None
"""A seat, OTHER, a player's name, or None for the seat whose view it is."""

LONG_COUNTERS = ("long_pile_size", "long_pile_dealt")
LONG_PER_SEAT = ("long_counts", "long_offered")
COUNTERS = ("turn", "passes", "idle_turns", "deck_size", "pile_size", "pile_dealt")
PER_SEAT = (
    *("trains", "route_points", "card_counts"),
    *("ticket_counts", "opening_kept", "offer_sizes"),
)


@dataclass(frozen=True)
class OwnedRoute(Result):
    """A route in a `View`, with the seat that owns it, or `OTHER` for an unnamed opponent.

    Examples
    --------
    >>> position = {"players": 2, "routes": [{"city_a": "Denver", "city_b": "Omaha", "player": 1}]}
    >>> route = ttr.Game.from_observation(ttr.load_board("usa"), position).view().routes[0]
    >>> route.color, route.player
    ('pink', 1)
    """

    id: int
    city_a: City
    city_b: City
    color: str
    player: int

    @classmethod
    def _of(cls, board: Board, route_id: int, owner: int) -> Self:
        route = board.routes[route_id]
        return cls(route_id, route.city_a, route.city_b, route.color, owner)

    def __str__(self) -> str:
        return f"{self.city_a}–{self.city_b}"


@dataclass(frozen=True)
class OwnedStation(Result):
    """A station in a `View`, with the seat that built it.

    Examples
    --------
    >>> position = {"players": 2, "stations": [{"city": "Wien", "player": 1}]}
    >>> ttr.Game.from_observation(ttr.load_board("europe"), position).view().stations
    (OwnedStation(city='Wien', player=1),)
    """

    city: City
    player: int


@dataclass(frozen=True)
class SeenTicket(Result):
    """A ticket that a seat has seen. Its `id` is its place in the board's `tickets`.

    Examples
    --------
    >>> ttr.Game(ttr.load_board("usa"), players=2, seed=1).view().offer[0]
    SeenTicket(id=11, city_a='Denver', city_b='Pittsburgh', points=11)
    """

    id: int | MaybeNone
    """None for a ticket that is not in the deck, which only an advisor takes."""
    city_a: City
    city_b: City
    points: int
    choices: tuple[Choice, ...] = field(kw_only=True, repr=False)
    """As `Ticket.choices`, if there are several. The other fields then give the lowest."""
    _long: bool = field(default=False, kw_only=True, repr=False)

    @classmethod
    def _of(cls, ticket: Ticket, ticket_id: int | None, *depth: int | None) -> Self:
        face = ticket.city_a, ticket.city_b, ticket.points
        return cls(ticket_id, *face, *depth, choices=ticket._choices, _long=ticket.long)

    @cached_property
    def ticket(self) -> Ticket:
        """The same as a `Ticket`."""
        return Ticket.one_of(self.choices or [(self.city_a, self.city_b, self.points)], self._long)

    def __str__(self) -> str:
        return str(self.ticket)


@dataclass(frozen=True)
class ReturnedTicket(SeenTicket):
    """A ticket that a seat has put under the pile, and that is still there.

    Examples
    --------
    >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
    >>> game.step("keep 0 1")
    >>> game.view(0).returned[0].depth
    24
    """

    depth: int | MaybeNone
    """How many tickets lie above it in its pile. None puts it at the bottom, in its turn."""


@dataclass(frozen=True)
class Tunnel(Result):
    """A tunnel that asks for `extra` cards. The `cards` laid for it still count as in the hand.

    Examples
    --------
    >>> tunnel = {"route": {"city_a": "Sarajevo", "city_b": "Sofia"}, "cards": {"red": 2}}
    >>> position = {"players": 2, "tunnel": tunnel, "turned": ["red", "blue", "pink"]}
    >>> print(ttr.Game.from_observation(ttr.load_board("europe"), position).view().tunnel)
    The tunnel Sarajevo–Sofia asks for 1 more card after 2 red.
    """

    route: OwnedRoute
    cards: dict[str, int]
    extra: int

    def __str__(self) -> str:
        asked = counted(self.extra, "more card")
        return f"The tunnel {self.route} asks for {asked} after {cards_text(self.cards)}."


@dataclass(frozen=True)
class Claiming(Result):
    """A route that has its owner, who is still paying for it or answering a rule's question.

    A purchase that is being paid for card by card is one too, with no route.

    Examples
    --------
    >>> route = ("Lieksa", "Murmansk")
    >>> claiming = {"route": route, "laid": {"red": 2}}
    >>> position = {"players": 2, "routes": [route], "claiming": claiming}
    >>> print(ttr.Game.from_observation(ttr.load_board("nordic"), position).view().claiming)
    Seat 0 is paying for Lieksa–Murmansk, and has laid 2 red.
    """

    route: OwnedRoute | MaybeNone
    laid: dict[str, int]
    """In the phase "paying", the cards laid so far. They count among the discards."""
    city: City | None
    """The end of the route that the phase's question is about, if it is about one."""
    action: str | None = None
    """In the phase "paying", what a fee is paid for under a map's rule."""

    def __str__(self) -> str:
        laid = f"has laid {cards_text(self.laid)}"
        if self.route is None:
            return f"The player is paying for {self.action}, and {laid}."
        who = f"Seat {self.route.player}"
        if self.city is not None:
            return f"{who} has claimed {self.route}, and picks in {self.city}."
        means = f" by {self.action}" if self.action else ""
        return f"{who} is paying for {self.route}{means}, and {laid}."


@dataclass(frozen=True, kw_only=True)
@with_fields((name, None) for name in SEEN_COUNTS)
class View(Result):
    """All that one seat knows of a game, and nothing else.

    `Game.view` and `Advisor.view` give one. It is a copy, so it stays the same as the game goes
    on. `Game.from_observation`, `Advisor.from_dict` and the queries take it, or its `to_dict()`.

    A game's view has every field. In any other, what nobody has said is None: a whole field, or
    one seat's item of a field by seat. After "If unsaid" comes what `Game.from_observation` then
    takes. A field that belongs to another map's rule is None, and other boards refuse it.

    The maps' rules add fields, which docs/boards.md lists. An item that a rule keeps secret from
    this seat is None in a game's view too.

    Attributes
    ----------
    board : Board
    players : int
        If unsaid, the only number that the board allows or, in a dict that names no board, the
        length of any list by seat. Otherwise no game can start.
    seat : int
        The seat whose view this is.
    current_player : int
        The seat that acts next. If unsaid, this one.
    phase : str
        As `Game.phase`. If unsaid, "tunnel" with a `tunnel`, and "paying" or a question at its
        city with a `claiming`. With an `offer` it is "tickets", or "opening" if this seat also
        holds no tickets and nothing is built. Otherwise it is "turn".
    turn : int
        Turns finished, by all seats together. If unsaid, 0.
    turns_left : int
        The turns left in the last round, counting the present one; None before that round. If
        unsaid, it is worked out from the trains.
    passes, idle_turns : int
        How many turns in a row have been passes; and passes or tunnels given up. If unsaid, 0.
    cards : dict
        This seat's train cards, by name. If unsaid, random ones.
    tickets, offer : tuple of SeenTicket
        This seat's tickets, and those that it is choosing from. If unsaid, random ones.
    keep_at_least : int
        How many of the offer it must keep. A game goes by the rules.
    is_opening : bool
        Whether its opening choice of tickets is still to come. A game goes by the phase.
    returned : tuple of ReturnedTicket
        The tickets that it put under the pile, and that are still there, in the order put.
    removed : tuple of SeenTicket
        The tickets that it put out of the game.
    their_tickets : tuple of (int, SeenTicket)
        Each ticket that an opponent is known to hold, with that seat. A game deals the opponents'
        tickets by chance all the same.
    routes : tuple of OwnedRoute
    stations : tuple of OwnedStation
        A game gives what "someone" built to an opponent whose routes it meets.
    face_up : tuple of str
        Five cards, or fewer if they have been taken with none left to replace them. A game fills
        the row by chance, unless the hands hold all other cards and there is no `frozen_row`. An
        advisor has None for a new card that nobody has named.
    discards : dict
        If unsaid, none, or as many random ones as `deck_size` leaves.
    deck_size : int
        The cards left to draw blind, before the discards are shuffled. If unsaid, all the others.
    pile_size : int
        The tickets left to draw, in the short pile if there are two. If unsaid, those that nobody
        holds, less any that the opening put out of the game.
    pile_dealt : int
        Tickets taken off the pile so far. If unsaid, 0.
    tunnel : Tunnel
        A tunnel that waits for its extra cards.
    turned : tuple of str
        The cards turned for the latest tunnel.
    trains, route_points : tuple of int
        By seat. They follow from the routes, and must agree with them.
    card_counts : tuple of int
        By seat, the cards held. If unsaid, all have had as many turns, so a seat that has built
        less holds more. It is at least a starting hand, and the `seen_cards`.
    seen_cards : tuple of dict
        By seat, the cards that it was seen to take or to lay for a tunnel, and has not spent.
    ticket_counts : tuple of int
        By seat, the tickets held. If unsaid, an opening deal's worth, as far as the pile allows.
    opening_kept : tuple of int
        By seat, how many of those came from the opening. If unsaid, as many as possible.
    offer_sizes : tuple of int
        By seat, the tickets that it is choosing from. If unsaid, a full draw, as the phase has it.
    long_pile_size, long_pile_dealt : int
        With the rule `mixed_tickets`: as `pile_size` and `pile_dealt`, for the long pile.
    long_counts, long_offered : tuple of int
        By seat, how many of its tickets, and of its offer, are long. If unsaid, they follow from
        the size of a pile, or else from the share of long tickets among the unseen ones.
    claiming : Claiming
        A claim that is half done.
    unlisted_trains, their_trains : int
        From `Advisor.set_trains`: the trains that this seat laid on routes that are not listed,
        and the most that an opponent has left. A game refuses them.

    Examples
    --------
    >>> view = ttr.Game(ttr.load_board("usa"), players=2, seed=1).view(1)
    >>> view.seat, view.current_player, view.phase
    (1, 0, 'opening')
    >>> view.card_counts, sum(view.cards.values()), len(view.offer)
    ((4, 4), 4, 3)
    """

    board: Board = field(repr=False, compare=False)
    players: int | MaybeNone = None
    seat: int = 0
    current_player: int | MaybeNone = None
    phase: str | MaybeNone = None
    turn: int | MaybeNone = None
    turns_left: int | None = None
    passes: int | MaybeNone = None
    idle_turns: int | MaybeNone = None

    cards: dict[str, int] | MaybeNone = None
    tickets: tuple[SeenTicket, ...] | MaybeNone = None
    offer: tuple[SeenTicket, ...] | MaybeNone = None
    keep_at_least: int = 0
    is_opening: bool = True
    returned: tuple[ReturnedTicket, ...] = ()
    removed: tuple[SeenTicket, ...] = ()
    their_tickets: tuple[tuple[int, SeenTicket], ...] = ()

    routes: tuple[OwnedRoute, ...] = ()
    stations: tuple[OwnedStation, ...] = ()
    face_up: tuple[str, ...] | MaybeNone = None
    discards: dict[str, int] | MaybeNone = None
    deck_size: int | MaybeNone = None
    pile_size: int | MaybeNone = None
    pile_dealt: int | MaybeNone = None
    tunnel: Tunnel | None = None
    turned: tuple[str, ...] = ()

    # These have an item for each seat.
    trains: tuple[int, ...] | MaybeNone = None
    route_points: tuple[int, ...] | MaybeNone = None
    card_counts: tuple[int, ...] | MaybeNone = None
    seen_cards: tuple[dict[str, int], ...] | MaybeNone = None
    ticket_counts: tuple[int, ...] | MaybeNone = None
    opening_kept: tuple[int, ...] | MaybeNone = None
    offer_sizes: tuple[int, ...] | MaybeNone = None

    # These are None where they do not apply.
    long_pile_size: int | None = None
    long_pile_dealt: int | None = None
    long_counts: tuple[int, ...] | None = None
    long_offered: tuple[int, ...] | None = None
    claiming: Claiming | None = None

    # Only an advisor is told these.
    unlisted_trains: int = 0
    their_trains: int | None = None

    _names: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """What messages call the seats, if they have names."""
    _words: Ints | None = field(default=None, init=False, repr=False, compare=False)
    """The VIEW record that a game's view was read from."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @staticmethod
    def from_dict(board: Board, position: View | Mapping[str, Any], /) -> View:
        """The view of a position that is written out as a dict.

        Parameters
        ----------
        board : Board
        position : dict or View
            What the `to_dict` of a view or of an advisor gave, or a dict that you write, with any
            of a view's fields as its keys. None counts as left out, for a key or for one seat.

            - "routes": for each claim, "city_a", "city_b" and "player", and a "color" if one is
              needed. The route's "id" can replace the cities and the colour.
            - "stations": for each, "city" and "player".
            - "tickets", "offer", "returned" and "removed": for each, "city_a" and "city_b", and
              "points" if it is not in the deck. Its "id" or its "choices" can replace all three.
              One of "tickets" may have a "player", and one of "returned" a "depth".
            - "cards" and "discards", and for each seat "seen_cards": as in ``{"red": 2}``.
            - "tunnel": "route", "cards" and "extra", which "turned" can replace.
            - "claiming": a "route" that "routes" gives to the current player already, with the
              cards "laid" for it or the "city" that a question is about.

            A "player" is a seat, one of "names", or "someone". If it is left out, it is "seat".
            Routes, stations and tickets may be listed in any order.

        Raises
        ------
        AmbiguousRouteError
            If a route needs a colour to tell it from the one beside it.
        FastTTRError
            If the position names another board, or breaks a rule. The message names the row.

        Examples
        --------
        >>> usa = ttr.load_board("usa")
        >>> view = ttr.View.from_dict(usa, {"routes": [("Denver", "Omaha", 1)]})
        >>> view.routes[0].player, view.players, view.cards
        (1, None, None)
        >>> ttr.View.from_dict(usa, view.to_dict()) == view
        True
        """
        from fastttr._queries.telling import position_fields, read_fields

        return read_fields(board, position_fields(board, position))[0]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, which `from_dict` takes back.

        The keys are the fields, and "format". "board" has the board's name, and a hash of its map,
        deck and rules. `their_tickets` go in "tickets", where each row has its "player".
        """
        held = [seen.to_dict() | {"player": seat} for seat, seen in self._held]
        own = {"board": self.board._identity, "tickets": None if self.tickets is None else held}
        values = {key: own[key] if key in own else plain_values(getattr(self, key)) for key in KEYS}
        return {"format": FORMAT} | values

    def position(self) -> Position:
        """The same as arrays, as the queries take it.

        Examples
        --------
        >>> view = ttr.Game(ttr.load_board("usa"), players=2, seed=1).view(1)
        >>> view.position().player
        1
        """

        def by_seat(counts: Iterable[int | None] | None) -> list[int] | None:
            return None if counts is None or not self.players else _padded(counts, self.players)

        row = None if self.face_up is None else self._named_row
        counts = [count for count in counts_on(self.board) if count.name in ARRAY_COUNTS]
        holdings = {
            count.name: count.array(self, count.part(self.board, self._held_counts, self.players))
            for count in (counts if self.players else ())
        }
        return Position(
            self.board,
            self._owners,
            player=self.seat,
            players=self.players,
            held=_as_given(self.tickets),
            trains=self._known_trains[self.seat],
            cards=None if self.cards is None else hand_of(self.cards),
            face_up=None if row is None else _padded(map(CARD_NAMES.index, row), ROW),
            station_owners=self._station_owners,
            seat_trains=by_seat(self._known_trains),
            card_counts=by_seat(self.card_counts),
            ticket_counts=by_seat(self.ticket_counts),
            offer=_as_given(self.offer),
            **holdings,
        )

    def __str__(self) -> str:
        lines = [f"Seat {self.seat}'s view. {self._progress()}".strip(), self._seats()]
        if self.face_up is not None:
            lines.append(f"Face up: {row_text(self.face_up)}.")
        if piles := self._piles():
            lines.append(piles)
        if self.cards is not None:
            lines.append(f"Your cards: {cards_text(self.cards)}.")
        listed: list[tuple[str, Any]] = [("Your tickets", self.tickets), ("On offer", self.offer)]
        for owner in (*range(self._seat_count), OTHER):
            whose = "Someone's" if owner == OTHER else f"Seat {owner}'s"
            listed.append((f"{whose} routes", [r for r in self.routes if r.player == owner]))
            cities = [station.city for station in self.stations if station.player == owner]
            listed.append((f"{whose} stations", cities))
            listed.append((f"{whose} tickets", [t for s, t in self.their_tickets if s == owner]))
        lines += [f"{title}: {', '.join(map(str, items))}." for title, items in listed if items]
        lines += self._table_counts()
        if self.claiming and self.phase in QUESTIONS:
            city = "" if self.claiming.city is None else f" in {self.claiming.city}"
            claimed = f"Seat {self._acting} has claimed {self.claiming.route}"
            lines.append(f"{claimed}, and {QUESTIONS[self.phase].duty}{city}.")
        elif unfinished := self.tunnel or self.claiming:
            lines.append(str(unfinished))
        return "\n".join(lines)

    def _piles(self) -> str:
        discards = None if self.discards is None else sum(self.discards.values())
        sizes: dict[str, object] = {"Deck": self.deck_size, "Discards": discards}
        if self.long_pile_size is None:
            sizes["Ticket pile"] = self.pile_size
        elif self.pile_size is not None:
            sizes["Ticket piles"] = f"{self.pile_size} short, {self.long_pile_size} long"
        return " ".join(f"{name}: {size}." for name, size in sizes.items() if size is not None)

    def _progress(self) -> str:
        if self.phase is None:
            return ""
        if self.phase == "over":
            after = "" if self.turn is None else f" after {counted(self.turn, 'turn')}"
            return f"The game is over{after}."
        last = f" Last round: {counted(self.turns_left, 'turn')} left." if self.turns_left else ""
        return f"Seat {self._acting} is to act (phase: {self.phase}).{last}"

    def _seats(self) -> str:
        def cells(items: Any, text: Any = str) -> list[str] | None:
            if items is None:
                return None
            shown = ["" if item is None or item == {} else text(item) for item in items]
            return (shown + [""] * MAX_SEATS)[: self._seat_count]

        return column_table(
            {
                ">Seat": range(self._seat_count),
                ">Trains": cells(self._known_trains),
                ">Points": cells(self.route_points),
                ">Cards": cells(self.card_counts),
                ">Tickets": cells(self.ticket_counts),
                ">Long": cells(self.long_counts),
                **self._seat_counts(),
                "Known cards": cells(self.seen_cards, cards_text),
            }
        )

    # The players.

    @property
    def _acting(self) -> int:
        return self.seat if self.current_player is None else self.current_player

    @cached_property
    def _seat_count(self) -> int:
        """The number of players or, if that is unknown, of the seats heard of so far."""
        if self.players:
            return self.players
        heard = [owner for owner in self._builders if owner != OTHER]
        heard += [seat for seat, _ in self.their_tickets]
        for count in (each for each in counts_on(self.board) if each.by_seat and each.slots):
            heard += [seat for seat, item in enumerate(getattr(self, count.name) or ()) if item]
        heard += [seat for seat, cards in enumerate(self.seen_cards or ()) if cards]
        heard += [*self._told(self.card_counts), *self._told(self.ticket_counts)]
        return max((self.seat, *heard)) + 1

    @property
    def _opponents(self) -> list[int]:
        return [seat for seat in range(self._seat_count) if seat != self.seat]

    def _told(self, counts: Iterable[int | None] | None) -> dict[int, int]:
        """The opponents' items of a field, where they are known."""
        by_seat = enumerate(counts or ())
        return {seat: n for seat, n in by_seat if n is not None and seat != self.seat}

    def _by_seat(self, items: Mapping[int, Any], nothing: Any = None) -> tuple[Any, ...] | None:
        """A field with an item for each seat. It is None if it would say nothing of any."""
        seats = [seat for seat, item in items.items() if item != nothing]
        if not seats:
            return None
        return tuple(items.get(seat, nothing) for seat in range(self.players or max(seats) + 1))

    def _owner_of(self, player: Any) -> int:
        """The seat, or OTHER, that a `Player` stands for."""
        if player is None:
            return self.seat
        if isinstance(player, str):
            seats = {name.casefold(): seat for seat, name in enumerate(self._names)}
            words = {"me": self.seat, "someone": OTHER} | seats
            if player.strip().casefold() not in words:
                raise FastTTRError(f"unknown player {quoted(player)}{suggestion(player, words)}")
            player = words[player.strip().casefold()]
        if isinstance(player, int | np.integer) and player == OTHER:
            return 1 - self.seat if self.players == 2 else OTHER
        return whole_number(player, "a player's seat", 0, (self.players or MAX_SEATS) - 1)

    def _seat_of(self, player: Any) -> int:
        owner = self._owner_of(player)
        if owner == OTHER:
            raise FastTTRError("this needs a seat or a name: which opponent is it?")
        return owner

    def _name_of(self, owner: int) -> str:
        if owner == OTHER:
            return "someone"
        if self._names:
            return self._names[owner]
        return "me" if owner == self.seat else f"seat {owner}"

    def _subject(self, owner: int, verb: str, third_person: str = "") -> str:
        """As in "you own" and "Ann owns"."""
        if owner == self.seat:
            return f"you {verb}"
        name = "an opponent" if owner == OTHER else self._name_of(owner)
        return f"{name} {third_person or verb + 's'}"

    # Routes and stations, and the rules for building them.

    @cached_property
    def _claims(self) -> list[tuple[int, int]]:
        """(route, owner) pairs."""
        return [(route.id, route.player) for route in self.routes]

    @cached_property
    def _built(self) -> list[tuple[int, int]]:
        """A (city's id, owner) pair for each station."""
        return [(self.board.city_id(station.city), station.player) for station in self.stations]

    @property
    def _builders(self) -> list[int]:
        """The owner of each route and station that is built."""
        return [route.player for route in self.routes] + [each.player for each in self.stations]

    @cached_property
    def _owners(self) -> Ints:
        return _owner_array(len(self.board.routes), self._claims)

    @cached_property
    def _station_owners(self) -> Ints:
        return _owner_array(len(self.board.cities), self._built)

    @cached_property
    def _laid(self) -> list[int]:
        """By owner, the trains that its routes took."""
        laid, routes = [0] * (OTHER + 1), self.board.routes
        for route, owner in (*self._claims, *self._second_claims):
            laid[owner] += routes[route].trains
        return laid

    def _with_claim(self, route_id: int, owner: int) -> View:
        """It carries the sums above along, so that reading many routes does not redo them."""
        owners, laid = self._owners.copy(), self._laid.copy()
        owners[route_id] = owner
        laid[owner] += self.board.routes[route_id].trains
        routes = (*self.routes, OwnedRoute._of(self.board, route_id, owner))
        after = object.__new__(View)
        vars(after).update(vars(self), routes=routes, _owners=frozen(owners), _laid=laid)
        for outdated in ("_claims", "_seat_count", "_words", "_likely_table"):
            vars(after).pop(outdated, None)
        return after

    def _trains_left(self, seat: int) -> int:
        unlisted = self.unlisted_trains if seat == self.seat else 0
        return self.board.rules.trains - self._laid[seat] - unlisted

    @property
    def _known_trains(self) -> list[int | None]:
        """By seat. A route of "someone" leaves every opponent's in doubt."""
        if self.trains and None not in self.trains and self.players:
            return list(self.trains)
        is_doubtful = self._laid[OTHER] or self.their_trains is not None
        doubted = self._opponents if is_doubtful else ()
        return [None if s in doubted else self._trains_left(s) for s in range(self._seat_count)]

    @property
    def _has_all_routes(self) -> bool:
        """Whether the listed routes explain every seat's trains."""
        whole = self.board.rules.trains
        return all(left == whole - self._laid[s] for s, left in enumerate(self._known_trains))

    def _why_closed(self, route_id: int, owner: int) -> str | None:
        """Why a player may not claim a route, whatever their trains and cards."""
        route, rules = self.board.routes[route_id], self.board.rules
        if (holder := int(self._owners[route_id])) != FREE:
            return f"{self._subject(holder, 'already own')} {route}"
        # With an unknown number of players, a twin closes only if it does so at every table.
        are_few = has_few_players(self.players or rules.max_players, rules.double_routes_from)
        routes = self.board._compiled.graph.routes
        twin = blocking_twin(routes, self._owners, route_id, owner, are_few)
        if twin == NO_TWIN:
            return None
        owns = self._subject(int(self._owners[twin]), "own")
        if are_few:
            where = f"with {self.players} players" if self.players else "on this board"
            return f"{route} is closed: {owns} its twin, and {where} only one may be claimed"
        return f"{owns} the twin of {route}, and nobody may own both"

    def _why_not_claim(self, route_id: int, owner: int) -> str | None:
        """Why a player may not claim a route, whatever their cards."""
        route = self.board.routes[route_id]
        if reason := self._why_closed(route_id, owner):
            return reason
        if owner != OTHER and route.trains > self._trains_left(owner):
            left = counted(self._trains_left(owner), "train")
            return f"{self._subject(owner, 'have', 'has')} {left} left, too few for {route}"
        if owner != self.seat and self.players:
            theirs = sum(self._laid) - self._laid[self.seat]
            if theirs + route.trains > (self.players - 1) * self.board.rules.trains:
                return f"your opponents have too few trains left for {route}"
        return None

    def _stations_left(self, owner: int) -> int:
        return self.board.rules.stations - sum(built.player == owner for built in self.stations)

    def _station_price(self, owner: int) -> int:
        """Of a player's next station: the first takes one card, the second two, and so on."""
        return 1 + self.board.rules.stations - self._stations_left(owner)

    def _why_not_build(self, city_id: int, owner: int) -> str | None:
        """Why a player may not build a station, whatever their cards."""
        if not self.board.rules.stations:
            return "this board has no stations"
        if (holder := int(self._station_owners[city_id])) != FREE:
            has = self._subject(holder, "already have", "already has")
            return f"{has} a station at {self.board.cities[city_id]}"
        if owner != OTHER and not self._stations_left(owner):
            return f"{self._subject(owner, 'have', 'has')} no stations left"
        return None

    # Train cards.

    @property
    def _named_row(self) -> list[str]:
        return [card for card in self.face_up or () if card is not None]

    def _seen_of(self, seat: int) -> Ints:
        """The cards that a seat is known by all to hold, counted by kind."""
        return hand_of(dict(enumerate(self.seen_cards or ())).get(seat) or {})

    # Tickets.

    @property
    def _held(self) -> list[tuple[int, SeenTicket]]:
        """A (seat, ticket) pair for each ticket that is known to be in a hand."""
        return [*((self.seat, seen) for seen in self.tickets or ()), *self.their_tickets]

    def _tickets_of(self, seat: int) -> list[SeenTicket]:
        return [seen for holder, seen in self._held if holder == seat]

    @cached_property
    def _unseen(self) -> list[int]:
        """The tickets that may be in the pile or in an opponent's hand, in order of id."""
        held = (seen for _, seen in self._held)
        known = {seen.id for seen in (*held, *(self.offer or ()), *self.returned, *self.removed)}
        return [i for i in range(len(self.board.tickets)) if i not in known]

    @property
    def _in_pile(self) -> list[int]:
        """The tickets that may be in a pile: the unseen ones, and then those returned."""
        return [*self._unseen, *(seen.id for seen in self.returned)]

    def _with_own_tickets_in_deck(self) -> View:
        """The same on a board whose deck has gained those of my tickets and offer that it lacks."""
        deck = list(self.board.tickets)

        def in_deck(seen: SeenTicket) -> SeenTicket:
            if seen.id is not None:
                return seen
            deck.append(seen.ticket)
            return replace(seen, id=len(deck) - 1)

        tickets, offer = tuple(map(in_deck, self.tickets)), tuple(map(in_deck, self.offer))
        if len(deck) == len(self.board.tickets):
            return self
        return replace(self, board=self.board.replace(tickets=deck), tickets=tickets, offer=offer)

    # The maps' rules.

    def _with(self, **changes: Any) -> View:
        return replace(self, **changes)

    _record_of = staticmethod(as_record)

    @cached_property
    def _holdings(self) -> Ints:
        """All the rules' counts, as far as they are said."""
        holdings = blank_holdings(self.board, self.players or MAX_SEATS)
        held = as_record(holdings)
        for count in counts_on(self.board):
            value = getattr(self, count.name, None)
            for seat, item in enumerate((value or ()) if count.by_seat else [value]):
                if item is not None:
                    place = np.asarray(held)[count.name]
                    place[seat if count.by_seat else ...] = count.numbers(self.board, item)
        return frozen(holdings)

    @property
    def _held_counts(self) -> Record:
        return as_record(self._holdings)

    def _knows(self, count: Count) -> bool:
        """Whether it says all of a count that a game would show this seat."""
        numbers = count.part(self.board, self._held_counts, self._seat_count)
        return bool(
            (numbers[self.seat] if count.seen_by == "owner" else numbers).min(initial=0) >= 0
        )

    def _with_holdings(self, holdings: Ints, rule: MapRule) -> View:
        """With one rule's counts taken from there."""
        changes = shown_counts(self.board, rule.counts, holdings, self.players or MAX_SEATS)
        return replace(self, **changes)._with_own_routes()

    def _with_own_routes(self) -> View:
        """A route that this seat holds together with others is listed as its own."""
        owners = owners_for(self.board, self._owners, self._holdings, self.seat)
        if np.array_equal(owners, self._owners):
            return self
        routes = (replace(route, player=int(owners[route.id])) for route in self.routes)
        return replace(self, routes=tuple(routes))

    @cached_property
    def _second_claims(self) -> list[tuple[int, int]]:
        """(route, seat) for each holder of a route that `routes` gives to another."""
        if not any(rule.hook("show_routes") for rule in self.board._map_rules):
            return []
        nobody = np.full(len(self.board.routes), FREE, np.int8)
        shown = [owners_for(self.board, nobody, self._holdings, seat) for seat in range(MAX_SEATS)]
        pairs = ((int(i), seat) for seat, own in enumerate(shown) for i in np.flatnonzero(own >= 0))
        return [(route, seat) for route, seat in pairs if self._owners[route] != seat]

    @cached_property
    def _terms(self) -> Record:
        return as_record(terms_of(self.board, self.players or self.board.rules.max_players), TERMS)

    @cached_property
    def _likely_table(self) -> Record:
        """For the rules' hooks, with a guess for each count that is not said. Do not change it."""
        table, told = self._bare_table(self._holdings), self._holdings
        run_hooks(self.board, "guess", self._terms, table, np.zeros(1, np.uint64))
        holdings_of(table)[told != UNKNOWN] = told[told != UNKNOWN]
        return table

    def _bare_table(self, holdings: Ints) -> Record:
        table = new_table(self.board, holdings)
        table.player, owners = self._acting, self._owners[:ROUTE_SLOTS]
        table.owners[: len(owners)] = owners
        table.trains[:] = [self._trains_left(seat) for seat in range(MAX_SEATS)]
        table.ticket_counts[self.seat] = len(self.tickets or ())
        return table

    def _allows(self, own: RuleAction) -> bool:
        """Whether its rule lets the current player make a purchase, whatever their cards."""
        is_legal = own.rule.hook("is_legal")
        return not is_legal or bool(is_legal(self._terms, self._likely_table, own.choice))

    def _barred(self, seat: int) -> list[int]:
        """The routes that a map's rule does not let a seat claim yet."""
        if not bars_routes(self.board):
            return []
        barred = np.zeros(ROUTE_SLOTS, np.int8)
        run_hooks(self.board, "bar_routes", self._terms, self._likely_table, seat, barred)
        return np.flatnonzero(barred).tolist()

    def _needs_for(self, route_id: int, seat: int) -> str:
        """What a barred route still needs. It is empty for any other."""
        needs = (
            a for rule in self.board._map_rules for a in rule.lacks(self, route_id, seat, False)
        )
        return " and ".join(action.label for action in needs)

    def _set_size(self, seat: int) -> int:
        """The cards that stand for one when a seat pays. 0 is the board's own number."""
        if seat == OTHER or not any(rule.hook("set_size") for rule in self.board._map_rules):
            return 0
        sizes = run_hooks(self.board, "set_size", self._terms, self._likely_table, seat)
        return min(filter(None, sizes), default=0)

    def _seat_counts(self) -> dict[str, list[str]]:
        """A column of text for each count by seat that is worth showing."""
        columns = {}
        for count in counts_on(self.board):
            if count.heading and count.by_seat and (items := getattr(self, count.name)):
                cells = ["?" if item is None else count.text(item) for item in items]
                heading = count.heading if count.slots else f">{count.heading}"
                columns[heading] = (cells + [""] * MAX_SEATS)[: self._seat_count]
        return columns

    def _table_counts(self) -> list[str]:
        """A line for each of the others."""
        counts = (each for each in counts_on(self.board) if each.heading and not each.by_seat)
        items = ((count, getattr(self, count.name)) for count in counts)
        return [f"{count.heading}: {count.text(item)}." for count, item in items if item]


def shown_counts(
    board: Board, counts: Iterable[Count], holdings: Ints, players: int
) -> dict[str, Any]:
    """As the fields of a view."""
    shown = {}
    for count in (each for each in counts if each.name in SEEN_COUNTS):
        numbers = count.part(board, as_record(holdings), players)
        if count.by_seat:
            shown[count.name] = tuple(count.item(board, row) for row in numbers)
        else:
            shown[count.name] = count.item(board, numbers)
    return shown


@runtime_checkable
class HasView(Protocol):
    """An `Advisor`, which lies in a higher layer."""

    def view(self) -> View: ...


KEYS = tuple(f.name for f in fields(View) if f.name[0] != "_" and f.name != "their_tickets")
"""Of the JSON form, beside "format"."""


def is_opening_in(phase: str, offer: Sized) -> bool:
    """Whether a seat with this offer has its opening choice still to come."""
    return phase == "opening mix" or (phase == "opening" and len(offer) > 0)


def _as_given(tickets: Iterable[SeenTicket] | None) -> list[int | Ticket] | None:
    if tickets is None:
        return None
    return [seen.ticket if seen.id is None else seen.id for seen in tickets]


def _padded(numbers: Iterable[int | None], size: int) -> list[int]:
    known = [NOT_KNOWN if number is None else number for number in numbers]
    return known + [NOT_KNOWN] * (size - len(known))


def _owner_array(size: int, pairs: Iterable[tuple[int, int]]) -> Ints:
    owners = np.full(size, FREE, np.int8)
    for item, owner in pairs:
        owners[item] = owner
    return frozen(owners)
