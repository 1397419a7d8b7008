"""One pytest run: its figures, and all that touches pytest-benchmark's saving and comparing."""

import statistics
from collections.abc import Callable
from typing import Any, TypeVar

import pytest
from llvmlite.binding import get_host_cpu_name

from fastttr.pytest_plugin._report import Figure, table
from fastttr.pytest_plugin._rounds import Round

T = TypeVar("T")
_TRIES = 3
_NOTHING_COMPARED = "The saved run holds none of these benchmarks, so nothing was compared."


class Run:
    """It is registered as a plugin when `measure` is first used, and adds the table of figures."""

    def __init__(self, session: Any) -> None:
        self.figures: list[Figure] = []
        self.least_seconds = float(session.options["max_time"])
        self._session = session

    def guarded(self, benchmark: Any, take: Callable[[], list[Round]]) -> list[Round]:
        """Take rounds, and give pytest-benchmark their corrected times in place of its own."""
        cpu = benchmark.extra_info["fastttr_cpu"] = get_host_cpu_name()
        saved = self._saved(benchmark.fullname) if self._session.compare_fail else []
        for each in saved:
            if each["extra_info"].get("fastttr_cpu") != cpu:
                message = f"the saved run was not measured on this kind of CPU ({cpu}): save again"
                pytest.fail(message, pytrace=False)
        rounds: list[Round] = benchmark.pedantic(lambda: self._settled(take, saved))
        benchmark.stats.stats = _stats(rounds)
        return rounds

    def unguarded(self, benchmark: Any, job: Callable[[], T]) -> T:
        """Run a job whose time nothing corrects, and which is therefore not saved or compared."""
        result: T = benchmark.pedantic(job)
        if benchmark.enabled:
            self._session.benchmarks.remove(benchmark.stats)
        return result

    def change(self, benchmark: Any, rounds: list[Round]) -> str:
        """The time taken against the saved run, such as "+4%"."""
        if not self._session.compared_mapping:
            return ""
        now = statistics.median(each.corrected for each in rounds)
        saved = self._saved(benchmark.fullname)
        return ", ".join(f"{now / each['stats']['median'] - 1:+.0%}" for each in saved) or "new"

    def _settled(self, take: Callable[[], list[Round]], saved: list[Any]) -> list[Round]:
        """Noise comes and goes, and a real slowdown stays. So whatever would fail runs again."""
        # Every later run is held against a saved one, which is therefore taken for longer.
        passes = _TRIES if self._session.save or self._session.autosave else 1
        for _ in range(_TRIES):
            rounds = [each for _ in range(passes) for each in take()]
            now, checks = _stats(rounds).as_dict(), self._session.compare_fail
            if not any(check.fails(now, each["stats"]) for each in saved for check in checks):
                break
        return rounds

    def _saved(self, name: str) -> list[Any]:
        return [run[name] for run in self._session.compared_mapping.values() if name in run]

    def _compared_nothing(self) -> bool:
        """A guard that found nothing to compare must not pass."""
        names = [each.fullname for each in self._session.benchmarks]
        is_guard = self._session.compare_fail and self._session.compared_mapping
        return bool(is_guard and names and not any(map(self._saved, names)))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._compared_nothing() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(tryfirst=True)  # After a slowdown, pytest-benchmark's own summary raises.
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.figures:
            terminalreporter.write_line(f"\n{table(self.figures)}\n")
        if self._compared_nothing():
            terminalreporter.write_line(_NOTHING_COMPARED, red=True)


def _stats(rounds: list[Round]) -> Any:
    from pytest_benchmark import stats

    found: Any = stats.Stats()  # type: ignore[no-untyped-call]
    for each in rounds:
        found.update(each.corrected)
    return found
