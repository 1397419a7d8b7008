"""From a `View` to a VIEW record whose counts all add up. Chance picks what was left out.

The sampling kernel trusts its record completely, so nothing may get past these checks.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board, require_same_board
from fastttr._board.cards import (
    CARD_NAMES,
    card_kind,
    cards_text,
    check_in_pack,
    hand_of,
    named_cards,
    pack_of,
)
from fastttr._board.constants import (
    CARD_KINDS,
    FREE,
    LOCOMOTIVE,
    MAX_DRAW,
    OTHER,
    ROW,
    TUNNEL_CARDS,
)
from fastttr._board.holdings import HIDDEN, counts_on, holdings_of, rule_actions, run_hooks
from fastttr._board.rules import Rules
from fastttr._game import entries
from fastttr._game.assumptions import most_long_dealt, seated, usual_cards, usual_tickets
from fastttr._game.layout import (
    BOARD,
    MIX,
    NO_CARD,
    NOT_LAST_ROUND,
    OPENING,
    OPENING_MIX,
    OUT,
    OVER,
    PAYING,
    SECOND_CARD,
    TICKET_SLOTS,
    TICKETS,
    TUNNEL,
    TURN,
    VIEW,
    SecretRecord,
    TableRecord,
)
from fastttr._game.names import place_of_purchase, price_in
from fastttr._game.setup import board_words, checked_players, checked_seed
from fastttr._game.turns import IDLE_ROUNDS
from fastttr._map_rules import MAP_RULES, PHASE_NAMES, QUESTIONS, SEEN_COUNTS
from fastttr._map_rules._rule import UNKNOWN
from fastttr._queries.telling import position_fields, read_fields
from fastttr._queries.view import LONG_PER_SEAT, PER_SEAT, SeenTicket, View
from fastttr._rules.cards import check_payment
from fastttr._rules.paying import Price, can_lay, is_paid
from fastttr._rules.worth import points_of
from fastttr._runtime.chance import shuffle
from fastttr._runtime.records import new_words, record_of

_MAX_TURN = 2**30
_MAX_DEALT = 30_000
"""Leaves room in 16 bits for the rest of any game."""
_TOTAL_OF = {"long_counts": "ticket_counts", "long_offered": "offer_sizes"}
_BY_SEAT = (*PER_SEAT, *LONG_PER_SEAT, "seen_cards")
_OWN_STREAM = 0x5DEECE66D5DEECE6
"""Keeps these picks apart from those that the engine makes from the same seed."""


def observed_words(board: Board, observation: object, seed: int) -> tuple[int, Ints]:
    """The number of players, and the words of a VIEW, for a View or a position's dict.

    `seed` picks what was left out.
    """
    if isinstance(observation, View) and (words := own_words(observation)) is not None:
        require_same_board(require_board(board), observation.board._identity)
        return observation.players, words.copy()
    values = position_fields(board, observation)
    is_by_hand = values["board"] is None and values["format"] is None
    players = values["players"] = checked_players(board, _players(board, values, is_by_hand))
    board_words(board, players)  # It refuses a board that is too large for a game.
    for key in _BY_SEAT:
        if isinstance(values[key], list | tuple) and len(values[key]) != players:
            raise FastTTRError(
                f"{key} must be a list for all {players} seats, not {quoted(values[key])}"
            )
    view, _ = read_fields(board, values)
    if is_by_hand:
        _check_exact(view)
    _check_tickets(view)
    if view.unlisted_trains or view.their_trains is not None:
        raise FastTTRError("a game needs the routes that the trains were laid on; list them all")
    if _awaits_the_deal(view):
        view = replace(view, phase="opening", offer=None)
    return players, view_words(seated(view), seed)


def view_words(view: View, seed: int = 0, *, as_told: bool = False) -> Ints:
    """The words of a VIEW, for a `seated` view. `seed` picks what it leaves out.

    With `as_told`, its trains need not follow from the routes, nor its offer from the rules.
    """
    layout = board_words(view.board, view.players)
    draft = _Draft(view, int(checked_seed(seed)), as_told)
    _fill_board(draft)
    _check_phase(draft)
    _fill_claim(draft)
    _fill_clocks(draft)
    _guess_holdings(draft)
    entries.blank_seat(layout, draft.words, draft.seat)
    _fill_cards(draft)
    _fill_tickets(draft)
    for rule in view.board._map_rules:
        rule.complete(view, draft.table, draft.shuffled)
    return draft.words


def _awaits_the_deal(view: View) -> bool:
    """As a new advisor does: it has no tickets and no offer, and its opening is still to come."""
    is_new = view.is_opening and view.phase is None and not (view._builders or view.ticket_counts)
    return is_new and view.tickets == view.offer == () and view.board.rules.first_tickets > 0


def own_words(view: View) -> Ints | None:
    """The record that a game's view was read from, unless its dicts have been changed since."""
    words = view._words
    if words is None or counts_on(view.board):
        return None
    record = record_of(words, VIEW)
    table = record["table"]
    counts = [record["mine"]["hand"].tolist(), table["discards"].tolist()]
    counts += table["seen_cards"][: view.players].tolist()
    is_same = list(map(named_cards, counts)) == [view.cards, view.discards, *view.seen_cards]
    return words if is_same else None


