"""The depth-first search that one lane runs between two meetings with the others; its bounds."""

from typing import Any

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._graph.weights import leader_of
from fastttr._runtime.compiler import hot, inlined, inner, kernel, separate
from fastttr._runtime.intrinsics import NONE, Mask, bit, bit_count, has, lowest_bit, without_lowest
from fastttr._runtime.records import copy_record
from fastttr._solvers.mandala import close_links, count_circled, most_points, offer_link
from fastttr._solvers.network.effort import (
    count_spent,
    joint_cost,
    refuse_dearer,
    refuse_more_stations,
    unused_allowance,
)
from fastttr._solvers.network.problem import (
    CITY_SLOTS,
    CLAIMED,
    DEFERRED,
    DROPPED,
    HOPELESS,
    NO_GROUP,
    NOTHING,
    OPEN,
    POINTLESS,
    REFUSED,
    SCALE,
    TAKEN,
    UNDECIDED,
    LaneRecord,
    NodeRecord,
    PieceRecord,
    ProblemRecord,
    lane_in,
    problem_in,
)

_ENDLESS = -HOPELESS
"""The cost of a route that cannot be used."""
_WORK_PER_PIECE = 12
"""Of a visit or a bound, for each route and for every two tickets."""


@hot
@kernel
def explore(problem_words: Ints, lane_words: Ints, stack: NDArray[Any], visits: int) -> None:
    """Visit some nodes off the top of the stack, which grows by at most one with each."""
    problem, lane = problem_in(problem_words), lane_in(lane_words)
    while visits > 0 and lane.size > 0:
        lane.size -= 1
        copy_record(lane.node, stack[lane.size])
        if lane.node.bound > lane.best:
            visits -= 1
            lane.visited += 1
            lane.work += _WORK_PER_PIECE * (problem.route_count + problem.ticket_count // 2)
            _visit(problem, lane, stack)


@kernel
def appraise(problem_words: Ints, lane_words: Ints) -> None:
    """Make the routes of the lane's node its best network, if they are better. See its `spent`."""
    finish(problem_in(problem_words), lane_in(lane_words))


@inner
def _visit(problem: ProblemRecord, lane: LaneRecord, stack: NDArray[Any]) -> None:
    node = lane.node
    if not _settle_tickets(problem, lane):
        return
    if problem.effort.is_charged:
        if not count_spent(problem, lane, node.routes):
            return
        refuse_more_stations(problem, lane)
    if problem.has_bonuses:
        lane.most_bonus = _most_bonus_points(problem, lane, trains_left(problem, node))
    if node.depth == 0:
        finish(problem, lane)  # So that there is an answer however short the time.
    _tighten(problem, lane)
    if node.bound <= lane.best:
        return
    ticket = _next_ticket(problem, lane)
    route = _next_route(problem, lane) if ticket == NOTHING else NOTHING
    if ticket == route == NOTHING:
        most = finish(problem, lane) + lane.most_bonus
        node.bound = min(node.bound, most)
        if node.bound > lane.best:
            if problem.effort.is_charged:
                refuse_dearer(problem, node, most - lane.best)
            route = _next_bonus_route(problem, lane, trains_left(problem, node))
        if route == NOTHING:
            return
    node.depth += 1
    without, with_it = stack[lane.size], stack[lane.size + 1]
    copy_record(without, node)
    copy_record(with_it, node)
    lane.size += 2
    if ticket != NOTHING:
        # Later groups begin in the order of their first tickets, so each is met only once.
        without.tickets[ticket] = DEFERRED if node.is_growing or node.groups == 0 else DROPPED
        _take(problem, with_it, ticket)
    else:
        without.routes[route] = REFUSED
        _claim(problem, with_it, route)


@inner
def _settle_tickets(problem: ProblemRecord, lane: LaneRecord) -> bool:
    """Decide the tickets that earlier choices imply, and close a group that can take no more."""
    node, last = lane.node, lane.node.groups - 1
    if not _mark_groups(problem, lane):
        return False
    if node.is_growing:
        for ticket in range(problem.ticket_count):
            if node.tickets[ticket] == OPEN:
                ends = bit(problem.tickets[ticket].city_a) | bit(problem.tickets[ticket].city_b)
                if ends & lane.members[last] == ends:
                    node.tickets[ticket] = TAKEN
                elif ends & lane.banned[last]:
                    node.tickets[ticket] = DEFERRED
    still_open = _weigh_goals(problem, lane)
    if node.is_growing and not still_open:
        node.is_growing = 0
        for ticket in range(problem.ticket_count):
            if node.tickets[ticket] == DEFERRED:
                is_free = _is_untouched(node, problem.tickets[ticket])
                node.tickets[ticket] = OPEN if is_free else DROPPED
        _weigh_goals(problem, lane)
    return True


@inner
def _next_ticket(problem: ProblemRecord, lane: LaneRecord) -> int:
    node = lane.node
    for ticket in range(problem.ticket_count):
        if node.tickets[ticket] == OPEN:
            return ticket
    for ticket in range(problem.ticket_count):
        if node.tickets[ticket] == DEFERRED:  # No first group was begun, so there is none at all.
            node.tickets[ticket] = DROPPED
    return NOTHING


@inner
def _take(problem: ProblemRecord, node: NodeRecord, ticket: int) -> None:
    node.groups += 1 - node.is_growing
    node.is_growing, node.tickets[ticket] = 1, TAKEN
    piece = problem.tickets[ticket]
    node.group_of[piece.city_a] = node.group_of[piece.city_b] = node.groups - 1


@inner
def _claim(problem: ProblemRecord, node: NodeRecord, route: int) -> None:
    node.routes[route] = CLAIMED
    trains = trains_left(problem, node)
    for other in range(problem.route_count):
        is_twin = problem.first_twin[other] == problem.first_twin[route]
        if node.routes[other] == UNDECIDED and (is_twin or problem.length[other] > trains):
            node.routes[other] = REFUSED


@inner
def _next_route(problem: ProblemRecord, lane: LaneRecord) -> int:
    """A route of the tree that the ascent suggests, for a group that is not connected yet."""
    _join_cities(problem, lane, lane.node.routes, 0)
    _price_routes(problem, lane, problem.prices[lane.node.price])
    for group in range(lane.node.groups):
        _ascend(problem, lane, group, False)
        city = _furthest_loose_member(problem, lane, group)
        while city != NOTHING:
            route = lane.via[city]
            if lane.node.routes[route] == UNDECIDED:
                return int(route)
            city = problem.routes[route].city_a + problem.routes[route].city_b - city
    return NOTHING


@inner
def _furthest_loose_member(problem: ProblemRecord, lane: LaneRecord, group: int) -> int:
    """Grow a tree from the group's root along arcs that are paid in full, into `lane.via`."""
    root = lowest_bit(lane.members[group])
    reached, loose, is_growing = bit(root), NOTHING, True
    while is_growing:
        before = reached
        for city in range(problem.city_count):
            for arc in range(problem.first_arc[city], problem.first_arc[city + 1]):
                is_paid = lane.slack[arc] == 0 and has(before, problem.arcs[arc].city)
                if is_paid and not has(reached, city):
                    reached |= bit(city)
                    lane.via[city] = problem.arcs[arc].route
                    if has(lane.members[group], city) and lane.leaders[city] != lane.leaders[root]:
                        loose = city
        is_growing = reached != before
    return loose


# Finishing a node whose groups are connected: its spare trains go where they score most.


@inner
def trains_left(problem: ProblemRecord, node: NodeRecord) -> int:
    left: int = problem.trains
    for route in range(problem.route_count):
        left -= problem.length[route] * (node.routes[route] == CLAIMED)
    return left


@hot
@separate
@inner
def finish(problem: ProblemRecord, lane: LaneRecord) -> int:
    """Fill up the lane's node, and keep the network if it is the best so far.

    Returns its score without attractions and the mandala, for which the filling does not look.
    """
    if problem.effort.is_charged:  # No route of a plan pays for itself, so there is no filling.
        for route in range(problem.route_count):
            lane.chosen[route] = lane.node.routes[route]
    else:
        _fill(problem, lane, trains_left(problem, lane.node))
    _join_cities(problem, lane, lane.chosen, 0)
    districts = _goal_points(problem, lane, True)
    score = districts + _goal_points(problem, lane, False)
    for route in range(problem.route_count):
        score += problem.routes[route].points * (lane.chosen[route] == CLAIMED)
    bonus = _bonus_points(problem, lane, lane.chosen) if problem.has_bonuses else 0
    if problem.effort.is_charged:
        if not count_spent(problem, lane, lane.chosen):
            return HOPELESS
        score -= joint_cost(problem.effort, lane.spent, 0)
        bonus -= unused_allowance(problem, lane.spent)
        if lane.spent.borrowings:  # A borrowed route serves tickets alone.
            _join_cities(problem, lane, lane.chosen, 1)
            bonus -= districts - _goal_points(problem, lane, True)
    if score + bonus > lane.best:
        lane.best = score + bonus
        for route in range(problem.route_count):
            lane.best_routes[route] = lane.chosen[route] == CLAIMED
    return score


@inner
def _join_cities(problem: ProblemRecord, lane: LaneRecord, states: Ints, shortest: int) -> None:
    """Give equal `leaders` to the cities that claimed routes of at least this length join."""
    for city in range(problem.city_count):
        lane.leaders[city] = city
    for route in range(problem.route_count):
        if states[route] == CLAIMED and problem.length[route] >= shortest:
            a = leader_of(lane.leaders, problem.routes[route].city_a)
            lane.leaders[a] = leader_of(lane.leaders, problem.routes[route].city_b)
    for city in range(problem.city_count):
        lane.leaders[city] = leader_of(lane.leaders, city)


@inner
def _fill(problem: ProblemRecord, lane: LaneRecord, trains: int) -> None:
    """A knapsack: `filled[r, t]` is the most that t trains score on the routes before r."""
    filled = lane.filled
    for spent in range(trains + 1):
        filled[0, spent] = 0
    for route in range(problem.route_count):
        for spent in range(trains + 1):
            filled[route + 1, spent] = filled[route, spent]
        if lane.node.routes[route] == UNDECIDED:
            length, before = problem.length[route], problem.first_twin[route]
            for spent in range(length, trains + 1):
                with_it = filled[before, spent - length] + problem.routes[route].points
                filled[route + 1, spent] = max(filled[route, spent], with_it)
        lane.chosen[route] = lane.node.routes[route]
    route = problem.route_count - 1
    while route >= 0:
        if filled[route + 1, trains] > filled[route, trains]:
            lane.chosen[route] = CLAIMED
            trains -= problem.length[route]
            route = problem.first_twin[route]
        route -= 1


# An upper bound on the score below a node. The limit on trains is replaced by a price for each.
# What is left is a prize-collecting Steiner problem for each group. Every price gives a true bound,
# so the search climbs towards a good one.


@inner
def _tighten(problem: ProblemRecord, lane: LaneRecord) -> None:
    """Lower the bound of the lane's node, until that prunes it or no nearby price helps."""
    node = lane.node
    bound = _bound_at(problem, lane, node.price)
    if problem.effort.hand_size and bound // SCALE > lane.best:
        # Either each route has the whole hand to itself, or they share it whatever its colours.
        node.pools_cards ^= 1
        trial = _bound_at(problem, lane, node.price)
        node.pools_cards ^= trial >= bound
        bound = min(bound, trial)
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
def _price_routes(problem: ProblemRecord, lane: LaneRecord, price: int) -> int:
    """Fill `lane.cost`. Returns the bound without tickets, in which every gainful route counts."""
    effort, pools_cards = problem.effort, lane.node.pools_cards
    total: int = price * problem.trains - SCALE * joint_cost(effort, lane.spent, pools_cards)
    for route in range(problem.route_count):
        gain = SCALE * problem.routes[route].points - price * problem.length[route]
        if lane.node.routes[route] == UNDECIDED:
            cards = effort.cards[route] if pools_cards else effort.missing[route]
            gain -= SCALE * effort.card_rate * cards
        lane.cost[route] = max(0, -gain)
        if lane.node.routes[route] == REFUSED:
            lane.cost[route] = _ENDLESS
        elif lane.node.routes[route] == CLAIMED or gain > 0:
            lane.cost[route] = 0
            total += gain
    return total


@inner
def _bound_at(problem: ProblemRecord, lane: LaneRecord, index: int) -> int:
    node = lane.node
    lane.work += _WORK_PER_PIECE * (problem.route_count + problem.ticket_count // 2)
    total = _price_routes(problem, lane, problem.prices[index])
    total += lane.taken + SCALE * lane.most_bonus
    for ticket in range(problem.ticket_count):
        is_on_offer = node.tickets[ticket] == OPEN and node.is_growing == 1
        lane.prize[ticket] = lane.gain[ticket] * is_on_offer
    for group in range(node.groups):
        cost = _ascend(problem, lane, group, node.is_growing == 1 and group == node.groups - 1)
        if cost == _ENDLESS:
            return HOPELESS
        total -= cost
    prizes, left_over = _collect_prizes(problem, lane)
    return total + prizes + (min(left_over, problem.surplus[index]) if node.groups else left_over)


@inner
def _mark_groups(problem: ProblemRecord, lane: LaneRecord) -> bool:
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


# A lower bound on what one group's tree costs, less the prizes that it collects. This is Wong's
# dual ascent for Steiner arborescences, with prizes. A city's *moat* is the cities that reach it
# along arcs that are paid in full. Until its moat holds the root, a tree that reaches the city must
# use an arc into the moat, so the least slack of those arcs is a sure cost. A city that is only an
# end of open tickets pays that cost out of their prizes, for as long as they last.


@inner
def _ascend(problem: ProblemRecord, lane: LaneRecord, group: int, with_prizes: bool) -> int:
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
                return _ENDLESS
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
            lane.slack[arc] = _ENDLESS if banned & (bit(city) | bit(source)) else lane.cost[route]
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
    size, least, rest = 0, _ENDLESS, moat
    while rest:
        city, rest = lowest_bit(rest), without_lowest(rest)
        for arc in range(problem.first_arc[city], problem.first_arc[city + 1]):
            slack = _ENDLESS if has(moat, problem.arcs[arc].city) else lane.slack[arc]
            lane.cut[size] = arc * CITY_SLOTS + city
            size += slack != _ENDLESS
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
            rank += _ENDLESS  # Its other end has no use for it.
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


# Attractions and the mandala, which depend on all the routes and not only on what they connect.
# Bounds count all that these could still give. The search then goes on deciding routes for as long
# as that is more than they do give.


@inner
def _bonus_points(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> int:
    """What the claimed routes give."""
    points = _attraction_points(problem, _cities_on(problem, states, CLAIMED))
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        points += lane.mandala.points[count_circled(lane.mandala, 0)]
    return points


@inner
def _most_bonus_points(problem: ProblemRecord, lane: LaneRecord, trains: int) -> int:
    """The most that they could give below the lane's node, which has these trains left."""
    states = lane.node.routes
    cities = _cities_on(problem, states, CLAIMED) | _cities_on(problem, states, UNDECIDED)
    points = _attraction_points(problem, cities)
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        points += most_points(lane.mandala, 0, count_circled(lane.mandala, trains))
    return points


@inner
def _next_bonus_route(problem: ProblemRecord, lane: LaneRecord, trains: int) -> int:
    """An undecided route, if there is any: first one that leads to a bonus."""
    states = lane.node.routes
    visited = _cities_on(problem, states, CLAIMED)
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        count_circled(lane.mandala, trains)
    choice, most = NOTHING, -1
    for route in range(problem.route_count):
        if states[route] == UNDECIDED:
            ends = bit(problem.routes[route].city_a) | bit(problem.routes[route].city_b)
            promise = _attraction_points(problem, ends & ~visited)
            promise += lane.mandala.steps > 0 and problem.link[route] == lane.mandala.wanted
            promise *= problem.length[route] > 0
            if promise > most:
                choice, most = route, promise
    return choice


@inner
def _cities_on(problem: ProblemRecord, states: Ints, state: int) -> Mask:
    cities = NONE
    for route in range(problem.route_count):
        if states[route] == state and problem.length[route]:
            cities |= bit(problem.routes[route].city_a) | bit(problem.routes[route].city_b)
    return cities


@inner
def _attraction_points(problem: ProblemRecord, cities: Mask) -> int:
    points = 0
    for city in range(problem.city_count):
        points += problem.attraction[city] * has(cities, city)
    return points


@inner
def _offer_routes(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> None:
    close_links(lane.mandala)
    for route in range(problem.route_count):
        if states[route] != REFUSED and problem.length[route]:
            cost = 0 if states[route] == CLAIMED else problem.length[route]
            offer_link(lane.mandala, problem.link[route], cost)


# What tickets with choices, and districts, are worth at a node. To the rest of the search, each
# pair of cities of such a goal is a ticket of its own.


@inner
def _weigh_goals(problem: ProblemRecord, lane: LaneRecord) -> bool:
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
    """Each pair gets a share, rounded up, until one of them can no longer be joined."""
    share = SCALE * problem.tickets[first].points // (end - first) + 1
    for ticket in range(first, end):
        state, is_free = (
            lane.node.tickets[ticket],
            _is_untouched(lane.node, problem.tickets[ticket]),
        )
        if state == DROPPED or (state == DEFERRED and not is_free):
            share = 0
    for ticket in range(first, end):
        lane.gain[ticket] = share
        lane.taken += share * (lane.node.tickets[ticket] == TAKEN)


@inner
def _collect_prizes(problem: ProblemRecord, lane: LaneRecord) -> tuple[int, int]:
    """After the ascent: the prizes that are left, and what groups not yet begun could add."""
    prizes, left_over, sharers = _prizes_less_paths(problem, lane, 0)
    if sharers and problem.effort.is_charged:
        # Later groups cost at least their longest path, and so at least the mean of them all.
        left_over = _prizes_less_paths(problem, lane, SCALE // sharers)[1]
    return prizes, left_over


@inner
def _prizes_less_paths(
    problem: ProblemRecord, lane: LaneRecord, share: int
) -> tuple[int, int, int]:
    """Also counts the goals that would add something in a later group."""
    node = lane.node
    prizes = left_over = sharers = 0
    for goal in range(problem.goal_count):
        now = later = 0
        for ticket in range(problem.first_ticket[goal], problem.first_ticket[goal + 1]):
            is_waiting = node.tickets[ticket] in (OPEN, DEFERRED)
            gain = lane.prize[ticket]
            if is_waiting and _is_untouched(node, problem.tickets[ticket]):
                gain = lane.gain[ticket] - share * problem.path_cost[ticket]
            if problem.needs_all[goal]:
                now, later = now + lane.prize[ticket], later + gain
            else:
                now, later = max(now, lane.prize[ticket]), max(later, gain)
        prizes += now
        left_over += max(0, later - now - SCALE * problem.own_cost[goal])
        sharers += later > now
    return prizes, left_over, sharers


@inner
def _is_untouched(node: NodeRecord, ticket: PieceRecord) -> bool:
    return bool(node.group_of[ticket.city_a] == node.group_of[ticket.city_b] == NO_GROUP)


@inner
def _goal_points(problem: ProblemRecord, lane: LaneRecord, districts: bool) -> int:
    """What the districts or the tickets score, for the cities that `lane.leaders` joins."""
    total = 0
    for goal in range(problem.goal_count):
        if problem.needs_all[goal] != districts:
            continue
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
