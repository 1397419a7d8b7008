"""The number of threads, and how they share rows."""

import os

import pytest

from fastttr._runtime import cores, threads


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/", {"cpu.max": "max 100000\n"}, 16),
        ("0::/", {"cpu.max": "6400000 100000\n"}, 16),
        ("0::/pod/app", {"pod/cpu.max": "400000 100000", "pod/app/cpu.max": "max 100000"}, 4),
        ("3:cpuset:/\n2:cpu,cpuacct:/job\n0::/", version_1("cpu/job", 200000), 2),
        ("2:cpu:/docker/hidden", version_1("cpu", 500000), 5),
        ("2:cpu:/", version_1("cpu", -1), 16),
        ("nonsense", {}, 16),
        (None, {}, 16),
    ],
)
def test_the_default_threads_keep_to_a_cpu_quota(groups, files, expected, monkeypatch, tmp_path):
    for name, text in (files | {"own": groups}).items():
        if text:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_quotas", cores._quotas.__wrapped__)
    assert (threads.thread_count(None), threads.thread_count(20)) == (expected, 20)


def test_threads_do_each_row_exactly_once():
    done = []
    threads.run_rows(lambda start, stop, _: done.append(start), 20_000, 1e-3, 8, row_bytes=1 << 30)
    assert sorted(done) == list(range(20_000))