def _players(board: Board, values: dict[str, Any], is_by_hand: bool) -> Any:
    """An advisor's lists by seat show only the seats that it has heard of."""
    if values["players"] is not None:
        return values["players"]
    holdings = (name for name, count in SEEN_COUNTS.items() if count.by_seat)
    for key in ("names", *_BY_SEAT, *holdings) if is_by_hand else ():
        if isinstance(values[key], list | tuple):
            return len(values[key])
    fewest, most = max(2, board.rules.min_players), board.rules.max_players
    if fewest < most:
        raise FastTTRError(f"the observation needs 'players', a number from {fewest} to {most}")
    return fewest


def _check_exact(view: View) -> None:
    """In a dict that is written by hand, these are likely to be slips, as of seats from 1 to 5."""
    if OTHER in view._builders:
        raise FastTTRError("each route and station needs a seat: which opponent is it?")
    if view.their_tickets:
        raise FastTTRError("tickets must be your own, since a game deals the opponents' by chance")


def _check_tickets(view: View) -> None:
    """Refuse tickets that the rules cannot have brought to where the view has them."""
    rules, held = view.board.rules, view.tickets or ()
    for card in (*held, *(view.offer or ())):
        if card.id is None:
            raise FastTTRError(f"the deck has no such ticket as {card}")
    returns = rules.first_returns, rules.later_returns
    if "out" not in returns and any(rules.mixed_tickets or not t._long for t in view.removed):
        if "under" in returns or "face_up" in returns:
            raise FastTTRError("on this board tickets go under the pile; list them in returned")
        raise FastTTRError("on this board tickets are shuffled back in, so none is removed")
    if rules.mixed_tickets:
        return
    # Without a second pile, the opening deal is the only source of long tickets.
    if sum(card._long for card in (*held, *view.removed)) > rules.first_long_tickets:
        dealt = counted(rules.first_long_tickets, "long ticket")
        raise FastTTRError(f"a player is dealt only {dealt}")
    if sum(card._long for card in held) > rules.most_long_kept:
        raise FastTTRError(f"a player may keep only {counted(rules.most_long_kept, 'long ticket')}")


class _Draft:
    """A VIEW record while it is being filled from a view."""

    def __init__(self, view: View, seed: int, as_told: bool) -> None:
        self.view, self.as_told = view, as_told
        self.board, self.rules = view.board, view.board.rules
        self.players, self.seat, self.player = view.players, view.seat, view._acting
        self.phase = _phase_of(view)
        self.words = new_words(VIEW)
        record = record_of(self.words, VIEW)
        self.table: TableRecord = record["table"]
        self.table["mark"] = record_of(board_words(self.board, self.players), BOARD).mark
        self.table["phase"], self.table["player"] = self.phase, self.player
        self.mine: SecretRecord = record["mine"]
        self.stream = np.array([seed ^ _OWN_STREAM], np.uint64)

    @property
    def is_claiming(self) -> bool:
        """Whether the current player's newest route is still being paid for, or asked about."""
        return self.phase >= PAYING

    def is_before_choice(self, seat: int) -> bool:
        """Whether a seat has still to keep its opening tickets."""
        return self.phase == OPENING_MIX or (self.phase == OPENING and seat >= self.player)

    def of_kind(self, tickets: Iterable[int], long: bool) -> list[int]:
        return [i for i in tickets if self.board.tickets[i].long == long]

    def number(self, key: str, default: int, low: int, high: int) -> int:
        """A field of the view, or the default if it is left out."""
        given = getattr(self.view, key)
        return whole_number(default if given is None else given, key, low, high)

    def by_seat(self, key: str, defaults: Sequence[Any]) -> list[Any]:
        given = getattr(self.view, key) or defaults
        return [b if a is None else a for a, b in zip(given, defaults, strict=True)]

    def counts(self, key: str, defaults: Sequence[int], high: int) -> list[int]:
        given = enumerate(self.by_seat(key, defaults))
        return [whole_number(count, f"{key}[{seat}]", 0, high) for seat, count in given]

    def settle(self, key: str, counts: list[int], source: str) -> None:
        """Store a number for each seat that follows from the rest. If given, it must agree."""
        for seat, given in enumerate(self.counts(key, counts, np.iinfo(np.int32).max)):
            if given != counts[seat]:
                raise FastTTRError(f"{key}[{seat}] is {given}, but {counts[seat]} by {source}")
        self.table[key][: self.players] = counts

    def shuffled(self, items: Any) -> list[int]:
        array = np.array(items, np.int64)
        shuffle(array, self.stream)
        return array.tolist()  # type: ignore[no-any-return]


