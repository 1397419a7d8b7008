"""Cards that join or leave a hand, and those that mine would spend on each route."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.cards import (
    CARD_NAMES,
    card_kind,
    cards_text,
    check_in_pack,
    hand_of,
    named_cards,
    pack_of,
)
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, OTHER, ROW, TUNNEL_CARDS
from fastttr._board.pieces import Route
from fastttr._board.rules import Rules
from fastttr._queries.telling import with_cards, with_count, with_seen
from fastttr._queries.view import View
from fastttr._rules.cards import payment_cards, price_of, prices_of
from fastttr._rules.paying import (
    ANY_COLOR,
    NO_PAYMENT,
    PRICE,
    Price,
    can_pay_with_sets,
    colored_spaces,
    fewest_sets,
    own_price,
    suits,
    thrifty_payments,
)

Cards = dict[str, int]
UNKNOWN_CARDS = "I do not know your cards; set them first"
_AUTO = "auto"
_MOST_CARDS = 10_000


def payments(view: View, hand: Ints | None = None) -> dict[int, dict[str, int]]:
    """The thriftiest payment for each route that my hand can pay for. Sets are a last resort."""
    board, hand = view.board, hand_of(view.cards) if hand is None else hand
    found, set_size = np.empty((len(board.routes), 2), np.int64), view._set_size(view.seat)
    thrifty_payments(prices_of(board), hand, found)
    paid = {}
    for i, (color, locomotives) in enumerate(found.tolist()):
        if color != NO_PAYMENT:
            paid[i] = payment_cards(board.routes[i].length, color, locomotives)
        elif cards := _with_sets(own_price(price_of(board.routes[i], board.rules), set_size), hand):
            paid[i] = cards
    return paid


def payment_for(price: Price, hand: Ints) -> dict[str, int] | None:
    """The same for one price."""
    found = np.empty((1, 2), np.int64)
    prices: Any = np.array([price], PRICE)
    thrifty_payments(prices, hand, found)
    color, locomotives = found[0].tolist()
    if color == NO_PAYMENT:
        return _with_sets(price, hand)
    return payment_cards(price.length, color, locomotives)


def _with_sets(price: Price, hand: Ints) -> dict[str, int] | None:
    """The fewest sets, made of the colours that I hold least of, and of locomotives last."""
    if not price.sets:
        return None
    colors = sorted(range(LOCOMOTIVE), key=lambda color: hand[color])
    color = [color for color in colors if suits(price, color)][-1]
    if not can_pay_with_sets(price, hand[color], hand[LOCOMOTIVE], int(hand.sum())):
        return None
    sets, paid = fewest_sets(price, hand[color], hand[LOCOMOTIVE]), np.zeros_like(hand)
    paid[color] = min(hand[color], colored_spaces(price))
    paid[LOCOMOTIVE] = price.length - sets - paid[color]
    lacking = sets * price.set_size
    for kind in (*colors, LOCOMOTIVE):
        count = min(lacking, hand[kind] - paid[kind])
        paid[kind] += count
        lacking -= count
    return named_cards(paid)


def with_more_cards(view: View, changes: Any) -> View:
    """Add cards, or take away those with a negative count."""
    if view.cards is None:
        raise FastTTRError(UNKNOWN_CARDS)
    if not isinstance(changes, Mapping):
        raise FastTTRError(f"cards must be like {{'green': 1, 'red': -2}}, not {quoted(changes)}")
    held = hand_of(view.cards)
    hand = held.copy()
    for name, change in changes.items():
        kind = card_kind(name)
        what = f"the change in {CARD_NAMES[kind]} cards"
        hand[kind] += whole_number(change, what, -_MOST_CARDS, _MOST_CARDS)
    if (hand < 0).any():
        gone = cards_text(named_cards(np.where(hand < 0, held - hand, 0)))
        raise FastTTRError(f"you hold {cards_text(named_cards(held))}, so cannot give up {gone}")
    return with_cards(view, named_cards(hand))


def with_paid(view: View, paid: Ints | None) -> View:
    """Take a payment from my known cards. With None they cannot pay, and so are not known."""
    if paid is None:
        return replace(view, cards=None)
    hand = hand_of(view.cards)
    if (paid > hand).any():
        raise FastTTRError(f"you hold {cards_text(view.cards)}, so cannot pay that")
    return replace(view, cards=named_cards(hand - paid))


def with_station_paid(view: View, owner: int, price: int, pay: Any) -> tuple[View, Cards | None]:
    """With the cards that left my hand. `pay` is cards, "auto", or None to leave my hand alone."""
    is_auto = isinstance(pay, str) and pay == _AUTO
    paid = None if pay is None or is_auto else _checked_station_payment(view, pay, price)
    is_tracked = owner == view.seat and pay is not None and view.cards is not None
    if is_tracked:
        paid = _thrifty_station_payment(view, price) if paid is None else paid
        view = with_paid(view, paid)
    view = with_spent(view, owner, price, np.full(CARD_KINDS, price) if paid is None else paid)
    return view, named_cards(paid) if is_tracked and paid is not None else None


def most_spent(route: Route, rules: Rules) -> Ints:
    """Of each kind, the most cards that any payment for a route can take."""
    price, extra = price_of(route, rules), TUNNEL_CARDS * route.tunnel
    colors = [suits(price, color) * (colored_spaces(price) + extra) for color in range(LOCOMOTIVE)]
    in_sets = price.sets * price.set_size
    return np.array([count + in_sets for count in (*colors, price.wilds + extra)])


def with_spent(view: View, owner: int, count: int, most: Ints) -> View:
    """Follow a payment of `count` cards, which had at most these of each kind.

    A card stays seen only if it cannot have been spent.
    """
    for seat in view._opponents if owner == OTHER else [owner]:
        view = with_seen(view, seat, np.maximum(view._seen_of(seat) - most, 0))
        held = view._told(view.card_counts).get(seat)
        if held is not None:
            # If they cannot have paid, they took cards that I was not told of.
            is_known = owner != OTHER and held - count >= view._seen_of(seat).sum()
            counts = view._told(view.card_counts) | {seat: held - count if is_known else None}
            view = replace(view, card_counts=view._by_seat(counts))
    if view.face_up is None:
        return view
    return replace(view, face_up=(*view.face_up, *[None] * count)[:ROW])  # They fill a short row.


def with_refund(view: View, paid: Cards | None) -> View:
    if paid is None or view.cards is None:
        return view
    # A correction is never refused, even if I have named nearly the whole pack since.
    hand = np.minimum(hand_of(view.cards) + hand_of(paid), pack_of(view.board.rules))
    return replace(view, cards=named_cards(hand))


def with_count_back(view: View, owner: int, cards: int) -> View:
    """Give a payment back, if I know how many cards that opponent holds."""
    count = view._told(view.card_counts).get(owner)
    if count is None:
        return view
    return with_count(view, "card", owner, min(count + cards, int(pack_of(view.board.rules).sum())))


def _checked_station_payment(view: View, pay: Any, price: int) -> Ints:
    paid = hand_of(pay)
    if paid.sum() != price or np.count_nonzero(paid[:LOCOMOTIVE]) > 1:
        raise FastTTRError(
            f"this station takes {counted(price, 'card')} of one colour, or locomotives; "
            f"not {cards_text(named_cards(paid))}"
        )
    check_in_pack(view.board.rules, paid)
    return paid


def _thrifty_station_payment(view: View, price: int) -> Ints | None:
    cards = payment_for(Price(price, ANY_COLOR, 0, price, 0, 0), hand_of(view.cards))  # As gray.
    return None if cards is None else hand_of(cards)
