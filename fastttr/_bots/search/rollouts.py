"""Playing on in a re-dealt game, with a style in each seat: to its end, or until it is judged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_SEATS
from fastttr._bots import sparring
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.memory import CHOICE, AnalysisRecord, ChoiceRecord
from fastttr._bots.expert.network import (
    CRITIC_INPUTS,
    INPUTS,
    LEAD,
    NETWORK,
    RESULT,
    RIVALS_JUDGED,
    STANDING_INPUTS,
    VERDICTS,
    WIN,
    judge,
)
from fastttr._bots.expert.position import describe_standing, hoped_score
from fastttr._bots.moves import take_best
from fastttr._bots.needs import turns_left
from fastttr._bots.planner import turn as planner
from fastttr._game.entries import score_state
from fastttr._game.hands import EVIDENCE
from fastttr._game.layout import (
    NOT_LAST_ROUND,
    OVER,
    STATE,
    TURN,
    VIEW,
    BoardRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
)
from fastttr._game.sampling import complete_view
from fastttr._game.turns import look, play
from fastttr._rules.scoring import Tally
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inlined, inner, separate
from fastttr._runtime.networks import NetworkRecord, round_inputs
from fastttr._runtime.records import (
    Record,
    Records,
    copy_record,
    dtype_of,
    field,
    new_words,
    record_reader,
)
from fastttr._values.model import MOST_STYLES, STYLES

EXPERT, PLANNER, HOARDER, LONG_HAUL = range(len(STYLES))

MOST_CANDIDATES = 16
TO_THE_END = 1 << 20
"""The horizon of a rollout that finishes the game."""

LEAD_POINTS = 64
_CLOSE_GAME = 20.0
"""Points, with 45 trains."""
USUAL_TRAINS = 45

_STEPS_PER_EXPERT_MOVE, _STEPS_PER_VERDICT = 14, 24
"""About as long as these take."""
_SLOWNESS_OF_STATIONS, _SLOWNESS_OF_BONUSES = 1.7, 2.5
"""How much longer a step takes with these rules than it does for two players on USA."""


class SeatRecord(Record):
    """A style, with its memory. The planner's is `analysis.notes`."""

    style: int = field(np.int64)
    analysis: AnalysisRecord = field(dtype_of(AnalysisRecord))
    sparring: Ints = field(np.int64, len(new_words(sparring.MEMORY)))


SEAT = dtype_of(SeatRecord)


class SearchMemory(Record):
    """What a search or a hint keeps in its memory."""

    rollouts: int = field(np.int64)
    horizon: int = field(np.int64)  # The rounds that a rollout plays before the critic judges it.
    styles: Ints = field(np.int64, MOST_STYLES)  # Each deal gives each opponent one of these.
    style_count: int = field(np.int64)
    network: NetworkRecord = field(NETWORK)
    me: SeatRecord = field(SEAT)  # In the real game. I play in its style in rollouts too.
    blank: SeatRecord = field(SEAT)
    evidence: NDArray[Any] = field(EVIDENCE, MAX_SEATS)
    # One re-deal, with each seat's analysis of it; and a copy of both to play on.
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
    priors: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    gains: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    squares: NDArray[Any] = field(np.float64, MOST_CANDIDATES)


MEMORY = dtype_of(SearchMemory)
memory_in = record_reader(MEMORY)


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
        return planner.choose(board, view, seat.analysis.notes, stream)
    if seat.style == EXPERT:
        return expert.choose(board, view, network, seat.analysis, choice, stream)
    if seat.style == HOARDER:
        return sparring.hoarder(board, view, seat.sparring[:], stream)
    return sparring.long_haul(board, view, seat.sparring[:], stream)


