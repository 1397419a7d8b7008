"""What a map's rule adds to a draw's value, if the model was not trained on that rule.

The rule's own hooks say what the seat should score by it, and what each claim is worth. Trains that
a plan leaves over go on other routes, so a claim counts only for what it is worth beyond those.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._board.holdings import BARE_TABLE, TERMS
from fastttr._map_rules._rule import EXPECTED, RATE_SLOTS
from fastttr._rules.hooks import LEARNED, RULE_COUNT, holdings_in, rate_all, worth_of_claim
from fastttr._rules.worth import Scoring
from fastttr._runtime.compiler import allocating, inlined, inner, separate
from fastttr._runtime.records import copy_record
from fastttr._values.model import Model, SeatRecord


@inlined
def is_unlearned(scoring: Scoring) -> bool:
    return bool(scoring.bonuses[0].rule_bits & ~LEARNED)


@separate
@allocating
def rate_claims(model: Model, owners: Ints, me: int, seat: SeatRecord) -> None:
    """Fill the seat's `claim_worths` and `rule_points`, once its trains are known."""
    own_terms, tables = np.empty(1, TERMS), np.zeros(1, BARE_TABLE)
    terms, table = own_terms[0], tables[0]
    copy_record(terms, model.terms[0])
    terms.players, table.player = seat.players, me
    for route in range(terms.route_count):
        table.owners[route] = owners[route]
    for player in range(MAX_SEATS):
        table.trains[player] = seat.trains[player]
        table.ticket_counts[player] = seat.ticket_counts[player]
    holdings = holdings_in(table)
    for i in range(len(holdings)):
        holdings[i] = seat.holdings[i]
    bits, rates = terms.bonuses[0].rule_bits & ~LEARNED, np.zeros((RULE_COUNT, RATE_SLOTS))
    rate_all(bits, terms, table, me, rates)
    seat.rule_points, weights = 0.0, np.ones(RULE_COUNT)
    for rule in range(RULE_COUNT):
        seat.rule_points += rates[rule, EXPECTED]
    total, cars = 0.0, 0
    for route in range(terms.route_count):
        seat.claim_worths[route] = worth_of_claim(bits, terms, table, me, route, rates, weights)
        if owners[route] == FREE:
            total, cars = total + seat.claim_worths[route], cars + terms.routes[route].length
    for route in range(terms.route_count):
        seat.claim_worths[route] -= total / max(1, cars) * terms.routes[route].length


@inner
def points_by_rules(seat: SeatRecord, claims: Ints) -> float:
    points = seat.rule_points
    for i in range(len(claims)):
        points += claim_worth(seat, claims[i])
    return points


@inlined
def claim_worth(seat: SeatRecord, route: int) -> float:
    """A board whose rules have none may be larger than a game's."""
    return float(seat.claim_worths[route]) if route < len(seat.claim_worths) else 0.0
