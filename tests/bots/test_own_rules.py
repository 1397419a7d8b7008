"""The bots on the maps with shares, tolls and technologies."""

import pytest

import fastttr as ttr
from bench.bonuses import copy_without

pytestmark = pytest.mark.slow
POINTS = {"pennsylvania": "share_points", "netherlands": "toll_points", "uk": "technology_points"}


@pytest.mark.parametrize("name", POINTS)
def test_the_planner_completes_its_tickets_and_beats_a_copy_that_ignores_the_rule(name):
    board = ttr.load_board(name)
    games = ttr.simulate(board, ["planner"] * 2, 500)
    assert games.tickets_completed.sum() >= 0.9 * games.tickets_held.sum()
    arena = ttr.arena(board, ["planner", copy_without(board, POINTS[name])], 150)
    assert arena.entrants[0].win_rate.low > 0.55


def test_the_planner_races_for_the_atlantic():
    uk = ttr.load_board("uk")
    games = ttr.simulate(uk, ["planner", "long-haul"], 100, keep_positions=True)
    assert (games.owners[:, uk.route_id("New York", "Southampton")] == 0).mean() > 0.7


@pytest.mark.parametrize("bot", ["greedy", "hoarder", "long-haul", "planner", "expert"])
def test_each_bot_takes_shares_and_buys_technologies(bot):
    def held(name):
        return ttr.simulate(ttr.load_board(name), [bot] * 2, 6, keep_positions=True)

    assert held("pennsylvania").share_counts.min() >= 3
    assert held("uk").technologies.sum(axis=2).mean() >= 2
