"""What one seat may see, as people read it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table
from fastttr._board.board import Board
from fastttr._board.constants import FREE, PASSENGER_COLORS
from fastttr._board.names import City
from fastttr._board.pieces import Choice, Ticket
from fastttr._game.layout import (
    NO_CARD,
    NO_PASSENGER,
    NOT_LAST_ROUND,
    OUT,
    PASSENGER,
    PAYING,
    PHASE_NAMES,
    TICKET_SLOTS,
    TUNNEL,
    VIEW,
    SecretRecord,
    TableRecord,
)
from fastttr._game.setup import waiting_slots
from fastttr._rules.cards import CARD_NAMES, cards_text, named_cards, payment_cards
from fastttr._rules.passengers import named_passengers, passengers_text
from fastttr._runtime.records import record_of


@dataclass(frozen=True)
class OwnedRoute(Result):
    """A route in a `View`, with the seat that owns it.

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

    id: int
    city_a: City
    city_b: City
    points: int
    choices: tuple[Choice, ...] = field(kw_only=True, repr=False)
    """As `Ticket.choices`, if there are several. The other fields then give the lowest."""

    def __str__(self) -> str:
        return str(Ticket.one_of(self.choices or [(self.city_a, self.city_b, self.points)]))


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

    depth: int
    """How many tickets lie above it in its pile."""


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
    """A route that has its owner, who is still paying for it or picking a passenger.

    Examples
    --------
    >>> route = ("Lieksa", "Murmansk")
    >>> claiming = {"route": route, "laid": {"red": 2}}
    >>> position = {"players": 2, "routes": [route], "claiming": claiming}
    >>> print(ttr.Game.from_observation(ttr.load_board("nordic"), position).view().claiming)
    Seat 0 is paying for Lieksa–Murmansk, and has laid 2 red.
    """

    route: OwnedRoute
    laid: dict[str, int]
    """In the phase "paying", the cards laid so far. They count among the discards."""
    city: City | None
    """In the phase "passenger", the end of the route where one is to be picked."""

    def __str__(self) -> str:
        who = f"Seat {self.route.player}"
        if self.city is None:
            return f"{who} is paying for {self.route}, and has laid {cards_text(self.laid)}."
        return f"{who} has claimed {self.route}, and picks a passenger in {self.city}."


@dataclass(frozen=True)
class Waiting(Result):
    """The passengers who are still in a city or a country, counted by colour.

    Examples
    --------
    >>> position = {"players": 2, "waiting": {"Augsburg": ["red"]}}
    >>> ttr.Game.from_observation(ttr.load_board("germany"), position).view().waiting[0]
    Waiting(place='Augsburg', passengers={'red': 1})
    """

    place: City
    passengers: dict[str, int]

    def __str__(self) -> str:
        return f"{self.place} ({passengers_text(self.passengers)})"


