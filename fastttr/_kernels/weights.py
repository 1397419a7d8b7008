"""A position as one weight per route, and the groups of cities that routes join."""

from fastttr._board.constants import FREE, OTHER
from fastttr._board.graph import Graph, Ints
from fastttr._compiler import inner, kernel

CLOSED = -1
"""The weight of a route that the player cannot use. Their own routes weigh 0."""


@kernel
def weigh_routes(graph: Graph, owners: Ints, seat: int, close_twins: bool, weights: Ints) -> bool:
    """Fill `weights` with the cars that each route takes. False if an owner is out of range."""
    routes = graph.routes
    valid = True
    for route in range(len(owners)):
        owner = owners[route]
        valid &= (owner >= FREE) & (owner <= OTHER)
        # Arithmetic, because branches on random owners are mispredicted.
        is_free = owner == FREE
        weights[route] = routes[route].length * is_free + CLOSED * ((owner != seat) & ~is_free)
    if close_twins:
        for route in range(len(owners)):
            twin = routes[route].twin
            if twin != route and owners[route] != FREE:
                while owners[twin] == FREE:
                    weights[twin] = CLOSED
                    twin = routes[twin].twin
    return valid


@inner
def leader_of(leaders: Ints, city: int) -> int:
    while leaders[city] != city:
        leaders[city] = leaders[leaders[city]]
        city = leaders[city]
    return city


@kernel
def label_groups(graph: Graph, weights: Ints, heaviest: int, leaders: Ints) -> None:
    """Label each city with the lowest city that open routes up to this weight join it to."""
    for city in range(len(leaders)):
        leaders[city] = city
    for route in range(len(weights)):
        if 0 <= weights[route] <= heaviest:
            a = leader_of(leaders, graph.routes[route].city_a)
            b = leader_of(leaders, graph.routes[route].city_b)
            leaders[max(a, b)] = min(a, b)
    for city in range(len(leaders)):
        leaders[city] = leaders[leaders[city]]
