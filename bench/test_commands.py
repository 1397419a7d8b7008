"""How long a person waits, from the start of a process to its end."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

import pytest

FASTTTR = Path(sysconfig.get_path("scripts"), "fastttr")
COMMANDS = {
    "path": ["usa", "Denver", "Miami"],
    "tickets": ["usa"],
    "draw": ["usa", "Denver-El Paso", "Boston-Miami", "--players", "2"],
}


def run(*command, **environment):
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_import(measure):
    job = partial(run, sys.executable, "-c", "import fastttr")
    done = measure.wait("import fastttr", job, under=0.3, rounds=15)
    assert done.stdout == done.stderr == ""


def test_help(measure):
    done = measure.wait("fastttr --help", partial(run, FASTTTR, "--help"), under=0.3, rounds=15)
    assert all(command in done.stdout for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_warm(measure, command):
    job = partial(run, FASTTTR, command, *COMMANDS[command])
    done = measure.wait(f"fastttr {command}, warm cache", job, under=2, rounds=5)
    assert "Miami" in done.stdout


@pytest.mark.unguarded  # One round is too noisy to compare, and more would take minutes.
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.compiles
def test_cold(measure, command):
    def job():
        with tempfile.TemporaryDirectory() as cache:
            return run(FASTTTR, command, *COMMANDS[command], FASTTTR_CACHE_DIR=cache)

    done = measure.wait(f"fastttr {command}, first ever", job, under=20, rounds=1, warm_up=False)
    assert "Miami" in done.stdout
    assert "compiling" in done.stderr.lower()
