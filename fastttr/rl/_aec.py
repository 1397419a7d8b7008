"""One game for PettingZoo, in which every seat is an agent."""

from __future__ import annotations

import secrets
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._game.game import Game
from fastttr._game.setup import checked_seed
from fastttr._runtime.chance import branch
from fastttr.rl._driver import Reward, final_reward, is_margin
from fastttr.rl._layout import Layout
from fastttr.rl._observation import legal_words, observe

_RENDER_MODES = ("ansi", "human", "svg")


class Env(AECEnv):  # type: ignore[misc]
    """A PettingZoo AEC environment, with the agents "player_0" onwards.

    Parameters
    ----------
    board : Board
    players : int
    ticket_costs : bool
        Whether observations end with the cars still to lay for every ticket.
    reward : {"win", "margin"}
        At the end, 1 or -1 for "win"; for "margin", the lead over the best other score.
    render_mode : {"ansi", "human", "svg"}, optional
        `render` gives text for "ansi", and a picture for "svg". "human" prints after each step.

    Attributes
    ----------
    layout : Layout

    Raises
    ------
    FastTTRError
        For a number of players that the board does not allow, or an unknown setting.

    Examples
    --------
    >>> env = ttr.rl.env(ttr.load_board("usa"), players=2)
    >>> env.reset(seed=1)
    >>> seen, reward, terminated, truncated, info = env.last()
    >>> env.agents, seen["observation"].shape, seen["action_mask"].shape
    (['player_0', 'player_1'], (585,), (1081,))
    >>> env.step("keep 0 1")
    >>> env.agent_selection
    'player_1'
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": f"fastttr_v{Layout.OBSERVATION_VERSION}",
        "render_modes": list(_RENDER_MODES),
        "is_parallelizable": False,
    }

    def __init__(
        self,
        board: Board,
        players: int = 4,
        *,
        ticket_costs: bool = False,
        reward: Reward = "win",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        if render_mode is not None and render_mode not in _RENDER_MODES:
            raise FastTTRError(
                f"render_mode must be 'ansi', 'human', 'svg' or None, not {quoted(render_mode)}"
            )
        self.layout = layout = Layout(board, players, ticket_costs=ticket_costs)
        self.render_mode, self._by_margin = render_mode, is_margin(reward)
        self.possible_agents = agents = [f"player_{seat}" for seat in range(layout.players)]
        self.observation_spaces = {agent: layout._space() for agent in agents}
        self.action_spaces: dict[str, Any] = {
            agent: spaces.Discrete(layout.action_count) for agent in agents
        }
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The game in play, with all its secrets. To try moves on it, `copy` it first."""
        if self._game is None:
            raise FastTTRError("there is no game yet: call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        """A dict of "observation", uint8[size], and "action_mask", int8[actions]."""
        return self.observation_spaces[self.possible_agents[self._seat(agent)]]

    def action_space(self, agent: str) -> Any:
        """A `Discrete` space, with the action numbers of `Game`."""
        return self.action_spaces[self.possible_agents[self._seat(agent)]]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal `Game(board, players, seed)`. With no seed, one follows from the last game's."""
        if seed is None and self._game is None:
            seed = secrets.randbits(64)
        elif seed is None:
            # No stream of the last game takes a negative branch.
            seed = int(branch(checked_seed(self.game.seed), -1))
        self._game = Game(self.layout.board, self.layout.players, seed)
        self.agents = agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self.agent_selection = agents[self._game.current_player]
        self._skip_agent_selection = None

    def observe(self, agent: str) -> dict[str, Any]:
        """New arrays. The mask is all 0 unless this agent is to act."""
        layout, seat = self.layout, self._seat(agent)
        row = np.empty(layout.observation_size, np.uint8)
        mask = np.empty(layout.action_count, np.int8)
        legal = np.empty(legal_words(layout.action_count), np.uint64)
        view = self.game._view_words(seat)
        observe(layout._words, layout._starts, layout._prices, view, legal, row, mask)
        if layout.ticket_costs:
            layout._add_costs(row, self.game.owners, seat, 1)
        return {"observation": row, "action_mask": mask}

    def step(self, action: Any) -> None:
        """Play the selected agent's action. An illegal one raises, and changes nothing."""
        game = self.game
        if game.is_over:
            if action is not None or not self.agents:
                raise FastTTRError("the game is over: each agent steps None once; then reset()")
            self._was_dead_step(None)
            return
        game.step(action)
        self.agent_selection = self.possible_agents[game.current_player]
        if game.is_over:
            self._finish()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The selected agent's view: as text ("ansi"), printed ("human") or as a picture."""
        if self.render_mode == "svg":
            return self.game.picture(self._seat(self.agent_selection)).svg
        text = str(self.game if self.game.is_over else self.game.view())
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _finish(self) -> None:
        scores = self.game._score()
        for seat, agent in enumerate(self.agents):
            self.rewards[agent] = final_reward(scores, seat, self._by_margin)
            self.terminations[agent] = True
            won = bool(scores["place"][seat] == 1)
            self.infos[agent] = {"scores": np.roll(scores["total"], -seat), "won": won}
        self._accumulate_rewards()

    def _seat(self, agent: str) -> int:
        if agent not in self.possible_agents:
            last = self.possible_agents[-1]
            raise FastTTRError(f"unknown agent {quoted(agent)}; they are player_0 to {last}")
        return self.possible_agents.index(agent)


env = Env
"""PettingZoo's usual name for making an environment."""
