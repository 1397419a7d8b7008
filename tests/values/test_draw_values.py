"""`draw_values`: what is certain in it, which way its estimates move, and what it refuses."""

import json
import math

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

import fastttr as ttr
from fastttr import jit
from fastttr._graph.programs import programs_of
from fastttr._runtime.halting import NEVER_HALT
from fastttr._values import ways_round
from fastttr._values.model import WEIGHTS_FILE
from tests.helpers import SHAPES, hands, line_board, positions, seeds, small_board, without_programs
from tests.twins import values as twin

USA, EUROPE = ttr.load_board("usa"), ttr.load_board("europe")


@pytest.fixture(scope="module")
def turns():
    return ttr.sample_positions(USA, ["hoarder", "long-haul"] * 2, 200)


def owners_with(board, mine=(), theirs=()):
    owners = np.full(len(board.routes), ttr.FREE, np.int8)
    for seat, pairs in enumerate((mine, theirs)):
        owners[[board.route_ids(*pair)[0] for pair in pairs]] = seat
    return owners


def test_what_is_done_is_sure_and_what_does_not_fit_is_hopeless(turns):
    draws = turns.random_draws()
    values, alone = ttr.draw_values(USA, draws, turns), ttr.ticket_costs(USA, turns)
    for turn, draw, finish, cars in zip(turns, draws, values.finish, alone, strict=True):
        for place, ticket in enumerate(draw):
            is_done = twin.is_done(USA, turn.owners, turn.player, USA.tickets[ticket])
            assert (finish[1 << place] == 1) == is_done
            assert finish[1 << place] == 0 or cars[ticket] <= turn.trains
    is_cut_off = ttr.draw_costs(USA, draws, turns) == ttr.UNREACHABLE
    assert_array_equal(np.isinf(values.turns), is_cut_off)
    assert_array_equal(values.best, 1 + values.points[:, 1:].argmax(axis=1))
    assert (values.turns[:, 7:] >= values.turns).all()
    assert (values.finish[:, 7:] <= values.finish[:, 1:]).all()
    assert (values.assumed, values.exact) == ((), False)


def test_a_row_does_not_depend_on_its_batch(turns):
    draws = turns.random_draws()
    whole = ttr.draw_values(USA, draws, turns)
    for row in (0, 77, 199):
        alone = ttr.draw_values(USA, draws[row], turns[row])
        assert_array_equal(alone.points, whole.points[row])
    shared = ttr.draw_values(USA, draws[:40], turns[5])
    assert_array_equal(shared.points[5], whole.points[5])


def test_turns_count_claims_and_missing_cards():
    board = ttr.Board(
        [("A", "B", 3, "red"), ("B", "C", 3, "blue"), ("A", "C", 6, "green")], [("A", "C", 6)]
    )

    def turns(**cards):
        return ttr.draw_values(board, [0], ttr.Position(board, players=2, cards=cards)).turns

    assert turns().tolist() == [0, 1 + 6 / 1.8]
    assert turns(red=3, blue=3)[1] == 2
    assert turns(green=4, locomotive=1)[1] == 1 + 1 / 1.8


def test_a_station_saves_a_ticket():
    ticket = EUROPE.ticket_id("Athína", "Edinburgh")
    owners = owners_with(EUROPE, theirs=[("Edinburgh", "London")])
    saved = ttr.draw_values(EUROPE, [ticket], owners, players=2)
    assert saved.finish[1] > 0.2 and np.isfinite(saved.turns[1])
    lost = ttr.draw_values(EUROPE.replace(rules={"stations": 0}), [ticket], owners, players=2)
    assert (lost.finish[1], lost.turns[1]) == (0, math.inf)


def test_blockers_lower_the_chances_and_cards_raise_them(turns):
    draws = turns.random_draws()
    meek, strong = (ttr.draw_values(USA, draws, turns, [style]) for style in ("hoarder", "expert"))
    assert meek.finish.mean() > strong.finish.mean() + 0.05
    assert meek.points.mean() > strong.points.mean() + 5
    known = {"player": turns.player, "players": 4, "held": turns.held}
    poor, rich = (
        ttr.draw_values(USA, draws, ttr.Position(USA, turns.owners, cards=[n] * 9, **known))
        for n in (0, 2)
    )
    assert rich.points.mean() > poor.points.mean() + 5


def test_on_the_last_turn_only_what_is_done_counts():
    board = line_board([2, 3, 4], [(0, 1, 5), (0, 2, 9)])
    last = ttr.Position(board, [0, -1, 1], players=2, cards=[4] * 9, seat_trains=[20, 2])
    values = ttr.draw_values(board, [0, 1], last)
    assert (values.best, values.finish[1:].tolist()) == (1, [1, 0, 0])


