"""A bad row in a `prange` loop raises its error, whichever thread it falls to."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import numba, numpy as np
import fastttr as ttr
from fastttr import jit

@numba.njit
def roll(seed):
    return jit.random_below(jit.new_stream(seed), 1000)

@numba.njit(parallel=True)
def rolls(seeds):
    results, total = np.empty(len(seeds), np.int64), 0
    for row in numba.prange(len(seeds)):
        results[row] = roll(seeds[row])
        total += results[row]
    return results, total

try:
    numba.get_num_threads()
except ValueError:
    raise SystemExit("no such layer")
for bad in [*range(12), slice(None)]:
    seeds = np.arange(12)
    seeds[bad] = -1
    try:
        rolls(seeds)
    except ttr.FastTTRError as error:
        print(error)
results, total = rolls(np.arange(12))
assert results.tolist() == [roll(seed) for seed in range(12)] and total == results.sum()
"""


@pytest.mark.slow
@pytest.mark.parametrize("layer", ["workqueue", "omp", "tbb"])
def test_a_bad_row_raises(layer):
    settings = os.environ | {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "3"}
    command = [sys.executable, "-c", PROGRAM]
    run = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
    if run.stderr.endswith("no such layer\n"):
        pytest.skip(f"{layer} is not installed")
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines() == ["a seed must not be negative"] * 13
