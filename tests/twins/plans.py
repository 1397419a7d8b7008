"""Every network that a seat could build on a small board, with its score and what it takes."""

from itertools import combinations, product

import fastttr as ttr


def joined(routes, a, b):
    seen, grew = {a}, True
    while grew:
        ends = [{route.city_a, route.city_b} for route in routes]
        more = {city for pair in ends if pair & seen for city in pair} - seen
        seen, grew = seen | more, bool(more)
    return b in seen


def subsets(items, most):
    return [chosen for size in range(most + 1) for chosen in combinations(items, size)]


def ticket_points(tickets, routes):
    total = 0
    for ticket in tickets:
        made = [points for a, b, points in ticket.choices if joined(routes, a, b)]
        total += max(made, default=-min(points for *_, points in ticket.choices))
    return total


def borrowings(board, theirs, stations):
    """Each way for the stations at these cities to borrow a route, or none."""
    routes = [board.routes[i] for i in theirs]
    at = [[None, *(r for r in routes if city in (r.city_a, r.city_b))] for city in stations]
    return [[route for route in choice if route] for choice in product(*at)]


def score(board, tickets, mine, theirs, stations):
    rules, routes = board.rules, [board.routes[i] for i in mine]
    total = sum(rules.points_for(r.length) + r.mountains * rules.mountain_points for r in routes)
    total += max(ticket_points(tickets, routes + b) for b in borrowings(board, theirs, stations))
    total += rules.station_points * (rules.stations - len(stations))
    visited = {city for route in routes for city in (route.city_a, route.city_b)}
    total += sum(points for city, points in board.attractions.items() if city in visited)
    for district in board.districts:
        first = district.cities[0]
        is_whole = first in visited and all(joined(routes, first, c) for c in district.cities)
        total += district.points * is_whole
    if rules.mandala_points:
        spares = [routes, *([r for r in routes if r is not out] for out in routes)]
        circled = sum(
            any(all(joined(rest, a, b) for rest in spares) for a, b, _ in ticket.choices)
            for ticket in tickets
        )
        total += (0, *rules.mandala_points)[min(circled, len(rules.mandala_points))]
    return total


def missing(costs, hand):
    """`costs` has a colour, a length and a ferry's locomotives for each thing to pay for."""
    colors = ["red", "blue", "green"]
    fewest = []
    for paid in product(*(colors if color == "gray" else [color] for color, _, _ in costs)):
        wanted = dict.fromkeys(colors, 0)
        for color, (_, length, ferry) in zip(paid, costs, strict=True):
            wanted[color] += length - ferry
        gaps = sum(max(0, count - hand.get(color, 0)) for color, count in wanted.items())
        fewest.append(max(0, gaps + sum(ferry for *_, ferry in costs) - hand.get("locomotive", 0)))
    return min(fewest)


def effort(board, claims, built, new, hand):
    """The cars, the claims and the missing cards."""
    routes = [board.routes[i] for i in claims]
    costs = [(route.color, route.length, route.locomotives) for route in routes]
    costs += [("gray", built + 1 + i, 0) for i in range(new)]
    return sum(route.trains for route in routes), len(costs), missing(costs, hand)


def networks(advisor):
    """Each legal set of routes to claim, with each set of cities for new stations."""
    board, stations = advisor.board, advisor.view().stations
    free = [state.id for state in advisor.free_routes()]
    room = [city for city in board.cities if city not in {station.city for station in stations}]
    left = board.rules.stations - sum(station.player == advisor.seat for station in stations)
    for claims in subsets(free, len(free)):
        routes = [board.routes[i] for i in claims]
        pairs = {frozenset((route.city_a, route.city_b)) for route in routes}
        if len(pairs) == len(routes) and sum(r.trains for r in routes) <= advisor.trains():
            yield from ((claims, cities) for cities in subsets(room, left))


def sides(advisor):
    """My routes, the opponents' routes, and the cities of my stations."""
    owners, seat = advisor.owners.tolist(), advisor.seat
    mine = [i for i, owner in enumerate(owners) if owner == seat]
    theirs = [i for i, owner in enumerate(owners) if owner not in (seat, ttr.FREE)]
    return mine, theirs, [s.city for s in advisor.view().stations if s.player == seat]
