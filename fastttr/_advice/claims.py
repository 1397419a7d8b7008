"""Claiming routes, building stations and taking passengers, by the rules, and taking them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fastttr._advice.sightings import with_count_moved
from fastttr._advice.spending import (
    payments,
    with_route_paid,
    with_route_refunded,
    with_station_refunded,
)
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import FREE, OTHER
from fastttr._board.names import City, color_name
from fastttr._board.pieces import Route, kind_of
from fastttr._game.knowledge import Knowledge
from fastttr._graph.twins import NO_TWIN, blocking_twin
from fastttr._queries.telling import AmbiguousRouteError as AmbiguousRouteError
from fastttr._rules.cards import (
    cards_text,
    check_in_pack,
    check_payment,
    hand_of,
    named_cards,
)
from fastttr._rules.passengers import (
    boardings,
    check_supply,
    most_taken,
    named_passengers,
    passenger_colors,
    passengers_text,
    require_passengers,
    visits,
)
from fastttr._rules.worth import points_of

# The passengers that I am told of. Opponents' routes may be missing, so routes set no limit.


def with_more_passengers(table: Knowledge, given: object, seat: int) -> Knowledge:
    require_passengers(table.board)
    taken = [*table.passengers, *((color, seat) for color in passenger_colors(given))]
    check_supply(table.board, (color for color, _ in taken))
    return replace(table, passengers=tuple(taken))


def without_passengers(table: Knowledge, seat: int) -> Knowledge:
    return replace(table, passengers=tuple(pair for pair in table.passengers if pair[1] != seat))


def with_passengers_of_claim(table: Knowledge, route_id: int, given: object) -> Knowledge:
    """`table` has the claim already."""
    board, owner = table.board, int(table.owners[route_id])
    if owner == OTHER:
        raise FastTTRError("passengers score for a player, so say which opponent took them")
    after = with_more_passengers(table, given, owner)
    most = passengers_due(table)
    if len(after.passengers) - len(table.passengers) > most:
        raise FastTTRError(
            f"{board.routes[route_id]} takes at most {counted(most, 'passenger')}, "
            "one at each end where any still wait"
        )
    return after


def check_passengers_left(before: Knowledge, after: Knowledge, owner: int) -> None:
    """A claim that is taken back must not leave its passengers behind, to score."""
    could, can = (most_taken(t.board, visits(t.board, t.claims), owner) for t in (before, after))
    if can < min(could, len(after.passengers_of(owner))):
        raise FastTTRError(
            f"without that route {after.subject(owner, 'have', 'has')} at most "
            f"{counted(can, 'passenger')}; set the passengers first"
        )


def passengers_due(table: Knowledge) -> int:
    """How many passengers the latest claim found waiting."""
    board, claims = table.board, table.claims
    before, after = (boardings(board, visits(board, some)) for some in (claims[:-1], claims))
    return len(after) - len(before)


def fitted_passengers(table: Knowledge, assumed: list[str]) -> Knowledge:
    """A game has no room for passengers that the routes cannot have taken."""
    made, kept = visits(table.board, table.claims), list[tuple[int, int]]()
    for seat in range(table.seats):
        most = most_taken(table.board, made, seat)
        kept += [(color, seat) for color in table.passengers_of(seat)[:most]]
    fitted = replace(table, passengers=tuple(kept[: len(boardings(table.board, made))]))
    if surplus := len(table.passengers) - len(fitted.passengers):
        many = counted(surplus, "passenger")
        assumed.append(f"the claimed routes cannot have taken {many} that you named, left out here")
    if unknown := fitted.unknown_passengers:
        assumed.append(f"the {counted(unknown, 'passenger')} taken but not named are random ones")
    return fitted


# Claiming routes and building stations, by the rules, and taking either back.

LOST_COUNT = "The cards that I knew of could not pay for it; tell me your cards again."


@dataclass(frozen=True)
class Claim(Result):
    """A route that has just been claimed.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=4)
    >>> claim = advisor.claim("Boston", "New York", "red")
    >>> claim.points, claim.trains_left
    (2, 43)
    """

    route: int
    player: int
    points: int
    cards: int
    """The cards that it takes, before any tunnel's extra."""
    paid: dict[str, int] | None
    """The cards that were taken from my hand, if the advisor knows my cards."""
    trains_left: int | None
    """None for an unnamed opponent."""
    warning: str | None
    _headline: str = field(repr=False)
    _lost_count: bool = field(repr=False)
    passengers: dict[str, int] = field(default_factory=dict)
    """Those that the advisor was told the claim took."""
    unknown_passengers: int = 0
    """How many more it took, going by the claims before it."""

    def __str__(self) -> str:
        facts = [counted(self.points, "point"), counted(self.cards, "card")]
        if self.trains_left is not None:
            facts.append(f"{counted(self.trains_left, 'train')} left")
        lines = [f"{self._headline}: {', '.join(facts)}."]
        if self.paid:
            lines.append(f"Taken from your cards: {cards_text(self.paid)}.")
        if self.passengers:
            lines.append(f"Passengers taken: {passengers_text(self.passengers)}.")
        if self.unknown_passengers:
            unnamed = counted(self.unknown_passengers, "passenger")
            lines.append(f"It takes {unnamed} that you have not named.")
        if self._lost_count:
            lines.append(LOST_COUNT)
        return "\n".join([*lines, *([self.warning] if self.warning else [])])