def test_settled_tickets_change_only_their_own_points():
    board = line_board([2, 3, 4, 1], [(0, 1, 5), (1, 3, 9), (2, 3, 4), (3, 4, 3)])
    points = ttr.draw_values(board, [0, 1, 2, 3], [0, -1, 1, -1], players=2).points
    assert_allclose(points[[0b1001, 0b1010, 0b1100]] - points[0b1000], [5, -9, -4])
    assert_allclose(points[0b0010] - points[0b0100], -5)


@pytest.mark.parametrize(
    ("red", "ticket", "can_finish"), [(2, 0, True), (1, 0, False), (9, 1, False)]
)
def test_a_last_turn_claims_one_route_with_the_cards_in_hand(red, ticket, can_finish):
    board = line_board([2, 3], [(0, 1, 5), (0, 2, 9)])
    last = ttr.Position(board, players=2, held=[ticket], cards={"red": red}, seat_trains=[20, 2])
    assert (ttr.draw_values(board, [], last).finish[0] > 0) == can_finish


def test_a_station_lends_only_the_route_that_the_held_tickets_need():
    routes = [("A", "B", 1), ("B", "C", 1), ("A", "D", 6), ("D", "B", 6), ("B", "E", 1)]
    board = ttr.Board(routes, [("A", "C", 9), ("C", "E", 4)], rules={"stations": 1})
    built = {"players": 2, "held": [0], "station_owners": [-1, 0, -1, -1, -1]}
    values = ttr.draw_values(board, [1], ttr.Position(board, [1, 0, -1, -1, 1], **built))
    assert (values.finish[0], values.turns[0]) == (1, 0)


def test_more_cards_than_games_show_do_no_harm():
    hands = [[cards] * 9 for cards in (3, 11)]
    some, plenty = ttr.draw_values(
        USA, [], ttr.Position(USA, players=2, held=[3, 4], cards=hands)
    ).finish
    assert plenty > some - 0.05


def test_the_rules_say_what_may_be_kept():
    view = ttr.Game(EUROPE, players=3, seed=4).view(0)
    values = ttr.draw_values(EUROPE, None, view)
    assert np.isnan(values.points).tolist() == [way.bit_count() < 2 for way in range(16)]
    assert values == ttr.draw_values(EUROPE, view.offer, view)
    assert json.loads(json.dumps(values.to_dict(), allow_nan=False))["points"][0] is None
    assert "Estimates" in str(values)
    short = ttr.draw_values(USA, [4, -1, 9], players=2, keep_at_least=3)
    assert (short.best, np.flatnonzero(~np.isnan(short.points)).tolist()) == (5, [0, 5])
    one_long = EUROPE.replace(rules={"most_long_kept": 1})
    long = [i for i, ticket in enumerate(EUROPE.tickets) if ticket.long][:2]
    assert np.isnan(ttr.draw_values(one_long, long, players=2).points[3])


def test_scores_in_other_units_scale(turns):
    points = {length: 100 * points for length, points in USA.rules.route_points}
    tickets = [(t.city_a, t.city_b, 100 * t.points) for t in USA.tickets]
    board = USA.replace(tickets=tickets, rules={"route_points": points, "longest_path_bonus": 1000})
    known = {"held": turns.held, "player": turns.player, "players": 4}
    usual, large = (ttr.draw_values(b, [0, 1], turns.owners, **known) for b in (USA, board))
    assert_allclose(large.points / 100, usual.points, atol=0.5)


def test_a_board_without_programs_gets_much_the_same(turns):
    known = {"held": turns.held[:30], "player": turns.player[:30], "players": 4}
    exact, rough = (
        ttr.draw_values(board, [0, 1], turns.owners[:30], **known)
        for board in (USA, without_programs(USA))
    )
    assert np.abs(exact.points - rough.points).mean() < 2


@pytest.mark.parametrize("shape", ["small", "65 cities", "201 cities", "near a byte"])
@settings(max_examples=8)
@given(seeds)
def test_any_board_gives_numbers(shape, seed):
    board = small_board(seed, **SHAPES[shape])
    points = {route.length: route.length for route in board.routes}
    board = board.replace(rules={"route_points": points, "stations": seed % 3})
    draws, held, owners = (
        hands(board, 9, 3, seed),
        hands(board, 9, 2, seed + 1),
        positions(board, 9, seed),
    )
    values = ttr.draw_values(board, draws, owners, held=held, players=5)
    assert np.isfinite(values.points[np.arange(9), values.best]).all()
    assert ((values.finish >= 0) & (values.finish <= 1)).all() and (values.turns >= 0).all()


