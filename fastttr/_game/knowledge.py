"""What one seat knows. It is immutable, so a failed move changes nothing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE, MAX_SEATS, OTHER
from fastttr._board.names import suggestion
from fastttr._board.pieces import Ticket
from fastttr._queries.inputs import closes_twins
from fastttr._rules.scores import Standings
from fastttr._rules.standings import score_seats

Player = int | str | None
"""A seat, OTHER, a player's name, or None for the advisor's own player."""


class Card(NamedTuple):
    """A ticket in someone's hand or on offer."""

    ticket: Ticket
    id: int | None
    """None if it is not from the board's deck."""


@dataclass(frozen=True)
class Knowledge:
    board: Board
    players: int | None
    seat: int
    names: tuple[str, ...]
    claims: tuple[tuple[int, int], ...] = ()
    """(route, owner) pairs."""
    held: tuple[tuple[Card, int], ...] = ()
    """(card, seat) pairs, in the order kept."""
    stations: tuple[tuple[int, int], ...] = ()
    """(city, owner) pairs."""
    cards: tuple[int, ...] | None = None
    pile: tuple[int, ...] = ()
    """The undealt tickets, top last. Long ones lie among them, and only the opening takes them."""
    returned: frozenset[int] = frozenset()
    """Tickets that I have seen and put under the pile."""
    offer: tuple[Card, ...] = ()
    must_keep: int = 0
    is_opening: bool = True

    @cached_property
    def owners(self) -> Ints:
        return _owner_array(len(self.board.routes), self.claims)

    @cached_property
    def station_owners(self) -> Ints:
        return _owner_array(len(self.board.cities), self.stations)

    @property
    def close_twins(self) -> bool:
        return closes_twins(self.board, self.players)

    @property
    def seats(self) -> int:
        """The number of players or, if that is unknown, of the seats seen so far."""
        seen = (owner for _, owner in (*self.claims, *self.held, *self.stations) if owner != OTHER)
        return self.players or max((self.seat, *seen)) + 1

    def hand(self, seat: int) -> list[Card]:
        return [card for card, holder in self.held if holder == seat]

    def laid(self, owner: int) -> int:
        return sum(self.board.routes[route].length for route, who in self.claims if who == owner)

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

    def standings(self) -> Standings:
        seats = range(self.seats)
        hands = [[card.ticket for card in self.hand(seat)] for seat in seats]
        names = [self.name_of(seat) for seat in seats]
        return score_seats(self.board, self.owners, hands, self.station_owners, names)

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


def _owner_array(size: int, pairs: tuple[tuple[int, int], ...]) -> Ints:
    owners = np.full(size, FREE, np.int8)
    for item, owner in pairs:
        owners[item] = owner
    return frozen(owners)
