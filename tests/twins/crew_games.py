"""Whether a small Crew deal with conditions can be won, by judging every whole game.

Deals are the dicts that `Deal.to_dict` gives. A game is a list of (cards, winner, winning card).
"""

from itertools import pairwise, permutations, product

from tests.twins.crew import keeps_tokens, owner_lists, tricks


def after_passing(hands, cards, seats=1):
    given = [next(card for card in hand if card in cards) for hand in hands]
    return [
        [card for card in hand if card not in cards] + [given[(seat - seats) % len(hands)]]
        for seat, hand in enumerate(hands)
    ]


def games(hands, leader, start=(), draw_in=None, draw=None):
    """Those that begin with the cards `start`. After `draw_in` tricks comes `draw`, or any draw."""
    if not all(hands):
        yield []
    elif draw_in == 0:
        for cards in [draw] if draw else product(*hands):
            yield from games(after_passing(hands, cards), leader, start)
    else:
        for cards, winner in tricks(hands, leader):
            if cards[: len(start)] == tuple(start[: len(cards)]):
                left = [[card for card in hand if card not in cards] for hand in hands]
                trick = cards, winner, cards[(winner - leader) % len(hands)]
                for rest in games(left, winner, start[len(cards) :], draw_in and 0, draw):
                    yield [trick, *rest]


def keeps(game, condition, roles, deal):
    players = len(deal["hands"])
    if condition["kind"] == "balance":
        taken = list(condition.get("taken", [0] * players))
        for _, winner, _ in game:
            taken[winner] += 1
            if max(taken) - min(taken) > condition["gap"]:
                return False
    if condition["kind"] == "in order":
        dealt = [card for card in condition["cards"] if any(card in hand for hand in deal["hands"])]
        times = [when(game, card) for card in dealt]
        return all(a < b or b == len(game) for a, b in pairwise(times))
    if condition["kind"] == "takes":
        takers = [roles.get(taker, taker) for taker in condition.get("by", range(players))]
        counted = [
            number
            for number, (cards, winner, best) in enumerate(game)
            if winner in takers
            if {number, number - len(game)} & set(condition.get("tricks", [number]))
            if best in condition.get("using", [best])
            if set(cards) & set(condition.get("containing", cards))
        ]
        return condition["at_least"] <= len(counted) <= condition.get("at_most", len(game))
    return True


def when(game, card):
    """The length of the game for a card that is left over."""
    return next((number for number, trick in enumerate(game) if card in trick[0]), len(game))


def fulfils_tasks(game, deal):
    tasks = deal["tasks"]
    times = {task["card"]: when(game, task["card"]) for task in tasks}
    if len(game) in times.values():
        return False
    takers = tuple(game[time][1] for time in times.values())
    owners = tuple(task["player"] for task in tasks)
    if None in owners:
        draft = len(deal["hands"]), deal["leader"], len(tasks), "normal", False
        if takers not in owner_lists(*draft):
            return False
    elif takers != owners:
        return False
    tokens = {task["card"]: task["token"] for task in tasks}
    orders = (o for o in permutations(times) if list(o) == sorted(o, key=times.get))
    return any(keeps_tokens(order, tokens) for order in orders)


def role_choices(deal):
    roles = deal.get("roles", [])
    for seats in permutations(range(len(deal["hands"])), len(roles)):
        pairs = list(zip(roles, seats, strict=True))
        if all(r["player"] in (None, s) and s in (r["among"] or [s]) for r, s in pairs):
            yield {role["name"]: seat for role, seat in pairs}


def wins(game, deal):
    conditions = deal.get("conditions", [])
    return any(
        all(keeps(game, condition, roles, deal) for condition in conditions)
        for roles in role_choices(deal)
    ) and fulfils_tasks(game, deal)


def games_of(deal, start=(), draw=None):
    draw_in = next((c["after"] for c in deal.get("conditions", []) if c["kind"] == "draw"), None)
    return games(deal["hands"], deal["leader"], tuple(start), draw_in, draw)


def can_win(deal, start=(), draw=None):
    return any(wins(game, deal) for game in games_of(deal, start, draw))
