"""Judging a position with all hands open: a re-deal of the search, or a game in training."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.clock import turns_left
from fastttr._bots.expert.inputs import INPUTS, OUTLOOK_INPUTS, RIVALS_JUDGED, STANDING_INPUTS
from fastttr._bots.expert.mind import ChoiceRecord, MindRecord
from fastttr._bots.expert.network import ONE, NetworkRecord, judge, round_inputs
from fastttr._bots.expert.position import describe_standing, hoped_score
from fastttr._bots.moves import take_best
from fastttr._bots.planner.turn import take_stock
from fastttr._game.layout import BoardRecord, StateRecord, ViewRecord
from fastttr._game.turns import look
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.records import Records

_CLOSE_GAME = 20.0
"""Points, with 45 trains."""
_USUAL_TRAINS = 45


@separate
@inner
def judge_state(
    board: BoardRecord,
    state: StateRecord,
    scores: NDArray[Any],
    network: NetworkRecord,
    minds: Records[MindRecord],
    racers: Ints,
    choice: ChoiceRecord,
    shown: ViewRecord,
) -> float:
    """What `result_of` should come to for the mover, whose position is in `choice.outlook`.

    `scores` are as if the game ended now. `racers` is 1 for a seat that plays as the planner does.
    """
    hopes = choice.appeal[: board.players]
    for seat in range(board.players):
        hopes[seat] = -np.inf
        if seat != state.table.player:
            look(state, seat, shown)
            minds[seat].notes.turns = turns_left(board, shown)
            take_stock(board, shown, minds[seat].notes)
            hopes[seat] = hoped_score(board, minds[seat].notes, scores[seat])
    for i in range(INPUTS, OUTLOOK_INPUTS):
        choice.outlook[i] = 0
    for rank in range(min(RIVALS_JUDGED, board.players - 1)):
        seat = take_best(hopes)
        look(state, seat, shown)
        describe_standing(board, shown, minds[seat].notes, scores[seat], choice.standing)
        choice.standing.is_racer = racers[seat]
        round_inputs(choice.standing.values[:], choice.outlook[INPUTS + rank * STANDING_INPUTS :])
    return judge(network, choice.outlook[:], choice.units) / ONE


@inner
def result_of(board: BoardRecord, scores: NDArray[Any], me: int) -> float:
    """From -1 to 1: half for the win, and half for the margin, which is less noisy."""
    winners, best = 0, -np.inf
    for seat in range(board.players):
        winners += scores[seat].place == 1
        if seat != me:
            best = max(best, float(scores[seat].total))
    share = 1 / winners if scores[me].place == 1 else 0.0
    lead, close = scores[me].total - best, _CLOSE_GAME * min(1.0, board.trains / _USUAL_TRAINS)
    return float(share - 0.5 + 0.5 * lead / np.sqrt(lead * lead + close * close))
