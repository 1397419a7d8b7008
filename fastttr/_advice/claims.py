"""Claiming routes, building stations and buying, by the rules, and taking them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fastttr._advice import map_rules
from fastttr._advice.players import warning_so_far
from fastttr._advice.spending import (
    most_spent,
    payment_for,
    payments,
    with_count_back,
    with_paid,
    with_spent,
)
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Listing, Result
from fastttr._base.text import counted
from fastttr._board.cards import cards_text, check_in_pack, hand_of, named_cards
from fastttr._board.constants import CARD_KINDS, FREE, OTHER
from fastttr._board.holdings import fee_text
from fastttr._board.names import City, suggestion
from fastttr._board.pieces import Route
from fastttr._map_rules import MAP_RULES, with_fields
from fastttr._map_rules._rule import Action
from fastttr._queries.telling import pick_route, routes_between, with_route
from fastttr._queries.view import View
from fastttr._rules.cards import check_payment, price_of, price_of_action
from fastttr._rules.paying import is_paid, own_price
from fastttr._rules.worth import points_of

LOST_COUNT = "The cards that I knew of could not pay for it; tell me your cards again."


@dataclass(frozen=True)
@with_fields(item for rule in MAP_RULES for item in rule.claim_fields.items())
class Claim(Result):
    """A route that has just been claimed. A map's rule may add fields: see docs/advisor.md.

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
    _details: tuple[Any, ...] = field(repr=False, compare=False)
    """What each rule was left in doubt of."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __str__(self) -> str:
        facts = [counted(self.points, "point"), counted(self.cards, "card")]
        if self.trains_left is not None:
            facts.append(f"{counted(self.trains_left, 'train')} left")
        lines = [f"{self._headline}: {', '.join(facts)}."]
        if self.paid:
            lines.append(f"Taken from your cards: {cards_text(self.paid)}.")
        return "\n".join([*lines, *self._notes, *([self.warning] if self.warning else [])])


def claim(
    view: View,
    route_id: int,
    owner: int,
    pay: Mapping[str, int] | None,
    take: object = None,
    by: str | None = None,
    told: Mapping[str, Any] | None = None,
) -> tuple[View, Claim]:
    """`told` has what was said to the rules that take it, by their names."""
    route, told = view.board.routes[route_id], _checked_told(view, told or {})
    before, notes = map_rules.with_needs_met(view, route_id, owner)
    paid = None if pay is None else hand_of(pay)
    tracked = owner == view.seat and view.cards is not None
    if by is None:
        after, paid = _paid_claim(before, route_id, owner, paid)
    else:
        after, paid = _claim_beside(before, route_id, owner, by, paid)
    after, noted = map_rules.noted_claim(before, after, route_id, owner, _labels(take), told)
    notes += [note for each in noted for note in each.notes]
    notes += [LOST_COUNT] if tracked and paid is None else lost_counts(view, after)
    may_cost_more = route.tunnel or price_of(route, view.board.rules).sets
    if paid is None and may_cost_more and owner in after._told(after.card_counts):
        notes.append("I count one card for each space. If it took more, give the payment.")
    headline = f"{view._subject(owner, 'claim')} {route}"
    return map_rules.after_turn(after), Claim(
        route_id,
        owner,
        points_of(route, view.board.rules),
        route.length if paid is None or route.tunnel else int(paid.sum()),
        named_cards(paid) if tracked and paid is not None else None,
        None if owner == OTHER else after._trains_left(owner),
        warning_so_far(after),
        headline[0].upper() + headline[1:],
        tuple(notes),
        tuple(each.details for each in noted),
        **{name: value for each in noted for name, value in each.fields.items()},
    )


def _checked_told(view: View, told: Mapping[str, Any]) -> Mapping[str, Any]:
    takers = {rule.name: rule for rule in MAP_RULES if rule.claim_fields}
    for name, value in told.items():
        if name not in takers:
            raise FastTTRError(
                f"a claim takes no {quoted(name)}{suggestion(name, ['take', *takers])}"
            )
        if value is not None and takers[name] not in view.board._map_rules:
            raise FastTTRError(f"this board has no {name}")
    return told


def _labels(take: object) -> Sequence[str]:
    labels = [take] if isinstance(take, str) else [] if take is None else take
    if not isinstance(labels, list | tuple) or not all(isinstance(each, str) for each in labels):
        raise FastTTRError(f"take must be a name or a list of names, not {quoted(take)}")
    return labels


def _paid_claim(
    view: View, route_id: int, owner: int, paid: Ints | None
) -> tuple[View, Ints | None]:
    route, after = view.board.routes[route_id], with_route(view, route_id, owner)
    if paid is not None:
        check_payment(route, view.board.rules, paid, view._set_size(owner))
        check_in_pack(view.board.rules, paid)
    if owner == view.seat and view.cards is not None:
        if paid is None and (cards := payments(view).get(route_id)):
            paid = hand_of(cards)
        after = with_paid(after, paid)
    if paid is None:
        return with_spent(after, owner, route.length, most_spent(route, view.board.rules)), None
    return with_spent(after, owner, int(paid.sum()), paid), paid


def _claim_beside(
    view: View, route_id: int, owner: int, by: str, paid: Ints | None
) -> tuple[View, Ints | None]:
    own, route = map_rules.action_named(view.board, by, route_id), view.board.routes[route_id]
    seat, holder = view._seat_of(owner), int(view._owners[route_id])
    if holder in (FREE, OTHER):
        raise FastTTRError(f"{own.action.label} needs a route that a named opponent holds")
    beside = view.board.route_ids(route.city_a, route.city_b)
    if any((i, seat) in (*view._claims, *view._second_claims) for i in beside):
        holds = view._subject(seat, "already hold")
        raise FastTTRError(f"{holds} a route between {route.city_a} and {route.city_b}")
    if route.trains > view._trains_left(seat):
        raise FastTTRError(f"{view._subject(seat, 'have', 'has')} too few trains left for {route}")
    return _with_fee_paid(map_rules.with_action(view, own, seat), view, own.action, seat, paid)


def buy(view: View, name: str, seat: int, pay: Mapping[str, int] | None) -> View:
    own = map_rules.action_named(view.board, name)
    after, paid = map_rules.with_action(view, own, seat), None if pay is None else hand_of(pay)
    return _with_fee_paid(after, view, own.action, seat, paid, must_pay=True)[0]


def _with_fee_paid(
    after: View, view: View, action: Action, seat: int, paid: Ints | None, must_pay: bool = False
) -> tuple[View, Ints | None]:
    price = own_price(price_of_action(view.board, action), view._set_size(seat))
    if paid is not None and not is_paid(price, paid):
        what = f"{fee_text(action)}{' beside the route' * (price.length > action.fee)}"
        raise FastTTRError(f"{action.label} takes {what}, not {cards_text(named_cards(paid))}")
    if seat == view.seat and view.cards is not None:
        if paid is None and (cards := payment_for(price, hand_of(view.cards))):
            paid = hand_of(cards)
        if paid is None and must_pay:
            held = cards_text(view.cards)
            raise FastTTRError(f"{action.label} takes {fee_text(action)}, and you hold {held}")
        after = with_paid(after, paid)
    if paid is None:
        most = np.full(CARD_KINDS, price.length * max(1, price.set_size))
        return with_spent(after, seat, price.length, most), None
    return with_spent(after, seat, int(paid.sum()), paid), paid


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


def route_to_share(view: View, city_a: City, city_b: City, color: str | None) -> int:
    ids = routes_between(view.board, city_a, city_b, color)
    return pick_route(view.board, [i for i in ids if view._owners[i] != FREE] or ids[:1])


def without_route(view: View, route_id: int) -> View:
    owner = int(view._owners[route_id])
    after = replace(view, routes=tuple(route for route in view.routes if route.id != route_id))
    after = map_rules.without_claim(view, after, route_id, owner)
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


def with_taken(view: View, take: object, seat: int) -> View:
    for label in _labels(take):
        view = map_rules.with_answer(view, label, seat)
    return view
