"""The Crew: random four-player deals beside a plain SAT encoding, and the stored deals."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bench.harness.report import Figure, duration
from fastttr import crew

pytestmark = pytest.mark.unguarded

STORED = Path(__file__).parent.parent / "tests" / "data" / "crew.jsonl"
FIRST_SEED = 7_000_000  # No test uses these deals.
DEALS = 500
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


def test_slowest_stored_deal(measure, size):
    deals = stored_deals()[: size(210)]
    slowest = max(deals, key=lambda deal: timed(crew.solve, deal)[1])
    title = "The Crew, slowest stored deal"
    solution = measure.wait(title, lambda: crew.solve(slowest), under=5, rounds=3, warm_up=False)
    assert solution.solvable == slowest["solvable"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory(measure, benchmark, size):
    deals = stored_deals()[: size(210)] + [deal.to_dict() for deal in random_deals(10, size(DEALS))]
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
