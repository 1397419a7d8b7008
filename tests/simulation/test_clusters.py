"""Games on a real Dask cluster, which this module starts on loopback."""

import json
import os
import socket
import sys
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numba
import pytest

import fastttr as ttr
from fastttr import jit
from fastttr._cli.main import main
from fastttr._simulation import chunks
from tests.helpers import FASTTTR, run

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

BOTS = ["greedy", "random"]


@pytest.fixture(scope="module")
def client(usa):
    # These fill the cache that the workers read.
    ttr.study(usa, BOTS, 2)
    ttr.simulate(usa, BOTS, 1, start=ttr.Game(usa, 2).view(0))
    ttr.simulate(usa, BOTS, 1, start=ttr.Game(usa, 2))
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def compiles(client):
    """A function that gives, for each worker, the names of what it has compiled in this test."""

    def listen():
        from numba.core import event

        distributed.compiles = event.RecordingListener()
        event.register("numba:compile", distributed.compiles)

    def names():
        starts = (event for _, event in distributed.compiles.buffer if event.is_start)
        return [event.data["dispatcher"].py_func.__name__ for event in starts]

    client.run(listen)
    return lambda: list(client.run(names).values())


@pytest.mark.slow
def test_results_equal_the_local_ones_and_workers_compile_nothing(usa, client, compiles):
    edited = usa.replace(routes=usa.routes[1:])
    game = ttr.simulate(usa, BOTS, 1).replay(0, turn=10)
    for job in (
        lambda **where: ttr.simulate(usa, BOTS, 20, 5, start=game, **where),
        lambda **where: ttr.simulate(usa, BOTS, 20, 5, start=game.view(0), **where),
        lambda **where: ttr.simulate(usa, BOTS, 300, 5, **where),
        lambda **where: ttr.arena(usa, BOTS, 100, 5, **where),
        lambda **where: ttr.compare_bots(usa, *BOTS, ["greedy"], 100, 5, **where),
        lambda **where: ttr.study(usa, BOTS, 200, 5, **where),
        lambda **where: ttr.compare_boards(usa, edited, BOTS, 100, 5, **where),
    ):
        assert job(executor=client.get_executor()).to_dict() == job().to_dict()
    assert compiles() == [[], []]


@pytest.mark.slow
def test_a_worker_compiles_a_users_bot_once(usa, client, compiles):
    @numba.njit
    def mine(board, view, memory, stream):
        return jit.random_action(board, view, stream)

    here = ttr.simulate(usa, [mine, "greedy"], 300)
    there = ttr.simulate(usa, [mine, "greedy"], 300, executor=client.get_executor())
    assert there.to_dict() == here.to_dict()
    assert max(names.count("mine") for names in compiles()) == 1


def test_a_bots_fault_survives_the_trip(usa, client):
    def passer(board, view, memory, stream):
        return jit.PASS

    errors = []
    for executor in (None, client.get_executor()):
        with pytest.raises(ttr.BotError) as caught:
            ttr.simulate(usa, ["greedy", passer], 50, executor=executor)
        errors.append((str(caught.value), caught.value.bot, caught.value.game, caught.value.record))
    assert errors[0] == errors[1]
    assert ttr.Game.from_dict(errors[1][3]).current_player == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["simulate --games 40 --format json", "arena --deals 20 --json", "study --games 40 --json"],
)
def test_commands_take_a_scheduler(command, client, capsys):
    words = [*command.split(), "--bots", "greedy,random"]
    assert main(words) == 0
    here = json.loads(capsys.readouterr().out)
    with distributed.get_task_stream(client) as stream:
        assert main([*words, "--scheduler", client.scheduler.address]) == 0
    assert json.loads(capsys.readouterr().out) == here
    assert stream.data


