"""Exact peers for draws on real hands: a plain compiled Dreyfus-Wagner, and a MILP in SciPy.

Each gets every advantage. Its graphs are ready in its own format, with one edge for a double
route. Tickets that are done or cut off are dropped, cities that the mover has joined count as one,
and held tickets that touch are merged. Each function here returns the job to time.
"""

import numba
import numpy as np

import fastttr as ttr
from bench.harness.peers import Problem
from bench.harness.workloads import ticket_ends
from fastttr.pytest_plugin._workloads import PLAYERS
from tests.twins import flows, forests

UNREACHABLE = ttr.UNREACHABLE
WIDTH = 48
"""Rows are padded to this many cities. With a fixed width, the inner loops are a few vectors."""
FAR = 8000
"""No path. Two of these still fit an int16."""


def flow_milp(hands):
    """A program for each subset of each draw. Only solving them is timed, not building them."""
    board, rows = hands.board, []
    for draw, owners, held, player in zip(*hands.arrays, strict=True):
        arguments = board, draw, owners, held, player, PLAYERS
        rows.append(forests.draw_costs(*arguments, solver=flows.flow_solvers))
    return lambda: [[solve() for solve in row] for row in rows]


def dreyfus_wagner(hands):
    """One table for each draw, which all its subsets share."""
    is_mine, is_free = hands.owners == hands.player[:, None], hands.owners == ttr.FREE
    problem = Problem(hands.board, np.select([is_mine, is_free], [0, ttr.FREE], ttr.OTHER))
    assert problem.cities <= WIDTH
    a, b = np.array(problem.edges).T
    matrices = np.full((len(is_mine), problem.cities, WIDTH), FAR, np.int16)
    matrices[:, a, b] = matrices[:, b, a] = np.minimum(problem.weights, FAR)
    matrices[:, range(problem.cities), range(problem.cities)] = 0
    ends = ticket_ends(hands.board)
    return lambda: _all_draws(matrices, ends, hands.draws, hands.held)


@numba.njit
def _all_draws(matrices, ends, draws, held):
    costs = np.empty((len(draws), 1 << draws.shape[1]), np.int32)
    for row in range(len(draws)):
        _one_draw(_floyd_warshall(matrices[row]), ends, draws[row], held[row], costs[row])
    return costs


@numba.njit
def _one_draw(distances, ends, draw, held, costs):
    """A part is a drawn ticket or a group of held ones, as a mask of its endpoints."""
    endpoints = [0][:0]
    parts, cut_off = [0][:0], 0
    for i, ticket in enumerate(draw):
        parts.append(_endpoint_mask(distances, ends, ticket, endpoints))
        if ticket != -1 and distances[ends[ticket, 0], ends[ticket, 1]] == FAR:
            cut_off |= 1 << i
    for ticket in held:
        group = _endpoint_mask(distances, ends, ticket, endpoints)
        for i in range(len(parts) - 1, len(draw) - 1, -1):
            if parts[i] & group:
                group |= parts.pop(i)
        if group:
            parts.append(group)
    cheapest = _forests(_trees(distances, endpoints), endpoints, parts)
    all_held = len(cheapest) - len(costs)
    for subset in range(len(costs)):
        costs[subset] = UNREACHABLE if subset & cut_off else cheapest[all_held + subset]


@numba.njit
def _endpoint_mask(distances, ends, ticket, endpoints):
    """A ticket's bits among the endpoints, which grow as needed. 0 if it is done or cut off."""
    if ticket == -1 or not 0 < distances[ends[ticket, 0], ends[ticket, 1]] < FAR:
        return 0
    mask = 0
    for city in ends[ticket]:
        place = 0
        while place < len(endpoints) and distances[city, endpoints[place]] > 0:
            place += 1
        if place == len(endpoints):
            endpoints.append(city)
        mask |= 1 << place
    return mask


@numba.njit
def _floyd_warshall(matrix):
    distances, row = matrix.copy(), np.empty(WIDTH, np.int16)
    for via in range(len(distances)):
        for city in range(WIDTH):
            row[city] = distances[via, city]
        for start in range(len(distances)):
            first_leg = distances[start, via]
            for city in range(WIDTH):
                distances[start, city] = min(
                    distances[start, city], np.int16(first_leg + row[city])
                )
    return distances


@numba.njit
def _trees(distances, endpoints):
    """[set, city]: the cheapest tree over both. Sets omit the last endpoint, which saves 2/3."""
    table = np.empty((1 << max(len(endpoints) - 1, 0), WIDTH), np.int16)
    forks, best = np.empty(WIDTH, np.int16), np.empty(WIDTH, np.int16)
    for i in range(len(endpoints) - 1):
        for city in range(WIDTH):
            table[1 << i, city] = distances[endpoints[i], city]
    for whole in range(1, len(table)):
        rest = whole & (whole - 1)
        if rest == 0:
            continue
        for city in range(WIDTH):
            forks[city] = best[city] = FAR
        part = rest
        while part:
            left, right = np.uint64(part), np.uint64(whole ^ part)  # No test for negative indices.
            for city in range(WIDTH):
                forks[city] = min(forks[city], np.int16(table[left, city] + table[right, city]))
            part = (part - 1) & rest
        for fork in range(len(distances)):
            at_fork = forks[fork]
            for city in range(WIDTH):
                best[city] = min(best[city], np.int16(at_fork + distances[fork, city]))
        for city in range(WIDTH):
            table[whole, city] = best[city]
    return table


@numba.njit
def _forests(table, endpoints, parts):
    """For each set of parts, the cheapest way to share them out among trees."""
    cheapest = np.zeros(1 << len(parts), np.int64)
    for whole in range(1, len(cheapest)):
        mask = 0
        for i in range(len(parts)):
            if whole >> i & 1:
                mask |= parts[i]
        cheapest[whole] = _one_tree(table, endpoints, mask)
        part = rest = whole & (whole - 1)
        while part:
            cheapest[whole] = min(cheapest[whole], cheapest[part] + cheapest[whole ^ part])
            part = (part - 1) & rest
    return cheapest


@numba.njit
def _one_tree(table, endpoints, mask):
    for last in range(len(endpoints) - 1, 0, -1):
        if mask >> last & 1:
            return table[mask ^ 1 << last, endpoints[last]]
    return 0
