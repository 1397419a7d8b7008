"""One game for Gymnasium, in which one learner plays against bots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._game.setup import checked_seed
from fastttr._game.view import View
from fastttr.rl._rewards import Reward
from fastttr.rl._vector import Observations, VectorEnv


class SingleEnv(gymnasium.Env[Observations, Any]):
    """A Gymnasium environment. A step plays the learner's action and the bots' replies.

    It plays the same games as a `VectorEnv` of one game, but it deals only on `reset`.

    Parameters
    ----------
    board, opponents, seat, ticket_costs, reward
        As for `VectorEnv`.
    strict : bool
        Whether an illegal action raises. If not, it changes nothing, and `info["illegal"]` says
        why. Pass False for tools that ignore masks, such as Gymnasium's `check_env`.

    Attributes
    ----------
    layout : Layout

    Raises
    ------
    FastTTRError
        For an opponent that is unknown or not compiled, or a setting that is out of range.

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
