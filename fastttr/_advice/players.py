"""The number of players and their scores. No answer rests on a guess at either."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fastttr._advice.claims import with_route, with_station
from fastttr._advice.sightings import seats_known
from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._game.knowledge import Knowledge
from fastttr._queries import inputs
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._rules.standings import Score, Standings, score_seats

# The number of players. No answer rests on a guess at it.

NO_PLAYERS = "the number of players is not known"
CLOSED_TWIN = "whether a claim has closed the other half of its double route"


class UnknownPlayersError(FastTTRError):
    """The commands and the prompt catch this, to say how each of them takes the number."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.reason = f"{what} depends on the number of players"

    def __str__(self) -> str:
        return f"{self.reason}; give players, or call set_players"


def require_players(table: Knowledge, what: str) -> int:
    if table.players is None:
        raise UnknownPlayersError(what)
    return table.players


def check_twins(table: Knowledge) -> None:
    """Refuse a question about the free routes, if nothing says which of them are closed."""
    if table.players is None and are_twins_in_doubt(table.board, table.owners, table.seat):
        raise UnknownPlayersError(CLOSED_TWIN)


def are_twins_in_doubt(board: Board, owners: ArrayLike, seat: int) -> bool:
    """Whether the queries need `players` for a position, or for any of a batch."""
    try:
        inputs.require_players(board, np.array(owners, np.int8, ndmin=2), inputs.SEAT_ROWS[seat])
    except FastTTRError:
        return True
    return False


def with_players(table: Knowledge, players: object) -> Knowledge:
    """Everything is built again, so that whatever contradicts the number is refused."""
    rules = table.board.rules
    count = whole_number(players, "players", rules.min_players, rules.max_players)
    try:
        _check_seats(table, count)
        after = replace(table, players=count, claims=(), stations=())
        for route, owner in table.claims:
            after = with_route(after, route, after.owner_of(owner))
        for city, owner in table.stations:
            after = with_station(after, table.board.cities[city], after.owner_of(owner))
    except FastTTRError as error:
        raise FastTTRError(f"this cannot be a game for {count}: {error}") from None
    return after


def _check_seats(table: Knowledge, count: int) -> None:
    if table.names and len(table.names) != count:
        raise FastTTRError(f"its players are {', '.join(table.names)}")
    last = seats_known(replace(table, players=None)) - 1
    if last >= count:
        raise FastTTRError(f"seat {last} is in use, and seats count from 0")
    has_opponent_built = any(who != table.seat for _, who in (*table.claims, *table.stations))
    if table.players == 2 and count != 2 and has_opponent_built:
        raise FastTTRError('what "someone" built went to your one opponent; take it back first')


def last_round_warning(table: Knowledge) -> str | None:
    """What "someone" has laid says more, the fewer opponents share it."""
    warning = table.last_round_warning()
    if table.players is not None:
        return warning
    fewest = max(2, table.board.rules.min_players, seats_known(table))
    if replace(table, players=fewest).last_round_warning() != warning:
        raise UnknownPlayersError("how near the last round is")
    return warning


# The table's scores, from what the advisor knows. What it does not know is passed as unknown.


def standings_of(table: Knowledge) -> Standings:
    require_players(table, "who leads")
    return _scored(table, _unknown_hands(table))


def score_of(table: Knowledge, seat: int) -> Score:
    unknown = _unknown_hands(table)
    if table.players is None:
        # Anybody may sit in the seats that I have not heard of.
        seats = max(table.board.rules.max_players, table.seats, seat + 1)
        unknown += range(table.seats, seats)
        table = replace(table, players=seats)
    return _scored(table, unknown).scores[seat]


def _unknown_hands(table: Knowledge) -> list[int]:
    """Only a count can show that the tickets which I was told of are all that a seat holds."""
    if not table.board.tickets:
        return []
    counts = dict(table.ticket_counts)
    opponents = (seat for seat in range(table.seats) if seat != table.seat)
    return [seat for seat in opponents if counts.get(seat) != len(table.hand(seat))]


def _scored(table: Knowledge, unknown: list[int]) -> Standings:
    seats = range(table.seats)
    hands = [[card.ticket for card in table.hand(seat)] for seat in seats]
    names = [table.name_of(seat) for seat in seats]
    taken = np.zeros((table.seats, PASSENGER_KINDS), np.int8)
    for color, seat in table.passengers:
        taken[seat, color] += 1
    stations = table.station_owners
    return score_seats(table.board, table.owners, hands, stations, names, taken, unknown)
