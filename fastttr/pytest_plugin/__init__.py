"""A pytest plugin that guards the speed of your own boards and bots, on pytest-benchmark.

Its fixtures are `measure`, `fastttr_board` and `real_hands`; docs/performance.md shows their use.
Every pytest run loads this module, so the rest is imported only when a fixture is asked for.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._simulation.sample import PositionSample
    from fastttr.pytest_plugin._measure import Measure
    from fastttr.pytest_plugin._run import Run

_REAL_HANDS = 8192
_NEEDS_EXTRA = (
    "fastttr's `measure` fixture needs pytest-benchmark, which is missing or turned off: "
    'run pip install ".[pytest]" in a clone of fastttr'
)


def _keep_our_bytecode(hook: Any) -> None:
    """pytest would rewrite all of a package that has a plugin, and has no public way to decline.

    Kernels are compiled from their bytecode and cached by it, so they need Python's own loader.
    """
    getattr(hook, "_must_rewrite", set()).discard("fastttr")
    getattr(hook, "_marked_for_rewrite_cache", {}).clear()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    _keep_our_bytecode(pluginmanager.rewrite_hook)
    # Not --board: a project's own option of that name would clash with it, and stop pytest.
    parser.getgroup("fastttr").addoption(
        "--fastttr-board",
        action="append",
        dest="fastttr_boards",
        metavar="BOARD",
        help="the board of the fastttr_board and real_hands fixtures: a built-in name or a path, "
        "with :DECK if you like. Repeat it for several boards. The default is usa.",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A board is part of a test's name, so that it is compared only with itself."""
    names = metafunc.config.getoption("fastttr_boards")
    if names and "fastttr_board" in metafunc.fixturenames:
        metafunc.parametrize("fastttr_board", list(dict.fromkeys(names)), indirect=True)


@pytest.fixture(scope="session")
def fastttr_board(request: pytest.FixtureRequest) -> Board:
    """Each board that --fastttr-board names, or else USA. Override it for a board made in code.

    Examples
    --------
    >>> def test_my_board(measure, fastttr_board):
    ...     measure.wait("the best network", lambda: ttr.best_network(fastttr_board, threads=1))
    """
    from fastttr._base.errors import FastTTRError
    from fastttr.pytest_plugin._workloads import named_board

    folders = request.config.invocation_params.dir, request.config.rootpath
    try:
        return named_board(getattr(request, "param", "usa"), folders)
    except FastTTRError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture(scope="session")
def real_hands(fastttr_board: Board) -> PositionSample:
    """8,192 starts of turns in real games on `fastttr_board`, from bots that never change.

    Examples
    --------
    >>> def test_ticket_costs(measure, real_hands):
    ...     job = lambda: ttr.ticket_costs(real_hands.board, real_hands, threads=1)
    ...     measure.speed("ticket costs", job, len(real_hands))
    """
    from fastttr.pytest_plugin._workloads import real_positions

    return real_positions(fastttr_board, _REAL_HANDS)


@pytest.fixture(scope="session")
def _fastttr_run(pytestconfig: pytest.Config) -> Run:
    benchmarks = pytestconfig.pluginmanager.get_plugin("pytest-benchmark")
    if benchmarks is None:
        pytest.fail(_NEEDS_EXTRA, pytrace=False)
    from fastttr.pytest_plugin._run import Run

    run = Run(benchmarks)
    pytestconfig.pluginmanager.register(run, "fastttr-run")
    return run


@pytest.fixture
def measure(_fastttr_run: Run, benchmark: Any, request: pytest.FixtureRequest) -> Measure:
    """Times one job in turns with a yardstick, so that a busy machine does not look slow.

    Call one of its methods, once: `speed`, `wait`, `slowest` or `memory`.

    Examples
    --------
    >>> def test_games(measure, fastttr_board):
    ...     job = lambda: ttr.simulate(fastttr_board, ["planner"] * 2, 100, threads=1)
    ...     assert measure.speed("planner games", job, 100).games == 100
    """
    from fastttr.pytest_plugin._measure import Measure

    board = None
    if request.config.getoption("fastttr_boards") and "fastttr_board" in request.fixturenames:
        board = request.node.callspec.params["fastttr_board"]
    return Measure(benchmark, _fastttr_run, board)
