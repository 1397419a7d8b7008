"""The advisor's public face. Its moves are in `moves`, and the work is in the other modules."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fastttr._advisor import claims, hand, offers, storage
from fastttr._advisor.moves import Moves
from fastttr._advisor.plan import Plan, fitted, plan_hand, whole_hand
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
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Listing, Result
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.values import checked_seconds, whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.names import City
from fastttr._board.pieces import Route
from fastttr._game.knowledge import Knowledge, Player
from fastttr._rules.scores import Score, Standings

if TYPE_CHECKING:
    from fastttr._advisor.guesses import LikelyTickets
    from fastttr._game.game import Game
    from fastttr._rendering.picture import Picture
    from fastttr._simulation.hint import Hint
    from fastttr._solvers.play.result import BestPlay

SAVE_FORMAT = 1
_MAX_TURNS = 1_000_000


@dataclass(frozen=True)
class RouteState(Result):
    id: int
    route: Route
    owner: int | None
    closed: bool
    """Whether it is unclaimed, yet the double-route rule keeps me from it."""
    _note: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.route}{self._note and ': '}{self._note}"


class Advisor(Moves):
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
        self._past = []

    @classmethod
    def from_game(cls, game: "Game", seat: int | None = None) -> "Advisor":
        """An advisor that knows only what a seat may see: by default, the current player."""
        from fastttr._advisor.from_game import table_from_view
        from fastttr._game.game import Game

        if not isinstance(game, Game):
            raise FastTTRError(f"expected a Game, not {quoted(game)}")
        return cls._of(table_from_view(game.board, game.view(seat)))

    def all_routes(self) -> Listing[RouteState]:
        """The board as text: every route and its owner."""
        return self._routes(range(len(self.board.routes)), "", show_owner=True)

    def claimed_routes(self) -> Listing[RouteState]:
        claimed = (route for route, _ in self._table.claims)
        return self._routes(claimed, "No route is claimed.", show_owner=True)

    def my_routes(self) -> Listing[RouteState]:
        mine = (route for route, owner in self._table.claims if owner == self.seat)
        return self._routes(mine, "You have no routes.")

    def free_routes(self) -> Listing[RouteState]:
        """The routes that the rules still let me claim."""
        ids = range(len(self.board.routes))
        free = (i for i in ids if not claims.obstacle(self._table, i, self.seat))
        return self._routes(free, "No route is free.")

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
        return (
            replace(self._table, players=max(self._table.seats, seat + 1)).standings().scores[seat]
        )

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

    def best_play(self, turns: int | None = None, time_limit: float = 10) -> "BestPlay":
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
    ) -> "LikelyTickets":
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
    ) -> "Hint":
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

    def picture(self, plan: bool = True) -> "Picture":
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
    def from_dict(cls, board: Board, position: Mapping[str, Any], /) -> "Advisor":
        """An advisor for a position, whose lists may be in any order. See docs/advisor.md."""
        return cls._of(storage.table_from_dict(board, position))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game, with its board, to a JSON file: all of it or, on failure, none."""
        saved = {"format": SAVE_FORMAT, "position": self.to_dict(), "board": self.board.to_dict()}
        write_atomically(path, json.dumps(saved) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Advisor":
        """Resume a saved game. The file is only read."""
        data = read_json(path)
        try:
            saved = stored_fields(data, "saved game", SAVE_FORMAT, ("board", "position"))
            return cls._of(storage.stored_table(Board.from_dict(saved["board"]), saved["position"]))
        except FastTTRError as error:
            raise FastTTRError(f"{os.fspath(path)}: {error}") from None

    def __repr__(self) -> str:
        table = self._table
        return (
            f"<Advisor for seat {table.seat} on {table.board.name!r}: {len(table.claims)} routes "
            f"claimed, {len(table.hand(table.seat))} tickets, {self.trains()} trains>"
        )

    @classmethod
    def _of(cls, table: Knowledge) -> "Advisor":
        advisor = cls.__new__(cls)
        advisor._table, advisor._past = table, []
        return advisor

    def _routes(
        self, ids: Iterable[int], if_empty: str, show_owner: bool = False
    ) -> Listing[RouteState]:
        table, found = self._table, []
        for i in ids:
            owner = None if table.owners[i] == FREE else int(table.owners[i])
            closed = owner is None and bool(claims.obstacle(table, i, table.seat))
            note = table.name_of(owner) if owner is not None else "closed" if closed else "free"
            found.append(RouteState(i, table.board.routes[i], owner, closed, note * show_owner))
        return Listing(found, "routes", if_empty)
