"""The search's calls from Python, for hints. Each takes records as the words that hold them.

The board must be the caller's own copy, since it passes the halt flag on to the expert.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.expert.network import VERDICTS
from fastttr._bots.guess import ROUNDS, ticket_odds
from fastttr._bots.search.candidates import add_action, add_cards, add_rare_moves
from fastttr._bots.search.memory import MOST_CANDIDATES, memory_in
from fastttr._bots.search.rollouts import deal, roll_out
from fastttr._bots.search.turn import rank_moves
from fastttr._game.actions import DRAW_TICKETS
from fastttr._game.halting import show_halt
from fastttr._game.layout import OVER, TUNNEL, board_in, view_in
from fastttr._game.score import tally_for
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import kernel

__all__ = ["HAS_ENDED", "MOST_CANDIDATES", "OUTCOME", "list_candidates", "rate_actions"]

HAS_ENDED, OUTCOME = VERDICTS, VERDICTS + 1
"""A rollout's outcome is its VERDICTS, and then whether it reached the end of the game."""
_EXPERT_MOVES: Any = np.int64(6)
_DRAW_TICKETS: Any = np.int64(DRAW_TICKETS)


@kernel
def list_candidates(board: Ints, view: Ints, words: Ints, actions: Ints, halt: Ints) -> int:
    """Fill `actions`, with the expert's choice first, and return their number."""
    memory, stream = memory_in(words), np.zeros(1, np.uint64)
    show_halt(board_in(board), halt)
    phase = view_in(view).table.phase
    if phase == TUNNEL or phase > OVER:
        add_rare_moves(board_in(board), view_in(view), memory, stream)
    else:
        rank_moves(board_in(board), view_in(view), memory, _EXPERT_MOVES, stream)
        add_action(board_in(board), view_in(view), memory, _DRAW_TICKETS)
    ticket_odds(board_in(board), view_in(view), memory.odds[:], ROUNDS)
    add_cards(board_in(board), view_in(view), memory)
    for i in range(memory.count):
        actions[i] = memory.actions[i]
    return int(memory.count)


@kernel
def rate_actions(
    board: Ints,
    view: Ints,
    words: Ints,
    actions: Ints,
    seed: np.uint64,
    first: int,
    outcomes: NDArray[Any],
    halt: Ints,
) -> bool:
    """After `list_candidates`: fill `outcomes[deal, action]`, for deals numbered from `first`.

    False if the scoring of any was halted.
    """
    memory, tally = memory_in(words), tally_for(board_in(board))
    show_halt(board_in(board), halt)
    all_exact = True
    for row in range(len(outcomes)):
        deal(board_in(board), view_in(view), memory, branch(seed, first + row))
        for i in range(len(actions)):
            all_exact &= roll_out(board_in(board), memory, actions[i], tally, halt)
            for verdict in range(VERDICTS):
                outcomes[row, i, verdict] = memory.verdicts[verdict]
            outcomes[row, i, HAS_ENDED] = memory.state.table.phase == OVER
    return all_exact
