"""Fit the guess at opponents' tickets, and write fastttr/_bots/guess_weights.py.

Run `python -m bench.fit_guess [GAMES]` from the root. GAMES is for each board and player count.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import fastttr as ttr
from fastttr._base.arrays import Ints
from fastttr._bots import guess_weights
from fastttr._bots.guess import CLUE_NAMES, CLUES, plain_distances, read_clues
from fastttr._game.layout import board_in, state_in
from fastttr._runtime.compiler import kernel

BOTS = ("planner", "hoarder", "planner", "long-haul", "greedy")
TABLES = (("usa", 2), ("usa", 4), ("europe", 2), ("europe", 4))
FIT_SEED = 7_000
LOOKS = 6
"""Positions taken from each game."""
RIDGE = 1.0


def positions(name: str, players: int, games: int, seed: int) -> Iterator[ttr.Game]:
    """Moments spread through games between mixed bots. The same Game is played on after each."""
    board, chance = ttr.load_board(name), np.random.default_rng(seed)
    for first in range(len(BOTS)):
        bots = [BOTS[(first + seat) % len(BOTS)] for seat in range(players)]
        played = ttr.simulate(board, bots, games // len(BOTS), seed=seed + first)
        for number in range(played.games):
            whole = played.replay(number)
            game = ttr.Game(board, players, whole._seed)
            stops = (np.arange(LOOKS) + chance.random(LOOKS)) * len(whole.history) / LOOKS
            for stop in stops.astype(int):
                game._play_on(whole.history[len(game.history) : stop])
                yield game


@kernel
def _clues_of(board: Ints, state: Ints, seat: int, clues: NDArray[Any]) -> None:
    plain = plain_distances(board_in(board))
    read_clues(board_in(board), state_in(state).table, seat, plain, clues)


def examples(name: str, players: int, games: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Inputs [hands, tickets, 2 * CLUES], and whether each ticket is in each hand."""
    inputs, held = [], []
    for game in positions(name, players, games, FIT_SEED):
        for seat in range(players):
            hand, clues = game.ticket_owners == seat, np.zeros((len(game.board.tickets), CLUES))
            _clues_of(game._words, game._state, seat, clues)
            progress = 1 - game._table["trains"][seat] / game.board.rules.trains
            if hand.any():
                inputs.append(np.hstack([clues * (1 - progress), clues * progress]))
                held.append(hand)
    return np.array(inputs), np.array(held, float)


def fit(sets: list[tuple[NDArray[Any], NDArray[Any]]]) -> NDArray[Any]:
    """Newton's method. Each hand has its own intercept, because its size is known."""
    weights = np.zeros(2 * CLUES)
    for _ in range(12):
        slope, curve = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for inputs, held in sets:
            odds = np.exp(inputs @ weights)
            for _ in range(30):
                chances = odds / (1 + odds)
                odds *= held.sum(1, keepdims=True) / chances.sum(1, keepdims=True)
            spread = (chances * (1 - chances))[..., None]
            means = (inputs * spread).sum(1, keepdims=True) / spread.sum(1, keepdims=True)
            centred = (inputs - means).reshape(-1, len(weights))
            slope += (held - chances).ravel() @ centred
            curve += centred.T @ (centred * spread.reshape(-1, 1))
        weights += 0.7 * np.linalg.solve(curve, slope)
    return weights.reshape(2, CLUES).T


def main(games: int = 200) -> None:
    weights = fit([examples(name, players, games) for name, players in TABLES])
    rows = "".join(
        f"    ({first:.2f}, {last:.2f}),  # {name}\n"
        for (first, last), name in zip(weights, CLUE_NAMES, strict=True)
    )
    Path(guess_weights.__file__).write_text(
        '"""Each clue\'s weight with no cars laid, and with all. Written by bench/fit_guess.py."""'
        f"\n\nWEIGHTS = (\n{rows})\n"
    )
    print(rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
