"""Following the turns at a table: the cards that are taken and shown, and the tickets kept.

Half way through a turn, a view has the phase "second card" and that `current_player`.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from fastttr._advice.map_rules import after_turn
from fastttr._advice.players import require_players
from fastttr._advice.spending import with_more_cards
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.cards import CARD_NAMES, card_kind, check_in_pack, hand_of, pack_of, row_text
from fastttr._board.constants import OTHER, ROW
from fastttr._game.assumptions import TURN_CARDS, has_short_row, most_long_dealt
from fastttr._queries.telling import with_count, with_seen
from fastttr._queries.view import View

SECOND_CARD = "second card"
_LOCOMOTIVE = "locomotive"
_MOST = 10_000


def mid_turn(view: View) -> int | None:
    """The seat that has taken the first card of its turn, and not yet the second."""
    return view._acting if view.phase == SECOND_CARD else None


def settled(before: View, after: View) -> View:
    """After any move. Whoever builds or draws tickets shows that a turn of cards is over."""
    after = after_turn(after) if after.offer else after
    has_built = len(after._builders) > len(before._builders)
    return _with_mid_turn(after, None) if after.phase and (has_built or after.offer) else after


def with_cards_taken(view: View, seat: int, face_up: Any, blind: Any, new: Any) -> View:
    """`blind` is a number of cards, or the names of mine."""
    taken = _names(face_up, "face_up")
    drawn = _names(blind, "blind") if isinstance(blind, list | tuple) else []
    hidden = 0 if isinstance(blind, list | tuple) else whole_number(blind, "blind", 0, _MOST)
    if drawn and seat != view.seat:
        raise FastTTRError("you cannot see an opponent's blind cards; give only their number")
    if hidden and seat == view.seat and view.cards is not None:
        raise FastTTRError("name the cards that you drew blind, so that I keep your hand right")
    if (drawn or hidden) and has_short_row(view):
        raise FastTTRError(f"the row has fewer than {ROW} cards, so the deck is empty")
    count = len(taken) + len(drawn) + hidden
    is_over = _ends_turn(view, seat, taken, count)
    view = _with_row_taken(
        _with_deal(after_turn(view)), taken, None if new is None else _names(new, "new")
    )
    if seat == view.seat and view.cards is not None:
        view = with_more_cards(view, Counter(taken + drawn))
    elif (held := view._told(view.card_counts).get(seat)) is not None:
        view = with_count(view, "card", seat, held + count)
    view = with_seen(view, seat, view._seen_of(seat) + hand_of(Counter(taken)))
    _check_pack(view, [*taken, *drawn, *_names(new or (), "new")])
    return _with_mid_turn(view, None if is_over else seat)


def with_new_cards(view: View, cards: Any) -> View:
    """Name cards that have joined the row."""
    new = _names(cards, "cards")
    view = _with_row_taken(view, [], new)
    _check_pack(view, new)
    return view


def with_cards_shown(view: View, seat: int, cards: Any) -> View:
    """They may be among those that the seat was seen to take."""
    shown = hand_of(cards)
    if not shown.any():
        raise FastTTRError("name the cards that were shown")
    view, seen = _with_deal(view), np.maximum(view._seen_of(seat), shown)
    held = view._told(view.card_counts).get(seat)
    if held is not None and seen.sum() > held:
        holds = f"{view._subject(seat, 'hold')} {counted(held, 'card')}"
        raise FastTTRError(f"{holds}, and with those I would have seen {seen.sum()}")
    if seat == view.seat and view.cards is not None and (shown > hand_of(view.cards)).any():
        raise FastTTRError("you do not hold those cards")
    view = with_seen(view, seat, seen)
    _check_pack(view, [CARD_NAMES[kind] for kind in np.flatnonzero(shown)])
    return _with_mid_turn(view, None)


def with_tickets_kept(view: View, seat: int, count: Any) -> View:
    """A seat's first are of the opening deal, which may be told as late as the first round."""
    if seat == view.seat:
        raise FastTTRError("your own tickets need their names; draw them or offer them")
    rules, name = view.board.rules, view._name_of(seat)
    view, held = _with_deal(view), view._told(view.ticket_counts).get(seat)
    fewest, most, source = rules.later_keep, rules.later_tickets, "a draw"
    if held is None and not _has_just_begun(view, seat):
        raise FastTTRError(f"I do not know how many tickets {name} held; set their count instead")
    if held is None:
        fewest, most = rules.first_keep, rules.first_tickets + most_long_dealt(rules)
        source = "the opening deal"
    kept = whole_number(count, f"the tickets that {name} keeps of {source}", fewest, most)
    return _with_mid_turn(with_count(view, "ticket", seat, (held or 0) + kept), None)


def _names(cards: Any, key: str) -> list[str]:
    if not isinstance(cards, list | tuple):
        raise FastTTRError(f"{key} must be a list of cards, as in ['red'], not {quoted(cards)}")
    return [CARD_NAMES[card_kind(card)] for card in cards]


