"""The pytest plugin, from tiny projects outside the checkout."""

import json
import re
import tomllib
from types import SimpleNamespace

import pytest

import fastttr as ttr
from fastttr._runtime.cache import cache_root
from fastttr.pytest_plugin import _rounds
from fastttr.pytest_plugin._workloads import named_board, real_positions
from tests.helpers import ROOT

pytest_plugins = ["pytester"]

PLUGIN = "fastttr.pytest_plugin"
CACHE = cache_root()
QUICK = ("-p", "pytest_benchmark.plugin", "--benchmark-max-time=0", "--benchmark-quiet")
GUARD = ("--benchmark-compare", "--benchmark-compare-fail=median:20%")

# Time passes only as the job and the yardstick say, so that these tests never depend on luck.
ON_A_MODEL_MACHINE = """
import os
from types import SimpleNamespace

import pytest

from fastttr.pytest_plugin import _rounds

machine = SimpleNamespace(now=0.0, calls=0)

def spend(seconds):
    machine.now += seconds * float(os.environ["BUSY"])

def job():
    machine.calls += 1
    is_slow = machine.calls < int(os.environ["SLOW_CALLS"])
    spend(0.015 if is_slow else 0.01)

@pytest.fixture(autouse=True)
def clock(monkeypatch):
    machine.calls = 0
    yardstick = _rounds.Reference("per yardstick", lambda: spend(0.001), 10)
    monkeypatch.setattr(_rounds, "time", SimpleNamespace(perf_counter=lambda: machine.now))
    monkeypatch.setattr(_rounds, "yardstick", lambda: yardstick)

def test_speed(measure):
    measure.speed("a rate", job, 5)

def test_wait(measure):
    measure.wait("a wait", job, rounds=11)

def test_unsaved(measure):
    assert measure.slowest("the slowest", [lambda: 1, lambda: 2]) == [1, 2]

def test_memory(measure):
    measure.memory("memory", lambda: len(bytearray(3_000_000)), under=2)
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs pytest in a new project: in this process, unless `new_process` is set."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("FASTTTR_CACHE_DIR", str(CACHE))  # pytester moves the home folder.
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # It turns timing off.
    # pytester would unload what a run imports, and compiled modules cannot be loaded twice.
    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", lambda self: None)

    def run(*arguments, new_process=False):
        start = pytester.runpytest_subprocess if new_process else pytester.runpytest_inprocess
        return start("-p", PLUGIN, "--import-mode=importlib", *arguments)

    return run


def saved_medians(pytester):
    (path,) = pytester.path.glob(".benchmarks/*/*.json")
    return {b["name"]: b["stats"]["median"] for b in json.loads(path.read_text())["benchmarks"]}


@pytest.mark.slow
def test_a_newcomer_guards_a_map_and_a_bot_as_the_manual_says(pytester, run, monkeypatch):
    monkeypatch.setattr(_rounds, "_SHORTEST_TURN", 0.001)
    section = (ROOT / "docs" / "performance.md").read_text("utf-8").partition("## Guarding")[2]
    pytester.makepyfile(
        test_speed=re.search(r"```py\n(.*?)```", section, re.DOTALL)[1],
        my_bots="""
        from fastttr import jit

        def builder(board, view, memory, stream):
            return jit.random_action(board, view, stream)
        """,
    )
    routes = [(city, (city + step) % 9, 1 + city % 3) for city in range(9) for step in (1, 2)]
    tickets = [(city, (city + step) % 9, 5) for city in range(9) for step in (3, 4)]
    island = ttr.Board(routes, tickets, rules={"trains": 6, "max_players": 3})
    ttr.save_board(island, pytester.path / "maps" / "island")
    pytester.syspathinsert()
    result = run(*QUICK, "--fastttr-board=maps/island", "--benchmark-save=before")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["| draws ?maps/island? *per yardstick*", "| builder *"])
    assert set(saved_medians(pytester)) == {"test_draws[maps/island]", "test_bot[maps/island]"}


@pytest.mark.slow
def test_only_a_lasting_slowdown_fails(pytester, run, monkeypatch):
    def outcome(*arguments, busy=1, slow_calls=0):
        monkeypatch.setenv("BUSY", str(busy))
        monkeypatch.setenv("SLOW_CALLS", str(slow_calls))
        return run(*QUICK, *arguments)

    pytester.makepyfile(ON_A_MODEL_MACHINE)
    result = outcome("--benchmark-save=before")
    result.stdout.fnmatch_lines(["| a rate * 0.05 per yardstick *2 ms*", "| memory *3 MB*MISSED*"])
    assert saved_medians(pytester) == pytest.approx({"test_speed": 0.0008, "test_wait": 0.004})

    assert outcome(*GUARD, busy=3).ret == 0
    assert outcome(*GUARD, slow_calls=80).ret == 0
    result = outcome(*GUARD, busy=0.5, slow_calls=10_000)
    assert result.ret != 0 and "Performance has regressed" in result.stderr.str()
    result.stdout.fnmatch_lines(["| a rate *+50%*", "| a wait *+50%*"])

    (path,) = pytester.path.glob(".benchmarks/*/*.json")
    saved = path.read_text()
    path.write_text(saved.replace("::test_", "::test_other_"))
    result = outcome(*GUARD)
    assert result.ret == 1 and "nothing was compared" in result.stdout.str()
    path.write_text(saved.replace('"fastttr_cpu": "', '"fastttr_cpu": "other '))
    result = outcome(*GUARD)
    assert result.ret == 1 and "this kind of CPU" in result.stdout.str()


def test_pauses_fall_on_the_job_and_the_yardstick_alike(monkeypatch):
    """This machine pauses for 8 ms after each 4 ms, which a short turn would slip between."""
    machine = SimpleNamespace(worked=0)

    def work(ms):
        def run():
            machine.worked += ms

        return _rounds.Reference("", run, ms)

    clock = SimpleNamespace(perf_counter=lambda: (machine.worked + machine.worked // 4 * 8) / 1000)
    monkeypatch.setattr(_rounds, "time", clock)
    monkeypatch.setattr(_rounds, "yardstick", lambda: work(1))
    for ms in (1, 7, 41):
        rounds = _rounds.take_rounds(work(ms), None, 11, 0)
        assert _rounds.median_ratio(rounds) == pytest.approx(1, rel=0.1)


@pytest.mark.slow
def test_other_projects_are_left_alone(pytester, run):
    pytester.makeconftest("""
        import pytest

        def pytest_addoption(parser):
            parser.addoption("--board")

        @pytest.fixture
        def board(request):
            return request.config.getoption("board")

        @pytest.fixture
        def measure():
            return "metres"
    """)
    pytester.makepyfile("""
        import sys

        def test_mine(board, measure):
            assert (board, measure) == ("chess", "metres")
            assert not {"numba", "numpy", "scipy", "pytest_benchmark"} & set(sys.modules)
    """)
    run("--board=chess", "-W", "error", new_process=True).assert_outcomes(passed=1)


def test_only_measure_needs_pytest_benchmark(pytester, run):
    pytester.makepyfile("""
        def test_timed(measure): ...
        def test_board(fastttr_board): assert fastttr_board.name == "USA"
    """)
    result = run()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["fastttr's `measure` fixture needs pytest-benchmark*"])


def test_mistakes_are_named(pytester, run):
    pytester.makepyfile("""
        def test_board(fastttr_board): ...
        def test_called(measure): measure.speed("games", 3)
        def test_untitled(measure): measure.speed(print, 3)
        def test_no_items(measure): measure.speed("games", print, 0)
        def test_no_jobs(measure): measure.slowest("moves", [])
    """)
    result = run(*QUICK, "--fastttr-board=eurpe", "--fastttr-board=usa:giga", "--tb=short")
    result.assert_outcomes(failed=4, errors=2)
    for words in ("europe", "the decks of USA", "function to call", "title", "items", "no jobs"):
        assert words in result.stdout.str()


def test_a_board_is_a_name_or_a_path_with_any_deck(tmp_path, usa):
    ttr.save_board(usa, tmp_path / "a:b")
    assert named_board("usa:mega") == ttr.load_board("usa", "mega")
    assert named_board("a:b", [ROOT, tmp_path]) == usa
    assert named_board("boards/usa:1910", [tmp_path, ROOT]) == ttr.load_board("usa", "1910")
    with pytest.raises(ttr.FastTTRError, match="empty"):
        named_board("", [tmp_path])


def test_real_hands_fill_the_seats_that_a_board_needs(usa):
    assert real_positions(usa.replace(rules={"min_players": 5}), 3).players == 5


@pytest.mark.slow
def test_the_entry_point_loads_it_once_and_kernels_still_load(pytester, run, monkeypatch):
    """The project's folder holds what an install of fastttr would leave for pytest to find."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ((name, module),) = project["entry-points"]["pytest11"].items()
    installed = pytester.mkdir("fastttr-0.dist-info")
    (installed / "METADATA").write_text("Name: fastttr\nVersion: 0\n")
    (installed / "RECORD").write_text("fastttr/__init__.py,,\n")
    (installed / "entry_points.txt").write_text(f"[pytest11]\n{name} = {module}\n")
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    pytester.makeconftest(f"pytest_plugins = [{PLUGIN!r}]")
    pytester.makepyfile("""
        from importlib.machinery import SourceFileLoader

        import fastttr as ttr
        from fastttr._base import errors

        def test_kernel(pytestconfig, fastttr_board):
            loaded = pytestconfig.pluginmanager.list_plugin_distinfo()
            assert "fastttr" in [package.project_name for _, package in loaded]
            assert isinstance(errors.__loader__, SourceFileLoader)
            assert ttr.ticket_costs(fastttr_board).min() > 0
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
