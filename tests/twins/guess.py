"""The guess at opponents' tickets, from a View, in plain Python."""

import math

import networkx as nx


def _distances(board, cost):
    graph = nx.MultiGraph()
    graph.add_nodes_from(board.cities)
    for i, route in enumerate(board.routes):
        if cost(i, route) is not None:
            graph.add_edge(route.city_a, route.city_b, weight=cost(i, route))
    found = dict(nx.all_pairs_dijkstra_path_length(graph))
    return lambda a, b: found[a].get(b, 10_000)


def _pairs(board, ticket):
    """Each pair of cities that would complete it, with its points."""
    return [
        (a, b, points)
        for start, end, points in ticket.choices
        for a in board.countries.get(start, [start])
        for b in board.countries.get(end, [end])
    ]


def clues(board, view, seat, closes_twins):
    """A row of clues for each ticket."""
    owners = {route.id: route.player for route in view.routes}
    stations = [station.city for station in view.stations if station.player == seat]
    own = [board.routes[i] for i, owner in owners.items() if owner == seat]
    stops = [city for route in own for city in (route.city_a, route.city_b)]
    trains, all_trains = view.trains[seat], board.rules.trains

    def usable(i, route):
        return i in owners and (owners[i] == seat or {route.city_a, route.city_b} & {*stations})

    def to_lay(i, route):
        beside = board.route_ids(route.city_a, route.city_b) if closes_twins else [i]
        if usable(i, route):
            return 0
        return None if owners.keys() & beside else route.trains

    plain, left = _distances(board, lambda _, route: route.trains), _distances(board, to_lay)
    along = _distances(board, lambda i, route: route.trains if usable(i, route) else None)
    nearest = [
        min(_pairs(board, ticket), key=lambda pair: (left(*pair[:2]), -pair[2]))
        for ticket in board.tickets
    ]
    ends = [(a, b) for a, b, _ in nearest]
    shares = [max(0, 1 - left(*pair) / plain(*pair)) for pair in ends]
    rivals = [city for pair, laid in zip(ends, shares, strict=True) if laid > 0.5 for city in pair]

    def near(a, b, u, v, length):
        detour = min(plain(a, u) + plain(v, b), plain(a, v) + plain(u, b)) + length - plain(a, b)
        return 4 / (4 + detour**2)

    rows = []
    for ticket, (a, b, points), laid in zip(board.tickets, nearest, shares, strict=True):
        done, reached = left(a, b) == 0, (a in stops) + (b in stops)
        dead = [city for city in (a, b) if stops.count(city) == 1]
        gap = max(min((left(city, stop) for stop in stops), default=10_000) for city in (a, b))
        cars = sum(r.trains * near(a, b, r.city_a, r.city_b, r.trains) for r in own)
        rows.append(
            [
                *(laid, laid**2, done, done * plain(a, b) / along(a, b), left(a, b) > trains),
                *(min(1, left(a, b) / (trains + 1)), reached, reached == 2, len(dead)),
                sum(1 / rivals.count(city) for city in dead if laid > 0.5),
                *(gap / (gap + all_trains / 8), cars / max(1, all_trains - trains)),
                *(min(1.5, cars / plain(a, b)), sum(near(a, b, c, c, 0) for c in stations)),
                *(min(1, points / all_trains), ticket.long),
            ]
        )
    return rows


def odds_against_one(board, view, weights):
    """{ticket: chance} for the only opponent, on a board without long tickets."""
    seat = 1 - view.seat
    seen = {ticket.id for ticket in (*view.tickets, *view.offer, *view.returned, *view.removed)}
    late = 1 - view.trains[seat] / board.rules.trains
    scores = {
        i: sum(x * (a + (b - a) * late) for x, (a, b) in zip(row, weights, strict=True))
        for i, row in enumerate(clues(board, view, seat, True))
        if i not in seen
    }
    low, high = -50, 50
    for _ in range(60):
        shift = (low + high) / 2
        odds = {i: 1 / (1 + math.exp(-score - shift)) for i, score in scores.items()}
        low, high = (shift, high) if sum(odds.values()) < view.ticket_counts[seat] else (low, shift)
    return odds
