"""What to assume where a view has gaps. Hints, advice, games and simulations all ask here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.cards import check_in_pack, hand_of, pack_of
from fastttr._board.constants import OTHER, ROW
from fastttr._board.names import City
from fastttr._board.rules import Rules
from fastttr._game.actions import KEEP
from fastttr._game.layout import BOARD
from fastttr._game.setup import board_words
from fastttr._queries.telling import with_route, with_seen, with_station
from fastttr._queries.view import View
from fastttr._runtime.records import record_of
from fastttr._values.pace import CARDS_PER_TURN

Counts = Sequence[int | None] | None
"""A number for each seat. None, for one or for all, leaves it to be assumed."""

NAMED_TICKETS = "opponents' tickets follow from their routes, even those that you named"

_SHARE_IN_HANDS = 0.75
"""The most of the unseen cards that are thought to be in hands, so that a deck is left."""
TURN_CARDS = 2


def fill_in(
    view: View,
    *,
    card_counts: Counts = None,
    ticket_counts: Counts = None,
    second_card: bool = False,
    only_tickets: bool = False,
) -> tuple[View, tuple[str, ...]]:
    """A view of known `players`, with me to act and every count said; and what that assumed.

    Every piece gets a seat, and my own tickets join the board's deck. My cards and the face-up row
    stay None if they are untold, so that each deal can pick its own. The counts that are given
    here replace the view's. With `only_tickets`, it stops once it has the ticket counts.
    """
    assumed: list[str] = []
    if second_card and view.offer:
        raise FastTTRError("a ticket draw is open, so there is no second card to take")
    if view.players > 2 and OTHER in view._builders:
        assumed.append('what "someone" built belongs to an opponent whose routes it meets')
    view = seated(view)
    if only_tickets:
        return _with_ticket_counts(view, ticket_counts, assumed), tuple(assumed)
    view = _with_deal_that_fits(view._with_own_tickets_in_deck())
    view = _with_phase(with_likely_trains(view, assumed), second_card)
    if None in (view.face_up or ()):
        assumed.append("the row is not known, since you have not named its new cards")
        view = replace(view, face_up=None)
    cards = _likely_cards(view)
    if view.cards is None:
        assumed.append(f"you hold {counted(cards[view.seat], 'random card')}")
    else:
        _check_row(view)
    if view.face_up is None:
        assumed.append("the face-up cards are random ones, so none of them is suggested")
    for rule in view.board._map_rules:
        view, guessed = rule.for_play(view)
        assumed += guessed
    if view.their_tickets:
        assumed.append(NAMED_TICKETS)
    view = _with_ticket_counts(view, ticket_counts, assumed)
    view = _with_seen_that_fit(_with_card_counts(view, card_counts, assumed), assumed)
    return view, tuple(assumed)


def seated(view: View) -> View:
    """Give what "someone" built to an opponent whose routes it meets, or who has most trains."""
    if OTHER not in view._builders:
        return view
    whole = replace(
        view,
        routes=tuple(route for route in view.routes if route.player != OTHER),
        stations=tuple(station for station in view.stations if station.player != OTHER),
    )

    def nearest(able: list[int], *ends: City) -> int:
        if not able:
            raise FastTTRError('I cannot share out what "someone" built; say who owns each route')
        met = {route.player for route in whole.routes if {route.city_a, route.city_b} & {*ends}}
        return max(able, key=lambda seat: (seat in met, whole._trains_left(seat)))

    for route in (route for route in view.routes if route.player == OTHER):
        able = [seat for seat in view._opponents if not whole._why_not_claim(route.id, seat)]
        whole = with_route(whole, route.id, nearest(able, route.city_a, route.city_b))
    for city in (station.city for station in view.stations if station.player == OTHER):
        able = [seat for seat in view._opponents if whole._stations_left(seat)]
        whole = with_station(whole, city, nearest(able, city))
    return whole


def most_long_dealt(rules: Rules) -> int:
    """The long tickets that a seat can have from a deal that is not mixed."""
    return min(rules.first_long_tickets, rules.most_long_kept)


def has_short_row(view: View) -> bool:
    """A short row means that the deck has run out."""
    return view.face_up is not None and len(view.face_up) < ROW


def _with_deal_that_fits(view: View) -> View:
    """A small map's deck may not give every seat its opening tickets, which a game insists on."""
    board, rules = view.board, view.board.rules
    drawable = sum(rules.mixed_tickets or not ticket.long for ticket in board.tickets)
    dealt = drawable // view.players
    if dealt >= rules.first_tickets:
        return view
    smaller = {"first_tickets": dealt, "first_keep": min(dealt, rules.first_keep)}
    return replace(view, board=board.replace(rules=smaller))


