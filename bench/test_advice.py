"""The advisor: its slowest answer on hands of six open tickets."""

import copy
import random
import time
from contextlib import suppress
from functools import partial

import pytest

import fastttr as ttr
from bench.harness.workloads import TITLES
from fastttr._advice.offers import offer_at

QUESTIONS = "status plan score standings out_of_reach rescues affordable picture"


def table(board, seed):
    """Six tickets; from an empty board to one with 32 claims and stations."""
    rng = random.Random(seed)
    advisor = ttr.Advisor(board, 4, seed=seed)
    for turn in range(seed % 5 * 8):
        short = [state.id for state in advisor.free_routes() if state.route.length < 5]
        single = [i for i in short if board._compiled.graph.routes["twin"][i] == i]
        advisor.claim_route(rng.choice(single), player=turn % 4)
    for city in rng.sample(board.cities, min(board.rules.stations, seed % 4)):
        advisor.build_station(city)
    for ticket in rng.sample(board.tickets, 6):
        advisor.hold(ticket.city_a, ticket.city_b)
    advisor.set_cards({color: rng.randrange(5) for color in [*board.rules.card_colors, "loco"]})
    return advisor


def advice(advisor):
    """Worked out afresh, since an advisor remembers its latest."""
    return offer_at(advisor.view()).advice


def seconds(question):
    start = time.perf_counter()
    question()
    return time.perf_counter() - start


@pytest.mark.unguarded
@pytest.mark.parametrize("name", TITLES)
def test_slowest_answer(measure, size, name):
    board = ttr.load_board(name)
    questions = []
    for seed in range(40 if size(1000) == 1000 else 2):
        advisor = table(board, seed)
        advisor.draw()
        far = max(board.tickets, key=lambda ticket: ticket.points)
        questions += [getattr(advisor, question) for question in QUESTIONS.split()]
        questions += [partial(advisor.card_path, far.city_a, far.city_b)]
    slowest = max(questions, key=lambda question: min(seconds(question), seconds(question)))
    assert str(
        measure.wait(f"Advisor, slowest answer, {TITLES[name]}", slowest, under=0.2, rounds=5)
    )


@pytest.mark.unguarded
@pytest.mark.parametrize("name", TITLES)
def test_advice_on_a_draw(measure, size, name):
    """Whether to draw and what to keep, through a real game."""
    board, questions = ttr.load_board(name), []
    games = ttr.simulate(board, ["planner"] * 3, 1)
    for turn in range(3, int(games.turns[0]), 4 if size(1000) == 1000 else 40):
        advisor = ttr.Advisor.from_game(games.replay(0, turn=turn))
        with suppress(ttr.FastTTRError):  # A small deck runs out.
            advisor.should_draw()
            questions += [copy.copy(advisor).should_draw]
            advisor.draw()
            questions += [partial(advice, advisor)]
    slowest = max(questions, key=lambda question: min(seconds(question), seconds(question)))
    title = f"Advisor, slowest advice on a draw, {TITLES[name]}"
    assert str(measure.wait(title, slowest, under=0.02, rounds=5))


@pytest.mark.unguarded
@pytest.mark.parametrize("name", TITLES)
def test_the_largest_draw(measure, name):
    advisor = table(ttr.load_board(name), seed=1)
    advisor.offer(advisor.view()._unseen[:10], keep_at_least=1)
    title = f"Advisor, a draw of ten tickets, {TITLES[name]}"
    assert measure.wait(title, partial(advice, advisor), under=1, rounds=3)
