"""Playing a draw out many times. Work is counted, never timed, so the answer is repeatable."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._advisor.stand_in import StandIn
from fastttr._bots.catalog import rollout_memory
from fastttr._bots.guess import guess_tickets
from fastttr._bots.search.keeping import ENDING, play_deal
from fastttr._bots.search.memory import MEMORY
from fastttr._bots.styles import PLANNER, STYLES
from fastttr._game.layout import OPENING, VIEW
from fastttr._game.setup import board_words, checked_seed
from fastttr._rules.stoppable import QUICKLY
from fastttr._runtime.records import record_of

Endings = NDArray[Any]
"""ENDING records, by deal and then by action."""

_BUDGET = 200_000
"""Steps of the planner, for one piece of advice."""
_FEWEST_DEALS, _MOST_DEALS = 8, 400
_DEALS_WORTH_EXPERTS = 60
"""With fewer, luck hides more than better play reveals."""
_TRIAL_DEALS = 4
_STEPS_PER_SEAT = 6
"""For dealing and scoring."""
_QUICK_STYLES = tuple(style for style in STYLES if style != "expert")
_ROUGH_SCORES = "a long search for the best paths and stations is cut short"


class Games:
    """Whole games from one stand-in. A deal's number fixes it, whatever is played on it."""

    def __init__(self, start: StandIn, seed: int) -> None:
        self._start, self._seed = start, checked_seed(seed)
        self._board = board_words(start.table.board, start.table.seats)
        self._is_exact = True
        self._seat(STYLES)

    def _seat(self, styles: tuple[str, ...]) -> None:
        self._styles, self._memory = styles, rollout_memory(styles)
        memory = record_of(self._memory, MEMORY)
        if "expert" not in styles:
            memory.me.style = PLANNER
        guess_tickets(self._board, self._start.view, memory.odds)

    def hurry_unless_experts_can_play(self, actions: list[int]) -> None:
        """Experts think ten times as long as the others, which only a short game can afford."""
        if self.affordable_deals(actions) < _DEALS_WORTH_EXPERTS:
            self._seat(_QUICK_STYLES)

    def affordable_deals(self, actions: list[int], share: float = 1) -> int:
        """How many deals of these actions a share of the budget pays for."""
        steps = self.play(actions[-1:], 0, _TRIAL_DEALS)["steps"].mean()
        steps += _STEPS_PER_SEAT * self._start.table.seats
        deals = min(_BUDGET / (steps * len(actions)), _MOST_DEALS)
        return max(_FEWEST_DEALS, int(share * deals))

    def play(self, actions: list[int], first: int, stop: int) -> Endings:
        table, endings = self._start.table, np.zeros((stop - first, len(actions)), ENDING)
        position = self._board, self._start.view, self._memory, np.array(actions, np.int64)
        unknown = table.cards is None, table.face_up is None
        # A call plays one deal and bounds its scoring, so Ctrl-C is soon heard.
        for number, row in enumerate(endings, start=first):
            play_deal(*position, self._seed, number, *unknown, row, QUICKLY)
        self._is_exact &= bool(endings["is_exact"].all())
        return endings

    def my_turns(self, endings: Endings) -> NDArray[Any]:
        """How many turns I had after the present one."""
        table, turns = self._start.table, endings["turns"]
        if record_of(self._start.view, VIEW).table.phase == OPENING:
            return -((table.seat - turns) // table.seats)  # type: ignore[no-any-return]
        return (turns - 1) // table.seats  # type: ignore[no-any-return]

    @property
    def assumptions(self) -> tuple[str, ...]:
        mine = STYLES[record_of(self._memory, MEMORY).me.style]
        theirs = f"{', '.join(self._styles[:-1])} or {self._styles[-1]}"
        styles = f"you play on like the {mine} bot, and each opponent like {theirs}"
        return (*self._start.assumed, styles, *([] if self._is_exact else [_ROUGH_SCORES]))
