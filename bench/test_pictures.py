"""Drawing a position on a board that has been drawn before."""

from functools import partial

import pytest

import fastttr as ttr

POSITIONS = 20


def drawn(board, owners):
    names = ["Ann", "Bob", "Cy"]
    return ttr.render(
        board, owners, plan=range(10), tickets=range(4), names=names, player=0, players=3
    ).svg


@pytest.mark.parametrize("name", ["usa", "europe", "germany"])
def test_drawing_again(measure, name):
    board = ttr.load_board(name)
    positions = ttr.random_positions(board, POSITIONS, seed=0)
    jobs = [partial(drawn, board, owners) for owners in positions]
    pictures = measure.slowest(f"render, a position again, {name}", jobs, under=0.002)
    for svg, owners in zip(pictures, positions, strict=True):
        assert svg.count('data-state="claimed"') == (owners != ttr.FREE).sum()
