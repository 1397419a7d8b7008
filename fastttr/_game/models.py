"""A board's programs and its model of draws, for a bot that has only the board's record."""

import numba

from fastttr._board.board import Board
from fastttr._game.keys import NO_BOARD, board_with
from fastttr._game.layout import BoardRecord
from fastttr._runtime.compiler import allocating
from fastttr._runtime.shelves import Shelf, shelf_reader
from fastttr._values.draw_values import blank_model, model_of
from fastttr._values.model import Model

SHELF = Shelf(board_with, model_of)
_ANY_MODEL = blank_model(Board([(0, 1, 1)], [(0, 1, 1)]))
_read = shelf_reader(f"{__name__}:SHELF", numba.typeof(_ANY_MODEL), NO_BOARD)  # type: ignore[no-untyped-call]


@allocating
def model_of_board(board: BoardRecord) -> Model:
    """The first call may have to compile the board's tree program.

    Call it from a function that counts references, and pass the result down. An `inner` one would
    never let go of the model.
    """
    model: Model = _read(board.key)
    return model
