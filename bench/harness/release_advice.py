"""What a release's advisor keeps. It uses public calls alone, so that any release can run it.

Each line that it reads is a game that has reached a draw. For each it prints the column to keep.
"""

import functools
import json
import sys

import fastttr as ttr
from bench.harness.made_up import made_up_map


@functools.cache
def board_named(name):
    return made_up_map(int(name)) if name.isdecimal() else ttr.load_board(name)


if __name__ == "__main__":
    for line in sys.stdin:
        name, players, seed, history = json.loads(line)
        game = ttr.Game(board_named(name), players, seed)
        try:
            for action in history:
                game.step(action)
        except ttr.FastTTRError:  # A rule of this map has been mended since.
            print(-1, flush=True)
            continue
        kept = ttr.Advisor.from_game(game).pending.best.keep
        print(sum(1 << place for place in kept), flush=True)
