import json
import sys

import numpy as np
import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import grid_board, line_board, player_counts, positions, seeds
from tests.runtime.for_processes import SETUP, interrupt, posix_only
from tests.twins import best_network as twin


def odd_board(seed, cities=9, routes=11):
    """Often in pieces, with unequal doubles, repeated tickets and an arbitrary score table."""
    rng = np.random.default_rng(seed)

    def pairs(count):
        return [rng.choice(cities, 2, replace=False).tolist() for _ in range(count)]

    tracks = [(*pair, int(rng.integers(1, 7))) for pair in pairs(routes)]
    near = [track[:2] for track in tracks[: rng.integers(4)]]
    deck = [(*pair, int(rng.integers(1, 25))) for pair in near + pairs(rng.integers(1, 9))]
    table = dict(enumerate(rng.integers(0, 16, 6).tolist(), 1))
    rules = ttr.Rules(route_points=table) if rng.random() < 0.3 else ttr.Rules()
    return ttr.Board(tracks, deck, cities=range(cities), rules=rules)


def check(board, best, trains, tickets=None, owners=None, players=None):
    owners = [ttr.FREE] * len(board.routes) if owners is None else owners
    tickets = range(len(board.tickets)) if tickets is None else tickets
    mine = [route for route, owner in enumerate(owners) if owner == 0]
    assert twin.is_allowed(board, best.routes, trains, owners, players)
    assert best.score == twin.score(board, [*mine, *best.routes], tickets) <= best.upper_bound
    assert best.proven == (best.score == best.upper_bound)


@pytest.mark.slow
@settings(max_examples=150)
@given(seeds, player_counts)
def test_small_boards_match_brute_force(seed, players):
    board, rng = odd_board(seed), np.random.default_rng(seed)
    trains = int(rng.integers(0, 30))
    owners = positions(board, 1, seed)[0] if seed % 2 else [ttr.FREE] * len(board.routes)
    tickets = np.flatnonzero(rng.random(len(board.tickets)) < 0.85)
    position = {"tickets": tickets, "owners": owners, "players": players}
    truth = twin.best_score(board, trains, **position)
    best, hurried = (ttr.best_network(board, trains, limit, **position) for limit in (60, 0))
    assert (best.score, best.proven) == (truth, True)
    assert hurried.upper_bound >= truth
    check(board, best, trains, **position)
    check(board, hurried, trains, **position)


def test_a_network_may_be_in_pieces():
    best = ttr.best_network(line_board([1, 6, 1, 6, 1], [(0, 1, 9), (2, 3, 9), (4, 5, 9)]), 5)
    assert (best.score, best.routes, best.completed) == (30, (0, 2, 4), (0, 1, 2))


def test_the_published_usa_figures(usa):
    reports = []
    best = ttr.best_network(usa, progress=lambda *report: reports.append(report))
    check(usa, best, 45)
    assert (best.ticket_points, best.route_points, best.proven) == (223, 62, True)
    assert all(score <= 285 <= bound for score, bound in reports)
    assert reports[-1] == (285, 285)
    assert ttr.best_network(usa, threads=1) == best
    assert ttr.best_network(usa, tickets=[]).score == 109


def test_out_of_time(europe):
    best = ttr.best_network(europe, time_limit=0)
    check(europe, best, 45)
    assert 0 < best.score < 214 < best.upper_bound
    assert "not proven" in str(best)


def test_my_routes_have_used_trains(usa):
    owners = [0 if route.length == 6 else ttr.FREE for route in usa.routes[:40]]
    owners += [ttr.FREE] * (len(usa.routes) - 40)
    assert ttr.best_network(usa, owners=owners).trains == 45 - 6 * owners.count(0) < 45


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"trains": -1}, "trains must be"),
        ({"trains": 1001}, "trains must be"),
        ({"trains": 4.5}, "trains must be"),
        ({"time_limit": float("nan")}, "time_limit must be"),
        ({"time_limit": None}, "time_limit must be"),
        ({"tickets": [30]}, "ticket id is 0 to 29"),
        ({"owners": [0]}, "one entry for each route"),
        ({"progress": 3}, "must be a function"),
        ({"board": grid_board(9)}, "at most 64 cities, not 81"),
    ],
)
def test_refusals(usa, arguments, words):
    with pytest.raises(ttr.FastTTRError, match=words):
        ttr.best_network(**{"board": usa} | arguments)


def test_the_command(tmp_path, capsys):
    picture = tmp_path / "best.svg"
    words = ["network", "--trains", "4", "--held", "Denver-El Paso", "--json", "--picture"]
    assert main([*words, str(picture)]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == 8
    assert "8 points" in picture.read_text("utf-8")
    assert main([*words, "best.bmp"]) == 2
    assert "ends in .svg" in capsys.readouterr().err


@pytest.mark.slow
@posix_only
def test_ctrl_c():
    code = """
try:
    while True:
        ttr.best_network(usa, 63, progress=lambda score, _: score > 300 and print(flush=True))
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    assert interrupt([sys.executable, "-c", SETUP + code], "stdout") == ("\n", 7, "")
