"""The rows of a study's tables. A share is of all games, unless it says otherwise."""

from dataclasses import dataclass

from fastttr._base.results import Result
from fastttr._board.names import City
from fastttr._board.pieces import Choice
from fastttr._simulation.intervals import Estimate


@dataclass(frozen=True)
class OverallRow(Result):
    """The means of a study, over all of its games.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.overall[0].winning_score.value >= study.overall[0].score.value
    True
    """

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
    """What happened to one ticket. A share is of all games, unless it says otherwise.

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
    """Of the games in which it was offered."""
    completed: Estimate | None
    """Of the games in which it was kept."""
    held_by_winner: Estimate
    holder_win_rate: Estimate | None
    """Over the games in which it was kept. A tie shares the win."""
    choices: tuple[Choice, ...] = ()
    """All of them, if it has several. Its cities and points are then those of the lowest."""


@dataclass(frozen=True)
class RouteRow(Result):
    """The shares of games in which a route is claimed by anyone, and by a winner.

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

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> study.colors[0].color, study.colors[0].routes, study.colors[0].cars
    ('red', 7, 27)
    """

    color: str
    routes: int
    cars: int
    """With one more for each mountain, here and in the shares."""
    supply: float
    """Its share of the cars on the board."""
    use: Estimate | None
    """Its share of the cars laid."""
    claimed: Estimate | None
    """The share of its cars that are laid."""


@dataclass(frozen=True)
class ChokepointRow(Result):
    """All the routes between two cities. Detours are those of an otherwise empty board.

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
    """How the player in one seat fares. Seat 0 starts.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> round(sum(row.win_rate.value for row in study.seats), 6)
    1.0
    """

    seat: int
    win_rate: Estimate
    advantage: Estimate
    """The win rate, less an equal share."""
    score: Estimate


@dataclass(frozen=True)
class BonusRow(Result):
    """What one of the board's bonuses is worth.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("europe"), ["greedy", "greedy"], games=10)
    >>> [row.bonus for row in study.bonuses]
    ['longest_path_bonus', 'station_points']
    """

    bonus: str
    """The name of its field in a `Score`, or "mountain_points"."""
    points: Estimate
    """The mean of all players."""
    winner_points: Estimate
    """The mean of the winners. A tie shares the win."""
    earned: Estimate
    """The share of players who score anything for it."""
    earner_win_rate: Estimate | None
    """Of those players."""


@dataclass(frozen=True)
class ScoreRow(Result):
    """How often one final score occurred.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), ["greedy", "greedy"], games=10)
    >>> sum(row.players for row in study.scores)
    20
    """

    score: int
    players: int
    """How many ended on it."""
    games_won: int
    share: Estimate
    """Of all final scores."""


@dataclass(frozen=True)
class StyleRow(Result):
    """How one style of play fares, over all the seats that it takes. All are None if it took none.

    Examples
    --------
    >>> study = ttr.study(ttr.load_board("usa"), styles=["greedy", "random"], games=12)
    >>> [row.style for row in study.styles]
    ['greedy', 'random']
    """

    style: str
    win_rate: Estimate | None
    score: Estimate | None
    tickets_held: Estimate | None
    completed: Estimate | None
    """Of the tickets held."""
    holder_win_rate: Estimate | None
    """That of its average ticket: each game counts once for every ticket held."""


@dataclass(frozen=True)
class TicketStyleRow(Result):
    """What happened to one ticket in the hands of one style.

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
    """Those in which this style kept it. The shares are of these."""
    completed: Estimate | None
    holder_win_rate: Estimate | None
    edge: Estimate | None
    """The holder's win rate, less that of the style's average ticket."""
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class DisagreementRow(Result):
    """A ticket that does better for one style than for another, by more than chance explains.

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
    """That style's `edge` with the ticket."""
    worse_for: str
    worse_edge: Estimate
    p_value: float
    """For the two edges being equal in log odds, corrected for all tickets and pairs of styles."""
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class ChangeRow(Result):
    """One figure on two boards. An id or an estimate is None where a board lacks the item.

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
    """After, less before."""
