"""The best network, by trying every set of routes."""

from functools import partial
from itertools import combinations

from tests.twins.scoring import connected, joined_choices, place_points

FREE = -1


def ends(piece):
    return frozenset((piece.city_a, piece.city_b))


def parts(board, mine, hand, can_lose):
    """The points for routes, for tickets and for the bonuses that need no opponent."""
    rules = board.rules
    routes = sum(
        dict(rules.route_points)[r.length] + rules.mountain_points * r.mountains for r in mine
    )
    tickets = 0
    for ticket in hand:
        loss = -min(points for *_, points in ticket.choices) if can_lose else 0
        tickets += max(joined_choices(board, ticket, partial(connected, mine)), default=loss)
    return routes, tickets, place_points(board, mine, hand)


def score(board, routes, tickets):
    mine, hand = [board.routes[i] for i in routes], [board.tickets[i] for i in tickets]
    return sum(parts(board, mine, hand, can_lose=False))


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
        and sum(board.routes[i].length + board.routes[i].mountains for i in routes) <= trains
    )


def best_score(board, trains, tickets, owners, players):
    mine = [route for route, owner in enumerate(owners) if owner == 0]
    free = [route for route, owner in enumerate(owners) if owner == FREE]
    allowed = {
        frozenset(routes)
        for size in range(len(free) + 1)
        for routes in combinations(free, size)
        if is_allowed(board, routes, trains, owners, players)
    }
    if list(board.rules.mandala_points) == sorted(board.rules.mandala_points):
        # One more route never lowers the score.
        allowed -= {routes - {route} for routes in allowed for route in routes}
    return max(score(board, [*mine, *routes], tickets) for routes in allowed)
