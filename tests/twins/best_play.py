"""The best play by trying every set of routes, and a check of a plan against the rules."""

from collections import Counter
from functools import lru_cache
from itertools import combinations, product

from tests.twins.scoring import COLORS, set_payments, takes_wilds

PUZZLE_POINTS = {1: 1, 2: 2, 3: 4, 4: 7, 5: 10, 6: 15, 8: 21}


def can_pay(routes, cards):
    """Try every payment of the first route, then the rest."""
    if not routes:
        return True
    route, cards = routes[0], Counter(cards)
    colors = [c for c in cards if c != "locomotive"] if route.color == "gray" else [route.color]
    for wild in range(route.locomotives, min(route.length, cards["locomotive"]) + 1):
        for color in colors if wild < route.length else [None]:
            pay = Counter({"locomotive": wild, color: route.length - wild})
            if pay <= cards and can_pay(routes[1:], cards - pay):
                return True
    return False


@lru_cache
def every_payment(rules, route):
    """(single cards, cards in sets), with the colours that the tests deal."""
    plenty = Counter(dict.fromkeys(["red", "blue", "green", "locomotive"], 99))
    ways = {(frozenset((+s).items()), room) for s, _, room in set_payments(route, rules, plenty)}
    return [(Counter(dict(singles)), room) for singles, room in ways]


def can_pay_by(rules, routes, cards, in_sets=0):
    """As `can_pay`, under any rules. The cards that are left over must fill the sets."""
    if not routes:
        return cards.total() >= in_sets
    if cards.total() < in_sets + sum(route.length for route in routes):
        return False
    return any(
        can_pay_by(rules, routes[1:], cards - singles, in_sets + room)
        for singles, room in every_payment(rules, routes[0])
        if singles <= cards
    )


def is_payment(rules, route, paid):
    ways = set_payments(route, rules, Counter(paid))
    return any(singles.total() + room == sum(paid.values()) for singles, _, room in ways)


def claimable_sets(rules, routes, cards, trains, chosen=()):
    """Every list of routes that one player can claim together, out of those given."""
    yield chosen
    for i, route in enumerate(routes):
        more = (*chosen, route)
        is_twin = any({r.city_a, r.city_b} == {route.city_a, route.city_b} for r in chosen)
        fits = sum(r.length + r.mountains for r in more) <= trains
        if fits and not is_twin and can_pay_by(rules, more, cards):
            yield from claimable_sets(rules, routes[i + 1 :], cards, trains, more)


def further_cards(rules, routes, cards):
    """The fewest cards to draw for these routes, with no sets: try each colour for each gray."""
    useful = [color for color in COLORS if cards[color]] or ["red"]
    found = []
    for colors in product(*(useful if r.color == "gray" else [r.color] for r in routes)):
        left, drawn, for_locomotives = Counter(cards), 0, sum(r.locomotives for r in routes)
        for route, color in sorted(
            zip(routes, colors, strict=True), key=lambda leg: takes_wilds(leg[0], rules)
        ):
            paid = min(left[color], route.length - route.locomotives)
            left[color] -= paid
            if takes_wilds(route, rules):
                for_locomotives += route.length - route.locomotives - paid
            else:
                drawn += route.length - route.locomotives - paid
        found.append(drawn + max(0, for_locomotives - cards["locomotive"]))
    return min(found)


def is_connected(ticket, routes):
    reached = {ticket.city_a}
    for _ in routes:
        for route in routes:
            if reached & {route.city_a, route.city_b}:
                reached |= {route.city_a, route.city_b}
    return ticket.city_b in reached


def score(routes, tickets):
    points = sum(PUZZLE_POINTS[route.length] for route in routes)
    return points + sum(t.points if is_connected(t, routes) else -t.points for t in tickets)


def payable_sets(routes, cards, trains, turns=None):
    """Every list of indices of routes that can be claimed together."""
    for size in range(len(routes) + 1 if turns is None else turns + 1):
        for ids in combinations(range(len(routes)), size):
            chosen = [routes[i] for i in ids]
            cars = sum(route.length for route in chosen)
            if cars <= min(trains, sum(cards.values())) and can_pay(chosen, cards):
                yield ids


def best_score(puzzle):
    sets = payable_sets(puzzle.routes, puzzle.cards, puzzle.trains)
    return max(score([puzzle.routes[i] for i in ids], puzzle.tickets) for ids in sets)


def check_plan(puzzle, play):
    """The plan is legal, and scores what it says."""
    routes = [puzzle.routes[paid.id] for paid in play.routes]
    assert len({paid.id for paid in play.routes}) == len(routes)
    assert sum(route.length for route in routes) <= puzzle.trains
    spent = Counter()
    for route, paid in zip(routes, play.routes, strict=True):
        colors = set(paid.pay) - {"locomotive"}
        assert paid.route == route
        assert min(paid.pay.values()) > 0 and sum(paid.pay.values()) == route.length
        assert paid.pay.get("locomotive", 0) >= route.locomotives
        assert len(colors) <= 1 and (route.color == "gray" or colors <= {route.color})
        spent += paid.pay
    assert spent <= Counter(puzzle.cards)
    assert play.score == score(routes, puzzle.tickets) <= play.upper_bound
    assert list(play.completed) == [t for t in puzzle.tickets if is_connected(t, routes)]
    assert list(play.failed) == [t for t in puzzle.tickets if not is_connected(t, routes)]
