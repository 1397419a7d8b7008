"""The train cards of an observation. Those that nobody has placed are in the deck."""

from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.rows import fields_of
from fastttr._board.rules import Rules
from fastttr._game.layout import NO_CARD, PAYING, ROW, SECOND_CARD, TUNNEL, TUNNEL_CARDS
from fastttr._game.observed import Observed, open_route
from fastttr._game.observed_claim import can_finish
from fastttr._rules.cards import CARD_NAMES, card_kind, check_payment, hand_of, pack_of, price_of
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE


def fill_cards(seen: Observed) -> None:
    table, me, rules = seen.table, seen.seat, seen.board.rules
    supply = pack_of(rules)
    shown = [
        _cards(cards, f"seen_cards[{seat}]")
        for seat, cards in enumerate(seen.by_seat("seen_cards", [{}] * seen.players))
    ]
    player = int(table["player"])
    shown[player] = np.maximum(shown[player], _fill_tunnel(seen))
    hand = shown[me] if seen.known.cards is None else np.array(seen.known.cards, np.int64)
    if np.any(shown[me] > hand):
        raise FastTTRError("cards lacks some that seen_cards or the tunnel shows you to hold")
    held = [hand if seat == me else shown[seat] for seat in range(seen.players)]
    discards = _discards(seen)
    row = seen.rows("face_up", card_kind, ROW)
    unseen = _unseen(seen, supply, sum(held, discards + _counted(row)))
    counts = _card_counts(seen, held, unseen, int(supply.sum()))
    loose = int(supply.sum() - discards.sum()) - sum(counts)
    # Discards would fill up a short row, but not before the turn is over.
    may_be_short = not rules.frozen_row and (seen.is_claiming or not discards.any())
    row_size = max(len(row), min(ROW, loose)) if may_be_short else ROW
    spare = loose - row_size
    deck_size = _deck_size(seen, spare)

    row = _whole_row(row, row_size, unseen, rules.replace_row_at or ROW + 1)
    table["face_up"][:] = row + [NO_CARD] * (ROW - row_size)
    unknown = counts[me] - int(hand.sum())
    seen.mine["hand"][:] = hand + _counted(unseen[:unknown])
    table["discards"][:] = discards + _counted(unseen[unknown:][: spare - deck_size])
    table["deck_size"], table["discard_size"] = deck_size, table["discards"].sum()
    table["card_counts"][: seen.players], table["seen_cards"][: seen.players] = counts, shown
    if table["phase"] == SECOND_CARD and deck_size + table["discard_size"] == 0:
        _check_second_card(rules, row)


def _check_second_card(rules: Rules, row: list[int]) -> None:
    """With nothing to draw blind, it must come from the row."""
    if rules.frozen_row:
        raise FastTTRError("there is no second card when the deck and the discards are empty")
    if all(card == LOCOMOTIVE and rules.locomotive_takes_turn for card in row):
        raise FastTTRError("there is no second card in the deck, the discards or the row")


def _cards(given: Any, where: str) -> Ints:
    try:
        return hand_of(given)
    except FastTTRError as error:
        raise FastTTRError(f"{where}: {error}") from None


def _discards(seen: Observed) -> Ints:
    laid = seen.table["laid"].astype(np.int64)
    if seen.values["discards"] is None:
        return laid  # type: ignore[no-any-return]
    discards = _cards(seen.values["discards"], "discards")
    if np.any(laid > discards):
        raise FastTTRError("discards must include the cards that are laid for the route")
    return discards


def _counted(cards: list[int]) -> Ints:
    return np.bincount(np.array(cards, np.int64), minlength=CARD_KINDS)


def _unseen(seen: Observed, supply: Ints, placed: Ints) -> list[int]:
    for name, present, found in zip(CARD_NAMES, supply, placed, strict=True):
        if found > present:
            raise FastTTRError(
                f"cards, seen_cards, face_up and discards hold {counted(found, name + ' card')}, "
                f"and the game has only {present}"
            )
    return seen.shuffled(np.repeat(np.arange(CARD_KINDS), supply - placed))


