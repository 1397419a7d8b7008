"""From an advisor's table to a game. What was not told is assumed, and listed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from fastttr._advice.claims import fitted_passengers, obstacle
from fastttr._advice.hand import my_hand
from fastttr._advice.hint import Hint, RatedAction
from fastttr._advice.outlook import Outlook
from fastttr._advice.players import require_players
from fastttr._advice.sightings import with_sightings
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import OTHER
from fastttr._game.actions import DRAW_BLIND, KEEP, TAKE_FACE_UP
from fastttr._game.game import Game, require_game
from fastttr._game.knowledge import Card, Knowledge
from fastttr._game.layout import BOARD, NOT_LAST_ROUND, ROW, TICKETS, UNSEEN, VIEW
from fastttr._game.names import kept_places
from fastttr._game.observation import observed_knowledge, view_words
from fastttr._game.setup import board_words
from fastttr._rules.cards import check_in_pack, draw_terms, hand_of, pack_of
from fastttr._runtime.records import record_of

# Filling the gaps that a game cannot have: who built what, and how much each seat holds.

Counts = Sequence[int | None] | None
"""A number for each seat. None, for one or for all, leaves it to be assumed."""
USUAL_MIX = "the opponents' share of long tickets is that of the unseen ones"


def seated(table: Knowledge, assumed: list[str]) -> Knowledge:
    """The table with no routes or stations of "someone"."""
    players = require_players(table, "how the game goes on")
    whole = _shared_out(table)
    if whole is None:
        raise FastTTRError('I cannot share out what "someone" built; say who owns each route')
    if players > 2 and any(who == OTHER for _, who in (*table.claims, *table.stations)):
        assumed.append('what "someone" built belongs to an opponent whose routes it meets')
    return whole


def _shared_out(table: Knowledge) -> Knowledge | None:
    routes, cities = table.board.routes, table.board.cities
    others = [seat for seat in range(table.seats) if seat != table.seat]
    whole = replace(
        table,
        claims=tuple(claim for claim in table.claims if claim[1] != OTHER),
        stations=tuple(built for built in table.stations if built[1] != OTHER),
    )

    def nearest(seats: list[int], *ends: object) -> int:
        met = {who for i, who in whole.claims if {routes[i].city_a, routes[i].city_b} & {*ends}}
        return max(seats, key=lambda seat: (seat in met, whole.trains(seat)))

    for i in (i for i, who in table.claims if who == OTHER):
        able = [s for s in others if whole.trains(s) >= routes[i].trains]
        if not (able := [seat for seat in able if not obstacle(whole, i, seat)]):
            return None
        seat = nearest(able, routes[i].city_a, routes[i].city_b)
        whole = replace(whole, claims=(*whole.claims, (i, seat)))
    for city in (city for city, who in table.stations if who == OTHER):
        if not (able := [seat for seat in others if whole.stations_left(seat)]):
            return None
        whole = replace(whole, stations=(*whole.stations, (city, nearest(able, cities[city]))))
    return whole


def told_counts(
    table: Knowledge, given: Counts, remembered: Mapping[int, int], what: str
) -> dict[int, int]:
    """The opponents' numbers of `what` that are known: as given now, or else as remembered."""
    given = [None] * table.seats if given is None else given
    if not isinstance(given, list | tuple) or len(given) != table.seats:
        raise FastTTRError(
            f"{what}_counts must be a list for all {table.seats} seats, not {quoted(given)}"
        )
    told = dict(remembered)
    for seat, count in enumerate(given):
        if count is not None and seat != table.seat:
            told[seat] = whole_number(count, f"{what}_counts[{seat}]", 0, 10_000)
    return told