@pytest.mark.slow
def test_a_bot_in_a_file_reaches_workers_that_lack_the_file(client, tmp_path):
    (tmp_path / "own.py").write_text(
        "from fastttr import jit\n"
        "def first(board, view, memory, stream):\n"
        "    return jit.legal_actions(board, view)[0]\n"
    )
    command = *FASTTTR, "simulate", "--games=3", "--format=csv", f"--bots={tmp_path}/own.py:first"
    there = run(*command, "--scheduler", client.scheduler.address)
    assert there.returncode == 0, there.stderr
    assert there.stdout.count(",first,") == 6


@pytest.mark.slow
def test_results_are_the_same_when_a_worker_is_killed_midway(usa, client):
    victim, killed_at = min(client.run(os.getpid).values()), []

    def kill_once(done, games):
        if done > 500 and not killed_at:
            killed_at.append(done)
            os.kill(victim, 9)

    there = ttr.simulate(usa, BOTS, 6000, executor=client.get_executor(), progress=kill_once)
    assert killed_at[0] < there.games
    assert victim not in client.run(os.getpid, on_error="ignore").values()
    assert there.to_dict() == ttr.simulate(usa, BOTS, 6000).to_dict()


@pytest.mark.slow
def test_a_lost_scheduler_is_named(usa):
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}),  # Closing waits this long.
        distributed.LocalCluster(
            n_workers=0,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster.scheduler_address, set_as_default=False) as client,
    ):

        class Losing(Executor):
            def submit(self, *task):
                future = client.get_executor().submit(*task)
                cluster.sync(cluster.scheduler.close)
                return future

        with pytest.raises(ttr.FastTTRError, match="lost its scheduler"):
            ttr.simulate(usa, BOTS, 1, executor=Losing())
    with pytest.raises(ttr.FastTTRError, match=r"refused the games.*closed"):
        ttr.simulate(usa, BOTS, 1, executor=client.get_executor())


def test_a_pool_that_is_shut_down_midway_ends_the_run(usa):
    class Cancelling(ThreadPoolExecutor):
        def submit(self, *task):
            busy = threading.Event()
            super().submit(busy.wait)
            future = super().submit(*task)
            self.shutdown(wait=False, cancel_futures=True)
            busy.set()
            return future

    with pytest.raises(ttr.FastTTRError, match="it was shut down"):
        ttr.arena(usa, BOTS, 1, executor=Cancelling(1))


def refusal(capsys, *words):
    assert main(["simulate", *words]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    return printed.err


@pytest.mark.parametrize(
    "address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999", ":1"]
)
def test_a_malformed_address_is_refused(address, capsys):
    assert "tcp://HOST:PORT" in refusal(capsys, "--scheduler", address)


def test_a_missing_extra_and_a_silent_address_are_named(capsys, monkeypatch):
    monkeypatch.setattr("fastttr._cli.running._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "no Dask scheduler answered" in refusal(capsys, "--scheduler", address)
        ours.listen()
        assert "no Dask scheduler answered" in refusal(capsys, "--scheduler", address)
        assert "--narrate" in refusal(capsys, "--scheduler", address, "--narrate", "0")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert ".[dask]" in refusal(capsys, "--scheduler", address)


class Pretending(Executor):
    """Reports that each game took `pace` seconds, and plays none."""

    def __init__(self, pace):
        self.pace, self.seconds = pace, []

    def submit(self, timed, task, start, stop, halt):
        self.seconds.append((stop - start) * self.pace)
        future = Future()
        future.set_result((None, self.seconds[-1]))
        return future


@pytest.mark.slow
@pytest.mark.parametrize("pace", [2e-5, 1e-3, 0.3])
def test_chunks_are_many_and_long_enough_to_keep_a_cluster_busy(pace):
    executor = Pretending(pace)
    results = chunks.Workers(executor=executor).run(print, int(1000 / pace), None)
    ahead = [len(executor.seconds) - done for done, _ in enumerate(results)]
    assert max(ahead) == 256
    assert max(executor.seconds) <= 0.5001
    assert sum(executor.seconds) / len(executor.seconds) > 0.25
