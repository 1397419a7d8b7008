"""Scoring and paying, straight from the rules."""

from collections import Counter
from functools import partial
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


def stops(board, place):
    return board.countries.get(place, [place])


def joined_choices(board, ticket, is_joined):
    """The points of each of a ticket's choices that has two cities for which `is_joined` holds."""
    return [
        points
        for start, end, points in ticket.choices
        if any(is_joined(a, b) for a in stops(board, start) for b in stops(board, end))
    ]


def doubly_connected(routes, a, b):
    """By Menger's theorem, two paths share no route if no single route separates the cities."""
    without_one = (routes[:i] + routes[i + 1 :] for i in range(len(routes)))
    return connected(routes, a, b) and all(connected(rest, a, b) for rest in without_one)


def place_points(board, mine, hand):
    """What the mandala, districts and attractions give."""
    touched = {city for route in mine for city in (route.city_a, route.city_b)}
    points = sum(board.attractions.get(city, 0) for city in touched)
    for district in board.districts:
        first = district.cities[0]
        if first in touched and all(connected(mine, first, city) for city in district.cities):
            points += district.points
    if ladder := board.rules.mandala_points:
        circled = [joined_choices(board, t, partial(doubly_connected, mine)) for t in hand]
        points += [0, *ladder][min(sum(map(bool, circled)), len(ladder))]
    return points


def passenger_points(rules, passengers, seat):
    points = 0
    for counts in zip(*passengers, strict=True):
        rank = sorted(counts, reverse=True).index(counts[seat])
        if counts[seat] and rank < len(rules.passenger_points):
            points += rules.passenger_points[rank]
    return points


def seat_score(board, owners, seat, hand, stations, shared=()):
    owners = [seat if (i, seat) in shared else owner for i, owner in enumerate(owners)]
    mine = [r for r, owner in zip(board.routes, owners, strict=True) if owner == seat]
    theirs = [r for r, owner in zip(board.routes, owners, strict=True) if owner not in (-1, seat)]
    cities = [city for city, owner in stations.items() if owner == seat]
    outcomes = []
    for loans in product(
        *([None] + [r for r in theirs if c in (r.city_a, r.city_b)] for c in cities)
    ):
        network = mine + [route for route in loans if route]
        done = [joined_choices(board, t, partial(connected, network)) for t in hand]
        lost = [-min(points for *_, points in ticket.choices) for ticket in hand]
        points = sum(max(won, default=loss) for won, loss in zip(done, lost, strict=True))
        outcomes.append((points, sum(map(bool, done))))
    tickets, completed = max(outcomes)
    touched = {city for route in mine for city in (route.city_a, route.city_b)}
    crossed = board.rules.mountain_points * sum(r.mountains for r in mine)
    return {
        "total": sum(dict(board.rules.route_points)[r.length] for r in mine) + crossed + tickets,
        "places": place_points(board, mine, hand),
        "cities": max((sum(connected(mine, a, b) for b in touched) for a in touched), default=0),
        "mountains": sum(r.mountains > 0 for r in mine),
        "completed": completed,
        "longest": longest_path(mine),
        "built": len(cities),
    }


def final_scores(board, owners, hands, stations, passengers=None, more=None, shared=()):
    """Each seat's score, and the winners. `more` gives other points, from the tickets done."""
    rules = board.rules
    seats = [
        seat_score(board, owners, seat, hand, stations, shared) for seat, hand in enumerate(hands)
    ]
    keys = []
    passengers = passengers or [[0]] * len(seats)
    for seat, s in enumerate(seats):
        widest = 0 < s["cities"] == max(other["cities"] for other in seats)
        longest = 0 < s["longest"] == max(other["longest"] for other in seats)
        most = 0 < s["completed"] == max(other["completed"] for other in seats)
        s["final"] = (
            s["total"]
            + longest * rules.longest_path_bonus
            + most * rules.most_tickets_bonus
            + (rules.stations - s["built"]) * rules.station_points
            + widest * rules.most_cities_bonus
            + s["places"]
            + passenger_points(rules, passengers, seat)
            + (more(seat, s["completed"]) if more else 0)
        )
        ties = {
            "most_tickets": s["completed"],
            "fewest_stations": -s["built"],
            "longest_path": longest,
            "longer_path": s["longest"],
            "most_mountains": s["mountains"],
            "most_passengers": sum(passengers[seat]),
        }
        keys.append([s["final"], *(ties[name] for name in rules.tie_breaks)])
    return seats, tuple(seat for seat, key in enumerate(keys) if key == max(keys))


def takes_wilds(route, rules):
    kinds = {"tunnel"} if route.tunnel else set()
    if route.locomotives:
        kinds.add("ferry")
    return rules is None or bool((kinds or {"plain"}) & set(rules.locomotives_on))


def most_sets(route, rules):
    if route.any_cards:
        return route.length
    kinds = [
        kind
        for kind in ("tunnel", "ferry")
        if {"tunnel": route.tunnel, "ferry": route.locomotives}[kind]
    ]
    if not rules.cards_for_locomotive or not set(kinds or ["plain"]) & set(rules.sets_on):
        return 0
    return route.length if rules.sets_for_colors else route.locomotives


def set_payments(route, rules, cards, smaller_sets=None):
    """(single cards, sets, cards in the sets) for each shape of payment that some cards allow."""
    size, most = route.any_cards or rules.cards_for_locomotive, most_sets(route, rules)
    size = min(size, smaller_sets or size)
    for sets in range(most + 1):
        for color, locomotives in product(COLORS, range(route.length - sets + 1)):
            needed = max(0, route.locomotives - sets)
            if route.color not in ("gray", color) or locomotives < needed:
                continue
            if locomotives > route.locomotives and not takes_wilds(route, rules):
                continue
            singles = Counter({color: route.length - sets - locomotives, "locomotive": locomotives})
            if singles <= cards and singles.total() + sets * size <= cards.total():
                yield singles, sets, sets * size


def payments(route, cards, rules=None):
    """Every (colour, locomotives) that pays for a route; no colour for locomotives alone."""
    found = set()
    for color in COLORS if route.color == "gray" else [route.color]:
        most = route.length if takes_wilds(route, rules) else route.locomotives
        for locomotives in range(route.locomotives, most + 1):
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