@numba.njit
def ways_round_in(programs, weights, listed, paths, in_bytes, halt):
    room = ways_round.new_path_room(programs)
    ways_round.cost_paths(programs, weights, listed, paths, in_bytes, room, halt)


@pytest.mark.slow
@pytest.mark.parametrize("in_bytes", [True, False])
def test_ways_round_match_the_twin(in_bytes):
    rng, programs = np.random.default_rng(0), programs_of(USA._compiled).with_trees
    weights, listed = rng.integers(-1, 9, len(USA.routes)), rng.integers(len(USA.routes), size=40)
    paths = np.zeros(100, ways_round.PATH)
    for name, low, high in (
        ("start", 0, 36),
        ("finish", 0, 36),
        ("first_free", 0, 30),
        ("free_count", 0, 10),
        ("lost", -1, 100),
    ):
        paths[name] = rng.integers(low, high, len(paths))
    ways_round_in(programs, weights, listed, paths, in_bytes, NEVER_HALT)
    plain = [None if weight < 0 else weight for weight in weights]
    for start, finish, first, count, lost, cost in paths.tolist():
        ends, free = (USA.cities[start], USA.cities[finish]), listed[first : first + count]
        wanted = twin.way_round(USA, plain, *ends, free, None if lost < 0 else lost)
        assert cost == min(wanted, ways_round.NO_WAY)


def test_what_is_missing_is_named():
    assumed = " ".join(ttr.draw_values(ttr.load_board("germany"), [0], players=2).assumed)
    for word in ("no tickets", "its cards", "trains", "number of cards", "passenger"):
        assert word in assumed
    assert "no station is built" in ttr.draw_values(EUROPE, [0], players=2).assumed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": None}, "players must be given"),
        ({"draws": None}, "draws must be given"),
        ({"draws": [99]}, r"draws\[0\] is 99"),
        ({"styles": ["greedy"]}, "unknown style 'greedy'"),
        ({"owners": [3] + [-1] * 100}, r"owners\[0\] is 3, but a table of 2"),
        ({"keep_at_least": -1}, "keep_at_least"),
        ({"owners": ttr.Position(EUROPE, station_owners=[0] * 47)}, "more than 3 stations"),
        ({"owners": ttr.Position(EUROPE, card_counts=[1, 2, 3])}, "card_counts must have"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.draw_values(EUROPE, **{"draws": [0], "players": 2} | options)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"hidden":[[', '"hidden":[[1').replace("[[1-", "[["),
        lambda text: text.replace("is_duel", "is_dual"),
        lambda text: text.replace("value model", "expert"),
    ],
)
def test_a_damaged_weights_file_is_refused_by_name(tmp_path, damage):
    path = tmp_path / "mine.json"
    path.write_text(WEIGHTS_FILE.read_text())
    assert ttr.draw_values(USA, [0], players=2, model=path) == ttr.draw_values(USA, [0], players=2)
    path.write_text(damage(WEIGHTS_FILE.read_text()))
    with pytest.raises(ttr.FastTTRError, match=r"mine\.json: "):
        ttr.draw_values(USA, [0], players=2, model=path)


@pytest.mark.slow
def test_compiled_code_gets_the_same_answers():
    turns = ttr.sample_positions(EUROPE, ["planner", "hoarder"], 50)
    draws, tables = turns.random_draws(), jit.tables(EUROPE)
    known = (turns.cards, turns.seat_trains, turns.card_counts, turns.ticket_counts)
    rows = (draws, turns.owners, turns.held, turns.player, 2, *known, turns.station_owners)
    found = numba.njit(lambda *given: jit.draw_values(*given))(tables, *rows)
    wanted = ttr.draw_values(EUROPE, draws, turns)
    for part, name in zip(found, ("points", "finish", "turns", "best"), strict=True):
        assert_array_equal(part, getattr(wanted, name))
    with pytest.raises(ttr.FastTTRError, match="out of range"):
        jit.draw_values(tables, *rows[:5], -turns.cards, *rows[6:])


def test_a_bot_gets_the_values_of_its_offer():
    game = ttr.Game(EUROPE, players=4, seed=2)
    view, tables = jit.view(jit.from_game(game), 0), jit.tables(EUROPE)
    assert_array_equal(
        jit.offer_values(tables, view)[0], ttr.draw_values(EUROPE, None, game.view()).points
    )
    with pytest.raises(ttr.FastTTRError, match="another board"):
        jit.offer_values(jit.tables(USA), view)
