"""Threads, forks, other CPUs, signals and what gets imported."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from tests.helpers import FASTTTR, hands, positions, run_python
from tests.runtime.for_processes import SETUP, interrupt, posix_only


def test_any_number_of_threads_gives_the_same_answers(usa):
    owners, draws = ttr.random_positions(usa, 100_003), hands(usa, 5003, 3)
    tickets = ttr.ticket_costs(usa, owners, 0, 4, threads=1)
    subsets = ttr.draw_costs(usa, draws, owners[:5003], players=4, threads=1)
    for threads in (None, 2, 7):
        assert_array_equal(ttr.ticket_costs(usa, owners, 0, 4, threads=threads), tickets)
        assert_array_equal(
            ttr.draw_costs(usa, draws, owners[:5003], players=4, threads=threads), subsets
        )
    owners[100_000, 7] = 9
    with pytest.raises(ttr.FastTTRError, match=r"100,?000"):
        ttr.ticket_costs(usa, owners, 0, 4, threads=2)


def test_threads_can_share_a_new_board(usa):
    def job(board, seed):
        owners = positions(board, 1 + 100 * (seed % 3), seed)
        draws = hands(board, len(owners), 3, seed)
        return ttr.ticket_costs(board, owners, 0, 4).tolist(), ttr.draw_costs(
            board, draws, owners, players=4
        ).tolist()

    fresh = ttr.Board(usa.routes, usa.tickets)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(job, [fresh] * 60, range(60)))
    assert results == [job(usa, seed) for seed in range(60)]


@pytest.mark.slow
@posix_only
def test_a_forked_child_can_use_threads_again(usa):
    ttr.ticket_costs(usa, positions(usa, 70), players=4)
    code = """
import os, signal, warnings
warnings.simplefilter("ignore", DeprecationWarning)
owners = ttr.random_positions(usa, 200_000)
before = ttr.ticket_costs(usa, owners, 0, 4, threads=2)
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(int((ttr.ticket_costs(usa, owners, 0, 4, threads=2) != before).any()))
print(os.waitpid(child, 0)[1])
"""
    assert run_python(SETUP + code) == "0\n"


@pytest.mark.slow
def test_a_cpu_without_wide_vectors_gives_the_same_answers(usa):
    code = """
owners, draws = ttr.random_positions(usa, 70), ttr.random_draws(usa, 70)
answers = [ttr.ticket_costs(usa, owners, 0, 3).tolist()]
answers += [ttr.draw_costs(usa, draws, owners, players=4).tolist()]
"""
    here = {"ttr": ttr, "usa": usa}
    exec(code, here)
    printed = run_python(SETUP + code + "print(answers)", NUMBA_CPU_NAME="generic")
    assert json.loads(printed) == here["answers"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], ["numpy", "numba", "rich", "scipy"]), (["boards"], ["numba", "scipy"])],
)
def test_light_commands_leave_heavy_imports(arguments, unwanted):
    code = f"""
import contextlib, sys
from fastttr._cli.main import main
with contextlib.suppress(SystemExit):
    main({arguments})
print([name for name in {unwanted} if name in sys.modules])
"""
    printed = run_python(code)
    assert "boards" in printed or "usa" in printed
    assert printed.endswith("\n[]\n")


@pytest.mark.slow
def test_a_star_import_needs_no_extra():
    blocked = "import sys; sys.modules.update(gymnasium=None, pysat=None, distributed=None)\n"
    assert run_python(blocked + "from fastttr import *\nprint(FREE)") == "-1\n"


@posix_only
def test_a_first_run_says_that_it_compiles_and_ctrl_c_ends_it_quietly(tmp_path):
    command = [*FASTTTR, "tickets", "usa"]
    line, status, errors = interrupt(command, "stderr", FASTTTR_CACHE_DIR=str(tmp_path))
    assert "compiling" in line
    assert (status, errors) == (-signal.SIGINT, "")


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_batch_that_would_take_many_minutes(threads):
    code = f"""
import threading
hands = ttr.random_draws(usa, 500_000, 8)
ttr.draw_costs(usa, hands[:40, :3], held=hands[:40, 3:])
try:
    threading.Timer(0.3, lambda: print("running", flush=True)).start()
    ttr.draw_costs(usa, hands[:, :3], held=hands[:, 3:], threads={threads})
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    assert interrupt([sys.executable, "-c", SETUP + code], "stdout") == ("running\n", 7, "")


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("arguments", [["boards"], ["boards", "--json"], ["--help"]])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = subprocess.run([*FASTTTR, *arguments], stdout=pipe, stderr=subprocess.PIPE)
    assert done.stderr == b""
    assert done.returncode in (0, 141)  # argparse ignores a failed write of its own.
