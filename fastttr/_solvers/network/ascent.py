"""A lower bound on what one group's tree costs, less the prizes that it collects.

This is Wong's dual ascent for Steiner arborescences, with prizes. A city's *moat* is the cities
that reach it along arcs that are paid in full. Until its moat holds the root, a tree that reaches
the city must use an arc into the moat, so the least slack of those arcs is a sure cost. A city that
is only an end of open tickets pays that cost out of their prizes, for as long as they last.
"""

from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import bit_count, lowest_bit
from fastttr._runtime.masks import NONE, Mask, bit, has, without_lowest
from fastttr._solvers.network.layout import CITY_SLOTS, HOPELESS, NOTHING, LaneRecord, ProblemRecord

ENDLESS = -HOPELESS
"""The cost of a route that cannot be used."""


@inner
def ascend(problem: ProblemRecord, lane: LaneRecord, group: int, with_prizes: bool) -> int:
    """What the group's members cost for sure. The rest is taken out of `lane.prize`."""
    members = lane.members[group]
    root = bit(lowest_bit(members))
    _open_arcs(problem, lane, lane.banned[group])
    active = members | _count_payers(problem, lane) if with_prizes else members
    sure = 0
    while True:
        city, active = _smallest_moat(lane, active, root)
        if city == NOTHING:
            return sure
        size, step = _find_cut(problem, lane, lane.moat[city])
        if lane.moat[city] & members:
            if size == 0:
                return ENDLESS
            sure += step
        else:
            step, active = _pay(problem, lane, city, step, active, members)
        for i in range(size):
            arc, into = divmod(lane.cut[i], CITY_SLOTS)
            lane.slack[arc] -= step
            if lane.slack[arc] == 0:
                _join(problem, lane, problem.arcs[arc].city, into)


@inner
def _open_arcs(problem: ProblemRecord, lane: LaneRecord, banned: Mask) -> None:
    """An arc leads from its `city` into the city that lists it."""
    for city in range(CITY_SLOTS):
        lane.moat[city] = bit(city)
    for city in range(problem.city_count):
        for arc in range(problem.first_arc[city], problem.first_arc[city + 1]):
            source, route = problem.arcs[arc].city, problem.arcs[arc].route
            lane.slack[arc] = ENDLESS if banned & (bit(city) | bit(source)) else lane.cost[route]
            if lane.slack[arc] == 0:
                _join(problem, lane, source, city)


@inner
def _count_payers(problem: ProblemRecord, lane: LaneRecord) -> Mask:
    """Count the tickets with a prize at each city. Returns the cities that have any."""
    cities = NONE
    for city in range(problem.city_count):
        lane.payers[city] = 0
    for ticket in range(problem.ticket_count):
        if lane.prize[ticket] > 0:
            ends = problem.tickets[ticket]
            lane.payers[ends.city_a] += 1
            lane.payers[ends.city_b] += 1
            cities |= bit(ends.city_a) | bit(ends.city_b)
    return cities


@inlined
def _smallest_moat(lane: LaneRecord, active: Mask, root: Mask) -> tuple[int, Mask]:
    """The active city with the smallest moat, and the cities that are still active."""
    best, smallest, rest = NOTHING, CITY_SLOTS + 1, active
    while rest:
        city, rest = lowest_bit(rest), without_lowest(rest)
        size = bit_count(lane.moat[city])
        if lane.moat[city] & root:
            active &= ~bit(city)
        elif size < smallest:
            best, smallest = city, size
    return best, active


@inlined
def _find_cut(problem: ProblemRecord, lane: LaneRecord, moat: Mask) -> tuple[int, int]:
    """List the arcs into a moat, each with its head. Returns their number and their least slack."""
    size, least, rest = 0, ENDLESS, moat
    while rest:
        city, rest = lowest_bit(rest), without_lowest(rest)
        for arc in range(problem.first_arc[city], problem.first_arc[city + 1]):
            slack = ENDLESS if has(moat, problem.arcs[arc].city) else lane.slack[arc]
            lane.cut[size] = arc * CITY_SLOTS + city
            size += slack != ENDLESS
            least = min(least, slack)
    return size, least


@inlined
def _pay(
    problem: ProblemRecord, lane: LaneRecord, city: int, step: int, active: Mask, members: Mask
) -> tuple[int, Mask]:
    """Take up to `step` from one ticket at this city. Returns that, and the cities still active."""
    best, best_rank = NOTHING, 0
    for i in range(problem.tickets_at_count[city]):
        ticket = problem.tickets_at[city, i]
        other = problem.tickets[ticket].city_a + problem.tickets[ticket].city_b - city
        rank = lane.prize[ticket]
        if rank > 0 and not has(active & ~members, other):
            rank += ENDLESS  # Its other end has no use for it.
        if rank > best_rank:
            best, best_rank = ticket, rank
    step = min(step, lane.prize[best])
    goal = problem.goal_of[best]
    first, last = problem.first_ticket[goal], problem.first_ticket[goal + 1] - 1
    if problem.needs_all[goal]:
        first = last = best
    # Only one choice of a ticket scores, so one payment counts for all that end in this moat.
    for ticket in range(first, last + 1):
        a, b = problem.tickets[ticket].city_a, problem.tickets[ticket].city_b
        if lane.prize[ticket] > 0 and lane.moat[city] & (bit(a) | bit(b)):
            lane.prize[ticket] = max(0, lane.prize[ticket] - step)
            if lane.prize[ticket] == 0:
                for end in (a, b):
                    lane.payers[end] -= 1
                    if lane.payers[end] == 0:
                        active &= ~bit(end) | members
    return step, active


@inlined
def _join(problem: ProblemRecord, lane: LaneRecord, source: int, into: int) -> None:
    reaching, head = lane.moat[source], bit(into)
    for city in range(problem.city_count):
        lane.moat[city] |= reaching if lane.moat[city] & head else NONE
