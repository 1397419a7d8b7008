"""Which tickets a partial play has connected, and which it still can."""

from fastttr._base.arrays import Ints
from fastttr._board.constants import NO_TICKET
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.records import Records
from fastttr._solvers.play.layout import (
    FAR,
    GIVEN_UP,
    ON_PATH,
    OPEN,
    SETTLED,
    FrameRecord,
    LinkRecord,
    RouteRecord,
    SearchRecord,
    TicketRecord,
)

_BARRED = ON_PATH + 1


@inner
def join_path(search: SearchRecord, frame: FrameRecord) -> None:
    """Make one group of all that the finished path runs through."""
    first = 0
    while frame.cars_to[first] != ON_PATH:
        first += 1
    for city in range(search.cities):
        if frame.cars_to[frame.group[city]] == ON_PATH:
            frame.group[city] = first


@inner
def count_tickets(search: SearchRecord, tickets: Records[TicketRecord], frame: FrameRecord) -> bool:
    """Update `won` and `open_gain`. False if a ticket that was given up is connected after all."""
    for i in range(search.ticket_count):
        if _is_joined(tickets[i], frame):
            if frame.state[i] == GIVEN_UP:
                return False
            frame.state[i] = SETTLED
    frame.won, frame.open_gain = frame.mandala_won, frame.mandala_open
    first = 0
    while first < search.ticket_count:
        won, still_open = _weigh_goal(tickets, frame, first)
        frame.won += won
        frame.open_gain += still_open
        first = tickets[first].end
    return True


@inlined
def _is_joined(ticket: TicketRecord, frame: FrameRecord) -> bool:
    return bool(frame.group[ticket.a] == frame.group[ticket.b])


@inlined
def _weigh_goal(tickets: Records[TicketRecord], frame: FrameRecord, ticket: int) -> tuple[int, int]:
    """What a ticket's goal has won, and may add. Pairs that can add nothing are settled."""
    goal = range(tickets[ticket].first, tickets[ticket].end)
    won = hope = 0
    is_any_lost = False
    for i in goal:
        if _is_joined(tickets[i], frame):
            won = max(won, tickets[i].gain)
        elif frame.state[i] == OPEN:
            hope = max(hope, tickets[i].gain)
        else:
            is_any_lost = True
    if tickets[ticket].needs_all and is_any_lost:
        won = hope = 0
    elif tickets[ticket].needs_all and hope:
        won = 0
    for i in goal:
        if frame.state[i] == OPEN and min(tickets[i].gain, hope) <= won:
            frame.state[i] = SETTLED
    return won, max(0, hope - won)


@inner
def list_links(
    search: SearchRecord,
    routes: Records[RouteRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> None:
    """List the free routes that join two groups."""
    count = 0
    for i in range(search.route_count):
        if frame.is_free[i]:
            link = links[count]
            link.a, link.b = frame.group[routes[i].a], frame.group[routes[i].b]
            link.length, link.route = routes[i].length, i
            count += link.a != link.b
    search.link_count = count


@inner
def choose_ticket(
    search: SearchRecord,
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
) -> int:
    """Drop the tickets that are out of reach, and pick the one to decide next.

    Stops early, with any answer, once the frame cannot beat the best play.
    """
    choice, most = NO_TICKET, -1
    for i in range(search.ticket_count):
        if frame.state[i] != OPEN:
            continue
        if not measure_ticket(search, tickets, links, frame, i):
            frame.open_gain -= _weigh_goal(tickets, frame, i)[1]
            frame.state[i] = SETTLED
            frame.open_gain += _weigh_goal(tickets, frame, i)[1]
            frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)
            if frame.bound <= search.best:
                break
            continue
        # A long path leaves few cars to choose with, and a large loss ends the other branch soon.
        weight = tickets[i].gain * frame.cars_to[frame.head]
        if weight > most:
            choice, most = i, weight
    return choice


@inner
def measure_ticket(
    search: SearchRecord,
    tickets: Records[TicketRecord],
    links: Records[LinkRecord],
    frame: FrameRecord,
    ticket: int,
) -> bool:
    """Aim the frame's path along a ticket, with all distances to its target. False if too far."""
    a, b = frame.group[tickets[ticket].a], frame.group[tickets[ticket].b]
    frame.head, frame.target = max(a, b), min(a, b)
    for city in range(search.cities):
        frame.cars_to[city] = FAR
    # The path must keep clear of the groups that either of its ends has given up on.
    for i in range(search.ticket_count):
        if frame.state[i] == GIVEN_UP:
            c, d = frame.group[tickets[i].a], frame.group[tickets[i].b]
            if c in (a, b):
                frame.cars_to[d] = _BARRED
            if d in (a, b):
                frame.cars_to[c] = _BARRED
    if frame.cars_to[a] == _BARRED:
        return False
    if search.turns_bind:
        for city in range(search.cities):
            frame.turns_to[city] = frame.cars_to[city]
        _spread(search, links, frame.turns_to, frame.target, 1)
        if frame.turns_to[frame.head] > frame.turns:
            return False
    _spread(search, links, frame.cars_to, frame.target, FAR)
    return bool(frame.cars_to[frame.head] <= frame.cars)


@inner
def _spread(
    search: SearchRecord, links: Records[LinkRecord], distance: Ints, source: int, longest: int
) -> None:
    """Bellman-Ford, with no link counting more than `longest`. Few links are left, as a rule."""
    distance[source] = 0
    changed = True
    while changed:
        changed = False
        search.work += search.link_count >> 3
        for i in range(search.link_count):
            link = links[i]
            to_a, to_b, length = distance[link.a], distance[link.b], min(link.length, longest)
            if to_a + length < to_b <= FAR:
                distance[link.b], changed = to_a + length, True
            elif to_b + length < to_a <= FAR:
                distance[link.a], changed = to_b + length, True
