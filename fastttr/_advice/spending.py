"""Cards that join or leave my hand, and those that it would spend on each route."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._advice.sightings import with_count_moved
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._game.knowledge import Knowledge, with_cards
from fastttr._rules.cards import (
    CARD_NAMES,
    card_kind,
    cards_text,
    check_in_pack,
    hand_of,
    named_cards,
    pack_of,
    payment_cards,
    price_of,
    prices_of,
)
from fastttr._rules.paying import (
    ANY_COLOR,
    LOCOMOTIVE,
    NO_PAYMENT,
    PRICE,
    Price,
    can_pay_with_sets,
    colored_spaces,
    fewest_sets,
    suits,
    thrifty_payments,
)

# The cards that my hand would spend on each route.


def payments(board: Board, hand: Ints) -> dict[int, dict[str, int]]:
    """The thriftiest payment for each route that a hand can pay for. Sets are a last resort."""
    found = np.empty((len(board.routes), 2), np.int64)
    thrifty_payments(prices_of(board), hand, found)
    paid = {}
    for i, (color, locomotives) in enumerate(found.tolist()):
        if color != NO_PAYMENT:
            paid[i] = payment_cards(board.routes[i].length, color, locomotives)
        elif cards := _with_sets(price_of(board.routes[i], board.rules), hand):
            paid[i] = cards
    return paid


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


# Cards that join or leave my hand. What a route or a station took is noted, to be given back.

Receipts = tuple[tuple[int, tuple[int, ...]], ...]
AUTO = "auto"
_MOST_CARDS = 10_000


def with_more_cards(table: Knowledge, changes: Any) -> Knowledge:
    """Add cards, or take away those with a negative count. The hand must be known."""
    if not isinstance(changes, Mapping):
        raise FastTTRError(f"cards must be like {{'green': 1, 'red': -2}}, not {quoted(changes)}")
    held = np.array(table.cards, np.int64)
    hand = held.copy()
    for name, change in changes.items():
        kind = card_kind(name)
        what = f"the change in {CARD_NAMES[kind]} cards"
        hand[kind] += whole_number(change, what, -_MOST_CARDS, _MOST_CARDS)
    if (hand < 0).any():
        gone = cards_text(named_cards(np.where(hand < 0, held - hand, 0)))
        raise FastTTRError(f"you hold {cards_text(named_cards(held))}, so cannot give up {gone}")
    return with_cards(table, named_cards(hand))


def with_route_paid(table: Knowledge, route: int, paid: Ints | None) -> Knowledge:
    """Take a payment from my known cards. With None they cannot pay, and so are not known."""
    if paid is None:
        return replace(table, cards=None)
    receipts = (*table.paid_for_routes, (route, tuple(paid.tolist())))
    return replace(_without_cards(table, paid), paid_for_routes=receipts)


def with_station_paid(table: Knowledge, pay: Any) -> Knowledge:
    """Pay for the newest station. `pay` is cards, AUTO, or None to leave my hand alone."""
    city, owner = table.stations[-1]
    price = _stations_built(table, owner)
    is_auto = isinstance(pay, str) and pay == AUTO
    paid = None if pay is None or is_auto else _checked_station_payment(table, pay, price)
    if owner != table.seat:
        return with_count_moved(table, owner, -price)
    if pay is None or table.cards is None:
        return table
    if paid is None and (paid := _thrifty_station_payment(table, price)) is None:
        return replace(table, cards=None)
    receipts = (*table.paid_for_stations, (city, tuple(paid.tolist())))
    return replace(_without_cards(table, paid), paid_for_stations=receipts)


def with_route_refunded(table: Knowledge, route: int, to_hand: bool) -> Knowledge:
    """`table` still has the claim."""
    paid = dict(table.paid_for_routes).get(route) if to_hand else None
    table = with_count_moved(table, int(table.owners[route]), table.board.routes[route].length)
    return replace(_given_back(table, paid), paid_for_routes=_torn(table.paid_for_routes, route))


def with_station_refunded(table: Knowledge, city: int) -> Knowledge:
    """`table` still has the station."""
    owner, receipts = int(table.station_owners[city]), table.paid_for_stations
    table = with_count_moved(table, owner, _stations_built(table, owner))
    table = _given_back(table, dict(receipts).get(city))
    return replace(table, paid_for_stations=_torn(receipts, city))


def _stations_built(table: Knowledge, owner: int) -> int:
    """A player's first station takes one card, the second two, and so on."""
    return table.board.rules.stations - table.stations_left(owner)


def _checked_station_payment(table: Knowledge, pay: Any, price: int) -> Ints:
    paid = hand_of(pay)
    if paid.sum() != price or np.count_nonzero(paid[:LOCOMOTIVE]) > 1:
        raise FastTTRError(
            f"this station takes {counted(price, 'card')} of one colour, or locomotives; "
            f"not {cards_text(named_cards(paid))}"
        )
    check_in_pack(table.board.rules, paid)
    return paid


def _thrifty_station_payment(table: Knowledge, price: int) -> Ints | None:
    found = np.empty((1, 2), np.int64)
    prices: Any = np.array([Price(price, ANY_COLOR, 0, price, 0, 0)], PRICE)  # As a gray route's.
    thrifty_payments(prices, np.array(table.cards, np.int64), found)
    color, locomotives = found[0].tolist()
    return None if color == NO_PAYMENT else hand_of(payment_cards(price, color, locomotives))


def _without_cards(table: Knowledge, paid: Ints) -> Knowledge:
    hand = np.array(table.cards, np.int64)
    if (paid > hand).any():
        raise FastTTRError(f"you hold {cards_text(named_cards(hand))}, so cannot pay that")
    return replace(table, cards=tuple((hand - paid).tolist()))


def _given_back(table: Knowledge, paid: tuple[int, ...] | None) -> Knowledge:
    if paid is None or table.cards is None:
        return table
    # A correction is never refused, even if I have named nearly the whole pack since.
    hand = np.minimum(np.add(table.cards, paid), pack_of(table.board.rules))
    return replace(table, cards=tuple(hand.tolist()))


def _torn(receipts: Receipts, piece: int) -> Receipts:
    return tuple(receipt for receipt in receipts if receipt[0] != piece)
