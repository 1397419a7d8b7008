"""The position that games play on from. Each game's seed gives it another future."""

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
from fastttr._game.view import View
from fastttr._runtime.records import new_words
from fastttr._simulation.reshuffling import reshuffled


class _ReshuffledGame(Game):
    """A game in which a re-deal with no seat shuffles only the deck and the piles."""

    __slots__ = ()

    def _deal_again(self, redeal: Redeal) -> None:
        if redeal.seat is not None:
            return super()._deal_again(redeal)
        seeds = np.array([redeal.seed], np.uint64)
        self._state[:] = reshuffled(self._state, self._players, seeds).view(np.int64)
        self._redeals += (redeal,)


@dataclass(frozen=True)
class Start:
    position: Game
    seat: int | None
    """The seat whose view is all that is known. None if every hand is known."""

    @classmethod
    def of(cls, board: Board, players: int, given: object) -> "Start":
        require_board(board)
        if isinstance(given, Game):
            if given.board != board:
                raise FastTTRError(
                    f"start is a game on another board, {quoted(given.board.name)}, or with other "
                    "tickets or rules; use the game's own board"
                )
            start = cls(_ReshuffledGame._from_record(given._record()), None)
        elif isinstance(given, View):
            try:
                start = cls(Game.from_observation(board, given), given.seat)
            except FastTTRError as error:
                raise FastTTRError(f"start does not fit {quoted(board.name)}: {error}") from None
        else:
            raise FastTTRError(f"start must be a Game or a game.view(seat), not {quoted(given)}")
        if start.position.is_over:
            raise FastTTRError("start is a finished game, so there is nothing to play")
        if start.position.players != players:
            seats = start.position.players
            raise FastTTRError(f"start has {seats} players, so it needs {seats} bots, not {players}")
        return start

    def states(self, seeds: Ints) -> NDArray[Any]:
        """STATE[seeds]: where the game of each seed begins."""
        position = self.position
        if self.seat is None:
            return reshuffled(position._state, position.players, seeds)
        view, rows = position._view_words(self.seat), np.tile(new_words(STATE), (len(seeds), 1))
        for row, seed in zip(rows, seeds, strict=True):
            entries.sample(position._words, view, row, seed)
        return rows.ravel().view(STATE)

    def game(self, seed: int) -> Game:
        """One of those states, with a record that leads to it."""
        game = self.position.copy()
        game._deal_again(Redeal(len(game.history), self.seat, seed))  # type: ignore[arg-type]
        return game
