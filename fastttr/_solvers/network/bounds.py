"""An upper bound on the score below a node.

The limit on trains is replaced by a price for each. What is left is a prize-collecting Steiner
problem for each group. Every price gives a true bound, so the search climbs towards a good one.
"""

from fastttr._runtime.compiler import inner
from fastttr._runtime.masks import NONE, Mask, bit, has
from fastttr._solvers.network.ascent import ENDLESS, ascend
from fastttr._solvers.network.goals import collect_prizes
from fastttr._solvers.network.layout import (
    CLAIMED,
    DEFERRED,
    DROPPED,
    HOPELESS,
    NO_GROUP,
    OPEN,
    REFUSED,
    SCALE,
    LaneRecord,
    ProblemRecord,
)


@inner
def tighten(problem: ProblemRecord, lane: LaneRecord) -> None:
    """Lower the bound of the lane's node, until that prunes it or no nearby price helps."""
    node = lane.node
    bound = _bound_at(problem, lane, node.price)
    for direction in (1, -1):
        began = node.price
        while bound // SCALE > lane.best and 0 <= node.price + direction < problem.price_count:
            trial = _bound_at(problem, lane, node.price + direction)
            if trial >= bound:
                break
            bound = trial
            node.price += direction
        if node.price != began:
            break
    node.bound = min(node.bound, bound // SCALE)


@inner
def price_routes(problem: ProblemRecord, lane: LaneRecord, price: int) -> int:
    """Fill `lane.cost`. Returns the bound without tickets, in which every gainful route counts."""
    total: int = price * problem.trains
    for route in range(problem.route_count):
        gain = SCALE * problem.routes[route].points - price * problem.length[route]
        lane.cost[route] = max(0, -gain)
        if lane.node.routes[route] == REFUSED:
            lane.cost[route] = ENDLESS
        elif lane.node.routes[route] == CLAIMED or gain > 0:
            lane.cost[route] = 0
            total += gain
    return total


@inner
def _bound_at(problem: ProblemRecord, lane: LaneRecord, index: int) -> int:
    node = lane.node
    total = price_routes(problem, lane, problem.prices[index])
    total += lane.taken + SCALE * lane.most_bonus
    for ticket in range(problem.ticket_count):
        is_on_offer = node.tickets[ticket] == OPEN and node.is_growing == 1
        lane.prize[ticket] = lane.gain[ticket] * is_on_offer
    for group in range(node.groups):
        cost = ascend(problem, lane, group, node.is_growing == 1 and group == node.groups - 1)
        if cost == ENDLESS:
            return HOPELESS
        total -= cost
    prizes, left_over = collect_prizes(problem, lane)
    return total + prizes + (min(left_over, problem.surplus[index]) if node.groups else left_over)


@inner
def mark_groups(problem: ProblemRecord, lane: LaneRecord) -> bool:
    """Find each group's cities, and those that its tree must avoid. False if they clash.

    A group holds every ticket that its piece of the network completes. So the piece stays away
    from other groups, and from the far end of a ticket that the group has turned down.
    """
    node = lane.node
    used: Mask = NONE
    for group in range(node.groups):
        lane.members[group] = NONE
    for city in range(problem.city_count):
        if node.group_of[city] != NO_GROUP:
            lane.members[node.group_of[city]] |= bit(city)
            used |= bit(city)
    for group in range(node.groups):
        lane.banned[group] = used & ~lane.members[group]
    for ticket in range(problem.ticket_count):
        if node.tickets[ticket] in (DEFERRED, DROPPED):
            a, b = problem.tickets[ticket].city_a, problem.tickets[ticket].city_b
            for near, far in ((a, b), (b, a)):
                if has(used, near):
                    lane.banned[node.group_of[near]] |= bit(far)
    clashes: Mask = NONE
    for group in range(node.groups):
        clashes |= lane.banned[group] & lane.members[group]
    return not clashes
