"""Bots in their seats, on a board, with a seed and a start: all that it takes to play a game."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import BotError, FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.constants import MAX_SEATS, NO_TICKET
from fastttr._board.holdings import HOLDINGS_SIZE
from fastttr._bots.catalog import BotLike, load_bot
from fastttr._bots.contract import Bot, pointable
from fastttr._game import entries
from fastttr._game.actions import KEEP
from fastttr._game.game import Game
from fastttr._game.layout import BOARD, OPENING, OVER, STATE, VIEW
from fastttr._game.setup import board_words, checked_seed
from fastttr._game.turns import MAX_STEPS, SHUFFLES
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import branch
from fastttr._runtime.halting import NEVER_HALT
from fastttr._runtime.records import new_words, record_of
from fastttr._simulation.chunks import MAX_GAMES
from fastttr._simulation.driver import (
    CURRENT_GAME,
    LENGTH,
    OPENING_CHOICE,
    compile_bots,
    compiled_driver,
)
from fastttr._simulation.start import Start, joined
from fastttr._simulation.turn_starts import TURN_START, pick_turn_starts

WIN = math.lcm(*range(1, MAX_SEATS + 1))
"""A win has this many parts, so that any tie shares it in whole numbers."""
DEAL_PHASES = ("opening mix", "opening")
"""The values of `Game.phase` before the first turn."""
_MAX_LISTED_BOTS = 100


class Played(NamedTuple):
    """A run of games, with a row for each."""

    scores: NDArray[Any]
    lengths: NDArray[Any]
    finals: NDArray[Any]
    """The last STATE of each game, if they were asked for."""
    turn_starts: NDArray[Any]
    """TURN_START[games, most]: some of each game's, if they were asked for."""
    turn_holdings: Ints
    openings: NDArray[Any]
    """OPENING_CHOICE[games, seats], if they were asked for."""


