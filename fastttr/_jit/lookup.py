"""`jit.tables`, for a `Board` or for the record that a bot is given."""

from __future__ import annotations

import functools
from typing import Any
from weakref import WeakKeyDictionary

import numba
import numpy as np
from numba.core import cgutils, imputils
from numba.extending import overload

from fastttr._base.errors import FastTTRError
from fastttr._base.values import yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.compiled import Compiled
from fastttr._game.keys import NO_BOARD, board_with
from fastttr._game.layout import BOARD, BoardRecord
from fastttr._jit.tables import Tables, new_tables
from fastttr._runtime.shelves import Shelf, shelf_reader

_cgutils: Any = cgutils
_imputils: Any = imputils
_numba: Any = numba
_RECORD = _numba.from_dtype(BOARD)
_known: WeakKeyDictionary[Compiled, Tables] = WeakKeyDictionary()


def tables(board: Board | BoardRecord, *, large_hands: bool = True) -> Tables:
    """What the queries need to know of a board. It is read-only, so threads can share it.

    A bot calls it on the `board` that it is given, in compiled code too. The first call compiles
    the board's tree program, in about half a second for a map of your own. After that a compiled
    call takes a fraction of a microsecond, and does not need the GIL.

    Parameters
    ----------
    board : Board or record
        Compiled code takes only a record, as a bot is given it or from `board_record`.
    large_hands : bool
        From Python, False leaves out the tree program, for code that needs no networks, or only
        those of a few tickets.

    Returns
    -------
    Tables

    Raises
    ------
    FastTTRError
        If `board` is neither. Also for a copy of a record whose `Board` is gone, or has had no
        record or game in this process.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> jit.tables(jit.board_record(usa, 2)) is jit.tables(usa)
    True
    """
    board = _board_of(board)
    if not yes_or_no(large_hands, "large_hands"):
        return new_tables(board, large_hands=False)
    found = _known.get(board._compiled)
    return _known.setdefault(board._compiled, new_tables(board)) if found is None else found


def _board_of(given: Any) -> Board:
    if not isinstance(given, np.void) or given.dtype != BOARD:
        return require_board(given)
    record: Any = given.view((np.record, given.dtype))
    board = board_with(int(record.key))
    if board is None:
        raise FastTTRError(NO_BOARD)
    return board


SHELF = Shelf(board_with, tables)


@functools.cache
def _reader() -> Any:
    any_tables = new_tables(Board([(0, 1, 1)], [(0, 1, 1)]), large_hands=False)
    return shelf_reader(f"{__name__}:SHELF", _numba.typeof(any_tables), NO_BOARD)


@overload(tables)
def _compiled_tables(board: Any) -> Any:
    read = _reader()

    def tables_of_record(board: Any) -> Any:
        return read(board.key)

    return tables_of_record if board == _RECORD else None


@_imputils.lower_constant(_RECORD)  # type: ignore[untyped-decorator]
def _global_record(context: Any, builder: Any, kind: Any, record: Any) -> Any:
    """Numba would store a global record byte by byte, which takes minutes to compile."""
    contents = _cgutils.make_bytearray(record.tobytes())
    copy = _cgutils.add_global_variable(builder.module, contents.type, "board_record")
    copy.linkage, copy.initializer, copy.align = "internal", contents, 64
    return builder.bitcast(copy, context.get_value_type(kind))
