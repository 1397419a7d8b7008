"""A board's programs, for a bot that has only the board's record."""

import numba

from fastttr._board.board import Board
from fastttr._game.keys import NO_BOARD, board_with
from fastttr._game.layout import BoardRecord
from fastttr._graph.programs import Programs, programs_of
from fastttr._runtime.compiler import allocating
from fastttr._runtime.shelves import Shelf, shelf_reader

SHELF = Shelf(board_with, lambda board: programs_of(board._compiled).with_trees)
_ANY_PROGRAMS = programs_of(Board([(0, 1, 1)], [(0, 1, 1)])._compiled).without_trees
_read = shelf_reader(f"{__name__}:SHELF", numba.typeof(_ANY_PROGRAMS), NO_BOARD)  # type: ignore[no-untyped-call]


@allocating
def programs_of_board(board: BoardRecord) -> Programs:
    """With the tree program, which the first call may have to compile.

    Call it from a function that counts references, and pass the result down. An `inner` one would
    never let go of the programs.
    """
    programs: Programs = _read(board.key)
    return programs
