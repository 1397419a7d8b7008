"""What an advisor is told: each move makes a new table, and can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._advisor import claims, deck, offers
from fastttr._advisor.outlook import Outlook
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._game.knowledge import Knowledge, Player
from fastttr._rules.cards import hand_of, named_cards

if TYPE_CHECKING:
    pass


class Moves:
    """The part of `Advisor` that keeps the table."""

    _table: Knowledge
    _past: list[tuple[Knowledge, str]]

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
        self, city_a: City, city_b: City, points: int | None = None, *, player: Player = None
    ) -> Ticket:
        """Add a ticket to a hand. One that is not in the deck needs its points."""
        table = deck.with_ticket(self._table, (city_a, city_b, points), self._table.seat_of(player))
        ticket = table.held[-1][0].ticket
        self._move(table, f"holding {ticket}")
        return ticket

    def drop(self, city_a: City, city_b: City, *, player: Player = None) -> None:
        """Take a ticket out of a hand, to correct a mistake."""
        table = deck.without_ticket(self._table, city_a, city_b, self._table.seat_of(player))
        self._move(table, f"dropping the ticket {self.board._between(city_a, city_b)}")

    def build_station(self, city: City, *, player: Player = None) -> None:
        table = claims.with_station(self._table, city, self._table.owner_of(player))
        self._move(table, f"the station at {self.board.cities[self.board.city_id(city)]}")

    def remove_station(self, city: City) -> None:
        table = claims.without_station(self._table, city)
        self._move(table, f"removing the station at {self.board.cities[self.board.city_id(city)]}")

    def set_cards(self, cards: Mapping[str, int] | None) -> None:
        """Say which train cards I hold, as in {"red": 3, "locomotive": 1}. None forgets them."""
        counts = None if cards is None else tuple(hand_of(cards).tolist())
        self._move(replace(self._table, cards=counts), "setting your cards")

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

    def _outlook(self) -> Outlook:
        return Outlook(self._table)

    def _move(self, table: Knowledge, what: str) -> None:
        self._past, self._table = [*self._past, (self._table, what)], table

    def _open(self, table: Knowledge) -> offers.Offer:
        offer = offers.advise_offer(Outlook(table))
        self._move(table, "the draw")
        return offer
