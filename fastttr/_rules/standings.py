"""Scoring a whole table, itemised for each seat."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped
from fastttr._base.values import whole_number
from fastttr._board.board import Board, read_ticket
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER
from fastttr._board.holdings import as_record, checked_names, holdings_from, owners_for
from fastttr._board.names import City, seat_names
from fastttr._board.pieces import Route, Ticket
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._map_rules import MAP_RULES, with_fields
from fastttr._queries.position import Owners, Position, position_of
from fastttr._queries.rows import as_ticket, is_list, is_ticket
from fastttr._rules.scoring import NOT_JOINED, run_scoring, score_position, ticket_score
from fastttr._rules.worth import BONUS_NAMES, SCORE, points_of, scoring_for

_SAME_NAMES = (*BONUS_NAMES, "tickets_completed", "longest_path")
"""The fields that a `Score` takes from the kernel's record as they are."""
_UNKNOWNS = {f"unknown_{rule.name}": 0 for rule in MAP_RULES if rule.counts}


@dataclass(frozen=True)
class RouteScore(Result):
    """A claimed route, with its id and its points.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> table = ttr.standings(board, owners=[0, 0], tickets=[[0], []])
    >>> [item.points for item in table.scores[0].routes]
    [2, 4]
    """

    id: int
    route: Route
    points: int


@dataclass(frozen=True)
class TicketScore(Result):
    """A held ticket. Its points are those of its best choice, or negative if it is not completed.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> (item,) = ttr.standings(board, [0, 1], [[0], []]).scores[0].tickets
    >>> item.completed, item.points
    (False, -5)
    """

    ticket: Ticket
    completed: bool
    points: int


@dataclass(frozen=True)
class Station(Result):
    """A station, and the opponent's route that serves its owner best, if any helps.

    Examples
    --------
    >>> routes, tickets = [("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)]
    >>> board = ttr.Board(routes, tickets, rules=ttr.Rules(stations=1))
    >>> (station,) = ttr.standings(board, [0, 1], [[0], []], stations={"B": 0}).scores[0].stations
    >>> station.borrows == board.routes[1]
    True
    """

    city: City
    borrows: Route | None

    def __str__(self) -> str:
        return f"The station at {self.city} borrows {self.borrows or 'nothing'}."


