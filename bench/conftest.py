import pytest

from bench.harness.measure import Measure
from bench.harness.report import hardware, table

FIGURES = pytest.StashKey[list]()


def pytest_configure(config):
    config.stash[FIGURES] = []
    config.addinivalue_line("markers", "unguarded: left out of the baseline and of compare")
    config.addinivalue_line("markers", "compiles: starts from an empty cache, so CI leaves it out")


@pytest.fixture
def measure(benchmark, request):
    """Takes one figure for the table: see Measure."""
    return Measure(benchmark, request.config.stash[FIGURES].append)


@pytest.fixture
def size(benchmark):
    """size(n) is n, or a small number when the run is untimed."""
    return lambda n: n if benchmark.enabled else max(2, n // 128)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if figures := config.stash[FIGURES]:
        terminalreporter.write_line(f"\n{table(figures)}\n\n{hardware()}\n")
