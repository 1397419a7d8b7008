"""The cheapest network that completes a set of tickets, in two ways."""

from functools import cache
from itertools import combinations, product
from math import inf

from tests.twins.paths import UNREACHABLE, distance, open_routes, relax, ways


def subsets(items):
    """Every subset, with bit i of its place in the list saying whether it holds items[i]."""
    return [
        [item for bit, item in enumerate(items) if mask >> bit & 1]
        for mask in range(2 ** len(items))
    ]


def brute_force(routes):
    """A function from pairs of cities to cars, which tries every set of unclaimed routes."""
    mine = [route for route in routes.values() if route[2] == 0]
    networks = []
    for claimed in subsets([route for route in routes.values() if route[2]]):
        group = {}
        for a, b, _ in mine + claimed:
            joined = group.get(a, {a}) | group.get(b, {b})
            group.update(dict.fromkeys(joined, joined))
        networks.append((sum(cars for _, _, cars in claimed), group))
    networks.sort(key=lambda network: network[0])

    def cost(pairs):
        good = (cars for cars, group in networks if all(b in group.get(a, ()) for a, b in pairs))
        return next(good, UNREACHABLE)

    return cost


def by_recursion(routes):
    """The same function for boards too big for that: a tree forks, and a forest splits."""

    @cache
    def trees(ends):
        """For each city, the cheapest tree that holds it and `ends`."""
        if len(ends) == 1:
            return relax(routes, dict.fromkeys(ends, 0))
        forks = {}
        for left, right in _halves(ends):
            one, other = trees(left), trees(right)
            for city in one.keys() & other.keys():
                forks[city] = min(forks.get(city, inf), one[city] + other[city])
        return relax(routes, forks)

    @cache
    def forest(pairs):
        root, *ends = sorted({city for pair in pairs for city in pair})
        one_tree = trees(frozenset(ends)).get(root, UNREACHABLE)
        return min([one_tree, *(forest(left) + forest(right) for left, right in _halves(pairs))])

    return lambda pairs: forest(frozenset(pairs)) if pairs else 0


def _halves(items):
    first, *rest = sorted(items)
    for size in range(len(rest)):
        for others in combinations(rest, size):
            left = frozenset((first, *others))
            yield left, items - left


def ends(board, tickets):
    return [(board.tickets[i].city_a, board.tickets[i].city_b) for i in tickets if i != -1]


def draw_costs(
    board, draw, owners=None, held=(), player=0, players=None, solver=brute_force, weights=None
):
    routes = open_routes(board, owners, player, players, weights)
    cost = solver(routes)

    def open_pairs(ticket):
        pairs = [(a, b) for a, b, _ in ways(board, board.tickets[ticket])]
        return [pair for pair in pairs if distance(routes, *pair) < UNREACHABLE]

    def cheapest(tickets):
        """Try every way to pick one pair from each ticket."""
        return min((cost(list(pairs)) for pairs in product(*tickets)), default=UNREACHABLE)

    pairs_of = {ticket: open_pairs(ticket) for ticket in [*held, *draw] if ticket != -1}
    alive = [pairs_of[ticket] for ticket in held if pairs_of.get(ticket)]
    return [
        cheapest(alive + [pairs_of[ticket] for ticket in subset if ticket != -1])
        for subset in subsets(list(draw))
    ]
