"""Games for Gymnasium, one or many, in which a learner plays against bots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import gymnasium.vector
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import BotError, FastTTRError, quoted
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._bots.contract import Bot, pointable
from fastttr._bots.search.turn import search
from fastttr._game import entries
from fastttr._game.game import Game
from fastttr._game.layout import BOARD, VIEW
from fastttr._game.names import objection
from fastttr._game.setup import checked_seed
from fastttr._game.view import read_view
from fastttr._queries.rows import integers
from fastttr._queries.view import View
from fastttr._rules.scoring import SLOW_SECONDS, may_score_slowly
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.threads import run_rows, thread_count
from fastttr._runtime.watching import clock
from fastttr._simulation.match import load_bots, raised
from fastttr.rl import _driver
from fastttr.rl._driver import ALL_LEGAL, ANY_SEAT, WORKER, Reward, compiled_step, is_margin
from fastttr.rl._instructions import bot_pointers
from fastttr.rl._layout import Layout
from fastttr.rl._observation import legal_words

Observations: TypeAlias = dict[str, NDArray[Any]]
Step: TypeAlias = tuple[Observations, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]

_MAX_GAMES = 100_000
_MAX_BOT_BYTES = 4 * 10**9
_FIRST_GUESS_SECONDS = 0.01
"""For a step of one game. It is slow, so that unknown bots start where Ctrl-C can stop them."""
_GUESS_KEPT = 0.9
"""The guess falls slowly, because some steps pass without any bot having to think."""


class VectorEnv(gymnasium.vector.VectorEnv[Observations, Any, NDArray[Any]]):
    """A Gymnasium vector environment. A step plays the learner's action and the bots' replies.

    Parameters
    ----------
    board : Board
    num_envs : int
        How many games run side by side, up to 100,000.
    opponents : sequence of bots
        Compiled bots or their names, in the order that they play after the learner.
    seat : int, optional
        The learner's seat. None picks it by chance for each game.
    ticket_costs : bool
        Whether observations end with the cars still to lay for every ticket.
    reward : {"win", "margin"}
        At the end, 1 or -1 for "win"; for "margin", the lead over the best other score.
    threads : int, optional
        None uses every core on a big batch. Results do not depend on it.
    copy : bool
        If False, each step overwrites the observations and masks of the one before.

    Attributes
    ----------
    layout : Layout

    Raises
    ------
    FastTTRError
        For an opponent that is unknown or not compiled, or a setting that is out of range.

    Examples
    --------
    >>> envs = ttr.rl.VectorEnv(ttr.load_board("usa"), 8, ["random"])
    >>> seen, infos = envs.reset(seed=1)
    >>> seen, rewards, terminated, truncated, infos = envs.step(envs.sample_actions())
    >>> seen["observation"].shape, seen["action_mask"].shape, rewards.shape
    ((8, 585), (8, 1081), (8,))
    """

    def __init__(
        self,
        board: Board,
        num_envs: int,
        opponents: Sequence[BotLike] = ("random",),
        *,
        seat: int | None = None,
        ticket_costs: bool = False,
        reward: Reward = "win",
        threads: int | None = None,
        copy: bool = True,
    ) -> None:
        self.num_envs = games = whole_number(num_envs, "num_envs", 1, _MAX_GAMES)
        self.opponents = bots = _checked_opponents(opponents, games)
        self.layout = layout = Layout(board, len(bots) + 1, ticket_costs=ticket_costs)
        self.copy, self._threads = yes_or_no(copy, "copy"), thread_count(threads)
        self._worker = _new_worker(bots, seat, reward)
        self._find_bots()

        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_observation_space = layout._space()
        self.single_action_space = spaces.Discrete(layout.action_count)
        self.observation_space = batch_space(self.single_observation_space, games)
        self.action_space = batch_space(self.single_action_space, games)

        self._fresh_memory = np.concatenate([bot.memory for bot in bots])
        self._allocate()
        # Past steps cannot foretell these, and a step on the calling thread is deaf to Ctrl-C.
        searches = any(bot.choose is search for bot in bots)
        may_stall = may_score_slowly(board) or searches
        self._least_row_seconds = SLOW_SECONDS if may_stall else 0.0
        self._is_ready, self._row_seconds = False, _FIRST_GUESS_SECONDS

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal every game again. With no seed, one follows from the last, or else from chance.

        A list has a seed for each place, which then plays what a batch of one plays from that seed.
        """
        if options:
            raise FastTTRError(f"reset takes no options, not {quoted(options)}")
        seeds = self._take_seeds(seed)
        compiled_step()  # On this thread, where Ctrl-C can reach it.
        self._is_ready = False
        for row, own in enumerate(seeds):
            place = slice(row, row + 1) if len(seeds) > 1 else slice(None)
            _driver.seed_slots(self._slots[place], self._sampling[place], np.uint64(own))
        return self._advance(np.zeros(self.num_envs, np.int64))[0], {}

    def step(self, actions: ArrayLike) -> Step:
        """Play an action in each game. If any is illegal, raise and change nothing.

        A game that ended on the last step ignores its action, and is dealt again.

        Parameters
        ----------
        actions : array_like [num_envs]

        Returns
        -------
        observations : dict
            "observation", uint8[num_envs, size], and "action_mask", int8[num_envs, actions].
        rewards : float32[num_envs]
        terminated, truncated : bool[num_envs]
        infos : dict
            "won", bool[num_envs], and "scores", int64[num_envs, players], where a game ended.

        Raises
        ------
        FastTTRError
            For an illegal action, or a step before `reset`.
        BotError
            If an opponent fails. Call `reset` then.
        """
        self._require_ready()
        given = integers(actions, "actions")
        if given.shape != (self.num_envs,):
            raise FastTTRError(f"actions must have shape ({self.num_envs},), not {given.shape}")
        own = given.astype(np.int64)  # A copy, which nothing can change after the check.
        row = _driver.first_illegal(self._legal, self._ended, own, self.layout.action_count)
        if row != ALL_LEGAL:
            raise FastTTRError(f"actions[{row}] is {self._refusal(row, int(given[row]))}")
        return self._advance(own)

    def sample_actions(self) -> NDArray[np.int64]:
        """A legal action for each game, uniformly at random. They follow from the seed."""
        self._require_ready()
        actions = np.empty(self.num_envs, np.int64)
        _driver.sample_actions(self._legal, self._sampling, actions)
        return actions

    def view(self, index: int) -> View:
        """All that the learner may see of one game, as people read it."""
        self._require_ready()
        row = whole_number(index, "index", 0, self.num_envs - 1)
        return self._view(row, int(self._slots["run"]["seat"][row]))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_functions": None, "_pointers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._find_bots()

    def _take_seeds(self, seed: Any) -> list[int]:
        """One for the batch, or one for each place. Later resets follow from those given."""
        if seed is None:
            return [self._next_seed()]
        if not isinstance(seed, list | tuple | range) and not getattr(seed, "ndim", 0):
            seed = int(checked_seed(seed))
            super().reset(seed=seed)
            return [seed]
        if len(seed) != self.num_envs:
            raise FastTTRError(f"expected {self.num_envs} seeds, one a game, not {len(seed)}")
        seeds = [self._next_seed() if own is None else int(checked_seed(own)) for own in seed]
        self.np_random = np.random.default_rng(seeds)
        return seeds

    def _next_seed(self) -> int:
        return int(self.np_random.integers(2**64, dtype=np.uint64))

    def _allocate(self) -> None:
        games, layout = self.num_envs, self.layout
        self._shown = layout._words.copy()  # A bot that writes to it cannot change the rules.
        self._slots = _driver.new_slots(games)
        self._memories = np.zeros((games, len(self._fresh_memory)), np.int64)
        self._legal = np.zeros((games, legal_words(layout.action_count)), np.uint64)
        self._sampling = np.zeros(games, np.uint64)
        self._ended = np.zeros(games, np.bool_)
        self._seen = self._new_buffers()

    def _find_bots(self) -> None:
        self._functions = [pointable(bot) for bot in self.opponents]  # Kept alive for the pointers.
        self._pointers = bot_pointers(self._functions)

    def _view(self, row: int, seat: int) -> View:
        state, words = self._slots["state"][row : row + 1].copy().view(np.int64), new_words(VIEW)
        entries.fill_view(state, seat, words)
        return read_view(self.layout.board, self.layout.players, words)

    def _require_ready(self) -> None:
        if not self._is_ready:
            raise FastTTRError("call reset() first, and again after a step that broke off")

    def _new_buffers(self) -> tuple[Ints, Ints]:
        return (
            np.empty((self.num_envs, self.layout.observation_size), np.uint8),
            np.empty((self.num_envs, self.layout.action_count), np.int8),
        )

    def _advance(self, actions: Ints) -> Step:
        games, layout = self.num_envs, self.layout
        rows, masks = self._new_buffers() if self.copy else self._seen
        rewards, scores = np.zeros(games, np.float32), np.zeros((games, layout.players), np.int64)
        ended, truncated, won = np.zeros((3, games), np.bool_)
        state = self._slots, self._memories, self._legal
        self._is_ready = False
        try:
            self._run((*state, actions, rows, masks, rewards, ended, scores, won))
        except KeyboardInterrupt:
            # Threads may still be finishing a move, so leave them the old arrays.
            self._allocate()
            raise
        if layout.ticket_costs:
            owners = self._slots["state"]["table"]["owners"][:, : len(layout.board.routes)]
            layout._add_costs(rows, owners, self._slots["run"]["seat"], self._threads)
        self._ended, self._is_ready = ended.copy(), True
        infos = {"scores": scores, "_scores": ended.copy(), "won": won, "_won": ended.copy()}
        return {"observation": rows, "action_mask": masks}, rewards, ended, truncated, infos

    def _run(self, arrays: tuple[NDArray[Any], ...]) -> None:
        layout, seconds = self.layout, []
        tables = layout._words, self._shown, layout._starts, layout._prices

        def work(start: int, stop: int, halt: Ints) -> None:
            began, worker = clock(), self._worker.copy()
            parts = [array[start:stop] for array in arrays]
            try:
                finished = compiled_step()(
                    *tables, self._pointers, self._fresh_memory, worker, halt, *parts
                )
            except Exception as error:
                raise self._failure(start, worker, raised(error)) from error
            if not finished and not halt[0]:
                fault = f"chose the illegal action {record_of(worker, WORKER).action}"
                raise self._failure(start, worker, fault)
            seconds.append(clock() - began)

        row_seconds = max(self._row_seconds, self._least_row_seconds)
        run_rows(work, self.num_envs, row_seconds, self._threads)
        self._row_seconds = max(sum(seconds) / self.num_envs, self._row_seconds * _GUESS_KEPT)

    def _refusal(self, row: int, action: int) -> str:
        layout = self.layout
        if not 0 <= action < layout.action_count:
            return f"{action}, but actions are 0 to {layout.action_count - 1}"
        reason = objection(layout.board, record_of(layout._words, BOARD), self.view(row), action)
        return f"{action} ({layout.action_names[action]}), which is illegal: {reason}"

    def _failure(self, start: int, words: Ints, fault: str) -> BotError:
        layout, worker = self.layout, record_of(words, WORKER)
        row = start + int(worker.row)
        seat = int(self._slots["state"]["table"]["player"][row])
        name = self.opponents[(seat - self._slots["run"]["seat"][row]) % layout.players - 1].name
        error = BotError(f"in game {row}, the bot {quoted(name)} in seat {seat} {fault}")
        error.add_note("Game.from_dict(error.record) is a game that looks the same to the bot.")
        game = Game.from_observation(layout.board, self._view(row, seat))
        error.bot, error.game, error.record = name, row, game.to_dict()
        return error


