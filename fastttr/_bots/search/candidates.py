"""The actions that a hint tries besides those that the expert ranks."""

from fastttr._base.arrays import Ints
from fastttr._bots.planner.turn import choose
from fastttr._bots.search.memory import MOST_CANDIDATES, SearchMemory
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, KEEP, TAKE_FACE_UP
from fastttr._game.layout import ROW, TUNNEL, BoardRecord, ViewRecord
from fastttr._game.legal import is_legal
from fastttr._game.rare_moves import rare_range
from fastttr._runtime.compiler import allocating, inner


@allocating
def add_rare_moves(
    board: BoardRecord, view: ViewRecord, memory: SearchMemory, stream: Ints
) -> None:
    """At a tunnel, or in a phase that only some maps have. The planner's choice comes first."""
    memory.count = 0
    add_action(board, view, memory, choose(board, view, memory.me.mind.notes, stream))
    first, stop = BACK_OUT, KEEP
    if view.table.phase != TUNNEL:
        first, stop = rare_range(board, view.table)
    for action in range(first, stop):
        add_action(board, view, memory, action)


@inner
def add_cards(board: BoardRecord, view: ViewRecord, memory: SearchMemory) -> None:
    """A blind card, and each kind that lies face up."""
    add_action(board, view, memory, DRAW_BLIND)
    for place in range(ROW):
        is_repeat = False
        for earlier in range(place):
            is_repeat |= view.table.face_up[earlier] == view.table.face_up[place]
        if not is_repeat:
            add_action(board, view, memory, TAKE_FACE_UP + place)


@inner
def add_action(board: BoardRecord, view: ViewRecord, memory: SearchMemory, action: int) -> None:
    is_new = memory.count < MOST_CANDIDATES
    for i in range(memory.count):
        is_new &= memory.actions[i] != action
    if is_new and is_legal(board, view.table, view.mine, action):
        memory.actions[memory.count] = action
        memory.count += 1
