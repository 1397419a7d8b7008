"""What tickets with choices, and districts, are worth at a node.

To the rest of the search, each pair of cities of such a goal is a ticket of its own.
"""

from fastttr._runtime.compiler import inner
from fastttr._solvers.network.layout import (
    DEFERRED,
    DROPPED,
    NO_GROUP,
    OPEN,
    POINTLESS,
    SCALE,
    TAKEN,
    LaneRecord,
    NodeRecord,
    PieceRecord,
    ProblemRecord,
)


@inner
def weigh_goals(problem: ProblemRecord, lane: LaneRecord) -> bool:
    """Fill `lane.taken` and `lane.gain`, and set aside open tickets that would add nothing.

    Returns whether any ticket is still open.
    """
    states = lane.node.tickets
    lane.taken = 0
    for goal in range(problem.goal_count):
        first, end = problem.first_ticket[goal], problem.first_ticket[goal + 1]
        if problem.needs_all[goal]:
            _weigh_district(problem, lane, first, end)
        else:
            _weigh_choices(problem, lane, first, end)
    still_open = False
    for ticket in range(problem.ticket_count):
        if states[ticket] == OPEN and lane.gain[ticket] == 0:
            states[ticket] = POINTLESS
        still_open |= states[ticket] == OPEN
    return still_open


@inner
def _weigh_choices(problem: ProblemRecord, lane: LaneRecord, first: int, end: int) -> None:
    best = 0
    for ticket in range(first, end):
        if lane.node.tickets[ticket] == TAKEN:
            best = max(best, problem.tickets[ticket].points)
    lane.taken += SCALE * best
    for ticket in range(first, end):
        lane.gain[ticket] = SCALE * max(0, problem.tickets[ticket].points - best)


@inner
def _weigh_district(problem: ProblemRecord, lane: LaneRecord, first: int, end: int) -> None:
    """Each pair gets a share, rounded up, until one of them is dropped."""
    share = SCALE * problem.tickets[first].points // (end - first) + 1
    for ticket in range(first, end):
        if lane.node.tickets[ticket] == DROPPED:
            share = 0
    for ticket in range(first, end):
        lane.gain[ticket] = share
        lane.taken += share * (lane.node.tickets[ticket] == TAKEN)


@inner
def collect_prizes(problem: ProblemRecord, lane: LaneRecord) -> tuple[int, int]:
    """After the ascent: the prizes that are left, and what groups not yet begun could add."""
    node = lane.node
    prizes = left_over = 0
    for goal in range(problem.goal_count):
        now = later = 0
        for ticket in range(problem.first_ticket[goal], problem.first_ticket[goal + 1]):
            is_waiting = node.tickets[ticket] in (OPEN, DEFERRED)
            is_free = is_waiting and is_untouched(node, problem.tickets[ticket])
            gain = lane.gain[ticket] if is_free else lane.prize[ticket]
            if problem.needs_all[goal]:
                now, later = now + lane.prize[ticket], later + gain
            else:
                now, later = max(now, lane.prize[ticket]), max(later, gain)
        prizes += now
        left_over += later - now
    return prizes, left_over


@inner
def is_untouched(node: NodeRecord, ticket: PieceRecord) -> bool:
    return bool(node.group_of[ticket.city_a] == node.group_of[ticket.city_b] == NO_GROUP)


@inner
def goal_points(problem: ProblemRecord, lane: LaneRecord) -> int:
    """What the goals score, for the cities that `lane.leaders` shows as joined."""
    total = 0
    for goal in range(problem.goal_count):
        best, has_all = 0, True
        for ticket in range(problem.first_ticket[goal], problem.first_ticket[goal + 1]):
            piece = problem.tickets[ticket]
            if lane.leaders[piece.city_a] == lane.leaders[piece.city_b]:
                best = max(best, piece.points)
            else:
                has_all = False
        if has_all or not problem.needs_all[goal]:
            total += best
    return total
