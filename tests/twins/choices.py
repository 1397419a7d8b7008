"""Which tickets of a draw to keep."""

from tests.twins.forests import draw_costs, subsets
from tests.twins.paths import distance, open_routes, ticket_costs, ways


def outcomes(board, draw, owners, held, player, players, trains, keep_at_least):
    """{places kept in the draw: (points, -cars) at best}, for each choice that the rules allow."""
    costs = draw_costs(board, draw, owners, held, player, players)
    alone = ticket_costs(board, owners, player, players)
    real = [place for place, ticket in enumerate(draw) if ticket != -1]
    points = {place: board.tickets[draw[place]].points for place in real}

    routes = open_routes(board, owners, player, players)
    long = [place for place in real if board.tickets[draw[place]].long]
    keepable = len(real) - max(0, len(long) - board.rules.most_long_kept)

    def wins(place):
        """The best choice that is connected already, or else the lowest."""
        choices = ways(board, board.tickets[draw[place]])
        return max([points[place], *(n for a, b, n in choices if distance(routes, a, b) == 0)])

    def cars(places):
        return costs[sum(2**place for place in places)]

    def fits(places):
        return cars(places) <= trains or all(alone[draw[place]] == 0 for place in places)

    return {
        tuple(kept): max(
            (sum(wins(p) if p in built else -points[p] for p in kept), -cars(built))
            for built in subsets(kept)
            if fits(built)
        )
        for kept in subsets(real)
        if len(kept) >= min(keep_at_least, keepable)
        and len(set(kept) & set(long)) <= board.rules.most_long_kept
    }
