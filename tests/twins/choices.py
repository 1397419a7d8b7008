"""Which tickets of a draw to keep."""

from tests.twins.forests import draw_costs, subsets
from tests.twins.paths import ticket_costs


def outcomes(board, draw, owners, held, player, players, trains, keep_at_least):
    """{places kept in the draw: (points, -cars) at best}, for each choice that the rules allow."""
    costs = draw_costs(board, draw, owners, held, player, players)
    alone = ticket_costs(board, owners, player, players)
    real = [place for place, ticket in enumerate(draw) if ticket != -1]
    points = {place: board.tickets[draw[place]].points for place in real}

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
        if len(kept) >= min(keep_at_least, len(real))
    }