@dataclass(frozen=True)
class View(Result):
    """All that one seat may see of a game, and nothing else.

    It is a copy, so it stays the same as the game goes on. `Game.from_observation` takes it, or
    its `to_dict()`, and deals a game that looks the same to that seat.

    Examples
    --------
    >>> view = ttr.Game(ttr.load_board("usa"), players=2, seed=1).view(1)
    >>> view.seat, view.current_player, view.phase
    (1, 0, 'opening')
    >>> view.card_counts, sum(view.cards.values()), len(view.offer)
    ((4, 4), 4, 3)
    """

    players: int
    seat: int
    """The seat whose view this is."""
    current_player: int
    phase: str
    """As `Game.phase`."""
    turn: int
    """Turns finished, by all seats together."""
    turns_left: int | None
    """The turns left in the last round, counting the present one. None before that round."""
    passes: int
    """How many turns in a row have been passes."""
    idle_turns: int
    """How many turns in a row have been passes, or tunnels given up."""

    cards: dict[str, int]
    tickets: tuple[SeenTicket, ...]
    offer: tuple[SeenTicket, ...]
    """The tickets that this seat is choosing from."""
    returned: tuple[ReturnedTicket, ...]
    """The tickets that this seat put under the pile, and that are still there."""
    removed: tuple[SeenTicket, ...]
    """The tickets that this seat put out of the game."""

    routes: tuple[OwnedRoute, ...]
    stations: tuple[OwnedStation, ...]
    face_up: tuple[str, ...]
    """Five cards, or fewer if they have been taken with none left to replace them."""
    discards: dict[str, int]
    deck_size: int
    """The train cards left to draw blind, before the discards are shuffled."""
    pile_size: int
    """The tickets left to draw. Where there are two piles, this is the short one."""
    pile_dealt: int
    """Tickets taken off the pile so far."""
    tunnel: Tunnel | None
    turned: tuple[str, ...]
    """The cards turned for the latest tunnel."""

    # These have an item for each seat.
    trains: tuple[int, ...]
    route_points: tuple[int, ...]
    card_counts: tuple[int, ...]
    seen_cards: tuple[dict[str, int], ...]
    """The cards that everybody knows a seat to hold."""
    ticket_counts: tuple[int, ...]
    opening_kept: tuple[int, ...]
    """How many tickets a seat kept in the opening."""
    offer_sizes: tuple[int, ...]
    """How many tickets a seat is choosing from."""

    # These are None where they do not apply.
    long_pile_size: int | None
    """With the rule `mixed_tickets`, the long tickets left to draw."""
    long_pile_dealt: int | None
    long_counts: tuple[int, ...] | None
    """By seat, how many of its tickets are long."""
    long_offered: tuple[int, ...] | None
    """By seat, how many of the tickets that it is choosing from are long."""
    passengers: tuple[dict[str, int], ...] | None
    """By seat, the passengers taken."""
    waiting: tuple[Waiting, ...] | None
    claiming: Claiming | None

    def __str__(self) -> str:
        lines = [f"Seat {self.seat}'s view. {self._progress()}", self._seats()]
        lines.append(f"Face up: {', '.join(self.face_up) or 'no cards'}.")
        lines.append(
            f"Deck: {self.deck_size}. Discards: {sum(self.discards.values())}. {self._piles()}"
        )
        lines.append(f"Your cards: {cards_text(self.cards)}.")
        listed: list[tuple[str, Any]] = [("Your tickets", self.tickets), ("On offer", self.offer)]
        for seat in range(self.players):
            listed.append((f"Seat {seat}'s routes", [r for r in self.routes if r.player == seat]))
            cities = [station.city for station in self.stations if station.player == seat]
            listed.append((f"Seat {seat}'s stations", cities))
        listed.append(("Waiting", self.waiting))
        lines += [f"{title}: {', '.join(map(str, items))}." for title, items in listed if items]
        lines += [str(unfinished) for unfinished in (self.tunnel, self.claiming) if unfinished]
        return "\n".join(lines)

    def _piles(self) -> str:
        if self.long_pile_size is None:
            return f"Ticket pile: {self.pile_size}."
        return f"Ticket piles: {self.pile_size} short, {self.long_pile_size} long."

    def _progress(self) -> str:
        if self.phase == "over":
            return f"The game is over after {counted(self.turn, 'turn')}."
        last = f" Last round: {counted(self.turns_left, 'turn')} left." if self.turns_left else ""
        return f"Seat {self.current_player} is to act (phase: {self.phase}).{last}"

    def _seats(self) -> str:
        columns: dict[str, Any] = {
            ">Seat": range(self.players),
            ">Trains": self.trains,
            ">Points": self.route_points,
            ">Cards": self.card_counts,
            ">Tickets": self.ticket_counts,
            ">Long": self.long_counts,
            "Passengers": self.passengers and list(map(passengers_text, self.passengers)),
            "Known cards": [cards_text(cards) if cards else "" for cards in self.seen_cards],
        }
        shown = {header: cells for header, cells in columns.items() if cells is not None}
        return text_table(list(shown), zip(*shown.values(), strict=True))


PER_SEAT = (
    *("trains", "route_points", "card_counts"),
    *("ticket_counts", "opening_kept", "offer_sizes"),
)
COUNTERS = ("turn", "passes", "idle_turns", "deck_size", "pile_size", "pile_dealt")
LONG_PER_SEAT = ("long_counts", "long_offered")
LONG_COUNTERS = ("long_pile_size", "long_pile_dealt")