def _with_phase(view: View, second_card: bool) -> View:
    layout = record_of(board_words(view.board, view.players), BOARD)
    if KEEP + 2 ** len(view.offer) > layout.first_station:
        raise FastTTRError(f"no draw in a game on this board has {len(view.offer)} tickets")
    is_opening = view.is_opening and min(view.trains) == view.board.rules.trains
    view = replace(view, is_opening=is_opening, current_player=None)
    if view.offer:
        return replace(view, phase="opening" if _is_opening_deal(view) else "tickets")
    return replace(view, phase="second card" if second_card else "turn")


def _is_opening_deal(view: View) -> bool:
    """Any other offer is played out as a later draw."""
    rules, long = view.board.rules, sum(card.ticket.long for card in view.offer)
    if not view.is_opening or view._builders or view._held:
        return False
    is_whole = len(view.offer) == rules.first_tickets + rules.first_long_tickets
    return is_whole and (rules.mixed_tickets or long == rules.first_long_tickets)


# How much each seat holds.


def usual_cards(view: View) -> list[int]:
    """By seat, for a `seated` view."""
    return _likely_cards(with_likely_trains(view, []))


def usual_tickets(view: View) -> list[int]:
    """By seat: an opening deal's worth, or those that I was told of if they are more."""
    rules = view.board.rules
    unseen = sum(rules.mixed_tickets or not view.board.tickets[i].long for i in view._unseen)
    dealt = min(max(rules.first_keep, rules.first_tickets), unseen // max(1, view.players - 1))
    return [max(len(view._tickets_of(seat)), dealt) for seat in range(view.players)]


def _with_ticket_counts(view: View, given: Counts, assumed: list[str]) -> View:
    rules, known = view.board.rules, [len(view._tickets_of(seat)) for seat in range(view.players)]
    usual = usual_tickets(view)
    usual[view.seat] = known[view.seat]
    told = {seat: max(count, known[seat]) for seat, count in view._told(view.ticket_counts).items()}
    if view.phase == "opening":
        # In a game the seats choose in order, though at a table they all choose at once.
        told |= dict.fromkeys(range(view.seat, view.players), 0)
    if rules.mixed_tickets:
        assumed.append("the opponents' share of long tickets is that of the unseen ones")
    told |= _checked_counts(view, given, "ticket")
    return replace(view, ticket_counts=tuple(_told_or_usual(view, told, usual, "ticket", assumed)))


def _with_card_counts(view: View, given: Counts, assumed: list[str]) -> View:
    told = view._told(view.card_counts) | _checked_counts(view, given, "card")
    likely = _likely_cards(replace(view, card_counts=view._by_seat(told)))
    mine, pack = _likely_cards(view)[view.seat], int(pack_of(view.board.rules).sum())
    row = ROW if view.face_up is None else len(view.face_up)
    spare = pack - row - mine - sum(told.values())
    if spare < 0:
        raise FastTTRError(
            f"your cards, the face-up row and the opponents' cards come to "
            f"{counted(-spare, 'card')} more than the game has"
        )
    if has_short_row(view):
        likely = [spare] * view.players  # The deck has run out, so the rest are in their hands.
    untold = max(1, view.players - 1 - len(told))
    likely = [max(count, int(view._seen_of(seat).sum())) for seat, count in enumerate(likely)]
    usual = [min(count, spare // untold) for count in likely]
    counts = _told_or_usual(view, told, usual, "card", assumed)
    counts[view.seat] = mine
    if has_short_row(view):
        # A game lets nobody draw without a full row and a deck, so the opponents lend the cards.
        for _ in range(sum(counts) + ROW + TURN_CARDS - pack):
            richest = max(view._opponents, key=counts.__getitem__)
            counts[richest] = max(0, counts[richest] - 1)
        assumed.append("the deck is empty, but the games are played out with a full row")
        view = replace(view, deck_size=None)
    return replace(view, card_counts=tuple(counts))


def _with_seen_that_fit(view: View, assumed: list[str]) -> View:
    """My hand, the row and the counts were told later than some cards were seen, so they win."""
    if view.seen_cards is None:
        return view
    if view.cards is None:  # Each deal picks all of mine.
        view = with_seen(view, view.seat, hand_of({}))
    spare = pack_of(view.board.rules) - hand_of(view.cards or {}) - hand_of(Counter(view.face_up))
    for seat in view._opponents:
        seen = view._seen_of(seat)
        fitting = np.clip(spare, 0, seen)
        while fitting.sum() > view.card_counts[seat]:
            fitting[fitting.argmax()] -= 1
        if surplus := int((seen - fitting).sum()):
            gone = counted(surplus, "seen card")
            assumed.append(f"{view._subject(seat, 'have', 'has')} spent {gone}, to fit the rest")
        view, spare = with_seen(view, seat, fitting), spare - fitting
    return view


def _checked_counts(view: View, given: Counts, noun: str) -> dict[int, int]:
    """The opponents' counts among those given."""
    if given is not None and (not isinstance(given, list | tuple) or len(given) != view.players):
        raise FastTTRError(
            f"{noun}_counts must be a list for all {view.players} seats, not {quoted(given)}"
        )
    told = view._told(given).items()
    return {seat: whole_number(count, f"{noun}_counts[{seat}]", 0, 10_000) for seat, count in told}


def _told_or_usual(
    view: View, told: Mapping[int, int], usual: list[int], noun: str, assumed: list[str]
) -> list[int]:
    """How many of `noun` each seat holds: as told, or else as usual. Mine is always as usual."""
    guesses = [
        f"{view._subject(seat, 'hold')} {counted(count, noun)}"
        for seat, count in enumerate(usual)
        if seat not in told and seat != view.seat
    ]
    if guesses:
        assumed.append(", ".join(guesses))
    return [told.get(seat, count) for seat, count in enumerate(usual)]


def _check_row(view: View) -> None:
    """A remembered row may still show cards that I have taken since."""
    with errors_in("your cards and the face-up row do not agree"):
        check_in_pack(view.board.rules, hand_of(view.cards) + hand_of(Counter(view.face_up)))


# How near each seat is to ending the game: its trains and its cards, where I was not told.


def with_likely_trains(view: View, assumed: list[str]) -> View:
    trains = [view._trains_left(seat) for seat in range(view.players)]
    whole, mine, theirs = view.board.rules.trains, trains[view.seat], view.their_trains
    if max(mine, theirs or 0) > whole:
        raise FastTTRError(f"a player in a game on this board has {counted(whole, 'train')}")
    if view.unlisted_trains > 0:
        assumed.append("routes that you did not list score nothing and block nobody")
    if theirs is None and (view.unlisted_trains > 0 or _has_only_my_side(view)):
        theirs = mine
        assumed.append(f"no opponent has more trains left than your {mine}")
    if theirs is not None:
        trains = [min(left, theirs) for left in trains]
    trains[view.seat] = mine
    return replace(view, trains=tuple(trains))


def _has_only_my_side(view: View) -> bool:
    """Half way through a game, opponents with no routes are ones that I did not type in."""
    is_untold = not view.card_counts and all(owner == view.seat for _, owner in view._claims)
    return is_untold and 2 * view._trains_left(view.seat) <= view.board.rules.trains


def _likely_cards(view: View) -> list[int]:
    """By seat. All have had as many turns, so one who has built less has drawn more cards."""
    start, known = view.board.rules.starting_hand, _known_cards(view)
    if not view.routes and not view.unlisted_trains and max(known.values(), default=0) <= start:
        guesses = [float(start)] * view._seat_count
    else:
        spent = [_turns_to_build(view, seat, left) for seat, left in enumerate(view.trains)]
        if known:
            turns = fmean(spent[seat] + cards / CARDS_PER_TURN for seat, cards in known.items())
        else:
            turns = max(spent) + 2 * start / CARDS_PER_TURN
        guesses = [max(start, (turns - used) * CARDS_PER_TURN) for used in spent]
    unseen = max(0, int(pack_of(view.board.rules).sum()) - ROW - sum(known.values()))
    most = int(_SHARE_IN_HANDS * unseen / max(1, view._seat_count - len(known)))
    return [known.get(seat, min(round(guess), most)) for seat, guess in enumerate(guesses)]


def _known_cards(view: View) -> dict[int, int]:
    """The sizes of the hands that I was told, by seat."""
    mine = {} if view.cards is None else {view.seat: sum(view.cards.values())}
    return view._told(view.card_counts) | mine


def _turns_to_build(view: View, seat: int, trains: int) -> float:
    """For what a seat has built, and for drawing the cards that paid for it."""
    laid = view.board.rules.trains - trains
    listed = view._builders.count(seat)
    unlisted = (laid - view._laid[seat]) / fmean(route.trains for route in view.board.routes)
    return listed + unlisted + laid / CARDS_PER_TURN
