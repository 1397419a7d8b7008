"""Studies of a board, comparisons of two, and their command."""

import csv
import json
import math
import pickle
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._simulation import chunks
from fastttr._simulation.intervals import products
from tests.design.for_study import PicklingExecutor
from tests.helpers import seeds
from tests.twins.study import ends, link_detours, tally

GREEDY = ["greedy", "greedy"]
MIXED = ["greedy", "random", "greedy"]
TABLES = ("overall", "tickets", "routes", "colors", "chokepoints", "seats", "scores", "bonuses")
ITEM = {
    "overall": lambda row: 0,
    "tickets": lambda row: row.id,
    "routes": lambda row: row.id,
    "colors": lambda row: row.color,
    "chokepoints": ends,
    "seats": lambda row: row.seat,
    "bonuses": lambda row: row.bonus,
}


def replayed(board, bots, games, seed):
    turns = [i * len(bots) // games for i in range(games)]
    runs = {n: ttr.simulate(board, bots[n:] + bots[:n], games, seed) for n in set(turns)}
    return [runs[n].replay(i) for i, n in enumerate(turns)]


def assert_agrees_with_twin(board, bots, games, seed):
    result, played = ttr.study(board, bots, games, seed), replayed(board, bots, games, seed)
    rows = {(name, key(row)): row for name, key in ITEM.items() for row in getattr(result, name)}
    counts = tally(board, played)
    for key in [key for key in counts if key[0] == "bonuses" and key[:2] not in rows]:
        assert not any(hits for hits, _ in counts.pop(key)), key
    assert {key[:2] for key in counts} == set(rows)
    for (table, item, column), pairs in counts.items():
        hits, trials = map(sum, zip(*pairs, strict=True))
        found = getattr(rows[table, item], column)
        if trials:
            assert found.low <= found.value == float(hits / trials) <= found.high, (item, column)
        else:
            assert found is None
    for link, extras in link_detours(board).items():
        row, detours = rows["chokepoints", link], [cars for cars in extras if cars]
        expected = extras.count(None), len(detours), sum(detours)
        assert (row.tickets_cut_off, row.tickets_detoured, row.detour_cars) == expected
    scores = Counter(score for game in played for score in game.scores())
    winning = Counter(max(game.scores()) for game in played)
    assert [(row.score, row.players, row.games_won) for row in result.scores] == [
        (score, scores[score], winning[score]) for score in sorted(scores)
    ]
    assert all(row.share.value == row.players / (games * len(bots)) for row in result.scores)
    return played


def tiny_board(seed):
    """With bridges, triples and lonely cities, and so few points that players often tie."""
    rng = np.random.default_rng(seed)
    pairs = [rng.choice(7, 2, replace=False).tolist() for _ in range(22)]
    routes = [(*pair, int(rng.integers(1, 3)), rng.choice(["red", "gray"])) for pair in pairs[:8]]
    routes += [routes[0]] * 2
    rules = ttr.Rules(trains=5, first_tickets=2, first_keep=1)
    return ttr.Board(routes, [(*pair, 1) for pair in pairs[8:]], cities=range(7), rules=rules)


@pytest.fixture(scope="module")
def usa_study(usa):
    return ttr.study(usa, GREEDY, 400, seed=3)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "bots"), [("usa", MIXED), ("europe", [*MIXED, "greedy"])])
def test_counts_agree_with_replayed_games(name, bots):
    assert_agrees_with_twin(ttr.load_board(name), bots, 7, seed=5)


@settings(max_examples=10)
@given(seeds, st.lists(st.sampled_from(["greedy", "random"]), min_size=2, max_size=5))
def test_counts_agree_on_odd_boards(seed, bots):
    assert_agrees_with_twin(tiny_board(seed), bots, 1 + seed % 9, seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["switzerland", "asia", "germany", "london"])
def test_counts_agree_under_other_maps_rules(name):
    assert_agrees_with_twin(ttr.load_board(name), MIXED, 3, seed=5)


@pytest.mark.parametrize(
    ("name", "bonuses"),
    [
        ("usa", ["longest_path_bonus"]),
        ("nordic", ["most_tickets_bonus"]),
        ("india", ["longest_path_bonus", "mandala_points"]),
        ("asia", ["most_cities_bonus", "mountain_points"]),
        ("germany", ["most_tickets_bonus", "passenger_points"]),
        ("newyork", ["attraction_points"]),
        ("london", ["district_points"]),
    ],
)
def test_a_study_has_the_bonuses_and_columns_of_its_map(name, bonuses):
    study = ttr.study(ttr.load_board(name), ["random", "random"], 2)
    assert [row.bonus for row in study.bonuses] == bonuses
    assert str(study.bonuses) in str(study)
    assert len(str(study.bonuses).split("Bonus ")[1].splitlines()) == 1 + len(bonuses)
    assert ("mountains" in study.routes.columns()) == (name == "asia")
    assert len(study.colors) == (7 if name in ("newyork", "london") else 9)


