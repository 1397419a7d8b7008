"""Playing on in a re-dealt game: to its end, or for a few rounds until the critic judges it."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.expert.turn import look_around
from fastttr._bots.guess import redeal
from fastttr._bots.planner.turn import prepare
from fastttr._bots.search.memory import SearchMemory
from fastttr._bots.search.outlook import foresee, read_scores
from fastttr._bots.styles import EXPERT, choose_in_style
from fastttr._game.layout import NOT_LAST_ROUND, OVER, TURN, BoardRecord, TableRecord, ViewRecord
from fastttr._game.score import score_state
from fastttr._game.turns import look, play
from fastttr._rules.scoring import Tally
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inlined, separate
from fastttr._runtime.records import copy_record

_STEPS_PER_EXPERT_MOVE, _STEPS_PER_VERDICT = 14, 24
"""About as long as these take."""
_SLOWNESS_OF_STATIONS, _SLOWNESS_OF_BONUSES = 1.7, 2.5
"""How much longer a step takes with these rules than it does for two players on USA."""


@separate
@allocating
def deal(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> None:
    """Deal all that is hidden, give each opponent a style, and let them make their plans."""
    redeal(board, view, memory.dealt, memory.odds[:], seed)
    for number in range(board.players):
        seat = memory.dealt_seats[number]
        if number == view.mine.seat:
            copy_record(seat, memory.me)
            continue
        copy_record(seat, memory.blank)
        seat.style = memory.styles[branch(seed, -1 - number) % np.uint64(memory.style_count)]
        if not view.table.offer_sizes[number]:
            look(memory.dealt, number, memory.shown)
            prepare(board, memory.shown, seat.mind.notes)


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
        memory.seats[seat].mind.notes.plan.effort = 0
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
        look_around(board, memory.shown, seats[me].mind, choice)
        foresee(board, state, scores, memory.network, seats, choice, memory.shown, verdicts)
        memory.steps += _STEPS_PER_VERDICT
    for seat in range(board.players):
        memory.planning += memory.seats[seat].mind.notes.plan.effort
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
