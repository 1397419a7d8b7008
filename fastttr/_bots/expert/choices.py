"""Listing a decision's moves. Each is described in `choice.move`, and then added."""

from fastttr._bots.expert.mind import MOST_MOVES, ChoiceRecord
from fastttr._bots.expert.network import round_inputs
from fastttr._game.actions import NO_ACTION
from fastttr._runtime.compiler import inner
from fastttr._runtime.records import clear_record


@inner
def begin_move(choice: ChoiceRecord, action: int) -> bool:
    """Whether this is a new move that there is room for. If so, its description starts blank."""
    is_new = action != NO_ACTION and choice.count < MOST_MOVES
    for i in range(choice.count):
        is_new &= choice.actions[i] != action
    if is_new:
        clear_record(choice.move)
        choice.actions[choice.count] = action
        choice.move.is_planners = choice.count == 0
    return is_new


@inner
def add_move(choice: ChoiceRecord) -> None:
    round_inputs(choice.move.values[:], choice.moves[choice.count])
    choice.count += 1