# The board, the phase and the clocks.


def _fill_board(draft: _Draft) -> None:
    table, view, board = draft.table, draft.view, draft.board
    table["owners"][:] = table["station_owners"][:] = FREE
    points = [0] * draft.players
    for route, seat in view._claims:
        table["owners"][route] = seat
    for route, seat in (*view._claims, *view._second_claims):
        points[seat] += points_of(board.routes[route], board.rules)
    for city, seat in view._built:
        table["station_owners"][city] = seat
        table["stations_built"][seat] += 1
    table["trains"][: draft.players] = view._known_trains
    draft.settle("route_points", points, "the routes")


def _phase_of(view: View) -> int:
    if view.phase is not None:
        return PHASE_NAMES.index(view.phase)
    if view.claiming is not None:
        at_city = (phase for phase, question in QUESTIONS.items() if question.is_at_city)
        return PAYING if view.claiming.city is None else PHASE_NAMES.index(next(at_city))
    if view.offer:
        return TICKETS if view._builders or view.tickets else OPENING
    return TURN if view.tunnel is None else TUNNEL


def _check_phase(draft: _Draft) -> None:
    name = PHASE_NAMES[draft.phase]
    if draft.phase in (OPENING_MIX, MIX) and not draft.rules.mixed_tickets:
        raise FastTTRError(f"this board has one pile of tickets, so it has no phase {name!r}")
    for rule in (each for each in MAP_RULES if each not in draft.board._map_rules):
        if QUESTIONS.get(name) in rule.questions:
            raise FastTTRError(f"this board has no {rule.name}, so it has no phase {name!r}")
    if draft.phase in (OPENING_MIX, OPENING) and draft.view._builders:
        raise FastTTRError("in the opening there are no routes or stations yet")


def _fill_clocks(draft: _Draft) -> None:
    table, players, rules = draft.table, draft.players, draft.rules
    over = int(draft.phase == OVER)
    table["turn"] = draft.number("turn", 0, 0, _MAX_TURN)
    table["passes"] = draft.number("passes", 0, 0, players - 1 + over)
    table["idle_turns"] = draft.number("idle_turns", 0, 0, IDLE_ROUNDS * players - 1 + over)
    if draft.view.turns_left is not None:
        table["turns_left"] = draft.number("turns_left", 0, 1 - over, players)
        return
    trains = table["trains"].tolist()
    if draft.view.claiming and draft.view.claiming.route:
        # This claim can begin the last round only when the turn ends.
        trains[draft.player] += draft.board.routes[table["claimed"]].trains
    # Whoever began the last round plays last. Others who are low have had their turn since.
    waits = [
        (seat - draft.player) % players + 1
        for seat in range(players)
        if trains[seat] <= min(rules.last_round_trains, rules.trains - 1)
    ]
    table["turns_left"] = (0 if over else min(waits)) if waits else NOT_LAST_ROUND


# A claim that is half done: it is being paid for, or a rule asks about it.


