"""How near each seat is to ending the game: its trains and its cards, where I was not told."""

from statistics import fmean

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._game.knowledge import Knowledge
from fastttr._game.layout import ROW
from fastttr._rules.cards import pack_of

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