@separate
@allocating
def deal(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> None:
    """Deal all that is hidden, give each opponent a style, and let them make their plans."""
    complete_view(board, view, memory.dealt, memory.evidence[:], seed)
    for number in range(board.players):
        seat = memory.dealt_seats[number]
        if number == view.mine.seat:
            copy_record(seat, memory.me)
            continue
        copy_record(seat, memory.blank)
        seat.style = memory.styles[branch(seed, -1 - number) % np.uint64(memory.style_count)]
        if not view.table.offer_sizes[number]:
            look(memory.dealt, number, memory.shown)
            planner.prepare(board, memory.shown, seat.analysis.notes)


@separate
@allocating
def roll_out(
    board: BoardRecord, memory: SearchMemory, action: int, tally: Tally, halt: Ints
) -> bool:
    """Play the latest deal from this action, and fill in `memory.verdicts` for me.

    It leaves its last position in `memory.state`, and that position's scores in `memory.scores`.
    False if the scoring was halted.
    """
    state, me = memory.state, memory.dealt.table.player
    copy_record(state, memory.dealt)
    for seat in range(board.players):
        copy_record(memory.seats[seat], memory.dealt_seats[seat])
        memory.seats[seat].analysis.notes.plan.effort = 0
        memory.decks[seat] = branch(state.stream[0], seat)
    seat, far_enough = me, state.table.turn + memory.horizon * board.players
    while True:
        # Each seat draws by its own luck, so it gets much the same cards whatever the others do.
        # That makes two actions far easier to tell apart.
        state.stream[0] = memory.decks[seat]
        play(board, state, action)
        memory.decks[seat] = state.stream[0]
        memory.steps += _STEPS_PER_EXPERT_MOVE if memory.seats[seat].style == EXPERT else 1
        if state.table.phase == OVER:
            break
        seat = state.table.player
        look(state, seat, memory.shown)
        if seat == me and _is_time_to_judge(state.table, far_enough):
            break
        mover = memory.seats[seat]
        action = choose_in_style(
            board, memory.shown, mover, memory.network, memory.choice, state.stream[:]
        )
    scores, verdicts = memory.scores[: board.players], memory.verdicts[:]
    is_exact = score_state(board, state, scores, tally, halt)
    if state.table.phase == OVER:
        read_scores(board, scores, me, verdicts)
    else:
        choice, seats = memory.choice, memory.seats[:]
        expert.look_around(board, memory.shown, seats[me].analysis, choice)
        foresee(board, state, scores, memory.network, seats, choice, memory.shown, verdicts)
        memory.steps += _STEPS_PER_VERDICT
    for seat in range(board.players):
        memory.planning += memory.seats[seat].analysis.notes.plan.effort
    return is_exact


@inlined
def can_afford_a_deal(board: BoardRecord, memory: SearchMemory, deals: int) -> bool:
    """Whether one more, like those so far, keeps this move within its limit of work."""
    work = memory.steps + memory.planning
    work += work // max(1, deals)
    slowness = (board.players + 1) / 3
    if board.stations:
        slowness *= _SLOWNESS_OF_STATIONS
    if board.bonuses[0].has_rare_measures:
        slowness *= _SLOWNESS_OF_BONUSES
    return bool(work * slowness <= memory.most_work)


@inlined
def _is_time_to_judge(table: TableRecord, far_enough: int) -> bool:
    """A last round is played out, since that is exact and takes no longer."""
    is_due = table.turn >= far_enough and table.phase == TURN
    return bool(is_due and table.turns_left == NOT_LAST_ROUND)


# How a game turns out for one seat: by its scores, or as the critic foresees with all hands open.
# Both fill in the VERDICTS. WIN is the seat's share of the win, and LEAD its lead over the best
# opponent, in units of LEAD_POINTS. RESULT, from -1 to 1, is what the expert plays for.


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
    """For the mover, whose position is in `choice.inputs`. `scores` are as if the game ended."""
    hopes = choice.appeal[: board.players]
    for seat in range(board.players):
        hopes[seat] = -np.inf
        if seat != state.table.player:
            notes = seats[seat].analysis.notes
            look(state, seat, shown)
            notes.turns = turns_left(board, shown)
            planner.take_stock(board, shown, notes)
            hopes[seat] = hoped_score(board, notes, scores[seat])
    for i in range(INPUTS, CRITIC_INPUTS):
        choice.inputs[i] = 0
    for rank in range(min(RIVALS_JUDGED, board.players - 1)):
        seat = take_best(hopes)
        look(state, seat, shown)
        describe_standing(board, shown, seats[seat].analysis.notes, scores[seat], choice.standing)
        choice.standing.is_racer = seats[seat].style == PLANNER
        round_inputs(choice.standing.values[:], choice.inputs[INPUTS + rank * STANDING_INPUTS :])
    judge(network, choice.inputs[:], choice.units, verdicts)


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