@dataclass(frozen=True)
@with_fields([*((rule.points, 0) for rule in MAP_RULES), *_UNKNOWNS.items()])
class Score(Result):
    """One seat's score as things stand. `total` is routes and tickets; `final` adds the rest.

    Attributes
    ----------
    player : int
    name : str
    routes, tickets, stations : tuple of RouteScore, of TicketScore and of Station
    route_points, ticket_points, tickets_completed : int
    total : int
        The points of routes and tickets.
    longest_path : int
        The spaces in the seat's longest continuous path.
    longest_path_bonus, most_tickets_bonus, most_cities_bonus : int
        For the longest path, the most completed tickets, and linking the most cities.
    station_points : int
        For the stations that were not built.
    mandala_points, district_points, attraction_points : int
        A map's own bonuses. Each is 0 on a board without it. Each of the maps' rules has such a
        field too, which docs/boards.md names.
    final : int
        The total and all bonuses. It counts what is known, and the last fields say what is not.
    place : int or None
        1 for a winner, and shared if no tie-break separates. None while anything is unknown.
    unknown_hands, unassigned_routes
        As in `Standings`, and so are the fields for what is unknown under a map's rule.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> table = ttr.standings(board, owners=[0, 0], tickets=[[0], []])
    >>> score = table.scores[0]
    >>> score.route_points, score.ticket_points, score.total, score.longest_path_bonus, score.final
    (6, 5, 11, 10, 21)
    """

    player: int
    name: str
    routes: tuple[RouteScore, ...]
    tickets: tuple[TicketScore, ...]
    stations: tuple[Station, ...]
    route_points: int
    ticket_points: int
    tickets_completed: int
    total: int
    longest_path: int
    longest_path_bonus: int
    most_tickets_bonus: int
    station_points: int
    most_cities_bonus: int
    mandala_points: int
    district_points: int
    attraction_points: int
    final: int
    place: int | None
    unknown_hands: tuple[int, ...]
    unassigned_routes: int
    _left_out: tuple[str, ...] = field(repr=False)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __str__(self) -> str:
        rows = [(f"route {item.route}", f"{item.points:+}") for item in self.routes]
        for item in self.tickets:
            state = "done" if item.completed else "not done"
            rows.append((f"ticket {item.ticket}, {state}", f"{item.points:+}"))
        answer = f"{counted(self.total, 'point')} from routes and tickets"
        if self.final != self.total:
            answer += f", and {self.final:,} in all as things stand"
        table = text_table(("Item", ">Points"), [*rows, ("Total", self.total)])
        lines = [str(station) for station in self.stations]
        lines.append(f"Longest path: {counted(self.longest_path, 'car')}.")
        extras = (
            (self.longest_path_bonus, "the longest path"),
            (self.most_tickets_bonus, "the most tickets"),
            (self.station_points, "stations not built"),
            (self.most_cities_bonus, "linking the most cities"),
            (self.mandala_points, "the mandala"),
            (self.district_points, "districts"),
            (self.attraction_points, "attractions"),
            *((getattr(self, rule.points), rule.name.replace("_", " ")) for rule in MAP_RULES),
        )
        if listed := [f"{points:+} for {reason}" for points, reason in extras if points]:
            lines.append(f"Beside the total, as things stand: {', '.join(listed)}.")
        if self.unassigned_routes and (self.longest_path_bonus or self.most_cities_bonus):
            lines.append("That bonus is a guess: an unnamed opponent's routes count for nobody.")
        if self.player in self.unknown_hands:
            lines.append("This leaves out the tickets that are not known.")
        if self.unknown_hands and self.most_tickets_bonus:
            lines.append("The bonus for the most tickets is a guess: not every hand is known.")
        lines += self._left_out
        return "\n".join([f"{answer}.", table, *map(wrapped, lines)])


