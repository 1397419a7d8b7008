"""How far the guess at opponents' tickets beats chance. Run `python -m bench.guesses`."""

import numpy as np

from bench.fit_guess import LOOKS, TABLES, positions
from fastttr._base.text import text_table
from fastttr._board.constants import MAX_SEATS
from fastttr._game.guess import guess_tickets
from fastttr._game.layout import TICKET_SLOTS

UNSEEN_SEED = 9_000
STAGES = ("early", "mid", "late")
"""Thirds of a game."""


def judged(game, seat):
    """For the next seat's hand, guess as many tickets as it holds. Also rate the likeliest one."""
    odds, other = np.zeros((MAX_SEATS, TICKET_SLOTS)), (seat + 1) % game.players
    guess_tickets(game._words, game._view_words(seat), odds)
    held, ranked = game.ticket_owners == other, np.argsort(-odds[other], kind="stable")
    count, unseen = held.sum(), np.count_nonzero(odds[other])
    if not count:
        return None
    return held[ranked[:count]].mean(), count / unseen, held[ranked[0]], odds[other, ranked[0]]


def report(games=500):
    rows = []
    for name, players in TABLES:
        stages = [[] for _ in STAGES]
        for number, game in enumerate(positions(name, players, games, UNSEEN_SEED)):
            if found := judged(game, number // LOOKS % players):
                stages[number % LOOKS * len(STAGES) // LOOKS].append(found)
        for stage, found in zip(STAGES, stages, strict=True):
            rows.append((name, players, stage, *(f"{x:.0%}" for x in np.mean(found, axis=0))))
    headers = (
        "Board",
        ">Players",
        "Stage",
        ">Hand named",
        ">By chance",
        ">Likeliest held",
        ">Said",
    )
    print(f"{games} games for each table.\n{text_table(headers, rows)}")


if __name__ == "__main__":
    report()
