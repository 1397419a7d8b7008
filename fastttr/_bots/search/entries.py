"""The search's calls from Python, for hints. Each takes records as the words that hold them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.expert.network import LEAD, WIN
from fastttr._bots.search.candidates import add_cards, gather
from fastttr._bots.search.memory import MOST_CANDIDATES, memory_in
from fastttr._bots.search.outlook import LEAD_POINTS
from fastttr._bots.search.rollouts import deal, roll_out
from fastttr._game.layout import board_in, view_in
from fastttr._game.score import tally_for
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import kernel

__all__ = ["MOST_CANDIDATES", "list_candidates", "rate_actions"]


@kernel
def list_candidates(board: Ints, view: Ints, words: Ints, actions: Ints) -> int:
    """Fill `actions`, the planner's first, and return their number."""
    memory = memory_in(words)
    gather(board_in(board), view_in(view), memory, np.zeros(1, np.uint64))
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
    count: int,
    wins: NDArray[Any],
    margins: NDArray[Any],
    halt: Ints,
) -> bool:
    """After `list_candidates`: play out each action on `count` deals, numbered from `first`.

    False if the scoring of any was halted.
    """
    memory, tally = memory_in(words), tally_for(board_in(board))
    all_exact = True
    for row in range(count):
        deal(board_in(board), view_in(view), memory, branch(seed, first + row))
        for i in range(len(actions)):
            all_exact &= roll_out(board_in(board), memory, actions[i], tally, halt)
            wins[row, i], margins[row, i] = (
                memory.verdicts[WIN],
                LEAD_POINTS * memory.verdicts[LEAD],
            )
    return all_exact
