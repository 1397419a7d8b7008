"""The Crew: random deals beside a plain SAT encoding, every mission, and post-mortems."""

import json
import random
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from bench.harness.report import Figure, duration
from fastttr import crew
from fastttr.crew._cards import Table

pytestmark = pytest.mark.unguarded

STORED = Path(__file__).parent.parent / "tests" / "data" / "crew.jsonl"
FIRST_SEED = 7_000_000  # No test uses these deals.
DEALS, MISSION_DEALS, POST_MORTEMS = 500, 50, 4
MEDIAN_SECONDS = {1: 0.3e-3, 3: 0.3e-3, 5: 0.3e-3, 10: 5e-3}
# Not getrusage, whose peak a new process inherits from the one that started it.
PEAK_MEMORY = """
import json, re, sys
from fastttr import crew
for line in sys.stdin:
    assert crew.solve(json.loads(line)).solvable is not None
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def random_deals(tasks, count):
    return [crew.deal(4, tasks, FIRST_SEED + i, assigned=True) for i in range(count)]


def stored_deals():
    return [json.loads(line) for line in STORED.read_text().splitlines()]


def mission_deals(count, assigned=False):
    return {
        (mission, players): [
            crew.deal(players, mission=mission, seed=FIRST_SEED + i, assigned=assigned)
            for i in range(count)
        ]
        for mission in crew.MISSIONS
        for players in (3, 4, 5)
    }


def lost_game(mission, seed):
    """A crew follows a winning line for a while, and then plays legal cards at random."""
    rng, deal = random.Random(seed), crew.deal(4, mission=mission, seed=seed)
    solution = crew.solve(deal)
    line = [card for trick in solution.play for card in trick]
    # The draw is for the line's first trick.
    line = line[: max(rng.randint(0, len(line) // 2), 4 * bool(solution.draw))]
    table, play = Table(deal.hands, deal.leader), []
    while table.tricks_left:
        card = line.pop(0) if line else rng.choice(table.legal_cards())
        if trick := table.play(card, "the game"):
            play.append(trick)
            if solution.draw and len(play) == 1:
                table.pass_on(solution.draw, 1, "the draw")
    draft = {"tasks": solution.tasks, "roles": solution.roles} if solution.solvable else {}
    return partial(crew.post_mortem, deal, play, **draft, draw=solution.draw)


def record_seconds(measure, title, seconds, under=None):
    goal = {"target": f"under {duration(under)}", "met": seconds < under} if under else {}
    measure._record(Figure(title, each=duration(seconds), **goal))


def timed(job, argument):
    start = time.perf_counter()
    return job(argument), time.perf_counter() - start


def percentile_99(times):
    return statistics.quantiles(times, n=100, method="inclusive")[-1]


@pytest.fixture(autouse=True)
def warm():
    """Load the kernels and the SAT solver, which only a hard deal would call on."""
    pytest.importorskip("pysat.solvers")
    for deal in random_deals(10, 3):
        crew.solve(deal)


@pytest.mark.parametrize("tasks", MEDIAN_SECONDS)
def test_random_deals(measure, benchmark, size, tasks):
    """Our time includes reading the deal from a dict. Each deal is solved once."""
    crew_sat = pytest.importorskip("bench.harness.crew_sat")
    deals = random_deals(tasks, size(DEALS))
    dicts = [deal.to_dict() for deal in deals]
    ours = benchmark.pedantic(lambda: [timed(crew.solve, data) for data in dicts])
    whole, solving, gave_up = [], [], 0
    for deal, (solution, _) in zip(deals, ours, strict=True):
        solver, loading = timed(crew_sat.load, deal)
        verdict, seconds = timed(crew_sat.verdict, solver)
        assert solution.solvable is not None and verdict in (None, solution.solvable)
        if solution.solvable:
            crew.check(deal, solution.play)
        whole.append(loading + seconds)
        solving.append(seconds)
        gave_up += verdict is None
    if not benchmark.enabled:
        return
    figures = [("median", statistics.median, MEDIAN_SECONDS[tasks])]
    figures += [("99th percentile", percentile_99, 0.5)] * (tasks == 10)
    peer = "MiniSat" + f" (gave up on {gave_up} of {len(deals)})" * bool(gave_up)
    for name, statistic, under in figures:
        title = f"The Crew, {tasks} task{'s' * (tasks > 1)}, {name}"
        seconds = statistic([seconds for _, seconds in ours])
        target = f"under {duration(under)}"
        measure._record(
            Figure(title, 1 / seconds, "a second", duration(seconds), None, target, seconds < under)
        )
        for part, times in (("with encoding", whole), ("solving only", solving)):
            theirs = statistic(times)
            measure._record(
                Figure(title, 1 / theirs, "a second", duration(theirs), f"{peer}, {part}")
            )


def is_decided(solution):
    return solution.solvable is not None and not (solution.chance and solution.chance.undecided)


@pytest.mark.parametrize("assigned", [False, True])
def test_missions(measure, benchmark, assigned):
    """The worst of the 150 pairs of a mission and a number of players."""
    deals = mission_deals(MISSION_DEALS if benchmark.enabled else 1, assigned)
    solve = partial(crew.solve, time_limit=10 if benchmark.enabled else 0.1)
    results = benchmark.pedantic(lambda: {k: [timed(solve, d) for d in deals[k]] for k in deals})
    medians, decided = {}, {}
    for key, answers in results.items():
        medians[key] = statistics.median(seconds for _, seconds in answers)
        decided[key] = statistics.mean(is_decided(solution) for solution, _ in answers)
        for deal, (solution, _) in zip(deals[key], answers, strict=True):
            if solution.solvable:
                choices = {"roles": solution.roles, "draw": solution.draw}
                crew.check(deal, solution.play, solution.tasks, **choices)
    if not benchmark.enabled:
        return
    title, worst = f"The Crew, missions{', random draft' * assigned}", max(medians, key=medians.get)
    name = f"{title}, worst median (mission {worst[0]}, {worst[1]} players)"
    record_seconds(measure, name, medians[worst], under=0.05)
    record_seconds(measure, f"{title}, middle median", statistics.median(medians.values()))
    slowest = max(seconds for answers in results.values() for _, seconds in answers)
    record_seconds(measure, f"{title}, slowest deal", slowest)
    least, name = 100 * min(decided.values()), f"{title}, least decided in 10 s"
    measure._record(Figure(name, least, "%", target="at least 98%", met=least >= 98))


def test_post_mortems(measure, benchmark):
    seeds = range(FIRST_SEED, FIRST_SEED + (POST_MORTEMS if benchmark.enabled else 1))
    missions = crew.MISSIONS if benchmark.enabled else crew.MISSIONS[:12]
    games = [lost_game(mission, seed) for mission in missions for seed in seeds]
    results = benchmark.pedantic(lambda: [timed(lambda game: game(), game) for game in games])
    assert all(found.exact and not found.undecided for found, _ in results)
    times = [seconds for found, seconds in results if found.card]
    assert len(times) > len(games) / 2
    if benchmark.enabled:
        record_seconds(measure, "The Crew, post-mortem, median", statistics.median(times), under=1)
        record_seconds(measure, "The Crew, post-mortem, slowest", max(times))


def test_slowest_stored_deal(measure, size):
    deals = stored_deals()[: size(210)]
    slowest = max(deals, key=lambda deal: timed(crew.solve, deal)[1])
    title = "The Crew, slowest stored deal"
    solution = measure.wait(title, lambda: crew.solve(slowest), under=5, rounds=3, warm_up=False)
    assert solution.solvable == slowest["solvable"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory(measure, benchmark, size):
    deals = stored_deals()[: size(210)] + [deal.to_dict() for deal in random_deals(10, size(DEALS))]
    for group in mission_deals(MISSION_DEALS if benchmark.enabled else 0).values():
        deals += [deal.to_dict() for deal in group]
    lines = "\n".join(map(json.dumps, deals))

    def job():
        command = [sys.executable, "-c", PEAK_MEMORY]
        done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
        return int(done.stdout) * 1024 / 1e6

    peak = benchmark.pedantic(job)
    assert peak > 0
    if benchmark.enabled:
        title = "The Crew, peak memory of a process, warm cache"
        measure._record(Figure(title, peak, "MB", target="under 300 MB", met=peak < 300))
