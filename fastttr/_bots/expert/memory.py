"""What the expert keeps in its memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_SEATS
from fastttr._bots.expert.network import CRITIC_INPUTS, INPUTS, MOVE, NETWORK, POSITION, STANDING
from fastttr._bots.planner.notes import NOTES, NotesRecord
from fastttr._game.layout import ROUTE_SLOTS, TICKET_SLOTS
from fastttr._rules.worth import SCORE
from fastttr._runtime.networks import InputsRecord, NetworkRecord, UnitsRecord
from fastttr._runtime.records import Record, Records, dtype_of, field, record_reader

MOST_MOVES = 24
MOST_AIMS = 32
"""The tickets that one opponent is suspected of, and has not finished."""


class AimRecord(Record):
    odds: float = field(np.float32)
    points: int = field(np.int32)
    city_a: int = field(np.int16)
    city_b: int = field(np.int16)
    # What it still takes.
    cars: int = field(np.int16)
    routes: int = field(np.int16)


class RivalRecord(Record):
    """What one opponent is probably up to."""

    done_points: float = field(np.float64)  # Less those of tickets that are out of reach.
    open_points: float = field(np.float64)
    cars_left: float = field(np.float64)
    aim_count: int = field(np.int64)
    aims: Records[AimRecord] = field(dtype_of(AimRecord), MOST_AIMS)
    costs: Ints = field(np.int8, ROUTE_SLOTS)  # In cars, or CLOSED.


class SurveyRecord(Record):
    """One open route, as the board stands."""

    # How many of the opponents' tickets should lead through it, if they save cars or save turns.
    need_by_cars: float = field(np.float32)
    need_by_routes: float = field(np.float32)
    keenest_need: float = field(np.float32)
    keenest: int = field(np.int8)  # The seat that needs it most.
    their_ends: int = field(np.int8)
    their_dead_ends: int = field(np.int8)
    joins_theirs: bool = field(np.bool_)
    # The rest is worked out only for routes that I think of claiming.
    is_weighed: bool = field(np.bool_)
    harm_cars: float = field(np.float32)
    harm_routes: float = field(np.float32)
    harm_points: float = field(np.float32)
    gain: int = field(np.int32)  # In my score, if the game ended at once.
    swing: int = field(np.int32)  # In my lead.


class DrawRecord(Record):
    """The tickets that I have not seen, by the cars that they would add to my plan."""

    free: float = field(np.float64)  # These three are shares of the tickets.
    near: float = field(np.float64)
    fitting: float = field(np.float64)
    free_points: float = field(np.float64)  # And these are means over all of them.
    near_points: float = field(np.float64)
    fitting_points: float = field(np.float64)
    misfit_points: float = field(np.float64)


class DrawValueRecord(Record):
    """What a draw adds to my score and to my lead, by the values of a few."""

    is_valued: bool = field(np.bool_)
    gain: float = field(np.float64)
    lead: float = field(np.float64)
    # When that was worked out.
    progress: int = field(np.int64)
    turns: float = field(np.float64)


class AnalysisRecord(Record):
    """What a seat has worked out. All but the notes are renewed when anything is built or kept."""

    notes: NotesRecord = field(NOTES)
    stamp: int = field(np.int64)  # Of the board that the rest describes.
    odds_stamp: int = field(np.int64)
    odds: NDArray[Any] = field(np.float64, (MAX_SEATS, TICKET_SLOTS))
    rivals: Records[RivalRecord] = field(dtype_of(RivalRecord), MAX_SEATS)
    surveys: Records[SurveyRecord] = field(dtype_of(SurveyRecord), ROUTE_SLOTS)
    scores: NDArray[Any] = field(SCORE, MAX_SEATS)  # Without the opponents' tickets.
    draw: DrawRecord = field(dtype_of(DrawRecord))
    draw_value: DrawValueRecord = field(dtype_of(DrawValueRecord))


class ChoiceRecord(Record):
    """One decision: the position, the moves that are worth a look, and their scores."""

    count: int = field(np.int64)
    actions: Ints = field(np.int64, MOST_MOVES)
    scores: Ints = field(np.int64, MOST_MOVES)
    inputs: Ints = field(np.int16, CRITIC_INPUTS)  # First the position's.
    moves: Ints = field(np.int16, (MOST_MOVES, INPUTS))
    # Working memory.
    position: InputsRecord = field(POSITION)
    move: InputsRecord = field(MOVE)
    standing: InputsRecord = field(STANDING)
    units: UnitsRecord = field(dtype_of(UnitsRecord))
    appeal: NDArray[Any] = field(np.float64, ROUTE_SLOTS)
    owners: Ints = field(np.int8, ROUTE_SLOTS)
    holders: Ints = field(np.int8, TICKET_SLOTS)
    trial_scores: NDArray[Any] = field(SCORE, MAX_SEATS)


CHOICE = dtype_of(ChoiceRecord)


class ExpertMemory(Record):
    network: NetworkRecord = field(NETWORK)
    analysis: AnalysisRecord = field(dtype_of(AnalysisRecord))
    choice: ChoiceRecord = field(CHOICE)


MEMORY = dtype_of(ExpertMemory)
memory_in = record_reader(MEMORY)
