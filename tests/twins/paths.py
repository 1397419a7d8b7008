"""Masking and shortest paths."""

from math import inf

FREE = -1
UNREACHABLE = 1_000_000


def open_routes(board, owners=None, player=0, players=None, weights=None):
    """{route id: (city, city, cars to lay)} for each route that `player` has or may claim."""
    owners = [FREE] * len(board.routes) if owners is None else list(owners)
    pairs = [frozenset((route.city_a, route.city_b)) for route in board.routes]
    closed = set()
    if players is not None and players < board.rules.double_routes_from:
        closed = {pair for pair, owner in zip(pairs, owners, strict=True) if owner != FREE}
    routes = {}
    for i, route in enumerate(board.routes):
        if owners[i] == player:
            routes[i] = (route.city_a, route.city_b, 0)
        elif owners[i] == FREE and pairs[i] not in closed:
            cars = route.length + route.mountains if weights is None else int(weights[i])
            routes[i] = (route.city_a, route.city_b, cars)
    return routes


def relax(routes, costs):
    """Bellman-Ford from the starting `costs`, by city. Cities out of reach are left out."""
    costs = dict(costs)
    changed = True
    while changed:
        changed = False
        for a, b, cars in routes.values():
            for here, there in ((a, b), (b, a)):
                if here in costs and costs[here] + cars < costs.get(there, inf):
                    costs[there] = costs[here] + cars
                    changed = True
    return costs


def distance(routes, a, b):
    return relax(routes, {a: 0}).get(b, UNREACHABLE)


def reweighted(routes, per_car, per_route):
    """The same routes, each unclaimed one costing so much for a car and so much for itself."""
    return {i: (a, b, n and n * per_car + per_route) for i, (a, b, n) in routes.items()}


def cities_of(board, place):
    return board.countries.get(place, (place,))


def ways(board, ticket):
    """Every pair of cities that would complete a ticket, each with its points."""
    return [
        (a, b, points)
        for start, end, points in ticket.choices
        for a in cities_of(board, start)
        for b in cities_of(board, end)
    ]


def ticket_costs(board, owners=None, player=0, players=None, weights=None):
    routes = open_routes(board, owners, player, players, weights)
    all_ways = [ways(board, ticket) for ticket in board.tickets]
    costs = {a: relax(routes, {a: 0}) for a in {a for own in all_ways for a, _, _ in own}}
    return [min(costs[a].get(b, UNREACHABLE) for a, b, _ in own) for own in all_ways]
