"""What gets compiled and when, the cache, and what can go wrong meanwhile."""

import ast
import importlib
import io
import itertools
import os
import shutil
import sys
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli import progress
from fastttr._runtime import cache, processors, watching
from fastttr._runtime.compiler import Kernel
from fastttr._runtime.fingerprint import fingerprint
from fastttr._runtime.records import Record
from tests.helpers import FASTTTR, ROOT, run, run_python

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")

SOURCE = '''
from typing import NamedTuple
import numpy as np
from numba import types
from fastttr._base.errors import FastTTRError
from fastttr._runtime.compiler import allocating, inner, kernel, portable, separate
from fastttr._runtime.intrinsics import instruction

STEP = 3
TABLE = np.array([10, 20])

class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray

@instruction
def twice(_, number):
    def emit(context, builder, signature, args):
        return builder.add(args[0], args[0])
    return types.int64(types.int64), emit

@portable
def stepped(number):
    return number + STEP

@inner
def common(number):
    """A part."""
    return twice(stepped(number)) + TABLE[1]

@separate
@inner
def rare(number: int) -> int:
    if number < -5:
        raise FastTTRError("too low")
    return 7 * number

@kernel
def main(number):
    return rare(number) if number < 0 else common(number)

@allocating
def chosen(pair, which):
    side = pair.left
    return side if which else pair.right[::-1]

@kernel
def shuffle(pair, grid, i, j):
    row = chosen(Pair(pair.right.copy(), pair.left), i > 0)
    for turn in range(3):
        kept = pair.left
        grid[i, j] += kept[j] * row[i] + turn
    grid[j][i] = grid[i, j] - row[np.uint8(1)]
    return pair.left, row

NOTE = np.dtype([("number", np.int64), ("rest", np.int64, 7)])

@kernel
def noted(lent):
    note, borrowed = np.zeros(1, NOTE)[0], lent[1:][0]
    note.number = 7
    other = np.full(8, 9)  # It would take the note's memory, if that had been freed.
    return note.number, other.sum() + borrowed.number
'''


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Makes a module of kernels anew, as another process would, with a cache of its own."""
    monkeypatch.setenv("FASTTTR_CACHE_DIR", str(tmp_path / "cache"))

    def new_module(old="", new=""):
        assert old in SOURCE
        module = types.ModuleType("fastttr._probe")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(SOURCE.replace(old, new), vars(module))
        return module

    return new_module


@pytest.fixture
def compiled(monkeypatch):
    """The names of the kernels that are compiled from now on."""
    names = []

    def note(state):
        if state and state.done == 0:
            names.append(state.what.split()[0])

    monkeypatch.setattr(watching, "watchers", [note])
    return names


def test_a_separate_function_compiles_only_when_it_is_reached(load, compiled):
    module = load()
    assert (module.main(1), compiled) == (28, ["main"])
    assert (module.main(-2), compiled) == (-14, ["main", "rare"])
    with pytest.raises(ttr.FastTTRError, match="too low"):
        module.main(-6)
    assert (load().main(-2), compiled) == (-14, ["main", "rare"])


@pytest.mark.parametrize(
    ("old", "new", "answers", "again"),
    [
        ("A part.", "Other\nwords.", (28, -14), []),
        ('    """A part."""\n', "    # A comment.\n\n", (28, -14), []),
        ("STEP = 3", "UNUSED, STEP = 1, 3", (28, -14), []),
        ("STEP = 3", "STEP = 4", (30, -14), ["main"]),
        ("[10, 20]", "[10, 21]", (29, -14), ["main"]),
        ("number + STEP", "number - STEP", (16, -14), ["main"]),
        ("builder.add", "builder.mul", (36, -14), ["main"]),
        ("7 * number", "8 * number", (28, -16), ["rare"]),
        ("-> int", "-> float", (28, -14), ["main", "rare"]),
    ],
)
def test_an_edit_recompiles_just_what_it_changes(load, compiled, old, new, answers, again):
    load().main(-2)
    compiled.clear()
    module = load(old, new)
    assert ((module.main(1), module.main(-2)), compiled) == (answers, again)


def test_the_order_of_a_separate_functions_parameters_counts(load):
    def with_parameters(parameters):
        more = f"""@separate
@inner
def gap({parameters}) -> int:
    return high - low

