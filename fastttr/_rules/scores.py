"""Scores as people read them: itemised for a seat, and ranked for a table."""

from dataclasses import dataclass, field

from fastttr._base.lines import wrapped
from fastttr._base.results import Result, text_table
from fastttr._base.text import counted
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket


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
class Score(Result):
    """One seat's score as things stand. `total` is routes and tickets; `final` adds the rest.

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
    """For the stations that were not built."""
    most_cities_bonus: int
    mandala_points: int
    district_points: int
    attraction_points: int
    passenger_points: int
    final: int
    """It counts what is known. The last three fields say what is not."""
    place: int | None
    """1 for a winner, and shared if no tie-break separates. None while anything is unknown."""
    unknown_hands: tuple[int, ...]
    """The seats whose tickets are not all known."""
    unassigned_routes: int
    """How many routes belong to OTHER. They score for nobody."""
    unknown_passengers: int
    """How many passengers were taken whose colour is not known. They score for nobody."""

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
            (self.passenger_points, "passengers"),
        )
        if listed := [f"{points:+} for {reason}" for points, reason in extras if points]:
            lines.append(f"Beside the total, as things stand: {', '.join(listed)}.")
        if self.unassigned_routes and (self.longest_path_bonus or self.most_cities_bonus):
            lines.append("That bonus is a guess: an unnamed opponent's routes count for nobody.")
        if self.player in self.unknown_hands:
            lines.append("This leaves out the tickets that are not known.")
        if self.unknown_hands and self.most_tickets_bonus:
            lines.append("The bonus for the most tickets is a guess: not every hand is known.")
        lines += _left_out(self.unknown_passengers)
        return "\n".join([f"{answer}.", table, *map(wrapped, lines)])


@dataclass(frozen=True)
class Standings(Result):
    """The table's final scores, if the game ended now.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)])
    >>> table = ttr.standings(board, owners=[0, 0], tickets=[[0], []])
    >>> table.winners
    (0,)
    """

    scores: tuple[Score, ...]
    """In order of seat."""
    winners: tuple[int, ...]
    """Empty while a hand, a passenger or a route's owner is unknown."""
    unknown_hands: tuple[int, ...]
    """This and the next two fields are as in `Score`."""
    unassigned_routes: int
    unknown_passengers: int
    _stations: bool = field(repr=False)

    def __str__(self) -> str:
        return "\n".join(self._ranked() if self.winners else self._unranked())

    def _ranked(self) -> list[str]:
        ranking = sorted(self.scores, key=lambda score: score.place or 0)
        rows = [[score.place, *self._row(score)] for score in ranking]
        lines = [text_table([">Place", *self._headers(">Final")], rows)]
        best = ranking[0].final
        if sum(score.final == best for score in self.scores) > len(self.winners):
            lines.append("A tie-break decides first place.")
        return lines

    def _unranked(self) -> list[str]:
        """In order of seat, since any other order would suggest a leader."""
        lines = ["No winner can be named from what is known."]
        if self.unknown_hands:
            names = ", ".join(self.scores[seat].name for seat in self.unknown_hands)
            lines.append(f"This leaves out the unknown tickets of {names}.")
        if self.unassigned_routes:
            routes = counted(self.unassigned_routes, "route")
            lines.append(f"{routes} of an unnamed opponent scored for nobody.")
        lines += _left_out(self.unknown_passengers)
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


def _left_out(passengers: int) -> list[str]:
    unknown = counted(passengers, "passenger")
    return [f"This leaves out {unknown} of unknown colour."] if passengers else []
