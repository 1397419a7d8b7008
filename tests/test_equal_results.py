"""Simulations, studies, pictures and The Crew's results compare by value."""

import pickle

import pytest

import fastttr as ttr
from fastttr import crew

BOTS = ["greedy", "random"]
MAKERS = {
    "simulate": lambda board, n: ttr.simulate(board, BOTS, 3, n, keep_positions=True),
    "summary": lambda board, n: ttr.simulate(board, BOTS, 3, n).summary(),
    "sample_positions": lambda board, n: ttr.sample_positions(board, BOTS, 3, n),
    "arena": lambda board, n: ttr.arena(board, BOTS, 1, n),
    "compare_bots": lambda board, n: ttr.compare_bots(board, *BOTS, ["greedy"], 1, n),
    "study": lambda board, n: ttr.study(board, BOTS, 2, n),
    "table": lambda board, n: ttr.study(board, BOTS, 2, n).routes,
    "compare_boards": lambda board, n: ttr.compare_boards(board, board, BOTS, 2, n),
    "render": lambda board, n: ttr.render(board, plan=[n], heat=[float("nan")] * 100),
    "deal": lambda _, n: crew.deal(seed=n),
    "solve": lambda _, n: crew.solve(crew.deal(tasks=1, seed=n)),
    "estimate": lambda _, n: crew.estimate(4, tasks=1, deals=1 + n),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_result_equals_its_repeat_and_no_other(make, usa):
    first, again, other = make(usa, 0), make(ttr.load_board("usa"), 0), make(usa, 1)
    assert first == again == pickle.loads(pickle.dumps(first))
    assert hash(first) == hash(again)
    assert first != other
    assert first != object()


def test_an_estimate_equals_the_one_made_from_its_numbers(usa):
    wins = ttr.arena(usa, BOTS, 2).entrants[0].win_rate
    assert ttr.Estimate(**wins.to_dict()) == wins
