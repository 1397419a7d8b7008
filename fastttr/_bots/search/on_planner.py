"""The choice of `planner-search`, which plays whole games out with the planner in every seat."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.expert.network import LEAD
from fastttr._bots.moves import check_memory
from fastttr._bots.planner.turn import choose
from fastttr._bots.search.candidates import gather
from fastttr._bots.search.memory import MEMORY, SearchMemory, memory_in
from fastttr._bots.search.outlook import LEAD_POINTS
from fastttr._bots.search.rollouts import can_afford_a_deal, deal, roll_out
from fastttr._game.halting import halt_of
from fastttr._game.layout import PAYING, SECOND_CARD, TUNNEL, BoardRecord, ViewRecord
from fastttr._game.score import tally_for
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, callback, inner
from fastttr._runtime.halting import halted

VERSION = 2
_MEMORY_BYTES = MEMORY.itemsize
_STEPS_PER_SEAT = 65
"""The budget counts rollouts of a whole game. Late ones are short, and count for their share."""
_STEPS_PER_DEAL, _STEPS_PER_SCORING = 6, 2
_CLOSE_GAME = 25.0
"""Points. A smoothed win is less noisy than a plain one."""
_FEWEST_DEALS = 4
_DOUBT = 1.0
"""The standard errors by which an action must beat the planner's."""
_HOPE = 1.0
"""One that is this many standard errors behind the best is dropped."""


@callback
def planner_search(board: BoardRecord, view: ViewRecord, words: Ints, stream: Ints) -> int:
    check_memory(words, _MEMORY_BYTES)
    memory = memory_in(words)
    if view.table.phase in (SECOND_CARD, TUNNEL, PAYING):
        return choose(board, view, memory.me.mind.notes, stream)
    below(stream, 1)  # Moves the stream on, so that each move has its own deals.
    gather(board, view, memory, stream)
    return _race(board, view, memory, stream[0])


@allocating
def _race(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> int:
    """Play every action on the same deals, and drop those that fall behind."""
    tally, halt, deals = tally_for(board), halt_of(board), 0
    memory.steps = memory.planning = 0
    for i in range(memory.count):
        memory.gains[i] = memory.squares[i] = 0
    while memory.count > 1 and memory.steps < memory.rollouts * _STEPS_PER_SEAT * board.players:
        if halted(halt) or not can_afford_a_deal(board, memory, deals):
            break
        deal(board, view, memory, branch(seed, deals))
        memory.steps += _STEPS_PER_DEAL + _STEPS_PER_SCORING * memory.count
        deals, usual = deals + 1, 0.0
        for i in range(memory.count):
            roll_out(board, memory, memory.actions[i], tally, halt)
            lead = LEAD_POINTS * memory.verdicts[LEAD]
            value = lead / np.sqrt(lead * lead + _CLOSE_GAME**2)
            usual = usual if i else value
            memory.gains[i] += value - usual
            memory.squares[i] += (value - usual) * (value - usual)
        if deals >= _FEWEST_DEALS:
            _drop_clear_losers(memory, deals)
    best, most = 0, 0.0
    for i in range(1, memory.count if deals >= _FEWEST_DEALS else 0):
        sure_gain = memory.gains[i] - _DOUBT * _error(memory, i, deals)
        if sure_gain > most:
            best, most = i, sure_gain
    return int(memory.actions[best])


@inner
def _error(memory: SearchMemory, i: int, deals: int) -> float:
    """The standard error of a sum of gains. With few deals, it errs on the large side."""
    spread = max(0.0, memory.squares[i] - memory.gains[i] ** 2 / deals)
    return float(np.sqrt(spread + 1 / deals))


@inner
def _drop_clear_losers(memory: SearchMemory, deals: int) -> None:
    most = 0.0
    for i in range(memory.count):
        most = max(most, memory.gains[i])
    kept = 1
    for i in range(1, memory.count):
        if memory.gains[i] + _HOPE * _error(memory, i, deals) >= most:
            memory.actions[kept], memory.gains[kept] = memory.actions[i], memory.gains[i]
            memory.squares[kept] = memory.squares[i]
            kept += 1
    memory.count = kept
