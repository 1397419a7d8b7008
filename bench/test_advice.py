"""The advisor: its slowest answer on hands of six open tickets."""

import copy
import random
import time
from functools import partial

import pytest

import fastttr as ttr
from bench.harness.workloads import TITLES

QUESTIONS = "status plan score standings out_of_reach rescues affordable draw_value picture"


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
    """Reading it is what plays the games out."""
    return advisor.pending.advice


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
        questions += [copy.copy(advisor).should_draw]
        advisor.draw()
        far = max(board.tickets, key=lambda ticket: ticket.points)
        questions += [getattr(advisor, question) for question in QUESTIONS.split()]
        questions += [partial(advice, advisor)]
        questions += [partial(advisor.card_path, far.city_a, far.city_b)]
    slowest = max(questions, key=lambda question: min(seconds(question), seconds(question)))
    assert str(
        measure.wait(f"Advisor, slowest answer, {TITLES[name]}", slowest, under=0.2, rounds=5)
    )
