"""Signals, a second prompt and careless arguments never cost a user a game or a file."""

import io
import os
import shlex
import signal
import subprocess
import sys
import threading

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._cli.saving import SaveFile
from tests.helpers import ROOT
from tests.runtime.for_processes import posix_only

# The library is imported once, and each signal gets a fork that sends it to itself mid-command.
SIGNALLED = """
import builtins, os, signal, sys
from pathlib import Path
import fastttr as ttr
from fastttr._cli import destinations, signals
from fastttr._cli.main import main

def in_a_fork(work, name):
    if not (child := os.fork()):
        os.mkdir(name), os.chdir(name)
        try:
            work(signal.Signals[name.split("-")[0]])
        finally:
            os._exit(0)
    print(name, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

def play(number):
    lines = ["me ayr bath"]
    builtins.input = lambda _: lines.pop() if lines else signal.raise_signal(number)
    os.environ["FASTTTR_DATA_DIR"], sys.stdout = os.getcwd(), open(os.devnull, "w")
    main(["advise", "../board"])

def export(number):
    def lines():
        yield "new"
        signal.raise_signal(number)
    Path("games.csv").write_text("old")
    with signals.ctrl_c_ends_at_once():
        destinations.write_lines("games.csv", lines())

os.chdir(sys.argv[1])
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
ttr.Advisor(ttr.load_board("board")).claim("Ayr", "Bath")
for name in ("SIGHUP", "SIGTERM", "SIGKILL"):
    in_a_fork(play, name)
for name in ("SIGINT", "SIGHUP", "SIGTERM"):
    in_a_fork(export, name + "-export")
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FASTTTR_DATA_DIR", str(tmp_path))
    ttr.save_board(ttr.Board([("Ayr", "Bath", 2), ("Bath", "Cork", 3)]), "board")
    return tmp_path


def claimed(path):
    return [state.route.length for state in ttr.Advisor.load(path).claimed_routes()]


@pytest.mark.slow
@posix_only
def test_signals_lose_no_game_and_leave_no_draft(folder):
    command = [sys.executable, "-c", SIGNALLED, folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=240)
    statuses = dict(line.split() for line in done.stdout.splitlines())
    assert len(statuses) == 6, done.stderr
    for name, status in statuses.items():
        assert int(status) == -signal.Signals[name.split("-")[0]]
        (left,) = (path for path in (folder / name).rglob("*") if path.is_file())
        if name.endswith("export"):
            assert left.read_text() == "old"
        else:
            assert claimed(left) == [2]
            assert (str(left) in done.stderr) == (name != "SIGKILL")


def test_the_later_of_two_prompts_notices_and_keeps_its_moves(folder, monkeypatch, capsys):
    def lines():
        other = ttr.Advisor.load("game")
        other.claim("Ayr", "Bath")
        other.save("game")
        yield from ("me bath cork", "save game", "quit")

    typed = lines()
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    assert main(["advise", "board", "--save", "game"]) == 0
    out, err = capsys.readouterr()
    assert "Not saved: another prompt" in out and "Sorry: another prompt" in out
    (spare,) = folder.glob("games/*")
    assert (claimed("game"), claimed(spare), str(spare) in err) == ([2], [3], True)


@posix_only
def test_of_two_writers_at_the_same_moment_one_is_refused(folder):
    advisors = [ttr.Advisor(ttr.load_board("board"), players) for players in (2, 3, 4)]
    advisors.pop().save("game")
    files, together, refused = [SaveFile(folder / "game") for _ in "ab"], threading.Barrier(2), []

    def write(file, advisor):
        together.wait()
        try:
            file.write(advisor)
        except ttr.FastTTRError:
            refused.append(advisor.players)

    threads = [
        threading.Thread(target=write, args=pair) for pair in zip(files, advisors, strict=True)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted([*refused, ttr.Advisor.load("game").players]) == [2, 3]


def test_a_game_that_gets_a_file_leaves_no_spare(folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("me ayr bath\nsave a.svg\npicture a.svg\n"))
    assert main(["advise", "board"]) == 0
    assert (claimed("a.svg"), list(folder.glob("games/*"))) == ([2], [])


@pytest.mark.parametrize(
    "line",
    [
        "study usa --tickets t.svg --csv t.svg",
        "study usa --tickets t.svg --picture ./link.svg",
        "study usa --against board --csv board/routes.csv",
        "simulate board --output board/more.csv",
        "simulate usa --rules board --output board/board.toml",
        "simulate usa --bots kept_bot:bot --output kept_bot.py",
        "network usa --tickets t.svg --picture t.svg",
        "picture t.svg t.svg",
        "picture usa --cities c.svg c.svg",
    ],
)
def test_an_output_may_not_be_an_input(folder, line, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    (folder / "t.svg").write_text("Denver,Miami,9")
    os.link("t.svg", "link.svg")
    (folder / "c.svg").write_bytes((ROOT / "boards/usa/cities.csv").read_bytes())
    (folder / "kept_bot.py").write_text("import fastttr\nbot = fastttr.load_bot('random')")
    (folder / "board/more.csv").write_text("Ayr,Cork,9")
    with open("board/board.toml", "a") as settings:
        settings.write("[decks.more]\nfile = 'more.csv'")
    before = (folder / line.split()[-1]).read_bytes()
    assert main(shlex.split(line)) == 2
    assert "this command reads it" in capsys.readouterr().err
    assert (folder / line.split()[-1]).read_bytes() == before


def test_two_outputs_may_not_be_one_file(folder, capsys):
    assert main(["study", "--csv", "a.svg", "--picture", "./a.svg"]) == 2
    assert "twice" in capsys.readouterr().err
