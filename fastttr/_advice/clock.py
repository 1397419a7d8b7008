"""The turns that a plan takes, and those that are left for it."""

import math
from dataclasses import replace

from fastttr._advice.players import UnknownPlayersError, fewest_trains
from fastttr._base.errors import FastTTRError
from fastttr._game.assumptions import seated, usual_cards, with_likely_trains
from fastttr._queries.view import View
from fastttr._values.pace import turns_for, turns_to_lay


def is_last_round(view: View) -> bool:
    """Whenever the advisor warns that it is."""
    is_last = _is_warned(view)
    if view.players is None:
        fewest = max(2, view.board.rules.min_players, view._seat_count)
        if _is_warned(replace(view, players=fewest)) != is_last:
            raise UnknownPlayersError("whether the last round has begun")
    return is_last


def _is_warned(view: View) -> bool:
    return fewest_trains(view)[0] <= view.board.rules.last_round_trains


def pace_of(view: View, claims: int, lacking: int) -> tuple[int, int | None]:
    """The turns for so many claims and missing cards, and those that are probably left."""
    if is_last_round(view):
        return claims, 1
    if (whole := _with_every_seat(view)) is None:
        return math.ceil(turns_for(claims, lacking)), None
    rules, cards = view.board.rules, usual_cards(whole)
    if view.cards is None:  # `lacking` counts none of them.
        lacking = max(0, lacking - cards[view.seat])
    to_end = (
        turns_to_lay(whole.trains[seat] - rules.last_round_trains, cards[seat], rules.trains)
        for seat in whole._opponents
    )
    left = min((1 + max(0, round(turns)) for turns in to_end), default=None)
    return math.ceil(turns_for(claims, lacking)), left


def _with_every_seat(view: View) -> View | None:
    """None if the opponents' trains cannot be guessed. A plan needs no more than my own."""
    if view.players is None:
        return None
    try:
        return with_likely_trains(seated(view), [])
    except FastTTRError:
        return None
