"""The compiled engine, one step at a time from Python."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._game import entries
from fastttr._game.layout import BOARD, PHASE_NAMES, STATE, VIEW, BoardRecord
from fastttr._game.names import action_names
from fastttr._game.narration import objection, sentence
from fastttr._game.record import Redeal
from fastttr._game.setup import board_words, checked_players, checked_seed
from fastttr._game.view import View, read_view
from fastttr._runtime.compiler import direct
from fastttr._runtime.records import AnyRecord, new_words, record_of

_step = direct(entries.step)
_PLAYER = STATE.fields["table"][1] + STATE["table"].fields["player"][1]  # type: ignore[index]
"""Where the current player lies in a state, in bytes."""


class Play:
    """The part of `Game` that changes the state, and keeps the history in step with it."""

    __slots__ = (
        *("_board", "_players", "_seed", "_words", "_layout", "_action_count"),
        *("_state", "_legal", "_legal_count", "_actions", "_observed", "_redeals"),
    )

    @property
    def board(self) -> Board:
        return self._board

    @property
    def players(self) -> int:
        return self._players

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def is_over(self) -> bool:
        return not self._legal_count

    @property
    def current_player(self) -> int:
        return int(self._state.view(np.int32)[_PLAYER // np.int32().itemsize])

    @property
    def phase(self) -> str:
        """One of "opening", "turn", "second card", "tickets", "tunnel" and "over"."""
        return PHASE_NAMES[int(self._table["phase"])]

    @property
    def turn(self) -> int:
        """The turns finished, by all seats together."""
        return int(self._table["turn"])

    @property
    def action_count(self) -> int:
        """How many actions this board has, legal or not. They are numbered from 0."""
        return self._action_count

    @property
    def history(self) -> tuple[int, ...]:
        """The actions played."""
        return tuple(self._actions)

    def legal_actions(self) -> list[int]:
        """What the current player may do, in ascending order. Empty when the game is over."""
        return self._legal[: self._legal_count].tolist()  # type: ignore[no-any-return]

    def legal_mask(self) -> NDArray[np.bool_]:
        """Whether each action is legal."""
        mask = np.zeros(self._action_count, np.bool_)
        mask[self._legal[: self._legal_count]] = True
        return mask

    def step(self, action: int | str) -> None:
        """Play an action, given by number or by name. An illegal one changes nothing."""
        if type(action) is not int or not 0 <= action < self._action_count:
            action = self._checked_action(action)
        try:
            count = _step(self._words, self._state, action, self._legal)
            if count < 0:
                raise self._refusal(action)
            self._legal_count = count
            self._actions.append(action)
        except KeyboardInterrupt:
            # The state may be one action ahead of the history.
            self._replay(self.history, self._redeals)
            raise

    def action_name(self, action: int) -> str:
        """An action's name, which is the same in every position."""
        return action_names(self._board, self._layout).names[self._checked_action(action)]

    def action_id(self, name: str) -> int:
        """The action of this name, whatever its case and spacing."""
        return action_names(self._board, self._layout).id_of(name)

    def describe(self, action: int | str) -> str:
        """A sentence on what a legal action would do now. It tells only what the player knows."""
        action = self._checked_action(action)
        if action not in self.legal_actions():
            raise self._refusal(action)
        return sentence(self._board, self._layout, self.view(), action)

    def copy(self) -> Self:
        """The same game, with the same cards to come, to play on by itself."""
        twin = object.__new__(type(self))
        for name in Play.__slots__:
            setattr(twin, name, getattr(self, name))
        twin._state, twin._legal = self._state.copy(), self._legal.copy()
        twin._actions = self._actions.copy()
        return twin

    def view(self, seat: int | None = None) -> View:
        """All that a seat may see."""
        return read_view(self._board, self._players, self._view_words(self._checked_seat(seat)))

    def _begin(self, board: Board, players: int, seed: int, observed: Ints | None) -> None:
        self._board, self._players = board, checked_players(board, players)
        self._seed, self._observed = int(checked_seed(seed)), observed
        self._words = board_words(board, players)
        self._layout: BoardRecord = record_of(self._words, BOARD)
        self._action_count = int(self._layout["action_count"])
        self._state = new_words(STATE)
        self._legal = np.empty(self._action_count + 1, np.int32)
        self._deal()
        # An action that is refused: any compiling happens here, and never in the midst of a step.
        _step(self._words, self._state, entries.ILLEGAL, self._legal)

    def _deal(self) -> None:
        if self._observed is None:
            entries.start(self._words, self._state, np.uint64(self._seed))
        else:
            entries.sample(self._words, self._observed, self._state, np.uint64(self._seed))
        self._legal_count = entries.legal_now(self._words, self._state, self._legal)
        self._actions: list[int] = []
        self._redeals: tuple[Redeal, ...] = ()

    def _deal_again(self, redeal: Redeal) -> None:
        view = self._view_words(redeal.seat)
        entries.sample(self._words, view, self._state, np.uint64(redeal.seed))
        self._legal_count = entries.legal_now(self._words, self._state, self._legal)
        self._redeals += (redeal,)

    def _replay(self, actions: tuple[Any, ...], redeals: tuple[Redeal, ...]) -> None:
        self._deal()
        for redeal in redeals:
            self._play_on(actions[len(self._actions) : redeal.after])
            self._deal_again(redeal)
        self._play_on(actions[len(self._actions) :])

    def _play_on(self, actions: tuple[Any, ...]) -> None:
        try:
            for action in actions:
                self.step(action)
        except FastTTRError as error:
            raise FastTTRError(f"actions[{len(self._actions)}]: {error}") from None

    @property
    def _table(self) -> AnyRecord:
        return record_of(self._state, STATE)["table"]

    def _view_words(self, seat: int) -> Ints:
        words = new_words(VIEW)
        entries.fill_view(self._state, seat, words)
        return words

    def _checked_seat(self, seat: int | None) -> int:
        if seat is None:
            return self.current_player
        return whole_number(seat, "seat", 0, self._players - 1)

    def _checked_action(self, action: object) -> int:
        if isinstance(action, str):
            return self.action_id(action)
        return whole_number(action, "an action that is not a name", 0, self._action_count - 1)

    def _refusal(self, action: int) -> FastTTRError:
        reason = objection(self._board, self._layout, self.view(), action)
        return FastTTRError(f"action {action} ({self.action_name(action)}) is illegal: {reason}")