@kernel
def by_name():
    return gap(low=1, high=4)

@allocating"""
        return load("@allocating", more)

    assert [with_parameters(each).by_name() for each in ("low, high", "high, low")] == [3, 3]


def test_the_order_of_a_tuples_fields_counts(load):
    import numba

    arrays = np.zeros(1), np.zeros(1)
    usual = fingerprint(numba.typeof(load().Pair(*arrays)))
    swapped = load("left: np.ndarray\n    right:", "right: np.ndarray\n    left:").Pair(*arrays)
    assert fingerprint(numba.typeof(swapped)) != usual


def test_what_has_no_fingerprint_is_refused(load):
    with pytest.raises(TypeError, match="no fingerprint"):
        load("STEP = 3", "STEP = object()").main(1)


def test_the_shorter_code_does_what_python_does(load):
    module = load()
    plain = load(
        "from fastttr._runtime.compiler import allocating, inner, kernel, portable, separate",
        "allocating = inner = kernel = portable = separate = lambda function: function",
    )

    @given(st.integers(-4, 3), st.integers(-4, 3), st.sampled_from("CF"))
    def check(i, j, order):
        left, right = np.arange(4), np.arange(8)[::2]
        grids = [np.arange(16, dtype=np.int16).reshape(4, 4).copy(order) for _ in range(2)]
        count = sys.getrefcount(left)
        found = module.shuffle(module.Pair(left, right.copy()), grids[0], i, j)
        wanted = plain.shuffle(plain.Pair(left, right.copy()), grids[1], i, j)
        assert [a.tolist() for a in (*found, grids[0])] == [a.tolist() for a in (*wanted, grids[1])]
        del found, wanted
        assert sys.getrefcount(left) == count  # Neither leaked nor freed too early.

    check()


def test_users_code_never_calls_a_kernels_own_copy_of_a_part(load):
    """The part is too long to inline, so LLVM gives the kernel a copy with other parameters."""
    steps = "".join(f"    number = (number * {n} + {n}) % 1009\n" for n in range(2, 60))
    part = f"@inner\ndef long(unused, number):\n{steps}    return number\n\n"
    caller = "@kernel\ndef both(number):\n    return long(0, number) + long(1, number + 1)\n\n"
    module = load("@separate", f"{part}{caller}@separate")
    long, plain = module.long, module.long.py_func
    assert module.both(5) == plain(0, 5) + plain(1, 6)
    users = numba.njit(lambda number: long(0, number) - long(1, number + 1))
    assert users(5) == plain(0, 5) - plain(1, 6)


def test_a_record_keeps_its_array_until_the_function_ends(load):
    module = load()
    lent = np.zeros(2, module.NOTE)
    count = sys.getrefcount(lent)
    assert module.noted(lent) == (7, 72)
    assert sys.getrefcount(lent) == count


@pytest.mark.parametrize("is_shipped", [False, True])
def test_a_damaged_entry_is_compiled_again(load, compiled, tmp_path, monkeypatch, is_shipped):
    load().main(1)
    folder = tmp_path / "cache"
    if is_shipped:
        folder = folder.rename(tmp_path / "wheel")
        monkeypatch.setattr(cache, "SHIPPED", folder)
        assert (load().main(1), compiled) == (28, ["main"])
        assert not (tmp_path / "cache").exists()
    [entry] = folder.glob(cache.ENTRIES)
    sound = entry.read_bytes()
    for number, damaged in enumerate((sound[:999] + bytes(999) + sound[1998:], sound[:100], b"")):
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_bytes(damaged)
        assert [load().main(1), load().main(1)] == [28, 28]
        assert len(compiled) == 2 + number


def test_a_folder_that_cannot_be_written_only_costs_time(load, tmp_path):
    (tmp_path / "cache").touch()
    assert (load().main(1), load().main(-1)) == (28, -7)


@posix_only
def test_a_user_without_a_home_only_loses_time(load, monkeypatch, tmp_path):
    for name in ("FASTTTR_CACHE_DIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    assert load().main(1) == 28


def test_unused_entries_do_not_pile_up(load, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_BYTES_KEPT", 250)
    old, mixed = f"old-{'0' * 20}", f"mixed-{'f' * 20}"
    kept = {f"{mixed}/a.kernel": 1, f"{mixed}/b.kernel": 400}  # Old, but there is room for it.
    kept |= {"games/mine.json": 999, "linux/mine.kernel": 999}
    files = kept | {f"{mixed}/c.kernel": 401, f"{old}/d.kernel": 402}
    for name, days in files.items():
        path = tmp_path / "cache" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(100))
        os.utime(path, (time.time() - days * 86400,) * 2)
    load().main(1)
    left = [name for name in files if (tmp_path / "cache" / name).exists()]
    assert left == list(kept)
    assert not (tmp_path / "cache" / old).exists()


def test_loading_an_entry_marks_it_as_used(load, tmp_path):
    load().main(1)
    [entry] = (tmp_path / "cache").glob(cache.ENTRIES)
    os.utime(entry, (0, 0))
    load().main(1)
    assert entry.stat().st_mtime > time.time() - 600


AVX2 = ",".join(processors._AVX2_FEATURES)


@pytest.mark.parametrize(
    ("name", "features", "runs"),
    [
        ("znver4", ",".join([AVX2, *processors._AVX512_FEATURES]), True),
        ("knl", AVX2 + ",+avx512f,+avx512cd", False),
        ("znver3", AVX2, False),
        ("x86-64-v3", "", False),
        ("neoverse-n1", "+neon", False),
    ],
)
def test_only_a_cpu_with_all_of_avx512_loads_the_wider_copy(name, features, runs, monkeypatch):
    monkeypatch.setattr(processors.codegen(), "magic_tuple", lambda: ("", name, features))
    monkeypatch.setattr(processors, "_own_and_portable", processors._own_and_portable.__wrapped__)
    assert processors.runs_wider_code() == runs


@pytest.mark.parametrize(
    ("name", "features", "usual", "portable"),
    [
        ("znver3", AVX2, ["x86-64-v3"], "x86-64-v3"),
        ("znver4", AVX2 + ",+avx512bw", ["znver4", "x86-64-v3"], "x86-64-v3"),
        ("ivybridge", AVX2.replace("+avx2", "-avx2"), ["ivybridge", "generic"], "generic"),
        ("neoverse-n1", "+neon", ["neoverse-n1", "generic"], "generic"),
        ("generic", "", ["generic"], "generic"),
    ],
)
def test_only_code_that_the_cpu_can_run_is_loaded(name, features, usual, portable, monkeypatch):
    monkeypatch.setattr(processors.codegen(), "magic_tuple", lambda: ("", name, features))
    monkeypatch.setattr(processors, "_own_and_portable", processors._own_and_portable.__wrapped__)
    assert [each.name for each in processors.processors()] == usual
    monkeypatch.setattr(processors, "_is_portable_only", True)
    assert [each.name for each in processors.processors()] == [portable]


def test_threads_reach_an_uncompiled_path_together(load, compiled):
    module, start = load(), threading.Barrier(8)
    module.main(1)

    def job(number):
        start.wait()
        return module.main(-1 - number % 4)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, range(8))) == [-7, -14, -21, -28] * 2
    assert compiled == ["main", "rare"]


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_compiles(load, monkeypatch):
    module, has_begun = load(), threading.Event()
    monkeypatch.setattr(watching, "watchers", [lambda _: has_begun.set()])
    thread = threading.Thread(target=module.main, args=(1,))
    thread.start()
    has_begun.wait()
    if (child := os.fork()) == 0:
        threading.Timer(60, os._exit, [2]).start()
        os._exit(int(module.main(-2) != -14))
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("passes", [1, 9, 25, 50, 70])
def test_ctrl_c_while_compiling_leaves_all_usable(load, monkeypatch, passes):
    module, calls = load(), itertools.count(1)

    def press_ctrl_c():
        if next(calls) == passes:
            raise KeyboardInterrupt

    monkeypatch.setattr(watching, "stop_if_abandoned", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        module.main(-2)
    assert (module.main(-2), module.main(1)) == (-14, 28)


def test_the_clock_stands_still_while_compiling(load, monkeypatch):
    monkeypatch.setattr(watching, "watchers", [lambda state: state and time.sleep(0.2)])
    module, began, on_the_clock = load(), time.monotonic(), watching.clock()
    module.main(1)
    assert time.monotonic() - began - (watching.clock() - on_the_clock) > 0.6


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("patience", [0, 600])
def test_a_terminal_shows_a_long_wait_and_the_library_is_silent(load, monkeypatch, patience):
    monkeypatch.setattr(progress, "_PATIENT_SECONDS", patience)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.showing_compiles(announces=True):
        load().main(1)
    shown = sys.stderr.getvalue()
    assert ("2 of 3, main (probe)" in shown, shown.endswith(" \r")) == (not patience,) * 2
    load().main(-1)
    assert sys.stderr.getvalue() == shown


def test_a_part_cannot_be_called_from_python(load):
    with pytest.raises(TypeError, match="only be called from a kernel"):
        load().rare(1)


def test_kernels_import_only_records_and_constants_from_the_board_and_its_programs():
    strays = []
    for path in ROOT.glob("fastttr/_kernels/*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("fastttr."):
                module = importlib.import_module(node.module)
                for value in (getattr(module, name.name) for name in node.names):
                    is_record = isinstance(value, type) and issubclass(value, tuple | Record)
                    is_code = callable(value) and not is_record and not isinstance(value, Kernel)
                    if is_code and node.module.split(".")[1] in ("_board", "_programs", "_files"):
                        strays.append((path.name, value))
    assert strays == []


FIRST_ANSWER = """
import sys, fastttr as ttr
from fastttr._runtime.watching import watchers
watchers.append(lambda state: state or print("compiled"))
print(ttr.shortest_path(ttr.load_board("usa"), "Denver", "El Paso").cost)
"""


def test_a_warm_start_sets_up_no_compiler(usa):
    ttr.shortest_path(usa, "Denver", "El Paso")
    unwanted = "'scipy.linalg', 'scipy.sparse', 'numba.np.arrayobj', 'numba.np.arraymath'"
    assert run_python(FIRST_ANSWER + f"print({{{unwanted}}} & set(sys.modules))") == "4\nset()\n"


@pytest.mark.slow
def test_new_docstrings_and_messages_recompile_nothing(usa, tmp_path):
    ttr.shortest_path(usa, "Denver", "El Paso")
    for part in ("fastttr", "boards"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for path in tmp_path.glob("fastttr/**/*.py"):
        path.write_text(path.read_text("utf-8").replace('."""\n', '!\n"""\n'), "utf-8")
    with (tmp_path / "fastttr" / "_base" / "errors.py").open("a") as file:
        file.write("MESSAGE = 'new'\n")
    done = run(sys.executable, "-c", FIRST_ANSWER, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert (done.stdout, done.stderr) == ("4\n", "")


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    "call", ["simulate(usa, ['planner'] * 2)", "draw_costs(usa, [0], held=hands)"]
)
def test_ctrl_c_ends_a_program_whose_threads_are_compiling(call, tmp_path):
    code = f"""
