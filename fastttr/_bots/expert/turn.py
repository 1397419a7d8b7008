"""The expert's choice of action."""

from fastttr._base.arrays import Ints
from fastttr._bots.expert.memory import (
    MEMORY,
    AnalysisRecord,
    ChoiceRecord,
    DrawValueRecord,
    memory_in,
)
from fastttr._bots.expert.moves import (
    add_card,
    add_cards,
    add_claim,
    add_claims,
    add_keeps,
    add_move,
    begin_move,
)
from fastttr._bots.expert.network import INPUTS, POINTS
from fastttr._bots.expert.position import describe_position, study_board
from fastttr._bots.expert.tickets import value_a_draw
from fastttr._bots.moves import check_memory, route_claimed
from fastttr._bots.needs import build_station, turns_left
from fastttr._bots.planner import turn as planner
from fastttr._bots.planner.notes import PLANNERS_WEIGHTS, NotesRecord
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, NO_ACTION, PASS
from fastttr._game.layout import NOT_LAST_ROUND, OVER, TUNNEL, TURN, BoardRecord, ViewRecord
from fastttr._game.piles import tickets_left
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._runtime.compiler import allocating, callback, inner, separate
from fastttr._runtime.networks import WEIGHT_BITS, NetworkRecord, round_inputs, score_moves

VERSION = 2
_FIRST_EXACT = len(PLANNERS_WEIGHTS)
_LEAST_HABIT = 0.3
"""A habit counts in its weight's own size, and this much more, so that small ones can grow."""
_MEMORY_BYTES = MEMORY.itemsize


@callback
def expert(board: BoardRecord, view: ViewRecord, words: Ints, stream: Ints) -> int:
    check_memory(words, _MEMORY_BYTES)
    memory = memory_in(words)
    return choose(board, view, memory.network, memory.analysis, memory.choice, stream)


@separate
@allocating
def choose(
    board: BoardRecord,
    view: ViewRecord,
    network: NetworkRecord,
    analysis: AnalysisRecord,
    choice: ChoiceRecord,
    stream: Ints,
) -> int:
    """The best move. It leaves all those that it scored in `choice`; none, if it had no doubt."""
    choice.count = 0
    if not analysis.notes.is_exact:
        _take_up_habits(board, view, network, analysis.notes)
    if view.table.phase == TUNNEL or view.table.phase > OVER:
        return planner.choose(board, view, analysis.notes, stream)
    if view.table.offer_sizes[view.mine.seat]:
        look_around(board, view, analysis, choice)
        add_keeps(board, view, analysis, choice)
    else:
        usual = planner.choose(board, view, analysis.notes, stream)
        if usual == PASS or usual >= board.first_rule_action:  # The network knows neither.
            return usual
        prize = analysis.notes.traits.prize
        if prize != NO_ROUTE and route_claimed(board, usual) == prize:  # Nor any route so rich.
            return usual
        _read_position(board, view, analysis, choice)
        _add_moves(board, view, analysis, choice, usual)
    moves = choice.moves[: choice.count]
    score_moves(network, choice.inputs[:INPUTS], moves, choice.units, choice.scores[:])
    best = 0
    for i in range(choice.count):
        if choice.scores[i] > choice.scores[best]:
            best = i
    return int(choice.actions[best])


@inner
def _take_up_habits(
    board: BoardRecord, view: ViewRecord, network: NetworkRecord, notes: NotesRecord
) -> None:
    """Turn the planner's notes into the expert's: exact plans, and weights of its own."""
    planner.note_bonuses(board, view, notes)
    values, habits = notes.weights.values, network.habits[0 if notes.traits.is_classic else 1]
    for i in range(len(values)):
        least = 0 if i >= _FIRST_EXACT else _LEAST_HABIT
        values[i] += (abs(values[i]) + least) * habits[i] / (1 << WEIGHT_BITS)
    notes.is_exact, notes.plan.is_made = True, 0


@separate
@allocating
def look_around(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    """Make my plans, and put the position's inputs at the start of `choice.inputs`."""
    analysis.notes.turns = turns_left(board, view)
    planner.take_stock(board, view, analysis.notes)
    _read_position(board, view, analysis, choice)


@allocating
def _read_position(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    study_board(board, view, analysis, choice)
    describe_position(board, view, analysis, choice.position)
    round_inputs(choice.position.values[:], choice.inputs[:])


@allocating
def _add_moves(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord, usual: int
) -> None:
    """The planner's own move comes first."""
    notes = analysis.notes
    if view.table.phase == TURN and tickets_left(view.table):
        value_a_draw(board, view, analysis)
    planner.best_card(board, view, notes)  # For what it notes of each card's worth.
    if usual <= DRAW_BLIND:
        add_card(board, view, analysis, choice, usual)
    elif route_claimed(board, usual) != NO_ROUTE:
        add_claim(board, view, analysis, choice, usual)
    else:
        _add_other(choice, analysis.draw_value, usual)
    if usual <= DRAW_BLIND or view.table.turns_left == NOT_LAST_ROUND:
        # In the last round a card cannot be played, so it never beats a move that scores.
        add_cards(board, view, analysis, choice)
    if view.table.phase == TURN:
        _add_other(
            choice, analysis.draw_value, DRAW_TICKETS if tickets_left(view.table) else NO_ACTION
        )
        _add_other(
            choice, analysis.draw_value, build_station(board, view, notes.plan, notes.needs, True)
        )
        add_claims(board, view, analysis, choice)


@inner
def _add_other(choice: ChoiceRecord, draw: DrawValueRecord, action: int) -> None:
    if begin_move(choice, action):
        choice.move.is_draw, choice.move.is_station = action == DRAW_TICKETS, action != DRAW_TICKETS
        if action == DRAW_TICKETS:
            choice.move.draw_gain, choice.move.draw_lead = draw.gain / POINTS, draw.lead / POINTS
            choice.move.is_valued = draw.is_valued
        add_move(choice)
