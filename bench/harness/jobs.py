"""Jobs in public calls alone, so that any release can run them.

As a program, it reads a job's name from each line, runs that job once, and prints the seconds
and a digest of any exact answers.
"""

import functools
import hashlib
import json
import sys
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import numba
import numpy as np

import fastttr as ttr

PUZZLES = Path(__file__).parents[2] / "tests" / "data" / "puzzles.jsonl"
SPARRING = ["hoarder", "long-haul"] * 2


@functools.cache
def board(name):
    name, _, deck = name.partition(":")
    return ttr.load_board(name, tickets=deck or None)


@functools.cache
def sample(name):
    return ttr.sample_positions(board(name), SPARRING, 4096)


def real_hands(name, call=None, rows=4096):
    turns = sample(name)
    arrays = (turns.random_draws(), turns.owners, turns.held, turns.player)
    return partial(call or ttr.draw_costs, board(name), *(a[:rows] for a in arrays), 4, threads=1)


def lone_positions(name, count):
    """Owners, hand and seat of some real positions, at even steps."""
    turns = sample(name)
    for row in range(0, 4096, 4096 // count):
        yield turns.owners[row], turns.held[row][turns.held[row] >= 0], int(turns.player[row]), 4


def every_draw(name, count):
    deck, calls = board(name).tickets, []
    for position in lone_positions(name, count):
        left = [i for i, ticket in enumerate(deck) if i not in position[1] and not ticket.long]
        draws = np.array(list(combinations(left, board(name).rules.later_tickets)))
        calls.append(partial(ttr.draw_costs, board(name), draws, *position, threads=1))
    return lambda: [call() for call in calls]


def gains_of_every_draw(name, count):
    exactly = partial(ttr.draw_gains, board(name), threads=1, samples=100_000)
    positions = list(lone_positions(name, count))
    return lambda: [exactly(*position).points for position in positions]


def values(name):
    """A release without `draw_values` gives the cars."""
    if not hasattr(ttr, "draw_values"):
        return real_hands(name)
    turns = sample(name)
    return partial(ttr.draw_values, board(name), turns.random_draws(), turns, threads=1)


def on_hands(call, rows):
    turns = sample("usa")
    arrays = (turns.held[:rows], turns.owners[:rows], turns.player[:rows])
    return partial(call, board("usa"), *arrays, 4, threads=1)


def on_positions(call, rows, *first, name="usa"):
    owners = ttr.random_positions(board(name), rows)
    return partial(call, board(name), *first, owners, players=4, threads=1)


def one_a_call(call, *first):
    usa, rows = board("usa"), list(ttr.random_positions(board("usa"), 1024))
    return lambda: [call(usa, *first, row, players=4) for row in rows]


def inside_njit():
    jit = ttr.jit

    @numba.njit
    def loop(tables, draws, owners, held, player):
        for row in range(len(draws)):
            jit.draw_costs(tables, draws[row], owners[row], held[row], player[row], 4)
            jit.ticket_costs(tables, owners[row], player[row], 4)

    return partial(loop, jit.tables(board("usa")), *real_hands("usa", rows=512).args[1:5])


def final_scores():
    ended = ttr.simulate(board("usa"), SPARRING, 512, keep_positions=True)
    return partial(ttr.final_scores, board("usa"), ended.owners, ended.ticket_owners, 4, threads=1)


def grid():
    pairs = [(c, c + step) for c in range(900) for step in (1, 30) if c + step < 900]
    return ttr.Board([(a, b, 1 + a * b % 6) for a, b in pairs], [(c, 899 - c) for c in range(30)])


def large_board(call, rows, *first):
    large = grid()
    return partial(call, large, *first, ttr.random_positions(large, rows), players=4, threads=1)


def weighted(job):
    weights = np.random.default_rng(0).integers(1, 4, job.args[2].shape, np.int32)
    return partial(job, weights=weights)


def draw_gains():
    turns = sample("usa")
    rows = turns.owners[:64], turns.held[:64], turns.player[:64]
    return partial(ttr.draw_gains, board("usa"), *rows, 4, threads=1)


def advice():
    advisor = ttr.Advisor.from_game(ttr.simulate(board("europe"), SPARRING, 1).replay(0, turn=40))
    questions = advisor.plan, advisor.likely_tickets, partial(advisor.card_path, "Lisboa", "Moskva")
    return lambda: [ask() for ask in questions]


def games(name, bot, count):
    return partial(ttr.simulate, board(name), [bot] * 2, count, threads=1)


def game_steps():
    played = ttr.simulate(board("usa"), ["random"] * 2, 16)
    replays = [played.replay(number) for number in range(16)]

    def job():
        for replay in replays:
            game = ttr.Game(replay.board, 2, replay.seed)
            for action in replay.history:
                game.legal_actions()
                game.step(action)

    return job


def vector_env():
    env, script = ttr.rl.VectorEnv(board("usa"), 2048, ["random"], threads=1), []
    env.reset(seed=1)
    for _ in range(100):
        script.append(env.sample_actions())
        env.step(script[-1])

    def job():
        env.reset(seed=1)
        for actions in script:
            env.step(actions)

    return job


def best_play():
    cases = map(json.loads, PUZZLES.read_text().splitlines())
    puzzles = [ttr.Puzzle.from_text(case["input"]) for case in cases if case["name"][0] == "0"]
    return lambda: [puzzle.solve() for puzzle in puzzles]


def crew():
    deals = [ttr.crew.deal(players=4, tasks=8, seed=seed) for seed in range(30)]
    return lambda: [ttr.crew.solve(deal, sat=False) for deal in deals]


GAINS = {
    "draw_costs, real hands, USA": (1.5, lambda: real_hands("usa")),
    "draw_costs, real hands, Europe": (1.5, lambda: real_hands("europe")),
    "draw_costs, real hands, Mega": (1.5, lambda: real_hands("usa:mega")),
    "draw_costs, every draw, USA": (8, lambda: every_draw("usa", 32)),
    "draw_costs, every draw, Europe": (8, lambda: every_draw("europe", 16)),
    "draw_costs, every draw, Mega": (8, lambda: every_draw("usa:mega", 4)),
    "draw_gains, every draw, USA": (10, lambda: gains_of_every_draw("usa", 32)),
    "draw_gains, every draw, Europe": (10, lambda: gains_of_every_draw("europe", 16)),
    "draw_values against draw_costs, USA": (0.1, lambda: values("usa")),
    "draw_values against draw_costs, Europe": (0.1, lambda: values("europe")),
    "draw_values against draw_costs, Mega": (0.1, lambda: values("usa:mega")),
}
"""How many times the release's rate each must reach. Exact answers must be equal too."""
JOBS = {name: job for name, (_, job) in GAINS.items()} | {
    "draw_costs, empty hands": lambda: on_positions(
        ttr.draw_costs, 32_768, ttr.random_draws(board("usa"), 32_768)
    ),
    "draw_costs, one a call": lambda: one_a_call(ttr.draw_costs, np.arange(3)),
    "choose_tickets": lambda: real_hands("usa", ttr.choose_tickets, 2048),
    "network_routes": lambda: on_hands(ttr.network_routes, 2048),
    "detour_costs": lambda: on_hands(ttr.detour_costs, 512),
    "ticket_costs": lambda: on_positions(ttr.ticket_costs, 65_536),
    "ticket_costs, one a call": lambda: one_a_call(ttr.ticket_costs),
    "ticket_costs, 900 cities": lambda: large_board(ttr.ticket_costs, 32),
    "draw_costs, 900 cities": lambda: large_board(ttr.draw_costs, 2, [0, 1, 2, 3]),
    "draw_costs, with weights": lambda: weighted(real_hands("usa")),
    "draw_costs, 16 held tickets": lambda: partial(
        ttr.draw_costs, board("usa"), ttr.random_draws(board("usa"), 8), held=np.arange(16)
    ),
    "draw_gains": draw_gains,
    "the advisor": advice,
    "shortest_path": lambda: one_a_call(ttr.shortest_path, "Denver", "Miami"),
    "queries inside @njit": inside_njit,
    "final_scores": final_scores,
    "simulate, random, USA": lambda: games("usa", "random", 1024),
    "simulate, random, Germany": lambda: games("germany", "random", 512),
    "simulate, greedy, USA": lambda: games("usa", "greedy", 256),
    "simulate, planner, USA": lambda: games("usa", "planner", 96),
    "simulate, planner, Europe": lambda: games("europe", "planner", 64),
    "simulate, planner, India": lambda: games("india", "planner", 48),
    "simulate, expert, USA": lambda: games("usa", "expert", 12),
    "hint": lambda: partial(ttr.hint, ttr.Game(board("usa"), 2, seed=1), 60, deals=10),
    "sample_positions": lambda: partial(
        ttr.sample_positions, board("usa"), SPARRING, 64, threads=1
    ),
    "Game.step": game_steps,
    "VectorEnv.step": vector_env,
    "best play": best_play,
    "best_network": lambda: partial(ttr.best_network, board("usa"), 36, threads=1),
    "The Crew": crew,
}


@functools.cache
def ready(name):
    job = JOBS[name]()
    job()
    return job


if __name__ == "__main__":
    for line in sys.stdin:
        job = ready(line.strip())
        began = time.perf_counter()
        answers = job()
        seconds, digest = time.perf_counter() - began, hashlib.sha256()
        for answer in answers if line.strip() in GAINS and "values" not in line else ():
            digest.update(np.round(answer, 9).tobytes())
        print(seconds, digest.hexdigest(), flush=True)