def _fill_claim(draft: _Draft) -> None:
    claiming, table = draft.view.claiming, draft.table
    if draft.is_claiming != (claiming is not None):
        raise FastTTRError(
            "claiming must be given in the phase 'paying' and in a rule's question, and in no other"
        )
    if claiming is None:
        return
    with errors_in("claiming"):
        if draft.phase == PAYING:
            if claiming.city is not None:
                raise FastTTRError("nothing is picked in a city until the route is paid for")
            _check_laid(draft.view, hand_of(claiming.laid))
        elif claiming.laid or claiming.action:
            raise FastTTRError("the route is paid for by now, so its cards belong in discards")
        elif (claiming.city is None) == QUESTIONS[PHASE_NAMES[draft.phase]].is_at_city:
            wanted = "the city that the question is about" if claiming.city is None else "no city"
            raise FastTTRError(f"give {wanted}")
    table["laid"][:] = hand_of(claiming.laid)
    table["buying"] = place_of_purchase(draft.view) + 1 if claiming.action else 0
    if claiming.route:
        table["claimed"] = claiming.route.id
        table["claimed_end"] = claiming.city == claiming.route.city_b


def _can_finish(price: Price, laid: Ints, hand: Ints) -> bool:
    return any(can_lay(price, laid, hand, kind) for kind in range(CARD_KINDS))


def _check_laid(view: View, laid: Ints) -> None:
    assert view.claiming
    rules, price, text = view.board.rules, price_in(view), cards_text(named_cards(laid))
    route = view.claiming.action or view.board.routes[view.claiming.route.id]
    if not (price.sets or view.claiming.action):
        raise FastTTRError(f"{route} takes no sets of cards, so it is not paid card by card")
    check_in_pack(rules, laid)
    if is_paid(price, laid):
        raise FastTTRError(f"{text} is a whole payment for {route}, so the paying is over")
    if not _can_finish(price, laid, pack_of(rules) - laid):
        raise FastTTRError(f"no payment for {route} begins with {text}")


# The train cards. Those that nobody has placed are in the deck.


def _fill_cards(draft: _Draft) -> None:
    table, me, rules = draft.table, draft.seat, draft.rules
    supply = pack_of(rules)
    shown = list(map(hand_of, draft.by_seat("seen_cards", [{}] * draft.players)))
    shown[draft.player] = np.maximum(shown[draft.player], _fill_tunnel(draft))
    hand = shown[me] if draft.view.cards is None else hand_of(draft.view.cards)
    if np.any(shown[me] > hand):
        raise FastTTRError("cards lacks some that seen_cards or the tunnel shows you to hold")
    held = [hand if seat == me else shown[seat] for seat in range(draft.players)]
    discards = _discards(draft)
    row = list(map(card_kind, draft.view._named_row))
    unseen = _unseen(draft, supply, sum(held, discards + _counted(row)))
    counts = _card_counts(draft, held, unseen, int(supply.sum()))
    loose = int(supply.sum() - discards.sum()) - sum(counts)
    # Discards would fill up a short row, but not before the turn is over.
    may_be_short = not rules.frozen_row and (draft.is_claiming or not discards.any())
    row_size = max(len(row), min(ROW, loose)) if may_be_short else ROW
    spare = loose - row_size
    deck_size = _deck_size(draft, spare)

    row = _whole_row(row, row_size, unseen, rules.replace_row_at or ROW + 1)
    table["face_up"][:] = row + [NO_CARD] * (ROW - row_size)
    unknown = counts[me] - int(hand.sum())
    draft.mine["hand"][:] = hand + _counted(unseen[:unknown])
    table["discards"][:] = discards + _counted(unseen[unknown:][: spare - deck_size])
    table["deck_size"], table["discard_size"] = deck_size, table["discards"].sum()
    table["card_counts"][: draft.players], table["seen_cards"][: draft.players] = counts, shown
    if draft.phase == SECOND_CARD and deck_size + table["discard_size"] == 0:
        _check_second_card(rules, row)


def _check_second_card(rules: Rules, row: list[int]) -> None:
    """With nothing to draw blind, it must come from the row."""
    if rules.frozen_row:
        raise FastTTRError("there is no second card when the deck and the discards are empty")
    if all(card == LOCOMOTIVE and rules.locomotive_takes_turn for card in row):
        raise FastTTRError("there is no second card in the deck, the discards or the row")


def _discards(draft: _Draft) -> Ints:
    laid = draft.table["laid"].astype(np.int64)
    if draft.view.discards is None:
        return laid  # type: ignore[no-any-return]
    discards = hand_of(draft.view.discards)
    if np.any(laid > discards):
        raise FastTTRError("discards must include the cards that are laid for the route")
    return discards


def _counted(cards: list[int]) -> Ints:
    return np.bincount(np.array(cards, np.int64), minlength=CARD_KINDS)


