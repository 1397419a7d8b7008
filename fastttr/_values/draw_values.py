"""`draw_values`, and its result."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, frozen, new_rows
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, first_rows
from fastttr._base.storage import file_path
from fastttr._base.text import wrapped_lines
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import FREE, MAX_DRAW, NO_TICKET, OTHER
from fastttr._board.holdings import (
    blank_holdings,
    counts_on,
    places_of_count,
    terms_of,
)
from fastttr._graph.programs import programs_of
from fastttr._queries.choices import long_tickets_of
from fastttr._queries.inputs import Query
from fastttr._queries.networks import effort_of
from fastttr._queries.position import Owners, Position, position_of
from fastttr._queries.rows import INT8, INT64, Tickets, most_tickets, ticket_rows
from fastttr._rules.cards import prices_of
from fastttr._rules.worth import points_of, points_table
from fastttr._runtime.threads import run_rows
from fastttr._runtime.vectors import CUT_OFF
from fastttr._values.estimates import ESTIMATE, estimate_rows
from fastttr._values.model import (
    NOT_KNOWN,
    SEAT,
    WEIGHTS,
    Model,
    built_in_network,
    checked_styles,
    shares_of,
)

_PUBLIC = ("points", "finish", "turns")
_SECONDS_PER_WAY = 4e-6
_SECONDS_PER_ROUGH_STEP = 1e-7
TRAINED_TRAINS = range(10, 57)
_models: WeakKeyDictionary[Compiled, Model] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class DrawValues(Result):
    """What each way to keep a draw is worth. All but `turns` are estimates by a learned model.

    Bit i of a column's number stands for ticket i of the draw. Column 0 is not drawing.

    Attributes
    ----------
    points : float64[n, 2^k]
        The seat's expected final score, if it plays on like the `expert` bot. It is NaN for a
        subset that the seat may not keep, and so in column 0 if it has drawn already.
    finish : float64[n, 2^k]
        The chance that it completes all of that subset; in column 0, all of its held tickets.
    turns : float64[n, 2^k]
        The turns that a quick network for its held tickets and that subset takes: one for each
        route and station, and one for each 1.8 cards that it lacks. A held ticket that is cut off
        is left out, and a drawn one makes it infinite.
    best : int64[n]
        The column to keep, once the tickets are drawn. Compare its points with those of column 0
        to learn what the draw gained.
    styles : tuple of str
        The bots that the opponents were taken to play like.
    assumed : tuple of str
        What the position did not say, and what was assumed in its place.
    exact : bool
        Always False.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> values = ttr.draw_values(usa, None, ttr.Game(usa, players=2, seed=1).view(0))
    >>> values.points.shape, np.isnan(values.points).nonzero()[0].tolist()  # Keep two or three.
    ((8,), [0, 1, 2, 4])
    """

    points: NDArray[np.float64]
    finish: NDArray[np.float64]
    turns: NDArray[np.float64]
    best: NDArray[np.int64]
    styles: tuple[str, ...]
    assumed: tuple[str, ...]
    exact: bool = False

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if type(other) is DrawValues else NotImplemented

    __hash__ = Result.__hash__

    def __str__(self) -> str:
        notes = [f"Estimates, against {', '.join(dict.fromkeys(self.styles))}."]
        notes += [f"Assumed: {'; '.join(self.assumed)}."] if self.assumed else []
        return "\n".join(
            [first_rows(self.best.shape, self._describe), wrapped_lines(" ".join(notes))]
        )

    def _describe(self, row: Any) -> str:
        best = int(self.best[row])
        points, finish, turns = (part[row][best] for part in (self.points, self.finish, self.turns))
        kept = [place for place in range(MAX_DRAW) if best >> place & 1]
        time = f" in {turns:.0f} turns" if np.isfinite(turns) else ""
        return f"keep {kept}: about {points:z.0f} points, {finish:.0%} to finish{time}"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is NaN or infinite is None."""
        numbers = {"points": self.points, "turns": self.turns}
        plain = {k: np.where(np.isfinite(v), v.astype(object), None) for k, v in numbers.items()}  # type: ignore[call-overload]
        return super().to_dict() | {name: values.tolist() for name, values in plain.items()}


