"""What a claim earns at once beside its route's points: attractions and passengers."""

import numpy as np

from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.passengers import colors_waiting
from fastttr._runtime.compiler import inlined, inner

_SURE = 0.3
"""The doubt that is left about a lead when nothing more can be taken."""


@inlined
def claim_points(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """A route's points, with its mountains and a rough figure for what lies at its ends."""
    points: int = board.route_points[route]
    if board.bonuses[0].has_rare_measures:
        points += points_at_ends(board, view, route)
    return points


@inner
def points_at_ends(board: BoardRecord, view: ViewRecord, route: int) -> int:
    points, ladder = 0, board.bonuses[0].passenger_points
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        points += new_attraction(board, view, city)
        if colors_waiting(board, view.table, city):
            # The passengers of a colour share its two best prizes.
            points += (ladder[0] + ladder[1]) // board.passengers_per_color
    return points


@inner
def new_attraction(board: BoardRecord, view: ViewRecord, city: int) -> int:
    """The points of a city's attraction, unless one of my routes touches it already."""
    points: int = board.places[city].attraction
    if points:
        for arc in range(board.first_arc[city], board.first_arc[city + 1]):
            if view.table.owners[board.arcs[arc].route] == view.mine.seat:
                return 0
    return points


@inner
def chance_to_lead(lead: float, doubt: float) -> float:
    """A smooth step from 0 to 1, as wide as `doubt`. A tie counts as a lead."""
    margin = lead + 0.5
    return float(0.5 + 0.5 * margin / np.sqrt(margin * margin + (_SURE + doubt) ** 2))


@inner
def passenger_worth(board: BoardRecord, view: ViewRecord, color: int) -> float:
    """The points that one more passenger of a colour should bring."""
    table, waiting, trains = view.table, 0, board.trains
    for slot in range(board.passenger_count):
        waiting += table.waiting[slot] == color
    for seat in range(board.players):
        trains = min(trains, table.trains[seat])
    to_come = waiting * trains / board.trains / board.players
    held = table.passengers[view.mine.seat, color]
    with_it = _prize(board, view, color, held + 1, to_come)
    return with_it - _prize(board, view, color, held, to_come)


@inner
def _prize(board: BoardRecord, view: ViewRecord, color: int, held: int, to_come: float) -> float:
    """What a colour should pay me, if each seat has about `to_come` more of it to take."""
    ladder, rank = board.bonuses[0].passenger_points, 0.0
    for seat in range(board.players):
        if seat != view.mine.seat:
            rank += 1 - chance_to_lead(held - view.table.passengers[seat, color], np.sqrt(to_come))
    place = min(int(rank), len(ladder) - 2)
    prize = ladder[place] + (rank - place) * (ladder[place + 1] - ladder[place])
    chance_of_any = 1.0 if held else to_come / (1 + to_come)
    return float(prize * chance_of_any)
