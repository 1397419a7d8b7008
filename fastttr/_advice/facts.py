"""What a seat can work out from its own view: its plan, its score and the time that is left."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastttr._advice.guesses import likely_tickets
from fastttr._advice.plan import Plan, plan_hand
from fastttr._advice.prospects import Prospects, named
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted, listed
from fastttr._board.cards import hand_of, named_cards, pack_of
from fastttr._board.constants import CARD_KINDS, OTHER
from fastttr._game.assumptions import TURN_CARDS, usual_cards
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
_SOON = 5
"""Turns. The earliest end goes unsaid if it is further off, as it then takes too much luck."""


class Standing(NamedTuple):
    """The seat's score if the game ended now."""

    record: Any
    """A SCORE."""
    completed: dict[int, int]
    """The points of each ticket that is."""


class Facts:
    """The view may have gaps, as an advisor's does. No fact is made up to fill them."""

    def __init__(self, view: View, is_last_turn: bool) -> None:
        self.view = view = view._with_own_tickets_in_deck()
        self.board, self.seat, self.is_last_turn = view.board, view.seat, is_last_turn
        self.now = Prospects.of(view, view.seat)
        self.held: list[int] = [seen.id for seen in view.tickets]
        self.hand = None if view.cards is None else hand_of(view.cards)
        self.knows_owners = OTHER not in view._builders
        self._prices = prices_of(self.board, view._set_size(view.seat))
        self._pack = pack_of(self.board.rules)

    def keeping(self, places: Sequence[int]) -> Facts:
        """The same, once these tickets of the open draw are kept."""
        tickets = (*self.view.tickets, *(self.view.offer[place] for place in places))
        return Facts(replace(self.view, tickets=tickets, offer=()), self.is_last_turn)

    # The advisor's plan.

    @cached_property
    def plan(self) -> Plan:
        return plan_hand(Reach(self.view))

    @cached_property
    def routes(self) -> list[int]:
        """Those that the plan has still to claim."""
        return sorted(item.id for item in self.plan.routes)

    @cached_property
    def with_stations(self) -> Prospects:
        """As if the plan's stations were built."""
        prospects = self.now
        for station in self.plan.stations:
            prospects = prospects.with_station(station.city)
        return prospects

    @cached_property
    def undone(self) -> list[int]:
        """The tickets that the plan has still to complete."""
        built = self.with_stations
        for route in self.routes:
            built = built.with_claim(route, self.seat)
        return [ticket for ticket in self.held if self.now.cars[ticket] and not built.cars[ticket]]

    def twins(self, route: int) -> list[int]:
        """It, and the open routes that join the same cities with as many cars."""
        routes, one = self.board.routes, self.board.routes[route]
        parallel = self.board.route_ids(one.city_a, one.city_b)
        others = (i for i in parallel if i != route and i in self.now.open_routes)
        return [route, *(i for i in others if routes[i].trains == one.trains)]

    @property
    def plan_words(self) -> str:
        if len(self.undone) == 1:
            return f"your plan for {named(self.board, self.undone)}"
        return "your plan"

    @property
    def stations_words(self) -> str:
        cities = [str(station.city) for station in self.plan.stations]
        return f"{'stations' if cities[1:] else 'a station'} at {listed(cities)}" if cities else ""

    @property
    def effort_words(self) -> str:
        """As in "18 cars, a station at Essen and about 16 turns". Empty if the plan is built."""
        cars = counted(self.plan.cars, "car") if self.routes else ""
        turns = f"about {counted(self.turns_needed, 'turn')}" if self.turns_needed else ""
        parts = list(filter(None, [cars, self.stations_words, turns]))
        return listed(parts) if parts else ""

    # The opponents.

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

    def lack_words(self, hand: Ints, when: str = "") -> str:
        """As in "your plan then lacks 3 cards". A station's cards are not among them."""
        lack = self.lack(self.routes, hand)
        cards = counted(lack, "card") if lack else "no card"
        what = " for its routes" if self.plan.stations else ""
        return f"{self.plan_words} {when}lacks {cards}{what}"

    # Points.

    def points(self, route: int) -> int:
        return points_of(self.board.routes[route], self.board.rules)

    def standing(self, prospects: Prospects) -> Standing | None:
        """Without route points, and against no tickets. None where scoring would take long."""
        tickets = [self.board.tickets[ticket] for ticket in self.held]
        scoring = scoring_for(self.board, tickets, np.zeros(len(self.board.routes), np.int64))
        holders, records = (
            np.full(len(tickets), self.seat, np.int8),
            np.zeros(self.view.players, SCORE),
        )
        owners, stations = prospects.view._owners, prospects.view._station_owners
        table = owners.astype(np.int8), holders, stations.astype(np.int8)
        taken = self.view._holdings.copy()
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

    @property
    def turns_needed(self) -> int | None:
        """Roughly, to draw the cards for the plan and build it."""
        if self.plan.missing_cards is None:
            return None
        builds = len(self.routes) + len(self.plan.stations)
        return math.ceil(turns_for(builds, self.plan.missing_cards))

    @cached_property
    def fewest_turns_left(self) -> int | None:
        """With this one, if an opponent lays trains as fast as a lucky hand allows."""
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
        held = self.view._told(self.view.card_counts).get(seat, usual_cards(self.view)[seat])
        return claims + math.ceil(max(0, cars - free_cars - held) / TURN_CARDS)

    def time_text(self) -> str:
        """The turns that are left against those that are needed. Empty if neither is of note."""
        if self.is_last_turn:
            return "This is your last turn."
        clauses, left = [], self.fewest_turns_left
        if self.effort_words:
            clauses.append(f"{self.plan_words} takes {self.effort_words}")
        if left is not None and left <= _SOON:
            clauses.append(f"an opponent could leave you as few as {left} turns, with this one")
        return f"{capital('; '.join(clauses))}." if clauses else ""

    @property
    def is_short_of_time(self) -> bool:
        needed, left = self.turns_needed, self.fewest_turns_left
        return self.is_last_turn or bool(needed and left and left <= min(needed, _SOON))

    def trouble_text(self, tickets: Sequence[int]) -> str:
        """Those of them that the plan does not complete."""
        left_out = [t for t in tickets if self.now.cars[t] and t not in self.undone]
        possible = self.now.within_reach(left_out)
        sentences = [f"{self.ticket_text(t)}." for t in left_out if t not in possible]
        if possible:
            sentences.append(f"Your plan leaves out {named(self.board, possible)}.")
        return " ".join(sentences)

    def ticket_text(self, ticket: int) -> str:
        """For one that routes alone cannot complete."""
        card = self.board.tickets[ticket]
        if (need := self.now.need(ticket)) is None:
            shared = Reach(self.view).beside_owners(ticket)
            return f"{card} needs {shared.text(self.board)}" if shared else f"{card} is cut off"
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
