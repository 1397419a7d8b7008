"""Scoring and paying, straight from the rules."""

from collections import Counter
from itertools import product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

COLORS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")


def longest_path(routes):
    def walk(city, left):
        steps = [(i, r) for i, r in enumerate(left) if city in (r.city_a, r.city_b)]
        return max(
            (
                r.length
                + walk(r.city_b if city == r.city_a else r.city_a, left[:i] + left[i + 1 :])
                for i, r in steps
            ),
            default=0,
        )

    return max((walk(city, routes) for r in routes for city in (r.city_a, r.city_b)), default=0)


def connected(routes, a, b):
    reached, size = {a}, 0
    while len(reached) > size:
        size = len(reached)
        for route in routes:
            if reached & {route.city_a, route.city_b}:
                reached |= {route.city_a, route.city_b}
    return b in reached


def seat_score(board, owners, seat, hand, stations):
    mine = [r for r, owner in zip(board.routes, owners, strict=True) if owner == seat]
    theirs = [r for r, owner in zip(board.routes, owners, strict=True) if owner not in (-1, seat)]
    cities = [city for city, owner in stations.items() if owner == seat]
    outcomes = []
    for loans in product(
        *([None] + [r for r in theirs if c in (r.city_a, r.city_b)] for c in cities)
    ):
        network = mine + [route for route in loans if route]
        done = [connected(network, t.city_a, t.city_b) for t in hand]
        points = sum(t.points if ok else -t.points for t, ok in zip(hand, done, strict=True))
        outcomes.append((points, sum(done)))
    tickets, completed = max(outcomes)
    return {
        "total": sum(dict(board.rules.route_points)[r.length] for r in mine) + tickets,
        "completed": completed,
        "longest": longest_path(mine),
        "built": len(cities),
    }


def final_scores(board, owners, hands, stations):
    """Each seat's score, and the winners."""
    rules = board.rules
    seats = [seat_score(board, owners, seat, hand, stations) for seat, hand in enumerate(hands)]
    keys = []
    for s in seats:
        longest = 0 < s["longest"] == max(other["longest"] for other in seats)
        most = 0 < s["completed"] == max(other["completed"] for other in seats)
        s["final"] = (
            s["total"]
            + longest * rules.longest_path_bonus
            + most * rules.most_tickets_bonus
            + (rules.stations - s["built"]) * rules.station_points
        )
        ties = {
            "most_tickets": s["completed"],
            "fewest_stations": -s["built"],
            "longest_path": longest,
        }
        keys.append([s["final"], *(ties[name] for name in rules.tie_breaks)])
    return seats, tuple(seat for seat, key in enumerate(keys) if key == max(keys))


def payments(route, cards):
    """Every (colour, locomotives) that pays for a route; no colour for locomotives alone."""
    found = set()
    for color in COLORS if route.color == "gray" else [route.color]:
        for locomotives in range(route.locomotives, route.length + 1):
            colored = route.length - locomotives
            if locomotives <= cards.get("locomotive", 0) and colored <= cards.get(color, 0):
                found.add((color if colored else None, locomotives))
    return found


def further_cards(routes, cards):
    fewest = None
    useful = [color for color in COLORS if cards.get(color)] or ["red"]
    for colors in product(*(useful if r.color == "gray" else [r.color] for r in routes)):
        need = Counter()
        for route, color in zip(routes, colors, strict=True):
            need[color] += route.length - route.locomotives
        used = sum(min(count, cards.get(color, 0)) for color, count in need.items())
        lack = max(0, sum(r.length for r in routes) - used - cards.get("locomotive", 0))
        fewest = lack if fewest is None else min(fewest, lack)
    return fewest


def simple_paths(routes, start, end, seen=()):
    if start == end:
        yield []
        return
    for i, route in routes.items():
        if start in (route.city_a, route.city_b):
            far = route.city_b if start == route.city_a else route.city_a
            if far not in seen:
                yield from ([i, *rest] for rest in simple_paths(routes, far, end, (*seen, start)))


def longest_path_by_milp(routes):
    """The heaviest connected routes with at most two odd cities. A flow proves them joined."""
    cities = sorted({city for r in routes for city in (r.city_a, r.city_b)})
    if not cities:
        return 0
    n, m = len(cities), len(routes)
    leaves = np.array([[r.city_a == city for r in routes] for city in cities], float)
    enters = np.array([[r.city_b == city for r in routes] for city in cities], float)
    sizes = {"used": m, "flow": m, "pairs": n, "odd": n, "seen": n, "root": n}

    def columns(height, **blocks):
        return np.hstack([blocks.get(name, np.zeros((height, k))) for name, k in sizes.items()])

    def rows(low, high, **blocks):
        return LinearConstraint(columns(len(next(iter(blocks.values()))), **blocks), low, high)

    each_city, each_route, total = np.eye(n), np.eye(m), np.ones((1, n))
    constraints = [
        rows(0, 0, used=leaves + enters, pairs=-2 * each_city, odd=-each_city),
        rows(0, 2, odd=total),
        rows(1, 1, root=total),
        rows(-np.inf, 0, used=each_route, seen=-leaves.T),
        rows(-np.inf, 0, used=each_route, seen=-enters.T),
        rows(-np.inf, 0, flow=each_route, used=-n * each_route),
        rows(0, np.inf, flow=each_route, used=n * each_route),
        rows(0, np.inf, flow=enters - leaves, seen=-each_city, root=n * each_city),
    ]
    limits = {"flow": (-n, n), "pairs": (0, m)}
    low, high = np.array(
        [limits.get(name, (0, 1)) for name, k in sizes.items() for _ in range(k)]
    ).T
    result = milp(
        -columns(1, used=np.array([[r.length for r in routes]]))[0],
        constraints=constraints,
        integrality=1 - columns(1, flow=np.ones((1, m)))[0],
        bounds=Bounds(low, high),
        options={"mip_rel_gap": 0},
    )
    assert result.success
    return round(-result.fun)
