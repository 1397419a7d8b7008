"""A bot gets its tables from the record that it is given, whatever has become of that record."""

import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._game.models import model_of_board
from fastttr._graph.programs import programs_of
from fastttr._jit.lookup import SHELF
from fastttr._runtime.compiler import kernel

pytestmark = pytest.mark.slow


@numba.njit(nogil=True)
def fetched(board):
    return jit.tables(board)


@kernel
def fetched_programs(board):
    return model_of_board(board).programs


def ring(points, cities=6):
    pairs = [(i, (i + 1) % cities) for i in range(cities)]
    tickets = [(a, b, points) for a in range(6) for b in range(a)]
    return ttr.Board([(a, b, 2) for a, b in pairs], tickets)


def boards():
    yield from map(ttr.load_board, ["usa", "europe", "switzerland"])
    yield from (ttr.load_board("usa", tickets="mega"), ring(3), ring(3, cities=100))


def is_same(found, expected):
    if isinstance(expected, tuple):
        return all(is_same(*pair) for pair in zip(found, expected, strict=True))
    return np.array_equal(found, expected)


def copied(record):
    return pickle.loads(pickle.dumps(record))


def test_each_record_gives_its_own_boards_tables_and_programs():
    for board in 2 * list(boards()):
        record = jit.board_record(board, 2)
        assert is_same(fetched(record), jit.tables(board))
        assert is_same(jit.tables(copied(record)), jit.tables(board))
        assert is_same(fetched_programs(record), programs_of(board._compiled).with_trees)


def test_an_equal_mark_is_not_enough():
    first, second = ring(4), ring(5)
    vars(second)["_hash"] = first._hash[:8] + second._hash[8:]
    records = [jit.board_record(board, 2) for board in (first, second)]
    assert records[0].mark == records[1].mark
    assert not is_same(*map(fetched, records))


def test_a_record_keeps_its_board_and_a_copy_does_not():
    record = jit.board_record(ring(6), 2)
    gc.collect()
    copy, tables = copied(record), fetched(record)
    del record
    gc.collect()
    for ask in (fetched, jit.tables):
        with pytest.raises(ttr.FastTTRError, match="Board is not in use"):
            ask(copy)
    fetched(jit.board_record(ring(7), 2))  # This must not take the place of those still held.
    again = jit.board_record(ring(6), 3)
    assert is_same(tables, jit.tables(again))
    assert is_same(fetched(copy), tables)


def test_an_equal_board_that_dies_takes_nothing_with_it():
    record = jit.board_record(ring(8), 2)
    fetched(jit.board_record(ring(8), 2))
    gc.collect()
    assert is_same(fetched(record), jit.tables(ring(8)))


def test_boards_come_and_go_on_threads_and_leave_nothing():
    def visit(points):
        board = ring(points)
        assert is_same(fetched(jit.board_record(board, 2)), jit.tables(board))
        return weakref.ref(programs_of(board._compiled).graph.arcs)

    gc.collect()
    before = len(SHELF._open)
    with ThreadPoolExecutor(4) as pool:
        arrays = list(pool.map(visit, range(10, 110)))
    gc.collect()
    assert not any(array() is not None for array in arrays)
    assert len(SHELF._open) <= before


def test_a_board_is_not_prepared_until_a_bot_asks():
    board = ring(9)
    jit.new_game(jit.board_record(board, 2), 0)
    assert "with_trees" not in vars(programs_of(board._compiled))


def keeps_cheapest(board, view, memory, stream):
    if view.table.phase != jit.OPENING:
        return jit.random_action(board, view, stream)
    costs = jit.offer_costs(jit.tables(board), view)
    for bits in range(len(costs)):
        if not jit.is_legal(board, view, jit.KEEP + bits):
            costs[bits] = ttr.UNREACHABLE + 1
    return jit.KEEP + costs.argmin()


def test_one_bot_plays_every_board_compiled_or_not():
    compiled = numba.njit(keeps_cheapest)
    for board in list(boards())[:5]:
        game = ttr.Game(board, 2, seed=3)
        assert ttr.Bot(compiled).act(game) == ttr.Bot(keeps_cheapest).act(game)
        fast = ttr.simulate(board, [compiled, "random"], games=40, seed=1, threads=2)
        slow = ttr.simulate(board, [keeps_cheapest, "random"], games=2, seed=1)
        assert np.array_equal(fast.scores[:2], slow.scores)


_CACHED = """
import numba, fastttr as ttr
from fastttr import jit
FROZEN = jit.board_record(ttr.load_board("europe"), 2)

@numba.njit(cache=True)
def fetched(board):
    return jit.tables(board)

@numba.njit
def frozen():
    return fetched(FROZEN)

assert fetched(FROZEN).board_mark == frozen().board_mark == jit.tables(FROZEN).board_mark
print(sum(fetched.stats.cache_hits.values()))
"""


def test_a_cached_function_and_a_frozen_record_work_in_a_new_process(tmp_path):
    script = tmp_path / "cached.py"
    script.write_text(_CACHED)
    runs = [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)]
    assert [run.strip() for run in runs] == ["0", "1"]
