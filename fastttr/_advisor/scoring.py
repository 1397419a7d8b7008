"""The table's scores, from what the advisor knows. What it does not know is passed as unknown."""

from dataclasses import replace

import numpy as np

from fastttr._advisor.players import require_players
from fastttr._game.knowledge import Knowledge
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.scores import Score, Standings
from fastttr._rules.standings import score_seats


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
