"""`Game`: a game in play, with its ways to start, its scores and its record."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import read_json, write_atomically
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._game import entries
from fastttr._game.layout import STATE
from fastttr._game.observation import observed_words
from fastttr._game.play import Play
from fastttr._game.record import GameRecord, Redeal, read_record
from fastttr._game.setup import checked_seed
from fastttr._game.view import View, read_view
from fastttr._rules.scores import Standings
from fastttr._rules.scoring import SCORE
from fastttr._rules.standings import score_seats, seat_names
from fastttr._rules.stoppable import run_scoring
from fastttr._runtime.records import record_of

if TYPE_CHECKING:
    from fastttr._rendering.picture import Picture


class Game(Play):
    """A whole game, by the rules. It knows every secret: give a player only a `view`.

    Wherever a `seat` may be None, that is the current player.

    Args:
        players: how many there are. Seat 0 starts.
        seed: from 0 to 2**64 - 1. The same seed and actions give the same game.
    """

    __slots__ = ()

    def __init__(self, board: Board, players: int, seed: int = 0) -> None:
        self._begin(board, players, seed, None)

    @classmethod
    def from_observation(
        cls, board: Board, observation: View | Mapping[str, Any], seed: int = 0
    ) -> "Game":
        """Start from what one player has seen, and deal the rest by chance. See docs/games.md."""
        players, observed = observed_words(board, observation, seed)
        game = cls.__new__(cls)
        game._begin(board, players, seed, observed)
        return game

    @property
    def owners(self) -> NDArray[np.int8]:
        """FREE or a seat for each route: the position, as the queries take it."""
        return np.array(self._table["owners"][: len(self._board.routes)])

    @property
    def ticket_owners(self) -> NDArray[np.int8]:
        """FREE or a seat for each ticket."""
        return np.array(record_of(self._state, STATE).ticket_owners[: len(self._board.tickets)])

    @property
    def station_owners(self) -> NDArray[np.int8]:
        """FREE or a seat for each city."""
        return np.array(self._table["station_owners"][: len(self._board.cities)])

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: more than one if no tie-break separates them."""
        if not self.is_over:
            raise FastTTRError("the game is not over; standings() says who leads")
        return tuple(np.flatnonzero(self._score()["place"] == 1).tolist())

    def redeal(self, seat: int | None = None, seed: int = 0) -> "Game":
        """A new game that looks the same to a seat, with all that it cannot see dealt again."""
        redeal = Redeal(len(self._actions), self._checked_seat(seat), int(checked_seed(seed)))
        game = self.copy()
        game._deal_again(redeal)
        return game

    def scores(self) -> list[int]:
        """Each seat's score, with bonuses, if the game ended now."""
        return self._score()["total"].tolist()  # type: ignore[no-any-return]

    def standings(self) -> Standings:
        """The scores, itemised and ranked."""
        seats, tickets = range(self._players), self._board.tickets
        hands = [[tickets[i] for i in self._tickets_of(seat)] for seat in seats]
        names = seat_names(None, self._players)
        return score_seats(self._board, self.owners, hands, self.station_owners, names)

    def picture(self, seat: int | None = None) -> "Picture":
        """The board with its routes and stations, and the tickets of one seat alone."""
        from fastttr._rendering.picture import render

        return render(
            self._board,
            self.owners,
            stations=self.station_owners,
            tickets=self._tickets_of(self._checked_seat(seat)),
            names=seat_names(None, self._players),
        )

    # Storage

    def to_dict(self) -> dict[str, Any]:
        """The game's record, as plain JSON values. It gives away every secret."""
        return self._record().to_dict()

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], /) -> "Game":
        """Replay a record."""
        return cls._from_record(read_record(record))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to a JSON file: all of it or, on failure, none."""
        write_atomically(path, json.dumps(self.to_dict()) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Game":
        """Replay a saved game."""
        record = read_json(path)
        try:
            return cls.from_dict(record)
        except FastTTRError as error:
            raise FastTTRError(f"{os.fspath(path)}: {error}") from None

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_record, (self._record(),)

    def __repr__(self) -> str:
        now = "over" if self.is_over else f"seat {self.current_player} to act ({self.phase})"
        played = counted(self.turn, "turn")
        return f"<Game on {self._board.name!r}: {self._players} players, {played} played, {now}>"

    def __str__(self) -> str:
        """Only what everybody may see."""
        view = self.view()
        table = self.standings() if self.is_over else view._seats()
        return f"A game on {self._board.name}. {view._progress()}\n{table}"

    @classmethod
    def _replayed(cls, board: Board, players: int, seed: int, actions: Iterable[int]) -> "Game":
        game = cls(board, players, seed)
        game._play_on(tuple(actions))
        return game

    @classmethod
    def _from_record(cls, record: GameRecord) -> "Game":
        if record.observation is None:
            game = cls(record.board, record.players, record.seed)
        else:
            try:
                game = cls.from_observation(record.board, record.observation, record.seed)
            except FastTTRError as error:
                raise FastTTRError(f"observation: {error}") from None
            if game.players != record.players:
                raise FastTTRError(
                    f"players is {record.players}, but the observation has {game.players}"
                )
        game._replay(record.actions, record.redeals)
        return game

    def _record(self) -> GameRecord:
        board, players, observation = self._board, self._players, None
        if self._observed is not None:
            observation = read_view(board, players, self._observed).to_dict()
        return GameRecord(board, players, self._seed, observation, self.history, self._redeals)

    def _tickets_of(self, seat: int) -> list[int]:
        held = record_of(self._state, STATE)["secrets"][seat]["tickets"]
        return held[: self._table["ticket_counts"][seat]].tolist()  # type: ignore[no-any-return]

    def _score(self) -> NDArray[Any]:
        # Scoring writes to the state, and after Ctrl-C its thread may outlast this call.
        scores, state = np.zeros(self._players, SCORE), self._state.copy()
        run_scoring(lambda halt: entries.score(self._words, state, scores, halt))
        return scores