def _unseen(draft: _Draft, supply: Ints, placed: Ints) -> list[int]:
    for name, present, found in zip(CARD_NAMES, supply, placed, strict=True):
        if found > present:
            raise FastTTRError(
                f"cards, seen_cards, face_up and discards hold {counted(found, name + ' card')}, "
                f"and the game has only {present}"
            )
    return draft.shuffled(np.repeat(np.arange(CARD_KINDS), supply - placed))


def _card_counts(draft: _Draft, held: list[Ints], unseen: list[int], total: int) -> list[int]:
    least = [int(cards.sum()) for cards in held]
    exact = draft.view.cards is not None
    room = total - ROW - int(_discards(draft).sum()) - draft.number("deck_size", 0, 0, total)
    usual = _within(draft, "card_counts", usual_cards, room, least[draft.seat] if exact else None)
    defaults = [
        max(*counts, draft.rules.starting_hand) for counts in zip(least, usual, strict=True)
    ]
    if draft.phase == PAYING:
        payer = draft.player
        defaults[payer] = max(defaults[payer], _enough_to_pay(draft, held[payer], unseen))
    if exact:
        defaults[draft.seat] = least[draft.seat]
    counts = draft.counts("card_counts", defaults, total)
    for seat, count in enumerate(counts):
        if count < least[seat] or (exact and seat == draft.seat and count > least[seat]):
            raise FastTTRError(
                f"card_counts[{seat}] is {count}, but that seat is shown with {least[seat]}"
            )
    return counts


def _within(
    draft: _Draft, key: str, usual: Callable[[View], list[int]], room: int, mine: int | None
) -> list[int]:
    """The usual counts by seat, cut down to an equal share of the `room` that those said leave."""
    said = draft.by_seat(key, [None] * draft.players)
    if mine is not None:
        said[draft.seat] = mine
    if None not in said:
        return said
    share = (room - sum(count or 0 for count in said)) // said.count(None)
    return [min(count, share) for count in usual(draft.view)]


def _enough_to_pay(draft: _Draft, held: Ints, unseen: list[int]) -> int:
    """The size of a hand that can finish the payment, if it is made up from `unseen` in order."""
    price = price_in(draft.view)
    laid = draft.table["laid"].astype(np.int64)
    for more in range(len(unseen)):
        if _can_finish(price, laid, held + _counted(unseen[:more])):
            return int(held.sum()) + more
    return 0


def _deck_size(draft: _Draft, spare: int) -> int:
    if spare < 0:
        raise FastTTRError(
            f"card_counts, the row and discards come to {counted(-spare, 'card')} more than the "
            "game has"
        )
    size = draft.number("deck_size", spare, 0, spare)
    if size != spare and draft.view.discards is not None:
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


def _fill_tunnel(draft: _Draft) -> Ints:
    """Returns the cards laid for the tunnel, if one is waiting."""
    table, tunnel = draft.table, draft.view.tunnel
    turned = list(map(card_kind, draft.view.turned))
    table["turned"][:] = turned + [NO_CARD] * (TUNNEL_CARDS - len(turned))
    if (draft.phase == TUNNEL) != (tunnel is not None):
        raise FastTTRError("tunnel must be given in the phase 'tunnel', and in no other")
    if tunnel is None:
        return _counted([])
    route, laid = draft.board.routes[tunnel.route.id], hand_of(tunnel.cards)
    with errors_in("tunnel"):
        check_payment(route, draft.rules, laid)
        if (count := laid.sum()) != route.length:
            raise FastTTRError(f"the cards laid for {route} must be {route.length}, not {count}")
    table["tunnel"] = tunnel.route.id, np.flatnonzero(laid)[0], laid[LOCOMOTIVE]
    table["tunnel_extra"] = tunnel.extra
    return laid


# The counts of the maps' rules.


def _guess_holdings(draft: _Draft) -> None:
    """What the seat would see is guessed now. Each deal guesses the secrets that are not told."""
    view, table, holdings = draft.view, draft.table, holdings_of(draft.table)
    if not counts_on(view.board):
        return
    layout = record_of(board_words(view.board, view.players), BOARD)
    holdings[:] = view._holdings
    run_hooks(view.board, "guess", layout, table, draft.stream)
    is_secret = HIDDEN[view.seat] == UNKNOWN
    holdings[is_secret] = view._holdings[is_secret]
    first, stop = layout.phase_actions[draft.phase] - layout.first_rule_action
    answers = rule_actions(view.board)[first:stop] if draft.phase > PAYING else []
    # A rule that completes the view itself sees to that.
    if answers and answers[0].rule.hook("guess"):
        is_legal = answers[0].rule.hook("is_legal")
        if not any(is_legal(layout, table, each.choice) for each in answers):
            raise FastTTRError(f"in the phase {view.phase!r}, the player would have no answer")


