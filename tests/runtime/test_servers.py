"""Warming up a cache folder, and serving from it."""

import importlib
import json
import os
import pkgutil
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import numba
import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._runtime.cache import cache_root
from fastttr._runtime.compiler import Kernel
from fastttr._warm_up import warm_up, workers
from tests.helpers import FASTTTR, ROOT, run, run_python

NOBODY = 65534
LISTEN = """
import fastttr as ttr
from fastttr._runtime.watching import watchers
watchers.append(lambda state: state or print("compiled"))
"""
IS_ROOT = os.name == "posix" and os.getuid() == 0
# Root may write anywhere. For anyone else, the folder's modes stand in for another user.
AS_ANOTHER_USER = f"import os; os.setgid({NOBODY}); os.setuid({NOBODY})" if IS_ROOT else "import os"
EVERY_QUERY = """
import numpy as np
from tests.helpers import SHAPES, grid_board, small_board
boards = [small_board(1, **shape) for shape in SHAPES.values()]
for board in (ttr.load_board("usa"), grid_board(9, longest=40), *boards):
    for rows, writable in ((1, True), (1, False), (300, True), (300, False)):
        owners = ttr.random_positions(board, rows).squeeze()
        owners.flags.writeable = writable
        ttr.ticket_costs(board, owners, players=2)
        ttr.ticket_costs(board, np.asfortranarray(owners, np.int64), players=2)
        ttr.distances(board, [(0, 1), (2, 3)], owners, by="routes", players=2)
        for size in (3, 5, 8):
            draws = np.tile(np.arange(size) % 4, (rows, 1)).squeeze()
            draws.flags.writeable = writable
            ttr.draw_costs(board, draws, owners, players=2)
            ttr.draw_bounds(board, draws, owners, held=[1], players=2)
            ttr.choose_tickets(board, draws, owners, trains=20, players=2)
    ttr.shortest_path(board, 0, 1, owners[0], players=2)
    ttr.cheapest_network(board, [0, 1, 2], owners[0], players=2)
"""


def set_modes(folder, folders, files):
    for path in (folder, *folder.rglob("*")):
        path.chmod(folders if path.is_dir() else files)


def is_public(path):
    return all(folder.stat().st_mode & 0o001 for folder in Path(path).resolve().parents)


@pytest.fixture(scope="module")
def image():
    """A read-only folder with a warm cache, and a copy of the package that has new dates."""
    if IS_ROOT and not is_public(numba.__file__):
        pytest.skip("only root can read this environment's packages")
    cache_root().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(cache_root(), folder / "built")  # So that less is left to compile.
        warmed = run(*FASTTTR, "warm-up", "queries", f"--cache={name}/built", "--json")
        assert (warmed.returncode, warmed.stderr) == (0, "")
        assert json.loads(warmed.stdout)["megabytes"] > 0.1
        (folder / "built").rename(folder / "cache")
        for part in ("fastttr", "boards", "tests"):
            ignored = shutil.ignore_patterns("__pycache__", "data")
            shutil.copytree(
                ROOT / part, folder / part, ignore=ignored, copy_function=shutil.copyfile
            )
        if IS_ROOT and not is_public(os.__file__):
            unused = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
            shutil.copytree(sysconfig.get_path("stdlib"), folder / "python", ignore=unused)
        set_modes(folder, 0o555, 0o444)
        yield folder
        set_modes(folder, 0o755, 0o644)


def serve(image, code, **env):
    """What `code` prints when another user runs it in the image."""
    program = AS_ANOTHER_USER + LISTEN + code + "assert ttr.__file__.startswith(os.getcwd())"
    env["PYTHONPATH"] = f"{image}/python{os.pathsep}{image}/python/lib-dynload"
    done = run(sys.executable, "-c", program, cwd=image, FASTTTR_CACHE_DIR="cache", **env)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.slow
def test_no_query_compiles_for_another_user_of_a_moved_and_read_only_cache(image):
    assert serve(image, EVERY_QUERY) == ""


@pytest.mark.slow
def test_another_cpu_compiles_for_itself_and_needs_nowhere_to_save(image):
    code = """
usa = ttr.load_board("usa")
print(ttr.shortest_path(usa, "Denver", "El Paso").cost)
"""
    before = set(image.rglob("*"))
    printed = serve(image, code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="+sse2")
    assert set(printed.split()) == {"compiled", "4"}
    assert set(image.rglob("*")) == before


@pytest.mark.slow
def test_threads_share_a_new_board_while_its_kernels_compile(tmp_path):
    code = """
import threading
from concurrent.futures import ThreadPoolExecutor
def job(seed):
    owners = ttr.random_positions(board, 1, seed)[0]
    start.wait()
    costs = ttr.ticket_costs(board, owners, 0, 2).tolist()
    return costs, ttr.shortest_path(board, 0, 9, owners, 0, 2).cost
board, start = ttr.load_board("usa").replace(name="new"), threading.Barrier(16)
with ThreadPoolExecutor(16) as pool:
    together = list(pool.map(job, range(64)))
board, start = ttr.load_board("usa"), threading.Barrier(1)
print(together == [job(seed) for seed in range(64)])
"""
    printed = run_python(LISTEN + code, FASTTTR_CACHE_DIR=str(tmp_path))
    assert set(printed.split()) == {"compiled", "True"}


@pytest.mark.slow
def test_a_full_warm_up_reaches_every_kernel():
    entries = workers.fill(cache_root(), warm_up.exercises_for(warm_up.FEATURES))
    kernels = {
        name
        for found in pkgutil.walk_packages(ttr.__path__, "fastttr.")
        if not found.name.endswith("__main__")
        for name, value in vars(importlib.import_module(found.name)).items()
        if isinstance(value, Kernel) and hasattr(value._cache, "_name") and name == value.__name__
    }
    assert kernels - {entry.name.partition("-")[0] for entry in entries} == set()


def test_every_feature_has_an_exercise_and_missing_extras_are_skipped(monkeypatch):
    assert all(warm_up.exercises_for([name]) for name in warm_up.FEATURES)
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    assert set(warm_up.FEATURES) - set(warm_up.chosen_features(None)) == {"rl"}
    with pytest.raises(ttr.FastTTRError, match=r"\.\[rl\]"):
        ttr.warm_up("rl")


@pytest.mark.parametrize("given", ["query", [], [None], 3, [["queries"]]])
def test_bad_features_are_refused(given):
    with pytest.raises(ttr.FastTTRError, match="feature"):
        ttr.warm_up(given)


def test_a_folder_that_cannot_be_filled_is_refused(tmp_path, capsys):
    (tmp_path / "file").touch()
    for cache in ("", tmp_path / "file", tmp_path / "file" / "below"):
        assert main(["warm-up", "--cache", os.fspath(cache)]) == 2
        assert capsys.readouterr().err.count("\n") == 1
