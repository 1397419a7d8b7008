"""The search for the best play, against proven answers and against brute force."""

import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._solvers.play import problem
from tests.helpers import ROOT, seeds
from tests.twins import best_play as twin

CASES = [json.loads(line) for line in (ROOT / "tests/data/puzzles.jsonl").read_text().splitlines()]
COLORS = ["red", "yellow", "green", "gray", "gray"]


def random_puzzle(seed, cities=6, routes=9, tickets=6, cards=5, trains=22):
    """With loops, parallel routes, repeated tickets and tickets to nowhere."""
    rng = random.Random(seed)
    lengths = rng.choice([(1, 2), (1, 2, 3), (2, 3, 4), tuple(twin.PUZZLE_POINTS)])
    hand = [rng.randint(0, cards) * (kind < 4 or kind == 8 or cards > 5) for kind in range(9)]
    lines = [(rng.randint(trains // 3, trains), tickets, routes), hand]
    lines += [(rng.randint(0, 9), *rng.choices(range(cities + 1), k=2)) for _ in range(tickets)]
    for length in rng.choices(lengths, k=routes):
        engines = rng.randint(0, length) * (rng.random() < 0.2)
        lines.append((length, engines, rng.choice(COLORS), *rng.choices(range(cities), k=2)))
    return ttr.Puzzle.from_text("\n".join(" ".join(map(str, line)) for line in lines))


def random_advisor(seed):
    """A small table with doubles, ferries, claims, stations and a scoring table of its own."""
    rng = random.Random(seed)
    pairs = [(i, rng.randrange(i)) for i in range(1, 6)]
    pairs += [*rng.choices(pairs, k=2), *(rng.sample(range(6), 2) for _ in range(4))]
    routes = [
        ttr.Route(f"c{a}", f"c{b}", rng.randint(1, 4), rng.choice(COLORS), int(rng.random() < 0.2))
        for a, b in pairs
    ]
    points = {n: rng.randint(0, 3 * n) if seed % 2 else twin.PUZZLE_POINTS[n] for n in range(1, 5)}
    rules = ttr.Rules(trains=rng.randint(8, 20), stations=2, route_points=points)
    board = ttr.Board(routes, [("c0", "c1", 1)], rules=rules)
    advisor = ttr.Advisor(board, rng.choice([2, 4]))
    for player in rng.sample([0, 0, 1, 1], rng.randint(0, 4)):
        if free := [s.id for s in advisor.free_routes() if not _has_twin_of(advisor, s, player)]:
            advisor.claim_route(rng.choice(free), player=player)
    for city in rng.sample(board.cities, rng.randint(0, 2)):
        advisor.build_station(city)
    for a, b in rng.sample([(i, j) for i in range(2, 6) for j in range(i)], rng.randint(0, 4)):
        advisor.hold(f"c{a}", f"c{b}", rng.randint(1, 9))
    advisor.set_cards({kind: rng.randint(0, 4) for kind in [*COLORS[:3], "blue", "locomotive"]})
    return advisor


def _has_twin_of(advisor, state, player):
    twins = advisor.board.route_ids(state.route.city_a, state.route.city_b)
    return any(advisor.owners[twin] == player for twin in twins)


def score_after(advisor, claims):
    """My total after (route, payment) claims, by the advisor's own rules; None if it refuses."""
    after = ttr.Advisor.from_dict(advisor.board, advisor.to_dict())
    try:
        for route, pay in claims:
            if pay is None:
                after.set_cards(None)
            after.claim_route(route, pay=pay)
    except ttr.FastTTRError:
        return None
    return after.score().total


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_proven_cases(case):
    puzzle = ttr.Puzzle.from_text(case["input"])
    play = puzzle.solve()
    assert (play.score, play.upper_bound, play.proven) == (case["score"], case["score"], True)
    twin.check_plan(puzzle, play)


@pytest.mark.slow
@settings(max_examples=50)
@given(seeds)
def test_puzzles_agree_with_brute_force(seed):
    puzzle = random_puzzle(seed)
    play = puzzle.solve()
    assert play.proven and play.score == twin.best_score(puzzle)
    twin.check_plan(puzzle, play)


@pytest.mark.slow
@settings(max_examples=25)
@given(seeds)
def test_positions_agree_with_brute_force(seed):
    advisor, turns = random_advisor(seed), (None, 0, 1, 2, 3)[seed % 5]
    free = list(advisor.free_routes())
    sets = twin.payable_sets([s.route for s in free], advisor.cards, advisor.trains(), turns)
    scores = {score_after(advisor, [(free[i].id, None) for i in ids]) for ids in sets}
    play, hurried = advisor.best_play(turns), advisor.best_play(turns, time_limit=0)
    assert play.proven and play.score == max(scores - {None})
    assert hurried.score <= play.score <= hurried.upper_bound
    for found in (play, hurried):
        assert score_after(advisor, [(paid.id, paid.pay) for paid in found.routes]) == found.score
        assert turns is None or len(found.routes) <= turns


@pytest.mark.parametrize("case", CASES[1:61:6], ids=lambda case: case["name"])
def test_a_search_cut_short_has_a_true_bound(case, monkeypatch):
    puzzle, proofs = ttr.Puzzle.from_text(case["input"]), Counter()
    monkeypatch.setattr(problem, "_SLICE", 1)
    for steps in (0, 5, 50, 500):
        monkeypatch.setattr(problem, "clock", iter(range(steps + 2)).__next__)
        play = puzzle.solve(time_limit=steps)
        assert play.score <= case["score"] <= play.upper_bound
        assert play.proven == (play.score == play.upper_bound)
        twin.check_plan(puzzle, play)
        proofs[play.proven] += 1
    assert proofs[False]


def test_a_payment_left_unsettled_stays_in_the_bound():
    """Even routes leave a card of each odd pile, so the whole chain is just too much to pay for."""
    lengths = [6] * 10 + [4] * 16
    lines = [f"{sum(lengths)} 1 {len(lengths)}", "9 11 13 15 17 19 21 23 0", "500 0 26"]
    lines += [f"{length} 0 Gray {i} {i + 1}" for i, length in enumerate(lengths)]
    puzzle = ttr.Puzzle.from_text("\n".join(lines))
    play, all_routes = puzzle.solve(), sum(twin.PUZZLE_POINTS[length] for length in lengths)
    assert play.score == all_routes - twin.PUZZLE_POINTS[4] - 500
    assert (play.proven, play.upper_bound) == (False, all_routes + 500)
    twin.check_plan(puzzle, play)


@pytest.mark.parametrize("cities", [30, 512])
def test_the_largest_puzzles(cities):
    puzzle = random_puzzle(3, cities, routes=256, tickets=256, cards=30, trains=200)
    play = puzzle.solve(time_limit=0.2)
    twin.check_plan(puzzle, play)
    assert play.routes
