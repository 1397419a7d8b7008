"""An argument that is left out is never guessed: the answer cannot depend on it, or is refused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import FREE, OTHER
from tests.helpers import positions, seeds, small_board
from tests.twins import paths

# The way round by C takes 7 cars.
DOUBLE = ttr.Board([("A", "C", 3), ("A", "B", 2), ("A", "B", 2), ("C", "B", 4)], [("A", "B", 5)])
HALF_TAKEN = np.array([FREE, 1, FREE, FREE], np.int8)
CARS = {
    "ticket_costs": lambda board, **at: ttr.ticket_costs(board, **at)[0],
    "distances": lambda board, **at: ttr.distances(board, [("A", "B")], **at)[0],
    "shortest_path": lambda board, **at: ttr.shortest_path(board, "A", "B", **at).cars,
    "to_csr": lambda board, **at: ttr.to_csr(board, **at)[0, board.city_id("B")] or 7,
    "draw_costs": lambda board, **at: ttr.draw_costs(board, [0], **at)[1],
    "draw_bounds": lambda board, **at: ttr.draw_bounds(board, [0], **at).costs[1],
    "choose_tickets": lambda board, **at: ttr.choose_tickets(board, [0], **at).cost,
    "draw_gains": lambda board, **at: ttr.draw_gains(board, **at).extra_cost,
    "cheapest_network": lambda board, **at: ttr.cheapest_network(board, [0], **at).cost,
    "network_routes": lambda board, **at: ttr.network_routes(board, [0], **at) @ [3, 2, 2, 4],
    "detour_costs": lambda board, **at: ttr.detour_costs(board, [0], **at)[1],
}


@pytest.mark.parametrize("call", CARS)
def test_a_free_twin_needs_the_number_of_players(call):
    cars = CARS[call]
    assert [cars(DOUBLE, owners=HALF_TAKEN, players=n) for n in (2, 3, 4, 5)] == [7, 7, 2, 2]
    with pytest.raises(ttr.FastTTRError, match=r"players must be given.* route 1, A–B"):
        cars(DOUBLE, owners=HALF_TAKEN)


@pytest.mark.parametrize("call", CARS)
def test_a_board_whose_tables_all_agree_needs_no_number(call):
    small, large = (DOUBLE.replace(rules=r) for r in ({"max_players": 3}, {"min_players": 4}))
    assert CARS[call](small, owners=HALF_TAKEN) == 7
    assert CARS[call](large, owners=HALF_TAKEN) == 2


@settings(max_examples=200)
@given(seeds, st.integers(0, 4), st.integers(1, 6), st.integers(2, 5))
def test_a_query_is_refused_just_where_the_tables_disagree(seed, seat, doubles_from, most):
    rules = {"double_routes_from": doubles_from, "max_players": max(most, seat + 1)}
    board = small_board(seed, 8, 8).replace(rules=rules)
    [owners] = positions(board, 1, seed)
    tables = range(max(2, seat + 1), board.rules.max_players + 1)

    def joinable(players):
        return {frozenset(r[:2]) for r in paths.open_routes(board, owners, seat, players).values()}

    for form in (owners, [owners] * 3):
        if joinable(tables[0]) != joinable(tables[-1]):
            with pytest.raises(ttr.FastTTRError, match="players must be given"):
                ttr.ticket_costs(board, form, seat)
            continue
        costs = ttr.ticket_costs(board, form, seat)
        for players in tables:
            assert (costs == paths.ticket_costs(board, owners, seat, players)).all()


@pytest.mark.parametrize(
    "owners", [[0, 1, FREE], [0, FREE, 1], [1, 0, FREE], [1, FREE, 0], [FREE, 0, 1], [FREE, 1, 0]]
)
def test_a_seat_that_owns_one_of_three_has_no_use_for_another(owners):
    triple = ttr.Board([("A", "B", 2)] * 3, [("A", "B", 5)])
    assert ttr.ticket_costs(triple, owners, player=[0, 1]).tolist() == [[0], [0]]
    with pytest.raises(ttr.FastTTRError, match="row 2,"):
        ttr.ticket_costs(triple, owners, player=[0, 1, 2])


def test_the_row_is_named_deep_in_a_batch(usa):
    owners = np.full((100_000, len(usa.routes)), FREE, np.int8)
    route = usa.route_id("Denver", "Kansas City", "black")
    owners[:, route] = 0
    assert_array_equal(ttr.ticket_costs(usa, owners)[-1], paths.ticket_costs(usa, owners[-1], 0, 2))
    owners[99_998, route] = OTHER
    with pytest.raises(ttr.FastTTRError, match=f"players.*row 99998,.*route {route}, Denver"):
        ttr.ticket_costs(usa, owners)


def test_a_detour_needs_the_number_if_the_network_has_a_twin():
    assert ttr.detour_costs(DOUBLE, [0], players=2).tolist() == [2, 7, 7, 2]
    assert ttr.detour_costs(DOUBLE, [0], players=4).tolist() == [2, 2, 2, 2]
    assert ttr.detour_costs(DOUBLE, [0], [0, FREE, FREE, 0]).tolist() == [0] * 4
    with pytest.raises(ttr.FastTTRError, match=r"players must be given: a claim of.*A–B"):
        ttr.detour_costs(DOUBLE, [0])
    with pytest.raises(ttr.FastTTRError, match="players must be given: in row 1,"):
        ttr.detour_costs(DOUBLE, [[-1], [0]])


def test_the_best_network_needs_the_number():
    scores = [ttr.best_network(DOUBLE, 2, owners=HALF_TAKEN, players=n).score for n in (2, 4)]
    assert scores == [0, 7]
    assert ttr.best_network(DOUBLE, 2, owners=HALF_TAKEN, player=1).routes == ()
    with pytest.raises(ttr.FastTTRError, match="players must be given"):
        ttr.best_network(DOUBLE, 2, owners=HALF_TAKEN)


def test_a_picture_needs_the_number():
    def closed(board=DOUBLE, **view):
        return ttr.render(board, HALF_TAKEN, **view).svg.count('data-state="closed"')

    assert (closed(players=2), closed(players=4), closed(player=1)) == (1, 0, 1)
    assert closed(only_mine=True) == 0
    assert closed(DOUBLE.replace(rules={"max_players": 3})) == 1
    for view in ({}, {"player": 0}, {"only_mine": True, "plan": [2]}):
        with pytest.raises(ttr.FastTTRError, match=r"players must be given.*A–B"):
            closed(**view)


def test_a_picture_does_not_give_up_a_ticket_that_a_station_saves():
    board = ttr.Board([("A", "B", 2), ("B", "C", 3)], [("A", "C", 5)], rules={"stations": 1})
    for city, is_lost in (("B", False), ("C", False), ("A", True)):
        svg = ttr.render(board, [0, 1], tickets=[0], player=0, stations={city: 0}).svg
        assert ('data-state="cut off"' in svg) == is_lost


def test_scores_need_the_number_of_players():
    with pytest.raises(ttr.FastTTRError, match="players must be given"):
        ttr.longest_paths(DOUBLE, HALF_TAKEN)
    with pytest.raises(ttr.FastTTRError, match="players must be given"):
        ttr.final_scores(DOUBLE, HALF_TAKEN, [1])
    for_two = DOUBLE.replace(rules={"max_players": 2})
    assert ttr.longest_paths(for_two, HALF_TAKEN).tolist() == [0, 2]
    assert ttr.final_scores(for_two, HALF_TAKEN, [1]).tolist() == [0, 17]


def test_weights_need_a_budget(usa):
    draw = [usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")]
    weights = [10 * route.length for route in usa.routes]
    assert ttr.choose_tickets(usa, draw, weights=weights, trains=450).points == 21
    assert ttr.draw_gains(usa, weights=weights, trains=450).points == ttr.draw_gains(usa).points
    with pytest.raises(ttr.FastTTRError, match="trains must be given"):
        ttr.choose_tickets(usa, draw, weights=weights)
    with pytest.raises(ttr.FastTTRError, match="trains must be given"):
        ttr.draw_gains(usa, weights=weights)


def test_stations_that_are_left_out_are_not_built(europe):
    owners, holders = [FREE] * len(europe.routes), [FREE] * len(europe.tickets)
    builders = [0] + [FREE] * (len(europe.cities) - 1)
    assert ttr.final_scores(europe, owners, holders, 2, builders).tolist() == [8, 12]
    assert [score.final for score in ttr.standings(europe, owners, [[], []], {}).scores] == [12, 12]
    assert ttr.final_scores(europe, owners, holders, 2).tolist() == [12, 12]


def assert_unranked(table):
    record = table.to_dict()
    assert (table.winners, record["winners"]) == ((), [])
    assert {score.place for score in table.scores} == {None}
    assert {score["place"] for score in record["scores"]} == {None}
    assert "Place" not in str(table)
    assert "No winner" in str(table)
    assert str(table).index("seat 0") < str(table).index("seat 1")


def test_scores_need_the_passengers():
    germany = ttr.load_board("germany")
    owners, holders = np.full(len(germany.routes), FREE), [FREE] * len(germany.tickets)
    owners[germany.route_id("Berlin", "Magdeburg")] = 1
    taken = [[0] * 6, [1, 1, 0, 0, 0, 0]]
    assert ttr.final_scores(germany, owners, holders, 2, passengers=taken).tolist() == [0, 44]
    assert ttr.standings(germany, owners, [[], []], passengers=taken).winners == (1,)
    assert_unranked(ttr.standings(germany, owners, [[], []]))
    with pytest.raises(ttr.FastTTRError, match="passengers must be given"):
        ttr.final_scores(germany, owners, holders, 2)


def test_nobody_wins_while_a_hand_or_an_owner_is_unknown():
    assert ttr.standings(DOUBLE, HALF_TAKEN, [[], [0]]).winners == (1,)
    table = ttr.standings(DOUBLE, HALF_TAKEN, [None, [0]])
    assert_unranked(table)
    assert (table.unknown_hands, table.scores[1].total) == ((0,), 7)
    assert "unknown tickets of seat 0" in str(table)
    assert "not known" in str(table.scores[0])
    assert_unranked(ttr.standings(DOUBLE, [OTHER, 1, FREE, FREE], [[], [0], []]))
