"""What test_bots.py shares with other tests."""

import numpy as np

import fastttr as ttr
from fastttr._game.layout import BOARD, VIEW
from fastttr._runtime.records import record_of

MAPS = ["nordic", "switzerland", "india", "asia", "germany", "newyork", "london"]


def ask(bot, game, memory, stream):
    view = record_of(game._view_words(game.current_player), VIEW)
    return bot.choose(record_of(game._words.copy(), BOARD), view, memory, stream)


def play(board, name, players, seed):
    """Each position, the memory and stream before the choice, the choice, and the memory after."""
    bot, game = ttr.load_bot(name), ttr.Game(board, players, seed)
    minds = [(bot.memory.copy(), np.array([seat], np.uint64)) for seat in range(players)]
    while not game.is_over:
        mind = minds[game.current_player]
        before = [part.copy() for part in mind]
        action = ask(bot, game, *mind)
        yield game, before, action, mind[0]
        game.step(action)
