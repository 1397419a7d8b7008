"""Fit the models of opponents' tickets, and print their WEIGHTS.

Run `python -m bench.fit_guess guess [GAMES]` for fastttr/_game/guess.py, or `hands` in place of
`guess` for hands.py. GAMES is for each board and player count.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

import fastttr as ttr
from fastttr._base.arrays import Ints
from fastttr._game import hands
from fastttr._game.guess import CLUES, WEIGHTS, plain_distances, read_clues
from fastttr._game.layout import board_in, state_in

BOTS = ("planner", "hoarder", "planner", "long-haul", "greedy")
HAND_BOTS = ("planner", "expert", "hoarder", "planner", "expert", "long-haul", "greedy")
TABLES = (("usa", 2), ("usa", 4), ("europe", 2), ("europe", 4))
FIT_SEED = 7_000
LOOKS = 6
"""Positions taken from each game."""
RIDGE = 1.0


def positions(
    name: str, players: int, games: int, seed: int, field: tuple[str, ...] = BOTS
) -> Iterator[ttr.Game]:
    """Moments spread through games between mixed bots. The same Game is played on after each."""
    board, chance = ttr.load_board(name), np.random.default_rng(seed)
    for first in range(len(field)):
        bots = [field[(first + seat) % len(field)] for seat in range(players)]
        played = ttr.simulate(board, bots, games // len(field), seed=seed + first)
        for number in range(played.games):
            whole = played.replay(number)
            game = ttr.Game(board, players, whole._seed)
            stops = (np.arange(LOOKS) + chance.random(LOOKS)) * len(whole.history) / LOOKS
            for stop in stops.astype(int):
                game._play_on(whole.history[len(game.history) : stop])
                yield game


@njit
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


@njit
def _evidence_of(board: Ints, state: Ints, seat: int, found: NDArray[Any]) -> tuple[Any, Any]:
    layout, table = board_in(board), state_in(state).table
    hands.mark_routes(layout, table, seat, found[0])
    return hands.stages(layout, table, seat), hands.long_limits(layout, table, seat)


def exchanges(game: ttr.Game, seat: int) -> Iterator[NDArray[Any]]:
    """For each ticket in a hand, the inputs of those that could be in its place, less its own."""
    clues, found = np.zeros((len(game.board.tickets), CLUES)), np.zeros(1, hands.EVIDENCE)
    _clues_of(game._words, game._state, seat, clues)
    stages, (fewest, most) = _evidence_of(game._words, game._state, seat, found)
    masks = [found[0][name][: len(clues)] for name in ("on_the_way", "dead_ends")]
    is_long = np.array([ticket.long for ticket in game.board.tickets])
    owners = game.ticket_owners
    for ticket in np.flatnonzero(owners == seat):
        rest = (owners == seat) & (np.arange(len(owners)) != ticket)
        new = [np.bitwise_count(mask & ~np.bitwise_or.reduce(mask[rest])) for mask in masks]
        inputs = np.kron(np.column_stack([clues, *new]), stages)
        long_held = is_long[rest].sum() + is_long
        is_possible = (owners == ttr.FREE) & (fewest <= long_held) & (long_held <= most)
        is_possible[ticket] = True
        yield (inputs[is_possible] - inputs[ticket]).astype(np.float32)


def fit_hands(games: int) -> NDArray[Any]:
    """Newton's method, for the likelihood of each ticket given the rest of its hand."""
    choices = [
        choice
        for name, players in TABLES
        for game in positions(name, players, 2 * games // players, FIT_SEED, HAND_BOTS)
        for seat in range(players)
        for choice in exchanges(game, seat)
    ]
    inputs, sizes = np.concatenate(choices), np.array([len(choice) for choice in choices])
    firsts, weights = np.cumsum(sizes) - sizes, np.zeros(inputs.shape[1], np.float32)
    for _ in range(20):
        odds = np.exp(inputs @ weights)
        weighted = inputs * (odds / np.add.reduceat(odds, firsts).repeat(sizes))[:, None]
        means = np.add.reduceat(weighted, firsts)
        curve = inputs.T @ weighted - means.T @ means + RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curve, means.sum(axis=0) + RIDGE * weights).astype(np.float32)
        weights -= step / max(1, np.abs(inputs @ step).max() / 3)  # A longer one can diverge.
    return weights.reshape(len(hands.WEIGHTS), -1)


def main(model: str, games: str = "200") -> None:
    if model == "hands":
        names, weights = list(hands.WEIGHTS), fit_hands(int(games))
    else:
        names, weights = list(WEIGHTS), fit([examples(*table, int(games)) for table in TABLES])
    for name, row in zip(names, weights, strict=True):
        print(f'    "{name}": ({", ".join(f"{weight:.2f}" for weight in row)}),')


if __name__ == "__main__":
    main(*sys.argv[1:])
