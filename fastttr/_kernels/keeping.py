"""Which tickets of a draw to keep, given what each subset costs."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._kernels.weights import Batch, label_groups, row_of, weigh_routes
from fastttr._runtime.compiler import inner, kernel

CHOICE_FIELDS = KEPT, BUILT, COST, POINTS = range(4)


@inner
def best_subset(
    draw: Ints, points: Ints, costs: Ints, trains: int, fewest: int, excluded: int
) -> tuple[int, int, int, int]:
    """The set to keep, the part of it to build, the cars for that, and the net points.

    Any subset within `trains` and without the `excluded` tickets may be built. If that keeps too
    few, the tickets worth least are kept too, and lost. The most points win, then the fewest
    cars, then the first subset.
    """
    absent = offered = 0
    for i in range(len(draw)):
        absent |= (draw[i] == NO_TICKET) << i
        offered += draw[i] != NO_TICKET
    best_kept, best_built, best_cost, best_net = -1, 0, 0, 0
    for built in range(len(costs)):
        if built & (absent | excluded) or (built and costs[built] > trains):
            continue
        kept, count, net = built, 0, 0
        for i in range(len(draw)):
            if built >> i & 1:
                count, net = count + 1, net + points[draw[i]]
        for _ in range(count, min(fewest, offered)):
            cheapest = _worth_least(draw, points, kept | absent)
            kept, net = kept | 1 << cheapest, net - points[draw[cheapest]]
        if best_kept < 0 or net > best_net or (net == best_net and costs[built] < best_cost):
            best_kept, best_built, best_cost, best_net = kept, built, costs[built], net
    return best_kept, best_built, best_cost, best_net


@inner
def _worth_least(draw: Ints, points: Ints, excluded: int) -> int:
    least = -1
    for i in range(len(draw)):
        if not excluded >> i & 1 and (least < 0 or points[draw[i]] < points[draw[least]]):
            least = i
    return least


@kernel
def best_subsets(
    graph: Graph,
    ends: Ints,
    points: Ints,
    batch: Batch,
    draws: Ints,
    costs: Ints,
    trains: Ints,
    fewest: int,
    choices: Ints,
) -> None:
    """Fill `choices` [n, CHOICE_FIELDS] by `best_subset`."""
    weights = np.empty(len(graph.routes), np.int64)
    group = np.empty(len(graph.first_arc) - 1, np.int64)
    for row in range(len(costs)):
        draw, budget = draws[row_of(draws, row)], trains[row_of(trains, row)]
        excluded = 0
        if costs[row, 0] > budget:
            # The held tickets do not fit, so their track is no help to a ticket that is open.
            owners = batch.owners[row_of(batch.owners, row)]
            weigh_routes(graph, owners, batch.seats[row_of(batch.seats, row)], False, weights)
            label_groups(graph, weights, 0, group)
            budget = UNREACHABLE
            for i in range(len(draw)):
                if draw[i] != NO_TICKET:
                    excluded |= (group[ends[draw[i], 0]] != group[ends[draw[i], 1]]) << i
        choice = best_subset(draw, points, costs[row], budget, fewest, excluded)
        choices[row, KEPT], choices[row, BUILT], choices[row, COST], choices[row, POINTS] = choice
