"""The kernel cache, a Numba that has changed, and the number of threads."""

import os
import sys

import numba
import numpy as np
import pytest

import fastttr as ttr
from fastttr._runtime import cache, chance, compiler, cores, fallback, pipeline, threads
from tests.helpers import FASTTTR, run, run_python

BRANCH = 834_844_254_806_117_752


@pytest.fixture
def new_kernel(monkeypatch, tmp_path):
    """Makes `branch` and its part anew, as another process would. Gives its answer and misses."""
    monkeypatch.setenv("FASTTTR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(fallback, "losses", {})
    pipeline._quick_works.cache_clear()

    def answer():
        monkeypatch.setattr(chance, "_mix", compiler.inner(chance._mix.py_func))
        branch = compiler.kernel(chance.branch.py_func)
        return branch(np.uint64(1), 2), len(branch.stats.cache_misses)

    yield answer
    pipeline._quick_works.cache_clear()


def test_a_damaged_entry_is_compiled_again_and_replaced(new_kernel, tmp_path):
    assert new_kernel() == (BRANCH, 1)
    [entry] = tmp_path.glob("*/*")
    sound = entry.read_bytes()
    assert len(sound) > 8192
    for damaged in (sound[:4096] + bytes(4096) + sound[8192:], sound[:100]):
        entry.write_bytes(damaged)
        assert new_kernel() == (BRANCH, 1)
    assert new_kernel() == (BRANCH, 0)


@pytest.mark.parametrize("name", ["addresses", "pipeline", "cache", "compiler", "chance"])
def test_a_change_to_what_shapes_a_kernel_changes_its_key(name, monkeypatch):
    key, read = cache._fingerprint.__wrapped__, cache._read_module
    before = key(chance.__name__)

    def edited(module):
        source, imports = read(module)
        return source + "#" if module == f"fastttr._runtime.{name}" else source, imports

    monkeypatch.setattr(cache, "_read_module", edited)
    assert key(chance.__name__) != before


def changed(*_):
    raise TypeError("takes other arguments now")


@pytest.mark.parametrize(
    ("target", "loss"),
    [
        ("fastttr._runtime.cache", "not cached"),
        ("fastttr._runtime.pipeline", "longer to compile"),
        ("numba.core.compiler.CompileResult._reduce", "not cached"),
        ("numba.core.compiler.CompileResult._rebuild", "not cached"),
        ("fastttr._runtime.pipeline._LinkedOnly._finalize_final_module", "longer to compile"),
    ],
)
def test_a_changed_numba_gives_one_warning_and_the_same_answer(
    target, loss, new_kernel, monkeypatch
):
    if target in sys.modules:
        monkeypatch.setitem(sys.modules, target, None)  # Importing it fails.
    else:
        monkeypatch.setattr(target, changed)
    with pytest.warns(ttr.FastTTRWarning, match=f"Numba {numba.__version__}.*{loss}") as warned:
        assert [new_kernel()[0], new_kernel()[0]] == [BRANCH, BRANCH]
    assert len(warned) == 1


CALLERS = {
    "first": """
import numba, fastttr as ttr
@numba.njit(cache=True)
def path(tables, owners):
    return ttr.jit.longest_paths(tables, owners, 2)[0]
""",
    "second": """
import numba, first
@numba.njit(cache=True)
def twice(tables, owners):
    return 2 * first.path(tables, owners)
""",
}


def test_users_can_cache_callers_of_separate_kernels_in_any_order(tmp_path):
    for name, source in CALLERS.items():
        (tmp_path / f"{name}.py").write_text(source)
    start = f"""
import sys; sys.path.insert(0, {str(tmp_path)!r})
import numpy as np, fastttr as ttr, first, second
tables, owners = ttr.jit.tables(ttr.Board([(0, 1, 3)])), np.zeros(1, np.int8)
"""
    twice = "print(second.twice(tables, owners), len(second.twice.stats.cache_hits))"
    assert run_python(start + "print(first.path(tables, owners))") == "3\n"
    assert run_python(start + twice) == "6 0\n"
    assert run_python(start + twice) == "6 1\n"


def test_this_numba_needs_no_fallback(new_kernel):
    new_kernel()
    assert fallback.losses == {}


def test_a_disabled_jit_is_explained():
    done = run(*FASTTTR, "tickets", "usa", NUMBA_DISABLE_JIT="1")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "NUMBA_DISABLE_JIT is set" in done.stderr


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
