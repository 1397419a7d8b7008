"""Scoring, paying and the search for the fewest cards, against their twins."""

import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings

import fastttr as ttr
from tests.helpers import grid_board, seeds
from tests.rules.for_rules import random_board
from tests.twins import scoring as twin


@settings(max_examples=150)
@given(seed=seeds)
def test_standings(seed):
    rng = random.Random(seed)
    board = random_board(rng, routes=rng.choice([2, 13]))
    owners = [rng.choice([ttr.FREE, 0, 0, 0, 1, 2, ttr.OTHER]) for _ in board.routes]
    for i, route in enumerate(board.routes):
        if any(
            j < i and owners[j] == owners[i] for j in board.route_ids(route.city_a, route.city_b)
        ):
            owners[i] = ttr.OTHER  # No seat may own both of a double.
    ids = [rng.sample(range(9), rng.randint(0, 4)) for _ in range(3)]
    stations = dict(
        zip(rng.sample(board.cities, 5), [1, 1, 0, 1, 2][: rng.randint(0, 5)], strict=False)
    )
    seats, winners = twin.final_scores(
        board, owners, [[board.tickets[i] for i in h] for h in ids], stations
    )
    table = ttr.standings(board, owners, ids, stations)
    assert table.winners == (() if ttr.OTHER in owners else winners)
    assert [(s.total, s.final, s.longest_path, s.tickets_completed) for s in table.scores] == [
        (s["total"], s["final"], s["longest"], s["completed"]) for s in seats
    ]


def longest(board):
    board = board.replace(rules={"trains": 99})
    return ttr.standings(board, [0] * len(board.routes), [[]]).scores[0].longest_path


def test_the_longest_path_in_networks_full_of_loops():
    # Six cities, all joined: four of the six odd ones must each leave a route out.
    assert longest(ttr.Board([(a, b, 1) for a, b in combinations(range(6), 2)])) == 13
    # Eight odd cities round the edge, in pairs of neighbours: three pairs lose a route each.
    assert longest(grid_board(4, longest=1)) == 24 - 3


@pytest.mark.slow
@settings(max_examples=3)
@given(seed=seeds)
def test_pruning_keeps_the_longest_path(seed):
    rng = random.Random(seed)
    pairs = rng.sample(list(combinations(range(7), 2)), 13)
    board = ttr.Board([(a, b, rng.randint(1, 6)) for a, b in pairs])
    assert longest(board) == twin.longest_path(list(board.routes))


@settings(max_examples=100)
@given(seed=seeds)
def test_cards(seed):
    rng = random.Random(seed)
    board = random_board(rng)
    board = board.replace(rules={"trains": rng.choice([12, 45]), "stations": 0})
    cards = Counter(
        rng.choices(["red", "blue", "green", "pink", "locomotive"], k=rng.randint(0, 12))
    )
    advisor = ttr.Advisor(board, players=4)
    advisor.claim_route(0)
    advisor.claim_route(1, player=ttr.OTHER)
    advisor.set_cards(cards)

    free = {state.id: state.route for state in advisor.free_routes()}
    ways = {i: twin.payments(r, cards) for i, r in free.items() if r.length <= advisor.trains()}
    assert {p.id: p.pay.get("locomotive", 0) for p in advisor.affordable()} == {
        i: min(locomotives for _, locomotives in way) for i, way in ways.items() if way
    }

    a, b = rng.sample(board.cities, 2)
    options = []
    for path in twin.simple_paths(free | {0: board.routes[0]}, a, b):
        routes = [board.routes[i] for i in path if i != 0]
        if (cars := sum(route.length for route in routes)) <= advisor.trains():
            options.append((twin.further_cards(routes, cards), cars))
    found = advisor.card_path(a, b)
    assert found.exact
    assert (found.further_cards, found.cars) == min(options, default=(None, None))
    assert sum((Counter(leg.pay) for leg in found.legs), Counter()) <= cards