import os, signal, time, fastttr as ttr, threading
from fastttr._runtime.watching import watchers
signal.signal(signal.SIGINT, signal.default_int_handler)
usa = ttr.load_board("usa")
hands = [list(range(1, 12))] * 5000
def press(state):
    if state and state.done == 3 and threading.current_thread() is not threading.main_thread():
        watchers.clear()
        print(time.time())
        os.kill(os.getpid(), signal.SIGINT)
watchers.append(press)
try:
    ttr.{call}
except KeyboardInterrupt:
    print("stopped")
"""
    pressed, outcome = run_python(code, FASTTTR_CACHE_DIR=str(tmp_path)).split()
    assert outcome == "stopped" and time.time() - float(pressed) < 5


@pytest.mark.slow
def test_an_exit_handler_can_use_kernels_on_threads(tmp_path):
    code = """
import atexit, threading, fastttr as ttr
usa = ttr.load_board("usa")
@atexit.register
def report():
    is_due.set()
    thread.join(20)
def answer():
    is_due.wait()
    print(ttr.longest_paths(usa, [ttr.FREE] * 100, 2).tolist())
is_due, thread = threading.Event(), threading.Thread(target=answer, daemon=True)
thread.start()
ttr.shortest_path(usa, "Denver", "El Paso")
"""
    assert run_python(code, FASTTTR_CACHE_DIR=str(tmp_path)) == "[0, 0]\n"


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


@pytest.mark.slow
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


def test_a_disabled_jit_is_explained():
    done = run(*FASTTTR, "tickets", "usa", NUMBA_DISABLE_JIT="1")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
