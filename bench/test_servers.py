"""A server's first answer, from a cache that it cannot write."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

import fastttr as ttr
from bench.test_commands import run

SERVER = """
import fastttr as ttr
from fastttr._runtime.watching import watchers
watchers.append(lambda state: state or print("compiled"))
usa = ttr.load_board("usa")
print(ttr.ticket_costs(usa)[usa.ticket_id("Denver", "El Paso")])
"""


@pytest.mark.compiles
def test_first_answer(measure, tmp_path):
    # An installed package has bytecode, even where Python is told to write none.
    bytecode = {"PYTHONPYCACHEPREFIX": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryDirectory() as cache:
        ttr.warm_up("queries", cache=cache)
        for path in (cache, *Path(cache).rglob("*")):
            os.chmod(path, 0o555)
        job = partial(run, sys.executable, "-c", SERVER, FASTTTR_CACHE_DIR=cache, **bytecode)
        done = measure.wait("first answer, read-only cache", job, under=2, rounds=5)
    assert done.stdout == "4\n"