def draw_values(
    board: Board,
    draws: Tickets | None,
    owners: Owners | None = None,
    styles: Sequence[str] | None = None,
    *,
    held: Tickets | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    trains: ArrayLike | None = None,
    keep_at_least: int | None = None,
    model: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> DrawValues:
    """The expected final score, the chance of finishing and the turns, for each way to keep a draw.

    It plays no games. A small model has learned the answers from games in which the `expert` bot
    had the seat, and it reads them off the exact networks for each way.

    Parameters
    ----------
    draws : tickets, [n, k] or [k], or None
        As for `draw_costs`. None stands for the position's offer. If the position has an offer,
        the seat has drawn already, and the rules for the opening or for a later draw apply.
    owners : Position
        Or anything else that `draw_costs` takes. It must say how many `players` there are. The more
        else it says, the better the estimates: the seat's cards, and all trains and counts.
    styles : list of str, optional
        Each opponent plays like one of these: "expert", "planner", "hoarder" or "long-haul". One
        that is named twice is met twice as often. By default, all four.
    keep_at_least : int, optional
        In place of the board's rule.
    model : path, optional
        A weights file that you have trained, in place of the built-in one.
    board, held, player, players, trains, threads
        As for `choose_tickets`.

    Returns
    -------
    DrawValues
        Without the first axis for one draw.

    Raises
    ------
    FastTTRError
        For bad input, an unknown number of players, a route whose length the rules do not score,
        or a damaged weights file.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> turns = ttr.sample_positions(usa, ["hoarder", "long-haul"] * 2, 100)
    >>> values = ttr.draw_values(usa, turns.random_draws(), turns)
    >>> values.points.shape, values.best.shape
    ((100, 8), (100,))
    """
    position = position_of(board, owners, player, players, held=held, trains=trains)
    query = ValueQuery(position, draws, checked_styles(styles), keep_at_least)
    if model is not None:
        query.model = query.model._replace(network=frozen(WEIGHTS.read(file_path(model))))
    found = {name: new_rows((query.count, query.ways), np.float64) for name in _PUBLIC}
    best = query.evaluate(found, threads)
    points, finish, turns = (query.shaped(found[name]) for name in _PUBLIC)
    return DrawValues(points, finish, turns, query.shaped(best), query.styles, query.assumed())


def model_of(board: Board) -> Model:
    if board._compiled not in _models:
        programs, network = programs_of(board._compiled).with_trees, built_in_network()
        _models[board._compiled] = blank_model(board)._replace(programs=programs, network=network)
    return _models[board._compiled]


def blank_model(board: Board) -> Model:
    """Without the tree program or the weights, which take a moment to get."""
    compiled, rules, points = board._compiled, board.rules, points_table(board).copy()
    known = [points_of(route, rules) for route in board.routes]
    known += [ticket.points for ticket in board.tickets]
    points[len(points) - len(known) :] = known
    return Model(
        programs_of(compiled).without_trees,
        points,
        *route_terms(board),
        long_tickets_of(board),
        compiled.heaviest_forest < CUT_OFF,
        rules.trains,
        rules.last_round_trains,
        rules.most_long_kept,
        frozen(terms_of(board, rules.max_players)),
        frozen(np.zeros(1, WEIGHTS.layers)),
    )


def route_terms(board: Board) -> tuple[Ints, Ints]:
    """Each route's price, and whether it is a tunnel."""
    tunnels = np.array([route.tunnel for route in board.routes], np.bool_)
    return frozen(prices_of(board)), frozen(tunnels)


class ValueQuery(Query):
    """Positions, each with a draw, in the form that the model takes."""

    def __init__(
        self,
        position: Position,
        draws: Tickets | None,
        styles: tuple[str, ...],
        keep_at_least: int | None = None,
    ) -> None:
        board = position.board
        if position.players is None or position.players < 2:
            raise FastTTRError(
                "players must be given, and be 2 or more: what a draw is worth depends on the table"
            )
        if draws is None:
            if position.offer is None or not position.offer.size:
                raise FastTTRError("draws must be given, since the position has no offer")
            draws = position._tickets("offer") if position.extra_tickets else position.offer
        self.draws = ticket_rows(board, draws, "draws")
        self.held, size = position._hands(), self.draws.array.shape[1]
        if size > MAX_DRAW:
            raise FastTTRError(f"draws has {size} tickets in a row; the limit is {MAX_DRAW}")
        if keep_at_least is not None:
            keep_at_least = whole_number(keep_at_least, "keep_at_least", 0, MAX_DRAW)
        super().__init__(position, self.draws, self.held)
        self.styles, self.keep_at_least, self.ways = styles, keep_at_least, 1 << size
        self.players, self.model = position.players, model_of(board)

    def evaluate(self, found: dict[str, Ints], threads: int | None) -> Ints:
        """Fill arrays [n, 2^k] that are named as the fields of an ESTIMATE, and give the best."""
        best = np.empty(self.count, np.int64)

        def work(start: int, stop: int, halt: Ints) -> None:
            estimates = np.empty((stop - start, self.ways), ESTIMATE)
            arguments: Any = (*self.arguments(start, stop), estimates, best[start:stop], halt)
            estimate_rows(*arguments)
            for name, array in found.items():
                array[start:stop] = estimates[name]

        programs, size = self.model.programs, self.draws.array.shape[1]
        tickets, usual = size + most_tickets(self.held), self.ways * _SECONDS_PER_WAY
        worst = 2 * effort_of(self.board._compiled, programs, tickets, size).worst
        if not programs.trees.cells:
            searches = self.ways * (self.board._compiled.cities + tickets)
            usual = worst = searches * len(programs.graph.arcs) * _SECONDS_PER_ROUGH_STEP
        row_bytes = self.row_bytes + self.ways * ESTIMATE.itemsize + SEAT.itemsize
        run_rows(work, self.count, usual, threads, row_bytes, worst)
        return best

    def arguments(self, start: int, stop: int) -> tuple[Any, ...]:
        """What the model's kernels take first, for some rows."""
        batch = self.checked_part(start, stop)
        draws, held = (rows.part(start, stop, INT64) for rows in (self.draws, self.held))
        seats, is_stranger = self._seats(start, stop), batch.owners >= self.players
        if (is_stranger & (batch.owners != OTHER)).any():
            row, route = np.argwhere(is_stranger & (batch.owners != OTHER))[0].tolist()
            place, owner = self.owners.place(start + row, route), batch.owners[row, route]
            raise FastTTRError(
                f"{place} is {owner}, but a table of {self.players} has no such seat"
            )
        has_ticket = (held != NO_TICKET).any(axis=1)
        has_route = (batch.owners == batch.seats[:, np.newaxis]).any(axis=1)
        seats["is_opening"] = seats["is_choosing"] & ~has_ticket & ~has_route
        rules = self.board.rules
        usual = np.where(seats["is_opening"], rules.first_keep, rules.later_keep)
        seats["keep_at_least"] = usual if self.keep_at_least is None else self.keep_at_least
        return self.model, batch, self._stations(start, stop), seats, draws, held

    def _known(self, name: str, start: int, stop: int) -> Ints | None:
        rows = self.position._rows.get(name)
        if rows is None:
            return None
        rows.check(start, stop)
        return rows.array[start:stop] if rows.batched else rows.array

    def _seats(self, start: int, stop: int) -> NDArray[Any]:
        seats = np.zeros(stop - start, SEAT)
        seats["shares"], seats["players"] = shares_of(self.styles), self.players
        seats["has_twins"] = not self.close_twins
        for name in ("cards", "seat_trains", "card_counts", "ticket_counts"):
            known, column = self._known(name, start, stop), seats[name.removeprefix("seat_")]
            if known is not None and name != "cards" and known.shape[1] != self.players:
                raise FastTTRError(f"{name} must have an entry for each of {self.players} players")
            if known is not None:
                column[:, : known.shape[1]] = known
            else:
                column[:] = NOT_KNOWN
        if counts := counts_on(self.board):
            seats["holdings"] = blank_holdings(self.board, self.players)
        for count in counts:
            if (known := self._known(count.name, start, stop)) is not None:
                places = places_of_count(self.board, count, self.players)
                if known.shape[1:] != places.shape:
                    raise FastTTRError(
                        f"{count.name} must have an entry for each of {self.players} players"
                    )
                seats["holdings"][:, places] = known
        if (trains := self._known("trains", start, stop)) is not None:
            seats["trains"][np.arange(len(seats)), self._known("player", start, stop)] = trains
        if (offer := self._known("offer", start, stop)) is not None:
            seats["is_choosing"] = (offer != NO_TICKET).any(axis=1)
        return seats

    def _stations(self, start: int, stop: int) -> Ints:
        most = self.board.rules.stations
        if self._known("station_owners", start, stop) is None or not most:
            return np.full((1, len(self.board.cities)), FREE, np.int8)
        stations = self.position._rows["station_owners"].part(start, stop, INT8)
        for seat in range(self.players):
            if (np.count_nonzero(stations == seat, axis=1) > most).any():
                raise FastTTRError(f"station_owners gives seat {seat} more than {most} stations")
        return stations

    def assumed(self) -> tuple[str, ...]:
        position, rules = self.position, self.board.rules

        def lacks(name: str) -> bool:
            rows = position._rows.get(name)
            return rows is None or bool(rows.array.min(initial=0) == NOT_KNOWN)

        has_other = self.owners.array.max(initial=FREE) == OTHER
        sharing = ", and those of OTHER are shared evenly" if has_other else ""
        gaps = {
            "the seat holds no tickets": position.held is None,
            "its cards are typical ones, and `turns` counts none in hand": lacks("cards"),
            f"the trains left follow from the routes{sharing}": lacks("seat_trains"),
            "the opponents hold a typical number of cards": lacks("card_counts"),
            "the opponents hold a typical number of tickets": lacks("ticket_counts"),
            "no station is built": rules.stations and position.station_owners is None,
            **{
                f"the seats hold no {rule.name}, or what is usual": rule.name
                not in position.holdings
                for rule in self.board._map_rules
                if any(count.name == rule.name for count in rule.counts)
            },
            **{
                f"{rule.name.replace('_', ' ')} count by a rule of thumb, since the model has not "
                "learned them": not rule.is_learned and rule.hook("claim_worth")
                for rule in self.board._map_rules
            },
            f"a game of {rules.trains} trains goes like those of {TRAINED_TRAINS[0]} to "
            f"{TRAINED_TRAINS[-1]}, on which the model was trained": (
                rules.trains not in TRAINED_TRAINS
            ),
        }
        return tuple(text for text, is_assumed in gaps.items() if is_assumed)