def _card_counts(seen: Observed, held: list[Ints], unseen: list[int], total: int) -> list[int]:
    least = [int(cards.sum()) for cards in held]
    defaults = [max(count, seen.board.rules.starting_cards) for count in least]
    if seen.table["phase"] == PAYING:
        payer = int(seen.table["player"])
        defaults[payer] = max(defaults[payer], _enough_to_pay(seen, held[payer], unseen))
    exact = seen.known.cards is not None
    if exact:
        defaults[seen.seat] = least[seen.seat]
    counts = seen.counts("card_counts", defaults, total)
    for seat, count in enumerate(counts):
        if count < least[seat] or (exact and seat == seen.seat and count > least[seat]):
            raise FastTTRError(
                f"card_counts[{seat}] is {count}, but that seat is shown with {least[seat]}"
            )
    return counts


def _enough_to_pay(seen: Observed, held: Ints, unseen: list[int]) -> int:
    """The size of a hand that can finish the payment, if it is made up from `unseen` in order."""
    price = price_of(seen.board.routes[seen.table["claimed"]], seen.board.rules)
    laid = seen.table["laid"].astype(np.int64)
    for more in range(len(unseen)):
        if can_finish(price, laid, held + _counted(unseen[:more])):
            return int(held.sum()) + more
    return 0


def _deck_size(seen: Observed, spare: int) -> int:
    if spare < 0:
        raise FastTTRError(
            f"card_counts, the row and discards come to {counted(-spare, 'card')} more than the "
            "game has"
        )
    size = seen.number("deck_size", spare, 0, spare)
    if size != spare and seen.values["discards"] is not None:
        raise FastTTRError(f"deck_size is {size}, but the other cards leave {spare}")
    return size


def _whole_row(row: list[int], size: int, unseen: list[int], too_many: int) -> list[int]:
    """Make up the row out of `unseen`, without `too_many` locomotives if that can be helped."""
    while len(row) < size:
        any_will_do = row.count(LOCOMOTIVE) + 1 < too_many
        # From the far end, so that the locomotives passed over stay out of the hand.
        places = (i for i in reversed(range(len(unseen))) if any_will_do or unseen[i] != LOCOMOTIVE)
        row = [*row, unseen.pop(next(places, -1))]
    return row


def _fill_tunnel(seen: Observed) -> Ints:
    """Returns the cards laid for the tunnel, if one is waiting."""
    table = seen.table
    turned = seen.rows("turned", card_kind, TUNNEL_CARDS)
    table["turned"][:] = turned + [NO_CARD] * (TUNNEL_CARDS - len(turned))
    if (table["phase"] == TUNNEL) != (seen.values["tunnel"] is not None):
        raise FastTTRError("tunnel must be given in the phase 'tunnel', and in no other")
    if table["phase"] != TUNNEL:
        return _counted([])
    try:
        return _lay_tunnel(seen, turned)
    except FastTTRError as error:
        raise FastTTRError(f"tunnel: {error}") from None


def _lay_tunnel(seen: Observed, turned: list[int]) -> Ints:
    table, values = seen.table, fields_of(seen.values["tunnel"], ("route", "cards", "extra"))
    route_id, seat = open_route(seen.known, values["route"], int(table["player"]))
    route, laid = seen.board.routes[route_id], hand_of(values["cards"])
    if not route.tunnel or seat != table["player"]:
        raise FastTTRError(f"{route} is not a tunnel that the current player can claim")
    check_payment(route, seen.board.rules, laid)
    if laid.sum() != route.length:
        raise FastTTRError(f"the cards laid for {route} must be {route.length}, not {laid.sum()}")
    color = int(np.flatnonzero(laid)[0])
    matches = sum(card in (color, LOCOMOTIVE) for card in turned)
    extra = matches if values["extra"] is None else values["extra"]
    table["tunnel_extra"] = extra = whole_number(extra, "extra", 1, TUNNEL_CARDS)
    if turned and extra != matches:
        raise FastTTRError(f"extra is {extra}, but the turned cards ask for {matches}")
    table["tunnel"] = route_id, color, laid[LOCOMOTIVE]
    return laid
