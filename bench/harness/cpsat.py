"""The best play as a tuned model for OR-Tools' CP-SAT, on one worker."""

from collections import defaultdict
from functools import cache
from itertools import combinations

from ortools.sat.python import cp_model

from tests.twins.best_play import PUZZLE_POINTS

COLORS = ("red", "yellow", "green", "blue", "white", "black", "orange", "pink")


def best_score(puzzle):
    """The proven best score of a Puzzle."""
    model = cp_model.CpModel()
    claims = [(route, model.new_bool_var("")) for route in puzzle.routes]
    _require_payment(model, puzzle, claims)
    connected = _connections(model, claims)
    score = sum(PUZZLE_POINTS[route.length] * claimed for route, claimed in claims)
    for ticket in puzzle.tickets:
        done = connected(ticket.city_a, ticket.city_b)
        score += ticket.points * (-1 if done is None else 2 * done - 1)
    model.maximize(score)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.max_time_in_seconds = 600
    assert solver.solve(model) == cp_model.OPTIMAL
    return round(solver.objective_value)


def _require_payment(model, puzzle, claims):
    """Gray routes with equally many spaces are alike, so only their count per colour is chosen."""
    spaces, grays = dict.fromkeys(COLORS, 0), defaultdict(list)
    for route, claimed in claims:
        size = route.length - route.locomotives
        if route.color == "gray":
            grays[size].append(claimed)
        else:
            spaces[route.color] += size * claimed
    for size, alike in grays.items():
        shares = {color: model.new_int_var(0, len(alike), "") for color in COLORS}
        model.add(sum(shares.values()) == sum(alike))
        for color, share in shares.items():
            spaces[color] += size * share
    spent = {color: model.new_int_var(0, puzzle.cards[color], "") for color in COLORS}
    for color in COLORS:
        model.add(spent[color] <= spaces[color])
    cars = sum(route.length * claimed for route, claimed in claims)
    locomotives = puzzle.cards["locomotive"]
    model.add(cars - sum(spent.values()) <= locomotives)
    model.add(cars <= min(puzzle.trains, sum(puzzle.cards.values())))
    model.add(sum(route.locomotives * claimed for route, claimed in claims) <= locomotives)


def _connections(model, claims):
    """A function from two cities to a literal, or to None if nothing can connect them.

    It is a Boolean circuit: cities are eliminated by least degree, linking their neighbours.
    """

    def all_of(first, second):
        gate = model.new_bool_var("")
        model.add_bool_and([first, second]).only_enforce_if(gate)
        model.add_bool_or([~first, ~second, gate])
        return gate

    def any_of(literals):
        if len(literals) <= 1:
            return next(iter(literals), None)
        gate = model.new_bool_var("")
        model.add_max_equality(gate, literals)
        return gate

    parallel, links, later = defaultdict(list), defaultdict(dict), {}
    for route, claimed in claims:
        if route.city_a != route.city_b:
            parallel[tuple(sorted((route.city_a, route.city_b)))].append(claimed)
    for (a, b), literals in parallel.items():
        links[a][b] = links[b][a] = any_of(literals)
    while links:
        city = min(links, key=lambda city: (len(links[city]), city))
        around = later[city] = links.pop(city)
        for neighbour in around:
            del links[neighbour][city]
        for a, b in combinations(around, 2):
            direct = [links[a][b]] if b in links[a] else []
            links[a][b] = links[b][a] = any_of([all_of(around[a], around[b]), *direct])
    order = list(later)

    @cache
    def reaches(early, late):
        ways = []
        for neighbour, link in later[early].items():
            if neighbour == late:
                ways.append(link)
            elif (onward := connected(neighbour, late)) is not None:
                ways.append(all_of(link, onward))
        return any_of(ways)

    def connected(a, b):
        if a == b:
            return 1
        return reaches(*sorted((a, b), key=order.index)) if a in later and b in later else None

    return connected
