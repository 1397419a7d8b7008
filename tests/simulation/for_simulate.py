"""What test_simulate.py shares with other tests."""

import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit

FAIR, SCRIBBLES, REWRITES_RULES, WASTES_CHANCE, RAISES, PASSES, STRAYS = range(7)
HABIT, CALLS = range(2)
FAULTY_CALL = 30


def moody(board, view, memory, stream):
    """Plays as `random` does, but for a habit. One function for all of them compiles just once."""
    habit = memory[HABIT]
    memory[CALLS] += 1
    if memory[CALLS] > 1 and view.table.phase == jit.OPENING:
        raise RuntimeError("this memory is not mine, or is left from another game")
    # Only some games go wrong, so that the error has a number to get right.
    if habit >= RAISES and memory[CALLS] == FAULTY_CALL and view.mine.tickets[0] % 8 == 3:
        if habit == RAISES:
            raise KeyError("no idea")
        return jit.PASS if habit == PASSES else 1 << 40
    action = jit.random_action(board, view, stream)
    if habit == WASTES_CHANCE:
        jit.random_below(stream, 6)
        return np.int64(jit.legal_actions(board, view)[0])
    if habit == SCRIBBLES:
        view.mine.hand[:] = 99
        view.table.owners[:] = view.mine.seat
        view.table.trains[:] = 0
    if habit == REWRITES_RULES:
        board.route_points[:] = 99
    return action


MOODY = {"python": moody, "compiled": numba.njit(moody)}


def with_habit(mode, habit):
    return ttr.Bot(MOODY[mode], memory=[habit, 0])


def games_of(result):
    return {name: column.tolist() for name, column in result.columns().items() if name != "bot"}


def failure(board, bots, **options):
    with pytest.raises(ttr.BotError) as caught:
        ttr.simulate(board, bots, **options)
    return caught.value
