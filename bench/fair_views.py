"""Whether a view is completed fairly. Run `python -m bench.fair_views [POSITIONS]`.

Late in a game of two, each seat plays on from its own view. If the dealer gave the opponent worse
tickets or cards than players really hold, both would expect to win, and the chances would add up
to more than 1.
"""

import sys

import numpy as np

import fastttr as ttr
from fastttr._base.text import text_table

BOARDS = ("usa", "europe")
BOTS = ("planner", "expert", "hoarder", "long-haul")
SHARES = (0.7, 0.85, 0.95)
"""Of a game's turns, played before the position."""
GAMES = 30


def sum_of_chances(game: ttr.Game, bots: list[str], games: int) -> float:
    total = 0.0
    for seat in range(game.players):
        played = ttr.simulate(game.board, bots, games, start=game.view(seat), threads=1)
        total += (played.winners[:, seat] / played.winners.sum(axis=1)).mean()
    return total


def late_sums(
    board: ttr.Board, bot: str, share: float, positions: int, games: int = GAMES
) -> np.ndarray:
    played = ttr.simulate(board, [bot] * 2, positions, seed=11, threads=1)
    late = (played.replay(i, int(share * played.turns[i])) for i in range(positions))
    return np.array([sum_of_chances(game, [bot] * 2, games) for game in late])


def report(positions: int = 40) -> None:
    rows = []
    for name in BOARDS:
        for bot in BOTS:
            sums = [late_sums(ttr.load_board(name), bot, share, positions) for share in SHARES]
            cells = [f"{x.mean():.2f} ± {x.std() / np.sqrt(positions):.2f}" for x in sums]
            rows.append((name, bot, *cells))
    headers = ("Board", "Bots", *(f">At {share:.0%}" for share in SHARES))
    print(f"Means of {positions} positions, with standard errors.\n{text_table(headers, rows)}")


if __name__ == "__main__":
    report(*map(int, sys.argv[1:]))