def test_a_board_may_have_no_bonus(usa):
    bare = usa.replace(rules={"longest_path_bonus": 0})
    result = ttr.compare_boards(usa, bare, GREEDY, 4)
    assert "Bonus" not in str(result.after)
    assert {(row.item, row.after) for row in result.bonuses} == {("longest_path_bonus", None)}


def test_tickets_with_choices_are_matched_by_all_their_places():
    """By its lowest choice, the card would be taken for the plain ticket."""
    routes = [("A", "B", 1), ("A", "C", 2), ("A", "North 1", 3)]
    card = ttr.Ticket.one_of([("A", "B", 1), ("A", "North", 3)])
    dearer = ttr.Ticket.one_of([("A", "North", 3), ("A", "B", 4)])
    rules = ttr.Rules(trains=4, first_tickets=1, first_keep=1)
    before = ttr.Board(routes, [card, card], countries={"North": ["North 1"]}, rules=rules)
    after = before.replace(tickets=[("A", "B", 1), dearer])
    result = ttr.compare_boards(before, after, ["random", "random"], 4)
    assert [(r.item, r.id_before, r.id_after) for r in result.tickets if r.measure == "kept"] == [
        ("A–B or North", 0, 1),
        ("A–B or North (copy 2)", 1, None),
        ("A–B", None, 0),
    ]
    assert [row.choices for row in result.after.tickets] == [(), dearer.choices]
    assert result.after.tickets.columns()["choices"] == ["", "North (3) or B (4)"]


def test_parallel_routes_are_told_apart_by_their_mountains():
    flat, steep = ttr.Route("A", "B", 2), ttr.Route("A", "B", 2, mountains=1)
    before = ttr.Board([flat, steep], rules=ttr.Rules(first_tickets=0, first_keep=0))
    result = ttr.compare_boards(before, before.replace(routes=[steep]), ["random", "random"], 2)
    assert [row.id_after for row in result.routes if row.measure == "claimed"] == [None, 0]
    assert result.before.colors[-1].cars == 5


def test_ties_share_the_win():
    rules = ttr.Rules(trains=3, first_tickets=0, first_keep=0, tie_breaks=())
    board = ttr.Board([(0, 1, 1), (2, 3, 1)], rules=rules)
    played = assert_agrees_with_twin(board, ["random", "random"], 12, seed=0)
    assert any(len(game.winners) == 2 for game in played)
    assert "id" in ttr.compare_boards(board, board, GREEDY, 2).after.tickets.columns()


@pytest.mark.slow
@pytest.mark.parametrize("compare", [False, True])
def test_workers_and_chunks_change_no_bit(usa, europe, compare, monkeypatch):
    def run(**how):
        if compare:
            after = usa.replace(routes=usa.routes[3:])
            return ttr.compare_boards(usa, after, MIXED, 50, 1, **how)
        return ttr.study(europe, MIXED, 50, 1, **how)

    expected = run(threads=1)
    assert run(executor=PicklingExecutor()) == expected
    monkeypatch.setattr(chunks, "_LARGEST_CHUNK", 3)
    assert run(threads=3) == expected
    assert pickle.loads(pickle.dumps(expected)).to_dict() == expected.to_dict()