def read_view(board: Board, players: int, words: Ints) -> View:
    """The View of a VIEW record."""
    view = record_of(words, VIEW)
    table, mine = view["table"], view["mine"]
    numbers: dict[str, Any] = {name: int(table[name]) for name in COUNTERS}
    numbers |= {name: tuple(table[name][:players].tolist()) for name in PER_SEAT}
    numbers |= dict.fromkeys((*LONG_COUNTERS, *LONG_PER_SEAT))
    if board.rules.mixed_tickets:
        numbers |= {name: int(table[name]) for name in LONG_COUNTERS}
        numbers |= {name: tuple(table[name][:players].tolist()) for name in LONG_PER_SEAT}
    return View(
        players=players,
        seat=int(mine["seat"]),
        current_player=int(table["player"]),
        phase=PHASE_NAMES[table["phase"]],
        turns_left=None if table["turns_left"] == NOT_LAST_ROUND else int(table["turns_left"]),
        cards=named_cards(mine["hand"]),
        routes=tuple(_route(board, i, seat) for i, seat in _owned(table["owners"])),
        stations=tuple(
            OwnedStation(board.cities[city], seat) for city, seat in _owned(table["station_owners"])
        ),
        face_up=tuple(CARD_NAMES[card] for card in table["face_up"] if card != NO_CARD),
        discards=named_cards(table["discards"]),
        tunnel=_tunnel(board, table) if table["phase"] == TUNNEL else None,
        turned=tuple(CARD_NAMES[card] for card in table["turned"] if card != NO_CARD),
        seen_cards=tuple(map(named_cards, table["seen_cards"][:players])),
        claiming=_claiming(board, table) if table["phase"] in (PAYING, PASSENGER) else None,
        passengers=_taken(table, players) if board.passengers else None,
        waiting=_waiting(board, table) if board.passengers else None,
        **_tickets(board, table, mine),
        **numbers,
    )


def _owned(owners: Ints) -> list[tuple[int, int]]:
    return [(i, seat) for i, seat in enumerate(owners.tolist()) if seat != FREE]


def _route(board: Board, route_id: int, seat: int) -> OwnedRoute:
    route = board.routes[route_id]
    return OwnedRoute(route_id, route.city_a, route.city_b, route.color, seat)


def _tunnel(board: Board, table: TableRecord) -> Tunnel:
    route, color, locomotives = table["tunnel"].tolist()
    laid = payment_cards(board.routes[route].length, color, locomotives)
    return Tunnel(_route(board, route, int(table["player"])), laid, int(table["tunnel_extra"]))


def _claiming(board: Board, table: TableRecord) -> Claiming:
    route, city = _route(board, int(table["claimed"]), int(table["player"])), None
    if table["phase"] == PASSENGER:
        city = route.city_b if table["claimed_end"] else route.city_a
    return Claiming(route, named_cards(table["laid"]), city)


def _taken(table: TableRecord, players: int) -> tuple[dict[str, int], ...]:
    return tuple(
        {color: count for color, count in zip(PASSENGER_COLORS, row, strict=True) if count}
        for row in table["passengers"][:players].tolist()
    )


def _waiting(board: Board, table: TableRecord) -> tuple[Waiting, ...]:
    found, everywhere = [], table["waiting"].tolist()
    for place, slots in waiting_slots(board).items():
        if colors := [color for color in everywhere[slots] if color != NO_PASSENGER]:
            found.append(Waiting(place, named_passengers(colors)))
    return tuple(found)


def _tickets(board: Board, table: TableRecord, mine: SecretRecord) -> dict[str, Any]:
    def face(kind: type[SeenTicket], i: int, *depth: int) -> SeenTicket:
        ticket = board.tickets[i]
        return kind(i, ticket.city_a, ticket.city_b, ticket.points, *depth, choices=ticket._choices)

    def depth(i: int, place: int) -> int:
        dealt = table["long_pile_dealt" if board.tickets[i].long else "pile_dealt"]
        return (place - int(dealt)) % TICKET_SLOTS

    seat, places = mine["seat"], list(enumerate(mine["ticket_places"].tolist()))
    under = sorted((depth(i, place), i) for i, place in places if place >= 0)
    ids = {
        "tickets": mine["tickets"][: table["ticket_counts"][seat]].tolist(),
        "offer": mine["offer"][: table["offer_sizes"][seat]].tolist(),
        "removed": [i for i, place in places if place == OUT],
    }
    return {name: tuple(face(SeenTicket, i) for i in some) for name, some in ids.items()} | {
        "returned": tuple(face(ReturnedTicket, i, above) for above, i in under)
    }
