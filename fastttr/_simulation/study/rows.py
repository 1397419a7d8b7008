"""The rows of a study's tables. A share is of all games, unless it says otherwise."""

from dataclasses import dataclass

from fastttr._base.results import Result
from fastttr._board.names import City
from fastttr._simulation.intervals import Estimate


@dataclass(frozen=True)
class OverallRow(Result):
    score: Estimate
    winning_score: Estimate
    turns: Estimate
    """By all seats together."""
    tickets_held: Estimate
    """By each player."""
    completed: Estimate | None
    """Of the tickets held."""


@dataclass(frozen=True)
class TicketRow(Result):
    id: int
    city_a: City
    city_b: City
    points: int
    offered: Estimate
    kept: Estimate | None
    """Of the games in which it was offered."""
    completed: Estimate | None
    """Of the games in which it was kept."""
    held_by_winner: Estimate
    holder_win_rate: Estimate | None
    """Over the games in which it was kept. A tie shares the win."""


@dataclass(frozen=True)
class RouteRow(Result):
    id: int
    city_a: City
    city_b: City
    length: int
    color: str
    claimed: Estimate
    claimed_by_winner: Estimate


@dataclass(frozen=True)
class ColorRow(Result):
    """It is about the routes of a colour, whichever cards paid for them."""

    color: str
    routes: int
    cars: int
    supply: float
    """Its share of the cars on the board."""
    use: Estimate | None
    """Its share of the cars laid."""
    claimed: Estimate | None
    """The share of its cars that are laid."""


@dataclass(frozen=True)
class ChokepointRow(Result):
    """All the routes between two cities. Detours are those of an otherwise empty board."""

    city_a: City
    city_b: City
    routes: int
    tickets_cut_off: int
    """The tickets of the deck that have no other way."""
    tickets_detoured: int
    detour_cars: int
    """The extra cars that those tickets need, added up."""
    claimed: Estimate
    closed: Estimate
    """No route is left to claim."""
    cars_lost: Estimate
    """In a game, the detours of the tickets held by players who end up shut out."""


@dataclass(frozen=True)
class SeatRow(Result):
    seat: int
    win_rate: Estimate
    advantage: Estimate
    """The win rate, less an equal share."""
    score: Estimate


@dataclass(frozen=True)
class ScoreRow(Result):
    score: int
    players: int
    """How many ended on it."""
    games_won: int
    share: Estimate
    """Of all final scores."""


@dataclass(frozen=True)
class ChangeRow(Result):
    """One figure on two boards. An id or an estimate is None where a board lacks the item."""

    item: str
    measure: str
    id_before: int | None
    id_after: int | None
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None
    """After, less before."""
