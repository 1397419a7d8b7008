"""A study's tables: their rows, and how they print."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Self, TypeVar

from fastttr._base.results import Result, plain_values
from fastttr._base.text import column_table, text_table
from fastttr._board.names import City
from fastttr._board.pieces import Choice
from fastttr._map_rules import MAP_RULES
from fastttr._simulation.intervals import (
    Estimate,
    brief_column,
    estimate_columns,
    turn_order,
    value_text,
)
from fastttr._simulation.tournament import Performance

Row = TypeVar("Row", bound=Result)

# The fields and bonuses whose names are not plain words already.
_WORDS = {
    "win_rate": "wins",
    "holder_win_rate": "holder wins",
    "earner_win_rate": "earner wins",
    "better_edge": "edge",
    "worse_edge": "edge",
    "winner_points": "winner's points",
    "longest_path_bonus": "longest path",
    "most_tickets_bonus": "most tickets",
    "most_cities_bonus": "most cities",
    "station_points": "unbuilt stations",
    "mandala_points": "mandala",
    "district_points": "districts",
    "attraction_points": "attractions",
    **{rule.points: rule.name.replace("_", " ") for rule in MAP_RULES},
    "mountain_points": "mountains",
}
_STYLE_NAMES = ("style", "better_for", "worse_for")
_OF_SOME_MAPS = ("choices", "mountains")


@dataclass(frozen=True)
class OverallRow(Result):
    """The means of a study, over all of its games.

    Attributes
    ----------
    score, winning_score : Estimate
        The mean score of all players, and that of the winners.
    turns : Estimate
        In a game, by all seats together.
    tickets_held : Estimate
        By a player, at the end.
    completed : Estimate or None
        The share of those tickets that are completed.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.overall[0].winning_score.value >= study.overall[0].score.value
    True
    """

    score: Estimate
    winning_score: Estimate
    turns: Estimate
    tickets_held: Estimate
    completed: Estimate | None


@dataclass(frozen=True)
class TicketRow(Result):
    """What happened to one ticket. An estimate with no trials is None.

    Attributes
    ----------
    id, city_a, city_b, points
        The ticket.
    offered : Estimate
        The share of games in which anyone is offered it.
    kept : Estimate or None
        Of those games, the share in which someone keeps it.
    completed, holder_win_rate : Estimate or None
        Of the games in which it is kept, the share in which it is completed, and the share that its
        holder wins. A tie shares the win.
    held_by_winner : Estimate
        The share of all games in which a winner holds it. Tied players all count as winners.
    choices : tuple of Choice
        All of them, if it has several. Its cities and points are then those of the lowest.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.tickets[4].id, 0 <= study.tickets[4].offered.value <= 1
    (4, True)
    """

    id: int
    city_a: City
    city_b: City
    points: int
    offered: Estimate
    kept: Estimate | None
    completed: Estimate | None
    held_by_winner: Estimate
    holder_win_rate: Estimate | None
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class RouteRow(Result):
    """The shares of games in which a route is claimed by anyone, and by a winner.

    Attributes
    ----------
    id, city_a, city_b, length, color, mountains
        The route.
    claimed, claimed_by_winner : Estimate
        Tied players all count as winners.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.routes[0].claimed.value >= study.routes[0].claimed_by_winner.value
    True
    """

    id: int
    city_a: City
    city_b: City
    length: int
    color: str
    claimed: Estimate
    claimed_by_winner: Estimate
    mountains: int = 0


@dataclass(frozen=True)
class ColorRow(Result):
    """The routes of one colour, whichever cards paid for them.

    Attributes
    ----------
    color : str
    routes, cars : int
        How many routes have the colour, and the cars that they take. Here and in the shares, a
        mountain counts as one more car.
    supply : float
        Their share of the cars on the board.
    use : Estimate or None
        Their share of the cars laid. If it is above `supply`, the colour is in demand.
    claimed : Estimate or None
        The share of their own cars that are laid.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.colors[0].color, study.colors[0].routes, study.colors[0].cars
    ('red', 7, 27)
    """

    color: str
    routes: int
    cars: int
    supply: float
    use: Estimate | None
    claimed: Estimate | None


@dataclass(frozen=True)
class ChokepointRow(Result):
    """All the routes between two cities. Detours are those of an otherwise empty board.

    Attributes
    ----------
    city_a, city_b, routes
        The cities, and how many routes join them.
    tickets_cut_off : int
        How many tickets of the deck have no other way.
    tickets_detoured, detour_cars : int
        How many need a longer way without these routes, and the extra cars in all.
    claimed, closed : Estimate
        The shares of games in which at least one is claimed, and in which none is left to claim.
    cars_lost : Estimate
        In a game, the detours of the tickets held by players who end up shut out.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> max(row.routes for row in study.chokepoints)
    2
    """

    city_a: City
    city_b: City
    routes: int
    tickets_cut_off: int
    tickets_detoured: int
    detour_cars: int
    claimed: Estimate
    closed: Estimate
    cars_lost: Estimate


@dataclass(frozen=True)
class BonusRow(Result):
    """What one of the board's bonuses is worth.

    Attributes
    ----------
    bonus : str
        The name of its field in a `Score`, or "mountain_points".
    points, winner_points : Estimate
        The mean points that it gives a player, and a winner. A tie shares the win.
    earned : Estimate
        The share of players who score anything for it.
    earner_win_rate : Estimate or None
        The win rate of those players.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("europe"), ["greedy", "greedy"], games=10)
    >>> [row.bonus for row in study.bonuses]
    ['longest_path_bonus', 'station_points']
    """

    bonus: str
    points: Estimate
    winner_points: Estimate
    earned: Estimate
    earner_win_rate: Estimate | None


@dataclass(frozen=True)
class ScoreRow(Result):
    """How often one final score occurred.

    Attributes
    ----------
    score : int
    players, games_won : int
        How many players ended on it, and how many games it won.
    share : Estimate
        Of all final scores.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> sum(row.players for row in study.scores)
    20
    """

    score: int
    players: int
    games_won: int
    share: Estimate


@dataclass(frozen=True)
class TicketStyleRow(Result):
    """What happened to one ticket in the hands of one style.

    Attributes
    ----------
    id, city_a, city_b, points, choices
        As in a `TicketRow`.
    style : str
    games : int
        Those in which this style kept it.
    completed, holder_win_rate : Estimate or None
        Shares of those games.
    edge : Estimate or None
        The holder's win rate, less that of the style's average ticket.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), styles=["greedy", "random"], games=12)
    >>> [(row.id, row.style) for row in study.ticket_styles][:3]
    [(0, 'greedy'), (0, 'random'), (1, 'greedy')]
    """

    id: int
    city_a: City
    city_b: City
    points: int
    style: str
    games: int
    completed: Estimate | None
    holder_win_rate: Estimate | None
    edge: Estimate | None
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class DisagreementRow(Result):
    """A ticket that does better for one style than for another, by more than chance explains.

    Attributes
    ----------
    id, city_a, city_b, points, choices
        As in a `TicketRow`.
    better_for, worse_for : str
        The two styles.
    better_edge, worse_edge : Estimate
        The `edge` that each has with the ticket.
    p_value : float
        For the two edges being equal in log odds, corrected for all tickets and pairs of styles.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), styles=["greedy", "random"], games=12)
    >>> [(row.id, row.better_for, row.worse_for) for row in study.disagreements]
    []
    """

    id: int
    city_a: City
    city_b: City
    points: int
    better_for: str
    better_edge: Estimate
    worse_for: str
    worse_edge: Estimate
    p_value: float
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class ChangeRow(Result):
    """One figure on two boards. An id or an estimate is None where a board lacks the item.

    Attributes
    ----------
    item, measure : str
        What it is about, such as a route; and a column of that table, such as "claimed".
    id_before, id_after : int or None
        For a ticket or a route, its id on each board.
    before, after, change : Estimate or None
        The change is `after` less `before`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> edited = usa.replace(routes=usa.routes[1:])
    >>> comparison = ttr.compare_boards(usa, edited, ["greedy", "greedy"], games=10)
    >>> removed = comparison.routes[0]
    >>> removed.id_before, removed.id_after, removed.change
    (0, None, None)
    """

    item: str
    measure: str
    id_before: int | None
    id_after: int | None
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None


class _Layout(NamedTuple):
    row: type
    heading: str = ""
    """That of the rows' names."""
    printed: Sequence[str] = ()
    """The columns that print, the main figure first."""
    further: Sequence[str] = ()
    """Those that do not fit the same line. They print as a second part, which summaries omit."""