def filled_in(
    table: Knowledge, told: Mapping[int, int], usual: list[int], what: str, assumed: list[str]
) -> list[int]:
    """How many of `what` each seat holds: as told, or else as usual. Mine is always as usual."""
    guesses = [
        f"{table.subject(seat, 'hold')} {counted(count, what)}"
        for seat, count in enumerate(usual)
        if seat not in told and seat != table.seat
    ]
    if guesses:
        assumed.append(", ".join(guesses))
    return [told.get(seat, count) for seat, count in enumerate(usual)]


def remembered_tickets(table: Knowledge) -> dict[int, int]:
    """An opponent's count, or the tickets that I was told of if they have become more."""
    return {seat: max(count, len(table.hand(seat))) for seat, count in table.ticket_counts}


def usual_ticket_counts(table: Knowledge) -> list[int]:
    """An opponent holds an opening deal's worth, or those that I was told of if they are more."""
    rules, known = table.board.rules, [len(table.hand(seat)) for seat in range(table.seats)]
    unseen = sum(rules.mixed_tickets or not table.board.tickets[i].long for i in table.unseen)
    usual = min(max(rules.first_keep, rules.first_tickets), unseen // max(1, table.seats - 1))
    return [count if seat == table.seat else max(count, usual) for seat, count in enumerate(known)]


# How near each seat is to ending the game: its trains and its cards, where I was not told.

_CARDS_PER_TURN = 1.8
"""Less than two, since a face-up locomotive takes a whole turn."""
_SHARE_IN_HANDS = 0.75
"""The most of the unseen cards that are thought to be in hands, so that a deck is left."""


def likely_trains(
    table: Knowledge, mine: int | None, theirs: int | None, assumed: list[str]
) -> list[int]:
    """By seat. `mine` is what I have left and `theirs` an opponent's at most, if I said so."""
    whole, trains = table.board.rules.trains, [table.trains(seat) for seat in range(table.seats)]
    mine = trains[table.seat] if mine is None else mine
    if max(mine, theirs or 0) > whole:
        raise FastTTRError(f"a player in a game on this board has {counted(whole, 'train')}")
    if mine < trains[table.seat]:
        assumed.append("routes that you did not list score nothing and block nobody")
    if theirs is None and (mine < trains[table.seat] or _has_only_my_side(table)):
        theirs = mine
        assumed.append(f"no opponent has more trains left than your {mine}")
    if theirs is not None:
        trains = [min(left, theirs) for left in trains]
    trains[table.seat] = mine
    return trains


def _has_only_my_side(table: Knowledge) -> bool:
    """Half way through a game, opponents with no routes are ones that I did not type in."""
    is_untold = not table.card_counts and all(owner == table.seat for _, owner in table.claims)
    return is_untold and 2 * table.trains(table.seat) <= table.board.rules.trains


def likely_cards(table: Knowledge, trains: list[int]) -> list[int]:
    """By seat. All have had as many turns, so one who has built less has drawn more cards."""
    start, known = table.board.rules.starting_cards, _known_cards(table)
    if table.is_opening and not table.claims:
        guesses = [float(start)] * table.seats
    else:
        spent = [_turns_to_build(table, seat, left) for seat, left in enumerate(trains)]
        if known:
            turns = fmean(spent[seat] + cards / _CARDS_PER_TURN for seat, cards in known.items())
        else:
            turns = max(spent) + 2 * start / _CARDS_PER_TURN
        guesses = [max(start, (turns - used) * _CARDS_PER_TURN) for used in spent]
    unseen = max(0, int(pack_of(table.board.rules).sum()) - ROW - sum(known.values()))
    most = int(_SHARE_IN_HANDS * unseen / max(1, table.seats - len(known)))
    return [known.get(seat, min(round(guess), most)) for seat, guess in enumerate(guesses)]


def _known_cards(table: Knowledge) -> dict[int, int]:
    """The sizes of the hands that I was told, by seat."""
    mine = {} if table.cards is None else {table.seat: sum(table.cards)}
    return dict(table.card_counts) | mine


def _turns_to_build(table: Knowledge, seat: int, trains: int) -> float:
    """For what a seat has built, and for drawing the cards that paid for it."""
    laid = table.board.rules.trains - trains
    listed = sum(owner == seat for _, owner in (*table.claims, *table.stations))
    unlisted = (laid - table.laid(seat)) / fmean(route.trains for route in table.board.routes)
    return listed + unlisted + laid / _CARDS_PER_TURN


# Between an advisor and a `Game`. What a hint was not told is assumed, and listed.

_MYSELF = ("me", "i", "you", "myself")
_TURN_CARDS = 2


def table_from_game(game: Game, seat: int | None) -> Knowledge:
    view = require_game(game).view(seat)
    is_opening = view.phase == "opening mix" or (view.phase == "opening" and bool(view.offer))
    must_keep = min(draw_terms(game.board.rules, is_opening).keep, len(view.offer))
    seen = view.to_dict()
    table = observed_knowledge(game.board, seen)
    if view.phase in ("opening", "opening mix"):
        seen["ticket_counts"] = ()  # Not all are chosen yet.
    table = with_sightings(table, seen)
    return replace(table, must_keep=must_keep, is_opening=is_opening)


def game_from(
    table: Knowledge, cards: Counts, tickets: Counts, second_card: bool, waiting: object
) -> tuple[Game, list[str]]:
    """The game with me to act, and what had to be assumed."""
    assumed: list[str] = []
    if table.cards is None and table.offer:
        # The opening draw comes before there was any chance to name my cards.
        mine = table.board.rules.starting_cards
        assumed.append(f"you hold {counted(mine, 'random card')}")
    else:
        mine = int(my_hand(table).sum())
        check_row(table)
    if second_card and table.offer:
        raise FastTTRError("a ticket draw is open, so there is no second card to take")
    table = seated(table, assumed)
    if table.face_up is None:
        assumed.append("the face-up cards are random ones, so none of them is suggested")
    view = view_from(
        table, _usual_cards(table, mine), assumed, cards, tickets, second_card, waiting
    )
    if not _is_short(table.face_up):
        assumed.append("any card that you cannot see may be in the deck")
    return Game._from_view(table.board, table.seats, 0, view), assumed


def view_from(
    table: Knowledge,
    likely_cards: list[int],
    assumed: list[str],
    cards: Counts = None,
    tickets: Counts = None,
    second_card: bool = False,
    waiting: object = None,
) -> Ints:
    """The view of a seated table, where a seat whose cards are untold holds its `likely_cards`."""
    table = fitted_passengers(table, assumed)
    details = _ticket_details(table, tickets, assumed)
    details["card_counts"] = _card_counts(table, likely_cards, cards, assumed)
    details["face_up"], details["waiting"] = table.face_up, waiting
    if table.board.passengers:
        assumed.append("the waiting passengers that you did not list are random ones")
    if second_card:
        details["phase"] = "second card"
    return view_words(table, details)


def real_actions(game: Game, table: Knowledge, candidates: list[int]) -> list[int]:
    """The actions to try: those that I can make at the table, and not just in the made-up game."""
    legal, row = game.legal_actions(), table.face_up
    if table.offer:
        possible = [action for action in legal if len(kept_places(action)) >= table.must_keep]
        candidates = candidates + possible[::-1]  # The made-up game may allow keeping fewer.
    elif row is None:
        if DRAW_BLIND not in legal and min(legal) < DRAW_BLIND:
            raise FastTTRError("the deck is empty, so a hint needs the face-up cards")
        return [max(action, DRAW_BLIND) for action in candidates]
    elif _is_short(row):
        takes = [TAKE_FACE_UP + row.index(card) for card in row]
        possible = [action for action in legal if action in takes or action > DRAW_BLIND]
        candidates = takes + candidates
    else:
        return candidates
    if not possible:
        raise FastTTRError("there is no card that you may take, and nothing else to do")
    return [action for action in candidates if action in possible] or possible


def by_name(hint: Hint, table: Knowledge) -> Hint:
    """A `Game` knows only seats, but the table may know my name."""
    seat, name = f"Seat {table.seat}", table.name_of(table.seat)

    def described(rated: RatedAction) -> str:
        if name.casefold() in _MYSELF:
            return f"You {rated._command}."
        return rated.description.replace(seat, name, 1)

    return replace(hint, actions=tuple(replace(a, description=described(a)) for a in hint.actions))


def check_row(table: Knowledge) -> None:
    """A remembered row may still show cards that I have taken since."""
    try:
        check_in_pack(table.board.rules, my_hand(table) + hand_of(Counter(table.face_up)))
    except FastTTRError as error:
        raise FastTTRError(f"your cards and the face-up row do not agree: {error}") from None


def _is_short(row: Sequence[str] | None) -> bool:
    return row is not None and len(row) < ROW


def _usual_cards(table: Knowledge, mine: int) -> list[int]:
    """As many as I hold. But half the pack at most, so that there is still a deck to draw from."""
    rules = table.board.rules
    usual = min(max(mine, rules.starting_cards), int(pack_of(rules).sum()) // (2 * table.seats))
    return [mine if seat == table.seat else usual for seat in range(table.seats)]


def _card_counts(
    table: Knowledge, likely: list[int], given: Counts, assumed: list[str]
) -> list[int]:
    mine, told = likely[table.seat], told_counts(table, given, dict(table.card_counts), "card")
    pack, untold = int(pack_of(table.board.rules).sum()), max(1, table.seats - 1 - len(told))
    row = ROW if table.face_up is None else len(table.face_up)
    spare = pack - row - mine - sum(told.values())
    if spare < 0:
        raise FastTTRError(
            f"your cards, the face-up row and the opponents' cards come to "
            f"{counted(-spare, 'card')} more than the game has"
        )
    if row < ROW:
        likely = [spare] * table.seats  # The deck has run out, so the rest are in their hands.
    usual = [min(count, spare // untold) for count in likely]
    counts = filled_in(table, told, usual, "card", assumed)
    counts[table.seat] = mine
    if row < ROW:
        _make_up_row(table, counts, pack)
        assumed.append("the deck is empty, but the games are played out with a full row")
    return counts


def _make_up_row(table: Knowledge, counts: list[int], pack: int) -> None:
    """A `Game` lets nobody draw without a full row and a deck, so the opponents lend the cards."""
    others = [seat for seat in range(table.seats) if seat != table.seat]
    for _ in range(sum(counts) + ROW + _TURN_CARDS - pack):
        richest = max(others, key=counts.__getitem__)
        counts[richest] = max(0, counts[richest] - 1)


def is_opening_deal(table: Knowledge) -> bool:
    """Any other offer is played out as a later draw."""
    rules, long = table.board.rules, sum(card.ticket.long for card in table.offer)
    if not (table.offer and table.is_opening) or table.claims or table.stations or table.held:
        return False
    is_whole = len(table.offer) == rules.first_tickets + rules.first_long_tickets
    return is_whole and (rules.mixed_tickets or long == rules.first_long_tickets)


def _ticket_details(table: Knowledge, given: Counts, assumed: list[str]) -> dict[str, Any]:
    usual, phase = usual_ticket_counts(table), "tickets" if table.offer else "turn"
    remembered = remembered_tickets(table)
    if is_opening_deal(table):
        phase, usual[table.seat :] = "opening", [0] * (table.seats - table.seat)
        # In a game the seats choose in order, though at a table they all choose at once.
        remembered = {seat: count for seat, count in remembered.items() if seat < table.seat}
    if any(seat != table.seat for _, seat in table.held):
        assumed.append("opponents' tickets follow from their routes, even those that you named")
    if table.board.rules.mixed_tickets:
        assumed.append(USUAL_MIX)
    told = told_counts(table, given, remembered, "ticket")
    # Those who are still choosing hold none, which is no guess.
    if phase == "opening":
        told = dict.fromkeys(range(table.seat, table.seats), 0) | told
    return {"phase": phase, "ticket_counts": filled_in(table, told, usual, "ticket", assumed)}


# The game that stands in for the table when a draw is played out, and what it has to assume.


class StandIn(NamedTuple):
    table: Knowledge
    """Every seat is known, and every ticket is in its board's deck."""
    view: Ints
    assumed: list[str]
    has_all_routes: bool
    """Whether the listed routes explain every seat's trains. If not, a lead means nothing."""


def stand_in(table: Knowledge, trains: int | None = None, theirs: int | None = None) -> StandIn:
    """`trains` and `theirs` are mine and an opponent's at most, if the routes do not tell."""
    assumed: list[str] = []
    table = seated(_with_own_tickets_in_deck(table), assumed)
    table = _with_deal_that_fits(table)
    layout = record_of(board_words(table.board, table.seats), BOARD)
    if KEEP + 2 ** len(table.offer) > layout.first_station:
        raise FastTTRError(f"no draw in a game on this board has {len(table.offer)} tickets")
    left = likely_trains(table, trains, theirs, assumed)
    if min(left) < table.board.rules.trains:
        table = replace(table, is_opening=False)
    cards = likely_cards(table, left)
    if table.cards is None:
        assumed.append(f"you hold {counted(cards[table.seat], 'random card')}")
    else:
        check_row(table)
    if table.face_up is None:
        assumed.append("the face-up cards are random ones")
    if is_opening_deal(table):
        view = view_from(table, cards, assumed)
    else:
        view = view_from(replace(table, offer=()), cards, assumed)
        _open_offer(table, view)
    _set_trains(table, view, left)
    has_all_routes = left == [table.trains(seat) for seat in range(table.seats)]
    return StandIn(table, view, assumed, has_all_routes)


def _with_own_tickets_in_deck(table: Knowledge) -> Knowledge:
    outlook = Outlook(table)

    def in_deck(card: Card) -> Card:
        return Card(card.ticket, *outlook.ids([card]))

    held = tuple((in_deck(card) if seat == table.seat else card, seat) for card, seat in table.held)
    return replace(table, board=outlook.board, held=held, offer=tuple(map(in_deck, table.offer)))


def _with_deal_that_fits(table: Knowledge) -> Knowledge:
    """A small map's deck may not give every seat its opening tickets, which a game insists on."""
    board, rules = table.board, table.board.rules
    dealt = sum(rules.mixed_tickets or not ticket.long for ticket in board.tickets) // table.seats
    if dealt >= rules.first_tickets:
        return table
    smaller = {"first_tickets": dealt, "first_keep": min(dealt, rules.first_keep)}
    return replace(table, board=board.replace(rules=smaller))


def _open_offer(table: Knowledge, words: Ints) -> None:
    """An observation takes only what a later draw can deal, but I may name any tickets."""
    view, ids = record_of(words, VIEW), [card.id for card in table.offer]
    if ids:
        view.table.phase, view.table.offer_sizes[table.seat] = TICKETS, len(ids)
        view.mine.offer[: len(ids)], view.mine.ticket_places[ids] = ids, UNSEEN
    if table.board.rules.mixed_tickets:
        view.table.long_offered[table.seat] = sum(card.ticket.long for card in table.offer)


def _set_trains(table: Knowledge, words: Ints, trains: list[int]) -> None:
    """The view has counted the trains by the routes, which may not all be listed."""
    rules, shown = table.board.rules, record_of(words, VIEW).table
    shown.trains[: table.seats] = trains
    is_last_round = min(trains) <= min(rules.last_round_trains, rules.trains - 1)
    if is_last_round and shown.turns_left == NOT_LAST_ROUND:
        shown.turns_left = 1