def route_ids_between(board: Board, place_a: City, place_b: City) -> list[int]:
    """As `Board.route_ids`, where a country stands for all its border points."""
    starts, ends = board._cities_at(place_a), board._cities_at(place_b)
    return [i for start in starts for end in ends for i in board.route_ids(start, end)]


def routes_between(table: Knowledge, city_a: City, city_b: City, color: str | None) -> list[int]:
    """The routes between two places, of a colour if one is given. There is at least one."""
    board, wanted = table.board, None if color is None else color_name(color)
    there = route_ids_between(board, city_a, city_b)
    if ids := [i for i in there if wanted in (None, board.routes[i].color)]:
        return ids
    between = f"between {board._place(city_a)} and {board._place(city_b)}"
    if not there:
        raise FastTTRError(f"there is no route {between}")
    options = " or ".join(dict.fromkeys(board.routes[i].color for i in there))
    raise FastTTRError(f"there is no {wanted} route {between}, only {options}")


def pick_route(table: Knowledge, candidates: list[int]) -> int:
    """The one route that some candidates come to, if they are all alike."""
    routes = [table.board.routes[i] for i in candidates]
    if len(set(map(kind_of, routes))) > 1:
        one_color = len({route.color for route in routes}) == 1
        remedy = f"Give one of the ids {candidates}" if one_color else "Give a colour"
        error = AmbiguousRouteError(f"which route: {' or '.join(map(str, routes))}? {remedy}")
        error.routes = tuple(candidates)
        raise error
    return candidates[0]


def route_to_claim(
    table: Knowledge, city_a: City, city_b: City, color: str | None, owner: int
) -> int:
    ids = routes_between(table, city_a, city_b, color)
    if open_ids := [i for i in ids if not obstacle(table, i, owner)]:
        return pick_route(table, open_ids)
    return min(ids, key=lambda i: (table.owners[i] != owner, table.owners[i] != FREE))


def obstacle(table: Knowledge, route_id: int, owner: int) -> str | None:
    """Why a player may not claim a route, trains apart."""
    route = table.board.routes[route_id]
    if (holder := int(table.owners[route_id])) != FREE:
        return f"{table.subject(holder, 'already own')} {route}"
    routes = table.board._compiled.graph.routes
    twin = blocking_twin(routes, table.owners, route_id, owner, table.close_twins)
    if twin == NO_TWIN:
        return None
    owns = table.subject(int(table.owners[twin]), "own")
    if table.close_twins:
        where = f"with {table.players} players" if table.players else "on this board"
        return f"{route} is closed: {owns} its twin, and {where} only one may be claimed"
    return f"{owns} the twin of {route}, and nobody may own both"


def with_route(table: Knowledge, route_id: int, owner: int) -> Knowledge:
    route = table.board.routes[route_id]
    if reason := obstacle(table, route_id, owner):
        raise FastTTRError(reason)
    if owner != OTHER and route.trains > table.trains(owner):
        left = counted(table.trains(owner), "train")
        raise FastTTRError(
            f"{table.subject(owner, 'have', 'has')} {left} left, too few for {route}"
        )
    if owner != table.seat and table.players:
        theirs = sum(table.laid(who) for who in range(OTHER + 1) if who != table.seat)
        if theirs + route.trains > (table.players - 1) * table.board.rules.trains:
            raise FastTTRError(f"your opponents have too few trains left for {route}")
    return replace(table, claims=(*table.claims, (route_id, owner)))


