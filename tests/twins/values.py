"""What the model of draws knows for certain, worked out plainly."""

import math

import networkx as nx


def graph_of(board, weights):
    """`weights` has each route's, or None if it is closed."""
    graph = nx.MultiGraph()
    graph.add_nodes_from(board.cities)
    for route, weight in zip(board.routes, weights, strict=True):
        if weight is not None:
            graph.add_edge(route.city_a, route.city_b, weight=weight)
    return graph


def way_round(board, weights, start, finish, free, lost):
    ends = lost is not None and {board.routes[lost].city_a, board.routes[lost].city_b}
    changed = [
        None if {route.city_a, route.city_b} == ends else 0 if i in free else weight
        for i, (route, weight) in enumerate(zip(board.routes, weights, strict=True))
    ]
    found = nx.single_source_dijkstra_path_length(graph_of(board, changed), start)
    return found.get(finish, math.inf)


def is_done(board, owners, player, ticket):
    mine = graph_of(board, [0 if owner == player else None for owner in owners])
    return nx.has_path(mine, ticket.city_a, ticket.city_b)