_SEAT_FIGURES = ("win_rate", "advantage", "score")
_STYLE_FIGURES = ("win_rate", "score", "tickets_held", "completed")
_PERFORMANCE_COLUMNS: dict[str, dict[str, Any]] = {
    "seats": {"seat": int} | dict.fromkeys(_SEAT_FIGURES, Estimate),
    "styles": {"style": str} | dict.fromkeys((*_STYLE_FIGURES, "holder_win_rate"), Estimate),
}
"""Any other table has a column for each field of its row."""
_LAYOUTS = {
    "overall": _Layout(OverallRow),
    "changes": _Layout(ChangeRow),
    "tickets": _Layout(
        TicketRow,
        "Ticket",
        ("holder_win_rate", "completed", "kept"),
        ("offered", "held_by_winner", "id"),
    ),
    "routes": _Layout(RouteRow, "Route", ("claimed", "claimed_by_winner", "id")),
    "colors": _Layout(ColorRow, "Colour", ("use", "supply", "claimed", "routes", "cars")),
    "chokepoints": _Layout(
        ChokepointRow,
        "Between",
        ("tickets_cut_off", "cars_lost", "closed", "claimed"),
        ("routes", "tickets_detoured", "detour_cars"),
    ),
    "seats": _Layout(Performance, "Seat", _SEAT_FIGURES),
    "bonuses": _Layout(BonusRow, "Bonus", ("points", "winner_points", "earned", "earner_win_rate")),
    "scores": _Layout(ScoreRow, ">Score", ("share", "players", "games_won")),
    "styles": _Layout(Performance, "Style", _STYLE_FIGURES),
    "ticket_styles": _Layout(
        TicketStyleRow, "Ticket", ("style", "holder_win_rate", "edge", "completed")
    ),
    "disagreements": _Layout(
        DisagreementRow, "Ticket", ("better_for", "better_edge", "worse_for", "worse_edge")
    ),
}


