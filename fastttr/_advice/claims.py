"""Claiming routes, building stations and taking passengers, by the rules, and taking them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from fastttr._advice.players import warning_so_far
from fastttr._advice.spending import most_spent, payments, with_count_back, with_paid, with_spent
from fastttr._advice.waiting import Boarding, boarding, without_boarded
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted
from fastttr._board.cards import cards_text, check_in_pack, hand_of, named_cards
from fastttr._board.constants import FREE, OTHER
from fastttr._board.names import City
from fastttr._board.passengers import (
    most_taken,
    named_passengers,
    passenger_colors,
    passengers_text,
    require_passengers,
    visits,
)
from fastttr._board.pieces import Route
from fastttr._queries.telling import pick_route, routes_between, with_passengers, with_route
from fastttr._queries.view import View
from fastttr._rules.cards import check_payment, price_of
from fastttr._rules.worth import points_of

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
    _notes: tuple[str, ...] = field(repr=False)
    _boarding: Boarding = field(repr=False, compare=False)
    passengers: dict[str, int] = field(default_factory=dict)
    """Those that the advisor was told the claim took, or that were all who waited."""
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
        return "\n".join([*lines, *self._notes, *([self.warning] if self.warning else [])])


def claim(
    view: View, route_id: int, owner: int, pay: Mapping[str, int] | None, passengers: object
) -> tuple[View, Claim]:
    route = view.board.routes[route_id]
    after = with_route(view, route_id, owner)
    points = points_of(route, view.board.rules)
    paid = None if pay is None else hand_of(pay)
    if paid is not None:
        check_payment(route, view.board.rules, paid)
        check_in_pack(view.board.rules, paid)
    tracked = owner == view.seat and view.cards is not None
    if tracked:
        hand = hand_of(view.cards)
        if paid is None and (cards := payments(view.board, hand).get(route_id)):
            paid = hand_of(cards)
        after = with_paid(after, paid)
    if paid is None:
        after = with_spent(after, owner, route.length, most_spent(route, view.board.rules))
    else:
        after = with_spent(after, owner, int(paid.sum()), paid)
    if owner == OTHER and passengers is not None:
        raise FastTTRError("passengers score for a player, so say which opponent took them")
    boarded = boarding(view, route_id, passengers)
    after, taken = without_boarded(after, boarded), [] if owner == OTHER else boarded.taken
    if taken:
        after = with_passengers(after, owner, [*after._passengers_of(owner), *taken])
    notes = [LOST_COUNT] if tracked and paid is None else lost_counts(view, after)
    may_cost_more = route.tunnel or price_of(route, view.board.rules).sets
    if paid is None and may_cost_more and owner in after._told(after.card_counts):
        notes.append("I count one card for each space. If it took more, give the payment.")
    headline = f"{view._subject(owner, 'claim')} {route}"
    return after, Claim(
        route_id,
        owner,
        points,
        route.length if paid is None or route.tunnel else int(paid.sum()),
        named_cards(paid) if tracked and paid is not None else None,
        None if owner == OTHER else after._trains_left(owner),
        warning_so_far(after),
        headline[0].upper() + headline[1:],
        tuple(notes),
        boarded,
        named_passengers(taken),
        len(boarded.places) - len(taken),
    )


def lost_counts(before: View, after: View) -> list[str]:
    """A sentence for each opponent whose count of cards a payment has put in doubt."""
    lost = before._told(before.card_counts).keys() - after._told(after.card_counts).keys()
    names = map(after._name_of, sorted(lost))
    return [f"After that payment, I no longer know how many cards {name} holds." for name in names]


def route_to_free(
    view: View, city_a: City, city_b: City, color: str | None, owner: int | None
) -> int:
    ids = routes_between(view.board, city_a, city_b, color)
    claimed = [i for i in ids if view._owners[i] != FREE and owner in (None, view._owners[i])]
    if not claimed:
        whose = "claimed" if owner is None else f"claimed by {view._name_of(owner)}"
        raise FastTTRError(f"{view.board.routes[ids[0]]} is not {whose}")
    if len({view._owners[i] for i in claimed}) > 1:
        names = " and ".join(view._name_of(view._owners[i]) for i in claimed)
        raise FastTTRError(f"{names} each own a route there; say whose claim to take back")
    return pick_route(view.board, claimed)


def without_route(view: View, route_id: int) -> View:
    owner = int(view._owners[route_id])
    after = replace(view, routes=tuple(route for route in view.routes if route.id != route_id))
    _check_passengers_left(view, after, owner)
    return with_count_back(after, owner, view.board.routes[route_id].length)


def without_station(view: View, city_id: int) -> View:
    city, owner = view.board.cities[city_id], int(view._station_owners[city_id])
    if owner == FREE:
        raise FastTTRError(f"there is no station at {city}")
    after = replace(view, stations=tuple(built for built in view.stations if built.city != city))
    return with_count_back(after, owner, after._station_price(owner))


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
    view: View, ids: Iterable[int], if_empty: str, show_owner: bool = False
) -> Listing[RouteState]:
    found = []
    for i in ids:
        if view._owners[i] == FREE:
            owner, closed = None, bool(view._why_closed(i, view.seat))
            note = "closed" if closed else "free"
        else:
            owner, closed = int(view._owners[i]), False
            note = view._name_of(owner)
        found.append(RouteState(i, view.board.routes[i], owner, closed, note if show_owner else ""))
    return Listing(found, "routes", if_empty)


def with_more_passengers(view: View, given: object, seat: int) -> View:
    require_passengers(view.board)
    return with_passengers(view, seat, [*view._passengers_of(seat), *passenger_colors(given)])


def _check_passengers_left(before: View, after: View, owner: int) -> None:
    """A claim that is taken back must not leave its passengers behind, to score."""
    could, can = (most_taken(v.board, visits(v.board, v._claims), owner) for v in (before, after))
    if can < min(could, len(after._passengers_of(owner))):
        raise FastTTRError(
            f"without that route {after._subject(owner, 'have', 'has')} at most "
            f"{counted(can, 'passenger')}; set the passengers first"
        )
