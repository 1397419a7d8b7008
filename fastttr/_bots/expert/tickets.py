"""What tickets are worth to the expert, by the values of draws."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._bots.expert.memory import AnalysisRecord
from fastttr._bots.expert.position import progress_of
from fastttr._game.guess import unseen_tickets
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.models import model_of_board
from fastttr._game.piles import fewest_to_keep, tickets_left
from fastttr._game.values import estimate_view, offer_of
from fastttr._runtime.chance import branch, shuffle
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.halting import never_halt
from fastttr._runtime.records import clear_record

_FIELD = (0.35, 0.35, 0.15, 0.15)
"""The share of each style among the opponents that it expects."""
_FRESH_SHARE = 0.6
_DRAWS_TRIED = 5
_MOST_DRAWN = 4
_MOST_PLANNED = 2
"""With more routes than this still to claim, it does not look at what a draw would bring."""
_EFFORT_OF_A_WAY = 6
"""About as long as this many paths take."""


@allocating
def value_offer(board: BoardRecord, view: ViewRecord) -> tuple[NDArray[Any], int]:
    """An ESTIMATE for each way to keep the open draw, and the best way."""
    model, fewest = model_of_board(board), fewest_to_keep(board, view.table)
    field, offer, halt = np.array(_FIELD), offer_of(view), never_halt()
    estimates, best = estimate_view(
        model, view, board.players, board.closes_twins, fewest, field, offer, halt
    )
    return estimates[0], best[0]


@inner
def is_surely_worse(values: NDArray[Any], kept: int) -> bool:
    """Whether another way differs only in complete or hopeless tickets, and scores more."""
    settled, ticket = 0, 1
    while ticket < len(values):
        settled |= ticket * (values[ticket].finish in (0.0, 1.0))
        ticket *= 2
    changes, is_worse = settled, False
    while changes:
        is_worse |= values[kept ^ changes].points > values[kept].points
        changes = (changes - 1) & settled
    return is_worse


@separate
@allocating
def value_a_draw(board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord) -> None:
    """Note what a draw would gain. That lasts until I build or keep, or time runs much shorter."""
    draw, notes, me = analysis.draw_value, analysis.notes, view.mine.seat
    progress = progress_of(board, view, me)
    if draw.is_valued and draw.progress == progress and notes.turns > _FRESH_SHARE * draw.turns:
        return
    clear_record(draw)
    if notes.plan.size > _MOST_PLANNED or analysis.draw.fitting == 0:
        return
    unseen = unseen_tickets(board, view, False)
    size = min(board.later_tickets, tickets_left(view.table), len(unseen), _MOST_DRAWN)
    draws, stream = np.empty((_DRAWS_TRIED, size), np.int64), np.empty(1, np.uint64)
    stream[0] = branch(np.uint64(view.table.turn), 0)
    shuffle(unseen, stream)
    for row in range(_DRAWS_TRIED):
        for i in range(size):
            draws[row, i] = unseen[(row * size + i) % len(unseen)]
    model, field, halt = model_of_board(board), np.array(_FIELD), never_halt()
    estimates, best = estimate_view(
        model, view, board.players, board.closes_twins, board.later_keep, field, draws, halt
    )
    notes.plan.effort += _EFFORT_OF_A_WAY * estimates.size
    draw.is_valued, draw.progress, draw.turns = True, progress, notes.turns
    for row in range(_DRAWS_TRIED):
        kept, undrawn = estimates[row, best[row]], estimates[row, 0]
        draw.gain += (kept.points - undrawn.points) / _DRAWS_TRIED
        draw.lead += (kept.lead - undrawn.lead) / _DRAWS_TRIED
