"""The best play: puzzles at CodinGame's limits beside CP-SAT, and whole boards."""

import json
import random
import time
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

import fastttr as ttr
from bench.harness.report import Figure, duration
from bench.harness.workloads import TITLES
from tests.twins.best_play import check_plan

pytestmark = pytest.mark.unguarded

CASES = Path(__file__).parent.parent / "tests" / "data" / "puzzles.jsonl"
LIMIT = 29
COLORS = ("Red", "Yellow", "Green", "Blue", "White", "Black", "Orange", "Pink")
KINDS = (  # Cities, lengths, and the share of gray routes.
    (20, (2, 2, 3, 3, 4, 4, 6), 0.4),
    (16, (1, 2, 3), 0.4),
    (22, (1, 1, 2), 0.4),
    (12, (1, 2, 3, 4), 0.2),
    (14, (2, 3, 4, 5, 6, 8), 0.9),
)


def stored_puzzles():
    cases = map(json.loads, CASES.read_text().splitlines())
    return [case["input"] for case in cases if case["name"].startswith("0")]


def random_puzzle(seed):
    """A connected board at the limits, with about as many cards as trains."""
    rng = random.Random(seed)
    cities, lengths, gray = KINDS[seed % len(KINDS)]
    pairs = [(city, rng.randrange(max(0, city - 4), city)) for city in range(1, cities)]
    pairs += [rng.sample(range(cities), 2) for _ in range(LIMIT - len(pairs))]
    hand, tickets = Counter(rng.choices(range(9), k=rng.randint(26, 40))), rng.randint(10, LIMIT)
    lines = [(LIMIT, tickets, LIMIT), [hand[kind] for kind in range(9)]]
    lines += [(rng.randint(2, 16), *rng.sample(range(cities), 2)) for _ in range(tickets)]
    for pair in pairs:
        color = "Gray" if rng.random() < gray else rng.choice(COLORS)
        lines.append(
            (rng.choice(lengths), int(color == "Gray" and rng.random() < 0.15), color, *pair)
        )
    return "\n".join(" ".join(map(str, line)) for line in lines)


def random_table(board, seed):
    """An empty board, 20 cards of which up to 14 are locomotives, and up to 8 tickets."""
    rng, advisor = random.Random(seed), ttr.Advisor(board, 4)
    locomotives = rng.randint(0, 14)
    cards = Counter(rng.choices(board.rules.card_colors, k=20 - locomotives))
    advisor.set_cards({**cards, "locomotive": locomotives})
    for ticket in rng.sample(board.tickets, seed % 9):
        advisor.hold(ticket.city_a, ticket.city_b)
    return advisor


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def solve(text):
    return ttr.Puzzle.from_text(text).solve()


PUZZLES = {"stored": stored_puzzles, "random": lambda: [random_puzzle(s) for s in range(60)]}


@pytest.mark.parametrize("kind", PUZZLES)
def test_against_cpsat(measure, benchmark, size, kind):
    """One pass, in turns case by case, since CP-SAT takes too long for many rounds."""
    cpsat = pytest.importorskip("bench.harness.cpsat")
    texts = PUZZLES[kind]()[: size(60)]
    solve(texts[0])

    def race():
        ours = theirs = 0
        for text in texts:
            puzzle = ttr.Puzzle.from_text(text)
            play, our_time = timed(partial(solve, text))
            score, their_time = timed(partial(cpsat.best_score, puzzle))
            assert play.proven and play.score == score
            check_plan(puzzle, play)
            ours, theirs = ours + our_time, theirs + their_time
        return theirs / ours, ours / len(texts)

    ratio, each = benchmark.pedantic(race)
    if benchmark.enabled:
        title = f"Best play, {len(texts)} {kind} puzzles"
        figure = Figure(title, ratio, "times CP-SAT", duration(each))
        measure._record(figure._replace(target="at least 10", met=ratio >= 10))


@pytest.mark.parametrize("kind", PUZZLES)
def test_slowest_puzzle(measure, size, kind):
    jobs = [partial(solve, text) for text in PUZZLES[kind]()[: size(60)]]
    jobs[0]()
    slowest = max(jobs, key=lambda job: timed(job)[1])
    assert measure.wait(f"Best play, slowest {kind} puzzle", slowest, under=1, rounds=5).proven


@pytest.mark.parametrize("name", TITLES)
def test_slowest_hand(measure, size, name):
    board = ttr.load_board(name)
    jobs = [random_table(board, seed).best_play for seed in range(size(300))]
    jobs[0]()
    slowest = max(jobs, key=lambda job: timed(job)[1])
    title = f"Best play, slowest hand of 20 cards, {TITLES[name]}"
    assert measure.wait(title, slowest, under=1, rounds=5).proven