# The tickets: mine by name, and everybody's by number.


def _fill_tickets(draft: _Draft) -> None:
    table, me, view = draft.table, draft.seat, draft.view
    held, offer, removed = _ids(view.tickets), _ids(view.offer), _ids(view.removed)
    # The record has no place for the tickets that an opponent is known to hold.
    unseen = set(range(len(draft.board.tickets))) - {*held, *offer, *removed, *_ids(view.returned)}
    sizes = _offer_sizes(draft)
    table["ticket_counts"][: draft.players] = counts = _ticket_counts(draft)
    long_held, long_offered = _my_long(draft, unseen)
    if view.offer is None:
        offer = _pick(draft, unseen, long_offered, sizes[me])
    if view.tickets is None:
        held = _pick(draft, unseen, long_held, counts[me])
    if not draft.as_told and (len(offer), _long(draft, offer)) != (sizes[me], long_offered):
        long = "" if draft.rules.mixed_tickets else f", {long_offered} of them long"
        raise FastTTRError(f"offer must hold {counted(sizes[me], 'ticket')} now{long}")
    has_returned = view.returned and draft.rules.first_returns != "face_up"  # Those may be others'.
    if draft.is_before_choice(me) and (has_returned or view.removed):
        raise FastTTRError("nothing is returned or removed before your opening choice")
    table["opening_kept"][: draft.players] = kept = _opening_kept(draft, counts, _long(draft, held))
    table["pile_dealt"] = draft.number("pile_dealt", 0, 0, _MAX_DEALT)
    if draft.rules.mixed_tickets:
        table["long_pile_dealt"] = draft.number("long_pile_dealt", 0, 0, _MAX_DEALT)
        _fill_piles(draft, unseen)
    else:
        _check_long_tickets(draft, kept, _long(draft, unseen))
        table["pile_size"] = _pile_size(draft, unseen, held, removed)
    draft.mine["tickets"][: len(held)], draft.mine["offer"][: len(offer)] = held, offer
    draft.mine["ticket_places"][removed] = OUT
    _place_returned(draft)


def _my_long(draft: _Draft, unseen: set[int]) -> tuple[int, int]:
    """How many long tickets to deal into my hand, and how many my offer has."""
    table, me, rules = draft.table, draft.seat, draft.rules
    if rules.mixed_tickets:
        _fill_long_counts(draft, unseen)
        return int(table["long_counts"][me]), int(table["long_offered"][me])
    not_removed = rules.first_long_tickets - _long(draft, _ids(draft.view.removed))
    long_held = min(int(table["ticket_counts"][me]), not_removed, rules.most_long_kept)
    return long_held, rules.first_long_tickets if draft.is_before_choice(me) else 0


def _ids(tickets: Iterable[SeenTicket] | None) -> list[int]:
    return [card.id for card in tickets or ()]


def _long(draft: _Draft, tickets: Iterable[int]) -> int:
    return len(draft.of_kind(tickets, True))


def _pick(draft: _Draft, unseen: set[int], long: int, total: int) -> list[int]:
    """Take `total` tickets out of `unseen` by chance, of which the first `long` are long ones."""
    picked: list[int] = []
    for is_long, count in ((True, long), (False, total - long)):
        choices = draft.of_kind(sorted(unseen), is_long)
        if count > len(choices):
            raise FastTTRError("the deck has too few tickets for your hand and your offer")
        picked += draft.shuffled(choices)[:count]
    unseen.difference_update(picked)
    return picked


def _offer_sizes(draft: _Draft) -> list[int]:
    rules, player, offer = draft.rules, draft.player, draft.view.offer
    dealt = rules.first_tickets + rules.first_long_tickets
    if draft.phase in (OPENING_MIX, OPENING) and not dealt:
        raise FastTTRError("this board deals no tickets at the start, so it has no opening")
    sizes = [dealt if draft.is_before_choice(seat) else 0 for seat in range(draft.players)]
    if draft.phase == OPENING_MIX:
        sizes[player:] = [0] * (draft.players - player)
    if draft.phase == TICKETS:
        sizes[player] = len(offer) if offer and player == draft.seat else rules.later_tickets
        drawn = draft.by_seat("offer_sizes", sizes)[player]
        most = MAX_DRAW if draft.as_told else rules.later_tickets
        sizes[player] = whole_number(drawn, "the number of tickets drawn", 1, most)
    draft.settle("offer_sizes", sizes, "the phase")
    return sizes