def _checked_opponents(opponents: Sequence[BotLike], games: int) -> tuple[Bot, ...]:
    bots = load_bots(opponents)
    for bot in bots:
        if not bot.is_compiled:
            raise FastTTRError(
                f"the opponent {quoted(bot.name)} is plain Python: compile it with numba.njit"
            )
    needed = games * sum(bot.memory.nbytes for bot in bots)
    if needed > _MAX_BOT_BYTES:
        raise FastTTRError(
            f"the opponents of {games:,} games need {needed / 1e9:.1f} GB of memory, and the "
            f"limit is {_MAX_BOT_BYTES / 1e9:g} GB: lower num_envs"
        )
    return bots


def _new_worker(bots: tuple[Bot, ...], seat: int | None, reward: Reward) -> Ints:
    words = new_words(WORKER)
    worker = record_of(words, WORKER)
    worker.seat = ANY_SEAT if seat is None else whole_number(seat, "seat", 0, len(bots))
    worker.by_margin = is_margin(reward)
    worker.memory_starts[1 : len(bots) + 1] = np.cumsum([len(bot.memory) for bot in bots])
    return words


class SingleEnv(gymnasium.Env[Observations, Any]):
    """A Gymnasium environment. A step plays the learner's action and the bots' replies.

    It plays the same games as a `VectorEnv` of one game, but it deals only on `reset`.

    Parameters
    ----------
    board, opponents, seat, ticket_costs, reward
        As for `VectorEnv`, and so are the errors.
    strict : bool
        Whether an illegal action raises. If not, it changes nothing, and `info["illegal"]` says
        why. Pass False for tools that ignore masks, such as Gymnasium's `check_env`.

    Attributes
    ----------
    layout : Layout

    Examples
    --------
    >>> env = ttr.rl.SingleEnv(ttr.load_board("usa"), ["random"])
    >>> seen, info = env.reset(seed=1)
    >>> action = np.flatnonzero(env.action_masks())[0]
    >>> seen, reward, terminated, truncated, info = env.step(action)
    >>> seen["observation"].shape, reward, terminated
    ((585,), 0.0, False)
    """

    def __init__(
        self,
        board: Board,
        opponents: Sequence[BotLike] = ("random",),
        *,
        seat: int | None = None,
        ticket_costs: bool = False,
        reward: Reward = "win",
        strict: bool = True,
    ) -> None:
        self._batch = batch = VectorEnv(
            board, 1, opponents, seat=seat, ticket_costs=ticket_costs, reward=reward, copy=False
        )
        self.layout, self._strict = batch.layout, yes_or_no(strict, "strict")
        self.observation_space = batch.single_observation_space
        self.action_space = batch.single_action_space
        self._seen: Observations = {}
        self._is_over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal a game. With no seed, one follows from the last, or else from chance."""
        if seed is not None:
            seed = int(checked_seed(seed))
        self._seen, _ = self._batch.reset(seed=seed, options=options)
        self._is_over = False
        super().reset(seed=seed)
        return self._observation(), {}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Play an action. At the end of the game, the info has `won` and `scores`."""
        mask = self.action_masks()
        if self._is_over:
            raise FastTTRError("the game is over: call reset()")
        action = whole_number(action, "action", 0, len(mask) - 1)
        if not mask[action]:
            reason = f"action is {self._batch._refusal(0, action)}"
            if self._strict:
                raise FastTTRError(f"{reason}; keep to action_masks(), or pass strict=False")
            return self._observation(), 0.0, False, False, {"illegal": reason}
        self._seen, rewards, ended, _, infos = self._batch.step([action])
        self._is_over = bool(ended[0])
        info = {"scores": infos["scores"][0], "won": bool(infos["won"][0])} if ended[0] else {}
        return self._observation(), float(rewards[0]), self._is_over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """bool[actions]: which actions are legal now. sb3-contrib's MaskablePPO calls this."""
        self._batch._require_ready()
        return self._seen["action_mask"][0].astype(np.bool_)  # type: ignore[no-any-return]

    def view(self) -> View:
        """All that the learner may see, as people read it."""
        return self._batch.view(0)

    def _observation(self) -> Observations:
        return {name: rows[0].copy() for name, rows in self._seen.items()}