def claim(
    table: Knowledge, route_id: int, owner: int, pay: Mapping[str, int] | None, passengers: object
) -> tuple[Knowledge, Claim]:
    route = table.board.routes[route_id]
    after = with_route(table, route_id, owner)
    points = points_of(route, table.board.rules)
    paid = None if pay is None else hand_of(pay)
    if paid is not None:
        check_payment(route, table.board.rules, paid)
        check_in_pack(table.board.rules, paid)
    tracked = owner == table.seat and table.cards is not None
    if tracked:
        hand = np.array(table.cards, np.int64)
        if paid is None and (cards := payments(table.board, hand).get(route_id)):
            paid = hand_of(cards)
        after = with_route_paid(after, route_id, paid)
    after = with_count_moved(after, owner, -route.length if paid is None else -int(paid.sum()))
    taken = [] if passengers is None else passenger_colors(passengers)
    if passengers is not None:
        after = with_passengers_of_claim(after, route_id, passengers)
    headline = f"{table.subject(owner, 'claim')} {route}"
    return after, Claim(
        route_id,
        owner,
        points,
        route.length if paid is None or route.tunnel else int(paid.sum()),
        named_cards(paid) if tracked and paid is not None else None,
        None if owner == OTHER else after.trains(owner),
        after.last_round_warning(),
        headline[0].upper() + headline[1:],
        tracked and paid is None,
        named_passengers(taken),
        max(0, passengers_due(after) - len(taken)),
    )


def route_to_free(
    table: Knowledge, city_a: City, city_b: City, color: str | None, owner: int | None
) -> int:
    ids = routes_between(table, city_a, city_b, color)
    claimed = [i for i in ids if table.owners[i] != FREE and owner in (None, table.owners[i])]
    if not claimed:
        whose = "claimed" if owner is None else f"claimed by {table.name_of(owner)}"
        raise FastTTRError(f"{table.board.routes[ids[0]]} is not {whose}")
    if len({table.owners[i] for i in claimed}) > 1:
        names = " and ".join(table.name_of(table.owners[i]) for i in claimed)
        raise FastTTRError(f"{names} each own a route there; say whose claim to take back")
    return pick_route(table, claimed)


def without_route(table: Knowledge, route_id: int, refund: bool) -> Knowledge:
    rest = tuple(claim for claim in table.claims if claim[0] != route_id)
    after = replace(with_route_refunded(table, route_id, refund), claims=rest)
    check_passengers_left(table, after, int(table.owners[route_id]))
    return after


def with_station(table: Knowledge, city: City, owner: int) -> Knowledge:
    city_id = table.board.city_id(city)
    if not table.board.rules.stations:
        raise FastTTRError("this board has no stations")
    if (holder := int(table.station_owners[city_id])) != FREE:
        name = table.board.cities[city_id]
        raise FastTTRError(
            f"{table.subject(holder, 'already have', 'already has')} a station at {name}"
        )
    if owner != OTHER and not table.stations_left(owner):
        raise FastTTRError(f"{table.subject(owner, 'have', 'has')} no stations left")
    return replace(table, stations=(*table.stations, (city_id, owner)))


def without_station(table: Knowledge, city: City) -> Knowledge:
    city_id = table.board.city_id(city)
    if table.station_owners[city_id] == FREE:
        raise FastTTRError(f"there is no station at {table.board.cities[city_id]}")
    rest = tuple(pair for pair in table.stations if pair[0] != city_id)
    return replace(with_station_refunded(table, city_id), stations=rest)


# The board's routes as lists, with their owners.


@dataclass(frozen=True)
class RouteState(Result):
    """A route of the board, and who owns it.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
    >>> _ = advisor.claim("Denver", "Omaha", player="Ann")
    >>> state = advisor.claimed_routes()[0]
    >>> print(state.owner, state)
    1 Denver–Omaha (4 pink): Ann
    """

    id: int
    route: Route
    owner: int | None
    """A seat, `OTHER`, or None if it is unclaimed."""
    closed: bool
    """Whether it is unclaimed, yet the double-route rule keeps me from it."""
    _note: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.route}: {self._note}" if self._note else str(self.route)


def list_routes(
    table: Knowledge, ids: Iterable[int], if_empty: str, show_owner: bool = False
) -> Listing[RouteState]:
    found = []
    for i in ids:
        if table.owners[i] == FREE:
            owner, closed = None, bool(obstacle(table, i, table.seat))
            note = "closed" if closed else "free"
        else:
            owner, closed = int(table.owners[i]), False
            note = table.name_of(owner)
        found.append(
            RouteState(i, table.board.routes[i], owner, closed, note if show_owner else "")
        )
    return Listing(found, "routes", if_empty)
