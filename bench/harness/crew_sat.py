"""The Crew as a plain formula for MiniSat: which card falls in which trick. It has no tokens."""

from itertools import combinations, product

from pysat.formula import IDPool
from pysat.solvers import Minisat22

CONFLICTS = 200_000


def encode(deal):
    var = IDPool().id
    holder = {card: player for player, hand in enumerate(deal.hands) for card in hand}
    tricks, players = range(min(map(len, deal.hands))), range(deal.players)
    falls = {card: [var((card, t)) for t in tricks] for card in holder}
    leads = [[var(("leads", p, t)) for p in players] for t in range(len(tricks) + 1)]
    clauses = [[leads[0][deal.leader]]]

    def at_most_one(literals):
        clauses.extend([-a, -b] for a, b in combinations(literals, 2))

    for card in holder:
        at_most_one(falls[card])
    for t in tricks:
        led = {suit: var(("led", suit, t)) for suit in "BPGYR"}
        takes = {card: var(("takes", card, t)) for card in holder}
        at_most_one(led.values())
        at_most_one(leads[t + 1])
        clauses.append(list(takes.values()))
        for hand in deal.hands:
            clauses.append([falls[card][t] for card in hand])
            at_most_one(clauses[-1])
        for card, p in holder.items():
            clauses.append([-leads[t][p], -falls[card][t], led[card.suit]])
            # Whoever still holds a card of the led suit plays one.
            follows = [falls[other][t] for other in deal.hands[p] if other.suit == card.suit]
            clauses.append([-led[card.suit], *falls[card][:t], *follows])
            clauses += [[-takes[card], falls[card][t]], [-takes[card], leads[t + 1][p]]]
            if card.suit != "R":
                clauses.append([-takes[card], led[card.suit]])
        for card, other in product(holder, repeat=2):
            if other.rank > card.rank if other.suit == card.suit else other.suit == "R":
                clauses.append([-takes[card], -falls[other][t]])
    for task in deal.tasks:
        assert task.token is None
        clauses.append(falls[task.card])
        clauses += [[-falls[task.card][t], leads[t + 1][task.player]] for t in tricks]
    return clauses


def load(deal):
    return Minisat22(bootstrap_with=encode(deal))


def verdict(solver):
    """True, False, or None if MiniSat gave up."""
    with solver:
        solver.conf_budget(CONFLICTS)
        return solver.solve_limited()