@dataclass(frozen=True)
@with_fields(_UNKNOWNS.items())
class Standings(Result):
    """The table's final scores, if the game ended now.

    Attributes
    ----------
    scores : tuple of Score
        In order of seat.
    winners : tuple of int
        Empty while anything that scores is unknown.
    unknown_hands : tuple of int
        The seats whose tickets are not all known.
    unassigned_routes : int
        How many routes belong to OTHER. They score for nobody.

    Notes
    -----
    For each of the maps' rules, a field named "unknown_" and then the rule counts what is not known
    of it. The scores leave that out.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> table = ttr.standings(board, owners=[0, 0], tickets=[[0], []])
    >>> table.winners
    (0,)
    """

    scores: tuple[Score, ...]
    winners: tuple[int, ...]
    unknown_hands: tuple[int, ...]
    unassigned_routes: int
    _left_out: tuple[str, ...] = field(repr=False)
    _stations: bool = field(repr=False)
    _itemised: Callable[[list[str]], list[str]] = field(repr=False, compare=False)
    """It takes the players' names, which a caller may yet replace."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __str__(self) -> str:
        return "\n".join(self._ranked() if self.winners else self._unranked())

    def _ranked(self) -> list[str]:
        ranking = sorted(self.scores, key=lambda score: score.place or 0)
        rows = [[score.place, *self._row(score)] for score in ranking]
        lines = [text_table([">Place", *self._headers(">Final")], rows)]
        best = ranking[0].final
        if sum(score.final == best for score in self.scores) > len(self.winners):
            lines.append("A tie-break decides first place.")
        return [*lines, *map(wrapped, self._itemised([score.name for score in self.scores]))]

    def _unranked(self) -> list[str]:
        """In order of seat, since any other order would suggest a leader."""
        lines = ["No winner can be named from what is known."]
        if self.unknown_hands:
            names = ", ".join(self.scores[seat].name for seat in self.unknown_hands)
            lines.append(f"This leaves out the unknown tickets of {names}.")
        if self.unassigned_routes:
            routes = counted(self.unassigned_routes, "route")
            lines.append(f"{routes} of an unnamed opponent scored for nobody.")
        lines += self._left_out
        table = text_table(self._headers(">Known"), map(self._row, self.scores))
        return [table, *map(wrapped, lines)]

    def _headers(self, total: str) -> list[str]:
        headers = ["Player", total, ">Routes", ">Tickets", ">Done", ">Longest", ">Bonuses"]
        return [*headers, ">Stations"] if self._stations else headers

    def _row(self, score: Score) -> list[object]:
        held = "?" if score.player in self.unknown_hands else len(score.tickets)
        bonuses = score.final - score.total - score.station_points
        row: list[object] = [score.name, score.final, score.route_points, score.ticket_points]
        row += [f"{score.tickets_completed}/{held}", score.longest_path, bonuses]
        return [*row, score.station_points] if self._stations else row


def standings(
    board: Board,
    owners: Owners,
    tickets: Sequence[Sequence[Any] | None] | None = None,
    stations: Mapping[Any, int] | ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    **holdings: ArrayLike | None,
) -> Standings:
    """Score a whole table, with bonuses and tie-breaks.

    It gives no places and no winner while anything that scores is unknown.

    Parameters
    ----------
    board : Board
    owners : Position, or array_like of int [routes]
        FREE, a seat or OTHER for each route. One `Position`, a `View` or an `Advisor` brings the
        stations, the holdings and the hands that it knows.
    tickets : sequence of sequences, optional
        A list for each seat, so their number is the number of players. A ticket is an id, a
        `Ticket`, a view's ticket, a pair `(city_a, city_b)` from the deck, or
        `(city_a, city_b, points)`. An id of -1 is padding. None in place of a list is a hand that
        is not known. They replace the position's.
    stations : mapping, or array_like of int [cities], optional
        The seat that has a station, by city. None is none built.
    names : sequence of str, optional
        One for each seat.
    **holdings : array_like of int
        What the seats hold under the map's rules, as `Game.holdings` names it. The scores leave
        out what is not given, and the result says so.

    Returns
    -------
    Standings

    Raises
    ------
    FastTTRError
        If a city, ticket or seat is unknown, or if a seat has more cars or stations than the
        rules allow, or two parallel routes.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> table = ttr.standings(board, owners=[0, 0], tickets=[[0], []])
    >>> [score.final for score in table.scores]
    [21, 0]
    """
    position = position_of(board, owners)
    if position._count is not None:
        raise FastTTRError("standings takes one position, not a batch")
    position._rows["owners"].check()
    hands, unknown = _known_hands(position) if tickets is None else _read_hands(position, tickets)
    _check_routes(board, position.owners.astype(np.int8), len(hands))
    holdings_from(board, checked_names(holdings), len(hands))  # Its messages know the rules.
    stations = _by_city(board, stations, len(hands))
    position._add({"station_owners": stations, **holdings})
    if position._count is not None:
        raise FastTTRError("standings takes the stations of one position, not a batch")
    built = _checked_stations(position, len(hands))
    taken = holdings_from(board, position.holdings, len(hands))
    names = seat_names(names, len(hands))
    return score_seats(board, position.owners, hands, built, names, taken, unknown)


def score_seats(
    board: Board,
    owners: Ints,
    hands: Sequence[Sequence[Ticket]],
    stations: Ints,
    names: Sequence[str],
    holdings: Ints,
    unknown_hands: Collection[int] = (),
) -> Standings:
    """`standings`, for checked values. `stations` has an owner for each city.

    The seats in `unknown_hands` may hold more tickets than `hands` gives them.
    """
    held = [ticket for hand in hands for ticket in hand]
    route_points = np.zeros(len(owners), np.int64)
    for route in np.flatnonzero((owners != FREE) & (owners != OTHER)):
        route_points[route] = points_of(board.routes[route], board.rules)
    scoring = scoring_for(board, held, route_points)
    taken = np.array(holdings, np.int16)
    holders = np.repeat(np.arange(len(hands), dtype=np.int8), [len(hand) for hand in hands])
    records = np.zeros(len(hands), SCORE)
    tally: list[Ints] = []

    def attempt(halt: Ints) -> bool:
        position = owners.astype(np.int8), holders, stations.astype(np.int8)
        is_exact, best, borrowed = score_position(scoring, *position, taken, records, halt)
        tally[:] = best, borrowed
        return is_exact

    run_scoring(attempt)
    best_choice, borrowed = tally
    unassigned = int(np.count_nonzero(owners == OTHER))
    unknown = {
        f"unknown_{rule.name}": rule.unknown(board, owners, as_record(taken), len(hands))
        for rule in board._map_rules
        if rule.counts
    }
    doubts: dict[str, Any] = {name: count for name, (count, _) in unknown.items()}
    left_out = tuple(f"This leaves out {words}." for count, words in unknown.values() if count)
    hidden = tuple(sorted(unknown_hands))
    is_ranked = not (hidden or unassigned or left_out)
    scores = []
    for seat, record in enumerate(records):
        values = dict(zip(SCORE.names or (), record.tolist(), strict=True))
        routes = np.flatnonzero(owners_for(board, owners, taken, seat) == seat).tolist()
        tickets = np.flatnonzero(holders == seat).tolist()
        cities = np.flatnonzero(stations == seat).tolist()
        score = Score(
            player=seat,
            name=names[seat],
            routes=tuple(RouteScore(i, board.routes[i], int(route_points[i])) for i in routes),
            tickets=tuple(_ticket_score(held[i], int(best_choice[i])) for i in tickets),
            stations=tuple(_station(board, city, borrowed[city]) for city in cities),
            route_points=values["routes"],
            ticket_points=values["tickets"],
            total=values["routes"] + values["tickets"],
            final=values["total"],
            place=values["place"] if is_ranked else None,
            unknown_hands=hidden,
            unassigned_routes=unassigned,
            _left_out=left_out,
            **doubts,
            **{name: values[name] for name in _SAME_NAMES},
        )
        scores.append(score)
    winners = tuple(score.player for score in scores if score.place == 1)
    has_stations = board.rules.stations > 0
    lines = partial(_itemised, board, taken.copy())
    return Standings(
        tuple(scores), winners, hidden, unassigned, left_out, has_stations, lines, **doubts
    )


def _itemised(board: Board, holdings: Ints, names: list[str]) -> list[str]:
    held = as_record(holdings)
    return [line for rule in board._map_rules for line in rule.itemised(board, held, names)]


def _ticket_score(ticket: Ticket, best_choice: int) -> TicketScore:
    return TicketScore(ticket, best_choice != NOT_JOINED, ticket_score(ticket.points, best_choice))


def _station(board: Board, city: int, borrowed: int) -> Station:
    return Station(board.cities[city], None if borrowed == NO_ROUTE else board.routes[borrowed])


def _read_hands(position: Position, tickets: Any) -> tuple[list[list[Ticket]], list[int]]:
    """Each seat's tickets, and the seats whose tickets are not known."""
    if (
        not is_list(tickets)
        or not 1 <= len(tickets) <= MAX_SEATS
        or not all(hand is None or is_list(hand) for hand in tickets)
    ):
        raise FastTTRError(f"tickets must hold a list for each of 1 to {MAX_SEATS} seats")
    if position.players not in (None, len(tickets)):
        raise FastTTRError(
            f"tickets has lists for {counted(len(tickets), 'seat')}, but the position has "
            f"{position.players} players"
        )
    read = [[] if hand is None else _read_hand(position.board, hand) for hand in tickets]
    return read, [seat for seat, hand in enumerate(tickets) if hand is None]


