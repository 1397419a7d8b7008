"""What a seat can work out from its own view: its needs, its score and the time that is left."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.guesses import likely_tickets
from fastttr._advice.prospects import Prospects, named
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.cards import hand_of, named_cards, pack_of
from fastttr._board.constants import CARD_KINDS, OTHER
from fastttr._queries.view import View
from fastttr._rules.cards import prices_of
from fastttr._rules.lacking import name_cards, new_sharing, share_hand
from fastttr._rules.paying import Price
from fastttr._rules.scoring import NOT_JOINED, QUICKLY, score_position, ticket_score
from fastttr._rules.worth import SCORE, points_of, scoring_for
from fastttr._runtime.compiler import kernel
from fastttr._solvers.network.effort import missing_together
from fastttr._values.pace import turns_for

_LIKELY, _GUESSES = 0.3, 3
"""A ticket counts as likely from this chance, if it is among an opponent's likeliest few."""
_TURN_CARDS = 2
_SOON = 5
"""Turns. An end that is further off goes unsaid, unless the tickets need longer."""


class Standing(NamedTuple):
    """The seat's score if the game ended now."""

    record: Any
    """A SCORE."""
    completed: dict[int, int]
    """The points of each ticket that is."""


class Facts:
    """The view may have gaps, as an advisor's does. Nothing is assumed in their place."""

    def __init__(self, view: View, is_last_turn: bool) -> None:
        self.view = view = view._with_own_tickets_in_deck()
        self.board, self.seat, self.is_last_turn = view.board, view.seat, is_last_turn
        self.now = Prospects.of(view, view.seat)
        self.held: list[int] = [seen.id for seen in view.tickets]
        self.hand = None if view.cards is None else hand_of(view.cards)
        self.knows_owners = OTHER not in view._builders
        self._prices, self._pack = prices_of(self.board), pack_of(self.board.rules)

    # Tickets.

    @cached_property
    def undone(self) -> list[int]:
        """Those that need more cars, and no new station."""
        return [ticket for ticket in self.now.within_reach(self.held) if self.now.cars[ticket]]

    @cached_property
    def stranded(self) -> list[int]:
        """Those that only a new station can complete."""
        beyond = (ticket for ticket in self.held if self.now.cars[ticket] > self.now.trains)
        return [ticket for ticket in beyond if not self.now.obstacle(ticket)]

    @cached_property
    def routes(self) -> list[int]:
        """Of the shortest network for the undone tickets. Empty if that is not known."""
        return self.routes_for(self.now.within_reach(self.held)) or []

    def routes_for(self, tickets: Sequence[int]) -> list[int] | None:
        network = self.now.network(tickets)
        return None if network is None else [self._easiest_twin(i) for i in network.routes]

    def _easiest_twin(self, route: int) -> int:
        hand = self.hand
        if hand is None:
            return route
        return min(self.twins(route), key=lambda i: (self.lack([i], hand), i != route))

    def twins(self, route: int) -> list[int]:
        """It, and the open routes that join the same cities with as many cars."""
        routes, one = self.board.routes, self.board.routes[route]
        parallel = self.board.route_ids(one.city_a, one.city_b)
        others = (i for i in parallel if i != route and i in self.now.open_routes)
        return [route, *(i for i in others if routes[i].trains == one.trains)]

    def cars_of(self, routes: Sequence[int]) -> int:
        return sum(self.board.routes[route].trains for route in routes)

    @property
    def network_words(self) -> str:
        """What `routes` are, as in "the shortest way for Denver–El Paso (4)"."""
        if len(self.undone) == 1:
            return f"the shortest way for {named(self.board, self.undone)}"
        return "your shortest network"

    @cached_property
    def likely(self) -> list[tuple[int, int, float]]:
        """An opponent, a ticket, and the chance that they hold it. The likeliest come first."""
        if not self.knows_owners:
            return []
        known = [(seat, card.id, 1.0) for seat, card in self.view.their_tickets]
        try:
            guesses = likely_tickets(self.view, None, _GUESSES, None).guesses
        except FastTTRError:  # The counts leave no room for a guess.
            guesses = ()
        found = known + [(g.player, g.id, min(g.chance, 0.99)) for g in guesses]
        likely = (row for row in found if row[1] is not None and row[2] >= _LIKELY)
        return sorted(likely, key=lambda row: -row[2])

    # Cards.

    def lacking(self, routes: Sequence[int], hand: Ints) -> dict[str, int]:
        """The fewest further cards that would pay for them all, but for tunnels' extra ones."""
        cards = np.empty(CARD_KINDS, np.int64)
        _name_lacking(self._prices, np.array(routes, np.int64), hand, self._pack, cards)
        return named_cards(cards)

    def lack(self, routes: Sequence[int], hand: Ints) -> int:
        return int(missing_together(self._prices[list(routes)], hand))

    # Points.

    def points(self, route: int) -> int:
        return points_of(self.board.routes[route], self.board.rules)

    def standing(self, prospects: Prospects) -> Standing | None:
        """Without route points, and against no tickets. None where scoring would take long."""
        tickets = [self.board.tickets[ticket] for ticket in self.held]
        scoring = scoring_for(self.board, tickets, np.zeros(len(self.board.routes), np.int64))
        holders, records = (
            np.full(len(tickets), self.seat, np.int8),
            np.zeros(prospects.players, SCORE),
        )
        table = prospects.owners.astype(np.int8), holders, prospects.stations.astype(np.int8)
        taken = self.view._passenger_counts()
        is_exact, best, _ = score_position(scoring, *table, taken, records, QUICKLY)
        completed = {
            ticket: ticket_score(card.points, choice)
            for ticket, card, choice in zip(self.held, tickets, best.tolist(), strict=False)
            if choice != NOT_JOINED
        }
        return Standing(records[self.seat], completed) if is_exact else None

    @cached_property
    def standing_now(self) -> Standing | None:
        return self.standing(self.now)

    # Time.

    def turns_needed(self, routes: Sequence[int]) -> int | None:
        """Roughly, to draw the cards for them and claim them."""
        if self.hand is None:
            return None
        return math.ceil(turns_for(len(routes), self.lack(routes, self.hand)))

    @cached_property
    def fewest_turns_left(self) -> int | None:
        """With this one, if an opponent lays trains as fast as any cards could allow."""
        if self.now.trains <= self.board.rules.last_round_trains:
            return None  # The seat is ending the game itself.
        turns = (self._fewest_turns_to_end(seat) for seat in self.view._opponents)
        return min((1 + count for count in turns if count is not None), default=None)

    def _fewest_turns_to_end(self, seat: int) -> int | None:
        if not self.knows_owners or self.view._known_trains[seat] is None:
            return None
        theirs = Prospects.of(self.view, seat)
        routes = [self.board.routes[route] for route in theirs.open_routes]
        cars = max(1, theirs.trains - self.board.rules.last_round_trains)
        laid = np.cumsum(sorted((route.trains for route in routes), reverse=True))
        claims = int(np.searchsorted(laid, cars)) + 1
        if claims > len(routes):
            return None
        free_cars = sum(sorted((route.mountains for route in routes), reverse=True))
        held = self.view._told(self.view.card_counts).get(seat, cars)
        return claims + math.ceil(max(0, cars - free_cars - held) / _TURN_CARDS)

    def time_text(self) -> str:
        """The turns that are left against those that are needed. Empty if neither is of note."""
        if self.is_last_turn:
            return "This is your last turn."
        needed, left = self.turns_needed(self.routes), self.fewest_turns_left
        few = f"an opponent could leave you as few as {left} turns, with this one"
        if not self.routes or needed is None:
            return f"{capital(few)}." if left is not None and left <= _SOON else ""
        cars, trains = self.cars_of(self.routes), self.now.trains
        are_all = len(self.now.within_reach(self.held)) == len(self.held)
        which = "" if are_all or len(self.undone) == 1 else " for the tickets in reach"
        network = self.network_words + which
        takes = f"{capital(network)} takes {counted(cars, 'car')}"
        if cars > trains:
            return f"{takes}, and you have {counted(trains, 'train')}."
        takes += f" and about {counted(needed, 'turn')}"
        return (
            f"{takes}; {few}." if left is not None and left <= max(_SOON, needed) else f"{takes}."
        )

    @property
    def is_short_of_time(self) -> bool:
        needed, left = self.turns_needed(self.routes), self.fewest_turns_left
        return self.is_last_turn or bool(needed and left and left <= min(needed, _SOON))

    def trouble_text(self) -> str:
        """The tickets that routes alone cannot complete."""
        beyond = [ticket for ticket in self.held if self.now.cars[ticket] > self.now.trains]
        return " ".join(f"{self.ticket_text(ticket)}." for ticket in beyond)

    def ticket_text(self, ticket: int) -> str:
        """For one that routes alone cannot complete."""
        card = self.board.tickets[ticket]
        if (need := self.now.need(ticket)) is None:
            return f"{card} is cut off"
        if need.cars > self.now.trains:
            return f"{card} needs {counted(need.cars, 'car')}, more than you have"
        return f"{card} needs {need}"


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


@kernel
def _name_lacking(
    prices: Sequence[Price], routes: Ints, hand: Ints, pack: Ints, cards: Ints
) -> None:
    sharing = new_sharing()
    name_cards(sharing, pack, share_hand(prices, routes, hand, sharing), cards)
