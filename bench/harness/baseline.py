"""Save the benchmarks' ratios, or fail if one is repeatedly worse than the saved one."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
FORMAT = 1
TOLERANCE = 0.20
RUNS = 3
ALIKE_ROUNDS = 5
CPU_FIELDS = ("brand_raw", "arch", "family", "model", "count")


class CannotCompare(Exception):
    pass


def run(selection):
    """Run benchmarks in a new process.

    Returns the CPU, and for each benchmark the (reference's time, ratio) of every round.
    """
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "pytest", "-q", "-m", "not unguarded", *selection]
        # With no file named, pytest would take the tests instead.
        command += ["-o", "testpaths=bench", f"--benchmark-json={report}"]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if done.returncode:
            raise CannotCompare(f"the benchmarks did not run:\n{done.stdout}{done.stderr}")
        results = json.loads(report.read_text() or "{}")
    ratios = {
        benchmark["fullname"]: benchmark["extra_info"]["rounds"]
        for benchmark in results.get("benchmarks", ())
        if "rounds" in benchmark["extra_info"]
    }
    if not ratios:
        raise CannotCompare("none of the chosen benchmarks measures a ratio")
    cpu = results["machine_info"]["cpu"]
    return {field: cpu.get(field) for field in CPU_FIELDS}, ratios


def read(path):
    try:
        saved = json.loads(path.read_text())
        if saved["format"] != FORMAT:
            raise ValueError(f"its format is {saved['format']}, not {FORMAT}")
        return saved["cpu"], saved["ratios"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CannotCompare(f"no usable baseline in {path} ({error}): save one") from None


def save(path, selection):
    """Keep the rounds of several runs, to have seen the machine both quiet and busy."""
    runs = []
    for attempt in range(RUNS):
        print(f"Run {attempt + 1} of {RUNS}", flush=True)
        cpu, ratios = run(selection)
        runs.append(ratios)
    try:
        saved_cpu, saved = read(path)
    except CannotCompare:
        saved_cpu, saved = cpu, {}
    pooled = {name: [pair for ratios in runs for pair in ratios[name]] for name in runs[0]}
    kept = saved | pooled if saved_cpu == cpu else pooled
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": FORMAT, "cpu": cpu, "ratios": kept}))
    print(f"Saved {len(pooled)} benchmarks in {path}")
    return 0


def slowdown(saved, rounds):
    """How much worse the ratio is than in the saved rounds: 0.2 for a fifth more time.

    A busy machine slows the yardstick more than it slows vector code, which alone moves a ratio by
    up to 30%. So each round is held against the saved ones in which the reference ran most alike.
    """

    def expected(reference):
        alike = sorted(saved, key=lambda pair: abs(pair[0] - reference))[:ALIKE_ROUNDS]
        return statistics.median(ratio for _, ratio in alike)

    return statistics.median(expected(reference) / ratio for reference, ratio in rounds) - 1


def compare(path, selection):
    """Run again whatever looks slower: noise comes and goes, and a real slowdown stays."""
    saved_cpu, saved = read(path)
    for attempt in range(RUNS):
        print(f"Run {attempt + 1}: time taken, against the baseline", flush=True)
        cpu, ratios = run(selection)
        if cpu != saved_cpu:
            raise CannotCompare(f"the baseline is from another CPU: {saved_cpu}, not {cpu}")
        changes = {name: slowdown(saved[name], ratios[name]) for name in ratios if name in saved}
        if not changes:
            raise CannotCompare("the baseline holds none of these benchmarks: save one")
        for name in ratios:
            print(f"{changes[name]:+7.0%}  {name}" if name in changes else f"    new  {name}")
        selection = [name for name, change in changes.items() if change > TOLERANCE]
        if not selection:
            print(f"Passed: nothing is repeatedly over {TOLERANCE:.0%} slower.")
            return 0
    print(f"Failed: over {TOLERANCE:.0%} slower in all {RUNS} runs:", *selection, sep="\n  ")
    return 1


def main():
    actions = {"save": save, "compare": compare}
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog="Other arguments choose benchmarks as in pytest: a file, or -k WORD.",
        allow_abbrev=False,
    )
    parser.add_argument("action", choices=actions)
    parser.add_argument("--baseline", type=Path, default=ROOT / ".benchmarks" / "baseline.json")
    arguments, selection = parser.parse_known_args()
    try:
        return actions[arguments.action](arguments.baseline, selection)
    except CannotCompare as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