def _read_hand(board: Board, hand: Sequence[Any]) -> list[Ticket]:
    given = (as_ticket(ticket) if is_ticket(ticket) else ticket for ticket in hand)
    return [read_ticket(board, ticket) for ticket in given if not _is_padding(ticket)]


def _known_hands(position: Position) -> tuple[list[list[Ticket]], list[int]]:
    """`_read_hands`, for what a position knows by itself."""
    if position.players is None:
        raise FastTTRError("tickets must be given, with a list for each seat")
    seats, deck = range(position.players), position.board.tickets
    if (holders := position._value("ticket_owners")) is not None:
        return [[deck[i] for i in np.flatnonzero(holders == seat)] for seat in seats], []
    hands = [position._tickets("held") if seat == position.player else [] for seat in seats]
    counts = dict(enumerate(() if position.ticket_counts is None else position.ticket_counts))
    if position.held is not None and counts.get(position.player, 0) <= len(hands[position.player]):
        counts[position.player] = len(hands[position.player])
    return hands, [seat for seat in seats if counts.get(seat) != len(hands[seat])]


def _check_routes(board: Board, owners: Ints, players: int) -> None:
    """Refuse routes that no game at this table could have given."""
    if stray := np.flatnonzero((owners >= players) & (owners != OTHER)).tolist():
        raise FastTTRError(
            f"owners[{stray[0]}] is seat {owners[stray[0]]}, but tickets has lists for only "
            f"{counted(players, 'seat')}"
        )
    for seat in range(players):
        laid = int(board._compiled.graph.routes["length"][owners == seat].sum())
        if laid > board.rules.trains:
            trains = counted(board.rules.trains, "train")
            raise FastTTRError(f"seat {seat} owns {laid:,} cars of routes, and has only {trains}")
    for route in np.flatnonzero((owners != FREE) & (owners != OTHER)).tolist():
        seat = int(owners[route])
        twin = blocking_twin(board._compiled.graph.routes, owners, route, seat, False)
        if twin != NO_TWIN:
            a, b = board.routes[route].city_a, board.routes[route].city_b
            raise FastTTRError(
                f"seat {seat} owns two routes between {a} and {b} (owners[{route}] "
                f"and owners[{twin}]), and nobody may own both"
            )


