"""`simulate`, and the contract that it holds bots to."""

import pickle
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import jit
from fastttr._game.layout import STATE
from fastttr._runtime.halting import NEVER_HALT
from fastttr._simulation.driver import play_games
from fastttr._simulation.simulate import _play
from tests.helpers import grid_board
from tests.runtime.for_processes import SETUP, interrupt, posix_only
from tests.simulation.for_simulate import (
    FAIR,
    FAULTY_CALL,
    MOODY,
    PASSES,
    RAISES,
    REWRITES_RULES,
    SCRIBBLES,
    STRAYS,
    WASTES_CHANCE,
    failure,
    games_of,
    with_habit,
)

BOTS = ["greedy", "random"]
POSITION = ("owners", "ticket_owners", "station_owners")


def first_legal(board, view, memory, stream):
    return jit.legal_actions(board, view)[0]


def card_drawer(board, view, memory, stream):
    """The same as `first_legal`, while that fits an int8; an illegal action after."""
    return np.int8(min(jit.legal_actions(board, view)[0], 100))


both_modes = pytest.mark.parametrize("mode", MOODY)


def histories(result):
    return [result.replay(i).history for i in range(result.games)]


def test_games_depend_only_on_the_seed_and_their_number(europe):
    result = ttr.simulate(europe, BOTS, 301, seed=5, threads=1)
    for threads in (None, 3):
        assert games_of(ttr.simulate(europe, BOTS, 301, 5, threads)) == games_of(result)
    assert_array_equal(ttr.simulate(europe, BOTS, 7, seed=5).scores, result.scores[:7])
    assert len(np.unique(result.scores, axis=0)) > 250
    assert (ttr.simulate(europe, BOTS, 301, seed=6).scores != result.scores).mean() > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    "pool",
    [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(1, get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_an_executor_plays_the_same_games(usa, pool):
    cases = [(BOTS, 200), ([first_legal, "greedy"], 4)]
    wanted = [games_of(ttr.simulate(usa, *case)) for case in cases]
    faulty = ["random", with_habit("python", RAISES)]
    with pool() as executor:
        assert [games_of(ttr.simulate(usa, *case, executor=executor)) for case in cases] == wanted
        error = failure(usa, faulty, games=50, executor=executor)
    assert (error.bot, error.record) == ("moody", failure(usa, faulty).record)


def test_replays_agree_with_the_arrays(europe):
    result = ttr.simulate(europe, [*BOTS, "greedy"], 6, seed=2**64 - 1)
    for i in range(result.games):
        game = result.replay(i)
        scores = game.standings().scores
        assert game.is_over
        assert (game.turn, len(game.history)) == (result.turns[i], result.steps[i])
        assert game.winners == tuple(np.flatnonzero(result.winners[i]))
        assert [s.final for s in scores] == result.scores[i].tolist()
        assert [len(s.tickets) for s in scores] == result.tickets_held[i].tolist()
        assert [s.tickets_completed for s in scores] == result.tickets_completed[i].tolist()
        assert [s.longest_path for s in scores] == result.longest_paths[i].tolist()
    with pytest.raises(ttr.FastTTRError, match="0 to 5"):
        result.replay(6)


def test_a_replay_stops_at_the_start_of_any_turn(europe):
    result = ttr.simulate(europe, BOTS, 2)
    whole = result.replay(1).history
    assert len(result.replay(1, 0).history) == len(BOTS)  # The opening choices.
    for turn in range(0, result.turns[1], 7):
        game = result.replay(1, turn)
        assert (game.turn, game.phase, game.current_player) == (turn, "turn", turn % 2)
        assert game.history == whole[: len(game.history)]
    assert result.replay(1, result.turns[1]).history == whole
    for turn in (-1, 1.5, result.turns[1] + 1):
        with pytest.raises(ttr.FastTTRError, match=f"turn of game 1 .* 0 to {result.turns[1]},"):
            result.replay(1, turn)


@both_modes
def test_final_positions_are_those_of_the_replays(europe, mode):
    games = 3 if mode == "python" else 40
    result = ttr.simulate(europe, ["greedy", with_habit(mode, FAIR)], games, keep_positions=True)
    replays = [result.replay(i) for i in range(games)]
    for name in POSITION:
        wanted = np.array([getattr(game, name) for game in replays])
        assert (wanted != ttr.FREE).any()
        assert_array_equal(getattr(result, name), wanted, strict=True)
        assert result.to_dict()[name] == wanted.tolist()


@pytest.mark.parametrize("name", ttr.list_boards())
def test_final_positions_give_the_scores_on_every_map(name):
    board = ttr.load_board(name)
    result = ttr.simulate(board, ["random"] * 3, 10, keep_positions=True)
    position = result.owners, result.ticket_owners, 3, result.station_owners
    scores = ttr.final_scores(board, *position, **result.holdings)
    assert_array_equal(scores, result.scores)
    assert_array_equal(result.passengers[9], result.replay(9).passengers, strict=True)
    assert result.passengers.any() == ("passengers" in result.to_dict()) == bool(board.passengers)


@pytest.mark.parametrize("name", ["nordic", "germany"])
def test_python_bots_and_executors_play_the_rare_phases_alike(name):
    board = ttr.load_board(name)
    wanted = ttr.simulate(board, ["random", "random"], 2, keep_positions=True)
    in_python = [lambda *given: jit.random_action(*given[:2], given[3]), "random"]
    with ThreadPoolExecutor(1) as executor:
        found = ttr.simulate(board, in_python, 2, executor=executor, keep_positions=True)
    assert games_of(found) == games_of(wanted)
    assert_array_equal(found.passengers, wanted.passengers)


def test_turn_0_comes_after_the_opening_mix_and_choice():
    game = ttr.simulate(ttr.load_board("germany"), ["random", "random"], 1).replay(0, turn=0)
    assert (game.phase, game.turn, len(game.history)) == ("turn", 0, 4)


def test_final_positions_come_only_on_request(usa):
    plain, kept = ttr.simulate(usa, BOTS, 5), ttr.simulate(usa, BOTS, 5, keep_positions=True)
    assert plain.to_dict() == {k: v for k, v in kept.to_dict().items() if k not in POSITION}
    for name in (*POSITION, "passengers"):
        with pytest.raises(ttr.FastTTRError, match=f"^{name} .*keep_positions=True"):
            getattr(plain, name)


def test_a_replay_that_goes_differently_is_refused(usa):
    manner = [first_legal]
    result = ttr.simulate(usa, [lambda *given: manner[0](*given), "greedy"], 1)
    manner[0] = ttr.load_bot("random").choose
    with pytest.raises(ttr.FastTTRError, match="went differently"):
        result.replay(0)


def test_summary_and_progress(usa):
    reports = []
    result = ttr.simulate(usa, BOTS, 500, progress=lambda *report: reports.append(report))
    assert reports == sorted(set(reports))
    assert reports[-1] == (500, 500)
    greedy, random = result.summary().seats
    assert greedy.win_rate > 0.9
    assert greedy.win_rate + random.win_rate == pytest.approx(1)
    assert random.mean_score == pytest.approx(result.scores[:, 1].mean())
    assert random.score_deviation == pytest.approx(result.scores[:, 1].std())
    assert f"{greedy.mean_score:.1f}" in str(result)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_a_bot_plays_alike_in_python_and_compiled_and_the_driver_compiles_once(europe):
    wanted = histories(ttr.simulate(europe, ["random", "greedy", "random"], 3))
    for mode in MOODY:
        bot = with_habit(mode, FAIR)
        assert histories(ttr.simulate(europe, [bot, "greedy", bot], 3)) == wanted
    assert len(play_games.signatures) == 1


@both_modes
def test_memory_is_fresh_for_each_game_and_seat(usa, mode):
    bot = with_habit(mode, FAIR)
    games = 3 if mode == "python" else 300
    result = ttr.simulate(usa, [bot, bot], games, threads=1)
    assert games_of(result) == games_of(ttr.simulate(usa, ["random"] * 2, games))
    assert bot.memory.tolist() == [FAIR, 0]


@both_modes
def test_a_bots_stream_disturbs_no_shuffle_and_no_other_bot(usa, mode):
    wasteful = ttr.simulate(usa, [with_habit(mode, WASTES_CHANCE), "random"], 2)
    assert games_of(wasteful) == games_of(ttr.simulate(usa, [first_legal, "random"], 2))


@both_modes
def test_scribbling_on_the_view_changes_nothing(usa, mode):
    result = ttr.simulate(usa, [with_habit(mode, SCRIBBLES), "greedy"], 2)
    assert histories(result) == histories(ttr.simulate(usa, ["random", "greedy"], 2))


@both_modes
def test_scribbling_on_the_board_changes_no_rule(usa, mode):
    result = ttr.simulate(usa, [with_habit(mode, REWRITES_RULES), "random"], 2)
    assert games_of(result) == games_of(ttr.simulate(usa, ["random", "random"], 2))


@pytest.mark.parametrize("name", [n for n in ttr.list_bots() if len(ttr.load_bot(n).memory)])
def test_a_built_in_bot_refuses_too_little_memory(usa, name):
    starved = ttr.Bot(ttr.load_bot(name).choose, memory=1)
    assert "all of its own memory" in str(failure(usa, [starved, "random"], games=1))


@both_modes
@pytest.mark.parametrize(
    ("habit", "words"),
    [
        (RAISES, "raised KeyError: 'no idea'"),
        (PASSES, f"chose the illegal action {jit.PASS} (pass)"),
        (STRAYS, f"returned {1 << 40}, which is not an action"),
    ],
)
def test_a_faulty_bot_stops_the_run_with_a_record(usa, mode, habit, words):
    error = failure(usa, ["greedy", with_habit(mode, habit)], games=100, threads=2)
    assert str(error) == f"in game {error.game}, the bot 'moody' in seat 1 {words}"
    assert error.bot == "moody"
    assert isinstance(error.__cause__, KeyError) == (habit == RAISES)
    # No earlier game fails, and this one went as it would have with a sound bot.
    ttr.simulate(usa, ["greedy", with_habit("compiled", habit)], games=error.game)
    sound = ttr.simulate(usa, BOTS, error.game + 1).replay(error.game)
    game, calls = ttr.Game(usa, 2, sound.seed), 1
    for action in sound.history:
        if game.current_player == 1:
            if calls == FAULTY_CALL:
                break
            calls += 1
        game.step(action)
    assert ttr.Game.from_dict(error.record).to_dict() == game.to_dict()


@pytest.mark.parametrize("value", [None, 16.0, True, "pass", -1, 10**30])
def test_a_python_bot_must_return_an_action(usa, value):
    error = failure(usa, ["random", ttr.Bot(lambda *_: value, "odd")])
    assert f"'odd' in seat 1 returned {value!r}, which is not" in str(error)
    assert len(ttr.Game.from_dict(error.record).history) == 1


@pytest.mark.parametrize(
    ("choose", "words"),
    [
        (lambda board, view, memory, stream: None, "must return an integer"),
        (lambda board, view, memory, stream: 16.0, "must return an integer"),
        (lambda board, view, memory, stream: view.deck[0], "does not compile.*deck"),
        (lambda board, view: 0, "does not compile"),
    ],
)
def test_a_compiled_bot_of_the_wrong_type_is_refused(usa, choose, words):
    bots = [ttr.Bot(numba.njit(choose), "odd"), "random"]
    with ThreadPoolExecutor(1) as pool:
        for executor in (None, pool):
            with pytest.raises(ttr.FastTTRError, match=f"^the bot 'odd' {words}"):
                ttr.simulate(usa, bots, 1, executor=executor)


def test_a_bot_that_exits_is_a_bot_that_raises(usa):
    assert "raised SystemExit" in str(failure(usa, [lambda *_: sys.exit(0), "random"]))


def test_an_int8_is_an_action_like_any_other(usa):
    errors = [failure(usa, [bot] * 2) for bot in (card_drawer, numba.njit(card_drawer))]
    assert errors[0].record == errors[1].record
    assert all("illegal action 100" in str(error) for error in errors)
    assert ttr.Game.from_dict(errors[0].record).turn > 20


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"bots": ["gredy", "random"]}, "unknown bot 'gredy'.*greedy"),
        ({"bots": "greedy"}, "bots must be a list"),
        ({"bots": [3, 4]}, "a bot is a name"),
        ({"bots": ["greedy"]}, "2 to 5 players, not 1"),
        ({"bots": ["greedy"] * 6}, "2 to 5 players, not 6"),
        ({"board": grid_board(4, tickets=5)}, "takes 6 tickets.*only 5"),
        ({"board": grid_board(12)}, "up to 128 cities.*144"),
        ({"board": grid_board(4, tickets=129)}, "up to 128 tickets"),
        ({"games": 0}, "games"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"executor": 4}, "executor"),
        ({"progress": True}, "progress"),
        ({"keep_positions": "yes"}, "keep_positions"),
    ],
)
def test_refusals(usa, arguments, words):
    with pytest.raises(ttr.FastTTRError, match=words):
        ttr.simulate(**{"board": usa, "bots": BOTS} | arguments)


def test_a_long_chunk_holds_few_final_states_at_a_time(usa):
    match = ttr.simulate(usa, ["random"] * 2, 1, keep_positions=True)._match
    games = 12_000
    tracemalloc.start()
    _play(match, {"owners": (len(usa.routes),)}, 0, games, NEVER_HALT)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < games * STATE.itemsize / 2


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("bot", ["'greedy'", "lambda *given: random(*given)"])
def test_ctrl_c_stops_a_long_run(bot):
    code = f"""
import threading
random = ttr.load_bot("random").choose
bots = [{bot}] * 2
ttr.simulate(usa, bots, 1)
try:
    threading.Timer(0.2, lambda: print("running", flush=True)).start()
    ttr.simulate(usa, bots, 10_000_000, threads=2)
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    assert interrupt([sys.executable, "-c", SETUP + code], "stdout") == ("running\n", 7, "")
