"""Whether a ticket's two ends are joined, and where they come nearest, if either may be an area."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET
from fastttr._board.graph import Graph
from fastttr._kernels.dijkstra import FAR, NO_ROUTE, across, new_search, spread
from fastttr._kernels.weights import ANY_WEIGHT, Batch, label_groups, row_of, weigh_row
from fastttr._programs.ends import Ends
from fastttr._runtime.compiler import inlined, kernel


@inlined
def end_count(ends: Ends) -> int:
    return len(ends.first_city) - 1


@inlined
def are_apart(ends: Ends, a: int, b: int, labels: Ints, offset: int, stride: int) -> bool:
    """Whether two ends share no label. City c has its label at `offset + c * stride`."""
    if max(a, b) < ends.first_area:
        return bool(labels[offset + a * stride] != labels[offset + b * stride])
    for i in range(ends.first_city[a], ends.first_city[a + 1]):
        label = labels[offset + ends.cities[i] * stride]
        for j in range(ends.first_city[b], ends.first_city[b + 1]):
            if labels[offset + ends.cities[j] * stride] == label:
                return False
    return True


@inlined
def is_split(ends: Ends, ticket: int, labels: Ints) -> bool:
    """`are_apart` for a ticket's ends, where each city has one label."""
    return are_apart(ends, ends.of_ticket[ticket, 0], ends.of_ticket[ticket, 1], labels, 0, 1)


@inlined
def cheapest_city(ends: Ends, end: int, costs: Ints) -> int:
    """The first of an end's cities that has the least cost."""
    best: int = ends.cities[ends.first_city[end]]
    for i in range(ends.first_city[end] + 1, ends.first_city[end + 1]):
        if costs[ends.cities[i]] < costs[best]:
            best = ends.cities[i]
    return best


@kernel
def cut_off_tickets(graph: Graph, ends: Ends, batch: Batch, tickets: Ints, cut_off: Ints) -> None:
    """Fill `cut_off` [n, h], for checked input: whether each ticket's ends are apart."""
    weights = np.empty(len(graph.routes), np.int64)
    region = np.empty(len(graph.first_arc) - 1, np.int64)
    for row in range(len(cut_off)):
        if row < max(len(batch.owners), len(batch.seats)):
            weigh_row(graph, batch, row, weights)
            label_groups(graph, weights, ANY_WEIGHT, region)
        hand = tickets[row_of(tickets, row)]
        for i in range(len(hand)):
            cut_off[row, i] = hand[i] != NO_TICKET and is_split(ends, hand[i], region)


@kernel
def nearest_pair(graph: Graph, weights: Ints, starts: Ints, finishes: Ints) -> tuple[int, int]:
    """The start and the finish with the lightest path between them; the first, if none has one."""
    search = new_search(graph)
    for city in range(len(search.distance)):
        search.distance[city] = FAR
    for i in range(len(starts)):
        search.distance[starts[i]] = 0
    spread(graph, weights, search)
    finish = finishes[0]
    for i in range(len(finishes)):
        if search.distance[finishes[i]] < search.distance[finish]:
            finish = finishes[i]
    if search.distance[finish] == FAR:
        return starts[0], finish
    start = finish
    while search.via[start] != NO_ROUTE:
        start = across(graph, search.via[start], start)
    return start, finish
