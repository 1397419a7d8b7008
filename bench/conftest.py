import pytest

from bench.harness.report import hardware


def pytest_addoption(parser, pluginmanager):
    # Its entry point has the same name, so this does nothing if that has loaded it.
    pluginmanager.import_plugin("fastttr.pytest_plugin")
    parser.addoption(
        "--board",
        action="append",
        dest="fastttr_boards",
        metavar="BOARD",
        help="run only the benchmarks that suit any board, on this one: NAME, NAME:DECK or a path",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "boards(*names): its boards, unless --board names others")
    config.addinivalue_line("markers", "unguarded: left out of bench-save and bench-compare")
    config.addinivalue_line("markers", "compiles: starts from an empty cache, so CI leaves it out")


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("boards")
    if marker and not metafunc.config.getoption("fastttr_boards"):
        metafunc.parametrize("fastttr_board", marker.args, indirect=True, scope="function")


def pytest_collection_modifyitems(config, items):
    if config.getoption("fastttr_boards"):
        fixed = [item for item in items if "fastttr_board" not in item.fixturenames]
        config.hook.pytest_deselected(items=fixed)
        items[:] = [item for item in items if item not in fixed]


@pytest.fixture
def size(benchmark):
    """size(n) is n, or a small number when the run is untimed."""
    return lambda n: n if benchmark.enabled else max(2, n // 128)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    run = config.pluginmanager.get_plugin("fastttr-run")
    if run and run.figures:
        terminalreporter.write_line(f"{hardware()}\n")
