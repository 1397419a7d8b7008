"""A hint at a real table: it suggests only what the player can do there, and calls them by name."""

from dataclasses import replace
from functools import partial
from typing import Any

from fastttr._advice.hint import Hint, RatedAction, hint_among
from fastttr._advice.start import Start
from fastttr._base.errors import FastTTRError
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.assumptions import has_short_row
from fastttr._game.game import Game
from fastttr._game.names import command, kept_places, sentence
from fastttr._queries.view import View

_MYSELF = ("me", "i", "you", "myself")


def table_hint(start: Start, *settings: Any) -> Hint:
    """The settings are those of `hint_among`."""
    filled, game, assumed = start
    found = hint_among(game, partial(_real_actions, game, filled), *settings)
    actions = tuple(_by_name(game, filled._name_of(filled.seat), each) for each in found.actions)
    deck = () if has_short_row(filled) else ("any card that you cannot see may be in the deck",)
    return replace(found, actions=actions, assumptions=(*assumed, *deck, *found.assumptions))


def _real_actions(game: Game, view: View, candidates: list[int]) -> list[int]:
    """The actions to try: those that I can make at the table, and not just in the made-up game."""
    legal, row = game.legal_actions(), view.face_up
    if view.offer:
        possible = [action for action in legal if len(kept_places(action)) >= view.keep_at_least]
        candidates = candidates + possible[::-1]  # The made-up game may allow keeping fewer.
    elif row is None:
        if DRAW_BLIND not in legal and min(legal) < DRAW_BLIND:
            raise FastTTRError("the deck is empty, so a hint needs the face-up cards")
        return [max(action, DRAW_BLIND) for action in candidates]
    elif has_short_row(view):
        takes = [TAKE_FACE_UP + row.index(card) for card in row]
        possible = [action for action in legal if action in takes or action > DRAW_BLIND]
        candidates = takes + candidates
    else:
        return candidates
    if not possible:
        raise FastTTRError("there is no card that you may take, and nothing else to do")
    return [action for action in candidates if action in possible] or possible


def _by_name(game: Game, name: str, rated: RatedAction) -> RatedAction:
    """A `Game` knows only seats, but the table may know my name."""
    where = game.board, game._layout, game.view()
    if name.casefold() in _MYSELF:
        return replace(rated, description=f"You {command(*where, rated.action)}.")
    return replace(rated, description=sentence(*where, rated.action, name))
