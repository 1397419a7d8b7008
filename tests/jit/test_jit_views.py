"""In compiled code a view is a value, and belongs to one board."""

import pickle

import numba
import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys

import fastttr as ttr
from fastttr import jit


@numba.njit
def advance(board, game, stream):
    jit.step(
        board, game, jit.random_action(board, jit.view(game, jit.current_player(game)), stream)
    )


@numba.njit
def count_changes(board, game, before):
    """`before` starts as a view from Python. Whole views, inner records and arrays are kept."""
    stream, changes = jit.new_stream(0), np.zeros(3, np.int64)
    table, hand = before.table, before.mine.hand
    for _ in range(60):
        advance(board, game, stream)
        now = jit.view(game, 0)
        changes[0] += now.table.deck_size != before.table.deck_size
        changes[1] += now["table"].turn != table.turn
        changes[2] += now.mine.hand.sum() != hand.sum()
        before, table, hand = now, jit.view(game, 0).table, jit.view(game, 0).mine.hand
    return changes


@numba.njit
def own_view(game):
    return jit.view(game, 0)


@numba.njit
def history(board, game):
    stream, views = jit.new_stream(0), []
    for _ in range(30):
        advance(board, game, stream)
        views.append(own_view(game))
    views[0].table.turn = 99
    return views


@pytest.mark.slow
def test_a_kept_view_stays_as_it_was(usa):
    board, counts = jit.board_record(usa, 2), []
    for count in (count_changes, count_changes.py_func):
        game = jit.new_game(board, 0)
        counts.append(count(board, game, jit.view(game, 0)).tolist())
    assert counts[0] == counts[1]
    assert min(counts[0]) > 10


def test_views_can_be_returned_and_collected(usa):
    board = jit.board_record(usa, 2)
    compiled, plain = (run(board, jit.new_game(board, 0)) for run in (history, history.py_func))
    assert compiled == plain
    assert compiled[0].table.turn == 99
    assert len({view.tobytes() for view in compiled}) == 30


def test_views_are_freed(usa):
    board = jit.board_record(usa, 2)

    def blocks_in_use_after(games):
        for seed in range(games):
            game = jit.new_game(board, seed)
            history(board, jit.copy_game(game))
            count_changes(board, game, jit.view(game, 0))
        counts = rtsys.get_allocation_stats()
        return counts.mi_alloc - counts.mi_free

    _nrt_python.memsys_enable_stats()
    try:
        before = blocks_in_use_after(1)
        assert blocks_in_use_after(100) < before + 20  # A few spare blocks are kept.
    finally:
        _nrt_python.memsys_disable_stats()


@pytest.mark.slow
def test_threads_do_not_share_views(usa):
    def last_turns(board):
        turns = np.empty(200, np.int64)
        for seed in numba.prange(len(turns)):
            game, stream = jit.new_game(board, np.int64(seed)), jit.new_stream(0)
            while not jit.is_over(game):
                advance(board, game, stream)
            turns[seed] = jit.view(game, 0).table.turn
        return turns.sum()

    board = jit.board_record(usa, 2)
    assert numba.njit(last_turns, parallel=True)(board) == numba.njit(last_turns)(board)


def test_threads_can_read_one_view(usa):
    def hidden_reds(board, game):
        view, reds = jit.view(game, 0), 0
        for seed in numba.prange(100):
            dealt = jit.redeal(board, view, np.int64(seed))
            reds += jit.view(dealt, 1).mine.hand[0] + view.mine.hand[0]
        return reds

    board = jit.board_record(usa, 2)
    given = board, jit.new_game(board, 0)
    assert numba.njit(hidden_reds, parallel=True)(*given) == hidden_reds(*given)


def test_a_built_in_bot_takes_a_view_without_being_compiled_again(usa):
    bot, game = ttr.load_bot("random"), jit.new_game(jit.board_record(usa, 2), 0)
    choose = bot.choose

    def ask(board, game, memory):
        return choose(board, jit.view(game, 0), memory, jit.new_stream(0))

    given = jit.board_record(usa, 2), game, bot.memory
    assert numba.njit(ask)(*given) == ask(*given)
    assert len(choose.signatures) == 1


def variants(usa):
    """Boards of the same sizes as USA."""
    return [
        usa.replace(tickets=usa.tickets[::-1]),
        usa.replace(routes=usa.routes[::-1]),
        usa.replace(rules=usa.rules.replace(trains=40)),
    ]


def test_a_mismatch_is_refused_everywhere(usa, europe):
    game = jit.from_game(ttr.Game(usa, 2, seed=0))
    view, stream = jit.view(game, 0), jit.new_stream(0)
    others = [europe, *variants(usa)]
    for board in [jit.board_record(usa, 3), *(jit.board_record(other, 2) for other in others)]:
        for call, *rest in [
            (jit.redeal, view, 0),
            (jit.legal_actions, view),
            (jit.is_legal, view, jit.KEEP + 7),
            (jit.random_action, view, stream),
            (jit.special_action, view),
            (jit.thrifty_claim, view, 0),
            (jit.ticket_path, view, 0),
            (jit.step, game, jit.KEEP + 7),
            (jit.scores, game),
            (jit.places, game),
        ]:
            with pytest.raises(ttr.FastTTRError, match="another board, deck, rules or number"):
                call(board, *rest)
    for other in others:
        with pytest.raises(ttr.FastTTRError, match="another board, deck or rules"):
            jit.offer_costs(jit.tables(other, large_hands=False), view)


def test_an_equal_board_is_no_mismatch(usa):
    view = jit.view(jit.new_game(jit.board_record(usa, 2), 0), 0)
    for same in (pickle.loads(pickle.dumps(usa)), ttr.Board.from_dict(usa.to_dict())):
        assert jit.is_legal(jit.board_record(same, 2), view, jit.KEEP + 7)


@pytest.mark.parametrize("prepare", [numba.njit, lambda bot: bot])
def test_a_bots_view_is_checked_too(usa, prepare):
    tables = jit.tables(usa)

    def choose(board, view, memory, stream):
        jit.offer_costs(tables, view)
        return jit.random_action(board, view, stream)

    bot = ttr.Bot(prepare(choose))
    ttr.simulate(usa, [bot, "random"], 1)
    with pytest.raises(ttr.FastTTRError, match="another board, deck or rules"):
        ttr.simulate(variants(usa)[0], [bot, "random"], 1)


def test_an_observed_game_has_its_boards_mark(usa):
    game = ttr.Game.from_observation(usa, ttr.Game(usa, 2, seed=0).view(0), seed=0)
    assert jit.scores(jit.board_record(usa, 2), jit.from_game(game)).tolist() == [0, 0]


def test_a_bot_in_python_can_keep_its_views(usa):
    views, turns = [], []

    def choose(board, view, memory, stream):
        views.append(view)
        turns.append(int(view.table.turn))
        return jit.random_action(board, view, stream)

    ttr.simulate(usa, [choose, "random"], 1)
    assert [view.table.turn for view in views] == turns
