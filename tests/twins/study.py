"""A study's figures, tallied in plain Python from finished games."""

from collections import defaultdict
from fractions import Fraction

import networkx as nx

BONUSES = (
    *("longest_path_bonus", "most_tickets_bonus", "station_points", "most_cities_bonus"),
    *("mandala_points", "district_points", "attraction_points", "passenger_points"),
)


def tally(board, games):
    """{(table, item, column): [(hits, trials) for each game]}"""
    counts, detours = defaultdict(list), link_detours(board)
    for game in games:
        for key, pair in _one_game(board, game, detours):
            counts[key].append(pair)
    return counts


def style_tally(played):
    """{(style, ticket or None, column): [hits, trials]}, from pairs of (styles by seat, game)."""
    counts = defaultdict(lambda: [0, 0])

    def count(key, hits, trials=1):
        counts[key][0] += hits
        counts[key][1] += trials

    for styles, game in played:
        completed = _completed(game)
        for seat, style in enumerate(styles):
            win = Fraction(seat in game.winners, len(game.winners))
            held = [i for i, holder in enumerate(game.ticket_owners) if holder == seat]
            count((style, None, "win_rate"), win)
            count((style, None, "score"), game.scores()[seat])
            count((style, None, "tickets_held"), len(held))
            for i in held:
                for ticket in (i, None):
                    count((style, ticket, "completed"), i in completed)
                    count((style, ticket, "holder_win_rate"), win)
    return counts


def link_detours(board):
    """For each pair of neighbours, each ticket's extra cars without it; None if it is cut off."""

    def costs(without):
        graph = nx.MultiGraph()
        graph.add_nodes_from(board.cities)
        graph.add_weighted_edges_from(
            (r.city_a, r.city_b, cars(r)) for r in board.routes if ends(r) != without
        )
        far = dict(nx.all_pairs_dijkstra_path_length(graph))
        return [
            min((far[a][b] for a, b in _pairs(board, ticket) if b in far[a]), default=None)
            for ticket in board.tickets
        ]

    before = costs(None)
    return {
        link: [
            0 if old is None else None if new is None else new - old
            for old, new in zip(before, costs(link), strict=True)
        ]
        for link in {ends(route) for route in board.routes}
    }


def ends(piece):
    return frozenset((piece.city_a, piece.city_b))


def cars(route):
    return route.length + route.mountains


def _pairs(board, ticket):
    for start, end, _ in ticket.choices:
        for a in board.countries.get(start, [start]):
            for b in board.countries.get(end, [end]):
                yield a, b


def _one_game(board, game, detours):
    owners, holders = game.owners.tolist(), game.ticket_owners.tolist()
    winners, scores = game.winners, game.scores()
    offered, completed = _offered(game), _completed(game)
    held = sum(holder >= 0 for holder in holders)
    yield ("overall", 0, "score"), (sum(scores), game.players)
    yield ("overall", 0, "winning_score"), (scores[winners[0]], 1)
    yield ("overall", 0, "turns"), (game.turn, 1)
    yield ("overall", 0, "tickets_held"), (held, game.players)
    yield ("overall", 0, "completed"), (len(completed), held)
    for seat, score in enumerate(scores):
        yield ("seats", seat, "win_rate"), (Fraction(seat in winners, len(winners)), 1)
        yield ("seats", seat, "score"), (score, 1)
    for i, holder in enumerate(holders):
        kept, won = holder >= 0, holder in winners
        yield ("tickets", i, "offered"), (i in offered, 1)
        yield ("tickets", i, "kept"), (kept, i in offered)
        yield ("tickets", i, "completed"), (i in completed, kept)
        yield ("tickets", i, "held_by_winner"), (won, 1)
        yield ("tickets", i, "holder_win_rate"), (Fraction(won, len(winners)), kept)
    for i, owner in enumerate(owners):
        yield ("routes", i, "claimed"), (owner >= 0, 1)
        yield ("routes", i, "claimed_by_winner"), (owner in winners, 1)
    laid = [route for route, owner in zip(board.routes, owners, strict=True) if owner >= 0]
    for color in {route.color for route in board.routes} | set(board.rules.card_colors):
        used, supply = (sum(cars(r) for r in rs if r.color == color) for rs in (laid, board.routes))
        yield ("colors", color, "use"), (used, sum(map(cars, laid)))
        yield ("colors", color, "claimed"), (used, supply)
    for link, extras in detours.items():
        sides = [o for route, o in zip(board.routes, owners, strict=True) if ends(route) == link]
        claimed = max(sides) >= 0
        closed = claimed if game.players < board.rules.double_routes_from else min(sides) >= 0
        lost = sum(extras[i] or 0 for i, h in enumerate(holders) if h >= 0 and h not in sides)
        yield ("chokepoints", link, "claimed"), (claimed, 1)
        yield ("chokepoints", link, "closed"), (closed, 1)
        yield ("chokepoints", link, "cars_lost"), (lost * closed, 1)
    yield from _bonuses(board, game)


def _bonuses(board, game):
    """Every bonus, whether or not the board has it."""
    scores, winners = game.standings().scores, game.winners
    bonuses = {name: [getattr(score, name) for score in scores] for name in BONUSES}
    bonuses["mountain_points"] = [
        sum(owned.route.mountains for owned in score.routes) * board.rules.mountain_points
        for score in scores
    ]
    for name, points in bonuses.items():
        earners = [seat for seat in range(game.players) if points[seat]]
        of_winners = Fraction(sum(points[seat] for seat in winners), len(winners))
        wins = Fraction(sum(seat in winners for seat in earners), len(winners))
        yield ("bonuses", name, "points"), (sum(points), game.players)
        yield ("bonuses", name, "winner_points"), (of_winners, 1)
        yield ("bonuses", name, "earned"), (len(earners), game.players)
        yield ("bonuses", name, "earner_win_rate"), (wins, len(earners))


def _offered(game):
    again, offered = type(game)(game.board, game.players, game.seed), set()
    for action in game.history:
        if again.phase in ("opening", "tickets"):
            offered |= {ticket.id for ticket in again.view().offer}
        again.step(action)
    return offered


def _completed(game):
    """The standings decide, since stations may borrow routes."""
    scores = game.standings().scores
    done = [{held.ticket for held in score.tickets if held.completed} for score in scores]
    holders = zip(game.board.tickets, game.ticket_owners, strict=True)
    return {i for i, (t, holder) in enumerate(holders) if holder >= 0 and t in done[holder]}
