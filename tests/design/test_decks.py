import json
import random
import statistics
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import grid_board
from tests.twins import paths as twin

GREEDY = ["greedy", "greedy"]


def ends(board):
    return [frozenset((ticket.city_a, ticket.city_b)) for ticket in board.tickets]


def points(board):
    return [ticket.points for ticket in board.tickets]


def busiest_link(board):
    paths = (ttr.shortest_path(board, t.city_a, t.city_b).routes for t in board.tickets)
    routes = (board.routes[i] for path in paths for i in path)
    return max(Counter(frozenset((r.city_a, r.city_b)) for r in routes).values())


@pytest.mark.parametrize("name", ttr.list_boards())
def test_a_deck_for_each_built_in_map(name):
    printed = ttr.load_board(name)
    board = ttr.generate_tickets(printed, len(printed.tickets))
    assert len(set(ends(board))) == len(printed.tickets)
    assert points(board) == twin.ticket_costs(board)
    assert any(t.long for t in board.tickets) == any(t.long for t in printed.tickets)
    assert ttr.check_board(board).findings == ()
    named = Counter(place for pair in ends(board) for place in pair)
    borders = {point for country in board.countries.values() for point in country}
    assert named.keys() == {*board.cities, *board.countries} - borders
    # Every long ticket of the United Kingdom has to end in one of a few far places.
    assert max(named.values()) - min(named.values()) <= (4 if name == "uk" else 3)
    assert busiest_link(board) < busiest_link(printed)
    ttr.Game(board, players=board.rules.max_players)


def test_the_seed_alone_decides(usa):
    deck = ttr.generate_tickets(usa, seed=5)
    assert deck == ttr.generate_tickets(usa.replace(tickets=[]), seed=5)
    assert deck != ttr.generate_tickets(usa, seed=6)


def test_the_spread_of_points_is_the_one_asked_for(usa, europe):
    assert points(ttr.generate_tickets(usa, 9, points=(5, 7))) == [5, 5, 5, 6, 6, 6, 7, 7, 7]
    like_printed = ttr.generate_tickets(usa, points=Counter(points(usa)))
    assert points(like_printed) == sorted(points(usa))
    board = ttr.generate_tickets(europe, 5, points=(4, 8), long_points={20: 2})
    assert points(board) == [4, 6, 8, 20, 20]
    assert [ticket.long for ticket in board.tickets] == [False, False, False, True, True]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 9), st.integers(1, 20), st.booleans())
def test_a_small_map_gets_its_deck_unless_it_has_too_few_pairs(seed, cities, count, has_long):
    chance = random.Random(seed)
    routes = [(*chance.sample(range(cities), 2), chance.randint(1, 6)) for _ in range(cities)]
    rules = {"trains": chance.randint(1, 15), "first_long_tickets": int(has_long)}
    board = ttr.Board(routes, cities=range(cities), rules=rules)
    lengths = twin.open_routes(board)
    apart = [twin.distance(lengths, a, b) for a in range(cities) for b in range(a)]
    if sum(cars <= rules["trains"] for cars in apart) < count:
        with pytest.raises(ttr.FastTTRError, match="ask for fewer tickets"):
            ttr.generate_tickets(board, count, seed)
        return
    deck = ttr.generate_tickets(board, count, seed)
    assert len(set(ends(deck))) == count
    assert points(deck) == twin.ticket_costs(deck)
    assert max(points(deck)) <= rules["trains"]


def test_a_large_map_is_sampled():
    board = ttr.generate_tickets(grid_board(20), 100, points=(3, 12))
    assert Counter(points(board)) == dict.fromkeys(range(3, 13), 10)
    assert points(board) == ttr.ticket_costs(board).tolist()
    assert max(Counter(city for pair in ends(board) for city in pair).values()) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"count": 0}, "count must be"),
        ({"count": 631}, "has 630 free pairs"),
        ({"seed": -1}, "seed must be"),
        ({"points": 5}, r"points must be \(lowest, highest\)"),
        ({"points": (9, 4)}, "lowest first"),
        ({"points": (4, 46)}, "a player has 45 trains"),
        ({"points": (30, 40)}, "0 free pairs of cities with a shortest path of 30 to 40 cars"),
        ({"points": {5: 2}}, "points lists 2 tickets"),
        ({"points": {1: 29, 9: 1}}, "shortest path of 1 car;"),
        ({"long": 3}, "deal no long tickets"),
    ],
)
def test_the_impossible_is_refused_by_name(usa, arguments, cause):
    with pytest.raises(ttr.FastTTRError, match=cause):
        ttr.generate_tickets(usa, **arguments)


