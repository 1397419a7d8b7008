"""Whether the advice on draws gains points over counting cars: `python -m bench.draw_advice`.

Each deal is played twice. One seat keeps what the advisor says at every draw that comes up: once by
the default advice, and once by that of `deals=0`. Bots make all other moves. It fails unless the
95% interval of that seat's gain lies above zero.
"""

import argparse
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import NamedTuple

import fastttr as ttr
from bench.harness.made_up import made_up_map
from fastttr._base.text import text_table
from fastttr._game.actions import KEEP
from fastttr._runtime.threads import thread_count
from fastttr._simulation.intervals import Sums, paired_difference
from fastttr._values.model import STYLES

FIRST_SEED, TRAINING_SEED = 500_000, 1_000_000
MADE_UP, MADE_UP_MAPS = "made-up", 4
MAPS = {**dict.fromkeys([*ttr.list_boards(), MADE_UP], 1), "usa": 4, "europe": 4}
PLAYERS = {2: 5, 3: 2, 4: 2, 5: 1}
"""How often each comes up."""
SELDOM_TYPED = ("cards", "face_up", "card_counts", "ticket_counts")


class Table(NamedTuple):
    seed: int
    map_name: str
    styles: list[str]
    seat: int
    tells_all: bool
    """Whether the advisor is told the cards and the counts, or only routes and tickets."""


class Ending(NamedTuple):
    points: int
    lead: int
    draws: int


@cache
def board_for(map_name, number):
    return made_up_map(number) if map_name == MADE_UP else ttr.load_board(map_name)


def board_of(map_name, seed):
    return board_for(map_name, seed % MADE_UP_MAPS)


def table_for(seed):
    rng = random.Random(seed)
    [map_name] = rng.choices(list(MAPS), list(MAPS.values()))
    [players] = rng.choices(list(PLAYERS), list(PLAYERS.values()))
    players = min(players, board_of(map_name, seed).rules.max_players)
    styles = rng.choices(STYLES, k=players)
    return Table(seed, map_name, styles, rng.randrange(players), rng.random() < 0.5)


def advised_action(game, tells_all, deals):
    position = ttr.Advisor.from_game(game).to_dict()
    if not tells_all:
        position = {key: told for key, told in position.items() if key not in SELDOM_TYPED}
    offer = ttr.Advisor.from_dict(game.board, position).pending
    best = offer.by_cars.best if deals == 0 else offer.best
    return KEEP + sum(1 << place for place in best.keep)


def play(table, deals):
    game = ttr.Game(board_of(table.map_name, table.seed), len(table.styles), table.seed)
    bots = [ttr.load_bot(style) for style in table.styles]
    memories, draws = [bot.memory for bot in bots], 0
    while not game.is_over:
        seat = game.current_player
        if seat == table.seat and game.phase in ("opening", "tickets"):
            game.step(advised_action(game, table.tells_all, deals))
            draws += 1
        else:
            game.step(bots[seat].act(game, seed=table.seed, memory=memories[seat]))
    others = game.scores()
    points = others.pop(table.seat)
    return Ending(points, points - max(others), draws)


def play_pair(seed):
    table = table_for(seed)
    return table, play(table, deals=None), play(table, deals=0)


def gain(pairs, field):
    gaps = [getattr(new, field) - getattr(old, field) for _, new, old in pairs]
    return paired_difference(Sums.of(gaps))


def groups(pairs):
    """All the pairs, and then each kind of table."""
    yield "all", pairs
    for name in MAPS:
        yield name, [pair for pair in pairs if pair[0].map_name == name]
    for style in STYLES:
        yield f"advising {style}", [p for p in pairs if p[0].styles[p[0].seat] == style]
    for name, tells_all in (("told cards and counts", True), ("not told them", False)):
        yield name, [pair for pair in pairs if pair[0].tells_all == tells_all]


def row(name, pairs):
    draws = sum(new.draws for _, new, _ in pairs)
    return name, len(pairs), draws, gain(pairs, "points"), gain(pairs, "lead")


def report(count, processes):
    """The gain in points."""
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    pairs = [play_pair(seeds[0])]  # This compiles, so that the workers need not.
    with ProcessPoolExecutor(processes) as pool:
        pairs += pool.map(play_pair, seeds[1:])
    rows = [row(name, part) for name, part in groups(pairs) if part]
    print(text_table(("Games", ">Pairs", ">Draws", ">Points gained", ">Lead gained"), rows))
    return gain(pairs, "points")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=1400, help="how many deals to play twice")
    parser.add_argument("--processes", type=int, help="by default, one for each core")
    args = parser.parse_args()
    if not 2 <= args.pairs <= TRAINING_SEED - FIRST_SEED:
        parser.error(f"--pairs must be from 2 to {TRAINING_SEED - FIRST_SEED:,}")
    points = report(args.pairs, thread_count(args.processes))
    is_met = points.low > 0
    print(f"The advice gains {points} points a game: {'met' if is_met else 'MISSED'}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
