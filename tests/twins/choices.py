"""Which tickets of a draw to keep."""

from tests.twins.forests import draw_costs, subsets
from tests.twins.paths import UNREACHABLE, open_routes, ticket_costs, ways


def outcomes(board, draw, owners, held, player, players, trains, keep_at_least):
    """{places kept in the draw: (points, -cars) at best}, for each way to keep plain tickets."""
    costs = draw_costs(board, draw, owners, held, player, players)
    alone = ticket_costs(board, owners, player, players)
    real = [place for place, ticket in enumerate(draw) if ticket != -1]
    points = {place: board.tickets[draw[place]].points for place in real}

    long = [place for place in real if board.tickets[draw[place]].long]
    keepable = len(real) - max(0, len(long) - board.rules.most_long_kept)

    def cars(places):
        return costs[sum(2**place for place in places)]

    def fits(places):
        return cars(places) <= trains or all(alone[draw[place]] == 0 for place in places)

    return {
        tuple(kept): max(
            (sum(points[p] if p in built else -points[p] for p in kept), -cars(built))
            for built in subsets(kept)
            if fits(built)
        )
        for kept in subsets(real)
        if len(kept) >= min(keep_at_least, keepable)
        and len(set(kept) & set(long)) <= board.rules.most_long_kept
    }


def best_by_tracks(board, draw, owners, held, players, trains, keep_at_least):
    """(points, -cars) at best for seat 0, by laying every set of routes and scoring it."""
    routes = open_routes(board, owners, 0, players)
    mine = [route for route in routes.values() if route[2] == 0]
    tickets = [board.tickets[i] for i in draw if i != -1]
    keepable = [
        kept
        for kept in subsets(tickets)
        if sum(ticket.long for ticket in kept) <= board.rules.most_long_kept
    ]
    fewest = min(keep_at_least, max(map(len, keepable)))
    alone = ticket_costs(board, owners, 0, players)
    alive = [board.tickets[i] for i in held if i != -1 and alone[i] < UNREACHABLE]

    def scores(laid, wanted):
        group = {}
        for a, b, _ in mine + laid:
            joined = group.get(a, {a}) | group.get(b, {b})
            group.update(dict.fromkeys(joined, joined))
        return [
            max((n for a, b, n in ways(board, t) if b in group.get(a, ())), default=-t.points)
            for t in wanted
        ]

    def points(laid):
        score = dict(zip(map(id, tickets), scores(laid, tickets), strict=True))
        return max(sum(score[id(t)] for t in kept) for kept in keepable if len(kept) >= fewest)

    networks = [
        (sum(cars for _, _, cars in laid), laid)
        for laid in subsets([route for route in routes.values() if route[2]])
        if min(scores(laid, alive), default=1) > 0
    ]
    fitting = [(points(laid), -cars) for cars, laid in networks if cars <= trains]
    return max(fitting, default=(points([]), -min(cars for cars, _ in networks)))
