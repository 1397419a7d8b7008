"""The arena, its intervals and its ratings."""

import json
import math
import os
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._simulation import intervals
from fastttr._simulation.arena import ratings
from fastttr._simulation.intervals import ShareSums, Sums
from fastttr._simulation.match import WIN
from fastttr._simulation.tournament import halves_above, seat_counts

BOTS = ["greedy", "random", "greedy", "random"]


def ends(estimate):
    return pytest.approx((estimate.low, estimate.high))


def rotations(board, bots, deals):
    """By way of `simulate`: an array's [rotation, deal, bot], by its name."""
    runs = [ttr.simulate(board, bots[i:] + bots[:i], deals, seed=3) for i in range(len(bots))]
    return lambda name: np.array([np.roll(getattr(r, name), i, 1) for i, r in enumerate(runs)])


def share(hits, trials):
    return intervals.grouped_share(ShareSums.of(np.arange(trials) < hits, 1))


def test_estimates_print_and_convert():
    assert str(share(612, 1000)) == "61.2% (58.1 to 64.2)"
    assert str(intervals.paired_difference(Sums.of([1, 2, 3]))) == "+2.0 (-0.5 to +4.5)"
    alone = intervals.mean(Sums.of([7]))
    assert str(alone) == "7.0 (no interval)"
    assert alone.to_dict() == {"value": 7, "low": None, "high": None}


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 50), (3, 7), (999, 1000)])
def test_shares_agree_with_scipy(hits, trials):
    wanted = tuple(stats.binomtest(hits, trials).proportion_ci(method="wilson"))
    assert wanted == ends(share(hits, trials))
    # Saying everything five times adds no knowledge.
    repeated = ShareSums.of(5 * (np.arange(trials) < hits), 5)
    assert wanted == ends(intervals.grouped_share(repeated))


@given(st.lists(st.integers(-(2**40), 2**40)), st.integers(0, 10))
def test_sums_are_exact_however_they_are_split(values, cut):
    wanted = Sums(len(values), sum(values), sum(x * x for x in values))
    assert Sums.of(values[:cut]) + Sums.of(values[cut:]) == wanted


@pytest.mark.slow
@pytest.mark.parametrize("deals", [5, 30, 300])
@pytest.mark.parametrize("chance", [0.03, 0.5, 0.8])
def test_intervals_cover_a_known_truth(deals, chance):
    rng, repeats, covered = np.random.default_rng(deals), 600, np.zeros(4)
    for _ in range(repeats):
        luck = rng.beta(2 * chance, 2 * (1 - chance), deals)  # Shared by a deal's games.
        held = rng.integers(1, 12, deals)
        wins, fewer = rng.binomial(4, luck), rng.binomial(4, 0.8 * luck)
        apart = (share(rng.binomial(deals, p), deals) for p in (chance, 0.3))
        cases = (
            (intervals.grouped_share(ShareSums.of(wins, 4)), chance),
            (intervals.grouped_share(ShareSums.of(rng.binomial(held, luck), held)), chance),
            (intervals.paired_share_difference(Sums.of(wins - fewer), 4), 0.2 * chance),
            (intervals.difference(*apart), chance - 0.3),
        )
        covered += [estimate.low <= truth <= estimate.high for estimate, truth in cases]
    assert (covered / repeats > 0.92).all()
    if deals == 300 and chance == 0.5:
        assert (covered / repeats < 0.98).all()


def test_ratings_recover_known_strengths():
    true = np.array([1200, 1450, 1850])
    assert ratings(1e9 / (1 + 10 ** ((true - true[:, None]) / 400))) == pytest.approx(true)
    best, worst = ratings([[0, 10], [0, 0]])
    assert best - worst == pytest.approx(400 * math.log10(10.5 / 0.5))


@pytest.mark.parametrize("games", [1, 1000, 10**9])
def test_ratings_fit_bots_that_never_beat_their_betters(games):
    wins = np.triu(np.full((20, 20), games), 1)
    rated = np.array(ratings(wins))
    expected = (games + 1) / (1 + 10 ** ((rated - rated[:, None]) / 400)) * (1 - np.eye(20))
    assert expected.sum(axis=1) == pytest.approx(wins.sum(axis=1) + 19 / 2)


def test_ties_share_the_win_and_the_meeting():
    fields = "place", "total", "tickets_held", "tickets_completed"
    scores = np.zeros((2, 3), [(name, int) for name in fields])
    scores["place"] = [[1, 1, 3], [1, 1, 1]]
    wins, _ = seat_counts(scores)["win_rate"]
    assert (wins / WIN).tolist() == [[1 / 2, 1 / 2, 0], [1 / 3, 1 / 3, 1 / 3]]
    assert halves_above(scores["place"])[:, 1].tolist() == [[1, 1, 2], [1, 1, 1]]


