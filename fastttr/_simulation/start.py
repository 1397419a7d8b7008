"""A position that games play on from. Each game's seed gives it another future."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.board import Board, require_board
from fastttr._game.assumptions import NAMED_TICKETS
from fastttr._game.game import Game, Redeal
from fastttr._game.layout import STATE
from fastttr._game.observation import observed_words, own_words
from fastttr._game.sampling import complete_views, reshuffled
from fastttr._game.setup import board_words
from fastttr._game.view import read_view
from fastttr._map_rules import SEEN_COUNTS
from fastttr._queries.view import HasView, View

_DEALT = ("cards", "tickets", "offer", "face_up", "discards", "turned", *SEEN_COUNTS)
"""The fields of a view that chance fills, if they are left out."""
_PARTLY_DEALT = tuple(SEEN_COUNTS)
"""Chance also adds to these, if they list too few."""
_NEVER_GUESSED = ("format", "board", "players", "route_points", "keep_at_least", "is_opening")


StartLike: TypeAlias = Game | View | HasView | Mapping[str, Any]


@dataclass(frozen=True)
class GameStart:
    """Every hand is known, so each game only shuffles the deck and the piles."""

    game: Game
    turn: int
    steps: int
    seat: None = None
    assumed: tuple[str, ...] = ()

    def states(self, seeds: Ints) -> NDArray[Any]:
        """STATE[seeds]: where the game of each seed begins."""
        return reshuffled(self.game._state, self.game.players, seeds)

    def dealt(self, seed: int) -> Game:
        """One of those states, with a record that leads to it."""
        game = self.game.copy()
        game._deal_again(Redeal(self.steps, None, seed))
        return game


@dataclass(frozen=True)
class ViewStart:
    """Each game deals all that one seat has not seen."""

    board: Board
    players: int
    seen: Ints | dict[str, Any]
    """The words of a VIEW; or a dict that leaves things out, which each game reads again."""
    turn: int
    seat: int
    assumed: tuple[str, ...] = ()
    steps: int = 0

    def states(self, seeds: Ints) -> NDArray[Any]:
        words = board_words(self.board, self.players)
        if not isinstance(self.seen, dict):
            return complete_views(words, self.seen, seeds)
        return joined([complete_views(words, self._view(seed), seed[None]) for seed in seeds])

    def dealt(self, seed: int) -> Game:
        game = Game._from_view(self.board, self.players, 0, self._view(seed))
        return game.redeal(self.seat, seed)

    def _view(self, seed: int) -> Ints:
        if isinstance(self.seen, dict):
            return observed_words(self.board, self.seen, seed)[1]
        return self.seen


Start: TypeAlias = GameStart | ViewStart


def read_starts(board: Board, players: int, given: object) -> tuple[Start, ...]:
    """From one start, or a list of them."""
    require_board(board)
    if not isinstance(given, list | tuple):
        return (_read_start(board, players, given, "start"),)
    if not given:
        raise FastTTRError("start is an empty list; give a position, or None for new deals")
    return tuple(_read_start(board, players, one, f"start[{i}]") for i, one in enumerate(given))


def joined(states: list[NDArray[Any]]) -> NDArray[Any]:
    """Arrays of STATE as one. NumPy would join them field by field, which is far slower."""
    return np.concatenate([some.view(np.uint8) for some in states]).view(STATE)


def _read_start(board: Board, players: int, given: object, name: str) -> Start:
    if not isinstance(given, Game | View | Mapping | HasView):
        raise FastTTRError(
            f"{name} must be a Game or a game.view(seat), the dict of either, or an Advisor, "
            f"not {quoted(given)}"
        )
    with errors_in(f"{name} does not fit {quoted(board.name)}"):
        start, position = _start_and_position(board, players, given)
    if position.phase == "over":
        raise FastTTRError(f"{name} is a finished game, so there is nothing to play")
    if (seats := position.players) != players:
        raise FastTTRError(f"{name} has {seats} players, so it needs {seats} bots, not {players}")
    return start


def _start_and_position(board: Board, players: int, given: StartLike) -> tuple[Start, Game | View]:
    if isinstance(given, Mapping):
        if "redeals" not in given:
            return _of_dict(board, players, dict(given))
        given = Game.from_dict(given)
    if isinstance(given, Game):
        if given.board is not board and given.board != board:
            raise FastTTRError(
                f"it is a game on another board, {quoted(given.board.name)}, or with other "
                "tickets or rules; use the game's own board"
            )
        return GameStart(given.copy(), given.turn, len(given.history)), given
    view = given if isinstance(given, View) else given.view()
    # A view that a game made has its record still, and needs no checks.
    if (words := own_words(view)) is not None and view.board._identity == board._identity:
        return ViewStart(board, view.players, words, view.turn, view.seat), view
    return _of_dict(board, players, view.to_dict())


def _of_dict(board: Board, players: int, told: dict[str, Any]) -> tuple[ViewStart, View]:
    if told.get("players") is None:
        told["players"] = players
    seats, words = observed_words(board, told, 0)
    view = read_view(board, seats, words)
    filled = view.to_dict()
    if told == filled:
        return ViewStart(board, seats, words, view.turn, view.seat), view
    assumed = _assumptions(told, filled)
    if View.from_dict(board, told).their_tickets:
        assumed += (NAMED_TICKETS,)
    return ViewStart(board, seats, copy.deepcopy(told), view.turn, view.seat, assumed), view


def _assumptions(told: Mapping[str, Any], filled: Mapping[str, Any]) -> tuple[str, ...]:
    """What became of each field that was left out, wholly or for a seat."""
    dealt, empty, guessed = [], [], []
    for key, value in filled.items():
        given = told.get(key)
        has_gap = given is None or (isinstance(given, list | tuple) and None in given)
        if key in _NEVER_GUESSED or value is None:
            continue
        is_empty = not (any(value) if isinstance(value, list) else value)
        if (
            key in _DEALT
            and not is_empty
            and (has_gap or (key in _PARTLY_DEALT and given != value))
        ):
            dealt.append(key)
        elif has_gap and is_empty:
            empty.append(key)
        elif has_gap:
            guessed.append(f"{key} is {value}")
    if empty:
        guessed.append(f"these are 0 or empty: {', '.join(empty)}")
    if dealt:
        guessed.append(f"each game deals by chance what is left out of: {', '.join(dealt)}")
    return tuple(guessed)