@pytest.mark.slow
def test_tuning_narrows_the_spread_in_games_that_it_never_saw(usa, monkeypatch):
    seeds, reports, planners = [], [], ["planner"] * 2

    def spy(board, bots, games, seed, *rest, **keywords):
        seeds.append(seed)
        return ttr.study(board, bots, games, seed, *rest, **keywords)

    monkeypatch.setattr("fastttr._design.tune.study", spy)
    tuning = ttr.tune_tickets(
        usa, planners, 600, 3, rounds=4, point_change=1, progress=lambda *r: reports.append(r)
    )
    assert tuning.after.deviation < 0.85 * tuning.before.deviation
    assert seeds[-2:] == [3, 3]
    assert len(set(seeds)) == len(seeds) - 1
    assert reports == sorted(reports)
    assert reports[-1] == (4800, 4800)

    rates = [row.holder_win_rate for row in ttr.study(tuning.board, planners, 600, 3).tickets]
    assert list(tuning.after.win_rates) == rates
    assert tuning.after.deviation == statistics.stdev(rate.value for rate in rates)
    changes = [new - old for new, old in zip(points(tuning.board), points(usa), strict=True)]
    assert set(changes) <= {-1, 0, 1}
    assert tuning.repriced == tuple(i for i, change in enumerate(changes) if change)
    assert tuning.swapped == tuple(i for i in range(30) if ends(usa)[i] != ends(tuning.board)[i])
    assert len(set(ends(tuning.board))) == 30
    assert max(map(len, str(tuning).splitlines())) <= 80
    assert ttr.Board.from_dict(json.loads(json.dumps(tuning.to_dict()))["board"]) == tuning.board


def test_the_spread_of_identical_tickets_is_called_noise(usa):
    same = usa.replace(tickets=[("Denver", "Chicago", 8)] * 60)
    spread = ttr.tune_tickets(same, GREEDY, 500, rounds=0, point_change=1).before
    assert spread.noise == pytest.approx(spread.deviation, rel=0.25)


@pytest.mark.slow
def test_tuning_keeps_choices_and_piles_and_ignores_threads():
    swiss = ttr.load_board("switzerland")
    one, two = (ttr.tune_tickets(swiss, GREEDY, 150, threads=n, rounds=2) for n in (1, 2))
    assert one == two
    for old, new in zip(swiss.tickets, one.board.tickets, strict=True):
        assert (len(old.choices), old.long) == (len(new.choices), new.long)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rounds": -1}, "rounds must be"),
        ({"rounds": 0, "point_change": 0}, "nothing to tune"),
        ({"bots": ["greedy"]}, "takes 2 to 5 players"),
        ({"progress": 3}, "progress"),
    ],
)
def test_bad_tuning_is_refused(usa, arguments, cause):
    with pytest.raises(ttr.FastTTRError, match=cause):
        ttr.tune_tickets(usa, **arguments)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["germany", "switzerland"])
def test_the_command_writes_a_deck_that_loads(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["deck", name, "--count", "40", "--seed", "2"]) == 0
    assert capsys.readouterr().out.startswith("Wrote 40 tickets")
    expected = ttr.generate_tickets(ttr.load_board(name), 40, 2)
    assert ttr.load_board(name, "tickets.csv").tickets == expected.tickets
    written = Path("tickets.csv").read_bytes()
    assert main(["deck", name]) == 2
    assert Path("tickets.csv").read_bytes() == written
    assert main(["deck", name, "--overwrite"]) == 0
    assert Path("tickets.csv").read_bytes() != written


@pytest.mark.slow
def test_the_command_tunes(usa, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = "deck usa --keep --tune --bots greedy --games 100 --rounds 1 --overwrite"
    assert main(command.split()) == 0
    assert max(map(len, capsys.readouterr().out.splitlines())) <= 80
    assert main([*command.split(), "--json"]) == 0
    tuning = ttr.tune_tickets(usa, GREEDY, 100, rounds=1)
    assert json.loads(capsys.readouterr().out)["tuning"]["after"] == tuning.after.to_dict()
    assert ttr.load_board("usa", "tickets.csv").tickets == tuning.board.tickets


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("usa --games 5", "--games needs --tune"),
        ("usa --tune --keep --count 5", "cannot go with --keep"),
        ("switzerland --tune --keep", "a ticket with choices"),
        ("usa --json --output -", "needs a file"),
    ],
)
def test_the_command_refuses_before_it_writes(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["deck", *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
