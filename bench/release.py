"""This checkout against a release, in turns: running rates, and whole processes from their start.

Run `python -m bench.release`, or name some of its parts. The release is installed from git into
.benchmarks. All the parts take about a quarter of an hour, most of it the release's compiling.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.harness import jobs
from bench.harness.report import Figure, duration, hardware, table

ROOT = Path(__file__).parents[1]
RELEASE = "29f21c3"
ROUNDS, FEWEST_ROUNDS, SECONDS_FOR_A_JOB = 15, 3, 10
SLOWDOWN_ALLOWED = 1.05
FIRST_DRAWS = """
import sys, numpy as np, fastttr as ttr
ttr.draw_costs(ttr.load_board("usa"), *np.load(sys.argv[1]).values(), players=4)
"""
FIRST_GAMES = """
import fastttr as ttr
usa = ttr.load_board("usa")
ttr.sample_positions(usa, ["hoarder", "long-haul"] * 2, 5000)
ttr.simulate(usa, ["planner", "greedy"], games=1000)
"""
FIRST_ANSWER = "import fastttr as ttr; ttr.ticket_costs(ttr.load_board('usa'))"


class Checkout(NamedTuple):
    folder: Path
    python: str

    def environment(self, cache):
        # An installed package has bytecode, even where Python is told to write none.
        plain = {"PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": ""}
        return os.environ | plain | ({"FASTTTR_CACHE_DIR": str(cache)} if cache else {})

    def seconds(self, cache, *command):
        began, environment = time.perf_counter(), self.environment(cache)
        subprocess.run(command, cwd=self.folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - began

    def run(self, cache, *arguments):
        return self.seconds(cache, self.python, *arguments)


def installed(commit):
    folder = ROOT / ".benchmarks" / commit
    if not folder.exists():
        folder.mkdir(parents=True)
        subprocess.run(f"git archive {commit} | tar -xC {folder}", shell=True, cwd=ROOT, check=True)
    subprocess.run(["make", "-s", ".venv/.has-test", "VENV=.venv"], cwd=folder, check=True)
    return Checkout(folder, str(folder / ".venv" / "bin" / "python"))


def ratio(title, times, at_most):
    """`times` has ours and the release's, for each round."""
    value = statistics.median(ours / theirs for ours, theirs in times)
    each = " against ".join(duration(statistics.median(side)) for side in zip(*times, strict=True))
    unit, target = "of the release's time", f"at most {at_most:g}"
    return Figure(title, value, unit, each, target=target, met=value <= at_most)


def rates(both, chosen):
    with contextlib.ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        workers = [
            stack.enter_context(
                subprocess.Popen([c.python, "-P", jobs.__file__], env=c.environment(None), **pipes)
            )
            for c in both
        ]

        def one_round(name):
            lines = []
            for worker in workers:
                print(name, file=worker.stdin)
                lines.append(worker.stdout.readline().split())
            assert lines[0][1] == lines[1][1], f"{name}: the answers differ"
            return [float(seconds) for seconds, _ in lines]

        for name in jobs.JOBS:
            if any(word in name for word in chosen):
                times = [one_round(name) for _ in range(FEWEST_ROUNDS)]
                while len(times) < ROUNDS and np.sum(times) < SECONDS_FOR_A_JOB:
                    times.append(one_round(name))
                gain = jobs.GAINS[name][0] if name in jobs.GAINS else 1 / SLOWDOWN_ALLOWED
                yield ratio(name, times, round(1 / gain, 3))


def starts(both, _):
    with tempfile.TemporaryDirectory() as scratch:
        hands = Path(scratch, "hands.npz")
        np.savez(hands, *jobs.real_hands("usa").args[1:5])
        caches = {checkout: Path(scratch, str(number)) for number, checkout in enumerate(both)}

        def run(*arguments):
            return [checkout.run(caches[checkout], "-c", *arguments) for checkout in both]

        run("import fastttr as ttr; ttr.draw_costs, ttr.simulate")  # Writes the bytecode.
        yield ratio("the first draw_costs on real hands", [run(FIRST_DRAWS, hands)], 0.5)
        yield ratio("then sample_positions and simulate", [run(FIRST_GAMES)], 0.4)
        run(FIRST_ANSWER)
        times = [(*run(FIRST_ANSWER), both[0].run(None, "-c", "import numba")) for _ in range(9)]
        yield ratio("a first answer on a warm cache", [row[:2] for row in times], 0.6)
        value = statistics.median(ours / numba for ours, _, numba in times)
        yield Figure("the same", value, "× import numba", target="goal: 1.3", met=value <= 1.3)


def from_cold(both, run):
    times = []
    for checkout in both:
        with tempfile.TemporaryDirectory() as cache:
            times.append(run(checkout, cache))
    return [times]


def warm_up(both, _):
    times = from_cold(both, lambda checkout, cache: checkout.run(cache, "-m", "fastttr", "warm-up"))
    yield ratio("a full warm-up", times, 0.6)


def tests(both, _):
    def run(checkout, cache):
        return checkout.seconds(cache, "make", "test", f"VENV={Path(checkout.python).parents[1]}")

    yield ratio("make test, from an empty cache", from_cold(both, run), 0.6)


PARTS = {part.__name__: part for part in (rates, starts, warm_up, tests)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--commit", default=RELEASE, help="default: %(default)s")
    parser.add_argument("-k", action="append", help="only the rates whose names hold this")
    args = parser.parse_args()
    both = Checkout(ROOT, sys.executable), installed(args.commit)
    figures = [figure for name in args.parts for figure in PARTS[name](both, args.k or [""])]
    print(f"{table(figures)}\n\n{hardware()}")
