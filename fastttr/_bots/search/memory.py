"""What a search or a hint keeps in its memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_SEATS
from fastttr._bots.expert.mind import CHOICE, ChoiceRecord
from fastttr._bots.expert.network import NETWORK, VERDICTS, NetworkRecord
from fastttr._bots.planner.notes import NOTES
from fastttr._bots.styles import EXPERT, SEAT, SeatRecord
from fastttr._game.layout import ROUTE_SLOTS, STATE, TICKET_SLOTS, VIEW, StateRecord, ViewRecord
from fastttr._rules.worth import SCORE
from fastttr._runtime.records import (
    Record,
    Records,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
)

MOST_CANDIDATES = 16
MOST_STYLES = 16
TO_THE_END = 1 << 20
"""The horizon of a rollout that finishes the game."""


class SearchMemory(Record):
    rollouts: int = field(np.int64)
    horizon: int = field(np.int64)  # The rounds that a rollout plays before the critic judges it.
    styles: Ints = field(np.int64, MOST_STYLES)  # Each deal gives each opponent one of these.
    style_count: int = field(np.int64)
    network: NetworkRecord = field(NETWORK)
    me: SeatRecord = field(SEAT)  # In the real game. I play in its style in rollouts too.
    blank: SeatRecord = field(SEAT)
    odds: NDArray[Any] = field(np.float64, (MAX_SEATS, TICKET_SLOTS))
    # One re-deal, with each seat's thoughts on it; and a copy of both to play on.
    dealt: StateRecord = field(STATE)
    dealt_seats: Records[SeatRecord] = field(SEAT, MAX_SEATS)
    state: StateRecord = field(STATE)
    seats: Records[SeatRecord] = field(SEAT, MAX_SEATS)
    shown: ViewRecord = field(VIEW)
    choice: ChoiceRecord = field(CHOICE)
    decks: Ints = field(np.uint64, MAX_SEATS)
    # How the latest rollout ended.
    scores: NDArray[Any] = field(SCORE, MAX_SEATS)
    verdicts: NDArray[Any] = field(np.float64, VERDICTS)
    steps: int = field(np.int64)  # The work done for this move, in steps of the planner.
    planning: int = field(np.int64)  # More work: large hands and crowded boards need many plans.
    most_work: int = field(np.int64)  # For both together.
    # For choosing.
    actions: Ints = field(np.int64, MOST_CANDIDATES)
    count: int = field(np.int64)
    # Over the first action: what the expert expects, and the sums over the deals.
    hunches: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    gains: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    squares: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    appeal: NDArray[Any] = field(np.float64, ROUTE_SLOTS)


MEMORY = dtype_of(SearchMemory)
memory_in = record_reader(MEMORY)


def new_memory(
    notes: Ints,
    network: NDArray[Any],
    styles: Sequence[int],
    horizon: int = TO_THE_END,
    rollouts: int = 0,
    most_work: int = 0,
) -> Ints:
    words = new_words(MEMORY)
    memory = record_of(words, MEMORY)
    memory["rollouts"], memory["horizon"], memory["network"] = rollouts, horizon, network[0]
    memory["styles"][: len(styles)], memory["style_count"] = styles, len(styles)
    memory["me"]["mind"]["notes"] = memory["blank"]["mind"]["notes"] = record_of(notes, NOTES)
    memory["me"]["style"], memory["most_work"] = EXPERT, most_work
    return words
