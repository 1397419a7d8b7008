"""The position that games play on from. Each game's seed gives it another future."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._game import entries
from fastttr._game.game import Game
from fastttr._game.layout import STATE
from fastttr._game.record import Redeal
from fastttr._game.reshuffling import reshuffled
from fastttr._game.view import View
from fastttr._runtime.records import new_words


@dataclass(frozen=True)
class Start:
    position: Game
    seat: int | None
    """The seat whose view is all that is known. None if every hand is known."""
    observation: Mapping[str, Any] | None = None
    """A dict may leave out parts of that view, so each game reads it again."""

    @classmethod
    def of(cls, board: Board, players: int, given: object) -> "Start":
        require_board(board)
        if isinstance(given, Game):
            start = cls._of_game(board, given)
        elif isinstance(given, Mapping) and "redeals" in given:
            start = cls._of_game(board, Game.from_dict(given))
        elif isinstance(given, Mapping) and given.get("players") is None:
            start = cls._of_observation(board, {**given, "players": players})
        elif isinstance(given, View | Mapping):
            start = cls._of_observation(board, given)
        else:
            raise FastTTRError(f"start must be a Game or a game.view(seat), not {quoted(given)}")
        if start.position.is_over:
            raise FastTTRError("start is a finished game, so there is nothing to play")
        seats = start.position.players
        if seats != players:
            raise FastTTRError(
                f"start has {seats} players, so it needs {seats} bots, not {players}"
            )
        return start

    @classmethod
    def _of_game(cls, board: Board, game: Game) -> "Start":
        if game.board != board:
            raise FastTTRError(
                f"start is a game on another board, {quoted(game.board.name)}, or with other "
                "tickets or rules; use the game's own board"
            )
        return cls(game.copy(), None)

    @classmethod
    def _of_observation(cls, board: Board, given: View | Mapping[str, Any]) -> "Start":
        try:
            position = Game.from_observation(board, given)
        except FastTTRError as error:
            raise FastTTRError(f"start does not fit {quoted(board.name)}: {error}") from None
        if isinstance(given, View):
            return cls(position, given.seat)
        return cls(position, int(given.get("seat") or 0), copy.deepcopy(dict(given)))

    def states(self, seeds: Ints) -> NDArray[Any]:
        """STATE[seeds]: where the game of each seed begins."""
        position = self.position
        if self.seat is None:
            return reshuffled(position._state, position.players, seeds)
        if self.observation is not None:
            return np.concatenate([self.game(seed)._state for seed in seeds.tolist()]).view(STATE)
        view, rows = position._view_words(self.seat), np.tile(new_words(STATE), (len(seeds), 1))
        for row, seed in zip(rows, seeds, strict=True):
            entries.sample(position._words, view, row, seed)
        return rows.ravel().view(STATE)

    def game(self, seed: int) -> Game:
        """One of those states, with a record that leads to it."""
        if self.observation is not None:
            return Game.from_observation(self.position.board, self.observation, seed)
        game = self.position.copy()
        game._deal_again(Redeal(len(game.history), self.seat, seed))
        return game