def parts_of_win(places: Ints) -> Ints:
    """Each seat's part of a WIN. Both arrays are [games, seats]."""
    first = places == places.min(axis=1, keepdims=True)
    parts: Ints = first * (WIN // first.sum(axis=1, keepdims=True))
    return parts


def raised(error: BaseException) -> str:
    """A bot's fault, in words."""
    return f"raised {type(error).__name__}: {error}".removesuffix(": ")


def load_bots(bots: Iterable[BotLike]) -> tuple[Bot, ...]:
    if not isinstance(bots, list | tuple) or len(bots) > _MAX_LISTED_BOTS:
        raise FastTTRError(f"bots must be a list such as ['greedy', 'random'], not {quoted(bots)}")
    return tuple(map(load_bot, bots))


@dataclass(frozen=True)
class Match:
    board: Board
    bots: tuple[Bot, ...]
    seed: int
    starts: tuple[Start, ...] = ()
    """With none, each game is dealt afresh."""
    period: int = MAX_GAMES
    """The games of each start. They are numbered on from the last start's, but have its seeds."""

    def __post_init__(self) -> None:
        board_words(self.board, len(self.bots))
        object.__setattr__(self, "seed", int(checked_seed(self.seed)))

    def play(
        self,
        start: int,
        stop: int,
        halt: Ints = NEVER_HALT,
        finals: bool = False,
        turn_starts: int = 0,
        openings: bool = False,
        log: Ints | None = None,
    ) -> Played:
        """`turn_starts` is the most that are wanted of each game. They need a fresh deal, and
        the games are then not scored. A `log` is left holding the last game's actions.
        """
        # Here, a failure to compile is not taken for a fault in a game.
        run = self._run_compiled if compile_bots(self.bots) else self._run_in_python
        count, words = stop - start, new_words(CURRENT_GAME)
        played = Played(
            np.zeros((0 if turn_starts else count, len(self.bots)), SCORE),
            np.zeros(count, LENGTH),
            np.zeros(count if finals else 0, STATE),
            np.zeros((count, turn_starts), TURN_START),
            np.zeros((count, turn_starts, HOLDINGS_SIZE if self.board._map_rules else 0), np.int16),
            np.zeros((count, len(self.bots) if openings else 0), OPENING_CHOICE),
        )
        played.openings["offer"] = NO_TICKET
        current = record_of(words, CURRENT_GAME)
        log = np.empty(MAX_STEPS, np.int32) if log is None else log
        current.number, current.period = start, self.period
        firsts = self._first_states(start, stop)
        try:
            fault = run(words, log, firsts, played, halt)
        except (Exception, SystemExit) as error:
            raise self._failure(current.number, log[: current.steps], raised(error)) from error
        if fault is not None and not halt[0]:
            raise self._failure(current.number, log[: current.steps], fault)
        return played

    def replay(self, number: int, halt: Ints = NEVER_HALT) -> Game:
        log = np.empty(MAX_STEPS, np.int32)
        (steps,) = self.play(number, number + 1, halt, log=log).lengths["steps"]
        return self._game(number, log[:steps])

    def opening(self, number: int) -> Game:
        """That game before any bot has acted."""
        seed = int(self._seed_of(number))
        if self.starts:
            return self.starts[number // self.period].dealt(seed)
        return Game(self.board, len(self.bots), seed)

    def _first_states(self, start: int, stop: int) -> NDArray[Any]:
        if not self.starts:
            return np.zeros(0, STATE)
        seeds = np.array(list(map(self._seed_of, range(start, stop))), np.uint64)
        return joined(
            [
                self.starts[first // self.period].states(
                    seeds[max(first - start, 0) : first + self.period - start]
                )
                for first in range(start - start % self.period, stop, self.period)
            ]
        )

    def _run_compiled(
        self, current: Ints, log: Ints, firsts: NDArray[Any], played: Played, halt: Ints
    ) -> str | None:
        """Returns what went wrong, if anything did."""
        functions = [pointable(bot) for bot in self.bots]
        finished = compiled_driver()(
            board_words(self.board, len(self.bots)),
            tuple((functions * MAX_SEATS)[:MAX_SEATS]),
            np.concatenate([bot.memory for bot in self.bots]),
            np.cumsum([0, *(len(bot.memory) for bot in self.bots)], dtype=np.int64),
            np.uint64(self.seed),
            current,
            log,
            firsts,
            *played,
            halt,
        )
        return None if finished else self._illegal(record_of(current, CURRENT_GAME).action)

    def _run_in_python(
        self, words: Ints, log: Ints, firsts: NDArray[Any], played: Played, halt: Ints
    ) -> str | None:
        current, seats = record_of(words, CURRENT_GAME), range(len(self.bots))
        board, state = board_words(self.board, len(seats)), new_words(STATE)
        shown = record_of(board.copy(), BOARD)
        table, action_count = record_of(state, STATE).table, shown.action_count
        legal = np.empty(action_count + 1, np.int32)
        for row in range(len(played.lengths)):
            seed = self._seed_of(current.number)
            streams = [np.array([branch(seed, SHUFFLES + 1 + seat)], np.uint64) for seat in seats]
            memories = [bot.memory for bot in self.bots]
            if len(firsts):
                state[:] = firsts[row : row + 1].view(np.int64)
            else:
                entries.start(board, state, seed)
            current.steps = steps = 0
            while table["phase"] != OVER:
                seat = table["player"]
                seen = new_words(VIEW)  # A bot may keep its views, so each is new.
                entries.fill_view(state, int(seat), seen)
                view = record_of(seen, VIEW)
                action = self.bots[seat]._ask(shown, view, memories[seat], streams[seat])
                known = _is_integer(action) and 0 <= action < action_count and not halt[0]
                if known and played.openings.size and table["phase"] == OPENING:
                    offer = record_of(state, STATE)["secrets"][seat]["offer"]
                    played.openings[row, seat] = offer, int(action) - KEEP
                if not known or entries.step(board, state, int(action), legal) == entries.ILLEGAL:
                    return self._illegal(action)
                log[steps] = action
                current["steps"] = steps = steps + 1
            if len(played.scores):
                entries.score(board, state, played.scores[row], halt)
            played.lengths[row] = table["turn"], steps
            played.finals[row : row + 1] = record_of(state, STATE)
            if played.turn_starts.size:
                pick_turn_starts(
                    board, state, seed, log, played.turn_starts[row], played.turn_holdings[row]
                )
            current.number += 1
        return None

    def _illegal(self, action: Any) -> str:
        game = Game(self.board, len(self.bots))
        if _is_integer(action) and 0 <= action < game.action_count:
            return f"chose the illegal action {action} ({game.action_name(int(action))})"
        return f"returned {quoted(action)}, which is not an action"

    def _failure(self, number: int, actions: Ints, fault: str) -> BotError:
        game = self._game(number, actions)
        name = self.bots[game.current_player].name
        where = f"in game {number}"
        if len(self.starts) > 1:
            where += f", from start[{number // self.period}]"
        error = BotError(f"{where}, the bot {quoted(name)} in seat {game.current_player} {fault}")
        error.add_note("Game.from_dict(error.record) replays the game up to there.")
        error.bot, error.game, error.record = name, int(number), game.to_dict()
        return error

    def _game(self, number: int, actions: Ints) -> Game:
        game = self.opening(number)
        game._play_on(tuple(actions.tolist()))
        return game

    def _seed_of(self, number: int) -> np.uint64:
        return np.uint64(branch(np.uint64(self.seed), int(number) % self.period))


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)
