"""A claim that an observation catches half done: it is being paid for, or a passenger picked."""

from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.pieces import Route
from fastttr._board.rows import fields_of
from fastttr._game.layout import PASSENGER, PAYING
from fastttr._game.observed import Observed
from fastttr._game.position import route_by_id, route_fields
from fastttr._rules.boarding import place_of
from fastttr._rules.cards import (
    cards_text,
    check_in_pack,
    hand_of,
    named_cards,
    pack_of,
    price_of,
)
from fastttr._rules.paying import CARD_KINDS, Price
from fastttr._rules.sets import can_lay, is_paid


def claim_fields(seen: Observed) -> dict[str, Any]:
    try:
        return fields_of(seen.values["claiming"], ("route", "laid", "city"))
    except FastTTRError as error:
        raise FastTTRError(f"claiming: {error}") from None


def fill_claim(seen: Observed) -> None:
    if seen.is_claiming != (seen.values["claiming"] is not None):
        raise FastTTRError(
            "claiming must be given in the phases 'paying' and 'passenger', and in no other"
        )
    if not seen.is_claiming:
        return
    values, table = claim_fields(seen), seen.table
    try:
        table["claimed"] = _owned_route(seen, values["route"])
        route = seen.board.routes[table["claimed"]]
        laid = hand_of({} if values["laid"] is None else values["laid"])
        if table["phase"] == PAYING and values["city"] is not None:
            raise FastTTRError("no passenger is picked until the route is paid for")
        if table["phase"] == PASSENGER and laid.any():
            raise FastTTRError("the route is paid for by now, so its cards belong in discards")
        if table["phase"] == PAYING:
            _check_laid(seen, route, laid)
            table["laid"][:] = laid
        else:
            table["claimed_end"] = _end(seen, route, values["city"])
    except FastTTRError as error:
        raise FastTTRError(f"claiming: {error}") from None


def can_finish(price: Price, laid: Ints, hand: Ints) -> bool:
    return any(can_lay(price, laid, hand, kind) for kind in range(CARD_KINDS))


def _owned_route(seen: Observed, row: Any) -> int:
    fields, board, player = route_fields(row), seen.board, int(seen.table["player"])
    if fields["id"] is not None:
        ids = [route_by_id(board, fields)]
    else:
        ends = fields["city_a"], fields["city_b"]
        ids = list(board.route_ids(*ends)) or [board.route_id(*ends)]  # Which raises.
    for route in ids:
        if seen.known.owners[route] == player:
            return route
    raise FastTTRError(f"routes must give {board.routes[ids[0]]} to seat {player} already")


def _check_laid(seen: Observed, route: Route, laid: Ints) -> None:
    rules = seen.board.rules
    price, text = price_of(route, rules), cards_text(named_cards(laid))
    if not price.sets:
        raise FastTTRError(f"{route} takes no sets of cards, so it is not paid card by card")
    check_in_pack(rules, laid)
    if is_paid(price, laid):
        raise FastTTRError(f"{text} is a whole payment for {route}, so the paying is over")
    if not can_finish(price, laid, pack_of(rules) - laid):
        raise FastTTRError(f"no payment for {route} begins with {text}")


def _end(seen: Observed, route: Route, city: Any) -> int:
    """0 for the route's `city_a`, or 1."""
    board, ends = seen.board, [route.city_a, route.city_b]
    if city is None:
        raise FastTTRError("give the city where the passenger is to be picked")
    is_named = [board._place(city) in (end, place_of(board, end)) for end in ends]
    if not any(is_named):
        raise FastTTRError(f"{board._place(city)} is not an end of {route}")
    return int(np.argmax(is_named))
