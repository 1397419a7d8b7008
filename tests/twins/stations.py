"""The cars that a ticket takes with stations, by trying every site and every route to borrow."""

from itertools import combinations, product

from fastttr import FREE, UNREACHABLE
from tests.twins.paths import open_routes, relax, ways


def borrowings(board, owners, seat, players, cities):
    """The open routes, as `open_routes` gives them, for each choice of stations in these cities."""
    routes = open_routes(board, owners, seat, players)
    theirs = {i: r for i, r in enumerate(board.routes) if owners[i] not in (FREE, seat)}
    choices = [[i for i, r in theirs.items() if city in (r.city_a, r.city_b)] for city in cities]
    for lent in product(*filter(None, choices)):
        yield routes | {i: (theirs[i].city_a, theirs[i].city_b, 0) for i in lent}


def fewest_cars(board, ticket, owners, stations, seat, players, new=0):
    """With the seat's stations, and at most `new` more."""
    built = [city for city, owner in zip(board.cities, stations, strict=True) if owner == seat]
    free = [city for city, owner in zip(board.cities, stations, strict=True) if owner == FREE]
    pairs, best = ways(board, ticket), UNREACHABLE
    for sites in combinations(free, min(new, len(free))):
        for routes in borrowings(board, owners, seat, players, [*built, *sites]):
            costs = relax(routes, {start: 0 for start, _, _ in pairs})
            best = min(best, *(costs.get(end, UNREACHABLE) for _, end, _ in pairs))
    return best
