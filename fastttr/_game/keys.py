"""From a BOARD record back to its `Board`, by 64 bits of the board's hash.

A record holds no address, so it can be copied or sent anywhere. The key lies in the last places of
its `claims`, which only a board of 256 gray routes of 16 cars fills.
"""

from weakref import WeakValueDictionary

import numpy as np

from fastttr._board.board import Board
from fastttr._game.layout import BoardRecord
from fastttr._runtime.compiler import portable

NO_BOARD = (
    "this board record's Board is not in use in this process: keep the Board, or send it along, "
    "and call jit.board_record on it here"
)
_KEY_PLACES = 4

_boards: WeakValueDictionary[int, Board] = WeakValueDictionary()
"""By id, all that have a record. Several of them can be equal."""
_by_key: WeakValueDictionary[int, Board] = WeakValueDictionary()


def write_key(record: BoardRecord, board: Board) -> None:
    """Once the record has its claims."""
    if record.first_set_claim - record.first_claim[0] <= len(record.claims) - _KEY_PLACES:
        record["claims"]["route"][-_KEY_PLACES:] = np.array([_key_of(board)], ">i8").view(">i2")
        _boards[id(board)] = _by_key[_key_of(board)] = board


@portable
def key_in(record: BoardRecord) -> int:
    key = 0
    for place in range(len(record.claims) - _KEY_PLACES, len(record.claims)):
        key = (key & 0x7FFF_FFFF_FFFF) << 16 | int(record.claims[place]["route"]) & 0xFFFF
    return key | 1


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
