"""The styles of play that can sit in a seat of a rollout, or of a game in training."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots import sparring
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.mind import MIND, ChoiceRecord, MindRecord
from fastttr._bots.expert.network import NetworkRecord
from fastttr._bots.planner import turn as planner
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._runtime.compiler import allocating, separate
from fastttr._runtime.records import Record, dtype_of, field, new_words

STYLES = ("expert", "planner", "hoarder", "long-haul")
EXPERT, PLANNER, HOARDER, LONG_HAUL = range(len(STYLES))


class SeatRecord(Record):
    """A style, with its memory. The planner's is the mind's notes."""

    style: int = field(np.int64)
    mind: MindRecord = field(MIND)
    sparring: Ints = field(np.int64, len(new_words(sparring.MEMORY)))


SEAT = dtype_of(SeatRecord)


@separate
@allocating
def choose_in_style(
    board: BoardRecord,
    view: ViewRecord,
    seat: SeatRecord,
    network: NetworkRecord,
    choice: ChoiceRecord,
    stream: Ints,
) -> int:
    if seat.style == PLANNER:
        return planner.choose(board, view, seat.mind.notes, stream)
    if seat.style == EXPERT:
        return expert.choose(board, view, network, seat.mind, choice, stream)
    if seat.style == HOARDER:
        return sparring.hoarder(board, view, seat.sparring[:], stream)
    return sparring.long_haul(board, view, seat.sparring[:], stream)
