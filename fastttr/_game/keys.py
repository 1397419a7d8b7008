"""From a BOARD record back to its `Board`, by 64 bits of the board's hash.

A record holds no address, so it can be copied or sent anywhere.
"""

from weakref import WeakValueDictionary

from fastttr._board.board import Board
from fastttr._game.layout import BoardRecord

NO_BOARD = (
    "this board record's Board is not in use in this process: keep the Board, or send it along, "
    "and call jit.board_record on it here"
)

_boards: WeakValueDictionary[int, Board] = WeakValueDictionary()
"""By id, all that have a record. Several of them can be equal."""
_by_key: WeakValueDictionary[int, Board] = WeakValueDictionary()


def write_key(record: BoardRecord, board: Board) -> None:
    record.key = _key_of(board)
    _boards[id(board)] = _by_key[_key_of(board)] = board


def board_with(key: int) -> Board | None:
    board = _by_key.get(key)
    if board is None:  # An equal one may have outlived it.
        for reference in _boards.valuerefs():
            if (other := reference()) is not None and _key_of(other) == key:
                board = _by_key[key] = other
    return board


def _key_of(board: Board) -> int:
    """Positive, and never 0."""
    return int(board._hash[:16], 16) >> 1 | 1