def _is_padding(ticket: object) -> bool:
    return isinstance(ticket, int | np.integer) and int(ticket) == NO_TICKET


def _by_city(board: Board, stations: Any, players: int) -> Any:
    """An owner for each city, if the stations are given as a mapping."""
    if stations is None or (is_list(stations) and len(stations) == len(board.cities)):
        return stations
    if not isinstance(stations, Mapping):
        raise FastTTRError(
            f"stations must map cities to seats, or have an owner for each city, "
            f"not {quoted(stations)}"
        )
    built = np.full(len(board.cities), FREE, np.int8)
    for city, seat in stations.items():
        number = board.city_id(city)
        if built[number] != FREE:
            raise FastTTRError(f"{city} has two stations")
        built[number] = whole_number(seat, f"the station's seat at {city}", 0, players - 1)
    return built


def _checked_stations(position: Position, players: int) -> Ints:
    board = position.board
    if position.station_owners is None:
        return np.full(len(board.cities), FREE, np.int8)
    built: Ints = position.station_owners
    for city in np.flatnonzero(built != FREE):
        what = f"the station's seat at {board.cities[city]}"
        seat = whole_number(built[city], what, 0, players - 1)
        if np.count_nonzero(built == seat) > board.rules.stations:
            allowed = counted(board.rules.stations, "station")
            raise FastTTRError(f"seat {seat} has more than the {allowed} that this board allows")
    return built