def _ticket_counts(draft: _Draft) -> list[int]:
    me, held = draft.seat, draft.view.tickets
    choosing = [draft.is_before_choice(seat) for seat in range(draft.players)]
    deck = draft.board.tickets
    room = sum(draft.rules.mixed_tickets or not ticket.long for ticket in deck)
    room -= len(draft.view.removed) + int(draft.table["offer_sizes"].sum())
    for pile in ("pile_size", "long_pile_size"):
        room -= draft.number(pile, 0, 0, len(deck))
    usual = _within(
        draft, "ticket_counts", usual_tickets, room, None if held is None else len(held)
    )
    defaults = [
        0 if waits else max(count, draft.rules.first_keep)
        for count, waits in zip(usual, choosing, strict=True)
    ]
    if held is not None:
        defaults[me] = len(held)
    counts = draft.counts("ticket_counts", defaults, len(draft.board.tickets))
    if held is not None and counts[me] != len(held):
        raise FastTTRError(f"ticket_counts[{me}] is {counts[me]}, but tickets has {len(held)}")
    for seat, count in enumerate(counts):
        if choosing[seat] and count:
            raise FastTTRError(f"seat {seat} cannot hold tickets before its opening choice")
    return counts


def _opening_kept(draft: _Draft, counts: list[int], my_long: int) -> list[int]:
    rules = draft.rules
    most = [min(count, rules.first_tickets + most_long_dealt(rules)) for count in counts]
    my_long = 0 if rules.mixed_tickets else my_long  # A later draw may have brought those.
    most[draft.seat] = min(counts[draft.seat], rules.first_tickets + my_long)
    kept = draft.counts("opening_kept", most, TICKET_SLOTS)
    for seat, count in enumerate(kept):
        fewest = my_long if seat == draft.seat else 0
        whole_number(count, f"opening_kept[{seat}]", fewest, most[seat])
        if draft.phase == OPENING and count != counts[seat]:
            raise FastTTRError(f"seat {seat} cannot hold {counts[seat]} tickets in the opening")
    return kept


def _check_long_tickets(draft: _Draft, kept: list[int], unseen: int) -> None:
    dealt, most, needed = draft.rules.first_long_tickets, most_long_dealt(draft.rules), 0
    for seat in draft.view._opponents:
        needed += dealt if draft.is_before_choice(seat) else min(most, kept[seat])
    if needed > unseen:
        raise FastTTRError(
            f"you have seen so many long tickets that only {unseen} of them can be with your "
            f"opponents, who were dealt {needed}"
        )


def _pile_size(draft: _Draft, unseen: set[int], held: list[int], removed: list[int]) -> int:
    """The pile has the regular tickets that nobody holds, less any that have left the game."""
    table, rules, returned = draft.table, draft.rules, len(draft.view.returned)
    largest = len(unseen) - _long(draft, unseen) + returned
    doubt = 0  # Opponents' tickets that are counted as long, and may not be.
    declined = _long(draft, removed) - len(removed)  # In the opening, and not listed.
    for seat in range(draft.players):
        kept, mine = int(table["opening_kept"][seat]), seat == draft.seat
        long = _long(draft, held) if mine else min(kept, most_long_dealt(rules))
        if draft.is_before_choice(seat):
            largest -= 0 if mine else rules.first_tickets
            continue
        declined += rules.first_tickets - (kept - long)
        if not mine:
            largest -= int(table["ticket_counts"][seat] + table["offer_sizes"][seat]) - long
            doubt += long - max(0, kept - rules.first_tickets)
    if largest < returned:
        raise FastTTRError(
            f"ticket_counts and the offers take {counted(returned - largest, 'ticket')} more "
            "than the deck has"
        )
    likely, smallest = largest, returned
    if rules.first_returns == "out":
        likely -= max(0, declined)
    elif rules.later_returns != "out":  # No regular ticket ever leaves the game.
        smallest = max(returned, largest - doubt)
    return draft.number("pile_size", max(likely, smallest), smallest, largest)