def _with_mid_turn(view: View, seat: int | None) -> View:
    return replace(view, phase=None if seat is None else SECOND_CARD, current_player=seat)


def _ends_turn(view: View, seat: int, taken: list[str], count: int) -> bool:
    """It refuses cards that one turn cannot give."""
    if not 1 <= count <= TURN_CARDS:
        raise FastTTRError(f"a turn takes one or two cards, not {count:,}")
    if seat == view.seat and view.offer:
        raise FastTTRError("a draw is open; keep some of its tickets first")
    is_second = mid_turn(view) == seat
    so_far = f"{view._subject(seat, 'have', 'has')} taken one card of this turn already"
    if count + is_second > TURN_CARDS:
        raise FastTTRError(f"{so_far}; tell me the second one first")
    is_whole = _LOCOMOTIVE in taken and view.board.rules.locomotive_takes_turn
    if is_whole and count + is_second > 1:
        rule = "a face-up locomotive is the only card of its turn"
        raise FastTTRError(f"{rule}, and {so_far}" if is_second else rule)
    return is_whole or count + is_second == TURN_CARDS


def _check_pack(view: View, kinds: list[str]) -> None:
    """Refuse these kinds of card, or one card more, if the game has none to spare."""
    rules, row = view.board.rules, view._named_row
    mine = view._seen_of(view.seat) if view.cards is None else hand_of(view.cards)
    placed = sum(map(view._seen_of, view._opponents), mine + hand_of(Counter(row)))
    with errors_in("with the cards that I know of in the hands and the row"):
        check_in_pack(rules, placed * np.isin(CARD_NAMES, kinds))
    total = int(mine.sum()) + len(row) + sum(view._told(view.card_counts).values())
    if total > pack_of(rules).sum():
        raise FastTTRError(f"the hands and the row would have {total} cards, more than the game")


# The face-up row. None stands for a card that has not been named.


def _with_row_taken(view: View, taken: list[str], new: list[str] | None) -> View:
    """`new` are some of the cards that came, or all of the row. None came if it is empty."""
    is_whole = len(new or ()) == ROW
    if view.face_up is None and not new:
        return view
    row = list(view._named_row)
    gaps = ROW if view.face_up is None else len(view.face_up) - len(row)
    coming = list(new or ())
    for place, card in enumerate(taken):
        if card in row:
            row.remove(card)
            gaps += not has_short_row(view)
        elif not gaps:
            raise FastTTRError(f"the row has no {card} card left: {row_text(view.face_up)}")
        elif place and card in coming and not is_whole:
            coming.remove(card)  # It replaced the first card, and was taken as the second.
    if is_whole:
        return replace(view, face_up=tuple(coming))
    if len(row) + len(coming) > ROW:
        room = counted(ROW - len(row), "new card")
        raise FastTTRError(f"the row has room for {room}; or name all {ROW} of its cards")
    row += coming
    if _LOCOMOTIVE in coming and 0 < view.board.rules.replace_row_at <= row.count(_LOCOMOTIVE):
        return replace(view, face_up=(None,) * ROW)
    gaps = 0 if new == [] else max(0, gaps - len(coming))
    return replace(view, face_up=(*row, *[None] * gaps))


# A game that is followed from its beginning.


def _with_deal(view: View) -> View:
    """Give the opponents the cards of the deal, if nothing shows that anybody has taken more."""
    require_players(view, "following the turns")
    left = _left_of_deal(view)
    return view if left is None else replace(view, card_counts=view._by_seat(left))


def _left_of_deal(view: View) -> dict[int, int] | None:
    """By opponent. None if the game has gone further than the cards of the deal can explain."""
    dealt = view.board.rules.starting_hand
    is_partial = OTHER in view._builders or view.unlisted_trains or view.their_trains is not None
    if is_partial or view.card_counts:
        return None
    left = {seat: dealt - _cards_spent(view, seat) for seat in view._opponents}
    # I may have had the first turn, and told it by changing my hand.
    mine = _cards_spent(view, view.seat) + sum((view.cards or {}).values())
    has_taken = mine > dealt + TURN_CARDS or any(view._seen_of(seat).any() for seat in left)
    return None if has_taken or min(left.values(), default=0) < 0 else left


def _cards_spent(view: View, seat: int) -> int:
    routes = sum(view.board.routes[i].length for i, owner in view._claims if owner == seat)
    return routes + sum(range(view._station_price(seat)))


def _has_just_begun(view: View, seat: int) -> bool:
    """Whether a seat has had one turn at most."""
    held, dealt = view._told(view.card_counts).get(seat), view.board.rules.starting_hand
    if held is None:
        return False
    turns = view._builders.count(seat) + (held + _cards_spent(view, seat) - dealt) / TURN_CARDS
    return 0 <= turns <= 1
