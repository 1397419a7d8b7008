"""The search bot's choice: the expert's best few moves, each played on for some rounds."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.expert.network import RESULT
from fastttr._bots.expert.turn import choose
from fastttr._bots.moves import check_memory, take_best
from fastttr._bots.search.rollouts import (
    MEMORY,
    TO_THE_END,
    SearchMemory,
    can_afford_a_deal,
    deal,
    memory_in,
    roll_out,
)
from fastttr._game.entries import tally_for
from fastttr._game.halting import halt_of
from fastttr._game.hands import read_evidence
from fastttr._game.layout import SECOND_CARD, BoardRecord, ViewRecord
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, callback, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.networks import ONE

VERSION = 5
DEFAULT_ROLLOUTS, MOST_ROLLOUTS = 200, 100_000
WORK_PER_ROLLOUT = 135
"""This limit keeps the slowest move under 0.1 s at the default budget."""
_MEMORY_BYTES = MEMORY.itemsize
_STEPS_PER_ROLLOUT, _STEPS_PER_DEAL = 110, 8
_CANDIDATES = 4

_HORIZON = 8
"""The rounds that a rollout plays before the critic judges it."""
_ENDGAME = 9
"""With no more turns than these probably left, a rollout finishes the game."""

# These are in units of a game's result, and were set by matches against the expert and the planner.
_PRIOR_PER_POINT = 0.003
"""The gain that one point of the expert's score for a move stands for: its *prior*."""
_PRIOR_ERROR = 0.05
"""The standard error of a prior."""
_USUAL_NOISE, _USUAL_DEALS = 0.2, 3
"""The spread of a gain between deals is taken to be this, as if so many deals had shown it."""
_ERRORS_BEHIND = 1.5
"""An action stays in the race while it is within this many standard errors of the leader."""


@callback
def search(board: BoardRecord, view: ViewRecord, words: Ints, stream: Ints) -> int:
    check_memory(words, _MEMORY_BYTES)
    memory = memory_in(words)
    rank_moves(board, view, memory, _CANDIDATES, stream)
    if view.table.phase == SECOND_CARD or memory.count == 1:
        return int(memory.actions[0])
    read_evidence(board, view, memory.evidence[:])
    memory.horizon = _HORIZON if memory.me.analysis.notes.turns > _ENDGAME else TO_THE_END
    below(stream, 1)  # Moves the stream on, so that each move has its own deals.
    return _race(board, view, memory, stream[0])


@separate
@allocating
def rank_moves(
    board: BoardRecord, view: ViewRecord, memory: SearchMemory, most: int, stream: Ints
) -> None:
    """Fill `memory.actions` with the expert's best moves, in its order, and note their priors."""
    choice = memory.choice
    memory.actions[0] = choose(board, view, memory.network, memory.me.analysis, choice, stream)
    memory.count, memory.priors[0] = max(1, min(most, choice.count)), 0.0
    scores, first = choice.appeal[: choice.count], 0
    for i in range(choice.count):
        scores[i] = choice.scores[i]
    for rank in range(min(most, choice.count)):
        move = take_best(scores)
        first = first if rank else choice.scores[move]
        memory.actions[rank] = choice.actions[move]
        memory.priors[rank] = _PRIOR_PER_POINT * (choice.scores[move] - first) / ONE


@allocating
def _race(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> int:
    """Play every action on the same deals, and drop those that fall behind."""
    tally, halt, deals = tally_for(board), halt_of(board), 0
    memory.steps = memory.planning = 0
    for i in range(memory.count):
        memory.gains[i] = memory.squares[i] = 0
    best = _drop_clear_losers(memory, deals)
    while memory.count > 1 and memory.steps < memory.rollouts * _STEPS_PER_ROLLOUT:
        if halted(halt) or not can_afford_a_deal(board, memory, deals):
            break
        deal(board, view, memory, branch(seed, deals))
        memory.steps += _STEPS_PER_DEAL
        deals, usual = deals + 1, 0.0
        for i in range(memory.count):
            roll_out(board, memory, memory.actions[i], tally, halt)
            usual = usual if i else memory.verdicts[RESULT]
            gain = memory.verdicts[RESULT] - usual
            memory.gains[i] += gain
            memory.squares[i] += gain * gain
        best = _drop_clear_losers(memory, deals)
    return best


@inner
def _belief(memory: SearchMemory, i: int, deals: int) -> tuple[float, float]:
    """A later action's gain over the first, and its standard error, by its prior and rollouts."""
    spread = max(0.0, memory.squares[i] - memory.gains[i] ** 2 / max(1, deals))
    variance = (spread + _USUAL_DEALS * _USUAL_NOISE**2) / (deals - 1 + _USUAL_DEALS)
    weight = 1 / _PRIOR_ERROR**2 + deals / variance
    gain = (memory.priors[i] / _PRIOR_ERROR**2 + memory.gains[i] / variance) / weight
    return gain, float(np.sqrt(1 / weight))


@inner
def _drop_clear_losers(memory: SearchMemory, deals: int) -> int:
    """Returns the action that leads. The first stays, as the measure of the others."""
    best, most = memory.actions[0], 0.0
    for i in range(1, memory.count):
        gain = _belief(memory, i, deals)[0]
        if gain > most:
            best, most = memory.actions[i], gain
    kept = 1
    for i in range(1, memory.count):
        gain, error = _belief(memory, i, deals)
        if gain + _ERRORS_BEHIND * error >= most:
            memory.actions[kept], memory.priors[kept] = memory.actions[i], memory.priors[i]
            memory.gains[kept], memory.squares[kept] = memory.gains[i], memory.squares[i]
            kept += 1
    memory.count = kept
    return int(best)