def _place_returned(draft: _Draft) -> None:
    table, returned = draft.table, _ids(draft.view.returned)
    given = {card.id: card.depth for card in draft.view.returned if card.depth is not None}
    for is_long, pile in ((False, "pile"), (True, "long_pile")):
        size, dealt = int(table[f"{pile}_size"]), int(table[f"{pile}_dealt"])
        tickets, taken = draft.of_kind(returned, is_long), set()
        for usual, ticket in enumerate(tickets, start=size - len(tickets)):
            name = f"the depth of returned[{returned.index(ticket)}]"
            depth = whole_number(given.get(ticket, usual), name, 0, size - 1)
            if depth in taken:
                raise FastTTRError(f"returned has two tickets at depth {depth}")
            taken.add(depth)
            draft.mine["ticket_places"][ticket] = (dealt + depth) % TICKET_SLOTS


# The two piles of tickets, on a board where players name the mix of each draw.


def _fill_long_counts(draft: _Draft, unseen: set[int]) -> None:
    """Say how many of each hand and each offer are long."""
    table, mine = draft.table, {"long_counts": draft.view.tickets, "long_offered": draft.view.offer}
    unsaid: list[tuple[str, int]] = []  # A key and a seat for each ticket of unknown kind.
    spare = {is_long: len(draft.of_kind(unseen, is_long)) for is_long in (False, True)}
    for key, total_key in _TOTAL_OF.items():
        for seat, given in enumerate(draft.by_seat(key, [None] * draft.players)):
            total, own = int(table[total_key][seat]), mine[key] if seat == draft.seat else None
            if given is not None:
                table[key][seat] = given = whole_number(given, f"{key}[{seat}]", 0, total)
            if own is not None:
                table[key][seat] = long = _long(draft, _ids(own))
                if given not in (None, long):
                    raise FastTTRError(f"{key}[{seat}] is {given}, but {long} by your tickets")
            elif given is None:
                unsaid += [(key, seat)] * total
            else:
                spare[True] -= given
                spare[False] -= total - given
    long = _likely_long(draft, len(unsaid), spare)
    for i in draft.shuffled(range(len(unsaid)))[:long]:
        key, seat = unsaid[i]
        table[key][seat] += 1


def _likely_long(draft: _Draft, count: int, spare: dict[bool, int]) -> int:
    """How many of `count` tickets are long: what a pile's size says, or else their share."""
    likely = round(count * spare[True] / max(1, sum(spare.values())))
    for is_long, key in ((False, "pile_size"), (True, "long_pile_size")):
        if getattr(draft.view, key) is not None:
            returned = len(draft.of_kind(_ids(draft.view.returned), is_long))
            held = spare[is_long] + returned - draft.number(key, 0, 0, len(draft.board.tickets))
            likely = held if is_long else count - held
    likely = min(max(likely, count - spare[False]), spare[True])
    return min(max(likely, 0), count)


def _fill_piles(draft: _Draft, unseen: Collection[int]) -> None:
    """Each pile has the tickets of its kind that nobody holds, less any that left the game."""
    table, rules, others = draft.table, draft.rules, draft.view._opponents
    theirs = sum(int(table[key][others].sum()) for key in _TOTAL_OF.values())
    their_long = sum(int(table[key][others].sum()) for key in _TOTAL_OF)
    in_opening = draft.phase in (OPENING_MIX, OPENING)
    some_leave = rules.first_returns == "out" or (rules.later_returns == "out" and not in_opening)
    some_leave &= draft.phase != OPENING_MIX
    declined = _declined_in_opening(draft) if rules.first_returns == "out" else 0
    for key, is_long, held, gone in (
        ("pile_size", False, theirs - their_long, declined - declined // 2),
        ("long_pile_size", True, their_long, declined // 2),
    ):
        returned = len(draft.of_kind(_ids(draft.view.returned), is_long))
        largest = len(draft.of_kind(unseen, is_long)) - held + returned
        if largest < returned:
            many = counted(returned - largest, "long ticket" if is_long else "short ticket")
            raise FastTTRError(f"ticket_counts and the offers take {many} more than the deck has")
        smallest = returned if some_leave else largest
        table[key] = draft.number(key, max(largest - gone, smallest), smallest, largest)
    if draft.phase == MIX and table["pile_size"] + table["long_pile_size"] == 0:
        raise FastTTRError("there is no mix to name when both piles are empty")


def _declined_in_opening(draft: _Draft) -> int:
    """The tickets that the opening put out of the game, apart from those listed as removed."""
    chosen = [seat for seat in range(draft.players) if not draft.is_before_choice(seat)]
    declined = len(chosen) * draft.rules.first_tickets - draft.table["opening_kept"].sum()
    return max(0, int(declined) - len(draft.view.removed))