def test_one_row_reports_every_tournament(usa):
    bots = ["greedy", "greedy"]
    summary, study = ttr.simulate(usa, bots, 30).summary(), ttr.study(usa, bots, 30)
    others = ttr.arena(usa, bots, 1).entrants[0], ttr.study(usa, BOTS[:2], 2).styles[0]
    assert {type(row) for row in (*summary.seats, *study.seats, *others)} == {ttr.types.Performance}
    figures = "win_rate", "mean_score", "tickets_held", "completion_rate", "holder_win_rate"
    for plain, estimated in zip(summary.seats, study.seats, strict=True):
        assert (plain.seat, plain.games) == (estimated.seat, 30)
        assert [getattr(plain, f) for f in figures] == [
            getattr(estimated, f).value for f in figures
        ]
        assert f"wins {plain.win_rate:.1%} " in str(plain)
        assert f"player wins {estimated.win_rate} " in str(estimated)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_round_robin_agrees_with_simulate(usa, players):
    result = ttr.arena(usa, BOTS, 20, seed=3, players=players)
    assert result.games == 20 * players * math.comb(4, players)
    assert [b.bot for b in result.entrants] == ["greedy", "random", "greedy (2)", "random (2)"]
    tables = list(combinations(range(4), players))
    played = {table: rotations(usa, [BOTS[i] for i in table], 20) for table in tables}

    def column(name, bot, other):
        met = [t for t in tables if bot in t and other in t]
        return np.concatenate([played[t](name)[..., t.index(bot)] for t in met])

    for i, bot in enumerate(result.entrants):
        scores = column("scores", i, i)
        assert (bot.games, bot.version) == (scores.size, ttr.load_bot(BOTS[i]).version)
        assert tuple(stats.ttest_1samp(scores.mean(0), 0).confidence_interval()) == ends(
            bot.mean_score
        )
        completed, held = (column(f"tickets_{n}", i, i).sum() for n in ("completed", "held"))
        assert bot.completion_rate.value == completed / held
        firsts = [(played[t]("winners"), t.index(i)) for t in tables if i in t]
        wins = np.mean([first[..., seat] / first.sum(-1) for first, seat in firsts])
        assert bot.win_rate.value == pytest.approx(wins)
        for j in set(range(4)) - {i}:
            mine, theirs = column("places", i, j), column("places", j, i)
            above = np.mean((mine < theirs) + (mine == theirs) / 2)
            assert result.head_to_head[i][j].value == pytest.approx(above)
    assert result.entrants[0].rating > 1500 > result.entrants[1].rating


def test_a_comparison_is_paired(usa):
    field = ["greedy", "random"]
    result = ttr.compare_bots(usa, "greedy", "random", field, 30, seed=3)
    a, b = (rotations(usa, [bot, *field], 30)("scores")[..., 0].mean(0) for bot in field)
    assert tuple(stats.ttest_rel(a, b).confidence_interval()) == ends(result.score_difference)
    gap = result.a.win_rate.value - result.b.win_rate.value
    assert result.win_rate_difference.value == pytest.approx(gap)
    assert result.columns()["bot"] == ["greedy", "random", "difference"]
    same = ttr.compare_bots(usa, "greedy", "greedy", field, 30)
    assert ends(same.score_difference) == (0, 0)


class Pickling(ThreadPoolExecutor):
    def submit(self, *call):
        function, *arguments = pickle.loads(pickle.dumps(call))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))


def test_workers_never_change_results(usa):
    for run in (
        lambda **how: ttr.arena(usa, BOTS[:3], 40, players=2, **how),
        lambda **how: ttr.compare_bots(usa, "greedy", "random", ["greedy"], 40, **how),
    ):
        told = []
        with Pickling(2) as pool:
            assert (
                run(threads=1)
                == run(threads=3)
                == run(executor=pool, progress=lambda *now, told=told: told.append(now))
            )
        assert told[-1] == (40, 40)


def test_a_python_bot_may_sit_at_only_some_tables(usa):
    def passes(board, view, memory, stream):
        return ttr.jit.PASS

    with pytest.raises(ttr.BotError, match="in game 0, the bot 'passes' in seat 1"):
        ttr.arena(usa, ["greedy", "random", passes], 50, players=2)


@pytest.mark.skipif(os.name == "nt", reason="needs an interval timer")
def test_ctrl_c_stops_a_long_arena(usa):
    ttr.arena(usa, BOTS, 1)
    before, began = signal.signal(signal.SIGALRM, signal.default_int_handler), time.monotonic()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            ttr.arena(usa, BOTS, 10**7, players=2)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert time.monotonic() - began < 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"bots": ["greedy"]}, "2 to 20 bots"),
        ({"bots": "greedy"}, "must be a list"),
        ({"bots": BOTS * 2}, "set players"),
        ({"bots": BOTS * 5, "players": 5}, "15,504 tables"),
        ({"players": 5}, "need 5 bots"),
        ({"players": 1}, "2 to 5 players"),
        ({"deals": 0}, "deals"),
        ({"deals": 10**9}, "deals"),
        ({"seed": -1}, "seed"),
        ({"board": "usa"}, "[Bb]oard"),
    ],
)
def test_bad_arguments_are_named(usa, arguments, cause):
    with pytest.raises(ttr.FastTTRError, match=cause):
        ttr.arena(**{"board": usa, "bots": BOTS} | arguments)


def test_the_command_prints_what_the_library_returns(usa, capsys):
    assert main(["arena", "--deals", "1", "--seed", "4", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == ttr.arena(usa, BOTS[:2], 1, 4).to_dict()
    assert main(["arena", "--deals", "9", "--against", "greedy"]) == 0
    wanted = ttr.compare_bots(usa, "greedy", "random", ["greedy"], 9)
    assert capsys.readouterr().out == f"{wanted}\n"
    assert main(["arena", "--bots", "greedy", "--against", "random"]) == 2
    assert "compares two bots" in capsys.readouterr().err
    assert main(["arena", "--against", ","]) == 2
    assert "--against takes names" in capsys.readouterr().err


@pytest.mark.parametrize("budget", ["0", "-5", "2.5", "50ms"])
def test_a_bad_budget_is_not_taken_for_a_module(capsys, budget):
    assert main(["arena", "--bots", f"search:{budget},greedy"]) == 2
    assert "rollouts must be a whole number" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["nordic", "germany", "newyork"])
def test_bots_are_ranked_and_compared_on_other_maps(name):
    board = ttr.load_board(name)
    random, greedy = ttr.arena(board, ["random", "greedy"], deals=20).entrants
    assert greedy.rating > random.rating
    change = ttr.compare_bots(board, "greedy", "random", field=["random"], deals=20)
    assert change.score_difference.low > 0
