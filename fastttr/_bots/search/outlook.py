"""How a game turns out for one seat: by its scores, or as the critic foresees with all hands open.

Both fill in the VERDICTS. WIN is the seat's share of the win, and LEAD its lead over the best
opponent, in units of LEAD_POINTS. RESULT, from -1 to 1, is what the expert plays for.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._bots.clock import turns_left
from fastttr._bots.expert.inputs import INPUTS, OUTLOOK_INPUTS, RIVALS_JUDGED, STANDING_INPUTS
from fastttr._bots.expert.mind import ChoiceRecord
from fastttr._bots.expert.network import LEAD, RESULT, WIN, NetworkRecord, judge, round_inputs
from fastttr._bots.expert.position import describe_standing, hoped_score
from fastttr._bots.moves import take_best
from fastttr._bots.planner.turn import take_stock
from fastttr._bots.styles import PLANNER, SeatRecord
from fastttr._game.layout import BoardRecord, StateRecord, ViewRecord
from fastttr._game.turns import look
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.records import Records

LEAD_POINTS = 64
_CLOSE_GAME = 20.0
"""Points, with 45 trains."""
USUAL_TRAINS = 45


@separate
@inner
def foresee(
    board: BoardRecord,
    state: StateRecord,
    scores: NDArray[Any],
    network: NetworkRecord,
    seats: Records[SeatRecord],
    choice: ChoiceRecord,
    shown: ViewRecord,
    verdicts: NDArray[Any],
) -> None:
    """For the mover, whose position is in `choice.outlook`. `scores` are as if the game ended."""
    hopes = choice.appeal[: board.players]
    for seat in range(board.players):
        hopes[seat] = -np.inf
        if seat != state.table.player:
            notes = seats[seat].mind.notes
            look(state, seat, shown)
            notes.turns = turns_left(board, shown)
            take_stock(board, shown, notes)
            hopes[seat] = hoped_score(board, notes, scores[seat])
    for i in range(INPUTS, OUTLOOK_INPUTS):
        choice.outlook[i] = 0
    for rank in range(min(RIVALS_JUDGED, board.players - 1)):
        seat = take_best(hopes)
        look(state, seat, shown)
        describe_standing(board, shown, seats[seat].mind.notes, scores[seat], choice.standing)
        choice.standing.is_racer = seats[seat].style == PLANNER
        round_inputs(choice.standing.values[:], choice.outlook[INPUTS + rank * STANDING_INPUTS :])
    judge(network, choice.outlook[:], choice.units, verdicts)


@inner
def read_scores(board: BoardRecord, scores: NDArray[Any], me: int, verdicts: NDArray[Any]) -> None:
    winners, best = 0, -np.inf
    for seat in range(board.players):
        winners += scores[seat].place == 1
        if seat != me:
            best = max(best, float(scores[seat].total))
    share = 1 / winners if scores[me].place == 1 else 0.0
    lead, close = scores[me].total - best, _CLOSE_GAME * min(1.0, board.trains / USUAL_TRAINS)
    verdicts[WIN], verdicts[LEAD] = share, lead / LEAD_POINTS
    # Half of it is for the win, and half for the lead, which is less noisy.
    verdicts[RESULT] = share - 0.5 + 0.5 * lead / np.sqrt(lead * lead + close * close)
