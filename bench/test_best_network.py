"""best_network: each is timed until it is proven."""

import pytest

import fastttr as ttr
from bench.harness.workloads import TITLES

BEST = {"usa": 285, "europe": 214}


@pytest.mark.parametrize("name", TITLES)
def test_proof(measure, name):
    board = ttr.load_board(name)
    title = f"best_network, {TITLES[name]}, proven"
    best = measure.wait(title, lambda: ttr.best_network(board, time_limit=600), under=10, rounds=5)
    assert (best.score, best.proven) == (BEST[name], True)
