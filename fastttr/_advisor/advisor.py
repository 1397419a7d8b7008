"""The advisor's public face. The work is done by the plain functions of the other modules."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._advisor import claims, deck, hand, offers, storage
from fastttr._advisor.outlook import Outlook
from fastttr._advisor.plan import Plan, fitted, plan_hand, whole_hand
from fastttr._advisor.routes import RouteState, list_routes
from fastttr._advisor.seating import Counts
from fastttr._advisor.status import (
    Group,
    LostCity,
    Rescue,
    TicketStatus,
    groups,
    out_of_reach,
    rescues,
    ticket_status,
)
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing
from fastttr._base.values import checked_seconds, whole_number
from fastttr._board.board import Board
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._game.knowledge import Knowledge, Player, with_cards
from fastttr._rules.cards import named_cards
from fastttr._rules.scores import Score, Standings

if TYPE_CHECKING:
    from fastttr._advisor.guesses import LikelyTickets
    from fastttr._game.game import Game
    from fastttr._rendering.picture import Picture
    from fastttr._simulation.hint import Hint
    from fastttr._solvers.play.result import BestPlay

_MAX_TURNS = 1_000_000


class Advisor:
    """One player's companion for a game at the table.

    A `player` is a seat, one of `names`, OTHER for some opponent, or None for me. A call that
    fails changes nothing.

    Args:
        players: the number at the table, which sets the double-route rule. None closes no twins.
        names: one for each seat.
        seat: my seat.
        seed: shuffles the deck that `draw` deals from.
    """

    def __init__(
        self,
        board: Board,
        players: int | None = None,
        *,
        names: Sequence[str] | None = None,
        seat: int = 0,
        seed: int = 0,
    ) -> None:
        self._table = storage.new_table(board, players, names, seat, seed)
        self._past: list[tuple[Knowledge, str]] = []

    @classmethod
    def from_game(cls, game: Game, seat: int | None = None) -> Advisor:
        """An advisor that knows only what a seat may see: by default, the current player."""
        from fastttr._advisor.position import table_from_game

        return cls._of(table_from_game(game, seat))

    @property
    def board(self) -> Board:
        return self._table.board

    @property
    def players(self) -> int | None:
        return self._table.players

    @property
    def seat(self) -> int:
        return self._table.seat

    @property
    def names(self) -> tuple[str, ...]:
        return self._table.names

    @property
    def owners(self) -> NDArray[np.int8]:
        """The position, as the queries take it."""
        return self._table.owners.copy()

    @property
    def cards(self) -> dict[str, int] | None:
        """My train cards, if the advisor knows them."""
        return None if self._table.cards is None else named_cards(self._table.cards)

    @property
    def is_opening(self) -> bool:
        """Whether a draw now is the opening deal: true until I have tickets or a route."""
        return self._table.is_opening

    @property
    def pending(self) -> offers.Offer | None:
        """The open draw, with advice for the position as it is now."""
        return offers.advise_offer(self._outlook()) if self._table.offer else None

    def name_of(self, player: Player) -> str:
        return self._table.name_of(self._table.owner_of(player))

    def trains(self, player: Player = None) -> int:
        """The trains that a player has left."""
        return self._table.trains(self._table.seat_of(player))

    # Moves

    def claim(
        self,
        city_a: City,
        city_b: City,
        color: str | None = None,
        *,
        player: Player = None,
        pay: Mapping[str, int] | None = None,
    ) -> claims.Claim:
        """Claim the route between two cities. Open parallel routes that differ need a colour.

        If my cards are known they are spent: `pay`, or else the fewest locomotives.
        """
        owner = self._table.owner_of(player)
        route = claims.route_to_claim(self._table, city_a, city_b, color, owner)
        return self.claim_route(route, player=owner, pay=pay)

    def claim_route(
        self, route_id: int, *, player: Player = None, pay: Mapping[str, int] | None = None
    ) -> claims.Claim:
        """`claim`, by a route's id."""
        route_id = whole_number(route_id, "a route's id", 0, len(self.board.routes) - 1)
        owner = self._table.owner_of(player)
        table, claim = claims.claim(self._table, route_id, owner, pay)
        if owner == self.seat and not table.offer:
            table = replace(table, is_opening=False)
        self._move(table, f"the claim of {self.board.routes[route_id]}")
        return claim

    def unclaim(
        self, city_a: City, city_b: City, color: str | None = None, *, player: Player = None
    ) -> Route:
        """Take back any earlier claim. Unlike `undo`, it does not give cards back.

        `player` is needed only to tell a double's owners apart.
        """
        owner = None if player is None else self._table.owner_of(player)
        route = claims.route_to_free(self._table, city_a, city_b, color, owner)
        rest = tuple(claim for claim in self._table.claims if claim[0] != route)
        self._move(replace(self._table, claims=rest), f"freeing {self.board.routes[route]}")
        return self.board.routes[route]

    def hold(
        self,
        city_a: City,
        city_b: City | None = None,
        points: int | None = None,
        *,
        player: Player = None,
    ) -> Ticket:
        """Add a ticket to a hand. One that is not in the deck needs its points."""
        given = city_a if city_b is None and points is None else (city_a, city_b, points)
        table = deck.with_ticket(self._table, given, self._table.seat_of(player))
        ticket = table.held[-1][0].ticket
        self._move(table, f"holding {ticket}")
        return ticket

    def drop(self, city_a: City, city_b: City | None = None, *, player: Player = None) -> None:
        """Take a ticket out of a hand, to correct a mistake."""
        seat = self._table.seat_of(player)
        card = deck.held_card(self._table, city_a, city_b, seat)
        between = self.board._between(card.ticket.city_a, card.ticket.city_b)
        self._move(deck.without_ticket(self._table, card, seat), f"dropping the ticket {between}")

    def build_station(self, city: City, *, player: Player = None) -> None:
        table = claims.with_station(self._table, city, self._table.owner_of(player))
        self._move(table, f"the station at {self.board.cities[self.board.city_id(city)]}")

    def remove_station(self, city: City) -> None:
        table = claims.without_station(self._table, city)
        self._move(table, f"removing the station at {self.board.cities[self.board.city_id(city)]}")

    def set_cards(self, cards: Mapping[str, int] | None) -> None:
        """Say which train cards I hold, as in {"red": 3, "locomotive": 1}. None forgets them."""
        self._move(with_cards(self._table, cards), "setting your cards")

    def draw(self) -> offers.Offer:
        """Open a draw from the seeded deck. `keep` ends it."""
        return self._open(deck.with_draw(self._table))

    def offer(self, tickets: Iterable[Any], keep_at_least: int | None = None) -> offers.Offer:
        """Open a draw of real tickets: ids, (city_a, city_b) or (city_a, city_b, points)."""
        return self._open(deck.with_offer(self._table, tickets, keep_at_least))

    def keep(self, indices: Iterable[int]) -> Listing[Ticket]:
        """Keep these tickets of the open draw, counted from 0. The others go back."""
        before = len(self._table.held)
        self._move(deck.with_kept(self._table, indices), "keeping tickets")
        kept = (card.ticket for card, _ in self._table.held[before:])
        return Listing(kept, "tickets", "You kept nothing.")

    def cancel_draw(self) -> None:
        """Put the open draw back on top of the deck, as if it had not been taken."""
        self._move(deck.without_offer(self._table), "cancelling the draw")

    def undo(self) -> str:
        """Take back the last move, and say what it was."""
        if not self._past:
            raise FastTTRError("there is nothing to undo")
        self._table, what = self._past.pop()
        return f"Undid {what}."

    # Questions

    def all_routes(self) -> Listing[RouteState]:
        """The board as text: every route and its owner."""
        return list_routes(self._table, range(len(self.board.routes)), "", show_owner=True)

    def claimed_routes(self) -> Listing[RouteState]:
        claimed = (route for route, _ in self._table.claims)
        return list_routes(self._table, claimed, "No route is claimed.", show_owner=True)

    def my_routes(self) -> Listing[RouteState]:
        mine = (route for route, owner in self._table.claims if owner == self.seat)
        return list_routes(self._table, mine, "You have no routes.")

    def free_routes(self) -> Listing[RouteState]:
        """The routes that the rules still let me claim."""
        ids = range(len(self.board.routes))
        free = (i for i in ids if not claims.obstacle(self._table, i, self.seat))
        return list_routes(self._table, free, "No route is free.")

    def status(self) -> Listing[TicketStatus]:
        """My tickets in the order kept, each done, open or impossible."""
        return ticket_status(self._outlook())

    def groups(self) -> Listing[Group]:
        """The groups of cities that my own routes connect, largest first."""
        return groups(self._table)

    def out_of_reach(self) -> Listing[LostCity]:
        """The cities that I can no longer join to my routes with the trains that I have."""
        return out_of_reach(self._outlook())

    def rescues(self) -> Listing[Rescue]:
        """Where stations would make my impossible tickets possible."""
        return rescues(self._outlook())

    def score(self, player: Player = None) -> Score:
        """A player's score, itemised, with the end-of-game bonuses beside its total."""
        seat = self._table.seat_of(player)
        table = replace(self._table, players=max(self._table.seats, seat + 1))
        return table.standings().scores[seat]

    def standings(self) -> Standings:
        """The whole table's final scores, from all that the advisor has been told."""
        return self._table.standings()

    def last_round_warning(self) -> str | None:
        """A warning if the last round has begun, or if one claim could begin it."""
        return self._table.last_round_warning()

    def plan(self) -> Plan:
        """The cheapest network for my hand, with the routes that I can least spare first."""
        return plan_hand(self._outlook())

    def affordable(self) -> Listing[hand.Payable]:
        """The routes that my cards can pay for now, longest first."""
        return hand.affordable(self._table)

    def card_path(self, city_a: City, city_b: City) -> hand.CardPath:
        """The path between two cities that needs the fewest cards beyond mine."""
        return hand.card_path(self._outlook(), city_a, city_b)

    def best_play(self, turns: int | None = None, time_limit: float = 10) -> BestPlay:
        """The claims that bring my score highest with the cards that I hold, one claim a turn.

        Tunnels take no extra cards, my stations borrow but none is built, and bonuses do not
        count. After `time_limit` seconds it gives the best found, with `proven=False`.
        """
        from fastttr._advisor.best_play import best_play_from

        if turns is not None:
            turns = whole_number(turns, "turns", 0, _MAX_TURNS)
        return best_play_from(self._outlook(), turns, checked_seconds(time_limit))

    def draw_value(self, samples: int = 2000, seed: int = 0) -> offers.DrawValue:
        """A seeded estimate of the points that a further ticket draw would gain."""
        return offers.draw_value(self._outlook(), samples, seed)

    def likely_tickets(
        self, player: Player = None, *, count: int = 5, ticket_counts: Counts = None
    ) -> LikelyTickets:
        """Guesses at the `count` likeliest tickets of one opponent or, by default, of each."""
        from fastttr._advisor.guesses import likely_tickets

        return likely_tickets(self._table, player, count, ticket_counts)

    def hint(
        self,
        time_limit: float = 1.0,
        *,
        face_up: Sequence[str] | None = None,
        card_counts: Counts = None,
        ticket_counts: Counts = None,
        second_card: bool = False,
        count: int = 3,
        seed: int = 0,
        deals: int | None = None,
    ) -> Hint:
        """`fastttr.hint` for my turn or my open draw. It lists what it had to assume.

        Args:
            card_counts: for each seat, or None where unknown. So is `ticket_counts`.
            second_card: whether I have already taken one card this turn.
        """
        from fastttr._advisor.position import blind_for_face_up, by_name, game_from
        from fastttr._simulation.hint import hint_among

        game, assumed = game_from(self._table, face_up, card_counts, ticket_counts, second_card)
        instead = blind_for_face_up if face_up is None else int
        found = hint_among(game, instead, time_limit, count, seed, deals)
        return replace(by_name(found, self._table), assumptions=(*assumed, *found.assumptions))

    def picture(self, plan: bool = True) -> Picture:
        """The board with its owners, stations and my tickets' cities, and by default my plan."""
        from fastttr._rendering.picture import render

        table, outlook = self._table, self._outlook()
        return render(
            outlook.board,
            table.owners,
            plan=fitted(outlook, whole_hand(outlook)).network.routes if plan else (),
            stations=table.station_owners,
            tickets=outlook.held,
            names=[table.name_of(seat) for seat in range(table.seats)],
        )

    # Storage

    def to_dict(self) -> dict[str, Any]:
        """The position as plain JSON values, which `from_dict` takes back."""
        return storage.table_to_dict(self._table)

    @classmethod
    def from_dict(cls, board: Board, position: Mapping[str, Any], /) -> Advisor:
        """An advisor for a position, whose lists may be in any order. See docs/advisor.md."""
        return cls._of(storage.table_from_dict(board, position))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game, with its board, to a JSON file: all of it or, on failure, none."""
        storage.save_table(self._table, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Advisor:
        """Resume a saved game. The file is only read."""
        return cls._of(storage.load_table(path))

    def __copy__(self) -> Advisor:
        twin = self._of(self._table)
        twin._past = self._past.copy()
        return twin

    def __repr__(self) -> str:
        table = self._table
        return (
            f"<Advisor for seat {table.seat} on {table.board.name!r}: {len(table.claims)} routes "
            f"claimed, {len(table.hand(table.seat))} tickets, {self.trains()} trains>"
        )

    @classmethod
    def _of(cls, table: Knowledge) -> Advisor:
        advisor = cls.__new__(cls)
        advisor._table, advisor._past = table, []
        return advisor

    def _outlook(self) -> Outlook:
        return Outlook(self._table)

    def _move(self, table: Knowledge, what: str) -> None:
        self._past.append((self._table, what))
        self._table = table

    def _open(self, table: Knowledge) -> offers.Offer:
        offer = offers.advise_offer(Outlook(table))
        self._move(table, "the draw")
        return offer