def test_memory_does_not_grow_with_the_games(monkeypatch):
    monkeypatch.setattr(chunks, "_LARGEST_CHUNK", 200)

    def peak(games):
        tracemalloc.start()
        ttr.study(tiny_board(1), GREEDY, games, threads=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    ttr.study(tiny_board(1), GREEDY, 2)
    assert peak(8_000) < 1.15 * peak(1_000)


def test_products_do_not_overflow():
    big = np.full((4, 1), -(10**10))
    assert products(big, big).tolist() == [4 * 10**20]


def test_rotation_leaves_the_seat_and_not_the_bot(usa):
    done = []
    result = ttr.study(usa, ["greedy", "random"], 100, progress=lambda *both: done.append(both))
    assert all(abs(seat.advantage.value) < 0.05 for seat in result.seats)
    assert done[-1] == (100, 100)


def test_tables_go_to_pandas_and_json(usa_study):
    pandas = pytest.importorskip("pandas")
    for name in TABLES:
        table = getattr(usa_study, name)
        assert len(pandas.DataFrame(table.columns())) == len(table) > 0
    frame = pandas.DataFrame(usa_study.tickets.columns())
    assert frame.kept_low[4] == usa_study.tickets[4].kept.low
    stored = json.loads(json.dumps(usa_study.to_dict(), allow_nan=False))
    assert stored["routes"]["rows"][2]["claimed"]["value"] == usa_study.routes[2].claimed.value


def test_heat_map(usa, usa_study):
    heat = [100 * route.claimed_by_winner.value for route in usa_study.routes]
    picture = usa_study.heat_map("claimed_by_winner", title="T")
    assert picture._repr_svg_() == ttr.render(usa, heat=heat, title="T")._repr_svg_()
    with pytest.raises(ttr.FastTTRError, match="claimed or claimed_by_winner"):
        usa_study.heat_map("length")


def test_the_same_board_shows_no_change(usa, usa_study):
    same = ttr.compare_boards(usa, usa, GREEDY, 400, seed=3)
    assert same.before == same.after == usa_study
    assert all(row.change.value == 0 for name in ITEM for row in getattr(same, name))
    score = same.overall[0]
    assert 0 < score.change.high < (score.before.high - score.before.value) / 4


def test_items_are_matched_by_their_cities(usa):
    red, yellow = (usa.route_id("Boston", "New York", color) for color in ("red", "yellow"))
    gone = usa.route_id("Denver", "Santa Fe")
    routes = list(usa.routes)
    routes[min(red, yellow)] = replace(routes[min(red, yellow)], color="gray")
    routes[gone] = ttr.Route("Miami", "Houston", 6)
    after = ttr.Board(
        [replace(r, city_a=r.city_b.upper(), city_b=r.city_a.upper()) for r in routes[::-1]],
        [(t.city_b, t.city_a, t.points) for t in usa.tickets[:0:-1]],
    )
    result = ttr.compare_boards(usa, after, GREEDY, 30)
    claimed = [row for row in result.routes if row.measure == "claimed"]
    for row in claimed[:-1]:
        if row.id_before == gone:
            assert row.id_after is row.after is row.change is None
            continue
        assert routes[-1 - row.id_after] == routes[row.id_before]
        assert row.after == result.after.routes[row.id_after].claimed
        assert row.change.value == row.after.value - row.before.value
    assert (claimed[-1].item, claimed[-1].before) == ("HOUSTON–MIAMI (gray)", None)
    offered = [row.id_after for row in result.tickets if row.measure == "offered"]
    assert offered == [None, *range(28, -1, -1)]
    assert "Removed: Denver–Santa Fe (gray)." in str(result)
    assert "No value" in result.heat_map()._repr_svg_()


def test_a_change_has_the_interval_of_the_paired_gaps(usa):
    after = usa.replace(rules={"trains": 43})
    old, new = (ttr.simulate(board, GREEDY, 600).scores.mean(axis=1) for board in (usa, after))
    change = ttr.compare_boards(usa, after, GREEDY, 600).overall[0].change
    assert change.value == pytest.approx((new - old).mean())
    margin = 1.964 * (new - old).std(ddof=1) / math.sqrt(600)
    assert change.high - change.value == pytest.approx(margin, rel=0.03)


@pytest.mark.parametrize(
    "bad", [{"board": "usa"}, {"bots": "greedy"}, {"bots": []}, {"games": 0}, {"executor": 2}]
)
def test_bad_arguments(usa, bad):
    arguments = {"board": usa, "bots": GREEDY} | bad
    with pytest.raises(ttr.FastTTRError):
        ttr.study(**arguments)
    with pytest.raises(ttr.FastTTRError):
        ttr.compare_boards(usa, arguments.pop("board"), **arguments)


def command(capsys, *words, status=0):
    assert main(["study", "--bots", "greedy", *map(str, words)]) == status
    return capsys.readouterr()


def test_command(usa_study, capsys, tmp_path):
    same = "--games", 400, "--seed", 3
    out = command(capsys, *same, "--csv", tmp_path / "t.csv", "--picture", tmp_path / "m.svg").out
    assert out.startswith(str(usa_study))
    assert "in which a route is claimed" in (tmp_path / "m.svg").read_text("utf-8")
    rows = csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines())
    assert [float(row["kept"]) for row in rows] == usa_study.tickets.columns()["kept"]
    assert json.loads(command(capsys, *same, "--json").out) == {"format": 1} | usa_study.to_dict()


@pytest.mark.slow
def test_command_compares_with_a_single_game(capsys):
    words = "europe", "--against", "usa", "--games", 1
    assert command(capsys, *words).out.startswith("From USA to Europe, 0 of ")
    assert json.loads(command(capsys, *words, "--json").out)["before"]["board"] == "USA"
    lines = command(capsys, *words, "--table", "overall", "--csv", "-").out.splitlines()
    assert lines[1].startswith("all,score,") and lines[1].endswith(",,")


@pytest.mark.parametrize(
    "words", ["--json --csv -", "--against usa --table scores", "--against nowhere", "--players 6"]
)
def test_command_refuses_in_one_line(capsys, words):
    out, err = command(capsys, *words.split(), status=2)
    assert (out, err.count("\n")) == ("", 1)
