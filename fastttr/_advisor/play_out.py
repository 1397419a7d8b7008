"""Playing a draw out many times. Work is counted, never timed, so the answer is repeatable."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._advisor.stand_in import StandIn
from fastttr._base.arrays import Ints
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

_BUDGET = 60_000
"""The work for one piece of advice: steps of the planner, times the seats that it must watch."""
_STEPS_PER_GAME = 16
"""For dealing and scoring."""
_WORK_OF_GIVING_UP = 16
"""Times the square of the tickets that I fail: choosing among too many means planning again."""
_FEWEST_DEALS, _MOST_DEALS = 8, 300
_TRIAL_DEALS = 2
_EXPERT_SLOWDOWN = 3
_DEALS_WORTH_EXPERTS = 30
"""With fewer, luck hides more than better play reveals."""
_QUICK_STYLES = tuple(style for style in STYLES if style != "expert")
_ROUGH_SCORES = "a long search for the best paths and stations is cut short"


class Games:
    """Whole games from one stand-in. A deal's number fixes it, whatever is played on it."""

    def __init__(self, start: StandIn, actions: list[int], seed: int) -> None:
        """Opponents may be experts if the game is short enough to try all `actions` often."""
        self._start, self._seed = start, checked_seed(seed)
        self._board = board_words(start.table.board, start.table.seats)
        self._work, self._is_exact = 0, True
        self._seat(_QUICK_STYLES)
        self.play(actions[-1:], range(_TRIAL_DEALS))
        expert_deal = _EXPERT_SLOWDOWN * len(actions) * self._work / _TRIAL_DEALS
        if _DEALS_WORTH_EXPERTS * expert_deal <= _BUDGET:
            self._seat(STYLES)

    def play(self, actions: list[int], deals: range) -> Endings:
        table, endings = self._start.table, np.zeros((len(deals), len(actions)), ENDING)
        position = self._board, self._start.view, self._memory, np.array(actions, np.int64)
        unknown = table.cards is None, table.face_up is None
        # A call plays one deal and bounds its scoring, so Ctrl-C is soon heard.
        for number, row in zip(deals, endings, strict=True):
            play_deal(*position, self._seed, number, *unknown, row, QUICKLY)
        self._work += _work_of(endings, table.seats)
        self._is_exact &= bool(endings["is_exact"].all())
        return endings

    def play_within_budget(self, actions: list[int], first: int, share: float = 1) -> Endings:
        """Play the deals from number `first`, until this share of the remaining budget is spent."""
        began, allowed = self._work, share * (_BUDGET - self._work)
        endings = self.play(actions, range(first, first + _FEWEST_DEALS))
        while True:
            done = len(endings)
            affordable = int(done * allowed / (self._work - began))
            # The first deals may have been short ones, so their number no more than doubles.
            wanted = min(affordable, 2 * done, _MOST_DEALS)
            if wanted <= done:
                return endings
            endings = np.vstack([endings, self.play(actions, range(first + done, first + wanted))])

    def my_turns(self, endings: Endings) -> Ints:
        """How many turns I had after the present one."""
        table, turns = self._start.table, endings["turns"]
        is_opening = record_of(self._start.view, VIEW).table.phase == OPENING
        before_my_next = table.seat if is_opening else table.seats
        mine: Ints = np.ceil((turns - before_my_next) / table.seats).astype(np.int64)
        return mine

    @property
    def assumptions(self) -> tuple[str, ...]:
        theirs = f"{', '.join(self._styles[:-1])} or {self._styles[-1]}"
        styles = f"you play on like the planner bot, and each opponent like {theirs}"
        return (*self._start.assumed, styles, *([] if self._is_exact else [_ROUGH_SCORES]))

    def _seat(self, styles: tuple[str, ...]) -> None:
        self._styles, self._memory = styles, rollout_memory(styles)
        memory = record_of(self._memory, MEMORY)
        memory.me.style = PLANNER  # The expert in my seat takes longer, and advises no better.
        guess_tickets(self._board, self._start.view, memory.odds)


def _work_of(endings: Endings, seats: int) -> int:
    playing = seats * (endings["steps"] + _STEPS_PER_GAME)
    return int((playing + _WORK_OF_GIVING_UP * endings["all_failed"] ** 2).sum())
