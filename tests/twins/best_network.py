"""The best network, by trying every set of routes."""

from itertools import combinations

FREE = -1


def ends(piece):
    return frozenset((piece.city_a, piece.city_b))


def score(board, routes, tickets):
    groups = []
    for route in routes:
        joined = ends(board.routes[route])
        touched = [group for group in groups if group & joined]
        groups = [group for group in groups if not group & joined] + [joined.union(*touched)]
    points = dict(board.rules.route_points)
    return sum(points[board.routes[route].length] for route in routes) + sum(
        board.tickets[ticket].points
        for ticket in tickets
        if any(ends(board.tickets[ticket]) <= group for group in groups)
    )


def is_allowed(board, routes, trains, owners, players):
    """For seat 0."""
    closes_twins = players is not None and players < board.rules.double_routes_from
    closed = {
        ends(route)
        for route, owner in zip(board.routes, owners, strict=True)
        if owner == 0 or (owner != FREE and closes_twins)
    }
    pairs = {ends(board.routes[route]) for route in routes}
    return (
        all(owners[route] == FREE for route in routes)
        and len(pairs - closed) == len(routes)
        and sum(board.routes[route].length for route in routes) <= trains
    )


def best_score(board, trains, tickets, owners, players):
    mine = [route for route, owner in enumerate(owners) if owner == 0]
    free = [route for route, owner in enumerate(owners) if owner == FREE]
    return max(
        score(board, [*mine, *routes], tickets)
        for size in range(len(free) + 1)
        for routes in combinations(free, size)
        if is_allowed(board, routes, trains, owners, players)
    )
