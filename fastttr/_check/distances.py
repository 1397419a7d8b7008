"""How far apart the places of each ticket's choices are, on the empty board."""

import numpy as np

from fastttr._board.board import Board
from fastttr._board.constants import UNREACHABLE
from fastttr._board.pieces import Ticket, places_of
from fastttr._queries.costs import ticket_costs


def choice_costs(board: Board) -> list[list[int]]:
    """For each ticket, the cars that each of its choices needs."""
    cheapest = ticket_costs(board).tolist()
    pair_counts = np.diff(board._compiled.choices.first).tolist()
    return [
        [cars] if pairs == 1 else _costs_of(board, ticket)
        for ticket, cars, pairs in zip(board.tickets, cheapest, pair_counts, strict=True)
    ]


def _costs_of(board: Board, ticket: Ticket) -> list[int]:
    from scipy.sparse.csgraph import dijkstra

    city_ids = board._places.city_ids
    cars = dijkstra(board._compiled.matrix, indices=city_ids(ticket.city_a), min_only=True)
    cars = np.minimum(cars, UNREACHABLE)
    return [int(cars[city_ids(end)].min()) for _, end in places_of(ticket)]