@dataclass(frozen=True, repr=False)
class Table(Generic[Row]):
    """A sequence of rows of one kind. It prints in aligned columns, 80 wide at most.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> [row.seat for row in study.seats]
    [0, 1]
    >>> list(study.seats.columns())[:4]
    ['seat', 'win_rate', 'win_rate_low', 'win_rate_high']
    """

    _name: str
    """Which of the layouts it has."""
    rows: tuple[Row, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def columns(self) -> dict[str, list[Any]]:
        """The table as `pandas.DataFrame` takes it.

        An estimate `x` gives the columns `x`, `x_low` and `x_high`, with NaN where there is none.
        `choices` is text. It and `mountains` are left out unless some row has any.
        """
        columns = {}
        for name, kind in self._columns().items():
            cells = [getattr(row, name) for row in self]
            if kind in (Estimate, Estimate | None):
                columns.update(estimate_columns(name, cells, math.nan))
            else:
                columns[name] = list(map(_choices_text, cells)) if name == "choices" else cells
        return columns

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        names = self._all_columns()
        rows = [{name: plain_values(getattr(row, name)) for name in names} for row in self]
        return {"rows": rows}

    def __str__(self) -> str:
        return "\n\n".join(self._parts())

    def __repr__(self) -> str:
        return f"<Table of {len(self)}: {', '.join(self._columns())}>"

    _repr_pretty_ = Result._repr_pretty_

    def _with(self, rows: Iterable[Row]) -> Self:
        return dataclasses.replace(self, rows=tuple(rows))

    def _all_columns(self) -> dict[str, Any]:
        """The type of each."""
        fields = dataclasses.fields(_LAYOUTS[self._name].row)
        return _PERFORMANCE_COLUMNS.get(self._name) or {field.name: field.type for field in fields}

    def _columns(self) -> dict[str, Any]:
        return {
            name: kind
            for name, kind in self._all_columns().items()
            if name not in _OF_SOME_MAPS or any(getattr(row, name) for row in self)
        }

    def _parts(self) -> list[str]:
        _, heading, *parts = _LAYOUTS[self._name]
        if self._name == "changes":
            return [_changes(self.rows)]
        if self._name == "overall":
            means = brief_column([getattr(self[0], name) for name in self._columns()])
            return [column_table({"Overall": map(words, self._columns()), ">Mean": means})]
        return [self._part(heading, fields) for fields in parts if fields]

    def _part(self, heading: str, fields: Sequence[str]) -> str:
        cells = map(name_of, self), *(_column(self.rows, field) for field in fields)
        return text_table((heading, *map(_heading, fields)), zip(*cells, strict=True))


def words(field: str) -> str:
    return _WORDS.get(field) or field.replace("_", " ")


def name_of(row: Any) -> str:
    """What a row is about."""
    match row:
        case TicketRow() | TicketStyleRow() | DisagreementRow():
            choices = row.choices or [(row.city_a, row.city_b, row.points)]
            return f"{row.city_a}–{_choices_text(choices)}"
        case RouteRow():
            cars = f"{row.length}+{row.mountains}" if row.mountains else row.length
            return f"{row.city_a}–{row.city_b} ({cars} {row.color})"
        case ChokepointRow():
            return f"{row.city_a}–{row.city_b}"
        case ColorRow():
            return row.color
        case Performance():
            return str(row.bot) if row.seat is None else turn_order(row.seat)
        case BonusRow():
            return words(row.bonus)
        case ChangeRow():
            return _item(row.item)
    return str(row.score)


def _heading(field: str) -> str:
    alignment = "" if field in _STYLE_NAMES else ">"
    return alignment + words(field).capitalize()


def _item(item: str) -> str:
    """A change's item is the name of a seat or a bonus, or is in the board's own words."""
    seat = item.removeprefix("seat ")
    if seat != item and seat.isdecimal():
        return f"{turn_order(int(seat))} seat"
    return _WORDS.get(item, item)


def _column(rows: Sequence[Any], field: str) -> Sequence[object]:
    cells = [getattr(row, field) for row in rows]
    if all(isinstance(cell, Estimate | None) for cell in cells):
        return brief_column(cells)
    # The only plain fractions in a table are shares.
    return [f"{cell:.1%}" if isinstance(cell, float) else cell for cell in cells]


def _changes(rows: Sequence[Any]) -> str:
    return column_table(
        {
            "Item": map(name_of, rows),
            "Measure": [words(row.measure) for row in rows],
            ">Change": _column(rows, "change"),
            ">Before": [value_text(row.before) for row in rows],
            ">After": [value_text(row.after) for row in rows],
        }
    )


def _choices_text(choices: Iterable[tuple[City, City, int]]) -> str:
    return " or ".join(f"{end} ({points})" for _, end, points in choices)
